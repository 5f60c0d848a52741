//! A native timer's record, and the rules for its deadline. They need no queue and no clock.

use super::clocks::{ClockId, Reading};
use super::pairing_heap::{Links, Nodes};
use super::steps::Steps;
use super::time::{self, NEVER, Time};
use crate::error::{Error, Result};
use crate::host::Call;
use crate::registry::{self, Timing};
use crate::spec::{ENDLESS, Missed, TimerOptions, TimerSpec};
use crate::store::{Slab, Slot};

pub type TimerId = registry::TimerId<Timer>;
pub type TimerEntry = registry::TimerEntry<Timer>;
pub type Timers = Slab<TimerEntry>;

/// The timers of one clock run in this order: by deadline, and then by serial.
pub type Order = (Time, u64);

/// What a timer's deadlines are counted in. A clock has a queue for each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Counts {
    Seconds,
    Ticks,
    /// The simulation time that the clock's fixed steps make.
    Steps,
}

impl Counts {
    pub fn now(self, reading: Reading, steps: &Steps) -> Now {
        match self {
            Self::Seconds => Now { count: reading.time, time: reading.time },
            Self::Ticks => Now { count: reading.ticks, time: reading.time },
            Self::Steps => Now { count: steps.simulated, time: steps.simulated },
        }
    }
}

/// The present, as one timer sees it. The two are the same unless it counts ticks.
#[derive(Clone, Copy, Default)]
pub struct Now {
    /// To compare its deadline with.
    pub count: Time,
    /// To work out its `dt` from.
    pub time: Time,
}

/// What a timer is waiting for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// A tick to start counting from. Meanwhile its deadline is the clock's time 0.
    Start,
    /// The end of its delay, or of a time that the host has set.
    Delay,
    /// As `Delay`, but one that has no end.
    EndlessDelay,
    /// The end of an interval.
    Period,
}

impl Phase {
    fn delay(wait: Time) -> Self {
        if wait == NEVER { Self::EndlessDelay } else { Self::Delay }
    }
}

/// Where a timer is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// In no queue. Its deadline and its last call are relative to the present.
    Paused,
    Wheel,
    Heap,
    /// It has a turn in this round. It stays here if it is paused, as it may be resumed in time.
    Due,
    /// Its lane is active, and the lanes keep its times and its count of calls.
    Lane,
}

/// `Missed`, in half the room.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Policy(pub u32);

impl Policy {
    pub const MERGE: Self = Self(0);
    pub const RESTART: Self = Self(u32::MAX);

    pub fn max_burst(self) -> Option<u32> {
        (self != Self::MERGE && self != Self::RESTART).then_some(self.0)
    }
}

#[derive(Clone, Copy)]
pub struct Timer {
    pub call: Call,
    pub deadline: Time,
    /// The time of its last call, or of its start.
    pub last: Time,
    pub interval: Time,
    pub delay: Time,
    /// The last round that it must sit out: the one in which it was scheduled, or given its time.
    pub sits_out: u64,
    pub links: Links<TimerId>,
    /// The calls that it makes in all, and those still to come, or `ENDLESS`.
    pub calls: u32,
    pub calls_left: u32,
    /// While it is due: the calls that its burst, or its chain, has made in this round.
    pub burst: u32,
    pub policy: Policy,
    pub clock: ClockId,
    /// `Slot::NONE` unless it has a lane, which need not be active.
    pub lane: Slot,
    pub counts: Counts,
    pub phase: Phase,
    pub location: Location,
}

/// One call of a timer.
#[derive(Clone, Copy, Default)]
pub struct TimerCall {
    pub dt: Time,
    /// The periods that passed without a call of their own.
    pub missed: Time,
    /// The time from the deadline to the present.
    pub late: Time,
    /// Whether a burst goes on with another call.
    pub again: bool,
}

/// Reads an interval. A timer that counts ticks runs at most once in each.
pub fn interval_of(value: f64, counts: Counts) -> Result<Time> {
    let in_ticks = counts == Counts::Ticks;
    Ok(time::span(value, in_ticks)?.max(in_ticks.into()))
}

impl Timer {
    /// What a new or a restored timer has in the fields that it is not given.
    pub const BLANK: Self = Self {
        call: Call::VACANT,
        deadline: 0,
        last: 0,
        interval: 0,
        delay: 0,
        sits_out: 0,
        links: Links::NONE,
        calls: 0,
        calls_left: 0,
        burst: 0,
        policy: Policy::MERGE,
        clock: ClockId::DEFAULT,
        lane: Slot::NONE,
        counts: Counts::Seconds,
        phase: Phase::Start,
        location: Location::Heap,
    };

    /// A timer that has yet to start.
    #[inline(always)]
    pub fn new(spec: &TimerSpec, clock: ClockId) -> Result<Self> {
        if spec.options.intersects(TimerOptions::FIXED_STEP | TimerOptions::FROM_DEADLINE)
            && spec.options.intersects(TimerOptions::COUNT_TICKS | TimerOptions::START_NEXT_TICK)
        {
            return Err(Error::Invalid(
                &"FIXED_STEP and FROM_DEADLINE do not go with COUNT_TICKS or START_NEXT_TICK",
            ));
        }
        let counts = match spec.options {
            options if options.contains(TimerOptions::COUNT_TICKS) => Counts::Ticks,
            options if options.contains(TimerOptions::FIXED_STEP) => Counts::Steps,
            _ => Counts::Seconds,
        };
        Ok(Self {
            call: spec.entry.call,
            interval: interval_of(spec.interval, counts)?,
            delay: time::span(spec.delay, counts == Counts::Ticks)?,
            calls: spec.calls(),
            calls_left: spec.calls(),
            policy: match spec.missed {
                Missed::Merge => Policy::MERGE,
                Missed::Restart => Policy::RESTART,
                Missed::Burst(most) => Policy(most),
            },
            clock,
            counts,
            ..Self::BLANK
        })
    }

    pub fn first_wait(&self) -> Time {
        if self.delay > 0 { self.delay } else { self.interval }
    }
    pub fn start(&mut self, now: Now) {
        (self.deadline, self.last) = (now.count + self.first_wait(), now.time);
        self.phase = if self.delay > 0 { Phase::delay(self.delay) } else { Phase::Period };
    }

    /// Makes its times relative to the present, so that time passes it by.
    pub fn pause(&mut self, now: Now) {
        self.resume(Now { count: -now.count, time: -now.time });
        self.location = Location::Paused;
    }

    pub fn resume(&mut self, now: Now) {
        (self.deadline, self.last) = match self.phase {
            Phase::Start => (0, 0),
            _ => (self.deadline + now.count, self.last + now.time),
        };
    }

    /// The running period keeps its start, but the change does not put the deadline in the past.
    pub fn set_interval(&mut self, interval: Time, now: Now) {
        if self.phase == Phase::Period {
            let moved = self.deadline - self.interval + interval;
            let earliest = self.deadline.min(now.count);
            self.deadline = if interval == 0 { self.last } else { moved.max(earliest) };
        }
        self.interval = interval;
    }

    pub fn set_remaining(&mut self, wait: Time, now: Now) {
        if self.phase == Phase::Start {
            self.last = now.time;
        }
        (self.deadline, self.phase) = (now.count + wait, Phase::delay(wait));
    }

    /// Works out a call of a due timer, counts it, and moves the deadline on.
    #[inline]
    pub fn fire(&mut self, now: Now) -> TimerCall {
        self.burst += 1;
        self.calls_left -= u32::from(self.calls_left != ENDLESS);
        let (interval, overdue) = (self.interval, now.count - self.deadline);
        let in_ticks = self.counts == Counts::Ticks;
        if self.policy == Policy::MERGE && !in_ticks && (0..interval).contains(&overdue) {
            // The usual call, which has missed no period.
            let dt = now.time - self.last;
            (self.deadline, self.last, self.phase) =
                (self.deadline + interval, now.time, Phase::Period);
            return TimerCall { dt, missed: 0, late: overdue, again: false };
        }
        let max_burst = self.policy.max_burst().filter(|_| interval > 0);
        let is_behind = overdue >= interval && interval > 0;
        let again = is_behind && max_burst.is_some_and(|most| self.burst < most);
        let missed = if is_behind && !again { overdue / interval } else { 0 };
        let beat = self.deadline + missed * interval;

        let time = if max_burst.is_some() && !in_ticks { beat.max(self.last) } else { now.time };
        let has_deadline = !in_ticks && (interval > 0 || self.phase == Phase::Delay);
        let late = if has_deadline { overdue } else { 0 };
        let dt = time - self.last;

        let keeps_beat = interval > 0 && self.policy != Policy::RESTART;
        self.deadline = if keeps_beat { beat } else { now.count } + interval;
        (self.last, self.phase) = (time, Phase::Period);
        TimerCall { dt, missed, late, again }
    }

    /// Whether its times could have come about by the rules, so that no sum of them overflows.
    pub fn is_sound(&self, now: Now) -> bool {
        let longest_wait = if self.phase == Phase::Period { self.interval } else { NEVER };
        (Time::from(self.counts == Counts::Ticks)..=NEVER).contains(&self.interval)
            && (0..=NEVER).contains(&self.delay)
            && (0..=now.time).contains(&self.last)
            && (0..=now.count + longest_wait).contains(&self.deadline)
    }

    /// Whether it has started, and has reached its deadline.
    pub fn has_run_out(&self, now: Now) -> bool {
        let present = if self.location == Location::Paused { 0 } else { now.count };
        self.phase != Phase::Start && self.deadline <= present
    }

    pub fn timing(&self, now: Now) -> Timing {
        let remaining = match (self.location, self.phase) {
            (_, Phase::Start) => self.first_wait(),
            (_, Phase::EndlessDelay) => NEVER,
            (_, Phase::Period) if self.interval == NEVER => NEVER,
            (Location::Paused, _) => self.deadline.max(0),
            _ => (self.deadline - now.count).max(0),
        };
        let counts_ticks = self.counts == Counts::Ticks;
        Timing {
            interval: time::span_value(self.interval, counts_ticks),
            remaining: time::span_value(remaining, counts_ticks),
            calls_left: self.calls_left,
            counts_ticks,
            fixed_step: self.counts == Counts::Steps,
        }
    }
}

#[inline(always)]
pub fn timer_mut(timers: &mut Timers, id: TimerId) -> &mut Timer {
    &mut timers[id].data.own
}

impl Nodes<TimerId> for Timers {
    type Key = Order;
    fn key(&self, id: TimerId) -> Order {
        let entry = &self[id];
        (entry.data.own.deadline, entry.serial())
    }
    #[inline(always)]
    fn links(&mut self, id: TimerId) -> &mut Links<TimerId> {
        &mut timer_mut(self, id).links
    }
}
