//! What the commands hand to people and to other programs: text, JSON, CSV, charts and the book.

pub(crate) mod book;
mod csv;
mod dice;
pub(crate) mod json;
mod markdown;
mod markup;
mod means;
mod odds;
mod parts;
pub(crate) mod studies;
mod svg;

pub(crate) use csv::{csv, looks_like_formula, push_row, text_cell};
pub(crate) use dice::{dice, dice_inline, working};
pub(crate) use markdown::markdown;
pub(crate) use means::Figure;
pub(crate) use odds::{
    OddsView, Series, alphabetical_order, check_view, no_mean, odds_csv, odds_text,
};
pub(crate) use svg::odds_svg;

use crate::diagnostic::Diagnostic;
use crate::display::Style;
pub(crate) use crate::display::{Measure, entry, entry_list};

/// What every chart holds, and other pictures do not.
#[cfg(feature = "cli")]
pub(crate) const CHART_MARK: &str = "role=\"img\" font-size=\"13\"";
/// The same for a book, in HTML and in Markdown.
#[cfg(feature = "cli")]
pub(crate) const BOOK_MARKS: [&str; 2] =
    ["content=\"default-src 'none'; style-src 'unsafe-inline'\"", "\n## Contents\n\n- ["];

/// Nobody reads more, and the later ones often follow from the earlier.
const MOST_DIAGNOSTICS: usize = 100;

/// Those to show, in their own order. Warnings never crowd out an error.
fn shown(all: &[Diagnostic]) -> impl Iterator<Item = &Diagnostic> {
    let errors = all.iter().filter(|diagnostic| diagnostic.is_error()).count();
    let mut warnings = 0..MOST_DIAGNOSTICS.saturating_sub(errors);
    let has_room =
        move |diagnostic: &&Diagnostic| diagnostic.is_error() || warnings.next().is_some();
    all.iter().filter(has_room).take(MOST_DIAGNOSTICS)
}

/// Diagnostics drawn one after another, with a count of any beyond the limit.
pub(crate) fn diagnostics(all: &[Diagnostic], style: Style) -> String {
    let mut parts: Vec<String> =
        shown(all).map(|one| one.render(style.width, style.colour)).collect();
    if all.len() > parts.len() {
        let more = all.len() - parts.len();
        parts.push(format!("… and {more} more. Only {MOST_DIAGNOSTICS} are shown at a time."));
    }
    parts.join("\n\n")
}

/// Writes text so that HTML and XML read it as text, in an element or in a quoted attribute.
fn escape(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in crate::display::safe(text).chars() {
        match c {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '"' => out.push_str("&quot;"),
            // XML has no way to write these two.
            '\u{fffe}' | '\u{ffff}' => out.push(char::REPLACEMENT_CHARACTER),
            _ => out.push(c),
        }
    }
    out
}
