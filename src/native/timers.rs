//! Scheduling, changing and removing timers.

use super::clocks::ClockId;
use super::queue::Position;
use super::state::{Calling, Native};
use super::time;
use super::timer::{Counts, Now, Place, Timer, TimerId, interval_of, timer_mut};
use crate::error::Result;
use crate::handle::Handle;
use crate::host::Pointer;
use crate::registry::{EntryId, Flags};
use crate::spec::{Scheduled, TimerOptions, TimerSpec};
use crate::traps::Trap;

/// A timer that is started afresh in so many ticks, without a call, gets a warning.
const RESTARTS: u8 = 50;

impl Native {
    #[inline]
    pub fn schedule_timer(&mut self, spec: &TimerSpec) -> Result<Scheduled> {
        let clock = self.clocks.resolve(spec.entry.clock)?;
        let mut timer = Timer::new(spec, clock)?;
        let lists = self.registry.find(spec.entry.target);
        let old = spec.selector.and_then(|selector| self.registry.timer_in(lists, selector));
        let inherited = self.registry.target_flag(lists);
        let lateness = if spec.options.contains(TimerOptions::FROM_DEADLINE) {
            self.lateness_for(&timer)
        } else {
            0
        };

        let (reading, agenda) = self.clocks.read(clock);
        if !spec.options.contains(TimerOptions::START_NEXT_TICK) {
            let now = agenda.now(timer.counts, reading);
            timer.start(Now { count: now.count - lateness, time: now.time - lateness });
        }
        let wants_lane = agenda.make_room(&timer, reading, &mut self.registry.timers)?;
        let flags = inherited | Flags::asked_by(&spec.entry);
        let admitted = self.registry.admit_timer(lists, spec)?;
        let id = self.registry.add_timer(admitted, lists, spec, flags, timer);
        let handle = self.registry.last_handle(Handle::TIMERS, id.number());
        if wants_lane {
            agenda.lanes().add(id, &mut self.registry.timers);
        }
        agenda.add(id, &timer, flags.is_active(), reading, &mut self.registry.timers);
        self.set_alarm(clock, timer.counts, timer.deadline);
        // The new one is there first, so that the target keeps its flag and its hold.
        if let Some(old) = old {
            self.replace_timer(old, id);
        }
        self.note_target(lists, &spec.entry);
        Ok(Scheduled { handle, took_context: true })
    }

    /// How far back a new timer starts if it counts from the running call's deadline.
    fn lateness_for(&self, new: &Timer) -> time::Time {
        let Calling::Timer { id, late, .. } = self.calling else { return 0 };
        let running = &self.registry.timers[id].data.own;
        if (running.clock, running.counts) == (new.clock, new.counts) { late } else { 0 }
    }

    #[inline(never)]
    fn replace_timer(&mut self, old: TimerId, new: TimerId) {
        if self.registry.pending.wants(Trap::NeverDue) {
            let restarts = self.count_restart(old);
            let warned = self.registry.timers[old].flags & Flags::WARNED;
            self.registry.timers[new].flags |= warned;
            self.note_restarts(new, restarts);
        }
        self.unschedule(EntryId::Timer(old));
    }

    /// A timer's restarts with one more, unless no time has passed since the last.
    fn count_restart(&mut self, id: TimerId) -> u8 {
        let timer = self.registry.timers[id].data.own;
        let (reading, agenda) = self.clocks.read(timer.clock);
        let has_waited = !matches!(timer.place, Place::Paused | Place::InLane)
            && agenda.now(timer.counts, reading).time > timer.last;
        self.registry.timers[id].restarts.saturating_add(has_waited.into())
    }

    fn note_restarts(&mut self, id: TimerId, restarts: u8) {
        self.registry.timers[id].restarts = restarts;
        if restarts >= RESTARTS {
            self.warn(EntryId::Timer(id), Trap::NeverDue);
        }
    }

    /// Sees to it that the clock is awake when such a deadline comes.
    #[inline]
    pub(super) fn set_alarm(&mut self, clock: ClockId, counts: Counts, deadline: time::Time) {
        if clock != ClockId::DEFAULT {
            let (reason, when) = counts.alarm(deadline);
            self.clocks.set_alarm(clock, reason, when);
        }
    }

    /// Takes a timer off its clock. Returns what its callback gets, and whether it is being called.
    #[inline(always)]
    pub(super) fn take_timer(&mut self, id: TimerId) -> (Pointer, bool) {
        let is_running = self.running_timer() == Some(id);
        let timer = timer_mut(&mut self.registry.timers, id);
        let (object, lane, Timer { clock, counts, .. }) = (timer.call.object, timer.lane(), *timer);
        let (position, agenda) = (Position::take(timer), &mut self.clocks[clock].agenda);
        agenda.members.remove(clock, EntryId::Timer(id));
        agenda.remove(id, counts, lane, position, &mut self.registry.timers);
        (object, is_running)
    }

    /// Changes a timer's times. It gives up any turn that it has in this round.
    fn edit(&mut self, id: TimerId, hold: bool, change: impl FnOnce(&mut Timer, Now)) {
        let timers = &mut self.registry.timers;
        let Timer { clock, counts, place, .. } = *timer_mut(timers, id);
        let (reading, agenda) = self.clocks.read(clock);
        agenda.take_out(id, reading, timers);
        change(timer_mut(timers, id), agenda.now(counts, reading));
        if hold || place == Place::Held {
            agenda.queue(counts).push(id, Place::Held, timers);
            // The end of the tick puts it back, but looks only at the clocks that are awake.
            self.clocks.wake_clock(clock);
        } else {
            let deadline = timer_mut(timers, id).deadline;
            agenda.put_in(id, reading, timers);
            self.set_alarm(clock, counts, deadline);
        }
    }

    pub fn restart(&mut self, handle: Handle) -> Result<()> {
        let id = self.registry.resolve_timer(handle)?;
        let restarts = self.registry.pending.wants(Trap::NeverDue).then(|| self.count_restart(id));
        self.edit(id, false, Timer::start);
        let timer = timer_mut(&mut self.registry.timers, id);
        self.clocks[timer.clock].agenda.set_calls_left(timer, timer.calls);
        if let Some(restarts) = restarts {
            self.note_restarts(id, restarts);
        }
        Ok(())
    }

    pub fn set_interval(&mut self, handle: Handle, interval: f64) -> Result<()> {
        let id = self.registry.resolve_timer(handle)?;
        let timers = &mut self.registry.timers;
        let timer = *timer_mut(timers, id);
        let interval = interval_of(interval, timer.counts)?;
        if interval == timer.interval {
            return Ok(());
        }
        let (reading, agenda) = self.clocks.read(timer.clock);
        if agenda.wants_lane(&timer, interval) {
            agenda.reserve_lane(reading, timers)?;
            agenda.lanes().add(id, timers);
        }
        self.edit(id, false, |timer, now| timer.set_interval(interval, now));
        Ok(())
    }

    pub fn set_remaining(&mut self, handle: Handle, remaining: f64) -> Result<()> {
        let id = self.registry.resolve_timer(handle)?;
        let wait =
            time::span(remaining, self.registry.timers[id].data.own.counts == Counts::Ticks)?;
        self.edit(id, self.is_walking, |timer, now| timer.set_remaining(wait, now));
        Ok(())
    }
}
