//! Declarations: scales, tables, kinds, entries and worlds.

use super::{Builder, take};
use crate::diagnostic::{Fallible, error};
use crate::syntax::ast::{self, *};
use crate::syntax::grammar::{Pair, Pairs, Rule};
use crate::syntax::limits;

impl Builder<'_> {
    pub(super) fn declaration(&mut self, rule: Rule, parts: &mut Pairs) -> Fallible<StmtKind> {
        Ok(match rule {
            Rule::entry_decl => StmtKind::Entry {
                kind: self.path(self.next(parts)?)?,
                name: self.next_name(parts)?,
                like: self.name_after(Rule::like_word, parts)?,
                fields: self.fields(self.next(parts)?)?,
            },
            Rule::use_decl => {
                let target = match take(parts, Rule::text) {
                    Some(file) => UseTarget::File(self.name(file)?),
                    None => UseTarget::Library(self.next_name(parts)?),
                };
                StmtKind::Use { target, alias: self.name_after(Rule::as_word, parts)? }
            }
            Rule::scale_decl => StmtKind::Scale {
                name: self.next_name(parts)?,
                members: parts.map(|member| self.name(member)).collect::<Fallible<_>>()?,
            },
            Rule::letter_decl => {
                StmtKind::Letter { name: self.next_name(parts)?, value: self.next_expr(parts)? }
            }
            Rule::option_decl => {
                StmtKind::Option { name: self.next_name(parts)?, value: self.next_expr(parts)? }
            }
            Rule::test_decl => {
                StmtKind::Test { name: self.next_name(parts)?, body: self.next_block(parts)? }
            }
            Rule::table_decl => self.table(parts)?,
            Rule::kind_decl => StmtKind::Kind {
                name: self.next_name(parts)?,
                like: take(parts, Rule::like_word)
                    .map(|_| self.path(self.next(parts)?))
                    .transpose()?,
                body: self.kind_body(self.next(parts)?)?,
            },
            Rule::extend_decl => StmtKind::Extend {
                kind: self.path(self.next(parts)?)?,
                body: self.kind_body(self.next(parts)?)?,
            },
            Rule::world_decl => StmtKind::World {
                name: self.next_name(parts)?,
                like: self.name_after(Rule::like_word, parts)?,
                lines: parts.map(|line| self.world_line(line)).collect::<Fallible<_>>()?,
            },
            _ => return Err(self.unreadable()),
        })
    }

    fn name_after(&mut self, marker: Rule, parts: &mut Pairs) -> Fallible<Option<Name>> {
        take(parts, marker).map(|_| self.next_name(parts)).transpose()
    }

    fn table(&mut self, parts: &mut Pairs) -> Fallible<StmtKind> {
        let name = self.next_name(parts)?;
        if let Some(rows) = take(parts, Rule::even_rows) {
            let row = |pair| Ok(Row { keys: Vec::new(), value: self.expr(pair)? });
            let rows = rows.into_inner().map(row).collect::<Fallible<_>>()?;
            return Ok(StmtKind::Table { name, mode: TableMode::Even, rows });
        }
        let mode = if take(parts, Rule::roll_word).is_some() {
            TableMode::Roll(self.next_expr(parts)?)
        } else {
            take(parts, Rule::weighted_word).map_or(TableMode::Keyed, |_| TableMode::Weighted)
        };
        let rows = self.rows(self.next(parts)?)?;
        if mode == TableMode::Weighted {
            rows.iter().for_each(|row| self.check_weight(&row.keys));
        }
        Ok(StmtKind::Table { name, mode, rows })
    }

    fn check_weight(&mut self, keys: &[Key]) {
        match keys {
            []
            | [Key { kind: KeyKind::One(KeyValue::Number(Decimal { digits: 0.., .. })), .. }] => {}
            [first, ..] => self.report(
                error(
                    "bad-weight",
                    "Each row of a weighted table starts with one number, 0 or more.",
                )
                .at(first.span.to(keys[keys.len() - 1].span))
                .help(
                    "Write the row's weight, as in `3 => \"copper\"`; for ranges, use `roll` \
                     instead of `weighted`.",
                ),
            ),
        }
    }

    pub(super) fn rows(&mut self, pair: Pair) -> Fallible<Vec<Row>> {
        let row = |pair: Pair| {
            let parts = &mut pair.into_inner();
            let mut keys = Vec::new();
            while let Some(key) = take(parts, Rule::key) {
                keys.push(self.key(key)?);
            }
            Ok(Row { keys, value: self.body(self.next(parts)?)? })
        };
        pair.into_inner().map(row).collect()
    }

    fn key(&mut self, pair: Pair) -> Fallible<Key> {
        let span = self.span(&pair);
        let parts = &mut pair.into_inner();
        if take(parts, Rule::else_key).is_some() {
            return Ok(Key { kind: KeyKind::Else, span });
        }
        let low = match take(parts, Rule::range) {
            Some(_) => None,
            None => {
                let (low, is_range) = (self.next(parts)?, parts.next().is_some());
                let low = self.key_value(low, parts.peek().is_none())?;
                if !is_range {
                    return Ok(Key { kind: KeyKind::One(low), span });
                }
                Some(low)
            }
        };
        let high = parts.next().map(|high| self.key_value(high, true)).transpose()?;
        Ok(Key { kind: KeyKind::Range(low, high), span })
    }

    /// Percentile dice show 100 as `00`, but `00-09` starts from nothing.
    fn key_value(&mut self, pair: Pair, is_last: bool) -> Fallible<KeyValue> {
        Ok(match (pair.as_rule(), pair.as_str()) {
            (Rule::signed_number, "00") if is_last => {
                KeyValue::Number(Decimal { digits: 100, places: 0 })
            }
            (Rule::signed_number, _) => KeyValue::Number(self.decimal(self.span(&pair))),
            (Rule::quoted_name, _) => KeyValue::Text(self.name(pair)?.text),
            (Rule::constant, "none") => KeyValue::None,
            (Rule::constant, word) => KeyValue::Bool(word == "true"),
            (_, "_") => {
                let span = self.span(&pair);
                let fault = error("foreign-syntax", "`_` does not stand for every other key.");
                return Err(fault.at(span).help("Write `else` instead.").fix(span, "else"));
            }
            _ => KeyValue::Member(self.path(pair)?),
        })
    }

    fn kind_body(&mut self, pair: Pair) -> Fallible<KindBody> {
        let mut body = KindBody::default();
        for item in pair.into_inner() {
            let parts = &mut item.into_inner();
            if let Some(word) = take(parts, Rule::rule_word) {
                body.rules.push(ast::Rule {
                    required: word.as_str() == "require",
                    condition: self.next_expr(parts)?,
                    message: self.optional_expr(parts)?,
                });
            } else {
                let name = self.next_name(parts)?;
                body.fields.push(FieldDecl {
                    doc: self.layout.doc_above(name.span.start as usize),
                    name,
                    ty: self.optional_type(parts)?,
                    value: self.optional_expr(parts)?,
                });
            }
        }
        Ok(body)
    }

    pub(super) fn fields(&mut self, pair: Pair) -> Fallible<Vec<FieldValue>> {
        let field = |pair: Pair| {
            let parts = &mut pair.into_inner();
            let steps = &mut self.next(parts)?.into_inner();
            let name = self.next_name(steps)?;
            if let Err(last) = limits::height(steps.clone()) {
                return Err(limits::too_long(last.as_rule()).at(self.span(&last)));
            }
            let path = steps.map(|step| self.part(step)).collect::<Fallible<_>>()?;
            let (op, value) = self.change(take(parts, Rule::change_op), parts)?;
            Ok(FieldValue { name, path, op, value })
        };
        pair.into_inner().map(field).collect()
    }

    fn part(&mut self, step: Pair) -> Fallible<Part> {
        match step.as_rule() {
            Rule::field => self.next_name(&mut step.into_inner()).map(Part::Field),
            _ => self.next_expr(&mut step.into_inner()).map(Part::Index),
        }
    }

    fn world_line(&mut self, pair: Pair) -> Fallible<WorldLine> {
        let span = self.span(&pair);
        let parts = &mut pair.into_inner();
        let (word, subject) = (self.next(parts)?, self.next(parts)?);
        let kind = match word.as_rule() {
            Rule::allow_word => WorldLineKind::Allow(self.selection(subject)?),
            Rule::deny_word => WorldLineKind::Deny(self.selection(subject)?),
            Rule::patch_word => {
                WorldLineKind::Patch(self.selection(subject)?, self.fields(self.next(parts)?)?)
            }
            _ => WorldLineKind::Set { option: self.path(subject)?, value: self.next_expr(parts)? },
        };
        Ok(WorldLine { kind, span })
    }

    fn selection(&mut self, pair: Pair) -> Fallible<Selection> {
        let parts = &mut pair.into_inner();
        let kind = self.path(self.next(parts)?)?;
        let mut names = Vec::new();
        while let Some(name) = take(parts, Rule::quoted_name) {
            names.push(self.name(name)?);
        }
        take(parts, Rule::where_word);
        Ok(Selection { kind, names, condition: self.optional_expr(parts)? })
    }
}
