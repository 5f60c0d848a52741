//! The walk through a tick, up to its posts. It finds what to call next, and `dispatch` calls it.
//!
//! A walk is made of rounds. The fixed steps that fall at one moment are a round, and so are the
//! updates and the other timers together. What is scheduled during a round waits for a later one. In
//! a round the clocks take turns, and the clock whose turn it is is the *current* one.
//!
//! ```text
//! while begin_step:  seek_fixed_updates..  pick_step_timers  next_turn..
//! seek_updates..
//! pick_timers  next_turn..
//! end
//! ```

use super::clocks::{Clocks, Stage, Visits};
use super::frame_timers::TimerColumns;
use super::members::EntryId;
use super::pairing_heap::Nodes;
use super::state::Native;
use super::time::{self, Time};
use super::timer::{Counts, Phase, TimerCall, TimerId};
use super::updates::{CallColumns, Run, UpdateColumns, Updates};
use crate::error::Result;
use crate::handle::Kind;
use crate::host::Call;
use crate::registry::Description;

/// Where the entry that is being called can be found.
#[derive(Clone, Copy, Default)]
pub enum Calling {
    #[default]
    Nothing,
    /// At the cursor of the updates or of the fixed updates.
    Update(Kind),
    /// At the cursor of the current clock's lanes of timers.
    Lane,
    /// With the periods that it missed, and how late it is.
    Timer { id: TimerId, missed: Time, late: Time },
}

#[derive(Default)]
pub struct WalkState {
    /// The number of the latest round to begin. That of the updates begins with its tick.
    pub round: u64,
    round_of_tick: u64,
    /// The length of the running step, which it keeps if its clock gets another.
    step_dt: f32,
    pub calling: Calling,
}

impl WalkState {
    /// The timer that is being called. One that was in a lane is not found once it is removed.
    #[inline]
    pub fn running_timer(&self, clocks: &Clocks) -> Option<TimerId> {
        match self.calling {
            Calling::Timer { id, .. } => Some(id),
            Calling::Lane => {
                clocks[clocks.current?].agenda.frame_timers.as_ref()?.lanes.id_at_cursor()
            }
            _ => None,
        }
    }

    /// The entry that is being called.
    pub fn running(&self, clocks: &Clocks, updates: &Updates) -> Option<EntryId> {
        match self.calling {
            Calling::Update(kind) => updates.lanes(kind).id_at_cursor().map(EntryId::Update),
            _ => self.running_timer(clocks).map(EntryId::Timer),
        }
    }
}

/// What comes next among the timers of a round.
pub enum Turn {
    /// The call of a timer has begun: it is counted, and the timer has its next deadline or is gone.
    Call(Call, f32),
    /// This timer's call is next.
    Timer(EntryId),
    /// The current clock's timers in lanes whose serials are below this.
    Lanes(u64),
}

/// The native profile, as a tick sees it between two callbacks.
pub struct Walk<'a>(pub &'a mut Native);

impl<'a> Walk<'a> {
    fn visits(&mut self) -> Visits<'_> {
        self.0.visits()
    }

    pub fn begin(self, dt: f64) -> Result<()> {
        let Native { clocks, walk, .. } = self.0;
        clocks.begin_tick(dt)?;
        walk.round += 1;
        walk.round_of_tick = walk.round;
        Ok(())
    }

    /// Begins the turn of the next fixed step. Returns false, and ends the steps, if there is none.
    pub fn begin_step(&mut self) -> bool {
        loop {
            self.visits().end_turn();
            if self.visits().begin_turn().is_some() {
                let Native { registry, clocks, updates, walk, .. } = self.0;
                // If an earlier step of this round has paused the clock, its own stays owed.
                if let Some((_, agenda)) = clocks.running() {
                    agenda.steps.is_owed = false;
                    walk.step_dt = time::seconds(agenda.steps.length) as f32;
                    updates.begin_step(agenda, &registry.updates);
                    return true;
                }
                continue;
            }
            let is_first = self.0.walk.round == self.0.walk.round_of_tick;
            if !self.visits().begin_steps(is_first) {
                self.visits().end_steps();
                return false;
            }
            self.0.walk.round += 1;
            self.0.updates.fixed.clear_marks();
        }
    }

    pub fn seek_fixed_updates(self) -> Option<Run<'a, UpdateColumns>> {
        let Native { clocks, updates, walk, .. } = self.0;
        let (clock, _) =
            clocks.running().filter(|(_, agenda)| agenda.first_fixed_update.is_some())?;
        let run = updates.seek_fixed(clock, walk.step_dt)?;
        walk.calling = Calling::Update(Kind::FixedUpdate);
        Some(run)
    }

    /// Picks the timers that are due in the running step.
    pub fn pick_step_timers(self) {
        let Native { registry, clocks, updates, walk, .. } = self.0;
        updates.fixed.lift_cursor();
        if let Some((_, agenda)) = clocks.running() {
            agenda.pick(Counts::Steps, walk.round, &mut registry.timers);
        }
    }

    /// Whether a clock has reached its last reading since this was last asked.
    pub fn has_clock_ended(&mut self) -> bool {
        self.visits().has_clock_ended()
    }

    pub fn seek_updates(self) -> Option<Run<'a, UpdateColumns>> {
        let Native { clocks, updates, walk, .. } = self.0;
        let run = updates.seek(clocks)?;
        walk.calling = Calling::Update(Kind::Update);
        Some(run)
    }

    /// Picks the timers that are due in this tick.
    pub fn pick_timers(&mut self) {
        self.0.updates.plain.lift_cursor();
        let round = self.0.walk.round_of_tick;
        self.visits().pick_timers(round);
    }

    /// Finds what is next among the timers that have been picked. If it `begins` calls, it gives
    /// `Turn::Call` in place of `Turn::Timer`.
    pub fn next_turn(&mut self, begins: bool) -> Option<Turn> {
        let is_step = self.0.clocks.stage() == Stage::Steps;
        let round = if is_step { self.0.walk.round } else { self.0.walk.round_of_tick };
        loop {
            if !is_step {
                if let Some(bound) = self.lanes_to_call() {
                    return Some(Turn::Lanes(bound));
                }
                if self.0.clocks.has_waiting_turns() && self.visits().give_way() {
                    continue;
                }
            }
            let Native { registry, clocks, walk, .. } = self.0;
            let next = clocks.running().and_then(|(_, agenda)| Some((agenda.first_due()?, agenda)));
            let Some((id, agenda)) = next else {
                if is_step {
                    return None;
                }
                self.visits().end_turn();
                self.visits().begin_turn()?;
                continue;
            };
            let timers = &mut registry.timers;
            let entry = &mut timers[id];
            let timer = &mut entry.data.own;
            let may_run = entry.flags.is_active() && timer.sits_out < round;
            if !may_run || timer.phase == Phase::Start {
                agenda.pass_over(id, may_run, timers);
                continue;
            }
            if !begins {
                return Some(Turn::Timer(EntryId::Timer(id)));
            }

            let (call, counts, now) = (timer.call, timer.counts, agenda.now(timer.counts));
            let TimerCall { dt, missed, late, again } = timer.fire(now);
            (entry.restarts, walk.calling) = (0, Calling::Timer { id, missed, late });
            if timer.calls_left == 0 {
                self.0.timetable().remove(id);
            } else {
                let (deadline, queue) = (timer.deadline, agenda.queue(counts));
                queue.pop_due(timer.links, timers);
                if again {
                    queue.insert_due(id, timers);
                } else {
                    queue.insert(id, deadline, now.count, timers);
                }
            }
            return Some(Turn::Call(call, time::seconds(dt) as f32));
        }
    }

    /// If the current clock's next calls are in its lanes: the serial that those are below.
    fn lanes_to_call(&mut self) -> Option<u64> {
        let (_, agenda) = self.0.clocks.running()?;
        let lanes = agenda.frame_timers.as_mut()?;
        let due = agenda.queues[Counts::Seconds as usize].first_due();
        lanes.before(due.map(|id| self.0.registry.timers.key(id)))
    }

    pub fn seek_lanes(self, bound: u64) -> Option<Run<'a, TimerColumns>> {
        let Native { clocks, walk, .. } = self.0;
        let (_, agenda) = clocks.running()?;
        let (now, timers) = (agenda.reading.time, agenda.lanes());
        let dt = time::seconds(now - timers.last) as f32;
        let (block, lanes) = timers.lanes.seek_below(bound)?;
        walk.calling = Calling::Lane;
        Some(Run { block, lanes, dt })
    }

    /// Begins the call of the entry at the cursor, and describes it as it was just before.
    pub fn begin_observed_call(self) -> (Call, Description) {
        let native = self.0;
        let running = native.walk.running(&native.clocks, &native.updates);
        let about = native.describe(running.expect("the cursor is at an entry"));
        if let (Calling::Lane, Some(clock)) = (native.walk.calling, native.clocks.current)
            && let lanes = &mut native.clocks.agenda(clock).lanes().lanes
            && let Some(at) = lanes.cursor()
        {
            lanes[at].columns.begin_call(at.lane());
        }
        let function = about.callback.expect("an owner has no lane");
        (Call { function, object: about.object }, about)
    }

    /// The running callback has returned.
    #[inline]
    pub fn end_call(&mut self) {
        self.0.walk.calling = Calling::Nothing;
        self.0.registry.end_call();
    }

    /// Closes the walk, whether it is complete or was cut short.
    pub fn end(&mut self) {
        self.end_call();
        if self.0.clocks.stage() == Stage::Steps {
            self.visits().drop_steps();
            while self.begin_step() {}
        }
        self.visits().end_turn();
        while self.visits().begin_turn().is_some() {
            self.visits().end_turn();
        }
        self.visits().end_walk();
        self.0.updates.end_walk();
    }
}
