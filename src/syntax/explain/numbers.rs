//! Slips in numbers and dice terms.

use super::{Found, Spot, modified};
use crate::diagnostic::{Fault, error};
use crate::syntax::grammar::Rule;
use crate::syntax::scan::Kind;

const NO_SPACES: &str = "A dice term is written without spaces.";

pub(super) fn slip(spot: &Spot) -> Found {
    if spot.wants(Rule::name) && !spot.wants_value() && !spot.wants(Rule::want_field_end) {
        return None;
    }
    stuck_letters(spot)
        .or_else(|| spaced_dice(spot))
        .or_else(|| comma(spot))
        .or_else(|| point(spot))
        .or_else(|| neighbour(spot))
}

fn is_digits(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// `2d`, `10ft`, `1e6`.
fn stuck_letters(spot: &Spot) -> Found {
    let word = spot.shown(0, 0);
    if !spot.is(0, Kind::Number) || !spot.wants_value() {
        return None;
    }
    let (number, rest) =
        word.split_at(word.find(|c: char| !(c.is_ascii_digit() || c == '.' || c == '_'))?);
    let dice = |message: String, help: String| Some(spot.fault("bad-dice", 0, message).help(help));
    let help = match (rest.get(..1)?, &rest[1..]) {
        ("d" | "D", _) if number.contains('.') => {
            return dice(
                format!("`{number}` is not a whole number of dice."),
                "Roll whole dice and scale the total, as in `3d6 / 2`.".into(),
            );
        }
        ("d" | "D", "") if spot.is(1, Kind::Number) => {
            return Some(spot.rewrite(
                "bad-dice",
                (0, 1),
                NO_SPACES,
                &format!("{word}{}", spot.word(1)),
            ));
        }
        ("d" | "D", "") if spot.word(1) == "{" => return Some(listed_faces(spot, 0)),
        ("d" | "D", "") => {
            return dice(
                format!("`{word}` does not say how many sides the dice have."),
                format!("Add the sides, as in `{word}6`."),
            );
        }
        ("d" | "D", sides) => {
            return dice(
                format!("`{sides}` is not a number of sides."),
                format!(
                    "Write the number, as in `{number}d6`, or put a name in brackets: \
                     `{number}d({sides})`."
                ),
            );
        }
        ("w" | "W" | "k" | "t" | "T", sides) if is_digits(sides) => {
            format!("Dice are written with a `d`: `{number}d{sides}`.")
        }
        ("%", divisor) if is_digits(divisor) => {
            let mended = format!("{number} mod {divisor}");
            return Some(spot.rewrite(
                "foreign-operator",
                (0, 0),
                "`%` does not give a remainder.",
                &mended,
            ));
        }
        ("e" | "E", power) if is_digits(power) => {
            format!("Write it out, or write `{number} * 10 ^ {power}`.")
        }
        ("x" | "X", factor)
            if number != "0" && factor.starts_with(|c: char| c.is_ascii_digit() || c == 'd') =>
        {
            format!("To multiply, write `{number} * {factor}`.")
        }
        _ if number == "0" || rest.contains(['/', '%']) => {
            "Write numbers in plain digits, such as `255` or `0.25`.".into()
        }
        _ => format!(
            "Write `{number}` alone, `{number} * {rest}` to multiply, or `\"{word}\"` for a text."
        ),
    };
    Some(
        spot.fault("bad-number", 0, format!("`{word}` is neither a number nor a name.")).help(help),
    )
}

fn listed_faces(spot: &Spot, die: isize) -> Box<Fault> {
    let faces = spot.find(die, "}").map_or("1, 1, 2", |end| spot.shown(die + 2, end - 1));
    let list = if faces.contains("..") && !faces.contains(',') {
        faces.into()
    } else {
        format!("[{faces}]")
    };
    let roll = match spot.word(die).trim_end_matches(['d', 'D']) {
        "" | "1" => format!("pick({list})"),
        count => format!("repeat({count}, pick({list})).sum()"),
    };
    spot.fault("foreign-syntax", die, "A die's faces cannot be listed after `d`.")
        .help(format!("Write `{roll}`."))
}

/// `3 d 6`, `3 d6`, `n d6`, `4d6 kh3`.
fn spaced_dice(spot: &Spot) -> Found {
    let is_d = |distance| matches!(spot.word(distance), "d" | "D");
    let amount = |distance| match spot.word(distance) {
        word if is_digits(word) => Some(word.to_string()),
        word if spot.is(distance, Kind::Name) && spot.word(distance - 1) != "." => {
            Some(format!("({word})"))
        }
        _ => None,
    };
    let is_modifier = || {
        let letters = spot.word(0).trim_end_matches(|c: char| c.is_ascii_digit());
        matches!(letters, "k" | "kh" | "kl" | "dh" | "dl" | "ro" | "rr" | "cs" | "min" | "max")
    };
    let (place, mended) = if is_d(-1) && spot.word(0) == "{" {
        return Some(listed_faces(spot, -1));
    } else if is_d(0) {
        ((-1, 1), format!("{}d{}", amount(-1)?, amount(1)?))
    } else if is_d(-1) {
        ((-1, 0), format!("d{}", amount(0)?))
    } else if spot.is(0, Kind::Dice)
        && spot.word(0).starts_with(['d', 'D'])
        && !spot.wants(Rule::want_arrow)
        && !spot.wants(Rule::want_colon)
        && !spot.wants(Rule::want_open)
    {
        ((-1, 0), format!("{}{}", amount(-1)?, spot.word(0)))
    } else if spot.is(-1, Kind::Dice) && is_modifier() {
        // The modifier's number may stand apart too, as in `4d6 kh 3` and `5d10 cs >= 8`.
        let sign = isize::from(matches!(spot.word(1), "<" | "<=" | ">" | ">=" | "="));
        let has_number = spot.word(0).ends_with(|c: char| c.is_ascii_digit());
        let last = if !has_number && is_digits(spot.word(sign + 1)) { sign + 1 } else { 0 };
        if last == 0 && !has_number && !matches!(spot.word(0), "kh" | "kl" | "dh" | "dl") {
            return None;
        }
        (
            (-1, last),
            modified(spot.word(-1), &(0..=last).map(|at| spot.word(at)).collect::<String>()),
        )
    } else {
        return None;
    };
    let message = if mended.starts_with('(') {
        "A counted name goes in brackets, straight before the `d`."
    } else {
        NO_SPACES
    };
    Some(spot.rewrite("bad-dice", place, message, &mended))
}

/// `1,5` and `1,000`.
fn comma(spot: &Spot) -> Found {
    let layout = spot.layout;
    // In a record the comma has been accepted, and the digits after it refused.
    let comma = if spot.word(0) == "," {
        spot.index(0)?
    } else {
        spot.before_item().filter(|_| spot.first() == 0)?
    };
    let (before, after) = (layout.word(comma.checked_sub(1)?), layout.word(comma + 1));
    let span = layout.span(comma - 1).to(layout.span(comma + 1));
    let is_glued = span.range().len() == before.len() + 1 + after.len();
    let is_number =
        is_digits(before) && is_digits(after.trim_end_matches('%')) && span.range().len() < 30;
    if layout.word(comma) != ","
        || !is_glued
        || !is_number
        || spot.wants(Rule::want_arrow)
        || spot.wants(Rule::want_close) && layout.word(comma + 2) == ","
    {
        return None;
    }
    let fault = error("bad-number", "A number cannot have a comma in it.").at(span);
    Some(if after.len() == 3 && before != "0" {
        fault.help(format!(
            "Write `{before}_{after}` for thousands, or `{before}.{after}` for decimals."
        ))
    } else if layout.word(comma + 2) == "," && layout.kind(comma + 3) == Some(Kind::Number) {
        return None;
    } else {
        fault
            .help(format!("Decimals follow a point: `{before}.{after}`."))
            .fix(span, format!("{before}.{after}"))
    })
}

/// `.5`, `5.` and `xs.1`.
fn point(spot: &Spot) -> Found {
    if spot.word(0) == "." && spot.is(1, Kind::Number) && spot.is_glued(1) {
        let mended = format!("0.{}", spot.word(1));
        return Some(spot.rewrite("bad-number", (0, 1), "A number starts with a digit.", &mended));
    }
    if spot.word(-1) != "." {
        return None;
    }
    match (spot.is(-2, Kind::Number) || spot.is(-2, Kind::Dice), spot.is(0, Kind::Number)) {
        (true, false) => Some(spot.rewrite(
            "bad-number",
            (-2, -1),
            "This point has no decimals after it.",
            spot.word(-2),
        )),
        (true, true) => {
            Some(spot.fault("bad-number", -1, "There cannot be a decimal point here.").help(
                "A number has one point at most, and a die has a whole number of sides; a range \
                 has two dots: `1..6`.",
            ))
        }
        (false, true) => {
            let mended = format!("[{}]", spot.word(0));
            Some(spot.rewrite(
                "foreign-syntax",
                (-1, 0),
                "An item of a list is read with square brackets.",
                &mended,
            ))
        }
        (false, false) => None,
    }
}

/// What follows a number without an operator.
fn neighbour(spot: &Spot) -> Found {
    let (number, word) = (spot.shown(-1, -1), spot.shown(0, 0));
    let is_row = spot.wants(Rule::want_arrow) || spot.wants_block();
    if spot.ends_value(-1) && matches!(word, "x" | "X") && spot.starts_value(1) {
        return Some(spot.rewrite(
            "foreign-operator",
            (0, 0),
            format!("`{word}` does not multiply."),
            "*",
        ));
    }
    if !spot.is(-1, Kind::Number) || is_row {
        return None;
    }
    if number.ends_with('%') && spot.starts_value(0) && spot.bracket() != "[" {
        return Some(
            spot.fault(
                "missing-operator",
                0,
                format!("An operator is missing between `{number}` and `{word}`."),
            )
            .help(format!(
                "Write `{number} of {word}` to take that share, or `{} mod {word}` for a \
                 remainder.",
                number.trim_end_matches('%')
            )),
        );
    }
    let is_alone = spot.index(1).is_none() || matches!(spot.word(1), "," | "}" | ")" | ";");
    (spot.is(0, Kind::Name) && is_alone && spot.bracket() != "(").then(|| {
        spot.fault(
            "bad-number",
            0,
            format!("A number cannot be followed by a word such as `{word}`."),
        )
        .help(format!(
            "Write `{number}` alone, `{number} * {word}` to multiply, or `\"{number} {word}\"` \
             for a text."
        ))
    })
}
