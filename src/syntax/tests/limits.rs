//! Deep and long code is read, or refused, but never overflows or takes for ever.

use super::{codes, format};

/// Runs on a stack as large as the one that the engine gives the parser.
fn with_room(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(64 << 20).spawn(test).unwrap().join().unwrap();
}

fn nested(open: &str, inside: &str, close: &str, depth: usize) -> String {
    format!("{}{inside}{}", open.repeat(depth), close.repeat(depth))
}

const NESTINGS: [(&str, &str); 13] = [
    ("(", ")"),
    ("(", ")d6"),
    ("2d6kh(", ")"),
    ("d6!>(", ")"),
    ("[", "]"),
    ("{ a: ", " }"),
    ("\"{", "}\""),
    ("\"\"\"{", "}\"\"\""),
    ("fn() => a(", ")"),
    ("fn() => a + (", ")"),
    ("if a { 1 } else if b { ", " }"),
    ("match a { 1 => ", " }"),
    ("rigged [1] { assert a, ", " }"),
];

#[test]
fn brackets_nest_200_deep() {
    with_room(|| {
        for (open, close) in NESTINGS {
            assert_eq!(codes(&nested(open, "1", close, 200)), [""; 0], "{open}");
            assert_eq!(codes(&nested(open, "1", close, 201)), ["too-deep"], "{open}");
        }
    });
}

/// Any backtracking would make this take 2 ^ 90 steps.
#[test]
fn a_fault_deep_inside_is_found_at_once() {
    with_room(|| {
        for (open, close) in NESTINGS.into_iter().chain([("fn() => { \"{", "}\" }")]) {
            assert_eq!(codes(&nested(open, "1 +", close, 90)), ["unfinished"], "{open}");
        }
    });
}

#[test]
fn chains_are_1000_long() {
    with_room(|| {
        let chains = [
            ("a", " + a * a", ""),
            ("a", " and a < a", ""),
            ("a", " ^ a", ""),
            ("a", ".f()", ""),
            ("a", " with {}", ""),
            ("", "- ", "a"),
            ("", "not ", "a"),
            ("if a {}", " else if a + 1 > 2 {}", ""),
        ];
        for (start, link, end) in chains {
            let chain = |length| format!("{start}{}{end}", link.repeat(length));
            assert!(format(&chain(1000)).is_ok(), "{link}");
            assert_eq!(codes(&chain(1001)), ["chain-too-long"], "{link}");
        }
    });
}

#[test]
fn depth_without_brackets_is_bounded_too() {
    with_room(|| {
        for link in ["fn() => ", "if ", "within a ", "fn() => return ", "a == not ", "- not "] {
            let found = codes(&format!("{}1", link.repeat(5000)));
            assert!(found == ["too-deep"] || found == ["chain-too-long"], "{link}: {found:?}");
        }
        let signs = "- ".repeat(900);
        for link in [format!("{signs}not "), format!("fn() => 1 + {signs}")] {
            assert_eq!(codes(&format!("{}1", link.repeat(4))), ["too-deep"]);
        }
        assert_eq!(codes(&nested("(", "1", &format!("{})", " + 1".repeat(900)), 5)), ["too-deep"]);
    });
}

#[test]
fn length_without_depth_is_free() {
    assert_eq!(codes(&format!("fn f() {{\n{}}}", "if a { b = -c + 1 }\n".repeat(1100))), [""; 0]);
    assert_eq!(codes(&format!("1{}", "/2".repeat(2000))), [""; 0]);
}
