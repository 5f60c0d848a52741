//! Feeding the cocos profiles' watch for traps, and logging what it finds.

use super::guard::Guard;
use super::state::{Family, State};
use crate::cocos::Event;
use crate::sync::Removal;

impl State {
    /// Shows the watch a call that is about to take effect, if warnings are on.
    #[inline(always)]
    pub(super) fn watch(&mut self, event: impl FnOnce(&Self) -> Event) {
        if self.diagnostics.switches.traps {
            self.show_watch(event);
        }
    }

    #[cold]
    #[inline(never)]
    fn show_watch(&mut self, event: impl FnOnce(&Self) -> Event) {
        let event = event(self);
        if let Family::Cocos(cocos) = &mut self.family {
            cocos.watch(event);
        }
    }

    pub(super) fn event_of(&self, removal: Removal) -> Event {
        match removal {
            Removal::Target(target) => Event::Clear(target),
            Removal::Timer(target, selector) => Event::Interrupt(self.find_timer(target, selector)),
            _ => Event::Interrupt(None),
        }
    }
}

impl Guard<'_> {
    #[cold]
    pub(super) fn log_findings(&mut self) {
        while let Family::Cocos(cocos) = &mut self.state_mut().family
            && let Some((trap, about)) = cocos.take_finding()
        {
            self.warn_of(trap, &about);
        }
    }
}
