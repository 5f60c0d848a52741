//! Status codes and the version. A number, once given out, is never reused.

use crate::error::Error;
use std::ffi::c_char;

/// Version: changes when a program must be changed.
pub const CCSCHED_VERSION_MAJOR: u32 = 1;
/// Version: changes when something is added.
pub const CCSCHED_VERSION_MINOR: u32 = 2;
/// Version: changes when something is corrected.
pub const CCSCHED_VERSION_PATCH: u32 = 0;

/// The result of a call: CCSCHED_OK or a reason for refusing it. Later versions may add reasons.
pub type ccsched_status = i32;

/// Status: done.
pub const CCSCHED_OK: ccsched_status = 0;
/// Status: a null pointer, a NaN, an unknown constant or a value out of range.
pub const CCSCHED_INVALID_ARGUMENT: ccsched_status = 1;
/// Status: a struct's `size` is not set, or comes from a newer header than the library.
pub const CCSCHED_BAD_SIZE: ccsched_status = 2;
/// Status: the allocator returned NULL.
pub const CCSCHED_OUT_OF_MEMORY: ccsched_status = 3;
/// Status: a stated limit would be passed.
pub const CCSCHED_LIMIT: ccsched_status = 4;
/// Status: this profile, this kind of entry or this processor does not offer that.
pub const CCSCHED_UNSUPPORTED: ccsched_status = 5;
/// Status: a stale handle or clock, or nothing that matches. Only a stale clock is logged.
pub const CCSCHED_NOT_FOUND: ccsched_status = 6;
/// Status: that script id is in use.
pub const CCSCHED_ALREADY_EXISTS: ccsched_status = 7;
/// Status: another thread kept the turn for longer than `wait_ms`.
pub const CCSCHED_BUSY: ccsched_status = 8;
/// Status: a tick from a callback that is not a post, or a save or a restore during a tick.
pub const CCSCHED_NESTED: ccsched_status = 9;
/// Status: the scheduler has been destroyed. Not logged.
pub const CCSCHED_DESTROYED: ccsched_status = 10;
/// Status: the list does not fit; the count says how long it is. Not logged.
pub const CCSCHED_BUFFER_TOO_SMALL: ccsched_status = 11;
/// Status: saved state is cut off or damaged.
pub const CCSCHED_DAMAGED: ccsched_status = 12;
/// Status: saved state comes from a newer version of the library.
pub const CCSCHED_TOO_NEW: ccsched_status = 13;
/// Status: the hook of a save or a restore does not know an entry.
pub const CCSCHED_UNKNOWN_ID: ccsched_status = 14;

pub(crate) fn status_of(error: Error) -> ccsched_status {
    match error {
        Error::Invalid(_) => CCSCHED_INVALID_ARGUMENT,
        Error::BadSize => CCSCHED_BAD_SIZE,
        Error::OutOfMemory => CCSCHED_OUT_OF_MEMORY,
        Error::Limit(_) => CCSCHED_LIMIT,
        Error::Unsupported(_) => CCSCHED_UNSUPPORTED,
        Error::NotFound | Error::DestroyedClock => CCSCHED_NOT_FOUND,
        Error::AlreadyExists => CCSCHED_ALREADY_EXISTS,
        Error::Busy => CCSCHED_BUSY,
        // The removal has been made.
        Error::StillRunning => CCSCHED_OK,
        Error::NestedTick | Error::FromAllocator | Error::InTick => CCSCHED_NESTED,
        Error::Destroyed => CCSCHED_DESTROYED,
        Error::BufferTooSmall => CCSCHED_BUFFER_TOO_SMALL,
        Error::Damaged(_) => CCSCHED_DAMAGED,
        Error::TooNew => CCSCHED_TOO_NEW,
        Error::UnknownId(_) => CCSCHED_UNKNOWN_ID,
    }
}

/// The library's version as major * 10000 + minor * 100 + patch.
///
/// In a callback: allowed. Any thread; never waits.
#[unsafe(no_mangle)]
pub extern "C" fn ccsched_version() -> u32 {
    CCSCHED_VERSION_MAJOR * 10_000 + CCSCHED_VERSION_MINOR * 100 + CCSCHED_VERSION_PATCH
}

/// A static string that describes `status`; never NULL.
///
/// In a callback: allowed. Any thread; never waits.
#[unsafe(no_mangle)]
pub extern "C" fn ccsched_status_message(status: ccsched_status) -> *const c_char {
    match status {
        CCSCHED_OK => c"ok",
        CCSCHED_INVALID_ARGUMENT => c"invalid argument",
        CCSCHED_BAD_SIZE => c"the struct's size is not set, or is newer than the library",
        CCSCHED_OUT_OF_MEMORY => c"out of memory",
        CCSCHED_LIMIT => c"a limit would be passed",
        CCSCHED_UNSUPPORTED => c"not offered by this profile, kind of entry or processor",
        CCSCHED_NOT_FOUND => c"not found",
        CCSCHED_ALREADY_EXISTS => c"the script id is in use",
        CCSCHED_BUSY => c"another thread kept the scheduler for too long",
        CCSCHED_NESTED => c"not allowed from this callback",
        CCSCHED_DESTROYED => c"the scheduler has been destroyed",
        CCSCHED_BUFFER_TOO_SMALL => c"the buffer is too small",
        CCSCHED_DAMAGED => c"the saved state is cut off or damaged",
        CCSCHED_TOO_NEW => c"the saved state is newer than the library",
        CCSCHED_UNKNOWN_ID => c"the hook does not know an entry",
        _ => c"unknown status",
    }
    .as_ptr()
}
