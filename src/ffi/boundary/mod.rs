//! Every cast of a host pointer, and what all the C functions do on the way in and out.
//!
//! The unsafe functions here have the contract of every C function.

mod descs;
#[cfg(feature = "testing")]
pub mod testing;
mod values;

pub(crate) use descs::{Desc, Owned, desc, entry, schedule};
pub use values::{
    bytes, c_name, callback, is_whole, known_flags, name, out, plain_entry, read_sized, target,
    write_sized,
};

use super::status::status_of;
use super::{CCSCHED_INVALID_ARGUMENT, CCSCHED_OK, ccsched_handle, ccsched_status, ccsched_t};
use crate::dispatch::{Guard, Manner, Scheduler, Shared};
use crate::error::{Error, Result};
use crate::handle::Handle;
use crate::hint::rarely;
use std::ptr::NonNull;

/// Lets a C++ exception through, but stops the process rather than let a panic reach the host.
#[inline(always)]
pub fn guarded<T>(work: impl FnOnce() -> T) -> T {
    struct AbortOnPanic;
    impl Drop for AbortOnPanic {
        fn drop(&mut self) {
            #[cfg(feature = "testing")]
            if testing::panics_pass() {
                return;
            }
            if std::thread::panicking() {
                std::process::abort();
            }
        }
    }
    let guard = AbortOnPanic;
    let result = work();
    std::mem::forget(guard);
    result
}

pub fn to_c(shared: NonNull<Shared>) -> *mut ccsched_t {
    shared.as_ptr().cast()
}

pub unsafe fn from_c<'a>(scheduler: *mut ccsched_t) -> Option<Scheduler<'a>> {
    // SAFETY: it is null or alive.
    NonNull::new(scheduler).map(|scheduler| unsafe { Scheduler::new(scheduler.cast()) })
}

#[inline]
pub fn status(result: Result<()>) -> ccsched_status {
    result.map_or_else(status_of, |()| CCSCHED_OK)
}

/// A call that does not enter, or does so by itself. It logs its own refusals.
#[inline(always)]
pub unsafe fn with_scheduler(
    scheduler: *mut ccsched_t,
    work: impl FnOnce(Scheduler) -> Result<()>,
) -> ccsched_status {
    // SAFETY: the contract of every C function.
    let Some(scheduler) = (unsafe { from_c(scheduler) }) else {
        rarely();
        return CCSCHED_INVALID_ARGUMENT;
    };
    guarded(|| status(work(scheduler)))
}

/// A call that enters. `work` should read its arguments itself, so that no reference to them is left
/// when the hooks and destructors run, which may free them.
#[inline(always)]
pub unsafe fn call(
    scheduler: *mut ccsched_t,
    name: &str,
    manner: Manner,
    work: impl FnOnce(&mut Guard) -> Result<()>,
) -> ccsched_status {
    // SAFETY: the contract of every C function.
    unsafe { with_scheduler(scheduler, |scheduler| Guard::stay(scheduler, name, manner, work)) }
}

/// A call that games make so often that it has a `short` way, which needs no guard. If that gives
/// no status it has changed nothing, and the call goes the `long` way.
#[inline(always)]
pub unsafe fn short_or_long(
    scheduler: *mut ccsched_t,
    short: impl FnOnce(&Scheduler) -> Option<ccsched_status>,
    long: impl FnOnce() -> ccsched_status,
) -> ccsched_status {
    #[inline(never)]
    fn apart(long: impl FnOnce() -> ccsched_status) -> ccsched_status {
        long()
    }
    // SAFETY: the contract of every C function.
    let status = unsafe { from_c(scheduler) }.and_then(|scheduler| guarded(|| short(&scheduler)));
    status.unwrap_or_else(|| {
        rarely();
        apart(long)
    })
}

/// Gives the host the handle that a question has found.
#[inline]
pub unsafe fn found(handle: *mut ccsched_handle, found: Option<Handle>) -> Result<()> {
    // SAFETY: the contract of every C function.
    found.map(|found| unsafe { out(handle) }.set(found.into())).ok_or(Error::NotFound)
}

pub const REFUSED: ccsched_handle = {
    let Handle { serial, index, table } = Handle::REFUSED;
    ccsched_handle { generation: serial, index, revision: table }
};
