//! Blocks, conditions, loops, and the statements that steer a script.

use std::ops::RangeInclusive;

use super::{Machine, Mode, Signal, operator};
use crate::diagnostic::{Eval, Fallible, Fault, Span, Stop, error, plural};
use crate::dice::Chance;
use crate::program::{Expr, ExprKind, Pattern, Slot};
use crate::syntax::ast::BinaryOp;
use crate::value::Value;

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn eval_block(&mut self, statements: &[Expr]) -> Eval<Value> {
        let Some((last, before)) = statements.split_last() else { return Ok(Value::None) };
        for statement in before {
            match &statement.kind {
                ExprKind::Assign(slot, value) => self.eval_assign(*slot, value)?.discard(),
                ExprKind::If(branches, otherwise) => self.eval_if(branches, otherwise)?.discard(),
                _ => self.eval(statement)?.discard(),
            }
        }
        self.eval(last)
    }

    #[inline(always)]
    pub(super) fn eval_if(&mut self, branches: &[[Expr; 2]], otherwise: &Expr) -> Eval<Value> {
        for [condition, branch] in branches {
            if self.holds(condition)? {
                return self.eval(branch);
            }
        }
        match otherwise.kind {
            ExprKind::None => Ok(Value::None),
            _ => self.eval(otherwise),
        }
    }

    #[inline(always)]
    pub(super) fn eval_return(&mut self, value: &Expr) -> Eval<Value> {
        let value = self.eval(value)?;
        self.raise(Signal::Return(value))
    }

    /// Evaluates a condition.
    #[inline(always)]
    pub fn holds(&mut self, condition: &Expr) -> Eval<bool> {
        let value = match &condition.kind {
            ExprKind::Binary(op, sides) if op.is_comparison() => {
                let (left, right) = (self.eval(&sides[0])?, self.eval(&sides[1])?);
                if let (Value::Int(a), Value::Int(b)) = (&left, &right)
                    && let Some(truth) = operator::compare_whole_numbers(*op, *a, *b)
                {
                    std::mem::forget((left, right));
                    return Ok(truth);
                }
                return self.compare_at(*op, left, right, condition);
            }
            ExprKind::Not(_) | ExprKind::And(_) | ExprKind::Or(_) => return self.logic(condition),
            _ => self.eval(condition)?,
        };
        let Some(truth) = value.as_bool() else {
            return Err(self.not_a_condition(&{ value }).at(condition.span).into());
        };
        std::mem::forget(value);
        Ok(truth)
    }

    #[inline(never)]
    fn compare_at(&mut self, op: BinaryOp, left: Value, right: Value, whole: &Expr) -> Eval<bool> {
        let truth = match (&left, &right) {
            (_, Value::None) if op == BinaryOp::Equal => Ok(left.is_none()),
            (_, Value::None) if op == BinaryOp::NotEqual => Ok(!left.is_none()),
            (Value::Member(a), Value::Member(b))
                if a.scale() == b.scale()
                    && let Some(truth) =
                        operator::compare_whole_numbers(op, a.index() as i64, b.index() as i64) =>
            {
                Ok(truth)
            }
            _ => self.compare(op, &left, &right).map_err(|stop| stop.at(whole.span)),
        };
        left.discard();
        right.discard();
        truth
    }

    /// `and`, `or` and `not`.
    #[inline(never)]
    pub(super) fn logic(&mut self, condition: &Expr) -> Eval<bool> {
        let (sides, decisive) = match &condition.kind {
            ExprKind::Not(operand) => return Ok(!self.holds(operand)?),
            ExprKind::And(sides) => (sides, false),
            ExprKind::Or(sides) => (sides, true),
            _ => return Ok(false),
        };
        if self.holds(&sides[0])? == decisive { Ok(decisive) } else { self.holds(&sides[1]) }
    }

    #[inline(always)]
    pub fn truth(&self, value: &Value) -> Fallible<bool> {
        value.as_bool().ok_or_else(|| self.not_a_condition(value))
    }

    #[cold]
    fn not_a_condition(&self, value: &Value) -> Box<Fault> {
        let help = match value {
            Value::None => "To ask whether something is there, write `x != none`.",
            Value::Text(_) => "Compare it with something, as in `x == \"yes\"`.",
            Value::Record(_) | Value::Entry(_) => "Read one of its fields, as in `x.hit`.",
            Value::List(_) | Value::Range(_) => "To ask whether it has items, write `len(x) > 0`.",
            _ if value.is_callable() => "Call it, with round brackets.",
            _ => {
                "Compare it with something, as in `d6 >= 4`. Each side of `and` and `or` needs \
                  a comparison of its own."
            }
        };
        let message = format!("This must be true or false, but it is {}.", self.describe(value));
        error("not-a-condition", message).help(help)
    }

    /// Runs a loop's body once, and tells whether the loop goes on.
    #[inline(always)]
    fn turn(&mut self, body: &Expr) -> Eval<bool> {
        self.work(1)?;
        let result = match &body.kind {
            ExprKind::Assign(slot, value) => self.eval_assign(*slot, value),
            _ => self.eval(body),
        };
        match result {
            Ok(value) => {
                value.discard();
                Ok(true)
            }
            Err(Stop::Signal) if matches!(self.signal, Signal::Break | Signal::Continue) => {
                Ok(matches!(self.take_signal(), Signal::Continue))
            }
            Err(stop) => Err(stop),
        }
    }

    #[inline(never)]
    pub(super) fn eval_while(&mut self, condition: &Expr, body: &Expr) -> Eval<()> {
        while self.holds(condition)? && self.turn(body)? {}
        Ok(())
    }

    #[inline(always)]
    pub(super) fn eval_for(&mut self, pattern: &Pattern, [items, body]: &[Expr; 2]) -> Eval<()> {
        let list = match (&items.kind, pattern) {
            // Counting needs no range to be made.
            (ExprKind::Binary(BinaryOp::Range, ends), Pattern::Slot(slot)) => {
                match (self.eval(&ends[0])?, self.eval(&ends[1])?) {
                    (Value::Int(first), Value::Int(last)) if first.abs_diff(last) < 1 << 62 => {
                        return self.count_through(*slot, first..=last, body);
                    }
                    (first, last) => self.operate(BinaryOp::Range, first, last, &items.span)?,
                }
            }
            _ => self.eval(items)?,
        };
        let list = self.loop_items(list).map_err(|stop| stop.at(items.span))?;
        let Some(items) = list.as_items() else { return Ok(()) };
        let mut index = 0;
        while let Some(item) = items.get(index) {
            self.unpack(pattern, item)?;
            if !self.turn(body)? {
                break;
            }
            index += 1;
        }
        Ok(())
    }

    #[inline(always)]
    fn count_through(&mut self, slot: Slot, numbers: RangeInclusive<i64>, body: &Expr) -> Eval<()> {
        for number in numbers {
            self.set_local(slot, Value::Int(number));
            if !self.turn(body)? {
                break;
            }
        }
        Ok(())
    }

    /// The list or range that a `for` goes through.
    #[inline]
    pub fn loop_items(&mut self, value: Value) -> Eval<Value> {
        let help = match &value {
            Value::List(_) | Value::Range(_) => return Ok(value),
            Value::Record(record) => {
                self.work(record.len())?;
                let pair = |(key, value): (&_, &Value)| {
                    Value::list(vec![Value::Text(Clone::clone(key)), value.clone()])
                };
                return Ok(Value::list(record.iter().map(pair).collect::<Fallible<_>>()?)?);
            }
            Value::Int(n) => format!("To repeat something {n} times, write `for i in 1..{n}`."),
            Value::Kind(kind) => format!("Write `{}.all()`.", self.program[*kind].name),
            Value::Scale(scale) => format!("Write `{}.all()`.", self.program[*scale].name),
            Value::Odds(_) => "Go through its `.outcomes`.".into(),
            Value::Text(_) => "Cut it into a list first, as in `split(x, \" \")`.".into(),
            _ => "Give it a list such as `[1, 2, 3]`, or a range such as `1..6`.".into(),
        };
        let message = format!("`for` goes through a list, but this is {}.", self.describe(&value));
        Err(error("not-a-list", message).help(help).into())
    }

    /// Binds a pattern's names in the current frame.
    #[inline(always)]
    pub fn unpack(&mut self, pattern: &Pattern, value: Value) -> Eval<()> {
        match pattern {
            Pattern::Slot(slot) => self.set_local(*slot, value),
            Pattern::List(parts, span) => self.unpack_list(parts, *span, value)?,
        }
        Ok(())
    }

    fn unpack_list(&mut self, parts: &[Pattern], span: Span, value: Value) -> Eval<()> {
        let Some(items) = value.as_items().filter(|items| items.len() == parts.len() as u64) else {
            let (wanted, found) = (plural(parts.len(), "item"), self.describe(&value));
            let message = format!("These names need a list of {wanted}, but are given {found}.");
            let fault = error("cannot-unpack", message).help("Write one name for each item.");
            return Err(fault.at(span).into());
        };
        for (index, part) in parts.iter().enumerate() {
            self.unpack(part, items.get(index as u64).unwrap_or_default())?;
        }
        Ok(())
    }

    pub(super) fn eval_given(&mut self, condition: &Expr) -> Eval<()> {
        self.allow_given()?;
        if self.holds(condition)? { Ok(()) } else { self.raise(Signal::Discard) }
    }

    pub fn allow_given(&self) -> Fallible<()> {
        if matches!(self.context.mode, Mode::Odds | Mode::Simulation) {
            return Ok(());
        }
        if self.context.mode == Mode::BestPlay {
            let message = "Best play cannot use `given`: the player would choose so as to have bad outcomes thrown away.";
            return Err(error("given-in-best-play", message)
                .help("Roll again until the condition holds, with `while`, or give those outcomes a score."));
        }
        Err(error(
            "given-outside-odds",
            "`given` throws outcomes away, so a single roll cannot use it.",
        )
        .help("Ask for the odds of this code, as with `odds(…)`.")
        .command_help("Ask for the odds of this code, with `odds(…)`, `toad odds` or `toad sim`."))
    }

    #[inline(never)]
    pub(super) fn eval_assert(&mut self, condition: &Expr, why: &Expr) -> Eval<()> {
        let (truth, sides) = match &condition.kind {
            ExprKind::And(parts) => return parts.iter().try_for_each(|p| self.eval_assert(p, why)),
            ExprKind::Binary(op, sides) if op.is_comparison() => {
                let (left, right) = (self.eval(&sides[0])?, self.eval(&sides[1])?);
                let truth = self.binary(*op, left.clone(), right.clone());
                let truth = truth.map_err(|stop| stop.at(condition.span))?;
                (matches!(truth, Value::True), Some((left, right)))
            }
            _ => (self.holds(condition)?, None),
        };
        if truth {
            return Ok(());
        }
        let message = match self.eval(why)? {
            Value::None => "This assertion is false.".into(),
            why => self.to_text(&why)?,
        };
        let help = sides.map(|(left, right)| {
            let [left, right] = self.contrast(&left, &right);
            format!("The left side is {left}, and the right side is {right}.")
        });
        Err(error("assertion-failed", message).maybe_help(help).at(condition.span).into())
    }

    #[inline(never)]
    pub(super) fn eval_rigged(&mut self, faces: &Expr, body: &Expr) -> Eval<Value> {
        let list = self.eval(faces)?;
        let whole = |face: &Value| face.as_number()?.to_whole();
        let listed = list.as_items().map(|items| items.to_vec()).transpose()?;
        let Some(rigging) = listed.and_then(|listed| listed.iter().map(whole).collect()) else {
            let found = self.describe(&list);
            let message = format!("`rigged` needs a list of whole numbers, but this is {found}.");
            let fault = error("bad-rigging", message).help("Write it as `rigged [34, 12] { … }`.");
            return Err(fault.at(faces.span).into());
        };
        let (result, rigging) = self.with_chance(Chance::rigged(rigging), |m| m.eval(body));
        let left_normally =
            matches!(self.signal, Signal::Break | Signal::Continue | Signal::Return(_));
        if result.is_ok() || left_normally {
            rigging.finish().map_err(|fault| fault.at(faces.span))?;
        }
        result
    }
}
