//! Saving and restoring the tree of clocks.

use super::clock::{Clock, ClockId, Reading, Reason, Source};
use super::{Clocks, PLACE_BITS};
use crate::error::{Error, Result, require_intact};
use crate::limits::{CCSCHED_MAX_CLOCK_DEPTH, CCSCHED_MAX_CLOCKS};
use crate::native::time::{self, NEVER};
use crate::store::{self, Id};
use std::iter::successors;

const BAD_CLOCK: &&str = &"a clock is out of range";

pub struct SavedClock {
    pub id: u64,
    pub serial: u64,
    /// Its parent's place, or 0.
    pub parent: u32,
    pub paused: bool,
    pub scale: f64,
    pub max_dt: f64,
    pub owes_step: bool,
    /// Its reading. For a child that is not paused, it is the one at `parent_origin`.
    pub origin: Reading,
    pub parent_origin: Reading,
}

/// Whether the first reading is from 0 up to the second.
fn is_within(reading: Reading, most: Reading) -> bool {
    (0..=most.time).contains(&reading.time) && (0..=most.ticks).contains(&reading.ticks)
}

impl<A> Clocks<A> {
    pub fn next_serial(&self) -> u64 {
        self.next_serial
    }

    /// Visits every clock, each after its parent. The default clock is first.
    pub fn parents_first(&self, visit: &mut dyn FnMut(ClockId)) {
        let roots = self.ids().filter(|&id| self.exists(id) && self[id].parent().is_none());
        roots.for_each(|id| self.visit_tree(id, visit));
    }

    fn visit_tree(&self, id: ClockId, visit: &mut dyn FnMut(ClockId)) {
        visit(id);
        // Oldest first, since restoring puts each child in front of those before it.
        let oldest = successors(self[id].family.first_child, |&id| self[id].family.next_sibling);
        let children = successors(oldest.last(), |&id| self[id].family.prev_sibling);
        children.for_each(|child| self.visit_tree(child, visit));
    }

    pub fn saved(&self, id: ClockId) -> SavedClock {
        let clock = &self[id];
        let (origin, parent_origin) = match clock.source {
            Some(Source::Parent(_)) => (clock.origin, clock.source_origin),
            _ => (self.reading(id), Reading::default()),
        };
        let (id, parent) = (self.public_id(id), clock.parent().map_or(0, ClockId::number));
        SavedClock {
            id,
            serial: clock.serial,
            parent,
            paused: clock.is_paused(),
            scale: clock.scale,
            max_dt: f64::INFINITY,
            owes_step: false,
            origin,
            parent_origin,
        }
    }

    #[inline]
    pub fn at_place(&self, place: u32) -> Option<ClockId> {
        Id::<()>::new(place).map(ClockId::of).filter(|&id| self.exists(id))
    }

    /// Leaves no clock, not even the default one. Their records stay, to be restored into.
    pub fn clear(&mut self, clear_agenda: fn(&mut A)) {
        self.lines.clear();
        self.awake.truncate(1);
        self.len = 0;
        for id in self.ids() {
            if id == ClockId::DEFAULT || self.table.others.get(id.slot()).is_some() {
                self[id].reset(0);
                self[id].is_destroyed = true;
                clear_agenda(&mut self[id].agenda);
            }
        }
    }

    pub fn begin_restore(&mut self, next_serial: u64, clear_agenda: fn(&mut A)) -> Result<()> {
        if self.len > 0 {
            self.clear(clear_agenda);
        }
        // The restored clocks have not been read in any tick with this number.
        self.tick += 1;
        self.next_serial = next_serial;
        require_intact((1..=u64::MAX >> PLACE_BITS).contains(&next_serial), BAD_CLOCK)
    }

    /// Adds a clock. The default one must come first, and each parent before its children.
    pub fn restore(&mut self, saved: SavedClock, agenda: impl FnOnce() -> A) -> Result<ClockId> {
        let (serial, place) = (saved.serial, saved.id as u32 % (1 << PLACE_BITS));
        let parent = self.at_place(saved.parent).filter(|_| self.len > 0);
        let parent_now = parent.map_or(Reading::default(), |parent| self.read(parent).0);
        let oldest = Reading { time: NEVER - 1, ticks: NEVER / 2 };
        let is_sound = (saved.id == 0) == (self.len == 0)
            && (saved.id == 0) == (serial == 0)
            && (saved.id == 0 || self.at_place(place).is_none())
            && serial < self.next_serial
            && self.len < CCSCHED_MAX_CLOCKS as usize
            && parent.map_or(saved.parent == 0, |parent| {
                self.ancestry(parent).count() < CCSCHED_MAX_CLOCK_DEPTH as usize
            })
            && time::is_finite(saved.scale)
            && is_within(saved.origin, oldest)
            && is_within(saved.parent_origin, parent_now);
        require_intact(is_sound, BAD_CLOCK)?;

        self.reserve(self.len + 1)?;
        let id = if saved.id == 0 { ClockId::DEFAULT } else { self.record_at(place, agenda)? };
        self.len += 1;
        let clock = &mut self[id];
        clock.reset(serial);
        clock.public_id = saved.id;
        (clock.scale, clock.origin, clock.now) = (saved.scale, saved.origin, saved.origin);
        self.adopt(id, parent);
        if !saved.paused {
            self.join_source(id);
            self[id].runs_from = 0;
            if parent.is_some() {
                self[id].source_origin = saved.parent_origin;
            }
        }
        require_intact(is_within(self.read(id).0, oldest), BAD_CLOCK)?;
        self.set_alarm(id, Reason::End, NEVER);
        Ok(id)
    }

    fn record_at(&mut self, place: u32, agenda: impl FnOnce() -> A) -> Result<ClockId> {
        let slot = Id::new(place).ok_or(Error::Damaged(BAD_CLOCK))?;
        if self.table.others.get(slot).is_none() {
            self.table.others.reserve_at(slot)?;
            let clock = store::boxed(Clock::new(1, agenda()), *self.awake.allocator())?;
            self.table.others.insert_at(slot, clock);
        }
        Ok(ClockId::of(slot))
    }

    /// Frees the records that no clock has been restored into.
    pub fn end_restore(&mut self) -> Result<()> {
        for slot in self.table.others.ids() {
            if self.table.others.get(slot).is_some_and(|clock| clock.is_destroyed) {
                self.table.others.remove(slot);
            }
        }
        require_intact(self.len > 0, &"it has no clock")
    }

    /// These clocks replace the old ones, whose ids must never come back.
    pub fn succeed(&mut self, old: &Self) {
        self.next_serial = self.next_serial.max(old.next_serial);
    }
}
