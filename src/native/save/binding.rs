//! What passes between the library and the host's hooks, which turn pointers into ids and back.

use crate::error::Result;
use crate::handle::{Handle, Kind};
use crate::host::{Callback, ContextFn, Pointer, Target};
use crate::spec::{Selector, SelectorKind};
use crate::text::{Line, Name};
use std::fmt::{self, Write};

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

/// An entry as a hook gets it. Saving gives the pointers, and restoring gives the ids.
#[derive(Clone, Copy)]
pub struct Binding<'a> {
    pub handle: Handle,
    pub kind: Kind,
    pub pointers: Bound<'a>,
    pub ids: Option<Ids>,
    pub name: Option<&'a [u8]>,
    pub target_name: Option<&'a [u8]>,
}

/// What a hook wants done with an entry that it knows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Keep,
    Drop,
}

pub trait BindingHook {
    fn ids_for(&mut self, entry: &Binding) -> (Ids, Result<Verdict>);

    /// The pointers are good until the next call. Whatever the verdict, the context is the caller's.
    fn pointers_for<'a>(&'a mut self, entry: &Binding<'a>) -> (Bound<'a>, Result<Verdict>);
}

impl Binding<'_> {
    /// Names this entry in the words with which a refusal is logged.
    pub fn blame(&self, subject: &mut Line) {
        // A line has room for two names and all the numbers.
        let _ = write!(subject, ": {self}");
    }
}

impl fmt::Display for Binding<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self.kind {
            Kind::Update => "update",
            Kind::FixedUpdate => "fixed update",
            Kind::Timer => "timer",
            Kind::Script => "script entry",
            Kind::Owner => "owner",
            Kind::Post => "post",
        })?;
        let selector = self.pointers.selector;
        if let Some(script) = selector.filter(|selector| selector.kind == SelectorKind::Script) {
            write!(out, " {}", script.script_id())?;
        }
        let key = selector.filter(|selector| selector.kind == SelectorKind::Key);
        if let Some(name) = self.name.or(key.map(|key| key.bytes)) {
            write!(out, " \"{}\"", Name::escaped(name))?;
        }
        if let Some(name) = self.target_name {
            write!(out, " of {}", Name::escaped(name))?;
        }
        match self.ids {
            Some(Ids { target, callback, context }) => {
                write!(out, " (target_id {target}, callback_id {callback}, context_id {context})")
            }
            None => {
                let Bound { target, callback, context, .. } = self.pointers;
                let target = target.map_or(0, |target| target.addr().get());
                let (callback, context) = (callback.map_or(0, |it| it as usize), context.addr());
                write!(out, " (target {target:#x}, callback {callback:#x}, context {context:#x})")
            }
        }
    }
}
