//! Several small sums as the digits of one number, so that one sweep adds them all up.

use std::ops::RangeInclusive;

/// Past this many combinations, a sweep with a reading for each sum is the quicker.
const MOST_COMBINATIONS: i64 = 256;

/// The totals that each sum may come to.
pub(super) struct Packing(Vec<RangeInclusive<i64>>);

fn base(totals: &RangeInclusive<i64>) -> i64 {
    totals.end().saturating_sub(*totals.start()).saturating_add(1)
}

impl Packing {
    /// For at most so many turns, each of which adds one of these rows of amounts.
    pub fn of<'a>(
        rows: impl Iterator<Item = &'a [i64]> + Clone,
        sums: usize,
        turns: u32,
    ) -> Option<Packing> {
        let totals = |sum: usize| {
            let totals = rows.clone().map(|row| row[sum].saturating_mul(turns.max(1).into()));
            totals.clone().fold(0, i64::min)..=totals.fold(0, i64::max)
        };
        let all: Vec<_> = (0..sums).map(totals).collect();
        let combinations = all.iter().map(base).fold(1, i64::saturating_mul);
        (sums > 1 && combinations <= MOST_COMBINATIONS).then_some(Packing(all))
    }

    pub fn pack(&self, amounts: &[i64]) -> i64 {
        self.0.iter().zip(amounts).rfold(0, |rest, (totals, amount)| rest * base(totals) + amount)
    }

    pub fn unpack(&self, mut packed: i64) -> impl Iterator<Item = i64> {
        self.0.iter().map(move |totals| {
            let total = (packed - totals.start()).rem_euclid(base(totals)) + totals.start();
            packed = (packed - total) / base(totals);
            total
        })
    }
}

#[test]
fn the_sum_of_packed_amounts_unpacks_to_their_sums() {
    let rows = [[-1, 0, 1], [1, -2, 0]];
    let packing = Packing::of(rows.iter().map(|row| &row[..]), 3, 2).unwrap();
    for (a, b) in [(0, 0), (0, 1), (1, 1)].map(|(a, b)| (rows[a], rows[b])) {
        let sums: Vec<_> = packing.unpack(packing.pack(&a) + packing.pack(&b)).collect();
        assert_eq!(sums, [a[0] + b[0], a[1] + b[1], a[2] + b[2]]);
    }
}
