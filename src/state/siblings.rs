//! A target's ring of entries: its updates, then its owners, then its timers from the oldest to
//! the newest.

use super::{Core, Kind};
use crate::store::{Id, NONE};

impl Core {
    pub(super) fn link(&mut self, target: Id, id: Id, kind: Kind) {
        let first = self.entries.target(target).first;
        // Only a cocos group that is being visited can have been left empty.
        if first == NONE {
            self.entries.target_mut(target).first = id;
            let entry = &mut self.entries[id];
            (entry.prev, entry.next) = (id, id);
            return;
        }
        let after = match kind {
            Kind::Owner => self.updates_of(target).last(),
            Kind::Timer => Some(self.entries[first].prev),
            _ => None,
        };
        let prev = after.unwrap_or_else(|| {
            self.entries.target_mut(target).first = id;
            self.entries[first].prev
        });
        let next = std::mem::replace(&mut self.entries[prev].next, id);
        self.entries[next].prev = id;
        let entry = &mut self.entries[id];
        (entry.prev, entry.next) = (prev, next);
    }

    /// Takes an entry out of a ring that has others.
    pub(super) fn unlink(&mut self, target: Id, id: Id, prev: Id, next: Id) {
        let first = &mut self.entries.target_mut(target).first;
        if *first == id {
            *first = next;
        }
        self.entries[prev].next = next;
        self.entries[next].prev = prev;
    }

    /// The entry behind `id` in its target's ring, unless `id` is the last.
    #[inline]
    pub fn sibling_after(&self, id: Id) -> Option<Id> {
        let entry = &self.entries[id];
        (entry.next != id && self.entries.get_target(entry.target)?.first != entry.next)
            .then_some(entry.next)
    }

    /// The timer of the same target that was made before the timer `id`.
    #[inline]
    pub fn timer_before(&self, id: Id) -> Option<Id> {
        let entry = &self.entries[id];
        let is_first = self.entries.get_target(entry.target)?.first == id;
        (!is_first && self.entries[entry.prev].is_timer()).then_some(entry.prev)
    }

    #[inline]
    pub fn first_entry(&self, target: Id) -> Option<Id> {
        self.entries.get_target(target).map(|record| record.first).filter(|&first| first != NONE)
    }

    #[inline]
    pub fn newest_timer(&self, target: Id) -> Option<Id> {
        let last = self.entries[self.first_entry(target)?].prev;
        self.entries[last].is_timer().then_some(last)
    }

    /// The target's timers, newest first.
    #[inline]
    pub fn timers_of(&self, target: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(self.newest_timer(target), |&id| self.timer_before(id))
    }

    /// The target's update and fixed update.
    #[inline]
    pub fn updates_of(&self, target: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(self.first_entry(target), |&id| self.sibling_after(id))
            .take_while(|&id| self.entries[id].is_update())
    }

    #[inline]
    pub fn update_of(&self, target: Id, kind: Kind) -> Option<Id> {
        // Mostly it is in the target's own slot.
        if self.entries.get(target).is_some_and(|entry| entry.kind == kind) {
            return Some(target);
        }
        self.updates_of(target).find(|&id| self.entries[id].kind == kind)
    }
}
