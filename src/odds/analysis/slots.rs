//! Sets of a frame's slots.

use smallvec::SmallVec;

use crate::program::Slot;

#[derive(Clone, Debug, Default)]
pub(crate) struct Slots(SmallVec<[u64; 2]>);

impl Slots {
    fn word(&self, index: usize) -> u64 {
        self.0.get(index).copied().unwrap_or(0)
    }

    fn combine(&self, other: &Slots, words: impl Fn(u64, u64) -> u64) -> Slots {
        let length = self.0.len().max(other.0.len());
        Slots((0..length).map(|index| words(self.word(index), other.word(index))).collect())
    }

    pub fn or(&self, other: &Slots) -> Slots {
        self.combine(other, |a, b| a | b)
    }

    pub fn and(&self, other: &Slots) -> Slots {
        self.combine(other, |a, b| a & b)
    }

    pub fn without(&self, other: &Slots) -> Slots {
        self.combine(other, |a, b| a & !b)
    }

    #[inline]
    pub fn has(&self, slot: Slot) -> bool {
        self.word(slot / 64) >> (slot % 64) & 1 == 1
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    pub fn list(&self) -> Vec<Slot> {
        let words = self.0.iter().enumerate().filter(|(_, word)| **word != 0);
        let slots = words.flat_map(|(index, _)| index * 64..(index + 1) * 64);
        slots.filter(|&slot| self.has(slot)).collect()
    }
}

impl FromIterator<Slot> for Slots {
    fn from_iter<I: IntoIterator<Item = Slot>>(slots: I) -> Slots {
        let mut words = SmallVec::new();
        for slot in slots {
            if words.len() <= slot / 64 {
                words.resize(slot / 64 + 1, 0);
            }
            words[slot / 64] |= 1 << (slot % 64);
        }
        Slots(words)
    }
}
