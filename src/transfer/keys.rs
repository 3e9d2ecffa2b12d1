//! The range column of a rollable table, as rulebooks print it.

use super::{Problem, plain, problem};

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/// As German, French and Spanish spreadsheets shorten them.
const OTHER_MONTHS: [&str; 14] = [
    "mär", "mrz", "mai", "okt", "dez", "janv", "févr", "mars", "avr", "juin", "ene", "abr", "ago",
    "dic",
];
const OR_MORE: [&str; 11] = [
    "or greater",
    "or better",
    "and above",
    "and higher",
    "+",
    "..",
    "or more",
    "or higher",
    "or above",
    "or over",
    "and up",
];
const OR_LESS: [&str; 9] = [
    "-",
    "or worse",
    "and below",
    "and lower",
    "or less",
    "or lower",
    "or below",
    "or under",
    "or fewer",
];

/// The rolls from `low` to `high`. With neither, it is the `else` row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Key {
    pub low: Option<i64>,
    pub high: Option<i64>,
}

impl Key {
    pub fn code(self) -> String {
        let end = |end: Option<i64>| end.map(|number| number.to_string()).unwrap_or_default();
        match (self.low, self.high) {
            (None, None) => "else".into(),
            (low, high) if low == high => end(low),
            (low, high) => format!("{}..{}", end(low), end(high)),
        }
    }
}

/// The keys in a cell, such as `3-5`, `91–00`, `12+` or `1, 3`.
pub(super) fn keys(cell: &str) -> Option<Vec<Key>> {
    let text = plain(cell).to_lowercase();
    // JSON writes a range as its two ends.
    if let Some(ends) = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        return key(&ends.replace('"', "").replacen(',', "..", 1)).map(|key| vec![key]);
    }
    let text = text.strip_suffix([')', ':']).unwrap_or(&text);
    let text = text.strip_suffix('.').filter(|rest| !rest.ends_with('.')).unwrap_or(text);
    key(text).map(|key| vec![key]).or_else(|| {
        text.replace(" or ", ",").replace(" and ", ",").split([',', ';', '&']).map(key).collect()
    })
}

fn whole(text: &str) -> Option<i64> {
    let text = text.trim().trim_end_matches('%');
    match text {
        "00" => Some(100),
        "000" => Some(1_000),
        _ => text.strip_suffix(".0").or(text.strip_suffix(".00")).unwrap_or(text).parse().ok(),
    }
}

fn key(text: &str) -> Option<Key> {
    let text = text.trim();
    let after = |starts: &[&str]| starts.iter().find_map(|start| whole(text.strip_prefix(start)?));
    let before = |ends: &[&str]| ends.iter().find_map(|end| whole(text.strip_suffix(end)?));
    if ["else", "other", "otherwise"].contains(&text) {
        return Some(Key { low: None, high: None });
    }
    if let Some(number) = whole(text) {
        return Some(Key { low: Some(number), high: Some(number) });
    }
    let low = before(&OR_MORE).or(after(&[">=", "≥"])).or_else(|| after(&[">"])?.checked_add(1));
    let high = before(&OR_LESS)
        .or(after(&["<=", "≤", "..", "up to"]))
        .or_else(|| after(&["<"])?.checked_sub(1));
    if low.is_some() || high.is_some() {
        return Some(Key { low, high });
    }
    // The first character may be the sign of a negative number.
    let dash = || text.get(1..)?.find('-').map(|at| (&text[..=at], &text[at + 2..]));
    let doubled = || text.split_once("--").filter(|_| !text.starts_with('-'));
    let mut marks = ["...", "..", "to", "…", "~"].into_iter();
    let (low, high) =
        marks.find_map(|mark| text.split_once(mark)).or_else(doubled).or_else(dash)?;
    let (low, high) = (if low.trim() == "00" { 0 } else { whole(low)? }, whole(high)?);
    // The highest face of a d10 is printed as 0.
    let high = if high == 0 && (1..10).contains(&low) { 10 } else { high };
    (low <= high).then_some(Key { low: Some(low), high: Some(high) })
}

/// Whether a cell is what a spreadsheet makes of `3-5` when it takes that for a date.
pub(super) fn is_date(cell: &str) -> bool {
    let text = plain(cell).to_lowercase();
    // A time of day may follow.
    let text = text
        .split_once(':')
        .and_then(|(day, _)| day.rsplit_once([' ', 't']))
        .map_or(&*text, |it| it.0);
    let parts: Vec<&str> =
        text.split(['-', '/', '.', ' ']).filter(|part| !part.is_empty()).collect();
    let numbers = parts.iter().filter(|part| part.parse::<u16>().is_ok()).count();
    let has_month = parts.iter().any(|part| MONTHS.contains(part) || OTHER_MONTHS.contains(part));
    parts.len() <= 3
        && numbers + usize::from(has_month) == parts.len()
        && (numbers == 3 || numbers > 0 && (has_month || numbers == 2 && text.contains('/')))
}

pub(super) fn not_a_key(cell: &str) -> Problem {
    if is_date(cell) {
        let help = "A spreadsheet takes `3-5` for a date. Write `3..5` or `3 to 5`, or format the column as text and type it again.";
        return problem(cell, "is a date, not a range", help);
    }
    problem(
        cell,
        "is not a roll or a range",
        "Write a whole number, or a range from low to high, such as `3-5`, `91-00` or `12+`. For weights, head the column `Weight`.",
    )
}

/// The dice whose rolls run from the lowest key to the highest.
pub(super) fn dice_for(all: &[Key]) -> Option<String> {
    let ends: Vec<i64> = all.iter().flat_map(|key| [key.low, key.high]).collect::<Option<_>>()?;
    let (low, high) = (*ends.iter().min()?, *ends.iter().max()?);
    match (low, high) {
        (1, 66) => Some("d(66)".into()),
        (0, 9 | 99) => Some(format!("d{} - 1", high + 1)),
        (1, _) => Some(format!("d{high}")),
        (11, 66) if ends.iter().all(|end| (1..=6).contains(&(end % 10))) => Some("d66".into()),
        (2..=6, _) if high % low == 0 && [4, 6, 8, 10, 12, 20].contains(&(high / low)) => {
            Some(format!("{low}d{}", high / low))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_ranges_as_rulebooks_print_them() {
        for (cell, code) in [
            ("7", "7"),
            ("01–10", "1..10"),
            ("91-00", "91..100"),
            ("3 to 5", "3..5"),
            ("-3--1", "-3..-1"),
            ("12+", "12.."),
            ("2 or less", "..2"),
            ("<3", "..2"),
            ("6-", "..6"),
            ("1‒2", "1..2"),
            ("1--2", "1..2"),
            ("9-0", "9..10"),
            ("4.", "4"),
            ("[1, 3]", "1..3"),
            ("1, 3 or 5-6", "1 3 5..6"),
        ] {
            let read: Vec<String> = keys(cell).unwrap().into_iter().map(Key::code).collect();
            assert_eq!(read.join(" "), code);
        }
        for cell in ["5-3", "03-May", "3/5/2026", "2026-03-05", "é-1", "1.5", "d6"] {
            assert_eq!(keys(cell), None, "{cell}");
        }
    }
}
