//! The designer edits the rule files between two evenings.

use crate::Table;

const RULES: &str = "scale Mood { Calm, Angry }\noption edge = 1\nfn howl() => 1\n\
    kind beast { might: Number = 4, hp: Number = 10, mood: Mood = Calm, scar: Number = 0 }\n\
    beast \"Wolf\" {}\nworld \"Winter\" { set edge = 2 }\n";

fn wounded() -> Table {
    let mut table = Table::with_rules(RULES);
    table.types("let wolf = beast(\"Wolf\") with { hp: 3, mood: Angry, scar: 9 }\nlet gold = 5");
    table
}

#[test]
fn a_value_keeps_its_state_and_follows_the_new_rules() {
    let edited = RULES
        .replace("Calm, Angry", "Angry, Sly, Calm")
        .replace("might: Number = 4", "speed: Number = 1, might: Number = 6");
    let edited = format!("kind plant {{}}\nplant \"Oak\" {{}}\n{edited}");
    let question = "[wolf.hp, wolf.mood == Angry, wolf.might, wolf.speed, wolf.name]";
    let mut table = wounded();
    table.write("rules.toad", &edited);
    assert_eq!(table.next_evening().types(question), "[3, true, 6, 1, \"Wolf\"]");
    assert_eq!(table.types(&format!(":reload\n{question}")), "[3, true, 6, 1, \"Wolf\"]");
    assert_eq!(table.heard(), "");
}

#[test]
fn what_no_longer_fits_is_named_and_comes_back_with_its_rule() {
    for (old, new, cause) in [
        ("\"Wolf\"", "\"Dog\"", "Wolf"),
        ("Angry", "Cross", "Angry"),
        ("hp: Number = 10", "hp: Text = \"\"", "`hp` must be"),
        ("beast", "animal", "no kind called `beast`"),
    ] {
        let mut table = wounded();
        table.types("fn bitten() => wolf.hp");
        let mut second = table.write("rules.toad", &RULES.replace(old, new)).next_evening();
        second.hears(&["`wolf` no longer fits", cause, "declaration of `bitten`"]);
        assert!(second.fails("wolf.hp").contains("`wolf` is set aside"));
        assert!(second.types(":show").contains("wolf  (set aside)"));
        second.types("gold += 1");
        let mut third = second.write("rules.toad", RULES).next_evening();
        assert_eq!(third.types("[bitten(), gold]"), "[3, 6]");
        assert_eq!(third.heard(), "");
    }
}

#[test]
fn a_field_that_is_gone_travels_with_its_entry() {
    let without = RULES.replace(", scar: Number = 0", "");
    let mut second = wounded().write("rules.toad", &without).next_evening();
    second.hears(&["`wolf` has a value for `scar`"]);
    second.types("wolf.hp -= 1");
    let kept = second.prompt.campaign().unwrap();
    second.types(":forget scar");
    assert!(!second.prompt.campaign().unwrap().contains("\"scar\""));
    let mut third = second.write("rules.toad", RULES).open(&kept).unwrap();
    assert_eq!(third.types("[wolf.hp, wolf.scar]"), "[2, 9]");
}

#[test]
fn a_name_that_was_taken_meanwhile_costs_neither_value() {
    let mut second = wounded().write("rules.toad", &RULES.replace("Wolf", "Dog")).next_evening();
    second.types("let wolf = 1");
    let mut third = second.write("rules.toad", RULES).next_evening();
    third.hears(&["`wolf_2`"]);
    assert_eq!(third.types("[wolf, wolf_2.hp]"), "[1, 3]");
}

#[test]
fn only_forget_drops_what_is_set_aside() {
    let mut second = wounded().write("rules.toad", &RULES.replace("Wolf", "Dog")).next_evening();
    assert!(second.fails(":forget gold").contains("Nothing called `gold`"));
    second.types(":forget wolf");
    assert!(!second.prompt.campaign().unwrap().contains("set_aside"));
    second.types(":undo");
    assert!(second.prompt.campaign().unwrap().contains("set_aside"));
}

#[test]
fn a_world_an_option_and_a_file_are_set_aside_too() {
    let mut table = wounded();
    table.write("extra.toad", "fn extra() => 7").types(":load extra\n:world Winter");
    table.prompt.engine().set_option("edge", Some("5")).unwrap();
    table.desk.files.lock().unwrap().retain(|name, _| !name.ends_with("extra.toad"));
    let bare =
        RULES.replace("option edge = 1", "").replace("world \"Winter\" { set edge = 2 }", "");
    let mut second = table.write("rules.toad", &bare).next_evening();
    second.hears(&["`extra.toad` no longer fits", "world \"Winter\"", "option `edge`"]);
    second.write("rules.toad", RULES).write("extra.toad", "fn extra() => 8");
    assert_eq!(second.types(":reload\n[edge, extra(), wolf.hp]"), "[5, 8, 3]");
    assert!(second.types(":world").contains("The world is Winter"));
}

#[test]
fn a_rule_that_a_value_now_breaks_is_named() {
    let strict =
        RULES.replace("scar: Number = 0", "scar: Number = 0, require hp > 5, \"too weak\"");
    let mut second = wounded().write("rules.toad", &strict).next_evening();
    second.hears(&["`wolf`", "too weak"]);
    assert_eq!(second.types("wolf.hp"), "3");
}

#[test]
fn rules_with_an_error_keep_the_campaign_shut() {
    let mut table = wounded();
    let campaign = table.prompt.campaign().unwrap();
    let failure = table.write("rules.toad", &RULES.replace("=> 1", "=> (")).open(&campaign).err();
    assert_eq!(failure.unwrap().diagnostics()[0].file(), Some("rules.toad"));
    table.fails(":reload");
    assert_eq!(table.types("wolf.hp"), "3");
}

#[test]
fn a_loaded_file_does_not_run_again_but_its_edits_count() {
    let file = "print(\"hello\")\nlet base = 10\nlet double = base * 2\nlet luck = d1000000\n\
                let orc = beast(\"Wolf\")\nlet twin = orc\nfn cost() => base + 1\nfn mine() => 1";
    let mut table = Table::with_rules(RULES);
    table.write("party.toad", file).types(":load party\norc.hp = 1\nfn mine() => 2");
    let luck = table.types("luck");
    table.hears(&["hello"]);
    let edited =
        file.replace("10\n", "20\n").replace("(\"Wolf\")", "(\"wolf\")") + "\nlet fresh = base";
    let mut second = table.write("party.toad", &edited).next_evening();
    assert_eq!(second.heard(), "");
    assert_eq!(second.types("luck"), luck);
    assert_eq!(
        second.types("[base, double, cost(), fresh, orc.hp, twin.hp, mine()]"),
        "[20, 40, 21, 20, 1, 10, 2]"
    );
}

#[test]
fn an_edit_neither_rolls_a_let_again_nor_shows_it_what_play_has_changed() {
    for (line, name) in [("let hp = d1000000 + bonus", "hp"), ("let left = gold - bonus", "left")] {
        let file = format!("let bonus = 10\nlet gold = 100\n{line}");
        let mut table = Table::with_rules(RULES);
        table.write("party.toad", &file).types(":load party\ngold -= 40");
        let before = table.types(name);
        let mut second = table.write("party.toad", &file.replace("10\n", "11\n")).next_evening();
        second.hears(&[&format!("`{name}` keeps its value")]);
        assert_eq!([second.types(name), second.types("bonus")], [before, "11".into()]);
    }
}

#[test]
fn a_roll_that_was_added_to_comes_back() {
    let mut table = Table::with_rules(RULES);
    table.types("let damage: Roll = 2d6\ndamage += d4\ndamage *= 1 + 1");
    assert_eq!(table.next_evening().types("odds(damage).max"), "32");
}

#[test]
fn loading_a_file_leaves_earlier_values_their_kinds() {
    let mut table = wounded();
    table.write("more.toad", "fn heal(b: beast) => b.hp + 1");
    assert_eq!(table.types(":load more\n[heal(wolf), wolf.mood == Angry]"), "[4, true]");
}
