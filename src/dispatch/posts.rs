//! Posting, and running, cancelling and dropping posts.
//!
//! Unsafe code: a post's functions are called with the context that the host gave beside them, by
//! whoever has claimed it from a batch.

#![allow(unsafe_code)]

use super::guard::{Destroyed, Guard};
use super::hooks::MOST_DEPTH;
use super::scheduler::{Scheduler, Shared};
use crate::error::{Error, Result, ensure};
use crate::handle::{Handle, Kind};
use crate::host::Pointer;
use crate::registry::{Description, Timing};
use crate::sync::{Batch, Post};
use crate::text::Name;
use crate::unwind::finally;
use std::cell::Cell;
use std::ffi::CStr;

#[inline]
fn destroy(post: &Post) {
    if let Some(destroy) = post.destroy {
        // SAFETY: see the top of the file.
        unsafe { destroy(post.context) };
    }
}

fn destroy_all(mut batch: Batch) {
    while let Some((post, ..)) = batch.next() {
        destroy(post);
    }
}

/// The post must not have been destroyed.
fn name_of(post: &Post) -> Name {
    // SAFETY: the host promises a string or null, which is copied at once.
    let name = post.name.and_then(|name| unsafe {
        let text = name(post.context);
        (!text.is_null()).then(|| Name::escaped(CStr::from_ptr(text).to_bytes()))
    });
    name.unwrap_or_default()
}

impl Scheduler<'_> {
    /// Adds the post that `make` returns, given its handle and the room for its value, and lets
    /// `fill` put the value there.
    #[inline(always)]
    pub fn post(
        self,
        name: &str,
        make: impl FnOnce(Handle, Pointer) -> Post,
        fill: impl FnOnce(Pointer),
    ) -> Result<()> {
        ensure(!self.is_destroyed(), Error::Destroyed)?;
        if self.options.hooks.wake.is_none() {
            return self.push_post(name, make, fill);
        }
        // The post may run at once on another thread, and destroy the scheduler.
        let sleeper = self.reference();
        self.push_post(name, make, fill).map(|()| sleeper.options.hooks.wake())
    }

    #[inline(always)]
    fn push_post(
        self,
        name: &str,
        make: impl FnOnce(Handle, Pointer) -> Post,
        fill: impl FnOnce(Pointer),
    ) -> Result<()> {
        match self.posts.push(|number, room| make(Handle::of_post(number), room), fill) {
            Ok(()) => Ok(()),
            Err(error) => self.refuse(name, error),
        }
    }

    pub fn drop_posts(self) -> Result<()> {
        // This call does not have the lock, so it counts its own depth for each thread.
        thread_local!(static DEPTH: Cell<u32> = const { Cell::new(0) });
        let (reference, depth) = (self.reference(), DEPTH.get() + 1);
        if self.is_destroyed() {
            return Err(Error::Destroyed);
        }
        let batch = reference.posts.drop_waiting(false);
        if depth > MOST_DEPTH {
            batch.defer();
            return Ok(());
        }
        DEPTH.set(depth);
        let work = |(): &mut ()| {
            destroy_all(batch);
            while depth == MOST_DEPTH
                && let Some(batch) = reference.posts.take_deferred()
            {
                destroy_all(batch);
            }
        };
        finally(&mut (), work, |()| DEPTH.set(depth - 1));
        Ok(())
    }
}

impl Guard<'_> {
    /// Lends `work` the shared part beside the guard.
    #[inline]
    fn with_shared<T>(&mut self, work: impl FnOnce(&mut Self, &Shared) -> T) -> T {
        // SAFETY: the guard outlives `work`, and keeps the scheduler alive.
        let shared = unsafe { self.scheduler().as_ptr().as_ref() };
        work(self, shared)
    }

    #[inline]
    pub(super) fn run_posts(&mut self) -> std::result::Result<(), Destroyed> {
        if self.shared().posts.is_wanted() {
            self.apart(|guard| guard.run_waiting_posts())
        } else {
            Ok(())
        }
    }

    #[inline(never)]
    fn run_waiting_posts(&mut self) -> std::result::Result<(), Destroyed> {
        self.with_shared(|guard, shared| {
            let mut batch = shared.posts.take();
            while let Some((post, number, is_to_run)) = batch.next() {
                if is_to_run && post.owner.is_null() && !guard.state().is_observed {
                    // SAFETY: see the top of the file.
                    guard.host_post(|| unsafe { (post.function)(post.context) }, || destroy(post));
                } else {
                    guard.run_special_post(post, number, is_to_run);
                }
                guard.settle()?;
            }
            Ok(())
        })
    }

    /// Runs and destroys a post that may have been dropped, may have lost its owner, or is observed.
    #[inline(never)]
    fn run_special_post(&mut self, post: &Post, number: u64, is_to_run: bool) {
        // SAFETY: see the top of the file.
        let run =
            |guard: &mut Self| guard.host_post(|| unsafe { (post.function)(post.context) }, || {});
        let work = |guard: &mut Self| match is_to_run && guard.has_owner(post) {
            false => {}
            true if guard.state().is_observed => {
                guard.observe(&guard.describe_post(number, post), &run)
            }
            true => run(guard),
        };
        finally(self, work, |guard| guard.host(|| destroy(post)));
    }

    #[inline(always)]
    fn has_owner(&self, post: &Post) -> bool {
        post.owner.is_null() || self.state().is_live(post.owner)
    }

    pub(super) fn close_posts(&mut self) {
        self.with_shared(|guard, shared| {
            guard.host(|| destroy_all(shared.posts.drop_waiting(true)))
        });
    }

    pub fn cancel_post(&mut self, number: u64) -> Result<()> {
        self.with_shared(|guard, shared| {
            let batch = shared.posts.cancel(number).ok_or(Error::NotFound)?;
            if guard.state().hook_depth < MOST_DEPTH {
                guard.one_deeper(|guard| guard.host(|| destroy_all(batch)));
            } else {
                batch.defer();
            }
            Ok(())
        })
    }

    /// Destroys the posts that were cancelled too deep among destructors. Returns whether any were.
    #[cold]
    pub(super) fn destroy_deferred_posts(&mut self) -> bool {
        self.with_shared(|guard, shared| {
            shared.posts.take_deferred().map(|batch| guard.host(|| destroy_all(batch))).is_some()
        })
    }

    #[cold]
    fn describe_post(&self, number: u64, post: &Post) -> Description {
        let owner = self.state().describe(post.owner).ok();
        Description {
            target: owner.and_then(|owner| owner.target),
            target_name: owner.map(|owner| owner.target_name).unwrap_or_default(),
            name: name_of(post),
            object: post.context,
            code: post.function as usize,
            timing: Timing { calls_left: 1, ..Timing::default() },
            ..Description::new(Handle::of_post(number), Kind::Post)
        }
    }

    /// Describes an entry, or a post that is still to run.
    pub fn describe(&self, handle: Handle) -> Result<Description> {
        let Some(number) = handle.post_number() else { return self.state().describe(handle) };
        let describe = |post: &Post| self.has_owner(post).then(|| self.describe_post(number, post));
        self.shared().posts.peek(number, describe).flatten().ok_or(Error::NotFound)
    }
}
