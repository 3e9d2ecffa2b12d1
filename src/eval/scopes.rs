//! The circumstances in which code runs, and the helpers that change them for a while.

use super::{Machine, Trace, WorldKey};
use crate::dice::{Chance, Rolled};
use crate::value::{Stamp, Value};

/// Whether code is run for itself or for its odds. Only under `Play` does `print` write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Mode {
    #[default]
    Play,
    /// Checking, or looking at a value: `given` is as illegal as in play.
    Quiet,
    Odds,
    /// Like `Odds`, but with `choose` and without `given`.
    BestPlay,
    Simulation,
}

impl Mode {
    pub fn is_exact(self) -> bool {
        matches!(self, Mode::Odds | Mode::BestPlay)
    }
}

/// What code is run for, and in which world.
#[derive(Default)]
pub(crate) struct Context {
    pub mode: Mode,
    /// Best play is under way, perhaps around the odds that are being worked out now.
    pub has_player: bool,
    /// What is being computed, if that must come out the same every time: "a field", "an option".
    pub(super) sealed: Option<&'static str>,
    pub(super) world: WorldKey,
    pub(super) stamp: Stamp,
}

/// Where the faces of dice come from.
pub(crate) struct Dice {
    pub chance: Chance,
    /// The sources of chance that `chance` has displaced, outermost first.
    pub(super) outer_chances: Vec<Chance>,
    /// Which source of chance a top-level `let` rolls with, as a [`Machine::chance_level`]. It is
    /// 0 unless the script itself is what is being solved or sampled.
    pub(super) script_level: usize,
}

impl Dice {
    pub(super) fn new(chance: Chance) -> Dice {
        Dice { chance, outer_chances: Vec::new(), script_level: 0 }
    }
}

/// What an onlooker has seen of the evaluation so far.
#[derive(Default)]
pub(crate) struct Seen {
    /// Every dice term rolled, if someone wants to see them.
    pub dice_log: Option<Vec<Rolled>>,
    /// How many dice `dice_log` holds.
    pub(super) dice_logged: usize,
    /// The working, if someone wants to see it.
    pub trace: Option<Trace>,
    /// Counts dice terms, picks and reads of rolled globals, to tell whether code used chance.
    pub rolls: u64,
    /// Counts calls of `print`, written or not.
    pub prints: u64,
}

impl Machine<'_> {
    /// Runs `inner` with another source of chance, and gives that source back with the result.
    pub fn with_chance<T>(
        &mut self,
        chance: Chance,
        inner: impl FnOnce(&mut Self) -> T,
    ) -> (T, Chance) {
        self.dice.outer_chances.push(std::mem::replace(&mut self.dice.chance, chance));
        let result = inner(self);
        let outer = self.dice.outer_chances.pop().unwrap_or(Chance::Forbidden("this place"));
        (result, std::mem::replace(&mut self.dice.chance, outer))
    }

    /// How many calls of [`Self::with_chance`] are under way.
    pub fn chance_level(&self) -> usize {
        self.dice.outer_chances.len()
    }

    /// Computes `what`, which must come out the same every time, so it neither rolls nor prints.
    pub fn seal<T>(&mut self, what: &'static str, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (
            self.context.sealed.replace(what),
            std::mem::replace(&mut self.context.mode, Mode::Quiet),
        );
        let prints = self.seen.prints;
        let (result, _) = self.with_chance(Chance::Forbidden(what), inner);
        (self.context.sealed, self.context.mode) = outer;
        self.seen.prints = prints;
        result
    }

    /// Runs `inner` in another mode, with no dice logged, no working kept and no roll counted.
    pub fn aside<T>(&mut self, mode: Mode, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer_mode = std::mem::replace(&mut self.context.mode, mode);
        let (outer, had_player) = (std::mem::take(&mut self.seen), self.context.has_player);
        self.context.has_player |= mode == Mode::BestPlay;
        let result = inner(self);
        self.context.has_player = had_player;
        (self.context.mode, self.seen) = (outer_mode, outer);
        result
    }

    /// Runs `inner` so that top-level `let`s roll with the present source of chance.
    pub fn as_script<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let level = self.chance_level();
        let outer = std::mem::replace(&mut self.dice.script_level, level);
        let result = inner(self);
        self.dice.script_level = outer;
        result
    }

    /// Runs `inner`, and gives its result with every dice term that it rolled.
    pub fn with_dice_log<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> (T, Vec<Rolled>) {
        let outer =
            (self.seen.dice_log.replace(Vec::new()), std::mem::take(&mut self.seen.dice_logged));
        let result = inner(self);
        let dice = self.seen.dice_log.take().unwrap_or_default();
        (self.seen.dice_log, self.seen.dice_logged) = outer;
        (result, dice)
    }

    /// Runs `inner` in a new frame of so many slots, which `fill` fills.
    #[inline]
    pub fn with_frame<T>(
        &mut self,
        size: usize,
        fill: impl FnOnce(&mut [Value]),
        inner: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let base = self.stack.len();
        self.stack.resize_with(base + size, || Value::Unset);
        fill(&mut self.stack[base..]);
        let outer = std::mem::replace(&mut self.base, base);
        let result = inner(self);
        self.base = outer;
        self.release(base);
        result
    }

    /// The slots of the current frame.
    #[inline]
    pub fn frame(&self) -> &[Value] {
        &self.stack[self.base..]
    }
}
