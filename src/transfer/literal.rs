//! Values that a script can write down without computing anything.

use crate::diagnostic::FileId;
use crate::display::{field_name, is_unsafe};
use crate::number::Number;
use crate::syntax::ast::{BinaryOp, Expr, ExprKind};
use crate::syntax::{parse_expression, quote};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Literal {
    /// A number as code.
    Number(String),
    /// Code that has been checked: `true`, `none`, a scale member, dice, a formula.
    Word(String),
    Text(String),
    List(Vec<Literal>),
    Record(Vec<(String, Literal)>),
}

impl Literal {
    /// Exactly this number: in decimals if they end, and else as a fraction.
    pub fn number(number: Number) -> Literal {
        let trimmed = |text: String| text.trim_end_matches('0').trim_end_matches('.').to_string();
        Literal::Number(match number {
            Number::Int(whole) => whole.to_string(),
            Number::Ratio(_, bottom) if 1_000_000_000 % bottom == 0 => {
                trimmed(number.with_decimals(9))
            }
            Number::Ratio(top, bottom) => format!("{top} / {bottom}"),
            Number::Approx(x) if x.abs() < 0.1 => trimmed(number.with_decimals(18)),
            Number::Approx(x) => x.to_string(),
        })
    }

    pub fn none() -> Literal {
        Literal::Word("none".into())
    }

    pub fn code(&self) -> String {
        match self {
            Literal::Number(code) | Literal::Word(code) => code.clone(),
            Literal::Text(text) => quoted(text),
            Literal::List(items) => {
                let codes: Vec<String> = items.iter().map(Literal::code).collect();
                if self.is_slashed() { codes.join("/") } else { format!("[{}]", codes.join(", ")) }
            }
            Literal::Record(fields) if fields.is_empty() => "{}".into(),
            Literal::Record(fields) => {
                let key =
                    |key: &str| if key.contains(is_unsafe) { quoted(key) } else { field_name(key) };
                let fields =
                    fields.iter().map(|(name, value)| format!("{}: {}", key(name), value.code()));
                format!("{{ {} }}", fields.collect::<Vec<_>>().join(", "))
            }
        }
    }

    /// Whether it is a list that can be written as `12/25/45/70`.
    pub fn is_slashed(&self) -> bool {
        let is_plain =
            |item: &Literal| matches!(item, Literal::Number(code) if !code.contains('/'));
        matches!(self, Literal::List(items) if items.len() >= 4 && items.iter().all(is_plain))
    }

    /// Reads code that is nothing but a literal. `member` gives the code of a scale member's name.
    pub fn parse(code: &str, member: &impl Fn(&str) -> Option<String>) -> Option<Literal> {
        Literal::of(&parse_expression(FileId::default(), code).ok()?, member)
    }

    /// The number that code such as `0.25` or `1 / 3` stands for.
    pub fn constant(code: &str) -> Option<Number> {
        constant(&parse_expression(FileId::default(), code).ok()?)
    }

    fn of(expr: &Expr, member: &impl Fn(&str) -> Option<String>) -> Option<Literal> {
        let field = |(key, value): &(Expr, Expr)| {
            Some((key.plain_text()?.into(), Literal::of(value, member)?))
        };
        Some(match &expr.kind {
            ExprKind::None => Literal::none(),
            ExprKind::Bool(truth) => Literal::Word(truth.to_string()),
            ExprKind::Text(_) => Literal::Text(expr.plain_text()?.into()),
            ExprKind::Name(_) | ExprKind::Field(..) => Literal::Word(member(&path(expr)?)?),
            ExprKind::List(items) => Literal::List(
                items.iter().map(|item| Literal::of(item, member)).collect::<Option<_>>()?,
            ),
            ExprKind::Record(fields) => {
                Literal::Record(fields.iter().map(field).collect::<Option<_>>()?)
            }
            _ => Literal::number(constant(expr)?),
        })
    }
}

/// A literal for a text, in which nothing is invisible or could drive a terminal.
pub(super) fn quoted(text: &str) -> String {
    let escaped =
        |c: char| if is_unsafe(c) { format!("\\u({:X})", u32::from(c)) } else { c.into() };
    let literal = quote(text);
    if literal.contains(is_unsafe) { literal.chars().map(escaped).collect() } else { literal }
}

fn path(expr: &Expr) -> Option<String> {
    match &expr.kind {
        ExprKind::Name(name) => Some(name.clone()),
        ExprKind::Field(outer, name) => Some(format!("{}.{}", path(outer)?, name.text)),
        _ => None,
    }
}

fn constant(expr: &Expr) -> Option<Number> {
    match &expr.kind {
        ExprKind::Number { value, .. } => Some(Number::from_decimal(*value)),
        ExprKind::Negate(inner) => constant(inner)?.negate().ok(),
        ExprKind::Binary(BinaryOp::Divide, top, bottom) => {
            constant(top)?.divide(constant(bottom)?).ok()
        }
        _ => None,
    }
}
