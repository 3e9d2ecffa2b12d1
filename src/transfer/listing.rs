//! Choosing the sheet that holds the entries, and parting it at its header.

use super::header::Header;
use super::sheet::{Form, OPENING_ROWS, Row, Sheet};
use super::upload::choose_one;
use super::{Draft, Upload};
use crate::diagnostic::{Fault, error};

/// A header and the rows around it.
pub(crate) struct Listing {
    pub(super) above: Vec<Row>,
    pub(super) header: Row,
    pub(super) rows: Vec<Row>,
    /// The sheet's form and separator, which tell how it writes numbers.
    pub(super) format: (Form, char),
}

impl Listing {
    /// Reads the sheet whose header fits best. Without one, the draft has an error that says why.
    pub(super) fn find(
        upload: &Upload,
        header_of: impl Fn(&Sheet) -> Option<Header>,
        no_header: impl FnOnce() -> Box<Fault>,
        draft: &mut Draft,
    ) -> Option<Listing> {
        let mut found: Vec<_> =
            upload.offered().filter_map(|it| Some((it, header_of(it)?))).collect();
        let best = found.iter().map(|(_, header)| header.fit).max();
        found.retain(|(_, header)| Some(header.fit) == best);
        let Some((first, header)) = found.first() else {
            let sheet = upload.offered().next().or(upload.sheets.first())?;
            draft.take_in(
                sheet,
                sheet.rows(sheet.likeliest_separator()).take(OPENING_ROWS).collect(),
            );
            draft.faults.push(*no_header().at(sheet.start));
            return None;
        };
        let sheets: Vec<&Sheet> = found.iter().map(|it| it.0).collect();
        // A page often parts one list into several tables under the same header.
        let is_continued = first.form == Form::Markdown
            && found.iter().all(|(_, other)| other.row.has_same_cells(&header.row));
        if sheets.len() > 1 && !is_continued {
            let names = upload.listed(sheets.iter().copied());
            let fault =
                error("which-sheet", format!("The entries could be in any of the sheets {names}."));
            draft.faults.push(*choose_one(fault));
            return None;
        }
        draft.faults.extend(upload.left_out(&sheets));
        let mut above = Vec::new();
        for sheet in sheets {
            let rows: Vec<Row> = sheet.rows(header.separator).collect();
            above.extend_from_slice(&rows);
            draft.take_in(sheet, rows);
        }
        if let Err(fault) = header.row.check_width() {
            draft.faults.push(*fault);
            return None;
        }
        let mut rows = above.split_off(above.partition_point(|row| row.number < header.row.number));
        rows.retain(|row| !row.has_same_cells(&header.row));
        Some(Listing {
            above,
            header: header.row.clone(),
            rows,
            format: (first.form, header.separator),
        })
    }
}
