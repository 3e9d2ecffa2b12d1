//! Seeded chance. A seed must give the same rolls on every platform and in every release, so only
//! the generator's raw words come from a crate, and tests pin all that is made of them.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng as _, SeedableRng};

use crate::number::Number;

#[derive(Clone, Debug)]
pub(crate) struct Rng {
    words: Xoshiro256PlusPlus,
    /// Goes up by one for each even throw, and by more than can be recalled for any other use.
    thrown: u64,
    /// The last even throws, the newest last.
    last: [Throw; RECALLED],
}

const RECALLED: usize = 2;

/// One of so many equally likely faces, counted from 0.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Throw {
    pub faces: u64,
    pub face: u64,
}

impl From<Xoshiro256PlusPlus> for Rng {
    fn from(words: Xoshiro256PlusPlus) -> Rng {
        Rng { words, thrown: 0, last: Default::default() }
    }
}

impl Rng {
    pub fn new(seed: u64) -> Rng {
        Xoshiro256PlusPlus::seed_from_u64(seed).into()
    }

    /// A mark for [`Self::throws_since`].
    pub fn thrown(&self) -> u64 {
        self.thrown
    }

    /// All that the generator has been used for since a mark, if that is a few even throws.
    pub fn throws_since(&self, mark: u64) -> Option<&[Throw]> {
        let count = usize::try_from(self.thrown.checked_sub(mark)?).ok()?;
        Some(&self.last[RECALLED.checked_sub(count)?..])
    }

    /// The generator's four words, which it gives away only through serde.
    pub fn state(&self) -> [u64; 4] {
        let fields = serde_json::to_value(&self.words).unwrap_or_default();
        std::array::from_fn(|at| fields["s"][at].as_u64().unwrap_or_default())
    }

    pub fn from_state(words: [u64; 4]) -> Rng {
        Rng::from(Xoshiro256PlusPlus::from_seed(std::array::from_fn(|at| {
            words[at / 8].to_le_bytes()[at % 8]
        })))
    }

    /// One of a seed's independent streams.
    pub fn stream(seed: u64, index: u64) -> Rng {
        Rng::new(seed ^ Rng::new(index).word())
    }

    #[inline]
    pub fn word(&mut self) -> u64 {
        self.thrown += RECALLED as u64 + 1;
        self.words.next_u64()
    }

    /// A number under `bound`, without bias: Lemire's multiply-and-reject.
    #[inline]
    pub fn below(&mut self, bound: u64) -> u64 {
        loop {
            let product = u128::from(self.words.next_u64()) * u128::from(bound);
            let low = product as u64;
            if low >= bound || low >= bound.wrapping_neg() % bound {
                let face = (product >> 64) as u64;
                self.thrown += 1;
                self.last = [self.last[1], Throw { faces: bound, face }];
                return face;
            }
        }
    }

    /// A number from 0 up to, but not including, 1.
    pub fn fraction(&mut self) -> f64 {
        (self.word() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// An index, as likely as its weight. No weight may be negative, and one must be positive.
    pub fn weighted(&mut self, weights: &[Number]) -> u64 {
        let total: f64 = weights.iter().map(|weight| weight.to_f64()).sum();
        let mut left = self.fraction() * total;
        let mut chosen = 0;
        for (index, weight) in weights.iter().enumerate().filter(|(_, weight)| !weight.is_zero()) {
            chosen = index;
            left -= weight.to_f64();
            if left < 0.0 {
                break;
            }
        }
        chosen as u64
    }
}

/// Turns each draw's position among the items left into its place in the whole list, all from 0.
///
/// The cost does not depend on the length of the list, which may be a huge range. `work` is told
/// of it as it goes, and may stop it.
pub(crate) fn places_of<E>(
    positions: &[u64],
    work: &mut impl FnMut(usize) -> Result<(), E>,
) -> Result<Vec<u64>, E> {
    let mut draws: Vec<(u64, usize)> = positions.iter().copied().zip(0..).collect();
    place_and_sort(&mut draws, work)?;
    let mut places = vec![0; positions.len()];
    for (place, turn) in draws {
        places[turn] = place;
    }
    Ok(places)
}

fn place_and_sort<E>(
    draws: &mut [(u64, usize)],
    work: &mut impl FnMut(usize) -> Result<(), E>,
) -> Result<(), E> {
    if draws.len() < 2 {
        return Ok(());
    }
    let (earlier, later) = draws.split_at_mut(draws.len() / 2);
    place_and_sort(earlier, work)?;
    place_and_sort(later, work)?;
    // Each later draw moves up past the items that the earlier ones had taken out.
    let mut passed = 0;
    for (place, _) in later {
        while earlier.get(passed).is_some_and(|taken| taken.0 <= *place + passed as u64) {
            passed += 1;
        }
        *place += passed as u64;
    }
    draws.sort();
    work(draws.len() / 4)
}
