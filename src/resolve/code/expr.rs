//! Expressions.

use rustc_hash::FxHashMap;

use super::{Resolver, node};
use crate::diagnostic::{Fault, Span, error, warning};
use crate::dice::Term;
use crate::number::Number;
use crate::program::{
    Access, Builtin, Change, Constant, DiceTerm, Expected, Expr, ExprKind, Store, Symbol, Type,
    roll_escapes,
};
use crate::syntax::ast::{self, BinaryOp, Format, Name, TextPart};

impl Resolver<'_> {
    pub(super) fn expr(&mut self, expr: &ast::Expr) -> Expr {
        use ast::ExprKind as Written;
        let kind = match &expr.kind {
            Written::None => ExprKind::None,
            Written::Bool(truth) => ExprKind::Constant(Constant::Bool(*truth)),
            Written::Number { value, .. } => number(Number::from_decimal(*value)),
            Written::Text(parts) => self.text(parts, expr.span),
            Written::Name(text) => self.name(&Name { text: text.clone(), span: expr.span }).kind,
            Written::List(items) => {
                ExprKind::List(items.iter().map(|item| self.expr(item)).collect())
            }
            Written::Record(fields) => self.record(fields),
            Written::Dice(dice) => ExprKind::Dice(self.dice(dice, expr.span)),
            Written::Negate(operand) => match self.expr(operand) {
                Expr { kind: ExprKind::Int(n @ 0..), .. } => ExprKind::Int(-n),
                operand => ExprKind::Negate(Box::new(operand)),
            },
            Written::Not(operand) => ExprKind::Not(Box::new(self.expr(operand))),
            Written::And(left, right) => ExprKind::And(self.both(left, right)),
            Written::Or(left, right) => ExprKind::Or(self.both(left, right)),
            Written::Binary(op, left, right) => self.binary(*op, left, right),
            Written::Field(object, name) => self.field(object, name),
            Written::Index(object, index) => self.index(object, index),
            Written::Call(callee, args) => self.call(callee, args, expr.span),
            Written::With(object, changes) => self.with(object, changes, expr.span),
            Written::Fn(function) => return self.closure(function, None, expr.span),
            Written::Block(block) => return self.block(block),
            Written::If(branches, otherwise) => {
                self.branches(branches, otherwise.as_ref(), expr.span)
            }
            Written::Match(subject, rows) => self.match_arms(subject, rows),
            Written::Rigged(faces, body) => {
                ExprKind::Rigged(Box::new([self.expr(faces), self.block(body)]))
            }
            Written::Within(world, body) => {
                self.loader.want_world_named(
                    world.plain_text().map(|text| Name { text: text.into(), span: world.span }),
                );
                ExprKind::Within(Box::new([self.expr(world), self.block(body)]))
            }
        };
        node(kind, expr.span)
    }

    fn both(&mut self, left: &ast::Expr, right: &ast::Expr) -> Box<[Expr; 2]> {
        Box::new([self.expr(left), self.expr(right)])
    }

    /// A value for a parameter or a `let` of this type: checked, or kept as a Roll.
    pub(super) fn typed(&mut self, value: &ast::Expr, ty: &Type, name: Symbol) -> Expr {
        if *ty == Type::Roll {
            return self.roll(value.span, |resolver| resolver.expr(value));
        }
        checked(self.expr(value), ty, name)
    }

    pub(super) fn roll(&mut self, span: Span, inner: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let code = self.waiting(span, inner);
        match self.loader.program[code].escape {
            Some(escape) => self.fail(roll_escapes(escape)),
            None => node(ExprKind::Roll(code), span),
        }
    }

    fn text(&mut self, parts: &[TextPart], span: Span) -> ExprKind {
        let plain = |resolver: &mut Self, text: &str| {
            ExprKind::Constant(Constant::Text(resolver.symbol(text)))
        };
        match parts {
            [] => plain(self, ""),
            [TextPart::Plain(text)] => plain(self, text),
            _ => {
                let piece = |part: &TextPart| match part {
                    TextPart::Plain(text) => (node(plain(self, text), span), Format::default()),
                    TextPart::Value(value, format) => (self.expr(value), *format),
                };
                ExprKind::Interpolate(parts.iter().map(piece).collect())
            }
        }
    }

    fn record(&mut self, fields: &[(ast::Expr, ast::Expr)]) -> ExprKind {
        let named = fields.iter().filter_map(|(key, _)| Some((key.plain_text()?, key.span)));
        self.loader.found.faults.extend(repeated_fields(named));
        let keys: Option<Vec<_>> = fields.iter().map(|(key, _)| key.plain_text()).collect();
        let Some(keys) = keys else {
            self.note_made_key();
            return ExprKind::KeyedRecord(
                fields
                    .iter()
                    .flat_map(|(key, value)| [key, value])
                    .map(|part| self.expr(part))
                    .collect(),
            );
        };
        let keys: Vec<_> = keys.into_iter().map(|key| self.symbol(key)).collect();
        ExprKind::Record(
            self.loader.program.add(keys),
            fields.iter().map(|(_, value)| self.expr(value)).collect(),
        )
    }

    fn note_made_key(&mut self) {
        self.loader.makes_keys |= !self.loader.modules[self.module].is_library;
    }

    fn field(&mut self, object: &ast::Expr, name: &Name) -> ExprKind {
        if let Some(module) = self.alias(object) {
            return self.top_name(module, name).kind;
        }
        let object = self.expr(object);
        if let ExprKind::Constant(Constant::Scale(scale)) = object.kind {
            return self
                .loader
                .member_of(scale, name)
                .map_or(ExprKind::None, |member| ExprKind::Constant(Constant::Member(member)));
        }
        ExprKind::Field(Box::new(object), self.field_symbol(&name.text))
    }

    fn with(&mut self, object: &ast::Expr, changes: &[ast::FieldValue], span: Span) -> ExprKind {
        let object = Box::new(self.expr(object));
        let set = changes.iter().filter(|change| change.replaces());
        self.loader.found.faults.extend(repeated_fields(
            set.map(|change| (change.name.text.as_str(), change.name.span)),
        ));
        if changes.iter().any(|change| !change.path.is_empty()) {
            return self.with_parts(object, changes, span);
        }
        let change = |change: &ast::FieldValue| Change {
            field: self.field_symbol(&change.name.text),
            span: change.name.span,
            op: change.op,
            value: self.waiting(change.value.span, |resolver| resolver.expr(&change.value)),
        };
        ExprKind::With(object, changes.iter().map(change).collect())
    }

    /// A `with` that changes parts of fields becomes assignments to a copy that has no name.
    fn with_parts(
        &mut self,
        object: Box<Expr>,
        changes: &[ast::FieldValue],
        span: Span,
    ) -> ExprKind {
        let slot = self.frame.new_slot();
        let mut statements = vec![node(ExprKind::Assign(slot, object), span)];
        for change in changes {
            let mut path = vec![self.field_access(&change.name)];
            path.extend(change.path.iter().map(|part| match part {
                ast::Part::Field(name) => self.field_access(name),
                ast::Part::Index(index) => self.index_access(index),
            }));
            let value = self.waiting(change.value.span, |resolver| resolver.expr(&change.value));
            let store = Box::new(Store { slot, path, op: change.op, value });
            statements.push(node(ExprKind::Store(store), change.name.span.to(change.value.span)));
        }
        statements.push(node(ExprKind::Take(slot), span));
        ExprKind::Block(statements)
    }

    pub(super) fn field_access(&mut self, name: &Name) -> Access {
        Access::Field(self.field_symbol(&name.text), name.span)
    }

    pub(super) fn index_access(&mut self, index: &ast::Expr) -> Access {
        self.note_made_key();
        Access::Index(self.expr(index))
    }

    fn branches(
        &mut self,
        branches: &[(ast::Expr, ast::Block)],
        otherwise: Option<&ast::Block>,
        span: Span,
    ) -> ExprKind {
        let branches = branches
            .iter()
            .map(|(condition, block)| [self.expr(condition), self.block(block)])
            .collect();
        ExprKind::If(
            branches,
            Box::new(otherwise.map_or(node(ExprKind::None, span), |block| self.block(block))),
        )
    }

    fn binary(&mut self, op: BinaryOp, left: &ast::Expr, right: &ast::Expr) -> ExprKind {
        let sides = self.both(left, right);
        for (chance, other) in [(&sides[0], right), (&sides[1], left)] {
            if let ast::ExprKind::Number { value, percent: false } = other.kind
                && op.is_comparison()
                && self.is_chance(chance)
                && let share = Number::from_decimal(value).to_f64()
                && 0.0 < share
                && share < 1.0
            {
                let (written, percent) =
                    (self.loader.program.sources.text(other.span), Number::Approx(share * 100.0));
                let fault = warning("chance-in-percent", format!("Chances are in percent, so {written} here means {written}%."))
                    .help(format!("Write `{percent}%` if you meant that share of the whole, or `{written}%` to keep it."));
                self.loader.report(fault.at(other.span).fix(other.span, format!("{percent}%")));
            }
        }
        ExprKind::Binary(op, sides)
    }

    fn is_chance(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Builtin(builtin, _) => *builtin == Builtin::Chance,
            ExprKind::Apply(apply) => apply.method.as_ref().is_some_and(|method| {
                apply.candidates.is_empty()
                    && matches!(
                        &self.loader.program[method.name],
                        "exactly" | "at_least" | "at_most"
                    )
            }),
            _ => false,
        }
    }

    /// A term whose numbers are all written out is checked here, before anything runs.
    pub(super) fn dice(&mut self, dice: &ast::Dice, span: Span) -> Box<DiceTerm> {
        let mut resolve =
            |written: &ast::Expr| Ok::<_, std::convert::Infallible>(self.expr(written));
        let Ok(count) = dice.count.as_ref().map_or(Ok(node(ExprKind::Int(1), span)), &mut resolve);
        let Ok(sides) = dice.sides.try_map(&mut resolve);
        let Ok(modifiers) =
            dice.modifiers.iter().map(|modifier| modifier.try_map(&mut resolve)).collect();
        let term = DiceTerm { count, sides, modifiers };
        if let Ok(Err(fault)) = literal_term(&term) {
            self.loader.report(fault.at(span));
        }
        Box::new(term)
    }
}

/// The checked term, unless one of its numbers is known only at run time.
fn literal_term(term: &DiceTerm) -> Result<Result<Term, Box<Fault>>, ()> {
    let literal = |expr: &Expr| match expr.kind {
        ExprKind::Int(n) => Ok(Number::Int(n)),
        ExprKind::Constant(Constant::Number(number)) => Ok(number),
        _ => Err(()),
    };
    let modifiers = term
        .modifiers
        .iter()
        .map(|modifier| modifier.try_map(literal))
        .collect::<Result<_, _>>()?;
    Ok(Term::new(literal(&term.count)?, term.sides.try_map(literal)?, modifiers))
}

fn number(number: Number) -> ExprKind {
    match number {
        Number::Int(n) => ExprKind::Int(n),
        _ => ExprKind::Constant(Constant::Number(number)),
    }
}

/// Wraps a value in a check of its type, unless it plainly has that type.
pub(super) fn checked(value: Expr, ty: &Type, name: Symbol) -> Expr {
    match (ty, &value.kind) {
        (Type::Any, _) | (Type::Number, ExprKind::Int(_) | ExprKind::Dice(_)) => value,
        (Type::Text, ExprKind::Constant(Constant::Text(_)))
        | (Type::Optional(_), ExprKind::None) => value,
        _ => {
            let span = value.span;
            node(
                ExprKind::Check(Box::new(value), Box::new(Expected { ty: ty.clone(), name })),
                span,
            )
        }
    }
}

/// A fault for each field that is given a second time.
pub(in crate::resolve) fn repeated_fields<'a>(
    fields: impl Iterator<Item = (&'a str, Span)>,
) -> Vec<Fault> {
    let mut seen = FxHashMap::default();
    let repeated = fields.filter_map(|(name, span)| {
        let first = seen.insert(name, span)?;
        let fault = error("field-twice", format!("`{name}` is given twice.")).at(span);
        Some(*fault.related(first, "first given here").help("Remove one of them."))
    });
    repeated.collect()
}
