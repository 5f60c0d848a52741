//! Running the hooks and destructors that are owed.
//!
//! Unsafe code: each hook is called with the pointer that the host gave beside it.

#![allow(unsafe_code)]

use super::events::{self, Event};
use super::guard::Guard;
use super::state::{Family, State};
use super::{inspect, posts, removal};
use crate::diagnostics::{ERROR, WARNING};
use crate::error::Error;
use crate::hint::seldom;
use crate::host::{Hooks, Target, TargetFn};
use crate::registry::{Description, Hook};
use crate::text::Line;
use crate::traps::Trap;
use crate::unwind::finally;
use std::cell::Cell;
use std::ops::Range;

/// When this many destructors and release hooks are running inside one another, further ones wait
/// until the innermost has returned. So a long chain of them cannot overflow the stack.
pub const MOST_DEPTH: u32 = 64;

impl Hooks {
    pub(super) fn log(&self, level: u32, line: &Line) {
        if let Some(log) = self.log {
            // SAFETY: the line ends in a NUL and outlives the call.
            unsafe { log(self.user, level, line.as_c_str().as_ptr()) };
        }
    }

    pub(super) fn warn(&self, line: &Line) {
        self.log(WARNING, line);
    }

    /// Logs that the function `name` was refused, unless this thread is deep in such lines already:
    /// a hook that forwards them by posting would recurse for ever once memory has run out.
    pub fn refuse(&self, name: &str, error: Error) {
        const MOST_NESTED: u8 = 8;
        thread_local!(static DEPTH: Cell<u8> = const { Cell::new(0) });
        if self.log.is_some() && error.is_logged() && DEPTH.get() < MOST_NESTED {
            let (line, depth) = (Line::of(format_args!("{name}: {error}")), DEPTH.get());
            DEPTH.set(depth + 1);
            finally(&mut (), |()| self.log(ERROR, &line), |()| DEPTH.set(depth));
        }
    }

    pub(super) fn wake(&self) {
        if let Some(wake) = self.wake {
            // SAFETY: `user` is valid while the scheduler's allocation is.
            unsafe { wake(self.user) };
        }
    }

    pub(super) fn retain(&self, target: Target) {
        self.hold(self.retain, target);
    }

    fn hold(&self, hook: Option<TargetFn>, target: Target) {
        if let Some(hook) = hook {
            // SAFETY: `user` is valid, and the target is one that the host scheduled.
            unsafe { hook(self.user, target.as_ptr()) };
        }
    }
}

/// Runs all that is owed, unless this is a guest.
#[inline]
pub fn run(guard: &mut Guard) {
    if seldom(guard.state().pending().any()) {
        run_owed(guard);
    }
}

#[inline(never)]
fn run_owed(guard: &mut Guard) {
    if guard.is_guest() {
        return;
    }
    if guard.inner().hook_depth < MOST_DEPTH {
        one_deeper(guard, run_lone_hook);
    } else {
        retain_and_warn(guard);
    }
}

/// For a guest, which may not run the hooks that it owes.
pub fn set_aside(guard: &mut Guard) {
    if guard.inner().state.pending_mut().set_aside() && guard.shared().gate.favours_this_thread() {
        guard.inner().has_own_aside = true;
    }
}

#[cold]
pub fn run_aside_between_callbacks(guard: &mut Guard) {
    if !guard.inner().has_backlog {
        run_aside(guard);
        guard.inner().has_backlog = guard.state().pending().any_aside();
    }
}

/// For an outermost call.
pub fn run_aside_at_end(guard: &mut Guard) {
    guard.inner().has_backlog = false;
    if !guard.inner().has_own_aside || guard.shared().gate.favours_this_thread() {
        run_aside(guard);
    }
}

/// Runs the hooks that guests have set aside so far.
fn run_aside(guard: &mut Guard) {
    if guard.state().pending().any_aside() && !guard.is_guest() {
        guard.inner().has_own_aside = false;
        guard.state_mut().pending_mut().queue_aside();
        run(guard);
    }
}

/// Runs `destructors`, and then all that is owed, one level deeper in the nest of destructors.
pub fn one_deeper<'a>(guard: &mut Guard<'a>, destructors: impl FnOnce(&mut Guard<'a>)) {
    let depth = guard.inner().hook_depth + 1;
    guard.inner().hook_depth = depth;
    let work = |guard: &mut Guard<'a>| {
        destructors(guard);
        while guard.state().pending().any() || depth == MOST_DEPTH && posts::destroy_deferred(guard)
        {
            run_batch(guard);
        }
    };
    finally(guard, work, |guard| guard.inner().hook_depth = depth - 1);
}

/// Most calls owe one hook at most, and that needs no batch.
fn run_lone_hook(guard: &mut Guard) {
    match guard.state_mut().pending_mut().take_lone() {
        Some(Hook::Retain(target)) => retain(guard, target),
        Some(hook) => run_queued(guard, hook),
        None => {}
    }
}

#[inline(never)]
fn run_batch(guard: &mut Guard) {
    let batch = guard.state_mut().pending_mut().take_batch();
    let start = batch.start;
    let run = |(guard, rest): &mut (&mut Guard, Range<usize>)| {
        retain_and_warn(guard);
        for place in rest {
            run_queued(guard, guard.state().pending().hook(place));
        }
    };
    finally(&mut (guard, batch), run, |(guard, rest)| {
        guard.state_mut().pending_mut().end_batch(start..rest.start);
    });
}

#[inline]
fn run_queued(guard: &mut Guard, hook: Hook) {
    let hooks = &guard.shared().options.hooks;
    match hook {
        Hook::Destroy(destroy, context) => {
            let event = Event::Destructor { function: destroy as usize, context };
            // SAFETY: the host gave the two together, and each hook is run once.
            events::host(guard, event, move || unsafe { destroy(context) });
        }
        Hook::Release(target) => {
            let release = move || hooks.hold(hooks.release, target);
            events::host(guard, Event::Release(target.as_ptr()), release);
        }
        Hook::Retain(target) => finally(
            guard,
            |guard| retain(guard, target),
            |guard| guard.state_mut().pending_mut().end_retain(),
        ),
    }
}

fn retain(guard: &mut Guard, target: Target) {
    let hooks = &guard.shared().options.hooks;
    guard.host(move || hooks.retain(target));
}

fn retain_and_warn(guard: &mut Guard) {
    // Retaining comes first, so that no other hook can see an entry that lacks its hold.
    if let Some(target) = guard.state_mut().pending_mut().take_retain() {
        retain(guard, target);
    }
    if guard.state().pending().has_warning()
        && let Some((trap, about)) = guard.state_mut().pending_mut().take_warning()
    {
        warn(guard, &warning_of(trap, &about));
    }
}

pub fn warning_of(trap: Trap, about: &Description) -> Line {
    Line::of(format_args!("{about}: {}.", trap.text()))
}

pub fn warn(guard: &mut Guard, line: &Line) {
    let hooks = &guard.shared().options.hooks;
    events::host(guard, Event::Warning, || hooks.warn(line));
}

/// Logs the traps that the watch has found. A guest leaves them to the next tick.
pub fn log_findings(guard: &mut Guard) {
    while !guard.is_guest()
        && let Family::Cocos(cocos) = &mut guard.state_mut().family
        && let Some((trap, about)) = cocos.take_finding()
    {
        warn(guard, &warning_of(trap, &about));
    }
}

/// The first attempt at destruction.
pub fn wind_up(guard: &mut Guard) {
    inspect::report_leftovers(guard);
    empty(guard);
}

/// Ends destruction, wherever `wind_up` got to, and frees all but the shell that references still
/// point to.
pub fn tear_down(guard: &mut Guard) {
    empty(guard);
    *guard.state_mut() = State::torn_down(guard.shared().options.heap);
}

fn empty(guard: &mut Guard) {
    run(guard);
    run_aside(guard);
    // Only a guest's can fail.
    let _ = removal::clear_from(guard, i32::MIN);
    posts::close(guard);
}
