//! Adding, changing and removing the timers of all clocks.

use super::clocks::{Clocks, Stage};
use super::state::{Lists, Registry};
use super::time;
use super::timer::{Counts, Location, Now, Timer, TimerId, interval_of, timer_mut};
use super::walk::{Calling, WalkState};
use crate::error::Result;
use crate::host::Pointer;
use crate::registry::Flags;
use crate::spec::{TimerOptions, TimerSpec};

pub struct Timetable<'a> {
    pub registry: &'a mut Registry,
    pub clocks: &'a mut Clocks,
    pub walk: &'a WalkState,
}

impl Timetable<'_> {
    /// Adds a timer to the target whose lists these are. The caller retains the target.
    pub fn add(&mut self, spec: &TimerSpec, lists: Lists, flags: Flags) -> Result<TimerId> {
        let clock = self.clocks.resolve(spec.entry.clock)?;
        let mut timer = Timer { sits_out: self.walk.round, ..Timer::new(spec, clock)? };
        let (counts, mut now) = (timer.counts, self.clocks.agenda(clock).now(timer.counts));
        let mut joins_round = false;
        if spec.options.contains(TimerOptions::FROM_DEADLINE)
            && let Calling::Timer { id, late, .. } = self.walk.calling
            && let running = &self.registry.timers[id].data.own
            && (self.clocks.current, running.counts) == (Some(clock), counts)
        {
            now = Now { count: now.count - late, time: now.time - late };
            timer.burst = running.burst;
            joins_round = timer.policy.max_burst().is_some_and(|most| timer.burst < most)
                && (1..=late).contains(&timer.first_wait())
                && flags.is_active();
        }
        if !spec.options.contains(TimerOptions::START_NEXT_TICK) {
            timer.start(now);
        }

        let agenda = self.clocks.agenda(clock);
        let wants_lane = agenda.make_room(&timer, &mut self.registry.timers)?;
        let id = self.registry.add_timer(lists, spec, flags, timer)?;
        let timers = &mut self.registry.timers;
        agenda.add(id, wants_lane, timers);
        if joins_round {
            agenda.take_out(id, timers);
            agenda.queue(counts).insert_due(id, timers);
            timer_mut(timers, id).sits_out = 0;
        }
        self.clocks.expect(clock, counts, timer.deadline);
        Ok(id)
    }

    /// Takes a timer off its clock. Returns what its callback gets, and whether it is being called.
    pub fn take(&mut self, id: TimerId) -> (Pointer, bool) {
        let is_running = self.walk.running_timer(self.clocks) == Some(id);
        let Timer { call, clock, .. } = *timer_mut(&mut self.registry.timers, id);
        self.clocks.agenda(clock).remove(id, &mut self.registry.timers);
        (call.object, is_running)
    }

    pub fn remove(&mut self, id: TimerId) {
        let (target, (object, is_running)) = (self.registry.timers[id].target, self.take(id));
        if self.registry.remove_timer(id, object, is_running) {
            self.registry.pending.release_after_tick(target);
        }
    }

    /// Changes a timer's times. It gives up any turn that it has in this round.
    fn edit(&mut self, id: TimerId, change: impl FnOnce(&mut Timer, Now)) {
        let timers = &mut self.registry.timers;
        let Timer { clock, counts, .. } = *timer_mut(timers, id);
        let agenda = self.clocks.agenda(clock);
        agenda.take_out(id, timers);
        let timer = timer_mut(timers, id);
        change(timer, agenda.now(counts));
        let deadline = timer.deadline;
        agenda.put_in(id, timers);
        self.clocks.expect(clock, counts, deadline);
    }

    pub fn restart(&mut self, id: TimerId) {
        self.edit(id, |timer, now| {
            timer.start(now);
            timer.calls_left = timer.calls;
        });
    }

    pub fn set_interval(&mut self, id: TimerId, interval: f64) -> Result<()> {
        let timers = &mut self.registry.timers;
        let timer = *timer_mut(timers, id);
        let interval = interval_of(interval, timer.counts)?;
        if interval != timer.interval {
            let agenda = self.clocks.agenda(timer.clock);
            if agenda.reserve_lane(&timer, interval, timers)? {
                agenda.lanes().add(id, timers);
            }
            self.edit(id, |timer, now| timer.set_interval(interval, now));
        }
        Ok(())
    }

    pub fn set_remaining(&mut self, id: TimerId, remaining: f64) -> Result<()> {
        let (is_walking, round) = (self.clocks.stage() != Stage::Over, self.walk.round);
        let (timer, now) = self.as_of_now(id);
        let wait = time::span(remaining, timer.counts == Counts::Ticks)?;
        // If this put its call off, a callback that does it in every tick would do so for ever.
        if !(is_walking && wait == 0 && timer.has_run_out(now)) {
            self.edit(id, |timer, now| {
                timer.set_remaining(wait, now);
                timer.sits_out = round;
            });
        }
        Ok(())
    }

    /// Whether any time has passed since a timer was started or called, other than in a lane.
    pub fn has_waited(&mut self, id: TimerId) -> bool {
        let (timer, now) = self.as_of_now(id);
        !matches!(timer.location, Location::Paused | Location::Lane) && now.time > timer.last
    }

    fn as_of_now(&mut self, id: TimerId) -> (Timer, Now) {
        let entry = &self.registry.timers[id];
        let agenda = self.clocks.agenda(entry.data.own.clock);
        (agenda.whole(entry), agenda.now(entry.data.own.counts))
    }

    /// Sets or clears one of a timer's pause flags.
    pub fn set_flag(&mut self, id: TimerId, flag: Flags, value: bool) {
        let timers = &mut self.registry.timers;
        let entry = &mut timers[id];
        let (was_active, Timer { clock, counts, .. }) = (entry.flags.is_active(), entry.data.own);
        entry.flags.set(flag, value);
        if entry.flags.is_active() != was_active {
            self.clocks.agenda(clock).follow_flags(id, timers);
            if !was_active {
                self.clocks.expect(clock, counts, timers[id].data.own.deadline);
            }
        }
    }
}
