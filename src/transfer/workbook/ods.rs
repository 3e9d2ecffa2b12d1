//! OpenDocument's `.ods`.
//!
//! calamine fills in every repeated cell at once, and does not tell of percents or merged cells. So
//! the file is first surveyed for those, and for its size.

use std::io::{BufRead, Cursor};

use calamine::{Dimensions, Ods, Reader};
use quick_xml::events::{BytesStart, Event};
use rustc_hash::FxHashSet;

use super::read::{Book, check_size, unreadable};
use crate::diagnostic::Fallible;

#[derive(Default)]
struct Survey {
    percents: FxHashSet<(u32, u32)>,
    merged: Vec<Dimensions>,
    has_comments: bool,
}

pub(super) fn read(bytes: &[u8], content: impl BufRead, book: &mut Book) -> Fallible<()> {
    let surveys = survey(content)?;
    let mut file = Ods::new(Cursor::new(bytes)).map_err(unreadable)?;
    for (sheet, survey) in file.sheets_metadata().to_vec().iter().zip(surveys) {
        let range = file.worksheet_range(&sheet.name).map_err(unreadable)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            let place = (top + row as u32, left + column as u32);
            book.put(place, value, survey.percents.contains(&place))?;
        }
        book.has_comments |= survey.has_comments;
        book.end_tab(sheet, &survey.merged)?;
    }
    Ok(())
}

fn survey(content: impl BufRead) -> Fallible<Vec<Survey>> {
    let mut xml = quick_xml::Reader::from_reader(content);
    xml.config_mut().expand_empty_elements = true;
    let (mut buffer, mut surveys) = (Vec::new(), Vec::<Survey>::new());
    // The open row and cell each stand for a run of rows or columns.
    let (mut rows, mut columns) = (0..0_u64, 0..0_u64);
    let (mut width, mut area, mut spanned, mut padding, mut text) = (0, 0, 0_u64, 0_u64, 0_u64);
    // How many cells hold the text that is being read.
    let mut copies = 0;
    loop {
        buffer.clear();
        let event = xml.read_event_into(&mut buffer).map_err(unreadable)?;
        let mut letters = 0;
        match &event {
            Event::Eof => return Ok(surveys),
            Event::Text(words) => letters = words.len() as u64,
            Event::End(tag) if tag.name().0.ends_with("table-cell") => copies = 0,
            Event::GeneralRef(_) => letters = 1,
            Event::Start(tag) => match tag.name().0 {
                "table:table" => {
                    surveys.extend(attribute(tag, "table:name").map(|_| Survey::default()));
                    (rows, width, spanned) = (0..0, 0, spanned + std::mem::take(&mut area));
                }
                "table:table-row" => {
                    (rows, columns) =
                        (rows.end..rows.end + count(tag, "table:number-rows-repeated"), 0..0);
                }
                "table:table-cell" | "table:covered-table-cell" => {
                    // Empty cells take room only if something follows them in their row.
                    padding += columns.end - columns.start;
                    columns =
                        columns.end..columns.end + count(tag, "table:number-columns-repeated");
                    let has = |name| attribute(tag, name).map(|value| value.len() as u64);
                    let names = [
                        "office:value-type",
                        "office:value",
                        "office:string-value",
                        "office:date-value",
                        "office:time-value",
                        "office:boolean-value",
                        "table:formula",
                    ];
                    if names.iter().any(|name| has(name).is_some()) {
                        width = columns.end.max(width);
                        area = rows.end.saturating_mul(width);
                        copies =
                            (rows.end - rows.start).saturating_mul(columns.end - columns.start);
                        letters = names[1..].iter().filter_map(|name| has(name)).sum();
                        check_size(spanned.saturating_add(area), text)?;
                        if let Some(survey) = surveys.last_mut() {
                            survey.note(
                                tag,
                                rows.start as u32..rows.end as u32,
                                columns.start as u32..columns.end as u32,
                            );
                        }
                    }
                }
                "office:annotation" => {
                    if let Some(survey) = surveys.last_mut() {
                        survey.has_comments = true;
                    }
                }
                "text:s" => letters = count(tag, "text:c"),
                _ => {}
            },
            _ => {}
        }
        text = text.saturating_add(letters.saturating_mul(copies));
        check_size(padding / 2, text)?;
    }
}

impl Survey {
    fn note(
        &mut self,
        cell: &BytesStart,
        rows: std::ops::Range<u32>,
        columns: std::ops::Range<u32>,
    ) {
        let (start, height) =
            ((rows.start, columns.start), count(cell, "table:number-rows-spanned") as u32);
        let width = count(cell, "table:number-columns-spanned") as u32;
        if height > 1 || width > 1 {
            let end = (start.0.saturating_add(height - 1), start.1.saturating_add(width - 1));
            self.merged.push(Dimensions { start, end });
        }
        if attribute(cell, "office:value-type").as_deref() == Some("percentage") {
            self.percents
                .extend(rows.flat_map(|row| columns.clone().map(move |column| (row, column))));
        }
    }
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    Some(tag.try_get_attribute(name).ok()??.value.into_owned())
}

/// A count that is 1 unless the tag gives another.
fn count(tag: &BytesStart, name: &str) -> u64 {
    attribute(tag, name).map_or(1, |text| text.parse::<u32>().unwrap_or(u32::MAX).max(1).into())
}
