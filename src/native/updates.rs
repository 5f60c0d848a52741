//! The lanes of the updates, and those of the fixed updates. Each has all clocks in it.

use super::clocks::ClockId;
use super::timer::Timer;
use crate::error::Result;
use crate::host::Call;
use crate::registry::{self, Entry};
use crate::store::{Block, Columns, LANES, Lane, Lanes, Slab, Slot, lanes_in};
use std::marker::PhantomData;

pub type Registry = registry::Registry<Slot, Timer>;
pub type UpdateId = registry::UpdateId<Slot>;
type Entries = Slab<Entry<Slot>>;

/// What an update's lane holds.
#[derive(Clone, Copy)]
pub struct Update {
    pub call: Call,
    pub clock: ClockId,
    pub priority: i32,
}

impl Update {
    #[inline]
    pub fn in_lane<K: Key>(block: &Block<UpdateColumns<K>>, lane: usize) -> Self {
        let (call, clock) = block.columns.get(lane);
        Self { call, clock, priority: block.key(lane).priority() }
    }
}

/// The order of a list of updates.
pub trait Key: Copy + Ord + Default {
    fn of(clock: ClockId, priority: i32) -> Self;
    fn priority(self) -> i32;
}

/// The updates of all clocks share one order.
impl Key for i32 {
    fn of(_: ClockId, priority: i32) -> Self {
        priority
    }

    fn priority(self) -> i32 {
        self
    }
}

/// The fixed updates of each clock lie together.
impl Key for (u32, i32) {
    fn of(clock: ClockId, priority: i32) -> Self {
        (clock.number(), priority)
    }

    fn priority(self) -> i32 {
        self.1
    }
}

/// A marked lane was added during this tick, and waits for the next.
pub struct UpdateColumns<K> {
    pub calls: [Call; LANES],
    clocks: [ClockId; LANES],
    /// The lanes that are not on the default clock.
    on_other_clocks: u64,
    key: PhantomData<K>,
}

pub type UpdateLanes<K> = Lanes<UpdateColumns<K>>;

impl<K: Key> Columns for UpdateColumns<K> {
    type Id = UpdateId;
    type Key = K;
    type Row = (Call, ClockId);
    const VACANT: Self = Self {
        calls: [Call::VACANT; LANES],
        clocks: [ClockId::DEFAULT; LANES],
        on_other_clocks: 0,
        key: PhantomData,
    };

    fn get(&self, lane: usize) -> Self::Row {
        (self.calls[lane], self.clocks[lane])
    }

    fn set(&mut self, lane: usize, (call, clock): Self::Row) {
        (self.calls[lane], self.clocks[lane]) = (call, clock);
        self.on_other_clocks &= !(1 << lane);
        self.on_other_clocks |= u64::from(clock != ClockId::DEFAULT) << lane;
    }
}

impl<K> UpdateColumns<K> {
    /// The clock of the first of these lanes, and the lanes before the first on another clock.
    #[inline]
    pub fn first_run(&self, lanes: u64) -> (ClockId, u64) {
        let others = lanes & self.on_other_clocks;
        let before_others = lanes & !others & others.wrapping_sub(1);
        if before_others != 0 {
            return (ClockId::DEFAULT, before_others);
        }
        let clock = self.clocks[lanes.trailing_zeros() as usize % LANES];
        let end = lanes_in(lanes).find(|&lane| self.clocks[lane] != clock);
        (clock, end.map_or(lanes, |end| lanes & ((1 << end) - 1)))
    }
}

/// What is done alike to both lists.
pub trait UpdateList {
    fn get(&self, at: Slot) -> Update;
    /// Whether an update that is scheduled again like this keeps its place.
    fn belongs_at(&self, at: Slot, update: Update) -> bool;
    fn is_cursor(&self, at: Slot) -> bool;
    fn make_room(&mut self, entries: &mut Entries) -> Result<()>;
    /// Adds a lane, and tells the entry.
    fn add(
        &mut self,
        id: UpdateId,
        update: Update,
        active: bool,
        waits: bool,
        entries: &mut Entries,
    );
    fn replace(&mut self, at: Slot, update: Update);
    /// Returns whether that was a change.
    fn activate(&mut self, at: Slot, active: bool) -> bool;
    fn delete(&mut self, at: Slot);
}

pub fn moved(entries: &mut Entries) -> impl FnMut(UpdateId, Slot) {
    |id, slot| entries[id].data = slot
}

/// Adds a lane, and tells the entry.
#[inline(always)]
pub fn add<K: Key>(
    lanes: &mut UpdateLanes<K>,
    id: UpdateId,
    update: Update,
    active: bool,
    waits: bool,
    entries: &mut Entries,
) {
    let (key, row) = (K::of(update.clock, update.priority), (update.call, update.clock));
    let lane = Lane { id: Some(id), key, row, active, marked: waits };
    entries[id].data = lanes.insert(lane, moved(entries));
}

impl<K: Key> UpdateList for UpdateLanes<K> {
    fn get(&self, at: Slot) -> Update {
        Update::in_lane(&self[at], at.lane())
    }

    fn belongs_at(&self, at: Slot, update: Update) -> bool {
        self.key(at) == K::of(update.clock, update.priority)
    }

    fn is_cursor(&self, at: Slot) -> bool {
        self.cursor() == Some(at)
    }

    fn make_room(&mut self, entries: &mut Entries) -> Result<()> {
        self.reserve_one(moved(entries))
    }

    fn add(
        &mut self,
        id: UpdateId,
        update: Update,
        active: bool,
        waits: bool,
        entries: &mut Entries,
    ) {
        add(self, id, update, active, waits, entries);
    }

    fn replace(&mut self, at: Slot, update: Update) {
        self[at].columns.set(at.lane(), (update.call, update.clock));
    }

    fn activate(&mut self, at: Slot, active: bool) -> bool {
        let block = &mut self[at];
        let was_active = block.is_active(at.lane());
        block.set_active(at.lane(), active);
        was_active != active
    }

    fn delete(&mut self, at: Slot) {
        self.remove(at);
    }
}
