//! A tick's visits to the clocks whose alarms ring, and the search for the next such visit.

use super::alarms::{FAR, OFF, Reason};
use super::clock::{ClockId, Source};
use super::{Clocks, Stage};
use crate::native::time::{self, TICK_END, Time};
use crate::native::timer::{Counts, Timer, Timers};

pub struct Visits<'a> {
    pub clocks: &'a mut Clocks,
    pub timers: &'a mut Timers,
}

/// Which alarms ring.
#[derive(Clone, Copy)]
enum Reach {
    Present,
    All,
}

impl Visits<'_> {
    /// Visits the clocks below a source, or with `None` those of the tick's own heap, whose alarms
    /// are at most `reached`. Their alarms are then off, unless the visit sets them again.
    fn ring(
        &mut self,
        (of, reached): (Option<Source>, Time),
        reason: Reason,
        reach: Reach,
        visit: &mut dyn FnMut(&mut Self, ClockId),
    ) {
        let mut rung = self.clocks.forest.ring(of, reason, reached);
        while let Some(id) = self.clocks.forest.next_rung(&mut rung, reason) {
            let clock = self.clocks.read(id);
            let reached = match reach {
                Reach::Present => reason.measure(clock.times),
                Reach::All => FAR,
            };
            if clock.relatives.first_child.is_some() {
                self.ring((Some(Source::Parent(id)), reached), reason, reach, visit);
            }
            if self.clocks.forest.take_own(id, reason, reached) {
                visit(self, id);
            }
            self.clocks.forest.put_back(id, reason);
        }
    }

    /// As `ring`, for all clocks. The steps must be over.
    fn ring_all(
        &mut self,
        reason: Reason,
        reach: Reach,
        mut visit: impl FnMut(&mut Self, ClockId),
    ) {
        // Last first, since a visit may take its clock's time line away.
        for index in (0..self.clocks.forest.lines.len()).rev() {
            let source = Source::TimeLine(self.clocks.forest.lines.at(index));
            let Some((_, key)) = self.clocks.forest.first(Some(source), reason) else { continue };
            let reached = match reach {
                Reach::Present => reason.measure(self.clocks.source_times(source)),
                Reach::All => FAR,
            };
            if key <= reached {
                self.ring((Some(source), reached), reason, reach, &mut visit);
            }
        }
    }

    /// Moves the present on to the next moment at which a step may fall, begins the steps that do,
    /// and gives their clocks turns. Returns false if this tick has no such moment left.
    pub fn begin_steps(&mut self, is_first_of_tick: bool) -> bool {
        let Some((_, moment)) = self.clocks.forest.first(None, Reason::Step) else { return false };
        if moment > self.clocks.present.moment {
            self.clocks.move_to(moment);
        }
        let present = (None, self.clocks.present.moment);
        self.ring(present, Reason::Step, Reach::Present, &mut |own, id| {
            if is_first_of_tick && own.clocks[id].agenda.steps.tolerance > 0 {
                own.steady(id);
            }
            let agenda = own.clocks.agenda(id);
            if agenda.has_steps() {
                let due = agenda.next_due(Counts::Steps, own.timers);
                agenda.steps.begin(due);
            }
            if agenda.steps.is_owed {
                own.clocks.forest.give_turn(id, 0);
            } else {
                own.set_step_alarms(id);
            }
        });
        true
    }

    fn steady(&mut self, id: ClockId) {
        let advance = self.time_at_end(id) - self.clocks[id].times.start;
        let agenda = self.clocks.agenda(id);
        if agenda.has_steps() {
            agenda.steps.steady(advance);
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
            let (step, review) =
                (agenda.steps.next_visit(due), agenda.steps.least_uneven_advance());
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

    /// Moves the present to the end of the tick, once `begin_steps` has found no more.
    pub fn end_steps(&mut self) {
        self.clocks.forest.close_moments();
        self.clocks.move_to(TICK_END);
        // Being read is what makes the cap act.
        self.ring_all(Reason::Review, Reach::Present, |own, id| {
            if own.clocks[id].agenda.has_steps() {
                own.clocks.reconsider_steps(id);
            }
        });
        self.clocks.present.stage = Stage::AfterSteps;
    }

    /// Whether a clock has reached its last reading since this was last asked.
    pub fn has_clock_ended(&mut self) -> bool {
        let mut any = false;
        self.ring_all(Reason::End, Reach::Present, |_, _| any = true);
        any
    }

    /// Picks the due timers of every running clock, and gives those clocks turns.
    pub fn pick_timers(&mut self, round: u64) {
        for (reason, counts) in [(Reason::Deadline, Counts::Seconds), (Reason::Tick, Counts::Ticks)]
        {
            self.ring_all(reason, Reach::Present, |own, id| {
                if own.clocks.is_running(id) {
                    own.clocks.agenda(id).pick(counts, round, own.timers);
                }
                own.clocks.forest.give_turn(id, 0);
            });
        }
    }

    /// Makes the clock whose turn is next the current one.
    pub fn begin_turn(&mut self) -> Option<ClockId> {
        let (id, _) = self.clocks.forest.first_turn()?;
        self.clocks.forest.drop_turn(id);
        (self.clocks.current, self.clocks.is_current_running) =
            (Some(id), self.clocks.is_running(id));
        Some(id)
    }

    /// If another clock has its turn before the next timer of the current one, lets the current one
    /// wait for that, and returns true.
    pub fn give_way(&mut self) -> bool {
        let first = self.clocks.running().and_then(|(_, agenda)| agenda.first_due());
        let Some((timer, (other, other_moment))) = first.zip(self.clocks.forest.first_turn())
        else {
            return false;
        };
        let Timer { clock, counts, deadline, .. } = self.timers[timer].data.own;
        let moment =
            if counts == Counts::Ticks { TICK_END } else { self.clocks.moment_of(clock, deadline) };
        let must_wait =
            (other_moment, self.clocks[other].serial) < (moment, self.clocks[clock].serial);
        if must_wait {
            self.clocks.forest.give_turn(clock, moment);
            self.clocks.current = None;
        }
        must_wait
    }

    /// Ends the current clock's part in the round, and sets its alarms.
    pub fn end_turn(&mut self) {
        let Some(id) = self.clocks.current.take() else { return };
        self.clocks.agenda(id).end_round(self.timers);
        if self.clocks.present.stage == Stage::Steps {
            return self.set_step_alarms(id);
        }
        for counts in [Counts::Seconds, Counts::Ticks] {
            let due = self.clocks.agenda(id).next_alarm(counts, self.timers);
            self.clocks.expect(id, counts, due);
        }
    }

    /// Ends the walk. The clocks that were given new paces after the steps take them now.
    pub fn end_walk(&mut self) {
        self.clocks.present.stage = Stage::Over;
        if std::mem::take(&mut self.clocks.present.has_new_paces) {
            self.ring_all(Reason::Review, Reach::Present, |own, id| {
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
        self.ring_all(Reason::Step, Reach::All, |own, id| {
            least = least.min(own.dt_until_due(id));
            if own.clocks[id].agenda.has_steps() || own.clocks[id].agenda.steps.is_owed {
                own.clocks.reconsider_steps(id);
            }
        });
        for index in 0..self.clocks.forest.lines.len() {
            let source = Source::TimeLine(self.clocks.forest.lines.at(index));
            for (reason, counts) in
                [(Reason::Deadline, Counts::Seconds), (Reason::Tick, Counts::Ticks)]
            {
                if let Some(id) = self.soonest(source, reason, counts) {
                    least = least.min(self.dt_until_due(id));
                }
            }
        }
        least
    }

    /// The clock below a source whose next timer is due first. Early alarms are put right on the way.
    fn soonest(&mut self, source: Source, reason: Reason, counts: Counts) -> Option<ClockId> {
        loop {
            let (id, _) = self.clocks.forest.first(Some(source), reason)?;
            let descendant = self.soonest(Source::Parent(id), reason, counts);
            let own = self.clocks.agenda(id).next_due(counts, self.timers);
            let forest = &mut self.clocks.forest;
            forest.reset(id, reason, own);
            if forest.first(Some(source), reason).is_some_and(|(first, _)| first == id) {
                let child = forest.first(Some(Source::Parent(id)), reason);
                return if own <= child.map_or(OFF, |(_, key)| key) {
                    Some(id)
                } else {
                    descendant
                };
            }
        }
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
