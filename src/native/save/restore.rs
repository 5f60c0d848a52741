//! Restoring: building a second `Native` from the records, and putting it in place.

use super::binding::{Binding, BindingHook, Bound, Verdict};
use super::format::{Header, Reader};
use super::read::{BAD_ENTRY, SavedEntry};
use crate::error::{Error, Result, require_intact};
use crate::handle::Kind;
use crate::host::Call;
use crate::native::state::Native;
use crate::native::time::NEVER;
use crate::native::timer::{Timer, TimerId};
use crate::native::updates::Update;
use crate::registry::{Hook, Pending, Restored};
use crate::spec::EntrySpec;
use crate::store::{self, Slot};
use crate::text::Line;
use crate::unwind::on_unwind;

struct Restoring<'a> {
    /// What is being built.
    new: &'a mut Native,
    /// The scheduler's own, which takes the destructors of the contexts that are not kept.
    pending: &'a mut Pending,
    /// The destructor of a context that the hook has given, and that no entry has yet.
    loose: Option<Hook>,
    /// The timer that was restored last.
    previous: Option<TimerId>,
    subject: &'a mut Line,
}

impl Native {
    /// Replaces all clocks and entries, and returns the cap on `dt`. An entry that is refused is
    /// added to `subject`. It must be between ticks.
    pub fn restore(
        &mut self,
        bytes: &[u8],
        hook: &mut impl BindingHook,
        subject: &mut Line,
    ) -> Result<f64> {
        let mut input = Reader::open(bytes)?;
        let header = input.header()?;
        let entries = header.updates + header.timers;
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
        let pending = &mut self.registry.pending;
        let mut restoring = Restoring { new, pending, loose: None, previous: None, subject };
        on_unwind(&mut restoring, |it| it.all(input, &header, hook), Restoring::give_up)
            .inspect_err(|_| restoring.give_up())?;
        self.swap_with_spare(&header);
        Ok(header.max_dt)
    }

    /// Puts what has been built in place, and queues the retains, destructors and releases.
    fn swap_with_spare(&mut self, header: &Header) {
        let Some(mut old) = self.spare.take() else { return };
        std::mem::swap(self, &mut old);
        let (next_serial, next_script_id) = (header.next_serial, header.next_script_id);
        self.registry.succeed(&mut old.registry, next_serial, next_script_id);
        if !self.registry.tag().is_repeatable() {
            self.clocks.succeed(&old.clocks);
        }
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
            pending.push(entry.destructor(self.updates.get(entry).call.object));
        }
        let timers = self.registry.timers.iter();
        timers.for_each(|(_, entry)| pending.push(entry.destructor(entry.data.own.call.object)));
    }

    /// Forgets all clocks and entries without a word to the host, and keeps their memory.
    fn empty(&mut self) {
        self.registry.clear();
        self.updates.plain.clear();
        self.updates.fixed.clear();
        self.clocks.clear();
    }

    /// Checks the times of a timer that has been restored, and puts it where it belongs.
    fn queue_restored_timer(&mut self, id: TimerId) -> Result<()> {
        let timers = &mut self.registry.timers;
        let entry = &mut timers[id];
        let (flags, timer) = (entry.flags, &mut entry.data.own);
        let agenda = self.clocks.agenda(timer.clock);
        let now = agenda.now(timer.counts);
        if !flags.is_active() {
            let is_in_range = |time| (-NEVER..=NEVER).contains(&time);
            require_intact(is_in_range(timer.deadline) && is_in_range(timer.last), BAD_ENTRY)?;
            timer.resume(now);
        }
        require_intact(timer.is_sound(now), BAD_ENTRY)?;
        let timer = *timer;
        agenda.make_room(&timer, timers)?;
        agenda.add(id, &timer, flags, timers);
        self.clocks.expect(timer.clock, timer.counts, timer.deadline);
        Ok(())
    }
}

impl Restoring<'_> {
    fn give_up(&mut self) {
        self.pending.push(self.loose.take());
        self.new.give_up_contexts(self.pending);
        self.new.empty();
    }

    fn all(
        &mut self,
        mut input: Reader,
        header: &Header,
        hook: &mut impl BindingHook,
    ) -> Result<()> {
        let clocks = &mut self.new.clocks;
        clocks.begin_restore(header.next_clock_serial)?;
        for _ in 0..header.clocks {
            clocks.restore(input.clock()?)?;
        }
        clocks.end_restore()?;

        for _ in 0..header.updates {
            let (saved, update) = input.update(header, &self.new.clocks)?;
            self.entry(&saved, hook, |this, entry| this.update(entry, update))?;
        }
        for _ in 0..header.timers {
            let (saved, timer) = input.timer(header, &self.new.clocks)?;
            self.entry(&saved, hook, |this, entry| this.timer(entry, timer))?;
        }
        while let Some((id, is_target, name)) = input.trailing_name()? {
            self.new.registry.restore_name(id, is_target, name)?;
        }
        Ok(())
    }

    /// Asks the hook for an entry's pointers, and has `add` add it unless the hook drops it.
    fn entry(
        &mut self,
        saved: &SavedEntry,
        hook: &mut impl BindingHook,
        add: impl FnOnce(&mut Self, &Restored) -> Result<()>,
    ) -> Result<()> {
        let SavedEntry { handle, kind, selector, ids, name, target_name, .. } = *saved;
        let pointers = Bound { selector, ..Bound::default() };
        let binding = Binding { handle, kind, pointers, ids: Some(ids), name, target_name };
        let (bound, verdict) = hook.pointers_for(&binding);
        self.pending.promise_destructor(bound.destroy);
        self.loose = bound.destroy.map(|destroy| Hook::Destroy(destroy, bound.context));
        let result = verdict.and_then(|verdict| match verdict {
            Verdict::Keep => add(self, &joined(saved, bound)?),
            Verdict::Drop => Ok(()),
        });
        self.pending.push(self.loose.take());
        result.inspect_err(|_| binding.blame(self.subject))
    }

    fn update(&mut self, entry: &Restored, update: Update) -> Result<()> {
        if entry.kind == Kind::Owner {
            return self.new.registry.restore_update(entry, Slot::NONE).map(drop);
        }
        let Native { registry, clocks, updates, .. } = self.new;
        clocks.agenda(update.clock).members.reserve_one(update.clock)?;
        updates.make_room(entry.kind, &mut registry.updates)?;
        let id = registry.restore_update(entry, Slot::NONE)?;
        self.loose = None;
        let update = Update { call: entry.spec.call, ..update };
        updates.add(id, update, false, &mut registry.updates, clocks);
        Ok(())
    }

    fn timer(&mut self, entry: &Restored, timer: Timer) -> Result<()> {
        let timer = Timer { call: entry.spec.call, ..timer };
        let id = self.new.registry.restore_timer(entry, self.previous, timer)?;
        (self.loose, self.previous) = (None, Some(id));
        self.new.queue_restored_timer(id)
    }
}

/// Gives a saved entry the pointers that the hook has found, if they are all that it needs.
fn joined<'a>(saved: &SavedEntry<'a>, bound: Bound<'a>) -> Result<Restored<'a>> {
    let SavedEntry { handle, kind, flags, has_target, .. } = *saved;
    let (target, selector) = (bound.target.filter(|_| has_target), bound.selector);
    let require = |is_given, why| if is_given { Ok(()) } else { Err(Error::UnknownId(why)) };
    require(bound.callback.is_some() || kind == Kind::Owner, &"the hook has given it no callback")?;
    require(target.is_some() == has_target, &"the hook has given it no target")?;
    require(selector.is_some() == saved.selector.is_some(), &"the hook has given it no selector")?;

    let mut spec = EntrySpec::plain(target, bound.callback.unwrap_or(Call::VACANT.function));
    (spec.name, spec.target_name) = (saved.name, saved.target_name);
    if kind != Kind::Owner {
        spec.destroy = bound.destroy;
        if !bound.context.is_null() {
            (spec.call.object, spec.has_context) = (bound.context, true);
        }
    }
    Ok(Restored { handle, kind, flags, spec, selector })
}
