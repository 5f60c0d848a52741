//! Making one call between the host's begin and end hooks, and timing it.

use super::Description;
use crate::driver::{Turn, finally};
use crate::ffi::ccsched_entry_info;
use crate::host::Call;
use std::time::Instant;

/// `about` is there only while calls are observed.
#[inline(always)]
pub fn call_entry(turn: &mut Turn, about: Option<&Description>, call: Call, dt: f32) {
    observe(turn, about, |turn| turn.call(call, dt));
}

#[inline(always)]
pub fn observe(turn: &mut Turn, about: Option<&Description>, mut call: impl FnMut(&mut Turn)) {
    match about {
        None => call(turn),
        Some(about) => observed(turn, about, &mut call),
    }
}

#[cold]
fn observed(turn: &mut Turn, about: &Description, call: &mut dyn FnMut(&mut Turn)) {
    // A copy, so that the `end` that runs is the one that belongs to this `begin`.
    let hooks = turn.core().diagnostics.hooks;
    let info = ccsched_entry_info::from(about);
    turn.call_hook(hooks.begin, hooks.user, &info);
    let start = turn.core().diagnostics.switches.timings.then(Instant::now);
    let end = |turn: &mut Turn| {
        let took = start.map(|start| start.elapsed());
        turn.call_hook(hooks.end, hooks.user, &info);
        if let Some(took) = took {
            turn.core().diagnostics.timings.record(about, took);
        }
    };
    finally(turn, |turn| turn.alive().map_or((), |()| call(turn)), end);
}
