//! Showing the host what is scheduled and what has taken time.

use super::calls::CallHooks;
use super::guard::Guard;
use super::running::{self, Subject};
use super::state::Family;
use super::{hooks, posts};
use crate::diagnostics::{self, Code, Row, Switches, TimingsTable};
use crate::error::{Error, Result, ensure};
use crate::handle::Handle;
use crate::registry::{CurrentCall, Description};
use crate::text::Line;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

pub fn set_diagnostics(guard: &mut Guard, switches: Switches) -> Result<()> {
    guard.state_mut().set_switches(switches)?;
    note_diagnostics(guard);
    Ok(())
}

/// A guest waits its turn to replace hooks, since its caller may then free what the old ones use.
pub fn set_call_hooks(guard: &mut Guard, hooks: CallHooks) -> Result<()> {
    let CallHooks { begin, end } = guard.state().call_hooks;
    if guard.is_guest() && begin.or(end).is_some() {
        ensure(guard.wait_for_turn(Some(guard.shared().options.patience)), Error::Busy)?;
        guard.alive().or(Err(Error::Destroyed))?;
    }
    guard.state_mut().call_hooks = hooks;
    note_diagnostics(guard);
    Ok(())
}

fn note_diagnostics(guard: &mut Guard) {
    let (shared, state) = (guard.shared(), guard.state_mut());
    let (CallHooks { begin, end }, switches) = (state.call_hooks, state.diagnostics.switches);
    let has_hooks = begin.is_some() || end.is_some();
    state.is_observed = switches.timings || has_hooks || shared.options.event.is_some();
    shared.wants_names.store(has_hooks || switches != Switches::default(), Relaxed);
}

/// Describes an entry, or a post that is still to run.
pub fn describe(guard: &Guard, handle: Handle) -> Result<Description> {
    match handle.post_number(guard.shared().options.tag) {
        Some(number) => posts::describe(guard, number).ok_or(Error::NotFound),
        None => guard.state().describe(handle),
    }
}

/// The callback that this thread is in.
pub fn current_call(guard: &Guard) -> Option<CurrentCall> {
    guard.state().current_call().filter(|_| !guard.is_guest())
}

/// Has `visit`, which is host code, see each entry and post that is there throughout.
pub fn visit_entries(guard: &mut Guard, mut visit: impl FnMut(&Description)) {
    each_entry(guard, &mut |guard, about| {
        let subject = Subject { handle: about.handle, entry: about.handle, target: about.target };
        running::during(guard, |guard, running| {
            running.set(subject);
            guard.host(|| visit(about));
        });
    });
}

fn each_entry(guard: &mut Guard, visit: &mut dyn FnMut(&mut Guard, &Description)) {
    let (newer, was_alive) = (guard.state().next_serial(), guard.alive().is_ok());
    let shared = guard.shared();
    let posts = shared.posts.numbers().map(|number| Handle::of_post(shared.options.tag, number));
    let mut visit = |guard: &mut Guard, handle| {
        if let Some(about) =
            describe(guard, handle).ok().filter(|_| guard.alive().is_ok() == was_alive)
        {
            visit(guard, &about);
        }
    };
    let mut last = Handle::default();
    while let Some(handle) = guard.state().handle_after(last) {
        if handle.serial < newer {
            visit(guard, handle);
        }
        last = handle;
    }
    posts.for_each(|handle| visit(guard, handle));
}

pub fn print_entries(guard: &mut Guard, mut print: impl FnMut(&Line)) {
    guard.host(|| print(&diagnostics::entries_head()));
    if guard.alive().is_ok() {
        each_entry(guard, &mut |guard, about| {
            guard.host(|| print(&diagnostics::entry_line(about)))
        });
    }
}

/// Has `visit`, which is host code, see each row, greatest total first.
pub fn visit_timings(guard: &mut Guard, mut visit: impl FnMut(&Row)) {
    guard.state_mut().diagnostics.timings.sort();
    for number in 0.. {
        let row = guard.state().diagnostics.timings.row(number);
        let Some(row) = row.filter(|_| guard.alive().is_ok()) else { break };
        guard.host(|| visit(&row));
    }
}

pub fn print_timings(guard: &mut Guard, mut print: impl FnMut(&Line)) {
    let mut table = TimingsTable::default();
    guard.host(|| print(&TimingsTable::head()));
    visit_timings(guard, |row| table.line(row).iter().for_each(&mut print));
    for line in table.last_lines(guard.state().diagnostics.timings.unrecorded) {
        if guard.alive().is_ok() {
            guard.host(|| print(&line));
        }
    }
}

/// Counts a call that has just ended, and logs it if it was slow.
pub fn add_timing(guard: &mut Guard, code: &Code, took: Duration) {
    if let Some(line) = guard.state_mut().diagnostics.timings.record(code, took) {
        hooks::warn(guard, &line);
    }
}

pub fn print_pools(guard: &mut Guard, mut print: impl FnMut(&Line)) {
    let mut place = 0;
    while guard.alive().is_ok()
        && guard.state().diagnostics.switches.traps
        && let Family::Cocos(cocos) = &mut guard.state_mut().family
        && let Some((about, unused)) = cocos.pool(place)
    {
        let advice = "If they are no pool, add their nodes with addChild";
        let code = Code::from(&about);
        let line = Line::of(format_args!("never resumed: {unused} like {code}. {advice}."));
        guard.host(|| print(&line));
        place += 1;
    }
}

/// At destruction, logs what was never unscheduled, if the host asked for that.
pub(super) fn report_leftovers(guard: &mut Guard) {
    if guard.state().diagnostics.switches.leftovers {
        each_entry(guard, &mut |guard, about| {
            hooks::warn(guard, &Line::of(format_args!("never unscheduled: {about}")));
        });
    }
}
