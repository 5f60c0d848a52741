//! One clock's record, and the table of all of them.

use super::alarms::{AlarmHeaps, Alarms, FAR, NO_ALARMS};
use super::time_lines::TimeLineId;
use crate::native::agenda::Agenda;
use crate::native::time::{self, LAST, Moment, Ratio, Time};
use crate::store::{Box, Id, Slab};
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

/// A clock's place in the table. The host's id for it has a serial number as well.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClockId(NonZeroU32);

impl ClockId {
    /// No slab gives out this number.
    pub const DEFAULT: Self = Self(NonZeroU32::MIN);

    pub fn number(self) -> u32 {
        self.0.get()
    }

    pub(super) fn in_slab<T>(self) -> Id<T> {
        Id::new(self.0.get()).expect("the number is not 0")
    }

    pub(super) fn of<T>(id: Id<T>) -> Self {
        Self(NonZeroU32::new(id.number()).expect("the number is not 0"))
    }
}

#[derive(Clone, Copy, Default)]
pub struct Reading {
    pub time: Time,
    /// The ticks that began while the clock was running.
    pub ticks: Time,
}

/// Where a clock or a time line stands in the latest tick.
#[derive(Clone, Copy, Default)]
pub struct TickTimes {
    /// Its time when the tick began.
    pub start: Time,
    pub now: Reading,
    /// What its updates get. It is good once the steps are over.
    pub dt: f64,
}

/// What a clock takes its time from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    TimeLine(TimeLineId),
    Parent(ClockId),
}

/// How a clock has followed its source since its pace or its pause flag last changed.
#[derive(Clone, Copy)]
pub struct Course {
    pub source: Source,
    /// How fast it runs beside its source. A time line has the scale in it already.
    pub ratio: Ratio,
    /// Its own reading and its source's, at that change.
    pub origin: Reading,
    pub source_origin: Reading,
    /// When the change was made. Between ticks, that is the end of the one before.
    pub tick: u64,
    pub moment: Moment,
}

#[derive(Clone, Copy, Default)]
pub struct Relatives {
    pub parent: Option<ClockId>,
    pub first_child: Option<ClockId>,
    pub prev_sibling: Option<ClockId>,
    pub next_sibling: Option<ClockId>,
}

pub struct Clock {
    /// Clocks with lower serials are older.
    pub(super) serial: u64,
    /// What the host knows it by. A restored clock keeps the one that it was saved with.
    pub public_id: u64,
    pub(super) relatives: Relatives,
    /// As the host gave them. No cap is an infinite one.
    pub scale: f64,
    pub max_dt: f64,
    /// Its own flag, whatever its ancestors do.
    pub is_paused: bool,
    pub(super) course: Course,
    /// Its pace has changed after this tick's steps, so it takes a new course when the walk ends.
    pub(super) has_new_pace: bool,
    /// The first tick that it runs in, since it was made or last resumed.
    pub(super) runs_from: u64,
    /// Its times, and the `Present::stamp` that they are good for.
    pub(super) times: TickTimes,
    pub(super) read_at: u64,
    pub(super) alarms: Alarms,
    pub(super) child_alarms: AlarmHeaps,
    /// It is no clock, but only memory for a restore to use.
    pub(super) is_vacant: bool,
    /// Use `Clocks::agenda` for anything that depends on the time.
    pub agenda: Agenda,
}

impl Clock {
    /// A clock at time 0 that has yet to take a course.
    pub(super) fn new(serial: u64, agenda: Agenda) -> Self {
        let zero = Reading::default();
        Self {
            serial,
            public_id: 0,
            relatives: Relatives::default(),
            scale: 1.0,
            max_dt: f64::INFINITY,
            is_paused: false,
            course: Course {
                source: Source::TimeLine(None),
                ratio: Ratio::ONE,
                origin: zero,
                source_origin: zero,
                tick: 0,
                moment: 0,
            },
            has_new_pace: false,
            runs_from: 0,
            times: TickTimes::default(),
            read_at: 0,
            alarms: Alarms::OFF,
            child_alarms: NO_ALARMS,
            is_vacant: false,
            agenda,
        }
    }

    pub fn parent(&self) -> Option<ClockId> {
        self.relatives.parent
    }

    /// Its time, given its source's.
    pub(super) fn time_at(&self, source: Time) -> Time {
        let Course { ratio, origin, source_origin, .. } = self.course;
        let passed = if self.is_paused { 0 } else { (source - source_origin.time).max(0) };
        (origin.time + ratio.apply(passed)).min(LAST)
    }

    /// Its times in the latest `tick`, given its source's.
    #[inline(always)]
    pub(super) fn times_at(&self, source: TickTimes, tick: u64) -> TickTimes {
        let Course { origin, source_origin, .. } = self.course;
        let ticks = if self.is_paused { 0 } else { source.now.ticks - source_origin.ticks };
        let now = Reading { time: self.time_at(source.now.time), ticks: origin.ticks + ticks };
        if self.course.tick == tick {
            let start = self.times.start;
            TickTimes { start, now, dt: time::seconds(now.time - start) }
        } else {
            let dt = time::product(source.dt, self.scale);
            TickTimes { start: self.time_at(source.start), now, dt }
        }
    }

    /// The inverse of `time_at`: its source's first time at which its own is `time` or more. That is
    /// 0 if it was so when it took its course, and `FAR` if it never will be.
    pub(super) fn source_time_for(&self, time: Time) -> Time {
        let Course { ratio, origin, source_origin, .. } = self.course;
        match time - origin.time {
            ..=0 => 0,
            _ if time > LAST => FAR,
            wait => (ratio.least_for(wait))
                .map_or(FAR, |wait| source_origin.time.saturating_add(wait).min(FAR)),
        }
    }
}

pub struct ClockTable {
    pub default: Clock,
    /// They are boxed because a page of whole clocks would be too much for a small scheduler.
    pub others: Slab<Box<Clock>>,
}

impl Index<ClockId> for ClockTable {
    type Output = Clock;
    fn index(&self, id: ClockId) -> &Clock {
        if id == ClockId::DEFAULT { &self.default } else { &self.others[id.in_slab()] }
    }
}

impl IndexMut<ClockId> for ClockTable {
    fn index_mut(&mut self, id: ClockId) -> &mut Clock {
        if id == ClockId::DEFAULT { &mut self.default } else { &mut self.others[id.in_slab()] }
    }
}
