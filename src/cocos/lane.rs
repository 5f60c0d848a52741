//! A cocos timer's fields, and how they lie in its lane.

use super::{TimerId, narrow};
use crate::host::{Call, Target};
use crate::rules::Firing;
use crate::spec::TimerSpec;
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
    /// The calls yet to begin, and the calls in all. Both or neither are `ENDLESS`.
    pub left: u32,
    pub total: u32,
}

#[derive(Clone, Copy)]
pub struct Times {
    interval: f32,
    delay: f32,
    /// The elapsed time while the lane is paused.
    parked: f32,
}

type Row = (f32, f32, Calls, Times);

impl Columns for TimerColumns {
    type Id = TimerId;
    type Key = ();
    type Row = Row;
    const VACANT: Self = Self {
        elapsed: [IDLE.0; LANES],
        threshold: [IDLE.1; LANES],
        calls: [Calls { call: Call::VACANT, target: None, left: 0, total: 0 }; LANES],
        times: [Times { interval: 0.0, delay: 0.0, parked: 0.0 }; LANES],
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

/// A timer as the rules describe it.
#[derive(Clone, Copy)]
pub struct Timer {
    pub calls: Calls,
    pub elapsed: f32,
    pub interval: f32,
    pub delay: f32,
    pub waiting: bool,
    /// Whether time counts for it.
    pub active: bool,
}

impl Timer {
    #[inline]
    pub fn new(spec: &TimerSpec, active: bool) -> Self {
        let (interval, delay, total) = (narrow(spec.interval), narrow(spec.delay), spec.calls());
        let calls = Calls { call: spec.entry.call, target: spec.entry.target, left: total, total };
        Self { calls, elapsed: FRESH, interval, delay, waiting: delay > 0.0, active }
    }

    #[inline]
    pub fn read(block: &Block<TimerColumns>, lane: usize) -> Self {
        let (elapsed, _, calls, Times { interval, delay, parked }) = block.columns.get(lane);
        let (waiting, active) = (block.is_marked(lane), block.is_active(lane));
        let elapsed = if active { elapsed } else { parked };
        Self { calls, elapsed, interval, delay, waiting, active }
    }

    #[inline]
    pub fn row(&self, firing: Firing) -> Row {
        let Self { calls, elapsed: parked, interval, delay, .. } = *self;
        let (elapsed, threshold) =
            if self.active { (parked, self.threshold(firing)) } else { IDLE };
        (elapsed, threshold, calls, Times { interval, delay, parked })
    }

    /// What a timer's first visit does.
    pub fn start(&mut self) {
        (self.elapsed, self.calls.left) = (0.0, self.calls.total);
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

    pub fn restart(&mut self) {
        (self.elapsed, self.waiting, self.calls.left) = (FRESH, self.delay > 0.0, self.calls.total);
    }

    #[inline]
    pub fn threshold(&self, firing: Firing) -> f32 {
        if self.waiting {
            self.delay
        } else if firing == Firing::Once || self.interval > 0.0 {
            self.interval
        } else {
            // The engine compares the elapsed time with itself.
            f32::NEG_INFINITY
        }
    }
}
