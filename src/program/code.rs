//! Code: functions, expressions and types.

use std::sync::Arc;

use super::{
    Builtin, CodeId, FormulaId, GlobalId, KindId, Member, OptionId, ScaleId, ShapeId, Symbol,
};
use crate::diagnostic::{Fault, Span, error};
use crate::number::Number;
use crate::syntax::ast::{BinaryOp, Format, Modifier, Sides};

/// A local's place in the frame of its function. No two locals of a function share one.
pub(crate) type Slot = usize;

/// Anything that runs in a frame of its own. Parameters take the first slots.
///
/// An expression that may become a Roll is a `Code` that numbers its slots as the function around
/// it does. So its body can also be evaluated in place, in that function's frame.
#[derive(Clone, Debug, Default)]
pub(crate) struct Code {
    /// Empty for an anonymous function, a Roll or a script.
    pub name: String,
    pub role: Role,
    /// A helper that users cannot name, and that `explain` does not mention.
    pub is_private: bool,
    /// The function or the expression as written.
    pub span: Span,
    pub params: Vec<Param>,
    /// For each local copied when the closure is made: its slot outside, and its slot inside.
    /// The code of a field, a rule or a `where` captures only its entry, in slot 0.
    pub captures: Vec<(Slot, Slot)>,
    /// What each of those locals is called, so that a campaign can store it.
    pub capture_names: Vec<Captured>,
    /// Where a local function finds itself, so that it can recur.
    pub own_slot: Option<Slot>,
    pub frame_size: usize,
    /// Begins with an [`ExprKind::Default`] for each parameter that has one.
    pub body: Expr,
    /// An assignment to an outer name, `return` or `break`: it stops this from being a Roll.
    pub escape: Option<Span>,
}

impl Code {
    /// The dice that a table rolls if it is given no key.
    pub fn table_dice(&self) -> Option<&Expr> {
        let subject = &self.table_rows()?.subject;
        let steps = if let ExprKind::Block(steps) = &self.body.kind { &steps[..] } else { &[] };
        let default = steps.iter().find_map(|step| {
            if let ExprKind::Default(_, dice) = &step.kind { Some(&**dice) } else { None }
        });
        default.or(matches!(subject.kind, ExprKind::Weighted(_)).then_some(subject))
    }

    /// The rows of a table.
    pub fn table_rows(&self) -> Option<&Match> {
        let last = match &self.body.kind {
            ExprKind::Block(statements) => statements.last()?,
            _ => &self.body,
        };
        match &last.kind {
            ExprKind::Match(lookup) if self.role == Role::Table => Some(lookup),
            _ => None,
        }
    }
}

/// The fault of giving `usual` anything but the name of an option.
pub(crate) fn usual_without_option() -> Box<Fault> {
    error("bad-usual", "`usual` takes the name of an option, written in its brackets.")
        .help("Write it as in `set crit_on = usual(crit_on) - 1`. To build on a field, write `+=`.")
}

/// A local's name, and where it is declared.
#[derive(Clone, Debug, Default)]
pub(crate) struct Captured {
    pub name: Arc<str>,
    pub span: Span,
}

impl Captured {
    /// The name under which the code of a field or a rule holds its entry. No script can write it.
    /// Campaign files have it, and the next one too.
    pub const ENTRY: &str = "the entry";
    /// The same, followed by the field that the code is for.
    pub const ENTRY_OF: &str = "the entry of ";

    pub fn is_entry(&self) -> bool {
        self.name.starts_with(Captured::ENTRY)
    }
}

/// The fault of making a Roll from code that has an [`Code::escape`].
pub(crate) fn roll_escapes(escape: Span) -> Box<Fault> {
    error(
        "roll-escapes",
        "A Roll runs later, so it cannot assign an outer name, `return` or `break`.",
    )
    .at(escape)
    .help("Move this code into a function that works on names of its own, and call that.")
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    Function,
    Table,
    /// The statements of a file. Its top-level `let`s belong to it.
    Script,
    /// A test, a field, an option, a Roll.
    #[default]
    Expression,
}

#[derive(Clone, Debug)]
pub(crate) struct Param {
    pub name: Symbol,
    pub ty: Type,
    pub has_default: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Type {
    #[default]
    Any,
    Number,
    Bool,
    Text,
    Fn,
    Formula,
    /// Never inside another type: `Roll?` is a `Roll` too.
    Roll,
    Scale(ScaleId),
    Kind(KindId),
    List(Box<Type>),
    Record(Box<Type>, Box<Type>),
    Optional(Box<Type>),
}

impl Type {
    /// Whether a value of this type can hold entries that follow the world in force.
    pub fn has_references(&self) -> bool {
        match self {
            Type::Kind(_) => true,
            Type::List(item) | Type::Record(_, item) | Type::Optional(item) => {
                item.has_references()
            }
            _ => false,
        }
    }

    /// Whether it is `Fn` or `Fn?`.
    pub fn is_function(&self) -> bool {
        match self {
            Type::Optional(inner) => inner.is_function(),
            _ => *self == Type::Fn,
        }
    }

    pub fn may_be_callable(&self) -> bool {
        match self {
            Type::Any | Type::Fn | Type::Formula => true,
            Type::Optional(inner) => inner.may_be_callable(),
            _ => false,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

/// Statements are expressions that give `none`. Children are evaluated in the order shown.
#[derive(Clone, Debug, Default)]
#[repr(u8)]
pub(crate) enum ExprKind {
    #[default]
    None,
    Int(i64),
    Local(Slot),
    /// A `Local` that is not read again before it is assigned, so its value may be moved out.
    Take(Slot),
    Constant(Constant),
    Global(GlobalId),
    /// A global in the place of a callee: `none` while its own value is being worked out.
    GlobalIfReady(GlobalId),
    Option(OptionId),
    /// `usual(option)`: the option without the world that this code belongs to.
    Usual(OptionId),
    Interpolate(Vec<(Expr, Format)>),
    List(Vec<Expr>),
    Record(ShapeId, Vec<Expr>),
    /// A record with a key that has `{…}` parts: key, value, key, value.
    KeyedRecord(Vec<Expr>),

    Dice(Box<DiceTerm>),
    /// `pool(…)`: the kept dice, highest first.
    Pool(Box<DiceTerm>),
    /// The row of a weighted table, from 1.
    Weighted(Vec<Number>),
    /// Makes a Roll, without rolling it.
    Roll(CodeId),
    /// Rolls the Roll that a `Local` or a `Global` holds.
    Reroll(Box<Expr>),

    Negate(Box<Expr>),
    Not(Box<Expr>),
    And(Box<[Expr; 2]>),
    Or(Box<[Expr; 2]>),
    Binary(BinaryOp, Box<[Expr; 2]>),
    /// Reading an entry's Roll field rolls it.
    Field(Box<Expr>, Symbol),
    Index(Box<[Expr; 2]>),
    With(Box<Expr>, Vec<Change>),
    /// Checks a value against a type, looking up texts given for a kind.
    Check(Box<Expr>, Box<Expected>),

    /// Makes an anonymous or local function.
    Closure(CodeId),
    /// A call of a declared function or table. Each argument names its parameter's slot, and is
    /// already wrapped in `Check` or `Roll` as that parameter requires.
    Call(CodeId, Vec<(Slot, Expr)>),
    /// The same for a built-in. A variadic one takes any number of slots.
    Builtin(Builtin, Vec<(Slot, Expr)>),
    /// A call whose callee is known only when it runs.
    Apply(Box<Apply>),
    /// Gives a parameter its default if the caller left it out.
    Default(Slot, Box<Expr>),

    Block(Vec<Expr>),
    /// Conditions with their branches, and the `else`.
    If(Vec<[Expr; 2]>, Box<Expr>),
    /// A `match`, or the body of a table.
    Match(Box<Match>),
    /// `let x = …` and `x = …`.
    Assign(Slot, Box<Expr>),
    /// `x += …`, whose right side does not assign `x`.
    Update(Slot, BinaryOp, Box<Expr>),
    /// `let [a, b] = …`.
    Unpack(Box<Pattern>, Box<Expr>),
    /// `x.field[index] = …`.
    Store(Box<Store>),
    /// The line of a top-level `let` that is a global: computes it unless that is done.
    Define(GlobalId),
    /// The items and the body.
    For(Box<Pattern>, Box<[Expr; 2]>),
    /// The condition and the body.
    While(Box<[Expr; 2]>),
    Break,
    Continue,
    Return(Box<Expr>),
    Given(Box<Expr>),
    /// The condition, and the message, which is `None` or evaluated only on failure.
    Assert(Box<[Expr; 2]>),
    /// The faces and the body.
    Rigged(Box<[Expr; 2]>),
    /// The world's name and the body.
    Within(Box<[Expr; 2]>),
}

/// A value that is known before anything runs.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Constant {
    Bool(bool),
    Number(Number),
    Text(Symbol),
    Member(Member),
    Scale(ScaleId),
    Kind(KindId),
    Function(CodeId),
    Builtin(Builtin),
    Formula(FormulaId),
}

/// A dice term. Its count, sides and modifiers are evaluated in that order, before any die rolls.
#[derive(Clone, Debug)]
pub(crate) struct DiceTerm {
    pub count: Expr,
    pub sides: Sides<Expr>,
    pub modifiers: Vec<Modifier<Expr>>,
}

/// A type, and the name of the parameter or `let` that asks for it.
#[derive(Clone, Debug)]
pub(crate) struct Expected {
    pub ty: Type,
    pub name: Symbol,
}

#[derive(Clone, Debug)]
pub(crate) enum Pattern {
    Slot(Slot),
    List(Vec<Pattern>, Span),
}

/// One field of a `with`. The value waits if the field turns out to be a Roll.
#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub field: Symbol,
    pub span: Span,
    pub op: Option<BinaryOp>,
    pub value: CodeId,
}

/// An assignment to part of a local. The indexes are evaluated first, then the value, which waits
/// if it goes into a Roll field.
#[derive(Clone, Debug)]
pub(crate) struct Store {
    pub slot: Slot,
    pub path: Vec<Access>,
    pub op: Option<BinaryOp>,
    pub value: CodeId,
}

#[derive(Clone, Debug)]
pub(crate) enum Access {
    Field(Symbol, Span),
    Index(Expr),
}

#[derive(Clone, Debug)]
pub(crate) struct Apply {
    /// What the callee's name may mean, innermost first. The first callable one is called.
    pub candidates: Vec<Expr>,
    /// For `x.f(…)`: `x` is the first argument, and its own field `f` beats the candidates.
    pub method: Option<Method>,
    pub args: Vec<Arg>,
}

#[derive(Clone, Debug)]
pub(crate) struct Method {
    pub name: Symbol,
    pub span: Span,
    /// Whether what stands before the dot is a name or a field.
    pub on_place: bool,
    /// Whether the name means a function that beats a field which a library has gained.
    pub beats_later_field: bool,
}

/// An argument that waits if the function called turns out to take a Roll there.
#[derive(Clone, Debug)]
pub(crate) struct Arg {
    pub name: Option<(Symbol, Span)>,
    pub value: CodeId,
}

#[derive(Clone, Debug)]
pub(crate) struct Match {
    pub subject: Expr,
    pub rows: Vec<Row>,
    /// The table's name, or `None` for a `match`.
    pub table: Option<Symbol>,
    /// What follows a table's `roll`.
    pub roll: Option<CodeId>,
    /// For a table with many rows: each number key's low end and row, sorted.
    pub by_low_end: Vec<(Number, usize)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub keys: Vec<(Key, Span)>,
    pub value: Expr,
}

/// Ranges include both ends. A single number or member is a range of one.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Key {
    Numbers(Option<Number>, Option<Number>),
    Members(Member, Member),
    Text(Symbol),
    Bool(bool),
    None,
    Else,
}
