//! One call's stay in a scheduler.
//!
//! Unsafe code. Who may touch the state, and when:
//! - Only the thread that has the lock. It may have several guards on its stack, one for each call
//!   made from host code, and only the innermost is in use.
//! - A guard runs host code through `&mut self`, so the outer guards have lent nothing out while an
//!   inner one exists.
//! - The allocator is host code that runs while the state is lent out. `running` says "the library"
//!   then, and no guard can be made.

#![allow(unsafe_code)]

use super::scheduler::{Reference, Scheduler, Shared};
use super::state::State;
use crate::error::{Error, Result, ensure, rarely};
use crate::host::{Call, Target, pointer_to};
use crate::sync::{AtomicUsize, compiler_fence};
use crate::unwind::finally;
use std::cell::{Cell, UnsafeCell};
use std::mem::ManuallyDrop;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::time::Duration;

/// What only the thread with the lock may change.
#[repr(C)]
pub(super) struct Locked {
    /// Whose code that thread is running: the address of a callback's target, 0 for other host code,
    /// or this field's own address for the library. Threads that remove a target read it too.
    running: AtomicUsize,
    /// Not 0 if the state has been lent out for a change since a `Lease` was last taken.
    pub changes: Cell<u8>,
    /// Whether the innermost host code is a post, which may tick.
    pub is_in_post: Cell<bool>,
    /// Whether the host may be asleep on an answer from `next_deadline`.
    pub is_asleep: Cell<bool>,
    state: UnsafeCell<State>,
}

impl Locked {
    pub fn new(state: State) -> Self {
        let (changes, is_in_post, is_asleep) = Default::default();
        let (running, state) = (AtomicUsize::new(0), UnsafeCell::new(state));
        Self { running, changes, is_in_post, is_asleep, state }
    }

    #[inline]
    fn library(&self) -> usize {
        std::ptr::from_ref(&self.running).addr()
    }

    /// The test for requests that follows host code must not be moved before this.
    #[inline]
    pub fn mark_library(&self) {
        self.running.store(self.library(), Release);
        compiler_fence(SeqCst);
    }

    /// For any thread: the address of the target whose callback is running, 0 if other host code is,
    /// or `None` if none is.
    pub fn running(&self) -> Option<usize> {
        Some(self.running.load(Acquire)).filter(|&running| running != self.library())
    }

    /// Runs host code that belongs to the callback of the target with this address, if not 0.
    #[inline(always)]
    fn run<T>(&self, target: usize, code: impl FnOnce() -> T) -> T {
        self.running.store(target, Release);
        finally(&mut &*self, |_| code(), |locked| locked.mark_library())
    }

    /// Makes a callback.
    ///
    /// # Safety
    /// The caller must have the lock and no reference into the state, and the entry must be one
    /// whose context has not been destroyed.
    #[inline(always)]
    pub unsafe fn call(&self, call: Call, target: Option<Target>, dt: f32) {
        // SAFETY: the host gave the function and its object together.
        self.run(pointer_to(target).addr(), || unsafe { (call.function)(call.object, dt) });
    }
}

/// Host code has destroyed the scheduler, so the work in hand must stop.
pub struct Destroyed;

pub struct Guard<'a> {
    /// Kept alive by the scheduler's own reference, which only the outermost guard gives up.
    scheduler: Scheduler<'a>,
    /// What `running` was when the call began: the library, if this guard took the lock.
    caller: usize,
}

/// The outcome of trying to enter: the scheduler itself if another thread has the lock.
pub(super) type Attempt<'a> = std::result::Result<Result<Guard<'a>>, Scheduler<'a>>;

// The way in is inlined into each C function. Its rare parts are functions that return no guard, so
// that the guard can live in registers.
impl<'a> Scheduler<'a> {
    /// Enters unless that would mean waiting.
    #[inline(always)]
    pub(super) fn try_enter(self) -> Attempt<'a> {
        let locked = &self.locked;
        let caller = if self.lock.is_held_here() {
            let caller = locked.running.load(Relaxed);
            if let Err(error) = ensure(caller != locked.library(), Error::FromAllocator) {
                return Ok(Err(error));
            }
            locked.running.store(locked.library(), Relaxed);
            caller
        } else if self.lock.try_lock() {
            self.begin_outermost_call()
        } else {
            return Err(self);
        };
        Ok(Guard::begin(self, caller))
    }

    /// Shows `look` the state without making a guard, which a question does not need. Returns `None`
    /// if there is anything to wait for, to refuse or to catch up on first.
    #[inline(always)]
    pub fn peek<T>(&self, look: impl FnOnce(&State) -> T) -> Option<T> {
        let is_nested = self.lock.is_held_here();
        if is_nested {
            self.locked.running()?;
        } else if !self.lock.try_lock() {
            return None;
        }
        // SAFETY: this thread has the lock, and has not lent the state out.
        let state = unsafe { &*self.locked.state.get() };
        let leave = || {
            if !is_nested {
                // SAFETY: it was taken above.
                unsafe { self.lock.unlock() };
            }
        };
        if self.requests.is_raised() || state.pending().any() {
            rarely();
            leave();
            return None;
        }
        let answer = look(state);
        leave();
        Some(answer)
    }

    /// Waits its turn, and logs it if that is refused.
    #[inline(always)]
    pub fn enter(self, name: &str) -> Result<Guard<'a>> {
        match self.try_enter() {
            Ok(guard) => guard,
            Err(scheduler) => {
                let (shared, caller) = (scheduler.as_ptr(), scheduler.locked.library());
                scheduler.wait(name).map(std::mem::forget)?;
                // SAFETY: this takes the place of the guard that was forgotten, which had the lock.
                Ok(Guard { scheduler: unsafe { Scheduler::new(shared) }, caller })
            }
        }
    }

    #[cold]
    pub(super) fn wait(self, name: &str) -> Result<Guard<'a>> {
        // The thread that has the lock may destroy the scheduler meanwhile.
        let (_reference, patience) = (self.reference(), self.options.patience);
        ensure(!self.is_destroyed(), Error::Destroyed)?;
        self.try_enter_for(patience).unwrap_or_else(|scheduler| scheduler.refuse(name, Error::Busy))
    }

    /// As `try_enter`, but it waits for a while. The caller must have a reference, and not the lock.
    pub(super) fn try_enter_for(self, patience: Duration) -> Attempt<'a> {
        if !self.lock.try_lock_for(patience) {
            return Err(self);
        }
        let caller = self.begin_outermost_call();
        Ok(Guard::begin(self, caller))
    }

    /// For a thread that has just taken the lock. Returns the `caller` of its guard.
    #[inline(always)]
    fn begin_outermost_call(&self) -> usize {
        // SAFETY: see the top of the file.
        unsafe { &mut *self.locked.state.get() }.begin_outermost_call();
        self.locked.library()
    }
}

impl<'a> Guard<'a> {
    #[inline(always)]
    fn begin(scheduler: Scheduler<'a>, caller: usize) -> Result<Self> {
        let shared = scheduler.as_ptr();
        if scheduler.requests.is_raised() {
            Self { scheduler, caller }.begin_with_requests()?;
        }
        // SAFETY: any guard made above has been forgotten, and this takes its place.
        Ok(Self { scheduler: unsafe { Scheduler::new(shared) }, caller })
    }

    /// Leaves if the scheduler has been destroyed, and otherwise stays in and forgets the guard.
    #[cold]
    fn begin_with_requests(mut self) -> Result<()> {
        self.apply_requests();
        self.alive().map_err(|Destroyed| Error::Destroyed)?;
        std::mem::forget(self);
        Ok(())
    }

    #[inline]
    pub(super) fn shared(&self) -> &Shared {
        &self.scheduler
    }

    #[inline]
    pub(super) fn scheduler(&self) -> &Scheduler<'a> {
        &self.scheduler
    }

    #[inline]
    pub fn state(&self) -> &State {
        // SAFETY: see the top of the file.
        unsafe { &*self.scheduler.locked.state.get() }
    }

    #[inline]
    pub fn state_mut(&mut self) -> &mut State {
        self.split().1
    }

    #[inline]
    pub(super) fn split(&mut self) -> (&Shared, &mut State) {
        self.scheduler.locked.changes.set(1);
        // SAFETY: see the top of the file.
        (&self.scheduler, unsafe { &mut *self.scheduler.locked.state.get() })
    }

    /// Runs `work` with a copy of this guard. Whatever is not inlined needs its guard in memory, and
    /// this way the caller's can stay in registers.
    #[inline(always)]
    pub(super) fn apart<T>(&mut self, work: impl FnOnce(&mut Guard) -> T) -> T {
        // SAFETY: the copy is never dropped, and this guard is not used while it exists.
        let scheduler = unsafe { Scheduler::new(self.scheduler.as_ptr()) };
        work(&mut ManuallyDrop::new(Guard { scheduler, caller: self.caller }))
    }

    #[inline]
    pub(super) fn is_outermost(&self) -> bool {
        self.caller == self.shared().locked.library()
    }

    /// The address of the target whose callback has made this call, or 0.
    #[inline]
    pub(super) fn calling_target(&self) -> usize {
        if self.is_outermost() { 0 } else { self.caller }
    }

    #[inline]
    pub(super) fn alive(&self) -> std::result::Result<(), Destroyed> {
        if self.shared().is_destroyed() { Err(Destroyed) } else { Ok(()) }
    }

    /// Runs code that calls the host.
    #[inline]
    pub fn host<T>(&mut self, code: impl FnOnce() -> T) -> T {
        self.host_as(self.calling_target(), code)
    }

    /// As `host`, for code that belongs to a callback of this target.
    pub(super) fn host_for(&mut self, target: Option<Target>, code: impl FnOnce()) {
        self.host_as(pointer_to(target).addr(), code);
    }

    /// Runs a post's function, in which alone a tick may begin, and then `after` even if that throws.
    /// Only a tick may call this.
    #[inline(always)]
    pub(super) fn host_post(&mut self, function: impl FnOnce(), after: impl Fn() + Copy) {
        let locked = &self.shared().locked;
        locked.is_in_post.set(true);
        let end = |(): &mut ()| {
            locked.is_in_post.set(false);
            after();
        };
        locked.run(0, || finally(&mut (), |()| function(), end));
    }

    #[inline(always)]
    fn host_as<T>(&mut self, target: usize, code: impl FnOnce() -> T) -> T {
        let mut locked = &self.shared().locked;
        let was_post = locked.is_in_post.replace(false);
        finally(
            &mut locked,
            |locked| locked.run(target, code),
            |locked| locked.is_in_post.set(was_post),
        )
    }

    /// The outermost guard does the work as it ends.
    pub fn destroy(&mut self) {
        self.shared().is_destroyed.store(true, Relaxed);
        self.shared().requests.raise();
    }

    /// Ends the stay.
    #[inline(always)]
    pub(super) fn leave(self) {
        let guard = ManuallyDrop::new(self);
        let shared = guard.shared();
        if !guard.is_outermost() {
            shared.locked.running.store(guard.caller, Release);
        } else if shared.is_destroyed() {
            // SAFETY: this takes the place of `guard.scheduler`, which is not used again.
            Self::leave_destroyed(unsafe { Scheduler::new(guard.scheduler.as_ptr()) });
        } else {
            // SAFETY: the outermost guard has the lock.
            unsafe { shared.lock.unlock() };
        }
    }

    /// Leaves a scheduler that has been destroyed, and empties it if nobody has yet.
    #[cold]
    #[inline(never)]
    fn leave_destroyed(scheduler: Scheduler) {
        let caller = scheduler.locked.library();
        let mut guard = ManuallyDrop::new(Guard { scheduler, caller });
        let is_first = !std::mem::replace(&mut guard.state_mut().is_torn_down, true);
        let leave = |guard: &mut Guard| {
            if is_first {
                guard.tear_down();
            }
            // SAFETY: the outermost guard has the lock, and the first to get here has the
            // scheduler's own reference. Neither is used again.
            unsafe {
                guard.shared().lock.unlock();
                drop(is_first.then(|| Reference::adopt(guard.scheduler.as_ptr())));
            }
        };
        // If a destructor throws, the others must still run: there is no later call to run them.
        finally(&mut *guard, |guard| is_first.then(|| guard.wind_up()), leave);
    }
}

/// Most calls end with `leave`. This is for the rest, and for exceptions.
impl Drop for Guard<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        #[cold]
        #[inline(never)]
        fn leave(scheduler: Scheduler, caller: usize) {
            Guard { scheduler, caller }.leave();
        }
        // SAFETY: this takes the place of `self.scheduler`, which is not used again.
        leave(unsafe { Scheduler::new(self.scheduler.as_ptr()) }, self.caller);
    }
}
