//! Questions whose results are records, asked again of each field.

use indexmap::IndexMap;

use super::Series;
use super::means::Figure;
use crate::display::{Part, parts};
use crate::value::{Data, Distribution};

/// Each field's name with that field's series, if every series gives records.
pub(super) fn by_field(all: &[Series]) -> Option<Vec<(String, Vec<Series>)>> {
    let mut fields: IndexMap<String, Vec<Series>> = IndexMap::new();
    for series in all {
        for part in parts(&series.odds)? {
            let (source, bindings) = (series.source.clone(), series.bindings.clone());
            let own = Series { source, bindings, odds: part.odds() };
            fields.entry(part.name).or_default().push(own);
        }
    }
    Some(fields.into_iter().collect())
}

/// The figure of each field of a record, by name. A field of texts or the like has none.
pub(super) fn field_figures(odds: &Distribution<Data>) -> Option<Vec<(String, Option<Figure>)>> {
    let figure = |part: &Part| (part.name.clone(), Figure::of(&part.odds()));
    Some(parts(odds)?.iter().map(figure).collect())
}
