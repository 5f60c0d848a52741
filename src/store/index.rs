//! A hash table of ids. The caller hashes and compares their keys.
//!
//! A bucket holds seven ids and a byte of each one's hash, which are compared all at once, so a
//! look-up seldom mispredicts a branch. It also counts the ids that passed it by because it was
//! full, so removal leaves no tombstone and churn never forces a rehash.

use super::{Array, Heap, Id};
use crate::error::Result;

const WAYS: usize = 7;
/// Ids to a bucket, on average, at most.
const LOAD: usize = 5;

const LOW_BITS: u64 = 0x0001_0101_0101_0101;
const HIGH_BITS: u64 = LOW_BITS << 7;

#[derive(Clone, Copy, Default)]
struct Bucket {
    /// A tag for each id, with the top bit set, or 0. Then the count, which sticks at its maximum.
    bytes: [u8; WAYS + 1],
    ids: [Id; WAYS],
}

pub struct Index {
    buckets: Array<Bucket>,
    len: usize,
}

/// Mixes every bit of `word` into the result, so that no stride of addresses collides.
#[inline(always)]
pub fn hash_word(word: u64) -> u32 {
    let once = word.wrapping_mul(0x9E37_79B9_7F4A_7C15);
    ((once ^ (once >> 32)).wrapping_mul(0xD6E8_FEB8_6659_FD93) >> 32) as u32
}

#[inline(always)]
pub fn hash_bytes(seed: u32, bytes: &[u8]) -> u32 {
    let mix =
        |state: u64, word: u64| (state ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29);
    let mut state = u64::from(seed) << 32 | bytes.len() as u64;
    let Some(&last) = bytes.last_chunk() else {
        return hash_word(mix(
            state,
            bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)) << 8,
        ));
    };
    let mut rest = bytes;
    while let Some((&word, more @ [_, ..])) = rest.split_first_chunk() {
        (state, rest) = (mix(state, u64::from_le_bytes(word)), more);
    }
    hash_word(mix(state, u64::from_le_bytes(last)))
}

#[inline(always)]
fn tag(hash: u32) -> u8 {
    hash as u8 | 0x80
}

#[inline(always)]
fn first_way(ways: u64) -> usize {
    (ways.trailing_zeros() as usize / 8).min(WAYS - 1)
}

impl Bucket {
    /// The first way, of those that may have this hash, whose id `accept` takes.
    #[inline(always)]
    fn way(&self, hash: u32, mut accept: impl FnMut(Id) -> bool) -> Option<usize> {
        let differences = u64::from_le_bytes(self.bytes) ^ (LOW_BITS * u64::from(tag(hash)));
        let mut ways = differences.wrapping_sub(LOW_BITS) & !differences & HIGH_BITS;
        while ways != 0 {
            if accept(self.ids[first_way(ways)]) {
                return Some(first_way(ways));
            }
            ways &= ways - 1;
        }
        None
    }
}

/// Small tables grow fast, to be rebuilt seldom; in large ones memory matters more.
fn buckets_for(ids: usize) -> usize {
    let mut buckets = 4;
    while buckets * LOAD < ids {
        buckets = if buckets < 4096 { buckets * 4 } else { buckets / 4 * 7 };
    }
    buckets
}

impl Index {
    pub const fn new(heap: Heap) -> Self {
        Self { buckets: Array::new(heap), len: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.buckets.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    fn after(&self, place: usize) -> usize {
        if place + 1 == self.buckets.len() { 0 } else { place + 1 }
    }

    #[inline(always)]
    pub fn has_room(&self, extra: usize) -> bool {
        self.len + extra <= self.buckets.len() * LOAD
    }

    #[inline(always)]
    pub fn reserve(&mut self, extra: usize, hash_of: impl Fn(Id) -> u32) -> Result<()> {
        if self.has_room(extra) {
            return Ok(());
        }
        self.resize(self.len + extra, &hash_of)
    }

    /// Gives back memory beyond room for `keep` ids, if memory allows.
    pub fn trim(&mut self, keep: usize, hash_of: impl Fn(Id) -> u32) {
        let keep = keep.max(self.len);
        if buckets_for(keep) < self.buckets.len() {
            // Failing to shrink loses nothing.
            let _ = self.resize(keep, &hash_of);
        }
    }

    /// An empty index with room for this one's ids and `extra` more.
    pub fn emptied(&self, extra: usize) -> Result<Self> {
        self.sized_for(self.len + extra)
    }

    fn sized_for(&self, ids: usize) -> Result<Self> {
        Ok(Self {
            buckets: Array::filled(self.buckets.heap(), buckets_for(ids), Bucket::default())?,
            len: 0,
        })
    }

    #[cold]
    fn resize(&mut self, ids: usize, hash_of: &dyn Fn(Id) -> u32) -> Result<()> {
        const BATCH: usize = 32;
        let old = std::mem::replace(self, self.sized_for(ids)?);
        // In batches, so that there is no branch on a way being used and the keys' reads overlap.
        for batch in old.buckets.chunks(BATCH) {
            let (mut found, mut len) = ([(0, 0); BATCH * WAYS + 1], 0);
            for bucket in batch.iter().filter(|bucket| bucket.bytes != [0; WAYS + 1]) {
                for way in 0..WAYS {
                    found[len].1 = bucket.ids[way];
                    len += usize::from(bucket.bytes[way] >> 7);
                }
            }
            found[..len].iter_mut().for_each(|(hash, id)| *hash = hash_of(*id));
            found[..len].iter().for_each(|&(hash, id)| self.insert(hash, id));
        }
        Ok(())
    }

    pub fn clear(&mut self) {
        self.buckets.fill(Bucket::default());
        self.len = 0;
    }

    /// One look at one bucket: `Some(None)` if no id has this hash, the likeliest id if there is
    /// one, or `None` if only `find` can tell.
    #[inline(always)]
    pub fn glance(&self, hash: u32) -> Option<Option<Id>> {
        let bucket = self.buckets.get(self.home(hash))?;
        match bucket.way(hash, |_| true) {
            Some(way) => Some(Some(bucket.ids[way])),
            None => (bucket.bytes[WAYS] == 0).then_some(None),
        }
    }

    /// The first id that `accept` takes. It is offered all with this hash, and some others.
    #[inline(always)]
    pub fn find(&self, hash: u32, mut accept: impl FnMut(Id) -> bool) -> Option<Id> {
        let mut place = self.home(hash);
        for _ in 0..self.buckets.len() {
            let bucket = &self.buckets[place];
            if let Some(way) = bucket.way(hash, &mut accept) {
                return Some(bucket.ids[way]);
            }
            if bucket.bytes[WAYS] == 0 {
                break;
            }
            place = self.after(place);
        }
        None
    }

    #[inline(always)]
    pub fn insert(&mut self, hash: u32, id: Id) {
        debug_assert!(self.len < self.buckets.len() * LOAD, "room was reserved");
        self.len += 1;
        let mut place = self.home(hash);
        loop {
            let bucket = &mut self.buckets[place];
            let word = u64::from_le_bytes(bucket.bytes);
            if !word & HIGH_BITS != 0 {
                let way = first_way(!word & HIGH_BITS);
                // Whole words, as a load of one would stall behind a store of a byte.
                bucket.bytes = (word | u64::from(tag(hash)) << (8 * way)).to_le_bytes();
                bucket.ids[way] = id;
                return;
            }
            bucket.bytes[WAYS] = bucket.bytes[WAYS].saturating_add(1);
            place = self.after(place);
        }
    }

    #[inline(always)]
    pub fn remove(&mut self, hash: u32, id: Id) {
        self.len -= 1;
        let mut place = self.home(hash);
        loop {
            let bucket = &mut self.buckets[place];
            if let Some(way) = bucket.way(hash, |found| found == id) {
                bucket.bytes =
                    (u64::from_le_bytes(bucket.bytes) & !(0xFF << (8 * way))).to_le_bytes();
                return;
            }
            let passed = &mut bucket.bytes[WAYS];
            assert!(*passed > 0, "the id is in the index");
            *passed -= u8::from(*passed != u8::MAX);
            place = self.after(place);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colliding_ids_survive_removals_that_wrap_around() {
        let hash = |id: Id| u32::MAX - id % 3;
        let mut index = Index::new(Heap::SYSTEM);
        for id in 0..300 {
            index.reserve(1, hash).unwrap();
            index.insert(hash(id), id);
        }
        for gone in 0..300 {
            index.remove(hash(gone), gone);
            index.trim(0, hash);
            assert!(
                (0..300)
                    .all(|id| index.find(hash(id), |found| found == id).is_some() == (id > gone))
            );
        }
        assert_eq!(index.buckets.len(), 4);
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
