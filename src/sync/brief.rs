//! A lock for steps of a few stores, such as adding a post.
//!
//! A mutex takes an atomic step to let go too, to see whether it must wake anyone. That would be a
//! third of a post's cost. Here a plain store lets go, and a thread that waits looks again by itself.
//! It soon sleeps between its looks, so a holder of any priority gets to run.
//!
//! Unsafe code: the value is reached only through a `Held`, and there is one at most.

#![allow(unsafe_code)]

use super::platform::{AtomicBool, UnsafeCell, back_off};
use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

pub struct BriefLock<T> {
    is_held: AtomicBool,
    value: UnsafeCell<T>,
}

pub struct Held<'a, T>(&'a BriefLock<T>);

impl<T> BriefLock<T> {
    pub fn new(value: T) -> Self {
        Self { is_held: AtomicBool::new(false), value: UnsafeCell::new(value) }
    }

    #[inline]
    pub fn lock(&self) -> Held<'_, T> {
        if !self.try_lock() {
            self.wait_and_lock();
        }
        Held(self)
    }

    fn try_lock(&self) -> bool {
        self.is_held.compare_exchange(false, true, Acquire, Relaxed).is_ok()
    }

    #[cold]
    fn wait_and_lock(&self) {
        let mut tries = 0;
        while self.is_held.load(Relaxed) || !self.try_lock() {
            back_off(&mut tries);
        }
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
