//! What people and other programs are shown: charts, tables, dice, CSV, JSON and SVG.

mod common;

use common::{Folder, toad};
use serde_json::json;

/// Each command line with what it prints, as a user would see them.
fn transcript(lines: &[&[&str]]) -> String {
    let shown =
        |line: &&[&str]| format!("$ toad {}\n{}", line.join(" "), toad(*line).succeeds().stdout);
    lines.iter().map(shown).collect::<Vec<_>>().join("\n")
}

#[test]
fn charts() {
    insta::assert_snapshot!(transcript(&[
        &["odds", "2d4 - 3"],
        &["odds", "d20 > 15"],
        &["odds", "2d4", "--at-least", "--fractions"],
        &["odds", "d2!"],
        &["odds", "d1000"],
        &["odds", "2d3", "d6", "--at-most"],
        &["odds", "check(20).effect", "check(90).effect"],
        &["odds", "(n)d6 >= 10", "--for", "n in 2..5"],
        &["odds", "(n)d(s)", "--for", "n in 1..2", "--for", "s in [4, 6]", "--mean"],
        &["sim", "d3", "-n", "1000", "--seed", "1"],
    ]));
}

#[test]
fn values_and_dice() {
    insta::assert_snapshot!(transcript(&[
        &["run", r#"[{ name: "剣", gp: 5 }, { name: "Club", gp: 120, tags: ["a", "b"] }]"#],
        &["run", r#"{ "Long Sword": [1, "a"], b: none }"#],
        &[
            "roll",
            "4d6kh3 + d8! + 2d6ro1 + 3d10cs>=8 + d4min2",
            "--dice",
            "3,1,6,5,8,2,1,4,3,9,2,8,1"
        ],
        &[
            "explain",
            "table t roll d6 { 1-3 => 1, 4-6 => 2 }; fn f(n) => t() + n; f(1)",
            "--dice",
            "5"
        ],
    ]));
}

#[test]
fn any_number_of_outcomes_makes_a_chart_that_fits() {
    for source in
        ["d10000", "d200 + d200", "d100 * d100 / 7", "[d20, d20]", "7", "10 ^ d18", "\"{d6:>200}\""]
    {
        let chart = toad(["odds", source]).succeeds().stdout;
        assert!(chart.contains('█') && chart.lines().count() <= 110, "{chart}");
        assert!(chart.lines().all(|line| line.chars().count() <= 80), "{chart}");
    }
}

#[test]
fn csv_has_every_outcome_and_no_formula() {
    toad(["odds", "d2", "2d2", "--csv", "--at-least"])
        .succeeds()
        .prints("value,d2,2d2\n1,1,1\n2,0.5,1\n3,0,0.75\n4,0,0.25\n");
    toad(["run", r#"[{ "@a": "=1+1", b: -2, c: "x;=2" }]"#, "--csv"])
        .succeeds()
        .prints("'@a,b,c\n'=1+1,-2,\"x;=2\"\n");
}

#[test]
fn tables_leave_out_private_keys() {
    let script = "[{ a: 1, _seen: 2 }, { _seen: 3, a: 4 }]";
    toad([script]).succeeds().prints("a\n─\n1\n4\n");
    toad([script, "--csv"]).succeeds().prints("a\n1\n4\n");
    toad([script, "--json"]).succeeds().mentions("_seen");
}

#[test]
fn records_with_little_in_common_make_no_vast_table() {
    toad(["(1..6000).map(fn(i) => { \"k{i mod 199}\": i })"]).succeeds().mentions("[{ k1: 1 }, ");
}

#[test]
fn json_has_clean_numbers() {
    let outcomes = [(-1, 0.333333333333), (0, 0.333333333333), (1, 0.333333333333)];
    let outcomes = outcomes.map(|(value, p)| json!({ "value": value, "p": p }));
    assert_eq!(
        toad(["odds", "1dF", "--json"]).json(),
        json!({ "outcomes": outcomes, "mean": 0, "lost": 0 })
    );
}

#[test]
fn a_scripts_text_cannot_drive_the_terminal() {
    let text = r#""a\u(1B)[2J\u(9B)\u(202E)""#;
    let table = format!("[{{ {text}: {text} }}]");
    let lines: [&[&str]; 6] = [
        &["run", text],
        &["run", text, "--json"],
        &["run", &table],
        &["run", &table, "--csv"],
        &["odds", text],
        &["odds", text, "d2"],
    ];
    for line in lines {
        toad(line).succeeds().mentions("[2J").omits("\x1b").omits("\u{9b}").omits("\u{202e}");
    }
}

#[test]
fn an_svg_has_a_legend_and_keeps_text_as_text() {
    let folder = Folder::new();
    folder.toad(["odds", "2d6", "if d2 < 2 { 1 } else { 3 }", "--svg", "a.svg"]).succeeds();
    let svg = folder.read("a.svg");
    assert_eq!(svg.matches("<polyline").count(), 2);
    assert!(
        svg.contains(">2d6 (mean 7, sd 2.42)<")
            && svg.contains("d2 &lt; 2")
            && !svg.contains("NaN"),
        "{svg}"
    );
}
