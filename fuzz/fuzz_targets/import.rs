#![no_main]

#[path = "../../tests/transfer/archives.rs"]
mod archives;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    toadscript::fuzzing::import(packed(bytes).as_deref().unwrap_or(bytes));
});

/// A workbook around the XML of its rows. Changing an archive's own bytes only breaks its checksum.
fn packed(rows: &[u8]) -> Option<Vec<u8>> {
    let rows = str::from_utf8(rows).ok()?;
    match rows {
        _ if rows.starts_with("<row") => Some(archives::xlsx(&[("A", rows)])),
        _ if rows.starts_with("<table:") => Some(archives::ods(&[("A", rows)])),
        _ => None,
    }
}
