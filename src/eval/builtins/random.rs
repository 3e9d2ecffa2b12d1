//! Picking, drawing and repeating.

use super::Call;
use super::lists::part_of;
use crate::diagnostic::{Eval, Fallible, Fault, error, plural};
use crate::eval::{Machine, Mode};
use crate::limits::{VALUE_SIZE, too_large};
use crate::number::Number;
use crate::program::Builtin;
use crate::value::{Items, List, Value};

/// The resolver turns every proper `pool(…)` into a node of its own, so a call is a misuse.
pub(super) fn pool_out_of_place() -> Box<Fault> {
    error("bad-pool", "`pool` needs dice, written right inside its brackets.")
        .help("Write `pool(4d6)` or `pool((n)d6)`; for a list of other rolls, `repeat(n, roll)`.")
}

impl Machine<'_> {
    pub(super) fn pick_item(&mut self, call: Call) -> Eval<Value> {
        if let Value::Odds(odds) = &call[0] {
            return self.pick_outcome(call, odds);
        }
        let items = self.items_at(call, 0)?;
        if items.is_empty() {
            return Err(call.empty_list().into());
        }
        let place = match call.given(1) {
            Some(_) => self.weighted(&self.weights_for(call, items.len())?)? as u64,
            None => self.pick_place(items.len())?,
        };
        Ok(items.get(place).unwrap_or_default())
    }

    fn weights_for(&self, call: Call, length: u64) -> Fallible<Vec<Number>> {
        let weights = self.items_at(call, 1)?;
        if weights.expanded_len()? as u64 != length {
            let given = plural(weights.len() as usize, "weight");
            let message = format!("`pick` has {given} for a list of {length}.");
            return Err(error("bad-weights", message).help("Give one weight for each item."));
        }
        let number = |weight: Value| {
            weight.as_number().ok_or_else(|| {
                let message = format!("A weight must be a number, not {}.", self.describe(&weight));
                call.fault("wrong-type", message)
            })
        };
        weights.iter().map(number).collect()
    }

    /// `draw`, and `shuffle`, which draws every item.
    pub(super) fn draw_items(&mut self, call: Call) -> Eval<Value> {
        if let (Builtin::Draw, Some((table, rows))) = (call.builtin, self.as_table(&call[0])) {
            return self.draw_rows(table, rows, self.amount_at(call, 1)?);
        }
        let items = self.items_at(call, 0)?;
        let length = items.len();
        let count = if call.builtin == Builtin::Draw { self.amount_at(call, 1)? } else { length };
        if count > length {
            let message = format!("`draw` cannot take {count} from a list of {length}.");
            let help = "Draw at most `len(xs)`, or put each item back with `repeat(n, pick(xs))`.";
            return Err(error("too-few-items", message).help(help).into());
        }
        if count > VALUE_SIZE as u64 {
            return Err(too_large().into());
        }
        let places = self.draw_places(call.name(), length, count)?;
        Ok(Value::list(places.into_iter().filter_map(|place| items.get(place)).collect())?)
    }

    /// Shuffles, and cuts the result into the hands and the rest.
    pub(super) fn deal_hands(&mut self, call: Call) -> Eval<Value> {
        let deck = self.items_at(call, 0)?;
        let sizes = self.sizes_to_deal(deck.len(), &call[1])?;
        let places = if self.context.mode == Mode::BestPlay {
            // A choice sees all that has been rolled, so the rest stays in the order of the deck.
            let in_hands = sizes[..sizes.len() - 1].iter().sum();
            let drawn = self.draw_places(call.name(), deck.len(), in_hands)?;
            let all = drawn.into_iter().chain(0..deck.expanded_len()? as u64);
            all.collect::<indexmap::IndexSet<_, rustc_hash::FxBuildHasher>>().into_iter().collect()
        } else {
            self.draw_places(call.name(), deck.len(), deck.expanded_len()? as u64)?
        };
        let cards: Vec<Value> = places.into_iter().filter_map(|place| deck.get(place)).collect();
        let (mut hands, mut dealt) = (List::default(), 0);
        for size in sizes {
            hands.push(part_of(Items::List(&cards), dealt, size)?)?;
            dealt += size;
        }
        Ok(hands.into())
    }

    /// The size of each hand that `deal` is asked for, and then that of the rest.
    pub fn sizes_to_deal(&self, cards: u64, sizes: &Value) -> Fallible<Vec<u64>> {
        let call = Call { builtin: Builtin::Deal, args: &[Value::None, sizes.clone()] };
        let Some(sizes) = sizes.as_items() else {
            let help = "Give the size of each hand in a list, as in `deal(deck, [5, 5])`.";
            return Err(self.unfit(call, 1, "a list").help(help));
        };
        let size = |size| self.amount_at(Call { args: &[Value::None, size], ..call }, 1);
        let mut sizes = sizes.to_vec()?.into_iter().map(size).collect::<Fallible<Vec<u64>>>()?;
        let dealt = sizes.iter().copied().fold(0, u64::saturating_add);
        if dealt > cards {
            let message = format!("`deal` cannot take {dealt} from a list of {cards}.");
            return Err(error("too-few-items", message).help("Deal fewer or smaller hands."));
        }
        sizes.push(cards - dealt);
        Ok(sizes)
    }

    pub(super) fn repeat_roll(&mut self, call: Call) -> Eval<Value> {
        let (count, roll) = (self.amount_at(call, 0)?, call.roll(1));
        if count > VALUE_SIZE as u64 {
            return Err(too_large().into());
        }
        let mut results = List::default();
        for _ in 0..count {
            self.work(1)?;
            results.push(self.roll(&roll)?)?;
        }
        Ok(results.into())
    }
}
