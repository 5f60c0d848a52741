//! Lets one thread at a time into a scheduler.
//!
//! Alone, a thread pays one compare-and-swap to enter and a plain store to leave. That is why
//! waiters poll: to wake them, leaving would need a second atomic exchange, and would touch the
//! gate after another thread may have entered and destroyed it.

use super::sync::{AtomicUsize, Line};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;

const NOBODY: usize = 0;

#[derive(Default)]
pub struct Gate {
    owner: AtomicUsize,
    /// While any thread waits, newcomers join the line, so that a busy ticker starves nobody.
    waiting: AtomicUsize,
    line: Line,
}

impl Gate {
    /// Only `thread` itself ever stores its id, so a relaxed load cannot mislead it.
    #[inline]
    pub fn is_held_by(&self, thread: usize) -> bool {
        self.owner.load(Relaxed) == thread
    }

    #[inline]
    fn take(&self, thread: usize) -> bool {
        self.owner.compare_exchange(NOBODY, thread, Acquire, Relaxed).is_ok()
    }

    #[inline]
    pub fn try_enter(&self, thread: usize) -> bool {
        self.owner.load(Relaxed) | self.waiting.load(Relaxed) == NOBODY && self.take(thread)
    }

    pub fn wait_to_enter(&self, thread: usize, patience: Duration) -> bool {
        self.waiting.fetch_add(1, Relaxed);
        let entered = self.line.wait(patience, || self.is_held_by(NOBODY) && self.take(thread));
        self.waiting.fetch_sub(1, Relaxed);
        entered
    }

    #[inline]
    pub fn leave(&self) {
        self.owner.store(NOBODY, Release);
    }
}
