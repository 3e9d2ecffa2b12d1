//! `choose` and `best_play`, and the plays that scripts read from the result.

use std::rc::Rc;

use super::Call;
use crate::diagnostic::{Eval, Fallible, Fault, error};
use crate::dice::Chance;
use crate::eval::{Goal, Machine, Mode};
use crate::number::Number;
use crate::program::Builtin;
use crate::value::{Distribution, Items, List, Text, Value};

const PLAY_FIELDS: [&str; 6] = ["line", "situation", "choice", "next_best", "gain", "times"];

pub(super) fn shuffle_in_best_play() -> Box<Fault> {
    let message = "Best play cannot use `shuffle`, because a choice would see the whole order.";
    error("shuffle-in-best-play", message)
        .help("Take cards as they are turned up, with `draw(deck, 1)`, or `deal(deck, [1])` to keep the rest.")
}

impl Machine<'_> {
    /// The options of a `choose`.
    pub fn options<'v>(&self, options: &'v Value) -> Fallible<Items<'v>> {
        let call = Call { builtin: Builtin::Choose, args: std::slice::from_ref(options) };
        let items = self.items_at(call, 0)?;
        if items.is_empty() { Err(call.empty_list()) } else { Ok(items) }
    }

    pub(super) fn choose_option(&mut self, call: Call) -> Eval<Value> {
        let options = self.options(&call[0])?;
        // Rules that look ahead with `odds` cannot know what the player will do.
        if self.context.mode == Mode::Odds && self.context.has_player {
            return Ok(options.get(self.pick_place(options.len())?).unwrap_or_default());
        }
        self.caches.replays.outside_reads += 1;
        let (Mode::BestPlay, Chance::Chosen(chooser)) = (self.context.mode, &mut self.dice.chance)
        else {
            return Err(self.nobody_chooses().into());
        };
        Ok(options.get(chooser.decide(options.len())?).unwrap_or_default())
    }

    #[cold]
    fn nobody_chooses(&self) -> Box<Fault> {
        let code = "choose-outside-best-play";
        if let Some(what) = self.context.sealed {
            return error(
                code,
                format!("`choose` cannot be used in {what}, which must always come out the same."),
            )
            .help("Put the choice in a function, and call that inside `best_play(…)`.");
        }
        let random = "For a choice at random, use `pick`.";
        error(code, "`choose` is a player's decision, so only `best_play` can make it.")
            .help(format!("Put the code that chooses inside `best_play(…)`. {random}"))
            .command_help(format!(
                "Ask with `toad odds --best`, or put the code inside `best_play(…)`. {random}"
            ))
    }

    pub(super) fn best_play(&mut self, call: Call) -> Eval<Value> {
        let goal = match call.given(1).map(Value::as_bool) {
            None | Some(Some(false)) => Goal::Highest,
            Some(Some(true)) => Goal::Lowest,
            Some(None) => return Err(self.unfit(call, 1, "true or false").into()),
        };
        self.solve_for(&call.roll(0), Some(goal)).map(Value::Odds)
    }

    /// One record for each situation. For a condition, the gain is in percent like any chance.
    pub(super) fn list_plays(&mut self, odds: &Distribution<Value>) -> Eval<Value> {
        let Some(decisions) = &odds.decisions else {
            let fault = error("unknown-field", "Only the odds from `best_play` have `.plays`.");
            return Err(fault.help("Write it as in `best_play(game()).plays`.").into());
        };
        let is_chance = odds.outcomes.iter().all(|outcome| outcome.value.as_bool().is_some());
        let (keys, mut list) = (PLAY_FIELDS.map(Text::from), List::default());
        let figure = |x: f64| Number::statistic(x).map(Value::from);
        for decision in decisions {
            self.work(decision.plays.len() * (decision.names.len() + keys.len()))?;
            let shape = Rc::new(crate::value::Shape::new(
                decision.names.iter().map(|name| Text::from(name.as_str())),
            ));
            for play in &decision.plays {
                let (next_best, gain) = play.next_best.clone().unzip();
                let gain = gain.map(|gain| figure(if is_chance { 100.0 * gain } else { gain }));
                let fields = [
                    Value::Int(decision.line as i64),
                    Value::Record(Rc::new(crate::value::Record::new(
                        shape.clone(),
                        play.situation.clone(),
                    )?)),
                    play.choice.clone(),
                    next_best.unwrap_or_default(),
                    gain.transpose()?.unwrap_or_default(),
                    figure(play.times)?,
                ];
                list.push(Value::record(keys.clone().into_iter().zip(fields))?)?;
            }
        }
        Ok(list.into())
    }
}
