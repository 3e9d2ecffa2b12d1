//! What the inputs so far have left behind. A copy is cheap, so it can be gone back to.

use std::rc::Rc;

use rpds::List;
use rustc_hash::FxHashSet;

use super::campaign::{Contents, Include};
use super::kept::Kept;
use super::{Purpose, Settings, last_value, request};
use crate::dice::{Chance, Rigging, Rng};
use crate::host::Host;
use crate::program::KindId;
use crate::resolve::{Input, Loader};

/// How many pieces of code the inputs after a checkpoint may resolve while there are few.
const MOST_WORK: usize = 64;
/// How long each of those inputs may be.
const LONGEST_STEP: usize = 2_000;
/// How many of them may be slow to resolve, because they put the content together anew.
const MOST_SLOW_STEPS: usize = 5;

#[derive(Clone)]
pub(super) struct State {
    pub declared: Declared,
    /// The values of the kept names.
    pub kept: Kept,
    /// The kinds of which one more entry might change what the checks so far have found.
    pub surveyed: Rc<FxHashSet<KindId>>,
    pub dice: Dice,
    /// The files that were loaded, and what typed `use` lines named, in order.
    pub includes: Rc<Vec<Include>>,
    pub set_aside: Rc<Contents>,
}

impl State {
    pub fn new(settings: &Settings) -> State {
        let rigged = settings.dice.clone().map(Rigging::new);
        let dice = Dice { rigged, ..Dice::seeded(Rng::new(settings.seed)) };
        let (declared, kept, surveyed, includes, set_aside) = Default::default();
        State { declared, kept, surveyed, dice, includes, set_aside }
    }
}

/// A way to make the loader again. Copying it for each input, in case that fails, would make a long
/// evening quadratic. So it is copied now and then, and the short inputs since are resolved anew.
#[derive(Clone, Default)]
pub(super) struct Declared {
    checkpoint: Rc<Loader>,
    /// The latest first.
    steps: List<Step>,
    work: usize,
    slow_steps: usize,
}

/// An input that read no file.
pub(super) struct Step {
    pub input: Input,
    /// It had a value to keep as `_`.
    pub has_value: bool,
}

impl Declared {
    /// Notes that `loader` is the latest, having come from the one before by `step` if there is one.
    pub fn advance(&mut self, loader: &Loader, step: Option<Step>) {
        let is_short =
            |step: &Step| step.input.text.as_ref().is_some_and(|it| it.len() <= LONGEST_STEP);
        self.slow_steps += usize::from(loader.found.has_new_content);
        self.work += loader.found.user_code.len();
        // A copy costs more as the evening goes on, so it is made less often.
        let most = MOST_WORK.max(loader.program.codes.len() / 64);
        let has_room = self.work <= most && self.slow_steps <= MOST_SLOW_STEPS;
        match step.filter(|step| !self.checkpoint.is_empty() && has_room && is_short(step)) {
            Some(step) => self.steps.push_front_mut(step),
            None => *self = Declared { checkpoint: Rc::new(loader.clone()), ..Declared::default() },
        }
    }

    pub fn rebuild(&self, host: &dyn Host, settings: &Settings) -> Loader {
        let mut loader = Loader::clone(&self.checkpoint);
        for step in &self.steps.reverse() {
            let main = loader.resolve(host, &request(settings, &step.input, Purpose::Run, true));
            for export in main.exports.iter().chain(&step.has_value.then(last_value)) {
                loader.keep(export);
            }
        }
        loader
    }
}

#[derive(Clone)]
pub(super) struct Dice {
    pub rng: Rng,
    /// If these faces were thrown at the table, the generator takes over once they are used.
    rigged: Option<Rigging>,
}

impl Dice {
    pub fn seeded(rng: Rng) -> Dice {
        Dice { rng, rigged: None }
    }

    pub fn throw(&mut self, faces: Vec<i64>) {
        self.rigged = (!faces.is_empty()).then(|| Rigging::thrown(faces));
    }

    /// The faces that are still to be used.
    pub fn waiting(&self) -> &[i64] {
        self.rigged.as_ref().map_or(&[], Rigging::left)
    }

    pub fn chance(&self) -> Chance {
        self.rigged.clone().map_or_else(|| Chance::Seeded(self.rng.clone()), Chance::Rigged)
    }

    /// Goes on from where a script left the dice.
    pub fn follow(&mut self, chance: &Chance) {
        match chance {
            Chance::Seeded(rng) => self.rng = rng.clone(),
            Chance::Rigged(rigging) if rigging.are_thrown() => self.throw(rigging.left().to_vec()),
            Chance::Rigged(rigging) => self.rigged = Some(rigging.clone()),
            _ => {}
        }
    }
}
