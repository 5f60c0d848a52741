//! Observing a callback or a post, with the host's hooks around it and a stopwatch.
//!
//! Unsafe code: each function is called with the pointer that the host gave beside it.

#![allow(unsafe_code)]

use super::events::{self, Event};
use super::guard::Guard;
use super::inspect;
use crate::host::Pointer;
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

/// Makes the call that `run` makes, between the host's hooks and with a stopwatch.
pub fn observe<'a>(
    guard: &mut Guard<'a>,
    describe: impl FnOnce(&Guard) -> Description,
    event: Event,
    run: &dyn Fn(&mut Guard<'a>),
) {
    let CallHooks { begin, end } = guard.state().call_hooks;
    // Describing takes longer than all else here, and the event hook alone has no use for it.
    let is_measured =
        begin.is_some() || end.is_some() || guard.state().diagnostics.switches.timings;
    events::callback(guard, event, |guard| {
        if is_measured { measure(guard, &describe(guard), run) } else { run(guard) }
    });
}

fn measure<'a>(guard: &mut Guard<'a>, about: &Description, run: &dyn Fn(&mut Guard<'a>)) {
    // A copy, so that the `end` that runs is the one that belongs to this `begin`.
    let hooks = guard.state().call_hooks;
    run_hook(guard, hooks.begin, about);
    let start = guard.state().diagnostics.switches.timings.then(Instant::now);
    let end = |guard: &mut Guard| {
        let took = start.map(|start| start.elapsed());
        run_hook(guard, hooks.end, about);
        if let Some(took) = took {
            inspect::add_timing(guard, &about.into(), took);
        }
    };
    finally(guard, |guard| guard.alive().map_or((), |()| run(guard)), end);
}

fn run_hook(guard: &mut Guard, hook: Option<EntryHook>, about: &Description) {
    if let Some(hook) = hook {
        // SAFETY: `ffi` made the hook, and its function is what `call` takes it for.
        guard.host(|| unsafe { (hook.call)(hook, about) });
    }
}
