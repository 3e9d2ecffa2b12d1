//! Decoding, outlines, and what the REPL and editors ask about a text.

use super::{SAMPLE, read};
use crate::syntax::ast::{ExprKind, TextPart};
use crate::syntax::words::{KEYWORDS, SOFT_KEYWORDS};
use crate::syntax::*;

#[test]
fn every_encoding_reads_alike() {
    let clean = "let é = “ü”\n1 – 2\n";
    let windows = clean.replace('\n', "\r\n");
    let utf16 = |mark: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("{mark}{windows}").encode_utf16().flat_map(bytes).collect()
    };
    for bytes in [
        format!("\u{FEFF}{windows}").into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        encoding_rs::WINDOWS_1252.encode(&windows).0.into_owned(),
        utf16("\u{FEFF}", u16::to_le_bytes),
        utf16("\u{FEFF}", u16::to_be_bytes),
        utf16("", u16::to_le_bytes),
        utf16("", u16::to_be_bytes),
    ] {
        assert_eq!(decode(&bytes).unwrap(), clean);
    }
}

#[test]
fn a_stray_byte_does_not_garble_the_other_accents() {
    let mixed = ["\"Crème\" # ".as_bytes(), b"caf\xe9"].concat();
    assert_eq!(decode(&[&mixed, " à".as_bytes()].concat()).unwrap(), "\"Crème\" # café à");
    assert_eq!(decode(&["\u{FEFF}".as_bytes(), &mixed].concat()).unwrap(), "\"Crème\" # café");
    // The last two of these bytes are also a character of UTF-8.
    assert_eq!(decode(b"\x93CAF\xc9\x94").unwrap(), "“CAFÉ”");
}

#[test]
fn other_files_are_named_for_what_they_are() {
    let message = |bytes: &[u8]| decode(bytes).unwrap_err().message;
    assert!(message(b"PK\x03\x04\x14\x00").contains("Word"));
    assert!(message(b"{\\rtf1\\ansi").contains("RTF"));
    assert!(message(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR").contains("not plain text"));
    assert!(message(&vec![b' '; 16 * 1024 * 1024 + 1]).contains("16 MB"));
}

#[test]
fn the_outline_names_each_statement() {
    let headings = outline(Default::default(), SAMPLE);
    let titles: Vec<_> = headings.iter().map(|heading| (heading.word, heading.name)).collect();
    assert_eq!(titles[..3], [("use", "toad"), ("use", "spells.toad"), ("scale", "Heat")]);
    assert!(titles.contains(&("more.weapon", "Great Club")) && titles.contains(&("let", "")));
    let one_by_one: Vec<_> =
        headings.iter().flat_map(|heading| parse_at(SAMPLE, heading.span).statements).collect();
    assert_eq!(one_by_one, read(SAMPLE).statements);
}

#[test]
fn the_repl_waits_only_for_what_can_be_finished() {
    for code in ["fn f() {", "f([1,\n2", "1 +", "let x = # why", "\"\"\"a\n{b", "## Doc"] {
        assert!(is_incomplete(code), "{code}");
    }
    for code in ["", "1", "d6!", "\"a", "f(1]", "{ f(1 }", "1)", "a.in", "x++", "1 ## why", "# a {"]
    {
        assert!(!is_incomplete(code), "{code}");
    }
}

#[test]
fn tokens_for_highlighting() {
    use TokenKind::*;
    let code = "table t roll 2d6!>5 { 1 => \"a {table.if} b # c";
    let found: Vec<_> =
        tokens(code).into_iter().map(|token| (token.kind, &code[token.range])).collect();
    let expected = [
        (Keyword, "table"),
        (Name, "t"),
        (Keyword, "roll"),
        (Dice, "2d6!>5"),
        (Bracket, "{"),
        (Number, "1"),
        (Operator, "=>"),
        (Text, "\"a "),
        (Bracket, "{"),
        (Name, "table"),
        (Operator, "."),
        (Name, "if"),
        (Bracket, "}"),
        (Text, " b # c"),
    ];
    assert_eq!(found, expected);
}

#[test]
fn names_and_quotes() {
    assert!(["a", "_b2", "größe", "table", "d"].into_iter().all(is_name));
    assert!(
        !["", " a", "a b", "2a", "d6", "a-b"]
            .into_iter()
            .chain(KEYWORDS.iter().copied())
            .any(is_name)
    );
    for word in KEYWORDS {
        assert!(!read(&format!("let {word} = 1")).faults.is_empty(), "the grammar allows {word}");
    }
    let text = "\"\"\" {d6} \\n \n\t\r\u{1B} “é” \\";
    let literal = parse_expression(Default::default(), &quote(text)).unwrap();
    assert_eq!(literal.kind, ExprKind::Text(vec![TextPart::Plain(text.into())]));
}

#[test]
fn every_word_of_the_grammar_is_documented_and_coloured() {
    assert!(KEYWORDS.contains(&"while") && SOFT_KEYWORDS.contains(&"within"));
    assert!(SOFT_KEYWORDS.iter().all(|word| is_name(word)) && !SOFT_KEYWORDS.contains(&"min"));
    let topics = crate::engine::keywords::TOPICS.iter().flat_map(|topic| topic.0.split(' '));
    let colours = include_str!("../../../editors/vscode/toad.tmLanguage.json");
    for word in KEYWORDS.iter().chain(SOFT_KEYWORDS) {
        assert!(topics.clone().any(|topic| topic == *word), "`{word}` has no topic");
        assert!(
            colours.split(['|', ':', '(', ')']).any(|it| it == *word),
            "`{word}` has no colour"
        );
    }
}
