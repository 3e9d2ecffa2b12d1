//! What the user says about a file to import.

use serde::Deserialize;

use super::sheet::column_letters;
use super::{DecimalMark, loosely};
use crate::diagnostic::{Fallible, error};

/// How to read a file. Start from [`Import::new`], and set the fields that are needed.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Import {
    /// What the rows are, such as `spell`; or `table` for rolls and their results.
    pub kind: String,
    /// Declares the kind too, with a field for each column.
    pub new_kind: bool,
    /// The name or number of the tab, or of the table in a page, if the file has several.
    pub sheet: Option<String>,
    /// The headings or letters of columns to leave out.
    pub ignore: Vec<String>,
    /// The mark before decimals, if the sheet leaves that in doubt.
    pub decimal: Option<DecimalMark>,
    /// For a table: its name, in place of the file's.
    pub name: Option<String>,
    /// For a table: its dice, whatever the sheet suggests. With `even`, every row is equally likely
    /// and every column is a result.
    pub roll: Option<String>,
    /// For a table: dice inside a result, as in `2d6 wolves`, are rolled with it.
    pub inline_dice: bool,
    /// What the script's `use` lines name, if not what the engine's settings load. A script that
    /// is saved in another folder needs other paths.
    pub uses: Option<Vec<String>>,
}

impl Import {
    /// Reads the rows as entries of this kind, or with `table` as a rollable table.
    pub fn new(kind: impl Into<String>) -> Import {
        Import { kind: kind.into(), ..Import::default() }
    }

    pub(crate) fn is_table(&self) -> bool {
        ["table", "tables"].contains(&self.kind.to_lowercase().as_str())
    }

    pub(super) fn is_even(&self) -> bool {
        self.roll.as_deref().is_some_and(|roll| ["even", "evenly"].contains(&&*loosely(roll)))
    }

    /// Refuses a choice that would have no effect.
    pub(crate) fn check(&self) -> Fallible<()> {
        if self.is_table() && self.new_kind {
            let fault = error("usage", "A table has no kind, so none can be made for it.");
            return Err(fault.help("For entries, name their kind in place of `table`."));
        }
        if !self.is_table() && (self.name.is_some() || self.roll.is_some() || self.inline_dice) {
            return Err(error("usage", "A name and dice can be given only to a table.")
                .help("Entries take their names from the `name` column.")
                .command_help("`--name`, `--roll` and `--inline-dice` are only for `toad import table`. Entries take their names from the `name` column."));
        }
        Ok(())
    }

    pub(super) fn ignores(&self, heading: &str, column: usize) -> bool {
        let names = |given: &String| {
            loosely(given) == loosely(heading) && !heading.is_empty()
                || *given == column_letters(column)
        };
        self.ignore.iter().any(names)
    }
}
