//! Beginning one timer's call: its `dt`, its count and its next deadline.

use super::Native;
use super::time::seconds;
use super::timer::{Head, MERGE, Place, RESTART, Timer};
use crate::host::Call;
use crate::state::{Core, Running, count_call};
use crate::store::{Id, NONE, Pos};

#[inline(always)]
fn periods_in(time: u64, interval: u64) -> u64 {
    if time < interval || interval == 0 { 0 } else { time / interval }
}

impl Core {
    /// Takes the steady timer whose turn it is out of its lane, to be called as any other.
    pub(super) fn step_out_of_lane(&mut self, slot: u16, at: Pos) -> Id {
        let clock = &mut self.native.clocks[slot];
        let id = clock.steady.lanes.id(at);
        clock.leave_steady(&mut self.native.timers.timer(id));
        clock.steady.move_to(self.native.timers.body(id).serial + 1, at);
        id
    }

    /// What `take_turn` and `begin_call` do, for the first due timer, if it has no special state,
    /// and is in its last call or less than a period late. If `again`, nobody has checked that it
    /// is next.
    #[inline(always)]
    pub(super) fn begin_plain_call(
        &mut self,
        slot: u16,
        line: usize,
        again: bool,
    ) -> Option<(Call, f32)> {
        let Native { clocks, timers, burst, missed, tick_serial } = &mut self.native;
        let clock = &mut clocks[slot];
        let steady_ahead =
            again && !clock.steady.lanes.is_empty() && clock.steady.cursor != Some(u64::MAX);
        if steady_ahead || !clock.active || burst.0 != NONE || self.diagnostics.is_observing() {
            return None;
        }
        let (reading, queue) = (clock.now(), &mut clock.queues[line]);
        let id = queue.due.head;
        let Timer { head, body } = timers.try_timer(id)?;
        if head.paused || head.starting || body.burst != MERGE {
            return None;
        }
        let (call, late) =
            ((body.call, seconds(reading - body.last) as f32), queue.now - head.deadline);
        if body.left == 1 && body.serial < *tick_serial {
            *missed = periods_in(late, body.interval);
            head.place = Place::Out;
            queue.due.unlink(NONE, head.next, timers);
            self.retire_for_last_call(id);
            return Some(call);
        }
        // One that this tick scheduled is due only if it is starting or has no interval.
        if late >= body.interval {
            return None;
        }
        count_call(&mut body.left);
        (body.last, *missed, self.running) = (reading, 0, Running::Entry(id));
        let head = Head { deadline: head.deadline + body.interval, delayed: false, ..*head };
        queue.due.unlink(NONE, head.next, timers);
        queue.insert_as(id, head, timers);
        Some(call)
    }

    /// Counts a call of a timer that is out, and gives it its next deadline or removes it.
    pub(super) fn begin_call(&mut self, id: Id) -> (Call, f32) {
        let Native { clocks, timers, burst, missed, .. } = &mut self.native;
        let timer = &mut timers.timer(id);
        let clock = &mut clocks[timer.clock];
        let (now, interval) = (clock.queues[timer.line()].now, timer.body.interval);
        let late = now - timer.deadline;
        let behind = periods_in(late, interval);
        let bursts = !matches!(timer.body.burst, MERGE | RESTART) && interval > 0;
        let calls = if burst.0 == id { burst.1 + 1 } else { 1 };
        let again = bursts && behind > 0 && calls < timer.body.burst;
        *missed = if again { 0 } else { behind };
        *burst = if again { (id, calls) } else { (NONE, 0) };

        let beat = timer.deadline + *missed * interval;
        let reading =
            if bursts && !timer.in_ticks { beat.max(timer.body.last) } else { clock.now() };
        let call = (timer.body.call, seconds(reading - timer.body.last) as f32);
        timer.deadline =
            if interval == 0 || timer.body.burst == RESTART { now } else { beat } + interval;
        (timer.body.last, timer.delayed) = (reading, false);
        count_call(&mut timer.body.left);

        self.running = Running::Entry(id);
        if timer.body.left == 0 {
            *burst = (NONE, 0);
            self.remove(id);
        } else if again {
            timer.place = Place::Due;
            clock.queues[timer.line()].due.push_front(id, timers);
        } else if interval == 0 && timer.has_lane {
            clock.join_steady(timer, true);
        } else {
            clock.queues[timer.line()].insert(id, timers);
        }
        call
    }
}
