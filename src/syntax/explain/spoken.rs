//! Dice written as they are said at the table.

use super::{Found, Spot};
use crate::syntax::scan::Kind;

const IN_WORDS: &str = "Dice are kept or dropped by letters in the term, not by words.";

pub(super) fn slip(spot: &Spot) -> Found {
    best_of(spot).or_else(|| keep_or_drop(spot)).or_else(|| advantage(spot))
}

/// The letter of a modifier for this end of the dice.
fn end(word: &str) -> Option<char> {
    match word {
        "highest" | "best" => Some('h'),
        "lowest" | "worst" => Some('l'),
        _ => None,
    }
}

/// A dice term with one more modifier, which goes before a `cs`, as that must stay last.
pub(in crate::syntax) fn modified(term: &str, modifier: &str) -> String {
    let (rolled, counted) = split_count(term);
    format!("{rolled}{modifier}{counted}")
}

/// A dice term up to its `cs`, and the rest.
pub(in crate::syntax) fn split_count(term: &str) -> (&str, &str) {
    let at = term
        .to_ascii_lowercase()
        .rfind("cs")
        .filter(|&at| !term[at..].contains(')') || term[at..].contains('('));
    term.split_at(at.unwrap_or(term.len()))
}

/// `highest 3 of 4d6`. In square brackets, that is AnyDice.
fn best_of(spot: &Spot) -> Found {
    let end = end(spot.word(-1)).filter(|_| spot.bracket() != "[")?;
    (spot.is(0, Kind::Number) && spot.word(1) == "of" && spot.is(2, Kind::Dice)).then(|| {
        let mended = modified(spot.word(2), &format!("k{end}{}", spot.word(0)));
        spot.rewrite("bad-dice", (-1, 2), IN_WORDS, &mended)
    })
}

/// `4d6 drop lowest`, `4d6 keep highest 3`, `4d6 keep 3`.
fn keep_or_drop(spot: &Spot) -> Found {
    let verb = ["keep", "drop"].into_iter().find(|&verb| verb == spot.word(0))?;
    let (end, named) = match end(spot.word(1)) {
        Some(end) => (end, 1),
        None if spot.is(1, Kind::Number) => (if verb == "keep" { 'h' } else { 'l' }, 0),
        None => return None,
    };
    if !spot.is(-1, Kind::Dice) {
        return None;
    }
    let (last, count) = match spot.is(named + 1, Kind::Number) {
        true => (named + 1, spot.word(named + 1)),
        false => (named, "1"),
    };
    let mended = modified(spot.word(-1), &format!("{}{end}{count}", &verb[..1]));
    Some(spot.rewrite("bad-dice", (-1, last), IN_WORDS, &mended))
}

/// `d20 adv`, `d20 + 5 with disadvantage`.
fn advantage(spot: &Spot) -> Found {
    let terms = (spot.first()..0).filter(|&at| spot.is(at, Kind::Dice));
    // In `d20 + d4 adv`, it is the d20 that is rolled twice.
    let dice = terms.max_by_key(|&at| spot.word(at).to_lowercase().ends_with("d20"))?;
    let dice = spot.shown(dice, dice);
    let twice = rolled_twice(dice, spot.word(0))?;
    Some(spot.fault("bad-dice", 0, IN_WORDS).help(format!("Write `{twice}` in place of `{dice}`.")))
}

/// The better or the worse of two rolls, if `word` asks for that.
pub(in crate::syntax) fn rolled_twice(dice: &str, word: &str) -> Option<String> {
    let (keep, choose) = match word {
        "adv" | "advantage" => ("kh1", "max"),
        "dis" | "disadv" | "disadvantage" => ("kl1", "min"),
        _ => return None,
    };
    // Whoever writes `2d20 adv` has counted the second die already.
    let count = if dice.eq_ignore_ascii_case("2d20") { '2' } else { '1' };
    let sides = dice.strip_prefix(count).unwrap_or(dice).strip_prefix(['d', 'D']);
    Some(match sides.filter(|sides| sides.parse::<u32>().is_ok()) {
        Some(sides) => format!("2d{sides}{keep}"),
        None => format!("{choose}({dice}, {dice})"),
    })
}
