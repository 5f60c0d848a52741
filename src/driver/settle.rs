//! Doing the core's chores, and the last of them at destruction.
//!
//! Unsafe code: each hook is called with the pointer that the host gave beside it.

#![allow(unsafe_code)]

use super::turn::{Inside, Turn};
use super::unwind::{finally, on_unwind};
use crate::diagnostics::{self, Line};
use crate::ffi::{CCSCHED_LOG_WARNING, ccsched_entry_fn, ccsched_entry_info, ccsched_target_fn};
use crate::host::{Hooks, Pointer, Target};
use crate::state::{Chore, Core};

/// When this many destructors and release hooks are running inside one another, further ones wait
/// until the innermost has returned. So a long chain of them cannot overflow the stack.
const MOST_DEPTH: u32 = 64;

impl Hooks {
    pub fn log(&self, level: u32, line: &Line) {
        if let Some(log) = self.log {
            // SAFETY: the line ends in a NUL and outlives the call.
            unsafe { log(self.user, level, line.as_c_str().as_ptr()) };
        }
    }

    pub fn wake(&self) {
        if let Some(wake) = self.wake {
            // SAFETY: `user` is valid while the scheduler's allocation is.
            unsafe { wake(self.user) };
        }
    }

    #[inline(always)]
    fn hold(&self, hook: ccsched_target_fn, target: Target) {
        if let Some(hook) = hook {
            // SAFETY: `user` is valid, and the target is one that the host scheduled.
            unsafe { hook(self.user, target.as_ptr()) };
        }
    }
}

impl Turn {
    /// Runs the hooks and destructors that are owed, and takes in other threads' requests.
    #[inline(always)]
    pub fn settle(&mut self) {
        if self.core().chores.pending {
            self.do_chores();
        }
        self.apply_requests();
    }

    /// Whether `settle` has anything to do, or the scheduler is gone.
    #[inline(always)]
    pub fn is_disturbed(&mut self) -> bool {
        let (shared, core) = self.parts();
        core.chores.any_owed() | shared.requests.are_pending() | shared.is_destroyed()
    }

    #[inline(never)]
    fn do_chores(&mut self) {
        let depth = self.shared().guarded.chore_depth.get();
        self.shared().guarded.chore_depth.set(depth + 1);
        let restore = |turn: &mut Self| turn.shared().guarded.chore_depth.set(depth);
        let work = |turn: &mut Self| {
            if depth >= MOST_DEPTH {
                return turn.retain_and_warn();
            }
            while std::mem::take(&mut turn.core().chores.pending) {
                turn.do_due_chores();
            }
        };
        finally(self, work, restore);
    }

    #[inline(always)]
    fn retain_and_warn(&mut self) {
        // Retaining comes first, so that no other hook can see an entry that lacks its hold.
        if let Some(target) = self.core().chores.retain.take() {
            let hooks = self.shared().hooks;
            self.host(|| hooks.hold(hooks.retain, target));
        }
        if self.core().diagnostics.has_warning() {
            self.log_warning();
        }
    }

    #[cold]
    fn log_warning(&mut self) {
        let warning = self.core().diagnostics.take_warning();
        self.warn(&warning);
    }

    #[inline(always)]
    fn do_due_chores(&mut self) {
        let core = self.core();
        if !core.chores.any_due() {
            return self.retain_and_warn();
        }
        if !core.diagnostics.has_warning()
            && let Some(chore) = core.chores.take_only(core.delays_releases(), &mut core.entries)
        {
            return self.do_chore(chore);
        }
        self.do_batch();
    }

    #[inline(always)]
    fn do_chore(&mut self, chore: Chore) {
        match chore {
            Chore::Destroy(destroy, context) => self.call_with(Inside::Host, destroy, context),
            Chore::Release(target) => self.release(target),
        }
    }

    #[inline(never)]
    fn do_batch(&mut self) {
        on_unwind(
            &mut (self.core().chores.take_due(), self),
            |(batch, turn)| {
                turn.retain_and_warn();
                loop {
                    let core = turn.core();
                    let Some(chore) =
                        core.chores.next(batch, core.delays_releases(), &mut core.entries)
                    else {
                        break;
                    };
                    turn.do_chore(chore);
                }
            },
            |(batch, turn)| {
                let core = turn.core();
                core.chores.put_back(batch, &mut core.entries);
            },
        );
    }

    pub fn call_hook(&mut self, hook: ccsched_entry_fn, user: Pointer, info: &ccsched_entry_info) {
        if let Some(hook) = hook {
            // SAFETY: the host gave the two together, and `info` outlives the call.
            self.host(|| unsafe { hook(user, info) });
        }
    }

    #[inline(always)]
    fn release(&mut self, target: Target) {
        let hooks = self.shared().hooks;
        self.host(|| hooks.hold(hooks.release, target));
    }

    pub fn warn(&mut self, line: &Line) {
        let hooks = self.shared().hooks;
        self.host(|| hooks.log(CCSCHED_LOG_WARNING, line));
    }

    /// The first attempt at destruction.
    pub(super) fn wind_up(&mut self) {
        diagnostics::report_leftovers(self);
        self.empty();
    }

    /// Ends destruction, wherever `wind_up` got to, and frees all but the shell that references
    /// still point to.
    #[inline(never)]
    pub(super) fn tear_down(&mut self) {
        self.empty();
        let (shared, core) = self.parts();
        *core = Core::new(core.rules, core.cocos.vector, shared.heap, false);
    }

    #[inline(never)]
    fn empty(&mut self) {
        self.settle();
        crate::tick::clear_from(self, i32::MIN);
        self.close_posts();
    }
}
