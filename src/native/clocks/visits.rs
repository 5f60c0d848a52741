//! A tick's visits to the clocks whose alarms ring, and the search for the next such visit.

use super::alarms::{FAR, OFF, Reason};
use super::clock::{ClockId, Source, TickTimes};
use super::{Clocks, Stage};
use crate::native::time::{self, TICK_END, Time};
use crate::native::timer::{Counts, Timer, Timers};

pub struct Visits<'a> {
    pub clocks: &'a mut Clocks,
    pub timers: &'a mut Timers,
}

impl Visits<'_> {
    /// Up to what the alarms ring. After the steps only `least_dt` asks for theirs, and wants all.
    fn reached(&self, reason: Reason, times: TickTimes) -> Time {
        let wants_all = reason == Reason::Step && self.clocks.present.stage != Stage::Steps;
        if wants_all { FAR } else { reason.measure(times) }
    }

    /// Visits the clocks below a source, or with `None` those of the tick's own heap, whose alarms
    /// are at most `reached`. Their alarms are then off, unless the visit sets them again.
    fn ring(
        &mut self,
        (of, reached): (Option<Source>, Time),
        reason: Reason,
        visit: &mut dyn FnMut(&mut Self, ClockId),
    ) {
        let mut next = self.clocks.forest.ring(of, reason, reached);
        while let Some(id) = next {
            self.ring_tree(id, reason, &mut *visit);
            next = self.clocks.forest.put_back(id, reason);
        }
    }

    /// As `ring`, for one clock and its descendants.
    #[inline(always)]
    fn ring_tree(
        &mut self,
        id: ClockId,
        reason: Reason,
        mut visit: impl FnMut(&mut Self, ClockId),
    ) {
        let times = self.clocks.read(id).times;
        let reached = self.reached(reason, times);
        if self.clocks[id].child_alarms[reason as usize].first().is_some() {
            self.ring((Some(Source::Parent(id)), reached), reason, &mut visit);
        }
        if self.clocks[id].alarms.when(reason) <= reached {
            self.clocks.forest.switch_off(id, reason);
            visit(self, id);
        }
    }

    /// As `ring`, for all clocks. The steps must be over.
    #[inline(always)]
    fn ring_all(&mut self, reason: Reason, mut visit: impl FnMut(&mut Self, ClockId)) {
        // Last first, since a visit may take its clock's time line away.
        for index in (0..self.clocks.forest.lines.list.len()).rev() {
            let source = Source::TimeLine(Some(self.clocks.forest.lines.list[index]));
            let Some((_, key)) = self.clocks.forest.first(Some(source), reason) else { continue };
            let reached = self.reached(reason, self.clocks.source_times(source));
            if key <= reached {
                self.ring((Some(source), reached), reason, &mut visit);
            }
        }
        if self.clocks.forest.earliest(ClockId::DEFAULT, reason) != OFF {
            self.ring_tree(ClockId::DEFAULT, reason, visit);
        }
    }

    /// Moves the present on to the next moment at which a step may fall, begins the steps that do,
    /// and gives their clocks turns. Returns false, and ends the steps, if none is left.
    pub fn begin_steps(&mut self, is_first_of_tick: bool) -> bool {
        let (forest, line) = (&self.clocks.forest, &self.clocks.forest.lines[None]);
        let key = forest.key(ClockId::DEFAULT, Reason::Step).filter(|&key| key <= line.end);
        let of_default = key.map_or(OFF, |key| line.moment_of(key));
        let of_others = self.clocks.forest.first(None, Reason::Step).map_or(OFF, |(_, key)| key);
        let moment = of_default.min(of_others).max(self.clocks.present.moment);
        if moment == OFF {
            self.end_steps();
            return false;
        }
        if moment > self.clocks.present.moment {
            self.clocks.move_to(moment);
        }
        let mut visit = move |own: &mut Self, id| own.begin_step(id, is_first_of_tick);
        if of_others <= moment {
            self.ring((None, moment), Reason::Step, &mut visit);
        }
        if of_default <= moment {
            self.ring_tree(ClockId::DEFAULT, Reason::Step, visit);
        }
        true
    }

    fn begin_step(&mut self, id: ClockId, is_first_of_tick: bool) {
        let is_steadied = is_first_of_tick && self.clocks[id].agenda.steps.tolerance > 0;
        let advance = is_steadied.then(|| self.time_at_end(id) - self.clocks[id].times.start);
        let agenda = self.clocks.agenda(id);
        if agenda.has_steps() {
            if let Some(advance) = advance {
                agenda.steps.steady(advance);
            }
            let due = agenda.next_due(Counts::Steps, self.timers);
            agenda.steps.begin(due);
        }
        if agenda.steps.is_owed {
            self.clocks.forest.give_turn(id, 0);
        } else {
            self.set_step_alarms(id);
        }
    }

    /// The clock's time at the end of this tick, if no step changes its course.
    fn time_at_end(&self, id: ClockId) -> Time {
        self.clocks[id].time_at(match self.clocks[id].course.source {
            Source::TimeLine(line) => self.clocks.forest.lines[line].end,
            Source::Parent(parent) => self.time_at_end(parent),
        })
    }

    fn set_step_alarms(&mut self, id: ClockId) {
        let agenda = self.clocks.agenda(id);
        if agenda.has_steps() || agenda.steps.is_owed {
            let due = agenda.next_due(Counts::Steps, self.timers);
            let (step, review) = (agenda.steps.next_visit(due), agenda.steps.uneven_advance());
            self.clocks.forest.set(id, Reason::Step, step);
            self.clocks.forest.set(id, Reason::Review, review);
        }
    }

    /// Lets no further step begin in this tick. It is rare, and so may visit every clock.
    pub fn drop_steps(&mut self) {
        self.clocks.for_each(|clocks, id| {
            clocks.agenda(id).steps.drop_rest();
            clocks.forest.set(id, Reason::Review, 0);
        });
    }

    fn end_steps(&mut self) {
        self.clocks.forest.moments = None;
        self.clocks.move_to(TICK_END);
        // Being read is what makes the cap act.
        self.ring_all(Reason::Review, |own, id| {
            if own.clocks[id].agenda.has_steps() {
                own.clocks.reconsider_steps(id);
            }
        });
        self.clocks.present.stage = Stage::AfterSteps;
    }

    /// Whether a clock has reached its last reading since this was last asked.
    pub fn has_clock_ended(&mut self) -> bool {
        let mut any = false;
        self.ring_all(Reason::End, |_, _| any = true);
        any
    }

    /// Picks the due timers of every running clock, and gives those clocks turns.
    pub fn pick_timers(&mut self, round: u64) {
        let pick = |own: &mut Self, id, counts| {
            if own.clocks.is_running(id) {
                own.clocks.agenda(id).pick(counts, round, own.timers);
            }
            own.clocks.forest.give_turn(id, 0);
        };
        self.ring_all(Reason::Deadline, |own, id| pick(own, id, Counts::Seconds));
        self.ring_all(Reason::Tick, |own, id| pick(own, id, Counts::Ticks));
    }

    /// Ends the current clock's turn, and begins the next one's. Returns whether there is one.
    #[inline(always)]
    pub fn pass_turn(&mut self) -> bool {
        if let Some(id) = self.clocks.current {
            self.end_turn(id);
        }
        if let Some((next, _)) = self.clocks.forest.first_turn() {
            self.clocks.forest.drop_turn(next);
            self.clocks.set_current(Some(next));
        }
        self.clocks.current.is_some()
    }

    /// If another clock has its turn before the next timer of the current one, lets the current one
    /// wait for that, and returns true.
    pub fn give_way(&mut self) -> bool {
        let Some((other, other_moment)) = self.clocks.forest.first_turn() else { return false };
        let first = self.clocks.running().and_then(|(_, agenda)| agenda.first_due());
        let Some(timer) = first else { return false };
        let Timer { clock, counts, deadline, .. } = self.timers[timer].data.own;
        let moment =
            if counts == Counts::Ticks { TICK_END } else { self.clocks.moment_of(clock, deadline) };
        let must_wait =
            (other_moment, self.clocks[other].serial) < (moment, self.clocks[clock].serial);
        if must_wait {
            self.clocks.forest.give_turn(clock, moment);
            self.clocks.set_current(None);
        }
        must_wait
    }

    /// Ends the current clock's part in the round, and sets its alarms.
    fn end_turn(&mut self, id: ClockId) {
        self.clocks.set_current(None);
        let (stage, agenda) = (self.clocks.present.stage, self.clocks.agenda(id));
        agenda.end_round(self.timers);
        if stage == Stage::Steps {
            return self.set_step_alarms(id);
        }
        let deadline = agenda.next_alarm(Counts::Seconds, self.timers);
        let tick = agenda.next_alarm(Counts::Ticks, self.timers);
        self.clocks.expect(id, Counts::Seconds, deadline);
        self.clocks.expect(id, Counts::Ticks, tick);
    }

    /// Ends the walk. The clocks that were given new paces after the steps take them now.
    pub fn end_walk(&mut self) {
        self.clocks.present.stage = Stage::Over;
        if std::mem::take(&mut self.clocks.present.has_new_paces) {
            self.ring_all(Reason::Review, |own, id| {
                if std::mem::take(&mut own.clocks.forest.table[id].has_new_pace) {
                    own.clocks.change_pace(id);
                }
                own.clocks.reconsider_steps(id);
            });
        }
    }

    /// How much `dt` may pass before a step or a timer is due on any clock.
    pub fn least_dt(&mut self) -> f64 {
        let mut least = f64::INFINITY;
        if self.clocks.present.stage != Stage::Over {
            // The clocks that have turns have no alarms.
            self.clocks.for_each(|clocks, id| {
                if !clocks.is_stopped(id) {
                    least = least.min(Visits { clocks, timers: self.timers }.dt_until_due(id));
                }
            });
            return least;
        }
        self.ring_all(Reason::Step, |own, id| {
            least = least.min(own.dt_until_due(id));
            if own.clocks[id].agenda.has_steps() || own.clocks[id].agenda.steps.is_owed {
                own.clocks.reconsider_steps(id);
            }
        });
        for (reason, counts) in [(Reason::Deadline, Counts::Seconds), (Reason::Tick, Counts::Ticks)]
        {
            let mut due = self.soonest_in(ClockId::DEFAULT, reason, counts);
            due.take_if(|_| self.clocks.forest.earliest(ClockId::DEFAULT, reason) == OFF);
            least = due.map_or(least, |id| least.min(self.dt_until_due(id)));
            for index in 0..self.clocks.forest.lines.list.len() {
                let source = Source::TimeLine(Some(self.clocks.forest.lines.list[index]));
                let due = self.soonest(source, reason, counts);
                least = due.map_or(least, |id| least.min(self.dt_until_due(id)));
            }
        }
        least
    }

    /// The clock below a source whose next timer is due first. Early alarms are put right on the way.
    fn soonest(&mut self, source: Source, reason: Reason, counts: Counts) -> Option<ClockId> {
        loop {
            let (id, _) = self.clocks.forest.first(Some(source), reason)?;
            let soonest = self.soonest_in(id, reason, counts);
            if self.clocks.forest.first(Some(source), reason)?.0 == id {
                return soonest;
            }
        }
    }

    /// As `soonest`, for one clock and its descendants.
    fn soonest_in(&mut self, id: ClockId, reason: Reason, counts: Counts) -> Option<ClockId> {
        let descendant = self.soonest(Source::Parent(id), reason, counts);
        let own = self.clocks.agenda(id).next_due(counts, self.timers);
        self.clocks.forest.reset(id, reason, own);
        let child = self.clocks.forest.first(Some(Source::Parent(id)), reason);
        if own <= child.map_or(OFF, |(_, key)| key) { Some(id) } else { descendant }
    }

    fn dt_until_due(&mut self, id: ClockId) -> f64 {
        let Some(wait) = self.clocks.agenda(id).wait(self.timers) else { return f64::INFINITY };
        let (scale, max_dt) = self.overall_pace(id);
        let dt = time::dt_for(wait, scale);
        // A longer sleep would cost the clock time.
        if time::is_finite(dt) { dt.min(max_dt) } else { dt }
    }

    /// The product of the scales from the top of the tree down to this clock, and the cap at the top.
    fn overall_pace(&self, id: ClockId) -> (f64, f64) {
        let clock = &self.clocks[id];
        let (above, max_dt) =
            clock.parent().map_or((1.0, clock.max_dt), |id| self.overall_pace(id));
        let own = time::meant(clock.scale);
        (if time::is_positive(own) { time::product(above, own) } else { 0.0 }, max_dt)
    }
}
