//! Removing entries, and a guest's wait for the host code that may still be using them.
//!
//! A removal takes effect at once. A guest then waits while host code runs for the entry that it has
//! removed, or for a target that it has left with nothing, so that its caller may free either.

use super::guard::Guard;
use super::running::{self, Subject};
use super::state::Family;
use super::{events, hooks, posts};
use crate::cocos::{Clearing, Event};
use crate::error::{Error, Result, ensure};
use crate::handle::Handle;
use crate::host::Target;
use std::time::Duration;

pub fn clear_target(guard: &mut Guard, target: Target) -> Result<()> {
    guard.state_mut().clear_target(target);
    if guard.is_guest() { wait_for_target(guard, target) } else { Ok(()) }
}

/// Cancels an entry or a post.
#[inline]
pub fn cancel(guard: &mut Guard, handle: Handle) -> Result<()> {
    if !guard.is_guest() {
        return cancel_only(guard, handle);
    }
    let target = guard.state().target_of(handle);
    let result = cancel_only(guard, handle);
    wait_for_entry(guard, Some(handle), target).and(result)
}

#[inline]
fn cancel_only(guard: &mut Guard, handle: Handle) -> Result<()> {
    match handle.post_number(guard.shared().options.tag) {
        Some(number) => posts::cancel(guard, number),
        None => guard.state_mut().cancel(handle),
    }
}

/// Cancels, and outwaits the entry's own host code, even if that has destroyed the scheduler.
pub fn cancel_and_wait(guard: &mut Guard, handle: Handle) -> Result<()> {
    let result = guard.alive().or(Err(Error::Destroyed)).and_then(|()| cancel_only(guard, handle));
    if !guard.is_guest() {
        return result;
    }
    wait_for(guard, None, |_, it| is_for(it, handle)).and(result)
}

/// Clears from a priority. The cocos profiles run the hooks that are owed after each step.
pub fn clear_from(guard: &mut Guard, priority: i32) -> Result<()> {
    if priority == i32::MIN {
        guard.state_mut().watch(|_| Event::ClearAll);
        hooks::log_findings(guard);
    }
    let mut next = Some(Clearing::START);
    while let Some(step) = next {
        next = match &mut guard.state_mut().family {
            Family::Cocos(cocos) => step.take(cocos, priority),
            Family::Native(native) => {
                native.clear_from(priority);
                None
            }
        };
        hooks::run(guard);
    }
    // This call has visited every entry anyway, so it cannot make a hitch much worse.
    if guard.alive().is_ok() {
        guard.state_mut().trim_if_shrunk();
    }
    if !guard.is_guest() {
        return Ok(());
    }
    let was_cleared = |guard: &Guard, it: Subject| match it.target {
        Some(target) => !guard.state().has_entries(target),
        None => !it.entry.is_null() && !guard.state().is_live(it.entry),
    };
    wait_for(guard, patience(guard), was_cleared)
}

fn is_for(subject: Subject, handle: Handle) -> bool {
    !handle.is_null() && (subject.handle == handle || subject.entry == handle)
}

/// Follows the unscheduling of one entry of `target`. `entry` is `None` if there was no such entry.
pub fn wait_for_entry(
    guard: &mut Guard,
    entry: Option<Handle>,
    target: Option<Target>,
) -> Result<()> {
    if !guard.is_guest() {
        return Ok(());
    }
    let matters = |guard: &Guard, it: Subject| {
        entry.is_some_and(|entry| is_for(it, entry))
            || it.target == target
                && target.is_some_and(|target| !guard.state().has_entries(target))
    };
    wait_for(guard, patience(guard), matters)
}

/// The running code may schedule its target again, as a one-shot that re-arms itself does. So once it
/// has been waited for, the target is cleared again.
#[cold]
fn wait_for_target(guard: &mut Guard, target: Target) -> Result<()> {
    wait_while(guard, patience(guard), |guard| {
        if guard.state().has_entries(target) {
            events::tell(guard, events::Event::Call);
            guard.state_mut().clear_target(target);
        }
        running::find(guard, |_, it| it.target == Some(target)).is_some()
    })
}

/// The running code may be waiting for the guest, and nobody can tell.
fn patience(guard: &Guard) -> Option<Duration> {
    Some(guard.shared().options.patience)
}

/// Waits for the host code whose subject `matters`, even if what that code does then changes the answer.
fn wait_for(
    guard: &mut Guard,
    patience: Option<Duration>,
    matters: impl Fn(&Guard, Subject) -> bool,
) -> Result<()> {
    let mut awaited = None;
    wait_while(guard, patience, |guard| {
        let found =
            running::find(guard, |guard, it| Some(it.handle) == awaited || matters(guard, it));
        awaited = found.map(|it| it.handle);
        awaited.is_some()
    })
}

fn wait_while(
    guard: &mut Guard,
    patience: Option<Duration>,
    mut is_running: impl FnMut(&mut Guard) -> bool,
) -> Result<()> {
    guard.inner().removers += 1;
    let has_ended = guard.wait(patience, |guard, _| !is_running(guard));
    guard.inner().removers -= 1;
    ensure(has_ended, Error::StillRunning)
}
