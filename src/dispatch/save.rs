//! Saving and restoring a scheduler.
//!
//! The host's binding hooks run while the state is lent out, as its allocator does. So any call that
//! they make is refused.

use super::guard::Guard;
use super::state::State;
use crate::error::{Error, Result};
use crate::native::{Binding, FromIds, Ids, Native};

impl State {
    fn native_between_ticks(&mut self) -> Result<&mut Native> {
        let native = self.native(Error::Unsupported(&"saving needs the native profile"))?;
        if native.registry().pending.ticks() == 0 { Ok(native) } else { Err(Error::InTick) }
    }

    /// Returns the length that the saved state needs, which may be more than `bytes` has.
    #[inline]
    pub fn save(
        &mut self,
        bytes: &mut [u8],
        to_ids: impl FnMut(&Binding) -> Option<Ids>,
    ) -> Result<usize> {
        let max_dt = self.max_dt;
        self.native_between_ticks()?.save(max_dt, bytes, to_ids)
    }
}

impl Guard<'_> {
    #[inline]
    pub fn restore(&mut self, bytes: &[u8], from_ids: &mut impl FromIds) -> Result<()> {
        // A release that an exception has left over could free a target that the host then binds.
        self.run_hooks();
        self.alive().or(Err(Error::Destroyed))?;
        let state = self.state_mut();
        state.max_dt = state.native_between_ticks()?.restore(bytes, from_ids)?;
        Ok(())
    }
}
