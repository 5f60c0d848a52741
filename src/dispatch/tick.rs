//! A tick's outline, and the other operations that run host code between their steps.

use super::guard::{Destroyed, Guard};
use super::state::Family;
use super::{cocos, native};
use crate::cocos::Clearing;
use crate::error::{Error, Result};
use crate::limits::CCSCHED_MAX_TICK_DEPTH;
use crate::unwind::finally;

impl Guard<'_> {
    #[inline]
    pub fn tick(&mut self, dt: f64) -> Result<()> {
        let is_in_post = self.shared().locked.is_in_post.get();
        if !self.is_outermost() && !is_in_post {
            return Err(Error::NestedTick);
        }
        if !dt.is_finite() {
            return Err(Error::Invalid(&"dt must be finite"));
        }
        // What an exception left undone comes first.
        self.settle().map_err(|Destroyed| Error::Destroyed)?;
        let (shared, state) = self.split();
        if state.pending().ticks() == CCSCHED_MAX_TICK_DEPTH {
            return Err(Error::Limit(&"CCSCHED_MAX_TICK_DEPTH"));
        }
        state.begin_tick(dt)?;
        shared.locked.is_asleep.set(false);
        shared.locked.is_in_post.set(false);
        let end = |guard: &mut Self| {
            guard.state_mut().pending_mut().end_tick();
            guard.shared().locked.is_in_post.set(is_in_post);
        };
        // A tick that destroys its scheduler has succeeded.
        let _ = finally(self, Self::run_tick, end);
        Ok(())
    }

    #[inline]
    fn run_tick(&mut self) -> std::result::Result<(), Destroyed> {
        match self.state().family {
            Family::Cocos(_) => cocos::walk(self),
            Family::Native(_) => native::walk(self),
        }?;
        self.run_posts()?;
        self.state_mut().tidy();
        Ok(())
    }

    pub(super) fn clear_from(&mut self, priority: i32) {
        let mut next = Some(Clearing::START);
        while let Some(step) = next {
            next = match &mut self.state_mut().family {
                Family::Cocos(cocos) => cocos.clear_some(priority, step),
                Family::Native(native) => {
                    native.clear_from(priority);
                    None
                }
            };
            self.run_hooks();
        }
        // This call has visited every entry anyway, so it cannot make a hitch much worse.
        if self.alive().is_ok() {
            self.state_mut().trim_if_shrunk();
        }
    }

    pub fn next_deadline(&mut self) -> f64 {
        let (shared, state) = self.split();
        shared.locked.is_asleep.set(true);
        if shared.posts.any_waiting() { 0.0 } else { state.next_deadline() }
    }
}
