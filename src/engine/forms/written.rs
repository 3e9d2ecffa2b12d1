//! A field's value as a script spells it, in the pieces that a form has boxes for.

use serde::{Deserialize, Serialize};

use crate::diagnostic::{Fallible, FileId, error};
use crate::display::field_name;
use crate::syntax::ast::{Expr, ExprKind};
use crate::syntax::{TokenKind, parse_expression, quote, tokens};

/// Rulebooks print this many numbers, or more, with slashes between them.
const SLASHED: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Written {
    /// Anything else, such as `12`, `2d4`, `Cold` or a function.
    Code(String),
    Text(String),
    List(Vec<Written>),
    Record(Vec<(String, Written)>),
}

fn has_comment(code: &str) -> bool {
    tokens(code).iter().any(|token| matches!(token.kind, TokenKind::Comment | TokenKind::Doc))
}

impl Written {
    /// A value with a comment inside stays code, since writing it afresh would lose the comment.
    pub fn read(expr: &Expr, text: &str) -> Written {
        let code = &text[expr.span.range()];
        let pieces = match &expr.kind {
            _ if has_comment(code) => None,
            ExprKind::List(items) => {
                Some(Written::List(items.iter().map(|item| Written::read(item, text)).collect()))
            }
            ExprKind::Record(fields) => (fields.iter())
                .map(|(key, value)| Some((key.plain_text()?.into(), Written::read(value, text))))
                .collect::<Option<_>>()
                .map(Written::Record),
            _ => expr.plain_text().map(|plain| Written::Text(plain.into())),
        };
        pieces.unwrap_or_else(|| Written::Code(code.into()))
    }

    /// Code that is one value and no more, so that it cannot spill into the lines around it.
    pub fn code(&self) -> Fallible<String> {
        Ok(match self {
            Written::Code(code) => {
                let code = code.trim();
                let expr = parse_expression(FileId::default(), code)?;
                if expr.span.range() != (0..code.len()) {
                    return Err(error("bad-field", format!("`{code}` is more than a value."))
                        .help("Write comments in the script itself."));
                }
                code.into()
            }
            Written::Text(text) => quote(text),
            Written::List(items) => {
                let items = items.iter().map(Written::code).collect::<Fallible<Vec<_>>>()?;
                let is_whole = |item: &String| item.bytes().all(|byte| byte.is_ascii_digit());
                if items.len() >= SLASHED && items.iter().all(is_whole) {
                    items.join("/")
                } else {
                    format!("[{}]", items.join(", "))
                }
            }
            Written::Record(fields) if fields.is_empty() => "{}".into(),
            Written::Record(fields) => {
                let field = |(key, value): &(String, Written)| {
                    Ok(format!("{}: {}", field_name(key), value.code()?))
                };
                let fields = fields.iter().map(field).collect::<Fallible<Vec<_>>>()?;
                format!("{{ {} }}", fields.join(", "))
            }
        })
    }
}
