//! Draws named figures as level bars, one below the other.

use super::axis::{Axis, extent, tick_label};
use super::canvas::{
    Canvas, FAINT, INK, LETTER, MARGIN, MUTED, colour, page, pixels, width_within,
};
use crate::display::clip;
use crate::sample::Estimate;

const ROW: f64 = 21.0;
/// How much narrower the figures beside the bars are than the names.
const SMALL: f64 = 0.8;
/// The white outline keeps the grid from running through the figures.
const BESIDE_A_BAR: &str = r#"font-size="11" stroke="white" stroke-width="4" paint-order="stroke""#;

pub(crate) struct Ranking {
    pub title: String,
    pub caption: String,
    pub axis_title: String,
    pub bars: Vec<Bar>,
}

pub(crate) struct Bar {
    pub name: String,
    pub figure: Estimate,
    /// What is written beside it.
    pub text: String,
    /// It is drawn in a second colour.
    pub stands_out: bool,
}

pub(crate) fn rankings_svg(title: &str, all: &[Ranking], pixels: u32) -> String {
    page(title, &all.iter().map(|one| draw(one, width_within(pixels))).collect::<Vec<_>>())
}

fn draw(ranking: &Ranking, width: f64) -> Canvas {
    let mut canvas = Canvas::new(width);
    let top = canvas.heading(&ranking.title, &ranking.caption) + 16.0;
    canvas.height = top;
    if ranking.bars.is_empty() {
        return canvas;
    }
    let third = |text: &str, size: f64| clip(text, (width * 0.3 / LETTER / size) as usize);
    let labels: Vec<_> =
        ranking.bars.iter().map(|bar| (third(&bar.name, 1.0), third(&bar.text, SMALL))).collect();
    let left =
        MARGIN + 8.0 + labels.iter().map(|(name, _)| pixels(name)).fold(0.0, f64::max) * 0.92;
    let spare = 6.0 + labels.iter().map(|(_, text)| pixels(text) * SMALL).fold(0.0, f64::max);
    let ends = |bar: &Bar| bar.figure.interval().unwrap_or((bar.figure.value, bar.figure.value));
    let (low, high) =
        extent(ranking.bars.iter().flat_map(|bar| <[f64; 2]>::from(ends(bar))).chain([0.0]));
    let axis = Axis { low, high, start: left, end: width - MARGIN - spare };
    let bottom = top + ROW * ranking.bars.len() as f64;
    for tick in axis.ticks(axis.step((((axis.end - axis.start) / 60.0) as usize).max(2))) {
        let x = axis.place(tick);
        canvas.rule((x, top), (x, bottom + 4.0), if tick == 0.0 { MUTED } else { FAINT });
        canvas.text((x, bottom + 19.0), &tick_label(tick), r#"text-anchor="middle""#);
    }
    for (index, (bar, (name, text))) in ranking.bars.iter().zip(&labels).enumerate() {
        let y = top + ROW * (index as f64 + 0.5);
        let (zero, end, (low, high)) = (axis.place(0.0), axis.place(bar.figure.value), ends(bar));
        let fill = format!(r#"fill="{}""#, colour(bar.stands_out.into()));
        canvas.rectangle((zero.min(end), y - 7.5), ((end - zero).abs(), 15.0), &fill);
        if low < high {
            canvas.rule((axis.place(low), y), (axis.place(high), y), INK);
        }
        canvas.text((left - 8.0, y + 4.5), name, &format!(r#"text-anchor="end" fill="{INK}""#));
        canvas.text((axis.place(high.max(0.0)) + 6.0, y + 4.0), text, BESIDE_A_BAR);
    }
    let title = canvas.fit(&ranking.axis_title, 9.4);
    canvas.text(((axis.start + axis.end) / 2.0, bottom + 40.0), &title, r#"text-anchor="middle""#);
    canvas.height = bottom + 56.0;
    canvas
}
