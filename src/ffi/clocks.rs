//! Clocks: time scale, pause and fixed step.

use super::boundary::{ask, out, set_paused, with_turn, write_sized};
use super::{ccsched_clock, ccsched_status, ccsched_t};
use crate::state::Pausable;

/// The state of a clock. The cocos profiles have only `time_scale`; the rest is 0 there.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ccsched_clock_info {
    pub size: usize,
    pub time_scale: f64,
    /// Seconds that the clock has run.
    pub time: f64,
    /// Ticks in which it was not paused.
    pub ticks: u64,
    pub fixed_step: f64,
    /// How far the clock is past its last fixed step, from 0 up to 1, for interpolation.
    pub fixed_fraction: f64,
    pub max_fixed_steps: u32,
    pub paused: bool,
    pub reserved: [u8; 3],
}

/// Sets the factor on a clock's `dt`. It must be finite, and may be 0 or negative, though a native
/// clock never runs backwards. Clocks do not affect one another.
///
/// In a callback: applies from the next tick. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_set_time_scale(
    scheduler: *mut ccsched_t,
    clock: ccsched_clock,
    scale: f64,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        with_turn(scheduler, "ccsched_set_time_scale", |turn| {
            turn.core().set_time_scale(clock, scale)
        })
    }
}

/// Fills `info`, whose `size` you have set.
///
/// In a callback: this tick's time has been added already. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_get_clock(
    scheduler: *mut ccsched_t,
    clock: ccsched_clock,
    info: *mut ccsched_clock_info,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        ask(scheduler, "ccsched_get_clock", |turn| {
            write_sized(info, || {
                let clock = turn.core().read_clock(clock)?;
                Ok(ccsched_clock_info {
                    time_scale: clock.scale,
                    time: clock.time,
                    ticks: clock.ticks,
                    fixed_step: clock.step,
                    fixed_fraction: clock.fraction,
                    max_fixed_steps: clock.max_steps,
                    paused: clock.paused,
                    ..Default::default()
                })
            })
        })
    }
}

/// Adds a clock, at time 0 and scale 1. Updates of all clocks run in one order of priority. Fixed
/// steps and timers run clock by clock, oldest first; on each, timers that count ticks run last.
/// A refused call gives back a stale id. Native profile only.
///
/// In a callback: it starts with the next tick. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_create_clock(
    scheduler: *mut ccsched_t,
    clock: *mut ccsched_clock,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        let mut clock = out(clock);
        clock.set(ccsched_clock::MAX);
        with_turn(scheduler, "ccsched_create_clock", |turn| {
            clock.require()?;
            clock.set(turn.core().create_clock()?);
            Ok(())
        })
    }
}

/// Destroys a clock other than the default one, and unschedules its entries. If it has any, that
/// takes a pass over all entries.
///
/// In a callback: none of them is called again. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_destroy_clock(
    scheduler: *mut ccsched_t,
    clock: ccsched_clock,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        with_turn(scheduler, "ccsched_destroy_clock", |turn| turn.core().destroy_clock(clock))
    }
}

/// Stops a clock. Unlike at scale 0, nothing on it is called. Native profile only.
///
/// In a callback: applies at once. Any thread; never waits, and so while another thread is inside
/// the scheduler it returns CCSCHED_OK without checking the id.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_pause_clock(
    scheduler: *mut ccsched_t,
    clock: ccsched_clock,
) -> ccsched_status {
    let clock = Pausable::Clock(clock);
    // SAFETY: the module's contract.
    unsafe { set_paused(scheduler, "ccsched_pause_clock", Ok(clock), true) }
}

/// Undoes ccsched_pause_clock.
///
/// In a callback: a clock that has been paused at any point in a tick runs nothing more in that
/// tick. Any thread; never waits, as ccsched_pause_clock.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_resume_clock(
    scheduler: *mut ccsched_t,
    clock: ccsched_clock,
) -> ccsched_status {
    let clock = Pausable::Clock(clock);
    // SAFETY: the module's contract.
    unsafe { set_paused(scheduler, "ccsched_resume_clock", Ok(clock), false) }
}

/// Sets the step, in seconds, of the clock's fixed updates, and the most steps in one tick; whole
/// steps beyond that are dropped. They start as 1/60 and 8. Time is gathered towards a step only
/// in ticks that begin with such an update on the clock. Native profile only.
///
/// In a callback: applies from the next tick. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_set_fixed_step(
    scheduler: *mut ccsched_t,
    clock: ccsched_clock,
    step: f64,
    max_steps: u32,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        with_turn(scheduler, "ccsched_set_fixed_step", |turn| {
            turn.core().set_fixed_step(clock, step, max_steps)
        })
    }
}
