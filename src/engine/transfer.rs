//! Spreadsheets, pages and roll tables in and out.

use std::path::{Path, PathBuf};

use super::catalog::{find_kind, look};
use super::{Engine, Failure, Script};
use crate::diagnostic::{Diagnostic, Fallible};
use crate::display::safe;
use crate::host::is_script;
use crate::session::Purpose;
use crate::syntax::quote;
use crate::transfer::{self, DRAFT, Draft, Import, Imported, Upload, Workbook};

impl Engine {
    /// Turns a file into a script: CSV, Markdown, JSON, a Foundry roll table, pasted text or a
    /// plain list, and with the feature `workbooks` also `.xlsx` and `.ods`. In WebAssembly those
    /// two go through [`Engine::import_workbook`], so that their reader can be a module of its own.
    ///
    /// The file's `name` appears in messages, and names a table that has no other name.
    pub fn import(&mut self, name: &str, bytes: &[u8], options: &Import) -> Imported {
        self.begin();
        self.import_upload(
            Upload::new(name, bytes, self.settings().encoding.as_deref(), options),
            options,
        )
    }

    /// The same for a workbook that has been read already.
    pub fn import_workbook(
        &mut self,
        name: &str,
        workbook: &Workbook,
        options: &Import,
    ) -> Imported {
        self.begin();
        self.import_upload(Upload::of_workbook(name, workbook, options), options)
    }

    /// The entries of a kind that the world offers, as CSV that imports as the same entries.
    pub fn export(&mut self, kind: &str) -> Result<String, Failure> {
        let loaded = self.browse()?;
        let names = loaded.names();
        let kind = find_kind(&names, kind).map_err(|fault| {
            match names.iter().any(|named| named.what == "table" && named.name == kind) {
                true => fault
                    .help("That is a table, which can be exported for Foundry.")
                    .command_help("That is a table. Add `--foundry` to export it for Foundry."),
                false => fault,
            }
        })?;
        look(&loaded, |machine| transfer::export(machine, &names, kind))
    }

    /// A table as the JSON of a roll table of Foundry Virtual Tabletop.
    pub fn export_foundry(&mut self, table: &str) -> Result<String, Failure> {
        let loaded = self.browse()?;
        look(&loaded, |machine| {
            Ok(transfer::export_foundry(machine.program, &loaded.names(), table)?)
        })
    }

    /// The scripts that the settings load, and those that they use in turn, without the libraries.
    pub fn files(&mut self) -> Vec<PathBuf> {
        self.begin();
        let loaded = self.session.load(&Script::code(""), Purpose::Check);
        let sources = loaded.program().sources.iter().map(|(_, source)| source);
        let files = sources.filter(|source| !source.is_library && !source.name.starts_with('<'));
        files.map(|source| PathBuf::from(&source.name)).collect()
    }

    fn import_upload(&mut self, upload: Fallible<Upload>, options: &Import) -> Imported {
        let upload = match options.check().and(upload) {
            Ok(upload) => upload,
            Err(fault) => return Imported::refused(vec![Diagnostic::unplaced(*fault)]),
        };
        let draft = match self.draft(&upload, options) {
            Ok(draft) => draft,
            Err(failure) => return Imported::refused(failure.diagnostics().to_vec()),
        };
        let found = match draft.script.is_empty() {
            true => Vec::new(),
            false => {
                self.session
                    .load(&Script::code(draft.script.clone()).named(DRAFT), Purpose::Check)
                    .diagnostics
            }
        };
        draft.finish(
            &upload,
            &found,
            &use_lines(options.uses.as_ref().unwrap_or(&self.settings().uses)),
        )
    }

    fn draft(&mut self, upload: &Upload, options: &Import) -> Result<Draft, Failure> {
        if upload.is_broken() {
            return Ok(Draft::default());
        } else if options.is_table() {
            return Ok(transfer::import_tables(upload));
        } else if options.new_kind {
            return self.draft_with_kind(upload);
        }
        let loaded = self.browse()?;
        let names = loaded.names();
        let kind = find_kind(&names, &options.kind).map_err(|fault| {
            let known = fault.help.clone().unwrap_or_default();
            let command = fault.command_help.clone().unwrap_or(known.clone());
            fault
                .help(format!("{known} Or have a new kind made from the sheet's columns."))
                .command_help(format!(
                    "{command} To have it made from the sheet's columns, add `--new-kind`."
                ))
        })?;
        let mut draft =
            look(&loaded, |machine| transfer::import_entries(machine, &names, kind, upload))?;
        draft.needs_uses = true;
        Ok(draft)
    }

    /// Declares a kind for the sheet's columns, and then reads the rows as any kind's are read.
    fn draft_with_kind(&mut self, upload: &Upload) -> Result<Draft, Failure> {
        let (mut draft, read) = transfer::new_kind(upload);
        let Some((kind, listing)) = read else { return Ok(draft) };
        let loaded =
            self.load(&Script::code(draft.script.clone()).named(DRAFT), Purpose::Browse)?;
        let names = loaded.names();
        let kind = find_kind(&names, &kind)?;
        draft.needs_uses = !self.settings().uses.is_empty();
        look(&loaded, |machine| {
            transfer::import_under(machine, &names, kind, upload, listing, draft)
        })
    }
}

#[cfg(feature = "workbooks")]
impl Workbook {
    /// Reads the bytes of an `.xlsx` or `.ods` file.
    pub fn read(bytes: &[u8]) -> Result<Workbook, Failure> {
        Ok(Workbook::open(bytes)?)
    }
}

/// The lines that make a script load these libraries and files.
fn use_lines(uses: &[String]) -> String {
    let line = |target: &String| match is_script(Path::new(target)) {
        true => format!("use {}\n", quote(&target.replace(std::path::MAIN_SEPARATOR, "/"))),
        false => format!("use {}\n", safe(target)),
    };
    if uses.is_empty() {
        "use toad\n\n".into()
    } else {
        uses.iter().map(line).collect::<String>() + "\n"
    }
}
