//! Bytes to text, however the file was saved. The four encodings are decoded here, because a
//! general decoder brings tables that would be a tenth of the workbench's download.

use crate::diagnostic::{Fallible, Fault, error};

pub(super) const LARGEST_FILE: usize = 16 * 1024 * 1024;

/// How files that are not plain text begin, and what to call them.
const SIGNATURES: [(&[u8], &str); 4] = [
    (b"PK\x03\x04", "a Word document, a spreadsheet or a zip archive"),
    (b"\xD0\xCF\x11\xE0", "a Word or Excel document"),
    (b"{\\rtf", "a rich text (RTF) document"),
    (b"%PDF-", "a PDF document"),
];

#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    Utf16Little,
    Utf16Big,
    Windows1252,
}

const MARKS: [(&[u8], Encoding); 3] = [
    (b"\xEF\xBB\xBF", Encoding::Utf8),
    (b"\xFF\xFE", Encoding::Utf16Little),
    (b"\xFE\xFF", Encoding::Utf16Big),
];

/// The text of a file, without a byte order mark and with every line ending as `\n`.
pub(crate) fn decode(bytes: &[u8]) -> Fallible<String> {
    if bytes.len() > LARGEST_FILE {
        return Err(too_large());
    }
    if let Some((_, what)) = SIGNATURES.iter().find(|(start, _)| bytes.starts_with(start)) {
        return Err(not_text(format!("This file is {what}, not plain text.")));
    }
    let marked = MARKS.iter().find_map(|&(mark, it)| Some((it, bytes.strip_prefix(mark)?)));
    let text = match marked.unwrap_or_else(|| (guess(bytes), bytes)) {
        (Encoding::Utf8, bytes) => mended_utf8(bytes),
        (Encoding::Utf16Little, bytes) => utf16(bytes, u16::from_le_bytes),
        (Encoding::Utf16Big, bytes) => utf16(bytes, u16::from_be_bytes),
        (Encoding::Windows1252, bytes) => bytes.iter().map(windows_1252).collect(),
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

fn guess(bytes: &[u8]) -> Encoding {
    // In UTF-16, every space, digit and line break has a zero byte, always on the same side.
    let (mut first, mut second, mut pairs) = (0, 0, 0);
    for pair in bytes.chunks_exact(2).take(4096) {
        first += usize::from(pair[0] == 0);
        second += usize::from(pair[1] == 0);
        pairs += 1;
    }
    let mostly = |side: usize, other: usize| side * 16 > pairs && other * 8 < side;
    if mostly(second, first) {
        Encoding::Utf16Little
    } else if mostly(first, second) {
        Encoding::Utf16Big
    } else if is_mostly_utf8(bytes) {
        Encoding::Utf8
    } else {
        Encoding::Windows1252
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
        text.extend(chunk.invalid().iter().map(windows_1252));
    }
    text
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> String {
    let (pairs, odd) = bytes.as_chunks();
    let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
    String::from_utf16_lossy(&units) + if odd.is_empty() { "" } else { "\u{FFFD}" }
}

/// It differs from Unicode only from 0x80 to 0x9F.
fn windows_1252(&byte: &u8) -> char {
    const OWN: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8D}Ž\u{8F}\u{90}‘’“”•–—˜™š›œ\u{9D}žŸ";
    let own = byte.checked_sub(0x80).and_then(|at| OWN.chars().nth(at.into()));
    own.unwrap_or(byte.into())
}

#[cfg(test)]
mod tests {
    use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};

    use super::*;

    #[test]
    fn the_decoders_agree_with_encoding_rs() {
        let every: Vec<u8> = (0..=u8::MAX).collect();
        let ours: String = every.iter().map(windows_1252).collect();
        assert_eq!(ours, WINDOWS_1252.decode_without_bom_handling(&every).0);
        // Between them, these hold a surrogate pair, lone halves and an odd byte.
        for bytes in [&every[..], &every[1..], b"\x3D\xD8\x38\xDCa\0"] {
            let (little, big) = (u16::from_le_bytes, u16::from_be_bytes);
            assert_eq!(utf16(bytes, little), UTF_16LE.decode_without_bom_handling(bytes).0);
            assert_eq!(utf16(bytes, big), UTF_16BE.decode_without_bom_handling(bytes).0);
        }
    }
}
