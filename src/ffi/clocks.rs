//! Clocks: time scale, pause and fixed step.

use super::boundary::{call, out, write_sized};
use super::{ccsched_clock, ccsched_status, ccsched_t};
use crate::cocos::NO_CLOCKS;
use crate::dispatch::Manner::{Ask, Change, Resume};

/// The state of a clock. The cocos profiles have only `time_scale`; the rest is 0 there.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ccsched_clock_info {
    pub size: usize,
    pub time_scale: f64,
    /// Seconds that the clock has run.
    pub time: f64,
    /// Ticks that began while it was running.
    pub ticks: u64,
    pub fixed_step: f64,
    /// How far the clock is past its last fixed step, from 0 up to 1, for interpolation.
    pub fixed_fraction: f64,
    pub max_fixed_steps: u32,
    /// Whether this clock itself is paused. It also stands still while an ancestor is.
    pub paused: bool,
    pub reserved: [u8; 3],
    pub step_tolerance: f64,
    /// Its parent, if `has_parent` is set.
    pub parent: ccsched_clock,
    pub has_parent: bool,
    pub padding: [u8; 7],
}

/// Sets the factor on a clock's `dt`. It must be finite, and may be 0 or negative, though a native
/// clock never runs backwards. A child's scale multiplies its parent's.
///
/// In a callback: applies from the next tick, but in a fixed step from the moment of that step. Any
/// thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_set_time_scale(
    scheduler: *mut ccsched_t,
    clock: ccsched_clock,
    scale: f64,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_set_time_scale", Change, |guard| {
            guard.state_mut().set_time_scale(clock, scale)
        })
    }
}

/// Caps the `dt` that a clock without a parent takes from a tick, before its scale. After a stall
/// that clock and its descendants go on where they were, while other clocks get the whole time. 0,
/// the default, means no cap. The cap of ccsched_set_max_dt acts first. A child clock is refused
/// with CCSCHED_INVALID_ARGUMENT. Native profile only.
///
/// In a callback: as ccsched_set_time_scale. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_set_clock_max_dt(
    scheduler: *mut ccsched_t,
    clock: ccsched_clock,
    seconds: f64,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_set_clock_max_dt", Change, |guard| {
            guard.state_mut().native(NO_CLOCKS)?.set_clock_max_dt(clock, seconds)
        })
    }
}

/// Fills `info`, whose `size` you have set.
///
/// In a callback: this tick's time has been added already, but in a fixed step only up to the moment
/// of that step. Any thread; never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_get_clock(
    scheduler: *mut ccsched_t,
    clock: ccsched_clock,
    info: *mut ccsched_clock_info,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_get_clock", Ask, |guard| {
            write_sized(info, || {
                let clock = guard.state().clock_info(clock)?;
                Ok(ccsched_clock_info {
                    time_scale: clock.scale,
                    time: clock.time,
                    ticks: clock.ticks,
                    fixed_step: clock.step,
                    fixed_fraction: clock.fraction,
                    max_fixed_steps: clock.max_steps,
                    paused: clock.paused,
                    step_tolerance: clock.tolerance,
                    parent: clock.parent.unwrap_or_default(),
                    has_parent: clock.parent.is_some(),
                    ..Default::default()
                })
            })
        })
    }
}

/// Adds a clock, at time 0 and scale 1. Updates of all clocks run in one order of priority. Fixed
/// steps, and then timers, run in the order of the moments at which they fall, the oldest clock first
/// on a tie. A refused call gives back a stale id. Native profile only.
///
/// In a callback: it starts with the next tick, but in a fixed step at once. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_create_clock(
    scheduler: *mut ccsched_t,
    clock: *mut ccsched_clock,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe { create(scheduler, "ccsched_create_clock", None, clock) }
}

/// As ccsched_create_clock, for a clock that follows `parent` for life: its scale multiplies the
/// parent's, it stands still while the parent does, and it starts with the length of the parent's
/// fixed step. A child with nothing due adds nothing to the cost of a tick, so prefer children when
/// each character has a clock. Among clocks without a parent, each different scale costs a little.
///
/// In a callback: it starts with the next tick, but in a fixed step at once. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_create_child_clock(
    scheduler: *mut ccsched_t,
    parent: ccsched_clock,
    clock: *mut ccsched_clock,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe { create(scheduler, "ccsched_create_child_clock", Some(parent), clock) }
}

unsafe fn create(
    scheduler: *mut ccsched_t,
    name: &str,
    parent: Option<ccsched_clock>,
    clock: *mut ccsched_clock,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        let mut clock = out(clock);
        clock.set(ccsched_clock::MAX);
        call(scheduler, name, Change, |guard| {
            clock.require()?;
            clock.set(guard.state_mut().native(NO_CLOCKS)?.create_clock(parent)?);
            Ok(())
        })
    }
}

/// Destroys a clock other than the default one, with its descendants, and unschedules their
/// entries.
///
/// In a callback: none of them is called again. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_destroy_clock(
    scheduler: *mut ccsched_t,
    clock: ccsched_clock,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_destroy_clock", Change, |guard| {
            guard.state_mut().native(NO_CLOCKS)?.destroy_clock(clock)
        })
    }
}

/// Stops a clock and its descendants. Unlike at scale 0, nothing on them is called. Native
/// profile only.
///
/// In a callback: applies at once. Any thread; never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_pause_clock(
    scheduler: *mut ccsched_t,
    clock: ccsched_clock,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_pause_clock", Ask, |guard| {
            guard.state_mut().native(NO_CLOCKS)?.set_clock_paused(clock, true)
        })
    }
}

/// Undoes ccsched_pause_clock.
///
/// In a callback: in a fixed step, the clock goes on from the moment of that step. Otherwise it runs
/// nothing more in this tick. Any thread; never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_resume_clock(
    scheduler: *mut ccsched_t,
    clock: ccsched_clock,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_resume_clock", Resume, |guard| {
            guard.state_mut().native(NO_CLOCKS)?.set_clock_paused(clock, false)
        })
    }
}

/// Sets the length, in seconds, of the clock's fixed steps, and the most steps in one tick; whole
/// steps beyond that are dropped. They start as 1/60, or the parent's length, and 8. Time is gathered
/// towards a step only while the clock has a CCSCHED_FLAG_FIXED_STEP entry. Native profile only.
///
/// In a callback: applies from the next step. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_set_fixed_step(
    scheduler: *mut ccsched_t,
    clock: ccsched_clock,
    step: f64,
    max_steps: u32,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_set_fixed_step", Change, |guard| {
            guard.state_mut().native(NO_CLOCKS)?.set_fixed_step(clock, step, max_steps)
        })
    }
}

/// Steadies the clock's fixed steps against timing noise. A tick that is within `seconds` of a
/// whole number of steps gets that many, for as long as the simulation stays about that near to the
/// clock. No time is gained or lost in the long run. 0.002 suits most displays, and more than half
/// a step counts as half. 0, the default, switches it off. Native profile only.
///
/// In a callback: applies from the next tick. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_set_step_tolerance(
    scheduler: *mut ccsched_t,
    clock: ccsched_clock,
    seconds: f64,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_set_step_tolerance", Change, |guard| {
            guard.state_mut().native(NO_CLOCKS)?.set_step_tolerance(clock, seconds)
        })
    }
}
