//! A tick in the native profile, up to its posts.
//!
//! Every loop here ends. A cursor only moves on, and passes over what its round has added. A timer
//! gets a second turn in a round only in a burst or a chain. Those are counted, and so are steps.
//!
//! Unsafe code: each call is made as soon as the state has begun it.

#![allow(unsafe_code)]

use super::guard::{Destroyed, Guard};
use super::hooks;
use super::lease::Lease;
use crate::native::{CallColumns, Run, Turn, Walk};
use crate::text::Line;
use crate::unwind::finally;

type Walked = Result<(), Destroyed>;

fn native<'a>(guard: &'a mut Guard) -> Walk<'a> {
    Walk(guard.state_mut().native_mut())
}

/// It is a function of its own, so that its frame is off the stack while a post ticks.
#[inline(never)]
pub fn walk(guard: &mut Guard) -> Walked {
    finally(guard, walk_all, |guard| native(guard).end())
}

fn walk_all(guard: &mut Guard) -> Walked {
    while native(guard).begin_step() {
        while call_run(guard, |walk| walk.seek_fixed_updates())? {}
        native(guard).pick_step_timers();
        call_timers(guard)?;
    }
    if native(guard).has_clock_ended() {
        warn_of_ended_clock(guard)?;
    }
    while call_run(guard, |walk| walk.seek_updates())? {}
    native(guard).pick_timers();
    call_timers(guard)
}

fn warn_of_ended_clock(guard: &mut Guard) -> Walked {
    hooks::warn(
        guard,
        &Line::of(format_args!(
            "a clock has run for 207 years, and stands still from now on, with its timers, steps and \
         children. Give it a smaller scale, and its timers shorter intervals."
        )),
    );
    guard.settle()
}

fn call_timers(guard: &mut Guard) -> Walked {
    // A timer's description, as it was before its call began, while calls are observed.
    let mut about = None;
    loop {
        let begins = !guard.state().is_observed || about.is_some();
        match native(guard).next_turn(begins) {
            None => return Ok(()),
            Some(Turn::Lanes(bound)) => drop(call_run(guard, |walk| walk.seek_lanes(bound))?),
            Some(Turn::Timer(id)) => about = Some(native(guard).0.describe(id)),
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

fn observe_lane(guard: &mut Guard, dt: f32) {
    let (call, about) = native(guard).begin_observed_call();
    // SAFETY: the state has just begun it.
    unsafe { guard.call(call, dt, |_| about) };
}

/// Makes the calls of the run that `seek` finds, until one of them changes anything. Returns
/// whether there was a run.
fn call_run<C: CallColumns>(
    guard: &mut Guard,
    seek: impl FnOnce(Walk) -> Option<Run<C>>,
) -> Result<bool, Destroyed> {
    let is_observed = guard.state().is_observed;
    let found = Lease::take(guard, |state| {
        seek(Walk(state.native_mut())).map(|run| (run.block, (run.lanes, run.dt)))
    });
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
