//! Break-even, what matters, the balance report, and results with several parts.

mod common;

use common::{Folder, Ran, toad, words};
use serde_json::{Value, json};

fn run(line: &str) -> Ran {
    toad(words(line))
}

fn run_on(script: &str, line: &str) -> Ran {
    Folder::new().file("s.toad", script).toad(words(line))
}

fn near(figure: &Value, wanted: f64) -> bool {
    figure.as_f64().is_some_and(|figure| (figure - wanted).abs() < 1e-9)
}

fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|item| item["name"] == name).expect(name)
}

#[test]
fn reach_names_the_first_item_and_stops_there() {
    run("odds 'if n > 9 { fail(\"too far\") }; d20 + n >= 18' --for 'n in 0..20' --reach 60%")
        .prints("The chance first reaches 60% at n = 9, with 60.00%. At n = 8 it is 55.00%.\n");
    run("odds '20 - (n)d6' --for 'n in 1..9' --reach 10").mentions("falls to 10 or less at n = 3");
    run("odds 'd6 + n' --for 'n in [1, 3, 2]' --reach 50").mentions("nearest at n = 3");
    run("odds 'd6 + n' --for 'n in 1..3' --reach 4.5").mentions("at n = 1,").mentions("At n = 2");
}

#[test]
fn reach_searches_the_last_sweep_for_each_of_the_others() {
    let found = run("odds '(n)d(s)' --for 's in [4, 8]' --for 'n in 1..9' --reach 9 --json").json();
    let ends = found["searches"].as_array().unwrap().iter();
    let ends: Vec<_> = ends.map(|it| json!([it["label"], it["at"]["item"]])).collect();
    assert_eq!(ends, [json!(["s = 4", 4]), json!(["s = 8", 2])]);
}

#[test]
fn sampled_reach_spends_its_trials_where_it_is_close() {
    let ask = |target| {
        let line = format!("sim 'd10 <= n' --for 'n in 1..9' --reach {target} --seed 1 --json");
        run(&line).json()["searches"][0].clone()
    };
    let (clear, close) = (ask(55), ask(50));
    assert_eq!((&clear["finding"], &clear["at"]["item"]), (&json!("reached"), &json!(6)));
    assert_eq!((&close["finding"], &close["at"]["item"]), (&json!("unsure"), &json!(5)));
    assert_eq!([&close["tried"][0]["trials"], &close["at"]["trials"]], [250, 10_000]);
}

#[test]
fn reach_refuses_what_it_cannot_answer() {
    run("odds d6 --reach 3").fails(1).complains("--for");
    run("odds 'd6 > n' --for 'n in 1..3' --reach 150").fails(1).complains("0 to 100");
    run("odds '{ a: n }' --for 'n in 1..3' --reach 2").fails(1).complains("`.a`");
    run("odds 'd6 > n' --for 'n in 1..6' --reach 0.5").succeeds().complains("write 50");
}

const HERO: &str = "let hero = { charm: 3, aim: 4, gear: { 'Long Bow': 1 }, dice: 1 }
    let edge = hero.aim * 2
    (hero.dice)d2 + edge - hero.gear['Long Bow']";

#[test]
fn vary_ranks_every_number_and_reaches_the_lets_that_read_it() {
    let found = run_on(HERO, "odds s.toad --vary hero --by 2 --json").json();
    let inputs = found["inputs"].as_array().unwrap().iter();
    let inputs: Vec<_> = inputs.map(|it| json!([it["name"], it["change"]["value"]])).collect();
    assert_eq!(
        json!(inputs),
        json!([["aim", 4], ["dice", 3], ["gear[\"Long Bow\"]", -2], ["charm", 0]])
    );
    run_on(HERO, "odds s.toad --vary hero --by 0.5")
        .mentions("No effect: charm.")
        .mentions("With dice changed, the script fails");
}

#[test]
fn sampled_vary_uses_the_same_dice_on_both_sides() {
    let script = "let hero = { aim: 4, luck: 0 }; 10d100 + hero.aim + (hero.luck)d6";
    let ask = |threads| {
        run_on(
            script,
            &format!("sim s.toad --vary hero -n 2000 --seed 1 --json --threads {threads}"),
        )
    };
    let found = ask(3).prints(&ask(1).stdout).json();
    assert_eq!(named(&found["inputs"], "aim")["change"], json!({ "value": 1, "interval": [1, 1] }));
    let ends = &named(&found["inputs"], "luck")["change"]["interval"];
    let [low, high] = [0, 1].map(|end| ends[end].as_f64().unwrap());
    assert!(low < 3.5 && 3.5 < high && high - low < 0.2, "{ends}");
}

#[test]
fn vary_changes_an_entry_wherever_it_is_looked_up() {
    let script = "kind weapon { damage: Roll, weight: Number = 2, heft = weight * 10 }
        kind hero { weapon: weapon }
        weapon 'Club' { damage: d6 }; hero 'Ida' { weapon: 'Club' }; hero 'Club' like 'Ida' {}
        world 'Heavy' { patch weapon { weight += 1 } }
        within 'Heavy' { hero('Ida').weapon.damage + weapon('Club').heft }";
    run_on(script, "odds s.toad --vary 'weapon Club' --csv").prints(
        "input,from,mean,change,low,high,fault\nweight,2,43.5,10,,,\ndamage,d6,34.5,1,,,\n",
    );
    run_on(script, "odds s.toad --vary club").fails(1).complains("\"weapon Club\"");
}

#[test]
fn vary_refuses_what_it_cannot_raise() {
    run("odds 'let a = { n: 1 }; a.n += 1; a.n' --vary a").fails(1).complains("changes as");
    run("odds 'let a = { n: d6 }; a.n' --vary a").fails(1).complains("is rolled");
    run("odds 'let a = \"x\"; d6' --vary a").fails(1).complains("no numbers");
    run("sim 'let hero = 1; [hero]' --vary hero").fails(1).complains("no mean");
    run("odds 'let hero = 1; hero' --vary her").fails(1).complains("`hero`");
    run("odds 'option edge = 1; edge' --vary edge").fails(1).complains("--for \"edge in");
    run("odds d6 --by 2").fails(2).complains("--vary");
}

const WANDS: &str = r#"
kind wand { damage: Roll, mana: Number = 4 }
wand "Spark" { damage: d6 }
wand "Bolt" { damage: d8 }
wand "Doom" { damage: 4d8, mana: 1 }
wand "Costly" { damage: d8 + 3, mana: 16 }
wand "Drip" { damage: 1 }
wand "Twig" { damage: 0 }
wand "Cracked" { damage: 1 / 0 }
option wand_measures = {
  name: "zap", trial: fn(w) => { damage: w.damage, mana: w.mana }, costs: ["mana"], leaves_out: "range"
}
world "Sampled" {
  deny wand "Cracked"
  set wand_measures = {
    name: "gain", trials: 50, baseline: wand("Spark"), trial: fn(w) => 10d100 + w.mana
  }
}
"#;

#[test]
fn balance_names_outliers_and_entries_that_do_nothing() {
    let found =
        run_on(WANDS, "balance s.toad --json").succeeds().complains("divided by zero").json();
    let entries = &found["kinds"][0]["entries"];
    let verdicts = ["Doom", "Costly", "Bolt", "Drip", "Twig", "Cracked"]
        .map(|name| &named(entries, name)["verdict"]);
    assert_eq!(verdicts, ["strong", "ordinary", "ordinary", "weak", "idle", "failed"]);
    assert_eq!(named(entries, "Costly")["figures"]["damage"], json!({ "value": 7.5, "rank": 2 }));
    assert_eq!(
        named(entries, "Doom")["summary"],
        "Doom gives 2.4× the damage of Costly for 6% of the mana. It is 1st of 5 in damage."
    );
    run_on(WANDS, "balance wands s.toad").mentions("leaves out range");
}

#[test]
fn a_world_replaces_the_measures_and_a_baseline_shares_the_dice() {
    let ask = |threads| {
        run_on(WANDS, &format!("balance s.toad --world Sampled --csv --threads {threads}"))
    };
    ask(1)
        .prints(&ask(3).stdout)
        .mentions("Costly,true,alone,gain,false,12,12,12,1")
        .omits("Cracked");
}

#[test]
fn a_faulty_measure_is_an_error_at_its_place() {
    let ask = |measure: &str| {
        let script = format!(
            "kind pet {{ size: Number = 1 }}\npet 'Newt' {{}}\noption pet_measures = {measure}"
        );
        run_on(&script, "balance s.toad").fails(1).complains("s.toad:3")
    };
    ask("3").complains("list of measures");
    ask("{ name: 'x', trial: fn(p) => 1, cost: [] }").complains("`costs`");
    ask("{ name: 'x' }").complains("a function");
    ask("{ name: 'x', trial: fn(p) => p.name }").complains("a number, a condition");
    ask("{ name: 'x', trial: fn(p) => { size: 1 }, costs: ['sise'] }").complains("`size`");
    ask("[1, 2].map(fn(n) => { name: 'x', trial: fn(p) => 1 })").complains("Two measures");
    run_on("kind pet {}; option pat_measures = []", "balance s.toad").complains("`pet_measures`?");
    run_on("kind pet {}", "balance pet s.toad").fails(1).complains("option pet_measures");
}

#[test]
fn names_stay_text_in_every_form() {
    let folder = Folder::new().file("s.toad", WANDS.replace("Doom", "=<b>\\u(1B)"));
    folder.toad(["balance", "s.toad", "--svg", "b.svg"]).succeeds().omits("\u{1b}");
    assert!(folder.read("b.svg").contains("=&lt;b&gt;") && !folder.read("b.svg").contains("<b>"));
    folder.toad(["balance", "s.toad", "--csv"]).mentions(",'=<b>");
}

#[test]
fn the_hooks_of_tft_homebrew_count() {
    let script = r#"use tft
        spell "Doom" { iq: 8, missile: 6 }
        spell "Hum" { iq: 8 }
        spell "Glue" { iq: 8, apply: fn(foe) => foe with { dx: 3 } }"#;
    let found = run_on(script, "balance s.toad --json").succeeds().quietly().json();
    let entries = &found["kinds"][0]["entries"];
    assert_eq!(["Doom", "Hum"].map(|name| &named(entries, name)["verdict"]), ["strong", "idle"]);
    assert!(named(entries, "Glue")["figures"]["advantage"]["value"].as_f64().unwrap() > 2.0);
    // A Heal of 5 ST shocks its caster to adjDX 10, and so mends its one wound half of the time.
    assert!(near(&named(entries, "Heal")["figures"]["healing"]["value"], 0.5));
}

/// The report on a script's own entries of one ToAd kind. The library's are left out, for speed.
fn toad_homebrew(kind: &str, script: &str) -> Value {
    let opening = format!("{kind} '");
    let own = script.split(&opening).skip(1).filter_map(|it| it.split('\'').next());
    let own: Vec<_> = own.map(|name| format!("'{name}'")).collect();
    let world = format!("world 'Own' {{ deny {kind}; allow {kind} {} }}", own.join(", "));
    let line = format!("balance {kind} s.toad --world Own --json");
    let ran = run_on(&format!("use toad\n{script}\n{world}"), &line);
    ran.succeeds().json()["kinds"][0]["entries"].clone()
}

fn assert_figures(entries: &Value, wanted: &[(&str, &str, f64)]) {
    for &(name, figure, wanted) in wanted {
        let found = named(entries, name)["figures"][figure]["value"].as_f64();
        assert!(found.is_some_and(|it| (it - wanted).abs() < 1e-4), "{name}, {figure}: {found:?}");
    }
}

/// Against leather, a Long Sword at 80 lands 74 times in 100 for this mean wear.
const SWORD: f64 = 26.9;
const LANDS: f64 = 0.74;

#[test]
fn what_toad_spells_do_counts() {
    let script = "let ten = 10/10/10/10/10/10
        condition 'Ward' { uses: 1, resist: fn(c, p, wear, type) => 0 }
        condition 'Glow' { upkeep: 2, sustained: true, adds: { nerve: 1 } }
        spell 'Dart' { schools: ['Curlee'], difficulty: 200, toll: d4, lgaite: ten, damage_type: Blunt }
        spell 'Hail' like 'Dart' { blast: 2 }
        spell 'Dear' like 'Dart' { toll: 2000 }
        spell 'Sip' like 'Dart' { apply: fn(t, it) => { actor: heal(it.actor, 4), target: drain(t, 7) } }
        spell 'Call' like 'Dart' { damage_type: none, lgaite: 2/2/2/2/2/2, summons: 'Twin' }
        spell 'Ward' like 'Dart' { damage_type: none, apply: fn(t, it) => afflict(t, 'Ward') }
        spell 'Glow' like 'Dart' { damage_type: none, toll: 1, sustains: 'Glow' }
        spell 'Hum' like 'Dart' { damage_type: none }
        character 'Twin' { weapons: ['Long Sword'], skills: { 'Swords & Clubs': 30 } }";
    let entries = toad_homebrew("spell", script);
    let first_blow = SWORD / LANDS * (1.0 - (1.0 - LANDS).powi(5));
    assert_figures(
        &entries,
        &[
            ("Dart", "damage", 10.0),
            ("Dart", "toll", 2.5),
            ("Hail", "damage", 30.0),
            ("Dear", "healing", 0.0),
            ("Sip", "damage", 7.0),
            ("Sip", "healing", 4.0),
            ("Call", "advantage", 2.0 * 5.0 * SWORD),
            ("Ward", "advantage", first_blow),
            ("Glow", "toll", 11.0),
        ],
    );
    assert!(named(&entries, "Glow")["figures"]["modifier"]["value"].as_f64().unwrap() > 100.0);
    assert_eq!(named(&entries, "Hum")["verdict"], "idle");
}

#[test]
fn what_toad_weapons_and_armor_do_counts() {
    let script = "condition 'Venom' { duration: 4, each_moment: fn(c, points) => drain(c, points) }
        weapon 'Plain' like 'Long Sword' {}
        weapon 'Fang' like 'Plain' { apply: fn(t, blow) => afflict(t, 'Venom', 5) }
        weapon 'Leech' like 'Plain' { apply: fn(t, blow) => { actor: heal(blow.actor, 10) } }
        weapon 'Bomb' like 'Grenade' {}";
    let entries = toad_homebrew("weapon", script);
    let fang = ("Fang", "damage", SWORD + 20.0 * LANDS);
    assert_figures(
        &entries,
        &[("Plain", "damage", SWORD), fang, ("Leech", "advantage", 10.0 * LANDS)],
    );
    assert_eq!(named(&entries, "Bomb")["figures"]["blast damage"]["rank"], 1);
    let script = "armor 'Coat' { defense: 20 }; armor 'Stiff' { defense: 10, stiffness: 10 }";
    let entries = toad_homebrew("armor", script);
    assert_figures(&entries, &[("Coat", "protection", 13.0), ("Stiff", "protection", 0.0)]);
}

#[test]
fn every_hook_of_a_toad_talent_counts() {
    let script = "talent 'Rage' { damage: fn(c, p, used, wear) => wear + p }
        talent 'Once' like 'Rage' { uses: 1 }
        talent 'Berserk' { damage: fn(c, p, used, wear) => wear + if c.current_vit < 500 { p } else { 0 } }
        talent 'Archer' { bonus: fn(c, p, used) => if used.name == 'Bows' { p } else { 0 } }
        talent 'Thorns' { when_hit: fn(c, p, blow) => blow with { actor: drain(blow.actor, p) } }
        talent 'Cool' { resist: fn(c, p, wear, type) => if type == Fire { wear - 1 } else { wear } }
        talent 'Troll' { each_moment: fn(c, p) => heal(c, p) }
        talent 'Wind' { uses: 2, activate: fn(c, p) => heal(c, p) }
        talent 'Thrift' { uses: 3, toll: fn(c, p, used, toll) => toll - 1 }
        talent 'Bark' { adds: { natural_armor: 2 } }
        spell 'Dart' { schools: ['Curlee'], harmful: false, lgaite: 9/9/9/9/9/9, apply: fn(t, it) => heal(t, 9) }
        talent 'Touch' { uses: 2, casts: 'Dart' }
        talent 'Phoenix' { uses: 2, dying: fn(c, p) => c with { _killed: false } }";
    let (entries, each_blow) = (toad_homebrew("talent", script), 5.0 * LANDS);
    assert_figures(
        &entries,
        &[
            ("Rage", "advantage", 10.0 * each_blow),
            ("Once", "advantage", 10.0 * (1.0 - (1.0 - LANDS).powi(5))),
            ("Berserk", "niche gain", 10.0 * each_blow),
            ("Archer", "modifier", 10.0),
            ("Thorns", "advantage", 10.0 * each_blow),
            ("Cool", "niche gain", each_blow),
            ("Troll", "advantage", 50.0),
            ("Wind", "advantage", 20.0),
            ("Thrift", "toll saved", 3.0),
            ("Bark", "modifier", 20.0),
            // A score of 50 works 42 times in 100.
            ("Touch", "advantage", 2.0 * 9.0 * 0.42 / 5.0),
            ("Phoenix", "lives", 2.0),
        ],
    );
    assert!(named(&entries, "Archer")["figures"]["advantage"]["value"].as_f64().unwrap() > 0.0);
}

#[test]
fn a_creature_fights_with_all_of_its_sheet() {
    let script = "spell 'Doom' { schools: ['Curlee'], lgaite: 300/300/300/300/300/300, damage_type: Blunt }
        character 'Clerk' { mint: 40, skills: { Curlee: 150 }, talents: { 'Supranatural Affinity': 1 } }
        character 'Lich' like 'Clerk' { spells: ['Doom'] }";
    let entries = toad_homebrew("character", script);
    assert_eq!(["Lich", "Clerk"].map(|name| &named(&entries, name)["verdict"]), ["strong", "weak"]);
}

#[test]
fn a_failed_trial_is_blamed_on_its_entry() {
    let script = "use toad\nweapon 'Odd' like 'Club' { apply: fn(t, blow) => 5 }
        world 'Few' { deny weapon; allow weapon 'Odd', 'Club' }";
    run_on(script, "balance s.toad --world Few").mentions("Failed").complains("s.toad:2");
}

#[test]
fn neither_a_dear_rival_nor_a_rare_one_hides_an_outlier() {
    let verdict = |others: &str| {
        let script = format!(
            "kind pet {{ bite: Number, cost: Number = 1 }}\npet 'Mine' {{ bite: 9 }}\n{others}
            option pet_measures = {{ name: 'x', trial: fn(p) => {{ bite: p.bite, cost: p.cost }}, costs: ['cost'] }}"
        );
        let found = run_on(&script, "balance s.toad --json").json();
        named(&found["kinds"][0]["entries"], "Mine")["verdict"].clone()
    };
    let newts = |n| (0..n).map(|n| format!("pet 'Newt {n}' {{ bite: 1 }}\n")).collect::<String>();
    assert_eq!(verdict(&(newts(1) + "pet 'Wyrm' { bite: 90, cost: 3 }")), "strong");
    assert_eq!(verdict(&(newts(8) + "pet 'Wyrm' { bite: 90 }")), "ordinary");
    assert_eq!(verdict(&(newts(9) + "pet 'Wyrm' { bite: 90 }")), "strong");
}

#[test]
fn a_record_is_shown_field_by_field() {
    let source = "'let h = d2; { hits: h, cost: h * d2 }'";
    run(&format!("odds {source}")).mentions("mean 2.25").mentions("hits and cost together");
    run(&format!("odds {source} --csv")).mentions("\"hits: 1, cost: 1\",0.25");
    run(&format!("odds {source} --mean --csv")).prints("field,mean\nhits,1.5\ncost,2.25\n");
    let found = run("odds '{ hit: d4 > 1, gear: { cost: d4 }, word: \"a\" }' --mean --json").json();
    assert_eq!(found["means"], json!({ "hit": 0.75, "gear.cost": 2.5, "word": null }));
}

#[test]
fn a_running_chance_over_texts_warns() {
    run("odds 'pick([\"miss\", \"hit\"])' --at-least").succeeds().complains("alphabetical");
    run("odds 'scale S { Miss, Hit }; pick(S.all())' --at-least").succeeds().quietly();
}

#[test]
fn picked_odds_keep_their_fractions() {
    run("odds 'pick(odds(3d6)) == 10' --fractions").mentions(" 1/8 ");
}
