//! Saving.

use super::binding::{Binding, Bound, Ids};
use super::bytes::{Record, Writer};
use super::format::{
    self, ClockRecord, EntryRecord, Envelope, HAS_TARGET, Header, IdRecord, NO_SELECTOR,
    NameRecord, PAUSES, TIMER_SIZE, TimerRecord, UPDATE_SIZE, UpdateRecord,
};
use crate::error::{Error, Result};
use crate::handle::{Handle, Kind};
use crate::host::Call;
use crate::native::clocks::ClockId;
use crate::native::members::EntryId;
use crate::native::state::Native;
use crate::native::timer::{Left, Place, Timer, TimerEntry, TimerId};
use crate::native::updates::{Key, Update, UpdateId, UpdateLanes};
use crate::registry::Entry;
use crate::spec::Selector;
use crate::store::lanes_in;

struct Saving<'a, F> {
    native: &'a Native,
    out: Writer<'a>,
    to_ids: F,
}

impl Native {
    /// Saves into `bytes`, and returns the length that it needs, which may be more than they have.
    /// It must be between ticks.
    #[inline]
    pub fn save(
        &self,
        max_dt: f64,
        bytes: &mut [u8],
        to_ids: impl FnMut(&Binding) -> Option<Ids>,
    ) -> Result<usize> {
        let capacity = bytes.len();
        let mut saving = Saving { native: self, out: Writer { rest: bytes, excess: 0 }, to_ids };
        saving.out.room(Envelope::SIZE);
        saving.out.record(Header {
            max_dt,
            next_serial: self.registry.next_serial(),
            next_clock_serial: self.clocks.next_serial(),
            next_script_id: self.registry.next_script_id(),
            clocks: self.clocks.len() as u32,
            updates: self.registry.updates.len() as u32,
            timers: self.registry.timers.len() as u32,
        });
        self.clocks.parents_first(&mut |id| saving.out.record(self.clock_record(id)));
        saving.updates()?;
        saving.timers()?;
        let mut out = saving.out;
        self.save_names(&mut out);
        let len = (capacity - out.rest.len()).saturating_add(out.excess);
        if let Some(saved) = bytes.get_mut(..len) {
            format::seal(saved);
        }
        Ok(len)
    }

    fn save_names(&self, out: &mut Writer) {
        self.registry.for_each_name(&mut |id, is_target, name| {
            let (index, is_timer) = match id {
                EntryId::Update(id) => (id.number(), 0),
                EntryId::Timer(id) => (id.number(), 1),
            };
            out.record(NameRecord { index, is_timer, is_target: is_target.into() });
            out.text(name);
        });
    }

    fn clock_record(&self, id: ClockId) -> ClockRecord {
        let (clock, steps) = (self.clocks.saved(id), self.clocks[id].agenda.steps);
        ClockRecord {
            id: clock.id,
            parent: clock.parent,
            paused: clock.paused.into(),
            scale: clock.scale,
            time: clock.origin.time,
            ticks: clock.origin.ticks,
            parent_time: clock.parent_origin.time,
            parent_ticks: clock.parent_origin.ticks,
            step: steps.length,
            tolerance: steps.tolerance,
            gathered: steps.gathered,
            simulated: steps.simulated,
            max_steps: steps.most,
        }
    }
}

impl<F: FnMut(&Binding) -> Option<Ids>> Saving<'_, F> {
    fn updates(&mut self) -> Result<()> {
        let Native { registry, updates, fixed_updates, .. } = self.native;
        self.lanes(updates)?;
        self.lanes(fixed_updates)?;
        let owners = registry.updates.iter().filter(|(_, entry)| entry.kind == Kind::Owner);
        for (id, _) in owners.take(registry.updates.len() - updates.len() - fixed_updates.len()) {
            self.update(id, Update { call: Call::VACANT, clock: ClockId::DEFAULT, priority: 0 })?;
        }
        Ok(())
    }

    #[inline(never)]
    fn lanes<K: Key>(&mut self, lanes: &UpdateLanes<K>) -> Result<()> {
        for (_, block) in lanes.blocks() {
            for lane in lanes_in(block.live()) {
                let id = block.id(lane).expect("there is no placeholder between ticks");
                self.update(id, Update::in_lane(block, lane))?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn update(&mut self, id: UpdateId, Update { call, clock, priority }: Update) -> Result<()> {
        // When only the length is asked for, the hook is not needed.
        let Some(room) = self.out.room(UPDATE_SIZE) else { return Ok(()) };
        let (head, mut rest) = room.split_at_mut(UPDATE_SIZE - UpdateRecord::SIZE);
        UpdateRecord { priority }.write(&mut rest);
        let entry = &self.native.registry.updates[id];
        let handle = Handle { serial: entry.serial(), index: id.number(), table: Handle::UPDATES };
        self.entry(head, handle, entry, (call, clock), None)
    }

    /// A target's timers are saved together, newest first.
    #[inline(never)]
    fn timers(&mut self) -> Result<()> {
        let timers = &self.native.registry.timers;
        for mut id in timers.ids() {
            let Some(mut entry) = timers.get(id).filter(|entry| entry.is_first()) else { continue };
            loop {
                self.timer(id, entry)?;
                let Some(next) = entry.next() else { break };
                (id, entry) = (next, &timers[next]);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn timer(&mut self, id: TimerId, entry: &TimerEntry) -> Result<()> {
        let (timer, selector) = (&entry.data.own, self.native.registry.selector_of(id, entry));
        let room = self.out.room(TIMER_SIZE);
        if let Some(key) = selector.filter(|selector| format::is_stored(selector.kind)) {
            self.out.text(key.bytes);
        }
        let Some(room) = room else { return Ok(()) };
        let (head, mut rest) = room.split_at_mut(TIMER_SIZE - TimerRecord::SIZE);
        let mut record = TimerRecord {
            selector: selector.map_or(NO_SELECTOR, |selector| selector.kind as u8),
            phase: timer.phase as u8,
            counts: timer.counts as u8,
            deadline: timer.deadline,
            last: timer.last,
            interval: timer.interval,
            delay: timer.delay,
            calls: timer.calls,
            missed: timer.policy.0,
            calls_left: 0,
        };
        match timer.left {
            Left::Here(left) => record.calls_left = left.0,
            Left::InLane(_) => self.read_lane(timer, &mut record),
        }
        record.write(&mut rest);
        let handle = Handle { serial: entry.serial(), index: id.number(), table: Handle::TIMERS };
        self.entry(head, handle, entry, (timer.call, timer.clock), selector)
    }

    /// Fills in what the lanes keep for a timer.
    #[inline]
    fn read_lane(&self, timer: &Timer, record: &mut TimerRecord) {
        let agenda = &self.native.clocks[timer.clock].agenda;
        record.calls_left = agenda.calls_left(timer);
        if let Some(lanes) = agenda.frame_timers.as_ref().filter(|_| timer.place == Place::InLane) {
            (record.deadline, record.last) = (lanes.last, lanes.last);
        }
    }

    /// Writes what every entry begins with, and asks the hook for its ids.
    #[inline(always)]
    fn entry<D>(
        &mut self,
        mut room: &mut [u8],
        handle: Handle,
        entry: &Entry<D>,
        (call, clock): (Call, ClockId),
        selector: Option<Selector>,
    ) -> Result<()> {
        let (Handle { serial, index, .. }, kind) = (handle, entry.kind);
        let flags = (entry.flags & PAUSES).bits() as u8 | entry.target.map_or(0, |_| HAS_TARGET);
        EntryRecord { serial, index, clock: clock.number(), kind: kind as u8, flags }
            .write(&mut room);
        let pointers = Bound {
            target: entry.target,
            callback: (kind != Kind::Owner).then_some(call.function),
            context: entry.context(call.object),
            destroy: entry.destroy,
            selector,
        };
        let ids = (self.to_ids)(&Binding { handle, kind, pointers, ids: Ids::default() });
        let Ids { target, callback, context } = ids.ok_or(Error::UnknownId)?;
        IdRecord { target, callback, context }.write(&mut room);
        Ok(())
    }
}
