//! Syntax errors as users see them. Read every change to the snapshots as prose.

mod common;

use common::Folder;

/// Each script, followed by what `toad check` says of it.
fn transcript(scripts: &[&str]) -> String {
    let folder = Folder::new();
    let check = |script: &&str| {
        folder.write("a.toad", script);
        let ran = folder.toad(["check", "a.toad"]);
        assert!(ran.stderr.contains("a.toad"), "no fault in {script}");
        format!("{}\n{script}\n\n{}", "=".repeat(80), ran.stderr)
    };
    scripts.iter().map(check).collect()
}

#[test]
fn brackets_and_texts() {
    let scripts = [
        "fn f() {\n  1 + 2\n\nlet x = 3",
        "fn f(a) {\n  if a {\n    print(1)\n  2\n}\nlet x = 3",
        "max([1, 2)",
        "[1, 2)",
        "max(1, 2))",
        "let a = 1\nlet b = \"oops\nlet c = 3",
        r#""Long Sword”"#,
        "print('Olga's axe')",
        r#""say "hi" there""#,
        r#""a { b""#,
        r#""a {} b""#,
        r#""{3:zz}""#,
        r#""{3:2000}""#,
        r#"use "C:\games\a.toad""#,
        "\"\"\"one\ntwo",
        "fn f()\n{\n  1\n}",
        "fn f() {\n  kind k { hp: Number }\n}",
        "let x = 3 ☃",
        "let a = 1 +* 2\nfn b( => 2\nlet c = a + b()",
    ];
    insta::assert_snapshot!(transcript(&scripts));
}

#[test]
fn numbers_and_dice() {
    let scripts = [
        "2d",
        "3 d 6",
        "let n = 2; n d6",
        "2dn",
        "4d6 kh3",
        "4d6r1",
        "4d6k",
        "4d6zz",
        "d666",
        "10d10>7",
        "4d6!kh3",
        "2-20",
        "69 * 13%",
        "let n = 7; n % 2",
        "1,5",
        "let gold = 1,000",
        ".5",
        "let range = 10ft",
        "99999999999999999999",
        "let x = 3; 1 < x < 5",
    ];
    insta::assert_snapshot!(transcript(&scripts));
}

#[test]
fn habits() {
    let scripts = [
        "true && false",
        "if !true { 1 }",
        "2 ** 8",
        "1 === 1",
        "let hp = 1\nhp++",
        "// it's a remark",
        r#"d6 > 3 ? "hit" : "miss""#,
        "[1].map(x => x + 1)",
        "def double(x):\n  return x * 2",
        "var hp = 3",
        "if true:\n  print(1)\nelse:\n  print(2)",
        "if true then\n  print(1)\nend",
        "if true { 1 } elif false { 2 }",
        "for (let i = 0; i < 3; i++) { }",
        "fn f(x) -> Number { x }",
        r#"print "hello""#,
        r#"output 3d6 named "stat""#,
        "[highest 3 of 4d6]",
        "d{1,1,2}",
        "/r 2d6+3",
        "[[2d6]]",
        "=SUM(1, 2)",
    ];
    insta::assert_snapshot!(transcript(&scripts));
}

#[test]
fn declarations() {
    let scripts = [
        "let x = 1; if x = 1 { 2 }",
        "let mod = 3",
        "let max hp = 3",
        "let x =\nlet y = 2",
        "let a = 1\n  + 2",
        "round(2.5, to = 1)",
        "spell Magic Missile { toll: 3 }",
        r#"spell "Zap" { toll = 3 }"#,
        r#"spell "Zap" { toll: 3 range: 2 }"#,
        "spell \"Zap\" {\n  toll:\n  range: 2\n}",
        r#"spell "Zap" { tags: "fire", "combat" }"#,
        "let xs = [\n  \"a\"\n  \"b\"\n]",
        "kind monster { hp: 10 }",
        r#"scale Heat { "Cold" }"#,
        r#"tabel loot { 1 => "gold" }"#,
        r#"table loot d6 { 1..6 => "gold" }"#,
        "table loot roll d6 {\n  1..5: \"copper\"\n}",
        "table loot roll d6 {\n  1..5 => \"copper\"\n  6+ => \"gold\"\n}",
        r#"world "Grim" { dney spell }"#,
        r#"deny spell "Heal""#,
        "d6 = 3",
    ];
    insta::assert_snapshot!(transcript(&scripts));
}
