//! Scheduling from a descriptor, whose context is the library's from the first moment.

use super::values::is_whole;
use super::{REFUSED, call, guarded, out, read_sized};
use crate::dispatch::{Manner, State};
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
}

macro_rules! desc {
    ($type:ty) => {
        impl $crate::ffi::boundary::Desc for $type {
            const LEAST: usize = std::mem::offset_of!($type, context);
            unsafe fn context(&self) -> $crate::ffi::boundary::Owned {
                // SAFETY: the host gave the two together, and the context is the library's.
                unsafe { $crate::ffi::boundary::Owned::new(self.context, self.destroy) }
            }
        }
    };
}
pub(crate) use desc;

/// Has `work` schedule from a descriptor, and destroys its context unless the state takes it.
#[inline(always)]
pub unsafe fn schedule<D: Desc>(
    scheduler: *mut ccsched_t,
    name: &str,
    desc: *const D,
    handle: *mut ccsched_handle,
    work: impl FnOnce(&mut State, &D) -> Result<Scheduled>,
) -> ccsched_status {
    // SAFETY: the contract of every C function.
    guarded(|| unsafe {
        let copy;
        let (desc, size) = if is_whole(desc) {
            (desc, Ok(()))
        } else {
            copy = read_sized(desc, D::LEAST);
            (&raw const copy.0, copy.1)
        };
        let context = (*desc).context();
        out(handle).set(REFUSED);
        call(scheduler, name, Manner::Change, |guard| {
            size?;
            let scheduled = guard.add(|state| work(state, &*desc))?;
            if scheduled.took_context {
                context.hand_over();
            }
            out(handle).set(scheduled.handle.into());
            Ok(())
        })
    })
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
}

impl Drop for Owned {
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
