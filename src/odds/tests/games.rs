//! Best play against plain expectimax, and loops that return to earlier states against the same
//! turns counted off one by one, on generated scripts.

use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;

use super::programs::{Type, Writer};
use super::templates::CONTENT;
use super::{Silent, code_of};
use crate::diagnostic::{Eval, Fallible, Stop, error};
use crate::dice::{Chance, Choice, Chooser};
use crate::eval::{Goal, Machine, Mode};
use crate::limits::with_deep_stack;
use crate::odds::{best_play, exact, roll_once};
use crate::session::{Loaded, Purpose, Script, Session, Settings};
use crate::value::{Distribution, Roll, Value};

const QUICK_SAMPLE: u64 = 80;
/// Expectimax gives up on a game that takes more runs than this, or has a longer path.
const MOST_RUNS: usize = 4000;
const LONGEST_PATH: usize = 40;

impl Writer {
    pub fn choice(&mut self, depth: usize) -> String {
        let template = self.choose(&[
            "choose([$N, $N])",
            "choose([$k, 1])",
            "(1..2).choose()",
            "(if choose([true, false]) { $N } else { $N })",
            "(match choose([\"a\", \"b\"]) { \"a\" => $N, else => $N })",
            "[[0, 2]].map(choose)[1]",
            "retry(1, $k)",
        ]);
        self.fill(template, depth.saturating_sub(1))
    }

    fn opening(&mut self) -> String {
        let mut text = format!(
            "{CONTENT}fn retry(n, paid) => if n > 0 and choose([true, false]) \
             {{ retry(n - 1, paid + 1) - 1 }} else {{ paid + d2 }}\n"
        );
        if self.one_in(4) {
            let value = self.number(1);
            text += &format!("let {} = {value}\n", self.declare(Type::Number, false));
        }
        (0..self.below(3)).fold(text, |text, _| text + &self.function())
    }
}

fn game(seed: u64) -> String {
    let mut writer = Writer::new(seed);
    writer.has_choices = true;
    let (opening, count) = (writer.opening(), 1 + writer.below(4));
    let statements = writer.statements(count, 2);
    let result = writer.choose(&["$N + $N", "$N - $N", "$B"]);
    opening + &statements + &writer.fill(result, 2)
}

/// One loop written twice: as a `while` with finitely many states, and with its turns counted.
fn twin_loops(seed: u64, has_choices: bool) -> [String; 2] {
    let mut writer = Writer::new(seed);
    (writer.has_choices, writer.allowance) = (has_choices, 5.5);
    let opening = writer.opening();
    let [a, b, list, record] =
        [Type::Number, Type::Number, Type::List, Type::Record].map(|ty| writer.declare(ty, true));
    let body = writer.inside(1.0, |writer| {
        (writer.scope.in_loop, writer.scope.in_function) = (true, true);
        let count = 2 + writer.below(3);
        writer.statements(count, 2)
    });
    let turns = writer.choose(&["turns", "turns", "kept.turns", "kept.each[1]"]);
    let result = writer.choose(&["", " + TURNS", " - 2 * TURNS"]).replace("TURNS", turns);
    ["while true", "for turn in 1..24"].map(|head| {
        format!(
            "{opening}fn looped() {{
            let [{a}, {b}, {list}, {record}, turns] = [0, 1, [2], {{ n: 0, xs: [] }}, 0]
            let kept = {{ turns: 0, each: [0] }}
            {head} {{
              if d4 > 1 {{ break }}
              {turns} += 1
              {a} = floor({a}) mod 3
              {b} = floor({b}) mod 2
              {list} = [floor({list}.sum()) mod 2, 1]
              {record} = {{ n: floor({record}.n) mod 2, xs: [1] }}
              {body}
            }}
            ({a} + 3 * {b} + {list}.sum() + {record}.n) mod 7{result}
            }}
            looped()"
        )
    })
}

fn load(text: &str) -> Loaded {
    let script = Script::unsaved("generated.toad", text);
    let loaded = Session::new(Arc::new(Silent), Settings::default()).load(&script, Purpose::Run);
    let fault = loaded.diagnostics.iter().find(|diagnostic| diagnostic.is_error());
    assert!(fault.is_none(), "{}\n{text}", fault.unwrap().message());
    loaded
}

/// Takes the dice and the choices of one path, and stops at the next.
struct Path {
    steps: std::vec::IntoIter<u64>,
    fork: Option<Fork>,
}

enum Fork {
    Dice(Vec<f64>),
    Options(u64),
}

impl Chooser for Path {
    fn choose(&mut self, choice: Choice) -> Eval<u64> {
        self.steps.next().ok_or_else(|| {
            self.fork = Some(Fork::Dice(match choice {
                Choice::Die(sides) => vec![1.0; sides.face_count() as usize],
                Choice::Among(count) => vec![1.0; count as usize],
                Choice::Weighted(weights) => weights.iter().map(|it| it.to_f64()).collect(),
            }));
            Stop::Signal
        })
    }

    fn decide(&mut self, options: u64) -> Fallible<u64> {
        self.steps.next().ok_or_else(|| {
            self.fork = Some(Fork::Options(options));
            error(crate::dice::OPEN_CHOICE, "")
        })
    }
}

/// Scores, each with its chance.
type Scores = Vec<(f64, f64)>;

fn score(value: &Value) -> f64 {
    value.as_number().map_or_else(|| f64::from(value.as_bool().unwrap()), |number| number.to_f64())
}

fn scores(odds: &Distribution<Value>) -> Scores {
    odds.outcomes.iter().map(|outcome| (score(&outcome.value), outcome.p)).collect()
}

/// The mean of a power of the scores. The second power tells ties that were broken differently.
fn moment(scores: &Scores, power: i32) -> f64 {
    scores.iter().map(|(score, chance)| score.powi(power) * chance).sum()
}

fn are_close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * a.abs().max(b.abs()).max(1.0)
}

struct Expectimax<'a, 'p> {
    machine: &'a mut Machine<'p>,
    roll: &'a Roll,
    sign: f64,
    runs: usize,
}

impl Expectimax<'_, '_> {
    /// Runs the ordinary evaluator for every path that begins so.
    fn after(&mut self, steps: &[u64]) -> Eval<Scores> {
        self.runs += 1;
        if self.runs > MOST_RUNS || steps.len() > LONGEST_PATH {
            return Err(Stop::Signal);
        }
        let path = Path { steps: Vec::from(steps).into_iter(), fork: None };
        let chance = Chance::Chosen(Box::new(path));
        let (result, chance) = self.machine.with_chance(chance, |it| roll_once(it, self.roll));
        let Chance::Chosen(path) = chance else { unreachable!() };
        let mut scores = Scores::new();
        match (path as Box<dyn Any>).downcast::<Path>().unwrap().fork {
            None => scores.push((score(&result?), 1.0)),
            Some(Fork::Dice(weights)) => {
                let total: f64 = weights.iter().sum();
                for (face, weight) in (0..).zip(weights).filter(|(_, weight)| *weight > 0.0) {
                    let later = self.after(&[steps, &[face]].concat())?;
                    scores.extend(later.iter().map(|(score, p)| (*score, p * weight / total)));
                }
            }
            Some(Fork::Options(count)) => {
                for option in 0..count {
                    let later = self.after(&[steps, &[option]].concat())?;
                    let (own, best) = (moment(&later, 1), moment(&scores, 1));
                    if option == 0 || self.sign * (own - best) > 0.0 && !are_close(own, best) {
                        scores = later;
                    }
                }
            }
        }
        Ok(scores)
    }
}

/// Runs a comparison for each seed. It gives `None` where there is nothing to compare.
fn for_each_seed(share: u64, agree: impl Fn(u64) -> (Option<bool>, String) + Send) {
    let setting = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().unwrap());
    let first = setting("TOAD_ODDS_SEED").unwrap_or(0);
    let count = setting("TOAD_ODDS_SCRIPTS").unwrap_or(QUICK_SAMPLE) / share;
    let compare_all = move || {
        let (mut compared, mut wrong) = (0, 0);
        for seed in first..first + count {
            let (verdict, story) = agree(seed);
            compared += u64::from(verdict.is_some());
            if verdict == Some(false) {
                println!("Seed {seed}: {}\n", story.replace(CONTENT, ""));
                wrong += 1;
            }
        }
        (compared, wrong)
    };
    let (compared, wrong) = with_deep_stack(compare_all).unwrap();
    println!("{compared} of {count} were compared, and {wrong} were wrong.");
    assert_eq!(wrong, 0);
    assert!(count < 20 || compared >= count / 3, "many scripts should have an answer");
}

#[test]
fn best_play_agrees_with_expectimax() {
    for_each_seed(1, |seed| {
        let text = game(seed);
        let (goal, sign) = [(Goal::Highest, 1.0), (Goal::Lowest, -1.0)][seed as usize % 2];
        let loaded = load(&text);
        let (mut machine, roll) = (loaded.machine(), loaded.main());
        let (expected, _) = machine.with_fuel(1000, |machine| {
            machine.aside(Mode::BestPlay, |machine| {
                Expectimax { machine, roll: &roll, sign, runs: 0 }.after(&[])
            })
        });
        if matches!(expected, Err(Stop::Signal)) {
            return (None, text);
        }
        let found = best_play(&mut machine, &roll, goal, seed % 3 == 0);
        let moments = |scores: &Scores| [1, 2].map(|power| moment(scores, power));
        let (ours, theirs) = (
            found.as_ref().ok().map(|odds| moments(&scores(odds))),
            expected.ok().as_ref().map(moments),
        );
        let verdict = match (ours, theirs) {
            _ if theirs.is_some() && code_of(&found) == Some("choose-out-of-reach") => None,
            (Some(ours), Some(theirs)) => {
                Some(are_close(ours[0], theirs[0]) && are_close(ours[1], theirs[1]))
            }
            _ => Some(ours.is_none() && theirs.is_none()),
        };
        (verdict, format!("{goal:?}: {ours:?} {:?}, not {theirs:?}\n{text}", code_of(&found)))
    });
}

#[test]
fn a_loop_without_a_limit_agrees_with_counted_turns() {
    for_each_seed(2, |seed| {
        let has_choices = seed % 2 == 1;
        let texts = twin_loops(seed, has_choices);
        let solve = |text: &str| {
            let loaded = load(text);
            let (mut machine, roll): (_, Rc<Roll>) = (loaded.machine(), loaded.main());
            let odds = match has_choices {
                true => best_play(&mut machine, &roll, Goal::Highest, false),
                false => exact(&mut machine, &roll, false),
            };
            let moments =
                |odds| [1, if has_choices { 1 } else { 2 }].map(|it| moment(&scores(odds), it));
            odds.as_ref().map(moments).map_err(|_| code_of(&odds))
        };
        let theirs = solve(&texts[1]);
        if theirs == Err(Some("odds-too-large")) {
            return (None, String::new());
        }
        let ours = solve(&texts[0]);
        let verdict = match (ours, theirs) {
            (Ok(ours), Ok(theirs)) => {
                are_close(ours[0], theirs[0]) && are_close(ours[1], theirs[1])
            }
            _ => ours.is_err() && theirs.is_err(),
        };
        (Some(verdict), format!("{ours:?}, not {theirs:?}\n{}", texts[0]))
    });
}
