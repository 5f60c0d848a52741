//! A native timer's record, and the rules for its deadline. They need no queue and no clock.

use super::clocks::{ClockId, Reason};
use super::links::{Links, Nodes};
use super::time::{self, NEVER, Time};
use crate::error::{Error, Result};
use crate::host::Call;
use crate::registry::{self, Entry, TimerData, Timing};
use crate::spec::{Missed, TimerOptions, TimerSpec};
use crate::store::{Slab, Slot};

pub type TimerId = registry::TimerId<Timer>;
pub type TimerEntry = Entry<TimerData<Timer>>;
pub type Timers = Slab<TimerEntry>;

/// Timers run in this order: by deadline, and then by serial.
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
    pub const ALL: [Self; 3] = [Self::Seconds, Self::Ticks, Self::Steps];

    /// When a clock must be awake for such a deadline. Steps are gathered in every tick.
    #[inline]
    pub fn alarm(self, deadline: Time) -> (Reason, Time) {
        match self {
            Self::Seconds => (Reason::Deadline, deadline),
            Self::Ticks => (Reason::Tick, deadline),
            Self::Steps => (Reason::Tick, 0),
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Between two places.
    Nowhere,
    /// In no list. Its deadline and its last call are relative to the present.
    Paused,
    /// The parts of its queue.
    Unsorted,
    Near,
    Fine,
    Coarse,
    Heap,
    /// It has a turn in this round. It stays here if it is paused, as it may be resumed in time.
    Due,
    /// It may not run in this round, whatever its deadline.
    Held,
    /// Its lane is active, and the lanes keep its times.
    InLane,
    /// It was paused in its lane during this round, and may be resumed in time for its turn.
    Suspended,
}

/// A value that needs no padding around it.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub struct Unaligned<T: Copy>(pub T);

/// Where a timer keeps its count of calls left.
#[derive(Clone, Copy)]
pub enum Left {
    Here(Unaligned<u32>),
    /// It has a lane, which has the count whether or not it is active.
    InLane(Unaligned<Slot>),
}

/// `Missed`, in half the room.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Policy(pub u32);

impl Policy {
    pub const MERGE: Self = Self(0);
    pub const RESTART: Self = Self(u32::MAX);

    fn max_burst(self) -> Option<u32> {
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
    pub links: Links<TimerId>,
    /// The calls that it makes in all, or `ENDLESS`.
    pub calls: u32,
    pub left: Left,
    pub policy: Policy,
    pub clock: ClockId,
    pub counts: Counts,
    pub phase: Phase,
    pub place: Place,
}

// The memory budget of a target with a timer has no room for more.
const _: () = assert!(size_of::<Timer>() <= 80);

/// One call of a timer.
#[derive(Clone, Copy, Default)]
pub struct Firing {
    pub dt: Time,
    /// The periods that passed without a call of their own.
    pub missed: Time,
    /// The time from the deadline to the present.
    pub late: Time,
    /// Whether a burst goes on with another call.
    pub again: bool,
}

/// Reads an interval. A timer that counts ticks runs at most once in each.
#[inline]
pub fn interval_of(value: f64, counts: Counts) -> Result<Time> {
    let in_ticks = counts == Counts::Ticks;
    Ok(time::span(value, in_ticks)?.max(in_ticks.into()))
}

impl Timer {
    /// A timer that has yet to start.
    #[inline]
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
            deadline: 0,
            last: 0,
            interval: interval_of(spec.interval, counts)?,
            delay: time::span(spec.delay, counts == Counts::Ticks)?,
            links: Links::NONE,
            calls: spec.calls(),
            left: Left::Here(Unaligned(spec.calls())),
            policy: match spec.missed {
                Missed::Merge => Policy::MERGE,
                Missed::Restart => Policy::RESTART,
                Missed::Burst(most) => Policy(most),
            },
            clock,
            counts,
            phase: Phase::Start,
            place: Place::Nowhere,
        })
    }

    fn first_wait(&self) -> Time {
        if self.delay > 0 { self.delay } else { self.interval }
    }

    #[inline]
    pub fn start(&mut self, now: Now) {
        (self.deadline, self.last) = (now.count + self.first_wait(), now.time);
        self.phase = if self.delay > 0 { Phase::delay(self.delay) } else { Phase::Period };
    }

    /// Makes its times relative to the present, so that time passes it by.
    #[inline]
    pub fn pause(&mut self, now: Now) {
        (self.deadline, self.last) = (self.deadline - now.count, self.last - now.time);
        self.place = Place::Paused;
    }

    #[inline]
    pub fn resume(&mut self, now: Now) {
        self.deadline = if self.phase == Phase::Start { 0 } else { self.deadline + now.count };
        self.last += now.time;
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

    /// Works out a call of a due timer, and moves its deadline on. It is call `nth` of its turn.
    #[inline]
    pub fn fire(&mut self, now: Now, nth: u32) -> Firing {
        let (interval, overdue) = (self.interval, now.count - self.deadline);
        let behind = if overdue < interval || interval == 0 { 0 } else { overdue / interval };
        let max_burst = self.policy.max_burst().filter(|_| interval > 0);
        let again = behind > 0 && max_burst.is_some_and(|most| nth < most);
        let missed = if again { 0 } else { behind };
        let beat = self.deadline + missed * interval;

        let in_ticks = self.counts == Counts::Ticks;
        let time = if max_burst.is_some() && !in_ticks { beat.max(self.last) } else { now.time };
        let has_deadline = !in_ticks && (interval > 0 || self.phase == Phase::Delay);
        let late = if has_deadline { overdue } else { 0 };
        let dt = time - self.last;

        let keeps_beat = interval > 0 && self.policy != Policy::RESTART;
        self.deadline = if keeps_beat { beat } else { now.count } + interval;
        (self.last, self.phase) = (time, Phase::Period);
        Firing { dt, missed, late, again }
    }

    #[inline]
    pub fn lane(&self) -> Option<Slot> {
        if let Left::InLane(lane) = self.left { Some(lane.0) } else { None }
    }

    /// Whether its times could have come about by the rules, so that no sum of them overflows.
    #[inline]
    pub fn is_sound(&self, now: Now) -> bool {
        let longest_wait = if self.phase == Phase::Period { self.interval } else { NEVER };
        (Time::from(self.counts == Counts::Ticks)..=NEVER).contains(&self.interval)
            && (0..=NEVER).contains(&self.delay)
            && (0..=now.time).contains(&self.last)
            && (0..=now.count + longest_wait).contains(&self.deadline)
    }

    pub fn timing(&self, now: Now, calls_left: u32) -> Timing {
        let remaining = match (self.place, self.phase) {
            (Place::InLane, _) => 0,
            (_, Phase::Start) => self.first_wait(),
            (_, Phase::EndlessDelay) => NEVER,
            (_, Phase::Period) if self.interval == NEVER => NEVER,
            (Place::Paused, _) => self.deadline.max(0),
            _ => (self.deadline - now.count).max(0),
        };
        let counts_ticks = self.counts == Counts::Ticks;
        Timing {
            interval: time::span_value(self.interval, counts_ticks),
            remaining: time::span_value(remaining, counts_ticks),
            calls_left,
            counts_ticks,
            fixed_step: self.counts == Counts::Steps,
        }
    }
}

#[inline]
pub fn timer_mut(timers: &mut Timers, id: TimerId) -> &mut Timer {
    &mut timers[id].data.own
}

impl Nodes<TimerId> for Timers {
    type Key = Order;

    #[inline]
    fn key(&self, id: TimerId) -> Order {
        let entry = &self[id];
        (entry.data.own.deadline, entry.serial())
    }

    #[inline]
    fn links(&mut self, id: TimerId) -> &mut Links<TimerId> {
        &mut timer_mut(self, id).links
    }
}
