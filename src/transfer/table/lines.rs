//! Tables without cells: one pasted from a book, or a plain list.

use super::headings::Role;
use crate::diagnostic::{Fault, Span, join_words, warning};
use crate::transfer::dice::{dice_in, reach};
use crate::transfer::keys::{Key, keys};
use crate::transfer::sheet::{Cell, Form, Row};
use crate::transfer::{Import, loosely};

/// A roll is no longer than this, as in `91 or higher`.
const LONGEST_ROLL: usize = 24;
/// How far to look for the next roll, to tell that a number only begins a wrapped line.
const LONGEST_WRAP: usize = 12;
const BULLETS: [&str; 6] = ["- ", "* ", "+ ", "• ", "– ", "· "];

fn without_bullet(line: &str) -> &str {
    BULLETS.iter().find_map(|bullet| line.strip_prefix(bullet)).map_or(line, str::trim_start)
}

/// The roll that begins a line, and where it ends.
fn roll_of(line: &str) -> Option<(Vec<Key>, usize)> {
    let spaces =
        line.char_indices().take(LONGEST_ROLL).filter(|it| it.1.is_whitespace()).map(|it| it.0);
    let ends: Vec<usize> =
        spaces.chain((line.len() <= LONGEST_ROLL).then_some(line.len())).collect();
    ends.into_iter().rev().find_map(|end| {
        // In `1 - Newt` the dash only leads to the result.
        let roll = Some(without_bullet(&line[..end]))
            .filter(|it| it.contains(|c: char| c.is_ascii_digit()) && !it.ends_with([' ', '\t']))?;
        let is_led =
            roll.rsplit_once(' ').is_some_and(|(_, last)| !last.contains(char::is_alphanumeric));
        keys(roll).filter(|_| !is_led).map(|keys| (keys, end))
    })
}

/// Whether a roll comes right after another, as plain dice or a d66 count.
fn follows(before: &[Key], after: &[Key]) -> bool {
    let ends = before.last().and_then(|key| key.high).zip(after.first().and_then(|key| key.low));
    ends.is_some_and(|(high, low)| {
        let step = low.checked_sub(high);
        step == Some(1) || step == Some(5) && high % 10 == 6 && high > 10 || low == 0 && high == 9
    })
}

/// How many lines begin with a roll, if they count up or down as a table's do. Where dice are
/// named, a good start is enough, since any number of wrapped lines may begin with numbers.
pub(super) fn numbered(lines: &[Row], has_dice: bool) -> usize {
    let roll = |line: &Row| Some(roll_of(&line.cells[0].text)?.0);
    let rolls: Vec<_> = lines.iter().filter_map(roll).collect();
    let is_step = |pair: &&[Vec<Key>]| follows(&pair[0], &pair[1]) || follows(&pair[1], &pair[0]);
    let counts = rolls.windows(2).filter(is_step).count() * 2 >= rolls.len();
    let mut above = lines.iter().take_while(|line| roll(line).is_none());
    let has_dice = has_dice || above.any(|line| Role::of(&line.cells[0].text) == Role::Dice);
    let starts_well = rolls.split_first().is_some_and(|(first, rest)| {
        let is_range = first.iter().any(|key| key.low != key.high);
        let goes_on = rest.iter().any(|next| follows(first, next));
        let is_lowest = first.iter().any(|key| key.low.is_none_or(|low| low <= 3));
        is_lowest
            && (is_range && (has_dice || goes_on)
                || has_dice && goes_on && rolls.len() * 2 >= lines.len() - 1)
    });
    let has_results = lines.iter().any(|line| keys(&line.cells[0].text).is_none());
    if (counts && rolls.len() * 6 > lines.len() || starts_well) && has_results {
        rolls.len()
    } else {
        0
    }
}

/// Splits each line into its roll and its result, and joins the lines that the page had wrapped.
pub(super) fn pasted(
    lines: Vec<Row>,
    given_dice: Option<&str>,
    faults: &mut Vec<Fault>,
) -> Vec<Row> {
    let rolls: Vec<_> =
        lines.iter().map(|line| line.cells.first().and_then(|it| roll_of(&it.text))).collect();
    let (mut rows, mut joined): (Vec<Row>, Vec<(usize, Span)>) = (Vec::new(), Vec::new());
    let (mut last, mut last_line): (Option<&[Key]>, usize) = (None, 0);
    let reach_of = |text: &str| reach(&dice_in(text).first()?.1);
    // The lowest and highest roll of the open table's dice, and of its rows so far.
    let (mut wanted, mut covered) = (given_dice.and_then(reach_of), (i64::MAX, i64::MIN));
    for (at, mut line) in lines.into_iter().enumerate() {
        let is_parted = line.number > std::mem::replace(&mut last_line, line.number) + 1;
        let [Cell { text, span, .. }] = &line.cells[..] else {
            rows.push(line);
            continue;
        };
        let (text, span) = (text.clone(), *span);
        let goes_on = |roll: &Option<(Vec<Key>, usize)>| {
            last.zip(roll.as_ref()).is_some_and(|(last, it)| follows(last, &it.0))
        };
        let next = &rolls[at + 1..rolls.len().min(at + 1 + LONGEST_WRAP)];
        let is_skipped =
            next.iter().flatten().take(2).any(|it| last.is_some_and(|last| follows(last, &it.0)));
        // Once every roll has its row, a number is only a number, unless a new count starts there.
        let is_spare = wanted.is_some_and(|(low, high)| covered.0 <= low && high <= covered.1)
            && last.is_some()
            && rolls[at].as_ref().is_some_and(|(keys, end)| {
                (*end == text.len() || keys.iter().all(|key| key.low == key.high))
                    && !next.iter().flatten().take(1).any(|it| follows(keys, &it.0))
            });
        let is_wrapped = !goes_on(&rolls[at]) && (is_skipped || is_spare);
        let starts_table = next.first().is_some_and(Option::is_some)
            && !is_wrapped
            && Role::of(&text) == Role::Dice;
        let awaits_result = last.is_some() && rows.last().is_some_and(|row| row.cells.len() == 1);
        if rolls[at].is_none() && (starts_table || last.is_none()) {
            wanted = given_dice.and_then(reach_of).or_else(|| reach_of(&text)).or(wanted);
            covered = (i64::MAX, i64::MIN);
        }
        match (&rolls[at], rows.last_mut()) {
            (Some((keys, end)), _) if !is_wrapped => {
                // The offsets hold only if the cell stands in the file as it reads.
                let middle = if span.range().len() == text.len() {
                    span.start + *end as u32
                } else {
                    span.start
                };
                line.cells.clear();
                line.push(
                    0,
                    without_bullet(&text[..*end]),
                    Span { end: middle.max(span.start + 1), ..span },
                );
                line.push(1, without_leader(&text[*end..]), Span { start: middle, ..span });
                last = Some(keys);
                for key in keys {
                    covered.0 = covered.0.min(key.low.unwrap_or(i64::MIN));
                    covered.1 = covered.1.max(key.high.unwrap_or(i64::MAX));
                }
                rows.push(line);
            }
            _ if starts_table => {
                line.push(1, &text, span);
                last = None;
                rows.push(line);
            }
            (_, Some(row)) if awaits_result => row.push(1, &text, span),
            (_, Some(row)) if last.is_some() && (is_wrapped || !is_parted) => {
                for result in row.cells.iter_mut().skip(1) {
                    let stem = result.text.strip_suffix('-');
                    let is_broken = stem.is_some_and(|it| it.ends_with(char::is_alphabetic));
                    result.text.extend([if is_broken { "" } else { " " }, &text]);
                }
                joined.push((line.number, span));
            }
            _ => {
                last = None;
                rows.push(line);
            }
        }
    }
    if let Some(&(_, place)) = joined.first() {
        let numbers = join_words(joined.iter().map(|it| it.0.to_string()), "and");
        let message = format!(
            "A line with no roll of its own is read as part of the result above it: line {numbers}."
        );
        faults.push(
            *warning("joined-line", message)
                .at(place)
                .help("If it is a result of its own, give it a roll. If it is a page number or a note, delete it."),
        );
    }
    rows
}

/// A result without the dots, dash or colon that lead to it from its roll.
fn without_leader(text: &str) -> &str {
    let text = text.trim_start();
    let is_leader = |word: &str| word.chars().all(|c| "-–—:=>|.…)".contains(c));
    text.split_once(char::is_whitespace)
        .filter(|(first, _)| is_leader(first))
        .map_or(text, |it| it.1)
}

/// The results of a list that is typed on one line, between semicolons or commas.
fn run_in_items(line: &Row) -> Option<Vec<Row>> {
    let Cell { text, span, .. } = &line.cells[0];
    let items = text.split(if text.contains(';') { ';' } else { ',' }).filter_map(|item| {
        let mut row = Row::new(line.number, line.span);
        row.push(0, item, *span);
        (!row.cells.is_empty()).then_some(row)
    });
    Some(items.collect::<Vec<_>>()).filter(|items| items.len() > 1 && !text.contains(['(', '"']))
}

/// The titles of a list, and its items without their bullets.
pub(super) fn plain_list<'a>(
    lines: &'a [Row],
    form: Form,
    options: &Import,
    faults: &mut Vec<Fault>,
) -> (&'a [Row], Vec<Row>) {
    let text = |at: usize| lines[at].cells[0].text.as_str();
    let has_bullet = |at: usize| without_bullet(text(at)) != text(at);
    let is_bulleted = lines.len() > 1 && (lines.len() / 2..lines.len()).all(has_bullet);
    let is_parted =
        |at: usize| lines.get(at + 1).is_some_and(|next| next.number > lines[at].number + 1);
    let is_title = |&at: &usize| {
        let counts_items = |(_, dice): &(_, String)| {
            reach(dice)
                .is_some_and(|(low, high)| high.abs_diff(low) == (lines.len() - at - 2) as u64)
        };
        match form {
            Form::List => false,
            _ if form.has_header() => at == 0,
            _ => {
                text(at).ends_with(':')
                    || text(at).starts_with("# ")
                    || text(at).starts_with("## ")
                    || is_bulleted && !has_bullet(at)
                    || at == 0
                        && is_parted(0)
                        && lines.len() > 2
                        && !(1..lines.len()).any(is_parted)
                    || ["name", "names", "result", "results"].contains(&loosely(text(at)).as_str())
                    || dice_in(text(at)).iter().any(|it| it.0.start == 0 && counts_items(it))
            }
        }
    };
    let (titles, items) =
        lines.split_at((0..lines.len().saturating_sub(1)).take_while(is_title).count());
    if let ([line], Form::Typed) = (items, form)
        && let Some(items) = run_in_items(line)
    {
        let message = format!("This one line is read as {} results.", items.len());
        let help = "To part them otherwise, put each result on a line of its own.";
        faults.push(*warning("guessed-result", message).at(line.span).help(help));
        return (titles, items);
    }
    if let Some(first) = items.first().filter(|_| titles.is_empty() && form != Form::List)
        && (!is_bulleted && (options.roll.is_none() || options.is_even())
            || Role::of(text(0)) == Role::Dice)
    {
        let message =
            format!("The first row, `{}`, is read as a result like the others.", first.summary());
        let help = "If it is a title, end it with a colon.";
        faults.push(*warning("guessed-result", message).at(first.span).help(help));
    }
    let has_roll =
        |row: &&Row| roll_of(&row.cells[0].text).is_some_and(|it| it.1 < row.cells[0].text.len());
    let numbered: Vec<&Row> = items.iter().filter(has_roll).collect();
    if let Some(first) =
        numbered.first().filter(|_| numbered.len() * 2 > items.len() && !options.is_even())
    {
        let message =
            "These numbers do not count up as rolls do, so they are read as part of the results.";
        let help = "If they are rolls, mend any that are wrong or missing.";
        faults.push(*warning("guessed-result", message).at(first.span).help(help));
    }
    let mut items = items.to_vec();
    for cell in items.iter_mut().flat_map(|row| &mut row.cells).filter(|_| is_bulleted) {
        cell.text = without_bullet(&cell.text).into();
    }
    (titles, items)
}
