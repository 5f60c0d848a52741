//! A list of timers in the order of their visits.
//!
//! A walk advances a whole block at once with vector code, and then calls the block's due timers.
//! So while a callback runs, the lanes behind the cursor in its block are *ahead*: they have this
//! tick's time, though the walk has not reached them. Reading or changing such a lane goes by its
//! earlier time. If lanes must leave the block, all are *rewound*, and advanced again later.

use super::kernel::{Found, Pass, Vector};
use super::lane::{Calls, FRESH, Timer, TimerColumns};
use super::{Registry, TimerId};
use crate::error::Result;
use crate::host::{Pointer, Target};
use crate::rules::Firing;
use crate::spec::TimerSpec;
use crate::store::{Block, BlockId, Columns, Heap, LANES, Lane, Lanes, Slot, lanes_in};
use std::num::NonZeroU64;

type TimerBlock = Block<TimerColumns>;

/// Where a new timer goes.
#[derive(Clone, Copy)]
pub enum Place {
    First,
    Last,
    After(Slot),
    Before(Slot),
}

/// Why the walk has stopped at a timer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Due {
    /// Its interval is over. So is that of the other lanes in this mask, which come next.
    Interval(u64),
    /// Its delay is over.
    Delay,
    /// It has yet to start, or is a cancelled script entry.
    Start,
}

/// What is known about the lanes that are ahead.
struct Ahead {
    /// If this is false there are none, and the rest means nothing.
    is_on: bool,
    /// The lanes to visit, and those that had not started before this tick.
    due: u64,
    fresh: u64,
    /// The elapsed times before this tick.
    before: [f32; LANES],
}

impl Ahead {
    /// A block that the walk is not in has its cursor beyond every lane.
    #[inline]
    fn has(&self, block: &TimerBlock, lane: usize) -> bool {
        lane > block.cursor.into() && self.is_on
    }

    /// Does for one lane what the vector code has done for the others.
    fn advance(&mut self, block: &mut TimerBlock, lane: usize, dt: f32) {
        let (columns, bit) = (&mut block.columns, 1 << lane);
        self.before[lane] = columns.elapsed[lane];
        (self.due, self.fresh) = (self.due & !bit, self.fresh & !bit);
        if self.before[lane] == FRESH {
            self.fresh |= bit;
            self.due |= u64::from(!columns.start_unless_counted(lane)) << lane;
        } else {
            columns.elapsed[lane] += dt;
            self.due |= u64::from(columns.elapsed[lane] >= columns.threshold[lane]) << lane;
        }
    }

    /// As `advance`, for an active lane that is ahead already.
    #[inline(never)]
    fn advance_again(&mut self, block: &mut TimerBlock, lane: usize, dt: f32) {
        block.columns.elapsed[lane] = self.before[lane];
        self.advance(block, lane, dt);
    }

    /// Puts right the time of a lane that has just been paused or resumed, if it is ahead.
    #[inline(never)]
    fn follow_pause(&mut self, block: &mut TimerBlock, lane: usize, dt: f32) {
        match (self.has(block, lane), block.is_active(lane)) {
            (false, _) => {}
            (true, true) => self.advance(block, lane, dt),
            (true, false) => block.columns.park(lane, self.before[lane]),
        }
    }

    /// As `advance`, for a timer that has just been given its count and has not started.
    #[inline]
    fn advance_new(&mut self, block: &mut TimerBlock, lane: usize, active: bool) {
        self.before[lane] = FRESH;
        self.due &= !(1 << lane);
        if active {
            block.columns.elapsed[lane] = 0.0;
        }
    }

    #[inline]
    fn move_lane(&mut self, from: usize, to: usize) {
        self.before[to] = self.before[from];
        for mask in [&mut self.due, &mut self.fresh] {
            *mask = *mask & !(1 << to) | (*mask >> from & 1) << to;
        }
    }

    /// Takes in what the vector code has found among `lanes`. New timers start at once: only their
    /// elapsed time changes, so rewinding undoes that too. One whose count must be reset waits for
    /// its visit.
    #[inline]
    fn begin(&mut self, block: &mut TimerBlock, found: &Found, lanes: u64) {
        (self.is_on, self.due, self.fresh) = (true, found.lanes & lanes, found.fresh & lanes);
        for lane in lanes_in(self.fresh) {
            self.due &= !(u64::from(block.columns.start_unless_counted(lane)) << lane);
        }
    }
}

pub struct TimerList {
    pub lanes: Lanes<TimerColumns>,
    firing: Firing,
    vector: Vector,
    /// The `dt` of the walk in progress.
    pub dt: f32,
    ahead: Ahead,
    /// What `begin_walk` has found, until the first `seek`.
    first: Option<Found>,
}

/// Tells a timer that its lane has moved.
fn moved(registry: &mut Registry) -> impl FnMut(TimerId, Slot) {
    |id, slot| registry.timers[id].data.own = slot
}

/// The active lanes behind the cursor, in the block that the walk is in.
#[inline]
fn rest_of(block: &TimerBlock) -> u64 {
    block.active() & !1 << block.cursor_lane()
}

impl TimerList {
    pub fn new(heap: Heap, firing: Firing, vector: Vector) -> Self {
        let ahead = Ahead { is_on: false, due: 0, fresh: 0, before: [0.0; LANES] };
        Self { lanes: Lanes::new(heap), firing, vector, dt: 0.0, ahead, first: None }
    }

    #[inline]
    pub fn target(&self, at: Slot) -> Option<Target> {
        self.lanes[at].columns.calls[at.lane()].target
    }

    /// Gives the lanes that are ahead their earlier times back.
    #[inline]
    pub fn rewind(&mut self) {
        if std::mem::take(&mut self.ahead.is_on)
            && let Some((block, _)) = self.lanes.at_cursor()
        {
            lanes_in(rest_of(block))
                .for_each(|lane| block.columns.elapsed[lane] = self.ahead.before[lane]);
        }
    }

    #[inline]
    pub fn get(&self, at: Slot) -> Timer {
        let mut timer = Timer::read(&self.lanes[at], at.lane());
        if timer.active && self.ahead.has(&self.lanes[at], at.lane()) {
            timer.elapsed = self.ahead.before[at.lane()];
        }
        timer
    }

    /// Lets `change` edit a timer, and brings its lane into line with it.
    #[inline(always)]
    pub fn edit<T>(&mut self, at: Slot, change: impl FnOnce(&mut Timer) -> T) -> T {
        let (block, lane) = (&mut self.lanes[at], at.lane());
        let (mut timer, is_ahead) = (Timer::read(block, lane), self.ahead.has(block, lane));
        if is_ahead && timer.active {
            timer.elapsed = self.ahead.before[lane];
        }
        let (was_waiting, result) = (timer.waiting, change(&mut timer));
        block.columns.set(lane, timer.row(self.firing));
        block.set_active(lane, timer.active);
        if is_ahead {
            self.ahead.advance(block, lane, self.dt);
        }
        if timer.waiting != was_waiting {
            self.lanes.set_marked(at, timer.waiting);
        }
        result
    }

    #[inline(always)]
    pub fn set_interval(&mut self, at: Slot, interval: f32) {
        let (block, lane) = (&mut self.lanes[at], at.lane());
        let is_counting = block.is_active(lane) && !block.is_marked(lane);
        block.columns.set_interval(lane, interval, is_counting, self.firing);
        if is_counting && self.ahead.has(block, lane) {
            self.ahead.advance_again(block, lane, self.dt);
        }
    }

    /// Gives a timer the times and the count of `spec`, and starts it anew. It keeps its callback.
    #[inline(always)]
    pub fn renew(&mut self, at: Slot, spec: &TimerSpec) {
        let (block, lane) = (&mut self.lanes[at], at.lane());
        let mut timer = Timer::new(spec, block.is_active(lane));
        timer.calls = Calls { left: timer.calls.left, ..block.columns.calls[lane] };
        block.columns.set(lane, timer.row(self.firing));
        if self.ahead.has(block, lane) {
            self.ahead.advance_new(block, lane, timer.active);
        }
        if block.is_marked(lane) != timer.waiting {
            self.lanes.set_marked(at, timer.waiting);
        }
    }

    /// Pauses or resumes a lane.
    #[inline(always)]
    pub fn set_active(&mut self, at: Slot, active: bool) {
        let (block, lane) = (&mut self.lanes[at], at.lane());
        if block.is_active(lane) == active {
            return;
        }
        block.toggle_active(lane);
        if active {
            block.columns.unpark(lane, block.is_marked(lane), self.firing);
        } else {
            block.columns.park(lane, block.columns.elapsed[lane]);
        }
        if self.ahead.is_on {
            self.ahead.follow_pause(block, lane, self.dt);
        }
    }

    /// Makes room for one `open`. Lanes may move.
    #[inline]
    pub fn reserve_one(&mut self, registry: &mut Registry) -> Result<()> {
        if self.lanes.has_room() { Ok(()) } else { self.find_room(registry) }
    }

    #[cold]
    fn find_room(&mut self, registry: &mut Registry) -> Result<()> {
        self.rewind();
        self.lanes.reserve_one(moved(registry))
    }

    /// Opens a gap for a new timer, which `fill` must then fill.
    #[inline(always)]
    pub fn open(&mut self, place: Place, registry: &mut Registry) -> Slot {
        let place = match place {
            Place::First => None,
            Place::Last => self.lanes.last().map(Slot::behind),
            Place::After(at) => Some(at.behind()),
            Place::Before(at) => Some((at.block(), at.lane())),
        };
        self.lanes.gap_at(place).unwrap_or_else(|| self.make_gap(place, registry))
    }

    #[inline(never)]
    fn make_gap(&mut self, place: Option<(BlockId, usize)>, registry: &mut Registry) -> Slot {
        let id = place.map(|(id, _)| id).or(self.lanes.first_block());
        // The walk's own lane, if lanes that are ahead can move. They must stay in their block.
        let mut cursor = None;
        if let Some(id) = id.filter(|_| self.ahead.is_on && id == self.lanes.walked_block()) {
            match &self.lanes[id] {
                block if block.live() == u64::MAX => self.rewind(),
                block => cursor = Some(block.cursor_lane()),
            }
        }
        let ahead = &mut self.ahead;
        self.lanes.make_gap(place, (), &mut |id: TimerId, to: Slot| {
            let from = std::mem::replace(&mut registry.timers[id].data.own, to);
            if cursor.is_some_and(|cursor| from.lane() > cursor) {
                ahead.move_lane(from.lane(), to.lane());
            }
        })
    }

    #[inline(always)]
    pub fn fill(&mut self, at: Slot, id: TimerId, timer: &Timer) {
        let (row, active, marked) = (timer.row(self.firing), timer.active, timer.waiting);
        let block = self.lanes.fill(at, Lane { id: Some(id), key: (), row, active, marked });
        if self.ahead.has(block, at.lane()) {
            self.ahead.advance_new(block, at.lane(), active);
        }
    }

    /// Removes a lane. Returns what its callback gets, and whether the cursor is there.
    #[inline(always)]
    pub fn remove(&mut self, at: Slot) -> (Pointer, bool) {
        let block = &self.lanes[at];
        let removed = (block.columns.calls[at.lane()].call.object, block.has_cursor_at(at.lane()));
        self.lanes.remove(at);
        removed
    }

    #[inline]
    pub fn compact(&mut self, registry: &mut Registry) -> bool {
        self.lanes.compact(moved(registry))
    }

    /// Advances the timers up to the first block with any to visit. If there is one, it returns true
    /// and a walk has begun.
    #[inline(always)]
    pub fn begin_walk(&mut self, dt: f32) -> bool {
        let Some(first) = self.lanes.first_block() else { return false };
        self.dt = dt;
        self.advance(first, false).map(|found| self.first = Some(found)).is_some()
    }

    /// Moves the cursor on to the next timer that needs a visit, and advances all up to it. Returns
    /// its block, and what the visit is for.
    #[inline(always)]
    pub fn seek(&mut self) -> Option<(&mut TimerBlock, Due)> {
        let due = match self.lanes.at_cursor() {
            Some((block, _)) if self.ahead.is_on => self.ahead.due & rest_of(block),
            _ => 0,
        };
        let due = if due == 0 { self.seek_further()?.get() } else { due };
        let lane = due.trailing_zeros() as usize;
        let block = self.lanes.step_cursor(lane)?;
        let special = due & (block.marked() | self.ahead.fresh);
        let due = match due & !special & special.wrapping_sub(1) {
            0 if self.ahead.fresh >> lane & 1 != 0 => Due::Start,
            0 => Due::Delay,
            lanes => Due::Interval(lanes),
        };
        Some((block, due))
    }

    /// Moves the cursor as `seek` does, and returns the lanes to visit in its block.
    #[inline(never)]
    fn seek_further(&mut self) -> Option<NonZeroU64> {
        let (id, due) = self.find_due()?;
        self.lanes.move_cursor(id, due.trailing_zeros() as usize);
        NonZeroU64::new(due)
    }

    #[inline(always)]
    fn find_due(&mut self) -> Option<(BlockId, u64)> {
        let mut found = self.first;
        if let Some(id) = self.lanes.walked_block() {
            if !self.ahead.is_on {
                self.advance_rest(id);
            }
            let due = self.ahead.due & rest_of(&self.lanes[id]);
            if due != 0 {
                return Some((id, due));
            }
            // The walk has now passed the whole of the cursor's block.
            self.ahead.is_on = false;
            found = self.advance(self.lanes[id].next()?, false);
        }
        loop {
            let Found { block: id, .. } = found?;
            let block = &mut self.lanes[id];
            self.ahead.begin(block, &found?, u64::MAX);
            if self.ahead.due != 0 {
                return Some((id, self.ahead.due));
            }
            self.ahead.is_on = false;
            let next = block.next()?;
            found = self.advance(next, false);
        }
    }

    #[inline]
    fn advance(&mut self, first: BlockId, only_first: bool) -> Option<Found> {
        let (lanes, before) = (&mut self.lanes, &mut self.ahead.before);
        self.vector.advance(&mut Pass { lanes, before, first, only_first }, self.dt)
    }

    /// Advances the lanes behind the cursor in its block, after they have been rewound.
    #[cold]
    fn advance_rest(&mut self, id: BlockId) {
        let Some(found) = self.advance(id, true) else { return };
        let block = &mut self.lanes[id];
        let (passed, rest) = (..=block.cursor_lane(), rest_of(block));
        block.columns.elapsed[passed].copy_from_slice(&self.ahead.before[passed]);
        self.ahead.begin(block, &found, rest);
    }

    /// Ends the walk. The lanes that it has not reached do not get this tick's time.
    #[inline]
    pub fn end_walk(&mut self) {
        self.rewind();
        self.lanes.lift_cursor();
    }
}
