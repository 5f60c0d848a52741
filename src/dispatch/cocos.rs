//! A tick in the cocos profiles, up to its posts.
//!
//! Unsafe code: each call is made as soon as the state has begun it.

#![allow(unsafe_code)]

use super::guard::{Destroyed, Guard};
use super::hooks;
use super::lease::Lease;
use super::state::State;
use crate::cocos::{Context, Stop, Stretch, TimerWalk, Timers, UpdateColumns};
use crate::hint::seldom;
use crate::registry::Warnings;
use crate::rules::{Firing, UpdateRemoval};
use crate::store::lanes_in;
use crate::unwind::on_unwind;

type Walked = Result<(), Destroyed>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum List {
    Groups,
    Scripts,
}

impl List {
    fn of(self, state: &mut State) -> (&mut Timers, &mut Context) {
        let cocos = state.cocos_mut();
        (if self == Self::Groups { &mut cocos.groups } else { &mut cocos.scripts }, &mut cocos.cx)
    }
}

#[inline]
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

#[inline]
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
        let found = Lease::take(guard, |state| {
            let cocos = state.cocos_mut();
            let (block, lanes) = cocos.updates.seek(&cocos.cx)?;
            Some((block, (lanes, cocos.cx.dt)))
        });
        let Some((mut lease, (lanes, dt))) = found else { break };
        let read = move |columns: &mut UpdateColumns, lane: usize| (columns.0[lane].0, dt);
        if seldom(is_observed) {
            let (call, dt) = read(&mut lease.block().columns, lanes.trailing_zeros() as usize);
            // SAFETY: it is the call at the cursor.
            unsafe { guard.call(call, dt, |state| state.cocos().describe_running()) };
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

#[inline(always)]
fn walk_timers(guard: &mut Guard, list: List) -> Walked {
    let (timers, cx) = list.of(guard.state_mut());
    let Some(found) = timers.pass_quiet(cx) else { return Ok(()) };
    match cx.rules.firing {
        Firing::CatchUp => finish_timers::<true>(guard, list, found),
        Firing::Once => finish_timers::<false>(guard, list, found),
    }
}

/// It is compiled by itself for each firing rule, so that neither pays for the other.
#[inline(never)]
fn finish_timers<const CATCHES_UP: bool>(guard: &mut Guard, list: List, found: Stretch) -> Walked {
    let firing = if CATCHES_UP { Firing::CatchUp } else { Firing::Once };
    let (timers, cx) = list.of(guard.state_mut());
    let walk = TimerWalk::new(timers, cx, found);
    let abandon = |(guard, walk): &mut (&mut Guard, TimerWalk)| {
        let (timers, cx) = list.of(guard.state_mut());
        walk.end_call(timers, cx);
        timers.leave_empty_group(cx);
        walk.end(timers);
    };
    let both = &mut (guard, walk);
    on_unwind(both, |(guard, walk)| visit_timers(guard, list, walk, firing), abandon)
        .inspect_err(|Destroyed| abandon(both))?;
    both.1.end(list.of(both.0.state_mut()).0);
    Ok(())
}

#[inline(always)]
fn visit_timers(guard: &mut Guard, list: List, walk: &mut TimerWalk, firing: Firing) -> Walked {
    loop {
        let is_again =
            seldom(walk.take_may_repeat()) && walk.is_due_again(list.of(guard.state_mut()).0);
        let visited =
            if is_again { Err(Stop::Due) } else { visit_plainly(guard, list, walk, firing) };
        let Err(stop) = visited else { return Ok(()) };
        if stop == Stop::Due {
            let (call, dt) = walk.begin_call(list.of(guard.state_mut()).0, !is_again);
            // SAFETY: the walk has just begun it.
            unsafe { guard.call(call, dt, |state| state.cocos().describe_running()) };
        }
        let (timers, cx) = list.of(guard.state_mut());
        match stop {
            Stop::Due | Stop::Called => walk.end_call(timers, cx),
            Stop::Cancelled => timers.remove_cancelled(cx),
        }
        let holds = cx.registry.pending.holds();
        guard.settle()?;
        if holds && !leave_empty_group(guard, list)? {
            return Ok(());
        }
    }
}

/// Releases the visited target if it has no timers left. Returns whether the walk goes on.
fn leave_empty_group(guard: &mut Guard, list: List) -> Result<bool, Destroyed> {
    let (timers, cx) = list.of(guard.state_mut());
    if !timers.leave_empty_group(cx) {
        return Ok(true);
    }
    // The engine looks for the next group before it releases this one's target.
    let next = timers.lanes.cursor().and_then(|at| timers.lanes.after(at));
    guard.settle().map(|()| next.is_some())
}

/// Visits timers and calls them, for as long as their blocks alone will do.
#[inline(always)]
fn visit_plainly(
    guard: &mut Guard,
    list: List,
    walk: &mut TimerWalk,
    firing: Firing,
) -> Result<(), Stop> {
    let is_observed = guard.state().is_observed;
    while let Some((mut lease, lanes)) = Lease::take(
        guard,
        #[inline(always)]
        |state| walk.seek(list.of(state).0),
    ) {
        if seldom(is_observed) {
            for lane in lanes_in(lanes) {
                if walk.visit(lease.block(), lane)? {
                    return Err(Stop::Due);
                }
            }
            continue;
        }
        for lane in lanes_in(lanes) {
            if !walk.visit(lease.block(), lane)? {
                continue;
            }
            let Some(call) = lease.block().columns.timers[lane].take_plain_call() else {
                let dt = walk.begin_first_call(lease.block(), lane, firing);
                let call = lease.block().columns.timers[lane].take_call();
                // SAFETY: the walk has just begun it.
                unsafe { lease.call(call, dt) };
                return Err(Stop::Called);
            };
            let dt = walk.begin_first_call(lease.block(), lane, firing);
            // SAFETY: the walk has just begun it.
            lease = unsafe { lease.call(call, dt) }.ok_or(Stop::Called)?;
            while let Some((call, dt)) = walk.end_plain_call(lease.block(), lane, firing)? {
                // SAFETY: the walk has just begun it.
                lease = unsafe { lease.call(call, dt) }.ok_or(Stop::Called)?;
            }
        }
    }
    Ok(())
}
