//! Reserving memory ahead, and deciding when the memory of a big scene goes back.

use super::Registry;
use crate::error::{Error, Result};
use crate::limits::CCSCHED_MAX_ENTRIES;

/// A scheduler keeps what it has unless its peak, or its room beyond the reserved, is above this.
const SMALL: usize = 1024;
/// A tick gives back at most this many pages and blocks, and one more for each `ENTRIES_PER_EXTRA`
/// entries that there was room for. So that work is spread out, and even the largest scene is gone
/// in seconds. The tables shrink at once, at a cost that goes by what is left in them.
const PAGES_PER_TICK: usize = 16;
const ENTRIES_PER_EXTRA: usize = 4096;
/// So many new entries take less than a page. A tick gives back one more for each such lot since
/// the last, or a busy scene could take memory as fast as it goes back, for ever.
const ADDED_PER_EXTRA: u64 = 4;

/// The entries that the host has reserved room for.
#[derive(Clone, Copy, Default)]
pub struct Reserved {
    pub updates: usize,
    pub timers: usize,
}

#[derive(Default)]
pub struct Usage {
    reserved: Reserved,
    /// The most entries since memory was last given back, and since the last tick ended.
    peak: usize,
    recent: usize,
    /// While memory is going back: how many pages each tick gives.
    pace: usize,
    /// The next entry's serial when the last tick ended.
    serial: u64,
    /// Whether the end of a tick may find anything to compact or to give back.
    untidy: bool,
}

impl Usage {
    #[inline]
    pub fn note(&mut self, entries: usize) {
        (self.recent, self.untidy) = (self.recent.max(entries), true);
    }

    /// A restore may move the next serial either way, and that adds no entries.
    pub fn note_restore(&mut self, entries: usize, next_serial: u64) {
        self.note(entries);
        self.serial = next_serial;
    }

    #[inline]
    pub fn note_removal(&mut self) {
        self.untidy = true;
    }
}

impl<U, T> Registry<U, T> {
    pub fn reserved(&self) -> Reserved {
        self.usage.reserved
    }

    /// Allocates for so many entries in all. `set_reserved` makes it keep that room.
    pub fn reserve(&mut self, Reserved { updates, timers }: Reserved) -> Result<()> {
        let total = updates.saturating_add(timers);
        if total > CCSCHED_MAX_ENTRIES as usize {
            return Err(Error::Limit(&"CCSCHED_MAX_ENTRIES"));
        }
        self.updates.reserve_total(updates)?;
        self.timers.reserve_total(timers)?;
        self.targets.reserve_total(total)?;
        self.pending.reserve_total(total)
    }

    pub fn set_reserved(&mut self, reserved: Reserved) {
        self.usage.reserved = reserved;
    }

    #[inline]
    pub fn is_untidy(&self) -> bool {
        self.usage.untidy
    }

    /// Notes the end of a tick, and whether compaction is `unfinished`. Returns how many pages and
    /// blocks to give back now. A scene that swells and empties within each frame keeps its memory.
    pub fn budget_for_tick(&mut self, unfinished: bool) -> usize {
        let recent = std::mem::take(&mut self.usage.recent);
        let added =
            self.next_serial() - std::mem::replace(&mut self.usage.serial, self.next_serial.get());
        let extra = if self.usage.pace > 0 { (added / ADDED_PER_EXTRA) as usize } else { 0 };
        if self.has_shrunk(recent) {
            let pace = PAGES_PER_TICK + self.capacity() / ENTRIES_PER_EXTRA;
            self.usage.pace = self.usage.pace.max(pace);
        }
        self.usage.untidy = unfinished || recent > 0 || self.usage.pace > 0;
        self.usage.pace.saturating_add(extra)
    }

    fn capacity(&self) -> usize {
        self.updates.capacity() + self.timers.capacity()
    }

    /// Whether the scene, counted as at least `recent`, is down to a quarter of its peak. A few
    /// scattered entries can keep many pages, so it is the room that says if that is worth acting on.
    pub fn has_shrunk(&mut self, recent: usize) -> bool {
        let Reserved { updates, timers } = self.usage.reserved;
        let peak = self.usage.peak.max(self.usage.recent).max(recent);
        self.usage.peak = peak;
        recent.max(self.len()) < peak / 4
            && peak.max(self.capacity().saturating_sub(updates + timers)) > SMALL
    }

    /// Gives back the tables' spare room, and up to `budget` pages. A family trims its own storage
    /// first, so that what is left of the budget here says whether all is done.
    #[cold]
    pub fn trim(&mut self, mut budget: usize) {
        let Reserved { updates, timers } = self.usage.reserved;
        (self.usage.peak, self.usage.recent) = (self.len(), 0);
        self.updates.trim(updates, &mut budget);
        self.timers.trim(timers, &mut budget);
        self.targets.trim(updates + timers);
        self.pending.trim(updates + timers);
        self.index.trim(&self.timers);
        self.texts.trim();
        if budget > 0 {
            self.usage.pace = 0;
        }
    }
}
