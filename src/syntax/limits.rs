//! Refuses code so deep or so long that recursion over it would be unsafe, or that its tree would
//! not fit in memory.
//!
//! The grammar recurses into brackets and forms, so they are counted before it runs. It reads a
//! chain of operators as a flat run, which is measured before it is built into a tree.

use std::ops::Range;

use super::grammar::{Pair, Pairs, Rule};
use super::layout::Layout;
use super::scan::{Kind, Scanner};
use crate::diagnostic::{Fallible, Fault, FileId, Span, error};

const DEEPEST_BRACKETS: usize = 200;
/// Forms such as `fn(x) =>` and `if` nest without brackets. Each level of brackets may hold two.
const DEEPEST_FORMS: usize = 2 * DEEPEST_BRACKETS;
pub(super) const LONGEST_CHAIN: usize = 1_000;
/// No expression is taller. The longest chain of `.f()` fits inside the deepest forms.
pub(super) const TALLEST_TREE: usize = 3 * LONGEST_CHAIN;

/// A piece takes up to some 500 bytes as a tree, so a file of this many fits in the limit on memory.
const MOST_PIECES: usize = 3_000_000;

const NAME_THE_PARTS: &str = "Give the inner parts names with `let`, and use those.";

/// One pair of brackets.
#[derive(Clone, Copy)]
struct Frame {
    is_brace: bool,
    /// The forms that were open at the opening bracket.
    forms: usize,
}

/// Counts the pieces of a file: the tokens that become a part of its tree. A dice term counts for
/// each two characters and once more, and `1/2/3/4` for each number.
pub(super) fn check_size(file: FileId, text: &str) -> Fallible<()> {
    let mut pieces = 0;
    // No token counts for more than its length.
    for token in Scanner::new(text, 0).take_while(|_| text.len() > MOST_PIECES) {
        pieces += match (token.kind, token.text(text)) {
            (Kind::Close | Kind::HoleClose, _) | (Kind::Mark, "," | ":" | ";") => 0,
            (Kind::Dice, term) => term.len() / 2 + 1,
            (Kind::Number, numbers) => numbers.split('/').count(),
            _ => usize::from(!token.is_trivia()),
        };
        if pieces > MOST_PIECES {
            let fault = error(
                "file-too-large",
                "This file has more than 3,000,000 names, values and operators.",
            );
            let place = Span::new(file, token.start(), token.end());
            return Err(fault
                .at(place)
                .label("the limit is reached here")
                .help("Split it into several smaller files."));
        }
    }
    Ok(())
}

/// Checks the nesting of some tokens whose brackets match.
pub(super) fn check(layout: &Layout, range: Range<usize>) -> Fallible<()> {
    if range.len() <= DEEPEST_BRACKETS {
        return Ok(());
    }
    let mut frames: Vec<Frame> = Vec::new();
    let (mut forms, mut last) = (0, range.start);
    for index in range.filter(|&index| !layout.tokens[index].is_trivia()) {
        let frame = frames.last().copied().unwrap_or(Frame { is_brace: true, forms: 0 });
        if frame.is_brace && last + 1 < index && !layout.joins(last, index) {
            forms = frame.forms;
        }
        match (layout.tokens[index].kind, layout.word(index)) {
            (kind @ (Kind::Open | Kind::HoleOpen), word) => {
                frames.push(Frame { is_brace: kind == Kind::Open && word == "{", forms });
            }
            (Kind::Close | Kind::HoleClose, _) => {
                forms = frames.pop().map_or(0, |frame| frame.forms)
            }
            (Kind::Mark, "," | ";") => forms = frame.forms,
            (Kind::Keyword, "if") if layout.word(last) == "else" => {}
            (Kind::Keyword, "fn" | "if" | "match") | (Kind::Name, "rigged" | "within") => {
                forms += 1
            }
            _ => {}
        }
        if frames.len() > DEEPEST_BRACKETS {
            let fault = error("too-deep", "Brackets are nested more than 200 deep here.");
            return Err(fault.at(layout.span(index)).help(NAME_THE_PARTS));
        }
        if forms > DEEPEST_FORMS {
            return Err(too_deep().at(layout.span(index)));
        }
        last = index;
    }
    Ok(())
}

/// What can be repeated in a chain, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Link {
    Or,
    And,
    Not,
    Compare,
    Sum,
    Product,
    Power,
    Call,
    Field,
}

fn link(rule: Rule) -> Option<Link> {
    Some(match rule {
        Rule::or => Link::Or,
        Rule::and => Link::And,
        Rule::not => Link::Not,
        Rule::comparison | Rule::is_in | Rule::not_in | Rule::range => Link::Compare,
        Rule::add | Rule::subtract => Link::Sum,
        Rule::multiply | Rule::divide | Rule::div | Rule::modulo | Rule::of => Link::Product,
        Rule::negate | Rule::positive | Rule::power => Link::Power,
        Rule::call | Rule::index | Rule::with => Link::Call,
        Rule::field => Link::Field,
        _ => return None,
    })
}

/// No less than the height that a run of operators adds to its operands; or the operator that makes
/// a chain too long.
pub(super) fn height(run: Pairs<'_>) -> Result<usize, Pair<'_>> {
    let mut chains = [0; Link::Field as usize + 1];
    let (mut longest, mut over_not) = (chains, 0);
    for (link, pair) in run.filter_map(|pair| Some((link(pair.as_rule())?, pair))) {
        let level = link as usize;
        chains[level] += 1;
        longest[level] = longest[level].max(chains[level]);
        if chains[level] > LONGEST_CHAIN {
            return Err(pair);
        }
        if link == Link::Not {
            // In `- - not a`, tighter operators stand above a looser one.
            over_not += chains[level + 1..].iter().sum::<usize>();
        }
        if link < Link::Call {
            chains[level + 1..].fill(0);
        }
    }
    Ok(longest.iter().sum::<usize>() + over_not)
}

/// `last` is the link that was one too many.
pub(super) fn too_long(last: Rule) -> Box<Fault> {
    let (what, help) = match link(last) {
        None => ("`else if`", "Use a `table` or a `match` instead."),
        Some(Link::Call | Link::Field) => {
            ("calls and fields", "Split it up with `let`, or use a loop.")
        }
        Some(_) => ("operators", "Split it up with `let`, or put the values in a list."),
    };
    error("chain-too-long", format!("This chain of {what} is more than 1,000 long.")).help(help)
}

pub(super) fn too_deep() -> Box<Fault> {
    error("too-deep", "This code is nested too deep to read.").help(NAME_THE_PARTS)
}
