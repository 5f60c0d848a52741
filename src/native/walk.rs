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
use super::timer::{Counts, Location, Phase, TimerCall, TimerId};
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
            if let Some(id) = self.visits().begin_turn() {
                let Native { clocks, updates, walk, .. } = self.0;
                // If an earlier step of this round has paused the clock, its own stays owed.
                if clocks.is_running(id) {
                    let agenda = clocks.agenda(id);
                    agenda.steps.is_owed = false;
                    walk.step_dt = time::seconds(agenda.steps.length) as f32;
                    updates.begin_step(id);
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
        let clock = clocks.current.filter(|&id| clocks.is_running(id))?;
        let run = updates.seek_fixed(clock, walk.step_dt)?;
        walk.calling = Calling::Update(Kind::FixedUpdate);
        Some(run)
    }

    /// Picks the timers that are due in the running step.
    pub fn pick_step_timers(self) {
        let Native { registry, clocks, updates, walk, .. } = self.0;
        updates.fixed.lift_cursor();
        if let Some(id) = clocks.current {
            clocks.agenda(id).pick(Counts::Steps, walk.round, &mut registry.timers);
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
            let clock = match self.0.clocks.current {
                None if !is_step => self.visits().begin_turn()?,
                current => current?,
            };
            let is_running = self.0.clocks.is_running(clock);
            let (agenda, timers) = (self.0.clocks.agenda(clock), &mut self.0.registry.timers);
            if let Some(lanes) = agenda.frame_timers.as_mut().filter(|_| is_running && !is_step) {
                let due = agenda.queues[Counts::Seconds as usize].first_due();
                if let Some(bound) = lanes.before(due.map(|id| timers.key(id))) {
                    return Some(Turn::Lanes(bound));
                }
            }
            let Some(id) = agenda.first_due().filter(|_| is_running) else {
                if is_step {
                    return None;
                }
                self.visits().end_turn();
                continue;
            };
            let entry = &timers[id];
            let timer = &entry.data.own;
            let may_run = entry.flags.is_active() && timer.sits_out < round;
            let (counts, deadline, is_new) =
                (timer.counts, timer.deadline, timer.phase == Phase::Start);
            if self.visits().give_way(clock, counts, deadline) {
                continue;
            }
            if may_run && !is_new {
                return Some(if begins {
                    self.begin_call(id)
                } else {
                    Turn::Timer(EntryId::Timer(id))
                });
            }
            let (agenda, timers) = (self.0.clocks.agenda(clock), &mut self.0.registry.timers);
            agenda.take_out(id, timers);
            if may_run {
                timers[id].data.own.start(agenda.now(counts));
            }
            agenda.put_in(id, timers);
        }
    }

    fn begin_call(&mut self, id: TimerId) -> Turn {
        let Native { registry, clocks, walk, .. } = self.0;
        let (timers, clock) = (&mut registry.timers, clocks.current.expect("a clock has the turn"));
        let (agenda, entry) = (clocks.agenda(clock), &mut timers[id]);
        let timer = &mut entry.data.own;
        let (call, counts, now) = (timer.call, timer.counts, agenda.now(timer.counts));
        let TimerCall { dt, missed, late, again } = timer.fire(now);
        let (deadline, has_more) = (timer.deadline, timer.calls_left > 0);
        entry.restarts = 0;
        walk.calling = Calling::Timer { id, missed, late };
        if has_more {
            // It is the first of the due ones, so its new deadline misleads nothing there.
            let queue = agenda.queue(counts);
            queue.remove(id, Location::Due, timers);
            if again {
                queue.insert_due(id, timers);
            } else {
                queue.insert(id, deadline, now.count, timers);
            }
        } else {
            self.0.timetable().remove(id);
        }
        Turn::Call(call, time::seconds(dt) as f32)
    }

    pub fn seek_lanes(self, bound: u64) -> Option<Run<'a, TimerColumns>> {
        let Native { clocks, walk, .. } = self.0;
        let agenda = clocks.agenda(clocks.current?);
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
