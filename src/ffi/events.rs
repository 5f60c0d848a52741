//! The event hook, from which a recorder learns the order of all threads' calls.

use super::boundary::status;
use super::{CCSCHED_OK, ccsched_status};
use crate::dispatch::{Event, EventHook};
use crate::host::Pointer;
use std::ffi::c_void;
use std::ptr;

/// Event: a call of this thread's is about to take effect. It comes again if ccsched_clear_target,
/// having waited for a callback, must clear what that has scheduled meanwhile.
pub const CCSCHED_EVENT_CALL: u32 = 1;
/// Event: that call has done its work and has written its results. The destructors that it causes
/// may follow. A call that an exception ends has no such event.
pub const CCSCHED_EVENT_RESULT: u32 = 2;
/// Event: a callback or a post begins.
pub const CCSCHED_EVENT_CALLBACK: u32 = 3;
/// Event: the destructor of an entry, or of a post in a tick, begins.
pub const CCSCHED_EVENT_DESTRUCTOR: u32 = 4;
/// Event: the release hook begins.
pub const CCSCHED_EVENT_RELEASE: u32 = 5;
/// Event: the log hook begins, with a warning.
pub const CCSCHED_EVENT_WARNING: u32 = 6;
/// Event: the innermost callback, destructor, release or warning has returned.
pub const CCSCHED_EVENT_RETURN: u32 = 7;
/// Event: an exception has ended it instead.
pub const CCSCHED_EVENT_THROW: u32 = 8;

/// Something that happens in a scheduler. Fields that do not apply are 0.
#[repr(C)]
pub struct ccsched_event {
    pub size: usize,
    /// A CCSCHED_EVENT_ constant. Later releases may add more.
    pub kind: u32,
    /// What the call returns.
    pub status: ccsched_status,
    /// The address of the callback or destructor.
    pub function: usize,
    /// Its first argument, or the target that is released.
    pub context: *mut c_void,
    /// The callback's `dt`.
    pub dt: f64,
}

/// Gets the events of all threads, one at a time and in the order in which they take effect. Other
/// threads wait while it runs. It must not throw, and cannot use the scheduler.
///
/// Return false, or true to keep other threads waiting until the destructor, release or warning
/// that begins has ended.
pub type ccsched_event_fn =
    Option<unsafe extern "C-unwind" fn(user: *mut c_void, event: *const ccsched_event) -> bool>;

pub(super) fn event_hook(function: ccsched_event_fn) -> Option<EventHook> {
    function.map(|function| EventHook { function: function as *const (), call })
}

unsafe fn call(hook: EventHook, user: Pointer, event: Event) -> bool {
    let of_kind = |kind| ccsched_event {
        size: size_of::<ccsched_event>(),
        kind,
        status: CCSCHED_OK,
        function: 0,
        context: ptr::null_mut(),
        dt: 0.0,
    };
    let event = match event {
        Event::Call => of_kind(CCSCHED_EVENT_CALL),
        Event::Result(error) => ccsched_event {
            status: status(error.map_or(Ok(()), Err)),
            ..of_kind(CCSCHED_EVENT_RESULT)
        },
        Event::Callback { function, context, dt } => {
            ccsched_event { function, context, dt: dt.into(), ..of_kind(CCSCHED_EVENT_CALLBACK) }
        }
        Event::Destructor { function, context } => {
            ccsched_event { function, context, ..of_kind(CCSCHED_EVENT_DESTRUCTOR) }
        }
        Event::Release(context) => ccsched_event { context, ..of_kind(CCSCHED_EVENT_RELEASE) },
        Event::Warning => of_kind(CCSCHED_EVENT_WARNING),
        Event::Return => of_kind(CCSCHED_EVENT_RETURN),
        Event::Throw => of_kind(CCSCHED_EVENT_THROW),
    };
    // SAFETY: `event_hook` made the pointer from such a function, and the host gave `user` with it.
    unsafe {
        let function = std::mem::transmute::<*const (), ccsched_event_fn>(hook.function);
        function.is_some_and(|function| function(user, &raw const event))
    }
}
