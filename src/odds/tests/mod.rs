//! The solver against replay, on generated scripts.
//!
//! `TOAD_ODDS_SCRIPTS` sets how many, and `TOAD_ODDS_SEED` the seed of the first.

mod games;
mod programs;
mod statements;
mod templates;
mod wordings;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use super::question::replay::Replay;
use super::weights::fraction::Fraction;
use super::{NEGLIGIBLE, exact, question::answer::answer, replayed};
use crate::diagnostic::{Eval, Stop};
use crate::eval::{Machine, Mode};
use crate::host::Host;
use crate::limits::with_deep_stack;
use crate::odds::question::budget::Budget;
use crate::session::{Purpose, Script, Session, Settings};
use crate::value::{Distribution, Value};

const QUICK_SAMPLE: u64 = 200;
/// Replay gives up on a script that takes more choices than this.
const ALLOWANCE: u64 = 150_000;

/// The same for the evaluator's work, in its checks on the host: a list may double at every turn.
const FUEL: u64 = 1000;
/// How much of an endless die replay leaves out, unless the two then disagree.
const ROUGHLY: f64 = 1e-7;

struct Silent;

impl Host for Silent {}

fn code_of(result: &Eval<Distribution<Value>>) -> Option<&'static str> {
    match result {
        Err(Stop::Fault(fault)) => Some(fault.code),
        Err(Stop::Signal) => Some("signal"),
        Ok(_) => None,
    }
}

/// The first outcome whose chance differs.
fn difference(
    machine: &Machine,
    solved: &Distribution<Value>,
    replayed: &Distribution<Value>,
    exactly: bool,
) -> Option<String> {
    let chance = |odds: &Distribution<Value>, value: &Value| {
        let found = odds.outcomes.binary_search_by(|outcome| outcome.value.outcome_order(value));
        found.map_or((0.0, None), |at| (odds.outcomes[at].p, odds.outcomes[at].fraction.clone()))
    };
    solved.outcomes.iter().chain(&replayed.outcomes).find_map(|outcome| {
        let (ours, theirs) = (chance(solved, &outcome.value), chance(replayed, &outcome.value));
        let agrees = if exactly {
            ours.1 == theirs.1
        } else {
            (ours.0 - theirs.0).abs() < 1e-11 + 2.0 * replayed.lost
        };
        (!agrees).then(|| {
            format!("{}: solved {ours:?}, replayed {theirs:?}", machine.brief(&outcome.value))
        })
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    SameFractions,
    /// Endless dice: the same to within what was lost.
    Close,
    FaultFromBoth,
    TooLargeToReplay,
    Wrong,
}

fn compare(text: &str, negligible: f64) -> Result<Verdict, String> {
    let loaded = Session::new(Arc::new(Silent), Settings::default())
        .load(&Script::unsaved("generated.toad", text), Purpose::Run);
    if let Some(error) = loaded.diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
        return Err(format!("it does not load: {}", error.message()));
    }
    let (mut machine, script) = (loaded.machine(), loaded.main());
    let (reference, fuel) = machine.with_fuel(FUEL, |machine| {
        machine.aside(Mode::Odds, |machine| {
            let odds = replayed(machine, &script, Replay::<Fraction>::new(negligible, ALLOWANCE))?;
            answer(machine, Rc::unwrap_or_clone(odds))
        })
    });
    if fuel == 0 || code_of(&reference) == Some("odds-too-large") {
        return Ok(Verdict::TooLargeToReplay);
    }
    for fractions in [true, false] {
        match (&exact(&mut machine, &script, fractions), &reference) {
            (Ok(solved), Ok(replayed)) => {
                let exactly = fractions && replayed.lost == 0.0;
                difference(&machine, solved, replayed, exactly).map_or(Ok(()), Err)?;
                if solved.lost >= 1e-12 {
                    return Err(format!("{} is lost", solved.lost));
                }
            }
            // A script may have several faults, of which each finds one.
            (Err(Stop::Fault(ours)), Err(Stop::Fault(theirs)))
                if ours.code != "odds-too-large" || theirs.comes_of_growth() => {}
            (solved, _) => {
                return Err(format!(
                    "solved {:?}, replayed {:?}",
                    code_of(solved),
                    code_of(&reference)
                ));
            }
        }
    }
    Ok(match reference {
        Ok(replayed) if replayed.lost == 0.0 => Verdict::SameFractions,
        Ok(_) => Verdict::Close,
        Err(_) => Verdict::FaultFromBoth,
    })
}

/// The outcomes of a script in words, with their chances.
fn solved(text: &str) -> Result<BTreeMap<String, f64>, String> {
    let loaded = Session::new(Arc::new(Silent), Settings::default())
        .load(&Script::unsaved("generated.toad", text), Purpose::Run);
    let (mut machine, script) = (loaded.machine(), loaded.main());
    let result = exact(&mut machine, &script, false);
    let code = code_of(&result);
    let outcomes = result.map_err(|_| format!("solved {code:?}"))?.outcomes;
    Ok(outcomes
        .iter()
        .map(|outcome| (machine.brief(&outcome.value).to_string(), outcome.p))
        .collect())
}

/// Two wordings of one question must have the same odds, at sizes that replay cannot reach.
fn compare_wordings(seed: u64) -> Result<(), String> {
    let texts = [0, 1].map(|wording| wordings::script(seed, wording, 3 + seed % 3));
    match texts.each_ref().map(|text| solved(text)) {
        [Ok(one), Ok(other)]
            if one.keys().eq(other.keys())
                && one.values().zip(other.values()).all(|(a, b)| (a - b).abs() < 1e-11) =>
        {
            Ok(())
        }
        [one, other] => Err(format!("{}\n{one:?}\n\n{}\n{other:?}", texts[0], texts[1])),
    }
}

fn verdict_on(seed: u64) -> Result<Verdict, String> {
    let is_reworded = seed % 4 == 3;
    let text = if is_reworded { wordings::script(seed, 0, 3) } else { programs::script(seed) };
    let verdict = compare(&text, ROUGHLY).or_else(|why| match compare(&text, NEGLIGIBLE) {
        Ok(Verdict::TooLargeToReplay) => Err(why),
        verdict => verdict,
    });
    let verdict = verdict.map_err(|why| format!("{why}\n{text}"))?;
    if is_reworded { compare_wordings(seed).map(|()| verdict) } else { Ok(verdict) }
}

#[test]
fn the_solver_agrees_with_replay() {
    let setting = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().unwrap());
    let (first, count) = (
        setting("TOAD_ODDS_SEED").unwrap_or(0),
        setting("TOAD_ODDS_SCRIPTS").unwrap_or(QUICK_SAMPLE),
    );
    let mut counts = BTreeMap::<Verdict, u64>::new();
    let compare_all = || {
        for seed in first..first + count {
            let verdict = verdict_on(seed).unwrap_or_else(|why| {
                println!("Seed {seed}: {why}\n");
                Verdict::Wrong
            });
            *counts.entry(verdict).or_default() += 1;
        }
    };
    with_deep_stack(compare_all).unwrap();
    println!("{counts:?}");
    assert_eq!(counts.get(&Verdict::Wrong), None);
    let exact = counts.get(&Verdict::SameFractions).copied().unwrap_or(0);
    assert!(count < 20 || exact >= count / 2, "most scripts should have an exact answer");
}

#[test]
fn places_are_turned_over_beside_facts_about_other_dice() {
    let script = "fn ask(a, b) {
          a = remove(a, b)
          let [longest, run, wins] = [0, 0, 0]
          for face in 1..4 { run = if face in b { run + 1 } else { 0 }; longest = max(longest, run) }
          for i in 1..len(a) { a[i] = min(a[i], 2) }
          for [x, y] in zip(a, b) { wins += number(x > y) }
          [longest, wins, sort(a).reverse().take(2).sum()]
        }
        let a = repeat(4, d4); let b = repeat(2, d2)
        [ask(a, b), a.take(1), b.sum()]";
    assert_eq!(compare(script, 0.0), Ok(Verdict::SameFractions));
}

#[test]
fn a_pool_is_read_from_both_ends_while_its_faces_are_counted() {
    let script = "fn dealt() { let a = pool(5d3 + d4); [a, a.drop(2)] }
        let both = dealt()
        fn ask() {
          let [a, b] = both
          b = reverse(b)
          let [wins, pairs, before] = [0, 0, 0]
          for i in 1..min(len(a), len(b)) { if a[i] > b[i] { wins += 1 } }
          for x in a { if x == before { pairs += 1 }; before = x }
          [wins, pairs, zip(a, a.drop(1)).count(fn(pair) => pair[1] == pair[2])]
        }
        [ask(), both[1].sum()]";
    assert_eq!(compare(script, 0.0), Ok(Verdict::SameFractions));
}

#[test]
fn the_work_of_the_evaluator_counts_towards_the_limit() {
    for text in [
        "let xs = (1..100000).map(fn(x) => x); let n = 0
         for i in 1..100 { n = (n + d2 + len(reverse(xs + [i]))) mod 2 }; n",
        "fn spin(n) { while n > 0 { n += 1 }; n }; [1, 2].map(spin).sum() + d6",
    ] {
        let loaded = Session::new(Arc::new(Silent), Settings::default())
            .load(&Script::unsaved("large.toad", text), Purpose::Run);
        let solved = loaded.machine().aside(Mode::Odds, |machine| {
            Budget::new(machine.setup.host, machine.solver_work(), false).keep_only(20_000_000);
            exact(machine, &loaded.main(), false)
        });
        assert_eq!(code_of(&solved), Some("odds-too-large"), "{text}");
    }
}
