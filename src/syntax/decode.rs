//! Bytes to text, however the file was saved.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::diagnostic::{Fallible, Fault, error};

pub(crate) const LARGEST_FILE: usize = 16 * 1024 * 1024;

/// How files that are not plain text begin, and what to call them.
const SIGNATURES: [(&[u8], &str); 4] = [
    (b"PK\x03\x04", "a Word document, a spreadsheet or a zip archive"),
    (b"\xD0\xCF\x11\xE0", "a Word or Excel document"),
    (b"{\\rtf", "a rich text (RTF) document"),
    (b"%PDF-", "a PDF document"),
];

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
        (Some(utf16), _) if utf16 != UTF_8 => (text_in(utf16, bytes).0, false),
        (Some(_), _) if let Ok(text) = str::from_utf8(bytes) => (text.into(), false),
        (None, Some(named)) => (strictly(bytes, named)?, false),
        _ => (windows_text(bytes, unicode.is_some()), true),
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
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        error("unknown-encoding", format!("There is no encoding called `{label}`."))
            .help("Give a name such as windows-1250, windows-1251, macintosh, shift_jis or gbk.")
    })
}

/// The text of some bytes, and whether any of them were no character.
fn text_in<'b>(encoding: &'static Encoding, bytes: &'b [u8]) -> (Cow<'b, str>, bool) {
    cfg_select! {
        all(target_family = "wasm", feature = "browser-decoder") => {
            let text = web_sys::TextDecoder::new_with_label(encoding.name())
                .and_then(|decoder| decoder.decode_with_u8_array(bytes))
                .unwrap_or_else(|_| char::REPLACEMENT_CHARACTER.into());
            let has_faults = text.contains(char::REPLACEMENT_CHARACTER);
            (text.into(), has_faults)
        }
        _ => { encoding.decode_without_bom_handling(bytes) }
    }
}

fn strictly<'b>(bytes: &'b [u8], encoding: &'static Encoding) -> Fallible<Cow<'b, str>> {
    let (text, has_faults) = text_in(encoding, bytes);
    (!has_faults).then_some(text).ok_or_else(|| {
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

/// Reads Windows-1252, which an older editor may also have added to a file in UTF-8.
fn windows_text(bytes: &[u8], began_as_utf8: bool) -> Cow<'_, str> {
    let windows = |bytes| text_in(WINDOWS_1252, bytes).0;
    // Windows-1252 seldom forms a character of UTF-8 by chance, though `É”` does.
    let stray: usize = bytes.utf8_chunks().map(|chunk| chunk.invalid().len()).sum();
    let letters = bytes.utf8_chunks().flat_map(|chunk| chunk.valid().chars());
    if !began_as_utf8 && letters.filter(|letter| !letter.is_ascii()).count() <= stray {
        return windows(bytes);
    }
    let parts = bytes.utf8_chunks().flat_map(|it| [it.valid().into(), windows(it.invalid())]);
    parts.collect::<String>().into()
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
    fn a_wrong_encoding_is_refused() {
        let code = |encoding| decode_as(b"caf\xE9", Some(encoding)).err().map(|fault| fault.code);
        assert_eq!(code("klingon"), Some("unknown-encoding"));
        assert_eq!(code("shift_jis"), Some("wrong-encoding"));
        assert_eq!(code("utf-8"), Some("wrong-encoding"));
    }
}
