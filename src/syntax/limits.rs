//! Refuses code so deep or so long that recursion over it would be unsafe.

use std::ops::Range;

use super::layout::Layout;
use super::scan::Kind;
use crate::diagnostic::{Fallible, Fault, error};

const DEEPEST_BRACKETS: usize = 200;
const LONGEST_CHAIN: usize = 1_000;
/// Forms such as `fn(x) =>` and `if` nest without brackets. Each level of brackets may hold two.
const DEEPEST_FORMS: usize = 2 * DEEPEST_BRACKETS;
/// No tree is taller. The longest chain of `.f()` fits inside the deepest brackets.
const TALLEST_TREE: usize = 2 * LONGEST_CHAIN + DEEPEST_FORMS + DEEPEST_BRACKETS;

/// What can be repeated in a chain, loosest first.
#[derive(Clone, Copy)]
enum Link {
    ElseIf,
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

const LINKS: usize = Link::Field as usize + 1;

/// One pair of brackets, and the item (statement, field or argument) being read in it.
#[derive(Default)]
struct Frame {
    is_brace: bool,
    outer_forms: usize,
    tallest_item: usize,
    item: Item,
}

#[derive(Default)]
struct Item {
    chains: [usize; LINKS],
    longest: [usize; LINKS],
    forms: usize,
    tallest_inner: usize,
}

impl Frame {
    /// No less than the height of the tree for what has been read.
    fn height(&self) -> usize {
        let Item { longest, forms, tallest_inner, .. } = &self.item;
        self.tallest_item.max(longest[1..].iter().sum::<usize>() + forms + tallest_inner)
    }

    fn end_item(&mut self) {
        self.tallest_item = self.height();
        self.item = Item::default();
    }

    fn link(&mut self, link: Link) -> Fallible<()> {
        let (level, item) = (link as usize, &mut self.item);
        item.chains[level] += 1;
        item.longest[level] = item.longest[level].max(item.chains[level]);
        if level < Link::Call as usize {
            item.chains[level + 1..].fill(0);
        }
        if item.chains[level] > LONGEST_CHAIN { Err(too_long(link)) } else { Ok(()) }
    }

    fn form(&mut self) -> Fallible<()> {
        self.item.forms += 1;
        if self.outer_forms + self.item.forms > DEEPEST_FORMS { Err(too_deep()) } else { Ok(()) }
    }
}

/// Checks some tokens whose brackets match.
pub(super) fn check(layout: &Layout, range: Range<usize>) -> Fallible<()> {
    if range.len() <= DEEPEST_BRACKETS {
        return Ok(());
    }
    let mut outer = Vec::new();
    let mut frame = Frame::default();
    let mut last: Option<usize> = None;
    for index in range.filter(|&index| !layout.tokens[index].is_trivia()) {
        if last.is_some_and(|last| frame.is_brace && last + 1 < index && !layout.joins(last, index))
        {
            frame.end_item();
            last = None;
        }
        step(layout, last, index, &mut frame, &mut outer).map_err(|f| f.at(layout.span(index)))?;
        if frame.height() > TALLEST_TREE {
            return Err(too_deep().at(layout.span(index)));
        }
        last = Some(index);
    }
    Ok(())
}

fn step(
    layout: &Layout,
    last: Option<usize>,
    index: usize,
    frame: &mut Frame,
    outer: &mut Vec<Frame>,
) -> Fallible<()> {
    let word = layout.word(index);
    let after_value = last.is_some_and(|last| {
        matches!(
            layout.tokens[last].kind,
            Kind::Name | Kind::Number | Kind::Dice | Kind::Text | Kind::Close
        ) || matches!(layout.word(last), "true" | "false" | "none")
    });
    match (layout.tokens[index].kind, word) {
        (kind @ (Kind::Open | Kind::HoleOpen), _) => {
            if after_value && word != "{" {
                frame.link(Link::Call)?;
            }
            if outer.len() >= DEEPEST_BRACKETS {
                return Err(error("too-deep", "Brackets are nested more than 200 deep here.")
                    .help("Give the inner parts names with `let`, and use those."));
            }
            let outer_forms = frame.outer_forms + frame.item.forms;
            let is_brace = kind == Kind::Open && word == "{";
            outer.push(std::mem::replace(
                frame,
                Frame { is_brace, outer_forms, ..Frame::default() },
            ));
        }
        (Kind::Close | Kind::HoleClose, _) => {
            let height = frame.height() + 1;
            *frame = outer.pop().unwrap_or_default();
            frame.item.tallest_inner = frame.item.tallest_inner.max(height);
        }
        (Kind::Mark, "," | ";") => frame.end_item(),
        (Kind::Keyword, "if") if last.is_some_and(|last| layout.word(last) == "else") => {
            frame.link(Link::ElseIf)?;
        }
        (Kind::Keyword, "fn" | "if" | "match") | (Kind::Name, "rigged" | "within") => {
            frame.form()?
        }
        (Kind::Mark | Kind::Keyword, _) => {
            if let Some(link) = link(word, after_value) {
                frame.link(link)?;
            }
        }
        _ => {}
    }
    Ok(())
}

fn link(word: &str, after_value: bool) -> Option<Link> {
    Some(match word {
        "or" => Link::Or,
        "and" => Link::And,
        "not" => Link::Not,
        "==" | "!=" | "<" | "<=" | ">" | ">=" | "in" | ".." => Link::Compare,
        "+" | "-" | "–" | "−" if after_value => Link::Sum,
        "*" | "×" | "/" | "div" | "mod" | "of" => Link::Product,
        "+" | "-" | "–" | "−" | "^" => Link::Power,
        "with" => Link::Call,
        "." => Link::Field,
        _ => return None,
    })
}

fn too_long(link: Link) -> Box<Fault> {
    let (what, help) = match link {
        Link::ElseIf => ("`else if`", "Use a `table` or a `match` instead."),
        Link::Call | Link::Field => ("calls and fields", "Split it up with `let`, or use a loop."),
        _ => ("operators", "Split it up with `let`, or put the values in a list."),
    };
    error("chain-too-long", format!("This chain of {what} is more than 1,000 long.")).help(help)
}

pub(super) fn too_deep() -> Box<Fault> {
    error("too-deep", "This code is nested too deep to read.")
        .help("Give the inner parts names with `let`, and use those.")
}
