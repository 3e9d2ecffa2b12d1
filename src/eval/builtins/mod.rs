//! The built-in functions, by topic. `program::builtin` has their parameters and documentation.

mod arguments;
mod chances;
mod choices;
mod content;
mod functions;
mod lists;
mod numbers;
mod random;
mod ranking;
mod records;
mod sets;
#[cfg(test)]
mod tests;
mod texts;

use std::cmp::Ordering::{Greater, Less};

use arguments::Call;

use super::{Machine, Mode};
use crate::diagnostic::{Eval, error};
use crate::display;
use crate::limits::{VALUE_SIZE, too_large};
use crate::number::Number;
use crate::program::Builtin;
use crate::value::Value;

impl Machine<'_> {
    /// Takes one value for each parameter, `Unset` if it was left out, or any number if variadic.
    pub fn builtin(&mut self, builtin: Builtin, args: &mut [Value]) -> Eval<Value> {
        let call = Call { builtin, args };
        match builtin {
            Builtin::Print => self.print_values(call.args),
            Builtin::Fail => Err(error("failed", self.to_text(&call[0])?).into()),
            Builtin::Explained => self.note_term(&call[0], &call.roll(1)).map(|()| call[0].clone()),
            Builtin::TypeOf => Ok(Value::Text(self.shared_text(self.type_name(&call[0])))),

            Builtin::Abs => self.change_number(call, Number::abs),
            Builtin::Floor => self.change_number(call, Number::floor),
            Builtin::Ceil => self.change_number(call, Number::ceil),
            Builtin::Sqrt => self.change_number(call, Number::sqrt),
            Builtin::Round => self.round_number(call),
            Builtin::Near => self.are_near(call),
            Builtin::Sum | Builtin::Product => self.total_of(call),

            Builtin::Min => self.min_or_max(call, Less),
            Builtin::Max => self.min_or_max(call, Greater),
            Builtin::Lowest => self.best_items(call, Less),
            Builtin::Highest => self.best_items(call, Greater),
            Builtin::Clamp => self.clamp_value(call),
            Builtin::Sort => self.sort_list(call),
            Builtin::LongestRun => self.longest_run(call),

            Builtin::Len => self.length_of(call),
            Builtin::First | Builtin::Last => self.end_of(call),
            Builtin::Take | Builtin::Drop => self.cut_list(call),
            Builtin::Reverse => self.reverse_list(call),
            Builtin::Flatten => self.flatten_list(call),
            Builtin::Zip => self.zip_lists(call),
            Builtin::Unique => self.unique_items(call),
            Builtin::LargestSet => self.largest_set(call),
            Builtin::Tally => self.tally_items(call),
            Builtin::Remove | Builtin::Common => self.match_copies(call),
            Builtin::Subsets => self.subsets_of(call),

            Builtin::Map => self.map_list(call),
            Builtin::Filter => self.filter_list(call),
            Builtin::Fold => self.fold_list(call),
            Builtin::Any => Ok(self.first_that_is(call, true)?.is_some().into()),
            Builtin::All => Ok(self.first_that_is(call, false)?.is_none().into()),
            Builtin::Find => Ok(self.first_that_is(call, true)?.unwrap_or_default()),
            Builtin::Count => self.count_items(call),

            Builtin::Keys => self.keys_of(call),
            Builtin::Values => self.values_of(call),
            Builtin::Get => self.get_or_default(call),
            Builtin::Without => self.without_field(call),

            Builtin::Join => self.join_items(call),
            Builtin::Split => self.split_text(call),
            Builtin::Upper => self.change_text(call, str::to_uppercase),
            Builtin::Lower => self.change_text(call, str::to_lowercase),
            Builtin::Trim => self.change_text(call, |text| text.trim().into()),
            Builtin::Replace => self.replace_text(call),
            Builtin::Text => Ok(Value::text(self.to_text(&call[0])?)?),
            Builtin::Number => self.read_number(call),

            Builtin::Pool => Err(random::pool_out_of_place().into()),
            Builtin::Pick => self.pick_item(call),
            Builtin::Shuffle if self.context.mode == Mode::BestPlay => {
                Err(choices::shuffle_in_best_play().into())
            }
            Builtin::Shuffle | Builtin::Draw => self.draw_items(call),
            Builtin::Deal => self.deal_hands(call),
            Builtin::Repeat => self.repeat_roll(call),

            Builtin::Odds => self.exact_odds(call),
            Builtin::Choose => self.choose_option(call),
            Builtin::BestPlay => self.best_play(call),
            Builtin::Chance => self.chance_of(call),
            Builtin::Simulate => self.sampled_odds(call),
            Builtin::Percentile => self.percentile_of(call),
            Builtin::Exactly | Builtin::AtLeast | Builtin::AtMost => self.chance_within(call),

            Builtin::Offered => self.offered_entry(call),
            Builtin::Problems => self.list_problems(call),
            Builtin::Usual => Err(crate::program::usual_without_option().into()),
            Builtin::AllOf => self.all_of(call),
            Builtin::FindEntry => self.entry_or_none(call),
        }
    }

    /// The built-in that `receiver.name(…)` means, whatever else has that name.
    pub fn method_of(&self, receiver: &Value, name: &str) -> Option<Builtin> {
        Some(match (receiver, name) {
            (Value::Kind(_) | Value::Scale(_), "all") => Builtin::AllOf,
            (Value::Kind(_), "find") => Builtin::FindEntry,
            (Value::Odds(_), "exactly") => Builtin::Exactly,
            (Value::Odds(_), "at_least") => Builtin::AtLeast,
            (Value::Odds(_), "at_most") => Builtin::AtMost,
            _ => return None,
        })
    }

    fn print_values(&mut self, values: &[Value]) -> Eval<Value> {
        self.seen.prints += 1;
        if self.context.mode != Mode::Play {
            return Ok(Value::None);
        }
        let mut line = String::new();
        for (index, value) in values.iter().enumerate() {
            if line.len() > VALUE_SIZE && line.chars().count() > VALUE_SIZE {
                return Err(too_large().into());
            }
            let shown = display::result(&self.snapshot(value)?, self.setup.style);
            self.work(shown.len())?;
            if index > 0 && !line.ends_with('\n') {
                // A chart or a table lines up only if it starts on a line of its own.
                let is_block = !matches!(value, Value::Text(_)) && shown.contains('\n');
                line.push(if is_block { '\n' } else { ' ' });
            }
            line.push_str(&shown);
        }
        self.setup.host.print(&line);
        Ok(Value::None)
    }
}
