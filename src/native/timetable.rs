//! Adding, changing and removing the timers of all clocks.

use super::clocks::{Clocks, Stage};
use super::state::{Lists, Registry};
use super::time::{self, Time};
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
    #[inline(always)]
    pub fn add(&mut self, spec: &TimerSpec, lists: Lists, flags: Flags) -> Result<TimerId> {
        let clock = self.clocks.resolve(spec.entry.clock)?;
        let mut timer = Timer { sits_out: self.walk.round, ..Timer::new(spec, clock)? };
        let (late, burst) = if spec.options.contains(TimerOptions::FROM_DEADLINE) {
            self.chain_of(&timer)
        } else {
            (0, 0)
        };
        let (agenda, counts) = (self.clocks.agenda(clock), timer.counts);
        let now = agenda.now(counts);
        if !spec.options.contains(TimerOptions::START_NEXT_TICK) {
            timer.start(Now { count: now.count - late, time: now.time - late });
        }

        agenda.make_room(&timer, &mut self.registry.timers)?;
        let id = self.registry.add_timer(lists, spec, flags, timer)?;
        agenda.add(id, &timer, flags, &mut self.registry.timers);
        self.clocks.expect(clock, counts, timer.deadline);
        if late > 0 {
            self.catch_up(id, late, burst);
        }
        Ok(id)
    }

    /// How late the running call is, and how many calls its burst or its chain has made, if a new
    /// timer can count from its deadline.
    fn chain_of(&self, new: &Timer) -> (Time, u32) {
        let Calling::Timer { id, late, .. } = self.walk.calling else { return (0, 0) };
        let running = &self.registry.timers[id].data.own;
        let is_alike = (self.clocks.current, running.counts) == (Some(new.clock), new.counts);
        if is_alike { (late, running.burst) } else { (0, 0) }
    }

    /// Gives a new link of a chain a turn in this round, if it asks for bursts and is due already.
    fn catch_up(&mut self, id: TimerId, late: Time, burst: u32) {
        let timers = &mut self.registry.timers;
        let timer = timer_mut(timers, id);
        if timer.policy.max_burst().is_some_and(|most| burst < most)
            && (1..=late).contains(&timer.first_wait())
            && timer.location != Location::Paused
        {
            (timer.burst, timer.sits_out) = (burst, 0);
            let (agenda, counts) = (self.clocks.agenda(timer.clock), timer.counts);
            agenda.take_out(id, timers);
            agenda.queue(counts).insert_due(id, timers);
        }
    }

    /// Takes a timer off its clock. Returns what its callback gets, and whether it is being called.
    #[inline(always)]
    pub fn take(&mut self, id: TimerId) -> (Pointer, bool) {
        let is_running = self.walk.running_timer(self.clocks) == Some(id);
        let timer = *timer_mut(&mut self.registry.timers, id);
        self.clocks.agenda(timer.clock).remove(id, &timer, &mut self.registry.timers);
        (timer.call.object, is_running)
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
            if agenda.wants_lane(&timer, interval) {
                agenda.reserve_lane(timers)?;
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
