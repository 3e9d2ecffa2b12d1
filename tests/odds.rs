//! The solver on questions too large to replay: known values, and refusals.

mod common;

use common::{Ran, toad};
use serde_json::Value;

/// Asks without the library, which these scripts do not need.
fn ask(script: &str, flags: &[&str]) -> Ran {
    let folder = common::Folder::new().file("a.toad", script);
    folder.toad([&["odds", "a.toad", "--json"], flags].concat())
}

fn outcome(document: &Value, value: impl Into<Value>) -> &Value {
    let (outcomes, value) = (document["outcomes"].as_array().unwrap(), value.into());
    outcomes.iter().find(|outcome| outcome["value"] == value).unwrap()
}

#[track_caller]
fn assert_near(found: &Value, expected: f64, script: &str) {
    let error = (found.as_f64().unwrap() / expected - 1.0).abs();
    assert!(error < 1e-10, "{script}: {found}, not {expected}");
}

#[track_caller]
fn assert_means(expected: f64, scripts: &[&str]) {
    for script in scripts {
        assert_near(&ask(script, &[]).succeeds().json()["mean"], expected, script);
    }
}

#[track_caller]
fn assert_chances(expected: f64, scripts: &[&str]) {
    for script in scripts {
        assert_near(&outcome(&ask(script, &[]).succeeds().json(), true)["p"], expected, script);
    }
}

#[track_caller]
fn assert_fraction(script: &str, expected: &str) {
    let document = ask(script, &["--fractions"]).succeeds().json();
    assert_eq!(outcome(&document, true)["fraction"], expected, "{script}");
    assert_eq!(document["lost"], 0, "{script}");
}

fn choose(all: i32, some: i32) -> f64 {
    (0..some).map(|taken| f64::from(all - taken) / f64::from(taken + 1)).product()
}

/// The chance of exactly so many successes.
fn binomial(tries: i32, chance: f64, successes: i32) -> f64 {
    choose(tries, successes) * chance.powi(successes) * (1.0 - chance).powi(tries - successes)
}

#[test]
fn a_sum_keeps_its_far_tail_however_it_is_written() {
    // Five pips above the least can be spread over 30 dice in C(34, 5) ways.
    assert_chances(
        choose(34, 5) / 20f64.powi(30),
        &[
            "30d20 == 35",
            "repeat(30, d20).sum() == 35",
            "let t = 0; for i in 1..30 { t += d20 }; t == 35",
            "let t = 0; let i = 0; while i < 30 { t += d20; i += 1 }; t == 35",
            "fn f(n) => if n == 0 { 0 } else { d20 + f(n - 1) }; f(30) == 35",
            "fn f(n, t) => if n == 0 { t } else { f(n - 1, t + d20) }; f(30, 0) == 35",
            "(1..30).fold(0, fn(t, i) => t + d20) == 35",
            "let r = { t: 0 }; for i in 1..30 { r.t += d20 }; r.t == 35",
            "let r = { t: 35 }; for i in 1..30 { r = r with { t -= d20 } }; r.t == 0",
        ],
    );
}

#[test]
fn successes_are_binomial_however_they_are_counted() {
    assert_chances(
        binomial(30, 0.3, 12),
        &[
            "30d10cs>=8 == 12",
            "len(pool(30d10).filter(fn(d) => d >= 8)) == 12",
            "let n = 0; for d in pool(30d10) { if d >= 8 { n += 1 } }; n == 12",
            "let p = pool(30d10); let n = 0; for i in 1..len(p) { if p[i] >= 8 { n += 1 } }; n == 12",
            "let r = { n: 0 }; for d in pool(30d10) { if d >= 8 { r.n += 1 } }; r.n == 12",
            "let hits = []; for d in pool(30d10) { if d >= 8 { hits += [d] } }; len(hits) == 12",
            "fn f(p) => if p == [] { 0 } else { p[1] div 8 + f(p.drop(1)) }; f(pool(30d10)) == 12",
            "let p = pool(30d10); let [n, i] = [0, 1]
                while i <= len(p) { n += p[i] div 8; i += 1 }; n == 12",
            "pool(30d10).fold(0, fn(n, d) => if d >= 8 { n + 1 } else { n }) == 12",
        ],
    );
}

#[test]
fn kept_dice_are_order_statistics() {
    // Each face adds 1 for every kept die that reaches it.
    let kept = |chance| (0..=30).map(move |n| f64::from(n.min(5)) * binomial(30, chance, n));
    assert_means(
        (1..=12).flat_map(|faces| kept(f64::from(faces) / 12.0)).sum(),
        &[
            "30d12kh5",
            "highest(repeat(30, d12), 5).sum()",
            "sort(repeat(30, d12), by: fn(d) => -d).take(5).sum()",
            "let p = pool(30d12); let t = 0; for i in 1..5 { t += p[i] }; t",
            "let t = 0; let n = 0; for d in pool(30d12) { if n < 5 { t += d; n += 1 } }; t",
            "let t = 0; let n = 0; for d in pool(30d12) { t += d; n += 1; if n == 5 { break } }; t",
        ],
    );
}

#[test]
fn two_readings_of_one_pool_are_not_independent() {
    let both = binomial(30, 0.1, 4) * binomial(26, 1.0 / 9.0, 2);
    assert_chances(both, &["let p = pool(30d10); p.count(10) == 4 and p.count(1) == 2"]);
    assert_fraction("let p = pool(20d6); p.sum() == sum(p)", "1/1");
}

#[test]
fn rolled_fields_that_nothing_reads_cost_nothing() {
    let hero = "let c = { a: d100, b: d100, c: d100, d: d100, e: d100, hp: d20 }";
    assert_means(7.0, &[&format!("{hero}; c.hp -= d6; c.hp")]);
    assert_chances(0.495, &[&format!("{hero}; let copy = c; copy.a > c.b and copy.a == c.a")]);
}

#[test]
fn birthdays_and_different_faces() {
    let all_differ: f64 = (0..23).map(|taken| f64::from(365 - taken) / 365.0).product();
    assert_chances(all_differ, &["largest_set(pool(23d365)) == 1"]);
    let faces = 20.0 * (1.0 - 0.95f64.powi(30));
    assert_means(faces, &["len(unique(repeat(30, d20)))", "pool(30d20).unique().len()"]);
}

#[test]
fn a_product_of_dice_merges_as_it_goes() {
    assert_means(3.5f64.powi(14), &["product(repeat(14, d6))", "product(pool(14d6))"]);
}

#[test]
fn cards_are_drawn_without_replacement() {
    assert_fraction("largest_set(draw(0..51, 5).map(fn(card) => card mod 13)) == 4", "1/4165");
    let three_lands = choose(24, 3) * choose(36, 4) / choose(60, 7);
    assert_chances(three_lands, &["shuffle(1..60).take(7).count(fn(card) => card <= 24) == 3"]);
}

#[test]
fn the_first_ace_comes_at_the_same_place_however_it_is_looked_for() {
    // The four aces cut the other 48 cards into five runs that are equally long on average.
    assert_means(
        48.0 / 5.0 + 1.0,
        &[
            "let n = 0; for card in shuffle(1..52) { n += 1; if card <= 4 { break } }; n",
            "let deck = shuffle(0..51); let n = 1; while deck[n] mod 13 != 0 { n = 1 + n }; n",
            "let deck = shuffle(flatten(repeat(4, 1..13))); (1..52).find(fn(i) => deck[i] == 1)",
            "fn dig(deck) => if deck.first().rank == 1 { 1 } else { 1 + dig(deck.drop(1)) }
             dig(shuffle((0..51).map(fn(card) => { rank: card mod 13, suit: card div 13 })))",
        ],
    );
}

#[test]
fn hands_from_one_deck_share_no_card() {
    assert_chances(
        13f64.powi(4) / choose(52, 4),
        &[
            "deal(1..52, [13, 13, 13]).all(fn(hand) => hand.count(fn(card) => card <= 4) == 1)",
            "let deck = shuffle(flatten(repeat(4, 1..13)))
             (0..3).all(fn(player) => 1 in deck.drop(13 * player).take(13))",
            "let deck = shuffle(flatten(repeat(4, 1..13)))
             1 in deck[1..13] and 1 in deck[14..26] and 1 in deck[27..39] and 1 in deck[40..52]",
        ],
    );
}

#[test]
fn two_pools_cancel_face_by_face() {
    let left = |own: i32| {
        (0..own).map(move |other| f64::from(own - other) * binomial(8, 0.1, other)).sum::<f64>()
    };
    let pools = "let [a, b] = [pool(8d10), pool(8d10)]";
    assert_means(
        10.0 * (1..=8).map(|own| binomial(8, 0.1, own) * left(own)).sum::<f64>(),
        &[
            "len(remove(pool(8d10), pool(8d10)))",
            &format!("{pools}; 8 - len(common(a, b))"),
            &format!(
                "{pools}; let n = 0; for f in 1..10 {{ n += max(0, a.count(f) - b.count(f)) }}; n"
            ),
        ],
    );
}

#[test]
fn the_sets_of_a_mixed_pool_hold_all_its_dice() {
    let script = "let dice = pool(4d12) + pool(4d10) + pool(4d8)
        unique(dice).map(fn(face) => dice.count(face)).sum()";
    assert_means(12.0, &[script]);
}

#[test]
fn a_refusal_names_what_multiplied() {
    let script = "let small = d6\nlet many = repeat(40, d100)\n[small, many]";
    assert_eq!(ask(script, &[]).fails(1).json()["diagnostics"][0]["line"], 2);
    let script = "let a = d200\nlet b = d50\nlet c = d(100000 + a + b)\n[a + c, b + c]";
    let refusal = &ask(script, &[]).fails(1).json()["diagnostics"][0];
    assert_eq!(refusal["line"], 3);
    assert!(refusal["help"].as_str().unwrap().contains("`a`"), "{refusal}");
}

#[test]
fn loops_over_finitely_many_states_are_exact() {
    let craps = "let point = 2d6
        if point in [2, 3, 7, 11, 12] { point in [7, 11] } else {
          let roll = 0
          while roll != point and roll != 7 { roll = 2d6 }
          roll == point
        }";
    assert_fraction(craps, "244/495");
    assert_fraction("let x = 70; while x in 1..199 { x += 2 * d2 - 3 }; x > 0", "7/20");
    assert_chances(0.35, &["let x = 70; while x in 1..199 { x += 2 * d2 - 3 }; x > 0"]);
    assert_fraction("fn turn(me) => if d6 == 6 { me } else { turn(not me) }; turn(true)", "6/11");
}

#[test]
fn endless_dice_lose_next_to_nothing() {
    assert_means(42.0, &["10d6!", "10d6!!", "pool(10d6!).sum()"]);
    let collector = "let have = 0; let n = 0
        while have < 6 { n += 1; if d6 > have { have += 1 } }
        n";
    assert_means(14.7, &[collector]);
    let lost = ask(collector, &[]).json()["lost"].as_f64().unwrap();
    assert!(lost > 0.0 && lost < 1e-12, "{lost}");
    // A rare condition magnifies what is lost, so the dice must be followed further.
    assert_means(124.2, &["let x = d6!; given x > 120; x"]);
}

#[test]
fn long_fractions_are_reduced() {
    // 60 / 6^60.
    assert_fraction("60d6 == 61", "5/4072806498390771457443562689481216988805070848");
}

#[test]
fn what_is_too_large_is_refused_with_a_way_out() {
    for script in [
        "repeat(40, d100)",
        "pool(100d100)",
        "shuffle(1..52)",
        "d(10 ^ 12)",
        "1000000d1000000",
        "fn f() => if d2 == 1 { 1 } else { f() + f() }; f()",
    ] {
        let diagnostic = &ask(script, &[]).fails(1).json()["diagnostics"][0];
        assert_eq!(diagnostic["code"], "odds-too-large", "{script}");
        assert!(diagnostic["help"].as_str().unwrap().contains("toad sim"), "{script}");
    }
}

#[test]
fn a_long_question_heeds_the_timeout() {
    let walk = "let x = 1; while x > 0 { x += 2 * d2 - 3 }; x";
    ask(walk, &["--timeout", "0.05"]).fails(1).mentions("\"timeout\"");
}

#[test]
fn questions_without_an_answer_say_why() {
    toad(["odds", "let x = d6; while x < 3 { x = d2 }; x"]).fails(1).complains("may never end");
    toad(["odds", "let x = d6; given x > 6; x"]).fails(1).complains("discards them all");
    toad(["odds", "12 / (d6 - 4)"]).fails(1).complains("`d6` rolls 4");
}

#[test]
fn a_hand_that_is_used_as_a_set_forgets_its_order_in_a_turn_without_dice() {
    // The mean is the sum, over each number of cards, of the chance that so many are all different.
    let all_differ = |cards| choose(10, cards) * 4f64.powi(cards) / choose(40, cards);
    let until_a_pair = "let hand = []\nfor card in shuffle((1..40).map(fn(c) => c mod 10)) {\n\
                        if card in hand { break }\nhand += [card]\n}\nlen(hand)";
    let by_slices = "let deck = shuffle((1..40).map(fn(c) => c mod 10)); let n = 2\n\
                     while largest_set(deck[1..n]) < 2 { n += 1 }\nn - 1";
    assert_means((1..=10).map(all_differ).sum(), &[until_a_pair, by_slices]);
}

#[test]
fn weights_stay_with_the_places_of_a_rolled_list() {
    assert_means(3.5, &["pick(repeat(4, d6), weights: [7, 1, 1, 1])"]);
    assert_means(0.75 * 3.5 + 0.25 * 9.0, &["pick(repeat(3, d6) + [9], weights: [1, 1, 1, 1])"]);
    assert_means(0.1 * 3.5 + 0.9 * 9.0, &["pick(repeat(4, d6) + [9], weights: [1, 1, 1, 1, 36])"]);
}

#[test]
fn a_short_row_is_solved_however_much_is_asked_of_it() {
    // Another face that shows comes before a 2 half of the time, and always if there is no 2.
    let (missing, one_more) = (0.75f64.powi(5), 0.5f64.powi(5));
    let others_if_missing = 3.0 * (missing - one_more);
    let others = 3.0 * (1.0 - missing);
    assert_means(
        others_if_missing + (others - others_if_missing) / 2.0,
        &[
            "let a = unique(repeat(5, d4))\n\
           (0..len(a)).find(fn(k) => k == len(a) or 2 in a.take(k + 1))",
            "let [a, b] = [unique(repeat(5, d4)), repeat(2, d2)]\n\
           let zero = 0 * number(max(sort(a), sort(b)) != sort(b))\n\
           zero + (0..len(a)).find(fn(k) => k == len(a) or 2 in a.take(k + 1))",
        ],
    );
}

#[test]
fn a_sorted_pool_is_read_place_by_place() {
    let over = |pool: &str, places: &str, amount: &str| {
        format!("let p = {pool}; let n = 0; for i in {places} {{ n += {amount} }}; n")
    };
    // Each die is equal to the next, but for the last of each face.
    let pairs = 24.0 - 8.0 * (1.0 - 0.875f64.powi(24));
    assert_means(
        pairs,
        &[
            &over("pool(24d8)", "1..23", "number(p[i] == p[i + 1])"),
            &over("pool(24d8)", "1..23", "number(p[-i] == p[-i - 1])"),
            &over("sort(repeat(24, d8))", "2..24", "number(p[i] == p[i - 1])"),
        ],
    );
    assert_means(64.0, &[&over("sort(pool(8d6) + pool(8d8))", "1..16", "p[i]")]);
    assert_means(2.4, &[&over("pool(6d6!)", "1..len(p)", "number(p[i] >= 5)")]);
    // Each die is counted once for itself, and once for each other that shows the same.
    let counted = "let p = pool(16d10); let n = 0; for d in p { n += p.count(d) }; n";
    assert_means(16.0 * 2.5, &[counted, &over("pool(16d10)", "1..16", "p.count(p[i])")]);
}

#[test]
fn one_sum_reads_a_large_pool_many_times() {
    let counts = "p.count(10) * 2 + p.count(9) + p.count(8) + p.count(7) - p.count(1)";
    assert_means(12.0, &[&format!("let p = pool(30d10); {counts}")]);
    // The pool looks the same upside down.
    let places = "p[1] + p[5] + p[10] + p[21] + p[26] + p[30]";
    assert_means(33.0, &[&format!("let p = pool(30d10); {places}")]);
}

#[test]
fn a_pool_that_is_taken_apart_from_both_ends_is_listed() {
    let script = "let p = pool(8d8); let t = 0
        while sum(p) > 0 { t += first(p) + last(p); p = p.drop(1); p = p.take(len(p) - 1) }; t";
    assert_means(36.0, &[script]);
}

#[test]
fn cards_are_turned_over_from_two_hands_in_turn() {
    let war = "let [a, b, rest] = deal((1..40).map(fn(c) => c mod 10), [3, 3])
        zip(a, b).count(fn(pair) => pair[1] > pair[2])";
    assert_means(3.0 * 18.0 / 39.0, &[war]);
}

#[test]
fn the_selections_from_a_hand_are_counted_without_its_order() {
    let script = "let hand = draw(1..14, 7); subsets(hand).count(fn(some) => sum(some) == 3)";
    assert_means(0.5 + 0.5 * 6.0 / 13.0, &[script]);
}

#[test]
fn a_face_is_counted_before_the_places_of_a_pool_are_read() {
    let script = "let p = pool(24d8); let ones = p.count(1); let n = 0
        for i in 1..24 { if p[i] > 6 { n += 1 } }; n - ones";
    assert_means(3.0, &[script]);
}

#[test]
fn the_different_faces_of_a_large_pool_are_gone_through_in_turn() {
    let script =
        "let p = pool(20d10); let n = 0; for face in unique(p) { n += face * p.count(face) }; n";
    assert_means(110.0, &[script]);
}

#[test]
fn two_long_rows_of_small_dice_are_paired_off() {
    let script =
        "let n = 0; for [a, b] in zip(repeat(30, d6), repeat(30, d8)) { if a > b { n += 1 } }; n";
    assert_means(30.0 * 15.0 / 48.0, &[script]);
}

#[test]
fn cards_that_beat_the_best_of_another_hand_are_counted() {
    // Each of the four is as likely as any of the other hand's three to be the highest.
    let script = "let [a, b, rest] = deal(1..54, [4, 3]); a.count(fn(card) => card > max(b))";
    assert_means(1.0, &[script]);
}

#[test]
fn a_hand_keeps_its_sets_and_draws_again() {
    let script = "let deck = shuffle((0..51).map(fn(c) => c mod 13)); let hand = deck.take(5)
        let kept = hand.filter(fn(c) => hand.count(c) >= 2)
        let now = kept + deck.drop(5).take(5 - len(kept))
        largest_set(now) >= 1 and largest_set(hand) == 4";
    assert_fraction(script, "1/4165");
}

#[test]
fn cards_that_tie_in_a_ranking_need_not_be_told_apart() {
    let deck =
        "let deck = (2..14).map(fn(r) => (1..4).map(fn(s) => { rank: r, suit: s })).flatten()
        let rank = fn(card) => card.rank\n";
    let scripts = [
        "max(draw(deck, 7), by: rank).rank == 14",
        "sort(draw(deck, 7), by: rank)[-1].rank == 14",
        "14 in highest(draw(deck, 7), 2, by: rank).map(rank)",
    ]
    .map(|line| format!("{deck}{line}"));
    assert_chances(1.0 - choose(48, 7) / choose(52, 7), &scripts.each_ref().map(String::as_str));
    // The first of those that tie is the best, whatever its suit.
    assert_chances(0.25, &[&format!("{deck}max(draw(deck, 2), by: rank).suit == 1")]);
}

#[test]
fn counts_of_two_hands_that_are_added_are_one_count() {
    let script = "let [north, south, rest] = deal(flatten(repeat(13, 1..4)), [13, 13])
        max((1..4).map(fn(suit) => north.count(suit) + south.count(suit))) == 7";
    // Without a fit of eight, the suits are 7-7-7-5 or 7-7-6-6.
    let [five, six, seven] = [5, 6, 7].map(|cards| choose(13, cards));
    let ways = 4.0 * seven.powi(3) * five + 6.0 * (seven * six).powi(2);
    assert_chances(ways / choose(52, 26), &[script]);
}

#[test]
fn dice_with_few_paths_are_replayed_before_they_are_refused() {
    let script = "fn dealt() { let both = { a: pool(5d4), b: draw(1..4, 2) }; let a = both.a; let b = both.b; [a, b] }
        let both = dealt()
        fn ask() {
        let [a, b] = both
        let answers = []
        a = a + b.take(1)
        if true { let n = 0; n = (1..4).count(fn(face) => a.count(face) > b.count(face)); answers += [n] }
        if true { let n = 0; for x in a { if b.all(fn(y) => x > y) { n += 1 } }; answers += [n] }
        answers
        }
        [ask(), both[1].sum()]";
    let document = ask(script, &[]).succeeds().json();
    let found = outcome(&document, serde_json::json!([[1, 0], 10]));
    assert_near(&found["p"], 1.0 / 1024.0, script);
}
