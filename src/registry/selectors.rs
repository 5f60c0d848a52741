//! Finding a timer by its selector, and a script entry by its id.
//!
//! A selector lies in its timer's record, so a target with few timers is simply searched. The
//! timers of a target with many, and all script entries, are in an index as well.

use super::{Flags, TimerEntry, TimerId};
use crate::error::Result;
use crate::host::{Target, pointer_to};
use crate::spec::{Selector, SelectorKind};
use crate::store::{
    Heap, Slab, Table, add_to_table, hash_bytes, hash_word, reserve_table, trim_table,
};
use std::iter::successors;

/// A target with this many timers is indexed before it gets another.
const FEW: usize = 8;
/// Holds any member pointer, and most keys.
const SHORT: usize = 22;
/// As a length: the selector is long. Its record has a hash of it, and the texts have its bytes.
const LONG: u8 = u8::MAX;

type Timers<T> = Slab<TimerEntry<T>>;

/// A selector's bytes padded with zeros, and then a byte each for its length and its kind. It is made
/// and compared as three words, since a call of `memcpy` or `memcmp` would cost as much as the rest
/// of a look-up.
#[derive(Clone, Copy)]
pub struct StoredSelector([[u8; 8]; 3]);

pub fn is_long(bytes: &&[u8]) -> bool {
    bytes.len() > SHORT
}

/// Up to eight bytes as a word, padded with zeros.
fn short_word(bytes: &[u8]) -> u64 {
    match bytes.first_chunk().zip(bytes.last_chunk()) {
        Some((&low, &high)) => {
            let (low, high) = (u32::from_le_bytes(low), u32::from_le_bytes(high));
            u64::from(low) | u64::from(high) << (8 * (bytes.len() - 4))
        }
        None => bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

/// The three words of a selector that is not long.
#[inline(always)] // The words then stay in registers.
fn words_of(Selector { kind, bytes }: Selector) -> [u64; 3] {
    let (len, tail) = (bytes.len(), tail_of(bytes.len() as u8, kind));
    if let ([first, second], []) = bytes.as_chunks() {
        return [u64::from_le_bytes(*first), u64::from_le_bytes(*second), tail];
    }
    let (Some((&first, rest)), Some(&last)) = (bytes.split_first_chunk(), bytes.last_chunk())
    else {
        return [short_word(bytes), 0, tail];
    };
    let (first, last) = (u64::from_le_bytes(first), u64::from_le_bytes(last));
    match rest.first_chunk() {
        Some(&second) => [first, u64::from_le_bytes(second), last >> (8 * (24 - len)) | tail],
        None if len == 8 => [first, 0, tail],
        None => [first, last >> (8 * (16 - len)), tail],
    }
}

/// The last two bytes, in their place in the last word.
fn tail_of(len: u8, kind: SelectorKind) -> u64 {
    (u64::from(len) | (kind as u64) << 8) << 48
}

impl StoredSelector {
    #[inline(always)]
    pub fn new(selector: Option<Selector>) -> Self {
        match selector {
            None => Self::of([0, 0, u64::from(u8::MAX) << 56]),
            Some(Selector { kind, bytes }) if is_long(&bytes) => {
                Self::of([hash_bytes(0, bytes), 0, tail_of(LONG, kind)])
            }
            Some(selector) => Self::short(selector),
        }
    }

    /// As `new`, for a selector that is not long.
    #[inline(always)]
    pub fn short(selector: Selector) -> Self {
        Self::of(words_of(selector))
    }

    fn of(words: [u64; 3]) -> Self {
        Self(words.map(u64::to_le_bytes))
    }

    pub fn is(&self, other: Self) -> bool {
        (0..3).all(|word| self.0[word] == other.0[word])
    }

    /// The selector as it was given. `long` gives its bytes if they are not here.
    pub fn read<'a>(&'a self, long: impl FnOnce() -> Option<&'a [u8]>) -> Option<Selector<'a>> {
        Some(Selector { kind: self.kind()?, bytes: self.bytes().or_else(long)? })
    }

    fn kind(&self) -> Option<SelectorKind> {
        use SelectorKind::{Function, Key, Member, Script};
        [Function, Member, Key, Script].get(usize::from(self.0.as_flattened()[SHORT + 1])).copied()
    }

    /// `None` if it is long.
    fn bytes(&self) -> Option<&[u8]> {
        let stored = self.0.as_flattened();
        stored.get(..stored[SHORT].into())
    }

    fn hash(&self, target: Option<Target>) -> u64 {
        let seed = hash_word(pointer_to(target).addr() as u64);
        self.0.iter().fold(seed, |hash, &word| hash_word(hash ^ u64::from_le_bytes(word)))
    }
}

pub struct SelectorIndex<T>(Table<TimerId<T>>);

fn hash_of<T>(timers: &Timers<T>) -> impl Fn(&TimerId<T>) -> u64 {
    |&id| timers[id].data.selector.hash(timers[id].target)
}

impl<T> SelectorIndex<T> {
    pub fn new(heap: Heap) -> Self {
        Self(Table::new_in(heap))
    }

    #[cfg(feature = "testing")]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The timers with this target and selector. If it is long, only its hash is sure to match.
    pub fn candidates(
        &self,
        timers: &Timers<T>,
        target: Option<Target>,
        selector: Selector,
    ) -> impl Iterator<Item = TimerId<T>> {
        let wanted = StoredSelector::new(Some(selector));
        let found = self.0.iter_hash(wanted.hash(target)).copied();
        found.filter(move |&id| timers[id].target == target && timers[id].data.selector.is(wanted))
    }

    /// Whether a new timer goes into the index, given the newest of its target's. If so, it makes
    /// room, and indexes the others.
    #[inline(always)]
    pub fn admit(
        &mut self,
        timers: &mut Timers<T>,
        newest: Option<TimerId<T>>,
        is_script: bool,
    ) -> Result<bool> {
        let is_indexed = |timer: &TimerEntry<T>| timer.flags.contains(Flags::INDEXED);
        match newest.map(|id| &timers[id]) {
            None if !is_script => Ok(false),
            Some(newest) if newest.next().is_none() && !is_indexed(newest) => Ok(false),
            Some(timer) if !is_indexed(timer) => self.insert_if_many(timers, newest),
            _ => reserve_table(&mut self.0, 1, hash_of(timers)).map(|()| true),
        }
    }

    #[inline(never)]
    fn insert_if_many(
        &mut self,
        timers: &mut Timers<T>,
        mut next: Option<TimerId<T>>,
    ) -> Result<bool> {
        if successors(next, |&id| timers[id].next()).count() < FEW {
            return Ok(false);
        }
        reserve_table(&mut self.0, FEW + 1, hash_of(timers))?;
        while let Some(id) = next {
            self.insert(timers, id);
            next = timers[id].next();
        }
        Ok(true)
    }

    /// There must be room. A timer without a selector gets only the flag, which speaks for its list.
    #[inline(never)]
    pub fn insert(&mut self, timers: &mut Timers<T>, id: TimerId<T>) {
        timers[id].flags |= Flags::INDEXED;
        if timers[id].data.selector.kind().is_some() {
            add_to_table(&mut self.0, id, hash_of(timers));
        }
    }

    #[inline(never)]
    pub fn remove(&mut self, timers: &mut Timers<T>, id: TimerId<T>) {
        timers[id].flags -= Flags::INDEXED;
        if let Ok(found) = self.0.find_entry(hash_of(timers)(&id), |&other| other == id) {
            found.remove();
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn trim(&mut self, timers: &Timers<T>) {
        trim_table(&mut self.0, 0, hash_of(timers));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_selector_is_read_back_as_it_was_given() {
        use SelectorKind::{Function, Key, Member, Script};
        let bytes: [u8; SHORT] = std::array::from_fn(|at| 200 + at as u8);
        for (len, kind) in (0..=SHORT).zip([Function, Member, Key, Script].into_iter().cycle()) {
            let stored = StoredSelector::new(Some(Selector { kind, bytes: &bytes[..len] }));
            assert_eq!((stored.kind(), stored.bytes()), (Some(kind), Some(&bytes[..len])));
        }
    }

    #[test]
    fn selectors_that_differ_in_their_kind_or_length_or_in_any_one_byte_are_different() {
        let key = |bytes| Selector { kind: SelectorKind::Key, bytes };
        let zeros = [0; SHORT + 1];
        for len in 0..=SHORT {
            let stored = StoredSelector::new(Some(key(&zeros[..len])));
            let is = |other: Selector| stored.0 == StoredSelector::new(Some(other)).0;
            assert!(is(key(&zeros[..len])) && !is(key(&zeros[..=len])));
            assert!(!is(Selector { kind: SelectorKind::Member, bytes: &zeros[..len] }));
            for at in 0..len {
                let mut other = zeros;
                other[at] = 1;
                let other = Selector { kind: SelectorKind::Key, bytes: &other[..len] };
                assert!(!is(other), "byte {at} of {len}");
            }
        }
    }
}
