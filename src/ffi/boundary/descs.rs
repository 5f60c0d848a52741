//! Scheduling from a descriptor, whose context is the library's from the first moment.

use super::values::is_whole;
use super::{REFUSED, change, configure, guarded, out, read_sized};
use crate::dispatch::State;
use crate::error::Result;
use crate::ffi::{ccsched_context_fn, ccsched_handle, ccsched_status, ccsched_t};
use crate::host::Pointer;
use crate::spec::Scheduled;
use std::cell::Cell;

/// A struct that describes an entry.
pub trait Desc: Copy + Default {
    /// The least size that makes sense: up to the callback.
    const LEAST: usize;
    /// # Safety
    /// The descriptor must be the host's, and this may be called only once for it.
    unsafe fn context(&self) -> Owned;
    /// Whether it has no names and no rare options, so that reading it takes no calls.
    fn is_plain(&self) -> bool {
        false
    }
}

macro_rules! desc {
    ($type:ty $(, |$desc:ident| $is_plain:expr)?) => {
        impl $crate::ffi::boundary::Desc for $type {
            const LEAST: usize = std::mem::offset_of!($type, context);
            unsafe fn context(&self) -> $crate::ffi::boundary::Owned {
                // SAFETY: the host gave the two together, and the context is the library's.
                unsafe { $crate::ffi::boundary::Owned::new(self.context, self.destroy) }
            }
            $(fn is_plain(&self) -> bool {
                let $desc = self;
                $desc.name.is_null() && $is_plain
            })?
        }
    };
}
pub(crate) use desc;

/// Schedules from a descriptor, and destroys its context unless the state takes it. `check` makes a
/// spec of the descriptor, and `work` schedules that.
#[inline(always)]
pub unsafe fn schedule<'a, D: Desc + 'a, S>(
    scheduler: *mut ccsched_t,
    name: &str,
    desc: *const D,
    handle: *mut ccsched_handle,
    check: impl Fn(&'a D) -> Result<S> + Copy,
    work: impl Fn(&mut State, &S) -> Result<Scheduled> + Copy,
) -> ccsched_status {
    // SAFETY: the contract of every C function.
    guarded(
        #[inline(always)]
        || unsafe {
            // The compiler makes a lean copy of `check` for plain descriptors.
            if is_whole(desc)
                && (*desc).is_plain()
                && let Ok(spec) = &check(&*desc)
            {
                let context = (*desc).context();
                out(handle).set(REFUSED);
                return change(
                    scheduler,
                    name,
                    #[inline(always)]
                    |state| work(state, spec).map(|scheduled| context.follow(scheduled, handle)),
                );
            }
            schedule_any(scheduler, name, desc, handle, move |state, desc| {
                work(state, &check(&*desc)?)
            })
        },
    )
}

#[inline(never)]
unsafe fn schedule_any<D: Desc>(
    scheduler: *mut ccsched_t,
    name: &str,
    desc: *const D,
    handle: *mut ccsched_handle,
    work: impl Fn(&mut State, *const D) -> Result<Scheduled>,
) -> ccsched_status {
    // SAFETY: the contract of every C function. No reference to the descriptor is used after `work`,
    // since a destructor or hook may free it.
    unsafe {
        let copy;
        let (desc, size) = if is_whole(desc) {
            (desc, Ok(()))
        } else {
            copy = read_sized(desc, D::LEAST);
            (&raw const copy.0, copy.1)
        };
        let context = (*desc).context();
        out(handle).set(REFUSED);
        configure(scheduler, name, |state| {
            size?;
            work(state, desc).map(|scheduled| context.follow(scheduled, handle))
        })
    }
}

/// A context that is destroyed on drop, unless it has been handed over.
pub struct Owned {
    context: Pointer,
    destroy: Cell<ccsched_context_fn>,
}

impl Owned {
    /// # Safety
    /// `destroy` must take `context`, which nothing else may destroy.
    pub unsafe fn new(context: Pointer, destroy: ccsched_context_fn) -> Self {
        Self { context, destroy: Cell::new(destroy) }
    }

    pub fn hand_over(&self) {
        self.destroy.set(None);
    }

    /// Hands the context over if the state has taken it, and gives the host its handle.
    #[inline(always)]
    unsafe fn follow(&self, scheduled: Scheduled, handle: *mut ccsched_handle) {
        if scheduled.took_context {
            self.hand_over();
        }
        // SAFETY: the contract of every C function.
        unsafe { out(handle) }.set(scheduled.handle.into());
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

/// The entry of a descriptor; all of them name these fields alike.
macro_rules! entry {
    ($desc:expr, $target:expr, $target_name:expr) => {{
        let name = $crate::ffi::boundary::name($desc.name)?;
        let target_name = $crate::ffi::boundary::name($target_name)?;
        let (target, has_context) = ($target, !$desc.context.is_null());
        $crate::spec::EntrySpec {
            target: std::ptr::NonNull::new(target),
            call: $crate::host::Call {
                function: $crate::ffi::boundary::callback($desc.callback)?,
                object: if has_context { $desc.context } else { target },
            },
            has_context,
            destroy: $desc.destroy,
            name,
            target_name,
            clock: $desc.clock,
            paused: $desc.flags & $crate::ffi::CCSCHED_FLAG_PAUSED != 0,
        }
    }};
}
pub(crate) use entry;
