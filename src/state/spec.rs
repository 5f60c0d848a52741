//! What the host asks to have scheduled.

use super::{Handle, Kind};
use crate::host::{Call, Callback, ContextFn, Target};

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
    pub kind: Kind,
}

#[derive(Clone, Copy)]
pub enum Selector<'a> {
    Function(Callback),
    Member(&'a [u8]),
    Key(&'a [u8]),
}

/// What a native timer does about periods that passed within one tick.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Missed {
    Merge,
    Burst(u32),
    Restart,
}

#[derive(Clone, Copy)]
pub struct TimerSpec<'a> {
    pub entry: EntrySpec<'a>,
    pub selector: Option<Selector<'a>>,
    /// The id, if this is a script entry.
    pub script: Option<u32>,
    pub interval: f64,
    pub delay: f64,
    pub repeat: u32,
    pub missed: Missed,
    pub count_ticks: bool,
    pub start_next_tick: bool,
}

pub struct Scheduled {
    pub handle: Handle,
    /// False if the rules kept an older callback, so that the new context is not needed.
    pub took_context: bool,
}

impl<'a> EntrySpec<'a> {
    #[inline(always)]
    pub fn plain(target: Option<Target>, call: Call) -> Self {
        let (name, target_name) = (None, None);
        Self {
            target,
            call,
            has_context: false,
            destroy: None,
            name,
            target_name,
            clock: 0,
            paused: false,
        }
    }
}

impl<'a> TimerSpec<'a> {
    #[inline(always)]
    pub fn plain(
        target: Target,
        function: Callback,
        interval: f64,
        repeat: u32,
        delay: f64,
    ) -> Self {
        let entry = EntrySpec::plain(Some(target), Call { function, object: target.as_ptr() });
        Self {
            selector: Some(Selector::Function(function)),
            repeat,
            delay,
            ..Self::endless(entry, interval)
        }
    }

    #[inline(always)]
    pub fn endless(entry: EntrySpec<'a>, interval: f64) -> Self {
        Self {
            entry,
            selector: None,
            script: None,
            interval,
            delay: 0.0,
            repeat: u32::MAX,
            missed: Missed::Merge,
            count_ticks: false,
            start_next_tick: false,
        }
    }

    /// The calls that it will make, or `ENDLESS`.
    #[inline(always)]
    pub fn calls(&self) -> u32 {
        self.repeat.saturating_add(1)
    }
}
