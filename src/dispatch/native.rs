//! A tick in the native profile, up to its posts.
//!
//! Every loop here ends. A cursor only moves on, and passes over what this tick has added. A list
//! of due timers only shrinks. A burst, and the steps of a clock, are counted.
//!
//! Unsafe code: each call is made as soon as the state has begun it.

#![allow(unsafe_code)]

use super::guard::{Destroyed, Guard};
use crate::native::{Calls, ClockId, Counts, Native, Run, Turn};
use crate::registry::EntryId;
use crate::unwind::finally;

type Walked = Result<(), Destroyed>;

#[inline]
fn native<'a>(guard: &'a mut Guard) -> &'a mut Native {
    guard.state_mut().native_mut()
}

/// It is a function of its own, so that its frame is off the stack while a post ticks.
#[inline(never)]
pub fn walk(guard: &mut Guard) -> Walked {
    finally(guard, walk_all, |guard| native(guard).end_walk())
}

#[inline]
fn walk_all(guard: &mut Guard) -> Walked {
    if native(guard).gather_steps() {
        for_each_clock(guard, walk_steps)?;
    }
    while call_run(guard, Native::seek_updates)? {}
    if native(guard).begin_timers() {
        for_each_clock(guard, |guard, clock| {
            walk_timers(guard, clock, Counts::Seconds)?;
            walk_timers(guard, clock, Counts::Ticks)
        })?;
    }
    Ok(())
}

#[inline]
fn for_each_clock(guard: &mut Guard, visit: impl Fn(&mut Guard, ClockId) -> Walked) -> Walked {
    for position in 0..native(guard).awake_clocks().len() {
        let clock = native(guard).awake_clocks()[position];
        visit(guard, clock)?;
    }
    Ok(())
}

#[inline(never)]
fn walk_steps(guard: &mut Guard, clock: ClockId) -> Walked {
    while native(guard).begin_step(clock) {
        while call_run(guard, |native| native.seek_fixed_updates(clock))? {}
        native(guard).begin_step_timers(clock);
        walk_timers(guard, clock, Counts::Steps)?;
    }
    Ok(())
}

#[inline]
fn walk_timers(guard: &mut Guard, clock: ClockId, counts: Counts) -> Walked {
    if native(guard).has_turns(clock, counts) { take_turns(guard, clock, counts) } else { Ok(()) }
}

#[inline(never)]
fn take_turns(guard: &mut Guard, clock: ClockId, counts: Counts) -> Walked {
    // A timer's description, as it was before its call began, while calls are observed.
    let mut about = None;
    loop {
        let begins = !guard.state().is_observed || about.is_some();
        match native(guard).next_turn(clock, counts, begins) {
            None => return Ok(()),
            Some(Turn::Lanes(bound)) => call_lanes(guard, clock, bound)?,
            Some(Turn::Timer(id)) => about = Some(native(guard).describe(EntryId::Timer(id))),
            Some(Turn::Call(call, dt)) => {
                // SAFETY: the state has just begun it.
                unsafe {
                    guard.call(call, dt, |_| about.expect("an observed timer is described first"))
                };
                about = None;
                native(guard).end_call();
                guard.settle()?;
            }
        }
    }
}

#[cold]
fn observe_lane(guard: &mut Guard, dt: f32) {
    let (call, about) = native(guard).begin_observed_call();
    // SAFETY: the state has just begun it.
    unsafe { guard.call(call, dt, |_| about) };
}

#[inline(never)]
fn call_lanes(guard: &mut Guard, clock: ClockId, bound: u64) -> Walked {
    call_run(guard, |native| native.seek_lanes(clock, bound)).map(drop)
}

/// Makes the calls of the run that `seek` finds, until one of them changes anything. Returns
/// whether there was a run.
#[inline]
fn call_run<C: Calls>(
    guard: &mut Guard,
    seek: impl FnOnce(&mut Native) -> Option<Run<C>>,
) -> Result<bool, Destroyed> {
    let is_observed = guard.state().is_observed;
    let found =
        guard.lease(|state| seek(state.native_mut()).map(|run| (run.block, (run.lanes, run.dt))));
    let Some((lease, (lanes, dt))) = found else { return Ok(false) };
    if is_observed {
        observe_lane(guard, dt);
    // SAFETY: the closure gives each lane's own call.
    } else if unsafe { lease.call_each(lanes, move |columns, lane| (columns.begin_call(lane), dt)) }
        .is_some()
    {
        return Ok(true);
    }
    native(guard).end_call();
    guard.settle().map(|()| true)
}
