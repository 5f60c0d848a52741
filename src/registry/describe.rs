//! All that is known about an entry, copied out so that it stays good while host code runs.

use super::texts::TextOf;
use super::{Entry, EntryId, Flags, Registry};
use crate::handle::{Handle, Kind};
use crate::host::{Call, Callback, Pointer, Target, pointer_to};
use crate::spec::{ENDLESS, Selector, SelectorKind};
use crate::text::Name;
use crate::traps::Trap;

/// A timer's times, as the host is told them.
#[derive(Clone, Copy, Default)]
pub struct Timing {
    pub interval: f64,
    pub remaining: f64,
    pub calls_left: u32,
    pub counts_ticks: bool,
    pub fixed_step: bool,
}

#[derive(Clone, Copy)]
pub struct Description {
    pub handle: Handle,
    pub kind: Kind,
    pub target: Option<Target>,
    pub callback: Option<Callback>,
    pub object: Pointer,
    /// The address that best tells its code apart: a member pointer's first word, or else the
    /// function's. Members may share a trampoline.
    pub code: usize,
    pub clock: u64,
    pub priority: i32,
    pub script_id: u32,
    pub timing: Timing,
    pub paused: bool,
    pub target_paused: bool,
    pub clock_paused: bool,
    pub name: Name,
    pub name_is_key: bool,
    pub target_name: Name,
}

/// The callback in progress.
#[derive(Clone, Copy)]
pub struct CurrentCall {
    pub handle: Handle,
    pub target: Option<Target>,
    /// The periods of a native timer that passed without a call, and how late this one is.
    pub missed: u64,
    pub late: f64,
}

impl Description {
    pub fn new(handle: Handle, kind: Kind) -> Self {
        Self {
            handle,
            kind,
            target: None,
            callback: None,
            object: std::ptr::null_mut(),
            code: 0,
            clock: 0,
            priority: 0,
            script_id: 0,
            timing: Timing::default(),
            paused: false,
            target_paused: false,
            clock_paused: false,
            name: Name::default(),
            name_is_key: false,
            target_name: Name::default(),
        }
    }
}

impl<U, T> Registry<U, T> {
    fn text(&self, of: TextOf) -> Option<Name> {
        self.texts.get(of).map(Name::escaped)
    }

    fn describe_entry<D>(&self, id: EntryId<U, T>, entry: &Entry<D>, of: TextOf) -> Description {
        let target_name = entry.target.and_then(|target| self.text(TextOf::Target(target)));
        Description {
            target: entry.target,
            object: pointer_to(entry.target),
            paused: entry.flags.contains(Flags::PAUSED),
            target_paused: entry.flags.contains(Flags::TARGET_PAUSED),
            name: self.text(of).unwrap_or_default(),
            target_name: target_name.unwrap_or_default(),
            ..Description::new(self.handle(id), entry.kind)
        }
    }

    /// What the registry knows of an entry whose callback is `call`; an owner has none. The family
    /// adds the priority, the clock and a timer's times.
    pub fn describe(&self, id: EntryId<U, T>, call: Option<Call>) -> Description {
        let mut about = match id {
            EntryId::Update(update) => {
                self.describe_entry(id, &self.updates[update], TextOf::Update(update.number()))
            }
            EntryId::Timer(timer) => {
                self.describe_entry(id, &self.timers[timer], TextOf::Timer(timer.number()))
            }
        };
        let Some(call) = call else { return about };
        (about.callback, about.object, about.code) =
            (Some(call.function), call.object, call.address());
        about.timing.calls_left = ENDLESS;
        let EntryId::Timer(id) = id else { return about };
        about.script_id = self.script_id(id);
        match self.selector(id) {
            Some(Selector { kind: SelectorKind::Member, bytes }) => {
                about.code =
                    bytes.first_chunk().map_or(about.code, |&word| usize::from_ne_bytes(word));
            }
            Some(Selector { kind: SelectorKind::Key, bytes })
                if !self.timers[id].flags.contains(Flags::NAMED) =>
            {
                (about.name, about.name_is_key) = (Name::escaped(bytes), true);
            }
            _ => {}
        }
        about
    }

    /// The running call, given the entry that the walk is at.
    pub fn current_call(&self, running: Option<EntryId<U, T>>) -> Option<CurrentCall> {
        let (handle, target) = self.outlived_call().or(running.map(|id| match id {
            EntryId::Update(update) => (self.handle(id), self.updates[update].target),
            EntryId::Timer(timer) => (self.handle(id), self.timers[timer].target),
        }))?;
        Some(CurrentCall { handle, target, missed: 0, late: 0.0 })
    }

    /// Queues a warning about the entry that `about` describes, unless it has had one. A runaway is
    /// reported even so, once. Ask `Pending::wants` first.
    #[cold]
    pub fn warn(&mut self, id: EntryId<U, T>, trap: Trap, about: Description) {
        let flag = if trap == Trap::Runaway { Flags::RAN_AWAY } else { Flags::WARNED };
        let flags = match id {
            EntryId::Update(id) => &mut self.updates[id].flags,
            EntryId::Timer(id) => &mut self.timers[id].flags,
        };
        if !flags.contains(flag) {
            *flags |= flag;
            self.pending.warn(trap, about);
        }
    }

    /// Queues a warning about a target that has no entries. Ask `Pending::wants` first.
    #[cold]
    pub fn warn_of_target(&mut self, target: Target, trap: Trap) {
        let about = Description::new(Handle::default(), Kind::Owner);
        self.pending.warn(trap, Description { target: Some(target), ..about });
    }
}
