//! A tick's outline, and the other operations that run host code between their steps.

use super::guard::{Destroyed, Guard};
use super::state::Family;
use super::{cocos, native};
use crate::cocos::{Clearing, Event};
use crate::error::{Error, Result, ensure};
use crate::limits::CCSCHED_MAX_TICK_DEPTH;
use crate::unwind::on_unwind;

impl Guard<'_> {
    #[inline(always)]
    pub fn tick(&mut self, dt: f64) -> Result<()> {
        let is_in_post = self.shared().locked.is_in_post.get();
        ensure(self.is_outermost() || is_in_post, Error::NestedTick)?;
        ensure(dt.is_finite(), Error::Invalid(&"dt must be finite"))?;
        // What an exception left undone comes first.
        self.settle().map_err(|Destroyed| Error::Destroyed)?;
        let (shared, state) = self.split();
        ensure(
            state.pending().ticks() < CCSCHED_MAX_TICK_DEPTH,
            Error::Limit(&"CCSCHED_MAX_TICK_DEPTH"),
        )?;
        state.begin_tick(dt)?;
        shared.locked.is_asleep.set(false);
        shared.locked.is_in_post.set(false);
        // A tick that destroys its scheduler has succeeded.
        let _ = on_unwind(
            self,
            #[inline(always)]
            |guard| {
                guard.apart(
                    #[inline(always)]
                    |guard| guard.run_tick(),
                )
            },
            move |guard| guard.end_tick(is_in_post),
        );
        self.end_tick(is_in_post);
        Ok(())
    }

    #[inline(always)]
    fn end_tick(&mut self, is_in_post: bool) {
        self.state_mut().pending_mut().end_tick();
        self.shared().locked.is_in_post.set(is_in_post);
    }

    #[inline(always)]
    fn run_tick(&mut self) -> std::result::Result<(), Destroyed> {
        match self.state().family {
            Family::Cocos(_) => cocos::walk(self),
            Family::Native(_) => self.apart(native::walk),
        }?;
        self.run_posts()?;
        self.state_mut().tidy();
        Ok(())
    }

    #[cold]
    pub(super) fn clear_from(&mut self, priority: i32) {
        if priority == i32::MIN {
            self.state_mut().watch(|_| Event::ClearAll);
            self.log_findings();
        }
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
