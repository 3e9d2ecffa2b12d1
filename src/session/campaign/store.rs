//! From a session to a campaign.

use std::cell::RefCell;
use std::path::Path;

use super::format::{self, Campaign, Contents, FORMAT, Fields, Held, Name, Stored, StoredType};
use super::{Folder, LOST_FIELD};
use crate::number::Number;
use crate::program::{Builtin, CodeId, GlobalId, KindId, Program, ScaleId, Symbol, Type};
use crate::resolve::{Declared, Home, Homes, Loader};
use crate::session::Session;
use crate::sorting::OrderBy;
use crate::value::{Decision, Entry, Formula, Roll, Value};

impl Session {
    /// All that the session holds, with paths that start from `folder`.
    pub fn store(&self, folder: &Path) -> Campaign {
        let loader = self.loader();
        let storer = self.storer(&loader, folder);
        let mut campaign = storer.without_values();
        campaign.in_play.values = loader.kept().into_iter().map(|it| storer.held(it)).collect();
        campaign
    }

    pub(super) fn storer<'a>(&'a self, loader: &'a Loader, folder: &'a Path) -> Storer<'a> {
        let folder = Folder { host: &*self.host, path: folder };
        let (program, homes) = (&loader.program, loader.homes());
        Storer { session: self, loader, program, homes, folder, known_homes: RefCell::default() }
    }
}

pub(super) struct Storer<'a> {
    session: &'a Session,
    loader: &'a Loader,
    program: &'a Program,
    homes: Homes<'a>,
    folder: Folder<'a>,
    /// Placing a file asks the host, and thousands of entries may come from one.
    known_homes: RefCell<Vec<(Home, Option<String>)>>,
}

impl Storer<'_> {
    pub fn without_values(&self) -> Campaign {
        let (Session { state, settings, .. }, folder) = (self.session, self.folder);
        let files = state.includes.iter().map(|it| it.with_target(folder.relative(it.target())));
        let in_play = Contents {
            uses: settings.uses.iter().map(|used| folder.relative(used)).collect(),
            world: settings.world.as_deref().map(|world| folder.relative(world)),
            options: settings.options.clone(),
            files: files.collect(),
            declarations: self.loader.typed_declarations(),
            values: Vec::new(),
        };
        let words = state.dice.rng.state().map(|word| format!("{word:016x}"));
        let thrown = state.dice.waiting().to_vec();
        Campaign {
            toad_campaign: FORMAT,
            dice: format::Dice { seed: settings.seed, state: words.join(" "), thrown },
            in_play,
            set_aside: Contents::clone(&state.set_aside),
            inputs: Vec::new(),
        }
    }

    pub fn held(&self, (name, global, ty): (&str, GlobalId, &Type)) -> Held {
        Held {
            name: name.into(),
            ty: (*ty != Type::Any).then(|| self.ty(ty)),
            written: self.loader.written_let(name).map(String::from),
            value: self.session.state.kept.get(global).map_or(Stored::None, |it| self.value(it)),
        }
    }

    fn value(&self, value: &Value) -> Stored {
        match value {
            // Only the evaluator and the solver ever see the last three.
            Value::None | Value::Unset | Value::Lazy(_) | Value::Count(_) => Stored::None,
            Value::False => Stored::Bool(false),
            Value::True => Stored::Bool(true),
            Value::Int(whole) => Stored::Int(*whole),
            Value::Approx(bits) => Stored::Float(f64::from_bits(*bits)),
            Value::Ratio(number) => match **number {
                Number::Ratio(top, bottom) => Stored::Fraction(top, bottom),
                other => self.value(&other.into()),
            },
            Value::Text(text) => Stored::Text(text.to_string()),
            Value::List(list) => {
                Stored::List(list.items().iter().map(|it| self.value(it)).collect())
            }
            Value::Range(range) if range.count == 0 => Stored::List(Vec::new()),
            Value::Range(range) => {
                Stored::Range(range.first, range.first + (range.count - 1) as i64)
            }
            Value::Record(record) => Stored::Record(Fields(
                record.iter().map(|(key, value)| (key.to_string(), self.value(value))).collect(),
            )),
            Value::Member(member) => {
                Stored::Member(self.program.member_name(*member).into(), self.scale(member.scale()))
            }
            Value::Scale(scale) => Stored::Scale(self.scale(*scale)),
            Value::Kind(kind) => Stored::Kind(self.kind(*kind)),
            Value::Builtin(index) => Stored::Builtin(Builtin::ALL[*index].name().into()),
            Value::Function(code) if self.homes.has_name(*code) => {
                Stored::Function(self.name(&self.program[*code].name, Declared::Function(*code)))
            }
            Value::Function(code) => Stored::Code(self.code(*code, &[])),
            Value::Closure(closure) => Stored::Code(self.code(closure.code, &closure.captured)),
            Value::Entry(entry) => Stored::Entry(Box::new(self.entry(entry))),
            Value::Formula(formula) => self.formula(formula),
            Value::Roll(roll) => self.roll(roll),
            Value::Odds(odds) => Stored::Odds(format::Odds {
                outcomes: odds.outcomes.iter().map(|it| (self.value(&it.value), it.p)).collect(),
                lost: odds.lost,
                trials: odds.trials,
                decisions: (odds.decisions.as_ref())
                    .map(|all| all.iter().map(|it| self.decision(it)).collect()),
            }),
        }
    }

    fn decision(&self, decision: &Decision<Value>) -> format::Decision {
        let plays = decision.plays.iter().map(|play| format::Play {
            situation: play.situation.iter().map(|it| self.value(it)).collect(),
            choice: self.value(&play.choice),
            next_best: play.next_best.as_ref().map(|(option, gain)| (self.value(option), *gain)),
            times: play.times,
        });
        let Decision { file, line, code, names, .. } = decision;
        let (file, code, names) = (file.clone(), code.clone(), names.clone());
        format::Decision { file, line: *line, code, names, plays: plays.collect() }
    }

    fn home(&self, home: Home) -> Option<String> {
        let mut known = self.known_homes.borrow_mut();
        if let Some((_, stored)) = known.iter().find(|(it, _)| *it == home) {
            return stored.clone();
        }
        let stored = self.folder.stored_home(home.clone());
        known.push((home, stored.clone()));
        stored
    }

    fn name(&self, name: &str, declared: Declared) -> Name {
        Name { name: name.into(), from: self.home(self.homes.of(declared)) }
    }

    fn kind(&self, kind: KindId) -> Name {
        self.name(&self.program[kind].name, Declared::Kind(kind))
    }

    fn scale(&self, scale: ScaleId) -> Name {
        self.name(&self.program[scale].name, Declared::Scale(scale))
    }

    fn entry(&self, entry: &Entry) -> format::Entry {
        let origin = &entry.origin;
        let mut fields: Vec<_> =
            entry.pins().iter().map(|(it, value)| self.field(*it, value)).collect();
        // Symbols are numbered differently each evening, and the file should not change with them.
        fields.order_by(|a, b| (a.0 != "name", &a.0).cmp(&(b.0 != "name", &b.0)));
        fields.dedup_by(|a, b| a.0 == b.0);
        let world = origin.patches.last().and_then(|&patch| self.homes.world_of(patch));
        format::Entry {
            kind: self.kind(origin.kind),
            listed: origin.listed.map(|listed| self.program[listed].name.clone()),
            world: world.map(String::from),
            fields: Fields(fields),
        }
    }

    fn field(&self, symbol: Symbol, value: &Value) -> (String, Stored) {
        let name = &self.program[symbol];
        if let (Some(name), Value::Text(text)) = (name.strip_prefix(LOST_FIELD), value) {
            return (name.into(), format::parse(text).unwrap_or(Stored::None));
        }
        let is_added = self.program.symbols.find(name) != Some(symbol);
        (if is_added { format!("+{name}") } else { name.into() }, self.value(value))
    }

    fn code(&self, code: CodeId, captured: &[Value]) -> format::Code {
        let code = &self.program[code];
        let mut locals: Vec<_> = code.capture_names.iter().zip(captured).collect();
        locals.order_by_key(|(local, _)| (!local.is_entry(), local.span));
        let mut with: Vec<(String, Stored)> = Vec::new();
        for (local, value) in locals {
            let mut name = local.name.to_string();
            while with.iter().any(|(taken, _)| *taken == name) {
                name.push('\'');
            }
            with.push((name, self.value(value)));
        }
        let from = self.home(self.homes.of_code(code.span));
        format::Code { text: self.program.sources.text(code.span).into(), from, with: Fields(with) }
    }

    fn formula(&self, formula: &Formula) -> Stored {
        match formula {
            Formula::Word(word) => {
                let word = &self.program[*word];
                // The file that was read last is the one that can see all the letters.
                let last = word.letters.iter().max().copied().unwrap_or_default();
                let from = self.home(self.homes.of(Declared::Letter(last)));
                Stored::Code(format::Code {
                    text: word.text.clone(),
                    from,
                    with: Fields::default(),
                })
            }
            Formula::Joined(op, [left, right], _) => {
                Stored::Joined(Box::new((self.value(left), op.symbol().into(), self.value(right))))
            }
        }
    }

    fn roll(&self, roll: &Roll) -> Stored {
        match roll {
            Roll::Code(closure) => Stored::Roll(self.code(closure.code, &closure.captured)),
            // No script can hold such a Roll.
            Roll::Applied(..) => Stored::None,
            Roll::Fixed(value) => Stored::FixedRoll(Box::new(self.value(value))),
            Roll::Joined(op, [left, right], _) => {
                Stored::Joined(Box::new((self.roll(left), op.symbol().into(), self.roll(right))))
            }
        }
    }

    fn ty(&self, ty: &Type) -> StoredType {
        let inner = |ty: &Type| Box::new(self.ty(ty));
        match ty {
            Type::Any => StoredType::Any,
            Type::Number => StoredType::Number,
            Type::Bool => StoredType::Bool,
            Type::Text => StoredType::Text,
            Type::Fn => StoredType::Fn,
            Type::Formula => StoredType::Formula,
            Type::Roll => StoredType::Roll,
            Type::Scale(scale) => StoredType::Scale(self.scale(*scale)),
            Type::Kind(kind) => StoredType::Kind(self.kind(*kind)),
            Type::List(item) => StoredType::List(inner(item)),
            Type::Record(key, item) => StoredType::Record(inner(key), inner(item)),
            Type::Optional(item) => StoredType::Optional(inner(item)),
        }
    }
}
