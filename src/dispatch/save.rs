//! Saving and restoring a scheduler.
//!
//! The host's binding hooks run while the state is lent out, as its allocator does. So any call that
//! they make is refused.

use super::guard::Guard;
use super::manner::Manner;
use super::scheduler::Scheduler;
use super::state::State;
use crate::error::{Error, Result};
use crate::native::{BindingHook, Native};
use crate::text::Line;

/// As `Guard::stay`. A refusal is logged under a subject, to which `work` may add an entry.
pub fn call(
    scheduler: Scheduler,
    name: &str,
    manner: Manner,
    work: impl FnOnce(&mut Guard, &mut Line) -> Result<()>,
) -> Result<()> {
    let mut result = Ok(());
    Guard::stay(scheduler, name, manner, |guard| {
        let (hooks, mut subject) =
            (&guard.shared().options.hooks, Line::of(format_args!("{name}")));
        result = work(guard, &mut subject);
        if let Err(error) = result {
            guard.host(|| hooks.refuse(subject.as_str(), error));
        }
        Ok(())
    })?;
    result
}

fn native_between_ticks(state: &mut State) -> Result<&mut Native> {
    let native = state.native(Error::Unsupported(&"saving needs the native profile"))?;
    if native.registry().pending.ticks() == 0 { Ok(native) } else { Err(Error::InTick) }
}

/// Returns the length of the saved state, or one that is enough if `bytes` is too short.
pub fn save(
    state: &mut State,
    bytes: &mut [u8],
    hook: &mut impl BindingHook,
    subject: &mut Line,
) -> Result<usize> {
    let max_dt = state.max_dt;
    native_between_ticks(state)?.save(max_dt, bytes, hook, subject)
}

pub fn restore(
    guard: &mut Guard,
    bytes: &[u8],
    hook: &mut impl BindingHook,
    subject: &mut Line,
) -> Result<()> {
    // A release that an exception has left over could free a target that the host then binds.
    guard.settle().or(Err(Error::Destroyed))?;
    let state = guard.state_mut();
    state.max_dt = native_between_ticks(state)?.restore(bytes, hook, subject)?;
    Ok(())
}
