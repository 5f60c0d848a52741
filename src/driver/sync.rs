//! What the driver takes from the platform, or from loom when that checks the hand-over.
//!
//! Unsafe code: only the call that asks which thread this is.

#![allow(unsafe_code)]

#[cfg(not(loom))]
mod imp {
    pub use parking_lot::Mutex;
    pub use std::sync::atomic::{AtomicBool, AtomicUsize, fence};
    use std::time::{Duration, Instant};

    /// A number, never 0, that no other living thread has.
    #[inline]
    pub fn thread_id() -> usize {
        #[cfg(windows)]
        {
            #[link(name = "kernel32")]
            unsafe extern "system" {
                safe fn GetCurrentThreadId() -> u32;
            }
            GetCurrentThreadId() as usize
        }
        #[cfg(not(windows))]
        {
            // SAFETY: it has no preconditions.
            let thread = unsafe { libc::pthread_self() } as usize;
            // It may be 0 on platforms without threads.
            thread.wrapping_add(1)
        }
    }

    /// A fair queue whose head polls.
    #[derive(Default)]
    pub struct Line(Mutex<()>);

    impl Line {
        /// Waits to be the head, and then until `attempt` succeeds; gives up after `patience`.
        pub fn wait(&self, patience: Duration, attempt: impl Fn() -> bool) -> bool {
            let start = Instant::now();
            let Some(head) = self.0.try_lock_for(patience) else { return false };
            let mut tries = 0_u32;
            let succeeded = loop {
                if attempt() {
                    break true;
                }
                tries = tries.saturating_add(1);
                match tries {
                    ..200 => std::hint::spin_loop(),
                    _ if start.elapsed() >= patience => break false,
                    200..220 => std::thread::yield_now(),
                    _ => std::thread::sleep(Duration::from_micros(50)),
                }
            };
            parking_lot::MutexGuard::unlock_fair(head);
            succeeded
        }
    }
}

#[cfg(loom)]
mod imp {
    pub use loom::sync::atomic::{AtomicBool, AtomicUsize, fence};

    pub struct Mutex<T>(loom::sync::Mutex<T>);

    impl<T> Mutex<T> {
        pub fn new(value: T) -> Self {
            Self(loom::sync::Mutex::new(value))
        }

        pub fn lock(&self) -> loom::sync::MutexGuard<'_, T> {
            self.0.lock().expect("no model panics under a lock")
        }
    }

    pub fn thread_id() -> usize {
        loom::thread_local!(static MARK: Box<u8> = Box::new(0));
        MARK.with(|mark| std::ptr::from_ref(&**mark).addr())
    }

    #[derive(Default)]
    pub struct Line(loom::sync::Mutex<()>);

    impl Line {
        pub fn wait(&self, _: std::time::Duration, attempt: impl Fn() -> bool) -> bool {
            let _head = self.0.lock();
            while !attempt() {
                loom::thread::yield_now();
            }
            true
        }
    }
}

pub use imp::*;
