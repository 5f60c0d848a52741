//! The allocation behind a `ccsched_t`, and references to it.
//!
//! Unsafe code: the allocation lives while any counted reference does. One is the scheduler's own,
//! given up by the call that destroys it. The others belong to the host, or to calls in progress
//! that do not have the turn.

#![allow(unsafe_code)]

use super::events::EventHook;
use super::inner::Inner;
use super::state::{Profile, State};
use crate::error::{Error, Result};
use crate::handle::Tag;
use crate::host::Hooks;
use crate::store::{Box, Heap};
use crate::sync::{AtomicBool, AtomicUsize, Gate, Posts};
use crate::unwind::finally;
use std::alloc::Layout;
use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::time::Duration;

/// What is fixed at creation.
#[derive(Clone, Copy)]
pub struct Options {
    pub profile: Profile,
    pub heap: Heap,
    pub hooks: Hooks,
    pub event: Option<EventHook>,
    /// How long a call waits for the turn, and a removal for a running callback.
    pub patience: Duration,
    /// Whether a call that changes something goes on while another thread has the turn.
    pub guests_may_change: bool,
    pub may_use_barrier: bool,
    pub tag: Tag,
}

pub struct Shared {
    pub(super) gate: Gate<Inner>,
    pub(super) posts: Posts,
    is_destroyed: AtomicBool,
    /// Whether the innermost host code is a post, which may tick. Only the thread with the turn uses it.
    /// It is a word for the same reason as a seat's `inside`.
    is_in_post: AtomicUsize,
    /// Whether any diagnostics are on. It is apart from them so that it can be read from outside.
    pub(super) wants_names: AtomicBool,
    references: AtomicUsize,
    /// Counted apart, so that an unref too many is refused.
    host_references: AtomicUsize,
    pub(super) options: Options,
}

/// A scheduler that is alive as a call begins. Host code may destroy it, so whatever may run host
/// code takes this by value.
pub struct Scheduler<'a>(NonNull<Shared>, PhantomData<&'a Shared>);

/// A counted reference, which keeps the allocation even if the scheduler is destroyed.
pub struct Reference(NonNull<Shared>);

impl Shared {
    /// Returns the scheduler's own reference.
    pub fn create(options: Options) -> Result<NonNull<Self>> {
        let (heap, state) = (options.heap, State::new(&options)?);
        let place = heap.take(Layout::new::<Self>())?.cast::<Self>();
        let shared = Self {
            // SAFETY: it is opened below, in its place.
            gate: unsafe { Gate::new(Inner::new(state), options.may_use_barrier) },
            posts: Posts::new(heap),
            is_destroyed: AtomicBool::new(false),
            is_in_post: AtomicUsize::new(0),
            wants_names: AtomicBool::new(false),
            references: AtomicUsize::new(1),
            host_references: AtomicUsize::new(0),
            options,
        };
        // SAFETY: it has just been allocated for this type.
        unsafe {
            place.write(shared);
            place.as_ref().gate.open(options.event.is_none());
        }
        Ok(place)
    }

    pub(super) fn is_destroyed(&self) -> bool {
        self.is_destroyed.load(Relaxed)
    }

    pub(super) fn is_in_post(&self) -> bool {
        self.is_in_post.load(Relaxed) != 0
    }

    /// Runs `code` as a post's function, or as anything else. The caller has the turn.
    #[inline(always)]
    pub(super) fn run_as<T>(&self, is_post: bool, code: impl FnOnce() -> T) -> T {
        let was_post = self.is_in_post.load(Relaxed);
        self.is_in_post.store(is_post.into(), Relaxed);
        finally(
            &mut (),
            #[inline(always)]
            |()| code(),
            |()| self.is_in_post.store(was_post, Relaxed),
        )
    }

    pub(super) fn mark_destroyed(&self) {
        self.is_destroyed.store(true, Relaxed);
    }

    /// Panics if an invariant is broken.
    ///
    /// # Safety
    /// No thread may be inside the gate.
    #[cfg(feature = "testing")]
    pub unsafe fn check(&self) {
        if !self.is_destroyed() {
            // SAFETY: the caller's promise.
            unsafe { (*self.gate.value()).state.check() };
        }
    }

    pub fn wants_names(&self) -> bool {
        self.wants_names.load(Relaxed)
    }
}

impl<'a> Scheduler<'a> {
    /// # Safety
    /// `shared` must have come from `Shared::create`, and only the use of the result may end its life.
    pub unsafe fn new(shared: NonNull<Shared>) -> Self {
        Self(shared, PhantomData)
    }

    /// The result is good only while something keeps the scheduler alive, as a guard does.
    pub(super) fn shared(&self) -> &'a Shared {
        // SAFETY: the promise made to `new`.
        unsafe { self.0.as_ref() }
    }

    pub(super) fn reference(&self) -> Reference {
        self.references.fetch_add(1, Relaxed);
        Reference(self.0)
    }

    pub fn add_host_reference(self, name: &str) -> Result<()> {
        let room = |count: usize| (count < usize::MAX / 4).then_some(count + 1);
        if self.host_references.fetch_update(Relaxed, Relaxed, room).is_err() {
            return self.refuse(name, Error::Limit(&"references"));
        }
        std::mem::forget(self.reference());
        Ok(())
    }

    pub fn drop_host_reference(self, name: &str) -> Result<()> {
        let fewer = |count: usize| count.checked_sub(1);
        if self.host_references.fetch_update(Relaxed, Relaxed, fewer).is_err() {
            return self.refuse(name, Error::Invalid(&"there is no ccsched_ref to give back"));
        }
        drop(Reference(self.0));
        Ok(())
    }

    /// Logs a refusal without entering.
    pub fn refuse<T>(self, name: &str, error: Error) -> Result<T> {
        self.reference().options.hooks.refuse(name, error);
        Err(error)
    }
}

impl Reference {
    /// # Safety
    /// The caller must own a count that it has no other way to give up.
    pub(super) unsafe fn adopt(scheduler: &Scheduler) -> Self {
        Self(scheduler.0)
    }
}

impl Deref for Scheduler<'_> {
    type Target = Shared;
    fn deref(&self) -> &Shared {
        self.shared()
    }
}

impl Deref for Reference {
    type Target = Shared;
    fn deref(&self) -> &Shared {
        // SAFETY: the count keeps it alive.
        unsafe { self.0.as_ref() }
    }
}

impl Drop for Reference {
    fn drop(&mut self) {
        if self.references.fetch_sub(1, AcqRel) != 1 {
            return;
        }
        let Options { heap, hooks, .. } = self.options;
        // SAFETY: this was the last reference, and the count orders every other one's use before
        // it. `destroy` takes `user`, and comes after the last use of the allocator.
        unsafe {
            drop(Box::from_raw_in(self.0.as_ptr(), heap));
            if let Some(destroy) = hooks.destroy {
                destroy(hooks.user);
            }
        }
    }
}
