//! How deep each line is indented.

use rustc_hash::FxHashMap;

use super::roles::Role;
use crate::syntax::layout::Layout;
use crate::syntax::scan::Kind;

/// An open bracket, or the file itself.
#[derive(Clone, Copy, Default)]
struct Frame {
    /// The depth of a line that starts with the closing bracket.
    outer: usize,
    /// The depth of a line that starts an item.
    inner: usize,
    /// The depth of the line on which the current item started.
    item: usize,
}

pub(super) struct Indenter<'a> {
    layout: &'a Layout<'a>,
    roles: &'a [Role],
    frame: Frame,
    outer_frames: Vec<Frame>,
    /// What a bracket opened now lines up with: the depth of this line, or of the line that opened
    /// a bracket which this one has closed.
    anchor: usize,
    /// The anchor at each keyword, for the blocks that it owns.
    keywords: FxHashMap<usize, usize>,
}

impl<'a> Indenter<'a> {
    pub fn new(layout: &'a Layout, roles: &'a [Role]) -> Indenter<'a> {
        Indenter {
            layout,
            roles,
            frame: Frame::default(),
            outer_frames: Vec::new(),
            anchor: 0,
            keywords: FxHashMap::default(),
        }
    }

    /// The depth of a comment that stands alone, above the token `next`.
    pub fn comment(&self, next: Option<usize>) -> usize {
        next.filter(|&next| self.layout.kind(next) != Some(Kind::Close))
            .map_or(self.frame.inner, |next| self.depth(next))
    }

    /// The depth of the line that starts with this token.
    pub fn start_line(&mut self, index: usize) -> usize {
        self.anchor = self.depth(index);
        self.anchor
    }

    fn depth(&self, index: usize) -> usize {
        let word = self.layout.word(index);
        if self.layout.kind(index) == Some(Kind::Close) {
            return self.frame.outer;
        }
        if self.roles[index].starts_item || matches!(word, "," | ";") {
            return self.frame.inner;
        }
        let last = self.layout.code_before(index);
        let after_closer = last.is_some_and(|last| {
            self.layout.kind(last) == Some(Kind::Close) && self.layout.starts_line(last)
        });
        match self.roles[index].owner.map(|owner| owner as usize) {
            Some(_) if word == "else" && after_closer => self.anchor,
            Some(owner) if word == "else" && self.layout.starts_line(owner) => {
                self.anchor_at(owner)
            }
            _ => self.frame.inner.max(self.frame.item + 1),
        }
    }

    fn anchor_at(&self, keyword: usize) -> usize {
        self.keywords.get(&keyword).copied().unwrap_or(self.anchor)
    }

    /// Takes note of each token of code, in order.
    pub fn pass(&mut self, index: usize) {
        let role = self.roles[index];
        if role.starts_item {
            self.frame.item = self.anchor;
        }
        match self.layout.kind(index) {
            Some(Kind::Keyword) => {
                self.keywords.insert(index, self.anchor);
            }
            Some(Kind::Open) => {
                let outer = role.owner.map_or(self.anchor, |owner| self.anchor_at(owner as usize));
                let frame = Frame { outer, inner: outer + 1, item: outer };
                self.outer_frames.push(std::mem::replace(&mut self.frame, frame));
            }
            Some(Kind::Close) => {
                self.anchor = self.anchor.min(self.frame.outer);
                self.frame = self.outer_frames.pop().unwrap_or_default();
            }
            _ => {}
        }
    }
}
