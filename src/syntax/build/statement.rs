//! Statements, blocks, functions and types.

use super::{Builder, take};
use crate::diagnostic::{Fallible, Fault, error};
use crate::syntax::ast::*;
use crate::syntax::grammar::{Pair, Pairs, Rule};

impl Builder<'_> {
    pub fn statement(&mut self, pair: Pair, is_top: bool) -> Fallible<Stmt> {
        let (rule, span) = (pair.as_rule(), self.span(&pair));
        let parts = &mut pair.into_inner();
        let kind = match rule {
            Rule::expr_stmt => self.expression_or_assignment(parts)?,
            Rule::let_stmt => StmtKind::Let {
                pattern: self.pattern(self.next(parts)?)?,
                ty: self.optional_type(parts)?,
                value: self.next_expr(parts)?,
            },
            Rule::for_stmt => StmtKind::For {
                pattern: self.pattern(self.next(parts)?)?,
                items: self.next_expr(parts)?,
                body: self.next_block(parts)?,
            },
            Rule::while_stmt => {
                StmtKind::While { condition: self.next_expr(parts)?, body: self.next_block(parts)? }
            }
            Rule::break_stmt => StmtKind::Break,
            Rule::continue_stmt => StmtKind::Continue,
            Rule::return_stmt => StmtKind::Return(self.optional_expr(parts)?),
            Rule::given_stmt => {
                parts.next();
                StmtKind::Given(self.next_expr(parts)?)
            }
            Rule::assert_stmt | Rule::short_assert => {
                parts.next();
                let condition = self.next_expr(parts)?;
                StmtKind::Assert { condition, message: self.optional_expr(parts)? }
            }
            Rule::fn_decl => {
                StmtKind::Fn { name: self.next_name(parts)?, function: self.function(parts)? }
            }
            _ if is_top => self.declaration(rule, parts)?,
            _ => {
                let index = self.layout.index_at(span.start as usize);
                let word = self.layout.word(index);
                let message = format!("`{word}` can only be declared at the top level of a file.");
                return Err(error("nested-declaration", message)
                    .at(self.layout.span(index))
                    .help("Move it out of the braces, or add the `}` that is missing above it."));
            }
        };
        if let (StmtKind::Expr(expr), true) = (&kind, is_top) {
            self.check_inline_roll(expr);
        }
        Ok(Stmt { kind, span, doc: self.layout.doc_above(span.start as usize) })
    }

    fn expression_or_assignment(&mut self, parts: &mut Pairs) -> Fallible<StmtKind> {
        let target = self.next_expr(parts)?;
        let Some(sign) = parts.next() else { return Ok(StmtKind::Expr(target)) };
        let (op, value) = self.change(Some(sign), parts)?;
        self.check_target(&target);
        Ok(StmtKind::Assign { target, op, value })
    }

    /// The operator of `+=` and its like, and the value after it.
    pub(super) fn change(
        &mut self,
        sign: Option<Pair>,
        parts: &mut Pairs,
    ) -> Fallible<(Option<BinaryOp>, Expr)> {
        let op = match sign.and_then(|sign| sign.as_str().chars().next()) {
            None | Some('=') => None,
            Some('+') => Some(BinaryOp::Add),
            Some('*' | '×') => Some(BinaryOp::Multiply),
            Some('/') => Some(BinaryOp::Divide),
            Some(_) => Some(BinaryOp::Subtract),
        };
        let value = self.next_expr(parts)?;
        if op == Some(BinaryOp::Multiply) {
            self.check_scaling(&value);
        }
        Ok((op, value))
    }

    fn check_target(&mut self, target: &Expr) {
        // In `2d6r=1` the fault is the `r`, and the `=` only follows from it.
        let is_inside = |fault: &Fault| fault.span.is_some_and(|span| target.span.contains(span));
        if self.faults.last().is_some_and(|fault| fault.is_error() && is_inside(fault)) {
            return;
        }
        let mut root = target;
        while let ExprKind::Field(inner, _) | ExprKind::Index(inner, _) = &root.kind {
            root = inner;
        }
        let code = self.quoted(root.span, "…");
        let help = match &root.kind {
            ExprKind::Name(_) => return,
            ExprKind::List(_) if root.span == target.span => {
                format!("To give names to a list's items, write `let {code} = …`.")
            }
            ExprKind::Dice(_) if root.span == target.span => {
                format!("`{code}` is a dice roll. To compare it, write `==`.")
            }
            _ if root.span == target.span => "To compare two values, write `==`.".into(),
            _ => format!("Give it a name first, as in `let it = {code}`, and change that."),
        };
        let message = "Only a name, or a field or item of one, can be given a new value.";
        self.report(error("bad-assignment", message).at(target.span).help(help));
    }

    fn block(&mut self, pair: Pair) -> Fallible<Block> {
        let span = self.span(&pair);
        let statements = pair.into_inner().map(|pair| self.statement(pair, false));
        Ok(Block { statements: statements.collect::<Fallible<_>>()?, span })
    }

    pub(super) fn next_block(&mut self, parts: &mut Pairs) -> Fallible<Block> {
        self.block(self.next(parts)?)
    }

    /// What follows `=>`, or a function's block.
    pub(super) fn body(&mut self, pair: Pair) -> Fallible<Expr> {
        let span = self.span(&pair);
        let block = match pair.as_rule() {
            Rule::block => self.block(pair)?,
            _ => match self.statement(pair, false)? {
                Stmt { kind: StmtKind::Expr(expr), .. } => return Ok(expr),
                statement => Block { statements: vec![statement], span },
            },
        };
        Ok(Expr { kind: ExprKind::Block(block), span })
    }

    pub(super) fn function(&mut self, parts: &mut Pairs) -> Fallible<Function> {
        let params = self.next(parts)?.into_inner().map(|pair| {
            let parts = &mut pair.into_inner();
            Ok(Param {
                name: self.next_name(parts)?,
                ty: self.optional_type(parts)?,
                default: self.optional_expr(parts)?,
            })
        });
        let params = params.collect::<Fallible<_>>()?;
        Ok(Function { params, body: Box::new(self.body(self.next(parts)?)?) })
    }

    fn pattern(&mut self, pair: Pair) -> Fallible<Pattern> {
        if pair.as_rule() == Rule::name {
            return self.name(pair).map(Pattern::Name);
        }
        let span = self.span(&pair);
        let items = pair.into_inner().map(|item| self.pattern(item));
        Ok(Pattern::List(items.collect::<Fallible<_>>()?, span))
    }

    pub(super) fn optional_type(&mut self, parts: &mut Pairs) -> Fallible<Option<Type>> {
        take(parts, Rule::type_expr).map(|pair| self.type_expr(pair)).transpose()
    }

    fn type_expr(&mut self, pair: Pair) -> Fallible<Type> {
        let whole = self.span(&pair);
        let parts = &mut pair.into_inner();
        let base = self.next(parts)?;
        let (rule, span) = (base.as_rule(), self.span(&base));
        let inner = &mut base.clone().into_inner();
        let kind = match rule {
            Rule::path => TypeKind::Named(self.path(base)?),
            Rule::list_type => TypeKind::List(Box::new(self.type_expr(self.next(inner)?)?)),
            _ => TypeKind::Record(
                Box::new(self.type_expr(self.next(inner)?)?),
                Box::new(self.type_expr(self.next(inner)?)?),
            ),
        };
        let base = Type { kind, span };
        Ok(match parts.next() {
            Some(_) => Type { kind: TypeKind::Optional(Box::new(base)), span: whole },
            None => base,
        })
    }
}
