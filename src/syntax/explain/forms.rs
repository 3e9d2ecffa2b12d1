//! Right words in the wrong shape: `=` for `==` or `:`, one bracket for another, a stray `else`.

use super::{Found, Spot, words};
use crate::diagnostic::{Fault, error};
use crate::syntax::grammar::Rule;
use crate::syntax::scan::Kind;

pub(super) fn slip(spot: &Spot) -> Found {
    for_loop(spot)
        .or_else(|| equals(spot))
        .or_else(|| colon(spot))
        .or_else(|| comma(spot))
        .or_else(|| brackets(spot))
        .or_else(|| misplaced(spot))
}

fn for_loop(spot: &Spot) -> Found {
    let is_loop = spot.word(-1) == "for" || spot.wants(Rule::want_in);
    let help = match spot.word(0) {
        "," if is_loop => "To take pairs apart, write `for [key, value] in record { … }`.",
        _ if is_loop && spot.word(-1) != "in" => {
            "Write `for n in 1..10 { … }`, or `for item in list { … }`."
        }
        _ => return None,
    };
    Some(spot.fault("bad-loop", 0, "A `for` loop takes one name, then `in` and a list.").help(help))
}

fn equals(spot: &Spot) -> Found {
    let sign = spot.word(0);
    if sign == "==" && spot.wants(Rule::want_equals) {
        return Some(spot.rewrite(
            "wrong-sign",
            (0, 0),
            "`==` compares; a name gets its value with `=`.",
            "=",
        ));
    }
    if sign != "=" || !spot.ends_value(-1) {
        return None;
    }
    let is_label = spot.first() == -1 && spot.is(-1, Kind::Name);
    let is_call = || {
        let before = spot.opener.and_then(|opener| spot.layout.kind(opener.checked_sub(1)?));
        spot.bracket() == "(" && matches!(before, Some(Kind::Name | Kind::Close))
    };
    let colon = |message: &str| {
        let mended = format!("{}:", spot.word(-1));
        let help = format!(
            "Write `{}: {}`.",
            spot.shown(if spot.wants(Rule::want_colon) { spot.first() } else { -1 }, -1),
            if spot.ends_value(1) && !spot.is(1, Kind::Close) { spot.shown(1, 1) } else { "…" }
        );
        spot.fault("wrong-sign", 0, message).help(help).fix(spot.spans(-1, 0), mended)
    };
    if spot.wants(Rule::want_colon) {
        Some(colon("A field gets its value after a colon, not after `=`."))
    } else if spot.wants(Rule::want_arrow) {
        Some(spot.rewrite("wrong-sign", (0, 0), "A row's result follows `=>`, not `=`.", "=>"))
    } else if is_label && is_call() {
        let name = spot.shown(-1, -1);
        let fault = colon("`=` cannot stand between the brackets of a call.");
        Some(
            fault.help(format!(
                "Write `{name}: …` to name an argument, or `{name} == …` to compare."
            )),
        )
    } else if spot.wants(Rule::want_open) && !spot.wants(Rule::add) || spot.wants(Rule::params) {
        let fault = spot.fault("wrong-sign", 0, "This declaration needs no `=`.");
        Some(fault.help(if spot.wants(Rule::params) {
            "Write it as `fn double(x) => x * 2`."
        } else {
            "Go straight on to the `{`."
        }))
    } else if spot.wants(Rule::want_end) && spot.find(spot.first(), "=").is_some_and(|at| at < 0) {
        let fault = spot.fault("wrong-sign", 0, "A statement can give a value to only one name.");
        Some(fault.help("Write `==` to compare, or give each name a line of its own."))
    } else {
        let fault = spot.rewrite(
            "wrong-sign",
            (0, 0),
            "`=` gives a name a value, but a comparison is needed here.",
            "==",
        );
        Some(fault.help("Write `==` to ask whether two values are equal."))
    }
}

fn colon(spot: &Spot) -> Found {
    if spot.word(-1) == ":" && spot.wants(Rule::type_expr) && spot.starts_value(0) {
        let (name, value) = (spot.shown(-2, -2), spot.shown(0, 0));
        let fault = spot.fault("missing-type", 0, "A type belongs after this colon, not a value.");
        let ty = [(Kind::Text, "Text"), (Kind::Dice, "Roll"), (Kind::Keyword, "Bool")]
            .into_iter()
            .find(|(kind, _)| spot.is(0, *kind))
            .map_or("Number", |(_, ty)| ty);
        return Some(fault.help(match spot.head(0) {
            "let" => format!("Write `let {name} = {value}`."),
            _ => format!("Write `{name}: {ty} = {value}`."),
        }));
    }
    if spot.word(0) != ":" {
        return None;
    }
    let is_label = spot.first() == -1 && spot.wants(Rule::want_end);
    let fault = |message: &str| spot.fault("wrong-sign", 0, message);
    Some(if spot.wants(Rule::want_arrow) {
        let mended = if spot.is_glued(0) { " =>" } else { "=>" };
        fault("A row's result follows `=>`, not a colon.")
            .help(format!("Write `{} => …`.", spot.shown(spot.first(), -1)))
            .fix(spot.span(0), mended)
    } else if spot.wants_block() || spot.wants(Rule::want_open) || spot.word(-1) == "else" {
        fault("A block stands between braces, not after a colon.")
            .help("Write `{` in place of the colon, and `}` after the block's last line.")
    } else if spot.wants(Rule::want_equals) {
        fault("A value follows `=` here, not a colon.")
            .help(format!("Write `{} = …`.", spot.shown(spot.first(), -1)))
            .fix(spot.span(0), " =")
    } else if is_label && spot.opener.is_some() {
        fault("These braces hold statements, so a field cannot stand in them.").help(
            "To give a record, put it in braces of its own: `{ { hp: 1 } }`; to make a name, \
             write `let hp = 1`.",
        )
    } else if is_label {
        fault("A field cannot stand outside the braces of an entry or a record.")
            .help(format!("To make a name, write `let {} = …`.", spot.shown(-1, -1)))
    } else if spot.bracket() == "[" && spot.wants(Rule::want_close) {
        fault("Square brackets pick one item, not a run of them.").help(
            "Write `take(xs, 3)` for the first three, or `drop(xs, 1)` for all but the first.",
        )
    } else if spot.bracket() == "[" {
        fault("A list has items, not fields.")
            .help("For names with values, use braces: `{ \"Bows\": 10 }`.")
    } else {
        return None;
    })
}

fn comma(spot: &Spot) -> Found {
    let fault = |message: &str| spot.fault("wrong-sign", 0, message);
    let is_bare = spot.ends_value(-1);
    Some(match spot.word(0) {
        "," if spot.wants(Rule::want_arrow)
            && !spot.statement.clone().any(|at| spot.layout.word(at) == "=>") =>
        {
            fault("These rows have no keys for the dice or the weights to choose by.").help(
                "Give each row its key, as in `1-3 => \"rain\"`. For rows that are all as likely, \
                 write only the table's name before the `{`.",
            )
        }
        "," if spot.wants(Rule::want_arrow) => {
            fault("Several keys for one row are joined by `or`, not by commas.")
                .help("Write `1 or 2 => …`, or the range `1..2 => …`.")
        }
        "+" if spot.wants(Rule::want_arrow) => {
            let mended = format!("{}..", spot.word(-1));
            spot.rewrite(
                "wrong-sign",
                (-1, 0),
                "A key that is open at the top ends in two dots.",
                &mended,
            )
        }
        "," if spot.wants(Rule::want_equals) => {
            fault("Several names need square brackets around them.")
                .help("Write `let [a, b] = [1, 2]`.")
        }
        "," if spot.wants(Rule::want_close) && spot.bracket() == "(" => {
            let is_assert = spot
                .opener
                .is_some_and(|opener| spot.layout.word(opener.saturating_sub(1)) == "assert");
            let help = if is_assert {
                "Leave them out: `assert hp > 0, \"why\"`."
            } else {
                "Write a list as `[1, 2]`, and a function as `fn(a, b) => a + b`."
            };
            fault("Round brackets hold only one value.").help(help)
        }
        "," if spot.wants(Rule::want_close)
            && spot.opener.is_some_and(|opener| spot.layout.starts_line(opener)) =>
        {
            error("missing-comma", "A comma is missing before this list.")
                .at(spot.layout.span(spot.opener?))
                .help("Inside `[ ]` and `( )`, a line break does not separate items.")
        }
        "," if spot.wants(Rule::want_close) => fault("Square brackets pick one item at a time.")
            .help("For an item of an item, write `grid[1][2]`."),
        "," if spot.wants(Rule::want_world_end) => spot.rewrite(
            "wrong-sign",
            (0, 0),
            "A world's lines are separated by `;` or line breaks, not by commas.",
            ";",
        ),
        "," if spot.wants(Rule::want_end) && is_bare => fault(
            "A comma cannot join two statements or values here.",
        )
        .help("Put a list in square brackets, as in `[1, 2]`, and each statement on its own line."),
        "," if spot.first() == 0 => {
            fault("This comma has nothing before it.").help("Remove it.").fix(spot.span(0), "")
        }
        ";" if !spot.wants_value()
            && !spot.wants_block()
            && spot.opener.is_some()
            && is_bare
            && !spot.wants(Rule::want_end)
            && !spot.wants(Rule::want_colon) =>
        {
            spot.rewrite("wrong-sign", (0, 0), "These are separated by commas, not by `;`.", ",")
        }
        _ => return None,
    })
}

fn brackets(spot: &Spot) -> Found {
    let opener = spot.layout.span(spot.opener?);
    let is_first = spot.before_item() == spot.opener && spot.bracket() == "{";
    let before =
        spot.layout.code_before(spot.opener?).filter(|&index| index >= spot.statement.start);
    let keyword =
        before.filter(|&index| matches!(spot.layout.word(index), "if" | "while" | "match"));
    if let Some(keyword) = keyword.filter(|_| is_first) {
        let word = spot.layout.word(keyword);
        let fault = error("unfinished", format!("`{word}` has nothing to test."))
            .at(spot.layout.span(keyword));
        return Some(fault.help(format!("Write it between `{word}` and the `{{`.")));
    }
    let is_record = before.is_none_or(|index| {
        matches!(spot.layout.kind(index), Some(Kind::Mark | Kind::Open))
            || matches!(spot.layout.word(index), "in" | "return")
    });
    let has_no_field =
        spot.first() >= -1 && (spot.wants(Rule::want_colon) || spot.wants(Rule::want_field_end));
    if !is_first || !is_record || !has_no_field {
        return None;
    }
    let fault = |message: &str| error("wrong-brackets", message).at(opener);
    if matches!(spot.head(1), "," | "}" | "..") {
        Some(fault("Braces make a record, in which every value has a name.").help(
            "Write a list in square brackets, as in `[1, 2]`, or name each value: `{ hp: 1 }`.",
        ))
    } else if spot.is(spot.first(), Kind::Keyword)
        || matches!(spot.head(1), "(" | "+" | "-" | "*" | "+=" | "-=")
    {
        Some(fault("Here `{` starts a record, not a block of statements.").help(
            "A block follows `if`, `for`, `while` or `fn`; to group a calculation, use round \
             brackets.",
        ))
    } else {
        None
    }
}

/// A keyword or an operator that cannot start what it starts.
fn misplaced(spot: &Spot) -> Found {
    let word = spot.word(0);
    let fault = |message: String| spot.fault("misplaced-word", 0, message);
    let first = spot.first();
    let is_text_call = spot.is(first + 1, Kind::Text) && spot.wants(Rule::want_open);
    if is_text_call && matches!(spot.head(0), "print" | "echo" | "puts" | "fail") {
        return Some(words::bare_call(spot, first));
    }
    if is_text_call && matches!(spot.head(0), "import" | "include" | "require" | "load") {
        return Some(spot.rewrite(
            "foreign-syntax",
            (first, first),
            format!("ToadScript has no `{}`.", spot.head(0)),
            "use",
        ));
    }
    if spot.head(0) == "let" && matches!(word, "." | "[") && spot.wants(Rule::want_equals) {
        let fault = spot.fault(
            "bad-name",
            first,
            "`let` makes a new name; it cannot change a part of a value.",
        );
        return Some(fault.help("Leave out the `let`."));
    }
    if spot.is(0, Kind::Dice) && spot.wants(Rule::roll_word) {
        let mended = format!("roll {word}");
        return Some(spot.rewrite(
            "unfinished",
            (0, 0),
            "A table's dice follow the word `roll`.",
            &mended,
        ));
    }
    if word == "<" && spot.wants(Rule::optional) {
        let fault = spot.fault("missing-type", 0, "A type takes no angle brackets.");
        return Some(
            fault.help("Write `[Number]` for a list of numbers, or `{Text: Number}` for a record."),
        );
    }
    if spot.head(0) == "use" && matches!(word, "." | "/") {
        return Some(
            fault("The name of a file goes in quotes.".into())
                .help(format!("Write `use \"{}\"`.", spot.shown(spot.first() + 1, spot.last()))),
        );
    }
    let on_new_line = spot.index(0).is_some_and(|index| spot.layout.starts_line(index));
    match word {
        "else" if spot.wants(Rule::want_row_end) && spot.word(1) == "=>" => None,
        "else" if !spot.wants_block() => Some(
            fault("This `else` has no `if` before it.".into())
                .help("Put it straight after the `}` of an `if`, with no `;` between them."),
        ),
        "let" | "for" | "while" | "return" | "break" | "continue"
            if spot.wants_value() && spot.first() < 0 && !on_new_line =>
        {
            Some(
                fault(format!("`{word}` starts a statement, but a value is needed here."))
                    .help("Put it on a line of its own, or inside the braces of a block."),
            )
        }
        _ if first == 0 && on_new_line && is_operator(spot) && !spot.wants(Rule::want_row_end) => {
            Some(leading_operator(spot))
        }
        _ => None,
    }
}

fn is_operator(spot: &Spot) -> bool {
    matches!(
        spot.word(0),
        "+" | "*"
            | "×"
            | "/"
            | "^"
            | "=="
            | "!="
            | "<"
            | "<="
            | ">"
            | ">="
            | "and"
            | "or"
            | "with"
            | "of"
            | "div"
            | "mod"
    )
}

fn leading_operator(spot: &Spot) -> Box<Fault> {
    let word = spot.word(0);
    spot.fault("leading-operator", 0, format!("A line cannot start with `{word}`.")).help(format!(
        "To carry on the line above, move the `{word}` to its end, or put round brackets around \
         both lines."
    ))
}
