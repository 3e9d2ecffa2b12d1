//! The parser that pest generates from `grammar/toad.pest`.

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/toad.pest"]
pub(super) struct Grammar;

pub(super) type Pair<'a> = pest::iterators::Pair<'a, Rule>;
pub(super) type Pairs<'a> = pest::iterators::Pairs<'a, Rule>;
