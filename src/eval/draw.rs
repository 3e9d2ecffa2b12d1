//! `draw(table, n)`: different rows of a table, each by its chance among those left.

use std::rc::Rc;

use super::{Machine, Signal};
use crate::diagnostic::{Eval, Stop, error, plural};
use crate::number::Number;
use crate::program::{Code, ExprKind, Match};
use crate::value::{Closure, Roll, Value};

impl<'p> Machine<'p> {
    /// The code and the rows of a value that is a table.
    pub(super) fn as_table(&self, value: &Value) -> Option<(&'p Code, &'p Match)> {
        let (code, _) = self.code_of(value)?;
        Some((code, code.table_rows()?))
    }

    pub(super) fn draw_rows(&mut self, table: &Code, lookup: &Match, count: u64) -> Eval<Value> {
        let weights = self.row_weights(table, lookup)?.into_iter().enumerate();
        let (mut rows, mut weights): (Vec<_>, Vec<_>) =
            weights.filter(|(_, weight)| !weight.is_zero()).unzip();
        if count > rows.len() as u64 {
            let (name, rows) = (&table.name, plural(rows.len(), "row"));
            let message =
                format!("`draw` cannot take {count} from `{name}`: only {rows} can come up.");
            let help = format!("Draw fewer, or allow repeats with `repeat({count}, {name}())`.");
            return Err(error("too-few-items", message).help(help).into());
        }
        let mut drawn = Vec::new();
        for _ in 0..count {
            let place = self.weighted(&weights)?;
            weights.remove(place);
            drawn.push(self.run_row(table, lookup, rows.remove(place))?);
        }
        Ok(Value::list(drawn)?)
    }

    /// How likely each row is. A table with a `roll` takes that from the exact odds of its dice.
    fn row_weights(&mut self, table: &Code, lookup: &Match) -> Eval<Vec<Number>> {
        if let ExprKind::Weighted(weights) = &lookup.subject.kind {
            return self.work(weights.len()).map(|()| weights.clone());
        }
        let Some(roll) = lookup.roll else {
            let name = &table.name;
            let message =
                format!("The table `{name}` is not rolled on, so its rows have no chances.");
            let help = format!("Give it dice, as in `table {name} roll d20 {{ … }}`.");
            return Err(error("wrong-type", message).help(help).into());
        };
        let odds = self.solve(&Rc::new(Roll::Code(Closure::bare(roll))))?;
        self.work(odds.outcomes.len() + lookup.rows.len())?;
        let mut chances = vec![0.0; lookup.rows.len()];
        for outcome in &odds.outcomes {
            chances[self.choose_row(lookup, &outcome.value)?] += outcome.p;
        }
        Ok(chances.into_iter().map(as_fraction).collect())
    }

    /// Works out one row in a frame of the table's own.
    fn run_row(&mut self, table: &Code, lookup: &Match, row: usize) -> Eval<Value> {
        let run = |machine: &mut Self| machine.deeper(|it| it.eval_row(lookup, row, None));
        match self.with_frame(table.frame_size, |_| {}, run) {
            Err(Stop::Signal) => match self.take_signal() {
                Signal::Return(value) => Ok(value),
                other => self.raise(other),
            },
            result => result,
        }
    }
}

/// The simple fraction that a chance stands for, if there is one, so that odds built on it stay
/// exact. The candidates are the convergents of its continued fraction.
fn as_fraction(chance: f64) -> Number {
    const LARGEST_DENOMINATOR: f64 = 1e7;
    let (mut rest, mut tops, mut bottoms) = (chance, [0.0, 1.0], [1.0, 0.0]);
    loop {
        let whole = rest.floor();
        tops = [tops[1], whole * tops[1] + tops[0]];
        bottoms = [bottoms[1], whole * bottoms[1] + bottoms[0]];
        if bottoms[1] > LARGEST_DENOMINATOR || !whole.is_finite() {
            return Number::Approx(chance);
        }
        if (tops[1] / bottoms[1] - chance).abs() <= chance * 1e-14 {
            let fraction = Number::Int(tops[1] as i64).divide(Number::Int(bottoms[1] as i64));
            return fraction.unwrap_or(Number::Approx(chance));
        }
        rest = 1.0 / (rest - whole);
    }
}
