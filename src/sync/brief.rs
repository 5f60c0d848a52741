//! A lock for steps that are usually a few stores, such as adding a post.
//!
//! A mutex takes an atomic step to let go too, to see whether it must wake anyone. That would be a
//! third of a post's cost. Here a plain store lets go, and a thread that waits looks again by itself.
//! It soon sleeps between its looks, so a holder of any priority gets to run. Other threads line up
//! behind it, so that one which locks again and again cannot starve it.
//!
//! Unsafe code: the value is reached only through a `Held`, and there is one at most.

#![allow(unsafe_code)]

use super::platform::{AtomicBool, Mutex, UnsafeCell, back_off};
use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

pub struct BriefLock<T> {
    is_held: AtomicBool,
    is_awaited: AtomicBool,
    /// Held by the first of the threads that wait.
    line: Mutex<()>,
    value: UnsafeCell<T>,
}

pub struct Held<'a, T>(&'a BriefLock<T>);

impl<T> BriefLock<T> {
    pub fn new(value: T) -> Self {
        let (is_held, is_awaited) = (AtomicBool::new(false), AtomicBool::new(false));
        Self { is_held, is_awaited, line: Mutex::new(()), value: UnsafeCell::new(value) }
    }

    #[inline]
    pub fn lock(&self) -> Held<'_, T> {
        if self.is_awaited.load(Relaxed) || !self.try_lock() {
            self.wait_and_lock();
        }
        Held(self)
    }

    fn try_lock(&self) -> bool {
        self.is_held.compare_exchange(false, true, Acquire, Relaxed).is_ok()
    }

    #[cold]
    fn wait_and_lock(&self) {
        let _first = self.line.lock();
        self.is_awaited.store(true, Relaxed);
        let mut tries = 0;
        while self.is_held.load(Relaxed) || !self.try_lock() {
            back_off(&mut tries);
        }
        self.is_awaited.store(false, Relaxed);
    }
}

impl<T> Deref for Held<'_, T> {
    type Target = T;
    fn deref(&self) -> &T {
        // SAFETY: see the top of the file.
        unsafe { &*self.0.value.get() }
    }
}

impl<T> DerefMut for Held<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: see the top of the file.
        unsafe { &mut *self.0.value.get() }
    }
}

impl<T> Drop for Held<'_, T> {
    fn drop(&mut self) {
        self.0.is_held.store(false, Release);
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    struct Shared(BriefLock<Vec<&'static str>>);
    // SAFETY: the lock guards the value.
    unsafe impl Sync for Shared {}

    #[test]
    fn a_thread_that_waits_comes_before_one_that_locks_again() {
        let shared = Shared(BriefLock::new(Vec::new()));
        let note = |shared: &Shared, who| shared.0.lock().push(who);
        std::thread::scope(|scope| {
            let held = shared.0.lock();
            scope.spawn(|| note(&shared, "waiter"));
            while !shared.0.is_awaited.load(Relaxed) {
                std::thread::yield_now();
            }
            drop(held);
            note(&shared, "holder");
        });
        assert_eq!(*shared.0.lock(), ["waiter", "holder"]);
    }
}
