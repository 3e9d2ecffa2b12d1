//! The solver against replay, on generated scripts.
//!
//! `TOAD_ODDS_SCRIPTS` sets how many, and `TOAD_ODDS_SEED` the seed of the first.

mod programs;

use std::rc::Rc;
use std::sync::Arc;

use super::weight::Fraction;
use super::{answer::answer, exact, replayed};
use crate::diagnostic::{Eval, Stop};
use crate::eval::{Machine, Mode};
use crate::host::Host;
use crate::limits::with_deep_stack;
use crate::session::{Purpose, Script, Session, Settings};
use crate::value::{Distribution, Value};

const QUICK_SAMPLE: u64 = 200;
/// Replay gives up on a script that takes more choices than this.
const ALLOWANCE: u64 = 150_000;

struct Silent;

impl Host for Silent {}

#[derive(Debug, Default)]
struct Counts {
    /// The same fractions.
    exact: u64,
    /// Endless dice: the same to within what was lost.
    close: u64,
    /// An error from both.
    faulty: u64,
    too_large_to_replay: u64,
    wrong: Vec<u64>,
}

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
        let agrees = if exactly { ours.1 == theirs.1 } else { (ours.0 - theirs.0).abs() < 1e-11 };
        (!agrees).then(|| {
            format!("{}: solved {ours:?}, replayed {theirs:?}", machine.brief(&outcome.value))
        })
    })
}

fn compare(text: &str, counts: &mut Counts) -> Result<(), String> {
    let loaded = Session::new(Arc::new(Silent), Settings::default())
        .load(&Script::unsaved("generated.toad", text), Purpose::Run);
    if let Some(error) = loaded.diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
        return Err(format!("it does not load: {}", error.message()));
    }
    let (mut machine, script) = (loaded.machine(), loaded.main());
    let reference = machine.aside(Mode::Odds, |machine| {
        let odds = replayed::<Fraction>(machine, &script, ALLOWANCE)?;
        answer(machine, Rc::unwrap_or_clone(odds))
    });
    if code_of(&reference) == Some("odds-too-large") {
        counts.too_large_to_replay += 1;
        return Ok(());
    }
    for fractions in [true, false] {
        match (&exact(&mut machine, &script, fractions), &reference) {
            (Ok(solved), Ok(replayed)) => {
                let exactly = fractions && replayed.lost == 0.0;
                difference(&machine, solved, replayed, exactly).map_or(Ok(()), Err)?;
                if solved.lost >= 1e-12 {
                    return Err(format!("{} is lost", solved.lost));
                }
                counts.exact += u64::from(exactly);
                counts.close += u64::from(fractions && !exactly);
            }
            // A script may have several faults, of which each finds one.
            (Err(Stop::Fault(ours)), Err(_)) if ours.code != "odds-too-large" => {
                counts.faulty += u64::from(fractions)
            }
            (solved, _) => {
                return Err(format!(
                    "solved {:?}, replayed {:?}",
                    code_of(solved),
                    code_of(&reference)
                ));
            }
        }
    }
    Ok(())
}

#[test]
fn the_solver_agrees_with_replay() {
    let setting = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().unwrap());
    let (first, count) = (
        setting("TOAD_ODDS_SEED").unwrap_or(0),
        setting("TOAD_ODDS_SCRIPTS").unwrap_or(QUICK_SAMPLE),
    );
    let mut counts = Counts::default();
    let compare_all = || {
        for seed in first..first + count {
            let text = programs::script(seed);
            if let Err(why) = compare(&text, &mut counts) {
                println!("Seed {seed}: {why}\n{text}\n");
                counts.wrong.push(seed);
            }
        }
    };
    with_deep_stack(compare_all).unwrap();
    println!("{counts:?}");
    assert_eq!(counts.wrong, [0u64; 0]);
    assert!(counts.exact >= count / 2, "most scripts should have an exact answer");
}
