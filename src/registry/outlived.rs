//! An entry that was removed or replaced during its own call, and is remembered until that ends.

use super::{Hook, TimerId};
use crate::handle::Handle;
use crate::host::Target;

pub struct Outlived<T> {
    pub handle: Handle,
    pub target: Option<Target>,
    /// A timer's record, which stays so that the rules can still read it.
    pub timer: Option<TimerId<T>>,
    /// Once the running callback's context has been given up: its destructor, if it has one.
    context: Option<Option<Hook>>,
}

impl<T> Outlived<T> {
    pub fn new(handle: Handle, target: Option<Target>, timer: Option<TimerId<T>>) -> Self {
        Self { handle, target, timer, context: None }
    }

    /// Only the first context to go is the one that the running callback has. So this keeps the
    /// destructor of that one, and gives back any later one.
    pub fn keep(&mut self, destructor: Option<Hook>) -> Option<Hook> {
        if self.context.is_some() {
            return destructor;
        }
        self.context = Some(destructor);
        None
    }

    pub fn destructor(&self) -> Option<Hook> {
        self.context.flatten()
    }
}
