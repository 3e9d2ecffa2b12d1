//! What `.xlsx` and `.ods` files share: the archive, the limits, and cells as text.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Cursor, Read};

use calamine::{Data, Dimensions, SheetVisible};
use zip::ZipArchive;

use super::{Tab, Workbook, ods, xlsx};
use crate::diagnostic::{Fallible, Fault, error, join_words};
use crate::transfer::sheet::{MOST_COLUMNS, column_letters};
use crate::transfer::upload::{MOST_SHEETS, too_many_sheets};

/// How large the file may be, and the text of all its cells.
pub(super) const MOST_TEXT: usize = 16 << 20;
/// How large the parts of the archive may be once they are unpacked.
const MOST_UNPACKED: u64 = 100 << 20;
/// How many cells the tabs may span together, counting the empty ones among the others.
pub(super) const MOST_CELLS: u64 = 2_000_000;

impl Workbook {
    /// Whether the bytes begin as an archive or an older Excel file does.
    pub(in crate::transfer) fn is_one(bytes: &[u8]) -> bool {
        bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xD0\xCF\x11\xE0")
    }

    pub(crate) fn open(bytes: &[u8]) -> Fallible<Workbook> {
        if bytes.len() > MOST_TEXT {
            return Err(too_large("is larger than the limit of 16 MB"));
        }
        if !bytes.starts_with(b"PK") {
            return Err(unreadable("it is in an old format, or has a password"));
        }
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
        // The sizes that an archive declares may be false, so its parts are really unpacked.
        let mut room = MOST_UNPACKED;
        for index in 0..archive.len() {
            let part = archive.by_index(index).map_err(unreadable)?;
            let size = io::copy(&mut part.take(room + 1), &mut io::sink()).map_err(unreadable)?;
            room = room
                .checked_sub(size)
                .ok_or_else(|| too_large("unpacks to more than the limit of 100 MB"))?;
        }
        let has_comments =
            archive.file_names().flatten().any(|name| name.starts_with("xl/comments"));
        let mut book = Book { has_comments, ..Book::default() };
        match archive.by_name("content.xml") {
            Ok(content) => ods::read(bytes, io::BufReader::new(content), &mut book)?,
            Err(_) => xlsx::read(bytes, &mut book)?,
        }
        Ok(Workbook { tabs: book.tabs, has_comments: book.has_comments })
    }
}

/// A workbook that is being read.
#[derive(Default)]
pub(super) struct Book {
    tabs: Vec<Tab>,
    /// The cells of the open tab, by row and column from 0.
    cells: BTreeMap<(u32, u32), String>,
    /// The rows and columns that the open tab spans, and the cells that the others did.
    extent: (u64, u64),
    spanned: u64,
    text: usize,
    pub has_comments: bool,
    /// What formats say in the open tab, each with the cells that have such a format.
    unread: BTreeMap<&'static str, Vec<(u32, u32)>>,
}

impl Book {
    pub fn has(&self, place: (u32, u32)) -> bool {
        self.cells.contains_key(&place)
    }

    /// Notes that a cell's format has a meaning, which `what` begins a sentence about.
    pub fn note_unread(&mut self, what: &'static str, place: (u32, u32)) {
        self.unread.entry(what).or_default().push(place);
    }

    pub fn put(&mut self, place: (u32, u32), value: &Data, is_percent: bool) -> Fallible<()> {
        if *value == Data::Empty {
            return Ok(());
        }
        self.put_text(place, shown(value, is_percent))
    }

    fn put_text(&mut self, place: (u32, u32), text: String) -> Fallible<()> {
        // An empty formula is often copied far down a column.
        if !text.is_empty() {
            self.extent = (
                self.extent.0.max(u64::from(place.0) + 1),
                self.extent.1.max(u64::from(place.1) + 1),
            );
        }
        self.text += text.len() + 1;
        check_size(
            self.spanned.saturating_add(self.extent.0.saturating_mul(self.extent.1)),
            self.text as u64,
        )?;
        self.cells.insert(place, text);
        Ok(())
    }

    /// Ends the open tab. A cell that is merged downwards stands for each of its rows.
    pub fn end_tab(&mut self, sheet: &calamine::Sheet, merged: &[Dimensions]) -> Fallible<()> {
        for Dimensions { start, end } in merged {
            let Some(text) = self.cells.get(start).filter(|text| !text.is_empty()).cloned() else {
                continue;
            };
            for row in (start.0..=end.0).skip(1) {
                self.put_text((row, start.1), text.clone())?;
            }
        }
        self.spread_sideways(merged)?;
        let (mut csv, mut at) = (String::new(), (0, 0));
        for ((row, column), text) in
            std::mem::take(&mut self.cells).into_iter().filter(|it| !it.1.is_empty())
        {
            let commas = if row > at.0 { column } else { column - at.1 };
            csv += &("\n".repeat((row - at.0) as usize) + &",".repeat(commas as usize));
            csv += &if text.contains([',', '"', '\n']) {
                format!("\"{}\"", text.replace('"', "\"\""))
            } else {
                text
            };
            at = (row, column);
        }
        let (rows, columns) = std::mem::take(&mut self.extent);
        self.spanned += rows * columns;
        let address = |(row, column): (u32, u32)| {
            format!("{}{}", column_letters(column as usize), u64::from(row) + 1)
        };
        let unread = std::mem::take(&mut self.unread).into_iter().map(|(what, places)| {
            let places = join_words(places.into_iter().map(address), "and");
            format!("{what}: {places} of the tab `{}`.", crate::display::clip(&sheet.name, 40))
        });
        self.tabs.push(Tab {
            unread: unread.collect(),
            name: sheet.name.clone(),
            is_hidden: sheet.visible != SheetVisible::Visible,
            csv,
        });
        if self.tabs.len() > MOST_SHEETS { Err(too_many_sheets()) } else { Ok(()) }
    }

    /// A cell that is merged sideways stands for each of its columns that has a heading. With
    /// nothing to its left it is a title or a note, and stays one cell.
    fn spread_sideways(&mut self, merged: &[Dimensions]) -> Fallible<()> {
        let (mut tops, mut lefts) = (BTreeMap::new(), BTreeMap::new());
        for (&(row, column), _) in self.cells.iter().filter(|it| !it.1.is_empty()) {
            tops.entry(column).or_insert(row);
            lefts.entry(row).or_insert(column);
        }
        for Dimensions { start, end } in merged.iter().filter(|it| it.start.1 < it.end.1) {
            let is_inside = lefts.get(&start.0).is_some_and(|&left| left < start.1);
            let Some(text) =
                self.cells.get(start).filter(|it| is_inside && !it.is_empty()).cloned()
            else {
                continue;
            };
            let columns = tops.range(start.1 + 1..=end.1).take(MOST_COLUMNS);
            for (&column, _) in columns.filter(|it| *it.1 < start.0) {
                for row in start.0..=end.0 {
                    self.put_text((row, column), text.clone())?;
                }
            }
        }
        Ok(())
    }
}

/// A cell as its spreadsheet would show it in full.
fn shown(value: &Data, is_percent: bool) -> String {
    // A spreadsheet shows 15 digits, which hides the noise of its arithmetic.
    let figure = |x: f64| format!("{x:.14e}").parse().unwrap_or(x);
    match value {
        Data::Float(x) if is_percent => format!("{}%", figure(x * 100.0)),
        Data::Int(whole) if is_percent => format!("{}%", figure(*whole as f64 * 100.0)),
        Data::Float(x) => figure(*x).to_string(),
        Data::DateTime(moment) if moment.is_duration() || moment.as_f64() < 1.0 => {
            let minutes = (moment.as_f64() * 24.0 * 60.0).round();
            format!("{}:{:02}", (minutes / 60.0).floor(), minutes % 60.0)
        }
        Data::DateTime(moment) if moment.as_f64() < 3e6 => {
            let (year, month, day, hour, minute, ..) = moment.to_ymd_hms_milli();
            let time = if (hour, minute) == (0, 0) {
                String::new()
            } else {
                format!(" {hour}:{minute:02}")
            };
            format!("{year}-{month:02}-{day:02}{time}")
        }
        Data::DateTime(_) => "########".into(),
        Data::String(text) => text.replace("\r\n", "\n"),
        other => other.to_string(),
    }
}

pub(super) fn check_size(cells: u64, text: u64) -> Fallible<()> {
    if cells > MOST_CELLS {
        let help = "Empty cells among the others count too. Delete any stray cell far from the table, or save the tab as CSV.";
        return Err(too_large("spans more than the limit of 2,000,000 cells").help(help));
    }
    if text > MOST_TEXT as u64 {
        Err(too_large("holds more than the limit of 16 MB of text"))
    } else {
        Ok(())
    }
}

fn too_large(cause: &str) -> Box<Fault> {
    error("file-too-large", format!("This file {cause}."))
        .help("Copy the tab that you need into a file of its own.")
}

pub(super) fn unreadable(cause: impl Display) -> Box<Fault> {
    let cause = crate::display::clip(&cause.to_string(), 100);
    error("bad-workbook", format!("This file cannot be read as a spreadsheet ({cause})."))
        .help("Open it, and save it again as `.xlsx`, `.ods` or CSV. From a Word document, copy the table into a text file.")
}
