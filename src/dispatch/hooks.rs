//! Running the hooks and destructors that are owed, and ending a call.
//!
//! Unsafe code: each hook is called with the pointer that the host gave beside it.

#![allow(unsafe_code)]

use super::guard::{Destroyed, Guard};
use super::scheduler::Scheduler;
use super::state::State;
use crate::diagnostics::{ERROR, WARNING};
use crate::error::{Error, Result};
use crate::host::{Hooks, Target, TargetFn};
use crate::registry::{Description, Hook};
use crate::text::Line;
use crate::traps::Trap;
use crate::unwind::finally;
use std::cell::Cell;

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

    /// Logs that the function `name` was refused, unless this thread is deep in such lines already:
    /// a hook that forwards them by posting would recurse for ever once memory has run out.
    #[cold]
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
}

impl Scheduler<'_> {
    /// A call that waits its turn. If it `wakes`, it may change what is due.
    #[inline(always)]
    pub fn in_turn(
        self,
        name: &str,
        wakes: bool,
        work: impl FnOnce(&mut Guard) -> Result<()>,
    ) -> Result<()> {
        let mut guard = self.enter(name)?;
        let result = work(&mut guard);
        guard.finish(name, wakes, result)
    }

    /// Refuses a call that waits its turn, unless the scheduler has been destroyed.
    #[cold]
    pub fn refuse_in_turn(self, name: &str, error: Error) -> Result<()> {
        self.in_turn(name, false, |_| Err(error))
    }
}

impl Guard<'_> {
    /// Ends a call: logs a refusal, runs the hooks that are owed, and if `wakes`, wakes the host.
    #[inline(always)]
    pub(super) fn finish(mut self, name: &str, wakes: bool, result: Result<()>) -> Result<()> {
        if let Err(error) = result {
            return Err(self.finish_refused(name, error));
        }
        self.run_hooks();
        if wakes && self.shared().locked.is_asleep.get() {
            self.finish_and_wake();
        } else {
            self.leave();
        }
        Ok(())
    }

    #[cold]
    fn finish_refused(mut self, name: &str, error: Error) -> Error {
        if error.is_logged() {
            let hooks = self.shared().options.hooks;
            self.host(|| hooks.refuse(name, error));
        }
        self.run_hooks();
        error
    }

    #[cold]
    fn finish_and_wake(self) {
        self.shared().locked.is_asleep.set(false);
        // The hook may take a lock that the sleeper holds while it waits for its own turn.
        let reference = self.scheduler().reference();
        drop(self);
        reference.options.hooks.wake();
    }

    /// What a walk does between two callbacks: runs the hooks that are owed, and applies other
    /// threads' requests.
    #[inline(always)]
    pub(super) fn settle(&mut self) -> std::result::Result<(), Destroyed> {
        self.run_hooks();
        if self.shared().requests.is_raised() {
            self.apart(|guard| guard.settle_requests())
        } else {
            Ok(())
        }
    }

    #[cold]
    fn settle_requests(&mut self) -> std::result::Result<(), Destroyed> {
        while self.shared().requests.is_raised() {
            self.alive()?;
            self.apply_requests();
            self.run_hooks();
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn run_hooks(&mut self) {
        if self.state().pending().any() {
            self.apart(|guard| guard.run_owed_hooks());
        }
    }

    #[inline(never)]
    fn run_owed_hooks(&mut self) {
        if self.state().hook_depth < MOST_DEPTH {
            self.one_deeper(
                #[inline(always)]
                |guard| guard.run_lone_hook(),
            )
        } else {
            self.retain_and_warn()
        }
    }

    /// Runs `destructors`, and then all that is owed, one level deeper in the nest of destructors.
    #[inline(always)]
    pub(super) fn one_deeper(&mut self, destructors: impl FnOnce(&mut Guard)) {
        let depth = self.state().hook_depth + 1;
        self.state_mut().hook_depth = depth;
        finally(
            self,
            #[inline(always)]
            |guard| {
                guard.apart(destructors);
                if guard.state().pending().any() || depth == MOST_DEPTH {
                    guard.run_batches(depth);
                }
            },
            |guard| guard.state_mut().hook_depth = depth - 1,
        );
    }

    /// Most calls owe one hook at most, and that needs no batch.
    #[inline(always)]
    fn run_lone_hook(&mut self) {
        match self.state_mut().pending_mut().take_lone() {
            Some(Hook::Retain(target)) => self.hold(self.shared().options.hooks.retain, target),
            Some(hook) => self.run_queued(hook),
            None => {}
        }
    }

    #[inline(never)]
    fn run_batches(&mut self, depth: u32) {
        while self.state().pending().any() || depth == MOST_DEPTH && self.destroy_deferred_posts() {
            self.run_batch();
        }
    }

    #[inline(always)]
    fn run_queued(&mut self, hook: Hook) {
        match hook {
            // SAFETY: the host gave the two together, and each hook is run once.
            Hook::Destroy(destroy, context) => self.host(|| unsafe { destroy(context) }),
            Hook::Retain(target) => self.retain_restored(target),
            Hook::Release(target) => self.hold(self.shared().options.hooks.release, target),
        }
    }

    #[inline(always)]
    fn run_batch(&mut self) {
        let batch = self.state_mut().pending_mut().take_batch();
        let (start, end) = (batch.start, batch.end);
        let run = |(guard, rest): &mut (&mut Self, std::ops::Range<usize>)| {
            guard.retain_and_warn();
            for place in rest {
                guard.run_queued(guard.state().pending().hook(place));
            }
        };
        finally(&mut (self, start..end), run, |(guard, rest)| {
            guard.state_mut().pending_mut().end_batch(start..rest.start);
        });
    }

    #[inline(always)]
    fn retain_and_warn(&mut self) {
        // Retaining comes first, so that no other hook can see an entry that lacks its hold.
        if let Some(target) = self.state_mut().pending_mut().take_retain() {
            self.hold(self.shared().options.hooks.retain, target);
        }
        if self.state().pending().has_warning() {
            self.log_warning();
        }
    }

    #[inline(never)]
    fn retain_restored(&mut self, target: Target) {
        let retain = |guard: &mut Self| guard.hold(guard.shared().options.hooks.retain, target);
        finally(self, retain, |guard| guard.state_mut().pending_mut().end_retain());
    }

    #[inline]
    fn hold(&mut self, hook: Option<TargetFn>, target: Target) {
        let user = self.shared().options.hooks.user;
        if let Some(hook) = hook {
            // SAFETY: `user` is valid, and the target is one that the host scheduled.
            self.host(|| unsafe { hook(user, target.as_ptr()) });
        }
    }

    #[cold]
    fn log_warning(&mut self) {
        if let Some((trap, about)) = self.state_mut().pending_mut().take_warning() {
            self.warn_of(trap, &about);
        }
    }

    pub(super) fn warn_of(&mut self, trap: Trap, about: &Description) {
        self.warn(&Line::of(format_args!("{about}: {}.", trap.text())));
    }

    pub(super) fn warn(&mut self, line: &Line) {
        let hooks = self.shared().options.hooks;
        self.host(|| hooks.log(WARNING, line));
    }

    /// The first attempt at destruction.
    pub(super) fn wind_up(&mut self) {
        self.report_leftovers();
        self.empty();
    }

    /// Ends destruction, wherever `wind_up` got to, and frees all but the shell that references
    /// still point to.
    #[cold]
    #[inline(never)]
    pub(super) fn tear_down(&mut self) {
        self.empty();
        let (shared, state) = self.split();
        *state = State::torn_down(shared.options.heap);
    }

    #[cold]
    #[inline(never)]
    fn empty(&mut self) {
        self.run_hooks();
        self.clear_from(i32::MIN);
        self.close_posts();
    }
}
