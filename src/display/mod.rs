//! Values as text: on one line, as tables and as bar charts.

mod chart;
mod figures;
mod groups;
mod layout;
mod outcomes;
mod parts;
mod plays;
mod records;
mod table;
mod value;

pub(crate) use chart::{bar, chart, note, sample_note, side_by_side};
pub(crate) use figures::{
    Chance, Z_95, estimate, figure, mean_margin, percent, round_step, significant, true_mean,
    with_commas,
};
pub(crate) use groups::Groups;
pub(crate) use layout::{bold, clip, dim, one_line, width_of, wrap};
pub(crate) use outcomes::{Measure, Outcomes};
pub(crate) use parts::{Part, TwoWay, parts};
pub(crate) use plays::{plays, with_plays};
pub(crate) use records::{cell, entry, entry_list, heading, is_blank, rows_of};
pub(crate) use table::{is_figure, table};
pub(crate) use value::{field_name, inline, label, result, text};

pub(crate) use crate::diagnostic::{is_unsafe, safe};

/// What the window allows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Style {
    /// In columns.
    pub width: usize,
    pub colour: bool,
    /// The `toad` command is the caller, so a note may name its flags.
    pub is_command: bool,
}

impl Default for Style {
    fn default() -> Style {
        Style { width: 80, colour: false, is_command: false }
    }
}

impl Style {
    /// The width to lay out for. Nothing readable fits in less, and nobody reads more.
    pub fn room(self) -> usize {
        self.width.clamp(30, 1_000)
    }
}
