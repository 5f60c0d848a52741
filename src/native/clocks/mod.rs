//! The clocks: their trees, their readings, their paces and their pauses.
//!
//! A tick advances only the time lines. A clock works out its reading when it is asked, from that of
//! its source, which is its parent or a time line. It leaves alarms with its source, and a tick
//! visits only the clocks whose alarms ring.
//!
//! ```text
//! a time line --------- the default clock --- the world --- a character
//!                                                      `--- another
//! one at scale 1 ------ a menu
//!                  `--- a minigame
//! one at scale 2 ------ a replay
//! ```
//!
//! While the fixed steps run, the present moves from one moment of the tick to the next, and all
//! clocks are read at that moment. At any other time they are read at the end of the latest tick.

mod alarms;
mod clock;
mod saved;
mod time_lines;
mod visits;

pub use clock::{ClockId, Reading};
pub use saved::SavedClock;
pub use visits::Visits;

use super::agenda::Agenda;
use super::steps::{NO_TICK, Steps};
use super::time::{self, LAST, Moment, NEVER, Ratio, TICK_END, Time};
use super::timer::Counts;
use crate::error::{Error, Result, ensure};
use crate::float::narrow;
use crate::handle::{CLOCK_PLACE_BITS, Tag};
use crate::limits::{CCSCHED_MAX_CLOCK_DEPTH, CCSCHED_MAX_CLOCKS};
use crate::store::{self, Heap, Id, Slab};
use alarms::{Forest, Reason};
use clock::{Clock, ClockTable, Course, Relatives, Source, TickTimes};
use std::iter::successors;
use std::ops::Index;
use time_lines::{Pace, TimeLines};

/// How far the latest tick has got.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Steps,
    /// The updates and the other timers.
    AfterSteps,
    /// The posts, and the time between ticks.
    Over,
}

struct Present {
    /// The number of the latest tick, and its `dt`.
    tick: u64,
    dt: f64,
    stage: Stage,
    moment: Moment,
    /// It changes whenever the present moves, so that the clocks forget what they have read.
    stamp: u64,
    /// Whether some clock has been given a pace that it has yet to take.
    has_new_paces: bool,
}

pub struct Clocks {
    forest: Forest,
    present: Present,
    /// The clocks, and those of them other than the default one that have no parent.
    len: usize,
    roots: usize,
    next_serial: u64,
    /// The clock whose turn it is in the running round. It is forgotten if it is destroyed.
    pub current: Option<ClockId>,
    /// The same, if anything on it may be called.
    running: Option<ClockId>,
    heap: Heap,
}

impl Clocks {
    pub fn new(heap: Heap) -> Self {
        let default = Clock::new(0, Agenda::new(heap));
        let table = ClockTable { default, others: Slab::new(heap) };
        let (stage, moment) = (Stage::Over, TICK_END);
        let mut clocks = Self {
            forest: Forest::new(table, TimeLines::new(heap)),
            present: Present { tick: 1, dt: 0.0, stage, moment, stamp: 1, has_new_paces: false },
            len: 1,
            roots: 0,
            next_serial: 1,
            current: None,
            running: None,
            heap,
        };
        clocks.forest.set(ClockId::DEFAULT, Reason::End, LAST);
        clocks
    }

    /// Gives back spare memory, and counts each block off `budget`.
    pub fn trim(&mut self, keeps_wheel: bool, budget: &mut usize) {
        self.for_each(|clocks, id| {
            clocks.forest.table[id].agenda.trim(keeps_wheel && id == ClockId::DEFAULT, budget);
        });
        self.forest.table.others.trim(0, budget);
        self.forest.lines.trim(self.roots, budget);
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn stage(&self) -> Stage {
        self.present.stage
    }

    /// The default clock, and then the others in the order of their places.
    pub fn ids(&self) -> impl Iterator<Item = ClockId> {
        successors(Some(ClockId::DEFAULT), |&id| self.after(id))
    }

    fn after(&self, id: ClockId) -> Option<ClockId> {
        self.forest.table.others.first_after(id.number()).map(ClockId::of)
    }

    fn for_each(&mut self, mut visit: impl FnMut(&mut Self, ClockId)) {
        let mut next = Some(ClockId::DEFAULT);
        while let Some(id) = next {
            visit(self, id);
            next = self.after(id);
        }
    }

    pub fn exists(&self, id: ClockId) -> bool {
        id == ClockId::DEFAULT
            || self.forest.table.others.get(id.in_slab()).is_some_and(|clock| !clock.is_vacant)
    }

    /// The clock that the host knows by this id.
    pub fn resolve(&self, public: u64) -> Result<ClockId> {
        if public == 0 {
            return Ok(ClockId::DEFAULT);
        }
        let id = Id::<()>::new(public as u32 % (1 << CLOCK_PLACE_BITS)).map(ClockId::of);
        id.filter(|&id| self.exists(id) && self[id].public_id == public)
            .ok_or(Error::DestroyedClock)
    }

    /// The clock, its parent, and so on.
    fn ancestry(&self, id: ClockId) -> impl Iterator<Item = &Clock> {
        successors(Some(&self[id]), |clock| clock.parent().map(|parent| &self[parent]))
    }

    pub fn create(&mut self, parent: Option<ClockId>, tag: Tag) -> Result<ClockId> {
        let has_id = self.next_serial < u64::MAX >> CLOCK_PLACE_BITS;
        if self.len >= CCSCHED_MAX_CLOCKS as usize || !has_id {
            return Err(Error::Limit(&"CCSCHED_MAX_CLOCKS"));
        }
        let ancestors = parent.map_or(0, |parent| self.ancestry(parent).count());
        if ancestors >= CCSCHED_MAX_CLOCK_DEPTH as usize {
            return Err(Error::Limit(&"CCSCHED_MAX_CLOCK_DEPTH"));
        }
        self.forest.lines.reserve(self.roots + usize::from(parent.is_none()))?;
        self.forest.table.others.reserve_one()?;
        let mut clock = Clock::new(self.next_serial, Agenda::new(self.heap));
        if let Some(parent) = parent {
            clock.agenda.steps.length = self[parent].agenda.steps.length;
        }
        clock.runs_from = self.first_tick_to_run();
        let id = ClockId::of(self.forest.table.others.insert(store::boxed(clock, self.heap)?));
        self.forest.table[id].public_id = tag.clock_id(self.next_serial, id.number());
        self.next_serial += 1;
        self.adopt(id, parent);
        self.take_course(id);
        self.forest.set(id, Reason::End, LAST);
        Ok(id)
    }

    /// Counts a new clock, and gives it its parent.
    fn adopt(&mut self, id: ClockId, parent: Option<ClockId>) {
        let table = &mut self.forest.table;
        let next_sibling =
            parent.and_then(|parent| table[parent].relatives.first_child.replace(id));
        if let Some(next) = next_sibling {
            table[next].relatives.prev_sibling = Some(id);
        }
        table[id].relatives = Relatives { parent, next_sibling, ..Relatives::default() };
        self.len += 1;
        self.roots += usize::from(parent.is_none() && id != ClockId::DEFAULT);
    }

    /// A descendant that has no children, or the clock itself if it has none.
    pub fn leaf_under(&self, id: ClockId) -> ClockId {
        successors(Some(id), |&id| self[id].relatives.first_child).last().unwrap_or(id)
    }

    /// Destroys a clock that has no children and no entries.
    pub fn destroy(&mut self, id: ClockId) {
        self.leave_course(id);
        self.forest.drop_turn(id);
        self.set_current(self.current.filter(|&current| current != id));
        let table = &mut self.forest.table;
        let Relatives { parent, prev_sibling, next_sibling, .. } = table[id].relatives;
        match (prev_sibling, parent) {
            (Some(prev), _) => table[prev].relatives.next_sibling = next_sibling,
            (None, Some(parent)) => table[parent].relatives.first_child = next_sibling,
            (None, None) => self.roots -= 1,
        }
        if let Some(next) = next_sibling {
            table[next].relatives.prev_sibling = prev_sibling;
        }
        table.others.remove(id.in_slab());
        self.len -= 1;
    }

    /// Begins a tick at its first moment, or at its end if it can have no steps. A `dt` that would
    /// use up the whole life of the default clock at once is surely a mistake, so that is refused.
    pub fn begin_tick(&mut self, dt: f64) -> Result<()> {
        let advance = self.forest.lines[None].pace.advance(dt);
        let is_sane = advance < NEVER || self[ClockId::DEFAULT].is_paused;
        ensure(is_sane, Error::Limit(&"a tick would advance the default clock by 200 years"))?;
        self.forest.lines.advance(dt, advance);
        let has_steps = self.forest.open_moments();
        let stage = if has_steps { Stage::Steps } else { Stage::AfterSteps };
        self.present = Present { tick: self.present.tick + 1, dt, stage, ..self.present };
        self.move_to(if has_steps { 0 } else { TICK_END });
        Ok(())
    }

    fn move_to(&mut self, moment: Moment) {
        (self.present.moment, self.present.stamp) = (moment, self.present.stamp + 1);
    }

    /// The number of the tick whose steps are running, or `NO_TICK`.
    fn stepping_tick(&self) -> u64 {
        if self.present.stage == Stage::Steps { self.present.tick } else { NO_TICK }
    }

    fn source_times(&self, source: Source) -> TickTimes {
        let Present { moment, dt, .. } = self.present;
        match source {
            Source::TimeLine(line) => self.forest.lines[line].times(moment, dt),
            Source::Parent(parent) => self.times(parent),
        }
    }

    fn times(&self, id: ClockId) -> TickTimes {
        let clock = &self[id];
        if clock.read_at == self.present.stamp {
            return clock.times;
        }
        clock.times_at(self.source_times(clock.course.source), self.present.tick)
    }

    /// The clock's reading and its steps, without keeping them.
    pub fn peek(&self, id: ClockId) -> (Reading, Steps) {
        let (clock, times) = (&self[id], self.times(id));
        let mut steps = clock.agenda.steps;
        if clock.read_at != self.present.stamp {
            let (has_steps, alarm) = (clock.agenda.has_steps(), clock.alarms.when(Reason::Step));
            steps.follow(has_steps, times.start..times.now.time, self.stepping_tick(), alarm);
        }
        (times.now, steps)
    }

    /// The clock, with its times and its steps brought up to the present.
    #[inline]
    fn read(&mut self, id: ClockId) -> &mut Clock {
        if self[id].read_at != self.present.stamp {
            self.read_afresh(id);
        }
        &mut self.forest.table[id]
    }

    #[inline(never)]
    fn read_afresh(&mut self, id: ClockId) {
        let source = match self[id].course.source {
            Source::Parent(parent) => self.read(parent).times,
            line => self.source_times(line),
        };
        let (stepping_tick, clock) = (self.stepping_tick(), &mut self.forest.table[id]);
        let times = clock.times_at(source, self.present.tick);
        (clock.times, clock.read_at) = (times, self.present.stamp);
        let (agenda, alarm) = (&mut clock.agenda, clock.alarms.when(Reason::Step));
        agenda.reading = times.now;
        agenda.steps.follow(agenda.has_steps(), times.start..times.now.time, stepping_tick, alarm);
    }

    fn set_current(&mut self, id: Option<ClockId>) {
        (self.current, self.running) = (id, id.filter(|&id| self.is_running(id)));
    }

    /// The current clock and what is scheduled on it, if that may be called.
    pub fn running(&mut self) -> Option<(ClockId, &mut Agenda)> {
        self.running.map(|id| (id, &mut self.forest.table[id].agenda))
    }

    /// What is scheduled on the clock, as of the present.
    #[inline]
    pub fn agenda(&mut self, id: ClockId) -> &mut Agenda {
        &mut self.read(id).agenda
    }

    /// Whether it or an ancestor is paused.
    pub fn is_stopped(&self, id: ClockId) -> bool {
        self.ancestry(id).any(|clock| clock.is_paused)
    }

    /// Whether anything on it may be called now, in the running tick.
    #[inline]
    pub fn is_running(&self, id: ClockId) -> bool {
        let runs = |clock: &Clock| !clock.is_paused && clock.runs_from <= self.present.tick;
        if id == ClockId::DEFAULT { runs(&self[id]) } else { self.ancestry(id).all(runs) }
    }

    /// For a clock that is made or resumed now.
    fn first_tick_to_run(&self) -> u64 {
        self.present.tick + u64::from(self.present.stage != Stage::Steps)
    }

    /// What its updates get in this tick, if it is running.
    #[inline]
    pub fn update_dt(&mut self, id: ClockId) -> Option<f32> {
        self.is_running(id).then(|| narrow(self.read(id).times.dt))
    }

    /// The first moment of this tick at which a running clock had a time that it has reached. Up to
    /// its last change of course, it counts as having run evenly.
    pub fn moment_of(&self, id: ClockId, time: Time) -> Moment {
        let (clock, start) = (&self[id], self.times(id).start);
        let Course { source, origin, source_origin, moment, .. } = clock.course;
        let share_of = |other| time::in_proportion(time - start, origin.time - start, other);
        match source {
            _ if time <= start => 0,
            Source::TimeLine(_) if time <= origin.time => share_of(moment),
            Source::TimeLine(line) => {
                self.forest.lines[line].moment_of(clock.source_time_for(time))
            }
            Source::Parent(parent) if time <= origin.time => {
                let parent_start = self.times(parent).start;
                self.moment_of(parent, parent_start + share_of(source_origin.time - parent_start))
            }
            Source::Parent(parent) => self.moment_of(parent, clock.source_time_for(time)),
        }
    }

    pub fn set_scale(&mut self, id: ClockId, scale: f64) -> Result<()> {
        ensure(time::is_finite(scale), Error::Invalid(&"a time scale must be finite"))?;
        let old = std::mem::replace(&mut self.read(id).scale, scale);
        if time::meant(old).to_bits() != time::meant(scale).to_bits() {
            self.change_pace(id);
        }
        Ok(())
    }

    /// Caps the `dt` of a clock without a parent. 0 takes the cap away.
    pub fn set_max_dt(&mut self, id: ClockId, seconds: f64) -> Result<()> {
        let is_valid = !time::is_nan(seconds) && !time::is_negative(seconds);
        ensure(is_valid, Error::Invalid(&"the cap on dt must be 0 or more"))?;
        let is_root = self[id].parent().is_none();
        ensure(is_root, Error::Invalid(&"only a clock without a parent can have a cap on dt"))?;
        let max_dt = if time::is_positive(seconds) { seconds } else { f64::INFINITY };
        if std::mem::replace(&mut self.read(id).max_dt, max_dt).to_bits() != max_dt.to_bits() {
            self.change_pace(id);
        }
        Ok(())
    }

    fn change_pace(&mut self, id: ClockId) {
        if self.present.stage == Stage::AfterSteps && self.is_running(id) {
            // This tick's timers are still to be put in order by the course that it has had.
            (self.forest.table[id].has_new_pace, self.present.has_new_paces) = (true, true);
            self.forest.set(id, Reason::Review, 0);
        } else if !self[id].is_paused {
            self.leave_course(id);
            self.take_course(id);
        }
    }

    pub fn set_paused(&mut self, id: ClockId, paused: bool) {
        if self.read(id).is_paused != paused {
            self.leave_course(id);
            let runs_from = self.first_tick_to_run();
            let clock = &mut self.forest.table[id];
            (clock.is_paused, clock.runs_from) = (paused, runs_from);
            self.take_course(id);
            self.set_current(self.current);
        }
    }

    fn leave_course(&mut self, id: ClockId) {
        Reason::ALL.into_iter().for_each(|reason| self.forest.withdraw(id, reason));
        if let Source::TimeLine(line) = self[id].course.source {
            self.forest.lines.leave(line);
        }
    }

    /// Lets a clock go on from its last reading, and from its source's present one.
    fn take_course(&mut self, id: ClockId) {
        let Present { tick, dt, stage, moment, .. } = self.present;
        let clock = &self.forest.table[id];
        let scale = time::meant(clock.scale);
        let (source, ratio) = match clock.parent() {
            Some(parent) => (Source::Parent(parent), Ratio::new(scale)),
            None => {
                let (pace, is_default) =
                    (Pace { scale, max_dt: clock.max_dt }, id == ClockId::DEFAULT);
                let dt = if stage == Stage::Steps { dt } else { 0.0 };
                (Source::TimeLine(self.forest.lines.join(is_default, pace, dt)), Ratio::ONE)
            }
        };
        let source_origin = self.source_times(source).now;
        let clock = &mut self.forest.table[id];
        let origin = clock.times.now;
        clock.course = Course { source, ratio, origin, source_origin, tick, moment };
        Reason::ALL.into_iter().for_each(|reason| self.forest.hand_in(id, reason));
        if stage != Stage::Over {
            // Its advance in this tick no longer follows from its source's.
            self.forest.set(id, Reason::Review, 0);
        }
    }

    /// Sees to it that the clock is visited when a timer with this deadline comes due.
    #[inline(always)]
    pub fn expect(&mut self, id: ClockId, counts: Counts, deadline: Time) {
        match counts {
            Counts::Seconds => self.forest.set(id, Reason::Deadline, deadline),
            Counts::Ticks => self.forest.set(id, Reason::Tick, deadline),
            Counts::Steps => self.reconsider_steps(id),
        }
    }

    /// Has the clock's step alarm worked out afresh before any more time passes. The end of its
    /// turn in a step does that anyway.
    pub fn reconsider_steps(&mut self, id: ClockId) {
        let is_in_round = self.current == Some(id) || self[id].alarms.has_turn();
        if !is_in_round || self.present.stage != Stage::Steps {
            self.forest.set(id, Reason::Step, 0);
        }
    }

    /// Whether a clock is sure to be visited for a timer with this deadline, if it gets there.
    #[cfg(feature = "testing")]
    pub fn expects(&self, id: ClockId, counts: Counts, deadline: Time) -> bool {
        match counts {
            Counts::Seconds => self.forest.is_visited_by(id, Reason::Deadline, deadline),
            Counts::Ticks => self.forest.is_visited_by(id, Reason::Tick, deadline),
            Counts::Steps => self.forest.is_visited_by(id, Reason::Step, NEVER),
        }
    }
}

impl Index<ClockId> for Clocks {
    type Output = Clock;
    fn index(&self, id: ClockId) -> &Clock {
        &self.forest.table[id]
    }
}
