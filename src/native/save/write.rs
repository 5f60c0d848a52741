//! Saving.

use super::binding::{Binding, Bound, Ids};
use super::bytes::{Record, Writer};
use super::format::{
    self, COUNTS, ClockRecord, EntryFlags, EntryRecord, Envelope, Header, KINDS, PHASES, SELECTORS,
    TimerRecord, UpdateRecord, encode,
};
use crate::error::{Error, Result};
use crate::handle::{Handle, Kind};
use crate::host::Call;
use crate::native::clocks::ClockId;
use crate::native::members::EntryId;
use crate::native::state::Native;
use crate::native::timer::{Place, TimerEntry, TimerId};
use crate::native::updates::{Key, Update, UpdateId, UpdateLanes};
use crate::registry::{Entry, Flags};
use crate::spec::{Selector, SelectorKind};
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
        let mut saving =
            Saving { native: self, out: Writer { bytes, len: Envelope::SIZE }, to_ids };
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
        saving.entries()?;
        let Writer { bytes, len } = saving.out;
        if let Some(saved) = bytes.get_mut(..len) {
            format::seal(saved);
        }
        Ok(len)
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
    fn entries(&mut self) -> Result<()> {
        let Native { registry, updates, fixed_updates, .. } = self.native;
        let listed = self.updates(updates)? + self.updates(fixed_updates)?;
        let owners = registry.updates.iter().filter(|(_, entry)| entry.kind == Kind::Owner);
        for (id, _) in owners.take(registry.updates.len() - listed) {
            self.update(id, Update { call: Call::VACANT, clock: ClockId::DEFAULT, priority: 0 })?;
        }
        // A target's timers are saved together, newest first.
        for (mut id, mut entry) in registry.timers.iter().filter(|(_, entry)| entry.is_first()) {
            loop {
                self.timer(id, entry)?;
                let Some(next) = entry.next() else { break };
                (id, entry) = (next, &registry.timers[next]);
            }
        }
        Ok(())
    }

    /// Saves a list of updates in its order, and returns how many there are.
    fn updates<K: Key>(&mut self, lanes: &UpdateLanes<K>) -> Result<usize> {
        for (_, block) in lanes.blocks() {
            for (lane, id) in
                lanes_in(block.live()).filter_map(|lane| Some((lane, block.id(lane)?)))
            {
                self.update(id, Update::in_lane(block, lane))?;
            }
        }
        Ok(lanes.len())
    }

    #[inline(always)]
    fn update(&mut self, id: UpdateId, update: Update) -> Result<()> {
        let entry = &self.native.registry.updates[id];
        let handle = Handle { serial: entry.serial(), index: id.number(), table: Handle::UPDATES };
        let names =
            self.entry(EntryId::Update(id), handle, entry, update.call, update.clock, None)?;
        self.out.record(UpdateRecord { priority: update.priority });
        names.into_iter().flatten().for_each(|name| self.out.text(name));
        Ok(())
    }

    #[inline]
    fn timer(&mut self, id: TimerId, entry: &TimerEntry) -> Result<()> {
        let (timer, selector) = (&entry.data.own, self.native.registry.selector_of(id, entry));
        let handle = Handle { serial: entry.serial(), index: id.number(), table: Handle::TIMERS };
        let names =
            self.entry(EntryId::Timer(id), handle, entry, timer.call, timer.clock, selector)?;
        let agenda = &self.native.clocks[timer.clock].agenda;
        let lanes = agenda.frame_timers.as_ref().filter(|_| timer.place == Place::InLane);
        let shared = lanes.map(|lanes| lanes.last);
        self.out.record(TimerRecord {
            counts: encode(COUNTS, timer.counts),
            phase: encode(PHASES, timer.phase),
            deadline: shared.unwrap_or(timer.deadline),
            last: shared.unwrap_or(timer.last),
            interval: timer.interval,
            delay: timer.delay,
            calls_left: agenda.calls_left(timer),
            calls: timer.calls,
            missed: timer.policy.0,
            selector: encode(SELECTORS, selector.map(|selector| selector.kind)),
        });
        if let Some(key) = selector.filter(|selector| format::is_stored(selector.kind)) {
            self.out.text(key.bytes);
        }
        names.into_iter().flatten().for_each(|name| self.out.text(name));
        Ok(())
    }
}

impl<'a, F: FnMut(&Binding) -> Option<Ids>> Saving<'a, F> {
    /// Writes what every entry begins with. Returns its name and its target's, which come last.
    #[inline(always)]
    fn entry<D>(
        &mut self,
        id: EntryId,
        handle: Handle,
        entry: &Entry<D>,
        call: Call,
        clock: ClockId,
        selector: Option<Selector>,
    ) -> Result<[Option<&'a [u8]>; 2]> {
        let names = self.native.registry.names(id, entry.target);
        // When only the length is asked for, the hook is not needed.
        let Some(room) = self.out.room(EntryRecord::SIZE) else { return Ok(names) };
        let script = selector.filter(|selector| selector.kind == SelectorKind::Script);
        let pointers = Bound {
            target: entry.target,
            callback: (entry.kind != Kind::Owner).then_some(call.function),
            context: entry.context(call.object),
            destroy: entry.destroy,
            selector,
        };
        let (kind, script_id) = (entry.kind, script.map_or(0, Selector::script_id));
        let binding = Binding { handle, kind, script_id, pointers, ids: Ids::default() };
        let ids = (self.to_ids)(&binding).ok_or(Error::UnknownId)?;

        let mut flags = EntryFlags::empty();
        flags.set(EntryFlags::PAUSED, entry.flags.contains(Flags::PAUSED));
        flags.set(EntryFlags::TARGET_PAUSED, entry.flags.contains(Flags::TARGET_PAUSED));
        flags.set(EntryFlags::HAS_TARGET, entry.target.is_some());
        flags.set(EntryFlags::NAME, names[0].is_some());
        flags.set(EntryFlags::TARGET_NAME, names[1].is_some());
        let record = EntryRecord {
            serial: handle.serial,
            index: handle.index,
            clock: clock.number(),
            target_id: ids.target,
            callback_id: ids.callback,
            context_id: ids.context,
            kind: encode(KINDS, kind),
            flags: flags.bits(),
        };
        record.write(room);
        Ok(names)
    }
}
