//! A ring of lists, each for one span of time.

use super::list::List;

pub const SLOTS: usize = 1024;

/// A bit for each slot.
#[derive(Clone, Copy, Default)]
pub struct Bits([u64; SLOTS / 64]);

impl Bits {
    #[inline(always)]
    pub fn has(&self, slot: usize) -> bool {
        self.0[slot / 64] >> (slot % 64) & 1 != 0
    }

    #[inline(always)]
    pub fn set(&mut self, slot: usize) {
        self.0[slot / 64] |= 1 << (slot % 64);
    }

    #[inline(always)]
    pub fn clear(&mut self, slot: usize) {
        self.0[slot / 64] &= !(1 << (slot % 64));
    }
}

pub struct Ring {
    pub lists: [List; SLOTS],
    pub occupied: Bits,
}

/// The slot of the span with this number.
#[inline(always)]
pub fn slot(span: u64) -> usize {
    span as usize % SLOTS
}

impl Ring {
    pub fn new() -> Self {
        Self { lists: [List::EMPTY; SLOTS], occupied: Bits::default() }
    }

    /// The list of a slot that is about to get a timer.
    #[inline(always)]
    pub fn occupy(&mut self, slot: usize) -> &mut List {
        self.occupied.set(slot);
        &mut self.lists[slot]
    }

    #[inline(always)]
    pub fn note_if_empty(&mut self, slot: usize) {
        if self.lists[slot].is_empty() {
            self.occupied.clear(slot);
        }
    }

    /// The first occupied span, from the span `start` on.
    pub fn first_from(&self, start: u64) -> Option<u64> {
        let first = slot(start);
        (0..=SLOTS / 64).find_map(|step| {
            let word = (first / 64 + step) % (SLOTS / 64);
            let bits =
                self.occupied.0[word] & if step == 0 { u64::MAX << (first % 64) } else { u64::MAX };
            let found = word * 64 + bits.trailing_zeros() as usize;
            (bits != 0).then(|| start + (found.wrapping_sub(first) % SLOTS) as u64)
        })
    }
}
