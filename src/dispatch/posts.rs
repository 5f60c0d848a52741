//! Posting, and running, cancelling and dropping posts.
//!
//! Unsafe code: a post's functions are called with the context that the host gave beside them, by
//! whoever has claimed it from a batch.

#![allow(unsafe_code)]

use super::calls;
use super::events::{self, Event};
use super::guard::{Destroyed, Guard};
use super::hooks::{self, MOST_DEPTH};
use super::running::{self, Subject};
use super::scheduler::{Scheduler, Shared};
use crate::error::{Error, Result, ensure};
use crate::handle::{Handle, Kind};
use crate::hint::{rarely, seldom, usually};
use crate::host::Pointer;
use crate::registry::{Description, Timing};
use crate::sync::{Batch, Post};
use crate::text::Name;
use crate::unwind::finally;
use std::cell::Cell;
use std::ffi::CStr;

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

/// Adds the post that `make` returns, given its handle and the room for its value, and lets `fill`
/// put the value there.
#[inline(always)]
pub fn add(
    scheduler: Scheduler,
    name: &str,
    make: impl FnOnce(Handle, Pointer) -> Post,
    fill: impl FnOnce(Pointer),
) -> Result<()> {
    ensure(!scheduler.is_destroyed(), Error::Destroyed)?;
    let (posts, options) = (&scheduler.shared().posts, &scheduler.shared().options);
    let make = move |number, room| make(Handle::of_post(options.tag, number), room);
    if usually(options.hooks.wake.is_none() && options.event.is_none()) {
        return posts.push(make, fill).or_else(|error| scheduler.refuse(name, error));
    }
    add_with_hooks(scheduler, name, move || posts.push(make, fill))
}

#[inline(never)]
fn add_with_hooks(
    scheduler: Scheduler,
    name: &str,
    push: impl FnOnce() -> Result<()>,
) -> Result<()> {
    // The post may run at once on another thread, and destroy the scheduler.
    let reference = scheduler.reference();
    events::change_posts(scheduler, name, push).map(|()| reference.options.hooks.wake())
}

/// Drops the posts that no tick has taken, on this thread.
pub fn drop_waiting(scheduler: Scheduler, name: &str) -> Result<()> {
    // This call does not enter, so it counts its own depth for each thread.
    thread_local!(static DEPTH: Cell<u32> = const { Cell::new(0) });
    let (reference, depth) = (scheduler.reference(), DEPTH.get() + 1);
    ensure(!reference.is_destroyed(), Error::Destroyed)?;
    let mut dropped = None;
    events::change_posts(scheduler, name, || {
        dropped = Some(reference.posts.drop_waiting(false));
        Ok(())
    })?;
    let batch = dropped.expect("the change has been made");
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

/// A tick's last part.
#[inline]
pub(super) fn run(guard: &mut Guard) -> std::result::Result<(), Destroyed> {
    if guard.shared().posts.is_wanted() { run_waiting(guard) } else { Ok(()) }
}

#[inline(never)]
fn run_waiting(guard: &mut Guard) -> std::result::Result<(), Destroyed> {
    let shared = guard.shared();
    let mut batch = shared.posts.take();
    running::during(guard, |guard, running| {
        while let Some((post, number, is_to_run)) = batch.next() {
            let handle = Handle::of_post(shared.options.tag, number);
            if is_to_run && post.owner.is_null() && !guard.state().is_observed {
                running.set(Subject { handle, ..Subject::default() });
                guard.outside(|| finally(&mut (), |()| call(shared, post), |()| destroy(post)));
            } else {
                rarely();
                let target = guard.state().target_of(post.owner);
                running.set(Subject { handle, entry: post.owner, target });
                run_with_care(guard, post, number, is_to_run);
            }
            if seldom(guard.seat().is_none() || guard.state().pending().any()) {
                running.take();
                guard.settle()?;
            }
        }
        Ok(())
    })
}

/// For a post that may have been dropped, may have lost its owner, or is observed. It is a function of
/// its own, so that a plain post which ticks has no description on the stack.
#[inline(never)]
fn run_with_care(guard: &mut Guard, post: &Post, number: u64, is_to_run: bool) {
    let shared = guard.shared();
    let run = |guard: &mut Guard| guard.outside(|| call(shared, post));
    let work = |guard: &mut Guard| match is_to_run && has_owner(guard, post) {
        false => {}
        true if guard.state().is_observed => {
            let (function, context) = (post.function as usize, post.context);
            let describe = |guard: &Guard| describe_post(guard, number, post);
            calls::observe(guard, describe, Event::Callback { function, context, dt: 0.0 }, &run);
        }
        true => run(guard),
    };
    let function = post.destroy.map_or(0, |destroy| destroy as usize);
    let event = Event::Destructor { function, context: post.context };
    finally(guard, work, |guard| events::host(guard, event, || destroy(post)));
}

#[inline]
fn call(shared: &Shared, post: &Post) {
    // SAFETY: see the top of the file.
    shared.run_as(true, || unsafe { (post.function)(post.context) });
}

fn has_owner(guard: &Guard, post: &Post) -> bool {
    post.owner.is_null() || guard.state().is_live(post.owner)
}

/// Destroys all posts, and accepts no more.
pub(super) fn close(guard: &mut Guard) {
    let batch = guard.shared().posts.drop_waiting(true);
    guard.host(|| destroy_all(batch));
}

/// A guest leaves the destructor to the tick that comes to the post.
pub(super) fn cancel(guard: &mut Guard, number: u64) -> Result<()> {
    let posts = &guard.shared().posts;
    ensure(posts.cancel(number), Error::NotFound)?;
    if guard.is_guest() {
        return Ok(());
    }
    let batch = posts.cancelled(number);
    if guard.inner().hook_depth < MOST_DEPTH {
        hooks::one_deeper(guard, |guard| guard.host(|| destroy_all(batch)));
    } else {
        batch.defer();
    }
    Ok(())
}

/// Destroys the posts that were cancelled too deep among destructors. Returns whether any were.
#[cold]
pub(super) fn destroy_deferred(guard: &mut Guard) -> bool {
    let batch = guard.shared().posts.take_deferred();
    batch.map(|batch| guard.host(|| destroy_all(batch))).is_some()
}

fn describe_post(guard: &Guard, number: u64, post: &Post) -> Description {
    let owner = guard.state().describe(post.owner).ok();
    Description {
        target: owner.and_then(|owner| owner.target),
        target_name: owner.map(|owner| owner.target_name).unwrap_or_default(),
        name: name_of(post),
        object: post.context,
        code: post.function as usize,
        timing: Timing { calls_left: 1, ..Timing::default() },
        ..Description::new(Handle::of_post(guard.shared().options.tag, number), Kind::Post)
    }
}

/// Describes a post that is still to run.
pub(super) fn describe(guard: &Guard, number: u64) -> Option<Description> {
    let describe = |post: &Post| has_owner(guard, post).then(|| describe_post(guard, number, post));
    guard.shared().posts.peek(number, describe).flatten()
}
