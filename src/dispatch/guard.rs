//! One call's stay in a scheduler.
//!
//! Two things keep threads apart. The *gate* guards the state, and is held only while library code
//! runs. The *turn* is the right to run callbacks, destructors and releases. A thread takes it before
//! it leaves the gate for such code, so other threads find it taken until that thread's call ends.
//!
//! A call that finds the turn with another thread waits for it, or else goes on as a *guest*. The
//! turn's thread is in host code then, so to the rules a guest's call is like one made from there. A
//! guest sets aside the destructors and releases that it owes, for that thread to run between two
//! callbacks or as its call ends. Any sooner, they might want a lock that the host code holds.
//!
//! Unsafe code: a guard is inside the gate except in `outside`, which takes `&mut self`, so nothing
//! that it has lent out is alive then. The allocator and the hooks of a save run inside the gate,
//! which refuses their calls.

#![allow(unsafe_code)]

use super::events::{self, Event};
use super::inner::Inner;
use super::manner::Manner;
use super::scheduler::{Reference, Scheduler, Shared};
use super::state::State;
use super::{calls, hooks};
use crate::error::{Error, Result, ensure};
use crate::hint::{rarely, seldom, usually};
use crate::host::Call;
use crate::limits::CCSCHED_MAX_ADDED_PER_TICK;
use crate::registry::Description;
use crate::spec::Scheduled;
use crate::sync::{NOBODY, Seat, ThreadId, thread_id};
use crate::unwind::{finally, on_unwind};
use std::time::Duration;

/// Has the turn of a scheduler that has been torn down.
const GONE: ThreadId = ThreadId::MAX;
/// A thread that has waited this long for the turn gets it next. Until then any thread may take it
/// first, which spares a running one from waiting for a sleeper to wake.
const FAIR_AFTER: Duration = Duration::from_millis(1);
/// A wait is made of naps, and none counts for more than was asked. So the time for which a debugger
/// or the system has stopped the process is left out, but for one nap.
const LONGEST_NAP: Duration = Duration::from_millis(50);
const FEWEST_NAPS: u32 = 32;

/// Host code has destroyed the scheduler, so the work in hand must stop.
pub struct Destroyed;

/// The scheduler's own reference keeps it alive. Only a guard that finds the turn free as it ends gives
/// that up, so it is safe from this thread's host code.
pub struct Guard<'a> {
    scheduler: Scheduler<'a>,
    /// Its seat, unless it has the mutex. With a seat it is no guest, since no other thread has been
    /// in since this one was favoured, and the scheduler is alive, since destroying takes the mutex.
    seat: Option<&'a Seat>,
    /// For one that has entered by the mutex: another thread may destroy the scheduler under a guest.
    reference: Option<Reference>,
}

impl<'a> Guard<'a> {
    /// One call of the function `name`: enters, does the `work`, runs the hooks that it owes, logs a
    /// refusal, and wakes the host if need be.
    #[inline(always)]
    pub fn stay(
        scheduler: Scheduler<'a>,
        name: &str,
        manner: Manner,
        work: impl FnOnce(&mut Guard) -> Result<()>,
    ) -> Result<()> {
        let gate = &scheduler.shared().gate;
        let mut guard = match if manner == Manner::Destroy { None } else { gate.try_enter() } {
            Some(seat) => Self { scheduler, seat: Some(seat), reference: None },
            None => Self::enter_by_mutex(scheduler, name, manner)?,
        };
        if !manner.never_waits() && guard.is_outermost() {
            guard.inner().additions = 0;
        }
        let result = work(&mut guard);
        let (is_logged, wakes) =
            (result.is_err_and(Error::is_logged), manner.wakes() && result.is_ok());
        if !is_logged && guard.seat.is_some() {
            hooks::run(&mut guard);
            if let Some(seat) = guard.seat
                && !(wakes && guard.inner().is_asleep)
            {
                std::mem::forget(guard);
                seat.leave();
                return result;
            }
        }
        guard.finish(name, result, wakes)
    }

    #[cold]
    fn enter_by_mutex(scheduler: Scheduler<'a>, name: &str, manner: Manner) -> Result<Self> {
        let reference = scheduler.reference();
        ensure(reference.gate.lock(), Error::FromAllocator)?;
        let mut guard = Self { scheduler, seat: None, reference: Some(reference) };
        let options = &guard.shared().options;
        let has_entered = match manner {
            _ if manner.never_waits() || !guard.is_guest() => true,
            Manner::Configure | Manner::Change if options.guests_may_change => true,
            Manner::Tick | Manner::Destroy if options.guests_may_change => {
                guard.wait_for_turn(None)
            }
            _ => guard.wait_for_turn(Some(options.patience)),
        };
        if !has_entered {
            guard.finish_slowly(name, Some(Error::Busy), false);
            return Err(Error::Busy);
        }
        ensure(guard.alive().is_ok() || manner == Manner::Outwait, Error::Destroyed)?;
        events::tell(&guard, Event::Call);
        Ok(guard)
    }

    pub(super) fn wait_for_turn(&mut self, patience: Option<Duration>) -> bool {
        self.wait(patience, |guard, waited| {
            let (is_destroyed, inner) = (guard.alive().is_err(), guard.inner());
            let is_over = is_destroyed || [NOBODY, thread_id()].contains(&inner.turn);
            if !is_over && waited >= FAIR_AFTER && inner.heir == NOBODY {
                inner.heir = thread_id();
            }
            is_over
        })
    }

    /// Lets a guest sleep until `is_over`, which gets the time so far, or until its patience is at
    /// an end. Returns the last answer. If the turn has come free, it is a guest no longer.
    pub(super) fn wait(
        &mut self,
        patience: Option<Duration>,
        mut is_over: impl FnMut(&mut Self, Duration) -> bool,
    ) -> bool {
        let (gate, patience) = (&self.shared().gate, patience.unwrap_or(Duration::MAX));
        let (nap, mut waited) = ((patience / FEWEST_NAPS).min(LONGEST_NAP), Duration::ZERO);
        let answer = loop {
            let answer = is_over(self, waited);
            if self.is_guest() {
                hooks::set_aside(self);
            }
            assert!(answer || self.seat.is_none(), "only a guest has anything to wait for");
            // SAFETY: it has entered by the mutex.
            match (!answer && waited < patience).then(|| unsafe { gate.sleep(nap) }) {
                Some(Some(slept)) => waited += slept.min(nap),
                _ => break answer,
            }
        };
        let inner = self.inner();
        for thread in [&mut inner.heir, &mut inner.turn] {
            if *thread == thread_id() {
                *thread = NOBODY;
            }
        }
        answer
    }

    #[inline]
    pub(super) fn shared(&self) -> &'a Shared {
        self.scheduler.shared()
    }

    #[inline]
    pub(super) fn inner(&mut self) -> &mut Inner {
        // SAFETY: see the top of the file.
        unsafe { &mut *self.shared().gate.value() }
    }

    #[inline]
    pub fn state(&self) -> &State {
        // SAFETY: see the top of the file.
        unsafe { &(*self.shared().gate.value()).state }
    }

    #[inline]
    pub fn state_mut(&mut self) -> &mut State {
        let inner = self.inner();
        inner.has_changed = true;
        &mut inner.state
    }

    #[inline]
    fn turn(&self) -> ThreadId {
        // SAFETY: see the top of the file.
        unsafe { (*self.shared().gate.value()).turn }
    }

    #[inline]
    pub fn is_guest(&self) -> bool {
        seldom(self.seat.is_none()) && self.turn() != NOBODY && self.turn() != thread_id()
    }

    /// Whether no host code is running, on any thread.
    pub(super) fn is_outermost(&self) -> bool {
        self.turn() == NOBODY
    }

    pub(super) fn alive(&self) -> std::result::Result<(), Destroyed> {
        if seldom(self.shared().is_destroyed()) { Err(Destroyed) } else { Ok(()) }
    }

    /// The outermost guard does the work as it ends.
    pub fn destroy(&mut self) {
        assert!(self.seat.is_none(), "it is called in the manner `Destroy`");
        self.shared().mark_destroyed();
    }

    /// Lets `schedule` add an entry, within the limit that ends a chain of callbacks or destructors
    /// which each add the next. A guest is no part of such a chain.
    #[inline(always)]
    pub fn add(
        &mut self,
        schedule: impl FnOnce(&mut State) -> Result<Scheduled>,
    ) -> Result<Scheduled> {
        let is_at_limit = seldom(self.inner().additions >= CCSCHED_MAX_ADDED_PER_TICK);
        ensure(!is_at_limit || self.is_guest(), Error::Limit(&"CCSCHED_MAX_ADDED_PER_TICK"))?;
        let scheduled = schedule(self.state_mut())?;
        self.inner().additions += u32::from(scheduled.took_context && !self.is_guest());
        Ok(scheduled)
    }

    /// Starts the count of additions afresh, and makes the ticking thread the favoured one.
    #[inline]
    pub(super) fn begin_tick(&mut self) {
        self.inner().additions = 0;
        // A thread in its seat does not look for hooks that have been set aside.
        if seldom(self.seat.is_none())
            && self.shared().options.event.is_none()
            && !self.state().pending().any_aside()
        {
            // SAFETY: it has entered by the mutex.
            self.take_seat(unsafe { self.shared().gate.favour() });
        }
    }

    fn take_seat(&mut self, seat: Option<&'a Seat>) {
        self.seat = seat;
        self.reference.take_if(|_| seat.is_some());
    }

    /// Does `work`, which may leave the gate, with the turn. A guest may not.
    #[inline]
    pub(super) fn with_turn<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        debug_assert!(!self.is_guest());
        let outer = std::mem::replace(&mut self.inner().turn, thread_id());
        finally(self, work, move |guard| guard.inner().turn = outer)
    }

    /// Runs host code. A guest may not.
    #[inline(always)]
    pub fn host<T>(&mut self, code: impl FnOnce() -> T) -> T {
        let shared = self.shared();
        self.with_turn(|guard| guard.outside(|| shared.run_as(false, code)))
    }

    /// Leaves the gate for as long as `code` runs. The turn must have been taken.
    #[inline(always)]
    pub(super) fn outside<T>(&mut self, code: impl FnOnce() -> T) -> T {
        debug_assert!(self.turn() == thread_id());
        let seat = self.seat;
        self.leave_gate();
        let result = on_unwind(self, |_| code(), Self::enter_again_slowly);
        if !seat.is_some_and(Seat::try_enter) {
            self.enter_again_slowly();
        }
        result
    }

    #[inline]
    pub(super) fn seat(&self) -> Option<&'a Seat> {
        self.seat
    }

    #[inline]
    fn leave_gate(&mut self) {
        match self.seat {
            Some(seat) => seat.leave(),
            None => {
                rarely();
                // SAFETY: it has entered by the mutex.
                unsafe { self.shared().gate.unlock() }
            }
        }
    }

    /// For a guard that is back from host code, and has no seat or has found its flag up.
    #[cold]
    pub(super) fn enter_again_slowly(&mut self) {
        let gate = &self.shared().gate;
        self.take_seat(gate.try_enter());
        if self.seat.is_none() {
            assert!(gate.lock(), "host code returns on the thread that called it");
            if self.inner().removers > 0 {
                gate.wake_sleepers();
            }
        }
    }

    /// Makes a callback of a tick. If calls are observed, it first asks `describe` about its entry.
    ///
    /// # Safety
    /// It must be the call that the state has just begun, so that its context is still there.
    #[cold]
    pub(super) unsafe fn call(
        &mut self,
        call: Call,
        dt: f32,
        describe: impl FnOnce(&State) -> Description,
    ) {
        // SAFETY: the caller's promise, and the host gave the function and its object together.
        let run = |guard: &mut Self| guard.outside(|| unsafe { (call.function)(call.object, dt) });
        if self.state().is_observed {
            let event = Event::Callback { function: call.address(), context: call.object, dt };
            calls::observe(self, |guard| describe(guard.state()), event, &run)
        } else {
            run(self)
        }
    }

    /// What a walk does between two callbacks: runs the hooks that are owed.
    #[inline]
    pub(super) fn settle(&mut self) -> std::result::Result<(), Destroyed> {
        hooks::run(self);
        if usually(self.seat.is_some()) {
            return Ok(());
        }
        // With an event hook, `events::callback` does this.
        if self.shared().options.event.is_none() {
            hooks::run_aside_between_callbacks(self);
        }
        self.alive()
    }

    #[cold]
    fn finish(self, name: &str, result: Result<()>, wakes: bool) -> Result<()> {
        events::tell(&self, Event::Result(result.err()));
        self.finish_slowly(name, result.err().filter(|error| error.is_logged()), wakes);
        result
    }

    #[cold]
    fn finish_slowly(mut self, name: &str, mut refusal: Option<Error>, wakes: bool) {
        let (shared, mut warning) = (self.shared(), None);
        let hooks = &shared.options.hooks;
        if self.is_guest() {
            // The entry must not fire before its target is held, so other threads stay shut out.
            if let Some(target) = self.state_mut().pending_mut().take_retain() {
                // SAFETY: a guest has entered by the mutex, and has lent nothing out.
                unsafe { shared.gate.lend(|| hooks.retain(target)) };
            }
            warning = self.state_mut().pending_mut().take_warning();
            hooks::set_aside(&mut self);
        } else {
            if let Some(error) = refusal.take() {
                self.host(|| hooks.refuse(name, error));
            }
            hooks::run(&mut self);
            if self.is_outermost() {
                hooks::run_aside_at_end(&mut self);
            }
        }
        let wakes = wakes && std::mem::take(&mut self.inner().is_asleep);
        if refusal.is_none() && warning.is_none() && !wakes {
            return;
        }
        // These hooks need no turn, and may take a lock that a thread holds while it waits for one.
        let _reference = self.scheduler.reference();
        drop(self);
        if let Some(error) = refusal {
            hooks.refuse(name, error);
        }
        if let Some((trap, about)) = warning {
            hooks.warn(&hooks::warning_of(trap, &about));
        }
        if wakes {
            hooks.wake();
        }
    }

    fn leave_turn_to(&mut self, next: ThreadId) {
        self.inner().turn = next;
        self.shared().gate.wake_sleepers();
        self.leave_gate();
    }
}

impl Drop for Guard<'_> {
    #[cold]
    fn drop(&mut self) {
        if !self.is_outermost() {
            self.leave_gate();
        } else if self.alive().is_ok() {
            let heir = std::mem::replace(&mut self.inner().heir, NOBODY);
            self.leave_turn_to(heir);
        } else {
            self.inner().turn = thread_id();
            // If a destructor throws, the others must still run: there is no later call to run them.
            finally(self, hooks::wind_up, |guard| {
                hooks::tear_down(guard);
                // SAFETY: it is the scheduler's own, and no later guard is an outermost one.
                let _reference = unsafe { Reference::adopt(&guard.scheduler) };
                guard.leave_turn_to(GONE);
            });
        }
    }
}
