//! One call's stay in a scheduler.
//!
//! Two things keep threads apart. The *gate* guards the state, and is held only while library code
//! runs. The *turn* is the right to run callbacks, destructors and releases. An outermost call takes
//! it and keeps it to its end, and the calls that its host code makes share it.
//!
//! A call that finds the turn with another thread waits for it, or else goes on as a *guest*. The
//! turn's thread is in host code then, so to the rules a guest's call is like one made from there. A
//! guest leaves the destructors and releases that it owes to that thread.
//!
//! Unsafe code: a guard is inside the gate except in `outside`, which takes `&mut self`, so nothing
//! that it has lent out is alive then. The allocator and the hooks of a save run inside the gate,
//! which refuses their calls.

#![allow(unsafe_code)]

use super::lease::Lease;
use super::running::Running;
use super::scheduler::{Reference, Scheduler, Shared};
use super::state::State;
use super::{calls, hooks};
use crate::error::{Error, Result, ensure};
use crate::host::Call;
use crate::limits::CCSCHED_MAX_ADDED_PER_TICK;
use crate::registry::Description;
use crate::spec::Scheduled;
use crate::sync::{NOBODY, Pass, Seat, ThreadId, thread_id};
use crate::unwind::finally;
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

/// What a call does if another thread has the turn, and whether it may bring a deadline nearer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    /// These never wait.
    Ask,
    Pause,
    /// As `Pause`, and it wakes a sleeping host.
    Resume,
    /// It waits, unless the host lets guests make changes.
    Configure,
    /// As `Configure`, and it wakes a sleeping host.
    Change,
    /// It needs the turn.
    Visit,
    /// As `Visit`, and it wakes a sleeping host. Where guests make changes it waits without limit.
    Tick,
}

/// What the gate guards.
pub(super) struct Inner {
    state: State,
    /// Whether the state has been lent out for a change since a `Lease` was last taken.
    pub has_changed: bool,
    /// Whether the host may be asleep on an answer from `next_deadline`.
    pub is_asleep: bool,
    /// The thread that has the turn, and the one that gets it next.
    turn: ThreadId,
    heir: ThreadId,
    /// The guests that are waiting for host code to return.
    pub removers: u32,

    // These are about the thread that has the turn.
    /// The entries that it has added since it took the turn or last began a tick.
    additions: u32,
    /// How many destructors and release hooks it is running inside one another.
    pub hook_depth: u32,
    /// Whether its innermost host code is a post, which may tick.
    pub is_in_post: bool,
    /// The innermost post or visit that it is in.
    pub running: *const Running,
}

impl Inner {
    pub fn new(state: State) -> Self {
        Self {
            state,
            has_changed: false,
            is_asleep: false,
            turn: NOBODY,
            heir: NOBODY,
            removers: 0,
            additions: 0,
            hook_depth: 0,
            is_in_post: false,
            running: std::ptr::null(),
        }
    }
}

/// Host code has destroyed the scheduler, so the work in hand must stop.
pub struct Destroyed;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// It has taken the turn. It alone gives up the scheduler's own reference, which keeps the
    /// scheduler alive for it and for the nested ones.
    Outermost,
    Nested,
    /// It has a reference of its own, and is never in a seat.
    Guest,
}

pub struct Guard<'a> {
    scheduler: Scheduler<'a>,
    pass: Pass<'a>,
    role: Role,
}

impl<'a> Guard<'a> {
    /// Enters, even if the scheduler has been destroyed. It logs a refusal under `name`.
    #[inline(always)]
    pub(super) fn enter(scheduler: Scheduler<'a>, name: &str, manner: Manner) -> Result<Self> {
        let Some(seat) = scheduler.shared().gate.try_enter() else {
            return Self::enter_by_mutex(scheduler, name, manner);
        };
        // No other thread has been in since this one was favoured, so none has the turn.
        let mut guard = Self { scheduler, pass: Some(seat), role: Role::Nested };
        if guard.inner().turn == NOBODY {
            guard.take_turn();
        }
        Ok(guard)
    }

    #[cold]
    fn enter_by_mutex(scheduler: Scheduler<'a>, name: &str, manner: Manner) -> Result<Self> {
        let reference = scheduler.reference();
        ensure(reference.gate.lock(), Error::FromAllocator)?;
        let mut guard = Self { scheduler, pass: None, role: Role::Nested };
        if guard.inner().turn == thread_id() {
            return Ok(guard);
        }
        guard.role = Role::Guest;
        std::mem::forget(reference);

        let options = &guard.shared().options;
        let patience = match manner {
            Manner::Ask | Manner::Pause | Manner::Resume => Some(Duration::ZERO),
            Manner::Configure | Manner::Change if options.guests_may_change => Some(Duration::ZERO),
            Manner::Tick if options.guests_may_change => None,
            _ => Some(options.patience),
        };
        if !guard.wait_for_turn(patience) && patience != Some(Duration::ZERO) {
            guard.finish_slowly(name, Some(Error::Busy), false);
            return Err(Error::Busy);
        }
        Ok(guard)
    }

    fn take_turn(&mut self) {
        let inner = self.inner();
        (inner.turn, inner.additions) = (thread_id(), 0);
        self.role = Role::Outermost;
    }

    fn wait_for_turn(&mut self, patience: Option<Duration>) -> bool {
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
        assert!(self.is_guest());
        let (gate, patience) = (&self.shared().gate, patience.unwrap_or(Duration::MAX));
        let (nap, mut waited) = ((patience / FEWEST_NAPS).min(LONGEST_NAP), Duration::ZERO);
        let answer = loop {
            let answer = is_over(self, waited);
            // SAFETY: a guest has entered by the mutex.
            match (!answer && waited < patience).then(|| unsafe { gate.sleep(nap) }) {
                Some(Some(slept)) => waited += slept.min(nap),
                _ => break answer,
            }
        };
        if self.inner().heir == thread_id() {
            self.inner().heir = NOBODY;
        }
        if self.alive().is_ok() && [NOBODY, thread_id()].contains(&self.inner().turn) {
            self.take_turn();
            // SAFETY: it is the guest's own, and the scheduler's is not the last to go now.
            drop(unsafe { Reference::adopt(&self.scheduler) });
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

    pub fn is_guest(&self) -> bool {
        self.role == Role::Guest
    }

    pub(super) fn is_outermost(&self) -> bool {
        self.role == Role::Outermost
    }

    pub(super) fn alive(&self) -> std::result::Result<(), Destroyed> {
        if self.shared().is_destroyed() { Err(Destroyed) } else { Ok(()) }
    }

    /// The outermost guard does the work as it ends.
    pub fn destroy(&mut self) {
        self.shared().mark_destroyed();
        self.inner().has_changed = true;
    }

    /// Lets `schedule` add an entry, within the limit that ends a chain of callbacks or destructors
    /// which each add the next. A guest is no part of such a chain.
    #[inline]
    pub fn add(
        &mut self,
        schedule: impl FnOnce(&mut State) -> Result<Scheduled>,
    ) -> Result<Scheduled> {
        let has_room = self.inner().additions < CCSCHED_MAX_ADDED_PER_TICK || self.is_guest();
        ensure(has_room, Error::Limit(&"CCSCHED_MAX_ADDED_PER_TICK"))?;
        let scheduled = schedule(self.state_mut())?;
        self.inner().additions += u32::from(scheduled.took_context && !self.is_guest());
        Ok(scheduled)
    }

    /// Starts the count of additions afresh, and makes the ticking thread the favoured one.
    pub(super) fn begin_tick(&mut self) {
        self.inner().additions = 0;
        if self.pass.is_none() {
            // SAFETY: it has entered by the mutex.
            self.pass = unsafe { self.shared().gate.favour() };
        }
    }

    /// Runs host code. A guest may not.
    #[inline]
    pub fn host<T>(&mut self, code: impl FnOnce() -> T) -> T {
        self.host_as(false, code)
    }

    /// As `host`. Only if `is_post` may the code tick.
    #[inline]
    pub(super) fn host_as<T>(&mut self, is_post: bool, code: impl FnOnce() -> T) -> T {
        let was_post = std::mem::replace(&mut self.inner().is_in_post, is_post);
        finally(self, |guard| guard.outside(code), move |guard| guard.inner().is_in_post = was_post)
    }

    /// Leaves the gate for as long as `code` runs.
    #[inline]
    pub(super) fn outside<T>(&mut self, code: impl FnOnce() -> T) -> T {
        debug_assert!(!self.is_guest());
        self.leave_gate();
        finally(self, |_| code(), Self::enter_again)
    }

    #[inline]
    fn leave_gate(&mut self) {
        match self.pass {
            Some(seat) => seat.leave(),
            // SAFETY: it has entered by the mutex.
            None => unsafe { self.shared().gate.unlock() },
        }
    }

    #[inline]
    fn enter_again(&mut self) {
        if !self.pass.is_some_and(Seat::try_enter) {
            self.enter_again_slowly();
        }
    }

    /// The seat by which it is inside, if any.
    pub(super) fn seat(&self) -> Pass<'a> {
        self.pass
    }

    /// For a guard that is back from host code, and has no seat or has found its flag up.
    #[cold]
    pub(super) fn enter_again_slowly(&mut self) {
        let gate = &self.shared().gate;
        self.pass = gate.try_enter();
        if self.pass.is_none() {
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
    #[inline]
    pub(super) unsafe fn call(
        &mut self,
        call: Call,
        dt: f32,
        describe: impl FnOnce(&State) -> Description,
    ) {
        // SAFETY: the caller's promise, and the host gave the function and its object together.
        let run = |guard: &mut Self| guard.outside(|| unsafe { (call.function)(call.object, dt) });
        if self.state().is_observed {
            calls::observe(self, &describe(self.state()), &run)
        } else {
            run(self)
        }
    }

    /// Takes a lease on the block that `find` gives, and passes on what it gives beside that.
    #[inline]
    pub(super) fn lease<B, T>(
        &mut self,
        find: impl FnOnce(&mut State) -> Option<(&mut B, T)>,
    ) -> Option<(Lease<'_, 'a, B>, T)> {
        Lease::take(self, |state| find(state).map(|(block, beside)| (block.into(), beside)))
    }

    /// What a walk does between two callbacks: runs the hooks that are owed.
    #[inline]
    pub(super) fn settle(&mut self) -> std::result::Result<(), Destroyed> {
        hooks::run(self);
        self.alive()
    }

    /// Ends a call: logs a refusal, runs the hooks that are owed, and wakes the host if need be.
    #[inline(always)]
    pub(super) fn finish(mut self, name: &str, manner: Manner, result: Result<()>) -> Result<()> {
        let refusal = result.err().filter(|error| error.is_logged());
        let wakes =
            matches!(manner, Manner::Resume | Manner::Change | Manner::Tick) && result.is_ok();
        if refusal.is_none() {
            hooks::run(&mut self);
        }
        if self.is_guest() || refusal.is_some() || wakes && self.inner().is_asleep {
            self.finish_slowly(name, refusal, wakes);
        }
        result
    }

    #[cold]
    fn finish_slowly(mut self, name: &str, mut refusal: Option<Error>, wakes: bool) {
        let (shared, mut warning) = (self.shared(), None);
        let hooks = shared.options.hooks;
        if self.is_guest() {
            // The entry must not fire before its target is held, so other threads stay shut out.
            if let Some(target) = self.state_mut().pending_mut().take_retain() {
                // SAFETY: a guest has entered by the mutex, and has lent nothing out.
                unsafe { shared.gate.lend(|| hooks.retain(target)) };
            }
            warning = self.state_mut().pending_mut().take_warning();
        } else {
            if let Some(error) = refusal.take() {
                self.host(|| hooks.refuse(name, error));
            }
            hooks::run(&mut self);
        }
        let wakes = wakes && std::mem::take(&mut self.inner().is_asleep);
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

    #[cold]
    fn leave_slowly(&mut self) {
        match self.role {
            Role::Nested => self.leave_gate(),
            Role::Guest => self.leave_with_reference(),
            Role::Outermost if self.alive().is_ok() => {
                let heir = std::mem::replace(&mut self.inner().heir, NOBODY);
                self.pass_turn(heir);
                self.leave_gate();
            }
            // If a destructor throws, the others must still run: there is no later call to run them.
            Role::Outermost => finally(self, hooks::wind_up, |guard| {
                hooks::tear_down(guard);
                guard.pass_turn(GONE);
                guard.leave_with_reference();
            }),
        }
    }

    fn pass_turn(&mut self, next: ThreadId) {
        self.inner().turn = next;
        self.shared().gate.wake_sleepers();
    }

    fn leave_with_reference(&mut self) {
        // SAFETY: a guest has a reference, and so has the outermost guard of a destroyed scheduler.
        let _reference = unsafe { Reference::adopt(&self.scheduler) };
        self.leave_gate();
    }
}

impl Drop for Guard<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        match (self.pass, self.role) {
            (Some(seat), Role::Nested) => seat.leave(),
            (Some(seat), Role::Outermost) if self.alive().is_ok() => {
                self.inner().turn = NOBODY;
                seat.leave();
            }
            _ => self.leave_slowly(),
        }
    }
}
