//! What dice and built-ins say to bad input. Their results are tested in `scripts/`.

mod common;

use common::toad;

/// Each case is code, the code of its error, and words from the message or the help.
#[track_caller]
fn refuses(cases: &[(&str, &str, &str)]) {
    for (source, code, words) in cases {
        let ran = toad(["run", source, "--json"]).fails(1);
        let fault = &ran.json()["diagnostics"][0];
        let said = format!("{} {}", fault["message"], fault["help"]);
        assert!(fault["code"] == *code && said.contains(words) && fault["line"] == 1, "{ran}");
    }
}

#[test]
fn dice_with_numbers_that_are_known_only_when_they_roll() {
    refuses(&[
        ("let n = -1; (n)d6", "bad-dice", "roll -1 dice"),
        ("let n = 7 / 2; (n)d6", "bad-dice", "not 3.5"),
        ("let n = 0; d(n)", "bad-dice", "at least one face"),
        ("let n = -2; 4d6kh(n)", "bad-dice", "keep or drop -2"),
        ("let n = 1; d6!>=(n)", "endless-dice", "`d6!>=1`"),
        ("let n = 1_000_001; (n)d6", "too-many-dice", "1,000,000"),
        ("let n = 'two'; (n)d6", "wrong-type", "two"),
        ("100d(9 * 10 ^ 18)", "overflow", "too large"),
        ("d2rr1rr2", "endless-dice", "`ro`"),
        ("5d10cs>=8!", "bad-dice", "last"),
    ]);
}

#[test]
fn rigging_that_does_not_fit() {
    refuses(&[
        ("rigged [3, 7] { 2d6 }", "rigged-face", "face number 2 of the list a number from 1 to 6"),
        ("rigged [2] { dF }", "rigged-face", "from -1 to 1"),
        ("rigged [35] { d66 }", "rigged-face", "a d6"),
        ("rigged [3, 3] { draw(1..3, 2) }", "rigged-face", "among 2"),
        ("rigged [1] { pick(1..2, weights: [0, 1]) }", "rigged-face", "weight is 0"),
        ("rigged [6] { d6! }", "rigged-too-few", "after 1 face"),
        ("rigged [1, 2, 3] { d6 }", "rigged-left-over", "2 and 3"),
    ]);
}

#[test]
fn arguments_of_the_wrong_type() {
    refuses(&[
        ("highest(4d6, 3)", "wrong-type", "pool(4d6)"),
        ("max(2d6)", "wrong-type", "max(d6, d6)"),
        ("sum({ a: 1 })", "wrong-type", "values(record)"),
        ("sum([true])", "wrong-type", "count(xs, true)"),
        ("map(abs, [1])", "wrong-type", "Put the list first"),
        ("filter([1], fn(x) => x)", "wrong-type", "true or false"),
        ("floor('3')", "wrong-type", "number(text)"),
        ("take([1], 0.5)", "wrong-type", "whole number for `n`"),
        ("round(2.55, 0)", "wrong-type", "to: 0.01"),
        ("sort([{ a: 1 }, { a: 2 }])", "wrong-type", "by:"),
        ("longest_run([1, 2.5])", "wrong-type", "2.5"),
        ("chance(d6)", "wrong-type", "condition"),
        ("odds(d6 > 3).mean", "wrong-type", ".exactly(true)"),
    ]);
}

#[test]
fn arguments_that_have_no_answer() {
    refuses(&[
        ("first([])", "empty-list", "len(xs) > 0"),
        ("min(3..1)", "empty-list", "`min`"),
        ("pick([])", "empty-list", "`pick`"),
        ("draw(1..3, 4)", "too-few-items", "4 from a list of 3"),
        ("pick(1..3, weights: [1, 2])", "bad-weights", "2 weights"),
        ("pick(1..2, weights: [0, 0])", "bad-weights", "Every weight"),
        ("pick(1..2, weights: [-1, 2])", "bad-weights", "negative"),
        ("clamp(5, 9, 1)", "bad-argument", "low end first"),
        ("sqrt(-4)", "negative-root", "-4"),
        ("number('1,5')", "not-a-number", "1,5"),
        ("odds(d6).meen", "unknown-field", "`mean`"),
        ("fail('no mana')", "failed", "no mana"),
    ]);
}

#[test]
fn results_past_the_size_limit_are_refused_before_they_are_built() {
    let huge = ["reverse(r)", "shuffle(r)", "flatten([r])", "zip(r, r)", "join(r)", "map(r, abs)"];
    let others = ["sort(r, by: abs)", "highest(r, 10 ^ 11)", "repeat(10 ^ 12, 1)"];
    for call in huge.iter().chain(&others) {
        refuses(&[(&format!("let r = 1..10 ^ 12; {call}"), "too-large", "10,000,000")]);
    }
    refuses(&[("let t = join(1..20_000); replace(t, '1', t)", "too-large", "10,000,000")]);
}

#[test]
fn a_sort_reports_items_that_have_no_order() {
    toad(["run", "sort(shuffle(1..40) + ['a'])"]).fails(1).complains("\"a\"");
}

#[test]
fn a_long_built_in_heeds_the_time_limit() {
    toad(["run", "fold(1..10 ^ 15, 0, max)", "--timeout", "0.1"]).fails(1).complains("time limit");
}

#[test]
fn print_joins_its_values_and_disarms_control_characters() {
    toad(["run", "print('a', 1 / 2, ['b']); print()"]).succeeds().prints("a 0.5 [\"b\"]\n\n");
    toad(["run", "print('a\u{1b}[2Jb')"]).omits("\u{1b}");
}

/// Released seeds depend on these results, so they must never change.
#[test]
fn a_seed_gives_the_same_results_for_ever() {
    let source =
        "[3d6, 4d6kh3, d6!!, 4dF, d66, pick(1..9), pick(1..3, weights: [1, 2, 3]), shuffle(1..5)]";
    for command in ["run", "roll"] {
        let value = toad([command, source, "--seed", "1", "--json"]).json()["value"].to_string();
        assert_eq!(value, "[11,15,4,-1,13,1,1,[3,2,5,4,1]]");
    }
}

#[test]
fn a_function_with_the_wrong_parameters_is_blamed_where_it_is_written() {
    let hook = "talent 'Lucky' { bonus: fn(c) => 3 }
        character 'Olga' { talents: { 'Lucky': 10 } }
        attempt(character('Olga'), 'Befriend')";
    refuses(&[
        (hook, "too-many-arguments", "`c`, `points` and `used`"),
        ("fn add(a, b) => a + b\n[1].map(add)", "missing-argument", "`add` is called with 1 value"),
    ]);
}

#[test]
fn a_users_field_is_set_even_where_the_library_has_one_of_that_name() {
    let source = "extend character { luck: Number = 1, level: Number = 7 }
        let c = character.new(luck: 3, level: 2)
        c.level += 1
        [c.luck, c.level, (c with { level: 9 }).level]";
    let ran = toad(["run", source, "--json"]).succeeds();
    assert_eq!(ran.json()["value"], serde_json::json!([3, 3, 9]));
}

#[test]
fn what_is_shown_keeps_to_the_limits() {
    refuses(&[(
        "let s = '{1:>1000}'; for n in 1..12 { s += s }; print(s, s, s, s)",
        "too-large",
        "10,000,000",
    )]);
    toad(["run", "[1..10, 1..9_999_999]"]).fails(1).complains("10,000,000");
    let dice = toad(["roll", "for n in 1..3 { let total = 500_000d2 }"]).succeeds();
    assert_eq!(dice.mentions("more rolls, not shown").stdout.matches("500000d2").count(), 2);
}

#[test]
fn a_long_weighted_table_rolls_as_a_pick_does() {
    let weights: Vec<u32> = (0..100).map(|row| row % 3 * row).collect();
    let rows: String =
        (1..).zip(&weights).map(|(row, weight)| format!("{weight} => {row}\n")).collect();
    let rolls = |source: String| toad(["run", &source, "--seed", "5", "--json"]).succeeds().stdout;
    assert_eq!(
        rolls(format!("table t weighted {{ {rows} }}; repeat(2000, t())")),
        rolls(format!("repeat(2000, pick(1..100, weights: {weights:?}))"))
    );
}

#[test]
fn roll_fields_compare_by_the_values_that_they_copied() {
    let source = "kind w { size: Number = 1, dmg: Roll = (size)d6 }
        w 'Club' { }
        fn make(n) => w.new(name: 'S', dmg: (n)d4)
        fn boost(n) => w('Club') with { dmg += n }
        let sized = fn() => w('Club') with { size: 2 }
        [make(1) == make(2), make(2) == make(2), boost(1) == boost(2), boost(2) == boost(2),
         sized() == sized(), len(odds(make(d2)).outcomes)]";
    let ran = toad(["run", source, "--json"]).succeeds();
    assert_eq!(ran.json()["value"], serde_json::json!([false, true, false, true, true, 2]));
}

#[test]
fn two_spellings_of_one_key_are_refused_in_a_literal_but_merge_later() {
    refuses(&[(
        "character 'X' { skills: { 'Bite': 1, 'bite': 2 } }",
        "field-twice",
        "given twice",
    )]);
    let source = "(character.new(skills: { 'Bite': 1 }) with { skills += { 'bite': 2 } }).skills";
    let ran = toad(["run", source, "--json"]).succeeds();
    assert_eq!(ran.json()["value"], serde_json::json!({ "Bite": 2 }));
}

#[test]
fn a_circle_through_several_entries_names_them() {
    let source =
        "kind w { wt: Number = pal.wt, pal: w }; w 'Y' { pal: 'Z' }; w 'Z' { pal: 'Y' }; w('Y').wt";
    refuses(&[(source, "field-cycle", r#"`wt` of \"Y\" needs `wt` of \"Z\" needs"#)]);
}

#[test]
fn approximate_numbers_round_as_they_print() {
    let source = "let x = chance(d100 <= 29) / 100 * 100
        [64 ^ (1/3) == 4, (8/27) ^ (-2/3) == 2.25, 0 ^ (1/3) == 0, floor(1000 ^ (1/3)), floor(999 ^ (1/3)),
         floor(x), ceil(-x), round(x / 2), x div 1, x mod 1 == 0, ceil(sqrt(2) ^ 2),
         floor(sqrt(9_999_999 ^ 2 - 1))]";
    let expected =
        serde_json::json!([true, true, true, 10, 9, 29, -29, 15, 29, true, 2, 9_999_998]);
    assert_eq!(toad(["run", source, "--json"]).succeeds().json()["value"], expected);
}

#[test]
fn one_entry_given_for_a_list_is_shown_as_code() {
    let source = "fight(character('Orc Guard'), [character('Baaz')])";
    refuses(&[(source, "wrong-type", r#"`[\"Orc Guard\"]`"#)]);
}

#[test]
fn hands_and_slices_that_do_not_fit() {
    refuses(&[
        ("deal(1..5, [3, 3])", "too-few-items", "6 from a list of 5"),
        ("deal(1..5, 3)", "wrong-type", "[5, 5]"),
        ("deal(1..5, [-1])", "wrong-type", "0 or more"),
        ("remove([1, 2], 1)", "wrong-type", "[x]"),
        ("subsets(1..40)", "too-large", ""),
        ("max(1, 2, by: 3)", "wrong-type", "a function for `by`"),
        ("highest([1, 2], fn(x) => x)", "wrong-type", "by: f"),
        ("[1, 2][2..3]", "bad-index", "no item 3"),
        ("[1, 2][-1..1]", "bad-index", "no item 0"),
        ("[1, 2][2..-1]", "bad-index", "len(xs)"),
        ("sum([{ a: 1 }, 2])", "wrong-type", "to a record"),
        ("sum([{ a: 'x' }])", "wrong-type", "`a`"),
    ]);
}
