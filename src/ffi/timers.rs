//! Timers and their selectors.

use super::boundary::{self, change, find, schedule, with_turn};
use super::{CCSCHED_FLAG_COUNT_TICKS, CCSCHED_FLAG_PAUSED, CCSCHED_FLAG_START_NEXT_TICK};
use super::{ccsched_callback, ccsched_clock, ccsched_context_fn, ccsched_handle};
use super::{ccsched_status, ccsched_t};
use crate::error::{Error, Result};
use crate::limits::CCSCHED_MAX_CALLS_PER_TICK;
use crate::state::{Core, Missed, Scheduled, Selector, TimerSpec};
use std::ffi::{c_char, c_void};

/// Selector kind: none. The timer is anonymous, and never replaces another.
pub const CCSCHED_SELECTOR_NONE: u32 = 0;
/// Selector kind: the pointer in `function`.
pub const CCSCHED_SELECTOR_FUNCTION: u32 = 1;
/// Selector kind: the bytes of a C++ member pointer. Zero any padding in them.
pub const CCSCHED_SELECTOR_MEMBER: u32 = 2;
/// Selector kind: a string key of any bytes. It is also the timer's name, unless it has another.
pub const CCSCHED_SELECTOR_KEY: u32 = 3;

/// Missed periods: merge them into one call, and stay on the beat.
pub const CCSCHED_MISSED_MERGE: u32 = 0;
/// Missed periods: a call for each, one after another, with the time between deadlines as `dt`.
/// Those past `max_burst` merge into the last call. Native profile only.
pub const CCSCHED_MISSED_BURST: u32 = 1;
/// Missed periods: one call, and the next interval counts from now. Native profile only.
pub const CCSCHED_MISSED_RESTART: u32 = 2;

/// What tells a target's timers apart. Selectors of different kinds never match. Bytes are copied.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ccsched_selector {
    /// A CCSCHED_SELECTOR_ constant.
    pub kind: u32,
    /// For CCSCHED_SELECTOR_FUNCTION.
    pub function: ccsched_callback,
    /// For CCSCHED_SELECTOR_MEMBER and CCSCHED_SELECTOR_KEY.
    pub bytes: *const c_void,
    pub length: usize,
}

/// A timer in full.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ccsched_timer_desc {
    pub size: usize,
    /// NULL makes a timer that only its handle reaches; it can have no selector.
    pub target: *mut c_void,
    pub callback: ccsched_callback,
    pub context: *mut c_void,
    pub destroy: ccsched_context_fn,
    /// Names for diagnostics, of the entry and of its target; copied, and either may be NULL.
    pub name: *const c_char,
    pub target_name: *const c_char,
    pub selector: ccsched_selector,
    pub clock: ccsched_clock,
    /// Seconds between calls; 0 means every tick.
    pub interval: f64,
    /// Seconds before the first call; 0 means one interval.
    pub delay: f64,
    /// Calls after the first: 0 makes a one-shot, CCSCHED_FOREVER an endless timer.
    pub repeat: u32,
    /// CCSCHED_FLAG_PAUSED, CCSCHED_FLAG_COUNT_TICKS, CCSCHED_FLAG_START_NEXT_TICK.
    pub flags: u32,
    /// A CCSCHED_MISSED_ constant. In the cocos profiles leave it 0, for the engine's own way.
    pub missed: u32,
    /// For CCSCHED_MISSED_BURST: the most calls in one tick; 0 means 8.
    pub max_burst: u32,
}

boundary::desc!(ccsched_timer_desc);

impl ccsched_selector {
    /// # Safety
    /// `bytes` must point to `length` bytes that outlive the result.
    #[inline(always)]
    unsafe fn read<'a>(&self) -> Result<Option<Selector<'a>>> {
        // SAFETY: the caller's promise.
        let bytes = || unsafe { boundary::bytes(self.bytes, self.length) };
        Ok(Some(match self.kind {
            CCSCHED_SELECTOR_NONE => return Ok(None),
            CCSCHED_SELECTOR_FUNCTION => Selector::Function(boundary::callback(self.function)?),
            CCSCHED_SELECTOR_MEMBER => Selector::Member(bytes()?),
            CCSCHED_SELECTOR_KEY => Selector::Key(bytes()?),
            _ => return Err(Error::Invalid(&"unknown selector kind")),
        }))
    }
}

/// # Safety
/// `selector` must be null or valid, and so must its bytes.
unsafe fn required<'a>(selector: *const ccsched_selector) -> Result<Selector<'a>> {
    // SAFETY: the caller's promise.
    let selector = unsafe { selector.as_ref().map(|selector| selector.read()) };
    selector.transpose()?.flatten().ok_or(Error::Invalid(&"a selector is needed"))
}

#[inline(always)]
fn missed(desc: &ccsched_timer_desc) -> Result<Missed> {
    match (desc.missed, desc.max_burst) {
        (CCSCHED_MISSED_MERGE, 0) => Ok(Missed::Merge),
        (CCSCHED_MISSED_RESTART, 0) => Ok(Missed::Restart),
        (CCSCHED_MISSED_BURST, 0) => Ok(Missed::Burst(8)),
        (CCSCHED_MISSED_BURST, most @ ..=CCSCHED_MAX_CALLS_PER_TICK) => Ok(Missed::Burst(most)),
        (CCSCHED_MISSED_BURST, _) => Err(Error::Limit(&"CCSCHED_MAX_CALLS_PER_TICK")),
        (_, 0) => Err(Error::Invalid(&"unknown policy for missed periods")),
        _ => Err(Error::Invalid(&"max_burst needs CCSCHED_MISSED_BURST")),
    }
}

/// # Safety
/// The descriptor's pointers must be valid while it is borrowed.
#[inline(always)]
unsafe fn spec(desc: &ccsched_timer_desc) -> Result<TimerSpec<'_>> {
    let known = CCSCHED_FLAG_PAUSED | CCSCHED_FLAG_COUNT_TICKS | CCSCHED_FLAG_START_NEXT_TICK;
    boundary::known_flags(desc.flags, known)?;
    // SAFETY: the caller's promise.
    let selector = unsafe { desc.selector.read() }?;
    if selector.is_some() && desc.target.is_null() {
        return Err(Error::Invalid(&"a timer with a selector needs a target"));
    }
    Ok(TimerSpec {
        // SAFETY: the caller's promise.
        entry: unsafe { boundary::entry!(desc, desc.target, desc.target_name) },
        selector,
        script: None,
        interval: desc.interval,
        delay: desc.delay,
        repeat: desc.repeat,
        missed: missed(desc)?,
        count_ticks: desc.flags & CCSCHED_FLAG_COUNT_TICKS != 0,
        start_next_tick: desc.flags & CCSCHED_FLAG_START_NEXT_TICK != 0,
    })
}

/// Tries the short cut first. Ruling out the rarer options beforehand lets the compiler drop them,
/// and so does having a copy for each profile, and one for timers without `TARGETS`.
///
/// # Safety
/// As `spec`.
#[inline(never)]
unsafe fn schedule_timer<const NATIVE: bool, const TARGETS: bool>(
    core: &mut Core,
    desc: &ccsched_timer_desc,
) -> Result<Scheduled> {
    #[inline(never)]
    unsafe fn in_full(core: &mut Core, desc: &ccsched_timer_desc) -> Result<Scheduled> {
        // SAFETY: the caller's promise.
        core.schedule_timer(&unsafe { spec(desc) }?)
    }
    let is_plain = desc.name.is_null()
        && desc.flags <= CCSCHED_FLAG_PAUSED
        && desc.missed | desc.max_burst == 0
        && (TARGETS || desc.target.is_null() && desc.target_name.is_null());
    // SAFETY: the caller's promise.
    unsafe {
        if is_plain
            && let Ok(spec) = spec(desc)
            && let Some(handle) = core.add_lone_timer::<NATIVE>(&spec)
        {
            return Ok(Scheduled { handle, took_context: true });
        }
        in_full(core, desc)
    }
}

/// Calls `callback(target, dt)` `repeat` + 1 times: first after `delay` seconds (one interval if
/// that is 0), then every `interval`. The callback is the selector. If the target has a timer with
/// that selector: native replaces it; cocos3 restarts it with the new times but the old callback;
/// cocos2 changes only its interval. Native refuses a NaN, and counts a negative time as 0.
///
/// In a callback: native never runs it in this tick; the cocos profiles start it in this tick if
/// the walk has yet to pass it. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_schedule_timer(
    scheduler: *mut ccsched_t,
    target: *mut c_void,
    callback: ccsched_callback,
    interval: f64,
    repeat: u32,
    delay: f64,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        change(scheduler, "ccsched_schedule_timer", move |core| {
            let (target, callback) = (boundary::target(target)?, boundary::callback(callback)?);
            if core.is_native() {
                core.schedule_plain_timer::<true>(target, callback, interval, repeat, delay)
            } else {
                core.schedule_plain_timer::<false>(target, callback, interval, repeat, delay)
            }
        })
    }
}

/// As ccsched_schedule_timer, with every option. `handle` may be NULL. Where a cocos profile
/// keeps the old timer, you get that one's handle; otherwise older handles go stale.
///
/// In a callback: as ccsched_schedule_timer. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_schedule_timer_ex(
    scheduler: *mut ccsched_t,
    desc: *const ccsched_timer_desc,
    handle: *mut ccsched_handle,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        schedule(scheduler, "ccsched_schedule_timer_ex", desc, handle, |core, desc| {
            match (core.is_native(), desc.target.is_null()) {
                (false, _) => schedule_timer::<false, true>(core, desc),
                (true, false) => schedule_timer::<true, true>(core, desc),
                (true, true) => schedule_timer::<true, false>(core, desc),
            }
        })
    }
}

/// Unschedules the target's timer whose selector is the function `callback`, if it has one.
///
/// In a callback: it is not called again. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_unschedule_timer(
    scheduler: *mut ccsched_t,
    target: *mut c_void,
    callback: ccsched_callback,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        with_turn(scheduler, "ccsched_unschedule_timer", |turn| {
            let selector = Selector::Function(boundary::callback(callback)?);
            turn.core().unschedule_timer(boundary::target(target)?, selector);
            Ok(())
        })
    }
}

/// As ccsched_unschedule_timer, for any kind of selector.
///
/// In a callback: it is not called again. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_unschedule_timer_ex(
    scheduler: *mut ccsched_t,
    target: *mut c_void,
    selector: *const ccsched_selector,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        with_turn(scheduler, "ccsched_unschedule_timer_ex", |turn| {
            turn.core().unschedule_timer(boundary::target(target)?, required(selector)?);
            Ok(())
        })
    }
}

/// Asks whether the target has a timer whose selector is the function `callback`: CCSCHED_OK and
/// its handle if so, or else CCSCHED_NOT_FOUND. `handle` may be NULL.
///
/// In a callback: a timer in its last call is not found, except in cocos2. Any thread; waits its
/// turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_find_timer(
    scheduler: *mut ccsched_t,
    target: *mut c_void,
    callback: ccsched_callback,
    handle: *mut ccsched_handle,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        find(scheduler, "ccsched_find_timer", handle, |core| {
            core.find_timer(
                boundary::target(target)?,
                Selector::Function(boundary::callback(callback)?),
            )
        })
    }
}

/// As ccsched_find_timer, for any kind of selector.
///
/// In a callback: as ccsched_find_timer. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_find_timer_ex(
    scheduler: *mut ccsched_t,
    target: *mut c_void,
    selector: *const ccsched_selector,
    handle: *mut ccsched_handle,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        find(scheduler, "ccsched_find_timer_ex", handle, |core| {
            core.find_timer(boundary::target(target)?, required(selector)?)
        })
    }
}
