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
use super::{
    CCSCHED_INVALID_ARGUMENT, CCSCHED_NOT_FOUND, CCSCHED_OK, ccsched_handle, ccsched_status,
    ccsched_t,
};
use crate::dispatch::{Guard, Scheduler, Shared, State};
use crate::error::{Error, Result};
use crate::handle::Handle;
use crate::spec::Pausable;
use crate::sync::Removal;
use std::ptr::NonNull;

/// Lets a C++ exception through, but stops the process rather than let a panic reach the host.
#[inline(always)]
pub fn guarded<T>(work: impl FnOnce() -> T) -> T {
    struct AbortOnPanic;
    impl Drop for AbortOnPanic {
        #[cold]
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

/// # Safety
/// `scheduler` must be null or alive.
#[inline]
pub unsafe fn from_c<'a>(scheduler: *mut ccsched_t) -> Option<Scheduler<'a>> {
    // SAFETY: the caller's promise.
    NonNull::new(scheduler).map(|scheduler| unsafe { Scheduler::new(scheduler.cast()) })
}

#[inline(always)]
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
    guarded(
        #[inline(always)]
        || status(work(scheduler)),
    )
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
        match arguments {
            Ok(arguments) => with_scheduler(
                scheduler,
                #[inline(always)]
                |scheduler| work(scheduler, arguments),
            ),
            Err(error) => refuse(scheduler, name, error, false),
        }
    }
}

#[cold]
unsafe fn refuse(
    scheduler: *mut ccsched_t,
    name: &str,
    error: Error,
    in_turn: bool,
) -> ccsched_status {
    let work = |scheduler: Scheduler| {
        if in_turn { scheduler.refuse_in_turn(name, error) } else { scheduler.refuse(name, error) }
    };
    // SAFETY: the contract of every C function.
    unsafe { with_scheduler(scheduler, work) }
}

/// A call that waits its turn and may change what is due. `work` may run host code.
#[inline(always)]
pub unsafe fn with_guard(
    scheduler: *mut ccsched_t,
    name: &str,
    work: impl FnOnce(&mut Guard) -> Result<()>,
) -> ccsched_status {
    // SAFETY: the contract of every C function.
    unsafe { with_scheduler(scheduler, |scheduler| scheduler.in_turn(name, true, work)) }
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
    unsafe { with_scheduler(scheduler, |scheduler| scheduler.in_turn(name, false, work)) }
}

/// As `ask`, for a call that games seldom make. All such calls share one way in and out, which keeps
/// the library small.
#[inline(always)]
pub unsafe fn inspect(
    scheduler: *mut ccsched_t,
    name: &str,
    mut work: impl FnMut(&mut Guard) -> Result<()>,
) -> ccsched_status {
    // SAFETY: the contract of every C function.
    unsafe { seldom(scheduler, name, false, &mut work) }
}

/// As `change`, for a call that games seldom make.
#[inline(always)]
pub unsafe fn configure(
    scheduler: *mut ccsched_t,
    name: &str,
    mut work: impl FnMut(&mut State) -> Result<()>,
) -> ccsched_status {
    // SAFETY: the contract of every C function.
    unsafe { seldom(scheduler, name, true, &mut |guard| work(guard.state_mut())) }
}

#[inline(never)]
unsafe fn seldom(
    scheduler: *mut ccsched_t,
    name: &str,
    wakes: bool,
    work: &mut dyn FnMut(&mut Guard) -> Result<()>,
) -> ccsched_status {
    // SAFETY: the contract of every C function.
    unsafe { with_scheduler(scheduler, |scheduler| scheduler.in_turn(name, wakes, work)) }
}

/// A question that only reads the state. `answer` gets the checked arguments and gives the status.
#[inline(always)]
pub unsafe fn question<A>(
    scheduler: *mut ccsched_t,
    name: &str,
    arguments: impl Fn() -> Result<A> + Copy,
    answer: impl Fn(&State, A) -> ccsched_status + Copy,
) -> ccsched_status {
    // SAFETY: the contract of every C function.
    unsafe {
        if let Some(shared) = from_c(scheduler)
            && let Ok(checked) = arguments()
            && let Some(status) = guarded(
                #[inline(always)]
                || {
                    shared.peek(
                        #[inline(always)]
                        |state| answer(state, checked),
                    )
                },
            )
        {
            return status;
        }
        question_in_turn(scheduler, name, &move |state| Ok(answer(state, arguments()?)))
    }
}

#[cold]
unsafe fn question_in_turn(
    scheduler: *mut ccsched_t,
    name: &str,
    answer: &dyn Fn(&State) -> Result<ccsched_status>,
) -> ccsched_status {
    let mut answered = CCSCHED_OK;
    let work = |guard: &mut Guard| answer(guard.state()).map(|status| answered = status);
    // SAFETY: the contract of every C function.
    let status = unsafe { inspect(scheduler, name, work) };
    if status == CCSCHED_OK { answered } else { status }
}

/// A question whose answer is a handle.
#[inline(always)]
pub unsafe fn find<A>(
    scheduler: *mut ccsched_t,
    name: &str,
    handle: *mut ccsched_handle,
    arguments: impl Fn() -> Result<A> + Copy,
    look: impl Fn(&State, A) -> Option<Handle> + Copy,
) -> ccsched_status {
    // SAFETY: the contract of every C function.
    unsafe {
        out(handle).set(REFUSED);
        question(
            scheduler,
            name,
            arguments,
            #[inline(always)]
            move |state, arguments| {
                let Some(found) = look(state, arguments) else { return CCSCHED_NOT_FOUND };
                out(handle).set(found.into());
                CCSCHED_OK
            },
        )
    }
}

/// A pause or a resume.
#[inline(always)]
pub unsafe fn set_paused<T: Copy>(
    scheduler: *mut ccsched_t,
    name: &str,
    what: Result<T>,
    kind: impl Fn(T) -> Pausable,
    paused: bool,
) -> ccsched_status {
    // SAFETY: the contract of every C function.
    unsafe {
        with_checked(
            scheduler,
            name,
            what,
            #[inline(always)]
            |scheduler, what| scheduler.set_paused(name, || kind(what), paused),
        )
    }
}

/// A removal that may be queued.
#[inline(always)]
pub unsafe fn remove<'a, T: Copy>(
    scheduler: *mut ccsched_t,
    name: &str,
    what: Result<T>,
    kind: impl Fn(T) -> Removal<'a>,
) -> ccsched_status {
    // SAFETY: the contract of every C function.
    unsafe {
        match what {
            Ok(what) => with_scheduler(
                scheduler,
                #[inline(always)]
                |scheduler| scheduler.remove(name, || kind(what)),
            ),
            Err(error) => refuse(scheduler, name, error, true),
        }
    }
}

pub const REFUSED: ccsched_handle = {
    let Handle { serial, index, table } = Handle::REFUSED;
    ccsched_handle { generation: serial, index, revision: table }
};
