//! Saving and restoring a scheduler.
//!
//! The host's binding hooks run while the state is lent out, as its allocator does. So any call that
//! they make is refused.

use super::guard::Guard;
use super::state::State;
use crate::error::{Error, Result};
use crate::native::{Binding, FromIds, Ids, Native};

fn native_between_ticks(state: &mut State) -> Result<&mut Native> {
    let native = state.native(Error::Unsupported(&"saving needs the native profile"))?;
    if native.registry().pending.ticks() == 0 { Ok(native) } else { Err(Error::InTick) }
}

/// Returns the length that the saved state needs, which may be more than `bytes` has.
pub fn save(
    state: &mut State,
    bytes: &mut [u8],
    to_ids: impl FnMut(&Binding) -> Option<Ids>,
) -> Result<usize> {
    let max_dt = state.max_dt;
    native_between_ticks(state)?.save(max_dt, bytes, to_ids)
}

pub fn restore(guard: &mut Guard, bytes: &[u8], from_ids: &mut impl FromIds) -> Result<()> {
    // A release that an exception has left over could free a target that the host then binds.
    guard.settle().or(Err(Error::Destroyed))?;
    let state = guard.state_mut();
    state.max_dt = native_between_ticks(state)?.restore(bytes, from_ids)?;
    Ok(())
}
