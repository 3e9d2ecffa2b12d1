//! Rules in plain words. Players do not read code, so what cannot be put simply is told by its
//! `##` text, and the designer is warned where that is missing.

use super::gather::Editor;
use super::{Phrase, Piece, words};
use crate::diagnostic::{Span, warning};
use crate::program::{Builtin, CodeId, Constant, Expr, ExprKind, Slot};
use crate::syntax::InnerDocs;
use crate::syntax::ast::BinaryOp;
use crate::value::Roll;

/// Anything longer is no help to a player.
const MOST_PIECES: usize = 400;

impl Editor<'_, '_> {
    /// The `##` text above a line inside a declaration.
    pub fn doc_above(&mut self, span: Span) -> String {
        let text = &self.program.sources.get(span.file).text;
        let docs =
            self.inner_docs.entry(span.file).or_insert_with(|| InnerDocs::new(span.file, text));
        let doc = docs.above_line(span.range().start);
        self.for_players(&doc, span)
    }

    /// A text without the sentences in which a library speaks to script writers, which are those
    /// with `code`. A designer's own text is never changed.
    pub fn for_players(&self, doc: &str, declared_at: Span) -> String {
        if !doc.contains('`') || !self.program.sources.is_library(declared_at) {
            return doc.into();
        }
        let (mut kept, mut start, mut in_code) = (String::new(), 0, false);
        for (at, c) in doc.char_indices() {
            in_code ^= c == '`';
            let end = at + c.len_utf8();
            let ends_sentence = c == '.' && !in_code && doc[end..].starts_with([' ', '\n']);
            if ends_sentence || end == doc.len() {
                kept.extend(Some(&doc[start..end]).filter(|sentence| !sentence.contains('`')));
                start = end;
            }
        }
        kept.trim().into()
    }

    /// The phrase, or if part of it is untold, the `##` text above the line that gives it.
    pub fn or_its_text(&mut self, phrase: Phrase, line: Span) -> Phrase {
        if !is_untold(&phrase) {
            return phrase;
        }
        match self.doc_above(line) {
            doc if doc.is_empty() => vec![Piece::Untold],
            doc => vec![Piece::Prose(doc)],
        }
    }

    /// Warns that players will not learn what this code does.
    pub fn note_untold(&mut self, what: &str, span: Span, place: &str) {
        if self.program.sources.is_library(span) || !self.warned_at.insert(span) {
            return;
        }
        let message = format!("The book cannot tell players what {what} does, since it is code.");
        let help = format!("Say it in words, on a line that starts with `##` above {place}.");
        self.warnings.push(*warning("untold", message).at(span).help(help));
    }

    /// A declared function is told by its own `##` text.
    pub fn tell_function(&self, code: CodeId) -> Phrase {
        let code = &self.program[code];
        let named = self.functions.get(code.name.as_str());
        let doc = named.map(|named| self.for_players(&named.doc, named.span));
        vec![doc.filter(|doc| !doc.is_empty()).map_or(Piece::Untold, Piece::Prose)]
    }

    pub fn tell_roll(&self, roll: &Roll) -> Phrase {
        match roll {
            Roll::Code(closure) => self.tell(&self.program[closure.code].body),
            Roll::Fixed(value) => words(self.machine.brief(value)),
            Roll::Applied(..) => vec![Piece::Untold],
            Roll::Joined(op, sides, _) => {
                let side = |at: usize| {
                    let inner = match &*sides[at] {
                        Roll::Code(closure) => operator_of(&self.program[closure.code].body),
                        Roll::Joined(inner, ..) => Some(*inner),
                        Roll::Fixed(_) | Roll::Applied(..) => None,
                    };
                    bracketed(self.tell_roll(&sides[at]), inner, *op, at)
                };
                [side(0), words(operator(*op)), side(1)].concat()
            }
        }
    }

    /// An expression as a player would say it. Its dice stay dice, for the players to roll.
    pub fn tell(&self, expr: &Expr) -> Phrase {
        let phrase = self.tell_freely(expr);
        if phrase.len() > MOST_PIECES { vec![Piece::Untold] } else { phrase }
    }

    fn tell_freely(&self, expr: &Expr) -> Phrase {
        let program = self.program;
        let source = program.sources.text(expr.span);
        match &expr.kind {
            ExprKind::None => words("–"),
            ExprKind::Int(n) => words(n.to_string()),
            ExprKind::Constant(Constant::Text(text)) => words(&program[*text]),
            ExprKind::Constant(Constant::Member(member)) => words(program.member_name(*member)),
            ExprKind::Constant(Constant::Bool(truth)) => words(if *truth { "yes" } else { "no" }),
            ExprKind::Constant(Constant::Number(_) | Constant::Formula(_)) => words(source),
            ExprKind::Constant(Constant::Function(code)) => match self.table_link(*code) {
                Some(link) => vec![link],
                None => self.tell_function(*code),
            },
            ExprKind::Local(_) | ExprKind::Take(_) | ExprKind::Global(_) | ExprKind::Option(_) => {
                words(source.replace('_', " ").trim())
            }
            ExprKind::Field(owner, field) => {
                let name = self.label(program[*field].trim_start_matches('_'));
                match owner.kind {
                    ExprKind::Local(_) | ExprKind::Take(_) => words(name),
                    _ => [self.tell(owner), words(format!("’s {name}"))].concat(),
                }
            }
            ExprKind::Dice(_) if !source.contains(['(', '[']) => words(source),
            ExprKind::Dice(term) if term.modifiers.is_empty() && !source.ends_with([')', ']']) => {
                let die = source.rfind(['d', 'D']).map_or("", |at| &source[at..]);
                [words("("), self.tell(&term.count), words(format!("){die}"))].concat()
            }
            ExprKind::Interpolate(pieces) => {
                // An instruction to roll must not run into the words around it.
                let tell = |piece: &Expr| match piece.kind {
                    ExprKind::Call(code, _)
                        if pieces.len() > 1 && self.table_link(code).is_some() =>
                    {
                        [words("("), self.tell(piece), words(")")].concat()
                    }
                    _ => self.tell(piece),
                };
                pieces.iter().flat_map(|(piece, _)| tell(piece)).collect()
            }
            ExprKind::List(items) => self.tell_items(items, "and"),
            ExprKind::Record(shape, values) => {
                let fields = program[*shape].iter().zip(values).map(|(name, value)| {
                    [words(format!("{}: ", program[*name].replace('_', " "))), self.tell(value)]
                        .concat()
                });
                fields.collect::<Vec<_>>().join(&Piece::Text(", ".into()))
            }
            ExprKind::Reroll(inner) | ExprKind::Check(inner, _) => self.tell(inner),
            ExprKind::Block(steps) if steps.len() == 1 => self.tell(&steps[0]),
            ExprKind::Roll(code) => self.tell(&program[*code].body),
            ExprKind::Negate(inner) => {
                let told = bracketed(self.tell(inner), operator_of(inner), BinaryOp::Subtract, 1);
                [words("-"), told].concat()
            }
            ExprKind::Binary(op, sides) => {
                let side =
                    |at: usize| bracketed(self.tell(&sides[at]), operator_of(&sides[at]), *op, at);
                let rounding =
                    if *op == BinaryOp::Div { words(" (rounded down)") } else { Vec::new() };
                [side(0), words(operator(*op)), side(1), rounding].concat()
            }
            ExprKind::If(branches, otherwise) => {
                let branch = |[condition, value]: &[Expr; 2]| {
                    [self.tell(value), words(" if "), self.tell(condition), words("; ")].concat()
                };
                let told = branches.iter().flat_map(branch).collect();
                [told, words("otherwise "), self.tell(otherwise)].concat()
            }
            ExprKind::Call(code, args) => match (self.table_link(*code), &args[..]) {
                (Some(link), []) => vec![Piece::Text("roll on ".into()), link],
                (Some(link), [(_, key)]) => {
                    [words("look up "), self.tell(key), words(" on "), vec![link]].concat()
                }
                (None, []) => self.tell_function(*code),
                _ => vec![Piece::Untold],
            },
            ExprKind::Builtin(builtin, args) => self.tell_builtin(*builtin, args),
            _ => vec![self.look_up(source).unwrap_or(Piece::Untold)],
        }
    }

    fn tell_builtin(&self, builtin: Builtin, args: &[(Slot, Expr)]) -> Phrase {
        match (builtin, args) {
            (Builtin::Pick, [(_, Expr { kind: ExprKind::List(items), .. })]) => {
                [self.tell_items(items, "or"), words(", at random")].concat()
            }
            (Builtin::Repeat, [(0, count), (_, item)]) => {
                [self.tell(item), words(", "), self.tell(count), words(" times")].concat()
            }
            (Builtin::Floor, [(_, number)]) => {
                [self.tell(number), words(" (rounded down)")].concat()
            }
            (Builtin::Ceil, [(_, number)]) => [self.tell(number), words(" (rounded up)")].concat(),
            (Builtin::Round, [(_, number)]) => [self.tell(number), words(" (rounded)")].concat(),
            (Builtin::Min | Builtin::Max, [(_, one), (_, other)]) => {
                let which =
                    if builtin == Builtin::Min { "the lower of " } else { "the higher of " };
                [words(which), self.tell(one), words(" and "), self.tell(other)].concat()
            }
            _ => vec![Piece::Untold],
        }
    }

    fn tell_items(&self, items: &[Expr], last: &str) -> Phrase {
        let Some((final_item, others)) = items.split_last() else { return words("–") };
        let mut told = others
            .iter()
            .map(|item| self.tell(item))
            .collect::<Vec<_>>()
            .join(&Piece::Text(", ".into()));
        told.extend((!others.is_empty()).then(|| Piece::Text(format!(" {last} "))));
        [told, self.tell(final_item)].concat()
    }

    pub fn table_link(&self, code: CodeId) -> Option<Piece> {
        let (id, title) = self.table_ids.get(&code)?;
        Some(Piece::Link { text: title.clone(), id: id.clone() })
    }

    /// The link for code such as `weapon("Club")`.
    fn look_up(&self, source: &str) -> Option<Piece> {
        let (kind, name) = source.strip_suffix("\")")?.split_once("(\"")?;
        let entry = self.program.find_entry(*self.kinds.get(kind)?, name)?;
        Some(self.entry_link(Some(entry), &self.program[entry].name))
    }
}

pub(super) fn is_untold(phrase: &Phrase) -> bool {
    phrase.contains(&Piece::Untold)
}

fn operator_of(expr: &Expr) -> Option<BinaryOp> {
    if let ExprKind::Binary(op, _) = expr.kind { Some(op) } else { None }
}

/// One side of an operator, in brackets if it would be misread without them.
fn bracketed(side: Phrase, inner: Option<BinaryOp>, outer: BinaryOp, at: usize) -> Phrase {
    let strength = |op: BinaryOp| match op {
        _ if op.is_comparison() => 0,
        BinaryOp::Range => 1,
        BinaryOp::Add | BinaryOp::Subtract => 2,
        BinaryOp::Power => 4,
        _ => 3,
    };
    let is_on_right = at == 1 && outer != BinaryOp::Add;
    let is_weaker = |inner| strength(inner) < strength(outer) + u8::from(is_on_right);
    if inner.is_some_and(is_weaker) { [words("("), side, words(")")].concat() } else { side }
}

fn operator(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => " + ",
        BinaryOp::Subtract => " - ",
        BinaryOp::Multiply => " × ",
        BinaryOp::Divide | BinaryOp::Div => " ÷ ",
        BinaryOp::Mod => " less all multiples of ",
        BinaryOp::Of => " of ",
        BinaryOp::Power => " to the power of ",
        BinaryOp::Range => " to ",
        BinaryOp::Equal => " is ",
        BinaryOp::NotEqual => " is not ",
        BinaryOp::Less => " is under ",
        BinaryOp::AtMost => " is at most ",
        BinaryOp::Greater => " is over ",
        BinaryOp::AtLeast => " is at least ",
        BinaryOp::In => " is in ",
        BinaryOp::NotIn => " is not in ",
    }
}
