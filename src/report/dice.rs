//! The dice that were rolled, and the working around them.

use crate::diagnostic::plural;
use crate::dice::{Die, Rolled};
use crate::display::{Style, bold, clip, dim, one_line};
use crate::eval::{Trace, Working};

/// Beyond this many dice in a term, or terms in a roll, the rest are only counted.
const MOST_SHOWN: usize = 200;
const MOST_TERMS_INLINE: usize = 6;
const MOST_DICE_INLINE: usize = 20;
/// The most columns that a call or a value takes in the working.
const WIDEST_STEP: usize = 120;

/// A line for each term, such as `4d6kh3: 6 5 3 (1 dropped) = 14`.
pub(crate) fn dice(terms: &[Rolled], style: Style) -> String {
    listed(terms, MOST_SHOWN, "roll", |rolled| term(rolled, MOST_SHOWN, style)).join("\n")
}

/// The same on one line, to stand beside a result.
pub(crate) fn dice_inline(terms: &[Rolled], style: Style) -> String {
    let plain = Style { colour: false, ..style };
    let parts = listed(terms, MOST_TERMS_INLINE, "roll", |one| term(one, MOST_DICE_INLINE, plain));
    dim(&parts.join("; "), style)
}

fn listed<T>(items: &[T], most: usize, noun: &str, show: impl Fn(&T) -> String) -> Vec<String> {
    let mut parts: Vec<String> = items.iter().take(most).map(show).collect();
    if items.len() > most {
        parts.push(format!("… and {}", plural(items.len() - most, &format!("more {noun}"))));
    }
    parts
}

fn term(rolled: &Rolled, most: usize, style: Style) -> String {
    let mut parts = vec![format!("{}:", one_line(&rolled.term))];
    parts.extend(listed(&rolled.dice, most, "face", |one| die(one, style)));
    let total_is_plain = matches!(&rolled.dice[..], [one] if Some(one.value) == rolled.total);
    match rolled.total {
        Some(total) if rolled.dice.is_empty() => parts.push(total.to_string()),
        Some(total) if !total_is_plain => parts.push(format!("= {total}")),
        _ => {}
    }
    parts.join(" ")
}

fn die(die: &Die, style: Style) -> String {
    let mark = if die.exploded { "!" } else { "" };
    let face = match die.face == die.value {
        true => format!("{}{mark}", die.value),
        false => format!("{}{mark}→{}", die.face, die.value),
    };
    if die.rerolled {
        dim(&format!("({face} rerolled)"), style)
    } else if die.dropped {
        dim(&format!("({face} dropped)"), style)
    } else if die.counted {
        bold(&format!("{face}✓"), style)
    } else if die.exploded {
        bold(&face, style)
    } else {
        face
    }
}

/// The working as a tree: under each call its steps, and last what it gave.
pub(crate) fn working(trace: &Trace, style: Style) -> String {
    let mut lines = Vec::new();
    add_steps(&trace.steps.iter().collect::<Vec<_>>(), 0, style, &mut lines);
    if trace.left_out > 0 {
        lines.push(format!("… and {}, not shown.", plural(trace.left_out, "more step")));
    }
    lines.join("\n")
}

fn add_steps(steps: &[&Working], depth: usize, style: Style, lines: &mut Vec<String>) {
    let indent = dim(&"│ ".repeat(depth), style);
    let short = |text: &str| clip(text, WIDEST_STEP);
    for step in steps {
        let line = match step {
            Working::Call { call, result, steps } => {
                // A field that a rule merely reads keeps its formula, but not all that lies behind it.
                let is_passing_read = depth > 0 && !call.ends_with(')');
                let matters =
                    |step: &&Working| !(is_passing_read && matches!(step, Working::Call { .. }));
                let steps: Vec<&Working> = steps.iter().filter(matters).collect();
                let call = bold(&short(call), style);
                let result = result.as_deref().map(|result| format!(" = {}", short(result)));
                if steps.is_empty() {
                    call + &result.unwrap_or_default()
                } else {
                    lines.push(format!("{indent}{call}"));
                    add_steps(&steps, depth + 1, style, lines);
                    let Some(result) = result else { continue };
                    dim("╰", style) + &result
                }
            }
            Working::Formula(formula) => clip(formula, 10 * WIDEST_STEP),
            Working::Dice(rolled) => term(rolled, MOST_SHOWN, style),
            Working::Row { table, key, row, result } => {
                let key = key.as_deref().map(|key| format!("{} is in ", short(key)));
                let (table, key) = (short(table), key.unwrap_or_default());
                format!("table {table}: {key}row {} => {}", short(row), short(result))
            }
        };
        lines.push(format!("{indent}{line}"));
    }
}
