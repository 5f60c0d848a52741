//! Reserving memory ahead, and giving it back when a big scene has gone.

use super::Core;
use crate::error::{Error, Result};
use crate::limits::CCSCHED_MAX_ENTRIES;

/// A scheduler that never held more entries than this keeps what it has.
const SMALL: usize = 1024;
/// Selectors and names that `reserve` allows for.
const LABELS: usize = 128;

#[derive(Default)]
pub struct Capacity {
    updates: usize,
    timers: usize,
    /// The most entries since memory was last given back, and since the last tick ended.
    peak: usize,
    recent: usize,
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
        self.allocate(updates, timers).inspect_err(|_| self.trim())?;
        let fewer = updates < self.capacity.updates || timers < self.capacity.timers;
        (self.capacity.updates, self.capacity.timers) = (updates, timers);
        if fewer {
            self.trim();
        }
        Ok(())
    }

    fn allocate(&mut self, updates: usize, timers: usize) -> Result<()> {
        let total = updates + timers;
        self.entries.reserve(total.saturating_sub(self.entries.len()))?;
        self.targets.reserve(total.saturating_sub(self.targets.len()))?;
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

    fn compact_and_trim(&mut self) {
        let serial_of = |id| self.entries[id].serial;
        let unfinished = self.updates.compact(serial_of)
            | self.native.compact(serial_of)
            | self.cocos.compact(serial_of);
        let recent = std::mem::take(&mut self.capacity.recent);
        self.capacity.untidy = unfinished || recent > 0;
        self.trim_if_shrunk(recent);
    }

    /// Gives memory back if the scene, counted as at least `recent` entries, has shrunk to a
    /// quarter of its peak.
    #[inline]
    pub fn trim_if_shrunk(&mut self, recent: usize) {
        let peak = self.capacity.peak.max(self.capacity.recent).max(recent);
        self.capacity.peak = peak;
        if peak > SMALL && recent.max(self.entries.len()) < peak / 4 {
            self.trim();
        }
    }

    #[cold]
    fn trim(&mut self) {
        let Capacity { updates, timers, .. } = self.capacity;
        let total = updates + timers;
        (self.capacity.peak, self.capacity.recent) = (self.entries.len(), 0);
        self.entries.trim(total);
        self.targets.trim(total);
        self.labels.trim(total.min(LABELS));
        self.trim_selectors();
        self.trim_script_ids();
        self.diagnostics.trim();
        self.updates.trim(updates);
        self.cocos.trim(timers);
        self.native.trim(timers);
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
    fn memory_goes_back_one_tick_after_the_frame_that_needed_it_unless_reserved() {
        for (reserved, kept) in [(0, 0), (512, 512)] {
            let mut core = crowd();
            core.reserve(reserved, 0).unwrap();
            (0..COUNT).for_each(|number| core.clear_target(target(number)));
            core.tidy();
            assert_eq!(core.entries.end(), 6_400);
            core.tidy();
            assert_eq!((core.entries.end(), core.targets.end()), (kept, kept));
        }
    }
}
