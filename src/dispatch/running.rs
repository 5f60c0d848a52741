//! The host code that the thread with the turn is in, for a guest that must wait for it.
//!
//! The state knows the running callback. Posts and visits can nest, so they are in a list.
//!
//! Unsafe code: that list lies on the stack of the thread with the turn. An item is put in and taken
//! out inside the gate, and is read only from there.

#![allow(unsafe_code)]

use super::guard::Guard;
use crate::handle::Handle;
use crate::host::Target;
use crate::unwind::finally;

/// What a piece of host code was called for.
#[derive(Clone, Copy)]
pub struct Subject {
    /// An entry or a post.
    pub handle: Handle,
    /// That entry, or the post's owner, and its target.
    pub entry: Handle,
    pub target: Option<Target>,
}

pub struct Running {
    subject: Subject,
    outer: *const Running,
}

/// Does `work`, whose host code belongs to `subject`.
#[inline(always)]
pub fn during<'a>(guard: &mut Guard<'a>, subject: Subject, work: impl FnOnce(&mut Guard<'a>)) {
    let running = Running { subject, outer: guard.inner().running };
    guard.inner().running = &raw const running;
    finally(guard, work, |guard| guard.inner().running = running.outer);
}

/// A subject that passes `test`, and for which host code is running.
pub fn find(guard: &mut Guard, test: impl Fn(&Guard, Subject) -> bool) -> Option<Subject> {
    // SAFETY: see the top of the file.
    let item = |running: *const Running| unsafe { running.as_ref() };
    let listed = std::iter::successors(item(guard.inner().running), |inner| item(inner.outer));
    let call = guard.state().current_call().filter(|_| !guard.inner().has_returned);
    let call =
        call.map(|call| Subject { handle: call.handle, entry: call.handle, target: call.target });
    listed.map(|running| running.subject).chain(call).find(|&subject| test(guard, subject))
}
