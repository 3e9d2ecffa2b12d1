//! Every spelling that a hint suggests must itself run, and mean what its author meant.

mod common;

use std::sync::Arc;

use common::{project_files, root};
use toadscript::{Diagnostic, Engine, Host, Script, Settings};

struct Nowhere;

impl Host for Nowhere {
    fn read(&self, _: &std::path::Path) -> std::io::Result<Vec<u8>> {
        Err(std::io::ErrorKind::NotFound.into())
    }

    fn print(&self, _: &str) {}
}

/// Code in a file of its own, so that no library is loaded for it.
fn script(code: &str) -> Script {
    Script::unsaved("hint.toad", code)
}

fn engine() -> Engine {
    Engine::new(Arc::new(Nowhere), Settings::default())
}

fn said_of(code: &str) -> Vec<Diagnostic> {
    engine().check(&script(code))
}

/// The code between each pair of backticks.
fn spellings(help: &str) -> impl Iterator<Item = &str> {
    help.split('`').skip(1).step_by(2)
}

fn has_dice(code: &str) -> bool {
    Engine::highlight(code).iter().any(|(_, kind)| *kind == "dice")
}

/// The dice that the hints about some code suggest, in order.
fn suggested(code: &str) -> Vec<String> {
    let said = said_of(code);
    let all = said.iter().filter_map(Diagnostic::help).flat_map(spellings);
    all.filter(|it| has_dice(it)).map(String::from).collect()
}

fn value(code: &str) -> String {
    match engine().run(&script(code)) {
        Ok(answer) => answer.value_text(),
        Err(failure) => panic!("`{code}` does not run: {}", failure.diagnostics()[0].message()),
    }
}

/// What was typed, and what each spelling in its hint should mean, written in another way.
const HABITS: &[(&str, &[&str])] = &[
    ("1d4d6", &["sum(repeat(d4, d6))", "d6 + d4"]),
    ("2d4d6kh1", &["max(repeat(2d4, d6))", "d6 + 2d4"]),
    ("1d20cs>19+5", &["d20", "if d20 == 20 { 1 } else { 0 }"]),
    ("2d20kh1cs20", &["max(d20, d20)", "if max(d20, d20) == 20 { 1 } else { 0 }"]),
    ("1d20cs20cf1", &["d20"]),
    ("1d20cf<3", &["d20"]),
    ("d20 adv", &["max(d20, d20)", "d20"]),
    ("2d20 adv", &["max(d20, d20)", "2d20"]),
    ("2d20dis", &["min(d20, d20)"]),
    ("1d20 + 1d4 with disadvantage", &["min(d20, d20)", "d20"]),
    ("3d6 with advantage", &["highest([3d6, 3d6])", "3d6"]),
    ("3d10cs>=8f1", &["sum(repeat(3, match d10 { 1 => -1, 8.. => 1, else => 0 }))"]),
    ("3d10t8", &["pool(3d10).count(fn(die) => die > 7)"]),
    ("3d10f2", &["pool(3d10).count(fn(die) => die < 3)"]),
    ("3d10>7", &["pool(3d10).count(fn(die) => die >= 7)", "3d10cs>=8", "3d10 >= 8"]),
    ("2d6e5", &["d6!5 + d6!5"]),
    ("2d6cs>=5x", &["pool(2d6!).count(fn(die) => die >= 5)"]),
    ("2d6x10", &["10 * 2d6", "d6! + d6!"]),
    ("2d6r<3", &["d6ro<=2 + d6ro<=2", "2d4 + 4"]),
    ("4d6b3", &["sum(highest(pool(4d6), 3))"]),
    ("4d6w1", &["min(pool(4d6))", "4d6kh3"]),
    ("4d6 drop lowest", &["4d6kh3"]),
    ("4d6 drop 1", &["4d6kh3"]),
    ("4d6 keep 3", &["4d6dl1"]),
    ("4d6 kh 3", &["4d6dl1"]),
    ("3d10 cs >= 8", &["3d10cs>7"]),
    ("highest 2 of 3d6", &["3d6dl1"]),
    ("[lowest 2 of 3d6]", &["3d6dh1"]),
    ("3 d 6", &["d6 + d6 + d6"]),
    ("3w6", &["d6 + d6 + d6"]),
    ("/r 2d6+3", &["d6 + d6 + 3"]),
    ("[[2d6]]", &["d6 + d6"]),
    ("2-20", &["d10 + d10"]),
    ("3-8", &["pick(3..8)"]),
    ("d666", &["100 * d6 + 10 * d6 + d6", "pick(1..666)"]),
];

#[test]
fn a_hint_about_dice_means_what_was_meant() {
    let shape = |code: &str| {
        let odds = format!("odds({code}).outcomes.filter(fn(it) => it.chance > 0.01)");
        value(&format!("{odds}.map(fn(it) => [it.value, round(it.chance, to: 0.001)])"))
    };
    for (typed, meanings) in HABITS {
        let suggested = suggested(typed);
        assert_eq!(suggested.len(), meanings.len(), "{typed} gets {suggested:?}");
        for (spelling, meaning) in suggested.iter().zip(*meanings) {
            assert_eq!(shape(spelling), shape(meaning), "{typed} gets `{spelling}`");
        }
    }
}

#[test]
fn released_spellings_keep_their_meaning_beside_the_warning() {
    for (code, outcomes) in [("1d4d6", "[0, 0]"), ("1d20cs>19+5", "[5, 6]")] {
        assert!(matches!(&said_of(code)[..], [only] if !only.is_error()), "{code}");
        assert_eq!(value(&format!("let all = odds({code}); [all.min, all.max]")), outcomes);
    }
    for code in ["4d6d1", "1d6!d1", "d10cs>=8 + d10cs>=8", "d10cs8+1d10cs8", "2d20cs>=19", "0d6d1"]
    {
        assert!(said_of(code).is_empty(), "{code}");
    }
}

#[test]
fn whatever_follows_a_term_its_hint_runs_without_a_word() {
    let terms = ["d20", "1d20", "2d20", "4d6", "4d6kh3", "d%", "3d6!!", "5d10cs>=8", "1d20cs20"];
    let endings = "r r1 r<3 k d ro rr cs min max x x2 e e6 ie ex xo h h2 b3 keep2 l l1 w1 mi2 ma5 s sd \
                   t t5 f f1 cf1 cf<3 c>4 df1 adv dis zz";
    let spoken = [" adv", " with advantage", " keep lowest", " keep 2", " k", " kh 2", " ro 1"];
    let mut tried = 0;
    for term in terms {
        for ending in endings.split_whitespace().chain(spoken) {
            let typed = format!("{term}{ending}");
            // What the term itself is warned of is no fault of the hint.
            let known: Vec<_> = said_of(term).iter().map(|it| it.code().to_string()).collect();
            for spelling in suggested(&typed) {
                let spelling = format!("let n = 2; {spelling}");
                value(&spelling);
                let said = said_of(&spelling);
                let is_excused = |it: &Diagnostic| known.iter().any(|code| code == it.code());
                assert!(
                    said.iter().all(is_excused),
                    "{typed} gets `{spelling}`: {}",
                    said[0].message()
                );
                tried += 1;
            }
        }
    }
    assert!(tried > 300, "{tried}");
}

/// What is wrong with some code, apart from its naming things that only its author has. A part that
/// is left to the reader, as `…`, cannot be judged.
fn malformed(code: &str) -> Option<String> {
    let is_wrong = |it: &Diagnostic| it.is_error() && !it.code().starts_with("unknown-");
    let fault = said_of(code).into_iter().find(is_wrong).filter(|_| !code.contains('…'))?;
    Some(format!("`{code}`: {}", fault.message()))
}

/// The texts of the sources, without their comments and with the escapes of Rust undone.
fn texts_of_messages() -> impl Iterator<Item = String> {
    let sources = project_files("src", "rs").into_iter();
    sources.filter(|file| !file.iter().any(|part| part == "tests" || part == "tests.rs")).flat_map(
        |file| {
            let source = std::fs::read_to_string(root().join(file)).unwrap();
            let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
            let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
            let joined =
                lines.map(str::trim_start).collect::<Vec<_>>().join("\n").replace("\\\n", "");
            joined.lines().map(|line| line.replace("\\\"", "\"")).collect::<Vec<_>>()
        },
    )
}

/// Hints that name the user's own words are tried above. This covers all the fixed ones.
#[test]
fn every_call_and_dice_term_in_any_hint_is_well_formed() {
    let cues = ["rite `", "as in `", "such as `", "with `", "or `", ": `", "se `"];
    let (mut wrong, mut tried) = (Vec::new(), 0);
    for text in texts_of_messages() {
        for code in
            cues.iter().flat_map(|cue| text.split(cue).skip(1)).filter_map(|it| it.split_once('`'))
        {
            let code = code.0;
            let is_call = code.ends_with(')') && code.starts_with(char::is_alphabetic);
            if (is_call || has_dice(code)) && !code.contains('{') && !code.starts_with("toad ") {
                wrong.extend(malformed(code));
                tried += 1;
            }
        }
    }
    assert!(tried > 50 && wrong.is_empty(), "of {tried}:\n{}", wrong.join("\n"));
}

#[test]
fn the_dice_in_the_hint_for_any_slip_are_well_formed() {
    let slips = std::fs::read_to_string(root().join("src/syntax/tests/slips.txt")).unwrap();
    let typed = slips.lines().map(|line| line.replace('⏎', "\n"));
    let spellings: Vec<_> = typed.flat_map(|typed| suggested(&typed)).collect();
    let whole = |code: &String| match code.starts_with("roll ") {
        true => format!("table t {code} {{ else => 1 }}"),
        false => code.clone(),
    };
    let wrong: Vec<_> = spellings.iter().filter_map(|code| malformed(&whole(code))).collect();
    assert!(spellings.len() > 50 && wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_reroll_with_an_equals_sign_is_one_fault_and_no_assignment() {
    let said = said_of("2d6r=1");
    assert_eq!(said.iter().map(Diagnostic::code).collect::<Vec<_>>(), ["ambiguous-dice"]);
    assert_eq!(suggested("2d6r=1"), ["2d6ro=1", "2d6rr=1"]);
}

#[test]
fn a_function_that_is_handed_over_may_repeat_its_parameter() {
    let ran = common::toad(["run", "(1..2).map(fn(n) => repeat(n, n)).flatten()"]);
    assert_eq!((ran.stdout.as_str(), ran.stderr.as_str()), ("[1, 2, 2]\n", ""));
}
