//! What the driver takes from the platform, or from loom when that checks the hand-over.
//!
//! Unsafe code: only asking which thread this is.

#![allow(unsafe_code)]

#[cfg(not(loom))]
mod imp {
    pub use crate::driver::barrier::{
        barrier_is_ready, heavy_barrier, light_barrier, prepare_barrier,
    };
    pub use parking_lot::Mutex;
    pub use std::sync::atomic::{AtomicBool, AtomicUsize, fence};
    use std::time::{Duration, Instant};

    /// A number, never 0, that no other living thread has.
    #[cfg(all(target_os = "linux", target_arch = "x86_64", target_pointer_width = "64"))]
    #[inline(always)]
    pub fn thread_id() -> usize {
        let id;
        // SAFETY: the ABI keeps the thread pointer there. Reading it saves a call.
        unsafe {
            std::arch::asm!("mov {}, fs:0", out(reg) id, options(nostack, readonly, preserves_flags))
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

    /// A fair queue whose head polls.
    #[derive(Default)]
    pub struct Line(Mutex<()>);

    impl Line {
        /// Waits to be the head, and then until `attempt` succeeds; gives up after `patience`.
        pub fn wait<T>(&self, patience: Duration, attempt: impl Fn() -> Option<T>) -> Option<T> {
            let start = Instant::now();
            let head = self.0.try_lock_for(patience)?;
            let mut tries = 0_u32;
            let succeeded = loop {
                if let Some(success) = attempt() {
                    break Some(success);
                }
                tries = tries.saturating_add(1);
                match tries {
                    ..200 => std::hint::spin_loop(),
                    _ if start.elapsed() >= patience => break None,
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

    /// Together, the two barriers are as good as a full fence on each side.
    pub fn heavy_barrier() {
        fence(std::sync::atomic::Ordering::SeqCst);
    }

    pub use heavy_barrier as light_barrier;

    pub fn prepare_barrier() -> bool {
        true
    }

    pub use prepare_barrier as barrier_is_ready;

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
        pub fn wait<T>(
            &self,
            _: std::time::Duration,
            attempt: impl Fn() -> Option<T>,
        ) -> Option<T> {
            let _head = self.0.lock();
            loop {
                if let Some(success) = attempt() {
                    return Some(success);
                }
                loom::thread::yield_now();
            }
        }
    }
}

pub use imp::*;
