//! The lock that lets one thread at a time into a scheduler. It knows which thread has it, since
//! callbacks call back in.
//!
//! Waiters sleep until they are woken. A running thread may take the lock ahead of them, which keeps
//! a frame fast, but about twice a millisecond it goes to the longest waiter, so that none starves.
//!
//! Unsafe code: only the thread that has the lock may give it up.

#![allow(unsafe_code)]

use super::platform::{AtomicUsize, RawMutex, thread_id};
#[cfg(not(loom))]
use parking_lot::lock_api::{RawMutex as _, RawMutexTimed as _};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

const NOBODY: usize = 0;

pub struct Lock {
    mutex: RawMutex,
    owner: AtomicUsize,
}

impl Lock {
    pub fn new() -> Self {
        #[cfg(not(loom))]
        let mutex = RawMutex::INIT;
        #[cfg(loom)]
        let mutex = RawMutex::default();
        Self { mutex, owner: AtomicUsize::new(NOBODY) }
    }

    /// Only a thread itself ever stores its id, so a relaxed load cannot mislead it.
    #[inline]
    pub fn is_held_here(&self) -> bool {
        self.owner.load(Relaxed) == thread_id()
    }

    #[inline]
    pub fn try_lock(&self) -> bool {
        self.claim(self.mutex.try_lock())
    }

    pub fn try_lock_for(&self, patience: Duration) -> bool {
        self.claim(self.mutex.try_lock_for(patience))
    }

    #[inline]
    fn claim(&self, is_locked: bool) -> bool {
        if is_locked {
            self.owner.store(thread_id(), Relaxed);
        }
        is_locked
    }

    /// # Safety
    /// The caller must have the lock.
    #[inline]
    pub unsafe fn unlock(&self) {
        self.owner.store(NOBODY, Relaxed);
        // SAFETY: the caller's promise.
        unsafe { self.mutex.unlock() };
    }
}
