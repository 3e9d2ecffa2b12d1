//! What the parser makes of valid text, and how it goes on after a fault.

use super::{codes, read, tree};
use crate::syntax::ast::*;
use crate::syntax::parse_expression;

#[track_caller]
fn same(pairs: &[(&str, &str)]) {
    for (written, meant) in pairs {
        assert_eq!(tree(written), tree(meant), "`{written}` should read as `{meant}`");
    }
}

fn expr(text: &str) -> ExprKind {
    parse_expression(Default::default(), text).unwrap().kind
}

fn text(literal: &str) -> String {
    let ExprKind::Text(parts) = expr(literal) else { panic!("{literal} is no text") };
    let show = |part| if let TextPart::Plain(plain) = part { plain } else { "<>".into() };
    parts.into_iter().map(show).collect()
}

#[test]
fn operators_bind_in_order() {
    same(&[
        ("a or b and not c == d", "a or (b and (not (c == d)))"),
        ("4 in 1..2 + 3 * 4", "4 in (1..(2 + (3 * 4)))"),
        ("a - b - c", "(a - b) - c"),
        ("50% of a div 2 mod 3", "((50% of a) div 2) mod 3"),
        ("-2 ^ 3 ^ -a * 4", "(-(2 ^ (3 ^ (-a)))) * 4"),
        ("-a.b(1)[2] with { c: 1 }", "-((((a.b)(1))[2]) with { c: 1 })"),
        ("not a not in b", "not (a not in b)"),
        ("+5 - +d6", "5 - d6"),
        ("1 + fn(x) => x + 1", "1 + (fn(x) => (x + 1))"),
    ]);
}

#[test]
fn four_numbers_with_slashes_are_a_list() {
    same(&[
        ("12/25/45/70%", "[12, 25, 45, 70%]"),
        ("100/5/2", "(100 / 5) / 2"),
        ("100 /5/2/2", "100 / 5 / 2 / 2"),
        ("1/2/3/4d6", "1 / 2 / 3 / 4d6"),
    ]);
    let ExprKind::List(items) = expr("-5/0/2.50/1") else { panic!() };
    let number =
        |digits, places| ExprKind::Number { value: Decimal { digits, places }, percent: false };
    assert_eq!([&items[0].kind, &items[2].kind], [&number(-5, 0), &number(25, 1)]);
}

#[test]
fn dice_words() {
    same(&[
        ("d6!=3", "d6 != 3"),
        ("d6!==3", "(d6!) == 3"),
        ("3D6KH", "3d6kh1"),
        ("4d6d1k2", "4d6dl1kh2"),
        ("d%", "d100"),
        ("(2)d(6)ro=(1)", "2d6ro1"),
        ("2d6khmin3", "2d6kh1min3"),
        ("3d6>20", "(3d6) > 20"),
        ("(a)div 2", "a div 2"),
    ]);
    assert_ne!(tree("d66"), tree("d(66)"));
    assert_ne!(tree("d6!>5"), tree("d6! > 5"));
    for name in ["d", "D", "DF", "dagger", "d20_bonus", "dFoo", "KIDS5", "größe"] {
        assert_eq!(expr(name), ExprKind::Name(name.into()));
    }
    assert!(matches!(expr("D(baaz)"), ExprKind::Call(..)));
    assert!(matches!(expr("r.d6"), ExprKind::Field(..)));
}

#[test]
fn lines_go_on_where_a_reader_expects() {
    same(&[
        ("let a =\n  1 + # why\n\n  2", "let a = 1 + 2"),
        ("xs\n  # why\n  .sum()", "xs.sum()"),
        ("if a { 1 }\nelse { 2 }", "if a { 1 } else { 2 }"),
        ("match a {\n1 => if b { 2 }\nelse => 3\n}", "match a { 1 => if b { 2 }, else => 3 }"),
        ("(1\n+ 2)", "1 + 2"),
        ("a\n-2", "a; -2"),
        ("a\n[2]", "a; [2]"),
        ("a.in\nb", "a.in; b"),
        ("d6!\n5%\nb", "d6!; 5%; b"),
        ("f(fn() {\na\nb\n})", "f(fn() { a; b })"),
        ("x \"y\" {\na:\n1\nb: 2,\n}", "x \"y\" { a: 1, b: 2 }"),
        ("kind k {\nrequire a,\nb: c?\nd = 1\n}", "kind k { b: c?, d = 1, require a }"),
    ]);
}

#[test]
fn braces_after_an_arrow() {
    let body = |code: &str| match expr(&format!("fn() => {code}")) {
        ExprKind::Fn(function) => function.body.kind,
        _ => panic!(),
    };
    for record in ["{}", "{ a: 1 }", "{\n\"a {f(\"b\")}\": 1 }", "{ if: 1 }"] {
        assert!(matches!(body(record), ExprKind::Record(_)), "{record}");
    }
    for block in ["{ a }", "{ \"{xs.join(\":\")}\" }", "return 1", "a += 1"] {
        assert!(matches!(body(block), ExprKind::Block(_)), "{block}");
    }
}

#[test]
fn most_keywords_are_free_as_names() {
    for word in
        ["use", "table", "kind", "world", "test", "given", "assert", "rigged", "within", "option"]
    {
        for form in
            ["# = 1", "# - 1", "#[1]", "#.a", "# in b", "# with { a: 1 }", "if # { 1 }", "#"]
        {
            let renamed = tree(&form.replace('#', word)).replace(&format!("\"{word}\""), "\"x\"");
            assert_eq!(renamed, tree(&form.replace('#', "x")), "{word} in {form}");
        }
    }
}

#[test]
fn punctuation_from_a_word_processor() {
    same(&[
        ("[“a {b}”,\u{A0}‘it’s’,\t2 × 3 – −1]", "[\"a {b}\", \"it’s\", 2 * 3 - -1]"),
        ("table t { 1–2 => 1 }", "table t { 1..2 => 1 }"),
        ("a –= 1", "a -= 1"),
    ]);
    assert_eq!(text("\"“a” – b\""), "“a” – b");
}

#[test]
fn texts() {
    assert_eq!(text(r#""\"a\" \\ \{b} \n\t # {c}""#), "\"a\" \\ {b} \n\t # <>");
    assert_eq!(text("\"\"\"\n    a \"b\"\n\n      {c} d\n    \"\"\""), "a \"b\"\n\n  <> d");
    assert_eq!(text("\"\"\"\n  {a}\n    b\n\"\"\""), "<>\n  b");
    assert_eq!(text("\"\"\"a\n  b\"\"\""), "a\nb");
    assert_eq!(text("\"\"\"\n\"\"\""), "");
    let ExprKind::Text(parts) = expr("\"{x:>+6.1}\"") else { panic!() };
    let format = Format { align: Some(Align::Right), width: 6, sign: true, decimals: Some(1) };
    assert!(matches!(parts[..], [TextPart::Value(_, found)] if found == format));
}

#[test]
fn keys() {
    let table = |keys: &str| format!("table t {{ {keys} => 1 }}");
    for (written, meant) in
        [("91-00", "91..100"), ("00", "100"), ("00-09", "0..9"), ("-5--1", "-5..-1")]
    {
        assert_eq!(tree(&table(written)), tree(&table(meant)));
    }
}

#[test]
fn docs_stand_just_above() {
    let parsed =
        read("## Lost.\n\n## One.\n# aside\n##   Two.\nfn f() => 1 ## Not g's.\nfn g() => 2");
    let docs: Vec<_> = parsed.statements.iter().map(|statement| statement.doc.as_str()).collect();
    assert_eq!(docs, ["One.\n  Two.", ""]);
}

#[test]
fn spans_cover_just_the_code() {
    let code = "let é = (1 + 2)   # three\nreturn   ";
    let parsed = read(code);
    let StmtKind::Let { value, .. } = &parsed.statements[0].kind else { panic!() };
    assert_eq!(&code[value.span.range()], "(1 + 2)");
    assert_eq!(&code[parsed.statements[1].span.range()], "return");
}

#[test]
fn a_fault_hides_neither_other_faults_nor_other_statements() {
    let code = "fn a() {\n  if x {\n}\nlet b = 1\nlet [c, d] = 2 +* 3\nlet e = \"oops\nscale S { F G }\nlet h = 1";
    assert_eq!(codes(code), ["unclosed-bracket", "unfinished", "unclosed-text", "bad-name"]);
    let names = |statement: Stmt| match statement.kind {
        StmtKind::Broken(names) => names.into_iter().map(|name| name.text).collect(),
        _ => "ok".to_string(),
    };
    let found: Vec<_> = read(code).statements.into_iter().map(names).collect();
    assert_eq!(found, ["a", "ok", "cd", "e", "SFG", "ok"]);
}

#[test]
fn doubts_are_raised_only_where_they_apply() {
    for fine in [
        "20-2",
        "2 - 20",
        "2-20 + 1",
        "d10>7",
        "3d6>10",
        "10d10 > 7",
        "4d6!!kh3",
        "4d6kh3!",
        "(a < b) == c",
        "[[1]]",
    ] {
        assert_eq!(codes(fine), [""; 0], "{fine}");
    }
}
