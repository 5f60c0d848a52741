//! The updates of the cocos profiles, in the order of their priorities.
//!
//! Before the engine calls an update it fixes its *next stop*, the following update in the band. So
//! an update that the callback adds between the two is not called in this tick. Here the walk simply
//! goes on after the last such update.

use super::{Context, Lists, Registry, UpdateId};
use crate::error::{Result, ensure};
use crate::handle::{Handle, Kind};
use crate::hint::rarely;
use crate::host::{Call, Target};
use crate::registry::{Description, EntryId, Flags};
use crate::rules::{UpdateAgain, UpdateRemoval};
use crate::spec::{Scheduled, UpdateSpec};
use crate::store::{Block, Columns, Heap, LANES, Lane, Lanes, PageMut, Slot, lanes_after};
use crate::traps::Trap;
use std::iter::successors;

/// Marked lanes are not called. Such an update is cancelled, or waits for the next tick. A marked
/// placeholder stands for one that has gone but is still listed.
pub struct UpdateColumns(pub [(Call, Option<Target>); LANES]);

impl Columns for UpdateColumns {
    type Id = UpdateId;
    /// The priority.
    type Key = i32;
    type Row = (Call, Option<Target>);
    const VACANT: Self = Self([(Call::VACANT, None); LANES]);

    fn get(&self, lane: usize) -> Self::Row {
        self.0[lane]
    }

    fn set(&mut self, lane: usize, row: Self::Row) {
        self.0[lane] = row;
    }
}

pub struct Updates {
    pub lanes: Lanes<UpdateColumns>,
    /// Whether a tick is in the part that the engine calls "locked", where unscheduling may only
    /// cancel and scheduling may have to wait.
    pub is_locked: bool,
    /// Whether the update at the cursor is being called.
    is_calling: bool,
    /// The last update that was added between the cursor and the next stop.
    skipped: Option<UpdateId>,
}

/// Tells an update that its lane has moved.
fn moved(registry: &mut Registry) -> impl FnMut(UpdateId, Slot) {
    |id, slot| registry.updates[id].data = slot
}

/// The least priority in the band that this priority is in.
fn band_start(priority: i32) -> i32 {
    if priority < 0 { i32::MIN } else { priority.signum() }
}

impl Updates {
    pub fn new(heap: Heap) -> Self {
        Self { lanes: Lanes::new(heap), is_locked: false, is_calling: false, skipped: None }
    }

    fn is_running(&self, at: Slot) -> bool {
        self.is_calling && self.lanes.is_cursor(at)
    }

    /// The update that is being called, unless it has been removed.
    pub fn running(&self) -> Option<UpdateId> {
        self.lanes.id_at_cursor().filter(|_| self.is_calling)
    }

    /// Whether the lane holds an update that joins its band only in the next tick.
    pub fn is_waiting(&self, cx: &Context, at: Slot) -> bool {
        cx.rules.new_updates_wait && self.lanes.is_marked(at) && self.lanes.id(at).is_some()
    }

    /// Whether unscheduling only cancels just now.
    pub fn cancels(&self, cx: &Context) -> bool {
        use UpdateRemoval::{AfterScripts, AfterTimers};
        self.is_locked && matches!(cx.rules.update_removal, AfterTimers | AfterScripts)
    }

    /// The first update from `from` on that is in a band.
    pub fn listed_from(&self, cx: &Context, from: Option<Slot>) -> Option<(Slot, UpdateId)> {
        let slots = successors(from, |&at| self.lanes.after(at));
        slots.filter(|&at| !self.is_waiting(cx, at)).find_map(|at| Some((at, self.lanes.id(at)?)))
    }

    pub fn schedule(&mut self, cx: &mut Context, spec: &UpdateSpec) -> Result<Scheduled> {
        ensure(spec.kind != Kind::FixedUpdate, super::NO_FIXED_STEPS)?;
        ensure(spec.entry.clock == 0, super::NO_CLOCKS)?;
        let lists = cx.registry.find(spec.entry.target);
        match cx.registry.update_in(lists, Kind::Update) {
            Some(old) if self.keeps(cx, old, spec.priority) => self.keep(cx, old, spec),
            old => self.add(cx, lists, spec, old),
        }
    }

    /// Whether the update stays when its target is scheduled again at this priority.
    fn keeps(&self, cx: &Context, id: UpdateId, priority: i32) -> bool {
        let old = self.lanes.key(cx.registry.updates[id].data);
        match cx.rules.update_again {
            UpdateAgain::Revives => true,
            UpdateAgain::ComparesHeadOfBand => {
                let head = || self.lanes.first_with(band_start(old)).map(|at| self.lanes.key(at));
                self.is_locked || head() == Some(priority)
            }
            UpdateAgain::ComparesPriority => old == priority,
        }
    }

    /// Adds an update, in place of `old` if there is one.
    fn add(
        &mut self,
        cx: &mut Context,
        lists: Lists,
        spec: &UpdateSpec,
        old: Option<UpdateId>,
    ) -> Result<Scheduled> {
        let (entry, flags) = (&spec.entry, Flags::asked_by(&spec.entry));
        self.lanes.reserve_one(moved(&mut cx.registry))?;
        let id = cx.registry.add_update(lists, entry, Kind::Update, flags, Slot::NONE)?;
        // The old one goes first, so that the next stop moves past it as the engine's does.
        if let Some(old) = old {
            self.remove(cx, old);
        }
        let waits = cx.rules.new_updates_wait && self.is_locked;
        let (row, active) = ((entry.call, entry.target), flags.is_active());
        let lane = Lane { id: Some(id), key: spec.priority, row, active, marked: waits };
        let at = if cx.rules.new_updates_wait && !waits && self.lanes.has_marks() {
            self.insert_before_waiting(cx, lane)
        } else {
            self.lanes.insert(lane, moved(&mut cx.registry))
        };
        cx.registry.updates[id].data = at;
        if self.lanes.walked_block().is_some() {
            self.skip_if_before_stop(cx, id, at);
        }
        cx.registry.pending.retain(entry.target);
        let handle = cx.registry.last_handle(Handle::UPDATES, id.number());
        Ok(Scheduled { handle, took_context: true })
    }

    /// An update that joins its band at once comes before the equals that are still waiting.
    #[cold]
    fn insert_before_waiting(&mut self, cx: &mut Context, lane: Lane<UpdateColumns>) -> Slot {
        let mut before = self.lanes.last_with(lane.key);
        while let Some(at) = before {
            let block = &self.lanes[at];
            let waiting = block.marked() & block.lanes_from_key(lane.key);
            match (block.live() & !waiting & !lanes_after(at.lane())).checked_ilog2() {
                Some(last) => {
                    before = Some(at.block().slot(last as usize));
                    break;
                }
                None => before = self.lanes.before(at.block().slot(0)),
            }
        }
        self.lanes.insert_after(before, lane, moved(&mut cx.registry))
    }

    /// The lane that the walk goes on after.
    fn resume_point(&self, cx: &Context) -> Option<Slot> {
        self.skipped.map(|id| cx.registry.updates[id].data).or(self.lanes.cursor())
    }

    fn skip_if_before_stop(&mut self, cx: &Context, id: UpdateId, at: Slot) {
        let is_in_band = |before| self.lanes.key(before).signum() == self.lanes.key(at).signum();
        if self.lanes.before(at).filter(|&before| is_in_band(before)) == self.resume_point(cx) {
            self.skipped = Some(id);
        }
    }

    /// The engine keeps the old update, and at most takes back its cancellation.
    #[inline(never)]
    fn keep(&mut self, cx: &mut Context, id: UpdateId, spec: &UpdateSpec) -> Result<Scheduled> {
        let (at, flags) = (cx.registry.updates[id].data, cx.registry.updates[id].flags);
        let is_revived = flags.contains(Flags::CANCELLED);
        let took_context =
            is_revived && (cx.rules.revival_takes_callback || flags.contains(Flags::CLEARED));
        if took_context {
            let (old, target) = self.lanes.row(at);
            cx.registry.replace_update(id, &spec.entry, old.object, self.is_running(at))?;
            self.lanes[at].columns.set(at.lane(), (spec.entry.call, target));
        } else if is_revived {
            cx.registry.renew_handle(id);
        }
        self.warn_of_what_is_ignored(cx, id, spec, is_revived);
        if is_revived {
            self.lanes.set_marked(at, false);
            self.set_flag(cx, id, Flags::CANCELLED | Flags::PAUSED, false);
        }
        if cx.rules.update_again_sets_pause {
            self.set_flag(cx, id, Flags::TARGET_PAUSED, spec.entry.paused);
        }
        Ok(Scheduled { handle: cx.registry.update_handle(id), took_context })
    }

    fn warn_of_what_is_ignored(
        &self,
        cx: &mut Context,
        id: UpdateId,
        spec: &UpdateSpec,
        is_revived: bool,
    ) {
        let (at, flags) = (cx.registry.updates[id].data, cx.registry.updates[id].flags);
        let (old, new) = (self.lanes.row(at).0, spec.entry.call);
        let keeps_flag = !cx.rules.update_again_sets_pause;
        let traps = [
            (Trap::KeptPriority, self.lanes.key(at) != spec.priority),
            (Trap::KeptCallback, old.address() != new.address() || old.object != new.object),
            (
                Trap::KeptPause,
                keeps_flag && flags.contains(Flags::TARGET_PAUSED) != spec.entry.paused,
            ),
            (Trap::UpdateAgain, cx.rules.update_again_aborts && !is_revived),
        ];
        let mut sprung =
            traps.into_iter().filter_map(|(trap, is_sprung)| is_sprung.then_some(trap));
        if let Some(trap) = sprung.find(|&trap| cx.registry.pending.wants(trap)) {
            cx.registry.warn(EntryId::Update(id), trap, self.describe(cx, id));
        }
    }

    /// Sets or clears some of an update's flags, and brings its lane into line with them.
    pub fn set_flag(&mut self, cx: &mut Context, id: UpdateId, flag: Flags, value: bool) {
        let entry = &mut cx.registry.updates[id];
        entry.flags.set(flag, value);
        self.lanes[entry.data].set_active(entry.data.lane(), entry.flags.is_active());
    }

    /// Unschedules an update as the engine does, which may be to cancel it for now.
    pub fn unschedule(&mut self, cx: &mut Context, id: UpdateId) {
        if self.cancels(cx) {
            let entry = &mut cx.registry.updates[id];
            entry.flags |= Flags::CANCELLED;
            self.lanes.set_marked(entry.data, true);
        } else {
            self.remove(cx, id);
        }
    }

    /// As `unschedule`. If the update is revived, that may be for a new object at the old address.
    pub fn clear(&mut self, cx: &mut Context, id: UpdateId) {
        cx.registry.updates[id].flags |= Flags::CLEARED;
        self.unschedule(cx, id);
    }

    pub fn remove(&mut self, cx: &mut Context, id: UpdateId) {
        let (call, target, is_running) = self.remove_lane(cx, id);
        cx.registry.remove_update(id, call.object, is_running);
        cx.registry.pending.release(target);
    }

    /// As `remove`, for an update that has been detached from its target.
    pub fn discard(&mut self, cx: &mut Context, id: UpdateId) {
        let (call, target, is_running) = self.remove_lane(cx, id);
        cx.registry.discard_update(id, call.object, is_running);
        cx.registry.pending.release(target);
    }

    /// Returns what the lane held, and whether that is being called.
    #[inline(always)]
    fn remove_lane(&mut self, cx: &Context, id: UpdateId) -> (Call, Option<Target>, bool) {
        let at = cx.registry.updates[id].data;
        let ((call, target), is_running) = (self.lanes.row(at), self.is_running(at));
        if self.skipped == Some(id) {
            rarely();
            let before =
                self.lanes.before(at).filter(|&before| Some(before) != self.lanes.cursor());
            self.skipped = before.and_then(|before| self.lanes.id(before));
        }
        let stays_listed = cx.rules.update_removal == UpdateRemoval::StaysListed;
        if stays_listed && self.is_locked && !self.lanes.is_marked(at) {
            self.lanes.leave_placeholder(at);
        } else {
            self.lanes.remove(at);
        }
        (call, target, is_running)
    }

    pub fn describe(&self, cx: &Context, id: UpdateId) -> Description {
        let at = cx.registry.updates[id].data;
        let about = cx.registry.describe(EntryId::Update(id), Some(self.lanes.row(at).0));
        Description { priority: self.lanes.key(at), ..about }
    }

    pub fn compact(&mut self, registry: &mut Registry) -> bool {
        self.lanes.compact(moved(registry))
    }

    /// A tick begins.
    pub fn lock(&mut self, cx: &Context) {
        if cx.rules.new_updates_wait {
            self.lanes.clear_marks();
        }
        self.is_locked = true;
    }

    #[inline]
    fn go_to_resume_point(&mut self, cx: &Context) {
        if let Some(id) = self.skipped {
            rarely();
            self.skipped = None;
            self.lanes.set_cursor(cx.registry.updates[id].data);
        }
    }

    /// Moves the cursor on to the next update to call. Returns its block, and the lanes to call in
    /// it. The caller keeps the cursor at the lane that it calls.
    #[inline(always)]
    pub fn seek(&mut self, cx: &Context) -> Option<(PageMut<'_, Block<UpdateColumns>>, u64)> {
        self.go_to_resume_point(cx);
        self.is_calling = true;
        self.lanes.seek(Block::runnable)
    }

    pub fn end_call(&mut self, cx: &mut Context) {
        self.is_calling = false;
        cx.registry.end_call();
    }

    #[inline]
    pub fn end_walk(&mut self) {
        (self.is_calling, self.skipped) = (false, None);
        self.lanes.lift_cursor();
    }

    /// One step of the walk that removes the cancelled updates. Returns whether it found one.
    pub fn remove_next_cancelled(&mut self, cx: &mut Context) -> bool {
        self.go_to_resume_point(cx);
        let found =
            self.lanes.seek(Block::marked).and_then(|(block, _)| block.id(block.cursor_lane()));
        found.inspect(|&id| self.remove(cx, id)).is_some()
    }

    /// Ends the locked part of a tick. No walk may be running.
    #[inline]
    pub fn unlock(&mut self) {
        if self.lanes.has_marks() && self.is_locked {
            self.lanes.remove_placeholders();
        }
        self.is_locked = false;
    }
}
