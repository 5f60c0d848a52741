//! Timers and their selectors.

use super::boundary::{self, REFUSED, call, found, out, plain_entry, schedule, short_or_long};
use super::{CCSCHED_FLAG_PAUSED, CCSCHED_NOT_FOUND, CCSCHED_OK, ccsched_status, ccsched_t};
use super::{ccsched_callback, ccsched_clock, ccsched_context_fn, ccsched_handle};
use crate::dispatch::Manner::{Ask, Change};
use crate::dispatch::{Scheduler, removal, short};
use crate::error::{Error, Result, ensure, required};
use crate::hint::usually;
use crate::host::Target;
use crate::limits::CCSCHED_MAX_CALLS_PER_TICK;
use crate::spec::{Again, EntrySpec, Missed, Selector, SelectorKind, TimerOptions, TimerSpec};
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
/// Missed periods: a call for each, in order among the other timers, with the time between deadlines
/// as `dt`. Those past `max_burst` merge into the last call. With CCSCHED_FLAG_FROM_DEADLINE, a new
/// timer that is due already runs in the same tick, up to `max_burst` links. Native profile only.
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
    /// Any of the CCSCHED_FLAG_ constants.
    pub flags: u32,
    /// A CCSCHED_MISSED_ constant. In the cocos profiles leave it 0, for the engine's own way.
    pub missed: u32,
    /// For CCSCHED_MISSED_BURST: the most calls in one tick; 0 means 8.
    pub max_burst: u32,
}

boundary::desc!(ccsched_timer_desc);

/// The selector that is this function. Its bytes are those of the pointer itself.
pub(super) fn function_selector(function: &ccsched_callback) -> Result<Selector<'_>> {
    boundary::callback(*function)?;
    let (start, length) = (std::ptr::from_ref(function).cast(), size_of::<ccsched_callback>());
    // SAFETY: they are all the bytes of `function`, which has no padding.
    let bytes = unsafe { std::slice::from_raw_parts(start, length) };
    Ok(Selector { kind: SelectorKind::Function, bytes })
}

impl ccsched_selector {
    /// # Safety
    /// `bytes` must point to `length` bytes while this is borrowed.
    #[inline(always)]
    pub(super) unsafe fn read(&self) -> Result<Option<Selector<'_>>> {
        if usually(matches!(self.kind, CCSCHED_SELECTOR_MEMBER | CCSCHED_SELECTOR_KEY)) {
            let is_key = self.kind == CCSCHED_SELECTOR_KEY;
            let kind = if is_key { SelectorKind::Key } else { SelectorKind::Member };
            // SAFETY: the caller's promise.
            let bytes = unsafe { boundary::bytes(self.bytes, self.length) }?;
            return Ok(Some(Selector { kind, bytes }));
        }
        if self.kind == CCSCHED_SELECTOR_NONE {
            return Ok(None);
        }
        ensure(self.kind == CCSCHED_SELECTOR_FUNCTION, Error::Invalid(&"unknown selector kind"))?;
        function_selector(&self.function).map(Some)
    }
}

/// # Safety
/// `selector` must be null or valid, and so must its bytes.
#[inline(always)]
unsafe fn selector_at<'a>(selector: *const ccsched_selector) -> Result<Selector<'a>> {
    const NEEDED: Error = Error::Invalid(&"a selector is needed");
    // SAFETY: the caller's promise.
    required(unsafe { required(selector.as_ref(), NEEDED)?.read() }?, NEEDED)
}

/// The body of both functions that find a timer.
unsafe fn find_timer<'a>(
    scheduler: *mut ccsched_t,
    name: &str,
    target: *mut c_void,
    selector: impl FnOnce() -> Result<Selector<'a>>,
    handle: *mut ccsched_handle,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        out(handle).set(REFUSED);
        call(scheduler, name, Ask, |guard| {
            found(handle, guard.state().find_timer(boundary::target(target)?, selector()?))
        })
    }
}

/// The body of both functions that unschedule a timer.
unsafe fn unschedule_timer<'a>(
    scheduler: *mut ccsched_t,
    name: &str,
    target: *mut c_void,
    selector: impl FnOnce() -> Result<Selector<'a>>,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, name, Change, |guard| {
            let target = boundary::target(target)?;
            let removed = guard.state_mut().unschedule_timer(target, selector()?);
            removal::wait_for_entry(guard, removed, Some(target))
        })
    }
}

fn missed(desc: &ccsched_timer_desc) -> Result<Missed> {
    if desc.missed | desc.max_burst == CCSCHED_MISSED_MERGE {
        return Ok(Missed::Merge);
    }
    match (desc.missed, desc.max_burst) {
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
unsafe fn spec(desc: &ccsched_timer_desc) -> Result<TimerSpec<'_>> {
    boundary::known_flags(desc.flags, CCSCHED_FLAG_PAUSED | TimerOptions::all().bits())?;
    // SAFETY: the caller's promise.
    let entry = unsafe { boundary::entry!(desc, desc.target, desc.target_name) };
    // SAFETY: the caller's promise.
    let selector = unsafe { desc.selector.read() }?;
    let has_target = !desc.target.is_null();
    ensure(
        has_target || selector.is_none(),
        Error::Invalid(&"a timer with a selector needs a target"),
    )?;
    Ok(TimerSpec {
        entry,
        selector,
        interval: desc.interval,
        delay: desc.delay,
        repeat: desc.repeat,
        missed: missed(desc)?,
        options: TimerOptions::from_bits_truncate(desc.flags),
        is_new: false,
    })
}

/// Calls `callback(target, dt)` `repeat` + 1 times: first after `delay` seconds (one interval if
/// that is 0), then every `interval`. The callback is the selector. If the target has a timer with
/// that selector: native replaces it; cocos3 and axmol restart it with the new times but the old
/// callback; older engines change only its interval. Native refuses a NaN, and counts a negative
/// time as 0.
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
        call(scheduler, "ccsched_schedule_timer", Change, |guard| {
            let (entry, selector) = (plain_entry(target, callback)?, function_selector(&callback)?);
            let spec =
                TimerSpec { repeat, delay, ..TimerSpec::endless(entry, Some(selector), interval) };
            guard.add(|state| state.schedule_timer(&spec)).map(drop)
        })
    }
}

/// As ccsched_schedule_timer, with any kind of selector, and with CCSCHED_FLAG_PAUSED if `paused`.
/// It costs less than ccsched_schedule_timer_ex.
///
/// In a callback: as ccsched_schedule_timer. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_schedule_selector(
    scheduler: *mut ccsched_t,
    target: *mut c_void,
    selector: *const ccsched_selector,
    callback: ccsched_callback,
    interval: f64,
    repeat: u32,
    delay: f64,
    paused: bool,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_schedule_selector", Change, |guard| {
            let entry = EntrySpec { paused, ..plain_entry(target, callback)? };
            let selector = Some(selector_at(selector)?);
            // It is made anew for the long way, since only that needs it in memory.
            let spec =
                || TimerSpec { repeat, delay, ..TimerSpec::endless(entry, selector, interval) };
            let is_new = match guard.state_mut().schedule_timer_again(&spec()) {
                Again::Done => return Ok(()),
                again => again == Again::IsNew,
            };
            guard.add(|state| state.schedule_timer(&TimerSpec { is_new, ..spec() })).map(drop)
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
        schedule(scheduler, "ccsched_schedule_timer_ex", desc, handle, |state, desc| {
            state.schedule_timer(&spec(desc)?)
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
        unschedule_timer(scheduler, "ccsched_unschedule_timer", target, || {
            function_selector(&callback)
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
        unschedule_timer(scheduler, "ccsched_unschedule_timer_ex", target, || selector_at(selector))
    }
}

/// Asks whether the target has a timer whose selector is the function `callback`: CCSCHED_OK and
/// its handle if so, or else CCSCHED_NOT_FOUND. `handle` may be NULL.
///
/// In a callback: a timer in its last call is not found, except in the engines before 3.16. Any
/// thread; never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_find_timer(
    scheduler: *mut ccsched_t,
    target: *mut c_void,
    callback: ccsched_callback,
    handle: *mut ccsched_handle,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        find_timer(scheduler, "ccsched_find_timer", target, || function_selector(&callback), handle)
    }
}

/// As ccsched_find_timer, for any kind of selector.
///
/// In a callback: as ccsched_find_timer. Any thread; never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_find_timer_ex(
    scheduler: *mut ccsched_t,
    target: *mut c_void,
    selector: *const ccsched_selector,
    handle: *mut ccsched_handle,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        // A game's isScheduled comes here from its callbacks, and wants no handle.
        let short = |scheduler: &Scheduler| {
            let target = Target::new(target).filter(|_| usually(handle.is_null()))?;
            let selector = selector_at(selector).ok()?;
            let is_found =
                short::ask(scheduler, |cocos| cocos.groups.has(&cocos.cx, target, selector))?;
            Some(if is_found { CCSCHED_OK } else { CCSCHED_NOT_FOUND })
        };
        short_or_long(scheduler, short, move || {
            find_timer(scheduler, "ccsched_find_timer_ex", target, || selector_at(selector), handle)
        })
    }
}
