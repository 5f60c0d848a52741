//! Finding a timer by its selector, and a script entry by its id.
//!
//! A selector lies in its timer's record, so a target with few timers is simply searched. The
//! timers of a target with many, and all script entries, are in an index as well.

use super::texts::TextOf;
use super::{Entry, Flags, Lists, Registry, TimerData, TimerId};
use crate::error::{Error, Result};
use crate::host::{Target, pointer_to};
use crate::spec::{Selector, SelectorKind};
use crate::store::{
    Heap, Slab, Table, add_to_table, hash_bytes, hash_word, reserve_table, trim_table,
};

/// A target with this many timers is indexed before it gets another.
pub const FEW: usize = 8;
/// Holds any member pointer, and most keys.
const SHORT: usize = 22;
/// As a length: the selector is long. Its record has a hash of it, and the texts have its bytes.
const LONG: u8 = u8::MAX;

/// A timer's id and its record.
type Found<'a, T> = (TimerId<T>, &'a Entry<TimerData<T>>);
type Timers<T> = Slab<Entry<TimerData<T>>>;

/// A selector's bytes padded with zeros, and then a byte each for its length and its kind. It is made
/// and compared as three words, since a call of `memcpy` or `memcmp` would cost as much as the rest
/// of a look-up.
#[derive(Clone, Copy)]
pub struct StoredSelector([[u8; 8]; 3]);

pub fn is_long(bytes: &&[u8]) -> bool {
    bytes.len() > SHORT
}

/// Up to eight bytes as a word, padded with zeros.
#[inline(always)]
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
#[inline(always)]
fn words_of(Selector { kind, bytes }: Selector) -> [u64; 3] {
    let (len, tail) = (bytes.len(), tail_of(bytes.len() as u8, kind));
    let (Some((&first, rest)), Some(&last)) = (bytes.split_first_chunk(), bytes.last_chunk())
    else {
        return [short_word(bytes), 0, tail];
    };
    let (first, last) = (u64::from_le_bytes(first), u64::from_le_bytes(last));
    match rest.first_chunk() {
        Some(_) if len == 16 => [first, last, tail],
        Some(&second) => [first, u64::from_le_bytes(second), last >> (8 * (24 - len)) | tail],
        None if len == 8 => [first, 0, tail],
        None => [first, last >> (8 * (16 - len)), tail],
    }
}

/// The last two bytes, in their place in the last word.
#[inline(always)]
fn tail_of(len: u8, kind: SelectorKind) -> u64 {
    (u64::from(len) | (kind as u64) << 8) << 48
}

impl StoredSelector {
    #[inline(always)]
    pub fn new(selector: Option<Selector>) -> Self {
        let words = match selector {
            None => [0, 0, u64::from(u8::MAX) << 56],
            Some(Selector { kind, bytes }) if is_long(&bytes) => {
                [hash_bytes(0, bytes), 0, tail_of(LONG, kind)]
            }
            Some(selector) => words_of(selector),
        };
        Self([words[0].to_le_bytes(), words[1].to_le_bytes(), words[2].to_le_bytes()])
    }

    #[inline(always)]
    fn is(&self, words: [u64; 3]) -> bool {
        let [first, second, third] = self.0;
        u64::from_le_bytes(first) == words[0]
            && u64::from_le_bytes(second) == words[1]
            && u64::from_le_bytes(third) == words[2]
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

    /// There must be room. A timer without a selector gets only the flag, which speaks for its list.
    pub fn insert(&mut self, timers: &mut Timers<T>, id: TimerId<T>) {
        timers[id].flags |= Flags::INDEXED;
        if timers[id].data.selector.kind().is_some() {
            add_to_table(&mut self.0, id, hash_of(timers));
        }
    }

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

impl<U, T> Registry<U, T> {
    pub fn selector(&self, id: TimerId<T>) -> Option<Selector<'_>> {
        self.selector_of(id, &self.timers[id])
    }

    /// As `selector`, with the timer's record in hand.
    #[inline]
    pub fn selector_of<'a>(
        &'a self,
        id: TimerId<T>,
        timer: &'a Entry<TimerData<T>>,
    ) -> Option<Selector<'a>> {
        let stored = &timer.data.selector;
        let bytes = stored.bytes().or_else(|| self.texts.get(TextOf::Key(id.number())))?;
        Some(Selector { kind: stored.kind()?, bytes })
    }

    /// The oldest of a target's timers with this selector. There can be two: a cocos timer in its
    /// last call, and its successor.
    #[inline(always)]
    pub fn timer_in(&self, lists: Lists<U, T>, selector: Selector) -> Option<TimerId<T>> {
        self.record_in(lists, selector).map(|(id, _)| id)
    }

    /// As `timer_in`, with the timer's record.
    #[inline(always)]
    pub fn record_in(&self, lists: Lists<U, T>, selector: Selector) -> Option<Found<'_, T>> {
        let mut id = lists.timers?;
        let mut timer = &self.timers[id];
        if timer.flags.contains(Flags::INDEXED) || is_long(&selector.bytes) {
            return self.timer_except(id, selector.kind, selector.bytes, None);
        }
        let (words, mut oldest) = (words_of(selector), None);
        loop {
            if timer.data.selector.is(words) {
                oldest = Some((id, timer));
            }
            let Some(next) = timer.next() else { return oldest };
            (id, timer) = (next, &self.timers[next]);
        }
    }

    /// As `record_in`, for any key and any list, given its newest timer. It passes over `except`.
    #[inline(never)]
    pub fn timer_except(
        &self,
        newest: TimerId<T>,
        kind: SelectorKind,
        bytes: &[u8],
        except: Option<TimerId<T>>,
    ) -> Option<Found<'_, T>> {
        let (selector, timer) = (Selector { kind, bytes }, &self.timers[newest]);
        let id = if timer.flags.contains(Flags::INDEXED) {
            self.indexed_timer(timer.target, selector, except)
        } else {
            let timers = self.timers_in(Lists { timers: Some(newest), ..Lists::EMPTY });
            timers.filter(|&id| Some(id) != except && self.selector(id) == Some(selector)).last()
        }?;
        Some((id, &self.timers[id]))
    }

    #[inline(never)]
    pub(super) fn indexed_timer(
        &self,
        target: Option<Target>,
        selector: Selector,
        except: Option<TimerId<T>>,
    ) -> Option<TimerId<T>> {
        let stored = StoredSelector::new(Some(selector));
        let matches = self.index.0.iter_hash(stored.hash(target)).copied().filter(|&id| {
            self.timers[id].target == target
                && self.selector(id) == Some(selector)
                && Some(id) != except
        });
        matches.min_by_key(|&id| self.timers[id].serial)
    }

    /// Whether a new timer in this list, or a script entry if it is empty, goes into the index. If
    /// so, it makes room, and indexes the others.
    #[inline(always)]
    pub(super) fn admit_to_index(&mut self, lists: Lists<U, T>) -> Result<bool> {
        match lists.timers.map(|id| &self.timers[id]) {
            Some(newest) if newest.next().is_none() && !newest.flags.contains(Flags::INDEXED) => {
                Ok(false)
            }
            _ => self.admit_among_several(lists),
        }
    }

    #[inline(never)]
    fn admit_among_several(&mut self, lists: Lists<U, T>) -> Result<bool> {
        let is_indexed =
            lists.timers.is_none_or(|id| self.timers[id].flags.contains(Flags::INDEXED));
        if !is_indexed && self.timers_in(lists).count() < FEW {
            return Ok(false);
        }
        reserve_table(
            &mut self.index.0,
            if is_indexed { 1 } else { FEW + 1 },
            hash_of(&self.timers),
        )?;
        let mut next = lists.timers.filter(|_| !is_indexed);
        while let Some(id) = next {
            self.index.insert(&mut self.timers, id);
            next = self.timers[id].next();
        }
        Ok(true)
    }

    pub fn find_script(&self, script: u32) -> Option<TimerId<T>> {
        let selector = Selector { kind: SelectorKind::Script, bytes: &script.to_le_bytes() };
        self.indexed_timer(None, selector, None)
    }

    /// The id of a script entry, or 0 for a timer.
    pub fn script_id(&self, id: TimerId<T>) -> u32 {
        self.selector(id).map_or(0, Selector::script_id)
    }

    /// The id for a new script entry: `wanted`, or a fresh one if that is 0.
    pub fn choose_script_id(&self, wanted: u32) -> Result<u32> {
        let is_free = |&script: &u32| script != 0 && self.find_script(script).is_none();
        match wanted {
            0 => (self.next_script_id..=u32::MAX).chain(1..self.next_script_id).find(is_free),
            _ => Some(wanted).filter(is_free),
        }
        .ok_or(Error::AlreadyExists)
    }

    /// Notes that an id from `choose_script_id` has been used. Fresh ids lie above the host's own
    /// too, so none comes back until they wrap around.
    pub fn note_script_id(&mut self, script: u32, is_fresh: bool) {
        if is_fresh || script >= self.next_script_id && script != u32::MAX {
            self.next_script_id = script.wrapping_add(1);
        }
    }

    /// Makes a script entry's handle and id stale, though it stays for now.
    pub fn cancel_script(&mut self, id: TimerId<T>) {
        self.index.remove(&mut self.timers, id);
        self.timers[id].flags |= Flags::CANCELLED;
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
