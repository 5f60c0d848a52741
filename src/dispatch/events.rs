//! Telling the host's event hook what happens, in the order in which it takes effect.
//!
//! The hook runs inside the gate. A scheduler that has one favours no thread and observes its calls,
//! so the others test for it on few of their fast paths.
//!
//! Unsafe code: the hook is called with the pointer that the host gave beside it.

#![allow(unsafe_code)]

use super::guard::Guard;
use super::hooks;
use super::manner::Manner;
use super::scheduler::Scheduler;
use crate::error::{Error, Result};
use crate::hint::rarely;
use crate::host::Pointer;
use crate::unwind::{finally, on_unwind};

/// See the constants in `ffi`.
#[derive(Clone, Copy)]
pub enum Event {
    Call,
    Result(Option<Error>),
    Callback { function: usize, context: Pointer, dt: f32 },
    Destructor { function: usize, context: Pointer },
    Release(Pointer),
    Warning,
    Return,
    Throw,
}

/// Its argument has a type that only `ffi` knows, so `ffi` says how to call it too.
#[derive(Clone, Copy)]
pub struct EventHook {
    pub function: *const (),
    pub call: unsafe fn(EventHook, Pointer, Event) -> bool,
}

/// Returns whether the hook wants other threads kept out of the host code that begins.
pub fn tell(guard: &Guard, event: Event) -> bool {
    let options = &guard.shared().options;
    // SAFETY: `ffi` made the hook, and `user` is valid while the scheduler's allocation is.
    options.event.is_some_and(|hook| unsafe { (hook.call)(hook, options.hooks.user, event) })
}

/// Runs a destructor, a release or the log hook, which `event` describes.
#[inline]
pub fn host(guard: &mut Guard, event: Event, code: impl Fn()) {
    if guard.shared().options.event.is_none() {
        guard.host(code)
    } else {
        host_slowly(guard, event, &code)
    }
}

#[cold]
fn host_slowly(guard: &mut Guard, event: Event, code: &dyn Fn()) {
    if !tell(guard, event) {
        return until_return(guard, |guard| guard.host(code));
    }
    until_return(guard, |guard| {
        let shared = guard.shared();
        // SAFETY: no thread is favoured, so the guard has entered by the mutex. It has lent nothing.
        guard.with_turn(|_| unsafe { shared.gate.lend(|| shared.run_as(false, code)) });
    });
}

/// Makes the observed callback or post that `run` makes.
pub fn callback<'a>(guard: &mut Guard<'a>, event: Event, run: impl FnOnce(&mut Guard<'a>)) {
    if guard.shared().options.event.is_none() {
        return run(guard);
    }
    tell(guard, event);
    until_return(guard, |guard| {
        run(guard);
        // A guest's call counts as one made from the callback, so what it owes comes before the end.
        guard.inner().has_returned = true;
        finally(guard, hooks::run_aside_between_callbacks, |guard| {
            guard.inner().has_returned = false
        });
    });
}

fn until_return<'a>(guard: &mut Guard<'a>, run: impl FnOnce(&mut Guard<'a>)) {
    on_unwind(guard, run, |guard| _ = tell(guard, Event::Throw));
    tell(guard, Event::Return);
}

/// Changes the queue of posts for the function `name`, and logs a refusal. The queue has a lock of its
/// own, so only a hook makes this enter the gate.
#[inline]
pub fn change_posts(
    scheduler: Scheduler,
    name: &str,
    change: impl FnOnce() -> Result<()>,
) -> Result<()> {
    if scheduler.options.event.is_none() {
        return change().or_else(|error| scheduler.refuse(name, error));
    }
    rarely();
    Guard::stay(scheduler, name, Manner::Ask, |_| change())
}
