//! Bytes to text, however the file was saved.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::diagnostic::{Fallible, Fault, error};

pub(super) const LARGEST_FILE: usize = 16 * 1024 * 1024;

/// How files that are not plain text begin, and what to call them.
const SIGNATURES: [(&[u8], &str); 4] = [
    (b"PK\x03\x04", "a Word document, a spreadsheet or a zip archive"),
    (b"\xD0\xCF\x11\xE0", "a Word or Excel document"),
    (b"{\\rtf", "a rich text (RTF) document"),
    (b"%PDF-", "a PDF document"),
];

/// The text of a file, without a byte order mark and with every line ending as `\n`.
pub(crate) fn decode(bytes: &[u8]) -> Fallible<String> {
    if bytes.len() > LARGEST_FILE {
        return Err(too_large());
    }
    if let Some((_, what)) = SIGNATURES.iter().find(|(start, _)| bytes.starts_with(start)) {
        return Err(not_text(format!("This file is {what}, not plain text.")));
    }
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess(bytes), 0));
    let text = match encoding.decode_without_bom_handling(&bytes[mark..]) {
        (_, true) if encoding == UTF_8 => mended_utf8(&bytes[mark..]).into(),
        (text, _) => text,
    };
    if text.contains('\0') {
        return Err(not_text("This file is not plain text.".into()));
    }
    // Old DOS editors end a file with Ctrl-Z.
    let text = text.trim_end_matches('\x1A');
    Ok(if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into()
    })
}

pub(super) fn too_large() -> Box<Fault> {
    error("file-too-large", "This file is larger than the limit of 16 MB.")
        .help("Split it into several smaller files.")
}

fn not_text(message: String) -> Box<Fault> {
    error("not-text", message)
        .help("Use \"Save as\" and choose plain text (or CSV, for a spreadsheet).")
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    // In UTF-16, every space, digit and line break has a zero byte, always on the same side.
    let (mut first, mut second, mut pairs) = (0, 0, 0);
    for pair in bytes.chunks_exact(2).take(4096) {
        first += usize::from(pair[0] == 0);
        second += usize::from(pair[1] == 0);
        pairs += 1;
    }
    let mostly = |side: usize, other: usize| side * 16 > pairs && other * 8 < side;
    if mostly(second, first) {
        UTF_16LE
    } else if mostly(first, second) {
        UTF_16BE
    } else if is_mostly_utf8(bytes) {
        UTF_8
    } else {
        WINDOWS_1252
    }
}

/// Windows-1252 seldom forms a character of UTF-8 by chance, though `É”` does.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let stray: usize = bytes.utf8_chunks().map(|chunk| chunk.invalid().len()).sum();
    let letters = bytes.utf8_chunks().flat_map(|chunk| chunk.valid().chars());
    stray == 0 || letters.filter(|letter| !letter.is_ascii()).count() > stray
}

/// UTF-8 to which an older editor has added some Windows-1252.
fn mended_utf8(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        text += &WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0;
    }
    text
}
