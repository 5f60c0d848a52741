//! A cocos timer's fields, and how they lie in its lane.
//!
//! A timer's two pause flags are its lane's bits. The lane is *active* unless its group is paused,
//! and *marked* while it is paused through its handle.

use super::TimerId;
use crate::float::narrow;
use crate::host::{Call, Target};
use crate::rules::Firing;
use crate::spec::{ENDLESS, TimerSpec};
use crate::store::{Columns, LANES};

/// The elapsed time that means "not started", however a timer comes by it.
pub const FRESH: f32 = -1.0;

/// The vector code reads only the first two columns.
#[repr(C, align(64))]
pub struct TimerColumns {
    pub elapsed: [f32; LANES],
    /// The elapsed time at which the next call is due.
    pub threshold: [f32; LANES],
    pub timers: [Timer; LANES],
}

#[derive(Clone, Copy)]
pub struct Timer {
    pub call: Call,
    pub target: Option<Target>,
    /// The calls yet to begin. An endless timer has more than it can ever make.
    pub left: u64,
    /// The calls that it makes in all, or `ENDLESS`.
    pub total: u32,
    pub interval: f32,
    pub delay: f32,
    /// Whether it is waiting out its delay.
    pub waiting: bool,
}

/// All the columns of one lane.
#[derive(Clone, Copy)]
pub struct TimerRow {
    pub elapsed: f32,
    pub threshold: f32,
    pub timer: Timer,
}

impl Columns for TimerColumns {
    type Id = TimerId;
    type Key = ();
    type Row = TimerRow;
    const VACANT: Self =
        Self { elapsed: [0.0; LANES], threshold: [0.0; LANES], timers: [Timer::VACANT; LANES] };

    fn get(&self, lane: usize) -> TimerRow {
        let (elapsed, threshold) = (self.elapsed[lane], self.threshold[lane]);
        TimerRow { elapsed, threshold, timer: self.timers[lane] }
    }

    fn set(&mut self, lane: usize, TimerRow { elapsed, threshold, timer }: TimerRow) {
        (self.elapsed[lane], self.threshold[lane], self.timers[lane]) = (elapsed, threshold, timer);
    }
}

impl TimerColumns {
    pub fn set_interval(&mut self, lane: usize, interval: f32, firing: Firing) {
        self.timers[lane].interval = interval;
        self.threshold[lane] = self.timers[lane].threshold(firing);
    }

    pub fn end_delay(&mut self, lane: usize, firing: Firing) {
        self.elapsed[lane] -= self.timers[lane].delay;
        self.timers[lane].waiting = false;
        self.threshold[lane] = self.timers[lane].threshold(firing);
    }

    pub fn restart(&mut self, lane: usize, firing: Firing) {
        self.set(lane, self.timers[lane].unstarted(firing));
    }
}

impl Timer {
    const VACANT: Self = Self {
        call: Call::VACANT,
        target: None,
        left: 0,
        total: 0,
        interval: 0.0,
        delay: 0.0,
        waiting: false,
    };

    #[inline(always)]
    pub fn new(spec: &TimerSpec) -> Self {
        let (interval, delay, total) = (narrow(spec.interval), narrow(spec.delay), spec.calls());
        let (call, target) = (spec.entry.call, spec.entry.target);
        Self { call, target, total, interval, delay, ..Self::VACANT }
    }

    pub fn all_calls(&self) -> u64 {
        if self.total == ENDLESS { u64::MAX } else { self.total.into() }
    }

    /// Whether its next call neither ends its delay nor is its last.
    pub fn next_is_plain(&self) -> bool {
        !self.waiting && self.left > 1
    }

    pub fn take_call(&mut self) -> Call {
        self.left -= 1;
        self.call
    }

    /// Its row before its first visit.
    #[inline(always)]
    pub fn unstarted(self, firing: Firing) -> TimerRow {
        let timer = Self { left: self.all_calls(), waiting: self.delay > 0.0, ..self };
        TimerRow { elapsed: FRESH, threshold: timer.threshold(firing), timer }
    }

    fn threshold(&self, firing: Firing) -> f32 {
        if self.waiting {
            self.delay
        } else if self.interval > 0.0 || firing == Firing::Once {
            self.interval
        } else {
            // The engine compares the elapsed time with itself.
            f32::NEG_INFINITY
        }
    }
}
