//! Making one callback by itself: plainly, or between the host's hooks and with a stopwatch.
//!
//! Unsafe code: each function is called with the pointer that the host gave beside it.

#![allow(unsafe_code)]

use super::guard::Guard;
use super::state::State;
use crate::host::{Call, Pointer, Target};
use crate::registry::Description;
use crate::unwind::finally;
use std::time::Instant;

/// A hook around each call. Its argument has a type that only `ffi` knows, so `ffi` says how to
/// call it too.
#[derive(Clone, Copy)]
pub struct EntryHook {
    pub function: unsafe extern "C-unwind" fn(),
    pub user: Pointer,
    pub call: unsafe fn(EntryHook, &Description),
}

#[derive(Clone, Copy, Default)]
pub struct CallHooks {
    pub begin: Option<EntryHook>,
    pub end: Option<EntryHook>,
}

impl Guard<'_> {
    /// Makes a callback that the state has just begun. If calls are observed, it first asks
    /// `describe` about its entry.
    #[inline]
    pub(super) fn call(
        &mut self,
        call: Call,
        target: Option<Target>,
        dt: f32,
        describe: impl FnOnce(&State) -> Description,
    ) {
        let run = |guard: &mut Self| guard.call_plainly(call, target, dt);
        if self.state().is_observed {
            self.observe(&describe(self.state()), &run)
        } else {
            run(self)
        }
    }

    /// As `call`, when calls are not observed.
    #[inline]
    pub(super) fn call_plainly(&mut self, call: Call, target: Option<Target>, dt: f32) {
        // SAFETY: the guard has the lock and has lent nothing out, and the context of a running
        // entry is destroyed only after its call.
        unsafe { self.shared().locked.call(call, target, dt) };
    }

    #[cold]
    pub(super) fn observe(&mut self, about: &Description, run: &dyn Fn(&mut Self)) {
        // A copy, so that the `end` that runs is the one that belongs to this `begin`.
        let hooks = self.state().call_hooks;
        self.run_entry_hook(hooks.begin, about);
        let start = self.state().diagnostics.switches.timings.then(Instant::now);
        let end = |guard: &mut Self| {
            let took = start.map(|start| start.elapsed());
            guard.run_entry_hook(hooks.end, about);
            if let Some(took) = took {
                guard.state_mut().diagnostics.timings.record(about, took);
            }
        };
        finally(self, |guard| guard.alive().map_or((), |()| run(guard)), end);
    }

    fn run_entry_hook(&mut self, hook: Option<EntryHook>, about: &Description) {
        if let Some(hook) = hook {
            // To a thread that removes the target, the hooks are part of its callback.
            // SAFETY: `ffi` made the hook, and its function is what `call` takes it for.
            self.host_for(about.target, || unsafe { (hook.call)(hook, about) });
        }
    }
}
