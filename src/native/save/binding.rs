//! What passes between the library and the host's hooks, which turn pointers into ids and back.

use crate::handle::{Handle, Kind};
use crate::host::{Callback, ContextFn, Pointer, Target};
use crate::spec::Selector;

/// The host's own numbers for an entry's pointers.
#[derive(Clone, Copy, Default)]
pub struct Ids {
    pub target: u64,
    pub callback: u64,
    pub context: u64,
}

/// An entry's pointers.
#[derive(Clone, Copy, Default)]
pub struct Bound<'a> {
    pub target: Option<Target>,
    pub callback: Option<Callback>,
    pub context: Pointer,
    pub destroy: Option<ContextFn>,
    pub selector: Option<Selector<'a>>,
}

/// An entry as a hook sees it. Saving gives the pointers, and restoring gives the ids.
#[derive(Clone, Copy)]
pub struct Binding<'a> {
    pub handle: Handle,
    pub kind: Kind,
    pub pointers: Bound<'a>,
    pub ids: Ids,
}

/// The hook for restoring. It is a trait, since what it gives is good only until its next call.
pub trait FromIds {
    /// Gives the pointers, and whether they are complete. Even if not, the context is the caller's.
    fn pointers_for<'a>(&'a mut self, entry: &Binding<'a>) -> (Bound<'a>, bool);
}
