//! A cocos timer's fields, and how they lie in its lane.
//!
//! A timer's two pause flags are its lane's bits. The lane is *active* unless its group is paused,
//! and *marked* while it is paused through its handle.

use super::TimerId;
use crate::float::narrow;
use crate::hint::seldom;
use crate::host::{Call, Target};
use crate::rules::{Firing, Rules, TimerAgain};
use crate::spec::{ENDLESS, TimerSpec, count_call};
use crate::store::{Columns, LANES, lanes_from};
use std::hint::black_box;

/// The elapsed time that means "not started", however a timer comes by it.
pub const FRESH: f32 = -1.0;

/// The vector code reads only the first two columns.
#[repr(C)]
pub struct TimerColumns {
    pub elapsed: [f32; LANES],
    /// The elapsed time at which the next call is due.
    pub threshold: [f32; LANES],
    pub timers: [Timer; LANES],
    pub quiet: Quiet,
}

/// The timers of the block in hand that only need this tick's time added. They get it together, as
/// the walk leaves the block. One that is changed or moved before then is no longer among them: it
/// gets the time at once if the walk has passed it, and otherwise it gets a visit.
#[derive(Clone, Copy)]
pub struct Quiet {
    pub lanes: u64,
    /// The walk has passed those below this lane.
    pub reached: u8,
    pub dt: f32,
}

impl Quiet {
    pub const NONE: Self = Self { lanes: 0, reached: 0, dt: 0.0 };

    pub fn passed(self) -> u64 {
        self.lanes & !lanes_from(self.reached.into())
    }
}

#[derive(Clone, Copy)]
pub struct Timer {
    pub call: Call,
    pub target: Option<Target>,
    /// The calls that it makes in all, and those yet to begin, or `ENDLESS`.
    pub total: u32,
    pub left: u32,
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
    const VACANT: Self = Self {
        elapsed: [0.0; LANES],
        threshold: [0.0; LANES],
        timers: [Timer::VACANT; LANES],
        quiet: Quiet::NONE,
    };

    fn get(&self, lane: usize) -> TimerRow {
        let (elapsed, threshold) = (self.elapsed_so_far(lane), self.threshold[lane]);
        TimerRow { elapsed, threshold, timer: self.timers[lane] }
    }

    fn set(&mut self, lane: usize, TimerRow { elapsed, threshold, timer }: TimerRow) {
        (self.elapsed[lane], self.threshold[lane], self.timers[lane]) = (elapsed, threshold, timer);
        self.quiet.lanes &= !(1 << lane);
    }
}

impl TimerColumns {
    fn elapsed_so_far(&self, lane: usize) -> f32 {
        let Quiet { lanes, reached, dt } = self.quiet;
        let is_owed = seldom(lanes >> lane & 1 != 0) && lane < reached.into();
        // As in `float`, the compiler must not make the sum first and choose afterwards.
        if is_owed { black_box(self.elapsed[lane]) + dt } else { self.elapsed[lane] }
    }

    /// Takes a timer out of the quiet ones.
    pub fn disturb(&mut self, lane: usize) {
        self.elapsed[lane] = self.elapsed_so_far(lane);
        self.quiet.lanes &= !(1 << lane);
    }

    #[inline]
    pub fn set_interval(&mut self, lane: usize, interval: f32, firing: Firing) {
        self.disturb(lane);
        self.timers[lane].interval = interval;
        self.threshold[lane] = self.timers[lane].threshold(firing);
    }

    #[inline(always)]
    pub fn schedule_again(&mut self, lane: usize, spec: &TimerSpec, rules: Rules) {
        match rules.timer_again {
            TimerAgain::SetsInterval => {
                self.set_interval(lane, narrow(spec.interval), rules.firing)
            }
            TimerAgain::Restarts => {
                let timer = Timer { call: self.timers[lane].call, ..Timer::new(spec) };
                self.set(lane, timer.unstarted(rules.firing));
            }
        }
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

    pub fn take_call(&mut self) -> Call {
        count_call(&mut self.left);
        self.call
    }

    /// As `take_call`, unless that call would end its delay or be its last.
    pub fn take_plain_call(&mut self) -> Option<Call> {
        let is_last = seldom(self.left != ENDLESS) && self.left <= 1;
        (!seldom(is_last || self.waiting)).then(|| self.take_call())
    }

    /// Its row before its first visit.
    #[inline(always)]
    pub fn unstarted(self, firing: Firing) -> TimerRow {
        let timer = Self { left: self.total, waiting: self.delay > 0.0, ..self };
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
