//! The lanes of the updates, and those of the fixed updates. Each has all clocks in it.

use super::agenda::Agenda;
use super::clocks::{ClockId, Clocks};
use super::members::EntryId;
use crate::error::Result;
use crate::handle::Kind;
use crate::host::Call;
use crate::registry::{self, Entry};
use crate::store::{
    Block, Columns, Heap, LANES, Lane, Lanes, PageMut, Slab, Slot, lanes_from, lanes_in,
};
use std::iter::successors;

pub type UpdateId = registry::UpdateId<Slot>;
pub type UpdateEntries = Slab<Entry<Slot>>;

/// What an update's lane holds.
#[derive(Clone, Copy)]
pub struct Update {
    pub call: Call,
    pub clock: ClockId,
    pub priority: i32,
}

/// The order of the lanes: by group, and then by priority. The updates of all clocks are in one
/// group, and the fixed updates of each clock have their own.
type Key = (u32, i32);

impl Update {
    pub fn in_lane(block: &Block<UpdateColumns>, lane: usize) -> Self {
        let (call, clock) = block.columns.get(lane);
        Self { call, clock, priority: block.key(lane).1 }
    }

    fn key(self, kind: Kind) -> Key {
        (if kind == Kind::FixedUpdate { self.clock.number() } else { 0 }, self.priority)
    }
}

/// A marked lane was added during this round, and waits for the next.
pub struct UpdateColumns {
    calls: [Call; LANES],
    clocks: [ClockId; LANES],
    /// The lanes that are not on the default clock.
    on_other_clocks: u64,
}

impl Columns for UpdateColumns {
    type Id = UpdateId;
    type Key = Key;
    type Row = (Call, ClockId);
    const VACANT: Self = Self {
        calls: [Call::VACANT; LANES],
        clocks: [ClockId::DEFAULT; LANES],
        on_other_clocks: 0,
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

impl UpdateColumns {
    /// The clock of the first of these lanes, and the lanes before the first on another clock.
    fn first_run(&self, lanes: u64) -> (ClockId, u64) {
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

/// Columns that a loop can make calls from.
pub trait CallColumns: Columns {
    /// Gives the call that is about to be made.
    fn begin_call(&mut self, lane: usize) -> Call;
}

impl CallColumns for UpdateColumns {
    fn begin_call(&mut self, lane: usize) -> Call {
        self.calls[lane]
    }
}

/// Lanes of one block to call with the same `dt`. The cursor is at the first, and the caller keeps
/// it at the one that it calls. The run is over as soon as a callback changes anything.
pub struct Run<'a, C: Columns> {
    pub block: PageMut<'a, Block<C>>,
    pub lanes: u64,
    pub dt: f32,
}

pub struct Updates {
    pub plain: Lanes<UpdateColumns>,
    pub fixed: Lanes<UpdateColumns>,
}

fn moved(entries: &mut UpdateEntries) -> impl FnMut(UpdateId, Slot) {
    |id, slot| entries[id].data = slot
}

impl Updates {
    pub fn new(heap: Heap) -> Self {
        Self { plain: Lanes::new(heap), fixed: Lanes::new(heap) }
    }

    pub fn lanes(&self, kind: Kind) -> &Lanes<UpdateColumns> {
        if kind == Kind::FixedUpdate { &self.fixed } else { &self.plain }
    }

    fn lanes_mut(&mut self, kind: Kind) -> &mut Lanes<UpdateColumns> {
        if kind == Kind::FixedUpdate { &mut self.fixed } else { &mut self.plain }
    }

    /// What the lane of this entry holds. An owner has none.
    pub fn get(&self, entry: &Entry<Slot>) -> Update {
        Update::in_lane(&self.lanes(entry.kind)[entry.data], entry.data.lane())
    }

    pub fn make_room(&mut self, kind: Kind, entries: &mut UpdateEntries) -> Result<()> {
        self.lanes_mut(kind).reserve_one(moved(entries))
    }

    /// Gives a new entry its lane, and lists it on its clock. There must be room for both.
    pub fn add(
        &mut self,
        id: UpdateId,
        update: Update,
        waits: bool,
        entries: &mut UpdateEntries,
        clocks: &mut Clocks,
    ) {
        let (kind, active) = (entries[id].kind, entries[id].flags.is_active());
        let (key, row) = (update.key(kind), (update.call, update.clock));
        let lane = Lane { id: Some(id), key, row, active, marked: waits };
        entries[id].data = self.lanes_mut(kind).insert(lane, moved(entries));
        let agenda = clocks.agenda(update.clock);
        agenda.members.add(update.clock, EntryId::Update(id));
        if kind == Kind::FixedUpdate {
            let first = agenda.first_fixed_update;
            if first.is_none_or(|first| key < self.fixed.key(entries[first].data)) {
                agenda.first_fixed_update = Some(id);
            }
            agenda.active_fixed_updates += u32::from(active);
            clocks.reconsider_steps(update.clock);
        }
    }

    /// Whether an entry keeps its place if it is scheduled again like this.
    pub fn keeps_place(&self, entry: &Entry<Slot>, update: Update) -> bool {
        self.lanes(entry.kind).key(entry.data) == update.key(entry.kind)
    }

    /// Puts another update into an entry's lane. There must be room on its clock.
    pub fn replace(&mut self, id: UpdateId, entry: &Entry<Slot>, new: Update, clocks: &mut Clocks) {
        let (at, old) = (entry.data, self.get(entry));
        self.lanes_mut(entry.kind)[at].columns.set(at.lane(), (new.call, new.clock));
        if old.clock != new.clock {
            clocks.agenda(old.clock).members.remove(old.clock, EntryId::Update(id));
            clocks.agenda(new.clock).members.add(new.clock, EntryId::Update(id));
        }
        self.follow_flags(entry, clocks);
    }

    /// Brings an entry's lane, if it has one, into line with its pause flags.
    pub fn follow_flags(&mut self, entry: &Entry<Slot>, clocks: &mut Clocks) {
        if entry.kind == Kind::Owner {
            return;
        }
        let (lane, active) = (entry.data.lane(), entry.flags.is_active());
        let block = &mut self.lanes_mut(entry.kind)[entry.data];
        if entry.kind == Kind::FixedUpdate && block.is_active(lane) != active {
            let count = &mut clocks.agenda(block.columns.clocks[lane]).active_fixed_updates;
            *count = if active { *count + 1 } else { *count - 1 };
        }
        block.set_active(lane, active);
    }

    /// Takes away an entry's lane, and returns the call that it held.
    pub fn remove(&mut self, id: UpdateId, entry: &Entry<Slot>, clocks: &mut Clocks) -> Call {
        let Update { call, clock, .. } = self.get(entry);
        let agenda = clocks.agenda(clock);
        agenda.members.remove(clock, EntryId::Update(id));
        if entry.kind == Kind::FixedUpdate {
            if agenda.first_fixed_update == Some(id) {
                let later = successors(self.fixed.after(entry.data), |&at| self.fixed.after(at));
                let mut own = later.take_while(|&at| self.fixed.key(at).0 == clock.number());
                agenda.first_fixed_update = own.find_map(|at| self.fixed.id(at));
            }
            agenda.active_fixed_updates -= u32::from(entry.flags.is_active());
        }
        self.lanes_mut(entry.kind).remove(entry.data);
        call
    }

    /// Whether some update would be called in the next tick.
    pub fn any_to_call(&self, clocks: &Clocks) -> bool {
        self.plain.blocks().any(|(_, block)| {
            lanes_in(block.active()).any(|lane| !clocks.is_stopped(block.columns.clocks[lane]))
        })
    }

    /// Moves the cursor on to the next updates to call.
    pub fn seek(&mut self, clocks: &mut Clocks) -> Option<Run<'_, UpdateColumns>> {
        let (lanes, dt) = loop {
            let (mut block, lanes) = self.plain.seek(Block::runnable)?;
            let (clock, lanes) = block.columns.first_run(lanes);
            match clocks.update_dt(clock) {
                Some(dt) => break (lanes, dt),
                None => block.cursor = lanes.ilog2() as u8,
            }
        };
        Some(Run { block: self.plain.lend_walked()?, lanes, dt })
    }

    /// Puts the cursor just before the fixed updates of a clock.
    pub fn begin_step(&mut self, agenda: &Agenda, entries: &UpdateEntries) {
        self.fixed.lift_cursor();
        let first = agenda.first_fixed_update.map(|id| entries[id].data);
        if let Some(before) = first.and_then(|at| self.fixed.before(at)) {
            self.fixed.set_cursor(before);
        }
    }

    /// Moves the cursor on to the next fixed updates of that clock.
    pub fn seek_fixed(&mut self, clock: ClockId, dt: f32) -> Option<Run<'_, UpdateColumns>> {
        loop {
            let at = self.fixed.find_after(self.fixed.cursor(), Block::live)?;
            let block = &self.fixed[at];
            let (first, own) = block.columns.first_run(block.live() & lanes_from(at.lane()));
            if first != clock {
                return None;
            }
            let lanes = own & block.runnable();
            let lane = if lanes == 0 { own.ilog2() } else { lanes.trailing_zeros() };
            self.fixed.set_cursor(at.block().slot(lane as usize));
            if lanes != 0 {
                return Some(Run { block: self.fixed.lend_walked()?, lanes, dt });
            }
        }
    }

    /// Does one tick's share of closing gaps. Returns whether there may be more to do.
    pub fn compact(&mut self, entries: &mut UpdateEntries) -> bool {
        self.plain.compact(moved(entries)) | self.fixed.compact(moved(entries))
    }
}
