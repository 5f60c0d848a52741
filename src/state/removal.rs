//! Removing entries. Every kind of removal ends in `remove`, which cannot fail.

use super::{Core, Entry, Flags, Kind, Remains, Running};
use crate::host::{Pointer, Target};
use crate::store::{Id, NONE};
use std::ptr;

impl Entry {
    /// What its destructor gets, given what its callback gets.
    pub(super) fn context(&self, object: Pointer) -> Pointer {
        if self.flags.any(Flags::HAS_CONTEXT) { object } else { ptr::null_mut() }
    }
}

impl Core {
    /// Removes an entry at once, and queues its destructor and any release.
    pub fn remove(&mut self, id: Id) {
        let entry = self.entries[id];
        self.capacity.untidy = true;
        let running = self.is_running(id);
        if running {
            self.running =
                Running::Gone(self.entries.handle(id), self.targets.pointer(entry.target));
        }
        let object = match entry.kind {
            Kind::Update | Kind::FixedUpdate => self.take_update(id),
            Kind::Timer | Kind::Script => self.take_timer(id, &entry),
            Kind::Owner | Kind::Post => ptr::null_mut(),
        };
        if entry.flags.any(Flags::NAMED) {
            self.forget_name(id);
        }
        let release = if entry.target == NONE { None } else { self.leave_target(id, &entry) };
        if entry.destroy.is_none() && release.is_none() {
            return self.entries.free(id);
        }
        let context = entry.context(object);
        self.entries.bury(id, Remains { destroy: entry.destroy, context, release, next: NONE });
        self.chores.queue(id, running, &mut self.entries);
    }

    /// Returns the target if this ends a hold on it.
    #[inline(always)]
    fn leave_target(&mut self, id: Id, entry: &Entry) -> Option<Target> {
        let (native, record) = (self.is_native(), &mut self.targets[entry.target]);
        let held = self.rules.holds.then(|| record.pointer());
        if entry.next != id {
            self.unlink(entry.target, id, entry.prev, entry.next);
            let ends = !native
                && (entry.is_update() || entry.is_timer() && self.end_group_if_empty(entry.target));
            return held.filter(|_| ends);
        }
        if self.cocos.is_visiting(entry.target) {
            record.first = NONE;
            return held.filter(|_| entry.is_update());
        }
        self.drop_target(entry.target);
        held.filter(|_| native || entry.kind != Kind::Owner)
    }

    /// Unschedules an entry as its profile does, which may be to cancel it for now.
    pub fn unschedule(&mut self, id: Id) {
        match self.entries[id].kind {
            Kind::Update if self.is_cocos2() && self.walking => self.cancel_update(id),
            Kind::Script if !self.is_native() => self.cancel_script(id),
            _ => self.remove(id),
        }
    }

    #[inline(always)]
    pub fn clear_target(&mut self, target: Target) {
        if let Some(target) = self.targets.find(target) {
            self.clear_record(target);
        }
    }

    #[inline(always)]
    pub fn clear_record(&mut self, target: Id) {
        let first = self.targets[target].first;
        match self.entries.get(first) {
            Some(only) if only.next == first && !self.walking => self.remove(first),
            _ => self.clear_each(target),
        }
    }

    fn clear_each(&mut self, target: Id) {
        let cursor = self.cursor_before_clearing(target);
        while let Some(timer) = self.newest_timer(target) {
            self.remove(timer);
        }
        self.restore_cursor(cursor);
        let mut next = self.first_entry(target);
        while let Some(id) = next {
            next = self.sibling_after(id);
            self.unschedule(id);
        }
    }

    /// Removes every entry that `hit` picks. It scans all, so it is for calls that mean all.
    pub fn remove_where(&mut self, hit: impl Fn(&Self, &Entry) -> bool) {
        for id in 0..self.entries.end() {
            if self.entries.get(id).is_some_and(|entry| hit(self, entry)) {
                self.remove(id);
            }
        }
    }

    /// Whether the target, which may be `NONE`, has a live update below `priority`.
    pub fn is_spared(&self, target: Id, priority: i32) -> bool {
        self.updates_of(target)
            .map(|id| &self.entries[id])
            .any(|update| update.priority() < priority && !update.flags.any(Flags::CANCELLED))
    }
}
