//! The time lines, from which the clocks without a parent take their time.
//!
//! Such a clock rounds `dt` times its scale in each tick, so its reading cannot be worked out
//! later. But all with one pace advance alike, so a tick costs one sum for each pace in use.

use super::alarms::{AlarmHeaps, FAR, NO_ALARMS};
use super::clock::{Reading, TickTimes};
use crate::error::Result;
use crate::native::time::{self, Moment, NEVER, TICK_END, Time};
use crate::store::{self, Heap, Id, Slab, Table, Vec, hash_word};
use std::ops::{Index, IndexMut};

/// What decides how far a clock without a parent advances in a tick.
#[derive(Clone, Copy)]
pub struct Pace {
    pub scale: f64,
    pub max_dt: f64,
}

impl Pace {
    fn bits(self) -> (u64, u64) {
        (self.scale.to_bits(), self.max_dt.to_bits())
    }

    fn hash(self) -> u64 {
        hash_word(self.bits().0 ^ self.bits().1.rotate_left(32))
    }

    pub fn advance(self, dt: f64) -> Time {
        time::round_to_units(time::product(time::meant(dt.min(self.max_dt)), self.scale))
    }
}

pub struct TimeLine {
    pub pace: Pace,
    /// Its time when the latest tick began, and when that ends.
    start: Time,
    pub end: Time,
    ticks: Time,
    pub alarms: AlarmHeaps,
    clocks: u32,
    /// Its index in the list of time lines.
    index: u32,
}

impl TimeLine {
    /// One that began at 0 in a tick with this `dt`.
    fn new(pace: Pace, dt: f64, index: u32) -> Self {
        let end = pace.advance(dt);
        Self { pace, start: 0, end, ticks: 0, alarms: NO_ALARMS, clocks: 0, index }
    }

    fn advance(&mut self, by: Time) {
        (self.start, self.ticks) = (self.end, self.ticks + 1);
        self.end += by.min(FAR - 1 - self.end);
    }

    /// Its times at a moment of the latest tick, which had this `dt`.
    pub fn times(&self, moment: Moment, dt: f64) -> TickTimes {
        let time = self.start + time::passed_at(moment, self.end - self.start);
        let now = Reading { time, ticks: self.ticks };
        TickTimes { start: self.start, now, dt: dt.min(self.pace.max_dt) }
    }

    /// The first moment of the latest tick at which it has reached a time, which is at most `end`.
    pub fn moment_of(&self, time: Time) -> Moment {
        match time - self.start {
            ..=0 => 0,
            part => time::in_proportion(part, self.end - self.start, TICK_END),
        }
    }
}

/// `None` names the default clock's own time line, which a scheduler has without allocating.
pub type TimeLineId = Option<Id<TimeLine>>;

pub struct TimeLines {
    default: TimeLine,
    slab: Slab<TimeLine>,
    /// Those in the slab. If one goes, the last takes its index.
    pub list: Vec<Id<TimeLine>>,
    by_pace: Table<Id<TimeLine>>,
}

impl TimeLines {
    pub fn new(heap: Heap) -> Self {
        Self {
            default: TimeLine::new(Pace { scale: 1.0, max_dt: f64::INFINITY }, 0.0, 0),
            slab: Slab::new(heap),
            list: Vec::new_in(heap),
            by_pace: Table::new_in(heap),
        }
    }

    /// Makes room for this many clocks to have a time line each, so that `join` needs no memory.
    pub fn reserve(&mut self, clocks: usize) -> Result<()> {
        let len = self.list.len();
        self.slab.reserve_total(clocks)?;
        store::reserve(&mut self.list, clocks.saturating_sub(len))?;
        // A table that is at most half full clears its tombstones in place.
        let extra = (2 * clocks).saturating_sub(len);
        store::reserve_table(&mut self.by_pace, extra, |&id| self.slab[id].pace.hash())
    }

    pub fn clear(&mut self) {
        // The table has room for as many lines as there have been clocks, and most share one.
        while let Some(&id) = self.list.last() {
            self.slab[id].clocks = 1;
            self.leave(Some(id));
        }
    }

    pub fn trim(&mut self, clocks: usize, budget: &mut usize) {
        self.slab.trim(clocks, budget);
        store::trim(&mut self.list, clocks);
        store::trim_table(&mut self.by_pace, 2 * clocks, |&id| self.slab[id].pace.hash());
    }

    /// Gives a clock a time line with this pace. `dt` is that of the tick, if it is still running.
    pub fn join(&mut self, is_default: bool, pace: Pace, dt: f64) -> TimeLineId {
        if is_default {
            self.default = TimeLine::new(pace, dt, 0);
            return None;
        }
        // An old one takes no new clocks, or a series of them could run it past any limit.
        let fits = |line: &TimeLine| line.pace.bits() == pace.bits() && line.end < NEVER / 2;
        let found = self.by_pace.find(pace.hash(), |&id| fits(&self.slab[id])).copied();
        let id = found.unwrap_or_else(|| {
            let id = self.slab.insert(TimeLine::new(pace, dt, self.list.len() as u32));
            self.list.push(id);
            store::add_to_table(&mut self.by_pace, id, |&id| self.slab[id].pace.hash());
            id
        });
        self.slab[id].clocks += 1;
        Some(id)
    }

    pub fn leave(&mut self, id: TimeLineId) {
        let Some(id) = id else { return };
        let line = &mut self.slab[id];
        line.clocks -= 1;
        let TimeLine { clocks: 0, pace, index, .. } = *line else { return };
        if let Ok(found) = self.by_pace.find_entry(pace.hash(), |&other| other == id) {
            found.remove();
        }
        self.list.swap_remove(index as usize);
        if let Some(&moved) = self.list.get(index as usize) {
            self.slab[moved].index = index;
        }
        self.slab.remove(id);
    }

    /// Begins a tick with this `dt`, in which the default one advances `by` so much.
    pub fn advance(&mut self, dt: f64, by: Time) {
        self.default.advance(by);
        for &id in &self.list {
            let line = &mut self.slab[id];
            line.advance(line.pace.advance(dt));
        }
    }
}

impl Index<TimeLineId> for TimeLines {
    type Output = TimeLine;
    fn index(&self, id: TimeLineId) -> &TimeLine {
        id.map_or(&self.default, |id| &self.slab[id])
    }
}

impl IndexMut<TimeLineId> for TimeLines {
    fn index_mut(&mut self, id: TimeLineId) -> &mut TimeLine {
        id.map_or(&mut self.default, |id| &mut self.slab[id])
    }
}
