//! Reserving memory ahead, and giving it back when a big scene has gone.

use super::Core;
use super::entries::{PLAIN, TIMED};
use crate::error::{Error, Result};
use crate::limits::CCSCHED_MAX_ENTRIES;

/// A scheduler keeps what it has unless its peak, or its room beyond the reserved, is above this.
const SMALL: usize = 1024;
/// Selectors and names that `reserve` allows for.
const LABELS: usize = 128;
/// A tick gives back at most this many pages and blocks, and one more for each `ENTRIES_PER_EXTRA`
/// entries that there was room for. So that work is spread out, and even the largest scene is gone
/// in seconds. The tables shrink at once, at a cost that goes by what is left in them.
const PAGES_PER_TICK: usize = 8;
const ENTRIES_PER_EXTRA: usize = 8192;
/// So many new entries take less than a page. A tick gives back one more for each such lot since
/// the last, or a busy scene could take memory as fast as it goes back, for ever.
const ADDED_PER_EXTRA: u64 = 4;

#[derive(Default)]
pub struct Capacity {
    updates: usize,
    timers: usize,
    /// The most entries since memory was last given back, and since the last tick ended.
    peak: usize,
    recent: usize,
    /// While memory is going back: how many pages each tick gives.
    pace: usize,
    /// The next entry's serial, as of the last housekeeping.
    serial: u64,
    /// Whether `tidy` may find anything to do.
    pub untidy: bool,
}

impl Capacity {
    #[inline]
    pub fn note(&mut self, entries: usize) {
        (self.recent, self.untidy) = (self.recent.max(entries), true);
    }
}

impl Core {
    pub fn reserve(&mut self, updates: usize, timers: usize) -> Result<()> {
        let total = updates.saturating_add(timers);
        if total > CCSCHED_MAX_ENTRIES as usize {
            return Err(Error::Limit(&"CCSCHED_MAX_ENTRIES"));
        }
        self.allocate(updates, timers).inspect_err(|_| self.trim_all())?;
        let fewer = updates < self.capacity.updates || timers < self.capacity.timers;
        (self.capacity.updates, self.capacity.timers) = (updates, timers);
        if fewer {
            self.trim_all();
        }
        Ok(())
    }

    fn by_pool(&self, updates: usize, timers: usize) -> [usize; 2] {
        if self.is_native() { [updates, timers] } else { [updates + timers, 0] }
    }

    fn allocate(&mut self, updates: usize, timers: usize) -> Result<()> {
        let total = updates + timers;
        self.entries.evict();
        let targets = total.saturating_sub(self.entries.targets.len());
        for (pool, slots) in [PLAIN, TIMED].into_iter().zip(self.by_pool(updates, timers)) {
            self.grow(pool, slots.saturating_sub(self.entries.slots.used(pool)), targets)?;
        }

        self.labels.reserve(total.min(LABELS))?;
        self.updates.reserve_total(updates)?;
        if self.is_native() { self.native.reserve(timers) } else { self.cocos.reserve(timers) }
    }

    /// The housekeeping at the end of a tick. A scene that swells and empties within each frame
    /// keeps its memory.
    #[inline(always)]
    pub fn tidy(&mut self) {
        if self.capacity.untidy {
            self.compact_and_trim();
        }
    }

    #[inline(never)]
    fn compact_and_trim(&mut self) {
        let unfinished = self.updates.compact(&mut self.entries)
            | self.native.compact(&mut self.entries)
            | self.cocos.compact(&mut self.entries);
        let recent = std::mem::take(&mut self.capacity.recent);
        let serial = self.entries.next_serial();
        let added = serial - std::mem::replace(&mut self.capacity.serial, serial);
        let extra = if self.capacity.pace > 0 { added / ADDED_PER_EXTRA } else { 0 };
        if self.has_shrunk(recent) {
            let pace = PAGES_PER_TICK + self.entries.slots.capacity() / ENTRIES_PER_EXTRA;
            self.capacity.pace = self.capacity.pace.max(pace);
        }
        if self.capacity.pace > 0 {
            self.trim(self.capacity.pace.saturating_add(extra as usize));
        }
        self.capacity.untidy = unfinished || recent > 0 || self.capacity.pace > 0;
    }

    /// Whether the scene, counted as at least `recent`, is down to a quarter of its peak. A few
    /// scattered entries can keep many pages, so it is the room that says if that is worth acting on.
    #[inline]
    fn has_shrunk(&mut self, recent: usize) -> bool {
        let Capacity { updates, timers, .. } = self.capacity;
        let peak = self.capacity.peak.max(self.capacity.recent).max(recent);
        self.capacity.peak = peak;
        recent.max(self.entries.len()) < peak / 4
            && peak.max(self.entries.slots.capacity().saturating_sub(updates + timers)) > SMALL
    }

    /// For a call that has visited every entry anyway, and so cannot make a hitch much worse.
    pub fn trim_if_shrunk(&mut self) {
        if self.has_shrunk(0) {
            self.trim_all();
        }
    }

    fn trim_all(&mut self) {
        self.trim(usize::MAX);
    }

    /// Gives back the tables' spare room, and up to `budget` pages and blocks.
    #[cold]
    fn trim(&mut self, mut budget: usize) {
        let Capacity { updates, timers, .. } = self.capacity;
        let (total, keep) = (updates + timers, self.by_pool(updates, timers));
        (self.capacity.peak, self.capacity.recent) = (self.entries.len(), 0);
        self.entries.trim_targets(total);
        self.entries
            .slots
            .trim(keep, &mut budget, &mut |number| self.native.timers.free_page(number));
        self.labels.trim(total.min(LABELS), &mut budget);
        self.trim_selectors();
        self.trim_script_ids();
        self.diagnostics.trim(&mut budget);
        self.updates.trim(updates, &mut budget);
        self.cocos.trim(timers, &mut budget);
        self.native.trim(timers, &mut budget);
        if budget > 0 {
            self.capacity.pace = 0;
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::cocos::Vector;
    use crate::host::{Call, Target};
    use crate::state::{Core, Profile, Rules};
    use crate::store::Heap;
    use std::num::NonZero;

    const COUNT: usize = 6_400;

    fn target(number: usize) -> Target {
        Target::without_provenance(NonZero::<usize>::MIN.saturating_add(number))
    }

    fn crowd() -> Core {
        let rules = Rules {
            profile: Profile::Cocos3,
            holds: false,
            paused_ignores_update: false,
            update_again_sets_pause: false,
        };
        let mut core = Core::new(rules, Vector::PLAIN, Heap::SYSTEM, false);
        for number in 0..COUNT {
            core.schedule_plain_update(target(number), Call::VACANT.function, 0).unwrap();
        }
        core
    }

    #[test]
    fn ticks_go_on_compacting_after_the_last_change() {
        let mut core = crowd();
        (0..COUNT).step_by(4).for_each(|number| core.clear_target(target(number)));
        (0..100).for_each(|_| core.tidy());
        assert_eq!((core.updates.blocks().count(), core.capacity.untidy), (75, false));
    }

    #[test]
    fn memory_goes_back_over_the_ticks_after_the_frame_that_needed_it_unless_reserved() {
        for (reserved, kept) in [(0, 0), (512, 512)] {
            let mut core = crowd();
            core.reserve(reserved, 0).unwrap();
            (0..COUNT).for_each(|number| core.clear_target(target(number)));
            core.tidy();
            assert_eq!(core.entries.end(), 6_400);
            core.tidy();
            assert_eq!(core.entries.end(), 6_400 - 8 * 64);
            (0..25).for_each(|_| core.tidy());
            assert_eq!((core.entries.end(), core.capacity.untidy), (kept, false));
        }
    }
}
