//! A tick in the cocos profiles, up to its posts.

use super::guard::{Destroyed, Guard};
use super::lease::Lease;
use super::state::State;
use crate::cocos::{
    BURST, Context, Due, Onward, Progress, Style, TimerColumns, Timers, UpdateColumns,
};
use crate::error::rarely;
use crate::registry::{EntryId, Warnings};
use crate::rules::{Firing, UpdateRemoval};
use crate::store::{Block, LANES};
use crate::unwind::on_unwind;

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
    let walked = guard.apart(
        #[inline(always)]
        |guard| {
            on_unwind(
                guard,
                #[inline(always)]
                |guard| guard.apart(walk_all),
                abandon_tick,
            )
        },
    );
    walked.inspect_err(|Destroyed| guard.apart(abandon_tick))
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
        guard.apart(look_for_traps)?;
    }
    walk_timers(guard, List::Groups)?;
    let cocos = guard.state_mut().cocos_mut();
    if cocos.scripts.list.lanes.is_empty() && !cocos.updates.lanes.has_marks() {
        cocos.updates.unlock();
        return Ok(());
    }
    guard.apart(finish_walk)
}

#[cold]
fn look_for_traps(guard: &mut Guard) -> Walked {
    guard.state_mut().cocos_mut().warn_of_stalled_timer();
    guard.settle()?;
    guard.state_mut().cocos_mut().watch_tick();
    guard.log_findings();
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
        let read = move |columns: &mut UpdateColumns, lane: usize| {
            (columns.0[lane].0, columns.0[lane].1, dt)
        };
        if is_observed {
            guard.apart(|guard| observe_update(guard, dt));
        } else if let Some(mut lease) = lease.call_each(lanes, read) {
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
    let (call, target) = cocos.updates.lanes.row(cocos.registry().updates[id].data);
    guard.call(call, target, dt, |state| state.cocos().describe(EntryId::Update(id)));
}

#[inline(always)]
fn walk_timers(guard: &mut Guard, list: List) -> Walked {
    let (timers, cx) = list.of(guard.state_mut());
    if timers.list.begin_walk(cx.dt) { guard.apart(|guard| walk_list(guard, list)) } else { Ok(()) }
}

#[inline(never)]
fn walk_list(guard: &mut Guard, list: List) -> Walked {
    let abandon = |(guard, progress): &mut (&mut Guard, &mut Progress)| {
        let (timers, cx) = list.of(guard.state_mut());
        timers.abandon_walk(cx, progress);
    };
    let walk = &mut (guard, &mut Progress::default());
    on_unwind(
        walk,
        #[inline(always)]
        |(guard, progress)| {
            guard.apart(
                #[inline(always)]
                |guard| visit_timers(guard, list, progress),
            )
        },
        abandon,
    )
    .inspect_err(|Destroyed| abandon(walk))
}

#[inline(always)]
fn visit_timers(guard: &mut Guard, list: List, progress: &mut Progress) -> Walked {
    let (timers, cx) = list.of(guard.state_mut());
    let (style, most) = (cx.style(), if timers.are_scripts { 1 } else { BURST });
    loop {
        let is_observed = guard.state().is_observed;
        let Some((lease, due)) = guard.lease(|state| list.of(state).0.seek()) else { break };
        let may_be_due = if is_observed || due == Due::Start {
            progress.calls = 0;
            let (timers, cx) = list.of(guard.state_mut());
            timers.arrive(cx, due)
        } else {
            if let Due::Interval(lanes) = due {
                let all_called = match (style.firing, style.keeps_remainder) {
                    (Firing::CatchUp, _) => call_plain::<true, false>(lease, lanes, most, progress),
                    (Firing::Once, false) => {
                        call_plain::<false, false>(lease, lanes, most, progress)
                    }
                    (Firing::Once, true) => call_plain::<false, true>(lease, lanes, most, progress),
                };
                if all_called.is_some() {
                    continue;
                }
            } else {
                call_delayed(lease, style, progress);
            }
            let (timers, cx) = list.of(guard.state_mut());
            timers.end_call(cx, progress)
        };
        guard.settle()?;
        let (timers, cx) = list.of(guard.state_mut());
        if (may_be_due || !timers.goes_straight_on(cx))
            && !guard.apart(|guard| finish_visit(guard, list, progress, may_be_due))?
        {
            break;
        }
    }
    list.of(guard.state_mut()).0.end_walk();
    Ok(())
}

type TimerLease<'a> = Lease<'a, Block<TimerColumns>>;

/// Makes the call that ends the delay of the timer at the cursor. The caller must end it.
#[inline(always)]
fn call_delayed(mut lease: TimerLease, style: Style, progress: &mut Progress) {
    let block = lease.block();
    let lane = block.cursor_lane();
    let shot = style.shot(block.columns.elapsed[lane], block.columns.threshold[lane], true);
    *progress = Progress { shot, calls: 1 };
    let calls = &mut block.columns.calls[lane];
    calls.left -= 1;
    let (call, target) = (calls.call, calls.target);
    lease.call(call, target, shot.dt);
}

/// Returns `None` as `Lease::call` does, and after the timer's last call.
#[inline(always)]
fn call_timer(mut lease: TimerLease, lane: usize, dt: f32) -> Option<TimerLease> {
    let calls = &mut lease.block().columns.calls[lane];
    calls.left -= 1;
    let (call, target) = (calls.call, calls.target);
    if calls.left == 0 {
        rarely();
        return lease.call(call, target, dt).and(None);
    }
    lease.call(call, target, dt)
}

/// Calls the timers in `lanes`, which are due for their interval, at most `most` times each. It
/// returns `None` at a call that the caller must end, with the cursor there. There is a copy for each
/// firing rule and for the cure, so that none pays for the others.
#[inline(never)]
fn call_plain<const CATCHES_UP: bool, const KEEPS_REMAINDER: bool>(
    mut lease: TimerLease,
    mut lanes: u64,
    most: u32,
    progress: &mut Progress,
) -> Option<()> {
    let firing = if CATCHES_UP { Firing::CatchUp } else { Firing::Once };
    let style = Style { firing, keeps_remainder: KEEPS_REMAINDER };
    *progress = Progress { calls: 1, ..Progress::default() };
    while lanes != 0 {
        let (block, lane) = (lease.block(), lanes.trailing_zeros() as usize % LANES);
        block.cursor = lane as u8;
        let shot = style.shot(block.columns.elapsed[lane], block.columns.threshold[lane], false);
        progress.shot.dt = shot.dt;
        if !CATCHES_UP {
            progress.shot = shot;
        }
        lease = call_timer(lease, lane, shot.dt)?;
        let columns = &mut lease.block().columns;
        let elapsed = style.elapsed_after(shot, columns.elapsed[lane], 0.0);
        if style.repeats(shot, elapsed) {
            lease = catch_up(lease, style, most, progress)?;
        } else {
            columns.elapsed[lane] = elapsed;
        }
        lanes &= lanes - 1;
    }
    Some(())
}

/// Goes on for `call_plain` with the timer at the cursor, which is due again after its first call.
#[cold]
#[inline(never)]
fn catch_up<'a>(
    mut lease: TimerLease<'a>,
    style: Style,
    most: u32,
    progress: &mut Progress,
) -> Option<TimerLease<'a>> {
    let (shot, lane) = (progress.shot, lease.block().cursor_lane());
    loop {
        let columns = &mut lease.block().columns;
        let elapsed = style.elapsed_after(shot, columns.elapsed[lane], 0.0);
        let repeats = style.repeats(shot, elapsed);
        if repeats && progress.calls == most {
            return None;
        }
        columns.elapsed[lane] = elapsed;
        if !repeats {
            progress.calls = 1;
            return Some(lease);
        }
        progress.calls += 1;
        lease = call_timer(lease, lane, shot.dt)?;
    }
}

/// Makes the calls that the timer at the cursor may still be due for, one at a time, and goes on
/// like that until the lanes show all that there is to know. Returns whether the walk goes on.
#[inline(never)]
fn finish_visit(
    guard: &mut Guard,
    list: List,
    progress: &mut Progress,
    mut may_be_due: bool,
) -> Result<bool, Destroyed> {
    loop {
        let (timers, cx) = list.of(guard.state_mut());
        if may_be_due {
            may_be_due = false;
            if let Some((id, calls)) = timers.begin_call(cx, progress) {
                let describe = |state: &State| state.cocos().describe(EntryId::Timer(id));
                guard.call(calls.call, calls.target, progress.shot.dt, describe);
                let (timers, cx) = list.of(guard.state_mut());
                may_be_due = timers.end_call(cx, progress);
            }
            guard.settle()?;
            continue;
        }
        match timers.onward(cx) {
            Onward::Lanes => return Ok(true),
            Onward::Timer(has_started) => (may_be_due, progress.calls) = (has_started, 0),
            Onward::Released(goes_on) => return guard.settle().map(|()| goes_on),
        }
    }
}
