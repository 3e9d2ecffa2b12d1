//! Bytes to text, however the file was saved.
//!
//! Any decoder of `encoding_rs` brings the tables of all the others along. So only a named encoding
//! uses one, and the feature `no-code-pages` can leave them out.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::diagnostic::{Fallible, Fault, error};

pub(crate) const LARGEST_FILE: usize = 16 * 1024 * 1024;

const HAS_CODE_PAGES: bool = cfg!(not(feature = "no-code-pages"));

/// How files that are not plain text begin, and what to call them.
const SIGNATURES: [(&[u8], &str); 4] = [
    (b"PK\x03\x04", "a Word document, a spreadsheet or a zip archive"),
    (b"\xD0\xCF\x11\xE0", "a Word or Excel document"),
    (b"{\\rtf", "a rich text (RTF) document"),
    (b"%PDF-", "a PDF document"),
];

/// The bytes 0x80 to 0x9F of Windows-1252. Each of the others is the character of its own number.
const WINDOWS_MARKS: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8D}Ž\u{8F}\u{90}‘’“”•–—˜™š›œ\u{9D}žŸ";

pub(crate) struct Decoded {
    /// Without a byte order mark, and with every line ending as `\n`.
    pub text: String,
    /// The file is not Unicode and no encoding was named, so it was read as Windows-1252.
    pub is_guess: bool,
}

/// The text of a file for which no encoding was named.
pub(crate) fn decode(bytes: &[u8]) -> Fallible<String> {
    decode_as(bytes, None).map(|decoded| decoded.text)
}

/// The text of a file. One in Unicode is read as that, and any other in the named `encoding`.
pub(crate) fn decode_as(bytes: &[u8], encoding: Option<&str>) -> Fallible<Decoded> {
    let named = encoding.map(find_encoding).transpose()?;
    if bytes.len() > LARGEST_FILE {
        return Err(too_large());
    }
    if let Some((_, what)) = SIGNATURES.iter().find(|(start, _)| bytes.starts_with(start)) {
        return Err(not_text(format!("This file is {what}, not plain text.")));
    }
    let (unicode, bytes) = match Encoding::for_bom(bytes) {
        Some((marked, length)) => (Some(marked), &bytes[length..]),
        // Text in such an encoding can pass for UTF-8.
        None if named.is_some_and(|named| !named.is_ascii_compatible()) => (None, bytes),
        None => (unmarked_unicode(bytes), bytes),
    };
    let (text, is_guess) = match (unicode, named) {
        (Some(utf16), _) if utf16 != UTF_8 => (utf16_text(bytes, utf16).into(), false),
        (Some(_), _) if let Ok(text) = str::from_utf8(bytes) => (text.into(), false),
        (None, Some(named)) if HAS_CODE_PAGES => (strictly(bytes, named)?, false),
        _ => (windows_text(bytes, unicode.is_some()).into(), true),
    };
    if text.contains('\0') {
        return Err(not_text("This file is not plain text.".into()));
    }
    // Old DOS editors end a file with Ctrl-Z.
    let text = text.trim_end_matches('\x1A');
    let text = match text.contains('\r') {
        true => text.replace("\r\n", "\n").replace('\r', "\n"),
        false => text.into(),
    };
    Ok(Decoded { text, is_guess })
}

/// The encoding with a label such as `windows-1251` or `shift_jis`.
pub(crate) fn find_encoding(label: &str) -> Fallible<&'static Encoding> {
    if !HAS_CODE_PAGES {
        return Err(error("unknown-encoding", "This build of ToadScript reads no named encoding.")
            .help("Save the file as UTF-8."));
    }
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        error("unknown-encoding", format!("There is no encoding called `{label}`."))
            .help("Give a name such as windows-1250, windows-1251, macintosh, shift_jis or gbk.")
    })
}

fn strictly<'b>(bytes: &'b [u8], encoding: &'static Encoding) -> Fallible<Cow<'b, str>> {
    encoding.decode_without_bom_handling_and_without_replacement(bytes).ok_or_else(|| {
        error("wrong-encoding", format!("This file is not text in {}.", encoding.name()))
            .help("Name the encoding that it was saved in, or save it again as UTF-8.")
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

/// The form of Unicode that a file without a byte order mark is in, if any.
fn unmarked_unicode(bytes: &[u8]) -> Option<&'static Encoding> {
    // In UTF-16, every space, digit and line break has a zero byte, always on the same side.
    let (mut first, mut second, mut pairs) = (0, 0, 0);
    for pair in bytes.chunks_exact(2).take(4096) {
        first += usize::from(pair[0] == 0);
        second += usize::from(pair[1] == 0);
        pairs += 1;
    }
    let mostly = |side: usize, other: usize| side * 16 > pairs && other * 8 < side;
    if mostly(second, first) {
        Some(UTF_16LE)
    } else if mostly(first, second) {
        Some(UTF_16BE)
    } else {
        str::from_utf8(bytes).is_ok().then_some(UTF_8)
    }
}

/// What is no character, or is cut off at the end, becomes the replacement character.
fn utf16_text(bytes: &[u8], order: &Encoding) -> String {
    let unit = if order == UTF_16BE { u16::from_be_bytes } else { u16::from_le_bytes };
    let (pairs, odd) = bytes.as_chunks();
    let mut units: Vec<u16> = pairs.iter().map(|&pair| unit(pair)).collect();
    if !odd.is_empty() {
        units.pop_if(|last| (0xD800..0xDC00).contains(last));
        units.push(char::REPLACEMENT_CHARACTER as u16);
    }
    String::from_utf16_lossy(&units)
}

fn windows(bytes: &[u8]) -> String {
    let mark = |byte: u8| WINDOWS_MARKS.chars().nth(byte.checked_sub(0x80)?.into());
    bytes.iter().map(|&byte| mark(byte).unwrap_or(byte.into())).collect()
}

/// Reads Windows-1252, which an older editor may also have added to a file in UTF-8.
fn windows_text(bytes: &[u8], began_as_utf8: bool) -> String {
    // Windows-1252 seldom forms a character of UTF-8 by chance, though `É”` does.
    let stray: usize = bytes.utf8_chunks().map(|chunk| chunk.invalid().len()).sum();
    let letters = bytes.utf8_chunks().flat_map(|chunk| chunk.valid().chars());
    if !began_as_utf8 && letters.filter(|letter| !letter.is_ascii()).count() <= stray {
        return windows(bytes);
    }
    bytes.utf8_chunks().flat_map(|it| [it.valid().into(), windows(it.invalid())]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8], encoding: Option<&str>) -> (String, bool) {
        decode_as(bytes, encoding).map(|it| (it.text, it.is_guess)).unwrap()
    }

    #[test]
    fn a_named_encoding_serves_every_file_that_is_not_unicode() {
        let orc = b"\xCE\xF0\xEA";
        assert_eq!(read(orc, None), ("Îðê".into(), true));
        assert_eq!(read(orc, Some("Windows-1251")), ("Орк".into(), false));
        assert_eq!(read("Орк".as_bytes(), Some("windows-1251")), ("Орк".into(), false));
        assert_eq!(read(b"\xFF\xFE\x1E\x04", Some("gbk")), ("О".into(), false));
        assert_eq!(read(b"\x1E\x04", Some("utf-16le")), ("О".into(), false));
    }

    #[test]
    fn windows_1252_and_utf_16_read_as_the_standard_has_them() {
        let all = Vec::from_iter(0..=255);
        assert_eq!(windows(&all), encoding_rs::WINDOWS_1252.decode_without_bom_handling(&all).0);
        // Every run of up to six of these, which make letters and both halves of a pair.
        let pieces = [0x41, 0xD8, 0xDC];
        for (length, number) in (0..=6).flat_map(|n| (0..3usize.pow(n)).map(move |it| (n, it))) {
            let bytes = Vec::from_iter((0..length).map(|at| pieces[number / 3usize.pow(at) % 3]));
            for order in [UTF_16LE, UTF_16BE] {
                let standard = order.decode_without_bom_handling(&bytes).0;
                assert_eq!(utf16_text(&bytes, order), standard, "{bytes:x?}");
            }
        }
    }

    #[test]
    fn a_wrong_encoding_is_refused() {
        let code = |encoding| decode_as(b"caf\xE9", Some(encoding)).err().map(|fault| fault.code);
        assert_eq!(code("klingon"), Some("unknown-encoding"));
        assert_eq!(code("shift_jis"), Some("wrong-encoding"));
        assert_eq!(code("utf-8"), Some("wrong-encoding"));
    }
}
