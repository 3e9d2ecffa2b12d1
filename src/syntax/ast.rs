//! The spanned tree that the parser builds. It records what was written, not what it means.

use crate::diagnostic::Span;

/// A name, a field name, or the quoted name of an entry, world or test (without its quotes).
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Name {
    pub text: String,
    /// Includes the quotes of a quoted name.
    pub span: Span,
}

/// A name that may stand behind the aliases of used files: `weapon`, `t.talent`. Never empty.
pub(crate) type Path = Vec<Name>;

/// A statement or a declaration. Declarations stand only at the top level of a file.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stmt {
    pub kind: StmtKind,
    /// Without the `##` lines.
    pub span: Span,
    /// The `##` lines just above, without their marks and joined by newlines, or empty.
    pub doc: String,
}

impl Stmt {
    /// Its `text` under its `##` lines.
    pub fn with_doc(&self, text: &str) -> String {
        self.doc.lines().map(|line| format!("## {line}\n")).collect::<String>() + text
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum StmtKind {
    Expr(Expr),
    Let {
        pattern: Pattern,
        ty: Option<Type>,
        value: Expr,
    },
    /// `target = value`, or `target += value` with an operator. The target is a name followed by
    /// any number of fields and indexes.
    Assign {
        target: Expr,
        op: Option<BinaryOp>,
        value: Expr,
    },
    For {
        pattern: Pattern,
        items: Expr,
        body: Block,
    },
    While {
        condition: Expr,
        body: Block,
    },
    Break,
    Continue,
    Return(Option<Expr>),
    Given(Expr),
    Assert {
        condition: Expr,
        message: Option<Expr>,
    },
    /// A declaration at the top level; inside a block, a local function.
    Fn {
        name: Name,
        function: Function,
    },
    Use {
        target: UseTarget,
        alias: Option<Name>,
    },
    Scale {
        name: Name,
        members: Vec<Name>,
    },
    Letter {
        name: Name,
        value: Expr,
    },
    Table {
        name: Name,
        mode: TableMode,
        rows: Vec<Row>,
    },
    Kind {
        name: Name,
        like: Option<Path>,
        body: KindBody,
    },
    Extend {
        kind: Path,
        body: KindBody,
    },
    Entry {
        kind: Path,
        name: Name,
        like: Option<Name>,
        fields: Vec<FieldValue>,
    },
    Option {
        name: Name,
        value: Expr,
    },
    World {
        name: Name,
        like: Option<Name>,
        lines: Vec<WorldLine>,
    },
    Test {
        name: Name,
        body: Block,
    },
    /// A top-level statement with a syntax error, and the names that it seems to declare.
    Broken(Vec<Name>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum UseTarget {
    Library(Name),
    File(Name),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Pattern {
    Name(Name),
    List(Vec<Pattern>, Span),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Type {
    pub kind: TypeKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum TypeKind {
    Named(Path),
    List(Box<Type>),
    Record(Box<Type>, Box<Type>),
    Optional(Box<Type>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Block {
    pub statements: Vec<Stmt>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Function {
    pub params: Vec<Param>,
    /// The expression after `=>`, or a block.
    pub body: Box<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Param {
    pub name: Name,
    pub ty: Option<Type>,
    pub default: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum TableMode {
    Keyed,
    Roll(Expr),
    /// Each row has one key, a number, which is its weight.
    Weighted,
    /// The rows have no keys, and are all as likely.
    Even,
}

/// A row of a table or an arm of a `match`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Row {
    /// The keys joined by `or`.
    pub keys: Vec<Key>,
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Key {
    pub kind: KeyKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum KeyKind {
    One(KeyValue),
    /// `3..5`, `3-5`, `..-1`, `50..`, `Little..Average`. A written `00` has become 100.
    Range(Option<KeyValue>, Option<KeyValue>),
    Else,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum KeyValue {
    Number(Decimal),
    Text(String),
    Bool(bool),
    None,
    /// A scale member: `Good`, `Effect.Good`, `t.Good`.
    Member(Path),
}

/// A number as written: `digits / 10 ^ places`, with at most 18 places.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Decimal {
    pub digits: i64,
    pub places: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct KindBody {
    pub fields: Vec<FieldDecl>,
    pub rules: Vec<Rule>,
}

/// `name: Type`, `name: Type = default`, or, without a type, the derived `name = value`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FieldDecl {
    pub name: Name,
    pub ty: Option<Type>,
    pub value: Option<Expr>,
    pub doc: String,
}

/// `require condition, "why"` or `advise condition, "why"`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rule {
    pub required: bool,
    pub condition: Expr,
    pub message: Option<Expr>,
}

/// `name: value` or `name += value`, in an entry, a `patch` or a `with`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FieldValue {
    pub name: Name,
    /// The way to one part of the field, as in `skills["Daggers"] += 10`.
    pub path: Vec<Part>,
    pub op: Option<BinaryOp>,
    pub value: Expr,
}

impl FieldValue {
    /// Whether it gives the whole field a new value, without building on the old one.
    pub fn replaces(&self) -> bool {
        self.op.is_none() && self.path.is_empty()
    }
}

/// One step into a value: `.name` or `[index]`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Part {
    Field(Name),
    Index(Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct WorldLine {
    pub kind: WorldLineKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum WorldLineKind {
    Allow(Selection),
    Deny(Selection),
    Patch(Selection, Vec<FieldValue>),
    Set { option: Path, value: Expr },
}

/// The entries that a world's line is about: all of a kind, some by name, or those `where` holds.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Selection {
    pub kind: Path,
    pub names: Vec<Name>,
    pub condition: Option<Expr>,
}

/// An expression. Round brackets leave no node, but they widen the span.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

impl Expr {
    /// The text of a literal that has no `{…}` parts.
    pub fn plain_text(&self) -> Option<&str> {
        let ExprKind::Text(parts) = &self.kind else { return None };
        match &parts[..] {
            [] => Some(""),
            [TextPart::Plain(text)] => Some(text),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ExprKind {
    None,
    Bool(bool),
    /// `56%` is the number 56 with `percent` set.
    Number {
        value: Decimal,
        percent: bool,
    },
    Text(Vec<TextPart>),
    /// Also a formula such as `KIDS5`: only the resolver can tell.
    Name(String),
    /// `[1, 2]`, and `12/25/45/70` too.
    List(Vec<Expr>),
    /// Each key is a text, which may have `{…}` parts if it was quoted.
    Record(Vec<(Expr, Expr)>),
    Dice(Box<Dice>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    Field(Box<Expr>, Name),
    Index(Box<Expr>, Box<Expr>),
    /// `f(a)`. For `x.f(a)` the callee is a [`ExprKind::Field`].
    Call(Box<Expr>, Vec<Arg>),
    With(Box<Expr>, Vec<FieldValue>),
    Fn(Function),
    /// A block, or a lone `return`, `break` or assignment after `=>`.
    Block(Block),
    /// `if`, each `else if`, and the `else`.
    If(Vec<(Expr, Block)>, Option<Block>),
    Match(Box<Expr>, Vec<Row>),
    Rigged(Box<Expr>, Block),
    Within(Box<Expr>, Block),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Arg {
    pub name: Option<Name>,
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum TextPart {
    /// With escapes and the shared indent already dealt with.
    Plain(String),
    Value(Expr, Format),
}

/// What follows the colon in `{x:>+6.1}`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Format {
    pub align: Option<Align>,
    pub width: usize,
    pub sign: bool,
    pub decimals: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Align {
    Left,
    Centre,
    Right,
}

/// A dice term. Its numbers are literals or bracketed expressions.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Dice {
    pub count: Option<Expr>,
    pub sides: Sides<Expr>,
    pub modifiers: Vec<Modifier<Expr>>,
}

impl Dice {
    /// Every number of the term, since any of them may be an expression in brackets.
    pub fn amounts(&self) -> impl Iterator<Item = &Expr> {
        use Modifier::*;
        let sides = if let Sides::Numbered(sides) = &self.sides { Some(sides) } else { None };
        let modifiers = self.modifiers.iter().filter_map(|modifier| match modifier {
            KeepHighest(n) | KeepLowest(n) | DropHighest(n) | DropLowest(n) | Min(n) | Max(n) => {
                Some(n)
            }
            RerollOnce(_, n) | Reroll(_, n) | Count(_, n) => Some(n),
            Explode(_, condition) => condition.as_ref().map(|(_, n)| n),
        });
        self.count.iter().chain(sides).chain(modifiers)
    }
}

/// What a die shows. `N` is a number at whatever stage: written, resolved or worked out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sides<N> {
    /// `d6`, `d(n)`, and `d%` as 100.
    Numbered(N),
    /// `dF`: -1, 0 or 1.
    Fudge,
    /// `d66`: two d6 read as tens and units.
    TensAndUnits,
}

/// A suffix of a dice term. A count that was left out has become 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Modifier<N> {
    KeepHighest(N),
    KeepLowest(N),
    DropHighest(N),
    DropLowest(N),
    /// Without a comparison, on the top face.
    Explode(Explosion, Option<(Compare, N)>),
    RerollOnce(Compare, N),
    Reroll(Compare, N),
    Min(N),
    Max(N),
    Count(Compare, N),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Explosion {
    /// `!`: a new die joins the pool.
    NewDie,
    /// `!!`: the new roll adds to the same die.
    SameDie,
    /// `!o`: one new die, which cannot explode.
    Once,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Compare {
    Equal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

/// An operator that evaluates both of its sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Div,
    Mod,
    Of,
    Power,
    Range,
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    In,
    NotIn,
}

impl BinaryOp {
    pub fn symbol(self) -> &'static str {
        match self {
            BinaryOp::Add => "+",
            BinaryOp::Subtract => "-",
            BinaryOp::Multiply => "*",
            BinaryOp::Divide => "/",
            BinaryOp::Div => "div",
            BinaryOp::Mod => "mod",
            BinaryOp::Of => "of",
            BinaryOp::Power => "^",
            BinaryOp::Range => "..",
            BinaryOp::Equal => "==",
            BinaryOp::NotEqual => "!=",
            BinaryOp::Less => "<",
            BinaryOp::AtMost => "<=",
            BinaryOp::Greater => ">",
            BinaryOp::AtLeast => ">=",
            BinaryOp::In => "in",
            BinaryOp::NotIn => "not in",
        }
    }

    /// Whether the operator gives true or false.
    pub fn is_comparison(self) -> bool {
        use BinaryOp::*;
        matches!(self, Equal | NotEqual | Less | AtMost | Greater | AtLeast | In | NotIn)
    }
}

impl Pattern {
    /// Every name that the pattern binds, in order.
    pub fn names(&self) -> Vec<&Name> {
        match self {
            Pattern::Name(name) => vec![name],
            Pattern::List(items, _) => items.iter().flat_map(Pattern::names).collect(),
        }
    }
}
