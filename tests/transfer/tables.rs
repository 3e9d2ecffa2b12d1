//! Rollable tables, from sheets and from text without cells.

use crate::common::{Folder, Ran};
use crate::import;

/// Imports a file as a table, and puts the script on one line.
pub fn table(name: &str, file: impl AsRef<[u8]>, flags: &[&str]) -> Ran {
    let mut ran = Folder::new().file(name, file).toad([&["import", "table", name], flags].concat());
    ran.stdout = ran.stdout.split_whitespace().collect::<Vec<_>>().join(" ").replace('"', "'");
    ran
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

#[test]
fn a_table_may_skip_what_its_dice_skip() {
    import("table", "d66,Result\n11-16,a\n21-26,b\n31-66,c\n").succeeds().mentions("roll d66");
    import("table", "d66,Result\n11-15,a\n21-66,b\n").fails(1).complains("16 to 20");
    import("table", "d6,Result\n1-6,a\n9,b\n").fails(1).complains("7 to 8");
}

#[test]
fn the_right_column_decides_the_chances() {
    for (sheet, script) in [
        ("Weight,Result\n0.5,a\n0.5,b\n2,c\n", "weighted { 0.5 => 'a' 0.5 => 'b' 2 => 'c' }"),
        ("Result;Weight\na;0,5\nb;1,5\n", "weighted { 0.5 => 'a' 1.5 => 'b' }"),
        ("Result,Probability\na,1/2\nb,25%\nc,1 in 4\n", "weighted { 2 => 'a' 1 => 'b' 1 => 'c' }"),
        ("Low,High,Result\n1,1,a\n2,6,b\n", "roll d6 { 1 => 'a' 2..6 => 'b' }"),
        ("Result,Chance\na,01-40\nb,41-00\n", "roll d100 { 1..40 => 'a' 41..100 => 'b' }"),
        ("Roll d6 + d8,Beast\n7 or less,a\n8+,b\n", "roll d6 + d8 { ..7 => 'a' 8.. => 'b' }"),
        ("2d6,Outcome\n7+,a\n6-,b\n", "roll 2d6 { 7.. => 'a' ..6 => 'b' }"),
        ("d100,x\n00-49,a\n50-99,b\n", "roll d100 - 1 { 0..49 => 'a' 50..99 => 'b' }"),
        ("d10,x\n1-9,a\n0,b\n", "roll d10 { 1..9 => 'a' 10 => 'b' }"),
        ("d2,Range\n1,20/60\n2,30/120\n", "roll d2 { 1 => '20/60' 2 => '30/120' }"),
        ("d4,x,d4,x\n1,a,3,c\n2,b,4,d\n", "roll d4 { 1 => 'a' 2 => 'b' 3 => 'c' 4 => 'd' }"),
        ("d2,Wood,Other\n1-2,a,b\n", "roll d2 { 1..2 => { wood: 'a', other: 'b' } }"),
    ] {
        table("t.csv", sheet, &[]).prints(&format!("table t {script}")).quietly();
    }
    table("t.csv", "ID,Min,Max,Weight\n1,1,6,5\n2,1,2,3\n", &[])
        .mentions("weighted { 5 => { id: 1, min: 1, max: 6 } 3 =>")
        .complains("taken from column D (Weight)");
}

#[test]
fn tables_that_share_a_sheet_are_kept_apart() {
    let script = "table pets roll d2 { 1..2 => 'a' } table foes roll d3 { 1..3 => 'b' }";
    for sheet in ["d2,Pets,,d3,Foes\n1-2,a,,1-3,b\n", "Pets\nd2,x\n1-2,a\n\nFoes\nd3,x\n1-3,b\n"] {
        table("t.csv", sheet, &[]).prints(script).quietly();
    }
    table("t.txt", "d2 Pets\n1 a\n2 b\nd3 Foes\n1 c\n2-3 d\n", &[]).prints(
        "table pets roll d2 { 1 => 'a' 2 => 'b' } table foes roll d3 { 1 => 'c' 2..3 => 'd' }",
    );
}

#[test]
fn nothing_is_dropped_or_guessed_in_silence() {
    for (sheet, status, said) in [
        ("Total,Outcome\nbelow 1,a\n1-6,b\n", 1, "row 2, column A (Total), `below 1`"),
        ("0.5,a\n1,b\n2,c\n", 1, "row 1, column A, `0.5`"),
        ("d6,x\none,a\ntwo,b\n", 1, "`one` is not a roll"),
        ("<tr><td>1</td></tr>", 1, "cannot be imported"),
        ("x,Weight\na,1\nb,2\nTotal,3\n", 0, "looks like a total"),
        ("d2,x\n1,a\n2,\n", 0, "Row 3 has no result"),
        ("d6/d8,x\n1-8,a\n", 1, "more than one roll"),
        ("Chance,x\n50%,a\n0.5,b\n", 1, "some are decimals"),
        ("2d6 + CHA,x\n2-12,a\n", 0, "only `2d6` is rolled"),
        ("Chance,x\n50%,a\n20%,b\n", 0, "add up to 70%"),
        ("d2,x\n1-2,a\nSee page 9\n", 0, "`See page 9`, is taken for a note"),
        ("d2,x\n1-2,a\n3,b\n", 0, "cannot roll row 3"),
        ("Name,Colour\nRat,grey\n", 0, "equally likely"),
        ("Pet\nnewt\n", 0, "`Pet`, is read as a result"),
    ] {
        let ran = table("t.csv", sheet, &[]).complains(said);
        drop(if status == 0 { ran.succeeds() } else { ran.fails(status) });
    }
}

#[test]
fn the_whole_of_a_given_roll_counts() {
    let sheet = "d6,Mood\n..3,sour\n4+,sweet\n";
    table("t.csv", sheet, &["--roll", "2d6 - level"]).fails(1).complains("level");
    table("t.csv", sheet, &["--roll", "2d20 adv"]).fails(1);
    table("t.csv", sheet, &["--roll", "d6+d4-1"]).mentions("roll d6 + d4 - 1 {");
}

#[test]
fn a_table_may_be_pasted_from_a_book() {
    let page = "Wild Magic\nd8 Effect\n1–2 All within\n10 feet glow.\n3. Rain, 2\n4 - Snow\n5\nHail\n6-8 2 wolves\n";
    table("t.txt", page, &[])
        .prints("table t roll d8 { 1..2 => 'All within 10 feet glow.' 3 => 'Rain, 2' 4 => 'Snow' 5 => 'Hail' 6..8 => '2 wolves' }")
        .complains("line 4");
    for (name, list) in [("t.md", "1. a\n2-3. b\n4. c\n"), ("t.txt", "- 1: a\n- 2-3: b\n- 4: c\n")]
    {
        table(name, list, &[])
            .prints("table t roll d4 { 1 => 'a' 2..3 => 'b' 4 => 'c' }")
            .quietly();
    }
}

#[test]
fn a_plain_list_is_an_even_table() {
    table("t.txt", "Inns\nThe Boar\n", &[]).succeeds().complains("`Inns`, is read as a result");
    table("t.txt", "Wat, Hob, Agnes\n", &[])
        .prints("table t { 'Wat' 'Hob' 'Agnes' }")
        .complains("3 results");
    for list in ["Names:\nAgnes\nWat, the elder\n", "Names:\n- Agnes\n- Wat, the elder\n"] {
        table("t.txt", list, &[]).prints("table t { 'Agnes' 'Wat, the elder' }").quietly();
    }
    table("t.txt", "2 wolves\n3 bears\n10 rats\n", &[])
        .mentions("'3 bears'")
        .complains("do not count up");
    table("t.txt", "a\nb\nc\n", &["--roll", "2d2"])
        .prints("table t roll 2d2 { 2 => 'a' 3 => 'b' 4 => 'c' }");
    table("t.txt", "a\nb\nc\n", &["--roll", "d6"]).fails(1).complains("each of the 3 results");
}

#[test]
fn dice_in_results_roll_on_request() {
    let sheet = "d2;Find;Count\n1;2d6+1 wolves {x};d6\n2;1d4 × 1,000 gp;3\n";
    table("t.csv", sheet, &[]).mentions(r"{ find: '2d6+1 wolves \{x}', count: 'd6' }");
    table("t.csv", sheet, &["--inline-dice"]).mentions(
        r"{ find: '{2d6 + 1} wolves \{x}', count: d6 } 2 => { find: '{1d4 * 1000} gp', count: 3 }",
    );
}

#[test]
fn a_wrapped_line_may_start_with_a_number() {
    let loot = "table t roll d6 { 1..2 => 'A purse with 10 coins' 3..6 => 'A comb of 4 teeth' }";
    let rows = "1-2 A purse with\n10 coins\n3-6 A comb of\n4 teeth\n";
    for heading in ["Loot\nd6 Item\n", "d6 Loot:\n"] {
        table("t.txt", format!("{heading}{rows}"), &[])
            .prints(loot)
            .complains("part of the result");
    }
    table("t.txt", rows, &["--roll", "d6"]).prints(loot);
    let page = "2d6 Mood\n2 or less Attacks\n3–5 Hostile to\n4 or fewer.\n6–11 Half-\nhearted\n12 or more Kind\n47\n";
    table("t.txt", page, &[])
        .prints("table t roll 2d6 { ..2 => 'Attacks' 3..5 => 'Hostile to 4 or fewer.' 6..11 => 'Half-hearted' 12.. => 'Kind 47' }")
        .complains("line 4, 6 and 8");
    table("t.txt", "d6 Loot\n1-2 Rope\n4-6 Comb\n", &[]).fails(1);
}

#[test]
fn a_weight_or_a_range_may_be_no_chance() {
    let gear = "Item,Weight,Cost\nRope,10,1\nPlate,65,1500\n";
    table("t.csv", gear, &[]).mentions("weighted").complains("--roll even");
    table("t.csv", gear, &["--ignore", "Weight"]).complains("--roll even");
    table("t.csv", gear, &["--roll", "even"])
        .prints("table t { { item: 'Rope', weight: 10, cost: 1 } { item: 'Plate', weight: 65, cost: 1500 } }")
        .quietly();
    table("t.csv", "Spell,Range,Damage\nSpark,1,d4\nBolt,2,d6\n", &[])
        .succeeds()
        .complains("taken from column B (Range)");
}

#[test]
fn a_sentence_above_a_table_is_its_text() {
    table("t.txt", "Moods\nRoll when the party\nmeets someone.\nd2 Mood\n1 a\n2 b\n", &[])
        .prints("## Roll when the party ## meets someone. table t roll d2 { 1 => 'a' 2 => 'b' }")
        .quietly();
}

#[test]
fn a_dash_for_a_roll_leaves_the_row_out() {
    let sheet = "Foe,Hills,Swamp\nWolf,1-2,-\nBear,3,–\nElk,4,-\nNewt,-,1-4\nOgre,5-6,5-6\n";
    table("t.csv", sheet, &["--ignore", "Hills"])
        .prints("table t roll d6 { 1..4 => 'Newt' 5..6 => 'Ogre' }")
        .complains("row 2, 3 and 4");
}

#[test]
fn a_heading_may_name_its_dice_in_another_language() {
    table("t.csv", "W6,Ereignis\n1-3,Dieb\n4-6,Feuer\n", &["--roll", "d6"])
        .prints("table t roll d6 { 1..3 => 'Dieb' 4..6 => 'Feuer' }")
        .quietly();
}
