//! How files see each other's names, entries and worlds.

mod common;

use common::Folder;

const KINDS: &str = "kind spell { cost: Number = 1 }\nspell \"Zap\" { cost: 2 }\nspell \"Mend\" {}";

fn value(files: &[(&str, &str)], args: &[&str]) -> String {
    let folder = files.iter().fold(Folder::new(), |folder, (name, text)| folder.file(name, text));
    folder.toad([&["run", "main.toad"], args].concat()).succeeds().quietly().stdout.trim().into()
}

#[test]
fn a_later_use_shadows_an_earlier_one_without_changing_its_meaning() {
    let files = [
        ("a.toad", "fn who() => \"a\"\nfn asks() => who()"),
        ("b.toad", "fn who() => \"b\""),
        ("main.toad", "use \"a.toad\"\nuse \"b.toad\"\nwho() + asks()"),
    ];
    assert_eq!(value(&files, &[]), "ba");
}

#[test]
fn an_alias_holds_kinds_members_letters_and_options() {
    let library = "scale Heat { Cold, Hot }\nletter A = fn(c) => c.a\noption rate = 1\nkind gem {}";
    let main = "use \"g.toad\" as g\ng.gem \"Opal\" {}\nworld \"W\" { set g.rate = 5 }\n\
        fn named(x: g.gem) => x.name\ntable t { g.Cold => 1, g.Heat.Hot => 2 }\n\
        [named(\"opal\"), t(g.Hot), g.AA2({ a: 3 }), within \"W\" { g.rate }]";
    assert_eq!(value(&[("g.toad", library), ("main.toad", main)], &[]), r#"["Opal", 2, 3, 5]"#);
}

#[test]
fn a_replacement_keeps_its_place_and_may_be_like_the_original() {
    let main = "use \"k.toad\"\nspell \"zap\" like \"Zap\" { cost *= 10 }\n\
        spell.all().map(fn(s) => s.cost)";
    assert_eq!(value(&[("k.toad", KINDS), ("main.toad", main)], &[]), "[20, 1]");
}

#[test]
fn a_file_that_uses_two_rivals_settles_them() {
    let rival = "use \"k.toad\"\nspell \"Frost\" {}";
    let main = "use \"a.toad\"\nuse \"b.toad\"\nspell \"Frost\" { cost: 7 }\nspell(\"Frost\").cost";
    let files = [("k.toad", KINDS), ("a.toad", rival), ("b.toad", rival), ("main.toad", main)];
    assert_eq!(value(&files, &[]), "7");
}

#[test]
fn an_extended_field_is_a_bare_name_only_where_its_file_is_used() {
    let files = [
        ("k.toad", KINDS),
        ("a.toad", "use \"k.toad\"\nlet price = 40\nspell \"Frost\" { cost: price }"),
        ("main.toad", "use \"a.toad\"\nextend spell { price = cost + 1 }\nspell(\"Frost\").price"),
    ];
    assert_eq!(value(&files, &[]), "41");
}

#[test]
fn a_world_file_may_use_the_script_that_it_is_for() {
    let main = format!("{KINDS}\nspell(\"Zap\").cost");
    let world = "use \"main.toad\"\nworld \"W\" { patch spell { cost += 1 } }";
    assert_eq!(value(&[("main.toad", &main), ("w.toad", world)], &["--world", "w.toad"]), "3");
}

#[test]
fn the_command_line_beats_a_world_and_needs_no_quotes_for_a_text() {
    let main = "option mood = \"calm\"\noption rate = 1\nworld \"W\" { set rate = 2 }\n\
        within \"W\" { \"{mood} {rate}\" }";
    let args = ["--set", "mood=very grim", "--set", "rate=1 + 2"];
    assert_eq!(value(&[("main.toad", main)], &args), "very grim 3");
}

#[test]
fn a_let_is_computed_once_even_if_needed_before_its_line() {
    let main =
        "fn early() => luck\nlet before = rigged [] { early() }\nlet luck = d6\n[before, luck]";
    assert_eq!(value(&[("main.toad", main)], &["--dice", "4"]), "[4, 4]");
}

#[test]
fn a_let_is_computed_in_the_world_of_the_command_line() {
    let main = "option rate = 1\nworld \"W\" { set rate = 2 }\nfn read() => fixed\n\
        let seen = within \"W\" { read() }\nlet fixed = rate\nseen";
    assert_eq!(value(&[("main.toad", main)], &[]), "1");
}

#[test]
fn a_let_may_take_the_name_of_the_function_that_it_calls() {
    let files = [
        ("a.toad", "fn score(x) => x * 2"),
        (
            "main.toad",
            "use \"a.toad\"\nfn best() => score(4)\nlet score = best()\nscore + score(1)",
        ),
    ];
    assert_eq!(value(&files, &[]), "10");
}

#[test]
fn an_extend_field_stands_beside_a_library_field_of_its_name() {
    let script = "use toad\nextend character { mus: Text = \"mine\", _traits = 5 }\n\
        character \"Al\" { mus: \"own\" }\nlet al = character(\"Al\")\n\
        [al.mus, (al with { mus: \"new\" }).mus, character(\"Baaz\").mus, al._traits, M(al), al.max_vit]";
    let ran = Folder::new().file("a.toad", script).toad(["a.toad"]).succeeds();
    ran.prints("[\"own\", \"new\", \"mine\", 5, 50, 50]\n").complains("has a field `mus` here too");
}
