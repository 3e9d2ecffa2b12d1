//! Draws the chances of two fields together, as a grid that is darker where they are likelier.

use super::canvas::{Canvas, INK, MARGIN, colour, pixels};
use crate::display::{TwoWay, clip, percent};

const ROW: f64 = 24.0;

pub(super) fn draw(both: &TwoWay, width: f64) -> Canvas {
    let mut canvas = Canvas::new(width);
    let top = canvas.heading(&both.title(), &both.note().unwrap_or_default()) + 16.0;
    let rows: Vec<String> = both.rows.iter().map(|name| clip(name, 14)).collect();
    let left = MARGIN + 28.0 + rows.iter().map(|name| pixels(name)).fold(0.0, f64::max);
    let cell = ((width - MARGIN - left) / both.columns.len() as f64).min(110.0);
    let middle_of = |column: usize| left + cell * (column as f64 + 0.5);
    let most = both.chances.iter().flatten().copied().fold(f64::MIN_POSITIVE, f64::max);
    for (row, (name, chances)) in rows.iter().zip(&both.chances).enumerate() {
        let y = top + ROW * row as f64;
        canvas.text((left - 8.0, y + 16.5), name, r#"text-anchor="end""#);
        for (column, &p) in chances.iter().enumerate().filter(|(_, p)| **p > 0.0) {
            let shade = 0.06 + 0.54 * p / most;
            let fill = format!(r#"fill="{}" fill-opacity="{shade:.2}""#, colour(0));
            canvas.rectangle((left + cell * column as f64, y), (cell - 1.0, ROW - 1.0), &fill);
            if pixels(&percent(p)) * 0.82 <= cell {
                let style = format!(r#"text-anchor="middle" font-size="11" fill="{INK}""#);
                canvas.text((middle_of(column), y + 15.5), &percent(p), &style);
            }
        }
    }
    let bottom = top + ROW * rows.len() as f64;
    for (column, name) in both.columns.iter().enumerate() {
        let name = clip(name, ((cell / 6.6) as usize).max(2));
        canvas.text((middle_of(column), bottom + 17.0), &name, r#"text-anchor="middle""#);
    }
    let across = (left + cell * both.columns.len() as f64 / 2.0, bottom + 40.0);
    canvas.text(across, &canvas.fit(&both.names[1], 9.4), r#"text-anchor="middle""#);
    let (x, y) = (MARGIN + 8.0, (top + bottom) / 2.0);
    let turned = format!(r#"text-anchor="middle" transform="rotate(-90 {x} {y})""#);
    canvas.text((x, y), &clip(&both.names[0], 3 * rows.len() + 4), &turned);
    canvas.height = bottom + 58.0;
    canvas
}
