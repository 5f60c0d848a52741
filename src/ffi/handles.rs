//! What a handle can do, and what can be asked about an entry.

use super::boundary::{self, call, write_sized};
use super::{ccsched_callback, ccsched_clock, ccsched_handle, ccsched_status, ccsched_t};
use crate::dispatch::Manner::{Ask, Change, Outwait, Resume};
use crate::dispatch::{inspect, removal};
use crate::error::Error;
use crate::handle::{Handle, Kind};
use crate::host::pointer_to;
use crate::limits::CCSCHED_NAME_SIZE;
use crate::registry::{CurrentCall, Description};
use std::ffi::{c_char, c_void};

/// Kind of entry: an update.
pub const CCSCHED_KIND_UPDATE: u32 = 1;
/// Kind of entry: an update with CCSCHED_FLAG_FIXED_STEP.
pub const CCSCHED_KIND_FIXED_UPDATE: u32 = 2;
/// Kind of entry: a timer.
pub const CCSCHED_KIND_TIMER: u32 = 3;
/// Kind of entry: a script entry.
pub const CCSCHED_KIND_SCRIPT: u32 = 4;
/// Kind of entry: an owner of posts.
pub const CCSCHED_KIND_OWNER: u32 = 5;
/// Kind of entry: a post. Later versions may add kinds.
pub const CCSCHED_KIND_POST: u32 = 6;

/// What is known about an entry or a post.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ccsched_entry_info {
    pub size: usize,
    pub target: *mut c_void,
    /// NULL for owners and posts.
    pub callback: ccsched_callback,
    /// What the callback gets: the context, or else the target.
    pub object: *mut c_void,
    pub handle: ccsched_handle,
    pub clock: ccsched_clock,
    /// A timer's interval.
    pub interval: f64,
    /// Time on the timer's clock until its next call; 0 if that is overdue. In the cocos profiles
    /// a new timer needs one tick more.
    pub remaining: f64,
    /// A CCSCHED_KIND_ constant.
    pub kind: u32,
    /// An update's priority.
    pub priority: i32,
    /// Calls yet to begin, or CCSCHED_FOREVER.
    pub calls_left: u32,
    /// A script entry's id.
    pub script_id: u32,
    /// Whether it is paused through its handle, through its target, and through its clock.
    pub paused: bool,
    pub target_paused: bool,
    pub clock_paused: bool,
    /// Whether `interval` and `remaining` are in ticks, not seconds.
    pub counts_ticks: bool,
    pub reserved: u32,
    /// Its name or else its key, and its target's name; empty if there is none. Both are always
    /// printable UTF-8: other bytes appear as \xNN, a backslash is doubled, and a name too long
    /// for the field ends in "...".
    pub name: [c_char; CCSCHED_NAME_SIZE],
    pub target_name: [c_char; CCSCHED_NAME_SIZE],
    /// Whether it was scheduled with CCSCHED_FLAG_FIXED_STEP.
    pub fixed_step: bool,
    pub padding: [u8; 7],
}

/// The callback in progress.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ccsched_call_info {
    pub size: usize,
    pub target: *mut c_void,
    /// Stale already in the last call of a native timer.
    pub handle: ccsched_handle,
    /// Periods of a native timer that passed without a call of their own; otherwise 0.
    pub missed: u64,
    /// How long ago this call was due, in seconds on its clock; if periods were missed, since the
    /// first of them. It is 0 for updates, in the cocos profiles, and for a timer that counts ticks
    /// or runs in every tick.
    pub late: f64,
}

impl From<Handle> for ccsched_handle {
    fn from(handle: Handle) -> Self {
        Self { generation: handle.serial, index: handle.index, revision: handle.table }
    }
}

impl From<ccsched_handle> for Handle {
    fn from(handle: ccsched_handle) -> Self {
        Self { serial: handle.generation, index: handle.index, table: handle.revision }
    }
}

pub(super) fn kind_number(kind: Kind) -> u32 {
    match kind {
        Kind::Update => CCSCHED_KIND_UPDATE,
        Kind::FixedUpdate => CCSCHED_KIND_FIXED_UPDATE,
        Kind::Timer => CCSCHED_KIND_TIMER,
        Kind::Script => CCSCHED_KIND_SCRIPT,
        Kind::Owner => CCSCHED_KIND_OWNER,
        Kind::Post => CCSCHED_KIND_POST,
    }
}

impl From<&Description> for ccsched_entry_info {
    fn from(entry: &Description) -> Self {
        Self {
            size: size_of::<Self>(),
            target: pointer_to(entry.target),
            callback: entry.callback,
            object: entry.object,
            handle: entry.handle.into(),
            clock: entry.clock,
            interval: entry.timing.interval,
            remaining: entry.timing.remaining,
            kind: kind_number(entry.kind),
            priority: entry.priority,
            calls_left: entry.timing.calls_left,
            script_id: entry.script_id,
            paused: entry.paused,
            target_paused: entry.target_paused,
            clock_paused: entry.clock_paused,
            counts_ticks: entry.timing.counts_ticks,
            reserved: 0,
            name: boundary::c_name(&entry.name),
            target_name: boundary::c_name(&entry.target_name),
            fixed_step: entry.timing.fixed_step,
            padding: [0; 7],
        }
    }
}

/// Unschedules the entry, or cancels the post if it has not begun. Like every function that takes
/// a handle, it returns CCSCHED_NOT_FOUND for a stale one.
///
/// In a callback: it is not called again. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_cancel(
    scheduler: *mut ccsched_t,
    handle: ccsched_handle,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_cancel", Change, |guard| removal::cancel(guard, handle.into()))
    }
}

/// As ccsched_cancel, for a destructor, which has no way to report CCSCHED_BUSY. Once it has
/// returned, with any status, the entry's callback is not running on another thread and never will.
/// If another thread has the turn, the context is destroyed there.
///
/// In a callback: as ccsched_cancel. Any thread; waits only while another thread is in this very
/// entry's callback, in a post that it owns or in a visit to it, and then for as long as that takes.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_cancel_and_wait(
    scheduler: *mut ccsched_t,
    handle: ccsched_handle,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_cancel_and_wait", Outwait, |guard| {
            removal::cancel_and_wait(guard, handle.into())
        })
    }
}

/// Pauses one update, timer or script entry. This flag is apart from its target's: the entry runs
/// only while both are clear.
///
/// In a callback: applies at once. Any thread; never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_pause_entry(
    scheduler: *mut ccsched_t,
    handle: ccsched_handle,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_pause_entry", Ask, |guard| {
            guard.state_mut().set_entry_paused(handle.into(), true)
        })
    }
}

/// Undoes ccsched_pause_entry.
///
/// In a callback: as ccsched_resume_target. Any thread; never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_resume_entry(
    scheduler: *mut ccsched_t,
    handle: ccsched_handle,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_resume_entry", Resume, |guard| {
            guard.state_mut().set_entry_paused(handle.into(), false)
        })
    }
}

/// Starts a timer or script entry afresh: its delay and all its calls lie ahead again. It keeps
/// its handle, its pause flags and its place in the order of scheduling.
///
/// In a callback: once the native timers have begun, it gives up its turn in this tick. In the
/// cocos profiles a timer that restarts itself starts afresh when the call returns. Any thread;
/// waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_restart_entry(
    scheduler: *mut ccsched_t,
    handle: ccsched_handle,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_restart_entry", Change, |guard| {
            guard.state_mut().restart(handle.into())
        })
    }
}

/// Changes the interval of a timer or script entry without a restart: the running period keeps
/// its start and takes the new length, and a delay still running is not affected. If that puts a
/// native timer's deadline in the past, it is due now and its beat goes on from there. One whose
/// interval becomes 0 has its last call as its deadline; that change may need memory.
///
/// In a callback: once the native timers have begun, a timer whose interval changes gives up its
/// turn in this tick. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_set_interval(
    scheduler: *mut ccsched_t,
    handle: ccsched_handle,
    interval: f64,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_set_interval", Change, |guard| {
            guard.state_mut().set_interval(handle.into(), interval)
        })
    }
}

/// Moves the next call of a timer or script entry to `seconds` from now, and its beat goes on from
/// there. 0 or less means the next tick. It is in ticks for a timer that counts them. Like a delay,
/// it is not affected by ccsched_set_interval. Native profile only.
///
/// In a callback: the timer does not run (again) in this tick, or a fixed-step timer in this step.
/// But if it has no time left and is given none, nothing changes. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_set_remaining(
    scheduler: *mut ccsched_t,
    handle: ccsched_handle,
    seconds: f64,
) -> ccsched_status {
    const UNSUPPORTED: Error =
        Error::Unsupported(&"setting the time remaining needs the native profile");
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_set_remaining", Change, |guard| {
            guard.state_mut().native(UNSUPPORTED)?.set_remaining(handle.into(), seconds)
        })
    }
}

/// Fills `info`, whose `size` you have set, with the time remaining, the calls left and the rest.
///
/// In a callback: allowed. Any thread; never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_get_entry(
    scheduler: *mut ccsched_t,
    handle: ccsched_handle,
    info: *mut ccsched_entry_info,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_get_entry", Ask, |guard| {
            write_sized(info, || Ok((&inspect::describe(guard, handle.into())?).into()))
        })
    }
}

/// Fills `info`, whose `size` you have set, for the update, timer or script entry being called.
///
/// In a callback: that is its use; elsewhere, posts and other threads included, it returns
/// CCSCHED_NOT_FOUND. Any thread; never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_get_current_call(
    scheduler: *mut ccsched_t,
    info: *mut ccsched_call_info,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_get_current_call", Ask, |guard| {
            write_sized(info, || {
                let CurrentCall { handle, target, missed, late } =
                    inspect::current_call(guard).ok_or(Error::NotFound)?;
                Ok(ccsched_call_info {
                    size: 0,
                    target: pointer_to(target),
                    handle: handle.into(),
                    missed,
                    late,
                })
            })
        })
    }
}
