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

/// `highest 3 of 4d6`. In square brackets, that is AnyDice.
fn best_of(spot: &Spot) -> Found {
    let end = end(spot.word(-1)).filter(|_| spot.bracket() != "[")?;
    (spot.is(0, Kind::Number) && spot.word(1) == "of" && spot.is(2, Kind::Dice)).then(|| {
        let mended = format!("{}k{end}{}", spot.word(2), spot.word(0));
        spot.rewrite("bad-dice", (-1, 2), IN_WORDS, &mended)
    })
}

/// `4d6 drop lowest`, `4d6 keep highest 3`.
fn keep_or_drop(spot: &Spot) -> Found {
    let verb = ["keep", "drop"].into_iter().find(|&verb| verb == spot.word(0))?;
    let end = end(spot.word(1)).filter(|_| spot.is(-1, Kind::Dice))?;
    let (last, count) = if spot.is(2, Kind::Number) { (2, spot.word(2)) } else { (1, "1") };
    let mended = format!("{}{}{end}{count}", spot.word(-1), &verb[..1]);
    Some(spot.rewrite("bad-dice", (-1, last), IN_WORDS, &mended))
}

/// `d20 adv`, `d20 + 5 with disadvantage`.
fn advantage(spot: &Spot) -> Found {
    let dice = (spot.first()..0).rfind(|&at| spot.is(at, Kind::Dice))?;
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
    let sides = dice.strip_prefix('1').unwrap_or(dice).strip_prefix(['d', 'D']);
    Some(match sides.filter(|sides| sides.parse::<u32>().is_ok()) {
        Some(sides) => format!("2d{sides}{keep}"),
        None => format!("{choose}({dice}, {dice})"),
    })
}
