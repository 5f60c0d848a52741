//! Making, pausing, changing and removing a native timer.

use super::clocks::{Clock, SECONDS, TICKS};
use super::time::{NEVER, span, span_value};
use super::timer::{MERGE, Place, RESTART, Timer};
use super::{Native, Timers};
use crate::error::Result;
use crate::host::{Call, Pointer};
use crate::state::{Core, Entry, Flags, Missed, TimerSpec, Timing};
use crate::store::{Id, Lane, NONE, Slot};

/// Reads an interval. A timer that counts ticks runs at most once in each.
#[inline]
fn interval_of(value: f64, in_ticks: bool) -> Result<u64> {
    Ok(span(value, in_ticks)?.max(in_ticks.into()))
}

impl Core {
    /// A timer's clock and all the timers, with its own id among them.
    #[inline]
    fn native_parts(&mut self, entry: Id) -> (&mut Clock, &mut Timers, Id) {
        let Entry { clock, detail, .. } = self.entries[entry];
        (&mut self.native.clocks[clock], &mut self.native.timers, detail)
    }

    /// Checks the times and makes room. Returns the interval and the delay.
    #[inline(always)]
    pub fn prepare_native(&mut self, spec: &TimerSpec, clock: u16) -> Result<(u64, u64)> {
        let (interval, delay) =
            (interval_of(spec.interval, spec.count_ticks)?, span(spec.delay, spec.count_ticks)?);
        self.native.timers.reserve(1)?;
        let clock = &mut self.native.clocks[clock];
        let queue = &mut clock.queues[if spec.count_ticks { TICKS } else { SECONDS }];
        queue.reserve_total(queue.members + 1)?;
        if interval == 0 && spec.repeat > 0 {
            clock.steady.lanes.reserve_one()?;
        }
        Ok((interval, delay))
    }

    #[inline(always)]
    pub fn add_native(
        &mut self,
        entry: Id,
        made: &Entry,
        spec: &TimerSpec,
        (interval, delay): (u64, u64),
    ) {
        let Entry { serial, clock: slot, flags, target, .. } = *made;
        let paused = flags.any(Flags::PAUSED) || self.targets.is_paused(target);
        let mut timer = Timer {
            serial,
            paused,
            in_ticks: spec.count_ticks,
            clock: slot,
            interval,
            call: spec.entry.call,
            entry,
            left: spec.calls(),
            burst: match spec.missed {
                Missed::Merge => MERGE,
                Missed::Restart => RESTART,
                Missed::Burst(most) => most,
            },
            total: spec.calls(),
            delay,
            ..Timer::vacant(NONE)
        };
        let Native { clocks, timers, .. } = &mut self.native;
        let clock = &mut clocks[slot];
        if !spec.start_next_tick {
            timer.start(clock);
        }
        let queue = &mut clock.queues[timer.line()];
        queue.members += 1;
        let id = timers.insert(timer);
        if !paused {
            queue.insert(id, timers);
        }
        self.entries[entry].detail = id;
        if interval == 0 && spec.repeat > 0 {
            self.add_lane(id);
        }
    }

    fn add_lane(&mut self, id: Id) {
        let timer = &mut self.native.timers[id];
        timer.has_lane = true;
        let lanes = &mut self.native.clocks[timer.clock].steady.lanes;
        let lane = Lane { id: timer.entry, key: timer.serial, row: (timer.call, 0), active: false };
        lanes.insert(lane, timer.serial, |id| self.entries[id].serial);
    }

    #[inline(always)]
    pub fn take_native(&mut self, entry: &Entry) -> Pointer {
        let (clock, timers, id) =
            (&mut self.native.clocks[entry.clock], &mut self.native.timers, entry.detail);
        let timer = &timers[id];
        let (object, line) = (timer.call.object, timer.line());
        if timer.has_lane {
            clock.drop_lane(timer);
        }
        clock.queues[line].remove(id, timers);
        clock.queues[line].members -= 1;
        timers.remove(id);
        object
    }

    pub fn set_native_active(&mut self, entry: Id, active: bool) {
        let (clock, timers, id) = self.native_parts(entry);
        let timer = &mut timers[id];
        if timer.paused != active {
            return;
        }
        match (timer.place, active) {
            (Place::Due, _) => timer.set_paused(!active, clock),
            (Place::Steady, _) => {
                if clock.leave_steady(timer) {
                    (timer.place, (timer.prev, timer.next)) = (Place::Benched, clock.round());
                }
                timer.set_paused(true, clock);
            }
            (_, false) => {
                clock.take_out(id, timers);
                timers[id].set_paused(true, clock);
            }
            (place, true) => {
                timer.set_paused(false, clock);
                let turn_ahead = clock.steady.cursor.is_some_and(|cursor| timer.serial >= cursor);
                if place == Place::Benched
                    && (timer.prev, timer.next) == clock.round()
                    && turn_ahead
                {
                    clock.join_steady(timer, false);
                } else {
                    clock.put_in(id, timers);
                }
            }
        }
    }

    pub fn restart_native(&mut self, entry: Id) {
        let (clock, timers, id) = self.native_parts(entry);
        clock.take_out(id, timers);
        let timer = &mut timers[id];
        timer.start(clock);
        timer.left = timer.total;
        clock.put_in(id, timers);
    }

    pub fn set_native_interval(&mut self, entry: Id, interval: f64) -> Result<()> {
        let (clock, timers, id) = self.native_parts(entry);
        let interval = interval_of(interval, timers[id].in_ticks)?;
        if interval == timers[id].interval {
            return Ok(());
        }
        let needs_lane = interval == 0 && !timers[id].has_lane;
        if needs_lane {
            clock.steady.lanes.reserve_one()?;
        }
        clock.take_out(id, timers);
        let timer = &mut timers[id];
        if !timer.delayed && !timer.starting {
            let moved = timer.deadline.wrapping_sub(timer.interval).wrapping_add(interval);
            timer.deadline = if interval == 0 { timer.last } else { moved };
        }
        timer.interval = interval;
        clock.put_in(id, timers);
        if needs_lane {
            self.add_lane(id);
        }
        Ok(())
    }

    pub fn native_timing(&self, entry: Id) -> (Call, Timing) {
        let timer = &self.native.timers[self.entries[entry].detail];
        let clock = &self.native.clocks[timer.clock];
        let steady = timer.place == Place::Steady;
        let now = if timer.paused { 0 } else { clock.queues[timer.line()].now };
        let wait =
            if timer.delayed || timer.starting { timer.first_wait() } else { timer.interval };
        let remaining = match wait {
            _ if steady => 0,
            NEVER => NEVER,
            _ if timer.starting => wait,
            _ => timer.deadline.wrapping_sub(now).cast_signed().max(0).cast_unsigned(),
        };
        let timing = Timing {
            interval: span_value(timer.interval, timer.in_ticks),
            remaining: span_value(remaining, timer.in_ticks),
            calls_left: if steady {
                clock.steady_state(clock.lane_of(timer)).1
            } else {
                timer.left
            },
            counts_ticks: timer.in_ticks,
        };
        (timer.call, timing)
    }
}
