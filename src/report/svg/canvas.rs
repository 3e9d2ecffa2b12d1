//! What every kind of chart is drawn with, and the file that holds one or several of them.

use crate::display::{clip, one_line, width_of, wrap};
use crate::report::escape;

pub(super) const MARGIN: f64 = 24.0;
/// A generous width for one character of the 13-pixel labels, since fonts differ.
pub(super) const LETTER: f64 = 7.4;
pub(super) const INK: &str = "#1f2328";
pub(super) const MUTED: &str = "#59636e";
pub(super) const FAINT: &str = "#e3e6ea";
/// Okabe and Ito's palette, which colour-blind readers can tell apart, with a darker yellow.
pub(super) const COLOURS: [&str; 8] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333", "#998c00"];

/// One chart as it is being drawn.
pub(super) struct Canvas {
    svg: String,
    pub width: f64,
    pub height: f64,
    /// Where the plot starts, to the right of the labels down its side.
    pub left: f64,
}

pub(super) fn pixels(text: &str) -> f64 {
    width_of(text) as f64 * LETTER
}

pub(super) fn colour(index: usize) -> &'static str {
    COLOURS[index % COLOURS.len()]
}

/// The width to draw at, for a place of so many pixels.
pub(super) fn width_within(pixels: u32) -> f64 {
    pixels.clamp(320, 800).into()
}

/// A whole SVG file, with each chart below the one before.
pub(super) fn page(title: &str, charts: &[Canvas]) -> String {
    let (mut body, mut height) = (String::new(), 0.0);
    for chart in charts {
        body += &format!("<g transform=\"translate(0 {height})\">\n{}</g>\n", chart.svg);
        height += chart.height.ceil();
    }
    let width = charts.iter().map(|chart| chart.width).fold(0.0, f64::max);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" role=\"img\" font-size=\"13\" fill=\"{MUTED}\" \
         font-family=\"'Segoe UI', Helvetica, Arial, sans-serif\">\n<title>{}</title>\n\
         <rect width=\"100%\" height=\"100%\" fill=\"#ffffff\"/>\n{body}</svg>\n",
        escape(&clip(title, 200)),
    )
}

impl Canvas {
    pub fn new(width: f64) -> Canvas {
        Canvas { svg: String::new(), width, height: 0.0, left: 0.0 }
    }

    /// How many letters of this width fit between the margins.
    fn room(&self, letter: f64) -> usize {
        ((self.width - 2.0 * MARGIN) / letter) as usize
    }

    /// As much of a text as fits between the margins, given the width of a letter.
    pub fn fit(&self, text: &str, letter: f64) -> String {
        clip(text, self.room(letter))
    }

    pub fn add(&mut self, element: String) {
        self.svg += &element;
        self.svg.push('\n');
    }

    pub fn text(&mut self, (x, y): (f64, f64), text: &str, attributes: &str) {
        if !text.is_empty() {
            self.add(format!(
                r#"<text x="{x:.1}" y="{y:.1}" {attributes}>{}</text>"#,
                escape(text)
            ));
        }
    }

    pub fn rule(&mut self, (x1, y1): (f64, f64), (x2, y2): (f64, f64), colour: &str) {
        self.add(format!(r#"<path d="M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}" stroke="{colour}"/>"#));
    }

    pub fn rectangle(&mut self, (x, y): (f64, f64), (width, height): (f64, f64), fill: &str) {
        self.add(format!(
            r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" {fill}/>"#
        ));
    }

    /// Draws a title and the smaller lines under it, and gives the place of the last line.
    pub fn heading(&mut self, title: &str, caption: &str) -> f64 {
        let mut y = 34.0;
        let style = format!(r#"font-size="18" font-weight="600" fill="{INK}""#);
        self.text((MARGIN, y), &self.fit(title, 10.4), &style);
        for (index, line) in wrap(&one_line(caption), self.room(6.6)).lines().enumerate() {
            y += if index == 0 { 22.0 } else { 17.0 };
            self.text((MARGIN, y), line, "");
        }
        y
    }
}
