//! Draws a plot: title, legend, axes, and bars or lines.

use super::axis::{Axis, extent, tick_label};
use super::canvas::{COLOURS, Canvas, FAINT, INK, MARGIN, MUTED, colour, pixels};
use super::{Line, Plot, Point};
use crate::display::{clip, figure};
use crate::report::escape;
use crate::sorting::OrderBy;

/// The lines of each further round through the colours.
const DASHES: [&str; 3] = ["none", "7 4", "2 3"];

pub(super) fn draw(plot: &Plot, width: f64) -> Canvas {
    let mut canvas = Canvas::new(width);
    let top = canvas.plot_heading(plot);
    let y = canvas.y_axis(plot, top);
    let left = canvas.left;
    let (places, slot, bottom) = match &plot.numbers {
        Some(numbers) => canvas.number_axis(numbers, plot.as_bars, y.start),
        None => canvas.name_axis(&plot.names, y.start),
    };
    let frame = Frame { plot, y, places, slot };
    for (index, line) in plot.lines.iter().enumerate() {
        if plot.as_bars {
            canvas.bars(&frame, index, line)
        } else {
            canvas.line(&frame, index, line)
        }
    }
    canvas.rule((left, y.place(0.0)), (width - MARGIN, y.place(0.0)), MUTED);
    let middle = (left + width - MARGIN) / 2.0;
    canvas.text(
        (middle, bottom + 24.0),
        &canvas.fit(&plot.x_title, 9.4),
        r#"text-anchor="middle""#,
    );
    if let Some(target) = plot.target {
        let y = y.place(target);
        canvas.add(format!(
            r#"<path d="M{left:.1} {y:.1}H{:.1}" stroke="{}" stroke-width="1.5" stroke-dasharray="6 4"/>"#,
            width - MARGIN,
            colour(6)
        ));
    }
    canvas.height = bottom + if plot.x_title.is_empty() { 20.0 } else { 42.0 };
    canvas
}

/// Where things go inside the axes.
struct Frame<'a> {
    plot: &'a Plot,
    y: Axis,
    /// The middle of each place along the bottom, and the width that it has to itself.
    places: Vec<f64>,
    slot: f64,
}

impl Frame<'_> {
    fn value(&self, point: &Point) -> String {
        figure(point.y) + if self.plot.in_percent { "%" } else { "" }
    }

    /// What a browser shows when the pointer rests on a mark.
    fn tip(&self, point: &Point) -> String {
        let name = clip(&self.plot.names[point.place], 80);
        format!("<title>{}: {}</title>", escape(&name), self.value(point))
    }
}

fn stroke(index: usize) -> String {
    let (colour, dashes) = (colour(index), DASHES[index / COLOURS.len() % DASHES.len()]);
    format!(r#"fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}""#)
}

/// Bars past the first round of colours are paler.
fn fill(index: usize) -> String {
    let opacity = 1.0 / (1 + index / COLOURS.len()) as f64;
    format!(r#"fill="{}" fill-opacity="{opacity:.2}""#, colour(index))
}

impl Canvas {
    fn plot_height(&self) -> f64 {
        (self.width * 0.4).max(160.0)
    }

    /// Draws the title, the caption and the legend, and gives the top of the plot.
    fn plot_heading(&mut self, plot: &Plot) -> f64 {
        let mut y = self.heading(&plot.title, &plot.caption);
        if plot.lines.len() > 1 {
            y = self.legend(plot, y + 26.0);
        }
        y + 28.0
    }

    fn legend(&mut self, plot: &Plot, mut y: f64) -> f64 {
        let labels: Vec<String> =
            plot.lines.iter().map(|line| self.fit(&line.label, 7.9)).collect();
        let width = labels.iter().map(|label| pixels(label)).fold(0.0, f64::max) * 0.92 + 40.0;
        let mut x = MARGIN;
        for (index, label) in labels.iter().enumerate() {
            if x > MARGIN && x + width > self.width {
                (x, y) = (MARGIN, y + 20.0);
            }
            self.add(if plot.as_bars {
                let top = y - 11.0;
                format!(r#"<rect x="{x:.1}" y="{top}" width="20" height="12" {}/>"#, fill(index))
            } else {
                format!(r#"<path d="M{x:.1} {}h20" {}/>"#, y - 4.5, stroke(index))
            });
            self.text((x + 26.0, y), label, &format!(r#"fill="{INK}""#));
            x += width;
        }
        y
    }

    fn y_axis(&mut self, plot: &Plot, top: f64) -> Axis {
        let points = plot.lines.iter().flat_map(|line| &line.points);
        let ends =
            points.flat_map(|point| <[f64; 2]>::from(point.interval.unwrap_or((point.y, point.y))));
        let (low, high) = extent(ends.chain([0.0]).chain(plot.target));
        let rough = Axis { low, high, start: top + self.plot_height(), end: top };
        let step = rough.step(7);
        let axis = rough.rounded(step);
        let unit = if plot.in_percent { "%" } else { "" };
        let ticks: Vec<_> =
            axis.ticks(step).into_iter().map(|y| (y, tick_label(y) + unit)).collect();
        self.left =
            MARGIN + 28.0 + ticks.iter().map(|(_, label)| pixels(label)).fold(0.0, f64::max);
        for (tick, label) in ticks {
            let y = axis.place(tick);
            self.rule((self.left, y), (self.width - MARGIN, y), FAINT);
            self.text((self.left - 8.0, y + 4.5), &label, r#"text-anchor="end""#);
        }
        let (x, y) = (MARGIN + 8.0, top + self.plot_height() / 2.0);
        let turned = format!(r#"text-anchor="middle" transform="rotate(-90 {x} {y})""#);
        self.text((x, y), &plot.y_title, &turned);
        axis
    }

    /// Gives the middle of each place, the width of one, and the bottom of the labels.
    fn number_axis(&mut self, numbers: &[f64], as_bars: bool, base: f64) -> (Vec<f64>, f64, f64) {
        let (low, high) = extent(numbers.iter().copied());
        let mut gaps: Vec<f64> = numbers.windows(2).map(|pair| (pair[1] - pair[0]).abs()).collect();
        gaps.order_by(f64::total_cmp);
        // The groups at either end may be narrower than the rest.
        let gap = gaps.get(if gaps.len() > 20 { 2 } else { 0 }).copied().unwrap_or(1.0);
        let spare = if as_bars || low == high { gap * 0.6 } else { (high - low) * 0.02 };
        let axis = Axis {
            low: low - spare,
            high: high + spare,
            start: self.left,
            end: self.width - MARGIN,
        };
        let label_width = pixels(&tick_label(low.round())).max(pixels(&tick_label(high.round())));
        let are_whole = numbers.iter().all(|x| x.fract() == 0.0);
        let most = ((axis.end - axis.start) / (label_width + if are_whole { 14.0 } else { 45.0 }))
            as usize;
        let step = axis.step(most.max(2)).max(if are_whole { 1.0 } else { 0.0 });
        for tick in axis.ticks(step) {
            let x = axis.place(tick);
            self.rule((x, base), (x, base + 5.0), MUTED);
            self.text((x, base + 20.0), &tick_label(tick), r#"text-anchor="middle""#);
        }
        let slot = axis.place(low + gap) - axis.place(low);
        (numbers.iter().map(|&x| axis.place(x)).collect(), slot, base + 20.0)
    }

    /// As [`Self::number_axis`], for named places. Names that would touch are slanted.
    fn name_axis(&mut self, names: &[String], base: f64) -> (Vec<f64>, f64, f64) {
        let names: Vec<String> = names.iter().map(|name| clip(name, 40)).collect();
        let longest = names.iter().map(|name| pixels(name)).fold(0.0, f64::max);
        let count = names.len().max(1) as f64;
        let slanted = longest + 6.0 > (self.width - MARGIN - self.left) / count;
        // A slanted name reaches to the left of its place.
        let reach = names.first().filter(|_| slanted).map_or(0.0, |first| pixels(first) * 0.64);
        let start = self.left.max(reach);
        let slot = (self.width - MARGIN - start) / count;
        let places: Vec<f64> =
            (0..names.len()).map(|at| start + slot * (at as f64 + 0.5)).collect();
        let every = (15.0 / slot).ceil().max(1.0) as usize;
        for (name, &x) in names.iter().zip(&places).step_by(every) {
            let y = base + if slanted { 14.0 } else { 20.0 };
            let attributes = match slanted {
                true => format!(r#"text-anchor="end" transform="rotate(-50 {x:.1} {y:.1})""#),
                false => r#"text-anchor="middle""#.into(),
            };
            self.text((x, y), name, &attributes);
        }
        (places, slot, base + if slanted { 14.0 + longest * 0.66 } else { 20.0 })
    }

    fn bars(&mut self, frame: &Frame, index: usize, line: &Line) {
        let count = frame.plot.lines.len() as f64;
        let width = (frame.slot * 0.84 / count).clamp(1.0, 110.0);
        let fits = |point| pixels(&frame.value(point)) * 0.82 <= width + 4.0;
        let shows_values = line.points.iter().all(fits);
        for point in &line.points {
            let x = frame.places[point.place] + width * (index as f64 - count / 2.0);
            let (end, zero) = (frame.y.place(point.y), frame.y.place(0.0));
            let (top, height) = (end.min(zero), (end - zero).abs());
            self.add(format!(
                r#"<rect x="{x:.1}" y="{top:.1}" width="{width:.1}" height="{height:.1}" {}>{}</rect>"#,
                fill(index),
                frame.tip(point)
            ));
            self.whisker(frame, point, x + width / 2.0, INK);
            if shows_values && (point.y != 0.0 || frame.plot.numbers.is_none()) {
                let above = point.interval.map_or(top, |(_, high)| frame.y.place(high).min(top));
                let style = format!(r#"text-anchor="middle" font-size="11" fill="{INK}""#);
                self.text((x + width / 2.0, above - 5.0), &frame.value(point), &style);
            }
        }
    }

    fn line(&mut self, frame: &Frame, index: usize, line: &Line) {
        let at = |point: &Point| (frame.places[point.place], frame.y.place(point.y));
        let path: Vec<_> =
            line.points.iter().map(at).map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
        self.add(format!(r#"<polyline points="{}" {}/>"#, path.join(" "), stroke(index)));
        for point in &line.points {
            let (x, y) = at(point);
            self.whisker(frame, point, x, colour(index));
            if frame.places.len() <= 60 || line.points.len() <= 20 {
                let (fill, tip) = (colour(index), frame.tip(point));
                self.add(format!(
                    r#"<circle cx="{x:.1}" cy="{y:.1}" r="3.2" fill="{fill}">{tip}</circle>"#
                ));
            }
        }
    }

    fn whisker(&mut self, frame: &Frame, point: &Point, x: f64, colour: &str) {
        if let Some((low, high)) = point.interval {
            self.rule((x, frame.y.place(low)), (x, frame.y.place(high)), colour);
        }
    }
}
