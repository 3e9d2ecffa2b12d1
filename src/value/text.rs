//! Shared text that knows its length in characters.

use std::rc::Rc;

use crate::diagnostic::Fallible;
use crate::limits::{VALUE_SIZE, too_large};

/// Equal at once when two texts are the same allocation, as all uses of one literal are.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Text(Rc<Content>);

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Content {
    string: String,
    length: usize,
}

impl Text {
    pub fn new(string: String) -> Fallible<Text> {
        let length = string.chars().count();
        if length > VALUE_SIZE {
            return Err(too_large());
        }
        Ok(Text(Rc::new(Content { string, length })))
    }

    /// The number of characters.
    pub fn length(&self) -> usize {
        self.0.length
    }

    pub fn append(&mut self, other: &Text) -> Fallible<()> {
        if self.length() + other.length() > VALUE_SIZE {
            return Err(too_large());
        }
        let content = Rc::make_mut(&mut self.0);
        content.string.push_str(other);
        content.length += other.length();
        Ok(())
    }

    #[inline(always)]
    pub fn is(&self, other: &Text) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    pub fn is_shared(&self) -> bool {
        Rc::strong_count(&self.0) > 1
    }
}

/// For names and literals, whose length the limit on a file bounds already.
impl From<&str> for Text {
    fn from(text: &str) -> Text {
        Text(Rc::new(Content { string: text.into(), length: text.chars().count() }))
    }
}

impl std::ops::Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0.string
    }
}

impl std::fmt::Display for Text {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self)
    }
}
