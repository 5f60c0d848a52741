//! How a call gets its turn, or does without one.

use super::scheduler::Scheduler;
use super::turn::Turn;
use super::unwind::finally;
use crate::diagnostics::Line;
use crate::error::{Error, Result};
use crate::ffi::CCSCHED_LOG_ERROR;
use crate::host::Hooks;
use crate::state::{Core, Pausable, Profile};
use std::cell::Cell;
use std::mem::ManuallyDrop;

impl Hooks {
    /// Logs that the function `name` was refused, unless this thread is deep in such lines already:
    /// a hook that forwards them by posting would recurse for ever once memory has run out.
    #[cold]
    pub fn refuse(&self, name: &str, error: Error) {
        const MOST_DEPTH: u8 = 8;
        thread_local!(static DEPTH: Cell<u8> = const { Cell::new(0) });
        if self.log.is_some() && error.is_logged() && DEPTH.get() < MOST_DEPTH {
            let (line, depth) = (Line::of(format_args!("{name}: {error}")), DEPTH.get());
            DEPTH.set(depth + 1);
            finally(&mut (), |()| self.log(CCSCHED_LOG_ERROR, &line), |()| DEPTH.set(depth));
        }
    }
}

impl Scheduler {
    /// Runs `work` in a turn, and then its chores. If `changes`, a sleeping host is woken.
    #[inline(always)]
    pub fn with_turn(
        &self,
        name: &str,
        changes: bool,
        work: impl FnOnce(&mut Turn) -> Result<()>,
    ) -> Result<()> {
        let mut turn = match Turn::begin_alone(self) {
            Some(turn) => turn,
            None => self.begin_otherwise(name)?,
        };
        let result = work(&mut turn);
        turn.finish(name, changes, result)
    }

    /// As `with_turn`, for work that runs no host code. The favoured thread gets a copy of `work` to
    /// itself, in a straight line, so that should do little but call a function.
    #[inline(always)]
    pub fn change(&self, name: &str, work: impl FnOnce(&mut Core) -> Result<()>) -> Result<()> {
        let Some(mut turn) = Turn::begin_alone(self) else {
            return Self::change_otherwise(self.twin(), name, work);
        };
        let result = work(turn.core());
        if turn.is_quiet(result) {
            turn.leave_unharmed();
            return Ok(());
        }
        turn.finish_in_full(name, true, result)
    }

    #[inline(never)]
    fn change_otherwise(
        this: ManuallyDrop<Self>,
        name: &str,
        work: impl FnOnce(&mut Core) -> Result<()>,
    ) -> Result<()> {
        let mut turn = this.begin_otherwise(name)?;
        let result = work(turn.core());
        turn.finish(name, true, result)
    }

    #[inline(never)]
    fn begin_otherwise(&self, name: &str) -> Result<Turn> {
        Turn::try_begin(self).unwrap_or_else(|| self.wait_for_turn(name))
    }

    #[cold]
    fn wait_for_turn(&self, name: &str) -> Result<Turn> {
        let own = self.clone();
        Turn::wait_to_begin(&own).inspect_err(|&error| own.hooks.refuse(name, error))
    }

    /// Pauses or resumes at once if the scheduler is free, and otherwise leaves a request.
    #[inline]
    pub fn set_paused(&self, name: &str, what: Pausable, paused: bool) -> Result<()> {
        let mut turn = match Turn::try_begin(self) {
            Some(turn) => turn?,
            None if self.leave_request(name, what, paused)? => return Ok(()),
            None => self.wait_for_turn(name)?,
        };
        let result = turn.core().set_paused(what, paused);
        turn.finish(name, !paused, result)
    }

    #[cold]
    fn leave_request(&self, name: &str, what: Pausable, paused: bool) -> Result<bool> {
        let own = self.clone();
        if own.is_destroyed() {
            return Err(Error::Destroyed);
        }
        if matches!(what, Pausable::Clock(_)) && own.rules.profile != Profile::Native {
            own.hooks.refuse(name, crate::native::NO_CLOCKS);
            return Err(crate::native::NO_CLOCKS);
        }
        let left = own.requests.push(what, paused);
        if left && !paused {
            own.hooks.wake();
        }
        Ok(left)
    }
}

impl Turn {
    /// Whether a call with this result has nothing more to do.
    #[inline(always)]
    fn is_quiet(&mut self, result: Result<()>) -> bool {
        result.is_ok() && !self.core().chores.pending && !self.shared().guarded.asleep.get()
    }

    #[inline(always)]
    fn finish(mut self, name: &str, changes: bool, result: Result<()>) -> Result<()> {
        if self.is_quiet(result) {
            return Ok(());
        }
        self.finish_in_full(name, changes, result)
    }

    #[inline(always)]
    fn finish_in_full(self, name: &str, changes: bool, result: Result<()>) -> Result<()> {
        match result {
            Ok(()) => self.settle_and_leave(changes),
            Err(error) => self.refuse(name, error),
        }
        result
    }

    #[inline(never)]
    fn settle_and_leave(mut self, changes: bool) {
        self.settle();
        if changes && self.shared().guarded.asleep.get() {
            self.leave_and_wake();
        }
    }

    #[cold]
    #[inline(never)]
    fn refuse(mut self, name: &str, error: Error) {
        let hooks = self.shared().hooks;
        self.host(|| hooks.refuse(name, error));
        self.settle();
    }

    /// The hook may take a lock that the sleeper holds while it waits for its own turn.
    #[cold]
    fn leave_and_wake(self) {
        self.shared().guarded.asleep.set(false);
        let own = self.scheduler().clone();
        drop(self);
        own.hooks.wake();
    }

    pub fn next_deadline(&mut self) -> f64 {
        self.shared().guarded.asleep.set(true);
        if self.shared().posts.any_waiting() {
            0.0
        } else {
            crate::tick::next_deadline(self.core())
        }
    }

    /// A tick shows that the host is awake.
    #[inline]
    pub fn note_tick(&mut self) {
        self.shared().guarded.asleep.set(false);
    }
}
