//! Beginning one timer's call: its `dt`, its count and its next deadline.

use super::Native;
use super::time::seconds;
use super::timer::{MERGE, Place, RESTART};
use crate::host::Call;
use crate::state::{Core, Running, count_call};
use crate::store::{Id, NONE, Pos};

impl Core {
    /// Takes the steady timer whose turn it is out of its lane, to be called as any other.
    pub(super) fn step_out_of_lane(&mut self, slot: u16, at: Pos) -> Id {
        let clock = &mut self.native.clocks[slot];
        let id = self.entries[clock.steady.lanes.id(at)].detail;
        clock.steady.lanes.expect(at);
        clock.leave_steady(&mut self.native.timers[id]);
        clock.steady.cursor = Some(self.native.timers[id].serial + 1);
        id
    }

    /// What `take_turn` and `begin_call` do, for the first due timer, if it is less than a period
    /// late and has no special state. If `again`, nobody has checked that it is next.
    #[inline(always)]
    pub(super) fn begin_plain_call(
        &mut self,
        slot: u16,
        line: usize,
        again: bool,
    ) -> Option<(Call, f32)> {
        let Native { clocks, timers, burst, .. } = &mut self.native;
        let clock = &mut clocks[slot];
        let steady_ahead =
            again && !clock.steady.lanes.is_empty() && clock.steady.cursor != Some(u64::MAX);
        let (reading, active, queue) = (clock.now(), clock.active, &mut clock.queues[line]);
        let id = queue.due.head;
        let timer = timers.slot_mut(id)?;
        let special = timer.paused | timer.starting | (timer.burst != MERGE);
        // One that this tick scheduled is due only if it is starting or has no interval.
        let on_time = queue.now.wrapping_sub(timer.deadline) < timer.interval;
        if special
            | !on_time
            | steady_ahead
            | !active
            | (burst.0 != NONE)
            | self.diagnostics.is_observing()
        {
            return None;
        }
        let call = (timer.call, seconds(reading - timer.last) as f32);
        (timer.deadline, timer.last) = (timer.deadline + timer.interval, reading);
        (timer.delayed, timer.place) = (false, Place::Out);
        count_call(&mut timer.left);
        let (entry, left, next) = (timer.entry, timer.left, timer.next);
        queue.due.unlink(NONE, next, timers);
        self.running = Running::Entry(entry);
        if left == 0 {
            self.remove(entry);
        } else {
            queue.insert(id, timers);
        }
        Some(call)
    }

    /// Counts a call of a timer that is out, and gives it its next deadline or removes it.
    pub(super) fn begin_call(&mut self, id: Id) -> (Call, f32) {
        let Native { clocks, timers, burst, missed, .. } = &mut self.native;
        let timer = &mut timers[id];
        let clock = &mut clocks[timer.clock];
        let (now, interval) = (clock.queues[timer.line()].now, timer.interval);
        let late = now - timer.deadline;
        let behind = if late < interval || interval == 0 { 0 } else { late / interval };
        let bursts = !matches!(timer.burst, MERGE | RESTART) && interval > 0;
        let calls = if burst.0 == id { burst.1 + 1 } else { 1 };
        let again = bursts && behind > 0 && calls < timer.burst;
        *missed = if again { 0 } else { behind };
        *burst = if again { (id, calls) } else { (NONE, 0) };

        let beat = timer.deadline + *missed * interval;
        let reading = if bursts && !timer.in_ticks { beat.max(timer.last) } else { clock.now() };
        let call = (timer.call, seconds(reading - timer.last) as f32);
        timer.deadline =
            if interval == 0 || timer.burst == RESTART { now } else { beat } + interval;
        (timer.last, timer.delayed) = (reading, false);
        count_call(&mut timer.left);

        let entry = timer.entry;
        self.running = Running::Entry(entry);
        if timer.left == 0 {
            *burst = (NONE, 0);
            self.remove(entry);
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
