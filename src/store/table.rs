//! Hash tables. The caller hashes and compares the keys.

use super::Heap;
use crate::error::{Error, Result};
use twox_hash::XxHash3_64;

pub type Table<T> = hashbrown::HashTable<T, Heap>;

const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;

/// Mixes every bit of `word` into both ends of the result, since the table uses both.
pub fn hash_word(word: u64) -> u64 {
    let product = u128::from(word) * u128::from(GOLDEN_RATIO);
    product as u64 ^ (product >> 64) as u64
}

/// Addresses at some strides leave `hash_word` close together, where linear probing would have to
/// pass them all. A second round spreads them. The result has 32 bits.
pub fn hash_address(address: usize) -> usize {
    (hash_word(address as u64).wrapping_mul(GOLDEN_RATIO) >> 32) as usize
}

pub fn hash_bytes(seed: u64, bytes: &[u8]) -> u64 {
    XxHash3_64::oneshot_with_seed(seed, bytes)
}

/// Makes room for `extra` more items, so that inserting them cannot allocate.
pub fn reserve_table<T>(
    table: &mut Table<T>,
    extra: usize,
    hash: impl Fn(&T) -> u64,
) -> Result<()> {
    table.try_reserve(extra, hash).map_err(|_| Error::OutOfMemory)
}

/// Adds an item that the table does not have. There must be room.
#[inline(always)] // The item is then built in its place.
pub fn add_to_table<T>(table: &mut Table<T>, item: T, hash: impl Fn(&T) -> u64) {
    table.insert_unique(hash(&item), item, hash);
}

/// Gives back the room beyond `keep` items, as `trim` does for a vector.
pub fn trim_table<T>(table: &mut Table<T>, keep: usize, hash: impl Fn(&T) -> u64) {
    let (keep, mut smaller) = (keep.max(table.len()), Table::new_in(*table.allocator()));
    if keep < table.capacity() / 2 && reserve_table(&mut smaller, keep, &hash).is_ok() {
        for item in table.drain() {
            add_to_table(&mut smaller, item, &hash);
        }
        *table = smaller;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_of_any_stride_spread_out() {
        for shift in [3, 4, 6, 12, 20, 32, 40] {
            let mut buckets: Vec<_> = (1..=4_096).map(|n| hash_word(n << shift) % 8_192).collect();
            buckets.sort_unstable();
            buckets.dedup();
            assert!(buckets.len() > 2_000, "stride 2^{shift}: {} buckets", buckets.len());
        }
    }
}
