//! What the heading of a column, and the figures under it, say about how a table is rolled.

use crate::transfer::dice::dice_in;
use crate::transfer::keys::{is_date, keys};
use crate::transfer::sheet::{Cell, OPENING_ROWS, Row};
use crate::transfer::{loosely, plain_char};

use super::weights::is_weight;

const ROLLS: [&str; 11] = [
    "roll",
    "rolls",
    "range",
    "dice",
    "die",
    "dieroll",
    "diceroll",
    "rollrange",
    "rollresult",
    "wurf",
    "würfel",
];
const WEIGHTS: [&str; 15] = [
    "weight",
    "weights",
    "weighting",
    "chance",
    "chances",
    "frequency",
    "freq",
    "probability",
    "prob",
    "odds",
    "likelihood",
    "percent",
    "percentage",
    "percentchance",
    "relativeweight",
];
const LOWS: [&str; 8] = ["low", "lo", "lower", "min", "minimum", "from", "start", "floor"];
const HIGHS: [&str; 8] = ["high", "hi", "upper", "max", "maximum", "to", "end", "ceiling"];
const ROW_NUMBERS: [&str; 8] = ["", "id", "no", "nr", "n", "num", "number", "index"];
/// A longer text is a result or a title, not a heading.
const LONGEST_HEADING: usize = 120;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Dice,
    Rolls,
    Low,
    High,
    Weights,
    RowNumbers,
    Other,
}

impl Role {
    pub fn of(heading: &str) -> Role {
        if heading.len() > LONGEST_HEADING {
            return Role::Other;
        }
        let word = loosely(heading);
        // `Min roll` and `range_low` name an end too.
        let end = ["roll", "range", "dice", "die", "bound"]
            .iter()
            .fold(word.clone(), |it, noun| it.replace(noun, ""));
        let end = end.trim_matches(|c: char| c.is_ascii_digit());
        match word.as_str() {
            _ if !dice_in(heading).is_empty() => Role::Dice,
            word if ROLLS.contains(&word) => Role::Rolls,
            word if WEIGHTS.contains(&word) || heading == "%" => Role::Weights,
            _ if LOWS.contains(&end) => Role::Low,
            _ if HIGHS.contains(&end) => Role::High,
            word if ROW_NUMBERS.contains(&word) => Role::RowNumbers,
            _ => Role::Other,
        }
    }
}

/// A roll, a weight, or the date that a spreadsheet has made of a range.
pub(super) fn is_figure(cell: &Cell) -> bool {
    cell.text.len() <= LONGEST_HEADING
        && (keys(&cell.text).is_some() || is_date(&cell.text) || is_weight(&cell.text))
}

/// A dash in place of a roll or a weight says that the row never comes up.
pub(super) fn is_dash(cell: &Cell) -> bool {
    cell.text.chars().all(|c| plain_char(c) == '-')
}

/// Whether a text names dice in any language, as `2W6` and `k20` do.
pub(super) fn names_a_die(text: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric()).any(|word| {
        let rest = word.trim_start_matches(|c: char| c.is_ascii_digit());
        let sides = rest.strip_prefix(['w', 'W', 'k', 'K', 't', 'T', 'к', 'К', 'д', 'Д']);
        sides.is_some_and(|sides| sides.parse::<u16>().is_ok())
    })
}

/// Whether figures follow in a column. The first of them may be the very one that is mistyped.
pub(super) fn has_figures(column: usize, under: &[Row]) -> bool {
    let cells = under.iter().take(OPENING_ROWS).map(|row| row.cell(column));
    cells.filter(|cell| !cell.is_some_and(is_dash)).take(2).any(|cell| cell.is_some_and(is_figure))
}

/// The column of a row's heading for rolls or weights, if the row is plainly a header.
pub(super) fn headed_column(row: &Row, under: &[Row]) -> Option<usize> {
    let names_rolls = |cell: &&Cell| {
        !matches!(Role::of(&cell.text), Role::High | Role::RowNumbers | Role::Other)
            && has_figures(cell.column, under)
    };
    let mut headings = row.cells.iter().take_while(|cell| !is_figure(cell));
    headings.find(names_rolls).filter(|_| row.cells.len() > 1).map(|cell| cell.column)
}
