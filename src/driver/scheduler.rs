//! The allocation behind a `ccsched_t`, and counted references to it.
//!
//! Unsafe code: the allocation lives while any reference does. One is the scheduler's own, given
//! up by the turn that destroys it; the others belong to the host, or to calls in progress that
//! do not hold the turn.

#![allow(unsafe_code)]

use super::gate::Gate;
use super::post_queue::PostQueue;
use super::requests::Requests;
use super::sync::{AtomicBool, AtomicUsize};
use super::turn::Guarded;
use crate::cocos::Vector;
use crate::error::{Error, Result};
use crate::host::Hooks;
use crate::state::{Core, Rules};
use crate::store::{Boxed, Heap};
use std::mem::ManuallyDrop;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::time::Duration;

pub struct Shared {
    pub(super) gate: Gate,
    pub(super) destroyed: AtomicBool,
    /// Only for the thread that holds the gate.
    pub(super) guarded: Guarded,
    pub(super) requests: Requests,
    pub(super) posts: PostQueue,
    references: AtomicUsize,
    /// Counted apart, so that an unref too many is refused.
    host_references: AtomicUsize,
    pub hooks: Hooks,
    pub(super) rules: Rules,
    pub(super) heap: Heap,
    pub(super) patience: Duration,
}

/// A counted reference.
pub struct Scheduler(NonNull<Shared>);

impl Scheduler {
    /// Returns the scheduler's own reference.
    pub fn create(
        rules: Rules,
        vector: Vector,
        heap: Heap,
        hooks: Hooks,
        patience: Duration,
        may_favour: bool,
    ) -> Result<NonNull<Shared>> {
        let mut core = Core::new(rules, vector, heap, hooks.log.is_some());
        if core.is_native() {
            core.create_clock()?;
        }
        let shared = Boxed::new(heap, || Shared {
            gate: Gate::new(may_favour),
            destroyed: AtomicBool::new(false),
            guarded: Guarded::new(core),
            requests: Requests::new(heap),
            posts: PostQueue::new(heap),
            references: AtomicUsize::new(1),
            host_references: AtomicUsize::new(0),
            hooks,
            rules,
            heap,
            patience,
        });
        Ok(shared?.into_raw())
    }

    /// Uses a reference that someone else holds.
    ///
    /// # Safety
    /// `shared` must have come from `create`, and be alive whenever the result is used.
    #[inline]
    pub unsafe fn borrow(shared: NonNull<Shared>) -> ManuallyDrop<Self> {
        ManuallyDrop::new(Self(shared))
    }

    /// A copy to pass by value, for a call that ends before `self` does.
    #[inline(always)]
    pub(super) fn twin(&self) -> ManuallyDrop<Self> {
        ManuallyDrop::new(Self(self.0))
    }

    #[inline]
    pub(super) fn as_ptr(&self) -> NonNull<Shared> {
        self.0
    }

    pub fn add_host_ref(&self) -> Result<()> {
        let room = |count: usize| (count < usize::MAX / 4).then_some(count + 1);
        let added = self.host_references.fetch_update(Relaxed, Relaxed, room);
        added.map_err(|_| Error::Limit(&"references"))?;
        self.references.fetch_add(1, Relaxed);
        Ok(())
    }

    /// `self` must be a reference of its own, not a borrowed one.
    pub fn drop_host_ref(&self) -> Result<()> {
        let taken =
            self.host_references.fetch_update(Relaxed, Relaxed, |count| count.checked_sub(1));
        taken.map_err(|_| Error::Invalid(&"there is no ccsched_ref to give back"))?;
        drop(Self(self.0));
        Ok(())
    }
}

impl Shared {
    #[inline]
    pub(super) fn is_destroyed(&self) -> bool {
        self.destroyed.load(Relaxed)
    }
}

impl std::ops::Deref for Scheduler {
    type Target = Shared;
    #[inline]
    fn deref(&self) -> &Shared {
        // SAFETY: `self` keeps it alive, or the caller of `borrow` does.
        unsafe { self.0.as_ref() }
    }
}

impl Clone for Scheduler {
    fn clone(&self) -> Self {
        self.references.fetch_add(1, Relaxed);
        Self(self.0)
    }
}

impl Drop for Scheduler {
    fn drop(&mut self) {
        if self.references.fetch_sub(1, AcqRel) != 1 {
            return;
        }
        let Hooks { user, destroy, .. } = self.hooks;
        // SAFETY: this was the last reference, and the count orders every other one's use before
        // it. `destroy` takes `user`, and comes after the last use of the allocator.
        unsafe {
            drop(Boxed::from_raw(self.0));
            if let Some(destroy) = destroy {
                destroy(user);
            }
        }
    }
}
