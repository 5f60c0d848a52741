//! The hooks that are yet to run: a retain, a warning, destructors and releases.
//!
//! Removing an entry must need no memory, so the queue always has room for every destructor and
//! release that has been promised.

use super::Description;
use crate::error::Result;
use crate::hint::seldom;
use crate::host::{ContextFn, Pointer, Target};
use crate::store::{self, Heap, Vec};
use crate::traps::Trap;
use std::ops::Range;

#[derive(Clone, Copy)]
pub enum Hook {
    Destroy(ContextFn, Pointer),
    Release(Target),
    /// Only a restore queues these, since it alone retains many targets.
    Retain(Target),
}

/// Which traps the host hears of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Warnings {
    /// It has no log hook.
    None,
    Serious,
    All,
}

pub struct Pending {
    /// False only if there is nothing to run.
    any: bool,
    /// Whether the host gave retain and release hooks.
    holds: bool,
    pub warnings: Warnings,
    /// One call retains at most one target, and one step warns at most once.
    retain: Option<Target>,
    warning: Option<(Trap, Description)>,
    /// The first `taken` of these belong to the calls further up the stack that are running them.
    queue: Vec<Hook>,
    taken: usize,
    /// The destructors and releases that are not in the queue yet.
    promised: usize,
    /// The hooks that calls on other threads have set aside. They count as promised.
    aside: Vec<Hook>,
    /// The targets that are released when the outermost tick ends.
    after_tick: Vec<Target>,
    /// The ticks in progress: more than one only by way of posts.
    ticks: u32,
    /// The retains of a restore that have yet to return. Releases wait for these as for a tick, so
    /// that a retain hook cannot have a target released before it has been retained.
    retains_owed: usize,
}

impl Pending {
    pub fn new(heap: Heap, holds: bool, logs: bool) -> Self {
        Self {
            any: false,
            holds,
            warnings: if logs { Warnings::Serious } else { Warnings::None },
            retain: None,
            warning: None,
            queue: Vec::new_in(heap),
            taken: 0,
            promised: 0,
            aside: Vec::new_in(heap),
            after_tick: Vec::new_in(heap),
            ticks: 0,
            retains_owed: 0,
        }
    }

    pub fn any(&self) -> bool {
        self.any
    }

    pub fn holds(&self) -> bool {
        self.holds
    }

    /// Makes room for the hooks that one more entry may bring.
    #[inline(always)]
    pub(super) fn reserve_for(&mut self, has_destructor: bool) -> Result<()> {
        let hooks = self.promised + 2;
        let has_room = || {
            self.queue.len() + hooks <= self.queue.capacity()
                && (!self.holds || hooks <= self.after_tick.capacity())
        };
        if (has_destructor || self.holds) && !has_room() { self.reserve(hooks) } else { Ok(()) }
    }

    /// Makes room for so many hooks that are not in the queue yet.
    #[cold]
    fn reserve(&mut self, hooks: usize) -> Result<()> {
        store::reserve(&mut self.queue, hooks)?;
        let delayed = hooks.saturating_sub(self.after_tick.len());
        if self.holds { store::reserve(&mut self.after_tick, delayed) } else { Ok(()) }
    }

    /// The hooks that so many entries may bring.
    fn hooks_for(&self, entries: usize) -> usize {
        if entries == 0 { 0 } else { entries * (1 + usize::from(self.holds)) + 2 }
    }

    pub(super) fn reserve_total(&mut self, entries: usize) -> Result<()> {
        self.reserve(self.hooks_for(entries))
    }

    /// Whether any entry may have a destructor.
    pub fn has_promises(&self) -> bool {
        self.promised > 0
    }

    /// Makes room for restoring so many entries, with a destructor, a retain and a release each.
    pub fn reserve_restore(&mut self, entries: usize) -> Result<()> {
        self.reserve(self.promised + entries * (1 + 2 * usize::from(self.holds)))
    }

    pub(super) fn retain_all(&mut self, targets: impl Iterator<Item = Target>) {
        for target in self.holds.then_some(targets).into_iter().flatten() {
            self.promised += 2;
            self.push(Some(Hook::Retain(target)));
        }
    }

    /// Ends a restore that has queued so many retains. These releases come after those in the queue,
    /// so only later ones need to wait.
    pub(super) fn release_all(&mut self, targets: impl Iterator<Item = Target>, retains: usize) {
        if self.holds {
            targets.for_each(|target| self.release_after_tick(Some(target)));
            self.retains_owed += retains;
        }
    }

    pub(super) fn trim(&mut self, entries: usize) {
        let keep = self.queue.len() + self.promised.max(self.hooks_for(entries));
        store::trim(&mut self.queue, keep);
        store::trim(&mut self.after_tick, keep);
    }

    pub fn promise_destructor(&mut self, destroy: Option<ContextFn>) {
        self.promised += usize::from(destroy.is_some());
    }

    /// Queues a hook that has been promised.
    #[inline]
    pub fn push(&mut self, hook: Option<Hook>) {
        if let Some(hook) = hook {
            debug_assert!(self.queue.len() < self.queue.capacity(), "room was promised");
            self.queue.push(hook);
            self.promised -= 1;
            self.any = true;
        }
    }

    /// Has the host retain the target of an entry that has just been added, if it holds targets.
    pub fn retain(&mut self, target: Option<Target>) {
        if self.holds && target.is_some() {
            debug_assert!(self.retain.is_none());
            (self.retain, self.any) = (target, true);
            self.promised += 1;
        }
    }

    #[inline]
    pub fn release(&mut self, target: Option<Target>) {
        if self.holds {
            self.push(target.map(Hook::Release));
        }
    }

    /// As `release`, but during a tick it waits for the end of the outermost one.
    pub fn release_after_tick(&mut self, target: Option<Target>) {
        if self.holds && self.delays_releases() {
            self.after_tick.extend(target);
        } else {
            self.release(target);
        }
    }

    pub fn ticks(&self) -> u32 {
        self.ticks
    }

    pub fn begin_tick(&mut self) {
        self.ticks += 1;
    }

    pub fn end_tick(&mut self) {
        self.ticks -= 1;
        self.queue_delayed_releases();
    }

    /// One of a restore's retains has returned.
    pub fn end_retain(&mut self) {
        self.retains_owed -= 1;
        self.queue_delayed_releases();
    }

    fn delays_releases(&self) -> bool {
        self.ticks > 0 || self.retains_owed > 0
    }

    fn queue_delayed_releases(&mut self) {
        if seldom(!self.after_tick.is_empty()) && !self.delays_releases() {
            self.queue_all_delayed();
        }
    }

    #[cold]
    fn queue_all_delayed(&mut self) {
        self.promised -= self.after_tick.len();
        self.queue.extend(self.after_tick.drain(..).map(Hook::Release));
        self.any = true;
    }

    pub fn wants(&self, trap: Trap) -> bool {
        self.warnings == Warnings::All || self.warnings == Warnings::Serious && trap.is_serious()
    }

    pub(super) fn warn(&mut self, trap: Trap, about: Description) {
        (self.warning, self.any) = (Some((trap, about)), true);
    }

    /// Keeps the queued hooks from whichever call comes next, until `queue_aside`. Without the memory
    /// for that they stay queued. Returns whether any were moved.
    pub fn set_aside(&mut self) -> bool {
        let count = self.queue.len() - self.taken;
        let moves = count > 0 && store::reserve(&mut self.aside, count).is_ok();
        if moves {
            self.aside.extend(self.queue.drain(self.taken..));
            self.promised += count;
        }
        moves
    }

    pub fn any_aside(&self) -> bool {
        !self.aside.is_empty()
    }

    pub fn queue_aside(&mut self) {
        let empty = Vec::new_in(*self.aside.allocator());
        std::mem::replace(&mut self.aside, empty)
            .into_iter()
            .for_each(|hook| self.push(Some(hook)));
    }

    pub fn take_retain(&mut self) -> Option<Target> {
        self.retain.take()
    }

    pub fn has_warning(&self) -> bool {
        self.warning.is_some()
    }

    pub fn take_warning(&mut self) -> Option<(Trap, Description)> {
        self.warning.take()
    }

    /// Takes the hook that is owed, if it is the only one and not the retain of a restore.
    pub fn take_lone(&mut self) -> Option<Hook> {
        let hook = match (self.queue.len() - self.taken, self.retain) {
            _ if self.has_warning() || self.retains_owed > 0 => return None,
            (0, Some(_)) => self.retain.take().map(Hook::Retain),
            (1, None) => self.queue.pop(),
            _ => return None,
        };
        self.any = false;
        hook
    }

    /// Takes the queued hooks as a batch, so that a call made by one of them runs only its own.
    /// Returns their places in the queue.
    pub fn take_batch(&mut self) -> Range<usize> {
        self.any = false;
        std::mem::replace(&mut self.taken, self.queue.len())..self.taken
    }

    pub fn hook(&self, place: usize) -> Hook {
        self.queue[place]
    }

    /// Ends a batch, of which the hooks in `done` have run. Any others are pending again.
    pub fn end_batch(&mut self, done: Range<usize>) {
        self.taken = done.start;
        if done.end == self.queue.len() {
            self.queue.truncate(done.start);
        } else {
            self.queue.drain(done);
            self.any = true;
        }
        self.any |= self.has_warning();
    }
}
