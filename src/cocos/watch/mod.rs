//! Watching for the traps that show only over several calls and ticks.
//!
//! All of this runs only while warnings are on. Calls are noted before they take effect, and judged
//! once in each tick, so that the game has had the time to put things right. Whatever finds no room
//! goes without a warning.

mod pace;
mod pauses;
mod removals;
mod scripts;

use super::{Cocos, Registry};
use crate::handle::Handle;
use crate::host::{Target, pointer_to};
use crate::registry::{self, Description, Flags};
use crate::store::{self, Heap, Slot, Table, Vec, hash_bytes, hash_word, reserve_table};
use crate::traps::Trap;

type EntryId = registry::EntryId<Slot, Slot>;

/// No list or table here holds more items than this.
const MOST: usize = 1024;
/// So many entries of one target are remembered, or taken to speak for it.
const MOST_OF_TARGET: usize = 8;

/// A call that is about to take effect.
#[derive(Clone, Copy)]
pub enum Event {
    SetPaused(Target, bool),
    PauseFrom(i32),
    Clear(Target),
    /// The timer with this handle, if there is one, is restarted or unscheduled.
    Interrupt(Option<Handle>),
    ClearAll,
}

pub struct Watch {
    /// Entries with a lower serial are older than the warnings, so their past is unknown.
    first_serial: u64,
    pauses: pauses::Pauses,
    removals: removals::Removals,
    streaks: Records<pace::Streak>,
    /// The warnings that have yet to be logged, oldest first.
    findings: Vec<(Trap, Description)>,
}

/// Records found by a hash alone. If two hashes were equal, a warning would be amiss, and no more.
pub struct Records<T>(Table<(u64, T)>);

impl<T> Records<T> {
    fn new(heap: Heap) -> Self {
        Self(Table::new_in(heap))
    }

    fn get(&mut self, key: u64) -> Option<&mut T> {
        self.0.find_mut(key, |record| record.0 == key).map(|record| &mut record.1)
    }

    /// The record with this key, which is `new` if there was none and there is room.
    fn get_or(&mut self, key: u64, new: T) -> Option<&mut T> {
        let hash = |record: &(u64, T)| record.0;
        if self.get(key).is_none() && self.0.len() < MOST {
            reserve_table(&mut self.0, 1, hash).ok()?;
            store::add_to_table(&mut self.0, (key, new), hash);
        }
        self.get(key)
    }

    fn remove(&mut self, key: u64) {
        if let Ok(found) = self.0.find_entry(key, |record| record.0 == key) {
            found.remove();
        }
    }

    /// Leaves this empty, so that the records can be walked while the scheduler is changed.
    fn take(&mut self) -> Self {
        std::mem::replace(self, Self::new(*self.0.allocator()))
    }
}

fn push<T>(items: &mut Vec<T>, item: T) {
    if items.len() < MOST && store::reserve(items, 1).is_ok() {
        items.push(item);
    }
}

fn key_of_target(target: Option<Target>) -> u64 {
    hash_word(pointer_to(target).addr() as u64)
}

/// What an entry has in common with any that the game schedules in its place.
fn key_of(registry: &Registry, id: EntryId) -> u64 {
    match id {
        EntryId::Update(id) => key_of_target(registry.updates[id].target),
        EntryId::Timer(id) => match registry.selector(id) {
            Some(selector) => hash_bytes(key_of_target(registry.timers[id].target), selector.bytes),
            None => hash_word(registry.timers[id].serial()),
        },
    }
}

/// The target's timers, and its update if that is live.
fn entries_of(registry: &Registry, target: Option<Target>) -> impl Iterator<Item = EntryId> {
    let lists = registry.find(target);
    let update = registry.update_in(lists, crate::handle::Kind::Update);
    let update = update.filter(|&id| registry.updates[id].is_live());
    registry.timers_in(lists).map(EntryId::Timer).chain(update.map(EntryId::Update))
}

impl Watch {
    /// Allocates nothing.
    pub fn new(heap: Heap, first_serial: u64) -> Self {
        Self {
            first_serial,
            pauses: pauses::Pauses::new(heap),
            removals: removals::Removals::new(heap),
            streaks: Records::new(heap),
            findings: Vec::new_in(heap),
        }
    }

    fn heap(&self) -> Heap {
        *self.findings.allocator()
    }
}

impl Cocos {
    /// Forgets all that has been seen, and gives back its memory.
    pub fn reset_watch(&mut self) {
        self.cx.watch = Watch::new(self.cx.watch.heap(), self.registry().next_serial());
    }

    pub fn watch(&mut self, event: Event) {
        match event {
            Event::SetPaused(target, paused) => {
                self.cx.watch.removals.note_pause(target, paused);
                self.note_pause(target, paused);
            }
            Event::PauseFrom(least) => self.note_list(least),
            Event::Clear(target) => {
                self.cx.watch.pauses.forgotten.remove(key_of_target(Some(target)));
                self.note_clear(target);
            }
            Event::Interrupt(handle) => {
                if let Some(Ok(id)) = handle.map(|handle| self.registry().resolve(handle)) {
                    self.cx.watch.note_restart(&self.cx.registry, id, self.pauses(id));
                }
            }
            Event::ClearAll => self.judge_waiting(self.cx.watch.removals.serial_at_tick),
        }
    }

    /// Judges what has been noted. It is called when the timers are about to be visited.
    pub fn watch_tick(&mut self) {
        self.judge_pauses();
        self.judge_removals();
        self.judge_scripts();
        self.judge_streaks();
        self.judge_remainders();
    }

    pub fn take_finding(&mut self) -> Option<(Trap, Description)> {
        let findings = &mut self.cx.watch.findings;
        (!findings.is_empty()).then(|| findings.remove(0))
    }

    fn flags(&mut self, id: EntryId) -> &mut Flags {
        match id {
            EntryId::Update(id) => &mut self.cx.registry.updates[id].flags,
            EntryId::Timer(id) => &mut self.cx.registry.timers[id].flags,
        }
    }

    fn for_each_entry(&mut self, visit: &mut dyn FnMut(&mut Self, EntryId)) {
        let mut last = Handle::default();
        while let Some(handle) = self.registry().handle_after(last) {
            visit(self, self.registry().resolve(handle).expect("the entry is live"));
            last = handle;
        }
    }

    fn for_each_entry_of(&mut self, target: Target, visit: &mut dyn FnMut(&mut Self, EntryId)) {
        let mut next = entries_of(self.registry(), Some(target)).next();
        while let Some(id) = next {
            visit(self, id);
            let EntryId::Timer(timer) = id else { return };
            next = self.registry().timers[timer].next().map(EntryId::Timer).or_else(|| {
                entries_of(self.registry(), Some(target))
                    .find(|id| matches!(id, EntryId::Update(_)))
            });
        }
    }

    /// Queues a warning about the entry, unless it has had one.
    fn report(&mut self, id: EntryId, trap: Trap) {
        if !self.flags(id).contains(Flags::WARNED) {
            *self.flags(id) |= Flags::WARNED;
            let finding = (trap, self.describe(id));
            push(&mut self.cx.watch.findings, finding);
        }
    }
}
