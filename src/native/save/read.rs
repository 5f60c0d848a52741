//! Restoring. The checksum finds accidents, but anyone can forge one, so every field is checked too.

use super::binding::{Binding, Bound, FromIds, Ids};
use super::bytes::{Reader, Record};
use super::format::{
    self, COUNTS, ClockRecord, EntryRecord, HAS_TARGET, Header, IdRecord, KINDS, NO_SELECTOR,
    NameRecord, PAUSES, PHASES, SELECTORS, TIMER_SIZE, TimerRecord, UPDATE_SIZE, UpdateRecord,
    decode,
};
use crate::error::{Error, Result, require_intact};
use crate::handle::{Handle, Kind};
use crate::host::{Call, Target};
use crate::limits::{CCSCHED_MAX_CALLS_PER_TICK, CCSCHED_MAX_ENTRIES};
use crate::native::agenda::Agenda;
use crate::native::clocks::{ClockId, Reading, SavedClock};
use crate::native::links::Links;
use crate::native::members::EntryId;
use crate::native::state::Native;
use crate::native::steps::Steps;
use crate::native::time::{self, NEVER};
use crate::native::timer::{Left, Place, Policy, Timer, TimerId, Unaligned};
use crate::native::updates::Update;
use crate::registry::{Flags, Hook, Pending, Vacancy};
use crate::spec::{ENDLESS, EntrySpec, Selector, SelectorKind};
use crate::store::{self, Id, Slot};
use crate::unwind::on_unwind;

/// A scheduler would take years to use so many, and the queues' sorting has room for twice that.
const MOST_SERIALS: u64 = 1 << 55;

const BAD_ENTRY: &&str = &"an entry is out of range";

struct Restoring<'a> {
    /// What is being built.
    new: &'a mut Native,
    /// The scheduler's own, which takes the destructors if the restore fails.
    pending: &'a mut Pending,
    input: Reader<'a>,
    next_serial: u64,
}

impl Native {
    /// Replaces all clocks and entries, and returns the cap on `dt`. It must be between ticks.
    #[inline]
    pub fn restore(&mut self, bytes: &[u8], hook: &mut impl FromIds) -> Result<f64> {
        let mut input = format::open(bytes)?;
        let header: Header = input.record()?;
        let entries = u64::from(header.updates) + u64::from(header.timers);
        let most = (input.0.len() / UPDATE_SIZE).min(CCSCHED_MAX_ENTRIES as usize);
        let is_sound = entries <= most as u64
            && (1..MOST_SERIALS).contains(&header.next_serial)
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
        let mut restoring = Restoring { new, pending, input, next_serial };
        on_unwind(&mut restoring, |restoring| restoring.all(header, hook), Restoring::give_up)
            .inspect_err(|_| restoring.give_up())?;
        self.swap_with_spare(header.next_script_id, next_serial);
        Ok(header.max_dt)
    }

    /// Checks the times of the timers that have been read, and puts each where it belongs.
    #[inline(never)]
    fn queue_restored_timers(&mut self) -> Result<()> {
        for id in self.registry.timers.ids() {
            let Some(entry) = self.registry.timers.get_mut(id) else { continue };
            let (is_active, timer) = (entry.flags.is_active(), &mut entry.data.own);
            let (reading, agenda) = self.clocks.read(timer.clock);
            let now = agenda.now(timer.counts, reading);
            if !is_active {
                let is_in_range = |time| (-NEVER..=NEVER).contains(&time);
                require_intact(is_in_range(timer.deadline) && is_in_range(timer.last), BAD_ENTRY)?;
                timer.resume(now);
            }
            require_intact(timer.is_sound(now), BAD_ENTRY)?;
            let timer = *timer;
            self.registry.list_timer(id)?;
            let timers = &mut self.registry.timers;
            if agenda.make_room(&timer, reading, timers)? {
                agenda.lanes().add(id, timers);
            }
            agenda.add(id, &timer, is_active, reading, timers);
            self.set_alarm(timer.clock, timer.counts, timer.deadline);
        }
        Ok(())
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
        if !pending.has_promises() {
            return;
        }
        for (_, entry) in self.registry.updates.iter().filter(|(_, entry)| entry.destroy.is_some())
        {
            pending.push(entry.destructor(self.list(entry.kind).get(entry.data).call.object));
        }
        let timers = self.registry.timers.iter();
        timers.for_each(|(_, entry)| pending.push(entry.destructor(entry.data.own.call.object)));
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
        self.new.empty();
    }

    fn all(&mut self, header: Header, hook: &mut impl FromIds) -> Result<()> {
        self.new.clocks.begin_restore(header.next_clock_serial, Agenda::clear)?;
        for _ in 0..header.clocks {
            self.clock()?;
        }
        self.new.clocks.end_restore()?;
        self.updates(header.updates, hook)?;
        self.timers(header.timers, hook)?;
        self.new.registry.list_updates()?;
        self.new.queue_restored_timers()?;
        while !self.input.0.is_empty() {
            self.name()?;
        }
        Ok(())
    }

    fn name(&mut self) -> Result<()> {
        let (record, name): (NameRecord, _) = (self.input.record()?, self.input.text()?);
        let id = match record.is_timer {
            0 => Id::new(record.index).map(EntryId::Update),
            1 => Id::new(record.index).map(EntryId::Timer),
            _ => None,
        };
        let id = id.filter(|_| record.is_target <= 1).ok_or(Error::Damaged(BAD_ENTRY))?;
        self.new.registry.restore_name(id, record.is_target == 1, name)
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

    #[inline(never)]
    fn updates(&mut self, count: u32, hook: &mut impl FromIds) -> Result<()> {
        for _ in 0..count {
            let mut bytes = self.input.take(UPDATE_SIZE)?;
            let head = self.head(&mut bytes, Handle::UPDATES)?;
            let Head { kind, flags, clock, .. } = head;
            let is_owner = kind == Kind::Owner && !flags.contains(Flags::PAUSED);
            require_intact(
                is_owner || matches!(kind, Kind::Update | Kind::FixedUpdate),
                BAD_ENTRY,
            )?;
            self.new.clocks[clock].agenda.members.reserve_one(clock)?;
            let (list, registry) = self.new.list_mut(kind);
            list.make_room(&mut registry.updates)?;
            let at = Vacancy::make(&mut registry.updates, head.handle)?;

            // Nothing may fail between the hook and the place where its context is kept.
            let (mut spec, _, is_complete) = head.bind(&mut bytes, None, hook, self.pending);
            if is_owner {
                let context =
                    if spec.has_context { spec.call.object } else { std::ptr::null_mut() };
                self.pending
                    .push(spec.destroy.take().map(|destroy| Hook::Destroy(destroy, context)));
            }
            let id = registry.put_update(at, &spec, kind, flags, Slot::NONE);
            if !is_owner {
                let update = Update {
                    call: spec.call,
                    clock,
                    priority: UpdateRecord::read(&mut bytes).priority,
                };
                list.add(id, update, flags.is_active(), false, &mut registry.updates);
                self.new.join_clock(id, kind, clock, flags.is_active());
            }
            is_complete?;
        }
        Ok(())
    }

    #[inline(never)]
    fn timers(&mut self, count: u32, hook: &mut impl FromIds) -> Result<()> {
        let mut previous: Option<(TimerId, Target)> = None;
        for _ in 0..count {
            let mut bytes = self.input.take(TIMER_SIZE)?;
            let head = self.head(&mut bytes, Handle::TIMERS)?;
            let record = TimerRecord::read(&mut &bytes[IdRecord::SIZE..]);
            let selector = self.selector(&head, record.selector)?;
            let (counts, phase) = (decode(COUNTS, record.counts)?, decode(PHASES, record.phase)?);
            let has_counts = (1..=record.calls).contains(&record.calls_left)
                && (record.calls != ENDLESS || record.calls_left == ENDLESS)
                && (record.missed <= CCSCHED_MAX_CALLS_PER_TICK
                    || record.missed == Policy::RESTART.0);
            require_intact(has_counts, BAD_ENTRY)?;
            let at = Vacancy::make(&mut self.new.registry.timers, head.handle)?;

            let (spec, selector, is_complete) = head.bind(&mut bytes, selector, hook, self.pending);
            let record = TimerRecord::read(&mut bytes);
            let timer = Timer {
                call: spec.call,
                deadline: record.deadline,
                last: record.last,
                interval: record.interval,
                delay: record.delay,
                links: Links::NONE,
                calls: record.calls,
                left: Left::Here(Unaligned(record.calls_left)),
                policy: Policy(record.missed),
                clock: head.clock,
                counts,
                phase,
                place: Place::Nowhere,
            };
            let id =
                self.new.registry.put_timer(at, (&spec, selector), head.kind, head.flags, timer)?;
            is_complete?;
            if let Some((newer, _)) = previous.filter(|&(_, target)| Some(target) == spec.target) {
                self.new.registry.put_behind(id, newer)?;
            }
            previous = spec.target.map(|target| (id, target));
        }
        Ok(())
    }

    /// Reads a timer's selector, as far as it is stored, and checks that it suits the entry.
    #[inline(always)]
    fn selector(&mut self, head: &Head, code: u8) -> Result<Option<Selector<'a>>> {
        if code == NO_SELECTOR {
            return require_intact(head.kind == Kind::Timer, BAD_ENTRY).map(|()| None);
        }
        let kind = decode(SELECTORS, code)?;
        let selector = Selector {
            kind,
            bytes: if format::is_stored(kind) { self.input.text()? } else { &[] },
        };
        let is_sound = match kind {
            SelectorKind::Script => {
                head.kind == Kind::Script && !head.has_target && selector.script_id() != 0
            }
            _ => head.kind == Kind::Timer && head.has_target,
        };
        require_intact(is_sound, BAD_ENTRY).map(|()| Some(selector))
    }

    #[inline(always)]
    fn head(&self, bytes: &mut &[u8], table: u32) -> Result<Head> {
        let EntryRecord { serial, index, clock, kind, flags } = EntryRecord::read(bytes);
        let has_target = flags & HAS_TARGET != 0;
        let flags = Flags::from_bits_retain((flags & !HAS_TARGET).into());
        let allowed = if has_target { PAUSES } else { Flags::PAUSED };
        require_intact(serial < self.next_serial && allowed.contains(flags), BAD_ENTRY)?;
        let clock = self.new.clocks.at_place(clock).ok_or(Error::Damaged(BAD_ENTRY))?;
        Ok(Head {
            handle: Handle { serial, index, table },
            kind: decode(KINDS, kind)?,
            flags,
            has_target,
            clock,
        })
    }
}

/// What every entry begins with, once it has been checked.
#[derive(Clone, Copy)]
struct Head {
    handle: Handle,
    kind: Kind,
    flags: Flags,
    has_target: bool,
    clock: ClockId,
}

impl Head {
    /// Reads the entry's ids, and asks the hook for its pointers. Even if those are not complete,
    /// the caller must keep the context, whose destructor has been promised.
    #[inline(always)]
    fn bind<'h>(
        self,
        bytes: &mut &[u8],
        selector: Option<Selector<'h>>,
        hook: &'h mut impl FromIds,
        pending: &mut Pending,
    ) -> (EntrySpec<'h>, Option<Selector<'h>>, Result<()>) {
        let (Self { handle, kind, .. }, IdRecord { target, callback, context }) =
            (self, IdRecord::read(bytes));
        let (pointers, ids) =
            (Bound { selector, ..Bound::default() }, Ids { target, callback, context });
        let (bound, is_known) = hook.pointers_for(&Binding { handle, kind, pointers, ids });
        let target = bound.target.filter(|_| self.has_target);
        let mut spec = EntrySpec::plain(target, bound.callback.unwrap_or(Call::VACANT.function));
        if !bound.context.is_null() {
            (spec.call.object, spec.has_context) = (bound.context, true);
        }
        spec.destroy = bound.destroy;
        pending.promise_destructor(spec.destroy);
        let has_callback = bound.callback.is_some() || kind == Kind::Owner;
        let is_complete = is_known && has_callback && target.is_some() == self.has_target;
        (spec, bound.selector, if is_complete { Ok(()) } else { Err(Error::UnknownId) })
    }
}
