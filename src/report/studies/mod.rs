//! The answers that take many sets of odds: break-even, what matters, and balance.

mod balance;
mod reach;
mod vary;
mod verdict;

use serde::Serialize;
use serde_json::Value as Json;

pub(crate) use balance::{Appraisal, Column, KindReport, MeasureNote, Row};
pub(crate) use reach::{Reach, Search};
pub(crate) use vary::{Effect, Sensitivity};

use super::json::{rounded, write};
use super::odds::number_cell;
use crate::diagnostic::Fallible;
use crate::display::{Style, estimate, figure};
use crate::sample::Estimate;

pub(crate) enum Study {
    Reach(Reach),
    Vary(Sensitivity),
    Balance(Appraisal),
}

impl Study {
    pub fn text(&self, style: Style) -> String {
        match self {
            Study::Reach(study) => study.text(style),
            Study::Vary(study) => study.text(style),
            Study::Balance(study) => study.text(style),
        }
    }

    pub fn json(&self) -> String {
        match self {
            Study::Reach(study) => write(&study.json()),
            Study::Vary(study) => write(&study.json()),
            Study::Balance(study) => write(&study.json()),
        }
    }

    pub fn csv(&self) -> String {
        match self {
            Study::Reach(study) => study.csv(),
            Study::Vary(study) => study.csv(),
            Study::Balance(study) => study.csv(),
        }
    }

    pub fn svg(&self, pixels: u32) -> Fallible<String> {
        match self {
            Study::Reach(study) => study.svg(pixels),
            Study::Vary(study) => Ok(study.svg(pixels)),
            Study::Balance(study) => Ok(study.svg(pixels)),
        }
    }
}

/// A figure in JSON, where a chance runs from 0 to 1.
#[derive(Serialize)]
struct FigureJson {
    value: Json,
    #[serde(skip_serializing_if = "Option::is_none")]
    interval: Option<[Json; 2]>,
}

impl FigureJson {
    fn new((value, interval): (f64, Option<(f64, f64)>)) -> FigureJson {
        let interval = interval.map(|(low, high)| [rounded(low), rounded(high)]);
        FigureJson { value: rounded(value), interval }
    }
}

impl From<Estimate> for FigureJson {
    fn from(figure: Estimate) -> FigureJson {
        FigureJson::new((figure.value, figure.interval()))
    }
}

/// A figure as people read it, with a chance in percent.
fn shown(value: Estimate, is_chance: bool) -> String {
    let (value, unit) = if is_chance { (value.times(100.0), "%") } else { (value, "") };
    match value.margin.filter(|margin| *margin > 0.0) {
        Some(margin) => estimate(value.value, margin).replacen(' ', &format!("{unit} "), 1),
        None => figure(value.value) + unit,
    }
}

/// The cells of a figure and of both ends of its interval.
fn estimate_cells(figure: Estimate) -> [String; 3] {
    let (low, high) = figure.interval().unzip();
    [Some(figure.value), low, high].map(|x| x.map(number_cell).unwrap_or_default())
}
