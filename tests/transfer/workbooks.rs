//! `.xlsx` and `.ods` files.

use std::sync::Arc;

use toadscript::{Engine, Host, Import, Settings, Workbook};

use crate::archives::{ods, xlsx};
use crate::tables::table;
use crate::{SCRIPT, import};

/// Rows of Excel's from lines of cells between bars. A cell that starts with `<` is XML already.
fn rows(lines: &str) -> String {
    let cell = |text: &str| match text.parse::<f64>() {
        _ if text.starts_with('<') => text.into(),
        Ok(_) => format!("<c><v>{text}</v></c>"),
        Err(_) => format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#),
    };
    lines
        .lines()
        .map(|line| format!("<row>{}</row>", line.split('|').map(cell).collect::<String>()))
        .collect()
}

fn ods_text(text: &str, more: &str) -> String {
    format!(
        r#"<table:table-cell office:value-type="string" {more}><text:p>{text}</text:p></table:table-cell>"#
    )
}

fn ods_row(cells: &str, times: u32) -> String {
    let padding = r#"<table:table-cell table:number-columns-repeated="16000"/>"#;
    format!(
        r#"<table:table-row table:number-rows-repeated="{times}">{cells}{padding}</table:table-row>"#
    )
}

#[test]
fn the_tab_that_fits_is_read_and_the_others_are_named() {
    let skills = rows("name|formula|cost|tags\nÉscrime|RRM3|12.5|duel, sport\nMaps|KKI3|25");
    let book = xlsx(&[("Notes", &rows("Hello")), ("Skills", &skills)]);
    import("skill", book).prints(SCRIPT).complains("leaves out 1 (Notes)");
    import("skill", xlsx(&[("New", &skills), ("Old", &skills)])).fails(1).complains("--sheet");
}

#[test]
fn cells_read_as_excel_shows_them() {
    let loot = rows(
        "Chance|Value\n<c s=\"1\"><v>0.25</v></c>|1.125\n<c s=\"1\"><v>0.75</v></c>|0.30000000000000004",
    );
    table("t.xlsx", xlsx(&[("A", &loot)]), &[])
        .prints("table t weighted { 25% => 1.125 75% => 0.3 }")
        .quietly();
    let merged = rows("d3|x\n1|a\n2\n3|<c t=\"str\"><f>Z1</f><v></v></c>")
        + r#"</sheetData><mergeCells><mergeCell ref="B2:B3"/></mergeCells>"#;
    table("t.xlsx", xlsx(&[("A", &merged)]), &[])
        .prints("table t roll d3 { 1 => 'a' 2 => 'a' 3 => '' }");
    let faulty = rows(
        "d6|x\n<c s=\"2\"><v>46025</v></c>|a\n4|<c><f>1+1</f></c>\n5+|<c t=\"e\"><v>#REF!</v></c>",
    );
    table("t.xlsx", xlsx(&[("A", &faulty)]), &[])
        .fails(1)
        .complains("row 2, column A (d6), `2026-01-03` is a date")
        .complains("row 3, column B, `#NOT_CALCULATED!`")
        .complains("row 4, column B, `#REF!`");
}

#[test]
fn cells_read_as_libreoffice_shows_them() {
    let percent = r#"<table:table-cell office:value-type="percentage" office:value="0.25"/>"#;
    let tab = ods_row("", 2)
        + &ods_row(&(ods_text("Chance", "") + &ods_text("Find", "")), 1)
        + &ods_row(&format!("{percent}{}", ods_text("a", r#"table:number-rows-spanned="2""#)), 1)
        + &ods_row(&format!("{percent}<table:covered-table-cell/>"), 1)
        + &ods_row(&format!("{percent}{}", ods_text("b", "")), 2)
        + &ods_row("", 1_000_000);
    table("t.ods", ods(&[("A", &tab)]), &[])
        .prints("table t weighted { 25% => 'a' 25% => 'a' 25% => 'b' 25% => 'b' }")
        .quietly();
}

#[test]
fn a_small_file_cannot_ask_for_vast_work() {
    let far = r#"<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>"#;
    let wide = ods_text("a", r#"table:number-columns-repeated="16000""#);
    let merged = rows(&"a".repeat(1_000))
        + r#"</sheetData><mergeCells><mergeCell ref="A1:A1000000"/></mergeCells>"#;
    for (book, limit) in [
        (xlsx(&[("A", far)]), "2,000,000 cells"),
        (xlsx(&[("A", &merged)]), "16 MB of text"),
        (ods(&[("A", &ods_row(&wide, 6_000))]), "2,000,000 cells"),
        (ods(&[("A", &ods_row(&ods_text(&"a".repeat(1_000), ""), 1_000_000))]), "16 MB of text"),
    ] {
        table("t", book, &[]).fails(1).complains(limit);
    }
}

#[test]
fn a_workbook_can_be_read_apart_from_the_engine() {
    struct NoFiles;
    impl Host for NoFiles {}
    let book = Workbook::read(&xlsx(&[("A", &rows("d2|x\n1-2|a"))])).unwrap();
    let sent: Workbook = serde_json::from_str(&serde_json::to_string(&book).unwrap()).unwrap();
    let mut engine = Engine::new(Arc::new(NoFiles), Settings::default());
    let imported = engine.import_workbook("t.xlsx", &sent, &Import::new("table"));
    assert_eq!(imported.script(), Some("table t roll d2 {\n  1..2 => \"a\"\n}\n"));
}

#[test]
fn what_only_a_format_shows_is_read_or_named() {
    let merged = rows("Foes\nd2|Day|Night\n1|Deer|Wolf\n2|Bandits")
        + r#"</sheetData><mergeCells><mergeCell ref="A1:C1"/><mergeCell ref="B4:C4"/></mergeCells>"#;
    table("t.xlsx", xlsx(&[("A", &merged)]), &[])
        .prints("table t roll d2 { 1 => { day: 'Deer', night: 'Wolf' } 2 => { day: 'Bandits', night: 'Bandits' } }")
        .quietly();
    table("t.xlsx", xlsx(&[("A", &rows("d2|x\n1-2|<c s=\"3\"><v>5</v></c>"))]), &[])
        .prints("table t roll d2 { 1..2 => 5 }")
        .complains("shows is left out: B2")
        .complains("struck out is read like any other: B2");
    let comment = "<office:annotation><text:p>secret</text:p></office:annotation><text:p>";
    let cell = ods_text("a", "").replace("<text:p>", comment);
    table("t.ods", ods(&[("A", &ods_row(&cell, 1))]), &[]).succeeds().complains("comments");
}
