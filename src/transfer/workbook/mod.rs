//! The cells of a spreadsheet's own file, apart from the code that reads them.

#[cfg(feature = "workbooks")]
mod ods;
#[cfg(feature = "workbooks")]
mod read;
#[cfg(feature = "workbooks")]
mod xlsx;

use serde::{Deserialize, Serialize};

/// The tabs of an `.xlsx` or `.ods` file, as text.
///
/// Reading one needs the feature `workbooks`. It can be serialised, so that a program which seldom
/// needs that reader can keep it in a part of its own.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Workbook {
    pub(super) tabs: Vec<Tab>,
    #[serde(default)]
    pub(super) has_comments: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Tab {
    pub name: String,
    pub is_hidden: bool,
    /// The tab as a spreadsheet would save it, which is also what a message shows of it.
    pub csv: String,
    /// A sentence for each way in which its cells' formats say more than their values.
    #[serde(default)]
    pub unread: Vec<String>,
}
