//! Making, pausing, changing and removing a native timer.

use super::clocks::{Clock, SECONDS, TICKS};
use super::time::{NEVER, span, span_value, units};
use super::timer::{Body, Head, MERGE, Place, RESTART, Timer};
use super::{Native, Timers};
use crate::error::Result;
use crate::host::{Call, Pointer};
use crate::state::{Core, Missed, TimerSpec, Timing};
use crate::store::{Id, Lane};

/// Reads an interval. A timer that counts ticks runs at most once in each.
#[inline]
fn interval_of(value: f64, in_ticks: bool) -> Result<u64> {
    Ok(span(value, in_ticks)?.max(in_ticks.into()))
}

impl Native {
    /// The interval and the delay of a timer in seconds on the default clock, if it needs neither a
    /// lane nor more room, and nothing is wrong with them.
    #[inline(always)]
    pub fn plain_times(&self, spec: &TimerSpec) -> Option<(u64, u64)> {
        let (interval, delay) = (units(spec.interval), units(spec.delay));
        let is_sound = !spec.interval.is_nan() && !spec.delay.is_nan();
        (is_sound
            && (interval > 0 || spec.repeat == 0)
            && self.clocks[0].queues[SECONDS].has_room())
        .then_some((interval, delay))
    }

    /// Adds the timer of a new entry, for which there is room.
    #[inline(always)]
    pub fn add(
        &mut self,
        id: Id,
        serial: u64,
        slot: u16,
        paused: bool,
        spec: &TimerSpec,
        (interval, delay): (u64, u64),
    ) {
        let mut head = Head { paused, in_ticks: spec.count_ticks, clock: slot, ..Head::BLANK };
        let burst = match spec.missed {
            Missed::Merge => MERGE,
            Missed::Restart => RESTART,
            Missed::Burst(most) => most,
        };
        let (call, left) = (spec.entry.call, spec.calls());
        let mut body =
            Body { interval, delay, serial, call, left, total: left, burst, ..Body::BLANK };
        let clock = &mut self.clocks[slot];
        if !spec.start_next_tick {
            Timer { head: &mut head, body: &mut body }.start(clock);
        }
        let queue = &mut clock.queues[head.line()];
        queue.members += 1;
        *self.timers.timer(id).body = body;
        if paused {
            self.timers[id] = head;
        } else {
            queue.insert_as(id, head, &mut self.timers);
        }
        if interval == 0 && spec.repeat > 0 {
            self.add_lane(id);
        }
    }

    #[inline(never)]
    fn add_lane(&mut self, id: Id) {
        let Body { serial, call, .. } = *self.timers.body(id);
        let lane = Lane { id, key: serial, row: (call, 0), active: false };
        let lanes = &mut self.clocks[self.timers[id].clock].steady.lanes;
        let spot = lanes.insert(lane, serial, &mut self.timers);
        let timer = self.timers.timer(id);
        (timer.head.has_lane, timer.body.lane) = (true, spot);
    }

    /// What a timer's callback gets.
    #[inline]
    pub fn object(&self, id: Id) -> Pointer {
        self.timers.body(id).call.object
    }

    #[inline(always)]
    pub fn remove(&mut self, id: Id, slot: u16) {
        let (clock, timer) = (&mut self.clocks[slot], &self.timers[id]);
        let (has_lane, queue) = (timer.has_lane, &mut clock.queues[timer.line()]);
        queue.remove(id, &mut self.timers);
        queue.members -= 1;
        if has_lane {
            clock.drop_lane(id, &mut self.timers);
        }
    }
}

impl Core {
    /// A timer's clock, and all the timers.
    #[inline]
    fn native_parts(&mut self, id: Id) -> (&mut Clock, &mut Timers) {
        let Native { clocks, timers, .. } = &mut self.native;
        (&mut clocks[timers[id].clock], timers)
    }

    /// Checks the times and makes room. Returns the interval and the delay.
    #[inline(always)]
    pub fn prepare_native(&mut self, spec: &TimerSpec, clock: u16) -> Result<(u64, u64)> {
        let (interval, delay) =
            (interval_of(spec.interval, spec.count_ticks)?, span(spec.delay, spec.count_ticks)?);

        let clock = &mut self.native.clocks[clock];
        let queue = &mut clock.queues[if spec.count_ticks { TICKS } else { SECONDS }];
        queue.reserve_total(queue.members + 1)?;
        if interval == 0 && spec.repeat > 0 {
            clock.steady.lanes.reserve_one(&mut self.native.timers)?;
        }
        Ok((interval, delay))
    }

    pub fn set_native_active(&mut self, id: Id, active: bool) {
        let (clock, timers) = self.native_parts(id);
        let timer = &mut timers.timer(id);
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
                timers.timer(id).set_paused(true, clock);
            }
            (place, true) => {
                timer.set_paused(false, clock);
                let turn_ahead =
                    clock.steady.cursor.is_some_and(|cursor| timer.body.serial >= cursor);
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

    pub fn restart_native(&mut self, id: Id) {
        let (clock, timers) = self.native_parts(id);
        clock.take_out(id, timers);
        let timer = &mut timers.timer(id);
        timer.start(clock);
        timer.body.left = timer.body.total;
        clock.put_in(id, timers);
    }

    pub fn set_native_interval(&mut self, id: Id, interval: f64) -> Result<()> {
        let (clock, timers) = self.native_parts(id);
        let interval = interval_of(interval, timers[id].in_ticks)?;
        if interval == timers.body(id).interval {
            return Ok(());
        }
        let needs_lane = interval == 0 && !timers[id].has_lane;
        if needs_lane {
            clock.steady.lanes.reserve_one(timers)?;
        }
        clock.take_out(id, timers);
        let timer = &mut timers.timer(id);
        if !timer.delayed && !timer.starting {
            let moved = timer.deadline.wrapping_sub(timer.body.interval).wrapping_add(interval);
            timer.deadline = if interval == 0 { timer.body.last } else { moved };
        }
        timer.body.interval = interval;
        clock.put_in(id, timers);
        if needs_lane {
            self.native.add_lane(id);
        }
        Ok(())
    }

    pub fn native_timing(&mut self, id: Id) -> (Call, Timing) {
        let timer = self.native.timers.timer(id);
        let clock = &self.native.clocks[timer.clock];
        let steady = timer.place == Place::Steady;
        let now = if timer.paused { 0 } else { clock.queues[timer.line()].now };
        let wait = if timer.delayed || timer.starting {
            timer.body.first_wait()
        } else {
            timer.body.interval
        };
        let remaining = match wait {
            _ if steady => 0,
            NEVER => NEVER,
            _ if timer.starting => wait,
            _ => timer.deadline.wrapping_sub(now).cast_signed().max(0).cast_unsigned(),
        };
        let timing = Timing {
            interval: span_value(timer.body.interval, timer.in_ticks),
            remaining: span_value(remaining, timer.in_ticks),
            calls_left: if steady {
                clock.steady_state(timer.body.lane).1
            } else {
                timer.body.left
            },
            counts_ticks: timer.in_ticks,
        };
        (timer.body.call, timing)
    }
}
