//! The host code that the thread with the turn is in, for a guest that must wait for it.
//!
//! The state knows the running callback. Posts and visits can nest, so they are in a list.
//!
//! Unsafe code: that list lies on the stack of the thread with the turn. An item is put in, changed
//! and taken out inside the gate, and is read only from there.

#![allow(unsafe_code)]

use super::guard::Guard;
use crate::handle::Handle;
use crate::host::Target;
use crate::unwind::finally;
use std::cell::Cell;

/// What a piece of host code was called for. The default is nothing.
#[derive(Clone, Copy, Default)]
pub struct Subject {
    /// An entry or a post.
    pub handle: Handle,
    /// That entry, or the post's owner, and its target.
    pub entry: Handle,
    pub target: Option<Target>,
}

pub struct Running {
    subject: Cell<Subject>,
    outer: *const Running,
}

/// Does `work`, which says in the cell what its host code is called for.
#[inline]
pub fn during<'a, T>(
    guard: &mut Guard<'a>,
    work: impl FnOnce(&mut Guard<'a>, &Cell<Subject>) -> T,
) -> T {
    let running = Running { subject: Cell::default(), outer: guard.inner().running };
    guard.inner().running = &raw const running;
    finally(
        guard,
        |guard| work(guard, &running.subject),
        |guard| guard.inner().running = running.outer,
    )
}

/// A subject that passes `test`, and for which host code is running.
pub fn find(guard: &mut Guard, test: impl Fn(&Guard, Subject) -> bool) -> Option<Subject> {
    // SAFETY: see the top of the file.
    let item = |running: *const Running| unsafe { running.as_ref() };
    let listed = std::iter::successors(item(guard.inner().running), |inner| item(inner.outer));
    let call = guard.state().current_call().filter(|_| !guard.inner().has_returned);
    let call =
        call.map(|call| Subject { handle: call.handle, entry: call.handle, target: call.target });
    listed.map(|running| running.subject.get()).chain(call).find(|&subject| test(guard, subject))
}
