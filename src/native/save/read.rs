//! Restoring. The checksum finds accidents, but anyone can forge one, so every field is checked too.

use super::binding::{Binding, Bound, FromIds, Ids};
use super::bytes::{Reader, Record};
use super::format::{
    self, COUNTS, ClockRecord, EntryFlags, EntryRecord, Header, KINDS, PHASES, SELECTORS,
    TimerRecord, UpdateRecord, decode,
};
use crate::error::{Error, Result, require_intact};
use crate::handle::{Handle, Kind};
use crate::host::{Call, pointer_to};
use crate::limits::{CCSCHED_MAX_CALLS_PER_TICK, CCSCHED_MAX_ENTRIES};
use crate::native::agenda::Agenda;
use crate::native::clocks::{ClockId, Reading, SavedClock};
use crate::native::links::Links;
use crate::native::state::Native;
use crate::native::steps::Steps;
use crate::native::time::{self, NEVER};
use crate::native::timer::{Left, Place, Policy, Timer, TimerId, Unaligned};
use crate::native::updates::Update;
use crate::registry::{Flags, Hook, Pending, Restored};
use crate::spec::{EntrySpec, Selector, SelectorKind};
use crate::store::{self, Slot};
use crate::unwind::on_unwind;

struct Restoring<'a> {
    /// What is being built.
    new: &'a mut Native,
    /// The scheduler's own, which takes the destructors if the restore fails.
    pending: &'a mut Pending,
    input: Reader<'a>,
    next_serial: u64,
    /// The destructor of a context that the hook has given, until an entry has it.
    in_hand: Option<Hook>,
}

impl Native {
    /// Replaces all clocks and entries, and returns the cap on `dt`. It must be between ticks.
    #[inline]
    pub fn restore(&mut self, bytes: &[u8], hook: &mut impl FromIds) -> Result<f64> {
        let mut input = format::open(bytes)?;
        let header: Header = input.record()?;
        let entries = u64::from(header.updates) + u64::from(header.timers);
        let most = (input.0.len() / EntryRecord::SIZE).min(CCSCHED_MAX_ENTRIES as usize);
        let is_sound = entries <= most as u64
            && (1..NEVER.cast_unsigned()).contains(&header.next_serial)
            && time::is_positive(header.max_dt)
            && !time::is_nan(header.max_dt);
        require_intact(is_sound, &"its header is out of range")?;
        self.registry.pending.reserve_restore(entries as usize)?;

        let new = match &mut self.spare {
            Some(spare) => spare,
            none => {
                let mut spare = Self::new(self.heap, Pending::new(self.heap, false, false))?;
                // This makes it keep the memory of its texts from the start.
                spare.registry.clear();
                none.insert(store::boxed(spare, self.heap)?)
            }
        };
        new.registry.reserve(self.registry.reserved())?;
        new.reserve(self.registry.reserved())?;
        let (pending, next_serial) = (&mut self.registry.pending, header.next_serial);
        let mut restoring = Restoring { new, pending, input, next_serial, in_hand: None };
        on_unwind(&mut restoring, |restoring| restoring.all(header, hook), Restoring::give_up)
            .inspect_err(|_| restoring.give_up())?;
        self.swap_with_spare(header.next_script_id, next_serial);
        Ok(header.max_dt)
    }

    /// Puts what has been built in place, and queues the retains, destructors and releases.
    fn swap_with_spare(&mut self, next_script_id: u32, next_serial: u64) {
        let Some(mut old) = self.spare.take() else { return };
        std::mem::swap(self, &mut old);
        self.registry.succeed(&mut old.registry, next_serial, next_script_id);
        self.clocks.succeed(&old.clocks);
        old.give_up_contexts(&mut self.registry.pending);
        self.registry.release_targets_of(&old.registry);
        old.empty();
        self.spare = Some(old);
    }

    /// Queues the destructors of all entries.
    fn give_up_contexts(&self, pending: &mut Pending) {
        for (_, entry) in self.registry.updates.iter().filter(|(_, entry)| entry.destroy.is_some())
        {
            pending.push(entry.destructor(self.list(entry.kind).get(entry.data).call.object));
        }
        for (_, entry) in self.registry.timers.iter() {
            pending.push(entry.destructor(entry.data.own.call.object));
        }
    }

    /// Forgets all clocks and entries without a word to the host, and keeps their memory.
    fn empty(&mut self) {
        self.registry.clear();
        self.updates.clear();
        self.fixed_updates.clear();
        self.clocks.clear(Agenda::clear);
    }
}

impl<'a> Restoring<'a> {
    fn give_up(&mut self) {
        self.new.give_up_contexts(self.pending);
        self.pending.push(self.in_hand.take());
        self.new.empty();
    }

    fn all(&mut self, header: Header, hook: &mut impl FromIds) -> Result<()> {
        self.new.clocks.begin_restore(header.next_clock_serial, Agenda::clear)?;
        for _ in 0..header.clocks {
            self.clock()?;
        }
        self.new.clocks.end_restore()?;
        for _ in 0..header.updates {
            self.update(hook)?;
        }
        let mut previous = None;
        for _ in 0..header.timers {
            previous = Some(self.timer(previous, hook)?);
        }
        require_intact(self.input.0.is_empty(), &"there are bytes after its last entry")
    }

    fn clock(&mut self) -> Result<()> {
        let record: ClockRecord = self.input.record()?;
        let ClockRecord { step, tolerance, gathered, simulated, max_steps, .. } = record;
        let steps = Steps { length: step, most: max_steps, tolerance, gathered, simulated };
        require_intact(steps.is_sound() && record.paused <= 1, &"a clock is out of range")?;
        let saved = SavedClock {
            id: record.id,
            parent: record.parent,
            paused: record.paused == 1,
            scale: record.scale,
            origin: Reading { time: record.time, ticks: record.ticks },
            parent_origin: Reading { time: record.parent_time, ticks: record.parent_ticks },
        };
        let heap = self.new.heap;
        let id = self.new.clocks.restore(saved, || Agenda::new(heap))?;
        let (reading, agenda) = self.new.clocks.read(id);
        agenda.restore(reading, steps);
        Ok(())
    }

    #[inline]
    fn update(&mut self, hook: &mut impl FromIds) -> Result<()> {
        let (record, UpdateRecord { priority }) = (self.input.record()?, self.input.record()?);
        let (entry, clock) = self.entry(record, Handle::UPDATES, None, hook)?;
        let (native, kind) = (&mut *self.new, entry.kind);
        if kind == Kind::Owner {
            require_intact(!entry.flags.contains(Flags::PAUSED), &"an owner is paused")?;
            let spec = EntrySpec { destroy: None, has_context: false, ..entry.spec };
            native.registry.restore_update(&Restored { spec, ..entry }, Slot::NONE)?;
            // An owner keeps no context.
            self.pending.push(self.in_hand.take());
            return Ok(());
        }
        native.clocks[clock].agenda.members.reserve_one(clock)?;
        let (list, registry) = native.list_mut(kind);
        list.make_room(&mut registry.updates)?;
        let id = registry.restore_update(&entry, Slot::NONE)?;
        let update = Update { call: entry.spec.call, clock, priority };
        list.add(id, update, entry.flags.is_active(), false, &mut registry.updates);
        native.join_clock(id, kind, clock, entry.flags.is_active());
        self.in_hand = None;
        Ok(())
    }

    #[inline]
    fn timer(&mut self, previous: Option<TimerId>, hook: &mut impl FromIds) -> Result<TimerId> {
        let (common, record): (_, TimerRecord) = (self.input.record()?, self.input.record()?);
        let selector = match decode(SELECTORS, record.selector)? {
            Some(kind) if format::is_stored(kind) => {
                Some(Selector { kind, bytes: self.input.text()? })
            }
            kind => kind.map(|kind| Selector { kind, bytes: &[] }),
        };
        let (entry, clock) = self.entry(common, Handle::TIMERS, selector, hook)?;
        let mut timer = Timer {
            call: entry.spec.call,
            deadline: record.deadline,
            last: record.last,
            interval: record.interval,
            delay: record.delay,
            links: Links::NONE,
            calls: record.calls,
            left: Left::Here(Unaligned(record.calls_left)),
            policy: Policy(record.missed),
            clock,
            counts: decode(COUNTS, record.counts)?,
            phase: decode(PHASES, record.phase)?,
            place: Place::Nowhere,
        };
        let Native { registry, clocks, .. } = self.new;
        let (reading, agenda) = clocks.read(clock);
        let now = agenda.now(timer.counts, reading);
        if !entry.flags.is_active() {
            let is_in_range = |time| (-NEVER..=NEVER).contains(&time);
            require_intact(is_in_range(timer.deadline) && is_in_range(timer.last), BAD_TIMER)?;
            timer.resume(now);
        }
        let has_counts = (1..=record.calls).contains(&record.calls_left)
            && (record.missed <= CCSCHED_MAX_CALLS_PER_TICK || timer.policy == Policy::RESTART);
        require_intact(has_counts && timer.is_sound(now), BAD_TIMER)?;

        let wants_lane = agenda.make_room(&timer, reading, &mut registry.timers)?;
        let id = registry.restore_timer(&entry, previous, timer)?;
        agenda.add(id, wants_lane, reading, &mut registry.timers);
        self.new.set_alarm(clock, timer.counts, timer.deadline);
        self.in_hand = None;
        Ok(id)
    }

    /// Checks what every entry has, reads its names, and asks the hook for its pointers.
    #[inline(always)]
    fn entry<'h>(
        &mut self,
        record: EntryRecord,
        table: u32,
        selector: Option<Selector<'a>>,
        hook: &'h mut impl FromIds,
    ) -> Result<(Restored<'h>, ClockId)>
    where
        'a: 'h,
    {
        let (kind, saved) =
            (decode(KINDS, record.kind)?, EntryFlags::from_bits_retain(record.flags));
        let has_target = saved.contains(EntryFlags::HAS_TARGET);
        let script = selector.filter(|selector| selector.kind == SelectorKind::Script);
        let script_id = script.map_or(0, Selector::script_id);
        let is_sound = EntryFlags::all().contains(saved)
            && (1..self.next_serial).contains(&record.serial)
            && matches!(kind, Kind::Timer | Kind::Script) == (table == Handle::TIMERS)
            && (has_target
                || !saved.intersects(EntryFlags::TARGET_PAUSED | EntryFlags::TARGET_NAME))
            && match kind {
                Kind::Script => script_id != 0 && !has_target,
                _ => selector.is_none() || has_target && script.is_none(),
            };
        require_intact(is_sound, &"an entry is out of range")?;
        let clock = self.new.clocks.at_place(record.clock);
        let clock = clock.ok_or(Error::Damaged(&"an entry's clock is missing"))?;
        let mut text = |flag| saved.contains(flag).then(|| self.input.text()).transpose();
        let (name, target_name) = (text(EntryFlags::NAME)?, text(EntryFlags::TARGET_NAME)?);

        let handle = Handle { serial: record.serial, index: record.index, table };
        let ids = Ids {
            target: record.target_id,
            callback: record.callback_id,
            context: record.context_id,
        };
        let binding = Binding {
            handle,
            kind,
            script_id,
            pointers: Bound { selector, ..Bound::default() },
            ids,
        };
        let (Bound { target, callback, context, destroy, selector }, is_known) =
            hook.pointers_for(&binding);
        self.pending.promise_destructor(destroy);
        self.in_hand = destroy.map(|destroy| Hook::Destroy(destroy, context));
        let target = target.filter(|_| has_target);
        let function = if kind == Kind::Owner { Some(Call::VACANT.function) } else { callback };
        let function = function.filter(|_| is_known && target.is_some() == has_target);
        let function = function.ok_or(Error::UnknownId)?;

        let has_context = !context.is_null();
        let call =
            Call { function, object: if has_context { context } else { pointer_to(target) } };
        let spec = EntrySpec {
            target,
            call,
            has_context,
            destroy,
            name,
            target_name,
            clock: 0,
            paused: false,
        };
        let mut flags = Flags::empty();
        flags.set(Flags::PAUSED, saved.contains(EntryFlags::PAUSED));
        flags.set(Flags::TARGET_PAUSED, saved.contains(EntryFlags::TARGET_PAUSED));
        Ok((Restored { handle, kind, flags, spec, selector }, clock))
    }
}

const BAD_TIMER: &&str = &"a timer is out of range";
