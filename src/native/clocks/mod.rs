//! The clocks: their tree, their readings, their scales and their pauses.
//!
//! A tick advances only the default clock and the time lines. Any other clock works out its reading
//! when it is asked, from that of its source, which is its parent or a line. A clock with nothing to
//! do sleeps, and leaves an alarm with its source. So a tick visits only the clocks that are awake.
//!
//! ```text
//! default clock ------ the world ---- a character
//!                                `--- another
//! line at scale 1 ---- a menu
//!                 `--- a minigame
//! line at scale 2 ---- a replay
//! ```

mod alarms;
mod clock;
mod lines;
mod saved;

pub use alarms::Needs;
pub use clock::{Clock, ClockId, Reading, Reason};
pub use saved::SavedClock;

use super::time::{self, Ratio};
use crate::error::{Error, Result};
use crate::float::narrow;
use crate::handle::{CLOCK_PLACE_BITS as PLACE_BITS, Tag};
use crate::limits::{CCSCHED_MAX_CLOCK_DEPTH, CCSCHED_MAX_CLOCKS};
use crate::store::{self, Heap, Id, Slab, Vec};
use clock::{ClockTable, Family, Source};
use lines::Lines;
use std::iter::successors;
use std::ops::{Index, IndexMut};

/// `A` is what is scheduled on a clock.
pub struct Clocks<A> {
    table: ClockTable<A>,
    lines: Lines,
    /// The clocks that a tick visits. It has room for all, and the default clock is always first.
    awake: Vec<ClockId>,
    /// Whether an alarm has been set, or a clock woken out of order, since the last `wake`.
    needs_waking: bool,
    /// The clocks that have not been destroyed.
    len: usize,
    next_serial: u64,
    /// The number of the latest tick, and its `dt`.
    tick: u64,
    dt: f64,
    /// What the default clock's scale means.
    default_scale: f64,
}

impl<A> Clocks<A> {
    pub fn new(heap: Heap, agenda: A) -> Result<Self> {
        let mut clocks = Self {
            table: ClockTable { default: Clock::new(0, agenda), others: Slab::new(heap) },
            lines: Lines::new(heap),
            awake: Vec::new_in(heap),
            needs_waking: false,
            len: 1,
            next_serial: 1,
            tick: 0,
            dt: 0.0,
            default_scale: 1.0,
        };
        clocks.reserve(1)?;
        clocks.awake.push(ClockId::DEFAULT);
        clocks.set_paused(ClockId::DEFAULT, false);
        Ok(clocks)
    }

    /// Makes room for this many records to be awake, and to have a line each.
    fn reserve(&mut self, records: usize) -> Result<()> {
        let asleep = records.saturating_sub(self.awake.len());
        store::reserve(&mut self.awake, asleep)?;
        self.lines.reserve(records - 1)
    }

    pub fn trim(&mut self, budget: &mut usize) {
        let records = self.table.others.len() + 1;
        self.table.others.trim(0, budget);
        store::trim(&mut self.awake, records);
        self.lines.trim(records - 1, budget);
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Every id that may be in use. It borrows nothing, so the clocks may change meanwhile.
    pub fn ids(&self) -> impl Iterator<Item = ClockId> + use<A> {
        [ClockId::DEFAULT].into_iter().chain(self.table.others.ids().map(ClockId::of))
    }

    pub fn exists(&self, id: ClockId) -> bool {
        id == ClockId::DEFAULT
            || self.table.others.get(id.slot()).is_some_and(|clock| !clock.is_destroyed)
    }

    /// The clock that the host knows by this id.
    #[inline]
    pub fn resolve(&self, public: u64) -> Result<ClockId> {
        if public == 0 {
            return Ok(ClockId::DEFAULT);
        }
        let id = Id::<()>::new(public as u32 % (1 << PLACE_BITS)).map(ClockId::of);
        id.filter(|&id| self.exists(id) && self.public_id(id) == public)
            .ok_or(Error::DestroyedClock)
    }

    pub fn public_id(&self, id: ClockId) -> u64 {
        self[id].public_id
    }

    /// The clock, its parent, and so on.
    #[inline]
    fn ancestry(&self, id: ClockId) -> impl Iterator<Item = &Clock<A>> {
        successors(Some(&self[id]), |clock| clock.parent().map(|parent| &self[parent]))
    }

    pub fn create(&mut self, parent: Option<ClockId>, tag: Tag, agenda: A) -> Result<ClockId> {
        let records = self.table.others.len() + 1;
        let has_id = records < 1 << (PLACE_BITS - 1) && self.next_serial < u64::MAX >> PLACE_BITS;
        if self.len >= CCSCHED_MAX_CLOCKS as usize || !has_id {
            return Err(Error::Limit(&"CCSCHED_MAX_CLOCKS"));
        }
        let ancestors = parent.map_or(0, |parent| self.ancestry(parent).count());
        if ancestors >= CCSCHED_MAX_CLOCK_DEPTH as usize {
            return Err(Error::Limit(&"CCSCHED_MAX_CLOCK_DEPTH"));
        }
        self.reserve(records + 1)?;
        self.table.others.reserve_one()?;
        let clock = store::boxed(Clock::new(self.next_serial, agenda), *self.awake.allocator())?;
        let id = ClockId::of(self.table.others.insert(clock).0);
        self[id].public_id = tag.clock_id(self.next_serial, id.number());
        self.len += 1;
        self.next_serial += 1;
        self.adopt(id, parent);
        self.set_paused(id, false);
        self.set_alarm(id, Reason::End, time::NEVER);
        Ok(id)
    }

    fn adopt(&mut self, id: ClockId, parent: Option<ClockId>) {
        let next_sibling = parent.and_then(|parent| self[parent].family.first_child.replace(id));
        if let Some(next) = next_sibling {
            self[next].family.prev_sibling = Some(id);
        }
        self[id].family = Family { parent, next_sibling, ..Family::default() };
    }

    /// A descendant that has no children, or the clock itself if it has none.
    pub fn leaf_under(&self, id: ClockId) -> ClockId {
        successors(Some(id), |&id| self[id].family.first_child).last().unwrap_or(id)
    }

    /// Destroys a clock that has no children.
    pub fn destroy(&mut self, id: ClockId) {
        self.set_paused(id, true);
        let Family { parent, prev_sibling, next_sibling, .. } =
            std::mem::take(&mut self[id].family);
        match (prev_sibling, parent) {
            (Some(prev), _) => self[prev].family.next_sibling = next_sibling,
            (None, Some(parent)) => self[parent].family.first_child = next_sibling,
            (None, None) => {}
        }
        if let Some(next) = next_sibling {
            self[next].family.prev_sibling = prev_sibling;
        }
        self.len -= 1;
        self[id].is_destroyed = true;
        if !self[id].is_awake {
            self.table.others.remove(id.slot());
        }
    }

    /// The clock's reading, without keeping it.
    pub fn reading(&self, id: ClockId) -> Reading {
        let clock = &self[id];
        match clock.source {
            _ if clock.read_in >= self.tick => clock.now,
            Some(source) => clock.reading_at(self.source_reading(source)),
            None => clock.origin,
        }
    }

    fn source_reading(&self, source: Source) -> Reading {
        match source {
            Source::Tick => Reading::default(),
            Source::Line(line) => self.lines.slab[line].now,
            Source::Parent(parent) => self.reading(parent),
        }
    }

    /// The clock's reading, and what is scheduled on it.
    #[inline]
    pub fn read(&mut self, id: ClockId) -> (Reading, &mut A) {
        let clock = self.brought_up_to_date(id);
        (clock.now, &mut clock.agenda)
    }

    #[inline]
    fn brought_up_to_date(&mut self, id: ClockId) -> &mut Clock<A> {
        if id == ClockId::DEFAULT { &mut self.table.default } else { self.bring_up_to_date(id) }
    }

    #[inline(never)]
    fn bring_up_to_date(&mut self, id: ClockId) -> &mut Clock<A> {
        let Clock { read_in, source, .. } = self[id];
        let (reading, dt) = match source.filter(|_| read_in < self.tick) {
            None | Some(Source::Tick) => return &mut self[id],
            Some(Source::Line(line)) => (self.lines.slab[line].now, self.dt),
            Some(Source::Parent(parent)) => {
                let parent = self.brought_up_to_date(parent);
                (parent.now, parent.dt)
            }
        };
        let clock = &mut self.table[id];
        (clock.now, clock.dt) = (clock.reading_at(reading), time::product(dt, clock.scale));
        clock.read_in = self.tick;
        clock
    }

    /// Whether it or an ancestor is paused.
    pub fn is_stopped(&self, id: ClockId) -> bool {
        self.ancestry(id).any(Clock::is_paused)
    }

    /// Whether it and its ancestors were there when this tick began, and have run ever since.
    #[inline]
    pub fn is_running(&self, id: ClockId) -> bool {
        let runs = |clock: &Clock<A>| clock.runs_from <= self.tick;
        if id == ClockId::DEFAULT { runs(&self.table.default) } else { self.ancestry(id).all(runs) }
    }

    /// What its updates get in this tick, if it is running.
    #[inline]
    pub fn update_dt(&mut self, id: ClockId) -> Option<f32> {
        self.is_running(id).then(|| narrow(self.brought_up_to_date(id).dt))
    }

    pub fn set_scale(&mut self, id: ClockId, scale: f64) -> Result<()> {
        if !time::is_finite(scale) {
            return Err(Error::Invalid(&"a time scale must be finite"));
        }
        let clock = self.brought_up_to_date(id);
        let old = std::mem::replace(&mut clock.scale, scale);
        if !clock.is_paused() && time::meant(old).to_bits() != time::meant(scale).to_bits() {
            self.leave_source(id);
            self.join_source(id);
        }
        Ok(())
    }

    pub fn set_paused(&mut self, id: ClockId, paused: bool) {
        match (self.brought_up_to_date(id).is_paused(), paused) {
            (false, true) => {
                self.leave_source(id);
                self[id].runs_from = u64::MAX;
            }
            (true, false) => {
                self.join_source(id);
                self[id].runs_from = self.tick + 1;
            }
            _ => {}
        }
    }

    /// Stops a clock, whose reading must be up to date.
    fn leave_source(&mut self, id: ClockId) {
        Reason::ALL.into_iter().for_each(|reason| self.withdraw_alarm(id, reason));
        let clock = &mut self.table[id];
        clock.origin = clock.now;
        if let Some(Source::Line(line)) = clock.source.take() {
            self.lines.leave(line);
        }
    }

    /// Lets a stopped clock run on from its source's present reading.
    fn join_source(&mut self, id: ClockId) {
        let scale = time::meant(self[id].scale);
        let (source, ratio) = match self[id].parent() {
            Some(parent) => (Source::Parent(parent), Ratio::new(scale)),
            None if id == ClockId::DEFAULT => {
                self.default_scale = scale;
                (Source::Tick, Ratio::ONE)
            }
            None => (Source::Line(self.lines.join(scale)), Ratio::ONE),
        };
        let source_origin = self.source_reading(source);
        let clock = &mut self[id];
        (clock.source, clock.ratio, clock.source_origin) = (Some(source), ratio, source_origin);
        Reason::ALL.into_iter().for_each(|reason| self.hand_in_alarm(id, reason));
    }
}

impl<A> Index<ClockId> for Clocks<A> {
    type Output = Clock<A>;
    #[inline]
    fn index(&self, id: ClockId) -> &Clock<A> {
        &self.table[id]
    }
}

impl<A> IndexMut<ClockId> for Clocks<A> {
    #[inline]
    fn index_mut(&mut self, id: ClockId) -> &mut Clock<A> {
        &mut self.table[id]
    }
}
