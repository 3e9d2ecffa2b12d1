//! The smallest workbooks that hold some tabs, each given as its name and the XML of its rows.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

fn archive(parts: impl IntoIterator<Item = (String, String)>) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        zip.start_file(name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Style 1 is a percent, 2 a date, and 3 a struck-out price in gp. Merged cells may follow the rows
/// and `</sheetData>`.
pub fn xlsx(tabs: &[(&str, &str)]) -> Vec<u8> {
    const KINDS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |id: usize, kind: &str, to: &str| {
        format!(r#"<Relationship Id="r{id}" Type="{KINDS}/{kind}" Target="{to}"/>"#)
    };
    let (mut sheets, mut links, mut parts) = (String::new(), String::new(), Vec::new());
    for (id, (name, rows)) in tabs.iter().enumerate() {
        sheets += &format!(r#"<sheet name="{name}" r:id="r{id}"/>"#);
        links += &link(id, "worksheet", &format!("worksheets/{id}.xml"));
        let end = if rows.contains("</sheetData>") { "" } else { "</sheetData>" };
        parts.push((
            format!("xl/worksheets/{id}.xml"),
            format!("<worksheet><sheetData>{rows}{end}</worksheet>"),
        ));
    }
    let styles =
        r#"<xf numFmtId="0"/><xf numFmtId="9"/><xf numFmtId="16"/><xf numFmtId="164" fontId="1"/>"#;
    let formats = r#"<numFmts><numFmt numFmtId="164" formatCode="0&quot; gp&quot;"/></numFmts><fonts><font></font><font><strike/></font></fonts>"#;
    let book = link(0, "officeDocument", "xl/workbook.xml");
    archive(parts.into_iter().chain([
        ("_rels/.rels".into(), format!("<Relationships>{book}</Relationships>")),
        (
            "xl/workbook.xml".into(),
            format!(r#"<workbook xmlns:r="{KINDS}"><sheets>{sheets}</sheets></workbook>"#),
        ),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{links}</Relationships>")),
        (
            "xl/styles.xml".into(),
            format!("<styleSheet>{formats}<cellXfs>{styles}</cellXfs></styleSheet>"),
        ),
    ]))
}

pub fn ods(tabs: &[(&str, &str)]) -> Vec<u8> {
    let tab = |(name, rows): &(&str, &str)| {
        format!(r#"<table:table table:name="{name}">{rows}</table:table>"#)
    };
    let tabs: String = tabs.iter().map(tab).collect();
    archive([
        ("mimetype".into(), "application/vnd.oasis.opendocument.spreadsheet".into()),
        ("META-INF/manifest.xml".into(), "<manifest:manifest/>".into()),
        ("content.xml".into(), format!("<office:spreadsheet>{tabs}</office:spreadsheet>")),
    ])
}
