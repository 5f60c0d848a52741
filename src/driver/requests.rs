//! Pauses and resumes left by threads that found the scheduler busy.

use super::sync::{AtomicBool, Mutex, fence};
use super::turn::Turn;
use crate::state::Pausable;
use crate::store::{Array, Heap};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

/// Requests that can wait without an allocation.
const BUILT_IN: usize = 64;
/// Past this many, a thread waits its turn instead.
const MOST: usize = 1 << 20;

type Request = (Pausable, bool);

struct Queue {
    first: [Request; BUILT_IN],
    len: usize,
    rest: Array<Request>,
}

pub struct Requests {
    /// Changed only under the lock. A thread that is ordered after a request sees it set.
    pending: AtomicBool,
    /// The one flag that a fast run tests: raised by a request, and by a callback that calls in.
    attention: AtomicBool,
    queue: Mutex<Queue>,
}

impl Requests {
    pub fn new(heap: Heap) -> Self {
        let queue = Queue {
            first: [(Pausable::Clock(0), false); BUILT_IN],
            len: 0,
            rest: Array::new(heap),
        };
        Self {
            pending: AtomicBool::new(false),
            attention: AtomicBool::new(false),
            queue: Mutex::new(queue),
        }
    }

    #[inline(always)]
    pub fn are_pending(&self) -> bool {
        self.pending.load(Relaxed)
    }

    #[inline(always)]
    pub fn needs_attention(&self) -> bool {
        self.attention.load(Relaxed)
    }

    #[inline(always)]
    pub fn raise_attention(&self) {
        self.attention.store(true, Relaxed);
    }

    /// Lowers the flag unless a request is waiting. This fence pairs with that in `push`: either
    /// this sees the request, or the flag is raised after it is lowered.
    #[inline(always)]
    pub fn reset_attention(&self) {
        if self.needs_attention() {
            self.attention.store(false, Relaxed);
            fence(SeqCst);
            if self.are_pending() {
                self.raise_attention();
            }
        }
    }

    /// Returns false if there is no room.
    pub fn push(&self, what: Pausable, paused: bool) -> bool {
        let queue = &mut *self.queue.lock();
        if let Some(place) = queue.first.get_mut(queue.len) {
            *place = (what, paused);
            queue.len += 1;
        } else if queue.rest.len() < MOST && queue.rest.reserve(1).is_ok() {
            queue.rest.push((what, paused));
        } else {
            return false;
        }
        self.pending.store(true, Relaxed);
        fence(SeqCst);
        self.raise_attention();
        true
    }
}

impl Turn {
    /// Every turn starts with this, so no call can tell that a request was late.
    #[inline(always)]
    pub fn apply_requests(&mut self) {
        if self.shared().requests.are_pending() {
            self.aside(Self::drain_requests);
        }
    }

    #[cold]
    fn drain_requests(&mut self) {
        let (shared, core) = self.parts();
        let queue = &mut *shared.requests.queue.lock();
        for &(what, paused) in queue.first[..queue.len].iter().chain(queue.rest.iter()) {
            // Nobody is left to hear that a handle was stale, and that is harmless.
            let _ = core.set_paused(what, paused);
        }
        (queue.len, queue.rest) = (0, Array::new(shared.heap));
        shared.requests.pending.store(false, Relaxed);
    }
}
