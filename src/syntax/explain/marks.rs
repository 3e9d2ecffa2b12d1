//! Operators and punctuation from other languages, and from print.

use std::ops::Range;

use super::{Found, Spot};
use crate::diagnostic::{Fault, Span, error};
use crate::syntax::grammar::Rule;
use crate::syntax::layout::Layout;
use crate::syntax::scan::Kind;

/// Marks that have just one meaning, what that is, and how it is written here.
const SPELLINGS: [(&[&str], &str, &str); 13] = [
    (&["&&", "∧"], "require both conditions", "and"),
    (&["||", "∨"], "require either condition", "or"),
    (&["**"], "raise to a power", "^"),
    (&["==="], "ask whether two values are equal", "=="),
    (&["!==", "<>", "~=", "≠"], "ask whether two values differ", "!="),
    (&["≥"], "say \"at least\"", ">="),
    (&["≤"], "say \"at most\"", "<="),
    (&["÷"], "divide", "/"),
    (&["·", "⋅", "∗"], "multiply", "*"),
    (&["—", "‐", "‑", "‒"], "subtract", "-"),
    (&["...", "…", "..="], "make a range, which includes both ends", ".."),
    (&["²"], "square a number", "^2"),
    (&["::"], "reach into something", "."),
];

pub(super) fn slip(spot: &Spot) -> Found {
    let mark = spot.word(0);
    if let Some(fault) = comment(spot.layout, spot.index(0)?) {
        return Some(fault);
    }
    if let Some((_, purpose, own)) = SPELLINGS.iter().find(|(marks, ..)| marks.contains(&mark)) {
        return Some(respell(spot, 0, purpose, own));
    }
    doubled(spot).or_else(|| arrow(spot)).or_else(|| single(spot)).or_else(|| unknown(spot))
}

fn foreign(spot: &Spot, help: impl Into<String>) -> Box<Fault> {
    spot.fault("foreign-operator", 0, format!("ToadScript has no `{}`.", spot.shown(0, 0)))
        .help(help)
}

/// Offers `own` for the tokens from the refused one to `to`.
fn respell(spot: &Spot, to: isize, purpose: &str, own: &str) -> Box<Fault> {
    let is_word = own.starts_with(char::is_alphabetic);
    let pad = |distance| if is_word && spot.is_glued(distance) { " " } else { "" };
    let before = if spot.ends_value(-1) || spot.is_word(-1) { pad(0) } else { "" };
    error("foreign-operator", format!("ToadScript has no `{}`.", spot.source(0, to)))
        .at(spot.spans(0, to))
        .help(format!("Write `{own}` to {purpose}."))
        .fix(spot.spans(0, to), format!("{before}{own}{}", pad(to + 1)))
}

/// A comment from another language or a terminal's colour code may hold a lone quote or bracket,
/// which is then not the fault.
pub(in crate::syntax) fn hiding_bracket(layout: &Layout, statement: Range<usize>) -> Found {
    statement.into_iter().find_map(|index| comment(layout, index).or(colour_code(layout, index)))
}

fn colour_code(layout: &Layout, index: usize) -> Found {
    (layout.word(index) == "\x1b" && layout.word(index + 1) == "[").then(|| {
        error("colour-code", "This is a terminal's colour code, which was saved with the script.")
            .at(layout.span(index).to(layout.span(index + 1)))
            .help("Delete each code up to its `m`, or copy the script again as plain text.")
    })
}

fn comment(layout: &Layout, index: usize) -> Found {
    let start = layout.offset(index);
    let rest = &layout.text[start..];
    let mark = ["//", "/*", "-- "].into_iter().find(|mark| rest.starts_with(mark))?.trim();
    let is_whole = layout.kind(index) == Some(Kind::Unknown);
    // `hp // 2` divides, while `// two words` remarks.
    let is_prose = || {
        let after = layout.index_at(start + 2);
        layout.kind(after) == Some(Kind::Name)
            && !layout.starts_line(after + 1)
            && layout.word(after + 1).starts_with(|c: char| c.is_alphanumeric() || c == '\'')
    };
    if !is_whole && (layout.kind(index) != Some(Kind::Mark) || !is_prose()) {
        return None;
    }
    let span = Span::new(layout.file, start, start + 2);
    let fault = error("foreign-comment", format!("`{mark}` does not start a comment.")).at(span);
    Some(match mark {
        "/*" => fault.help("Start each line of the comment with `#`."),
        _ => fault.help("Start the comment with `#`.").fix(span, "#"),
    })
}

/// Marks that the scanner sees as two.
fn doubled(spot: &Spot) -> Found {
    if spot.word(-1) == "=" && spot.word(0) == "<" && spot.is_glued(0) {
        return Some(spot.rewrite("foreign-operator", (-1, 0), "ToadScript has no `=<`.", "<="));
    }
    if spot.word(-1) == "^" && spot.word(0) == "=" {
        return Some(
            error("foreign-operator", "ToadScript has no `^=`.")
                .at(spot.spans(-1, 0))
                .help("Write it out: `n = n ^ 2`."),
        );
    }
    if !spot.is_glued(1) {
        return None;
    }
    let help = match spot.source(0, 1) {
        "=<" => return Some(respell(spot, 1, "say \"at most\"", "<=")),
        step @ ("++" | "--") => {
            let sign = &step[1..];
            let is_statement = spot.is(spot.first(), Kind::Name) && spot.wants(Rule::want_end);
            let name = if is_statement { spot.shown(spot.first(), -1) } else { "n" };
            let verb = if sign == "+" { "add" } else { "subtract" };
            format!("Write `{name} {sign}= 1` to {verb} one.")
        }
        "??" | "?." => {
            "Write `if x == none { … } else { … }`, or `r.get(\"field\", 0)` for a field.".into()
        }
        "|>" => "Chain calls with a dot: `xs.filter(f).sum()`.".into(),
        "%=" => "Write it out: `n = n mod 2`.".into(),
        "<-" => "Give a name its value with `let x = …`.".into(),
        _ => return None,
    };
    let message = format!("ToadScript has no `{}`.", spot.source(0, 1));
    Some(error("foreign-operator", message).at(spot.spans(0, 1)).help(help))
}

fn arrow(spot: &Spot) -> Found {
    let is_after_params =
        spot.word(-1) == ")" && spot.wants_block() && spot.find(spot.first(), "fn").is_some();
    let has_body = matches!(spot.word(spot.last()), "{" | "}") || spot.word(2) == "=>";
    let names_result = has_body && spot.word(1).starts_with(|c: char| c.is_uppercase() || c == '[');
    let is_comparing = spot.is(1, Kind::Number) && (spot.wants_block() || spot.is(-1, Kind::Dice));
    let is_argument = spot.wants(Rule::want_comma);
    let is_named = spot.word(-2) == "=" && spot.is(-1, Kind::Name);
    Some(match spot.word(0) {
        "->" | ":" if is_after_params && names_result => spot
            .fault("foreign-syntax", 0, "A function does not declare the type of its result.")
            .help("Go straight on to the body: `fn double(x) => x * 2`."),
        "=" if is_after_params => {
            spot.rewrite("wrong-sign", (0, 0), "A function's result follows `=>`, not `=`.", "=>")
        }
        "->" | "→" | "⇒" if is_after_params || spot.wants(Rule::want_arrow) => {
            respell(spot, 0, "lead to the result", "=>")
        }
        "=>" if is_comparing => {
            spot.rewrite("wrong-sign", (0, 0), "`=>` does not mean \"at least\".", ">=")
        }
        "=>" | "->" if is_argument && spot.is(-1, Kind::Name) && spot.first() == -1 => {
            let mended = format!("fn({}) =>", spot.word(-1));
            spot.rewrite("foreign-syntax", (-1, 0), "A function starts with `fn`.", &mended)
        }
        "=>" if is_argument || is_named || spot.word(-1) == ")" && !spot.wants_block() => spot
            .fault("foreign-syntax", 0, "A function starts with `fn`.")
            .help("Write it as `fn(x) => x + 1`."),
        "->" => foreign(spot, "Write a function as `fn(x) => x + 1`, and a field as `hero.hp`."),
        _ => return None,
    })
}

fn single(spot: &Spot) -> Found {
    let is_infix = spot.ends_value(-1);
    let help = match spot.word(0) {
        "!" if !is_infix => {
            let fault = respell(spot, 0, "turn a condition round", "not");
            return Some(Box::new(Fault {
                message: "`!` does not mean \"not\".".into(),
                ..*fault
            }));
        }
        "!" if spot.is(-1, Kind::Dice) => {
            let mended = format!("{}!", spot.word(-1));
            return Some(spot.rewrite(
                "bad-dice",
                (-1, 0),
                "A dice term is written without spaces.",
                &mended,
            ));
        }
        "!" => "Only dice take `!`, as in `d6!`; \"not equal\" is `!=`.",
        "%" if spot.starts_value(1) => {
            let fault = respell(spot, 0, "get the remainder of a division", "mod");
            return Some(Box::new(Fault {
                message: "`%` does not give a remainder.".into(),
                ..*fault
            }));
        }
        "%" if spot.is(-1, Kind::Number) => {
            let mended = format!("{}%", spot.word(-1));
            return Some(spot.rewrite(
                "bad-number",
                (-1, 0),
                "`%` goes straight after its number.",
                &mended,
            ));
        }
        "%" => {
            let name = if spot.is(-1, Kind::Name) { spot.shown(-1, -1) } else { "n" };
            return Some(
                spot.fault(
                    "bad-number",
                    0,
                    "`%` can only follow a number that is written out, as in `56%`.",
                )
                .help(format!("Leave it out: `{name} of 80` already takes {name} percent of 80.")),
            );
        }
        "//" => "Write `div` to divide and round down, or `#` to start a comment.",
        ":=" => "Write `let x = 1` to make a name, and `x = 2` to change it.",
        "?" if is_infix && spot.find(1, ":").is_some() => {
            "Write `if condition { this } else { that }`."
        }
        "&" => "Write `and` between conditions, or `+` to join texts.",
        "|" if spot.wants(Rule::want_arrow) => return Some(respell(spot, 0, "join keys", "or")),
        "|" if is_infix => "Write `or` between conditions.",
        "|" => "Write a function as `fn(x) => x + 1`, and an absolute value as `abs(x)`.",
        "@" if is_infix => {
            "For the highest die, write `3d6kh1`; for the second highest, `pool(3d6)[2]`."
        }
        "@" | "$" => "Write names bare, as in `hero.mus`, and numbers without a currency.",
        "\\" => "A line goes on by itself after an operator or a comma, and inside `( )` or `[ ]`.",
        "~" if !is_infix => "Write `not` to turn a condition round.",
        "`" => {
            let fault = spot.fault("foreign-syntax", 0, "A backtick does not start a text.");
            return Some(fault.help(
                "Use double quotes, as in `\"hit for {damage}\"`; leave out the backticks around \
                 pasted code.",
            ));
        }
        "«" | "»" | "″" | "´" => "Put text between straight quotes: `\"Long Sword\"`.",
        "½" | "¼" | "¾" | "⅓" | "⅔" => "Write a fraction as `1/2` or `0.5`.",
        "±" => "Write `+` or `-`; for either at random, `pick([-1, 1])`.",
        _ => return None,
    };
    Some(foreign(spot, help))
}

fn unknown(spot: &Spot) -> Found {
    let first = spot.word(0).chars().next().filter(|_| spot.is(0, Kind::Unknown))?;
    let is_visible = first.escape_debug().len() == 1 && first != '\u{AD}';
    Some(if is_visible {
        spot.fault("unknown-character", 0, format!("`{first}` means nothing outside a text."))
            .help("Remove it, or put it between quotes.")
    } else {
        let message = format!("There is an invisible character here (U+{:04X}).", u32::from(first));
        spot.fault("unknown-character", 0, message)
            .help("Delete it, or type the line afresh.")
            .fix(spot.span(0), "")
    })
}
