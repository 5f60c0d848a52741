//! Timers that run on every tick, and were all last called at the same reading.
//!
//! They share a deadline, so their order is that of scheduling, and they share a `dt`. So they lie
//! in lanes and are called as updates are. A timer whose times come to differ waits in the queue
//! like any other, and its lane is inactive until they agree again.

use super::queue::Queue;
use super::time::Time;
use super::timer::{Location, Order, Phase, Timer, TimerEntry, TimerId, Timers, timer_mut};
use super::updates::CallColumns;
use crate::host::Call;
use crate::spec::count_call;
use crate::store::{Block, BlockId, Columns, Heap, LANES, Lane, Lanes, Slot};

pub struct TimerColumns {
    calls: [Call; LANES],
    calls_left: [u32; LANES],
    /// The lanes with one call left. That call removes the timer, so it is not made from the lanes.
    nearly_spent: u64,
}

impl Columns for TimerColumns {
    type Id = TimerId;
    /// The entry's serial.
    type Key = u64;
    type Row = (Call, u32);
    const VACANT: Self =
        Self { calls: [Call::VACANT; LANES], calls_left: [0; LANES], nearly_spent: 0 };

    fn get(&self, lane: usize) -> Self::Row {
        (self.calls[lane], self.calls_left[lane])
    }

    fn set(&mut self, lane: usize, (call, left): Self::Row) {
        (self.calls[lane], self.calls_left[lane]) = (call, left);
        self.nearly_spent = self.nearly_spent & !(1 << lane) | u64::from(left == 1) << lane;
    }
}

impl CallColumns for TimerColumns {
    fn begin_call(&mut self, lane: usize) -> Call {
        count_call(&mut self.calls_left[lane]);
        if self.calls_left[lane] == 1 {
            self.nearly_spent |= 1 << lane;
        }
        self.calls[lane]
    }
}

pub struct FrameTimers {
    /// In a round, the cursor is at the last lane that has been called.
    pub lanes: Lanes<TimerColumns>,
    /// How many lanes are active.
    pub active: usize,
    /// The time of the last call, for those that this round has not called.
    pub last: Time,
    /// In a round: the order of the latest timer outside the lanes that has had its turn.
    passed: Option<Order>,
}

pub fn moved(timers: &mut Timers) -> impl FnMut(TimerId, Slot) {
    |id, lane| timer_mut(timers, id).lane = lane
}

impl FrameTimers {
    pub fn new(heap: Heap, now: Time) -> Self {
        Self { lanes: Lanes::new(heap), active: 0, last: now, passed: None }
    }

    /// Gives a timer an inactive lane. There must be room.
    pub fn add(&mut self, id: TimerId, timers: &mut Timers) {
        let (key, row) = (timers[id].serial(), (Call::VACANT, 0));
        let lane = Lane { id: Some(id), key, row, active: false, marked: false };
        timer_mut(timers, id).lane = self.lanes.insert(lane, moved(timers));
    }

    pub fn remove(&mut self, at: Slot) {
        self.active -= usize::from(self.lanes[at].is_active(at.lane()));
        self.lanes.remove(at);
    }

    /// Begins a round. The due timers that have the times of the lanes go there.
    pub fn pick(&mut self, queue: &mut Queue, now: Time, round: u64, timers: &mut Timers) {
        self.passed = Some((Time::MIN, 0));
        queue.pick(now, timers, |entry| {
            let timer = &mut entry.data.own;
            let agrees = timer.lane != Slot::NONE
                && (timer.deadline, timer.last) == (self.last, self.last)
                && (timer.interval, timer.phase) == (0, Phase::Period)
                && timer.calls_left > 1
                && timer.sits_out < round;
            if agrees {
                let (block, lane) = (&mut self.lanes[timer.lane], timer.lane.lane());
                block.columns.set(lane, (timer.call, timer.calls_left));
                block.set_active(lane, true);
                (timer.location, self.active) = (Location::Lane, self.active + 1);
            }
            agrees
        });
    }

    /// A timer in an active lane, with what the lanes keep for it filled in.
    pub fn whole(&self, entry: &TimerEntry, now: Time) -> Timer {
        let last = if self.was_called(entry.serial()) { now } else { self.last };
        let timer = entry.data.own;
        Timer { deadline: last, last, calls_left: self.lanes.row(timer.lane).1, ..timer }
    }

    /// Deactivates a timer's lane. The caller must give it another location.
    pub fn leave(&mut self, entry: &mut TimerEntry, now: Time) {
        entry.data.own = self.whole(entry, now);
        let at = entry.data.own.lane;
        self.lanes[at].set_active(at.lane(), false);
        self.active -= 1;
    }

    fn was_called(&self, serial: u64) -> bool {
        self.lanes.cursor().is_some_and(|at| serial <= self.lanes.key(at))
    }

    /// Whether a round is running, and has yet to come to the lane of the timer with this serial.
    pub fn has_turn(&self, serial: u64) -> bool {
        self.passed.is_some_and(|passed| passed < (self.last, serial)) && !self.was_called(serial)
    }

    /// Looks for lanes to call before the due timer with this order, or before the round's end. If
    /// there are none, that timer has its turn.
    pub fn before(&mut self, due: Option<Order>) -> Option<(BlockId, u64)> {
        let (last, due) = (self.last, due.unwrap_or((Time::MAX, 0)));
        // Once the round is past all lanes, there is no need to search them again.
        let has_lanes = due.0 >= last && self.passed?.0 <= last;
        let bound = if due.0 == last { due.1 } else { u64::MAX };
        if has_lanes && let Some(found) = self.lanes.next_below(bound) {
            return Some(found);
        }
        self.passed = self.passed.map(|passed| passed.max(due));
        None
    }

    /// Ends the round, if one is running. The timers that it has not called go to the queue, and so
    /// do those with one call left.
    pub fn end_round(&mut self, queue: &mut Queue, now: Time, timers: &mut Timers) {
        if self.passed.take().is_none() {
            return;
        }
        for (mut after, any) in [(self.lanes.cursor(), u64::MAX), (None, 0)] {
            let select = |it: &Block<TimerColumns>| it.active() & (any | it.columns.nearly_spent);
            while let Some(at) = self.lanes.find_after(after, select)
                && let Some(id) = self.lanes.id(at)
            {
                self.leave(&mut timers[id], now);
                queue.insert(id, timers[id].data.own.deadline, now, timers);
                after = Some(at);
            }
        }
        self.lanes.lift_cursor();
        self.lanes.compact(moved(timers));
        self.last = now;
    }
}
