//! The host's pointers and functions, as plain values. Only `dispatch` calls them.

use std::ffi::{c_char, c_void};
use std::ptr::{self, NonNull};

pub type Pointer = *mut c_void;
pub type Target = NonNull<c_void>;
pub type Callback = unsafe extern "C-unwind" fn(Pointer, f32);
pub type ContextFn = unsafe extern "C-unwind" fn(Pointer);
pub type TargetFn = unsafe extern "C-unwind" fn(Pointer, Pointer);
pub type LogFn = unsafe extern "C-unwind" fn(Pointer, u32, *const c_char);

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

/// A target as the host sees it: null if there is none.
pub fn pointer_to(target: Option<Target>) -> Pointer {
    target.map_or(ptr::null_mut(), Target::as_ptr)
}

/// The hooks given at creation.
#[derive(Clone, Copy)]
pub struct Hooks {
    pub user: Pointer,
    pub destroy: Option<ContextFn>,
    pub retain: Option<TargetFn>,
    pub release: Option<TargetFn>,
    pub log: Option<LogFn>,
    pub wake: Option<ContextFn>,
}
