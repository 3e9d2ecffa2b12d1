//! Says what is missing, when no particular slip explains it.

use super::Spot;
use crate::diagnostic::{Fault, error, nearest};
use crate::syntax::grammar::Rule;
use crate::syntax::scan::Kind;

pub(super) fn missing(spot: &Spot) -> Box<Fault> {
    unfinished(spot).or_else(|| bad_item(spot)).unwrap_or_else(|| left_over(spot))
}

/// What the form that has been started goes on with.
fn unfinished(spot: &Spot) -> Option<Box<Fault>> {
    let last = spot.shown(-1, -1);
    let so_far = spot.shown(spot.first(), -1);
    let next_line = spot.layout.code_from(spot.index(-1)? + 1).filter(|_| spot.index(0).is_none());
    let needs = |what: &str, help: String| {
        let place =
            if spot.is_at_end() || spot.layout.starts_line(spot.index(0)?) { -1 } else { 0 };
        let after = if last == "…" { "here".into() } else { format!("after `{last}`") };
        Some(spot.fault("unfinished", place, format!("{what} is missing {after}.")).help(help))
    };
    if spot.wants_block() || spot.wants(Rule::want_open) {
        if let Some(brace) = next_line.filter(|&next| matches!(spot.layout.word(next), "{" | "=>"))
        {
            let (mark, span) = (spot.layout.word(brace), spot.layout.span(brace));
            let fault = error(
                "misplaced-brace",
                format!("This `{mark}` belongs on the same line as what it follows."),
            )
            .at(span)
            .help("Move it up to the end of the line above.");
            let is_bare = spot.index(-1).is_some_and(|last| last + 2 == brace);
            return Some(if is_bare {
                fault.fix(spot.after(-1).to(span), format!(" {mark}"))
            } else {
                fault
            });
        }
        return needs("A `{`", heading_help(spot));
    }
    if spot.wants(Rule::want_equals) {
        return needs(
            "An `=` with a value",
            format!("Write `{so_far} = …`; every name starts with a value, if only `none`."),
        );
    }
    if spot.wants(Rule::want_colon) {
        let is_item = spot.first() == -1
            && spot.before_item().is_some_and(|index| spot.layout.word(index) == ",");
        if is_item && (spot.is_at_end() || spot.word(0) == ",") {
            let fault = spot.fault(
                "unfinished",
                -1,
                format!("`{last}` stands alone, without a field's name or value."),
            );
            return Some(fault.help(format!(
                "Put several values in square brackets, as in `[…, {last}]`, or write `{last}: …`."
            )));
        }
        return needs("A colon with the field's value", format!("Write `{last}: …`."));
    }
    if spot.wants(Rule::want_field_type) {
        return needs(
            "The field's type",
            format!("Write `{last}: Number`, or `{last} = …` for a field that is worked out."),
        );
    }
    if spot.wants(Rule::want_arrow) {
        return needs(
            "An arrow with the row's result",
            format!(
                "Write `{so_far} => …`; a key is a number, a range, a text or a member of a scale."
            ),
        );
    }
    if spot.wants(Rule::type_expr) || spot.wants(Rule::want_type_end) {
        let fault = spot.fault("missing-type", 0, "This type is not complete.");
        return Some(
            fault.help("A type looks like `Number`, `[Text]`, `{Text: Number}` or `skill?`."),
        );
    }
    if spot.wants(Rule::params) {
        return needs(
            "The function's pair of round brackets",
            "Write `fn double(x) => x * 2`, with `()` if it takes nothing.".into(),
        );
    }
    if last == "." {
        return needs(
            "The name of a field",
            "Write it straight after the dot, as in `hero.hp`.".into(),
        );
    }
    if spot.wants_value() && !spot.ends_value(-1) {
        let help = match last {
            "=" | ":" | "=>" => format!("Write one, as in `{so_far} 10`."),
            _ => format!("Add one, or remove the `{last}`."),
        };
        return needs("A value", help);
    }
    if spot.ends_value(-1) && spot.wants(Rule::want_end) || spot.wants(Rule::add) {
        return None;
    }
    if spot.wants(Rule::name) || spot.wants(Rule::path) {
        return needs(
            "A name",
            "A name is one word of letters, digits and `_`, such as `max_hp`.".into(),
        );
    }
    let wants_text = spot.wants(Rule::text) && !spot.wants(Rule::want_world_end);
    wants_text.then(|| needs("A name in quotes", format!("Write `{last} \"Name\"`."))).flatten()
}

fn heading_help(spot: &Spot) -> String {
    let is_form = |at: &isize| {
        matches!(
            spot.word(*at),
            "if" | "else" | "while" | "for" | "fn" | "match" | "with" | "rigged" | "within"
        )
    };
    let word = (spot.first()..0).rfind(is_form).map_or(spot.head(0), |at| spot.word(at));
    let example = match word {
        "if" | "else" => "if hp > 0 { \"up\" } else { \"down\" }",
        "while" => "while hp > 0 { hp -= d6 }",
        "for" => "for n in 1..3 { print(n) }",
        "fn" => "fn double(x) { x * 2 }` or `fn double(x) => x * 2",
        "match" => "match d20 { 20 => \"crit\", else => \"hit\" }",
        "with" => "club with { weight: 12 }",
        "rigged" => "rigged [3, 4] { 2d6 }",
        "within" => "within \"Grim\" { spell.all() }",
        "table" => "table loot roll d6 { 1..5 => \"copper\", 6 => \"gold\" }",
        "scale" => "scale Heat { Cold, Warm, Hot }",
        "kind" | "extend" => "kind weapon { weight: Number = 1 }",
        "world" => "world \"Grim\" { deny spell }",
        "patch" => "patch spell \"Heal\" { difficulty -= 10 }",
        "test" => "test \"sums\" { assert 1 + 1 == 2 }",
        _ => {
            let (kind, name) =
                (spot.shown(spot.first(), spot.first()), spot.shown(spot.first() + 1, -1));
            return format!(
                "Write `{kind} {name} {{ … }}` to declare an entry, or `{kind}({name})` to look \
                 one up."
            );
        }
    };
    format!("Braces are always needed, as in `{example}`.")
}

/// Something that cannot start a row, a field, a statement or whatever else the brackets hold.
fn bad_item(spot: &Spot) -> Option<Box<Fault>> {
    if spot.first() < 0 {
        return None;
    }
    let word = spot.shown(0, 0);
    let cannot =
        |what: &str| spot.fault("unexpected", 0, format!("{what} cannot start with `{word}`."));
    Some(if spot.is(0, Kind::HoleClose) || spot.is(0, Kind::Format) {
        let fault = error("unfinished", "These braces inside the text hold no value.")
            .at(spot.layout.span(spot.opener?));
        fault.help("Put a value between them, as in `{hp}`, or write `\\{` for a plain brace.")
    } else if spot.index(0).is_none() {
        spot.fault("unfinished", 0, "A value is missing here.")
            .help("Write one, such as `3d6` or `10`.")
    } else if spot.wants(Rule::want_world_end) {
        let fault =
            cannot("A line of a world").help("Start it with `allow`, `deny`, `patch` or `set`.");
        match nearest(word, ["allow", "deny", "patch", "set"]) {
            Some(near) => fault.help(format!("Did you mean `{near}`?")).fix(spot.span(0), near),
            None => fault,
        }
    } else if spot.wants(Rule::want_row_end) {
        cannot("A row").help(
            "Start it with a key: a number, a range such as `..5` or `10..`, a text, a member of \
             a scale, or `else`.",
        )
    } else if spot.wants(Rule::want_field_end) {
        cannot("A field").help(
            "Start it with its name, as in `hp: 10` or `\"Long Sword\": 2`; several values go in \
             square brackets.",
        )
    } else if spot.wants(Rule::want_member_end) {
        cannot("A member of a scale")
            .help("Write its name, as in `scale Heat { Cold, Warm, Hot }`.")
    } else if spot.is(0, Kind::Close) {
        spot.fault("unfinished", 0, "A value is missing between these brackets.")
            .help("Write one, or remove the brackets.")
    } else {
        cannot(if spot.wants(Rule::let_stmt) { "A statement" } else { "A value" })
            .help("Remove it, or write what belongs before it.")
    })
}

/// Something is complete, and yet more follows.
fn left_over(spot: &Spot) -> Box<Fault> {
    let word = spot.shown(0, 0);
    let is_field = spot.word(1) == ":";
    let in_list =
        [Rule::want_comma, Rule::want_field_end, Rule::want_row_end, Rule::want_member_end];
    let starts_item = spot.starts_value(0) || spot.is_word(0);
    if spot.wants(Rule::want_hole_end) {
        let fault =
            spot.fault("unexpected", 0, "Braces inside a text hold one value, and this is more.");
        return fault.help("Write `\\{` for a plain brace.");
    }
    if spot.is(-1, Kind::Text) && spot.is_glued(0) && starts_item && spot.word(0) != "{" {
        let fault =
            spot.fault("unexpected", 0, format!("The text has ended just before `{word}`."));
        return fault.help(
            "Write `\\\"` or `\\'` for a quote inside a text, and `{name}` to put a value in it.",
        );
    }
    let on_new_line = spot.index(0).is_some_and(|index| spot.layout.starts_line(index));
    let is_prose = spot.is(-1, Kind::Name) && spot.is(0, Kind::Name) && spot.wants(Rule::add);
    if is_prose && !is_field && !on_new_line {
        let fault = spot.fault(
            "missing-operator",
            0,
            format!("Nothing joins `{}` and `{word}`.", spot.shown(-1, -1)),
        );
        return fault.help(if spot.wants(Rule::want_end) {
            "Put quotes around a text, `#` before a remark, or an operator between two values."
        } else {
            "Put quotes around a text, or a comma or an operator between two values."
        });
    }
    if starts_item && in_list.iter().any(|&rule| spot.wants(rule)) {
        let fault = spot.fault("missing-comma", 0, format!("A comma is missing before `{word}`."));
        let is_sure =
            is_field || spot.word(1) == "=>" || spot.bracket() == "[" || !spot.wants(Rule::add);
        return match (is_sure, on_new_line) {
            (_, true) => fault
                .help(
                    "Add it at the end of the line above: inside `[ ]` and `( )`, a line break \
                     does not separate items.",
                )
                .fix(spot.after(-1), ","),
            (true, _) => fault.help("Add the comma.").fix(spot.after(-1), ","),
            _ => fault.help("Add the comma, or an operator such as `+` if these belong together."),
        };
    }
    if spot.word(0) == "{" {
        return spot
            .fault("unexpected", 0, "Nothing before this `{` takes a block or fields.")
            .help(
                "An entry has a name, as in `spell \"Heal\" { … }`; a function starts with `fn`; \
                 and a changed copy is `hero with { … }`.",
            );
    }
    if starts_item {
        let message =
            format!("The statement is complete before `{word}`, and nothing joins the two.");
        return spot
            .fault("missing-operator", 0, message)
            .help("Put an operator such as `+` between them, or start a new line.");
    }
    spot.fault("unexpected", 0, format!("`{word}` cannot stand here."))
        .help("Remove it, or check what comes before it.")
}
