//! The dice of a table, and the rolls of each row.

use super::Keyed;
use super::layout::{By, Layout};
use crate::diagnostic::{Fallible, Fault, Span, error, warning};
use crate::display::clip;
use crate::transfer::arithmetic::arithmetic;
use crate::transfer::dice::{dice_in, only_dice, reach};
use crate::transfer::keys::{Key, dice_for, keys, not_a_key};
use crate::transfer::sheet::{Cell, Row};
use crate::transfer::{Draft, Import, plain, problem};

/// The table's keys, unless a row has a fault.
pub(super) fn read(
    layout: &Layout,
    options: &Import,
    draft: &mut Draft,
) -> Fallible<Option<Keyed>> {
    let Some(place) = layout.header.as_ref().or(layout.rows.first()).map(|row| row.span) else {
        return Ok(None);
    };
    let mut rows = Vec::new();
    for row in layout.rows.iter().filter(|_| layout.by != By::Evenly) {
        rows.extend(keys_of(layout, row).map_err(|fault| draft.faults.push(*fault)));
    }
    let named = match &options.roll {
        Some(_) if options.is_even() => None,
        Some(given) => Some(given_dice(given, draft)?),
        None => named_dice(layout, place, &mut draft.faults)?,
    };
    if layout.by == By::Evenly {
        return even(layout.rows.len(), named, options.roll.is_some(), place, &mut draft.faults)
            .map(Some);
    }
    if rows.len() < layout.rows.len() {
        return Ok(None);
    }
    zero_as_highest(&mut rows);
    let all: Vec<Key> = rows.concat();
    let guessed = dice_for(&all);
    let dice = match (named, guessed) {
        // Percentile dice and the d10 may be read from 0.
        (Some(named), Some(guessed))
            if options.roll.is_none()
                && guessed.ends_with("- 1")
                && reach(&named).map(|(low, high)| (low - 1, high - 1)) == reach(&guessed) =>
        {
            guessed
        }
        (Some(named), _) => named,
        (None, Some(guessed)) => {
            if !guessed.starts_with('d') {
                let message = format!(
                    "The sheet does not name its dice, so `{guessed}` was chosen to fit its rolls."
                );
                draft.faults.push(*name_the_dice(warning("guessed-dice", message).at(place)));
            }
            guessed
        }
        (None, None) => {
            return Err(name_the_dice(
                error("no-dice", "The rolls in this sheet do not tell which dice to roll.")
                    .at(place),
            ));
        }
    };
    draft.faults.extend(out_of_reach(layout, &rows, &dice));
    let code = |keys: Vec<Key>| keys.into_iter().map(Key::code).collect::<Vec<_>>().join(" or ");
    Ok(Some((format!(" roll {dice}"), rows.into_iter().map(code).collect())))
}

/// The cell of a row's roll or weight.
pub(super) fn needed<'r>(layout: &Layout, row: &'r Row, column: usize) -> Fallible<&'r Cell> {
    row.cell(column).ok_or_else(|| {
        let what = if matches!(layout.by, By::Weights(_)) { "weight" } else { "roll" };
        let place = row.address(column, layout.heading(column));
        let message = format!("The cell in {place} is empty, but every row needs a {what}.");
        error("empty-cell", message).at(row.span).help("Fill it in, or delete the row.")
    })
}

fn keys_of(layout: &Layout, row: &Row) -> Fallible<Vec<Key>> {
    let read = |cell: &Cell| {
        keys(&cell.text)
            .ok_or_else(|| row.bad_cell(cell, layout.heading(cell.column), not_a_key(&cell.text)))
    };
    let By::Ends(low, high) = layout.by else {
        return read(needed(layout, row, layout.by.columns().next().unwrap_or(0))?);
    };
    let Some((low, high)) = row.cell(low).zip(row.cell(high)) else {
        // A single roll may fill either column.
        return read(row.cell(high).map_or_else(|| needed(layout, row, low), Ok)?);
    };
    read(low).and(read(high))?;
    keys(&format!("{}..{}", low.text, high.text)).ok_or_else(|| {
        let cause = format!("does not end a range that starts at `{}`", clip(&low.text, 20));
        let problem = problem(
            &high.text,
            &cause,
            "Write the lowest and the highest roll, each as a whole number.",
        );
        row.bad_cell(high, layout.heading(high.column), problem)
    })
}

/// A last row of `0` after 9 or 99 is the highest roll, as the dice show it.
fn zero_as_highest(rows: &mut [Vec<Key>]) {
    if let [.., before, last] = rows
        && let (Some(Key { high: Some(high @ (9 | 99)), .. }), [zero]) =
            (before.last(), &mut last[..])
        && (zero.low, zero.high) == (Some(0), Some(0))
    {
        *zero = Key { low: Some(high + 1), high: Some(high + 1) };
    }
}

/// All that the user gave as the dice. The checker will judge any names in it.
fn given_dice(given: &str, draft: &mut Draft) -> Fallible<String> {
    let text = ["roll ", "Roll "].iter().find_map(|word| given.strip_prefix(word)).unwrap_or(given);
    if let Some(code) = only_dice(text) {
        return Ok(code);
    }
    draft.needs_uses = true;
    arithmetic(text, "", "").ok().filter(|(_, terms)| terms.has_dice).map(|it| it.0).ok_or_else(
        || {
            error("not-dice", format!("`{}` is not a roll of dice.", clip(given, 40)))
                .help("Write it as `2d6` or `d20 + 2`, or as `even` for equally likely rows.")
                .command_help("Write it as `--roll 2d6` or `--roll \"d20 + 2\"`, or as `--roll even` for equally likely rows.")
        },
    )
}

/// The dice that the heading of the rolls names, or else a title.
fn named_dice(layout: &Layout, place: Span, faults: &mut Vec<Fault>) -> Fallible<Option<String>> {
    let heading = layout.by.columns().next().map_or("", |column| layout.heading(column));
    let found = dice_in(heading);
    let Some((range, dice)) = found.first() else {
        let mut in_titles = layout.titles.iter().rev().map(|title| dice_in(title));
        return Ok(in_titles.find(|found| found.len() == 1).map(|mut found| found.remove(0).1));
    };
    if found.iter().any(|(_, other)| other != dice) {
        let message = format!("The heading `{}` names more than one roll.", clip(heading, 60));
        return Err(name_the_dice(error("no-dice", message).at(place)));
    }
    let (before, after) = (plain(&heading[..range.start]), plain(&heading[range.end..]));
    // In `d6 - Pets` the dash only leads to a title.
    let is_title = |rest: &str| {
        rest.trim_start().starts_with(char::is_uppercase) && rest.contains(char::is_lowercase)
    };
    let is_changed =
        ["adv", "disadv", "drop", "keep", "twice", "highest", "lowest"].iter().any(|it| {
            after.to_lowercase().split(' ').any(|word| word.starts_with(it) && word != "adventure")
        });
    if is_changed
        || before.ends_with(['+', '*', '/'])
        || after.trim_start_matches(')').trim_start().starts_with(['+', '*', '/', '!', '±'])
        || after.strip_prefix('-').is_some_and(|rest| !is_title(rest))
    {
        let message = format!("Of the heading `{}`, only `{dice}` is rolled.", clip(heading, 60));
        let help = format!(
            "To add a bonus, call the table with the whole roll, as in `my_table({dice} + 1)`."
        );
        faults.push(*warning("partial-dice", message).at(place).help(help));
    }
    Ok(Some(dice.clone()))
}

/// A list has no keys, unless its dice make some rows likelier than others.
fn even(
    count: usize,
    dice: Option<String>,
    is_given: bool,
    place: Span,
    faults: &mut Vec<Fault>,
) -> Fallible<Keyed> {
    let Some(dice) = dice.filter(|dice| count != 36 || !dice.ends_with("d66")) else {
        return Ok(Keyed::default());
    };
    match reach(&dice).filter(|&(low, high)| high.abs_diff(low) == count as u64 - 1) {
        Some((low, high)) => {
            Ok((format!(" roll {dice}"), (low..=high).map(|roll| roll.to_string()).collect()))
        }
        None => {
            let cause = format!("`{dice}` does not have one roll for each of the {count} results");
            let help = "Add or remove results, or put the rolls in a column beside them.";
            if is_given {
                return Err(error("no-dice", format!("{cause}.")).at(place).help(help));
            }
            faults.push(
                *warning("guessed-dice", format!("{cause}, so they are equally likely."))
                    .at(place)
                    .help(help),
            );
            Ok(Keyed::default())
        }
    }
}

fn out_of_reach(layout: &Layout, rows: &[Vec<Key>], dice: &str) -> Option<Fault> {
    let (lowest, highest) = reach(dice)?;
    let is_outside =
        |key: &Key| key.low.zip(key.high).is_some_and(|(low, high)| low > highest || high < lowest);
    let (row, _) = layout.rows.iter().zip(rows).find(|(_, keys)| keys.iter().all(is_outside))?;
    let message = format!("`{dice}` cannot roll row {} without a bonus or a penalty.", row.number);
    Some(*name_the_dice(warning("unrolled-row", message).at(row.span)))
}

fn name_the_dice(fault: Box<Fault>) -> Box<Fault> {
    let help = "Make the right dice the heading of the column of rolls, as in `2d6`";
    fault.help(format!("{help}.")).command_help(format!("{help}, or add `--roll 2d6`."))
}
