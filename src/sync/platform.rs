//! What the library takes from the platform, or from loom when that checks the hand-over.
//!
//! Unsafe code: only asking which thread this is.

#![allow(unsafe_code)]

/// A number that no other living thread has. It is never `NOBODY` or `ThreadId::MAX`.
pub type ThreadId = usize;
pub const NOBODY: ThreadId = 0;

#[cfg(not(loom))]
mod imp {
    use super::ThreadId;
    pub use parking_lot::{Condvar, Mutex, MutexGuard};
    pub use std::cell::UnsafeCell;
    pub use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicUsize, compiler_fence};
    use std::time::{Duration, Instant};

    pub fn fence_for_loom() {}

    /// Waits on `woken` for `longest` at most, and says how long that took.
    pub fn sleep<'a>(
        woken: &Condvar,
        mut guard: MutexGuard<'a, ()>,
        longest: Duration,
    ) -> (MutexGuard<'a, ()>, Duration) {
        let start = Instant::now();
        woken.wait_for(&mut guard, longest);
        (guard, start.elapsed())
    }

    /// Pauses between two looks at something that nobody will signal, for longer as `tries` grows.
    pub fn back_off(tries: &mut u32) {
        *tries = tries.saturating_add(1);
        match tries {
            ..100 => std::hint::spin_loop(),
            100..200 => std::thread::yield_now(),
            // Unlike `std::thread::sleep`, this is no point at which a thread can be cancelled.
            _ => _ = sleep(&Condvar::new(), Mutex::new(()).lock(), Duration::from_micros(200)),
        }
    }

    #[cfg(all(target_os = "linux", target_arch = "x86_64", target_pointer_width = "64"))]
    #[inline]
    pub fn thread_id() -> ThreadId {
        let id;
        // SAFETY: the ABI keeps the thread pointer there. Reading it saves a call.
        unsafe {
            std::arch::asm!("mov {}, fs:0", out(reg) id, options(pure, nomem, nostack, preserves_flags))
        };
        id
    }

    #[cfg(windows)]
    #[inline]
    pub fn thread_id() -> ThreadId {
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
    pub fn thread_id() -> ThreadId {
        // SAFETY: it has no preconditions.
        let thread = unsafe { libc::pthread_self() } as usize;
        // It may be 0 on platforms without threads.
        thread.wrapping_add(1)
    }
}

#[cfg(loom)]
mod imp {
    use super::ThreadId;
    use loom::sync::atomic::{Ordering::SeqCst, fence};
    use std::time::Duration;

    /// In the model, this is the favoured thread's side of the process-wide barrier.
    pub use loom::sync::atomic::fence as compiler_fence;
    pub use loom::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicUsize};
    pub use loom::sync::{Condvar, MutexGuard};

    /// Loom orders sequentially consistent fences, but not such stores and loads.
    pub fn fence_for_loom() {
        fence(SeqCst);
    }

    /// Only a signal ends it, so loom reports a lost one as a deadlock.
    pub fn sleep<'a>(
        woken: &Condvar,
        guard: MutexGuard<'a, ()>,
        _: Duration,
    ) -> (MutexGuard<'a, ()>, Duration) {
        (woken.wait(guard).expect("no model panics under a lock"), Duration::from_millis(1))
    }

    pub fn back_off(_: &mut u32) {
        loom::thread::yield_now();
    }

    pub fn thread_id() -> ThreadId {
        loom::thread_local!(static MARK: Box<u8> = Box::new(0));
        MARK.with(|mark| std::ptr::from_ref(&**mark).addr())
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

    /// Each look counts as a write, so loom reports any two that are not ordered.
    #[derive(Default)]
    pub struct UnsafeCell<T>(loom::cell::UnsafeCell<T>);

    impl<T> UnsafeCell<T> {
        pub fn new(value: T) -> Self {
            Self(loom::cell::UnsafeCell::new(value))
        }

        pub fn get(&self) -> *mut T {
            self.0.with_mut(|value| value)
        }
    }
}

pub use imp::*;
