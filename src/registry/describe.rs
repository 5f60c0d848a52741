//! All that is known about an entry, copied out so that it stays good while host code runs.

use super::{Entry, EntryId, Flags, Registry};
use crate::handle::{Handle, Kind};
use crate::host::{Call, Callback, Pointer, Target, pointer_to};
use crate::spec::{ENDLESS, Selector, SelectorKind};
use crate::store::Id;
use crate::text::Name;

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

    /// What the registry knows of an entry whose callback is `call`; an owner has none. The family
    /// adds the priority, the clock and a timer's times.
    pub(super) fn of<U, T>(
        registry: &Registry<U, T>,
        id: EntryId<U, T>,
        call: Option<Call>,
    ) -> Self {
        let mut about = match id {
            EntryId::Update(id) => Self::of_record(registry, id, &registry.updates[id]),
            EntryId::Timer(id) => Self::of_record(registry, id, &registry.timers[id]),
        };
        let Some(call) = call else { return about };
        (about.callback, about.object, about.code) =
            (Some(call.function), call.object, call.address());
        about.timing.calls_left = ENDLESS;
        let EntryId::Timer(id) = id else { return about };
        about.script_id = registry.script_id(id);
        match registry.selector(id) {
            Some(Selector { kind: SelectorKind::Member, bytes }) => {
                about.code =
                    bytes.first_chunk().map_or(about.code, |&word| usize::from_ne_bytes(word));
            }
            Some(Selector { kind: SelectorKind::Key, bytes })
                if !registry.timers[id].flags.contains(Flags::NAMED) =>
            {
                (about.name, about.name_is_key) = (Name::escaped(bytes), true);
            }
            _ => {}
        }
        about
    }

    fn of_record<U, T, D>(registry: &Registry<U, T>, id: Id<Entry<D>>, entry: &Entry<D>) -> Self {
        let (name, target_name) = registry.names(id, entry);
        Self {
            target: entry.target,
            object: pointer_to(entry.target),
            paused: entry.flags.contains(Flags::PAUSED),
            target_paused: entry.flags.contains(Flags::TARGET_PAUSED),
            name: name.map(Name::escaped).unwrap_or_default(),
            target_name: target_name.map(Name::escaped).unwrap_or_default(),
            ..Self::new(entry.handle(id), entry.kind)
        }
    }
}
