//! Top-level `let`s that declarations read: computed once, at their line or when first needed.

use super::{Machine, Mode, WorldKey};
use crate::diagnostic::{Eval, Fault, error};
use crate::program::{Global, GlobalId, GlobalValue};
use crate::value::Value;

#[derive(Clone, Debug)]
pub(crate) enum GlobalState {
    Unknown,
    Computing,
    Known { value: Value, rolled: bool },
}

impl Machine<'_> {
    #[inline]
    pub fn global(&mut self, id: GlobalId) -> Eval<Value> {
        match &self.globals[id.0] {
            GlobalState::Known { value, rolled: false } => Ok(value.clone()),
            _ => self.global_slowly(id),
        }
    }

    pub(super) fn global_if_ready(&mut self, id: GlobalId) -> Eval<Value> {
        match self.globals[id.0] {
            GlobalState::Computing => {
                self.caches.replays.outside_reads += 1;
                Ok(Value::None)
            }
            _ => self.global(id),
        }
    }

    /// The globals as this machine was given them, for the next to start from.
    pub fn into_globals(mut self) -> Vec<GlobalState> {
        self.worked_out.iter().for_each(|id| self.globals[id.0] = GlobalState::Unknown);
        self.globals
    }

    #[inline(never)]
    fn global_slowly(&mut self, id: GlobalId) -> Eval<Value> {
        let global = &self.program[id];
        let (value, rolled) =
            match std::mem::replace(&mut self.globals[id.0], GlobalState::Computing) {
                GlobalState::Known { value, rolled } => (value, rolled),
                GlobalState::Computing => return Err(needs_itself(global).into()),
                GlobalState::Unknown => {
                    self.worked_out.insert(id);
                    let computed = self.as_top_level(|machine| machine.compute_global(global));
                    computed.inspect_err(|_| self.globals[id.0] = GlobalState::Unknown)?
                }
            };
        self.globals[id.0] = GlobalState::Known { value: value.clone(), rolled };
        if let (Some(what), true) = (self.context.sealed, rolled) {
            let message = format!("`{}` is rolled, so {what} cannot read it.", global.name);
            let help = "Give it a fixed value, or pass the roll to `new` or `with`.";
            return Err(error("rolled-name", message)
                .related(global.span, "rolled here")
                .help(help)
                .into());
        }
        self.seen.rolls += u64::from(rolled);
        self.caches.replays.outside_reads += u64::from(rolled);
        Ok(value)
    }

    /// The value, and whether it came from chance.
    fn compute_global(&mut self, global: &Global) -> Eval<(Value, bool)> {
        let (rolls, prints, mode) = (self.seen.rolls, self.seen.prints, self.context.mode);
        if global.must_be_plain {
            self.context.mode = Mode::Quiet;
        }
        let value = match global.value {
            GlobalValue::Code(code) => self.run(code, &[]),
            GlobalValue::Part(whole, index) => self.global(whole).map(|list| {
                list.as_items().and_then(|items| items.get(index as u64)).unwrap_or_default()
            }),
            GlobalValue::Kept => Ok(Value::None),
        };
        self.context.mode = mode;
        let (value, rolled) = (value?, self.seen.rolls != rolls);
        if global.must_be_plain && (rolled || self.seen.prints != prints) {
            let (name, does) = (&global.name, if rolled { "rolls" } else { "prints" });
            let message =
                format!("`{name}` {does}, but it must be the same for every script that uses it.");
            let help = format!(
                "Write `let {name}: Roll = …` to roll at every read, or make it a function."
            );
            let at_prompt =
                format!("{help} To roll it once and keep it at the prompt, `:load` its file.");
            let fault = error("impure-let", message).at(global.span).help(help);
            return Err(if rolled { fault.command_help(at_prompt) } else { fault }.into());
        }
        Ok((value, rolled))
    }

    /// Runs `inner` as if at the top level: in the home world, with the script's own dice.
    fn as_top_level<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let swap_chance = |machine: &mut Self, level: usize| {
            if let Some(scripts_own) = machine.dice.outer_chances.get_mut(level) {
                std::mem::swap(scripts_own, &mut machine.dice.chance);
            }
        };
        let (level, sealed) = (self.dice.script_level, self.context.sealed.take());
        swap_chance(self, level);
        self.dice.script_level = self.chance_level();
        let result = self.in_world(WorldKey::of(self.program.home_world), inner);
        swap_chance(self, level);
        (self.dice.script_level, self.context.sealed) = (level, sealed);
        result
    }
}

fn needs_itself(global: &Global) -> Box<Fault> {
    error("let-cycle", format!("`{}` is needed to work out its own value.", global.name))
        .related(global.span, "it is being worked out here")
        .help("Pass the value to the function that needs it, or give one of the two another name.")
}
