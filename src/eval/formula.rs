//! Formulas: applying them, and writing them out.

use super::{Machine, Working};
use crate::diagnostic::{Eval, error};
use crate::number::Number;
use crate::program::{FormulaWord, GlobalId};
use crate::syntax::ast::BinaryOp;
use crate::value::{Formula, Value};

/// How tightly a piece of a written formula holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Sum,
    Product,
    Power,
    Atom,
}

impl Machine<'_> {
    pub fn apply_formula(&mut self, formula: &Formula, subject: &Value) -> Eval<Value> {
        let mut scores = self.seen.trace.is_some().then(Vec::new);
        let result = self.deeper(|machine| machine.formula_value(formula, subject, &mut scores))?;
        if let Some(scores) = scores {
            self.note(|machine| machine.filled_in(formula, scores, &result));
        }
        Ok(result)
    }

    /// Adds each letter's score to `scores`, if they are wanted.
    fn formula_value(
        &mut self,
        formula: &Formula,
        subject: &Value,
        scores: &mut Option<Vec<Number>>,
    ) -> Eval<Value> {
        match formula {
            Formula::Word(word) => {
                let word = &self.program[*word];
                let mut sum = Number::Int(0);
                for &letter in &word.letters {
                    let score = self.letter_score(letter, subject)?;
                    scores.iter_mut().for_each(|scores| scores.push(score));
                    sum = sum.add(score)?;
                }
                Ok(word.divisor.map_or(Ok(sum), |divisor| sum.divide(divisor))?.into())
            }
            Formula::Joined(op, [left, right], _) => {
                let mut side = |side: &Value| match side {
                    Value::Formula(inner) => {
                        self.deeper(|m| m.formula_value(inner, subject, scores))
                    }
                    number => Ok(number.clone()),
                };
                let (left, right) = (side(left)?, side(right)?);
                self.binary(*op, left, right)
            }
        }
    }

    fn letter_score(&mut self, letter: GlobalId, subject: &Value) -> Eval<Number> {
        let reader = self.global(letter)?;
        let score = match reader.is_callable() {
            true => self.call(&reader, std::slice::from_ref(subject))?,
            false => reader,
        };
        score.as_number().ok_or_else(|| {
            let letter = &self.program[letter];
            let message = format!(
                "The letter `{}` must give a number, but gave {}.",
                letter.name,
                self.describe(&score)
            );
            let help = format!("Declare it as `letter {} = fn(c) => c.field`.", letter.name);
            error("wrong-type", message).related(letter.span, "the letter").help(help).into()
        })
    }

    /// `KIDS5 = (65 + 80 + 90 + 50) / 5 = 57`.
    fn filled_in(&self, formula: &Formula, scores: Vec<Number>, result: &Value) -> Working {
        let mut scores = scores.into_iter();
        let (filled, _) = self.spell_out(formula, &mut |word| {
            let terms: Vec<_> =
                scores.by_ref().take(word.letters.len()).map(|n| n.to_string()).collect();
            match word.divisor {
                Some(divisor) => (format!("({}) / {divisor}", terms.join(" + ")), Binding::Product),
                None => (terms.concat(), Binding::Atom),
            }
        });
        let mut stages = vec![self.formula_text(formula), filled, self.brief(result)];
        stages.dedup();
        Working::Formula(stages.join(" = "))
    }

    pub fn formula_text(&self, formula: &Formula) -> String {
        self.spell_out(formula, &mut |word| (word.text.clone(), Binding::Atom)).0
    }

    fn spell_out(
        &self,
        formula: &Formula,
        word_text: &mut impl FnMut(&FormulaWord) -> (String, Binding),
    ) -> (String, Binding) {
        let (op, [left, right]) = match formula {
            Formula::Word(word) => return word_text(&self.program[*word]),
            Formula::Joined(op, sides, _) => (*op, sides),
        };
        let (binding, left_needs, right_needs) = match op {
            BinaryOp::Add | BinaryOp::Subtract => (Binding::Sum, Binding::Sum, Binding::Product),
            BinaryOp::Power => (Binding::Power, Binding::Atom, Binding::Power),
            _ => (Binding::Product, Binding::Product, Binding::Power),
        };
        let mut side = |side: &Value, needs: Binding| {
            let (text, has) = match side {
                Value::Formula(inner) => self.spell_out(inner, word_text),
                _ => side.as_number().map_or((String::new(), Binding::Atom), number_text),
            };
            if has < needs { format!("({text})") } else { text }
        };
        let (left, right) = (side(left, left_needs), side(right, right_needs));
        (format!("{left} {} {right}", op.symbol()), binding)
    }
}

/// A fraction that decimals cannot show in full stays a fraction, so the text means the same.
fn number_text(number: Number) -> (String, Binding) {
    match number {
        Number::Ratio(top, bottom) if 10_000 % bottom != 0 => {
            (format!("{top} / {bottom}"), Binding::Product)
        }
        _ if number.to_f64() < 0.0 => (number.to_string(), Binding::Power),
        _ => (number.to_string(), Binding::Atom),
    }
}
