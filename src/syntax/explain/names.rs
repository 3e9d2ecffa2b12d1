//! Words that cannot be names, and names that need quotes or must not have them.

use super::{Found, Spot};
use crate::diagnostic::{Fault, Span, error, nearest};
use crate::syntax::grammar::Rule;
use crate::syntax::scan::{Kind, is_quote};
use crate::syntax::words::{is_name, quote};

/// The words that start a declaration with a bare name.
const DECLARING: [&str; 8] = ["let", "fn", "scale", "letter", "table", "kind", "extend", "option"];

pub(super) fn slip(spot: &Spot) -> Found {
    not_a_name(spot).or_else(|| quoted(spot)).or_else(|| spaced(spot)).or_else(|| heading(spot))
}

fn wants_name(spot: &Spot) -> bool {
    let is_new = [Rule::name, Rule::param, Rule::list_pattern].iter().any(|&rule| spot.wants(rule));
    is_new && !spot.wants_value()
}

fn not_a_name(spot: &Spot) -> Found {
    let assigned = spot.first() >= -1
        && spot.head(1) == "="
        && spot.is(spot.first(), Kind::Keyword)
        && spot.head(0) != "let";
    let is_declared = spot.first() == -1 && DECLARING.contains(&spot.word(-1)) && spot.is_word(0);
    let at = if assigned { spot.first() } else { 0 };
    let word = spot.shown(at, at);
    if !assigned && !is_declared && !wants_name(spot) || word == "in" && spot.word(-1) == "for" {
        return None;
    }
    let fault =
        |why: &str| spot.fault("bad-name", at, format!("`{word}` {why}, so it cannot be a name."));
    if spot.is(at, Kind::Keyword) {
        let other = match word {
            "mod" => "modifier".into(),
            _ if spot.wants(Rule::want_member_end) => {
                format!("{}{}", word[..1].to_uppercase(), &word[1..])
            }
            _ => format!("my_{word}"),
        };
        Some(fault("is a reserved word").help(format!("Choose another, such as `{other}`.")))
    } else if spot.is(at, Kind::Dice) {
        Some(fault("is a dice roll").help("Choose another, such as `die` or `first_roll`."))
    } else if spot.is(at, Kind::Number) {
        Some(fault("starts with a digit").help("Start it with a letter, as in `level2`."))
    } else {
        None
    }
}

/// `table "loot" { 1 => … }`, `scale Heat { "Cold" }`.
fn quoted(spot: &Spot) -> Found {
    if spot.is(0, Kind::Text) && matches!(spot.word(-1), "allow" | "deny" | "patch") {
        let (word, name) = (spot.word(-1), spot.shown(0, 0));
        let fault = spot.fault("unfinished", 0, "The kind of entry is missing before this name.");
        return Some(fault.help(format!("Name the kind first, as in `{word} spell {name}`.")));
    }
    if spot.is(0, Kind::Text) && wants_name(spot) {
        return Some(needless_quotes(spot.word(0), spot.span(0)));
    }
    // The statement was read as an entry of a kind called `table`.
    let (layout, first) = (spot.layout, spot.statement.start);
    layout.kind(first + 1).filter(|&kind| kind == Kind::Text)?;
    quoted_declaration(layout.word(first), layout.word(first + 1), layout.span(first + 1))
}

/// The fault of a quoted name after `word`, if that word declares a bare one.
pub(crate) fn quoted_declaration(word: &str, name: &str, span: Span) -> Found {
    DECLARING.contains(&word).then(|| needless_quotes(name, span))
}

fn needless_quotes(written: &str, span: Span) -> Box<Fault> {
    let bare = written.trim_matches(is_quote).replace([' ', '-'], "_");
    let fault = error("bad-name", "This name is written without quotes or spaces.").at(span);
    if is_name(&bare) && bare.len() <= 40 {
        fault.help(format!("Write `{bare}`.")).fix(span, bare)
    } else {
        fault.help("Use letters, digits and `_`, as in `magic_loot`.")
    }
}

/// The run of words and hyphens that ends at the first of `ends`.
fn phrase(spot: &Spot, from: isize, ends: &[&str]) -> Option<isize> {
    let is_part = |at| {
        spot.is_word(at) || spot.is(at, Kind::Number) || spot.word(at) == "-" && spot.is_glued(at)
    };
    let end = (from..=spot.last() + 1)
        .find(|&at| !is_part(at) || at > from && ends.contains(&spot.word(at)))?;
    (end > from && ends.contains(&spot.word(end))).then_some(end - 1)
}

/// `let max hp = 1`, `hit points: 3`.
fn spaced(spot: &Spot) -> Found {
    if !spot.is(-1, Kind::Name)
        || !(spot.is(0, Kind::Name) || spot.word(0) == "-" && spot.is_glued(1))
    {
        return None;
    }
    let is_field = spot.wants(Rule::want_colon) || spot.wants(Rule::want_field_type);
    let ends: &[&str] = match spot.head(0) {
        _ if is_field => &[":"],
        _ if spot.wants(Rule::want_member_end) => &[",", "}", ""],
        "let" | "option" if spot.first() == -2 => &["=", ":"],
        "fn" if spot.first() == -2 => &["("],
        "table" | "kind" | "scale" if spot.first() == -2 && !is_misspelt(spot) => {
            &["{", "roll", "weighted", "like"]
        }
        _ => return None,
    };
    let last = phrase(spot, -1, ends)?;
    let joined = spot.source(-1, last).replace([' ', '-'], "_");
    let shown = spot.shown(-1, last);
    let fault = spot.rewrite(
        "bad-name",
        (-1, last),
        format!("`{shown}` is more than one word, so it cannot be a name."),
        &joined,
    );
    let other = if is_field {
        format!("put it in quotes: `\"{shown}\"`")
    } else if spot.wants(Rule::want_member_end) {
        "put commas between the members".into()
    } else {
        return Some(fault);
    };
    Some(
        Box::new(Fault { fix: None, ..*fault })
            .help(format!("Write `{}`, or {other}.", shown.replace([' ', '-'], "_"))),
    )
}

fn is_misspelt(spot: &Spot) -> bool {
    matches!(spot.word(0), "extends" | "is" | "inherits")
        || nearest(spot.word(0), ["roll", "weighted", "like"]).is_some()
}

/// `spell Frostbite {`, `tabel loot {`, `deny spell Heal`.
fn heading(spot: &Spot) -> Found {
    let needs_quotes = |from: isize, ends: &[&str], what: &str| {
        let last = phrase(spot, from, ends)?;
        let message = format!("The name of {what} goes in quotes.");
        Some(spot.rewrite("unquoted-name", (from, last), message, &quote(spot.source(from, last))))
    };
    if spot.word(-1) == "like" && !spot.wants(Rule::name) {
        return needs_quotes(0, &["{"], "what it is like");
    }
    if matches!(spot.head(0), "allow" | "deny" | "patch")
        && spot.first() == -2
        && nearest(spot.word(0), ["where"]).is_none()
    {
        return needs_quotes(0, &["", ",", ";", "{", "}"], "an entry");
    }
    if spot.first() != -1 || !spot.is(-1, Kind::Name) || !spot.is(0, Kind::Name) {
        return None;
    }
    let word = spot.word(-1);
    let keywords = DECLARING
        .into_iter()
        .chain(["use", "while", "for", "if", "match", "return", "assert", "given"]);
    let is_entry = spot.opener.is_none()
        && spot.word(0).starts_with(char::is_uppercase)
        && spot.find(0, "{").is_some();
    if let Some(near) = nearest(word, keywords)
        .filter(|near| !is_entry || near.len() == word.len() && word != "spell" && word != "skill")
    {
        let fault = spot.rewrite(
            "misspelt-keyword",
            (-1, -1),
            format!("No statement starts with `{}`.", spot.shown(-1, -1)),
            near,
        );
        return Some(fault.help(format!("Did you mean `{near}`?")));
    }
    let what =
        if matches!(word, "world" | "test") { format!("a {word}") } else { "an entry".into() };
    needs_quotes(0, &["{", "like"], &what).filter(|_| spot.opener.is_none())
}
