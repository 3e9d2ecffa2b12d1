//! From stored values to real ones, in two steps: their names are found while the program can still
//! grow, and they are built once it can run.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::format::{self, Name, Stored, StoredType};
use super::{Folder, LOST_FIELD};
use crate::diagnostic::{Eval, Fallible, Fault, article, error};
use crate::eval::{Machine, WorldKey};
use crate::number::Number;
use crate::program::{
    Builtin, Captured, CodeId, EntryId, KindId, Member, ScaleId, Symbol, Type, WorldId,
};
use crate::resolve::{Declared, Loader};
use crate::sorting::OrderBy;
use crate::syntax::ast::BinaryOp;
use crate::value::{
    Closure, Decision, Distribution, Entry, Formula, Outcome, Play, Range, Roll, Value,
};

/// A stored value whose names have all been found.
pub(super) enum Linked {
    Ready(Value),
    List(Vec<Linked>),
    Record(Vec<(String, Linked)>),
    Entry(KindId, Option<EntryId>, Option<WorldId>, Vec<(Symbol, Linked)>),
    /// Code that gives a function or a formula, with what it captures.
    Code(CodeId, Vec<Linked>),
    Roll(CodeId, Vec<Linked>),
    FixedRoll(Box<Linked>),
    Joined(BinaryOp, Box<[Linked; 2]>),
    Odds(Vec<(Linked, f64)>, f64, Option<u64>, Option<Vec<Decision<Linked>>>),
}

/// The text, the home and the kind of some code, and its captures with whether each is a Roll.
type CodeKey = (String, Option<String>, Option<KindId>, Vec<(String, bool)>);

pub(super) struct Linker<'a> {
    pub loader: &'a mut Loader,
    pub folder: Folder<'a>,
    /// A lost field of this name is not carried any further.
    pub forgotten: Option<&'a str>,
    /// Each field that was stored for a kind which no longer takes it, and that kind.
    pub lost_fields: Vec<(String, KindId)>,
    /// Many values may share one piece of code, or one name.
    pub codes: FxHashMap<CodeKey, CodeId>,
    pub names: FxHashMap<(&'static str, String, Option<String>), Declared>,
}

impl Linker<'_> {
    pub fn link(&mut self, stored: &Stored) -> Fallible<Linked> {
        Ok(Linked::Ready(match stored {
            Stored::None => Value::None,
            Stored::Bool(truth) => (*truth).into(),
            Stored::Int(whole) => Value::Int(*whole),
            Stored::Float(float) => Number::approx(*float)?.into(),
            Stored::Fraction(top, bottom) => Number::Int(*top).divide(Number::Int(*bottom))?.into(),
            Stored::Text(text) => Value::text(text)?,
            Stored::Range(first, last) => {
                let count = last.checked_sub(*first).and_then(|span| span.checked_add(1));
                let count = count.and_then(|count| u64::try_from(count).ok());
                let count = count.ok_or_else(|| unfit(format!("{first}..{last} is no range.")))?;
                Value::Range(Rc::new(Range { first: *first, count }))
            }
            Stored::Member(member, name) => {
                let scale = self.scale(name)?;
                let index = self.loader.program[scale].members.iter().position(|it| it == member);
                let missing = || unfit(format!("The scale `{}` has no `{member}`.", name.name));
                Value::Member(Member::new(scale, index.ok_or_else(missing)?))
            }
            Stored::Scale(name) => Value::Scale(self.scale(name)?),
            Stored::Kind(name) => Value::Kind(self.kind(name)?),
            Stored::Function(name) => match self.find("function", name)? {
                Declared::Function(code) => Value::Function(code),
                _ => Value::None,
            },
            Stored::Builtin(name) => Value::builtin(
                Builtin::named(name).ok_or_else(|| unfit(format!("`{name}` is no built-in.")))?,
            ),
            _ => return self.link_container(stored),
        }))
    }

    fn link_container(&mut self, stored: &Stored) -> Fallible<Linked> {
        Ok(match stored {
            Stored::List(items) => {
                Linked::List(items.iter().map(|item| self.link(item)).collect::<Fallible<_>>()?)
            }
            Stored::Record(fields) => {
                let fields =
                    fields.0.iter().map(|(key, value)| Ok((key.clone(), self.link(value)?)));
                Linked::Record(fields.collect::<Fallible<_>>()?)
            }
            Stored::Entry(entry) => self.entry(entry)?,
            Stored::Code(code) => self.code(code).map(|(id, locals)| Linked::Code(id, locals))?,
            Stored::Roll(code) => self.code(code).map(|(id, locals)| Linked::Roll(id, locals))?,
            Stored::FixedRoll(value) => Linked::FixedRoll(Box::new(self.link(value)?)),
            Stored::Joined(joined) => {
                use BinaryOp::{Add, Div, Divide, Mod, Multiply, Of, Power, Subtract};
                let (left, symbol, right) = &**joined;
                let mut operators =
                    [Add, Subtract, Multiply, Divide, Div, Mod, Of, Power].into_iter();
                let op = operators.find(|op| op.symbol() == symbol);
                let op = op.ok_or_else(|| unfit(format!("`{symbol}` is no operator.")))?;
                Linked::Joined(op, Box::new([self.link(left)?, self.link(right)?]))
            }
            Stored::Odds(odds) => {
                let outcomes = odds.outcomes.iter().map(|(value, p)| Ok((self.link(value)?, *p)));
                let outcomes = outcomes.collect::<Fallible<_>>()?;
                let decisions = (odds.decisions.as_ref())
                    .map(|all| all.iter().map(|it| self.decision(it)).collect());
                Linked::Odds(outcomes, odds.lost, odds.trials, decisions.transpose()?)
            }
            _ => self.link(stored)?,
        })
    }

    fn decision(&mut self, stored: &format::Decision) -> Fallible<Decision<Linked>> {
        let format::Decision { file, line, code, names, plays } = stored.clone();
        if plays.iter().any(|play| play.situation.len() != names.len()) {
            return Err(unfit("One of its plays does not have a value for each name.".into()));
        }
        let plays =
            plays.into_iter().map(|format::Play { situation, choice, next_best, times }| Play {
                situation,
                choice,
                next_best,
                times,
            });
        Decision { file, line, code, names, plays: plays.collect() }.try_map(|it| self.link(it))
    }

    fn find(&mut self, what: &'static str, name: &Name) -> Fallible<Declared> {
        let key = (what, name.name.clone(), name.from.clone());
        if let Some(&known) = self.names.get(&key) {
            return Ok(known);
        }
        let home = self.folder.home(name.from.as_deref());
        let found = self.loader.find_declared(self.folder.host, &home, what, &name.name)?;
        self.names.insert(key, found);
        Ok(found)
    }

    fn kind(&mut self, name: &Name) -> Fallible<KindId> {
        let found = self.find("kind", name)?;
        Ok(if let Declared::Kind(kind) = found { kind } else { KindId::default() })
    }

    fn scale(&mut self, name: &Name) -> Fallible<ScaleId> {
        let found = self.find("scale", name)?;
        Ok(if let Declared::Scale(scale) = found { scale } else { ScaleId::default() })
    }

    fn entry(&mut self, stored: &format::Entry) -> Fallible<Linked> {
        let mut kind = self.kind(&stored.kind)?;
        let world = stored.world.as_deref().map(|name| self.loader.find_world(name)).transpose()?;
        let program = &self.loader.program;
        let find = |name: &str| {
            program.find_relative(kind, name).ok_or_else(|| program.no_entry(kind, name, None))
        };
        let listed = stored.listed.as_deref().map(find).transpose()?;
        kind = listed.map_or(kind, |listed| program[listed].kind);
        let mut pins = Vec::new();
        for (key, value) in &stored.fields.0 {
            if let Some(field) = self.settable(kind, key) {
                pins.push((field, self.link(value)?));
                continue;
            }
            let name = key.trim_start_matches('+');
            self.lost_fields.push((name.into(), kind));
            if self.forgotten != Some(name) {
                let carrier = self.loader.program.symbols.intern(&format!("{LOST_FIELD}{key}"));
                let text = serde_json::to_string(value).unwrap_or_default();
                pins.push((carrier, Linked::Ready(Value::text(text)?)));
            }
        }
        let program = &self.loader.program;
        let is_given = |field: Symbol| listed.is_some() || pins.iter().any(|pin| pin.0 == field);
        if let Some(field) =
            program[kind].fields.iter().find(|it| it.required && !is_given(it.name))
        {
            let (kind, field) = (article(&program[kind].name), &program[field.name]);
            return Err(unfit(format!("It lacks `{field}`, which {kind} now needs.")));
        }
        Ok(Linked::Entry(kind, listed, world, pins))
    }

    /// A field may have moved between a kind and its `extend`.
    fn settable(&self, kind: KindId, key: &str) -> Option<Symbol> {
        let program = &self.loader.program;
        let plain = program.symbols.find(key.trim_start_matches('+'))?;
        let mut symbols = [Some(plain), program.symbols.twin(plain)];
        symbols.rotate_left(usize::from(key.starts_with('+')));
        let field = symbols.into_iter().flatten().find_map(|symbol| program[kind].field(symbol))?;
        (!field.derived).then_some(field.name)
    }

    fn code(&mut self, stored: &format::Code) -> Fallible<(CodeId, Vec<Linked>)> {
        let locals = stored.with.0.iter().map(|(_, value)| self.link(value));
        let locals = locals.collect::<Fallible<Vec<_>>>()?;
        let names =
            stored.with.0.iter().map(|(name, it)| (name.trim_end_matches('\''), it.is_roll()));
        let names: Vec<_> = names.collect();
        let kind = match (names.first(), locals.first()) {
            (Some((name, _)), Some(Linked::Entry(kind, ..)))
                if name.starts_with(Captured::ENTRY) =>
            {
                Some(*kind)
            }
            _ => None,
        };
        let owned = names.iter().map(|&(name, is_roll)| (name.into(), is_roll)).collect();
        let key = (stored.text.clone(), stored.from.clone(), kind, owned);
        if let Some(&code) = self.codes.get(&key) {
            return Ok((code, locals));
        }
        let home = self.folder.home(stored.from.as_deref());
        let code =
            self.loader.resolve_stored(self.folder.host, &home, &stored.text, &names, kind)?;
        self.codes.insert(key, code);
        Ok((code, locals))
    }

    pub fn ty(&mut self, stored: &StoredType) -> Fallible<Type> {
        Ok(match stored {
            StoredType::Any => Type::Any,
            StoredType::Number => Type::Number,
            StoredType::Bool => Type::Bool,
            StoredType::Text => Type::Text,
            StoredType::Fn => Type::Fn,
            StoredType::Formula => Type::Formula,
            StoredType::Roll => Type::Roll,
            StoredType::Scale(name) => Type::Scale(self.scale(name)?),
            StoredType::Kind(name) => Type::Kind(self.kind(name)?),
            StoredType::List(item) => Type::List(self.ty(item)?.into()),
            StoredType::Record(key, item) => {
                Type::Record(self.ty(key)?.into(), self.ty(item)?.into())
            }
            StoredType::Optional(item) => Type::Optional(self.ty(item)?.into()),
        })
    }
}

impl Linked {
    /// Adds each entry that has fields of its own to `changed`, to be held to its kind later.
    pub fn build(&self, machine: &mut Machine, changed: &mut Vec<Rc<Entry>>) -> Eval<Value> {
        machine.work(1)?;
        let mut all = |machine: &mut Machine, items: &[Linked]| {
            items.iter().map(|item| item.build(machine, changed)).collect::<Eval<Vec<_>>>()
        };
        Ok(match self {
            Linked::Ready(value) => value.clone(),
            Linked::List(items) => Value::list(all(machine, items)?)?,
            Linked::Record(fields) => {
                let built = fields.iter().map(|(key, value)| {
                    Ok((machine.shared_text(key), value.build(machine, changed)?))
                });
                Value::record(built.collect::<Eval<Vec<_>>>()?)?
            }
            Linked::Entry(kind, listed, world, pins) => {
                let mut entry = match listed {
                    Some(id) => {
                        machine.in_world(WorldKey::of(*world), |it| it.listed_entry(*id))?
                    }
                    None => Value::Entry(Rc::new(machine.blank_entry(*kind))),
                };
                if let Value::Entry(entry) = &mut entry {
                    for (field, value) in pins {
                        let index = machine.program[*kind].field_index.get(field).copied();
                        let value = value.build(machine, changed)?;
                        Rc::make_mut(entry).pin(index.unwrap_or_default(), *field, value)?;
                    }
                    changed.extend((!pins.is_empty()).then(|| entry.clone()));
                }
                entry
            }
            Linked::Code(code, locals) => {
                let locals = all(machine, locals)?;
                machine.run(*code, &locals)?
            }
            Linked::Roll(code, locals) => {
                Value::Roll(Rc::new(Roll::Code(Closure::new(*code, all(machine, locals)?)?)))
            }
            Linked::FixedRoll(value) => {
                Value::Roll(Rc::new(Roll::Fixed(value.build(machine, changed)?)))
            }
            Linked::Joined(op, sides) => {
                let is_term =
                    |it: &Value| matches!(it, Value::Formula(_)) || it.as_number().is_some();
                match [sides[0].build(machine, changed)?, sides[1].build(machine, changed)?] {
                    [Value::Roll(a), Value::Roll(b)] => {
                        Value::Roll(Rc::new(Roll::joined(*op, a, b)?))
                    }
                    sides if sides.iter().all(is_term) => {
                        Value::Formula(Rc::new(Formula::joined(*op, sides)?))
                    }
                    _ => return Err(unfit("Only Rolls or formulas can be joined.".into()).into()),
                }
            }
            Linked::Odds(stored, lost, trials, decisions) => {
                let mut outcomes = Vec::new();
                for (value, p) in stored {
                    outcomes.push(Outcome {
                        value: value.build(machine, changed)?,
                        p: *p,
                        fraction: None,
                    });
                }
                let chances = || stored.iter().map(|it| it.1).chain([*lost]);
                let is_whole = (chances().sum::<f64>() - 1.0).abs() < 1e-6 && *trials != Some(0);
                if stored.is_empty() || !is_whole || chances().any(|p| p < 0.0) {
                    return Err(unfit("Its chances do not add up to 100%.".into()).into());
                }
                outcomes.order_by(|a, b| a.value.outcome_order(&b.value));
                let (lost, trials) = (*lost, *trials);
                let build = |it: &Decision<Linked>| it.try_map(|it| it.build(machine, changed));
                let decisions = decisions.as_ref().map(|all| all.iter().map(build).collect());
                let decisions = decisions.transpose()?;
                Value::Odds(Rc::new(Distribution { outcomes, lost, trials, decisions }))
            }
        })
    }
}

fn unfit(message: String) -> Box<Fault> {
    error("unfit-value", message)
}
