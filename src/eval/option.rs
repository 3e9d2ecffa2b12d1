//! Options: their defaults, and what worlds and the caller set them to.

use rustc_hash::FxHashMap;

use super::Machine;
use crate::diagnostic::{Eval, Span, Stop, error};
use crate::program::{CodeId, Expr, ExprKind, OptionId, WorldId, WorldLine};
use crate::value::{Stamp, Value};

/// What has been worked out so far, for every world. A value is `None` while it is being computed.
#[derive(Default)]
pub(super) struct Options {
    values: FxHashMap<(Stamp, OptionId), Option<Value>>,
    /// The same for each `usual(…)`, by its place.
    usual: FxHashMap<(Stamp, Span), Option<Value>>,
}

/// What one world says, or else what the caller sets for the whole run.
struct Layer<'p> {
    sets: &'p [(OptionId, CodeId)],
    lines: &'p [WorldLine],
}

impl<'p> Machine<'p> {
    #[inline]
    pub fn option(&mut self, id: OptionId) -> Eval<Value> {
        match self.options.values.get(&(self.context.stamp, id)) {
            Some(Some(value)) => Ok(value.clone()),
            Some(None) => Err(self.needs_own_value(id)),
            None => self.compute_option(id),
        }
    }

    #[inline(never)]
    fn compute_option(&mut self, id: OptionId) -> Eval<Value> {
        let key = (self.context.stamp, id);
        self.options.values.insert(key, None);
        let result = self.option_under(id, &self.layers());
        match &result {
            Ok(value) => self.options.values.insert(key, Some(value.clone())),
            Err(_) => self.options.values.remove(&key),
        };
        result
    }

    /// The value of the `usual(option)` that is written at `place`.
    pub(super) fn usual(&mut self, id: OptionId, place: Span) -> Eval<Value> {
        let key = (self.context.stamp, place);
        if let Some(known) = self.options.usual.get(&key) {
            return known.clone().ok_or_else(|| self.needs_own_value(id));
        }
        self.options.usual.insert(key, None);
        let layers = self.layers();
        // Code that belongs to no world looks past the last one that sets the option.
        let owner = layers
            .iter()
            .position(|layer| self.belongs_to(layer, place))
            .or_else(|| layers.iter().rposition(|layer| layer.sets.iter().any(|set| set.0 == id)));
        let result = self.option_under(id, &layers[..owner.unwrap_or(0)]);
        match &result {
            Ok(value) => self.options.usual.insert(key, Some(value.clone())),
            Err(_) => self.options.usual.remove(&key),
        };
        result
    }

    /// Whether a `usual(…)` stands in a layer, or in a function that one of its `set`s leads to.
    fn belongs_to(&self, layer: &Layer, place: Span) -> bool {
        let is_it = |expr: &Expr| matches!(expr.kind, ExprKind::Usual(_)) && expr.span == place;
        layer.lines.iter().any(|line| line.span.contains(place))
            || layer.sets.iter().any(|set| self.program.leads_to(set.1, is_it))
    }

    /// All that may set an option now. Later layers win.
    fn layers(&self) -> Vec<Layer<'p>> {
        let program = self.program;
        let worlds = program.world_lineage(self.context.world.id).into_iter();
        let layer = |id: WorldId| Layer { sets: &program[id].sets, lines: &program[id].lines };
        worlds.map(layer).chain([Layer { sets: &program.overrides, lines: &[] }]).collect()
    }

    fn option_under(&mut self, id: OptionId, layers: &[Layer]) -> Eval<Value> {
        let last = layers.iter().flat_map(|layer| layer.sets).rfind(|set| set.0 == id);
        let code = last.map_or(self.program[id].default, |set| set.1);
        self.seal("an option", |machine| machine.run(code, &[]))
    }

    #[cold]
    fn needs_own_value(&self, id: OptionId) -> Stop {
        let name = &self.program[id].name;
        let is_set = self.layers().iter().any(|layer| layer.sets.iter().any(|set| set.0 == id));
        let help = match is_set {
            true => format!("To build on what it was before, write `usual({name})`."),
            false => "Write its value out in full.".into(),
        };
        error("option-cycle", format!("The option `{name}` needs its own value.")).help(help).into()
    }
}
