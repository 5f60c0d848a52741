//! Posts whose context the library keeps by value.

use super::hooks::{deliver, fault};
use super::{Library, blank, object_of, ok};
use crate::harness::event::{Answer, Args, Context, Event, Object, Reply};
use ccsched::*;
use std::ffi::c_void;
use std::ptr;
use std::sync::LazyLock;

/// Like many a C++ object it points to itself, so it notices if it is copied byte by byte.
#[repr(C)]
struct Value {
    context: Context,
    /// Null once it has been moved from.
    address: *const Value,
}

/// The smallest type that holds a value, and the largest that the library allows.
static TYPES: LazyLock<[ccsched_post_type; 2]> = LazyLock::new(|| {
    [size_of::<Value>(), CCSCHED_MAX_POST_SIZE as _].map(|value_size| ccsched_post_type {
        value_size,
        r#move: Some(move_value),
        function: Some(run),
        destroy: Some(destroy),
        ..blank()
    })
});

/// Destroys the value unless the library has taken it, as a C++ caller would even when it throws.
struct Local(Value);

impl Drop for Local {
    fn drop(&mut self) {
        if !self.0.address.is_null() {
            deliver(Event::Destructor(self.0.context));
        }
    }
}

impl Library {
    pub fn post_value(self, args: Args) -> Reply {
        let context = args.context.expect("a context");
        let mut local = Local(Value { context, address: ptr::dangling() });
        let value = ptr::from_mut(&mut local.0).cast();
        // SAFETY: the harness holds a reference, the type is static and the value is a local.
        ok(unsafe { ccsched_post_value(self.0, &TYPES[context % 2], value) })?;
        Ok(Answer::Done)
    }
}

/// What the callback of this entry or post gets.
pub fn object_in(info: &ccsched_entry_info) -> Object {
    match object_of(info.object) {
        Object::Target(_) if info.kind == CCSCHED_KIND_POST => {
            // SAFETY: a post whose context is not one of our odd numbers is a value in the queue.
            Object::Context(unsafe { context_in(info.object) })
        }
        object => object,
    }
}

/// # Safety
/// The pointer must be to a value that `move_value` has made.
unsafe fn context_in(pointer: *mut c_void) -> Context {
    // SAFETY: the caller's promise.
    let value = unsafe { &*pointer.cast::<Value>() };
    if !ptr::eq(value, value.address) || !pointer.addr().is_multiple_of(16) {
        fault(format!("the value of post {} has moved, or is not aligned", value.context));
    }
    value.context
}

unsafe extern "C-unwind" fn move_value(to: *mut c_void, from: *mut c_void) {
    let (to, from) = (to.cast::<Value>(), from.cast::<Value>());
    // SAFETY: the library passes the local of `post_value`, and room for another.
    unsafe {
        to.write(Value { context: (*from).context, address: to });
        (*from).address = ptr::null();
    }
}

unsafe extern "C-unwind" fn run(value: *mut c_void) {
    // SAFETY: the library passes what `move_value` made.
    deliver(Event::Post(unsafe { context_in(value) }));
}

unsafe extern "C-unwind" fn destroy(value: *mut c_void) {
    // SAFETY: as in `run`.
    deliver(Event::Destructor(unsafe { context_in(value) }));
}
