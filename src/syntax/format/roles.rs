//! What the grammar makes of each token, as far as layout cares.

use std::fmt::Write;

use super::plain;
use crate::diagnostic::{Fallible, Fault};
use crate::syntax::grammar::{Pair, Rule};
use crate::syntax::layout::Layout;
use crate::syntax::parse::with_pairs;
use crate::syntax::scan::Kind;

#[derive(Clone, Copy, Default)]
pub(super) struct Role {
    /// No space goes before the token.
    pub is_tight: bool,
    /// It starts a statement, field, row, argument or item, rather than continuing one.
    pub starts_item: bool,
    /// For the first token of a text, its last.
    pub text_end: Option<u32>,
    /// For a `{` after a condition, the keyword before the condition. For `else`, its `if`.
    pub owner: Option<u32>,
    /// For the first token of a table's row and for its arrow, the table's `{`.
    pub table: Option<u32>,
}

pub(super) struct Reading {
    /// One for each token.
    pub roles: Vec<Role>,
    /// The parse tree, its docs and the comments, without places. Equal shapes mean the same.
    pub shape: String,
}

impl Reading {
    pub fn of(layout: &Layout) -> Fallible<Reading> {
        let roles = vec![Role::default(); layout.tokens.len() + 1];
        let mut walk = Walk { layout, start: 0, reading: Reading { roles, shape: String::new() } };
        for statement in layout.statements() {
            walk.start = layout.offset(statement.start);
            walk.start_item(statement.start);
            with_pairs(layout, statement, Rule::top_statement, |pairs| {
                pairs.for_each(|pair| walk.visit(pair))
            })?;
        }
        let mut reading = walk.reading;
        for token in
            layout.tokens.iter().filter(|token| matches!(token.kind, Kind::Comment | Kind::Doc))
        {
            reading.shape.extend([token.text(layout.text).trim_end(), "\n"]);
        }
        Ok(reading)
    }

    /// Spaces in `10d10>7` would silence a warning that only the author can settle.
    pub fn keep_doubts(&mut self, layout: &Layout, warnings: &[Fault]) {
        let doubts = warnings.iter().filter(|warning| warning.code == "glued-comparison");
        for span in doubts.filter_map(|warning| warning.span) {
            let end = layout.index_at(span.end as usize);
            let sign = (0..end).rfind(|&index| layout.word(index).starts_with(['<', '>']));
            for index in sign.into_iter().flat_map(|sign| [sign, sign + 1]) {
                self.roles[index].is_tight = true;
            }
        }
    }
}

struct Walk<'a> {
    layout: &'a Layout<'a>,
    /// Where in the file the statement starts.
    start: usize,
    reading: Reading,
}

impl Walk<'_> {
    fn first(&self, pair: &Pair) -> usize {
        self.layout.index_at(self.start + pair.as_span().start())
    }

    fn last(&self, pair: &Pair) -> usize {
        let end = pair.as_span().start() + pair.as_str().trim_end().len();
        self.layout.index_at(self.start + end).saturating_sub(1)
    }

    fn tighten(&mut self, index: usize) {
        self.reading.roles[index].is_tight = true;
    }

    fn start_item(&mut self, index: usize) {
        self.reading.roles[index].starts_item = true;
        let doc = self.layout.doc_above(self.layout.offset(index));
        // Writing to a string cannot fail.
        let _ = write!(self.reading.shape, "{doc:?}");
    }

    fn visit(&mut self, pair: Pair) {
        let rule = pair.as_rule();
        let _ = write!(self.reading.shape, "({} ", rule as u32);
        match rule {
            Rule::dice_tail | Rule::modifier => {}
            _ => self.assign_roles(&pair),
        }
        let (written, children) = (pair.as_str(), pair.into_inner());
        if children.is_empty() {
            self.record_leaf(rule, written);
        }
        children.for_each(|child| self.visit(child));
        self.reading.shape.push(')');
    }

    fn record_leaf(&mut self, rule: Rule, written: &str) {
        use Rule::*;
        let shape = &mut self.reading.shape;
        match rule {
            text => {}
            double_chars | curly_double_chars | single_chars | curly_single_chars | long_chars
            | curly_long_chars => {
                // Straightening the quotes changes the rule, but only a long text has a margin.
                shape.truncate(shape.rfind('(').unwrap_or(0));
                let _ =
                    write!(shape, "({} {written:?}", matches!(rule, long_chars | curly_long_chars));
            }
            _ => shape.extend(plain(written).filter(|&c| !c.is_whitespace() && c != ';')),
        }
    }

    fn assign_roles(&mut self, pair: &Pair) {
        let (first, last) = (self.first(pair), self.last(pair));
        match pair.as_rule() {
            Rule::text => self.reading.roles[first].text_end = Some(last as u32),
            Rule::optional => self.tighten(first),
            Rule::field => (first..=last).for_each(|index| self.tighten(index)),
            Rule::path | Rule::key => (first + 1..=last).for_each(|index| self.tighten(index)),
            Rule::record_type => {
                [first + 1, last].into_iter().for_each(|index| self.tighten(index))
            }
            Rule::slash_list => self.tighten_sign(first, last),
            Rule::expr => self.operators(pair),
            Rule::table_decl => self.table_rows(pair),
            Rule::params | Rule::call | Rule::index => {
                // `d (6)` calls a function, and `d(6)` is a die.
                let before = first.saturating_sub(1);
                let is_die =
                    self.layout.kind(before) == Some(Kind::Dice) || self.layout.word(before) == "d";
                let is_glued = self.layout.tokens[before].end() == self.layout.offset(first);
                self.reading.roles[first].is_tight =
                    is_glued || !is_die || pair.as_rule() == Rule::index;
            }
            Rule::dice | Rule::group => self.dice(first, last),
            _ => {}
        }
        self.items(pair);
        self.owners(pair, first);
    }

    fn tighten_sign(&mut self, first: usize, last: usize) {
        if first < last {
            self.tighten(last);
        }
    }

    fn operators(&mut self, expr: &Pair) {
        let mut parts = expr.clone().into_inner().peekable();
        while let Some(part) = parts.next() {
            let index = self.first(&part);
            // A sign that touches `5/10/15/20` belongs to the 5 alone.
            let before_list = parts.peek().is_some_and(|next| next.as_rule() == Rule::slash_list);
            match part.as_rule() {
                Rule::negate if before_list => {}
                Rule::negate | Rule::positive => self.tighten(index + 1),
                Rule::range => [index, index + 1].into_iter().for_each(|index| self.tighten(index)),
                _ => {}
            }
        }
    }

    /// The parts of a dice term touch; what its brackets hold is ordinary code.
    fn dice(&mut self, first: usize, last: usize) {
        let mut index = first;
        while index <= last {
            if index > first {
                self.tighten(index);
            }
            index = self.layout.brackets.partner(index).unwrap_or(index).max(index) + 1;
        }
    }

    fn items(&mut self, pair: &Pair) {
        let children = pair.clone().into_inner();
        let skipped = match pair.as_rule() {
            Rule::block
            | Rule::fields
            | Rule::rows
            | Rule::even_rows
            | Rule::kind_body
            | Rule::list
            | Rule::list_pattern
            | Rule::params
            | Rule::call
            | Rule::index
            | Rule::bracketed
            | Rule::record => 0,
            Rule::scale_decl | Rule::world_decl => 1,
            _ => return,
        };
        for child in children.skip(skipped) {
            let first = self.first(&child);
            let is_value = self
                .layout
                .code_before(first)
                .is_some_and(|before| self.layout.word(before) == ":");
            if !is_value && !matches!(child.as_rule(), Rule::like_word | Rule::quoted_name) {
                self.start_item(first);
            }
        }
    }

    fn owners(&mut self, pair: &Pair, first: usize) {
        if !matches!(
            pair.as_rule(),
            Rule::if_expr | Rule::while_stmt | Rule::for_stmt | Rule::match_expr
        ) {
            return;
        }
        let mut keyword = None;
        for child in pair.clone().into_inner() {
            let start = self.first(&child);
            if child.as_rule() == Rule::expr {
                keyword = self.layout.code_before(start);
                continue;
            }
            self.reading.roles[start].owner = keyword.take().map(|at| at as u32);
            let after = self
                .layout
                .code_from(self.last(&child) + 1)
                .filter(|&after| after <= self.last(pair));
            if let Some(after) = after.filter(|&after| self.layout.word(after) == "else") {
                self.reading.roles[after].owner = Some(first as u32);
            }
        }
    }

    fn table_rows(&mut self, table: &Pair) {
        let rows = table.clone().into_inner().next_back();
        let Some(rows) = rows.filter(|rows| rows.as_rule() == Rule::rows) else { return };
        let brace = Some(self.first(&rows) as u32);
        for row in rows.into_inner() {
            let first = self.first(&row);
            let value = row.into_inner().next_back().map(|value| self.first(&value));
            for index in
                value.and_then(|value| self.layout.code_before(value)).into_iter().chain([first])
            {
                self.reading.roles[index].table = brace;
            }
        }
    }
}
