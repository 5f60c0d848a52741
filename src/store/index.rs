//! A hash table from 32-bit hashes to ids; the caller compares the keys.
//!
//! It probes linearly and closes gaps on removal, so churn never forces a rehash. Slots lie in
//! the order of their hashes' top bits, so resizing is one sequential pass that reads no key.

use super::{Array, Heap, Id, NONE};
use crate::error::Result;

#[derive(Clone, Copy)]
struct Slot {
    hash: u32,
    id: Id,
}

const EMPTY: Slot = Slot { hash: 0, id: NONE };

pub struct Index {
    /// Empty, or a power of two long.
    slots: Array<Slot>,
    len: usize,
    /// The most ids that `slots` may hold.
    room: usize,
}

/// Mixes every bit of `word` into the result, so that no stride of addresses collides.
#[inline]
pub fn hash_word(word: u64) -> u32 {
    let once = word.wrapping_mul(0x9E37_79B9_7F4A_7C15);
    ((once ^ (once >> 32)).wrapping_mul(0xD6E8_FEB8_6659_FD93) >> 32) as u32
}

#[inline]
pub fn hash_bytes(seed: u32, bytes: &[u8]) -> u32 {
    let (words, rest) = bytes.as_chunks::<8>();
    let rest = rest.iter().fold(bytes.len() as u64, |word, &byte| word << 8 | u64::from(byte));
    let mix =
        |state: u64, word: u64| (state ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29);
    hash_word(words.iter().map(|&word| u64::from_le_bytes(word)).fold(mix(seed.into(), rest), mix))
}

/// Small tables stay half empty for speed; in large ones memory matters more.
fn room_in(slots: usize) -> usize {
    if slots < 1 << 17 { slots / 2 } else { slots / 5 * 4 }
}

fn slots_for(ids: usize) -> usize {
    let mut slots = 16;
    while room_in(slots) < ids {
        slots *= 2;
    }
    slots
}

impl Index {
    pub const fn new(heap: Heap) -> Self {
        Self { slots: Array::new(heap), len: 0, room: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize
    }

    #[inline]
    fn after(&self, place: usize) -> usize {
        (place + 1) & (self.slots.len() - 1)
    }

    #[inline]
    pub fn reserve(&mut self, extra: usize) -> Result<()> {
        if self.room - self.len >= extra {
            Ok(())
        } else {
            self.resize(slots_for(self.len + extra))
        }
    }

    /// Gives back memory beyond room for `keep` ids, if memory allows.
    pub fn trim(&mut self, keep: usize) {
        let slots = slots_for(keep.max(self.len));
        if slots < self.slots.len() {
            // Failing to shrink loses nothing.
            let _ = self.resize(slots);
        }
    }

    #[cold]
    fn resize(&mut self, count: usize) -> Result<()> {
        let mut slots = Array::with_capacity(self.slots.heap(), count)?;
        (0..count).for_each(|_| slots.push(EMPTY));
        let old = std::mem::replace(self, Self { slots, len: 0, room: room_in(count) });
        for slot in old.slots.iter().filter(|slot| slot.id != NONE) {
            self.insert(slot.hash, slot.id);
        }
        Ok(())
    }

    pub fn clear(&mut self) {
        self.slots.fill(EMPTY);
        self.len = 0;
    }

    /// The ids stored under `hash`.
    #[inline]
    pub fn matches(&self, hash: u32) -> impl Iterator<Item = Id> {
        let mut place = self.home(hash);
        std::iter::from_fn(move || {
            loop {
                let slot = self.slots.get(place).filter(|slot| slot.id != NONE)?;
                place = self.after(place);
                if slot.hash == hash {
                    return Some(slot.id);
                }
            }
        })
    }

    #[inline]
    pub fn insert(&mut self, hash: u32, id: Id) {
        assert!(self.len < self.room, "room was reserved");
        let mut place = self.home(hash);
        while self.slots[place].id != NONE {
            place = self.after(place);
        }
        self.slots[place] = Slot { hash, id };
        self.len += 1;
    }

    #[inline]
    pub fn remove(&mut self, hash: u32, id: Id) {
        let mut gap = self.home(hash);
        while (self.slots[gap].id, self.slots[gap].hash) != (id, hash) {
            assert!(self.slots[gap].id != NONE, "the id is in the index");
            gap = self.after(gap);
        }
        let mask = self.slots.len() - 1;
        let mut place = self.after(gap);
        while self.slots[place].id != NONE {
            let slot = self.slots[place];
            if place.wrapping_sub(self.home(slot.hash)) & mask >= place.wrapping_sub(gap) & mask {
                self.slots[gap] = slot;
                gap = place;
            }
            place = self.after(place);
        }
        self.slots[gap] = EMPTY;
        self.len -= 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colliding_ids_survive_removals_that_wrap_around() {
        let hash = |id: Id| u32::MAX - id % 3 * (1 << 27);
        let mut index = Index::new(Heap::SYSTEM);
        for id in 0..30 {
            index.reserve(1).unwrap();
            index.insert(hash(id), id);
        }
        for gone in 0..30 {
            index.remove(hash(gone), gone);
            index.trim(0);
            assert!(
                (0..30).all(|id| index.matches(hash(id)).any(|found| found == id) == (id > gone))
            );
        }
        assert_eq!(index.slots.len(), 16);
    }

    #[test]
    fn addresses_of_any_stride_spread_out() {
        for shift in [3, 4, 6, 12, 20, 32, 40] {
            let mut homes: Vec<_> = (1..=4_096).map(|n| hash_word(n << shift) >> 19).collect();
            homes.sort_unstable();
            homes.dedup();
            assert!(homes.len() > 3_000, "stride 2^{shift}: {} homes", homes.len());
        }
    }
}
