//! Removing entries. Every removal ends in `remove` or in the short cut `remove_lone`. Neither can fail.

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
    #[inline(never)]
    pub fn remove(&mut self, id: Id) {
        if !self.remove_lone(id) {
            self.remove_in_full(id);
        }
    }

    #[inline(never)]
    fn remove_in_full(&mut self, id: Id) {
        let entry = self.entries[id];
        self.capacity.untidy = true;
        let running = self.is_running(id);
        if running {
            self.running =
                Running::Gone(self.entries.handle(id), self.entries.target_pointer(entry.target));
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
        let (native, record) = (self.is_native(), self.entries.target_mut(entry.target));
        let held = self.rules.holds.then(|| record.pointer());
        if entry.next != id {
            self.unlink(entry.target, id, entry.prev, entry.next);
            let ends = !native
                && (entry.is_update() || entry.is_timer() && self.end_group_if_empty(entry.target));
            if entry.prev == entry.next && entry.next != entry.target {
                self.move_target(entry.target, entry.next);
            }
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
    #[inline]
    pub fn unschedule(&mut self, id: Id) {
        match self.entries[id].kind {
            Kind::Update if self.is_cocos2() && self.walking => self.cancel_update(id),
            Kind::Script if !self.is_native() => self.cancel_script(id),
            _ => self.remove(id),
        }
    }

    #[inline(never)]
    pub fn clear_target(&mut self, target: Target) {
        match self.entries.glance(target) {
            Some(None) => {}
            Some(Some(id)) => {
                if !self.remove_lone(id) {
                    self.clear_each(id);
                }
            }
            None => self.find_and_clear(target),
        }
    }

    #[inline(never)]
    fn find_and_clear(&mut self, target: Target) {
        if let Some(target) = self.entries.find_target(target) {
            self.clear_record(target);
        }
    }

    pub fn clear_record(&mut self, target: Id) {
        match self.entries.get(target) {
            Some(only) if only.next == target && !self.walking => self.remove(target),
            _ => self.clear_each(target),
        }
    }

    #[inline(never)]
    fn clear_each(&mut self, target: Id) {
        let cursor = self.cursor_before_clearing(target);
        let mut next = self.first_entry(target).filter(|&id| !self.entries[id].is_timer());
        let mut timer = self.newest_timer(target);
        while let Some(id) = timer {
            timer = self.timer_before(id);
            self.remove(id);
        }
        self.restore_cursor(cursor);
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
            .any(|id| self.priority(id) < priority && !self.entries[id].flags.any(Flags::CANCELLED))
    }
}
