//! Script entries.

use super::boundary::{self, call, out, schedule};
use super::{CCSCHED_FLAG_PAUSED, ccsched_status, ccsched_t};
use super::{ccsched_callback, ccsched_clock, ccsched_context_fn, ccsched_handle};
use crate::dispatch::{Manner::Change, removal};
use std::ffi::{c_char, c_void};
use std::ptr;

/// A script entry: an endless timer without a target, known by an id.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ccsched_script_desc {
    pub size: usize,
    /// It must not longjmp: call Lua with lua_pcall.
    pub callback: ccsched_callback,
    pub context: *mut c_void,
    pub destroy: ccsched_context_fn,
    /// A name for diagnostics; copied, and may be NULL.
    pub name: *const c_char,
    pub clock: ccsched_clock,
    /// Seconds between calls; 0 means every tick.
    pub interval: f64,
    /// The id to use, or 0 to be given one.
    pub id: u32,
    /// CCSCHED_FLAG_PAUSED.
    pub flags: u32,
}

boundary::desc!(ccsched_script_desc);

/// Adds a script entry, and gives back its id (0 if refused). `id` and `handle` may be NULL.
///
/// In a callback: native never runs it in this tick; the cocos profiles start it in this tick
/// unless the script entries have begun. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_schedule_script(
    scheduler: *mut ccsched_t,
    desc: *const ccsched_script_desc,
    id: *mut u32,
    handle: *mut ccsched_handle,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        out(id).set(0);
        schedule(scheduler, "ccsched_schedule_script", desc, handle, |state, desc| {
            boundary::known_flags(desc.flags, CCSCHED_FLAG_PAUSED)?;
            let entry = boundary::entry!(desc, ptr::null_mut(), ptr::null());
            let (made, chosen) = state.schedule_script(entry, desc.interval, desc.id)?;
            out(id).set(chosen);
            Ok(made)
        })
    }
}

/// Unschedules the script entry with this id, if there is one. The cocos profiles destroy its
/// context when a tick next reaches it, as the engine does.
///
/// In a callback: it is not called again. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_unschedule_script(
    scheduler: *mut ccsched_t,
    id: u32,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_unschedule_script", Change, |guard| {
            let removed = guard.state_mut().unschedule_script(id);
            removal::wait_for_entry(guard, removed, None)
        })
    }
}
