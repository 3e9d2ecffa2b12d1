//! What a program needs to edit a script through forms and sliders, in place of typed code.

mod catalog;
mod entry;
mod numerals;
mod outline;
mod place;
mod world;
mod written;

pub use catalog::Catalog;
pub use entry::EntryDraft;
pub use numerals::Numeral;
pub use outline::Outline;
pub use world::WorldDraft;
