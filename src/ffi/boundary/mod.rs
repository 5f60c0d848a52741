//! Every cast of a host pointer, and what all the C functions do on the way in and out.

mod descs;
#[cfg(feature = "testing")]
pub mod testing;
mod values;

pub(crate) use descs::{Desc, Owned, desc, entry, schedule};
pub use values::{
    bytes, c_name, callback, known_flags, name, out, read_sized, read_whole, target, write_sized,
};

use super::status::status_of;
use super::{CCSCHED_INVALID_ARGUMENT, CCSCHED_OK, ccsched_handle, ccsched_status, ccsched_t};
use crate::dispatch::{Guard, Scheduler, Shared, State};
use crate::error::{Error, Result};
use crate::handle::Handle;
use crate::spec::Pausable;
use crate::sync::Removal;
use crate::unwind::on_unwind;
use std::ptr::NonNull;

/// Lets a C++ exception through, but stops the process rather than let a panic reach the host.
#[inline(always)]
pub fn guarded<T>(work: impl FnOnce() -> T) -> T {
    #[cold]
    fn abort_on_panic(_: &mut ()) {
        #[cfg(feature = "testing")]
        if testing::panics_pass() {
            return;
        }
        if std::thread::panicking() {
            std::process::abort();
        }
    }
    on_unwind(&mut (), |()| work(), abort_on_panic)
}

pub fn to_c(shared: NonNull<Shared>) -> *mut ccsched_t {
    shared.as_ptr().cast()
}

/// # Safety
/// `scheduler` must be null or alive.
#[inline]
pub unsafe fn from_c<'a>(scheduler: *mut ccsched_t) -> Option<Scheduler<'a>> {
    // SAFETY: the caller's promise.
    NonNull::new(scheduler).map(|scheduler| unsafe { Scheduler::new(scheduler.cast()) })
}

#[inline]
pub fn status(result: Result<()>) -> ccsched_status {
    result.map_or_else(status_of, |()| CCSCHED_OK)
}

// The functions below have the contract of every C function. They are the bodies of those, and are
// inlined so that each is compiled as one piece.

/// A call that decides for itself whether it needs the lock, and logs its own refusals.
#[inline(always)]
pub unsafe fn with_scheduler(
    scheduler: *mut ccsched_t,
    work: impl FnOnce(Scheduler) -> Result<()>,
) -> ccsched_status {
    // SAFETY: the contract of every C function.
    let Some(scheduler) = (unsafe { from_c(scheduler) }) else { return CCSCHED_INVALID_ARGUMENT };
    guarded(|| status(work(scheduler)))
}

/// A call that needs no lock to check its arguments, and logs it if they are refused.
#[inline(always)]
pub unsafe fn with_checked<T>(
    scheduler: *mut ccsched_t,
    name: &str,
    arguments: Result<T>,
    work: impl FnOnce(Scheduler, T) -> Result<()>,
) -> ccsched_status {
    // SAFETY: the contract of every C function.
    unsafe {
        with_scheduler(scheduler, |scheduler| match arguments {
            Ok(arguments) => work(scheduler, arguments),
            Err(error) => scheduler.refuse(name, error),
        })
    }
}

/// A call that waits its turn and may change what is due. `work` may run host code.
#[inline(always)]
pub unsafe fn with_guard(
    scheduler: *mut ccsched_t,
    name: &str,
    work: impl FnOnce(&mut Guard) -> Result<()>,
) -> ccsched_status {
    // SAFETY: the contract of every C function.
    unsafe { with_scheduler(scheduler, |scheduler| scheduler.change(name, work)) }
}

/// As `with_guard`, for work that runs no host code.
#[inline(always)]
pub unsafe fn change(
    scheduler: *mut ccsched_t,
    name: &str,
    work: impl FnOnce(&mut State) -> Result<()>,
) -> ccsched_status {
    // SAFETY: the contract of every C function.
    unsafe { with_guard(scheduler, name, |guard| work(guard.state_mut())) }
}

/// A call that waits its turn and changes nothing that is due.
#[inline(always)]
pub unsafe fn ask(
    scheduler: *mut ccsched_t,
    name: &str,
    work: impl FnOnce(&mut Guard) -> Result<()>,
) -> ccsched_status {
    // SAFETY: the contract of every C function.
    unsafe { with_scheduler(scheduler, |scheduler| scheduler.ask(name, work)) }
}

/// A question whose answer is a handle.
#[inline(always)]
pub unsafe fn find(
    scheduler: *mut ccsched_t,
    name: &str,
    handle: *mut ccsched_handle,
    look: impl FnOnce(&State) -> Result<Option<Handle>>,
) -> ccsched_status {
    // SAFETY: the contract of every C function.
    unsafe {
        let mut handle = out(handle);
        handle.set(REFUSED);
        ask(scheduler, name, |guard| {
            look(guard.state())?.map(|found| handle.set(found.into())).ok_or(Error::NotFound)
        })
    }
}

/// A pause or a resume.
#[inline(always)]
pub unsafe fn set_paused(
    scheduler: *mut ccsched_t,
    name: &str,
    what: Result<Pausable>,
    paused: bool,
) -> ccsched_status {
    // SAFETY: the contract of every C function.
    unsafe {
        with_checked(scheduler, name, what, |scheduler, what| {
            scheduler.set_paused(name, what, paused)
        })
    }
}

/// A removal that may be queued.
#[inline(always)]
pub unsafe fn remove(
    scheduler: *mut ccsched_t,
    name: &str,
    removal: Result<Removal>,
) -> ccsched_status {
    // SAFETY: the contract of every C function.
    unsafe {
        with_scheduler(scheduler, |scheduler| match removal {
            Ok(removal) => scheduler.remove(name, removal),
            Err(error) => scheduler.refuse_in_turn(name, error),
        })
    }
}

pub const REFUSED: ccsched_handle = {
    let Handle { serial, index, table } = Handle::REFUSED;
    ccsched_handle { generation: serial, index, revision: table }
};
