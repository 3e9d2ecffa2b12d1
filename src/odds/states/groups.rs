//! Numbers frames so that those with the same values in some slots get the same number.

use std::hash::Hasher;

use indexmap::map::RawEntryApiV1;
use indexmap::map::raw_entry_v1::RawEntryMut;
use rustc_hash::FxHasher;
use smallvec::SmallVec;

use crate::odds::question::budget::threshold;
use crate::odds::states::{hash_value, is_same};
use crate::odds::weights::dense::whole;
use crate::odds::weights::tally::Map;
use crate::program::Slot;
use crate::value::Value;

/// Up to this many frames of small values, a table would cost more than it saves.
const FEW: usize = threshold(12);

/// The group of each frame, in order of first appearance, and how many groups there are.
type Groups = (Vec<usize>, usize);

pub(crate) fn of<'a>(
    frames: impl ExactSizeIterator<Item = &'a [Value]> + Clone,
    slots: &[Slot],
) -> Groups {
    let are_alike =
        |a: &[Value], b: &[Value]| slots.iter().all(|&slot| is_same(&a[slot], &b[slot]));
    let is_small = |frame: &[Value]| slots.iter().all(|&slot| frame[slot].bulk().size() <= FEW);
    if frames.len() <= FEW && (frames.len() <= 2 || frames.clone().take(1).all(is_small)) {
        let mut firsts = SmallVec::<[&[Value]; FEW]>::new();
        let groups = frames.map(|frame| {
            firsts.iter().position(|first| are_alike(first, frame)).unwrap_or_else(|| {
                firsts.push(frame);
                firsts.len() - 1
            })
        });
        return (groups.collect(), firsts.len());
    }
    if let Some(groups) = on_a_grid(frames.clone(), slots) {
        return groups;
    }
    let mut firsts: Map<&[Value], ()> = Map::default();
    firsts.reserve(frames.len().min(1 << 16));
    let groups = frames.map(|frame| {
        let mut hasher = FxHasher::default();
        slots.iter().for_each(|&slot| hash_value(&frame[slot], &mut hasher));
        let hash = hasher.finish();
        match firsts.raw_entry_mut_v1().from_hash(hash, |first| are_alike(first, frame)) {
            RawEntryMut::Occupied(known) => known.index(),
            RawEntryMut::Vacant(new) => {
                let group = new.index();
                new.insert_hashed_nocheck(hash, frame, ());
                group
            }
        }
    });
    (groups.collect(), firsts.len())
}

/// Without hashing, if the values are whole numbers that lie close together.
fn on_a_grid<'a>(
    frames: impl ExactSizeIterator<Item = &'a [Value]> + Clone,
    slots: &[Slot],
) -> Option<Groups> {
    let (mut cells, mut size) = (vec![0; frames.len()], 1usize);
    for &slot in slots {
        let (low, high) = frames.clone().try_fold((i64::MAX, i64::MIN), |(low, high), frame| {
            whole(&frame[slot]).map(|n| (low.min(n), high.max(n)))
        })?;
        let width = usize::try_from(high.abs_diff(low)).ok()?.checked_add(1)?;
        size = size.checked_mul(width).filter(|&size| size <= 16 * frames.len())?;
        for (cell, frame) in cells.iter_mut().zip(frames.clone()) {
            *cell = *cell * width + (whole(&frame[slot])? - low) as usize;
        }
    }
    let (mut numbers, mut count) = (vec![0u32; size], 0);
    for cell in &mut cells {
        if numbers[*cell] == 0 {
            count += 1;
            numbers[*cell] = count;
        }
        *cell = numbers[*cell] as usize - 1;
    }
    Some((cells, count as usize))
}
