//! Odds as a picture: one SVG file that needs nothing else.

mod axis;
mod canvas;
mod draw;
mod ranking;
mod two_way;

pub(super) use ranking::{Bar, Ranking, rankings_svg};

use self::canvas::{Canvas, page, width_within};
use super::means::{Figure, Grid};
use super::parts::{by_field, field_figures};
use super::{Measure, OddsView, Series, check_view};
use crate::diagnostic::{Fallible, error};
use crate::display::{
    Groups, Outcomes, TwoWay, figure, heading, label, parts, sample_note, true_mean,
};
use crate::sample::Estimate;
use crate::sorting::OrderBy;
use crate::value::Data;

/// More lines than this cannot be told apart.
const MOST_LINES: usize = 24;
/// How many places there may be along a number line, and how many named ones.
const MOST_POINTS: usize = 240;
const MOST_CATEGORIES: usize = 40;

/// What a chart shows, apart from how it is drawn.
struct Plot {
    title: String,
    /// A smaller line under the title.
    caption: String,
    x_title: String,
    y_title: String,
    in_percent: bool,
    /// The places along the bottom, each with its name.
    names: Vec<String>,
    /// Their numbers, if they lie on a number line.
    numbers: Option<Vec<f64>>,
    as_bars: bool,
    lines: Vec<Line>,
    /// A figure to mark with a line across the plot.
    target: Option<f64>,
}

struct Line {
    label: String,
    points: Vec<Point>,
}

struct Point {
    /// An index into the plot's places.
    place: usize,
    y: f64,
    interval: Option<(f64, f64)>,
}

impl Point {
    fn new(place: usize, (y, interval): (f64, Option<(f64, f64)>), scale: f64) -> Point {
        Point {
            place,
            y: y * scale,
            interval: interval.map(|(low, high)| (low * scale, high * scale)),
        }
    }
}

impl Plot {
    fn draw(&self, width: f64) -> Fallible<Canvas> {
        let count = self.lines.len();
        if count > MOST_LINES {
            let message = format!(
                "This chart would have {count} lines, and {MOST_LINES} is the most that can be told apart."
            );
            return Err(error("chart-too-crowded", message)
                .help("Sweep fewer values, or ask for means, which draws one point for each.")
                .command_help("Sweep fewer values, or add `--mean` to draw one point for each."));
        }
        Ok(draw::draw(self, width))
    }
}

/// The means or chances of a sweep, with a line at the figure that they are to reach.
pub(super) fn reach_svg(
    all: &[Series],
    target: f64,
    caption: Option<String>,
    pixels: u32,
) -> Fallible<String> {
    let plot = means(all);
    let plot = Plot { target: Some(target), caption: caption.unwrap_or(plot.caption), ..plot };
    Ok(page(&plot.title, &[plot.draw(width_within(pixels))?]))
}

pub(crate) fn odds_svg(all: &[Series], view: OddsView, pixels: u32) -> Fallible<String> {
    check_view(all, view)?;
    if let ([only], true) = (all, view.mean)
        && let Some(rankings) = field_means(only)
    {
        return Ok(rankings_svg(&only.label(true, 0), &rankings, pixels));
    }
    let width = width_within(pixels);
    let charts = plots(all, view).into_iter().map(|plot| plot.draw(width));
    let mut charts = charts.collect::<Fallible<Vec<_>>>()?;
    if let ([only], false) = (all, view.mean) {
        let both = parts(&only.odds).and_then(|parts| TwoWay::of(&parts));
        charts.extend(both.map(|both| two_way::draw(&both, width)));
    }
    Ok(page(&if let [only] = all { only.label(true, 0) } else { title(all) }, &charts))
}

/// The fields of one record as level bars: those that have a mean, and then the conditions.
fn field_means(series: &Series) -> Option<Vec<Ranking>> {
    let fields = field_figures(&series.odds)?;
    let ranking = |(quantity, axis_title): (&str, &str)| {
        let bar = |(name, figure): &(String, Option<Figure>)| {
            let figure = figure.as_ref().filter(|figure| figure.quantity() == quantity)?;
            let (value, interval) = figure.estimate();
            let margin = interval.map(|(low, high)| (high - low) / 2.0);
            Some(Bar {
                name: name.clone(),
                figure: Estimate { value, margin }.times(figure.scale()),
                text: figure.text(),
                stands_out: false,
            })
        };
        let bars: Vec<_> = fields.iter().filter_map(bar).collect();
        (!bars.is_empty()).then(|| Ranking {
            title: format!("{}s, in {}", heading(quantity), series.label(true, 0)),
            caption: sampling(sample_note([&series.odds].into_iter())).unwrap_or_default(),
            axis_title: axis_title.into(),
            bars,
        })
    };
    let quantities = [("mean", "Mean"), ("chance", "Chance, in percent")];
    Some(quantities.into_iter().filter_map(ranking).collect())
}

/// One plot, or for records one for each field, since fields seldom share a scale.
fn plots(all: &[Series], view: OddsView) -> Vec<Plot> {
    let plot =
        |all: &[Series]| if view.mean { means(all) } else { distributions(all, view.measure) };
    let Some(mut fields) = by_field(all) else { return vec![plot(all)] };
    let varies = |all: &[Series]| all.len() > 1 || all[0].odds.outcomes.len() > 1;
    if view.mean {
        fields.retain(|(_, all)| check_view(all, view).is_ok());
    } else if fields.iter().any(|(_, all)| varies(all)) {
        fields.retain(|(_, all)| varies(all));
    }
    let field = |(name, all): (String, Vec<Series>)| {
        let whole = plot(&all);
        let x_title = if view.mean { whole.x_title } else { name.clone() };
        Plot { title: format!("{name}, in {}", whole.title), x_title, ..whole }
    };
    fields.into_iter().map(field).collect()
}

fn title(all: &[Series]) -> String {
    let mut sources: Vec<&str> = Vec::new();
    for series in all {
        if !sources.contains(&series.source.as_str()) {
            sources.push(&series.source);
        }
    }
    sources.join("  vs  ")
}

/// The note on sampling, in the words that fit a picture.
fn sampling(note: Option<String>) -> Option<String> {
    note.map(|note| note.replace("± gives", "whiskers show"))
}

fn distributions(all: &[Series], measure: Measure) -> Plot {
    let odds: Vec<_> = all.iter().map(|series| &series.odds).collect();
    let outcomes = Outcomes::new(&odds, measure);
    let is_numeric = outcomes.values.iter().all(|value| matches!(value, Data::Number(_)));
    let Groups { mut groups, note } =
        Groups::new(&outcomes, if is_numeric { MOST_POINTS } else { MOST_CATEGORIES });
    // The tails are too slight to see.
    groups.retain(|group| !is_numeric || group.at.is_some());
    let averages = |series: &Series| {
        Some(format!("mean {}, sd {}", figure(true_mean(&series.odds)?), figure(series.odds.sd()?)))
    };
    let line = |(index, (series, label)): (usize, (&Series, String))| {
        let chances = groups.iter().map(|group| outcomes.chance(index, &group.rows)).enumerate();
        let mut points: Vec<Point> = chances
            .map(|(place, chance)| Point::new(place, (chance.p, chance.interval()), 100.0))
            .collect();
        if measure == Measure::Exactly {
            // Zeros inside the range stay, or a line would lend a chance to the 6 of `d6!`.
            let first = points.iter().position(|point| point.y > 0.0).unwrap_or(0);
            let last = points.iter().rposition(|point| point.y > 0.0).unwrap_or(0);
            points.retain(|point| (first..=last).contains(&point.place));
        }
        Line {
            label: averages(series).map_or(label.clone(), |text| format!("{label} ({text})")),
            points,
        }
    };
    let alone =
        if let [only] = all { averages(only).map(|text| heading(&text) + ".") } else { None };
    let notes = [alone, note.map(|note| note + "."), sampling(sample_note(odds.iter().copied()))];
    Plot {
        title: if let [only] = all { only.label(true, 0) } else { title(all) },
        caption: notes.into_iter().flatten().collect::<Vec<_>>().join(" "),
        x_title: "Outcome".into(),
        y_title: match measure {
            Measure::Exactly => "Chance".into(),
            _ => format!("Chance of {} this", measure.heading()),
        },
        in_percent: true,
        names: groups.iter().map(|group| group.label.clone()).collect(),
        numbers: groups.iter().map(|group| group.at).collect(),
        as_bars: !is_numeric || outcomes.series_count() == 1,
        lines: all.iter().zip(Series::labels(all)).enumerate().map(line).collect(),
        target: None,
    }
}

fn means(all: &[Series]) -> Plot {
    let grid = Grid::new(all);
    let number = |key: &Data| if let Data::Number(n) = key { Some(n.to_f64()) } else { None };
    let numbers: Option<Vec<f64>> = grid.rows.iter().map(|(key, _)| number(key)).collect();
    let line = |(column, name): (usize, &String)| {
        let mut points = Vec::new();
        for (place, (_, figures)) in grid.rows.iter().enumerate() {
            if let Some(figure) = &figures[column] {
                points.push(Point::new(place, figure.estimate(), figure.scale()));
            }
        }
        if let Some(numbers) = &numbers {
            points.order_by(|a, b| numbers[a.place].total_cmp(&numbers[b.place]));
        }
        Line { label: name.clone(), points }
    };
    Plot {
        title: title(all),
        caption: sampling(grid.note.clone()).unwrap_or_default(),
        x_title: if all.iter().all(|one| one.bindings.is_empty()) {
            String::new()
        } else {
            grid.corner.clone()
        },
        y_title: heading(grid.quantity),
        in_percent: grid.quantity == "chance",
        names: grid.rows.iter().map(|(key, _)| label(key)).collect(),
        as_bars: numbers.is_none(),
        lines: grid.columns.iter().enumerate().map(line).collect(),
        numbers,
        target: None,
    }
}
