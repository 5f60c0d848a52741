//! Timers that run on every tick and were all last called at the same reading.
//!
//! They share a deadline, so their order is that of scheduling, and they share a `dt`. A timer
//! keeps its lane while it is out of step; the lane is active only while it is in step.

use super::time::seconds;
use crate::driver::{Found, Run, Step};
use crate::host::Call;
use crate::state::{Core, Running, count_call};
use crate::store::{Block, Columns, Heap, LANES, Lanes, Pos, Spot, lanes_from};

pub struct SteadyColumns {
    pub calls: [Call; LANES],
    pub left: [u32; LANES],
}

impl Columns for SteadyColumns {
    /// The entry's serial.
    type Key = u64;
    type Row = (Call, u32);
    const VACANT: Self = Self { calls: [Call::VACANT; LANES], left: [0; LANES] };

    fn get(&self, lane: usize) -> Self::Row {
        (self.calls[lane], self.left[lane])
    }

    fn set(&mut self, lane: usize, row: Self::Row) {
        (self.calls[lane], self.left[lane]) = row;
    }
}

pub struct Steady {
    /// Marked lanes fell into step during this tick, so they have been called.
    pub lanes: Lanes<SteadyColumns>,
    /// The reading at the last call of those that this tick has not called.
    pub reading: u64,
    /// While this clock's timers are fixed but not all run: the first serial whose turn is ahead.
    pub cursor: Option<u64>,
    /// The lane that a walk was last known to be at.
    pub near: Pos,
}

impl Steady {
    pub const fn new(heap: Heap) -> Self {
        Self { lanes: Lanes::new(heap), reading: 0, cursor: None, near: Pos::START }
    }

    /// Notes that the walk is at or near this lane, and that serials from `cursor` on are ahead.
    pub fn move_to(&mut self, cursor: u64, near: Pos) {
        (self.cursor, self.near) = (Some(cursor), near);
    }

    /// Whether this tick has called the timer in this lane.
    pub fn was_called(&self, at: Spot) -> bool {
        self.cursor.is_some_and(|cursor| {
            self.lanes.key(at) < cursor || self.lanes.block(at).is_marked(at.lane())
        })
    }
}

/// The run over one clock's steady timers with serials below a bound.
pub struct SteadyRun {
    clock: u16,
    /// The first lane beyond the run.
    end: Pos,
    dt: f32,
}

impl SteadyRun {
    pub fn new(core: &mut Core, slot: u16, from: Pos, bound: u64) -> Self {
        core.native.clocks.walked = slot;
        let clock = &core.native.clocks[slot];
        let end = Some(bound)
            .filter(|&bound| bound != u64::MAX)
            .and_then(|bound| clock.steady.lanes.resume(bound, from));
        Self {
            clock: slot,
            end: end.unwrap_or(Pos::END),
            dt: seconds(clock.now() - clock.steady.reading) as f32,
        }
    }
}

impl Run for SteadyRun {
    type Block = Block<SteadyColumns>;

    #[inline(always)]
    fn seek<'a>(&mut self, core: &'a mut Core, from: Pos) -> Option<Found<'a, Self::Block>> {
        let lanes = &mut core.native.clocks[self.clock].steady.lanes;
        let (number, mut mask, block) =
            lanes.seek_until(from, self.end.block(), |block| block.runnable())?;
        if number == self.end.block() {
            mask &= !lanes_from(self.end.lane());
        }
        (mask != 0).then(|| (number, mask, block).into())
    }

    #[inline(always)]
    fn step(&self, block: &mut Self::Block, lane: usize) -> Step {
        let left = &mut block.columns.left[lane];
        if *left <= 1 {
            return Step::Slow;
        }
        count_call(left);
        Step::Call(block.columns.calls[lane], self.dt)
    }

    fn catch_up(core: &mut Core, at: Pos) {
        let clocks = &mut core.native.clocks;
        let slot = clocks.walked;
        let steady = &mut clocks[slot].steady;
        steady.move_to(steady.lanes.key(at) + 1, at);

        core.running = Running::Entry(steady.lanes.id(at));
    }
}
