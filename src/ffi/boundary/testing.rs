//! For this crate's own tests and fuzzers. It is built only with the feature `testing`.

use crate::ffi::ccsched_t;
use std::sync::atomic::{AtomicBool, Ordering};

static PANICS_PASS: AtomicBool = AtomicBool::new(false);

/// Lets a panic in a test's callback stand in for a C++ exception.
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
pub unsafe fn check(scheduler: *mut ccsched_t) {
    // SAFETY: the caller's promise.
    unsafe { super::from_c(scheduler).expect("a scheduler").check() };
}

/// Gives altered saved bytes the right length and checksum, so that they reach the reader's checks.
pub fn reseal(bytes: &mut [u8]) {
    crate::native::seal(bytes);
}
