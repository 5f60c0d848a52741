//! Deciding when the memory of a big scene goes back.

use std::mem::take;

/// A scheduler keeps what it has unless its peak, or its room beyond the reserved, is above this.
const SMALL: usize = 1024;
/// A tick gives back at most this many pages and blocks, and one more for each `ENTRIES_PER_EXTRA`
/// entries that there was room for. So that work is spread out, and even the largest scene is gone
/// in seconds. The tables shrink at once, at a cost that goes by what is left in them.
const PAGES_PER_TICK: usize = 16;
const ENTRIES_PER_EXTRA: usize = 4096;
/// So many new entries take less than a page. A tick gives back one more for each such lot since
/// the last, or a busy scene could take memory as fast as it goes back, for ever.
const ADDED_PER_EXTRA: usize = 4;

/// The entries that the host has reserved room for.
#[derive(Clone, Copy, Default)]
pub struct Reserved {
    pub updates: usize,
    pub timers: usize,
}

/// The entries that there are, and those that there is room for.
#[derive(Clone, Copy)]
pub struct Size {
    pub entries: usize,
    pub capacity: usize,
}

#[derive(Default)]
pub struct Usage {
    pub reserved: Reserved,
    pub is_untidy: bool,
    /// The most entries since memory was last given back, and since the last tick ended.
    peak: usize,
    recent: usize,
    /// The entries that have been added since the last tick ended.
    added: usize,
    /// While memory is going back: how many pages each tick gives.
    pace: usize,
}

impl Usage {
    /// Notes that there are so many entries.
    pub fn note(&mut self, entries: usize) {
        (self.recent, self.is_untidy) = (self.recent.max(entries), true);
    }

    pub fn note_addition(&mut self, entries: usize) {
        self.note(entries);
        self.added = self.added.wrapping_add(1);
    }

    pub fn note_removal(&mut self) {
        self.is_untidy = true;
    }

    pub fn note_trim(&mut self, entries: usize, is_finished: bool) {
        (self.peak, self.recent) = (entries, 0);
        if is_finished {
            self.pace = 0;
        }
    }

    /// Returns how many pages and blocks to give back now. A scene that swells and empties within
    /// each frame keeps its memory.
    pub fn end_tick(&mut self, size: Size, is_compacting: bool) -> usize {
        let (recent, added) = (take(&mut self.recent), take(&mut self.added));
        let extra = if self.pace > 0 { added / ADDED_PER_EXTRA } else { 0 };
        if self.has_shrunk(size, recent) {
            self.pace = self.pace.max(PAGES_PER_TICK + size.capacity / ENTRIES_PER_EXTRA);
        }
        self.is_untidy = is_compacting || recent > 0 || self.pace > 0;
        self.pace + extra
    }

    /// Whether the scene, counted as at least `recent`, is down to a quarter of its peak. A few
    /// scattered entries can keep many pages, so it is the room that says if that is worth acting on.
    pub fn has_shrunk(&mut self, size: Size, recent: usize) -> bool {
        let unreserved = size.capacity.saturating_sub(self.reserved.updates + self.reserved.timers);
        self.peak = self.peak.max(self.recent).max(recent);
        recent.max(size.entries) < self.peak / 4 && self.peak.max(unreserved) > SMALL
    }
}
