//! The steps of a tick. Each finds what to call next, and `dispatch` makes the calls.
//!
//! ```text
//! begin_tick  gather_steps
//! for each clock:  while begin_step:  seek_fixed_updates..  begin_step_timers  next_turn..
//! seek_updates..
//! begin_timers
//! for each clock:  next_turn.. for seconds, and then for ticks
//! end_walk
//! ```

use super::clocks::ClockId;
use super::frame_timers::TimerColumns;
use super::links::Nodes;
use super::state::{Calling, Native};
use super::time::{self, NEVER};
use super::timer::{Counts, Firing, Phase, TimerId};
use super::updates::UpdateColumns;
use crate::error::Result;
use crate::handle::Kind;
use crate::host::Call;
use crate::store::{Block, Columns};

/// Columns that a loop can make calls from.
pub trait Calls: Columns {
    fn begin_call(&mut self, lane: usize) -> Call;
}

impl<K> Calls for UpdateColumns<K>
where
    Self: Columns,
{
    #[inline]
    fn begin_call(&mut self, lane: usize) -> Call {
        self.calls[lane]
    }
}

impl Calls for TimerColumns {
    #[inline]
    fn begin_call(&mut self, lane: usize) -> Call {
        self.count_call(lane);
        self.calls[lane]
    }
}

/// Lanes of one block to call with the same `dt`. The cursor is at the first, and the caller keeps
/// it at the one that it calls. The run is over as soon as a callback changes anything.
pub struct Run<'a, C: Columns> {
    pub block: &'a mut Block<C>,
    pub lanes: u64,
    pub dt: f32,
}

/// What comes next among a clock's timers.
pub enum Turn {
    /// The call of a timer has begun: it is counted, and the timer has its next deadline or is gone.
    Call(Call, f32),
    /// This timer's call is next.
    Timer(TimerId),
    /// The timers in lanes whose serials are below this.
    Lanes(u64),
}

impl Native {
    #[inline]
    pub fn begin_tick(&mut self, dt: f64) -> Result<()> {
        self.clocks.advance(dt)?;
        (self.is_walking, self.first_of_tick) = (true, self.registry.next_serial());
        Ok(())
    }

    /// Works out the fixed steps of this tick. Returns whether there may be any.
    #[inline]
    pub fn gather_steps(&mut self) -> bool {
        let mut has_steps = false;
        for position in 0..self.clocks.awake().len() {
            let id = self.clocks.awake()[position];
            if self.clocks[id].agenda.has_steps() && self.clocks.is_running(id) {
                let (reading, agenda) = self.clocks.read(id);
                agenda.gather(reading);
                has_steps = true;
            }
        }
        has_steps
    }

    /// The clocks that may have something to run, oldest first. Callbacks can only add to the end.
    #[inline]
    pub fn awake_clocks(&self) -> &[ClockId] {
        self.clocks.awake()
    }

    /// Begins the clock's next fixed step, if this tick has another.
    pub fn begin_step(&mut self, clock: ClockId) -> bool {
        if self.clocks[clock].agenda.batch.count == 0 || !self.clocks.is_running(clock) {
            return false;
        }
        let (reading, agenda) = self.clocks.read(clock);
        agenda.put_back(Counts::Steps, reading, &mut self.registry.timers);
        agenda.batch.count -= 1;
        agenda.steps.simulated = (agenda.steps.simulated + agenda.batch.length).min(NEVER - 1);
        self.first_of_step = self.registry.next_serial();
        match self.fixed_updates.last_with((clock.number() - 1, i32::MAX)) {
            Some(before) => self.fixed_updates.set_cursor(before),
            None => self.fixed_updates.lift_cursor(),
        }
        true
    }

    #[inline]
    pub fn seek_fixed_updates(
        &mut self,
        clock: ClockId,
    ) -> Option<Run<'_, UpdateColumns<(u32, i32)>>> {
        if !self.clocks.is_running(clock) {
            return None;
        }
        let (block, lanes) = self.fixed_updates.seek_below((clock.number() + 1, i32::MIN))?;
        self.calling = Calling::Update(Kind::FixedUpdate);
        Some(Run { block, lanes, dt: time::seconds(self.clocks[clock].agenda.batch.length) as f32 })
    }

    /// Fixes the timers that are due in this step.
    pub fn begin_step_timers(&mut self, clock: ClockId) {
        self.fixed_updates.lift_cursor();
        let agenda = &mut self.clocks[clock].agenda;
        let now = agenda.steps.simulated;
        agenda.queue(Counts::Steps).collect(now, &mut self.registry.timers);
    }

    #[inline]
    pub fn seek_updates(&mut self) -> Option<Run<'_, UpdateColumns<i32>>> {
        let (lanes, dt) = loop {
            let Some((block, lanes)) = self.updates.seek(Block::runnable) else {
                self.updates.lift_cursor();
                return None;
            };
            let (clock, lanes) = block.columns.first_run(lanes);
            match self.clocks.update_dt(clock) {
                Some(dt) => break (lanes, dt),
                None => block.cursor = lanes.ilog2() as u8,
            }
        };
        let block = self.updates.walked_block()?;
        self.calling = Calling::Update(Kind::Update);
        Some(Run { block: &mut self.updates[block], lanes, dt })
    }

    /// Fixes the due timers of every running clock. Returns whether there may be any.
    #[inline]
    pub fn begin_timers(&mut self) -> bool {
        self.clocks.wake_again();
        let mut any = false;
        for position in 0..self.clocks.awake().len() {
            let id = self.clocks.awake()[position];
            if self.clocks.is_running(id) {
                let (reading, agenda) = self.clocks.read(id);
                any |= agenda.begin_round(reading, self.first_of_tick, &mut self.registry.timers);
            }
        }
        any
    }

    /// Whether `next_turn` has anything to look at.
    #[inline]
    pub fn has_turns(&mut self, clock: ClockId, counts: Counts) -> bool {
        let agenda = &mut self.clocks[clock].agenda;
        agenda.queue(counts).first_due().is_some()
            || counts == Counts::Seconds && agenda.frame_timers.is_some()
    }

    /// Merges the timers in lanes with the other due ones, by deadline and then by serial. If it
    /// `begins` calls, it gives `Turn::Call` in place of `Turn::Timer`.
    #[inline(always)]
    pub fn next_turn(&mut self, clock: ClockId, counts: Counts, begins: bool) -> Option<Turn> {
        if !self.clocks.is_running(clock) {
            return None;
        }
        let timers = &mut self.registry.timers;
        let first_new =
            if counts == Counts::Steps { self.first_of_step } else { self.first_of_tick };
        let (reading, agenda) = self.clocks.read(clock);
        let (id, entry) = loop {
            let due = agenda.queue(counts).first_due();
            self.burst.take_if(|(id, _)| Some(*id) != due);
            if let Some(lanes) = &mut agenda.frame_timers
                && counts == Counts::Seconds
                && self.burst.is_none()
            {
                match lanes.before(due.map(|id| timers.key(id))) {
                    Some(bound) => return Some(Turn::Lanes(bound)),
                    None if due.is_none() => agenda.end_lanes(reading, timers),
                    None => {}
                }
            }
            let entry = &mut timers[due?];
            let may_run = entry.flags.is_active() && entry.serial() < first_new;
            if may_run && entry.data.own.phase != Phase::Start {
                break (due?, entry);
            }
            agenda.pass_over(due?, may_run, reading, timers);
        };
        if !begins {
            return Some(Turn::Timer(id));
        }

        entry.restarts = 0;
        let timer = &mut entry.data.own;
        let nth = self.burst.map_or(1, |(_, calls)| calls + 1);
        let Firing { dt, missed, late, again } = timer.fire(agenda.now(counts, reading), nth);
        self.calling = Calling::Timer { id, missed, late };
        self.burst = again.then_some((id, nth));
        let (call, deadline, has_more) = (timer.call, timer.deadline, agenda.count_call(timer));
        if !has_more {
            self.remove_timer(id);
        } else if !again {
            let queue = agenda.queue(counts);
            queue.pop_due(timer);
            queue.insert_by(id, deadline, timers);
        }
        Some(Turn::Call(call, time::seconds(dt) as f32))
    }

    #[inline]
    pub fn seek_lanes(&mut self, clock: ClockId, bound: u64) -> Option<Run<'_, TimerColumns>> {
        let (reading, agenda) = self.clocks.read(clock);
        let timers = agenda.lanes();
        let dt = time::seconds(reading.time - timers.last) as f32;
        let (block, lanes) = timers.lanes.seek_below(bound)?;
        self.calling = Calling::Lane(clock);
        Some(Run { block, lanes, dt })
    }

    /// The running callback has returned.
    #[inline(always)]
    pub fn end_call(&mut self) {
        self.calling = Calling::Nothing;
        self.registry.end_call();
    }

    /// Closes the walk, whether it is complete or was cut short.
    #[inline]
    pub fn end_walk(&mut self) {
        self.end_call();
        self.updates.lift_cursor();
        self.updates.clear_marks();
        self.fixed_updates.lift_cursor();
        self.fixed_updates.clear_marks();
        for position in 0..self.clocks.awake().len() {
            let (reading, agenda) = self.clocks.read(self.clocks.awake()[position]);
            agenda.end_tick(reading, &mut self.registry.timers);
        }
        (self.is_walking, self.burst) = (false, None);
        self.put_clocks_to_sleep();
    }
}
