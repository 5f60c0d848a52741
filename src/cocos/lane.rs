//! A cocos timer's fields, and how they lie in its lane.

use super::{TimerId, narrow};
use crate::host::{Call, Target};
use crate::rules::Firing;
use crate::spec::{ENDLESS, TimerSpec};
use crate::store::{Block, Columns, LANES};

/// The elapsed time that means "not started", however a timer comes by it.
pub const FRESH: f32 = -1.0;
/// The elapsed time and the threshold of a gap or a paused lane, which is never due.
pub const IDLE: (f32, f32) = (f32::NEG_INFINITY, f32::INFINITY);

/// The vector code reads only the first two columns, and a plain call only the first three. A lane
/// is marked while its timer waits out its delay.
#[repr(C, align(64))]
pub struct TimerColumns {
    pub elapsed: [f32; LANES],
    /// The elapsed time at which the next call is due.
    pub threshold: [f32; LANES],
    pub calls: [Calls; LANES],
    times: [Times; LANES],
}

#[derive(Clone, Copy)]
pub struct Calls {
    pub call: Call,
    pub target: Option<Target>,
    /// The calls yet to begin. An endless timer has more than it can ever make.
    pub left: u64,
}

#[derive(Clone, Copy)]
pub struct Times {
    interval: f32,
    delay: f32,
    /// The elapsed time while the lane is paused.
    parked: f32,
    total: u32,
}

type Row = (f32, f32, Calls, Times);

impl Columns for TimerColumns {
    type Id = TimerId;
    type Key = ();
    type Row = Row;
    const VACANT: Self = Self {
        elapsed: [IDLE.0; LANES],
        threshold: [IDLE.1; LANES],
        calls: [Calls { call: Call::VACANT, target: None, left: 0 }; LANES],
        times: [Times { interval: 0.0, delay: 0.0, parked: 0.0, total: 0 }; LANES],
    };

    #[inline]
    fn get(&self, lane: usize) -> Row {
        (self.elapsed[lane], self.threshold[lane], self.calls[lane], self.times[lane])
    }

    #[inline]
    fn set(&mut self, lane: usize, row: Row) {
        (self.elapsed[lane], self.threshold[lane], self.calls[lane], self.times[lane]) = row;
    }

    #[inline]
    fn vacate(&mut self, lane: usize) {
        (self.elapsed[lane], self.threshold[lane]) = IDLE;
    }
}

#[inline]
fn count_of(total: u32) -> u64 {
    if total == ENDLESS { u64::MAX } else { total.into() }
}

#[inline]
fn threshold(waiting: bool, delay: f32, interval: f32, firing: Firing) -> f32 {
    if waiting {
        delay
    } else if interval > 0.0 || firing == Firing::Once {
        interval
    } else {
        // The engine compares the elapsed time with itself.
        f32::NEG_INFINITY
    }
}

impl TimerColumns {
    /// Makes a lane idle, and keeps its elapsed time for `unpark`.
    #[inline]
    pub fn park(&mut self, lane: usize, elapsed: f32) {
        self.times[lane].parked = elapsed;
        self.vacate(lane);
    }

    #[inline]
    pub fn unpark(&mut self, lane: usize, waiting: bool, firing: Firing) {
        let Times { interval, delay, parked, .. } = self.times[lane];
        self.elapsed[lane] = parked;
        self.threshold[lane] = threshold(waiting, delay, interval, firing);
    }

    /// `is_counting` says that the timer is neither paused nor waiting out its delay.
    #[inline]
    pub fn set_interval(&mut self, lane: usize, interval: f32, is_counting: bool, firing: Firing) {
        self.times[lane].interval = interval;
        if is_counting {
            self.threshold[lane] = threshold(false, 0.0, interval, firing);
        }
    }

    /// Starts a timer, if that changes nothing but its elapsed time. Returns whether it has.
    #[inline]
    pub fn start_unless_counted(&mut self, lane: usize) -> bool {
        let is_uncounted = self.calls[lane].left == count_of(self.times[lane].total);
        if is_uncounted {
            self.elapsed[lane] = 0.0;
        }
        is_uncounted
    }
}

/// A timer as the rules describe it.
#[derive(Clone, Copy)]
pub struct Timer {
    pub calls: Calls,
    pub elapsed: f32,
    pub interval: f32,
    pub delay: f32,
    /// The calls that it makes in all, or `ENDLESS`.
    pub total: u32,
    pub waiting: bool,
    /// Whether time counts for it.
    pub active: bool,
}

impl Timer {
    #[inline(always)]
    pub fn new(spec: &TimerSpec, active: bool) -> Self {
        let (interval, delay, total) = (narrow(spec.interval), narrow(spec.delay), spec.calls());
        let calls =
            Calls { call: spec.entry.call, target: spec.entry.target, left: count_of(total) };
        Self { calls, elapsed: FRESH, interval, delay, total, waiting: delay > 0.0, active }
    }

    #[inline(always)]
    pub fn read(block: &Block<TimerColumns>, lane: usize) -> Self {
        let (elapsed, _, calls, Times { interval, delay, parked, total }) = block.columns.get(lane);
        let (waiting, active) = (block.is_marked(lane), block.is_active(lane));
        let elapsed = if active { elapsed } else { parked };
        Self { calls, elapsed, interval, delay, total, waiting, active }
    }

    #[inline(always)]
    pub fn row(&self, firing: Firing) -> Row {
        let Self { calls, elapsed: parked, interval, delay, total, .. } = *self;
        let (elapsed, threshold) =
            if self.active { (parked, self.threshold(firing)) } else { IDLE };
        (elapsed, threshold, calls, Times { interval, delay, parked, total })
    }

    /// What a timer's first visit does.
    pub fn start(&mut self) {
        (self.elapsed, self.calls.left) = (0.0, count_of(self.total));
    }

    /// What the vector code does for a whole block. Returns whether it had started before.
    pub fn advance(&mut self, dt: f32) -> bool {
        let had_started = self.elapsed != FRESH;
        if had_started {
            self.elapsed += dt
        } else {
            self.start()
        }
        had_started
    }

    /// The calls yet to begin, or `ENDLESS`.
    pub fn calls_left(&self) -> u32 {
        u32::try_from(self.calls.left).unwrap_or(ENDLESS)
    }

    pub fn restart(&mut self) {
        (self.elapsed, self.waiting, self.calls.left) =
            (FRESH, self.delay > 0.0, count_of(self.total));
    }

    #[inline]
    pub fn threshold(&self, firing: Firing) -> f32 {
        threshold(self.waiting, self.delay, self.interval, firing)
    }
}
