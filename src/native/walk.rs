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

use super::clocks::{Clocks, Stage};
use super::frame_timers::TimerColumns;
use super::members::EntryId;
use super::state::Native;
use super::time::{self, Time};
use super::timer::{Counts, Phase, TimerCall, TimerId};
use super::updates::{CallColumns, Run, UpdateColumns, Updates};
use crate::handle::Kind;
use crate::host::Call;
use crate::registry::Description;
use crate::store::BlockId;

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
    pub round_of_tick: u64,
    /// The round of the timers that were picked last.
    round_of_timers: u64,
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
    Timer(TimerId),
    /// These lanes of a block of the current clock's timers.
    Lanes(BlockId, u64),
}

/// The native profile, as a tick sees it between two callbacks.
pub struct Walk<'a>(pub &'a mut Native);

impl<'a> Walk<'a> {
    pub fn is_in_steps(&self) -> bool {
        self.0.clocks.stage() == Stage::Steps
    }

    /// Begins the turn of the next fixed step. Returns false, and ends the steps, if there is none.
    pub fn begin_step(&mut self) -> bool {
        loop {
            while self.0.visits().pass_turn() {
                let Native { registry, clocks, updates, walk, .. } = self.0;
                // If an earlier step of this round has paused the clock, its own stays owed.
                if let Some((_, agenda)) = clocks.running() {
                    agenda.steps.is_owed = false;
                    walk.step_dt = time::seconds(agenda.steps.length) as f32;
                    updates.begin_step(agenda, &registry.updates);
                    return true;
                }
            }
            let is_first = self.0.walk.round == self.0.walk.round_of_tick;
            if !self.0.visits().begin_steps(is_first) {
                return false;
            }
            self.0.walk.round += 1;
            self.0.updates.fixed.clear_marks();
        }
    }

    pub fn seek_fixed_updates(self) -> Option<Run<'a, UpdateColumns>> {
        let Native { clocks, updates, walk, .. } = self.0;
        let (clock, _) = clocks.running().filter(|(_, own)| own.first_fixed_update.is_some())?;
        let run = updates.seek_fixed(clock, walk.step_dt)?;
        walk.calling = Calling::Update(Kind::FixedUpdate);
        Some(run)
    }

    /// Picks the timers that are due in the running step. Returns whether there are any.
    pub fn pick_step_timers(self) -> bool {
        let Native { registry, clocks, updates, walk, .. } = self.0;
        updates.fixed.lift_cursor();
        walk.round_of_timers = walk.round;
        clocks.running().is_some_and(|(_, agenda)| {
            agenda.pick(Counts::Steps, walk.round, &mut registry.timers);
            agenda.first_due().is_some()
        })
    }

    pub fn has_clock_ended(&mut self) -> bool {
        self.0.visits().has_clock_ended()
    }

    pub fn seek_updates(self) -> Option<Run<'a, UpdateColumns>> {
        let Native { clocks, updates, walk, .. } = self.0;
        let run = updates.seek(clocks)?;
        walk.calling = Calling::Update(Kind::Update);
        Some(run)
    }

    /// Picks the timers that are due in this tick. Returns whether there may be any.
    pub fn pick_timers(&mut self) -> bool {
        self.0.updates.plain.lift_cursor();
        let round = self.0.walk.round_of_tick;
        self.0.walk.round_of_timers = round;
        self.0.visits().pick_timers(round);
        self.0.visits().pass_turn()
    }

    /// Finds what is next among the timers that have been picked.
    pub fn next_turn(&mut self) -> Option<Turn> {
        loop {
            if let Some((_, agenda)) = self.0.clocks.running()
                && let Some((block, lanes)) = agenda.lanes_to_call(&self.0.registry.timers)
            {
                return Some(Turn::Lanes(block, lanes));
            }
            if !self.is_in_steps() && self.0.visits().give_way() {
                continue;
            }
            let Native { registry, clocks, walk, .. } = self.0;
            let next = clocks.running().and_then(|(_, agenda)| Some((agenda.first_due()?, agenda)));
            let Some((id, agenda)) = next else {
                if self.is_in_steps() || !self.0.visits().pass_turn() {
                    return None;
                }
                continue;
            };
            let entry = &registry.timers[id];
            let may_run = entry.flags.is_active() && entry.data.own.sits_out < walk.round_of_timers;
            if may_run && entry.data.own.phase != Phase::Start {
                return Some(Turn::Timer(id));
            }
            agenda.pass_over(id, may_run, &mut registry.timers);
        }
    }

    /// Begins the call of the timer whose turn it is: counts it, and gives the timer its next
    /// deadline or removes it. Returns the call and its `dt`.
    #[inline(always)]
    pub fn begin_call(self, id: TimerId) -> (Call, f32) {
        let Native { registry, clocks, walk, .. } = self.0;
        let (_, agenda) = clocks.running().expect("the timer's clock has its turn");
        let timers = &mut registry.timers;
        let entry = &mut timers[id];
        let timer = &mut entry.data.own;
        let (call, counts, now) = (timer.call, timer.counts, agenda.now(timer.counts));
        let TimerCall { dt, missed, late, again } = timer.fire(now);
        (entry.restarts, walk.calling) = (0, Calling::Timer { id, missed, late });
        if timer.calls_left == 0 {
            self.0.timetable().remove(id);
        } else {
            let (deadline, queue) = (timer.deadline, agenda.queue(counts));
            queue.due.drop_first(timer.links, timers);
            if again {
                queue.insert_due(id, timers);
            } else {
                queue.insert(id, deadline, now.count, timers);
            }
        }
        (call, time::seconds(dt) as f32)
    }

    pub fn enter_lanes(self, block: BlockId, lanes: u64) -> Option<Run<'a, TimerColumns>> {
        let Native { clocks, walk, .. } = self.0;
        let (_, agenda) = clocks.running()?;
        let (now, timers) = (agenda.reading.time, agenda.lanes());
        let dt = time::seconds(now - timers.last) as f32;
        walk.calling = Calling::Lane;
        Some(Run { block: timers.lanes.enter(block, lanes), lanes, dt })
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

    /// Closes a walk that is complete.
    #[inline(always)]
    pub fn end(&mut self) {
        self.end_call();
        self.0.visits().end_walk();
        self.0.updates.plain.clear_marks();
        self.0.updates.fixed.clear_marks();
    }

    /// Closes a walk that has not got to its end.
    #[cold]
    pub fn cut_short(&mut self) {
        if self.is_in_steps() {
            self.0.visits().drop_steps();
            while self.begin_step() {}
        }
        while self.0.visits().pass_turn() {}
        self.0.updates.plain.lift_cursor();
        self.0.updates.fixed.lift_cursor();
        self.end();
    }
}
