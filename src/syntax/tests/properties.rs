//! What holds for any text, tried on seeded mutations of the sample.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use super::{SAMPLE, format, read, tree};
use crate::diagnostic::Fault;
use crate::syntax::*;

const SPACES: [&str; 10] =
    ["", "", " ", "  ", "\t", "\u{A0}", "\n", "\n\n\n", " # why\n", "\n## Doc.\n"];
const SCRAPS: &str = "( ) [ ] { } \" ' \"\"\" “ ” ‘ ’ “”” \\ # ; , : . .. = => == ! % - – + * × / // /* ^ < > ? @ é \u{AD} 😀 \
    0 00 1.5 2d d D d6 dF kh1 r x _ if else fn let for in not with return table kind like given assert rigged print output";

struct Mutator(Xoshiro256PlusPlus);

impl Mutator {
    fn below(&mut self, bound: usize) -> usize {
        (self.0.next_u64() % bound as u64) as usize
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len())]
    }

    /// Changes the space after a few tokens, or, if `breaks`, the tokens themselves.
    fn mutate(&mut self, code: &str, breaks: bool) -> String {
        let scraps: Vec<_> = SCRAPS.split(' ').collect();
        let found = tokens(code);
        let mut mutated = String::new();
        for (index, token) in found.iter().enumerate() {
            let next = found.get(index + 1).map_or(code.len(), |next| next.range.start);
            let (word, space) = (&code[token.range.clone()], &code[token.range.end..next]);
            mutated.extend(match (self.below(found.len()) < 2, breaks.then(|| self.below(3))) {
                (false, _) => [word, space],
                (true, None) => [word, self.pick(&SPACES)],
                (true, Some(0)) => ["", space],
                (true, Some(1)) => [self.pick(&scraps), space],
                (true, Some(_)) => [word, self.pick(&scraps)],
            });
        }
        mutated
    }
}

/// Statements of the sample, and its single lines, each mutated in turn.
fn mutations(seed: u64, count: usize, breaks: bool) -> impl Iterator<Item = String> {
    let statements = outline(Default::default(), SAMPLE)
        .into_iter()
        .map(|heading| &SAMPLE[heading.span.range()]);
    let pieces: Vec<_> = statements.chain(SAMPLE.lines().filter(|_| breaks)).collect();
    let mut mutator = Mutator(Xoshiro256PlusPlus::seed_from_u64(seed));
    (0..count).map(move |_| {
        let piece = mutator.pick(&pieces);
        mutator.mutate(piece, breaks)
    })
}

fn comments(code: &str) -> Vec<&str> {
    let found = tokens(code)
        .into_iter()
        .filter(|token| matches!(token.kind, TokenKind::Comment | TokenKind::Doc));
    found.map(|token| code[token.range].trim_end()).collect()
}

fn check_valid(code: &str) {
    let tidy = format(code).unwrap_or_else(|faults| panic!("{code}\n{faults:?}"));
    assert_eq!(tree(&tidy), tree(code), "{code}");
    assert_eq!(comments(&tidy), comments(code), "{code}");
    assert_eq!(format(&tidy).unwrap(), tidy, "{code}");
    let headings = outline(Default::default(), code);
    let one_by_one: Vec<_> =
        headings.iter().flat_map(|heading| parse_at(code, heading.span).statements).collect();
    assert_eq!(one_by_one, read(code).statements, "{code}");
}

fn check_fault(code: &str, fault: &Fault) {
    let spans = fault.fix.iter().chain(&fault.related).map(|(span, _)| *span);
    for span in spans.chain([fault.span.unwrap()]) {
        assert!(code.get(span.range()).is_some(), "{code}\n{fault:?}");
    }
    for sentence in [&fault.message, fault.help.as_ref().unwrap()] {
        let is_sentence = sentence.starts_with(|c: char| c.is_uppercase() || c == '`')
            && sentence.ends_with(['.', '?']);
        assert!(
            is_sentence && !sentence.contains("``") && !sentence.contains('\n'),
            "{code}\n{fault:?}"
        );
    }
    assert_ne!(fault.code, "syntax", "{code}");
}

/// Checks each text, and counts those that were valid.
fn check_all(texts: impl Iterator<Item = String>) -> usize {
    let is_valid = |code: &String| {
        let faults = read(code).faults;
        faults.iter().for_each(|fault| check_fault(code, fault));
        is_incomplete(code);
        assert!(tokens(code).windows(2).all(|pair| pair[0].range.end <= pair[1].range.start));
        !faults.iter().any(Fault::is_error)
    };
    texts.filter(is_valid).inspect(|code| check_valid(code)).count()
}

#[test]
fn formatting_keeps_the_meaning_and_is_stable() {
    assert!(check_all(mutations(1, 600, false)) > 200);
}

#[test]
fn any_damage_gives_a_tree_or_a_well_formed_fault() {
    assert!((100..2000).contains(&check_all(mutations(2, 3000, true))));
}
