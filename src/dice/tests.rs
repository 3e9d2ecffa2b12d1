use super::{Chance, Rng, Term, places_of};
use crate::diagnostic::{Fallible, Stop};
use crate::number::Number::{self, Int, Ratio};
use crate::syntax::ast::{Compare::*, Explosion::*, Modifier, Modifier::*, Sides};

fn term(count: i64, sides: i64, modifiers: &[Modifier<i64>]) -> Fallible<Term> {
    let modifiers = modifiers.iter().flat_map(|m| m.try_map(|&n| Ok::<_, ()>(Int(n))));
    Term::new(Int(count), Sides::Numbered(Int(sides)), modifiers.collect())
}

fn refusal(count: i64, sides: i64, modifiers: &[Modifier<i64>]) -> Option<&'static str> {
    term(count, sides, modifiers).err().map(|fault| fault.code)
}

#[test]
fn a_term_that_cannot_stop_is_refused_whatever_its_size() {
    let top = i64::MAX;
    assert_eq!(refusal(1, 1, &[Explode(SameDie, None)]), Some("endless-dice"));
    assert_eq!(refusal(1, 1, &[Explode(Once, None)]), None);
    assert_eq!(refusal(1, top, &[Explode(NewDie, Some((Greater, -5)))]), Some("endless-dice"));
    assert_eq!(refusal(1, top, &[Reroll(Less, top), Reroll(Equal, top)]), Some("endless-dice"));
    assert_eq!(refusal(1, top, &[Reroll(Less, 9), Reroll(Greater, 9)]), None);
    assert_eq!(refusal(1, 2, &[Reroll(Equal, 1), Min(1), Reroll(Equal, 2)]), None);
}

#[test]
fn an_explosion_on_no_face_offers_the_comparison() {
    let fault = term(1, 6, &[Explode(NewDie, Some((Greater, 8)))]).unwrap_err();
    assert!(fault.help.unwrap().contains("`d6! > 8`"));
}

#[test]
fn explosions_count_towards_the_limit() {
    assert_eq!(refusal(1_000_001, 6, &[]), Some("too-many-dice"));
    let term = term(1, 1 << 60, &[Explode(NewDie, Some((Greater, 1)))]).unwrap();
    let result = term.roll(&mut Chance::seeded(1));
    assert!(matches!(result, Err(Stop::Fault(fault)) if fault.code == "too-many-dice"));
}

#[test]
fn dice_are_marked_with_what_happened_to_them() {
    let modifiers = [RerollOnce(Equal, 1), Explode(NewDie, None), DropLowest(1), Count(AtLeast, 5)];
    let term = term(2, 6, &modifiers).unwrap();
    assert_eq!(term.to_string(), "2d6ro1!dl1cs>=5");
    let tray = term.roll(&mut Chance::rigged(vec![1, 2, 6, 4])).unwrap();
    let marks = tray.dice.iter().map(|d| (d.value, [d.rerolled, d.exploded, d.dropped, d.counted]));
    let marks: Vec<_> = marks.map(|(value, marks)| (value, marks.map(u8::from))).collect();
    assert_eq!(marks, [(1, [1, 0, 0, 0]), (6, [0, 1, 0, 1]), (2, [0, 0, 1, 0]), (4, [0; 4])]);
    assert_eq!(tray.total(), Ok(1));
}

#[test]
fn places_agree_with_removing_items_one_by_one() {
    let mut rng = Rng::new(7);
    for length in 0..60 {
        let positions: Vec<u64> = (0..length).map(|turn| rng.below(length + 3 - turn)).collect();
        let mut left: Vec<u64> = (0..length + 3).collect();
        let expected: Vec<u64> = positions.iter().map(|&at| left.remove(at as usize)).collect();
        assert_eq!(places_of(&positions, &mut |_| Ok::<_, ()>(())), Ok(expected));
    }
}

#[test]
fn a_range_is_unbiased_where_a_remainder_would_not_be() {
    // Without the rejection, multiples of three would make half of these, not a third.
    let mut rng = Rng::new(3);
    let multiples = (0..3000).filter(|_| rng.below(3 << 62).is_multiple_of(3)).count();
    assert!((900..1100).contains(&multiples), "{multiples}");
}

/// Released seeds depend on these figures, so they must never change.
#[test]
fn a_seed_gives_the_same_rolls_for_ever() {
    fn eight(mut rng: Rng, mut next: impl FnMut(&mut Rng) -> u64) -> [u64; 8] {
        std::array::from_fn(|_| next(&mut rng))
    }
    let weights: [Number; 4] = [Int(3), Int(0), Ratio(1, 2), Int(2)];
    assert_eq!(Rng::new(1).word(), 14_971_601_782_005_023_387);
    assert_eq!(eight(Rng::new(1), |rng| rng.below(100)), [81, 74, 10, 74, 18, 59, 98, 52]);
    assert_eq!(
        eight(Rng::new(2), |rng| rng.below(3 << 62) % 1000),
        [727, 873, 581, 41, 204, 137, 256, 823]
    );
    assert_eq!(eight(Rng::new(3), |rng| rng.weighted(&weights)), [0, 3, 3, 3, 2, 0, 0, 2]);
    assert_eq!(eight(Rng::stream(4, 5), |rng| rng.below(100)), [96, 69, 68, 98, 0, 17, 43, 91]);
}
