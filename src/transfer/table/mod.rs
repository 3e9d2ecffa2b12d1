//! Sheets of rolls and results, as rollable tables.

mod headings;
mod layout;
mod lines;
mod results;
mod rolls;
mod weights;

use rustc_hash::FxHashSet;

use self::layout::{By, Layout, Reading};
pub(super) use self::weights::whole_weights;
use super::sheet::{Form, Sheet};
use super::upload::{MOST_SHEETS, choose_one, too_many_sheets};
use super::{Draft, Upload, declared_name, doc_lines, word};
use crate::diagnostic::{Fallible, error, warning};
use crate::display::width_of;

/// Reads every table of the sheets that show their rolls most plainly.
pub(crate) fn import_tables(upload: &Upload) -> Draft {
    let mut draft = Draft::default();
    let mut readings: Vec<_> =
        upload.offered().map(|it| (it, Reading::of(it, &upload.options))).collect();
    let plainest = readings.iter().map(|(_, reading)| reading.certainty()).max();
    readings
        .retain(|(_, reading)| Some(reading.certainty()) == plainest || reading.is_rolled_list());
    let sheets: Vec<&Sheet> = readings.iter().map(|it| it.0).collect();
    let count: usize = readings.iter().map(|(_, reading)| reading.tables.len()).sum();
    if count == 0 || count > MOST_SHEETS {
        let empty = error("no-ranges", "This sheet has no row with a result.")
            .help("Put rolls such as `1-3` in the first column and the results beside them, or one result on each line.");
        draft.faults.push(*if count == 0 { empty } else { too_many_sheets() });
        return draft;
    }
    draft.faults.extend(upload.left_out(&sheets));
    let mut taken = FxHashSet::default();
    for (sheet, reading) in readings {
        draft.take_in(sheet, reading.grid);
        draft.faults.extend(reading.faults);
        let is_alone = reading.tables.len() == 1;
        for layout in reading.tables {
            let plainest =
                declared_name(&title(upload, sheet, &layout, count == 1, is_alone), "table");
            let mut names =
                (1..).map(|n| if n == 1 { plainest.clone() } else { format!("{plainest}_{n}") });
            let name = names.find(|name| taken.insert(name.clone())).unwrap_or_default();
            if let Err(fault) = write(upload, sheet, &layout, &name, &mut draft) {
                draft.faults.push(*fault);
            }
        }
    }
    if sheets.len() > 1 && draft.has_errors() {
        let message = format!(
            "The tables of the sheets {} are imported together.",
            upload.listed(sheets.into_iter())
        );
        draft.faults.push(*choose_one(warning("several-sheets", message)));
    }
    draft
}

/// What to name a table after, if it is the only one of the import or is alone in its sheet.
fn title(upload: &Upload, sheet: &Sheet, layout: &Layout, is_only: bool, is_alone: bool) -> String {
    let given = upload.options.name.as_ref();
    let is_titled = sheet.name.contains(char::is_alphabetic);
    let is_chosen = sheet.form == Form::Foundry || upload.sheets.len() > 1;
    if is_only && (given.is_some() || !is_titled || !is_chosen) {
        return given.unwrap_or(&upload.stem).clone();
    }
    let own = if is_titled && is_alone { Some(sheet.name.as_str()) } else { layout.title() };
    let mut own = own.unwrap_or(&upload.stem).to_string();
    for (range, _) in super::dice::dice_in(&own).into_iter().rev() {
        own.replace_range(range, " ");
    }
    let own = Some(word(&own)).filter(|own| !own.is_empty()).unwrap_or(word(&upload.stem));
    given.map_or(own.clone(), |given| format!("{given}_{own}"))
}

fn write(
    upload: &Upload,
    sheet: &Sheet,
    layout: &Layout,
    name: &str,
    draft: &mut Draft,
) -> Fallible<()> {
    let first = layout.header.as_ref().or(layout.rows.first());
    let Some(first) = first.filter(|_| !layout.rows.is_empty()) else {
        let fault = error("no-ranges", "This table has no row with a result.");
        return Err(fault
            .at(first.map_or(sheet.start, |row| row.span))
            .help("Put the results under the header."));
    };
    let values = results::read(layout, sheet.form, &upload.options, &mut draft.faults)?;
    let keyed = match layout.by {
        By::Weights(column) => {
            weights::read(layout, column, sheet.form, &upload.options, &mut draft.faults)
        }
        _ => rolls::read(layout, &upload.options, draft)?,
    };
    let (Some(values), Some((mode, keys))) = (values, keyed) else { return Ok(()) };
    if !draft.script.is_empty() {
        draft.script.push('\n');
    }
    draft.script += &(doc_lines(&sheet.doc) + &doc_lines(&layout.doc.join("\n")));
    draft.trace(first, first.span);
    draft.script += &format!("table {name}{mode} {{\n");
    let width = keys.iter().map(|key| width_of(key)).max().unwrap_or(0).min(100);
    for (index, (row, value)) in layout.rows.iter().zip(values).enumerate() {
        let key_cell = layout.by.columns().next().and_then(|column| row.cell(column));
        draft.trace(row, key_cell.map_or(row.span, |cell| cell.span));
        draft.script += &match keys.get(index) {
            Some(key) => format!("  {key:width$} => {value}\n"),
            None => format!("  {value}\n"),
        };
    }
    draft.script += "}\n";
    Ok(())
}

/// What follows a table's name, and the key of each row. Equally likely rows have no keys.
type Keyed = (String, Vec<String>);
