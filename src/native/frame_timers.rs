//! Timers that run on every tick, and were all last called at the same reading.
//!
//! They share a deadline, so their order is that of scheduling, and they share a `dt`. So they lie
//! in lanes and are called as updates are. A timer that falls out of step waits in the queue like
//! any other, and its lane is inactive until it is in step again.

use super::links::Nodes;
use super::queue::Queue;
use super::time::Time;
use super::timer::{Left, Order, Phase, Place, TimerId, Timers, Unaligned, timer_mut};
use crate::error::Result;
use crate::host::Call;
use crate::spec::count_call;
use crate::store::{Block, Columns, Heap, LANES, Lane, Lanes, Slot};

pub struct TimerColumns {
    pub calls: [Call; LANES],
    left: [u32; LANES],
    /// The lanes with one call left. That call removes the timer, so it is not made from the lanes.
    nearly_spent: u64,
}

impl Columns for TimerColumns {
    type Id = TimerId;
    /// The entry's serial.
    type Key = u64;
    type Row = (Call, u32);
    const VACANT: Self = Self { calls: [Call::VACANT; LANES], left: [0; LANES], nearly_spent: 0 };

    fn get(&self, lane: usize) -> Self::Row {
        (self.calls[lane], self.left[lane])
    }

    fn set(&mut self, lane: usize, (call, left): Self::Row) {
        (self.calls[lane], self.left[lane]) = (call, left);
        self.nearly_spent = self.nearly_spent & !(1 << lane) | u64::from(left == 1) << lane;
    }
}

impl TimerColumns {
    #[inline]
    pub fn count_call(&mut self, lane: usize) {
        count_call(&mut self.left[lane]);
        if self.left[lane] == 1 {
            self.nearly_spent |= 1 << lane;
        }
    }
}

pub struct FrameTimers {
    /// In a round, the cursor is at the last lane that has been called.
    pub lanes: Lanes<TimerColumns>,
    /// How many lanes are active.
    pub in_step: usize,
    /// The time of the last call, for those that this round has not called.
    pub last: Time,
    /// In a round: the order of the latest timer outside the lanes that has had its turn.
    pub turn: Option<Order>,
}

fn moved(timers: &mut Timers) -> impl FnMut(TimerId, Slot) {
    |id, lane| timer_mut(timers, id).left = Left::InLane(Unaligned(lane))
}

impl FrameTimers {
    pub fn new(heap: Heap, now: Time) -> Self {
        Self { lanes: Lanes::new(heap), in_step: 0, last: now, turn: None }
    }

    pub fn reserve_one(&mut self, timers: &mut Timers) -> Result<()> {
        self.lanes.reserve_one(moved(timers))
    }

    pub fn compact(&mut self, timers: &mut Timers) -> bool {
        self.lanes.compact(moved(timers))
    }

    /// Gives a timer an inactive lane. There must be room.
    pub fn add(&mut self, id: TimerId, timers: &mut Timers) {
        let (key, timer) = (timers[id].serial(), &timers[id].data.own);
        let Left::Here(Unaligned(left)) = timer.left else { return };
        let row = (timer.call, left);
        let lane = Lane { id: Some(id), key, row, active: false, marked: false };
        let lane = self.lanes.insert(lane, moved(timers));
        moved(timers)(id, lane);
    }

    /// Whether a timer with a lane has the same times as those in the lanes.
    fn is_in_step(&self, id: TimerId, timers: &Timers) -> bool {
        let timer = &timers[id].data.own;
        timer.lane().is_some_and(|at| self.lanes.row(at).1 > 1)
            && (timer.interval, timer.phase) == (0, Phase::Period)
            && (timer.deadline, timer.last) == (self.last, self.last)
    }

    #[inline(never)]
    pub fn remove(&mut self, at: Slot) {
        self.in_step -= usize::from(self.lanes[at].is_active(at.lane()));
        self.lanes.remove(at);
    }

    /// Begins a round, and takes from the queue those due timers that are in step again.
    pub fn begin_round(&mut self, queue: &mut Queue, first_new: u64, timers: &mut Timers) {
        self.turn = Some((Time::MIN, 0));
        let mut next = queue.first_due();
        while let Some(id) = next.filter(|&id| timers.key(id).0 <= self.last) {
            next = timers.links(id).next;
            if self.is_in_step(id, timers) && timers[id].serial() < first_new {
                queue.remove(id, timers);
                self.enter(id, timers);
            }
        }
    }

    /// Activates the lane of a timer that is in step and in no list.
    pub fn enter(&mut self, id: TimerId, timers: &mut Timers) {
        let timer = timer_mut(timers, id);
        let at = timer.lane().expect("it is in step");
        timer.place = Place::InLane;
        self.lanes[at].set_active(at.lane(), true);
        self.in_step += 1;
    }

    /// Deactivates a timer's lane, and gives the timer its times back.
    pub fn leave(&mut self, id: TimerId, now: Time, timers: &mut Timers) {
        let last = if self.was_reached(timers[id].serial()) { now } else { self.last };
        let timer = timer_mut(timers, id);
        let at = timer.lane().expect("it is in a lane");
        (timer.deadline, timer.last, timer.place) = (last, last, Place::Nowhere);
        self.lanes[at].set_active(at.lane(), false);
        self.in_step -= 1;
    }

    fn was_reached(&self, serial: u64) -> bool {
        self.lanes.cursor().is_some_and(|at| serial <= self.lanes.key(at))
    }

    /// Whether a round is running, and has yet to come to this timer if it is in step.
    pub fn is_ahead(&self, id: TimerId, timers: &Timers) -> bool {
        let serial = timers.key(id).1;
        self.turn.is_some_and(|turn| turn < (self.last, serial)) && !self.was_reached(serial)
    }

    /// Looks for lanes to call before the due timer with this order, or before the round's end. If
    /// there are any, it returns the serial that they are below. If not, that timer has its turn.
    #[inline]
    pub fn before(&mut self, due: Option<Order>) -> Option<u64> {
        let (last, due) = (self.last, due.unwrap_or((Time::MAX, 0)));
        // Once the turn is past all lanes, there is no need to search them again.
        let has_lanes = due.0 >= last && self.turn?.0 <= last;
        let bound = if due.0 == last { due.1 } else { u64::MAX };
        if has_lanes && self.lanes.next_below(bound).is_some() {
            return Some(bound);
        }
        self.turn = self.turn.and(Some(due));
        None
    }

    /// Ends a round. The timers that it has not reached are out of step now, and so are those with
    /// one call left. They go to the queue.
    pub fn end_round(&mut self, now: Time, timers: &mut Timers, queue: &mut Queue) {
        let mut evict =
            |own: &mut Self, mut after: Option<Slot>, select: fn(&Block<TimerColumns>) -> u64| {
                while let Some(at) = own.lanes.find_after(after, select)
                    && let Some(id) = own.lanes.id(at)
                {
                    own.leave(id, now, timers);
                    queue.insert(id, timers);
                    after = Some(at);
                }
            };
        evict(self, self.lanes.cursor(), Block::active);
        evict(self, None, |block| block.active() & block.columns.nearly_spent);
        self.lanes.lift_cursor();
        (self.last, self.turn) = (now, None);
    }
}
