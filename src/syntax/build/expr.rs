//! Expressions, and the order in which operators bind.

use std::cell::RefCell;
use std::sync::LazyLock;

use pest::pratt_parser::{Assoc, Op, PrattParser};

use super::{Builder, take};
use crate::diagnostic::{Fallible, Fault, error};
use crate::syntax::ast::*;
use crate::syntax::grammar::{Pair, Pairs, Rule};
use crate::syntax::limits;

/// Loosest first.
static PRECEDENCE: LazyLock<PrattParser<Rule>> = LazyLock::new(|| {
    let left = |rule| Op::infix(rule, Assoc::Left);
    PrattParser::new()
        .op(left(Rule::or))
        .op(left(Rule::and))
        .op(Op::prefix(Rule::not))
        .op(left(Rule::comparison) | left(Rule::is_in) | left(Rule::not_in))
        .op(left(Rule::range))
        .op(left(Rule::add) | left(Rule::subtract))
        .op(left(Rule::multiply)
            | left(Rule::divide)
            | left(Rule::div)
            | left(Rule::modulo)
            | left(Rule::of))
        .op(Op::prefix(Rule::negate) | Op::prefix(Rule::positive))
        .op(Op::infix(Rule::power, Assoc::Right))
        .op(Op::postfix(Rule::call)
            | Op::postfix(Rule::index)
            | Op::postfix(Rule::field)
            | Op::postfix(Rule::with))
});

impl Builder<'_> {
    pub fn expr(&mut self, pair: Pair) -> Fallible<Expr> {
        let (span, mut run) = (self.span(&pair), pair.into_inner());
        let height = match run.len() {
            1 => 1,
            _ => 1 + limits::height(run.clone()).map_err(|link| self.too_long(&link))?,
        };
        self.depth += height;
        if self.depth > limits::TALLEST_TREE {
            return Err(limits::too_deep().at(span));
        }
        let expr =
            if height == 1 { self.primary(self.next(&mut run)?) } else { self.operators(run) };
        self.depth -= height;
        expr
    }

    fn too_long(&self, link: &Pair) -> Box<Fault> {
        limits::too_long(link.as_rule()).at(self.span(link))
    }

    fn operators(&mut self, run: Pairs) -> Fallible<Expr> {
        let this = RefCell::new(&mut *self);
        let expr = PRECEDENCE
            .map_primary(|pair| this.borrow_mut().primary(pair))
            .map_prefix(|op, operand| Ok(this.borrow().prefix(&op, operand?)))
            .map_postfix(|operand, op| this.borrow_mut().postfix(operand?, op))
            .map_infix(|left, op, right| Ok(this.borrow_mut().infix(left?, &op, right?)))
            .parse(run)?;
        self.check_printed_range(&expr);
        Ok(expr)
    }

    pub(super) fn next_expr(&mut self, parts: &mut Pairs) -> Fallible<Expr> {
        self.expr(self.next(parts)?)
    }

    pub(super) fn optional_expr(&mut self, parts: &mut Pairs) -> Fallible<Option<Expr>> {
        take(parts, Rule::expr).map(|pair| self.expr(pair)).transpose()
    }

    fn primary(&mut self, pair: Pair) -> Fallible<Expr> {
        let span = self.span(&pair);
        let kind = match pair.as_rule() {
            Rule::name => ExprKind::Name(pair.as_str().into()),
            Rule::number => return Ok(self.number(span)),
            Rule::slash_list => self.slash_list(span),
            Rule::text => ExprKind::Text(self.text(pair)?),
            Rule::constant if pair.as_str() == "none" => ExprKind::None,
            Rule::constant => ExprKind::Bool(pair.as_str() == "true"),
            Rule::dice | Rule::group => return self.dice_or_group(pair),
            rule => self.form(rule, &mut pair.into_inner())?,
        };
        Ok(Expr { kind, span })
    }

    fn form(&mut self, rule: Rule, parts: &mut Pairs) -> Fallible<ExprKind> {
        Ok(match rule {
            Rule::list => {
                ExprKind::List(parts.map(|item| self.expr(item)).collect::<Fallible<_>>()?)
            }
            Rule::record => self.record(parts)?,
            Rule::fn_expr => ExprKind::Fn(self.function(parts)?),
            Rule::if_expr => self.branches(parts)?,
            Rule::match_expr => {
                ExprKind::Match(Box::new(self.next_expr(parts)?), self.rows(self.next(parts)?)?)
            }
            Rule::rigged_expr | Rule::within_expr => {
                parts.next();
                let form =
                    if rule == Rule::rigged_expr { ExprKind::Rigged } else { ExprKind::Within };
                form(Box::new(self.next_expr(parts)?), self.next_block(parts)?)
            }
            _ => return Err(self.unreadable()),
        })
    }

    fn branches(&mut self, parts: &mut Pairs) -> Fallible<ExprKind> {
        let mut branches = Vec::new();
        while let Some(condition) = take(parts, Rule::expr) {
            if branches.len() > limits::LONGEST_CHAIN {
                return Err(self.too_long(&condition));
            }
            branches.push((self.expr(condition)?, self.next_block(parts)?));
        }
        Ok(ExprKind::If(branches, parts.peek().map(|_| self.next_block(parts)).transpose()?))
    }

    fn record(&mut self, parts: &mut Pairs) -> Fallible<ExprKind> {
        let mut fields = Vec::new();
        while let Some(key) = parts.next() {
            let span = self.span(&key);
            let key = match key.as_rule() {
                Rule::text => self.text(key)?,
                _ => vec![TextPart::Plain(key.as_str().into())],
            };
            fields.push((Expr { kind: ExprKind::Text(key), span }, self.next_expr(parts)?));
        }
        Ok(ExprKind::Record(fields))
    }

    /// An expression in round brackets, whose span includes them.
    pub(super) fn bracketed(&mut self, pair: Pair) -> Fallible<Expr> {
        let span = self.span(&pair);
        Ok(Expr { span, ..self.next_expr(&mut pair.into_inner())? })
    }

    fn prefix(&self, op: &Pair, operand: Expr) -> Expr {
        let span = self.span(op).to(operand.span);
        let kind = match op.as_rule() {
            Rule::not => ExprKind::Not(Box::new(operand)),
            Rule::negate => ExprKind::Negate(Box::new(operand)),
            _ => operand.kind,
        };
        Expr { kind, span }
    }

    fn postfix(&mut self, operand: Expr, op: Pair) -> Fallible<Expr> {
        let (rule, span) = (op.as_rule(), operand.span.to(self.span(&op)));
        let (operand, parts) = (Box::new(operand), &mut op.into_inner());
        let kind = match rule {
            Rule::field => ExprKind::Field(operand, self.next_name(parts)?),
            Rule::index => ExprKind::Index(operand, Box::new(self.next_expr(parts)?)),
            Rule::with => ExprKind::With(operand, self.fields(self.next(parts)?)?),
            _ => {
                let mut args = Vec::new();
                while parts.peek().is_some() {
                    let name = take(parts, Rule::word).map(|name| self.name(name)).transpose()?;
                    args.push(Arg { name, value: self.next_expr(parts)? });
                }
                ExprKind::Call(operand, args)
            }
        };
        Ok(Expr { kind, span })
    }

    fn infix(&mut self, left: Expr, sign: &Pair, right: Expr) -> Expr {
        let span = left.span.to(right.span);
        let (left, right) = (Box::new(left), Box::new(right));
        let Some(op) = binary_op(sign) else {
            let join = if sign.as_rule() == Rule::and { ExprKind::And } else { ExprKind::Or };
            return Expr { kind: join(left, right), span };
        };
        self.check_chain(&left, op, &right);
        match op {
            BinaryOp::Multiply => self.check_percent(&left, &right),
            _ if op.is_comparison() => self.check_glued_comparison(&left, op, &right),
            _ => {}
        }
        Expr { kind: ExprKind::Binary(op, left, right), span }
    }

    fn check_chain(&mut self, left: &Expr, op: BinaryOp, right: &Expr) {
        let ExprKind::Binary(first_op, first, middle) = &left.kind else { return };
        let span = left.span.to(right.span);
        // Brackets would have widened the span. A longer chain is reported once.
        if first.span.start != left.span.start
            || self
                .faults
                .last()
                .and_then(|fault| fault.span)
                .is_some_and(|last| last.start == span.start)
        {
            return;
        }
        if op.is_comparison() && first_op.is_comparison() {
            let (middle, last) = (self.quoted(middle.span, "b"), self.quoted(right.span, "c"));
            let first = self.quoted(first.span, "a");
            let (first_op, op) = (first_op.symbol(), op.symbol());
            self.report(
                error("chained-comparison", "Comparisons cannot be chained.").at(span).help(
                    format!(
                        "Join two of them with `and`: `{first} {first_op} {middle} and {middle} \
                         {op} {last}`."
                    ),
                ),
            );
        } else if op == BinaryOp::Range && *first_op == BinaryOp::Range {
            self.report(
                error("chained-range", "A range has just two ends.")
                    .at(span)
                    .help("To count in steps, multiply: `(1..5).map(fn(n) => n * 10)`."),
            );
        }
    }
}

/// Nothing for `and` and `or`, which may leave their right side alone.
fn binary_op(sign: &Pair) -> Option<BinaryOp> {
    Some(match (sign.as_rule(), sign.as_str()) {
        (Rule::add, _) => BinaryOp::Add,
        (Rule::subtract, _) => BinaryOp::Subtract,
        (Rule::multiply, _) => BinaryOp::Multiply,
        (Rule::divide, _) => BinaryOp::Divide,
        (Rule::div, _) => BinaryOp::Div,
        (Rule::modulo, _) => BinaryOp::Mod,
        (Rule::of, _) => BinaryOp::Of,
        (Rule::power, _) => BinaryOp::Power,
        (Rule::range, _) => BinaryOp::Range,
        (Rule::is_in, _) => BinaryOp::In,
        (Rule::not_in, _) => BinaryOp::NotIn,
        (_, "==") => BinaryOp::Equal,
        (_, "!=") => BinaryOp::NotEqual,
        (_, "<") => BinaryOp::Less,
        (_, "<=") => BinaryOp::AtMost,
        (_, ">") => BinaryOp::Greater,
        (_, ">=") => BinaryOp::AtLeast,
        _ => return None,
    })
}
