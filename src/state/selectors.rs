//! Finding a target's timer by its selector: by a scan while it has few, and then by an index.

use super::{Core, Entry, Flags, Selector};
use crate::error::Result;
use crate::store::{Id, NONE, Tag, hash_word};

/// A target with this many timers is indexed before it gets another.
const FEW: usize = 8;

fn hash(target: Id, selector: Id) -> u32 {
    hash_word(u64::from(target) << 32 | u64::from(selector))
}

impl<'a> Selector<'a> {
    /// The tag and the bytes that stand for it. A function's address is put in `room`.
    #[inline(always)]
    pub(super) fn as_label(self, room: &'a mut [u8; 8]) -> (Tag, &'a [u8]) {
        match self {
            Self::Function(function) => {
                *room = (function as usize as u64).to_ne_bytes();
                (Tag::Function, room)
            }
            Self::Member(bytes) => (Tag::Member, bytes),
            Self::Key(bytes) => (Tag::Text, bytes),
        }
    }
}

impl Core {
    #[inline]
    pub(super) fn find_selector(&self, selector: Selector) -> Option<Id> {
        self.labels.find(selector.as_label(&mut [0; 8]))
    }

    #[inline]
    pub(super) fn acquire_selector(&mut self, selector: Option<Selector>) -> Result<Id> {
        selector.map_or(Ok(NONE), |selector| self.labels.acquire(selector.as_label(&mut [0; 8])))
    }

    /// The oldest of the target's timers with this selector that `accept` takes. There can be two:
    /// a cocos3 timer in its last call, and its successor.
    pub fn timer_with(&self, target: Id, selector: Id, accept: impl Fn(Id) -> bool) -> Option<Id> {
        let mut oldest = None;
        let mut offer = |id: Id| {
            let entry = &self.entries[id];
            let older = oldest.is_none_or(|oldest| entry.serial < self.entries[oldest].serial);
            if entry.identity == selector && entry.target == target && older && accept(id) {
                oldest = Some(id);
            }
        };
        if self.entries.target(target).is_indexed() {
            self.selectors.find(hash(target, selector), |id| {
                offer(id);
                false
            });
        } else {
            self.timers_of(target).for_each(offer);
        }
        oldest
    }

    fn reserve_selectors(&mut self, extra: usize) -> Result<()> {
        self.selectors.reserve(extra, |id| hash(self.entries[id].target, self.entries[id].identity))
    }

    pub(super) fn trim_selectors(&mut self) {
        self.selectors.trim(0, |id| hash(self.entries[id].target, self.entries[id].identity));
    }

    /// Makes room for `index_timer` on one more timer of the target.
    pub(super) fn reserve_selector(&mut self, target: Id) -> Result<()> {
        if self.entries.target(target).is_indexed() {
            return self.reserve_selectors(1);
        }
        if self.timers_of(target).count() >= FEW {
            self.reserve_selectors(FEW + 1)?;
            self.entries.target_mut(target).set_indexed();
            let mut next = self.newest_timer(target);
            while let Some(id) = next {
                self.index_timer(id);
                next = self.timer_before(id);
            }
        }
        Ok(())
    }

    pub(super) fn index_timer(&mut self, id: Id) {
        let entry = &self.entries[id];
        if entry.selector() != NONE && self.entries.target(entry.target).is_indexed() {
            self.selectors.insert(hash(entry.target, entry.identity), id);
            self.entries[id].flags.set(Flags::INDEXED, true);
        }
    }

    #[inline(always)]
    pub(super) fn forget_selector(&mut self, id: Id, entry: &Entry) {
        if entry.selector() != NONE {
            if entry.flags.any(Flags::INDEXED) {
                self.selectors.remove(hash(entry.target, entry.identity), id);
            }
            self.labels.release(entry.identity);
        }
    }
}
