//! The texts that have been read, and places in them.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

/// A text's position in [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct FileId(pub u32);

/// A run of bytes in one decoded text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// Offsets fit in 32 bits because a file is at most 16 MB.
    pub fn new(file: FileId, start: usize, end: usize) -> Span {
        Span { file, start: start as u32, end: end as u32 }
    }

    /// From the start of this span to the end of `other`.
    pub fn to(self, other: Span) -> Span {
        Span { end: other.end, ..self }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn contains(self, other: Span) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }
}

/// One decoded text: a file, a line typed at the REPL, or code from the command line.
#[derive(Debug)]
pub(crate) struct Source {
    /// The path as the user would type it, or a word in angle brackets such as `<code>`.
    pub name: String,
    pub text: Cow<'static, str>,
    /// Part of a library that ships with the engine. Faults here are shown at the user's call.
    pub is_library: bool,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    pub fn new(name: &str, text: impl Into<Cow<'static, str>>, is_library: bool) -> Source {
        Source { name: name.into(), text: text.into(), is_library, line_starts: OnceLock::new() }
    }

    /// The line and the column of a byte offset. Both count from 1, the column in characters.
    pub fn line_and_column(&self, offset: usize) -> (usize, usize) {
        let starts = self.line_starts.get_or_init(|| {
            std::iter::once(0).chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        let before = self.text.get(starts[line - 1]..offset).unwrap_or_default();
        (line, before.chars().count() + 1)
    }
}

/// Every text read so far. Cloning shares the texts.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sources(Vec<Arc<Source>>);

impl Sources {
    pub fn add(&mut self, source: Source) -> FileId {
        self.0.push(Arc::new(source));
        FileId(self.0.len() as u32 - 1)
    }

    /// The id that the next text will get.
    pub fn next_file(&self) -> FileId {
        FileId(self.0.len() as u32)
    }

    pub fn get(&self, file: FileId) -> &Arc<Source> {
        &self.0[file.0 as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileId, &Arc<Source>)> {
        (0..).map(FileId).zip(&self.0)
    }

    /// The text that a span covers.
    pub fn text(&self, span: Span) -> &str {
        self.get(span.file).text.get(span.range()).unwrap_or_default()
    }

    /// Where `word` stands in quotes inside a span, with those quotes.
    pub fn find_quoted(&self, span: Span, word: &str) -> Option<Span> {
        let text = self.text(span);
        let is_quote = |c: &char| "\"'“”‘’".contains(*c);
        text.match_indices(word).find_map(|(at, _)| {
            let open = text[..at].chars().next_back().filter(is_quote)?.len_utf8();
            let close = text[at + word.len()..].chars().next().filter(is_quote)?.len_utf8();
            let start = span.start as usize + at;
            Some(Span::new(span.file, start - open, start + word.len() + close))
        })
    }

    pub fn is_library(&self, span: Span) -> bool {
        self.get(span.file).is_library
    }
}
