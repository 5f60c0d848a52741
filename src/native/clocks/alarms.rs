//! Waking clocks, and putting them to sleep.
//!
//! A sleeping clock's alarm is never later than anything that it or a descendant waits for. It may
//! be earlier, since cancelling a timer leaves it alone; the clock then wakes for nothing, once.

use super::Clocks;
use super::clock::{Alarm, AlarmNodes, Alarms, ClockId, Reading, Reason, Source};
use crate::error::{Error, Result};
use crate::native::links::PairingHeap;
use crate::native::time::{self, NEVER, Time};

/// When what is scheduled on a clock next needs a visit.
pub enum Needs {
    EveryTick,
    /// At this time or at this tick, whichever is first. `Time::MAX` stands for never.
    Until(Reading),
}

impl<A> Clocks<A> {
    /// The clocks that are awake. Waking adds to the end; `advance` and `wake_again` sort them by age.
    #[inline]
    pub fn awake(&self) -> &[ClockId] {
        &self.awake
    }

    /// Has the clock woken no later than at this reading of its own. One that is awake sets its
    /// alarms when it goes to sleep.
    #[inline]
    pub fn set_alarm(&mut self, id: ClockId, reason: Reason, when: Time) {
        if !self[id].is_awake && when < self[id].own_alarms[reason as usize].when {
            self.withdraw_alarm(id, reason);
            self[id].own_alarms[reason as usize].when = when;
            self.hand_in_alarm(id, reason);
        }
    }

    /// Whether the clock is sure to be awake at this reading, if it ever gets there.
    #[cfg(feature = "testing")]
    pub fn wakes_by(&self, id: ClockId, reason: Reason, when: Time) -> bool {
        let clock = &self[id];
        let alarm = clock.own_alarms[reason as usize];
        let every_tick = clock.own_alarms[Reason::Tick as usize].when == 0;
        let parent_wakes = |parent| !alarm.is_queued || self.wakes_by(parent, reason, alarm.key);
        clock.is_awake
            || when >= NEVER
            || (alarm.when <= when || every_tick) && clock.parent().is_none_or(parent_wakes)
    }

    /// Puts the clock's alarm into its source's heap, unless it can never ring.
    pub(super) fn hand_in_alarm(&mut self, id: ClockId, reason: Reason) {
        let clock = &mut self[id];
        let when = clock.own_alarms[reason as usize].when;
        let Some(source) = clock.source.filter(|_| when <= NEVER) else { return };
        let Some(key) = clock.source_reading_for(reason, when) else { return };
        let alarm = &mut clock.own_alarms[reason as usize];
        (alarm.key, alarm.is_queued) = (key, true);
        self.change_heap(source, reason, |heap, nodes| heap.push(id, nodes));
        self.needs_waking = true;
        if let Source::Parent(parent) = source {
            self.set_alarm(parent, reason, key);
        }
    }

    /// Takes the clock's alarm out of its source's heap, if it is there.
    pub(super) fn withdraw_alarm(&mut self, id: ClockId, reason: Reason) {
        let clock = &mut self[id];
        let was_queued = std::mem::take(&mut clock.own_alarms[reason as usize].is_queued);
        if let Some(source) = clock.source.filter(|_| was_queued) {
            self.change_heap(source, reason, |heap, nodes| heap.remove(id, nodes));
        }
    }

    /// The heap may be part of one of the clocks that are its nodes, so a copy is changed.
    fn change_heap(
        &mut self,
        source: Source,
        reason: Reason,
        change: impl FnOnce(&mut PairingHeap<ClockId>, &mut AlarmNodes<A>),
    ) {
        let mut heap = self.alarms(source)[reason as usize];
        change(&mut heap, &mut AlarmNodes(&mut self.table, reason));
        self.alarms(source)[reason as usize] = heap;
    }

    #[inline]
    fn alarms(&mut self, source: Source) -> &mut Alarms {
        match source {
            Source::Tick => unreachable!("the default clock never sleeps"),
            Source::Line(line) => &mut self.lines.slab[line].alarms,
            Source::Parent(parent) => &mut self[parent].child_alarms,
        }
    }

    /// The clock whose alarm is first in a source's heap, and the alarm's key.
    #[inline]
    fn first_alarm(&mut self, source: Source, reason: Reason) -> Option<(ClockId, Time)> {
        let id = self.alarms(source)[reason as usize].first()?;
        Some((id, self[id].own_alarms[reason as usize].key))
    }

    fn ring(&mut self, id: ClockId, reason: Reason) {
        self.withdraw_alarm(id, reason);
        self[id].own_alarms[reason as usize] = Alarm::OFF;
        self.wake_clock(id);
    }

    pub fn wake_clock(&mut self, id: ClockId) {
        if !std::mem::replace(&mut self[id].is_awake, true) {
            self.awake.push(id);
            self.needs_waking = true;
        }
    }

    /// Wakes the clocks whose alarms a source has reached.
    fn ring_until(&mut self, source: Source, now: Reading) {
        for reason in Reason::ALL {
            while let Some((id, key)) = self.first_alarm(source, reason)
                && key <= reason.part_of(now)
            {
                self.ring(id, reason);
            }
        }
    }

    /// Wakes every clock whose alarm has come, and sorts those that are awake by age.
    #[inline(never)]
    fn wake(&mut self) {
        for position in 0..self.lines.list.len() {
            let line = self.lines.list[position];
            self.ring_until(Source::Line(line), self.lines.slab[line].now);
        }
        let mut position = 0;
        while let Some(&id) = self.awake.get(position) {
            if self[id].family.first_child.is_some() && !self.is_stopped(id) {
                let now = self.read(id).0;
                self.ring_until(Source::Parent(id), now);
            }
            position += 1;
        }
        // The sort is unrolled, and would otherwise have many copies of the look-up.
        self.awake.sort_unstable_by_key(
            #[inline(never)]
            |&id| self.table[id].serial,
        );
        self.needs_waking = false;
    }

    /// Within a tick: wakes the clocks on which callbacks have made something due.
    #[inline]
    pub fn wake_again(&mut self) {
        if self.needs_waking {
            self.wake();
        }
    }

    /// Begins a tick, or refuses it and leaves every reading as it was.
    #[inline]
    pub fn advance(&mut self, dt: f64) -> Result<()> {
        let (meant, clock) = (time::meant(dt), &mut self.table.default);
        let before = clock.now;
        if !clock.is_paused() {
            let advance = time::round_to_units(time::product(meant, self.default_scale));
            clock.now = Reading { time: before.time + advance, ticks: before.ticks + 1 };
            clock.dt = time::product(dt, clock.scale);
        }
        (self.tick, self.dt) = (self.tick + 1, dt);
        if clock.now.time < NEVER && (self.table.others.len() == 0 || self.advance_others(meant)) {
            return Ok(());
        }
        self.table.default.now = before;
        // A new number makes the clocks forget what they have just read.
        self.tick += 1;
        Err(Error::Limit(&"a clock would pass 200 years"))
    }

    /// Returns false, and takes the lines back, if a clock has reached the end of its life.
    #[inline(never)]
    fn advance_others(&mut self, dt: f64) -> bool {
        self.lines.advance(dt);
        self.wake();
        let all_live = (1..self.awake.len()).all(|at| self.read(self.awake[at]).0.time < NEVER);
        if !all_live {
            self.lines.take_back();
        }
        all_live
    }

    /// Puts to sleep the clocks that the next tick need not visit, and frees the destroyed ones.
    pub fn sleep(&mut self, mut needs: impl FnMut(Reading, &mut A) -> Needs) {
        let mut kept = 1;
        for position in 1..self.awake.len() {
            let id = self.awake[position];
            if self[id].is_destroyed {
                self.table.others.remove(id.slot());
                continue;
            }
            let (now, agenda) = self.read(id);
            match needs(now, agenda) {
                Needs::Until(until) => self.sleep_until(id, until),
                Needs::EveryTick if self.is_stopped(id) => {
                    self.sleep_until(id, Reading { time: Time::MAX, ticks: 0 });
                }
                Needs::EveryTick => {
                    self.awake[kept] = id;
                    kept += 1;
                }
            }
        }
        self.awake.truncate(kept);
    }

    fn sleep_until(&mut self, id: ClockId, until: Reading) {
        self[id].is_awake = false;
        for (reason, own) in Reason::ALL.into_iter().zip([until.time, until.ticks, NEVER]) {
            let child = self.first_alarm(Source::Parent(id), reason);
            self.set_alarm(id, reason, child.map_or(own, |(_, key)| key.min(own)));
        }
    }

    /// How much `dt` may pass before anything is due on any clock. `wait` gives that for one
    /// clock, in its own time. The clocks that must be looked at are woken.
    pub fn least_dt(&mut self, wait: &mut dyn FnMut(Reading, &mut A) -> Option<Time>) -> f64 {
        let mut search = Search { wait, least: f64::INFINITY };
        for position in 0..self.awake.len() {
            let id = self.awake[position];
            if !self.is_stopped(id) {
                self.search_clock(id, &mut search);
            }
        }
        for position in 0..self.lines.list.len() {
            let id = self.lines.list[position];
            let line = &self.lines.slab[id];
            self.search_alarms(Source::Line(id), line.now, line.scale, &mut search);
        }
        search.least
    }

    /// The product of the scales from the top of the tree down to this clock.
    fn overall_scale(&self, id: ClockId) -> f64 {
        let above = self[id].parent().map_or(1.0, |parent| self.overall_scale(parent));
        let own = time::meant(self[id].scale);
        if time::is_positive(own) { time::product(above, own) } else { 0.0 }
    }

    fn search_clock(&mut self, id: ClockId, search: &mut Search<A>) {
        let scale = self.overall_scale(id);
        let (now, agenda) = self.read(id);
        if let Some(wait) = (search.wait)(now, agenda) {
            search.least = search.least.min(time::dt_for(wait, scale));
        }
        self.search_alarms(Source::Parent(id), now, scale, search);
    }

    fn search_alarms(&mut self, source: Source, now: Reading, scale: f64, search: &mut Search<A>) {
        for reason in [Reason::Tick, Reason::Deadline] {
            while let Some((id, key)) = self.first_alarm(source, reason) {
                let wait = if reason == Reason::Tick { 0 } else { key - now.time };
                if time::dt_for(wait, scale) >= search.least {
                    break;
                }
                self.ring(id, reason);
                self.search_clock(id, search);
            }
        }
    }
}

struct Search<'a, A> {
    wait: &'a mut dyn FnMut(Reading, &mut A) -> Option<Time>,
    least: f64,
}
