//! A pair of barriers that act as a full fence on each side, while one of them costs nothing.
//!
//! Only Linux is asked for it. Older Android versions end a process that makes the call, and
//! OpenHarmony's sandbox is untried. Apple's systems have none, and Wine has long answered Windows'
//! without doing anything.
//!
//! Unsafe code: one system call, which takes no pointer.

#![allow(unsafe_code)]

use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};
use std::sync::atomic::{AtomicBool, compiler_fence};
use std::time::Duration;

const PRIVATE_EXPEDITED: i32 = 1 << 3;
const REGISTER_PRIVATE_EXPEDITED: i32 = 1 << 4;

/// Whether the process is registered, and has not been refused since.
static READY: AtomicBool = AtomicBool::new(false);

#[cfg(all(target_os = "linux", not(target_env = "ohos")))]
fn membarrier(command: i32) -> bool {
    // SAFETY: these commands touch no memory.
    unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) == 0 }
}

#[cfg(any(not(target_os = "linux"), target_env = "ohos"))]
fn membarrier(_command: i32) -> bool {
    false
}

/// Whether the barriers may be used. The first call in a process that has threads already can take
/// some milliseconds, which is why it is not left until the barrier is needed.
pub fn prepare_barrier() -> bool {
    let ready = barrier_is_ready() || membarrier(REGISTER_PRIVATE_EXPEDITED);
    if ready {
        READY.store(true, Release);
    }
    ready
}

pub fn barrier_is_ready() -> bool {
    READY.load(Acquire)
}

#[inline(always)]
pub fn light_barrier() {
    compiler_fence(SeqCst);
}

#[cold]
pub fn heavy_barrier() {
    if !membarrier(PRIVATE_EXPEDITED) {
        // A sandbox has closed since `prepare_barrier`. No processor keeps a store to itself for
        // anything like this long. Nobody is favoured again, so each scheduler sleeps at most once.
        READY.store(false, Release);
        std::sync::atomic::fence(SeqCst);
        std::thread::sleep(Duration::from_millis(10));
    }
}
