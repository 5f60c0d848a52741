//! A list of timers in the order of their visits.
//!
//! A walk advances a whole block at once with vector code, and then calls the block's due timers.
//! So while a callback runs, the lanes behind the cursor in its block are *ahead*: they have this
//! tick's time, though the walk has not reached them. Reading such a lane gives its earlier time.
//! Changing or moving one first *rewinds* them all, and the walk advances them again later.

use super::kernel::{Found, Pass, Vector};
use super::lane::{IDLE, Timer, TimerColumns};
use super::{Registry, TimerId};
use crate::error::Result;
use crate::host::{Pointer, Target};
use crate::rules::Firing;
use crate::store::{Block, BlockId, Columns, Heap, LANES, Lane, Lanes, Slot, lanes_from, lanes_in};

/// Where a new timer goes.
#[derive(Clone, Copy)]
pub enum Place {
    First,
    Last,
    After(Slot),
    Before(Slot),
}

/// The lanes to visit in the block that is ahead.
#[derive(Clone, Copy)]
struct Ahead {
    due: u64,
    /// Those of them that have yet to start.
    fresh: u64,
}

/// A block with timers to visit, the first of which is at the cursor.
pub struct Due<'a> {
    pub block: &'a mut Block<TimerColumns>,
    /// The leading ones that are simply due for their interval. There may be none.
    pub plain: u64,
}

pub struct TimerList {
    pub lanes: Lanes<TimerColumns>,
    firing: Firing,
    vector: Vector,
    ahead: Option<Ahead>,
    /// The elapsed times of the block that is ahead, as they were before this tick.
    before: [f32; LANES],
}

/// Tells a timer that its lane has moved.
fn moved(registry: &mut Registry) -> impl FnMut(TimerId, Slot) {
    |id, slot| registry.timers[id].data.own = slot
}

impl TimerList {
    pub fn new(heap: Heap, firing: Firing, vector: Vector) -> Self {
        Self { lanes: Lanes::new(heap), firing, vector, ahead: None, before: [0.0; LANES] }
    }

    #[inline]
    pub fn target(&self, at: Slot) -> Option<Target> {
        self.lanes[at].columns.calls[at.lane()].target
    }

    /// What the lane's callback gets.
    #[inline]
    pub fn object(&self, at: Slot) -> Pointer {
        self.lanes[at].columns.calls[at.lane()].call.object
    }

    #[inline]
    fn is_ahead(&self, at: Slot) -> bool {
        self.ahead.is_some()
            && self.lanes.walked_block() == Some(at.block())
            && at.lane() > self.lanes[at].cursor.into()
    }

    /// Gives the lanes that are ahead their earlier times back.
    pub fn rewind(&mut self) {
        if let Some(cursor) = self.ahead.take().and(self.lanes.cursor()) {
            let first = cursor.lane() + 1;
            self.lanes[cursor].columns.elapsed[first..].copy_from_slice(&self.before[first..]);
        }
    }

    #[inline]
    pub fn get(&self, at: Slot) -> Timer {
        let mut timer = Timer::read(&self.lanes[at], at.lane());
        if timer.active && self.is_ahead(at) {
            timer.elapsed = self.before[at.lane()];
        }
        timer
    }

    /// Lets `change` edit a timer, and brings its lane into line with it.
    #[inline]
    pub fn edit<T>(&mut self, at: Slot, change: impl FnOnce(&mut Timer) -> T) -> T {
        if self.is_ahead(at) {
            self.rewind();
        }
        let block = &mut self.lanes[at];
        let mut timer = Timer::read(block, at.lane());
        let (was_waiting, result) = (timer.waiting, change(&mut timer));
        block.columns.set(at.lane(), timer.row(self.firing));
        block.set_active(at.lane(), timer.active);
        if timer.waiting != was_waiting {
            self.lanes.set_marked(at, timer.waiting);
        }
        result
    }

    /// Makes room for one `insert`. Lanes may move.
    #[inline]
    pub fn reserve_one(&mut self, registry: &mut Registry) -> Result<()> {
        if !self.lanes.has_room() {
            self.rewind();
        }
        self.lanes.reserve_one(moved(registry))
    }

    #[inline]
    pub fn insert(&mut self, place: Place, id: TimerId, timer: &Timer, registry: &mut Registry) {
        let neighbour = match place {
            Place::First => self.lanes.first(),
            Place::Last => self.lanes.last(),
            Place::After(at) | Place::Before(at) => Some(at),
        };
        if self.ahead.is_some() && neighbour.map(Slot::block) == self.lanes.walked_block() {
            self.rewind();
        }
        let (row, active, marked) = (timer.row(self.firing), timer.active, timer.waiting);
        let lane = Lane { id: Some(id), key: (), row, active, marked };
        let slot = match (place, neighbour) {
            (Place::First | Place::Before(_), Some(at)) => self.insert_before(at, lane, registry),
            _ => self.lanes.insert_after(neighbour, lane, moved(registry)),
        };
        registry.timers[id].data.own = slot;
    }

    #[inline(never)]
    fn insert_before(
        &mut self,
        at: Slot,
        lane: Lane<TimerColumns>,
        registry: &mut Registry,
    ) -> Slot {
        self.lanes.insert_before(at, lane, moved(registry))
    }

    #[inline]
    pub fn remove(&mut self, at: Slot) {
        if self.is_ahead(at) {
            self.before[at.lane()] = IDLE.0;
        }
        self.lanes.remove(at);
    }

    pub fn compact(&mut self, registry: &mut Registry) -> bool {
        self.lanes.compact(moved(registry))
    }

    /// Moves the cursor on to the next timer that needs a visit, adding `dt` to all up to it.
    #[inline]
    pub fn seek(&mut self, dt: f32) -> Option<Due<'_>> {
        let (id, due) = self.find_due(dt)?;
        self.lanes.set_cursor(Some(id.slot(due.trailing_zeros() as usize)));
        let block = &mut self.lanes[id];
        let special = due & (block.marked() | self.ahead?.fresh);
        Some(Due { plain: due & !special & special.wrapping_sub(1), block })
    }

    #[inline]
    fn find_due(&mut self, dt: f32) -> Option<(BlockId, u64)> {
        let mut next = self.lanes.first_block();
        if let Some(cursor) = self.lanes.cursor() {
            let rest = self.lanes[cursor].active() & lanes_from(cursor.lane() + 1);
            if self.ahead.is_none() && rest != 0 {
                self.advance_rest(cursor, dt);
            }
            match self.ahead.map_or(0, |ahead| ahead.due & rest) {
                0 => next = self.lanes[cursor].next(),
                due => return Some((cursor.block(), due)),
            }
        }
        // The walk has now passed the whole of the cursor's block.
        self.ahead = None;
        loop {
            let found = self.advance(next?, false, dt)?;
            let ahead = self.start_fresh(&found, u64::MAX);
            if ahead.due != 0 {
                self.ahead = Some(ahead);
                return Some((found.block, ahead.due));
            }
            next = self.lanes[found.block].next();
        }
    }

    #[inline]
    fn advance(&mut self, first: BlockId, only_first: bool, dt: f32) -> Option<Found> {
        let (lanes, before) = (&mut self.lanes, &mut self.before);
        self.vector.advance(&mut Pass { lanes, before, first, only_first }, dt)
    }

    /// Advances the lanes behind the cursor in its block.
    fn advance_rest(&mut self, cursor: Slot, dt: f32) {
        let Some(found) = self.advance(cursor.block(), true, dt) else { return };
        let passed = ..cursor.lane() + 1;
        self.lanes[cursor].columns.elapsed[passed].copy_from_slice(&self.before[passed]);
        self.ahead = Some(self.start_fresh(&found, lanes_from(passed.end)));
    }

    /// Starts the new timers among `lanes` at once. Only their elapsed time changes, so rewinding
    /// undoes that too. The rare one whose count must be reset waits for its visit.
    #[inline]
    fn start_fresh(&mut self, found: &Found, lanes: u64) -> Ahead {
        let mut ahead = Ahead { due: found.lanes & lanes, fresh: found.fresh & lanes };
        let columns = &mut self.lanes[found.block].columns;
        for lane in lanes_in(ahead.fresh) {
            if columns.calls[lane].left == columns.calls[lane].total {
                columns.elapsed[lane] = 0.0;
                ahead.due &= !(1 << lane);
            }
        }
        ahead
    }

    /// Whether the timer that `seek` has stopped at had not started before this tick.
    #[inline]
    pub fn was_fresh(&self, cursor: Slot) -> bool {
        self.ahead.is_some_and(|ahead| ahead.fresh >> cursor.lane() & 1 != 0)
    }

    /// Ends the walk. The lanes that it has not reached do not get this tick's time.
    #[inline]
    pub fn end_walk(&mut self) {
        self.rewind();
        self.lanes.set_cursor(None);
    }
}
