//! Every cast of a host pointer, and what all the C functions do on the way in and out.

use super::status::status_of;
use super::{CCSCHED_INVALID_ARGUMENT, CCSCHED_NAME_SIZE, CCSCHED_OK, ccsched_status, ccsched_t};
use super::{ccsched_callback, ccsched_context_fn, ccsched_handle};
use crate::diagnostics::Name;
use crate::driver::{Scheduler, Shared, Turn, on_unwind};
use crate::error::{Error, Result};
use crate::host::{Callback, Hooks, Pointer, Target};
use crate::limits::CCSCHED_MAX_KEY_LENGTH;
use crate::state::{Core, Pausable, Scheduled};
use std::cell::Cell;
use std::ffi::{CStr, c_char, c_void};
use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};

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

/// A struct that describes an entry.
pub trait Desc: Copy + Default {
    /// The least size that makes sense: up to the callback.
    const LEAST: usize;
    fn context(&self) -> Owned;
}

macro_rules! desc {
    ($type:ty) => {
        impl $crate::ffi::boundary::Desc for $type {
            const LEAST: usize = std::mem::offset_of!($type, context);
            fn context(&self) -> $crate::ffi::boundary::Owned {
                $crate::ffi::boundary::Owned::new(self.context, self.destroy)
            }
        }
    };
}
pub(super) use desc;

/// Schedules from a descriptor, and destroys its context unless the core takes it.
#[inline(always)]
pub unsafe fn schedule<D: Desc>(
    scheduler: *mut ccsched_t,
    name: &str,
    desc: *const D,
    handle: *mut ccsched_handle,
    work: impl FnOnce(&mut Core, &D) -> Result<Scheduled>,
) -> ccsched_status {
    // SAFETY: the contract of every C function.
    guarded(|| unsafe {
        let (desc, size) = read_sized(desc, D::LEAST);
        let context = desc.context();
        let mut handle = out(handle);
        handle.set(REFUSED);
        with_turn(scheduler, name, |turn| {
            size?;
            let scheduled = work(turn.core(), &desc)?;
            if scheduled.took_context {
                context.hand_over();
            }
            handle.set(scheduled.handle.into());
            Ok(())
        })
    })
}

/// The handle that a refused call gives back. It is stale but not null, so that a post given it as
/// an owner is dropped rather than left unguarded.
pub const REFUSED: ccsched_handle = ccsched_handle { generation: 0, index: 0, revision: 1 };

/// A context that is destroyed on drop, unless it has been handed over.
pub struct Owned {
    context: Pointer,
    destroy: Cell<ccsched_context_fn>,
}

impl Owned {
    pub fn new(context: Pointer, destroy: ccsched_context_fn) -> Self {
        Self { context, destroy: Cell::new(destroy) }
    }

    pub fn hand_over(&self) {
        self.destroy.set(None);
    }
}

impl Drop for Owned {
    #[inline]
    fn drop(&mut self) {
        if let Some(destroy) = self.destroy.take() {
            // SAFETY: the host gave the two together, and nothing else owns the context.
            unsafe { destroy(self.context) };
        }
    }
}

/// A place for a result, which may be null. It is written without being read.
pub struct Out<T>(*mut T);

pub unsafe fn out<T>(place: *mut T) -> Out<T> {
    Out(place)
}

impl<T> Out<T> {
    pub fn require(&self) -> Result<()> {
        if self.0.is_null() {
            Err(Error::Invalid(&"the pointer for the result is null"))
        } else {
            Ok(())
        }
    }

    pub fn set(&mut self, value: T) {
        if !self.0.is_null() {
            // SAFETY: the promise made to `out`, that it is null or valid.
            unsafe { self.0.write(value) };
        }
    }
}

/// Checks the `size` field with which `T` begins. No field is cut in half by a size that passes.
fn check_size<T>(size: usize, least: usize) -> Result<()> {
    let whole_fields = size.is_multiple_of(size_of::<usize>());
    if whole_fields && (least..=size_of::<T>()).contains(&size) {
        Ok(())
    } else {
        Err(Error::BadSize)
    }
}

/// Reads a struct that begins with its size, and zeroes the fields that it lacks. A struct that is
/// refused is still read as far as it is known, so that its context can be destroyed.
#[inline(always)]
pub unsafe fn read_sized<T: Copy + Default>(source: *const T, least: usize) -> (T, Result<()>) {
    if source.is_null() {
        return (T::default(), Err(Error::Invalid(&"the descriptor is null")));
    }
    // SAFETY: the host's struct has the `size` bytes that it claims, and any bytes are a valid `T`.
    unsafe {
        let size = source.cast::<usize>().read();
        if size == size_of::<T>() {
            return (source.read(), Ok(()));
        }
        let mut value = T::default();
        let known = (size - size % size_of::<usize>()).min(size_of::<T>());
        ptr::copy_nonoverlapping(source.cast::<u8>(), (&raw mut value).cast(), known);
        (value, check_size::<T>(size, least))
    }
}

/// Fills a struct that begins with its size, as far as that goes, and leaves the size alone.
pub unsafe fn write_sized<T>(place: *mut T, make: impl FnOnce() -> Result<T>) -> Result<()> {
    const SKIP: usize = size_of::<usize>();
    Out(place).require()?;
    // SAFETY: the host's struct has the `size` bytes that it claims, and ours at least as many.
    unsafe {
        let size = place.cast::<usize>().read();
        check_size::<T>(size, 2 * SKIP)?;
        let value = make()?;
        ptr::copy_nonoverlapping(
            (&raw const value).cast::<u8>().add(SKIP),
            place.cast::<u8>().add(SKIP),
            size - SKIP,
        );
    }
    Ok(())
}

#[inline]
pub fn known_flags(flags: u32, known: u32) -> Result<()> {
    if flags & !known == 0 {
        Ok(())
    } else {
        Err(Error::Invalid(&"a flag is unknown, or does not apply here"))
    }
}

#[inline]
pub fn target(target: *mut c_void) -> Result<Target> {
    NonNull::new(target).ok_or(Error::Invalid(&"the target is null"))
}

#[inline]
pub fn callback(callback: ccsched_callback) -> Result<Callback> {
    callback.ok_or(Error::Invalid(&"the callback is null"))
}

#[inline(always)]
pub unsafe fn bytes<'a>(bytes: *const c_void, length: usize) -> Result<&'a [u8]> {
    if length > CCSCHED_MAX_KEY_LENGTH as usize {
        return Err(Error::Limit(&"CCSCHED_MAX_KEY_LENGTH"));
    }
    match length {
        0 => Ok(&[]),
        _ if bytes.is_null() => Err(Error::Invalid(&"the selector's bytes are null")),
        // SAFETY: the host's promise that `length` bytes are there.
        _ => Ok(unsafe { std::slice::from_raw_parts(bytes.cast(), length) }),
    }
}

#[inline(always)]
pub unsafe fn name<'a>(name: *const c_char) -> Result<Option<&'a [u8]>> {
    if name.is_null() {
        return Ok(None);
    }
    // SAFETY: the host's promise that a NUL ends it.
    unsafe { bytes(name.cast(), CStr::from_ptr(name).count_bytes()).map(Some) }
}

pub fn c_name(name: &Name) -> [c_char; CCSCHED_NAME_SIZE] {
    name.padded().map(|byte| c_char::from_ne_bytes([byte]))
}

/// The entry of a descriptor; all of them name these fields alike.
macro_rules! entry {
    ($desc:expr, $target:expr, $target_name:expr) => {{
        let (target, has_context) = ($target, !$desc.context.is_null());
        $crate::state::EntrySpec {
            target: std::ptr::NonNull::new(target),
            call: $crate::host::Call {
                function: $crate::ffi::boundary::callback($desc.callback)?,
                object: if has_context { $desc.context } else { target },
            },
            has_context,
            destroy: $desc.destroy,
            name: $crate::ffi::boundary::name($desc.name)?,
            target_name: $crate::ffi::boundary::name($target_name)?,
            clock: $desc.clock,
            paused: $desc.flags & $crate::ffi::CCSCHED_PAUSED != 0,
        }
    }};
}
pub(super) use entry;
