//! Sampling: seeds, threads, errors and the host. `scripts/sampling.toad` tests the results.

mod common;

use std::sync::{Arc, Mutex};

use common::{Ran, toad};
use toadscript::{Engine, Host, Interrupt, Script, Settings};

fn sim(source: &str, trials: &str, threads: &str) -> Ran {
    toad(["sim", source, "-n", trials, "--threads", threads, "--seed", "7", "--json"])
}

fn values(ran: &Ran) -> String {
    let outcomes = ran.json()["outcomes"].as_array().unwrap().clone();
    outcomes.iter().map(|outcome| outcome["value"].to_string()).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_thread_count_changes_nothing() {
    let source = "let x = d6!; given x > 1; pick([{ a: x, b: 0 }, { b: 0, a: x }])";
    let alone = sim(source, "20001", "1").succeeds();
    for threads in ["2", "5"] {
        sim(source, "20001", threads).prints(&alone.stdout);
    }
}

#[test]
fn the_earliest_error_is_reported_even_if_a_later_trial_never_ends() {
    // With this seed the failure comes first. It dawdles so that other threads reach the loop.
    let source = "if d8000 == 1 {
        if d2 == 1 { for n in 1..2_000_000 { }; fail('at {d(10 ^ 9)}') } else { while true { } }
    }";
    let alone = sim(source, "1000000", "1").fails(1).mentions("\"at ");
    sim(source, "1000000", "8").prints(&alone.stdout);
}

#[test]
fn a_trial_that_never_ends_does_not_hide_a_later_error() {
    // With this seed the first trial is the endless one. Comparing a long text makes it weigh much.
    let source = "let long = '{1:>1000}'; for n in 1..10 { long += long }
        if d4 == 4 { fail('at {d(10 ^ 9)}') }
        while 'x' not in long { }";
    toad(["sim", source, "-n", "1", "--seed", "7", "--timeout", "0.2"])
        .fails(1)
        .complains("time limit");
    let alone = sim(source, "1000", "1").fails(1).mentions("\"at ");
    sim(source, "1000", "3").prints(&alone.stdout);
}

#[test]
fn a_script_rolls_its_lets_anew_in_each_trial() {
    let source = "let [x, y] = [d4, 10]; fn twice() => x * 2; twice() - x + y";
    assert_eq!(values(&sim(source, "5000", "2")), "11 12 13 14");
}

#[test]
fn a_let_that_a_simulation_reads_ahead_of_its_line_rolls_once() {
    let source = "let seen = simulate(f(), 5000); let x = d1000; fn f() => x; seen.exactly(x)";
    toad(["run", source]).succeeds().prints("100\n");
}

#[test]
fn what_cannot_be_sampled_says_so() {
    sim("given d6 > 6; 1", "100", "2").fails(1).mentions("nothing-given");
    toad(["odds", "simulate(d6, 10).mean"]).fails(1).complains("`simulate`");
    toad(["run", "simulate(d6, 0)"]).fails(1).complains("1 or more");
    toad(["run", "fn f() => simulate(f(), 1); f()"]).fails(1).complains("too deep");
}

/// Released seeds depend on these results, so they must never change.
#[test]
fn a_seed_gives_the_same_trials_for_ever() {
    let source = "simulate(d4, 100).outcomes.map(fn(one) => one.chance)";
    toad(["run", source, "--seed", "1"]).prints("[26, 35, 19, 20]\n");
}

/// Keeps the progress that it hears of, and cancels once that reaches a mark.
struct Watcher {
    heard: Mutex<Vec<f64>>,
    cancel_at: f64,
}

impl Host for Watcher {
    fn progress(&self, done: f64) {
        self.heard.lock().unwrap().push(done);
    }

    fn interrupt(&self) -> Option<Interrupt> {
        let last = self.heard.lock().unwrap().last().copied();
        last.filter(|&done| done >= self.cancel_at).map(|_| Interrupt::Cancelled)
    }
}

fn watch(source: &str, cancel_at: f64) -> (bool, Vec<f64>) {
    let host = Arc::new(Watcher { heard: Mutex::default(), cancel_at });
    let mut settings = Settings::default();
    settings.threads = 2;
    let run = || Engine::new(host.clone(), settings).run(&Script::code(source)).is_ok();
    (toadscript::with_deep_stack(run).unwrap(), host.heard.lock().unwrap().clone())
}

#[test]
fn progress_rises_to_one_whatever_the_trials_do() {
    let (succeeded, heard) = watch("simulate(odds(d2).mean + simulate(d2, 3).max, 2000)", 2.0);
    assert!(succeeded && heard.len() > 1 && heard.last() == Some(&1.0), "{heard:?}");
    assert!(heard.is_sorted_by(|a, b| a < b), "{heard:?}");
}

#[test]
fn an_interrupt_stops_every_thread() {
    let (succeeded, heard) = watch("simulate(d6, 10 ^ 8)", 0.001);
    assert!(!succeeded && heard.len() < 500 && heard.last() == Some(&1.0), "{heard:?}");
}

#[test]
fn odds_inside_a_trial_follow_its_locals_its_lets_and_its_world() {
    let ask = |source: &str| values(&sim(source, "500", "1").succeeds());
    assert_eq!(ask("fn f(n) => chance(d4 <= n); f(d4)"), "25 50 75 100");
    assert_eq!(ask("let n = d4; fn f() => chance(d4 <= n); f()"), "25 50 75 100");
    let worlds = "option n = 1; world 'W' { set n = 2 }; fn f() => chance(d4 <= n)
        if d2 == 1 { f() } else { within 'W' { f() } }";
    assert_eq!(ask(worlds), "25 50");
}

/// Trials replay the calls that they have seen before. Code outside any function is never replayed.
#[test]
fn a_call_that_comes_again_gives_what_its_code_would() {
    let prelude = "option bonus = 0; world 'Lucky' { set bonus = 100 }
        table loot weighted { 1 => 10, 3 => 20 }; let x = d4; let r = { hp: d2 }; r.hp += d2";
    let bodies = [
        "n * 2",
        "n + d6",
        "if d2 == 1 { n } else { d(n + 1) * 10 }",
        "n + d2!",
        "n + 3d4",
        "n + x",
        "n + odds(d2 + x).mean",
        "n + loot()",
        "pick([n, 7]) + shuffle([1, 2, 3])[1]",
        "given d4 > n; n",
        "n + rigged [2] { d6 }",
        "n + simulate(d6, 2).mean",
        "n + bonus",
        "r.hp -= 1; r.hp * 10 + n",
    ];
    for body in bodies {
        let slow = format!("for turn in 1..30 {{ }}; {body}");
        let trial = |call: &str| {
            let once = format!("if true {{ let n = d3; let r = r; {call} }}");
            let source = format!(
                "{prelude}; fn f(n, r) {{ {slow} }}
                let first = {once}; let second = within 'Lucky' {{ {once} }}; [first, second, d2]"
            );
            sim(&source, "1500", "1").succeeds().stdout
        };
        assert_eq!(trial("f(n, r)"), trial(&slow), "{body}");
    }
}
