//! What is said of each slip in `slips.txt`, where `⏎` stands for a line break.

use std::fmt::Write;

use super::read;

fn replace(code: &str, range: std::ops::Range<usize>, new: &str) -> String {
    let mut changed = code.to_string();
    changed.replace_range(range, new);
    changed.replace('\n', "⏎")
}

#[test]
fn place_cause_and_fix() {
    let mut said = String::new();
    for line in include_str!("slips.txt").lines() {
        let code = line.replace('⏎', "\n");
        let faults = read(&code).faults;
        let [fault] = &faults[..] else { panic!("{line} should have one fault: {faults:?}") };
        let place = fault.span.unwrap().range();
        let marked = replace(&code, place.clone(), &format!("‹{}›", &code[place.clone()]));
        writeln!(said, "{marked}\n    {} {}", fault.message, fault.help.as_ref().unwrap()).unwrap();
        if let Some((span, fix)) = &fault.fix {
            writeln!(said, "    Mended: {}", replace(&code, span.range(), fix)).unwrap();
            // A line may hold a second slip, but nothing up to the mended place is wrong any more.
            let left = read(&replace(&code, span.range(), fix).replace('⏎', "\n")).faults;
            let starts = left.iter().map(|it| it.span.unwrap().range().start);
            assert!(starts.min().is_none_or(|start| start > place.start), "{line}: {left:?}");
        }
    }
    insta::assert_snapshot!(said);
}
