//! What the host asks for, once it has been checked.

use crate::handle::{Handle, Kind};
use crate::hint::seldom;
use crate::host::{Call, Callback, ContextFn, Target};

/// As a count of calls: no end.
pub const ENDLESS: u32 = u32::MAX;

/// What every kind of entry is given.
#[derive(Clone, Copy)]
pub struct EntrySpec<'a> {
    pub target: Option<Target>,
    pub call: Call,
    /// Whether `call.object` is a context, rather than the target.
    pub has_context: bool,
    pub destroy: Option<ContextFn>,
    pub name: Option<&'a [u8]>,
    pub target_name: Option<&'a [u8]>,
    pub clock: u64,
    pub paused: bool,
}

#[derive(Clone, Copy)]
pub struct UpdateSpec<'a> {
    pub entry: EntrySpec<'a>,
    pub priority: i32,
    /// `Update` or `FixedUpdate`.
    pub kind: Kind,
}

/// Selectors of different kinds never match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SelectorKind {
    /// The bytes of a function's address.
    Function,
    Member,
    Key,
    /// The bytes of a script entry's id, least significant first.
    Script,
}

/// What tells a target's timers apart, or script entries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Selector<'a> {
    pub kind: SelectorKind,
    pub bytes: &'a [u8],
}

/// What a native timer does about periods that passed within one tick.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Missed {
    Merge,
    Burst(u32),
    Restart,
}

bitflags::bitflags! {
    /// The options of a native timer. They have the values of the C flags with the same names.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct TimerOptions: u32 {
        const FIXED_STEP = 2;
        const COUNT_TICKS = 4;
        const START_NEXT_TICK = 8;
        const FROM_DEADLINE = 16;
    }
}

/// A timer, or a script entry if its selector is of that kind.
#[derive(Clone, Copy)]
pub struct TimerSpec<'a> {
    pub entry: EntrySpec<'a>,
    pub selector: Option<Selector<'a>>,
    pub interval: f64,
    pub delay: f64,
    pub repeat: u32,
    pub missed: Missed,
    pub options: TimerOptions,
    /// Whether its target is known to have no timer with this selector.
    pub is_new: bool,
}

/// What has come of trying the short way for a timer that may be there already.
#[derive(PartialEq, Eq)]
pub enum Again {
    Done,
    IsNew,
    Unknown,
}

pub struct Scheduled {
    pub handle: Handle,
    /// False if the rules kept an older callback, so that the new context is not needed.
    pub took_context: bool,
}

impl Selector<'_> {
    /// The id of a script entry, or 0 for any other selector.
    pub fn script_id(self) -> u32 {
        let bytes = self.bytes.try_into().ok().filter(|_| self.kind == SelectorKind::Script);
        bytes.map_or(0, u32::from_le_bytes)
    }
}

impl EntrySpec<'_> {
    /// An entry whose callback gets its target.
    pub fn plain(target: Option<Target>, function: Callback) -> Self {
        Self {
            target,
            call: Call { function, object: crate::host::pointer_to(target) },
            has_context: false,
            destroy: None,
            name: None,
            target_name: None,
            clock: 0,
            paused: false,
        }
    }
}

impl<'a> TimerSpec<'a> {
    pub fn endless(entry: EntrySpec<'a>, selector: Option<Selector<'a>>, interval: f64) -> Self {
        let (missed, options) = (Missed::Merge, TimerOptions::empty());
        Self {
            entry,
            selector,
            interval,
            delay: 0.0,
            repeat: u32::MAX,
            missed,
            options,
            is_new: false,
        }
    }

    /// The calls that it will make, or `ENDLESS`.
    pub fn calls(&self) -> u32 {
        self.repeat.saturating_add(1)
    }

    pub fn is_script(&self) -> bool {
        self.selector.is_some_and(|selector| selector.kind == SelectorKind::Script)
    }
}

/// Takes one off a count of calls left, unless there is no end.
pub fn count_call(left: &mut u32) {
    if seldom(*left != ENDLESS) {
        *left -= 1;
    }
}
