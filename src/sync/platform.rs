//! What the library takes from the platform, or from loom when that checks the hand-over.
//!
//! Unsafe code: only asking which thread this is.

#![allow(unsafe_code)]

#[cfg(not(loom))]
mod imp {
    pub use parking_lot::{Condvar, Mutex, RawMutex};
    pub use std::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize, compiler_fence};
    pub use std::time::Instant;

    /// A number, never 0, that no other living thread has.
    #[cfg(all(target_os = "linux", target_arch = "x86_64", target_pointer_width = "64"))]
    #[inline]
    pub fn thread_id() -> usize {
        let id;
        // SAFETY: the ABI keeps the thread pointer there. Reading it saves a call.
        unsafe {
            std::arch::asm!("mov {}, fs:0", out(reg) id, options(pure, nomem, nostack, preserves_flags))
        };
        id
    }

    #[cfg(windows)]
    #[inline]
    pub fn thread_id() -> usize {
        #[link(name = "kernel32")]
        unsafe extern "system" {
            safe fn GetCurrentThreadId() -> u32;
        }
        GetCurrentThreadId() as usize
    }

    #[cfg(not(any(
        windows,
        all(target_os = "linux", target_arch = "x86_64", target_pointer_width = "64")
    )))]
    #[inline]
    pub fn thread_id() -> usize {
        // SAFETY: it has no preconditions.
        let thread = unsafe { libc::pthread_self() } as usize;
        // It may be 0 on platforms without threads.
        thread.wrapping_add(1)
    }
}

/// Loom has no clock. Here a timed wait only lets other threads run, and no wait ever gives up.
#[cfg(loom)]
mod imp {
    use loom::sync::MutexGuard;
    use loom::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
    use std::time::Duration;

    // The library counts on a store being visible to all threads once the grace period has passed.
    // In the model that is a full fence here, and another where the grace period is waited out.
    pub use loom::sync::atomic::fence as compiler_fence;
    pub use loom::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize};

    pub fn thread_id() -> usize {
        loom::thread_local!(static MARK: Box<u8> = Box::new(0));
        MARK.with(|mark| std::ptr::from_ref(&**mark).addr())
    }

    #[derive(Clone, Copy)]
    pub struct Instant;

    impl Instant {
        pub fn now() -> Self {
            Self
        }

        /// Longer than the grace period, and shorter than any patience.
        pub fn elapsed(&self) -> Duration {
            compiler_fence(SeqCst);
            Duration::from_millis(1)
        }
    }

    pub struct Mutex<T>(loom::sync::Mutex<T>);

    impl<T> Mutex<T> {
        pub fn new(value: T) -> Self {
            Self(loom::sync::Mutex::new(value))
        }

        pub fn lock(&self) -> MutexGuard<'_, T> {
            self.0.lock().expect("no model panics under a lock")
        }
    }

    #[derive(Default)]
    pub struct Condvar;

    impl Condvar {
        pub fn notify_all(&self) {}
    }

    #[derive(Default)]
    pub struct RawMutex(AtomicBool);

    impl RawMutex {
        pub fn try_lock(&self) -> bool {
            self.0.compare_exchange(false, true, Acquire, Relaxed).is_ok()
        }

        pub fn try_lock_for(&self, _: Duration) -> bool {
            while !self.try_lock() {
                loom::thread::yield_now();
            }
            true
        }

        pub unsafe fn unlock(&self) {
            self.0.store(false, Release);
        }
    }
}

pub use imp::*;
