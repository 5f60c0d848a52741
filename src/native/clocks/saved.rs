//! Saving and restoring the tree of clocks.

use super::Clocks;
use super::alarms::Reason;
use super::clock::{Clock, ClockId, Reading, Source};
use crate::error::{Error, Result, require_intact};
use crate::handle::CLOCK_PLACE_BITS as PLACE_BITS;
use crate::limits::{CCSCHED_MAX_CLOCK_DEPTH, CCSCHED_MAX_CLOCKS};
use crate::native::agenda::Agenda;
use crate::native::steps::Steps;
use crate::native::time::{self, LAST, NEVER};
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
    pub steps: Steps,
    /// Its reading. For a child that is not paused, it is the one at `parent_origin`.
    pub origin: Reading,
    pub parent_origin: Reading,
}

/// Whether the first reading is from 0 up to the second.
fn is_within(reading: Reading, most: Reading) -> bool {
    (0..=most.time).contains(&reading.time) && (0..=most.ticks).contains(&reading.ticks)
}

impl Clocks {
    pub fn next_serial(&self) -> u64 {
        self.next_serial
    }

    /// Visits every clock, each after its parent. The default clock is first.
    pub fn parents_first(&self, visit: &mut dyn FnMut(ClockId)) {
        let roots = self.ids().filter(|&id| self[id].parent().is_none());
        roots.for_each(|id| self.visit_tree(id, visit));
    }

    fn visit_tree(&self, id: ClockId, visit: &mut dyn FnMut(ClockId)) {
        visit(id);
        // Oldest first, since restoring puts each child in front of those before it.
        let oldest =
            successors(self[id].relatives.first_child, |&id| self[id].relatives.next_sibling);
        let children = successors(oldest.last(), |&id| self[id].relatives.prev_sibling);
        children.for_each(|child| self.visit_tree(child, visit));
    }

    pub fn saved(&self, id: ClockId) -> SavedClock {
        let (clock, (reading, steps)) = (&self[id], self.peek(id));
        let (origin, parent_origin) = match clock.course.source {
            Source::Parent(_) if !clock.is_paused => {
                (clock.course.origin, clock.course.source_origin)
            }
            _ => (reading, Reading::default()),
        };
        SavedClock {
            id: clock.public_id,
            serial: clock.serial,
            parent: clock.parent().map_or(0, ClockId::number),
            paused: clock.is_paused,
            scale: clock.scale,
            max_dt: clock.max_dt,
            steps,
            origin,
            parent_origin,
        }
    }

    pub fn at_place(&self, place: u32) -> Option<ClockId> {
        Id::<()>::new(place).map(ClockId::of).filter(|&id| self.exists(id))
    }

    /// Leaves no clock, not even the default one. Their records stay, to be restored into.
    pub fn clear(&mut self) {
        self.forest.lines.clear();
        (self.len, self.roots) = (0, 0);
        self.for_each(|clocks, id| {
            let clock = &mut clocks.forest.table[id];
            clock.agenda.clear();
            clock.is_vacant = true;
        });
    }

    pub fn begin_restore(&mut self, next_serial: u64) -> Result<()> {
        if self.len > 0 {
            self.clear();
        }
        self.next_serial = next_serial;
        require_intact((1..=u64::MAX >> PLACE_BITS).contains(&next_serial), BAD_CLOCK)
    }

    /// Adds a clock. The default one must come first, and each parent before its children.
    pub fn restore(&mut self, saved: SavedClock) -> Result<()> {
        let (serial, place) = (saved.serial, saved.id as u32 % (1 << PLACE_BITS));
        let parent = self.at_place(saved.parent).filter(|_| self.len > 0);
        let parent_now = parent.map_or(Reading::default(), |parent| self.times(parent).now);
        let oldest = Reading { time: LAST, ticks: NEVER / 2 };
        let is_sound = (saved.id == 0) == (self.len == 0)
            && (saved.id == 0) == (serial == 0)
            && (saved.id == 0 || self.at_place(place).is_none())
            && serial < self.next_serial
            && self.len < CCSCHED_MAX_CLOCKS as usize
            && parent.map_or(saved.parent == 0, |parent| {
                self.ancestry(parent).count() < CCSCHED_MAX_CLOCK_DEPTH as usize
            })
            && time::is_finite(saved.scale)
            && (parent.is_none() || !time::is_finite(saved.max_dt))
            && is_within(saved.origin, oldest)
            && is_within(saved.parent_origin, parent_now);
        require_intact(is_sound, BAD_CLOCK)?;

        let id = if saved.id == 0 { ClockId::DEFAULT } else { self.record_at(place)? };
        self.forest.lines.reserve(self.roots + usize::from(parent.is_none() && saved.id != 0))?;
        let clock = &mut self.forest.table[id];
        *clock = Clock::new(serial, std::mem::replace(&mut clock.agenda, Agenda::new(self.heap)));
        (clock.public_id, clock.is_paused) = (saved.id, saved.paused);
        (clock.scale, clock.max_dt, clock.times.now) = (saved.scale, saved.max_dt, saved.origin);
        self.adopt(id, parent);
        self.take_course(id);
        if parent.is_some() && !saved.paused {
            self.forest.table[id].course.source_origin = saved.parent_origin;
        }
        let agenda = self.agenda(id);
        require_intact(is_within(agenda.reading, oldest), BAD_CLOCK)?;
        agenda.restore(saved.steps);
        self.forest.set(id, Reason::End, LAST);
        if saved.steps.is_owed {
            self.reconsider_steps(id);
        }
        Ok(())
    }

    /// Finds or makes a vacant record at this place.
    fn record_at(&mut self, place: u32) -> Result<ClockId> {
        let (id, others) =
            (Id::new(place).ok_or(Error::Damaged(BAD_CLOCK))?, &mut self.forest.table.others);
        if others.get(id).is_none() {
            others.reserve_at(id)?;
            let clock = Clock { is_vacant: true, ..Clock::new(1, Agenda::new(self.heap)) };
            others.insert_at(id, store::boxed(clock, self.heap)?);
        }
        Ok(ClockId::of(id))
    }

    /// Frees the records that no clock has been restored into.
    pub fn end_restore(&mut self) -> Result<()> {
        self.for_each(|clocks, id| {
            if !clocks.exists(id) {
                clocks.forest.table.others.remove(id.in_slab());
            }
        });
        require_intact(self.len > 0, &"it has no clock")
    }

    /// These clocks replace the old ones, whose ids must never come back.
    pub fn succeed(&mut self, old: &Self) {
        self.next_serial = self.next_serial.max(old.next_serial);
    }
}
