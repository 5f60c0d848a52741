//! Moving a timer between its clock's queue and its lane.

use super::Timers;
use super::clocks::{Clock, TICKS};
use super::timer::{Place, Timer};
use crate::store::{Id, Spot};

impl Clock {
    #[inline(never)]
    pub fn drop_lane(&mut self, id: Id, timers: &mut Timers) {
        self.steady.lanes.remove(timers.body(id).lane, timers.body(id).serial, timers);
    }

    /// The tick's number, as a benched timer keeps it.
    pub fn round(&self) -> (Id, Id) {
        let tick = self.queues[TICKS].now;
        (tick as Id, (tick >> 32) as Id)
    }

    /// Puts a timer that is out and in step into its lane. `called` is for this tick.
    pub fn join_steady(&mut self, timer: &mut Timer, called: bool) {
        let at = timer.body.lane;
        timer.place = Place::Steady;
        self.steady.lanes.set_marked(at, called);

        let block = self.steady.lanes.block_mut(at);
        block.columns.left[at.lane()] = timer.body.left;
        block.set_active(at.lane(), true);
    }

    /// The times and count of a steady timer: its last call, and its calls left.
    pub fn steady_state(&self, at: Spot) -> (u64, u32) {
        (
            if self.steady.was_called(at) { self.now() } else { self.steady.reading },
            self.steady.lanes.row(at).1,
        )
    }

    /// Takes a timer out of its lane. Returns whether its turn in this tick was still ahead.
    pub fn leave_steady(&mut self, timer: &mut Timer) -> bool {
        let at = timer.body.lane;
        (timer.body.last, timer.body.left) = self.steady_state(at);
        (timer.deadline, timer.place) = (timer.body.last, Place::Out);
        self.steady.lanes.block_mut(at).set_active(at.lane(), false);
        self.steady.cursor.is_some() && !self.steady.was_called(at)
    }

    pub fn take_out(&mut self, id: Id, timers: &mut Timers) {
        let timer = &mut timers.timer(id);
        if timer.place == Place::Steady {
            self.leave_steady(timer);
        } else {
            self.queues[timer.line()].remove(id, timers);
        }
    }

    /// Queues a timer that is out, unless it is paused.
    pub fn put_in(&mut self, id: Id, timers: &mut Timers) {
        if !timers[id].paused {
            self.queues[timers[id].line()].insert(id, timers);
        }
    }
}
