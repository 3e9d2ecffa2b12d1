//! The roll tables of Foundry Virtual Tabletop, in and out.

mod read;
mod write;

pub(super) use read::sheet;
pub(crate) use write::export_foundry;
