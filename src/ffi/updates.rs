//! Updates.

use super::boundary::{self, REFUSED, call, found, out, plain_entry, schedule};
use super::{CCSCHED_FLAG_FIXED_STEP, CCSCHED_FLAG_PAUSED};
use super::{ccsched_callback, ccsched_clock, ccsched_context_fn, ccsched_handle};
use super::{ccsched_status, ccsched_t};
use crate::cocos::NO_FIXED_STEPS;
use crate::dispatch::Manner::{Ask, Change};
use crate::dispatch::removal;
use crate::handle::Kind;
use crate::spec::UpdateSpec;
use std::ffi::{c_char, c_void};

/// An update in full.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ccsched_update_desc {
    pub size: usize,
    /// NULL makes an update that only its handle reaches.
    pub target: *mut c_void,
    pub callback: ccsched_callback,
    pub context: *mut c_void,
    pub destroy: ccsched_context_fn,
    /// Names for diagnostics, of the entry and of its target; copied, and either may be NULL.
    pub name: *const c_char,
    pub target_name: *const c_char,
    pub clock: ccsched_clock,
    /// Lower runs first; equals run in the order of scheduling.
    pub priority: i32,
    /// CCSCHED_FLAG_PAUSED, CCSCHED_FLAG_FIXED_STEP.
    pub flags: u32,
}

boundary::desc!(ccsched_update_desc);

/// Calls `callback(target, dt)` on every tick. If the target has an update: native keeps its place
/// if the priority is the same, and takes the new callback; cocos3 replaces it only if the
/// priority differs; cocos2 keeps the old one. docs/behaviour-cocos.md has every release's rule.
///
/// In a callback: native first runs it in the next tick; the cocos profiles run it in this one if
/// it lands beyond the walk's next stop. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_schedule_update(
    scheduler: *mut ccsched_t,
    target: *mut c_void,
    callback: ccsched_callback,
    priority: i32,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_schedule_update", Change, |guard| {
            let spec =
                UpdateSpec { entry: plain_entry(target, callback)?, priority, kind: Kind::Update };
            guard.add(|state| state.schedule_update(&spec)).map(drop)
        })
    }
}

/// As ccsched_schedule_update, with every option. `handle` may be NULL. Where a cocos profile
/// keeps the old update, you get that one's handle; otherwise older handles go stale.
///
/// In a callback: as ccsched_schedule_update. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_schedule_update_ex(
    scheduler: *mut ccsched_t,
    desc: *const ccsched_update_desc,
    handle: *mut ccsched_handle,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        schedule(scheduler, "ccsched_schedule_update_ex", desc, handle, |state, desc| {
            boundary::known_flags(desc.flags, CCSCHED_FLAG_PAUSED | CCSCHED_FLAG_FIXED_STEP)?;
            let entry = boundary::entry!(desc, desc.target, desc.target_name);
            let is_fixed = desc.flags & CCSCHED_FLAG_FIXED_STEP != 0;
            let kind = if is_fixed { Kind::FixedUpdate } else { Kind::Update };
            state.schedule_update(&UpdateSpec { entry, priority: desc.priority, kind })
        })
    }
}

/// Asks whether the target has an update: CCSCHED_OK and its handle if so, or else
/// CCSCHED_NOT_FOUND. `handle` may be NULL.
///
/// In a callback: allowed. Any thread; never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_find_update(
    scheduler: *mut ccsched_t,
    target: *mut c_void,
    handle: *mut ccsched_handle,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        out(handle).set(REFUSED);
        call(scheduler, "ccsched_find_update", Ask, |guard| {
            found(handle, guard.state().find_update(boundary::target(target)?))
        })
    }
}

/// Unschedules the target's update, if it has one.
///
/// In a callback: it is not called again; cocos2 keeps its place and its hold until the script
/// entries have run. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_unschedule_update(
    scheduler: *mut ccsched_t,
    target: *mut c_void,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_unschedule_update", Change, |guard| {
            let target = boundary::target(target)?;
            let removed = guard.state_mut().unschedule_update(target, Kind::Update);
            removal::wait_for_entry(guard, removed, Some(target))
        })
    }
}

/// Unschedules the target's CCSCHED_FLAG_FIXED_STEP update, if it has one. Native profile only.
///
/// In a callback: it is not called again. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_unschedule_fixed_update(
    scheduler: *mut ccsched_t,
    target: *mut c_void,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_unschedule_fixed_update", Change, |guard| {
            let (state, target) = (guard.state_mut(), boundary::target(target)?);
            state.native(NO_FIXED_STEPS)?;
            state.unschedule_update(target, Kind::FixedUpdate);
            Ok(())
        })
    }
}
