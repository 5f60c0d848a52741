//! Removing entries, which needs no memory and cannot fail.

use super::texts::TextOf;
use super::{Flags, Hook, Lists, Registry, TimerId, UpdateId, entry};
use crate::handle::Handle;
use crate::host::{Pointer, Target};

/// An entry that was removed or replaced during its own call, and is remembered until that ends.
pub(super) struct Outlived<T> {
    handle: Handle,
    target: Option<Target>,
    /// Whether its context has been given up too, and that context's destructor.
    has_context: bool,
    destructor: Option<Hook>,
    /// A timer's record, which stays so that the rules can still read it.
    timer: Option<TimerId<T>>,
}

impl<T> Outlived<T> {
    pub fn of(handle: Handle, target: Option<Target>) -> Self {
        Self { handle, target, has_context: false, destructor: None, timer: None }
    }
}

impl<U, T> Registry<U, T> {
    /// Forgets an update's name, and queues its destructor for now or for the end of its call.
    #[inline(never)]
    pub(super) fn end_update(&mut self, id: UpdateId<U>, object: Pointer, is_running: bool) {
        let update = &self.updates[id];
        let (destructor, target) = (update.destructor(object), update.target);
        if update.flags.contains(Flags::NAMED) {
            self.texts.remove(TextOf::Update(id.number()));
        }
        if !is_running {
            return self.pending.push(destructor);
        }
        let handle = self.update_handle(id);
        let first = Outlived::of(handle, target);
        // Only the first context to go is the one that the running callback has.
        let outlived = self.outlived.get_or_insert(first);
        if std::mem::replace(&mut outlived.has_context, true) {
            self.pending.push(destructor);
        } else {
            outlived.destructor = destructor;
        }
    }

    /// Removes an update or an owner. `object` is what its callback gets. Returns whether its
    /// target is left without entries; the caller releases it.
    #[inline(always)]
    pub fn remove_update(&mut self, id: UpdateId<U>, object: Pointer, is_running: bool) -> bool {
        let (links, target) = (self.updates[id].links(), self.updates[id].target);
        self.discard_update(id, object, is_running);
        let head = entry::unlink(&mut self.updates, links);
        target
            .zip(head)
            .is_some_and(|(target, head)| self.relist(target, |lists| lists.updates = head))
    }

    /// As `remove_update`, for a timer or a script entry.
    #[inline(always)]
    pub fn remove_timer(&mut self, id: TimerId<T>, object: Pointer, is_running: bool) -> bool {
        let (links, target) = (self.timers[id].links(), self.timers[id].target);
        self.discard_timer(id, object, is_running);
        let head = entry::unlink(&mut self.timers, links);
        target
            .zip(head)
            .is_some_and(|(target, head)| self.relist(target, |lists| lists.timers = head))
    }

    /// Changes the heads of a target's lists. Returns whether the target has gone.
    #[inline(always)]
    fn relist(&mut self, target: Target, change: impl FnOnce(&mut Lists<U, T>)) -> bool {
        let is_gone = self.targets.change(target, change);
        if is_gone {
            self.texts.remove_target(target);
        }
        is_gone
    }

    /// Takes a target's timers off it, and its other entries too if `all`, with one look-up. Returns
    /// its lists as they were. The caller must discard each entry that was taken off.
    #[inline(always)]
    pub fn detach(&mut self, target: Target, all: bool) -> Lists<U, T> {
        let mut old = Lists::EMPTY;
        self.relist(target, |lists| {
            old = *lists;
            *lists = Lists { updates: lists.updates.filter(|_| !all), timers: None };
        });
        old
    }

    /// Ends an update that is in no list any more.
    #[inline(always)]
    pub fn discard_update(&mut self, id: UpdateId<U>, object: Pointer, is_running: bool) {
        let update = &self.updates[id];
        if is_running || update.flags.contains(Flags::NAMED) {
            self.end_update(id, object, is_running);
            self.updates.remove(id);
        } else {
            let destructor = update.destructor(object);
            self.updates.remove(id);
            self.pending.push(destructor);
        }
        self.usage.note_removal();
    }

    /// Ends a timer that is in no list any more. The record of a running one stays until `end_call`.
    #[inline(always)]
    pub fn discard_timer(&mut self, id: TimerId<T>, object: Pointer, is_running: bool) {
        let timer = &self.timers[id];
        if is_running || timer.flags.intersects(Flags::INDEXED | Flags::NAMED | Flags::LONG_KEY) {
            return self.discard_special_timer(id, object, is_running);
        }
        let destructor = timer.destructor(object);
        self.timers.remove(id);
        self.pending.push(destructor);
        self.usage.note_removal();
    }

    #[inline(never)]
    fn discard_special_timer(&mut self, id: TimerId<T>, object: Pointer, is_running: bool) {
        let timer = &self.timers[id];
        let (destructor, target) = (timer.destructor(object), timer.target);
        if timer.flags.contains(Flags::INDEXED) {
            self.index.remove(&mut self.timers, id);
        }
        if is_running {
            let handle = self.timer_handle(id);
            self.timers[id].flags |= Flags::REMOVED;
            self.outlived =
                Some(Outlived { handle, target, has_context: true, destructor, timer: Some(id) });
        } else {
            self.pending.push(destructor);
            self.free_timer(id);
        }
    }

    #[inline(never)]
    fn free_timer(&mut self, id: TimerId<T>) {
        if self.timers[id].flags.intersects(Flags::NAMED | Flags::LONG_KEY) {
            self.texts.remove(TextOf::Timer(id.number()));
            self.texts.remove(TextOf::Key(id.number()));
        }
        self.timers.remove(id);
        self.usage.note_removal();
    }

    /// The handle and the target of the running call, if its entry has been removed or replaced.
    #[inline]
    pub fn outlived_call(&self) -> Option<(Handle, Option<Target>)> {
        self.outlived.as_ref().map(|outlived| (outlived.handle, outlived.target))
    }

    /// The record of the running timer, if it has been removed.
    #[inline]
    pub fn outlived_timer(&self) -> Option<TimerId<T>> {
        self.outlived.as_ref()?.timer
    }

    /// The running callback has returned, so what it outlived may go.
    #[inline]
    pub fn end_call(&mut self) {
        if self.outlived.is_some() {
            self.forget_outlived();
        }
    }

    #[inline(never)]
    fn forget_outlived(&mut self) {
        if let Some(Outlived { destructor, timer, .. }) = self.outlived.take() {
            self.pending.push(destructor);
            if let Some(id) = timer {
                self.free_timer(id);
            }
        }
    }
}
