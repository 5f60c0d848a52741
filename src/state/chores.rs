//! What is owed to the host: retains, context destructors and releases.

use super::Entries;
use crate::host::{ContextFn, Pointer, Target};
use crate::store::{Id, NONE};

/// What a removed entry leaves behind, in its own slot.
pub struct Remains {
    pub destroy: Option<ContextFn>,
    pub context: Pointer,
    pub release: Option<Target>,
    pub next: Id,
}

pub enum Chore {
    Destroy(ContextFn, Pointer),
    Release(Target),
}

/// A queue of remains.
struct Line {
    head: Id,
    tail: Id,
}

impl Line {
    const EMPTY: Self = Self { head: NONE, tail: NONE };

    fn take(&mut self) -> Self {
        std::mem::replace(self, Self::EMPTY)
    }

    fn append(&mut self, other: Self, entries: &mut Entries) {
        if other.head == NONE {
            return;
        }
        match self.tail {
            NONE => self.head = other.head,
            tail => entries.remains(tail).next = other.head,
        }
        self.tail = other.tail;
    }

    /// The remains must be in no line, and have no `next`.
    #[inline(always)]
    fn push(&mut self, id: Id, entries: &mut Entries) {
        self.append(Self { head: id, tail: id }, entries);
    }

    #[inline(always)]
    fn pop(&mut self, entries: &mut Entries) {
        self.head = entries.remains(self.head).next;
        if self.head == NONE {
            self.tail = NONE;
        }
    }
}

/// The chores that one call has taken to do.
pub struct Batch {
    line: Line,
    release: Option<Target>,
}

pub struct Chores {
    /// Set by whatever gives the driver something to do, warnings included.
    pub pending: bool,
    /// One call retains at most once.
    pub retain: Option<Target>,
    /// The hold of a group that was empty when the walk left it, which has no entry to carry it.
    release: Option<Target>,
    due: Line,
    /// Contexts of the running entry.
    after_call: Line,
    /// Native targets let go during a tick.
    after_tick: Line,
}

impl Chores {
    pub const fn new() -> Self {
        Self {
            pending: false,
            retain: None,
            release: None,
            due: Line::EMPTY,
            after_call: Line::EMPTY,
            after_tick: Line::EMPTY,
        }
    }

    /// Whether there is a chore now, or will be when the running call ends.
    #[inline(always)]
    pub fn any_owed(&self) -> bool {
        self.pending | (self.after_call.head != NONE)
    }

    #[inline]
    pub fn retain(&mut self, target: Target) {
        debug_assert!(self.retain.is_none());
        (self.retain, self.pending) = (Some(target), true);
    }

    pub fn release(&mut self, target: Target) {
        debug_assert!(self.release.is_none());
        (self.release, self.pending) = (Some(target), true);
    }

    /// Queues the remains in slot `id`.
    #[inline(always)]
    pub fn queue(&mut self, id: Id, running: bool, entries: &mut Entries) {
        if running { &mut self.after_call } else { &mut self.due }.push(id, entries);
        self.pending |= !running;
    }

    #[inline]
    pub fn call_ended(&mut self, entries: &mut Entries) {
        if self.after_call.head != NONE {
            self.due.append(self.after_call.take(), entries);
            self.pending = true;
        }
    }

    #[inline]
    pub fn tick_ended(&mut self, entries: &mut Entries) {
        if self.after_tick.head != NONE {
            self.due.append(self.after_tick.take(), entries);
            self.pending = true;
        }
    }

    /// Whether there is anything for `take_due`.
    #[inline(always)]
    pub fn any_due(&self) -> bool {
        self.due.head != NONE || self.release.is_some()
    }

    /// Takes the chore that is due if there is just one, which needs no batch.
    #[inline(always)]
    pub fn take_only(&mut self, delay_releases: bool, entries: &mut Entries) -> Option<Chore> {
        let id = self.due.head;
        if id == NONE || id != self.due.tail || self.release.is_some() || self.retain.is_some() {
            return None;
        }
        let chore = match *entries.remains(id) {
            Remains { destroy: Some(destroy), context, release: None, .. } => {
                Chore::Destroy(destroy, context)
            }
            Remains { destroy: None, release: Some(target), .. } if !delay_releases => {
                Chore::Release(target)
            }
            _ => return None,
        };
        self.due = Line::EMPTY;
        entries.free(id);
        Some(chore)
    }

    /// Takes what is due, so that calls made by one destructor do not run the others.
    pub fn take_due(&mut self) -> Batch {
        Batch { line: self.due.take(), release: self.release.take() }
    }

    /// Gives back what an exception left undone.
    pub fn put_back(&mut self, rest: &mut Batch, entries: &mut Entries) {
        rest.line.append(self.due.take(), entries);
        (self.due, self.pending) = (rest.line.take(), true);
        self.release = self.release.or(rest.release.take());
    }

    /// The next thing to do from a batch. If `delay_releases`, those wait for the tick's end.
    #[inline]
    pub fn next(
        &mut self,
        Batch { line, release }: &mut Batch,
        delay_releases: bool,
        entries: &mut Entries,
    ) -> Option<Chore> {
        while line.head != NONE {
            let id = line.head;
            let remains = entries.remains(id);
            let chore = match remains.destroy.take() {
                Some(destroy) => Some(Chore::Destroy(destroy, remains.context)),
                None => remains.release.take_if(|_| !delay_releases).map(Chore::Release),
            };
            if remains.release.is_none() {
                line.pop(entries);
                entries.free(id);
            } else if chore.is_none() {
                line.pop(entries);
                entries.remains(id).next = NONE;
                self.after_tick.push(id, entries);
            }
            if chore.is_some() {
                return chore;
            }
        }
        release.take().map(Chore::Release)
    }
}
