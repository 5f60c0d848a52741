//! Pauses, resumes and removals left by threads that found the lock taken.
//!
//! Whoever has the lock applies them as each call begins, and before each callback. So no call can
//! tell that a request was late.

use super::platform::{AtomicU8, Condvar, Instant, Mutex};
use crate::host::Target;
use crate::spec::{Pausable, Selector, SelectorKind};
use crate::store::{self, Heap, Vec};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// Requests that can wait without an allocation.
const BUILT_IN: usize = 64;
/// Past this many, a thread waits its turn instead.
const MOST: usize = 1 << 20;

/// The ticking thread tests the flag without a fence, so it may miss one that has just been raised.
/// No processor keeps a store to itself for anything like this long.
pub const GRACE: Duration = Duration::from_micros(200);

#[derive(Clone, Copy)]
pub enum Removal<'a> {
    Update(Target),
    Timer(Target, Selector<'a>),
    Script(u32),
    Target(Target),
    From(i32),
}

#[derive(Clone, Copy)]
pub enum Request<'a> {
    SetPaused(Pausable, bool),
    Remove(Removal<'a>),
}

/// A request as it waits. A selector's bytes are kept apart, so that all requests are small.
#[derive(Clone, Copy)]
enum Stored {
    SetPaused(Pausable, bool),
    Update(Target),
    Timer(Target, SelectorKind, u32),
    Script(u32),
    Target(Target),
    From(i32),
}

struct Queue {
    first: [Stored; BUILT_IN],
    rest: Vec<Stored>,
    len: usize,
    /// The selectors of the requests, one after another.
    bytes: Vec<u8>,
    /// How many requests, and how many of those bytes, have been dealt with.
    applied: (usize, usize),
    /// When the flag was raised, if a thread that waits has asked.
    raised: Option<Instant>,
    /// How often the queue has been emptied, and in which target's callback that last happened.
    rounds: u64,
    applied_in: usize,
}

/// What a thread that waits for its removal knows of it.
pub enum Progress {
    /// It has been applied, from inside the callback of the target with this address, if not 0.
    Applied(usize),
    /// It will be applied before another callback begins, unless one is beginning just now.
    Visible,
    Unknown,
}

pub struct Requests {
    /// Raised while there are requests, and for good once the scheduler is destroyed. Only changed
    /// under the queue's lock.
    flag: AtomicU8,
    queue: Mutex<Queue>,
    applied: Condvar,
}

impl Queue {
    fn push(&mut self, request: Request) -> Option<()> {
        let (stored, bytes) = match request {
            Request::SetPaused(what, paused) => (Stored::SetPaused(what, paused), &[][..]),
            Request::Remove(Removal::Update(target)) => (Stored::Update(target), &[][..]),
            Request::Remove(Removal::Script(id)) => (Stored::Script(id), &[][..]),
            Request::Remove(Removal::Target(target)) => (Stored::Target(target), &[][..]),
            Request::Remove(Removal::From(priority)) => (Stored::From(priority), &[][..]),
            Request::Remove(Removal::Timer(target, Selector { kind, bytes })) => {
                (Stored::Timer(target, kind, bytes.len() as u32), bytes)
            }
        };
        store::reserve(&mut self.bytes, bytes.len()).ok()?;
        if let Some(place) = self.first.get_mut(self.len) {
            *place = stored;
        } else {
            (self.rest.len() < MOST && store::reserve(&mut self.rest, 1).is_ok()).then_some(())?;
            self.rest.push(stored);
        }
        self.bytes.extend_from_slice(bytes);
        self.len += 1;
        Some(())
    }

    fn pop(&mut self) -> Option<Request<'_>> {
        let (place, start) = Some(self.applied).filter(|&(place, _)| place < self.len)?;
        self.applied.0 += 1;
        Some(Request::Remove(
            match *self.first.get(place).unwrap_or_else(|| &self.rest[place - BUILT_IN]) {
                Stored::SetPaused(what, paused) => return Some(Request::SetPaused(what, paused)),
                Stored::Update(target) => Removal::Update(target),
                Stored::Script(id) => Removal::Script(id),
                Stored::Target(target) => Removal::Target(target),
                Stored::From(priority) => Removal::From(priority),
                Stored::Timer(target, kind, len) => {
                    self.applied.1 += len as usize;
                    Removal::Timer(
                        target,
                        Selector { kind, bytes: &self.bytes[start..self.applied.1] },
                    )
                }
            },
        ))
    }
}

impl Requests {
    pub fn new(heap: Heap) -> Self {
        let queue = Queue {
            first: [Stored::From(0); BUILT_IN],
            rest: Vec::new_in(heap),
            len: 0,
            bytes: Vec::new_in(heap),
            applied: (0, 0),
            raised: None,
            rounds: 0,
            applied_in: 0,
        };
        Self { flag: AtomicU8::new(0), queue: Mutex::new(queue), applied: Condvar::default() }
    }

    #[inline]
    pub fn is_raised(&self) -> bool {
        self.flag() != 0
    }

    #[inline]
    pub fn flag(&self) -> u8 {
        self.flag.load(Relaxed)
    }

    /// Raises the flag without a request. It stays up until `apply` is next called.
    pub fn raise(&self) {
        let _queue = self.queue.lock();
        self.flag.store(1, Relaxed);
    }

    /// Returns a ticket for `progress`, or `None` if there is no room.
    pub fn push(&self, request: Request) -> Option<u64> {
        let mut queue = self.queue.lock();
        queue.push(request)?;
        self.flag.store(1, Relaxed);
        Some(queue.rounds)
    }

    /// Hands the requests in order to `apply`, which must run no host code, until it returns a value
    /// or none is left. `running` is the address of the target whose callback is running, or 0.
    pub fn apply<T>(
        &self,
        running: usize,
        mut apply: impl FnMut(Request) -> Option<T>,
    ) -> Option<T> {
        let queue = &mut *self.queue.lock();
        while let Some(request) = queue.pop() {
            if let Some(result) = apply(request) {
                return Some(result);
            }
        }
        let heap = *queue.rest.allocator();
        (queue.len, queue.applied, queue.raised) = (0, (0, 0), None);
        (queue.rest, queue.bytes) = (Vec::new_in(heap), Vec::new_in(heap));
        (queue.rounds, queue.applied_in) = (queue.rounds + 1, running);
        self.flag.store(0, Relaxed);
        self.applied.notify_all();
        None
    }

    /// Says how far a request has come, after sleeping for `pause` or until requests are applied.
    /// It keeps the flag raised, so that the end of a running callback wakes it.
    pub fn progress(&self, ticket: u64, pause: Duration) -> Progress {
        let mut queue = self.queue.lock();
        self.flag.store(1, Relaxed);
        let raised = *queue.raised.get_or_insert_with(Instant::now);
        #[cfg(not(loom))]
        if !pause.is_zero() {
            self.applied.wait_for(&mut queue, pause);
        }
        let progress = if queue.rounds > ticket {
            Progress::Applied(queue.applied_in)
        } else if raised.elapsed() >= GRACE {
            Progress::Visible
        } else {
            Progress::Unknown
        };
        #[cfg(loom)]
        if !pause.is_zero() {
            drop(queue);
            loom::thread::yield_now();
        }
        progress
    }
}
