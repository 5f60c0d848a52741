//! Finding a timer by its selector, and a script entry by its id.
//!
//! A selector lies in its timer's record, so a target with few timers is simply searched. The
//! timers of a target with many, and all script entries, are in an index as well.

use super::texts::TextOf;
use super::{Entry, Flags, Lists, Registry, TimerData, TimerId};
use crate::error::{Error, Result};
use crate::host::{Target, pointer_to};
use crate::spec::{Selector, SelectorKind};
use crate::store::{Heap, Slab, Table, add_to_table, hash_bytes, reserve_table, trim_table};

/// A target with this many timers is indexed before it gets another.
pub const FEW: usize = 8;
/// Holds any member pointer, and most keys.
const SHORT: usize = 22;
/// As a length: the selector is long. Its record has a hash of it, and the texts have its bytes.
const LONG: u8 = u8::MAX;

/// A timer's id and its record.
type Found<'a, T> = (TimerId<T>, &'a Entry<TimerData<T>>);
type Timers<T> = Slab<Entry<TimerData<T>>>;

#[derive(Clone, Copy)]
pub struct StoredSelector {
    bytes: [u8; SHORT],
    len: u8,
    kind: Option<SelectorKind>,
}

pub fn is_long(bytes: &&[u8]) -> bool {
    bytes.len() > SHORT
}

/// The first eight bytes, padded with zeros.
#[inline(always)]
fn first_word(bytes: &[u8]) -> u64 {
    if let Some(&word) = bytes.first_chunk() {
        return u64::from_le_bytes(word);
    }
    match bytes.first_chunk().zip(bytes.last_chunk()) {
        Some((&low, &high)) => {
            let (low, high) = (u32::from_le_bytes(low), u32::from_le_bytes(high));
            u64::from(low) | u64::from(high) << (8 * (bytes.len() - 4))
        }
        None => bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

impl StoredSelector {
    pub const NONE: Self = Self { bytes: [0; SHORT], len: 0, kind: None };

    /// Fills a selector that is `NONE`. Like `is`, it does whole words where it can, since a call of
    /// `memcpy` or `memcmp` would cost as much as the rest of a look-up.
    #[inline(always)]
    pub fn set(&mut self, Selector { kind, bytes }: Selector) {
        (self.kind, self.len) = (Some(kind), bytes.len() as u8);
        self.bytes[..8].copy_from_slice(&first_word(bytes).to_le_bytes());
        match bytes.len() {
            ..=8 => {}
            len @ ..=16 => self.bytes[len - 8..len].copy_from_slice(&bytes[len - 8..]),
            len @ ..=SHORT => self.bytes[..len].copy_from_slice(bytes),
            _ => {
                self.bytes[..8].copy_from_slice(&hash_bytes(0, bytes).to_ne_bytes());
                self.len = LONG;
            }
        }
    }

    /// Whether it is this selector, which is short and has this first word.
    #[inline(always)]
    fn is(&self, Selector { kind, bytes }: Selector, word: u64) -> bool {
        first_word(&self.bytes) == word
            && usize::from(self.len) == bytes.len()
            && self.kind == Some(kind)
            && match bytes.len() {
                ..=8 => true,
                len @ ..=16 => self.bytes[..len].last_chunk::<8>() == bytes.last_chunk(),
                len => self.bytes.get(..len) == Some(bytes),
            }
    }

    fn hash(&self, target: Option<Target>) -> u64 {
        let len = if self.len == LONG { 8 } else { self.len.into() };
        hash_bytes(pointer_to(target).addr() as u64, &self.bytes[..len])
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

    pub fn reserve(&mut self, timers: &Timers<T>, extra: usize) -> Result<()> {
        reserve_table(&mut self.0, extra, hash_of(timers))
    }

    /// There must be room. A timer without a selector gets only the flag, which speaks for its list.
    pub fn insert(&mut self, timers: &mut Timers<T>, id: TimerId<T>) {
        timers[id].flags |= Flags::INDEXED;
        if timers[id].data.selector.kind.is_some() {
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
        let bytes = match stored.len {
            LONG => self.texts.get(TextOf::Key(id.number()))?,
            len => &stored.bytes[..len.into()],
        };
        Some(Selector { kind: stored.kind?, bytes })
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
        let (word, mut oldest) = (first_word(selector.bytes), None);
        loop {
            if timer.data.selector.is(selector, word) {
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
        let mut stored = StoredSelector::NONE;
        stored.set(selector);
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
    fn selectors_that_differ_in_their_kind_or_length_or_in_any_one_byte_are_different() {
        let key = |bytes| Selector { kind: SelectorKind::Key, bytes };
        let zeros = [0; SHORT + 1];
        for len in 0..=SHORT {
            let mut stored = StoredSelector::NONE;
            stored.set(key(&zeros[..len]));
            let is = |other: Selector| stored.is(other, first_word(other.bytes));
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
