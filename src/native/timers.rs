//! A native timer: making, pausing, changing and removing one.

use super::clocks::{Clock, SECONDS, TICKS};
use super::time::{NEVER, span, span_value};
use super::{Native, Timers};
use crate::error::Result;
use crate::host::{Call, Pointer};
use crate::state::{Core, Entry, Flags, Missed, TimerSpec, Timing};
use crate::store::{Id, Lane, NONE, Pos, Slot};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// Paused, or between two places.
    Out,
    Fine,
    Coarse,
    Heap,
    Overdue,
    /// Fixed as due in this tick. It stays there if paused, as it may be resumed before its turn.
    Due,
    /// In step: its lane has its count, and the lanes' reading stands for its times.
    Steady,
    /// Paused while steady with its turn ahead. `prev` and `next` hold the tick's number.
    Benched,
}

/// As `burst`: these two policies, and otherwise the cap on a burst.
pub const MERGE: u32 = 0;
pub const RESTART: u32 = u32::MAX;

/// The fields lie in the order of how often they are read.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Timer {
    /// On its own time line. While it is paused, this and `last` are relative to the present.
    pub deadline: u64,
    pub prev: Id,
    pub next: Id,
    pub place: Place,
    pub paused: bool,
    pub in_ticks: bool,
    /// Whether the deadline is that of its delay.
    pub delayed: bool,
    /// Whether it has yet to start counting. Until it does, it is queued as long overdue.
    pub starting: bool,
    pub has_lane: bool,
    pub clock: u16,
    /// The clock's reading at its last call, or when it was scheduled.
    pub last: u64,
    pub interval: u64,
    pub call: Call,
    pub entry: Id,
    pub left: u32,
    pub burst: u32,
    total: u32,
    pub serial: u64,
    delay: u64,
}

// The memory budget of a target with a timer has no room for more.
const _: () = assert!(size_of::<Timer>() <= 88);

impl Slot for Timer {
    #[inline(always)]
    fn vacant(next: Id) -> Self {
        Self {
            deadline: 0,
            serial: 0,
            prev: NONE,
            next,
            place: Place::Out,
            paused: false,
            in_ticks: false,
            delayed: false,
            starting: true,
            has_lane: false,
            clock: 0,
            last: 0,
            interval: 0,
            call: Call::VACANT,
            entry: NONE,
            left: 0,
            burst: MERGE,
            total: 0,
            delay: 0,
        }
    }

    fn next_vacant(&self) -> Id {
        self.next
    }

    fn is_vacant(&self) -> bool {
        self.entry == NONE
    }

    fn vacate(&mut self, next: Id) {
        (self.entry, self.next) = (NONE, next);
    }
}

impl Timer {
    /// Due timers run in this order.
    #[inline]
    pub fn order(&self) -> u128 {
        u128::from(self.deadline) << 64 | u128::from(self.serial)
    }

    #[inline]
    pub fn line(&self) -> usize {
        if self.in_ticks { TICKS } else { SECONDS }
    }

    #[inline]
    fn first_wait(&self) -> u64 {
        if self.delay > 0 { self.delay } else { self.interval }
    }

    /// Starts counting from the present.
    #[inline(always)]
    pub fn start(&mut self, clock: &Clock) {
        let (now, reading) =
            if self.paused { (0, 0) } else { (clock.queues[self.line()].now, clock.now()) };
        (self.deadline, self.last) = (now + self.first_wait(), reading);
        (self.delayed, self.starting) = (self.delay > 0, false);
    }

    fn set_paused(&mut self, paused: bool, clock: &Clock) {
        let shift = if paused { u64::wrapping_sub } else { u64::wrapping_add };
        self.deadline = shift(self.deadline, clock.queues[self.line()].now);
        (self.last, self.paused) = (shift(self.last, clock.now()), paused);
        if self.starting && !paused {
            self.deadline = 0;
        }
    }
}

/// Reads an interval. A timer that counts ticks runs at most once in each.
#[inline]
fn interval_of(value: f64, in_ticks: bool) -> Result<u64> {
    Ok(span(value, in_ticks)?.max(in_ticks.into()))
}

impl Clock {
    #[inline]
    fn lane_of(&self, timer: &Timer) -> Pos {
        self.steady.lanes.find(timer.entry, timer.serial, timer.serial)
    }

    #[inline(never)]
    fn drop_lane(&mut self, timer: &Timer) {
        self.steady.lanes.remove(self.lane_of(timer));
    }

    /// The tick's number, as a benched timer keeps it.
    fn round(&self) -> (Id, Id) {
        let tick = self.queues[TICKS].now;
        (tick as Id, (tick >> 32) as Id)
    }

    /// Puts a timer that is out and in step into its lane. `called` is for this tick.
    pub fn join_steady(&mut self, timer: &mut Timer, called: bool) {
        let at = self.lane_of(timer);
        timer.place = Place::Steady;
        self.steady.lanes.set_marked(at, called);
        self.steady.lanes.expect(at.next());
        let block = self.steady.lanes.block_mut(at);
        block.columns.left[at.lane()] = timer.left;
        block.set_active(at.lane(), true);
    }

    /// The times and count of a steady timer: its last call, and its calls left.
    fn steady_state(&self, at: Pos) -> (u64, u32) {
        (
            if self.steady.was_called(at) { self.now() } else { self.steady.reading },
            self.steady.lanes.row(at).1,
        )
    }

    /// Takes a timer out of its lane. Returns whether its turn in this tick was still ahead.
    pub fn leave_steady(&mut self, timer: &mut Timer) -> bool {
        let at = self.lane_of(timer);
        (timer.last, timer.left) = self.steady_state(at);
        (timer.deadline, timer.place) = (timer.last, Place::Out);
        self.steady.lanes.block_mut(at).set_active(at.lane(), false);
        self.steady.cursor.is_some() && !self.steady.was_called(at)
    }

    pub fn take_out(&mut self, id: Id, timers: &mut Timers) {
        let timer = &mut timers[id];
        if timer.place == Place::Steady {
            self.leave_steady(timer);
        } else {
            self.queues[timer.line()].remove(id, timers);
        }
    }

    /// Queues a timer that is out, unless it is paused.
    pub fn put_in(&mut self, id: Id, timers: &mut Timers) {
        if !timers[id].paused {
            self.queues[timers[id].line()].insert(id, timers);
        }
    }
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

    /// Panics unless queues, lanes, timers and entries agree.
    pub fn check_native(&self) {
        let Native { clocks, timers, .. } = &self.native;
        let serial_of = |id| self.entries[id].serial;
        let (mut queued, mut members, mut lanes) = (0, 0, 0);
        for clock in clocks.all() {
            clock.fixed.check(serial_of);
            clock.steady.lanes.check(serial_of);
            queued += clock.queues.iter().map(|queue| queue.check(timers)).sum::<usize>();
            members += clock.queues.iter().map(|queue| queue.members).sum::<usize>();
            lanes += clock.steady.lanes.len();
            assert!(
                self.walking
                    || clock.steady.cursor.is_none()
                        && clock.queues.iter().all(|queue| queue.due.is_empty())
            );
        }
        assert_eq!(members, timers.len());
        for (id, timer) in (0..timers.end()).filter_map(|id| Some((id, timers.get(id)?))) {
            let (entry, clock) = (&self.entries[timer.entry], &clocks[timer.clock]);
            assert!((entry.detail, entry.serial, entry.clock) == (id, timer.serial, timer.clock));
            assert_eq!(timer.paused, !self.is_active(timer.entry));
            let out = matches!(timer.place, Place::Out | Place::Benched);
            assert!(timer.paused == out || timer.place == Place::Due);
            queued -= usize::from(!out && timer.place != Place::Steady);
            lanes -= usize::from(timer.has_lane);
            let at = timer.has_lane.then(|| clock.lane_of(timer));
            let active = at.is_some_and(|at| clock.steady.lanes.block(at).is_active(at.lane()));
            assert_eq!(active, timer.place == Place::Steady);
        }
        assert_eq!((queued, lanes), (0, 0));
    }
}
