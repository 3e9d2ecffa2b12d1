//! `toad import` and `toad export`.

mod archives;
#[path = "../common/mod.rs"]
mod common;
mod formats;
mod tables;
mod workbooks;

use common::{Folder, Ran};

const CLEAN: &str = "name,formula,cost,tags\nÉscrime,RRM3,12.5,\"duel, sport\"\nMaps,KKI3,25,\n";
const SCRIPT: &str = "use \"skills.toad\"\n\n\
    skill \"Éscrime\" { formula: RRM3, cost: 12.5, tags: [\"duel\", \"sport\"] }\n\
    skill \"Maps\" { formula: KKI3, cost: 25 }\n";

const SKILLS: &str = r#"
letter K = fn(c) => 1; letter I = K; letter R = K; letter M = K; letter V = K
kind skill { formula: Formula, cost: Number = 30, tags: [Text] = [], require cost >= 0 }
kind talent { bonus: Fn? }
"#;

const KINDS: &str = r#"
letter A = fn(c) => 1
letter B = fn(c) => 2
scale Size { Small, VeryLarge }
kind place { note: Text = "" }
place "Maps, Old" {}
place "Fen" {}
kind thing {
  weight: Number = 1
  price: Number = weight * 3
  label: Text = "plain"
  motto: Text?
  magic: Bool = false
  damage: Roll = 0
  score: Formula?
  size: Size = Small
  found: [place] = []
  part_of: thing?
  stock: {place: Number} = {}
  words: [Text] = ["new"]
  extra: Any = none
  heavy = weight > 10
}
kind relic like thing { curse: Text = "" }
"#;

fn import(kind: &str, sheet: impl AsRef<[u8]>) -> Ran {
    let folder = Folder::new().file("sheet.csv", sheet).file("skills.toad", SKILLS);
    folder.toad(["import", kind, "sheet.csv", "--use", "skills.toad"])
}

fn import_things(sheet: &str) -> Ran {
    let folder = Folder::new().file("kinds.toad", KINDS).file("sheet.csv", sheet);
    folder.toad(["import", "thing", "sheet.csv", "--use", "kinds.toad"])
}

#[test]
fn files_as_people_save_them_read_as_the_clean_one() {
    let utf16: Vec<u8> =
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin = "My skills;;\r\n;;\r\nName; Formula ;COST (points);Tags\r\nÉscrime;rrm3;12,5;duel, sport\r\n;;\r\nMaps;KKI3;25,00;\r\n";
    let sheets: [Vec<u8>; 6] = [
        CLEAN.into(),
        utf16,
        latin.chars().map(|c| c as u8).collect(),
        "\n\tSkill\tformula\t\tcost\ttags\n\tÉscrime\tRRM3\t\t12.5\tduel; sport\n\tMaps\tKKI3\t\t25\t–".into(),
        "sep=,\nname, formula, cost, tags,\nÉscrime, RRM3, \"12,5\", \"duel, sport\",\nMaps, KKI3, 25\n".into(),
        "| name | formula | cost | tags |\n|---|---|---|---|\n| Éscrime | RRM3 | 12.5 | duel, sport |\n| Maps | KKI3 | 25 | |".into(),
    ];
    for sheet in sheets {
        let is_unicode = !sheet.starts_with(b"My skills");
        let ran = import("skill", sheet).succeeds().prints(SCRIPT);
        drop(if is_unicode { ran.quietly() } else { ran.complains("--encoding") });
    }
}

#[test]
fn cells_are_read_by_type() {
    import_things(
        "name,weight,magic,damage,score,size,found,part of,stock,extra\n\
         Rod,56%,Yes,2D4+weight,(a+b)/2,very large,\"maps, old, FEN\",orb,\"Maps, Old: 1,5, Fen: 2\",1/2/3/4\n\
         Orb,1/3,no,−2,none,,,,,=SUM(A1)\n",
    )
    .succeeds()
    .mentions(
        "  weight: 56%\n  magic: true\n  damage: 2d4 + weight\n  score: (A + B) / 2\n  size: VeryLarge\n  \
         found: [\"Maps, Old\", \"Fen\"]\n  part_of: \"Orb\"\n  stock: { \"Maps, Old\": 1.5, Fen: 2 }\n  extra: 1/2/3/4\n",
    )
    .mentions("{ weight: 1 / 3, magic: false, damage: -2, score: none, extra: \"=SUM(A1)\" }");
}

#[test]
fn every_bad_cell_is_named() {
    let sheet = "Title\n\nname,formula,cost\n\"Two\nlines\",RRI3,lots\nDiving,VVQ3,\"1,250\"\ndiving,,1\nRich,KI2,-1\nOdd,KI2,1,2\n";
    import("skill", sheet)
        .fails(1)
        .prints("")
        .complains("row 4, column C (cost), `lots` is not a number")
        .complains("sheet.csv:5:13")
        .complains("row 5, column B (formula), `VVQ3` has `Q`")
        .complains("row 5, column C (cost), `1,250` can be read in two ways")
        .complains("`diving` is the name of row 5 too")
        .complains("row 6, column B (formula) is empty")
        .complains("In row 7, the skill \"Rich\" breaks a rule")
        .complains("row 8, column D, `2` stands under no heading");
}

#[test]
fn one_slip_is_one_error() {
    let only_error = |sheet: &str| {
        let ran = import_things(sheet).fails(1);
        assert_eq!(ran.stderr.matches("error:").count(), 1, "{ran}");
        ran
    };
    only_error("name,found\nA,Moor\nB,Fen\nC,Moor\nD,Moor\n")
        .complains("row 2")
        .complains("rows 4 and 5");
    only_error("nmae,found\nA,Fen\n").complains("Did you mean `name`?");
    only_error("name,damage\nA,2-20\n").complains("`2d10`").omits("2..20");
}

#[test]
fn a_list_may_have_its_heading_in_the_singular() {
    import("skill", CLEAN.replace("tags", "Tag")).succeeds().prints(SCRIPT);
}

#[test]
fn faults_of_the_whole_sheet_name_their_cause() {
    for (sheet, cause) in [
        ("", "no header row"),
        ("Juggling,RRI3\n", "no header row"),
        ("name,formula\n", "no entries"),
        ("name,cost\nA,1\n", "no column for `formula`"),
        ("name,formula,cots\nA,KI2,1\n", "Did you mean `cost`?"),
        ("name,formula,cost,Cost\nA,KI2,1,2\n", "repeats column C"),
        ("name,formula\n\"A,KI2\nB,KI2\n", "never closed"),
        ("name,formula\n#REF!,KI2\n", "a spreadsheet's error"),
        ("name,formula\nA,KI2\nname,formula,cost\nB,KI2,1\n", "different headers"),
        (&format!("name,formula{}", ",x".repeat(499)), "limit of 500 columns"),
        ("PK\x03\x04", "CSV"),
    ] {
        import("skill", sheet).fails(1).complains(cause);
    }
}

#[test]
fn flags_settle_what_a_sheet_leaves_open() {
    let folder = Folder::new().file("a.csv", "name;formula;cost;notes\nA;KI2;1.250;mine\n");
    let line = ["import", "skill", "a.csv", "--ignore", "Notes", "--decimal"];
    folder.toad(line.into_iter().chain(["comma"])).succeeds().mentions("cost: 1250 }");
    folder.toad(line.into_iter().chain(["point"])).succeeds().mentions("cost: 1.25 }");
}

#[test]
fn imported_text_never_becomes_code() {
    for code in ["print(1)", "(print(1))d6", "2d(print(1))", "d6 # }", "d6 } ; print(1)", "fail"] {
        import_things(&format!("name,damage\nRod,{code}\n"))
            .fails(1)
            .complains("is not a number or dice");
    }
    import("talent", "name,bonus\nA,fn(c) => 1\n").fails(1).complains("cannot hold code");
    import_things("name,extra,doc\n\"\"\"}{d6}\\\",[print(1)],\"a\nprint(1)\"\n")
        .succeeds()
        .mentions("## a\n## print(1)\nthing \"\\\"}\\{d6}\\\\\" { extra: \"[print(1)]\" }");
}

/// Exports a kind, imports the sheet with `base` loaded, and compares the entries.
fn assert_round_trip(folder: &Folder, kind: &str, source: &str, base: &str) {
    folder.toad(["export", kind, "--use", source, "-o", "out.csv", "--replace"]).succeeds();
    folder
        .toad(["import", kind, "out.csv", "--use", base, "-o", "back.toad", "--replace"])
        .succeeds();
    let list = |file| folder.toad(["list", kind, "--use", file, "--json"]).succeeds().json();
    assert_eq!(list("back.toad"), list(source), "{kind}");
}

#[test]
fn export_then_import_gives_the_same_entries() {
    let things = r#"use "kinds.toad"
## First line, with "quotes".
##
## - a list
thing "=1+1" { weight: 1/3, label: "", motto: "none", magic: true, damage: -1 + 2d4, score: AB2 + 1 }
thing "'@home" { weight: 1.125, label: " padded ", motto: "\"Hi\"", size: VeryLarge, words: [] }
thing "Rod" { price: -2.5, found: ["Maps, Old", "Fen"], part_of: "=1+1", stock: { "Maps, Old": 2 } }
relic "Orb" { curse: "-1; a\nb\t{"\{"}", words: ["a, b", "c; d", ""], extra: [Small, "x", { a: none }] }
thing "Twelve" { extra: "12", label: "-", words: ["-"] }
thing "Small" { extra: Small }
"#;
    let folder = Folder::new().file("kinds.toad", KINDS).file("things.toad", things);
    assert_round_trip(&folder, "thing", "things.toad", "kinds.toad");
    let sheet = folder.read("out.csv");
    assert!(
        sheet.starts_with("\u{feff}name,kind,weight,") && sheet.contains("\n'=1+1,thing,1/3,,"),
        "{sheet}"
    );
    assert_eq!(folder.read("back.toad").matches("price").count(), 1, "a formula stays a formula");
}

#[test]
fn awkward_references_and_counted_dice_make_the_round_trip() {
    let things = r#"use "kinds.toad"
thing "None" { damage: (weight * 3)d6 }
thing "-" { part_of: "None", damage: 2d(weight)kh(weight) }
thing "Rod" { part_of: "-" }"#;
    let folder = Folder::new().file("kinds.toad", KINDS).file("things.toad", things);
    assert_round_trip(&folder, "thing", "things.toad", "kinds.toad");
    import_things("name,damage\nA,(print(1))d6\n").fails(1).complains("not a number or dice");
}

#[test]
fn a_librarys_entries_make_the_round_trip_with_their_code() {
    for kind in ["spell", "talent"] {
        assert_round_trip(&Folder::new(), kind, "toad", "toad");
    }
}

#[test]
fn no_file_is_written_over_unasked() {
    let folder = Folder::new().file("a.csv", CLEAN).file("a.toad", "# mine");
    folder.toad(["import", "skill", "a.csv", "-o", "a.toad"]).fails(1).complains("--replace");
    folder.toad(["export", "skill", "-o", "a.csv"]).fails(1).complains("--replace");
    folder.toad(["export", "skill", "-o", "a.toad", "--replace"]).fails(2);
    assert_eq!((folder.read("a.csv"), folder.read("a.toad")), (CLEAN.into(), "# mine".into()));
}

#[test]
fn a_script_written_to_another_folder_still_finds_its_kinds() {
    let folder =
        Folder::new().file("kinds.toad", KINDS).file("a.csv", "name\nRod\n").file("out/keep", "");
    folder.toad(["import", "thing", "a.csv", "--use", "kinds.toad", "-o", "out/a.toad"]).succeeds();
    folder.toad(["run", "thing(\"Rod\").price", "--use", "out/a.toad"]).succeeds().prints("3\n");
}

#[test]
fn replace_spares_the_sheet_and_every_script_that_is_read() {
    let folder = Folder::new()
        .file("a.csv", "name\nRod\n")
        .file("kinds.toad", KINDS)
        .file("top.toad", "use \"kinds.toad\"");
    for target in ["a.csv", "./top.toad", "kinds.toad"] {
        let line = ["import", "thing", "a.csv", "--use", "top.toad", "-o", target, "--replace"];
        folder.toad(line).fails(1).complains("a file that this command reads");
    }
    assert_eq!(
        (folder.read("a.csv"), folder.read("kinds.toad")),
        ("name\nRod\n".into(), KINDS.into())
    );
}

#[test]
fn slashes_dates_and_ranges_never_become_arithmetic() {
    for cell in ["1d8/1d10", "10/30", "1/6/2026", "2026-01-06", "2 – 8"] {
        import_things(&format!("name,damage\nRod,{cell}\n"))
            .fails(1)
            .complains("is not a number or dice");
    }
    import_things("name,weight\nRod,10/30\n").fails(1).complains("is not a number");
    import_things("name,extra,damage\nRod,10/30,2d6/2\n")
        .mentions("damage: 2d6 / 2, extra: \"10/30\"")
        .quietly();
    import_things("name,extra\nRod,2/5\n").mentions("extra: 2 / 5").complains("read as a fraction");
}

#[test]
fn a_list_holds_together_inside_brackets_and_quotes() {
    import_things("name\twords\nRod\tV, M (a bell; a wire), \"so, so\"\n")
        .mentions(r#"["V", "M (a bell; a wire)", "so, so"]"#);
}

#[test]
fn what_is_not_content_is_refused_or_named() {
    for shown in ["#ERROR!", "#SPILL!", "#BEZUG!", "Err:502", "#####"] {
        import_things(&format!("name,label\nRod,{shown}\n"))
            .fails(1)
            .complains("a spreadsheet's error");
    }
    import_things("|name|label|\n|:-|-|\n\n|Rod|#1|\n").mentions("label: \"#1\"").omits(":-");
    import_things("name,weight,label\nWands\nA,1,a\nB,2,b\n")
        .succeeds()
        .complains("an entry: `Wands`");
    import_things("Club,d4\nname,damage\nAxe,d6\n")
        .succeeds()
        .complains("Row 1, `Club, d4`, stands above");
}

#[test]
fn a_sheet_that_fits_no_kind_can_bring_its_own() {
    let sheet = "My gear\nWeapon,Cost (gp),Damage,Range,Heavy?,if,Description\nClub,1,d4,20/60,no,a,Oak.\nAxe,—,2,5,yes,,\n";
    let folder = Folder::new().file("a.csv", sheet);
    folder.toad(["import", "gadget", "a.csv"]).fails(1).complains("--new-kind");
    folder.toad(["import", "weapon", "a.csv", "--new-kind", "-o", "a.toad"]).succeeds();
    let kind = "kind weapon {\n  cost_gp: Number?\n  damage: Roll\n  range: Text\n  heavy: Bool\n  if: Text = \"\"\n}\n";
    assert!(folder.read("a.toad").starts_with(kind), "{}", folder.read("a.toad"));
    let code = "weapon.all().map(fn(w) => [w.name, w.doc, w.cost_gp, w.range, w.heavy])";
    let read = folder.toad(["run", code, "--use", "a.toad", "--json"]).succeeds().json();
    assert_eq!(
        read["value"],
        serde_json::json!([["Club", "Oak.", 1, "20/60", false], ["Axe", "", null, "5", true]])
    );
}

#[test]
fn a_sheet_of_entries_may_have_any_name_but_a_script_is_no_table() {
    let folder = Folder::new().file("a.csv", CLEAN).file("b.toad", CLEAN);
    let expected = folder.toad(["import", "skill", "a.csv"]).succeeds().stdout;
    folder.toad(["import", "skill", "b.toad"]).prints(&expected);
    folder.toad(["import", "table", "b.toad"]).fails(1).complains("cannot be imported");
}
