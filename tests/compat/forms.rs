//! The part of the Rust API that forms, sliders and sampling in parts are built on.

use std::ops::Range;
use std::sync::Arc;

use serde_json::{from_value, json, to_value};
use toadscript::{
    Catalog, Engine, EntryDraft, Failure, Host, Numeral, Outline, Question, Sample, Script,
    Settings, WorldDraft,
};

struct Bare;

impl Host for Bare {}

fn engine() -> Engine {
    Engine::new(Arc::new(Bare), Settings::default())
}

#[test]
fn scripts_are_edited() -> Result<(), Failure> {
    let text: String = Engine::tidy("a.toad", "kind pet {legs: Number=4}\nlet n=2\nodds(d6+n)")?;
    let entry = json!({
        "kind": "pet", "name": "Newt", "like": null, "doc": "Small.",
        "fields": [["legs", { "code": "3" }]], "builtOn": [],
    });
    let draft: EntryDraft = from_value(entry.clone()).unwrap();
    let text: String = Engine::write_entry(&text, None::<&str>, &draft)?;
    let world = json!({ "name": "W", "doc": "Bare.", "offers": [["pet", "Newt", false]] });
    let world: WorldDraft = from_value(world).unwrap();
    let text: String = engine().write_world("a.toad", &text, None::<&str>, &world)?;

    let Outline { uses, entries, worlds, lets, numerals, value, asked, .. } =
        Engine::outline(&text);
    assert_eq!((uses, lets), (Vec::<String>::new(), vec![String::from("n")]));
    assert_eq!(to_value(&entries[0]).unwrap(), entry);
    assert_eq!(worlds, [(String::from("W"), String::from("Bare."))]);
    let code = |range: Option<Range<usize>>| &text[range.unwrap()];
    assert_eq!([code(value), code(asked)], ["odds(d6 + n)", "d6 + n"]);
    let Numeral { range, value, owner, label, in_dice, .. } = numerals[0].clone();
    assert_eq!((&text[range], value, &*owner, &*label, in_dice), ("3", 3.0, "Newt", "legs", false));
    Ok(())
}

#[test]
fn the_catalog_is_data() -> Result<(), Failure> {
    let text = "scale Size { Small, Big }
        kind pet { size: Size, pals: {pet: Number} = {}, tags: [Text] = [] }
        pet 'Newt' { size: Small }
        option luck = 3
        table mood { 'glad' }
        world 'W' {}";
    let mut engine = engine();
    engine.look_into(Script::unsaved("a.toad", text));
    let catalog: Catalog = engine.catalog()?;
    let size = json!({ "is": "member", "of": ["Small", "Big"] });
    let pet = json!({ "is": "entry", "kind": "pet" });
    let pals = json!({ "is": "record", "key": pet, "item": { "is": "number" } });
    let tags = json!({ "is": "list", "item": { "is": "text" } });
    let fields = json!([
        { "name": "size", "doc": "", "shape": size, "required": true, "default": null },
        { "name": "pals", "doc": "", "shape": pals, "required": false, "default": "{}" },
        { "name": "tags", "doc": "", "shape": tags, "required": false, "default": "[]" },
    ]);
    let entries = json!([{ "name": "Newt", "doc": "", "offered": true, "file": "a.toad" }]);
    let expected = json!({
        "kinds": [
            { "name": "pet", "doc": "", "lineage": ["pet"], "fields": fields, "entries": entries },
        ],
        "options": [{ "name": "luck", "doc": "", "value": "3" }],
        "tables": ["mood"],
        "worlds": ["W"],
    });
    assert_eq!(to_value(catalog).unwrap(), expected);
    Ok(())
}

#[test]
fn samples_are_taken_in_parts() -> Result<(), Failure> {
    let question = Question::new("a", Script::code("n")).for_each("n", "[1, 2]").titled("Luck");
    let (question, mut all) = (question.mean(), Sample::default());
    all.add(engine().sample(&question, 0..Sample::STEP)?);
    let all: Sample = from_value(to_value(&all).unwrap()).unwrap();
    assert!(engine().estimate(&question, &all)?.text().contains("Luck"));
    Ok(())
}
