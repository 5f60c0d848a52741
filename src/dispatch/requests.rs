//! Pausing and removing without waiting for another thread's tick.

use super::guard::Guard;
use super::scheduler::Scheduler;
use super::state::Profile;
use crate::diagnostics::WARNING;
use crate::error::{Error, Result};
use crate::host::Target;
use crate::spec::Pausable;
use crate::sync::{GRACE, Instant, Progress, Removal, Request};
use crate::text::Line;
use std::time::Duration;

/// A removal waits this long, at most, for a callback of its target to return. That callback may be
/// waiting for the removing thread, and then this is what the frame loses.
const LONGEST_WAIT: Duration = Duration::from_millis(100);

impl Scheduler<'_> {
    /// Pauses or resumes at once if the scheduler is free, and otherwise leaves a request. `what` is
    /// made only where it is needed, so that the usual path keeps it in a register.
    #[inline(always)]
    pub fn set_paused(self, name: &str, what: impl Fn() -> Pausable, paused: bool) -> Result<()> {
        let mut guard = match self.try_enter() {
            Ok(guard) => guard?,
            Err(scheduler) => return scheduler.request_pause(name, what(), paused),
        };
        let result = guard.state_mut().set_paused(what(), paused);
        guard.finish(name, !paused, result)
    }

    #[cold]
    fn request_pause(self, name: &str, what: Pausable, paused: bool) -> Result<()> {
        let reference = self.reference();
        if self.is_destroyed() {
            return Err(Error::Destroyed);
        }
        if matches!((what, self.options.profile), (Pausable::Clock(_), Profile::Cocos(..))) {
            return self.refuse(name, crate::cocos::NO_CLOCKS);
        }
        if self.requests.push(Request::SetPaused(what, paused)).is_none() {
            return self.wait(name)?.apply_now(name, Request::SetPaused(what, paused));
        }
        if !paused {
            reference.options.hooks.wake();
        }
        Ok(())
    }

    /// Removes at once if the scheduler is free. Otherwise it waits its turn or leaves a request, as
    /// the host chose at creation.
    #[inline(always)]
    pub fn remove<'a>(self, name: &str, removal: impl Fn() -> Removal<'a>) -> Result<()> {
        match self.try_enter() {
            Ok(guard) => guard?.remove(name, removal()),
            Err(scheduler) => scheduler.remove_later(name, removal()),
        }
    }

    #[cold]
    fn remove_later(self, name: &str, removal: Removal) -> Result<()> {
        if !self.options.queues_removals {
            return self.wait(name)?.apply_now(name, Request::Remove(removal));
        }
        let reference = self.reference();
        let victim = match removal {
            Removal::Update(target) | Removal::Timer(target, _) | Removal::Target(target) => {
                Some(target)
            }
            Removal::Script(_) | Removal::From(_) => None,
        };
        while !reference.is_destroyed() {
            if let Some(ticket) = reference.requests.push(Request::Remove(removal)) {
                return reference.scheduler().wait_for_removal(name, ticket, victim);
            }
            // There is no memory for the request, and it must not be lost.
            if let Ok(guard) = reference.scheduler().try_enter_for(GRACE) {
                return guard?.apply_now(name, Request::Remove(removal));
            }
        }
        Err(Error::Destroyed)
    }

    /// Waits until a queued removal is sure to come before any further callback, and until no
    /// callback of `victim` is running. The caller has a reference.
    fn wait_for_removal(mut self, name: &str, ticket: u64, victim: Option<Target>) -> Result<()> {
        let is_victim = |running| victim.is_some_and(|victim| victim.addr().get() == running);
        let (start, mut pause) = (Instant::now(), Duration::ZERO);
        loop {
            match self.requests.progress(ticket, pause) {
                Progress::Applied(running) if !is_victim(running) => return Ok(()),
                Progress::Applied(_) | Progress::Visible => match self.locked.running() {
                    Some(running) if !is_victim(running) => return Ok(()),
                    Some(_) if start.elapsed() >= LONGEST_WAIT => break,
                    _ => {}
                },
                Progress::Unknown => {}
            }
            // The other thread may have left without seeing the request. Entering applies it.
            self = match self.try_enter() {
                Ok(guard) => return guard?.finish(name, true, Ok(())),
                Err(scheduler) if scheduler.is_destroyed() => return Err(Error::Destroyed),
                Err(scheduler) => scheduler,
            };
            pause = (2 * pause).clamp(GRACE, LONGEST_WAIT / 8);
        }
        let line = Line::of(format_args!(
            "{name}: the target is unscheduled, but one of its callbacks is still running on another \
             thread. Do not free it yet."
        ));
        self.options.hooks.log(WARNING, &line);
        Ok(())
    }
}

impl Guard<'_> {
    #[inline(always)]
    fn remove(mut self, name: &str, removal: Removal) -> Result<()> {
        if let Some(priority) = self.state_mut().remove(removal) {
            self.clear_from(priority);
        }
        self.finish(name, true, Ok(()))
    }

    /// Ends a call that has had to wait for the lock after all.
    #[cold]
    fn apply_now(mut self, name: &str, request: Request) -> Result<()> {
        let wakes = !matches!(request, Request::SetPaused(_, true));
        let result = self.state_mut().apply(request);
        if let Ok(Some(priority)) = result {
            self.clear_from(priority);
        }
        self.finish(name, wakes, result.map(drop))
    }

    #[cold]
    pub(super) fn apply_requests(&mut self) {
        let running = self.calling_target();
        // A destroyed scheduler keeps the flag raised.
        while self.alive().is_ok() {
            let (shared, state) = self.split();
            // Nobody is left to hear that a handle was stale, and that is harmless.
            let clearing = shared.requests.apply(running, |request| state.apply(request).ok()?);
            let Some(priority) = clearing else { return };
            self.clear_from(priority);
        }
    }
}
