//! A cocos timer's fields, and how they lie in its lane.

use super::List;
use crate::host::Call;
use crate::state::{Core, ENDLESS, Entry, Flags, Kind, TimerSpec};
use crate::store::{Columns, Id, LANES, Spot};

/// The elapsed time that means "not started", however a timer comes by it.
pub const FRESH: f32 = -1.0;

/// The vector code reads only the first two columns, and a plain call only the first four.
#[repr(C, align(64))]
pub struct TimerColumns {
    /// NaN in gaps, and in paused lanes, whose true time is parked.
    pub elapsed: [f32; LANES],
    /// The elapsed time at which the next call is due.
    pub threshold: [f32; LANES],
    pub calls: [Call; LANES],
    /// Calls left. A fast run counts an endless timer down too, and slow steps fill it up again.
    pub left: [u32; LANES],
    pub rest: [Rest; LANES],
}

#[derive(Clone, Copy)]
pub struct Rest {
    pub total: u32,
    interval: f32,
    delay: f32,
    parked: f32,
}

type Row = (f32, f32, Call, u32, Rest);

impl Columns for TimerColumns {
    type Key = u64;
    type Row = Row;
    const VACANT: Self = Self {
        elapsed: [f32::NAN; LANES],
        threshold: [0.0; LANES],
        calls: [Call::VACANT; LANES],
        left: [0; LANES],
        rest: [Rest { total: 0, interval: 0.0, delay: 0.0, parked: 0.0 }; LANES],
    };

    #[inline(always)]
    fn get(&self, lane: usize) -> Row {
        (
            self.elapsed[lane],
            self.threshold[lane],
            self.calls[lane],
            self.left[lane],
            self.rest[lane],
        )
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, row: Row) {
        (
            self.elapsed[lane],
            self.threshold[lane],
            self.calls[lane],
            self.left[lane],
            self.rest[lane],
        ) = row;
    }

    #[inline(always)]
    fn vacate(&mut self, lane: usize) {
        self.elapsed[lane] = f32::NAN;
    }
}

/// A timer as the rules describe it.
#[derive(Clone, Copy)]
pub struct Timer {
    pub call: Call,
    pub elapsed: f32,
    pub interval: f32,
    pub delay: f32,
    pub waiting: bool,
    /// Calls left, and calls in all; both or neither are `ENDLESS`.
    pub left: u32,
    pub total: u32,
}

impl Timer {
    #[inline(always)]
    pub fn new(call: Call, spec: &TimerSpec) -> Self {
        let (interval, delay, total) = (spec.interval as f32, spec.delay as f32, spec.calls());
        Self { call, elapsed: FRESH, interval, delay, waiting: delay > 0.0, left: total, total }
    }

    pub fn restart(&mut self) {
        (self.elapsed, self.waiting, self.left) = (FRESH, self.delay > 0.0, self.total);
    }

    #[inline(always)]
    pub fn threshold(&self, cocos2: bool) -> f32 {
        if self.waiting {
            self.delay
        } else if cocos2 || self.interval > 0.0 {
            self.interval
        } else {
            // 3.x compares the elapsed time with itself.
            f32::NEG_INFINITY
        }
    }

    #[inline(always)]
    pub fn row(&self, active: bool, cocos2: bool) -> Row {
        let Self { call, elapsed, interval, delay, left, total, .. } = *self;
        let rest = Rest { total, interval, delay, parked: elapsed };
        (if active { elapsed } else { f32::NAN }, self.threshold(cocos2), call, left, rest)
    }
}

impl List {
    #[inline(always)]
    pub(super) fn of(entry: &Entry) -> Self {
        if entry.kind == Kind::Script { Self::Scripts } else { Self::Groups }
    }
}

impl Core {
    #[inline(always)]
    pub(super) fn cocos_place(&self, id: Id) -> (List, Spot) {
        let entry = &self.entries[id];
        (List::of(entry), entry.spot)
    }

    pub(super) fn load(&self, (list, at): (List, Spot)) -> Timer {
        let block = self.cocos.lanes[list as usize].block(at);
        let (elapsed, _, call, left, Rest { total, interval, delay, parked }) =
            block.columns.get(at.lane());
        Timer {
            call,
            elapsed: if block.is_active(at.lane()) { elapsed } else { parked },
            interval,
            delay,
            waiting: list == List::Groups && block.is_marked(at.lane()),
            left: if total == ENDLESS { ENDLESS } else { left },
            total,
        }
    }

    pub fn cocos_timer(&self, id: Id) -> Timer {
        self.load(self.cocos_place(id))
    }

    /// Lets `change` edit a timer, then brings its lane into line with it and with its flags.
    pub fn edit_cocos<T>(&mut self, id: Id, change: impl FnOnce(&mut Timer) -> T) -> T {
        let place = self.cocos_place(id);
        let mut timer = self.load(place);
        let result = change(&mut timer);
        self.store(id, place, timer);
        result
    }

    fn store(&mut self, id: Id, (list, at): (List, Spot), mut timer: Timer) {
        // A cancelled script entry looks fresh, so that the walk stops at it, paused or not.
        let cancelled = self.entries[id].flags.any(Flags::CANCELLED);
        if cancelled {
            timer.elapsed = FRESH;
        }
        let active = cancelled || self.is_active(id);
        let row = timer.row(active, self.is_cocos2());
        let lanes = self.cocos.list(list);

        lanes.set_marked(at, timer.waiting || cancelled);
        let block = lanes.block_mut(at);
        block.columns.set(at.lane(), row);
        block.set_active(at.lane(), active);
    }
}
