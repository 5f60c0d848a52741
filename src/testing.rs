//! For this crate's own tests and fuzzers. Not part of the interface, and not in the C library.

#![allow(unsafe_code)]

use crate::driver::Turn;
use crate::ffi::{boundary, ccsched_t};
use std::sync::atomic::{AtomicBool, Ordering};

#[cfg(loom)]
pub use crate::driver::Gate;

static PANICS_PASS: AtomicBool = AtomicBool::new(false);

/// Lets a panic in a test's callback stand in for a C++ exception.
#[inline]
pub fn let_panics_through() {
    PANICS_PASS.store(true, Ordering::Relaxed);
}

pub(crate) fn panics_pass() -> bool {
    PANICS_PASS.load(Ordering::Relaxed)
}

/// Panics if an invariant is broken. A destroyed scheduler has none.
///
/// # Safety
/// `scheduler` must be alive, and in no other thread's use.
#[inline]
pub unsafe fn check(scheduler: *mut ccsched_t) {
    // SAFETY: the caller's promise.
    let scheduler = unsafe { boundary::from_c(scheduler) }.expect("a scheduler");
    if let Ok(mut turn) = Turn::try_begin(&scheduler).expect("no other thread is inside") {
        turn.core().check();
    }
}
