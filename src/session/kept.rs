//! The values of a prompt's names.

use rpds::RedBlackTreeMap;

use crate::eval::GlobalState;
use crate::program::GlobalId;
use crate::value::Value;

/// A copy shares all that it does not change.
#[derive(Clone, Default)]
pub(super) struct Kept(RedBlackTreeMap<GlobalId, Value>);

impl Kept {
    pub fn get(&self, global: GlobalId) -> Option<&Value> {
        self.0.get(&global)
    }

    pub fn set(&mut self, global: GlobalId, value: Value) {
        self.0.insert_mut(global, value);
    }

    /// The globals with which a machine starts.
    pub fn globals(&self) -> Vec<GlobalState> {
        let mut globals = Vec::new();
        self.0.iter().for_each(|(&global, value)| put(&mut globals, global, value));
        globals
    }
}

pub(super) fn put(globals: &mut Vec<GlobalState>, global: GlobalId, value: &Value) {
    globals.resize(globals.len().max(global.0 + 1), GlobalState::Unknown);
    globals[global.0] = GlobalState::Known { value: value.clone(), rolled: false };
}
