//! A file to import: its format, and the sheets that it holds.

use std::path::Path;

use super::delimited::scan;
use super::sheet::{Cell, Form, Sheet};
use super::{Import, Workbook, json, loosely, markdown};
use crate::diagnostic::{
    Fallible, Fault, FileId, Source, Sources, Span, did_you_mean, error, join_words, warning,
};
use crate::display::clip;
use crate::syntax::decode_as;

/// How many tabs, tables or lists one file may hold.
pub(super) const MOST_SHEETS: usize = 1_000;

pub(crate) struct Upload {
    pub(super) options: Import,
    /// The file's name without its folder and ending.
    pub(super) stem: String,
    /// At least one. If the user chose one, the others are hidden.
    pub(super) sheets: Vec<Sheet>,
    /// Warnings about the whole file.
    pub(super) faults: Vec<Fault>,
    pub(super) sources: Sources,
}

impl Upload {
    /// Tells the format from the content, since a paste or a download may have any name.
    pub fn new(
        name: &str,
        bytes: &[u8],
        encoding: Option<&str>,
        options: &Import,
    ) -> Fallible<Upload> {
        // Nothing here leads to the reader in WebAssembly, so a page can fetch that on its own.
        #[cfg(feature = "workbooks")]
        if cfg!(not(target_family = "wasm")) && Workbook::is_one(bytes) {
            let workbook = Workbook::open(bytes).map_err(|fault| named(fault, name))?;
            return Upload::of_workbook(name, &workbook, options);
        }
        let decoded = decode_as(bytes, encoding).map_err(|fault| named(fault, name))?;
        let mut upload = Upload::empty(name, options);
        let file = upload.sources.add(Source::new(name, decoded.text, false));
        let source = upload.sources.get(file).clone();
        let text = &*source.text;
        upload.faults.extend(decoded.is_guess.then(|| guessed_encoding(text, file)).flatten());
        let ending = Path::new(name).extension().map(|it| it.to_string_lossy().to_lowercase());
        let ending = ending.as_deref().unwrap_or("");
        let start = first_line(text, file);
        let sheets = if let Some(json) = json::find(text, ending) {
            json::sheets(text, json, file, &mut upload.faults)
        } else if let Some(sheets) =
            markdown::sheets(text, file, ending, options.is_table(), &mut upload.faults)
        {
            sheets
        } else if ["html", "htm", "xml", "yaml", "yml", "toml"].contains(&ending)
            || (ending == "toad" && options.is_table())
            || text.contains("</td></tr>")
            || text.contains("</td>\n")
        {
            // Its lines would pass for a plain list.
            let help = "Copy the table into a spreadsheet or a text file, and import that. From a web page, copy it as the browser shows it.";
            return Err(error(
                "unknown-format",
                format!("`{name}` is in a format that cannot be imported."),
            )
            .help(help));
        } else {
            let form = if ["csv", "tsv"].contains(&ending) { Form::Saved } else { Form::Typed };
            vec![Sheet::of_text(source.clone(), form, start)]
        };
        upload.holding(sheets)
    }

    pub fn of_workbook(name: &str, workbook: &Workbook, options: &Import) -> Fallible<Upload> {
        let mut upload = Upload::empty(name, options);
        let mut sheets = Vec::new();
        for tab in &workbook.tabs {
            let source = Source::new(&format!("{name} ({})", tab.name), tab.csv.clone(), false);
            let file = upload.sources.add(source);
            let rows: Vec<_> = scan(&tab.csv, file, ',').collect();
            if let Some(start) = rows.first().map(|row| row.span) {
                let mut sheet = Sheet::of_rows(&tab.name, Form::Tab, start, rows);
                sheet.is_hidden = tab.is_hidden;
                let help = "Only the values of cells are imported. If the format matters, change the cell itself.";
                let unread = |it: &String| *warning("unread-format", it.clone()).help(help);
                sheet.faults = tab.unread.iter().map(unread).collect();
                sheets.push(sheet);
            }
        }
        if workbook.has_comments {
            let fault = warning("unread-format", "The comments on this file's cells are left out.");
            upload.faults.push(*fault.help("To keep one, copy it into a column."));
        }
        upload.holding(sheets)
    }

    fn empty(name: &str, options: &Import) -> Upload {
        let stem = Path::new(name).file_stem().filter(|_| !name.starts_with('<'));
        Upload {
            options: options.clone(),
            stem: stem.map_or("imported".into(), |stem| stem.to_string_lossy().to_lowercase()),
            sheets: Vec::new(),
            faults: Vec::new(),
            sources: Sources::default(),
        }
    }

    fn holding(mut self, mut sheets: Vec<Sheet>) -> Fallible<Upload> {
        if sheets.len() > MOST_SHEETS {
            return Err(too_many_sheets());
        }
        if sheets.is_empty() && !self.is_broken() {
            let help = "It needs a table or a list with at least one row.";
            return Err(error("empty-sheet", "This file has nothing to import.").help(help));
        }
        for (index, sheet) in sheets.iter_mut().enumerate().filter(|it| it.1.name.is_empty()) {
            sheet.name = (index + 1).to_string();
        }
        self.sheets = sheets;
        if let Some(wanted) = self.options.sheet.as_deref().filter(|_| !self.is_broken()) {
            let chosen = self.find(wanted)?;
            self.sheets
                .iter_mut()
                .enumerate()
                .for_each(|(at, sheet)| sheet.is_hidden = at != chosen);
        }
        Ok(self)
    }

    /// Whether the file itself has an error, so that there are no rows to read.
    pub fn is_broken(&self) -> bool {
        self.faults.iter().any(Fault::is_error)
    }

    fn find(&self, wanted: &str) -> Fallible<usize> {
        let names = || self.sheets.iter().map(|sheet| sheet.name.as_str());
        let alike: Vec<_> =
            names().enumerate().filter(|it| loosely(it.1) == loosely(wanted)).collect();
        let numbered =
            wanted.parse().ok().filter(|number| (1..=self.sheets.len()).contains(number));
        let all = format!("The file has {}.", self.listed(self.sheets.iter()));
        match (&alike[..], numbered) {
            (&[(only, _)], _) => Ok(only),
            (_, Some(number)) => Ok(number - 1),
            ([], None) => {
                Err(error("unknown-sheet", format!("There is no sheet called `{wanted}`."))
                    .help(did_you_mean(wanted, names()).unwrap_or(all)))
            }
            _ => Err(error("unknown-sheet", format!("Several sheets are called `{wanted}`."))
                .help(format!("Choose one by its number. {all}"))),
        }
    }

    /// The sheets that may be imported: the one that was chosen, or else all that are not hidden.
    pub(super) fn offered(&self) -> impl Iterator<Item = &Sheet> {
        self.sheets.iter().filter(|sheet| !sheet.is_hidden)
    }

    /// Such as "1 (Spells) and 3 (Notes)".
    pub(super) fn listed<'a>(&self, sheets: impl Iterator<Item = &'a Sheet>) -> String {
        let called = |sheet: &Sheet| {
            let number = self.sheets.iter().take_while(|it| !std::ptr::eq(*it, sheet)).count() + 1;
            match sheet.name == number.to_string() {
                true => sheet.name.clone(),
                false => format!("{number} ({})", clip(&sheet.name, 40)),
            }
        };
        join_words(sheets.map(called), "and")
    }

    /// Names the sheets that are not among those `read`, unless the user has chosen.
    pub(super) fn left_out(&self, read: &[&Sheet]) -> Option<Fault> {
        let is_read = |sheet: &Sheet| read.iter().any(|it| std::ptr::eq(*it, sheet));
        let others: Vec<_> = self.sheets.iter().filter(|sheet| !is_read(sheet)).collect();
        let first = others.first().filter(|_| self.options.sheet.is_none())?;
        let message = format!(
            "Of the file's sheets, this import reads {}, and leaves out {}.",
            self.listed(read.iter().copied()),
            self.listed(others.iter().copied())
        );
        Some(*choose_one(warning("unread-sheet", message).at(first.start)))
    }

    /// A cell as the `##` text of an entry, which is Markdown itself.
    pub(super) fn prose(&self, form: Form, cell: &Cell) -> String {
        match form {
            Form::Markdown => markdown::as_written(self.sources.text(cell.span)),
            Form::Json => {
                json::paragraphs(self.sources.text(cell.span)).unwrap_or_else(|| cell.text.clone())
            }
            _ => cell.text.clone(),
        }
    }
}

pub(super) fn choose_one(fault: Box<Fault>) -> Box<Fault> {
    fault
        .help("You can choose one sheet to import.")
        .command_help("To import one sheet, add `--sheet` and its name or number.")
}

pub(super) fn too_many_sheets() -> Box<Fault> {
    error("too-many-sheets", "This file has more than the limit of 1,000 sheets or tables.")
        .help("Split it into several smaller files.")
}

fn named(mut fault: Box<Fault>, name: &str) -> Box<Fault> {
    fault.message = fault.message.replace("This file", &format!("`{name}`"));
    fault
}

fn first_line(text: &str, file: FileId) -> Span {
    Span::new(file, 0, text.find('\n').unwrap_or(text.len()))
}

/// Points at the first letter that another encoding would read differently.
fn guessed_encoding(text: &str, file: FileId) -> Option<Fault> {
    let (at, letter) = text.char_indices().find(|(_, letter)| !letter.is_ascii())?;
    let message = "This file is not Unicode, so it was read as Windows-1252 (Western European).";
    let fault = warning("guessed-encoding", message)
        .at(Span::new(file, at, at + letter.len_utf8()))
        .help("If its letters look wrong, save it again as UTF-8.")
        .command_help("If its letters look wrong, name its encoding, as in `--encoding windows-1251`, or save it again as UTF-8.");
    Some(*fault)
}
