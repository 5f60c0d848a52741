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
use crate::native::{CallColumns, Run, TimerId, Turn, Walk};
use crate::registry::EntryId;
use crate::text::Line;
use crate::unwind::on_unwind;

type Walked = Result<(), Destroyed>;

fn native<'a>(guard: &'a mut Guard) -> Walk<'a> {
    Walk(guard.state_mut().native_mut())
}

/// It is a function of its own, so that its frame is off the stack while a post ticks.
#[inline(never)]
pub fn walk(guard: &mut Guard) -> Walked {
    on_unwind(guard, walk_all, |guard| native(guard).cut_short())
        .inspect(|()| native(guard).end())
        .inspect_err(|Destroyed| native(guard).cut_short())
}

fn walk_all(guard: &mut Guard) -> Walked {
    while native(guard).is_in_steps() && native(guard).begin_step() {
        while call_run(guard, |walk| walk.seek_fixed_updates())? {}
        if native(guard).pick_step_timers() {
            call_timers(guard)?;
        }
    }
    if native(guard).has_clock_ended() {
        warn_of_ended_clock(guard)?;
    }
    while call_run(guard, |walk| walk.seek_updates())? {}
    if native(guard).pick_timers() { call_timers(guard) } else { Ok(()) }
}

#[cold]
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
    loop {
        let is_observed = guard.state().is_observed;
        let mut walk = native(guard);
        match walk.next_turn() {
            None => return Ok(()),
            Some(Turn::Lanes(block, lanes)) => {
                call_run(guard, |walk| walk.enter_lanes(block, lanes))?;
                continue;
            }
            Some(Turn::Timer(id)) if is_observed => observe_timer(guard, id),
            Some(Turn::Timer(id)) => {
                let (call, dt) = walk.begin_call(id);
                // SAFETY: the state has just begun it.
                guard.outside(|| unsafe { (call.function)(call.object, dt) });
            }
        }
        native(guard).end_call();
        guard.settle()?;
    }
}

#[cold]
fn observe_timer(guard: &mut Guard, id: TimerId) {
    let about = native(guard).0.describe(EntryId::Timer(id));
    let (call, dt) = native(guard).begin_call(id);
    // SAFETY: the state has just begun it.
    unsafe { guard.call(call, dt, |_| about) };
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
