//! The host's pointers and functions, as plain values. Only the driver calls them.

use crate::ffi::{ccsched_entry_fn, ccsched_log_fn, ccsched_target_fn};
use std::ffi::c_void;
use std::ptr::{self, NonNull};

pub type Pointer = *mut c_void;
pub type Target = NonNull<c_void>;
pub type Callback = unsafe extern "C-unwind" fn(Pointer, f32);
pub type ContextFn = unsafe extern "C-unwind" fn(Pointer);

/// A callback with its first argument.
#[derive(Clone, Copy)]
pub struct Call {
    pub function: Callback,
    pub object: Pointer,
}

impl Call {
    /// Fills lanes that hold nothing.
    pub const VACANT: Self = {
        extern "C-unwind" fn nothing(_: Pointer, _: f32) {}
        Self { function: nothing, object: ptr::null_mut() }
    };

    pub fn address(self) -> usize {
        self.function as usize
    }
}

/// The hooks given at creation.
#[derive(Clone, Copy)]
pub struct Hooks {
    pub user: Pointer,
    pub destroy: Option<ContextFn>,
    pub retain: ccsched_target_fn,
    pub release: ccsched_target_fn,
    pub log: ccsched_log_fn,
    pub wake: Option<ContextFn>,
}

/// The hooks around each call.
#[derive(Clone, Copy, Default)]
pub struct CallHooks {
    pub begin: ccsched_entry_fn,
    pub end: ccsched_entry_fn,
    pub user: Pointer,
}
