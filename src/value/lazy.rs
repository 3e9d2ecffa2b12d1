//! Values that the exact solver has not looked into yet. The ids index its own tables.

use super::Exact;
use crate::program::CodeId;

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) enum Lazy {
    /// A rolled number that nothing has read. Only one local holds it.
    Unseen(usize),
    /// A rolled field that nothing has read. It may be copied: a reading starts the solver again.
    Unread {
        site: usize,
    },
    List(LazyList),
    /// A card or a die of which only the class is known, or something worked out from one.
    Alike(AlikeId),
    /// A value with lazy lists inside that nothing outside it shares. It is in one place only.
    Bundle(Exact),
    /// The result of a call that ends a recursive function, with the frame that it starts from.
    Call(CodeId, Vec<Exact>),
}

/// A list of dice or cards that is partly revealed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LazyList {
    pub holding: Holding,
    /// What has been revealed of the dice.
    pub knowledge: KnowledgeId,
    /// How the list is made from the dice.
    pub view: ViewId,
    /// The items are texts, and the value is the text that joins them.
    pub is_joined: bool,
}

/// Which other lazy lists are made from the same dice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Holding {
    /// None is. The list is in one place only, and one reading uses it up.
    Alone,
    /// Those with the same tag in the frames of the calls under way.
    Held(Tag),
    /// Those with the same tag in the [`Lazy::Bundle`] around it.
    Bundled(Tag),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Tag(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct KnowledgeId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ViewId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct AlikeId(pub u32);
