//! A tick in the cocos profiles, up to its posts.

use super::guard::{Destroyed, Guard};
use super::lease::Lease;
use super::state::State;
use crate::cocos::{BURST, Context, Onward, Progress, Style, TimerColumns, Timers, UpdateColumns};
use crate::registry::{EntryId, Warnings};
use crate::rules::{Firing, UpdateRemoval};
use crate::spec::count_call;
use crate::store::{Block, lanes_in};
use crate::unwind::on_unwind;

type Walked = Result<(), Destroyed>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum List {
    Groups,
    Scripts,
}

impl List {
    #[inline]
    fn of(self, state: &mut State) -> (&mut Timers, &mut Context) {
        let cocos = state.cocos_mut();
        (if self == Self::Groups { &mut cocos.groups } else { &mut cocos.scripts }, &mut cocos.cx)
    }
}

/// Why the loop over a block's plain timers has stopped. The cursor is at the timer in question.
enum Stop {
    /// All have been called.
    Done,
    /// The timer needs more than a plain call, and has had none.
    Special,
    /// Its call has returned, and has yet to be ended.
    Called,
}

#[inline]
pub fn walk(guard: &mut Guard) -> Walked {
    let abandon = |guard: &mut Guard| {
        let cocos = guard.state_mut().cocos_mut();
        cocos.updates.end_call(&mut cocos.cx);
        cocos.updates.unlock();
    };
    on_unwind(guard, walk_all, abandon).inspect_err(|Destroyed| abandon(guard))
}

#[inline]
fn walk_all(guard: &mut Guard) -> Walked {
    walk_updates(guard)?;
    if guard.state().pending().warnings == Warnings::All {
        guard.state_mut().cocos_mut().warn_of_stalled_timer();
        guard.settle()?;
    }
    walk_timers(guard, List::Groups)?;
    let scripts_are_locked =
        guard.state().cocos().cx.rules.update_removal == UpdateRemoval::AfterScripts;
    if scripts_are_locked {
        walk_timers(guard, List::Scripts)?;
    }
    remove_cancelled_updates(guard)?;
    guard.state_mut().cocos_mut().updates.unlock();
    if scripts_are_locked { Ok(()) } else { walk_timers(guard, List::Scripts) }
}

#[inline]
fn walk_updates(guard: &mut Guard) -> Walked {
    let dt = guard.state().cocos().cx.dt;
    loop {
        let is_observed = guard.state().is_observed;
        let found = guard.lease(|state| {
            let cocos = state.cocos_mut();
            cocos.updates.seek(&cocos.cx)
        });
        let Some((lease, lanes)) = found else { break };
        let read = move |columns: &mut UpdateColumns, lane: usize| {
            (columns.0[lane].0, columns.0[lane].1, dt)
        };
        if is_observed {
            observe_update(guard, dt);
        } else if lease.call_each(lanes, read).is_some() {
            continue;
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

#[inline]
fn remove_cancelled_updates(guard: &mut Guard) -> Walked {
    loop {
        let cocos = guard.state_mut().cocos_mut();
        let may_have_any = cocos.updates.lanes.has_marks() && cocos.updates.cancels(&cocos.cx);
        if !may_have_any || !cocos.updates.remove_next_cancelled(&mut cocos.cx) {
            return Ok(());
        }
        guard.settle()?;
    }
}

#[inline]
fn walk_timers(guard: &mut Guard, list: List) -> Walked {
    if list.of(guard.state_mut()).0.list.lanes.is_empty() { Ok(()) } else { walk_list(guard, list) }
}

#[inline(never)]
fn walk_list(guard: &mut Guard, list: List) -> Walked {
    let abandon = |(guard, progress): &mut (&mut Guard, Progress)| {
        let (timers, cx) = list.of(guard.state_mut());
        timers.abandon_walk(cx, progress);
    };
    let walk = &mut (guard, Progress::default());
    on_unwind(walk, |(guard, progress)| visit_timers(guard, list, progress), abandon)
        .inspect_err(|Destroyed| abandon(walk))
}

#[inline]
fn visit_timers(guard: &mut Guard, list: List, progress: &mut Progress) -> Walked {
    let cx = &guard.state().cocos().cx;
    let (dt, style) = (cx.dt, cx.style());
    loop {
        let is_observed = guard.state().is_observed;
        let found =
            guard.lease(|state| list.of(state).0.seek(dt).map(|due| (due.block, due.plain)));
        let stop = match found {
            None => break,
            Some((_, lanes)) if lanes == 0 || is_observed => Stop::Special,
            Some((lease, lanes)) if style.firing == Firing::CatchUp => {
                call_plain::<true>(lease, lanes, style, list, progress)
            }
            Some((lease, lanes)) => call_plain::<false>(lease, lanes, style, list, progress),
        };
        let (timers, cx) = list.of(guard.state_mut());
        let may_be_due = match stop {
            Stop::Done => continue,
            Stop::Special => {
                progress.calls = 0;
                timers.arrive(cx)
            }
            Stop::Called => timers.end_call(cx, progress),
        };
        if !finish_visit(guard, list, progress, may_be_due)? {
            break;
        }
    }
    list.of(guard.state_mut()).0.end_walk();
    Ok(())
}

/// Calls the timers in `lanes`, which are due for their interval. There is a copy for each firing
/// rule, so that neither pays for the other.
#[inline(never)]
fn call_plain<const CATCHES_UP: bool>(
    mut lease: Lease<Block<TimerColumns>>,
    lanes: u64,
    style: Style,
    list: List,
    progress: &mut Progress,
) -> Stop {
    let style = Style { firing: if CATCHES_UP { Firing::CatchUp } else { Firing::Once }, ..style };
    for lane in lanes_in(lanes) {
        let block = lease.block();
        block.cursor = lane as u8;
        let shot = style.shot(block.columns.elapsed[lane], block.columns.threshold[lane], false);
        *progress = Progress { shot, calls: 1 };
        loop {
            let calls = &mut lease.block().columns.calls[lane];
            count_call(&mut calls.left);
            let (call, target) = (calls.call, calls.target);
            let Some(kept) = lease.call(call, target, shot.dt) else { return Stop::Called };
            lease = kept;
            let columns = &mut lease.block().columns;
            let elapsed = style.elapsed_after(progress.shot, columns.elapsed[lane], 0.0);
            let repeats = style.repeats(progress.shot, elapsed) && list == List::Groups;
            if columns.calls[lane].left == 0 || repeats && progress.calls == BURST {
                return Stop::Called;
            }
            columns.elapsed[lane] = elapsed;
            if !repeats {
                break;
            }
            progress.calls += 1;
        }
    }
    Stop::Done
}

/// Makes the calls that the timer at the cursor may still be due for, one at a time, and goes on
/// like that until the lanes show all that there is to know. Returns whether the walk goes on.
#[inline]
fn finish_visit(
    guard: &mut Guard,
    list: List,
    progress: &mut Progress,
    mut may_be_due: bool,
) -> Result<bool, Destroyed> {
    loop {
        guard.settle()?;
        let (timers, cx) = list.of(guard.state_mut());
        if may_be_due {
            may_be_due = false;
            if let Some((id, calls)) = timers.begin_call(cx, progress) {
                let describe = |state: &State| state.cocos().describe(EntryId::Timer(id));
                guard.call(calls.call, calls.target, progress.shot.dt, describe);
                let (timers, cx) = list.of(guard.state_mut());
                may_be_due = timers.end_call(cx, progress);
            }
            continue;
        }
        match timers.onward(cx) {
            Onward::Lanes => return Ok(true),
            Onward::Timer(has_started) => (may_be_due, progress.calls) = (has_started, 0),
            Onward::Released(goes_on) => return guard.settle().map(|()| goes_on),
        }
    }
}
