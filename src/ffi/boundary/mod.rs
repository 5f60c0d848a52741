//! Every cast of a host pointer, and what all the C functions do on the way in and out.

mod descs;
mod values;

pub(crate) use descs::{Desc, Owned, desc, entry, schedule};
pub use values::{
    bytes, c_name, callback, known_flags, name, out, read_sized, target, write_sized,
};

use super::status::status_of;
use super::{CCSCHED_INVALID_ARGUMENT, CCSCHED_OK, ccsched_handle, ccsched_status, ccsched_t};
use crate::driver::{Scheduler, Shared, Turn, on_unwind};
use crate::error::Result;
use crate::host::Hooks;
use crate::state::{Core, Handle, Pausable};
use std::mem::ManuallyDrop;
use std::ptr::NonNull;

/// Lets a C++ exception through, but stops the process rather than let a panic reach the host.
#[inline(always)]
pub fn guarded<T>(work: impl FnOnce() -> T) -> T {
    #[cold]
    fn abort_on_panic(_: &mut ()) {
        if std::thread::panicking() && !crate::testing::panics_pass() {
            std::process::abort();
        }
    }
    on_unwind(&mut (), |()| work(), abort_on_panic)
}

pub fn to_c(shared: NonNull<Shared>) -> *mut ccsched_t {
    shared.as_ptr().cast()
}

/// # Safety
/// `scheduler` must be null, or alive while the result is used.
#[inline(always)]
pub unsafe fn from_c(scheduler: *mut ccsched_t) -> Option<ManuallyDrop<Scheduler>> {
    // SAFETY: the caller's promise.
    NonNull::new(scheduler).map(|scheduler| unsafe { Scheduler::borrow(scheduler.cast()) })
}

#[inline(always)]
unsafe fn status(
    scheduler: *mut ccsched_t,
    work: impl FnOnce(&Scheduler) -> Result<()>,
) -> ccsched_status {
    // SAFETY: the contract of every C function.
    let Some(scheduler) = (unsafe { from_c(scheduler) }) else { return CCSCHED_INVALID_ARGUMENT };
    guarded(|| work(&scheduler).map_or_else(status_of, |()| CCSCHED_OK))
}

/// Logs a refusal, outside any turn.
pub fn report(hooks: &Hooks, name: &str, result: Result<()>) -> ccsched_status {
    result.inspect_err(|&error| hooks.refuse(name, error)).map_or_else(status_of, |()| CCSCHED_OK)
}

/// A call that waits its turn and may change what is due.
#[inline(always)]
pub unsafe fn with_turn(
    scheduler: *mut ccsched_t,
    name: &str,
    work: impl FnOnce(&mut Turn) -> Result<()>,
) -> ccsched_status {
    // SAFETY: the contract of every C function.
    unsafe { status(scheduler, |scheduler| scheduler.with_turn(name, true, work)) }
}

/// As `with_turn`, for the calls that games make most. `work` is compiled twice, so it should do
/// little but call a function.
#[inline(always)]
pub unsafe fn change(
    scheduler: *mut ccsched_t,
    name: &str,
    work: impl FnOnce(&mut Core) -> Result<()>,
) -> ccsched_status {
    // SAFETY: the contract of every C function.
    unsafe { status(scheduler, |scheduler| scheduler.change(name, work)) }
}

/// A call that waits its turn and changes nothing that is due. These share one body, for size.
pub unsafe fn ask(
    scheduler: *mut ccsched_t,
    name: &str,
    mut work: impl FnMut(&mut Turn) -> Result<()>,
) -> ccsched_status {
    unsafe fn shared(
        scheduler: *mut ccsched_t,
        name: &str,
        work: &mut dyn FnMut(&mut Turn) -> Result<()>,
    ) -> ccsched_status {
        // SAFETY: the contract of every C function.
        unsafe { status(scheduler, |scheduler| scheduler.with_turn(name, false, work)) }
    }
    // SAFETY: the contract of every C function.
    unsafe { shared(scheduler, name, &mut work) }
}

/// A question whose answer is a handle.
pub unsafe fn find(
    scheduler: *mut ccsched_t,
    name: &str,
    handle: *mut ccsched_handle,
    look: impl Fn(&Core) -> Result<Handle>,
) -> ccsched_status {
    // SAFETY: the contract of every C function.
    unsafe {
        let mut handle = out(handle);
        handle.set(REFUSED);
        ask(scheduler, name, |turn| look(turn.core()).map(|found| handle.set(found.into())))
    }
}

/// A call that needs no turn. It holds a reference, as host code may destroy the scheduler.
pub unsafe fn enter(
    scheduler: *mut ccsched_t,
    name: &str,
    work: impl FnOnce(&Scheduler) -> Result<()>,
) -> ccsched_status {
    // SAFETY: the contract of every C function.
    unsafe {
        status(scheduler, |scheduler| {
            let own = scheduler.clone();
            work(&own).inspect_err(|&error| own.hooks.refuse(name, error))
        })
    }
}

/// A pause or a resume.
pub unsafe fn set_paused(
    scheduler: *mut ccsched_t,
    name: &str,
    what: Result<Pausable>,
    paused: bool,
) -> ccsched_status {
    // SAFETY: the contract of every C function.
    unsafe {
        match what {
            Ok(what) => status(scheduler, |scheduler| scheduler.set_paused(name, what, paused)),
            Err(error) => enter(scheduler, name, |_| Err(error)),
        }
    }
}

/// The handle that a refused call gives back. It is stale but not null, so that a post given it as
/// an owner is dropped rather than left unguarded.
pub const REFUSED: ccsched_handle = ccsched_handle { generation: 0, index: 0, revision: 1 };
