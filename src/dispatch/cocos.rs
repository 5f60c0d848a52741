//! A tick in the cocos profiles, up to its posts.
//!
//! Unsafe code: each call is made as soon as the state has begun it.

#![allow(unsafe_code)]

use super::guard::{Destroyed, Guard};
use super::hooks;
use super::lease::Lease;
use super::state::State;
use crate::cocos::{Context, Stop, TimerColumns, TimerWalk, Timers, UpdateColumns};
use crate::registry::{EntryId, Warnings};
use crate::rules::UpdateRemoval;
use crate::store::Block;
use crate::unwind::{finally, on_unwind};

type Walked = Result<(), Destroyed>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum List {
    Groups,
    Scripts,
}

impl List {
    #[inline(always)]
    fn of(self, state: &mut State) -> (&mut Timers, &mut Context) {
        let cocos = state.cocos_mut();
        (if self == Self::Groups { &mut cocos.groups } else { &mut cocos.scripts }, &mut cocos.cx)
    }
}

#[inline(always)]
pub fn walk(guard: &mut Guard) -> Walked {
    on_unwind(guard, walk_all, abandon_tick).inspect_err(|Destroyed| abandon_tick(guard))
}

#[cold]
fn abandon_tick(guard: &mut Guard) {
    let cocos = guard.state_mut().cocos_mut();
    cocos.updates.end_call(&mut cocos.cx);
    cocos.updates.end_walk();
    cocos.updates.unlock();
}

#[inline(always)]
fn walk_all(guard: &mut Guard) -> Walked {
    walk_updates(guard)?;
    if guard.state().pending().warnings == Warnings::All {
        look_for_traps(guard)?;
    }
    walk_timers(guard, List::Groups)?;
    let cocos = guard.state_mut().cocos_mut();
    if cocos.scripts.lanes.is_empty() && !cocos.updates.lanes.has_marks() {
        cocos.updates.unlock();
        return Ok(());
    }
    finish_walk(guard)
}

#[cold]
fn look_for_traps(guard: &mut Guard) -> Walked {
    guard.state_mut().cocos_mut().warn_of_stalled_timer();
    guard.settle()?;
    guard.state_mut().cocos_mut().watch_tick();
    hooks::log_findings(guard);
    guard.settle()
}

/// Calls the script entries and removes the cancelled updates, in the engine's order.
#[inline(never)]
fn finish_walk(guard: &mut Guard) -> Walked {
    let scripts_are_locked =
        guard.state().cocos().cx.rules.update_removal == UpdateRemoval::AfterScripts;
    if scripts_are_locked {
        walk_timers(guard, List::Scripts)?;
    }
    loop {
        let cocos = guard.state_mut().cocos_mut();
        let may_have_any = cocos.updates.lanes.has_marks() && cocos.updates.cancels(&cocos.cx);
        if !may_have_any || !cocos.updates.remove_next_cancelled(&mut cocos.cx) {
            cocos.updates.end_walk();
            cocos.updates.unlock();
            break;
        }
        guard.settle()?;
    }
    if scripts_are_locked { Ok(()) } else { walk_timers(guard, List::Scripts) }
}

#[inline(always)]
fn walk_updates(guard: &mut Guard) -> Walked {
    loop {
        let is_observed = guard.state().is_observed;
        let found = guard.lease(|state| {
            let cocos = state.cocos_mut();
            cocos.updates.seek(&cocos.cx).map(|(block, lanes)| (block, (lanes, cocos.cx.dt)))
        });
        let Some((lease, (lanes, dt))) = found else { break };
        let read = move |columns: &mut UpdateColumns, lane: usize| (columns.0[lane].0, dt);
        if is_observed {
            observe_update(guard, dt);
        // SAFETY: `read` gives each lane's own call.
        } else if let Some(mut lease) = unsafe { lease.call_each(lanes, read) } {
            match lease.block().next() {
                Some(_) => continue,
                None => break,
            }
        }
        let cocos = guard.state_mut().cocos_mut();
        cocos.updates.end_call(&mut cocos.cx);
        guard.settle()?;
    }
    guard.state_mut().cocos_mut().updates.end_walk();
    Ok(())
}

#[cold]
fn observe_update(guard: &mut Guard, dt: f32) {
    let cocos = guard.state().cocos();
    let id = cocos.updates.running().expect("the cursor is at an update");
    let (call, _) = cocos.updates.lanes.row(cocos.registry().updates[id].data);
    // SAFETY: it is the call at the cursor.
    unsafe { guard.call(call, dt, |state| state.cocos().describe(EntryId::Update(id))) };
}

fn walk_timers(guard: &mut Guard, list: List) -> Walked {
    let (timers, cx) = list.of(guard.state_mut());
    if timers.lanes.is_empty() {
        return Ok(());
    }
    let mut walk = TimerWalk::new(timers, cx);
    // An exception, or the scheduler's destruction, may cut the walk short.
    let end = |(guard, walk): &mut (&mut Guard, &mut TimerWalk)| {
        let (timers, cx) = list.of(guard.state_mut());
        walk.end_call(timers, cx);
        timers.leave_empty_group(cx);
        timers.end_walk();
    };
    finally(&mut (guard, &mut walk), |(guard, walk)| visit_timers(guard, list, walk), end)
}

fn visit_timers(guard: &mut Guard, list: List, walk: &mut TimerWalk) -> Walked {
    loop {
        let is_observed = guard.state().is_observed;
        let found = guard.lease(|state| Some((walk.seek(list.of(state).0)?, ())));
        let Some((mut lease, ())) = found else { return Ok(()) };
        let called = if is_observed {
            walk.begin_call(lease.block()).map(|(timer, dt)| {
                let describe = |state: &State| state.cocos().describe_running();
                // SAFETY: the state has just begun it.
                unsafe { guard.call(timer.call, dt, describe) };
            })
        } else {
            call_timers(lease, walk)
        };
        let (timers, cx) = list.of(guard.state_mut());
        match called {
            Ok(()) => walk.end_call(timers, cx),
            Err(Stop::Cancelled) => timers.remove_cancelled(cx),
            Err(Stop::Passed) => continue,
        }
        guard.settle()?;
        let (timers, cx) = list.of(guard.state_mut());
        if timers.leave_empty_group(cx) && cx.registry.pending.holds() {
            // The engine looks for the next group before it releases this one's target.
            let next = timers.lanes.cursor().and_then(|at| timers.lanes.after(at));
            guard.settle()?;
            if next.is_none() {
                return Ok(());
            }
        }
    }
}

/// Calls the due timers of one block, up to a call that the caller must end.
fn call_timers(mut lease: Lease<Block<TimerColumns>>, walk: &mut TimerWalk) -> Result<(), Stop> {
    loop {
        let (timer, dt) = walk.begin_call(lease.block())?;
        // SAFETY: the state has just begun it.
        let Some(kept) = (unsafe { lease.call(timer.call, dt) }) else { return Ok(()) };
        lease = kept;
        if !walk.end_plain_call(lease.block()) {
            return Ok(());
        }
    }
}
