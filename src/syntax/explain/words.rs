//! Keywords and phrases from other languages and dice rollers.

use super::{Found, Spot};
use crate::diagnostic::{Fault, FileId, nearest};
use crate::syntax::grammar::Rule;
use crate::syntax::scan::Kind;
use crate::syntax::words::KEYWORDS;

/// Words that other languages start a statement with, and the word that does the same here.
const SYNONYMS: [(&[&str], &str, &str); 7] = [
    (
        &[
            "var", "const", "local", "val", "int", "float", "double", "bool", "string", "auto",
            "dim",
        ],
        "let",
        "give a value a name",
    ),
    (&["def", "function", "func", "fun", "sub", "proc"], "fn", "define a function"),
    (&["import", "include", "load", "using"], "use", "load a library or a file"),
    (&["class", "struct", "type"], "kind", "declare a kind of entry"),
    (&["enum"], "scale", "declare an ordered set of names"),
    (&["switch"], "match", "choose between cases"),
    (&["foreach"], "for", "go through a list"),
];

const COMMANDS: [&str; 8] = ["run", "roll", "odds", "sim", "explain", "check", "test", "list"];

fn foreign(spot: &Spot, at: isize, help: impl Into<String>) -> Box<Fault> {
    spot.fault("foreign-syntax", at, format!("ToadScript has no `{}`.", spot.shown(at, at)))
        .help(help)
}

fn respell(spot: &Spot, at: isize, own: &str, purpose: &str) -> Box<Fault> {
    foreign(spot, at, format!("Write `{own}` to {purpose}.")).fix(spot.span(at), own)
}

/// A statement whose first word gives it away, wherever parsing stopped.
pub(super) fn foreign_start(spot: &Spot) -> Found {
    if spot.bracket() == "[" {
        return anydice_call(spot);
    }
    let is_statement = spot.wants(Rule::want_end) || spot.opener.is_none();
    if !is_statement || spot.first() < -1 {
        return None;
    }
    let (at, word) = (spot.first(), spot.head(0));
    if at == 0 {
        return prefix(spot);
    }
    let is_followed = spot.starts_value(0) && spot.word(0) != "{";
    let synonym = SYNONYMS.iter().find(|(words, ..)| words.contains(&word));
    if let Some((_, own, purpose)) = synonym.filter(|_| spot.is(0, Kind::Name)) {
        return Some(respell(spot, at, own, purpose));
    }
    let lower = word.to_lowercase();
    if lower != word && KEYWORDS.contains(&lower.as_str()) && is_followed {
        return Some(spot.rewrite(
            "misspelt-keyword",
            (at, at),
            format!("`{lower}` is written in small letters."),
            &lower,
        ));
    }
    let rest = spot
        .shown(0, spot.find(0, "named").or(spot.find(0, ";")).map_or(spot.last(), |end| end - 1));
    let help = match word {
        "function" if spot.word(0) == ":" => "Write `fn double(x) => x * 2`.".into(),
        "result" if spot.word(0) == ":" => {
            "Write `return` before the value, or just end the function with it.".into()
        }
        "loop" if spot.word(1) == "over" => "Write `for n in 1..10 { … }`.".into(),
        "loop" | "do" if spot.word(0) == "{" => {
            "Write `while true { … }`, and leave it with `break`.".into()
        }
        "try" if matches!(spot.word(0), "{" | ":") => {
            "An error always stops the script, so check first with `if`.".into()
        }
        _ if !is_followed => return None,
        "output" if is_sound(rest) => format!("Write `odds({rest})`."),
        "output" => "Put the dice inside `odds(…)`.".into(),
        "set" if spot.opener.is_none() => {
            let fault =
                spot.fault("foreign-syntax", at, "`set` only changes an option, inside a `world`.");
            return Some(fault.help("Write `let x = 1` to make a name, and `x = 2` to change it."));
        }
        "allow" | "deny" | "patch" => {
            let fault = spot.fault(
                "misplaced-word",
                at,
                format!("`{word}` can only start a line of a world."),
            );
            return Some(fault.help(format!("Put it inside `world \"Name\" {{ {word} … }}`.")));
        }
        "require" | "advise" if spot.opener.is_some() => {
            let fault = spot.fault(
                "misplaced-word",
                at,
                format!("`{word}` can only start a line of a kind."),
            );
            return Some(fault.help("In other code, write `assert condition, \"why\"`."));
        }
        "from" => "Write `use toad` to load a library, or `use \"file.toad\"` for a file.".into(),
        "unless" => "Write `if not … { … }`.".into(),
        "raise" | "throw" => "Write `fail(\"why\")`.".into(),
        "toad" if COMMANDS.contains(&spot.word(0)) => {
            let fault = spot.fault(
                "foreign-syntax",
                at,
                "This is a command for the terminal, not a line of a script.",
            );
            return Some(fault.help("Here, write just the code, such as `3d6` or `odds(3d6)`."));
        }
        "roll" | "r" if spot.is(0, Kind::Dice) => return Some(no_command(spot, at, 0)),
        "print" | "echo" | "puts" | "odds" | "chance" | "fail" | "pool" => {
            return Some(bare_call(spot, at));
        }
        _ => return None,
    };
    Some(foreign(spot, at, help))
}

/// `/r 2d6`, `=SUM(…)`.
fn prefix(spot: &Spot) -> Found {
    match spot.word(0) {
        "/" | "!" | "."
            if matches!(spot.word(1), "r" | "roll" | "gr" | "gmroll" | "br")
                && spot.starts_value(2) =>
        {
            Some(no_command(spot, 0, 2))
        }
        "=" if spot.index(0) == Some(spot.statement.start) => Some(
            spot.fault(
                "foreign-syntax",
                0,
                "A calculation needs no `=` in front, as it does in a spreadsheet.",
            )
            .help("Leave it out, or name the result: `let total = …`."),
        ),
        _ => None,
    }
}

/// Whether a short piece of the user's code has no slip of its own, so that a hint may repeat it.
fn is_sound(code: &str) -> bool {
    crate::syntax::parse(FileId::default(), code).faults.is_empty()
}

fn no_command(spot: &Spot, from: isize, dice: isize) -> Box<Fault> {
    let mut span = spot.span(from);
    span.end = spot.span(dice).start;
    spot.fault(
        "foreign-syntax",
        from,
        format!("Dice roll by themselves, without `{}`.", spot.source(from, dice - 1)),
    )
    .help(match spot.shown(dice, spot.last()) {
        rest if is_sound(rest) => format!("Write just `{rest}`."),
        _ => "Leave it out, and write just the dice.".into(),
    })
    .fix(span, "")
}

/// `print "hi"`.
pub(super) fn bare_call(spot: &Spot, at: isize) -> Box<Fault> {
    let name = match spot.word(at) {
        "echo" | "puts" => "print",
        name => name,
    };
    let is_end = |end: &isize| {
        spot.word(*end) == ";"
            || spot
                .index(*end)
                .and_then(|index| spot.layout.brackets.partner(index))
                .is_some_and(|partner| Some(partner) == spot.opener)
    };
    let last = (at + 1..=spot.last()).find(is_end).map_or(spot.last(), |end| end - 1);
    spot.fault(
        "missing-brackets",
        at,
        format!("`{name}` needs round brackets around what it is given."),
    )
    .help(format!("Write `{name}({})`.", spot.shown(at + 1, last)))
}

/// `[highest 3 of 4d6]`.
fn anydice_call(spot: &Spot) -> Found {
    if spot.first() != -1 || !spot.starts_value(0) {
        return None;
    }
    let is_plain = spot.is(0, Kind::Number)
        && spot.word(1) == "of"
        && spot.is(2, Kind::Dice)
        && spot.word(3) == "]";
    let (count, dice) = if is_plain { (spot.shown(0, 0), spot.shown(2, 2)) } else { ("3", "4d6") };
    let own = match spot.word(-1) {
        "highest" if is_plain || spot.word(1) == "of" => format!("{dice}kh{count}"),
        "lowest" if is_plain || spot.word(1) == "of" => format!("{dice}kl{count}"),
        "middle" => "3d20dl1dh1".into(),
        "explode" => format!("{}!!", if spot.is(0, Kind::Dice) { spot.shown(0, 0) } else { "d6" }),
        "count" => "5d6cs>=5` or `count(pool(5d6), 6)".into(),
        "absolute" => "abs(x)".into(),
        word @ ("sort" | "reverse") => format!("{word}(xs)"),
        "maximum" => "odds(3d6).max".into(),
        _ => return None,
    };
    let message =
        "Square brackets make a list here, and do not call a function as they do in AnyDice.";
    Some(spot.fault("foreign-syntax", -1, message).help(format!("Write `{own}`.")))
}

/// A foreign word where parsing stopped, or just before.
pub(super) fn slip(spot: &Spot) -> Found {
    if let Some(at) = [0, spot.first()]
        .into_iter()
        .find(|&at| matches!(spot.word(at), "elif" | "elsif" | "elseif"))
    {
        return Some(respell(spot, at, "else if", "try another condition"));
    }
    let text = spot.first() + 1;
    if matches!(spot.head(0), "f" | "r") && spot.is(text, Kind::Text) && spot.is_glued(text) {
        return Some(text_prefix(spot, spot.first()));
    }
    before(spot).or_else(|| between(spot))
}

fn text_prefix(spot: &Spot, at: isize) -> Box<Fault> {
    spot.fault(
        "foreign-syntax",
        at,
        "A text needs no letter in front: every text fills in its `{…}`.",
    )
    .help(format!("Remove the `{}`.", spot.word(at)))
    .fix(spot.span(at), "")
}

fn before(spot: &Spot) -> Found {
    let help = match spot.word(-1) {
        "mut" if spot.word(-2) == "let" => {
            "Leave it out: every name made with `let` can be changed."
        }
        "lambda" => "Write the function as `fn(x) => x + 1`.",
        "f" | "r" if spot.is(0, Kind::Text) && spot.is_glued(0) => {
            return Some(text_prefix(spot, -1));
        }
        "new" if spot.is(0, Kind::Name) => "Write the kind first: `weapon.new(name: \"Stick\")`.",
        "case" | "when" if spot.wants(Rule::want_arrow) => {
            "Write just the key and an arrow: `1 => \"fumble\"`."
        }
        ")" if spot.wants(Rule::want_end) && spot.word(0) == "{" && spot.head(0) == "switch" => {
            return Some(respell(spot, spot.first(), "match", "choose between cases"));
        }
        ")" if spot.word(0) == "{" => {
            let at = spot.find(spot.first(), "function").filter(|&at| at < 0)?;
            return Some(respell(spot, at, "fn", "define a function"));
        }
        _ => return None,
    };
    Some(foreign(spot, -1, help))
}

fn between(spot: &Spot) -> Found {
    let word = spot.word(0);
    if !spot.ends_value(-1) || !spot.is_word(0) {
        return None;
    }
    let lower = word.to_lowercase();
    if lower != word && KEYWORDS.contains(&lower.as_str()) {
        return Some(spot.rewrite(
            "misspelt-keyword",
            (0, 0),
            format!("`{lower}` is written in small letters."),
            &lower,
        ));
    }
    let is_heading = spot.wants(Rule::want_open);
    let help = match word {
        "then" | "do" => "Put what follows in braces: `if hp > 0 { … }`.",
        "is" if spot.word(1) == "not" => "Write `!=` to ask whether two values differ.",
        "extends" | "inherits" | "is" if is_heading => {
            return Some(respell(spot, 0, "like", "build on another"));
        }
        "is" | "equals" if !spot.wants(Rule::want_equals) => {
            return Some(respell(spot, 0, "==", "ask whether two values are equal"));
        }
        "to" | "through" if spot.starts_value(1) && !spot.wants(Rule::want_equals) => {
            return Some(respell(spot, 0, "..", "make a range"));
        }
        "contains" | "has" => "Turn it round and write `in`: `\"combat\" in tags`.",
        "xor" => "Write `!=` between two conditions.",
        "if" if spot.find(1, "else").is_some() && spot.find(1, "{").is_none() => {
            let fault = spot.fault(
                "foreign-syntax",
                0,
                "`if` comes before the values that it chooses between.",
            );
            return Some(fault.help("Write `if condition { this } else { that }`."));
        }
        "for" if spot.wants(Rule::want_comma) => {
            let fault = spot.fault(
                "foreign-syntax",
                0,
                "`for` cannot build a list from inside its brackets.",
            );
            return Some(fault.help("Use `map` and `filter`: `xs.map(fn(x) => x * 2)`."));
        }
        _ => return misspelt(spot),
    };
    Some(foreign(spot, 0, help))
}

/// A word near one that the grammar would have taken here.
fn misspelt(spot: &Spot) -> Found {
    let expected = [
        (Rule::like_word, "like"),
        (Rule::roll_word, "roll"),
        (Rule::weighted_word, "weighted"),
        (Rule::where_word, "where"),
    ];
    let words = expected.into_iter().filter(|(rule, _)| spot.wants(*rule)).map(|(_, word)| word);
    let is_condition =
        spot.wants(Rule::where_word) && matches!(spot.word(0), "if" | "when" | "with");
    let after_block = (spot.word(-1) == "}").then_some("else");
    let near =
        if is_condition { "where" } else { nearest(spot.word(0), words.chain(after_block))? };
    let fault = spot.rewrite(
        "misspelt-keyword",
        (0, 0),
        format!("`{}` cannot stand here.", spot.shown(0, 0)),
        near,
    );
    Some(fault.help(format!("Did you mean `{near}`?")))
}
