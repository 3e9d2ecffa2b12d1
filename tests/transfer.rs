//! `toad import` and `toad export`.

mod common;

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
fn a_table_may_skip_what_its_dice_skip() {
    import("table", "d66,Result\n11-16,a\n21-26,b\n31-66,c\n").succeeds().mentions("roll d66");
    import("table", "d66,Result\n11-15,a\n21-66,b\n").fails(1).complains("16 to 20");
    import("table", "d6,Result\n1-6,a\n9,b\n").fails(1).complains("7 to 8");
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
fn ranges_and_results_make_a_table() {
    import(
        "table",
        "Loot;;\n\nRoll;Find;Value\n01–60;{d6} coins;1,5\n61-99;a gem;\n00;a crown;500\n",
    )
    .succeeds()
    .prints(
        "table sheet roll d100 {\n  \
         1..60  => { find: \"\\{d6} coins\", value: 1.5 }\n  \
         61..99 => { find: \"a gem\", value: none }\n  \
         100    => { find: \"a crown\", value: 500 }\n}\n",
    );
    import("table", "1-3,rain\n4-6,sun\n")
        .succeeds()
        .mentions("roll d6 {\n  1..3 => \"rain\"")
        .quietly();
    import("table", "2-7,rain\n8-12,sun\n").succeeds().mentions("roll 2d6").complains("was chosen");
    import("table", "weight,find\n5,copper\n1,gold\n")
        .succeeds()
        .mentions("weighted {\n  5 => \"copper\"");
}

#[test]
fn a_tables_faults_point_into_the_sheet() {
    import("table", "d6,what\n02-Jan,a\n3-6,b\n")
        .fails(1)
        .complains("row 2, column A (d6), `02-Jan` is a date");
    import("table", "d6,what\n1-3,a\n3-6,b\n").fails(1).complains("sheet.csv:3:1");
    import("table", "d6,what\n1-x,a\n3-6,b\n").fails(1).complains("`1-x` is not a roll");
    import("table", "d3,gp\n1,5\n2,n/a\n3,7\n")
        .succeeds()
        .complains("whole column is read as text");
    import("table", "roll,what\n3-4,a\n5-7,b\n").fails(1).complains("--roll");
}
