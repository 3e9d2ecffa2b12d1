//! Editing a script through forms and sliders, and sampling in parts, as the workbench does.

use std::sync::Arc;

use serde_json::{Value as Json, from_value, json, to_value};
use toadscript::{Engine, Failure, Host, Question, Sample, Script, Settings};

struct NoFiles;

impl Host for NoFiles {}

fn engine() -> Engine {
    Engine::new(Arc::new(NoFiles), Settings::default())
}

const PETS: &str = r#"kind pet {
  ## How many it walks on.
  legs: Number = 4
  says: Text = ""
  tags: [Text] = []
}

# Keep this note.
## A small one.
pet "Newt" {
  legs: 2 + 2  # front and back
  says: "blub"
  tags += ["wet"]
}
pet "Crow" { legs: 2, says: "caw" }
pet "Moth" {}

pet("Newt").legs + d6
"#;

/// The script after a change to the draft of one of its entries.
fn edited(name: &str, change: impl FnOnce(&mut Json)) -> Result<String, Failure> {
    let drafts = Engine::outline(PETS).entries.into_iter().map(|it| to_value(it).unwrap());
    let mut draft = drafts.into_iter().find(|draft| draft["name"] == name).unwrap();
    change(&mut draft);
    Engine::write_entry(PETS, Some(name), &from_value(draft).unwrap())
}

#[test]
fn only_what_a_form_changed_is_rewritten() -> Result<(), Failure> {
    assert_eq!(edited("Newt", |_| {})?, PETS);
    let legs = edited("Newt", |it| it["fields"][0][1] = json!({ "code": "6" }))?;
    assert_eq!(legs, PETS.replace("2 + 2", "6"));
    let doc = edited("Newt", |it| it["doc"] = json!("Damp.\nShy."))?;
    assert_eq!(doc, PETS.replace("## A small one.", "## Damp.\n## Shy."));
    let cleared = edited("Newt", |it| drop(it["fields"].as_array_mut().unwrap().pop()))?;
    assert_eq!(cleared, PETS.replace("  says: \"blub\"\n", ""));
    let first_gone = edited("Crow", |it| drop(it["fields"].as_array_mut().unwrap().remove(0)))?;
    assert_eq!(first_gone, PETS.replace("legs: 2, ", ""));
    let based = edited("Moth", |it| (it["name"], it["like"]) = (json!("Bat"), json!("Crow")))?;
    assert_eq!(based, PETS.replace("\"Moth\"", "\"Bat\" like \"Crow\""));
    Ok(())
}

#[test]
fn what_is_typed_in_a_form_stays_in_its_field() -> Result<(), Failure> {
    let words = "a \"b\" {c} \\ # é\nd";
    let draft =
        json!({ "kind": "pet", "name": "O\"x {1}", "fields": [["says", { "text": words }]] });
    let text = Engine::write_entry(PETS, None, &from_value(draft).unwrap())?;
    assert!(text.ends_with("pet(\"Newt\").legs + d6\n"), "the last line stays last");
    let said = engine().run(&Script::unsaved("a.toad", text + "pet.all()[4].says"))?;
    assert_eq!(said.value::<String>()?, words);

    for code in ["1 }\nprint(2", "1, says: 'x'", "1 # note", "1 +", ""] {
        let refused = edited("Crow", |it| it["fields"][0][1] = json!({ "code": code }));
        assert!(refused.unwrap_err().to_string().contains("In `legs`"), "{code}");
    }
    assert!(edited("Crow", |it| it["name"] = json!(" ")).is_err());
    Ok(())
}

#[test]
fn a_world_offers_what_was_ticked() -> Result<(), Failure> {
    let names = ["Newt", "Crow", "Moth"];
    let worlds = [
        "",
        "world \"W\" { deny pet where legs == 2 }\n",
        "world \"W\" {\n  deny pet  # all\n  allow pet \"Newt\", \"Crow\"\n  patch pet \"Crow\" { legs += 1 }\n}\n",
        "world \"W\" { deny pet \"Moth\", \"Newt\" }\n",
    ];
    for (world, ticks) in worlds.iter().flat_map(|world| (0..8).map(move |ticks| (world, ticks))) {
        let is_ticked = |at: usize| ticks >> at & 1 == 1;
        let offers = Vec::from_iter((0..3).map(|at| json!(["pet", names[at], is_ticked(at)])));
        let draft = from_value(json!({ "name": "W", "offers": offers })).unwrap();
        let (before, replaced) = (format!("{world}{PETS}"), (!world.is_empty()).then_some("W"));
        let text = engine().write_world("a.toad", &before, replaced, &draft)?;
        for kept in ["# all", "patch pet", "where legs", "# Keep this note."] {
            assert_eq!(text.contains(kept), before.contains(kept), "{text}");
        }
        let asking = format!("{text}within \"W\" {{ pet.all().map(fn(it) => it.name) }}");
        let offered: Vec<String> = engine().run(&Script::unsaved("a.toad", asking))?.value()?;
        let wanted = Vec::from_iter((0..3).filter(|&at| is_ticked(at)).map(|at| names[at]));
        assert_eq!(offered, wanted, "{text}");
    }
    Ok(())
}

#[test]
fn the_catalog_needs_no_run() -> Result<(), Failure> {
    let mut engine = engine();
    engine.look_into(Script::unsaved("a.toad", format!("{PETS}option luck = 3\ngiven d6 > 9")));
    let catalog = to_value(engine.catalog()?).unwrap();
    let pet = &catalog["kinds"][0];
    let legs = json!({
        "name": "legs", "doc": "How many it walks on.", "shape": { "is": "number" },
        "required": false, "default": "4",
    });
    assert!(pet["fields"].as_array().unwrap().contains(&legs), "{pet}");
    let newt = json!({ "name": "Newt", "doc": "A small one.", "offered": true, "file": "a.toad" });
    assert_eq!(pet["entries"][0], newt);
    assert_eq!(catalog["options"][0]["value"], "3");
    Ok(())
}

#[test]
fn numerals_are_found_and_named() {
    let text = "let bonus = -2\nfn f(x) => x + 99\nprint(98)\nodds(f(x: 45%) + 4d6kh3 >= bonus)";
    let outline = Engine::outline(text);
    let found = outline.numerals.iter().map(|it| (&text[it.range.clone()], &*it.label, it.in_dice));
    assert_eq!(
        Vec::from_iter(found),
        [
            ("-2", "bonus", false),
            ("45%", "x", false),
            ("4", "?d6kh3", true),
            ("6", "4d?kh3", true),
            ("3", "4d6kh?", true)
        ]
    );
    assert_eq!(&text[outline.asked.unwrap()], "f(x: 45%) + 4d6kh3 >= bonus");
}

#[test]
fn parts_add_up_to_the_whole_simulation() -> Result<(), Failure> {
    let question = Question::new("a", Script::code("let x = d20; given x > 3; x + d6"))
        .beside("b", Script::code("d100"));
    let mut all = Sample::default();
    for trials in [640..1000, 0..32, 32..640] {
        let sent = serde_json::to_string(&engine().sample(&question, trials)?).unwrap();
        all.add(serde_json::from_str(&sent).unwrap());
    }
    let whole = engine().simulate(&question, 1000)?;
    assert_eq!(engine().estimate(&question, &all)?.json(), whole.json());
    assert!(engine().sample(&question, 5..100).is_err());
    assert!(engine().estimate(&question, &Sample::default()).is_err());
    Ok(())
}
