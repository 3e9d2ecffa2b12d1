//! The commands that a game master needs at the table.

use crate::Table;

const RULES: &str = "kind beast {\n hp: Number = 10\n _brief = \"{name}: {hp} hp\"\n \
    sheet = \"The whole of {name}\"\n}\nbeast \"Dire Wolf\" {}\nworld \"Bare\" {}\n\
    fn hit(b) => { damage: 3, target: b with { hp -= 3 } }";

fn table() -> Table {
    let mut table = Table::with_rules(RULES);
    table.types("let wolf = beast(\"Dire Wolf\")");
    table
}

#[test]
fn undo_takes_back_changes_and_their_dice_but_passes_over_looks() {
    let mut table = table();
    let roll = table.types("let gold = 1\nfn f() => gold\nd1000000");
    table.types("gold += 1\nfn f() => 0\n:world Bare\n:seed 4\ngold\nf()");
    table.fails("gold = 9; 1 / 0");
    assert_eq!(table.types(":undo"), "Took back: :seed 4");
    assert_eq!(table.types(":undo 2\nf()"), "2");
    assert!(table.types(":world").contains("No world"));
    assert_eq!(table.types(":undo 2\nd1000000"), roll);
    assert!(table.fails(":undo 9").contains("Only 4 inputs"));
    assert!(table.fails(":undo x").contains("not a number"));
    table.types(":undo 4");
    assert!(table.fails("wolf").contains("`wolf`") && table.fails(":undo").contains("nothing"));
}

/// A failed or undone input has the earlier ones resolved again, which must give the same ids.
#[test]
fn a_long_evening_with_mistakes_keeps_every_name() {
    let mut table = table();
    table.types("fn f0() => 0\nlet total = 0\nfn read() => total");
    for n in 1..=90 {
        table.types(&format!(
            "let v{n} = fn() => {n}\nfn f{n}() => f{}() + v{n}()\nlet total = f{n}()",
            n - 1
        ));
        match n % 7 {
            0 => drop(table.fails(&format!("let v{n} = nope"))),
            3 => drop(table.types("total = 0\n:undo")),
            _ => {}
        }
        assert_eq!(table.types("read()"), (n * (n + 1) / 2).to_string());
    }
    assert_eq!(table.types("fn f0() => 1000\nlet v1 = fn() => 2\n\"{f2()}\""), "1004");
}

#[test]
fn typed_kinds_and_entries_outlast_mistakes() {
    let mut table = table();
    table.types("kind pet { legs: Number = 4 }\nlet pets = []");
    for n in 1..=14 {
        table.types(&format!("pet \"P{n}\" {{ legs: {n} }}\npets += [pet(\"P{n}\")]"));
        table.types(&format!("fn most() => {n}\nscale S{n} {{ M{n} }}\nlet m = M{n}"));
        table.fails("pet \"Bad\" { wings: 2 }");
        table.types("pet \"Gone\" {}\n:undo");
        let all = format!("[len(pet.all()), pets[-1].legs, most(), m == M{n}, wolf.hp]");
        assert_eq!(table.types(&all), format!("[{n}, {n}, {n}, true, 10]"));
    }
}

#[test]
fn thrown_faces_come_first_and_then_the_seed_goes_on() {
    let (mut table, mut other) = (table(), table());
    assert_eq!(table.types(":dice 6, 5 4"), "The next dice will show 6, 5 and 4.");
    let reply = table.types("2d6");
    assert!(reply.starts_with("11") && reply.ends_with("The next die will show 4."), "{reply}");
    assert!(table.fails("2d6").contains("`:dice 4, …`") && table.fails("d3").contains("`:dice …`"));
    assert!(table.fails("rigged [] { d6 }").contains("The rigged dice ran out"));
    assert!(table.next_evening().types("d6").starts_with('4'));
    assert_eq!(table.types("d6\nd1000000"), other.types(":dice 1\n:dice none\nd1000000"));
    assert!(table.fails(":dice six").contains("`six`"));
    assert!(table.types(":dice 00\nd100").starts_with("100"));
}

#[test]
fn an_entry_shows_in_brief_and_its_sheet_on_request() {
    let mut table = table();
    assert_eq!(table.types("wolf"), "Dire Wolf: 10 hp");
    assert_eq!(table.types("[wolf, wolf]"), "Dire Wolf: 10 hp\nDire Wolf: 10 hp");
    assert_eq!(table.types("hit(wolf)"), "damage: 3\ntarget: Dire Wolf: 7 hp");
    for name in ["wolf", "[wolf][1]", "dire wolf", "\"Dire Wolf\"", "beast dire wolf"] {
        assert_eq!(table.types(&format!(":show {name}")), "The whole of Dire Wolf", "{name}");
    }
    assert_eq!(table.types(":show [wolf, wolf]").matches("The whole of Dire Wolf").count(), 2);
    assert!(table.fails(":show wulf").contains("`wolf`"));
    assert!(table.fails(":show d6").contains("cannot be rolled"));
    assert!(table.types(":show").contains("wolf  Dire Wolf: 10 hp"));
}

#[test]
fn a_changed_copy_that_is_not_kept_gets_a_hint_that_works() {
    let mut table = table();
    table.types("let pack = [wolf]\nwolf\nlet r = hit(wolf)\nr\nr.target\nwolf = hit(wolf).target\nhit(wolf).damage");
    assert_eq!(table.heard(), "");
    table.types("hit(pack[1])");
    table.hears(&["Nobody was hurt", "`pack[1] = _.target`"]);
    assert_eq!(table.types("pack[1] = _.target\npack[1].hp"), "7");
}

#[test]
fn the_hint_finds_one_of_several_look_alikes_inside_an_entry() {
    let mut table = table();
    table.types(
        "kind den { pack: [beast] }\nlet lair = den.new(name: \"Lair\", pack: [wolf, wolf])",
    );
    table.types("hit(lair.pack[2])");
    table.hears(&["`lair.pack[2] = _.target`"]);
    assert_eq!(table.types("lair.pack[2] = _.target\nlair.pack.map(fn(it) => it.hp)"), "[10, 7]");
    table.types("hit(lair.pack[len(lair.pack)])");
    table.hears(&["copy of `lair`,", "assign `_` or its parts"]);
}

#[test]
fn an_entry_may_say_how_it_prints() {
    let mut table =
        Table::with_rules("kind clock { hour: Number = 3, _printed = \"{hour} o'clock\" }");
    assert_eq!(
        table.types("let c = clock.new(name: \"C\")\nprint(c)\n[c, c]"),
        "3 o'clock\n3 o'clock"
    );
    assert_eq!(table.heard(), "3 o'clock\n");
    assert_eq!(table.types(":show c"), "C (clock)\n  hour  3\n3 o'clock");
}

#[test]
fn what_is_saved_always_loads() {
    let party = "use \"rules.toad\"\nlet hp = 10\nlet luck = d1\nlet _hidden = 4\nfn f() => 1";
    for (inputs, question, answer) in [
        (":load party\nhp -= 3", "hp", "7"),
        (":load party\nlet x = luck + _hidden\n:load party\nfn f() => 5", "x + f()", "10"),
        ("let k = 1\nfn f() => k\nk += 1", "f()", "2"),
        ("let k = 1\nlet k = 7 / 2\nfn f() => k\nwolf = hit(wolf).target", "f() + wolf.hp", "10.5"),
        (
            "let n = 3\nlet r: Roll = d1 + n\nlet g = fn() => r\n2\nlet t = \"{_}\"",
            "[g(), t]",
            "[4, \"2\"]",
        ),
        ("fn f() => 1\nlet a = f()\nfn f(x) => x", "a + f(1)", "2"),
        ("extend beast { fur: Number = 1 }\nextend beast { fur: Number = 2 }", "wolf.fur", "2"),
    ] {
        let mut table = table();
        table.write("party.toad", party).types(inputs);
        table.next_evening().types(":save out");
        let mut other = table.open("").unwrap();
        let reply = other.types(&format!(":load out\n{question}"));
        assert_eq!(reply.split("   ").next(), Some(answer), "{inputs}");
    }
}

#[test]
fn inputs_that_other_dice_could_break_are_saved_as_values() {
    let mut table = table();
    table.types("let gold = 3d6\n:save lucky");
    assert_eq!(table.heard(), "");
    table.types(":dice 2\nlet share = 60 / (d20 - 1)\n:save out");
    table.hears(&["values that they have now", "divided by zero"]);
    assert_eq!(table.open("").unwrap().types(":load out\nshare"), "60");
}

#[test]
fn a_value_that_no_code_can_give_is_saved_as_a_comment() {
    let mut table = Table::with_rules("fn _own(n) => n\nfn make() => fn() => _own(1)");
    table.types("let g = make()\nlet k = 1\nfn f() => k\nk += 1\n:save out");
    table.hears(&["values that they have now", "1 statement"]);
    assert_eq!(table.open("").unwrap().types(":load out\nf()"), "2");
}

#[test]
fn a_script_beneath_the_prompt_rolls_from_its_own_seed_and_yields_to_play() {
    let (mut table, mut other) = (table(), table());
    let script = toadscript::Script::file("page.toad");
    table.write("page.toad", "let roll = d1000000\nroll += 0\nlet hp = 10\nfn f() => 1\nroll");
    table.prompt.load_beneath(&script, 1).unwrap();
    table.types("hp -= 3\nfn f() => 2");
    let shown = table.prompt.load_beneath(&script, 2).unwrap().value_text();
    assert_eq!(table.types("[roll, hp, f()]"), format!("[{shown}, 7, 2]"));
    assert_eq!(table.next_evening().types("roll"), shown);
    assert!(table.write("page.toad", "1 / 0").prompt.load_beneath(&script, 3).is_err());
    assert_eq!(table.types("d1000000"), other.types("d1000000"));
}

#[test]
fn a_redefinition_reaches_callers_at_any_remove() {
    let mut table = table();
    table.types("fn base() => 1\nfn apart() => 7\ntable bonus { 1 => base() + 1 }");
    table.types("fn top() => bonus(1) * 10\nlet old = top\nfn base() => 2");
    assert_eq!(table.types("[top(), old(), apart()]"), "[30, 20, 7]");
    assert!(table.fails("fn base(needed) => needed").contains("needed"));
    table.types("beast \"Cub\" { hp: top() }\nfn base() => 3");
    assert_eq!(table.types("beast(\"Cub\").hp"), "40");
    assert_eq!(table.types(":undo\nbeast(\"Cub\").hp"), "30");
    assert_eq!(table.prompt.campaign().unwrap().matches("\"fn base() => 2\"").count(), 2);
    assert_eq!(table.next_evening().types("[top(), apart()]"), "[30, 7]");
}

#[test]
fn entries_typed_one_by_one_stand_as_in_one_file() {
    let mut table = table();
    table.types(
        "beast \"A\" { hp: 1 }\nbeast \"B\" like \"A\" {}\nbeast \"C\" like \"B\" { hp += 1 }",
    );
    table.types("beast \"A\" { hp: 5 }");
    table.write("more.toad", "use \"rules.toad\"\nbeast \"Used\" {}");
    table.types("use \"more.toad\"\nbeast \"D\" like \"C\" {}\nbeast \"E\" { hp: 2 }");
    let all = "beast.all().map(fn(it) => \"{it.name} {it.hp}\").join(\", \")";
    let listed = "Dire Wolf 10, Used 10, B 5, C 6, A 5, D 6, E 2";
    assert_eq!(table.types(all), listed);
    assert!(table.fails("beast \"F\" {}; beast \"f\" {}").contains("declared twice"));
    assert!(table.fails("beast \"F\" like \"Z\" {}").contains("no beast called"));
    assert!(table.fails("beast \"F\" { hp: 1 / 0 }").contains("zero"));
    assert_eq!(table.types(all), listed);
    assert_eq!(table.next_evening().types(all), listed);
    table.write("last.toad", "use \"rules.toad\"\nbeast \"Last\" {}");
    table.types("fn f() => 1\nuse \"last.toad\"\nfn f() => 2");
    assert_eq!(table.types(all), listed.replace("Used 10", "Used 10, Last 10"));
}

#[test]
fn a_new_entry_is_held_to_the_worlds_and_to_the_rules_of_earlier_entries() {
    for rival in ["pet.find(\"Cat\") != none", "pet.all().any(fn(it) => it.name == \"Cat\")"] {
        let mut table = table();
        let rules = format!("require legs > 0\nrequire not (shy and {rival})");
        let kind = format!("kind pet {{\nlegs: Number = 4\nshy: Bool = false\n{rules}\n}}");
        table.prompt.take(&kind).unwrap();
        table.types("world \"Harsh\" { patch pet { legs -= 2 } }\npet \"Dog\" {}");
        assert!(table.fails("pet \"Hen\" { legs: 2 }").contains("\"Hen\" breaks a rule"));
        table.types("pet \"Mouse\" { shy: true }\nbeast \"Other\" {}");
        assert!(table.fails("pet \"Cat\" {}").contains("\"Mouse\" breaks a rule"));
    }
}

#[test]
fn a_used_files_let_is_worked_out_afresh_for_each_input() {
    let mut table =
        Table::with_rules("option size = 1\nlet twice = size * 2\nworld \"Big\" { set size = 5 }");
    assert_eq!(table.types("let kept = twice\ntwice"), "2");
    assert_eq!(table.types(":world Big\n[kept, twice]"), "[2, 10]");
}

#[test]
fn names_and_keys_work_however_many_came_before() {
    let mut table = table();
    let words = Vec::from_iter((0..5000).map(|n| format!("{{ key_{n}: {n} }}"))).join(", ");
    table.types(&format!("let all = [{words}]\nkind late {{ depth: Number = 3 }}"));
    table.types("let bonus = 2\nfn more(n) => n + bonus\nlet it = { last: late.new() }");
    assert_eq!(table.types("[all[-1].key_4999, more(it.last.depth)]"), "[4999, 5]");
    assert_eq!(table.types("chance(more(d4) > 5)"), "25");
    assert_eq!(table.types("simulate(more(1), 10000).mean"), "3");
}

/// Only what has changed is written anew, which must give the text that writing it all does.
#[test]
fn a_campaign_saved_after_every_input_is_the_one_saved_once() {
    let inputs = [
        "let pack = [wolf, { leader: wolf, cry: \"a\\nb\" }]",
        "pack[1].hp -= 3",
        "len(pack)",
        "let n: Number = 1",
        "let n = 1",
        "fn f() => n",
        "let g = f",
        "fn f() => 2",
        "let gone = 1",
        "fn gone() => 1; let come = 2",
        "n += d6",
        ":undo",
        ":load more.toad",
        "gold = gold",
        "beast \"Cub\" {}",
        ":world Bare",
    ];
    let start = || {
        let mut table = table();
        table.write("more.toad", "let gold = 5");
        table
    };
    let mut always = start();
    for count in 1..=inputs.len() {
        always.types(inputs[count - 1]);
        let mut once = start();
        once.types(&inputs[..count].join("\n"));
        let text = always.prompt.campaign().unwrap();
        assert_eq!(text, once.prompt.campaign().unwrap());
        let json: serde_json::Value = serde_json::from_str(&text).unwrap();
        assert_eq!(text, format!("{json:#}\n"));
    }
}
