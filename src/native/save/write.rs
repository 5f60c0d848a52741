//! Saving. The bytes depend only on what is scheduled, and not on how the queues have arranged it.

use super::binding::{Binding, BindingHook, Bound, Ids, Verdict};
use super::format::{
    self, ClockExtension, ClockRecord, EntryRecord, Envelope, HAS_NAME, HAS_TARGET,
    HAS_TARGET_NAME, Header, NO_SELECTOR, PAUSES, TimerRecord, UpdateRecord, Writer,
};
use super::stored::Stored;
use crate::error::Result;
use crate::handle::Kind;
use crate::host::Call;
use crate::native::clocks::ClockId;
use crate::native::state::Native;
use crate::native::timer::{TimerEntry, TimerId};
use crate::native::updates::{Update, UpdateColumns, UpdateId, Updates};
use crate::registry::Entry;
use crate::spec::Selector;
use crate::store::{Id, Lanes, lanes_in};
use crate::text::Line;
use std::iter::successors;

struct Saving<'a, H> {
    native: &'a Native,
    out: Writer<'a>,
    hook: &'a mut H,
    subject: &'a mut Line,
    /// The entries that have been written.
    entries: u32,
}

impl Native {
    /// Saves into `bytes`, and returns the length. If they are too short, it returns a length that is
    /// enough. An entry that the hook refuses is added to `subject`. It must be between ticks.
    pub fn save(
        &self,
        max_dt: f64,
        bytes: &mut [u8],
        hook: &mut impl BindingHook,
        subject: &mut Line,
    ) -> Result<usize> {
        let out = Writer { bytes, len: Envelope::SIZE + Header::SIZE };
        let mut saving = Saving { native: self, out, hook, subject, entries: 0 };
        self.clocks.parents_first(&mut |id| saving.clock(id));
        saving.updates()?;
        let updates = saving.entries;
        saving.timers()?;
        let header = Header {
            max_dt,
            next_serial: self.registry.next_serial(),
            next_clock_serial: self.clocks.next_serial(),
            next_script_id: self.registry.next_script_id(),
            clocks: self.clocks.len() as u32,
            updates,
            timers: saving.entries - updates,
        };
        let len = saving.out.len;
        if let Some(bytes) = bytes.get_mut(..len) {
            Writer { bytes, len: Envelope::SIZE }.record(&header);
            format::seal(bytes);
        }
        Ok(len)
    }
}

impl<H: BindingHook> Saving<'_, H> {
    fn clock(&mut self, id: ClockId) {
        let clock = self.native.clocks.saved(id);
        let steps = clock.steps;
        self.out.record(&ClockRecord {
            id: clock.id,
            parent: clock.parent,
            paused: u32::from(clock.paused),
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
        });
        self.out.record(&ClockExtension {
            serial: clock.serial,
            max_dt: clock.max_dt,
            owes_step: steps.is_owed.into(),
        });
    }

    fn updates(&mut self) -> Result<()> {
        let Native { registry, updates: Updates { plain, fixed }, .. } = self.native;
        self.lanes(plain)?;
        self.lanes(fixed)?;
        let owners = registry.updates.iter().filter(|(_, entry)| entry.kind == Kind::Owner);
        for (id, _) in owners.take(registry.updates.len() - plain.len() - fixed.len()) {
            self.update(id, Update { call: Call::VACANT, clock: ClockId::DEFAULT, priority: 0 })?;
        }
        Ok(())
    }

    fn lanes(&mut self, lanes: &Lanes<UpdateColumns>) -> Result<()> {
        for (_, block) in lanes.blocks() {
            for lane in lanes_in(block.live()) {
                let id = block.id(lane).expect("there is no placeholder between ticks");
                self.update(id, Update::in_lane(block, lane))?;
            }
        }
        Ok(())
    }

    fn update(&mut self, id: UpdateId, Update { call, clock, priority }: Update) -> Result<()> {
        let (entry, rest) = (&self.native.registry.updates[id], UpdateRecord { priority });
        self.entry((id, entry), call, clock, None, &rest)
    }

    /// A target's timers are saved together, newest first.
    fn timers(&mut self) -> Result<()> {
        let timers = &self.native.registry.timers;
        for first in timers.iter().filter(|(_, entry)| entry.is_first()) {
            successors(Some(first), |(_, entry)| entry.next().map(|id| (id, &timers[id])))
                .try_for_each(|(id, entry)| self.timer(id, entry))?;
        }
        Ok(())
    }

    fn timer(&mut self, id: TimerId, entry: &TimerEntry) -> Result<()> {
        let timer = self.native.clocks[entry.data.own.clock].agenda.whole(entry);
        let selector = self.native.registry.selector_of(id, entry);
        let rest = TimerRecord {
            selector: selector.map_or(NO_SELECTOR, |selector| selector.kind as u8),
            phase: timer.phase as u8,
            counts: timer.counts as u8,
            deadline: timer.deadline,
            last: timer.last,
            interval: timer.interval,
            delay: timer.delay,
            calls: timer.calls,
            missed: timer.policy.0,
            calls_left: timer.calls_left,
        };
        self.entry((id, entry), timer.call, timer.clock, selector, &rest)
    }

    /// Asks the hook for an entry's ids, and writes it. `rest` is what its kind of entry adds.
    fn entry<D>(
        &mut self,
        (id, entry): (Id<Entry<D>>, &Entry<D>),
        call: Call,
        clock: ClockId,
        selector: Option<Selector>,
        rest: &impl Stored,
    ) -> Result<()> {
        let (handle, kind) = (entry.handle(id), entry.kind);
        let (name, target_name) = self.native.registry.names(id, entry);
        let pointers = Bound {
            target: entry.target,
            callback: (kind != Kind::Owner).then_some(call.function),
            context: entry.context(call.object),
            destroy: entry.destroy,
            selector,
        };
        let mut ids = Ids::default();
        // Once only the length is left to find, the hook is not needed.
        if !self.out.has_overflowed() {
            let binding = Binding { handle, kind, pointers, ids: None, name, target_name };
            let verdict;
            (ids, verdict) = self.hook.ids_for(&binding);
            if verdict.inspect_err(|_| binding.blame(self.subject))? == Verdict::Drop {
                return Ok(());
            }
        }
        self.entries += 1;
        self.out.record(&EntryRecord {
            serial: handle.serial,
            index: handle.index,
            clock: clock.number(),
            kind: kind as u8,
            flags: (entry.flags & PAUSES).bits() as u8
                | entry.target.map_or(0, |_| HAS_TARGET)
                | name.map_or(0, |_| HAS_NAME)
                | target_name.map_or(0, |_| HAS_TARGET_NAME),
            target_id: ids.target,
            callback_id: ids.callback,
            context_id: ids.context,
        });
        self.out.record(&handle.tag().number());
        self.out.record(rest);
        let key = selector.filter(|selector| format::is_stored(selector.kind));
        self.out.text(key.map(|key| key.bytes));
        self.out.text(name);
        self.out.text(target_name);
        Ok(())
    }
}
