//! Sets of a frame's slots.

use smallvec::SmallVec;

use super::Slot;

#[derive(Clone, Debug, Default)]
pub(crate) struct Slots(SmallVec<[u64; 2]>);

impl Slots {
    fn word(&self, index: usize) -> u64 {
        self.0.get(index).copied().unwrap_or(0)
    }

    #[inline]
    fn combine(&self, other: &Slots, words: impl Fn(u64, u64) -> u64) -> Slots {
        let length = self.0.len().max(other.0.len());
        if length <= 2 {
            return Slots([0, 1].map(|index| words(self.word(index), other.word(index))).into());
        }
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

    pub fn add(&mut self, slot: Slot) {
        if self.0.len() <= slot / 64 {
            self.0.resize(slot / 64 + 1, 0);
        }
        self.0[slot / 64] |= 1 << (slot % 64);
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    pub fn list(&self) -> Vec<Slot> {
        let mut slots = Vec::new();
        for (index, mut word) in self.0.iter().copied().enumerate() {
            while word != 0 {
                slots.push(index * 64 + word.trailing_zeros() as usize);
                word &= word - 1;
            }
        }
        slots
    }
}

impl FromIterator<Slot> for Slots {
    fn from_iter<I: IntoIterator<Item = Slot>>(slots: I) -> Slots {
        let mut all = Slots::default();
        slots.into_iter().for_each(|slot| all.add(slot));
        all
    }
}
