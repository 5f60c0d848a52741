//! The native profile: timers and script entries.

use super::entries::{Entry, Kind};
use super::hooks::Call;
use super::native_clocks::{Clock, TICK_END, moment_of};
use super::native_time::{Units, seconds, units};
use super::{Id, Model};
use crate::harness::event::{Args, Unwind};
use crate::harness::program::Timer;
use ccsched::{
    CCSCHED_FLAG_COUNT_TICKS, CCSCHED_FLAG_FIXED_STEP, CCSCHED_FLAG_FROM_DEADLINE,
    CCSCHED_FLAG_START_NEXT_TICK, CCSCHED_MISSED_BURST, CCSCHED_MISSED_RESTART,
};
use std::collections::BTreeSet;

#[derive(Clone, Default)]
pub struct NativeTimer {
    /// Whether `interval`, `delay` and `start` are in ticks.
    pub counts_ticks: bool,
    /// Whether it lives on its clock's simulation time.
    pub fixed_step: bool,
    pub interval: Units,
    delay: Units,
    missed: u32,
    max_burst: u32,

    /// It has yet to take its start from a tick.
    pub unstarted: bool,
    /// The length of the running delay, which may have come from `set_remaining`.
    wait: Option<Units>,
    /// When the running delay or period began.
    start: Units,
    /// The time from which its next `dt` counts.
    last_call: Units,
    /// It is among the due timers, and has not given up its turn.
    has_turn: bool,
    /// The calls that its burst, or its chain, has made in this round.
    burst: u32,
}

impl NativeTimer {
    pub fn reading(&self, clock: &Clock) -> Units {
        if self.counts_ticks { clock.ticks } else { self.time(clock) }
    }

    /// The time in which its `dt` is measured.
    fn time(&self, clock: &Clock) -> Units {
        if self.fixed_step { clock.steps.simulated } else { clock.now }
    }

    pub fn span(&self) -> Units {
        self.wait.unwrap_or(self.interval)
    }

    pub fn deadline(&self) -> Units {
        self.start + self.span()
    }

    /// Lets time and ticks pass that do not count for this timer.
    pub fn sit_out(&mut self, time: Units, ticks: Units) {
        self.start += if self.counts_ticks { ticks } else { time };
        self.last_call += time;
    }

    pub fn restart(&mut self, clock: &Clock) {
        self.start_at(clock);
        self.unstarted = false;
        self.wait = (self.delay > 0).then_some(self.delay);
        self.has_turn = false;
    }

    fn start_at(&mut self, clock: &Clock) {
        (self.start, self.last_call) = (self.reading(clock), self.time(clock));
    }

    fn convert(&self, time: f64) -> Units {
        if self.counts_ticks { time.clamp(0.0, 1e20) as Units } else { units(time) }
    }

    fn convert_interval(&self, interval: f64) -> Units {
        self.convert(interval).max(self.counts_ticks.into())
    }

    pub fn set_interval(&mut self, interval: f64, clock: &Clock) {
        let interval = self.convert_interval(interval);
        if interval == self.interval {
            return;
        }
        let earliest = self.deadline().min(self.reading(clock));
        self.interval = interval;
        self.has_turn = false;
        if self.wait.is_none() {
            self.start =
                if interval == 0 { self.last_call } else { self.start.max(earliest - interval) };
        }
    }

    /// Whether it has no time left, and this would give it none.
    pub fn stays_run_out(&self, remaining: f64, clock: &Clock) -> bool {
        self.convert(remaining) == 0 && !self.unstarted && self.deadline() <= self.reading(clock)
    }

    pub fn set_remaining(&mut self, remaining: f64, clock: &Clock) {
        if std::mem::take(&mut self.unstarted) {
            self.start_at(clock);
        }
        (self.start, self.wait) = (self.reading(clock), Some(self.convert(remaining)));
        self.has_turn = false;
    }

    /// How late a call would be now.
    fn lateness(&self, clock: &Clock) -> Units {
        let has_no_deadline = self.counts_ticks || (self.interval == 0 && self.wait.is_none());
        if has_no_deadline { 0 } else { self.time(clock) - self.deadline() }
    }

    /// Moves on past a call, and gives its `dt` and the periods missed.
    fn take_call(&mut self, clock: &Clock) -> (Units, Units) {
        self.burst += 1;
        let (now, deadline) = (self.reading(clock), self.deadline());
        let bursts = self.missed == CCSCHED_MISSED_BURST && self.interval > 0;
        let mut missed = if self.interval > 0 { (now - deadline) / self.interval } else { 0 };
        if bursts && self.burst < self.max_burst {
            missed = 0;
        }
        let off_the_beat = self.interval == 0 || self.missed == CCSCHED_MISSED_RESTART;
        self.start = if off_the_beat { now } else { deadline + missed * self.interval };
        self.wait = None;
        self.has_turn = bursts && self.deadline() <= now;
        let time = if bursts && !self.counts_ticks { self.start } else { self.time(clock) };
        let dt = time - std::mem::replace(&mut self.last_call, time);
        (dt, missed)
    }
}

impl Model<'_> {
    pub(super) fn native_schedule_timer(&mut self, kind: Kind, timer: Timer, args: Args) -> Id {
        let mut native = NativeTimer {
            counts_ticks: timer.flags & CCSCHED_FLAG_COUNT_TICKS != 0,
            fixed_step: timer.flags & CCSCHED_FLAG_FIXED_STEP != 0,
            missed: timer.missed,
            max_burst: if timer.max_burst == 0 { 8 } else { timer.max_burst },
            ..NativeTimer::default()
        };
        native.interval = native.convert_interval(timer.interval);
        native.delay = native.convert(timer.delay);
        native.restart(&self.native.clocks[args.clock as usize]);
        native.unstarted = timer.flags & CCSCHED_FLAG_START_NEXT_TICK != 0;
        if timer.flags & CCSCHED_FLAG_FROM_DEADLINE != 0
            && let Some(call) = self.current_call()
            && self.entries[call.id].clock == args.clock as usize
            && self.entries[call.id].native.fixed_step == native.fixed_step
        {
            native.start -= call.late;
            native.last_call -= call.late;
            native.burst = self.entries[call.id].native.burst;
            native.has_turn = native.missed == CCSCHED_MISSED_BURST
                && native.burst < native.max_burst
                && (1..=call.late).contains(&native.span());
        }
        let old = self.by_selector(timer.target, timer.selector, false);
        let entry = self.new_entry(kind, timer.target, timer.flags, args);
        let entry = Entry { native, selector: timer.selector, repeat: timer.repeat, ..entry };
        let id = self.native_add(entry, timer.flags);
        if self.entries[id].native.has_turn && self.is_unpaused(&self.entries[id]) {
            self.entries[id].born = 0;
            self.native.links.push(id);
        }
        if let Some(old) = old {
            self.native_remove(old);
        }
        id
    }

    pub(super) fn native_run_timers(
        &mut self,
        test: impl Fn(&Entry) -> bool,
    ) -> Result<(), Unwind> {
        let mut due = self.live(|entry| {
            let (timer, clock) = (&entry.native, &self.native.clocks[entry.clock]);
            entry.is_timed()
                && test(entry)
                && (timer.unstarted || timer.deadline() <= timer.reading(clock))
        });
        due.retain(|&id| self.may_run(id));
        for &id in &due {
            (self.entries[id].native.has_turn, self.entries[id].native.burst) = (true, 0);
        }
        self.native.links.clear();
        let mut turns = BTreeSet::from_iter(due.into_iter().map(|id| (self.order_of(id), id)));
        while let Some((_, id)) = turns.pop_first() {
            if self.entries[id].native.has_turn && self.may_run(id) {
                self.take_turn(id)?;
                let next = [id].into_iter().chain(std::mem::take(&mut self.native.links));
                let next = next.filter(|&id| self.entries[id].native.has_turn);
                turns.extend(next.map(|id| (self.order_of(id), id)));
            }
        }
        Ok(())
    }

    /// Due timers run in this order, and then in that of scheduling.
    fn order_of(&self, id: Id) -> (Units, usize, bool, Units) {
        let Entry { clock, native: timer, .. } = &self.entries[id];
        let deadline = if timer.unstarted { 0 } else { timer.deadline() };
        let clocks = &self.native.clocks_after_steps;
        let moment = if timer.fixed_step || timer.counts_ticks {
            TICK_END
        } else {
            moment_of(clocks, *clock, deadline, self.native.dt).expect("it is due")
        };
        (moment, *clock, timer.counts_ticks, deadline)
    }

    fn take_turn(&mut self, id: Id) -> Result<(), Unwind> {
        let call = self.describe_call(id);
        let entry = &mut self.entries[id];
        let clock = &self.native.clocks[entry.clock];
        if entry.native.unstarted {
            entry.native.restart(clock);
            return Ok(());
        }
        let late = entry.native.lateness(clock);
        let (dt, missed) = entry.native.take_call(clock);
        entry.count += 1;
        if entry.is_spent() {
            self.orphan = entry.context.take();
            self.native_remove(id);
        }
        self.call_entry(Call { missed: missed as u64, late, ..call }, seconds(dt) as f32, |_| ())
    }
}
