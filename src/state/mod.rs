//! Everything that a scheduler knows, and the operations that its profiles share.
//!
//! Nothing here runs host code, the allocator aside. What the host must be told is queued as a
//! chore, and the driver does the chores when the state is consistent again.

mod capacity;
mod check;
mod chores;
mod entries;
mod handles;
mod lone;
mod pausing;
mod removal;
mod selectors;
mod siblings;
mod spec;
mod targets;
mod timers;
mod update_walk;
mod updates;

pub use chores::{Chore, Chores, Remains};
pub use entries::{Entries, Entry, Flags, Handle, Kind};
pub use pausing::Pausable;
pub use spec::{EntrySpec, Missed, Scheduled, Selector, TimerSpec, UpdateSpec};

pub use timers::{ENDLESS, Timing, count_call};
pub use update_walk::{Stop, UpdateList};
pub use updates::UpdateColumns;

use crate::cocos::{Cocos, Vector};
use crate::diagnostics::Diagnostics;
use crate::host::Pointer;
use crate::native::Native;
use crate::store::{Heap, Id, Index, Labels, Lanes, NONE};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Profile {
    Native,
    Cocos2,
    Cocos3,
}

/// What is fixed at creation.
#[derive(Clone, Copy)]
pub struct Rules {
    pub profile: Profile,
    /// Whether the host gave retain and release hooks.
    pub holds: bool,
    pub paused_ignores_update: bool,
    pub update_again_sets_pause: bool,
}

/// The entry whose callback is in progress.
#[derive(Clone, Copy)]
pub enum Running {
    Nothing,
    Entry(Id),
    /// It was removed during the call, or just before its last one.
    Gone(Handle, Pointer),
}

pub struct Core {
    pub rules: Rules,
    pub entries: Entries,

    pub labels: Labels,
    /// From a target and a selector to the timer, for targets with many timers.
    selectors: Index,

    /// From a script id to its entry.
    scripts: Index,
    next_script_id: u32,
    /// Marked lanes are not called: in cocos2 they are cancelled, in native added by this tick.
    pub updates: Lanes<UpdateColumns>,
    pub chores: Chores,
    pub diagnostics: Diagnostics,
    /// Of these two, the one that the profile does not use stays empty.
    pub cocos: Cocos,
    pub native: Native,

    pub running: Running,
    /// The updates being walked, and where the walk goes after the running callback.
    pub walked: UpdateList,
    pub stop: Stop,
    /// True from the start of a tick until its posts.
    pub walking: bool,
    /// Ticks in progress: more than one only by way of posts.
    pub ticks: u32,
    pub max_dt: f64,
    capacity: capacity::Capacity,
}

impl Core {
    /// Allocates nothing.
    pub fn new(rules: Rules, vector: Vector, heap: Heap, logs: bool) -> Self {
        Self {
            rules,
            entries: Entries::new(heap),

            labels: Labels::new(heap),
            selectors: Index::new(heap),

            scripts: Index::new(heap),
            next_script_id: 1,
            updates: Lanes::new(heap),
            chores: Chores::new(),
            diagnostics: Diagnostics::new(heap, logs),
            cocos: Cocos::new(heap, vector),
            native: Native::new(heap),
            running: Running::Nothing,
            walked: UpdateList::Frame,
            stop: Stop::End,
            walking: false,
            ticks: 0,
            max_dt: f64::INFINITY,
            capacity: capacity::Capacity::default(),
        }
    }

    #[inline]
    pub fn is_native(&self) -> bool {
        self.rules.profile == Profile::Native
    }

    #[inline]
    pub fn is_cocos2(&self) -> bool {
        self.rules.profile == Profile::Cocos2
    }

    /// Native: a target stays held until the running tick ends.
    #[inline]
    pub fn delays_releases(&self) -> bool {
        self.is_native() && self.ticks > 0
    }

    #[inline]
    pub fn is_running(&self, id: Id) -> bool {
        debug_assert!(id != NONE);
        matches!(self.running, Running::Entry(running) if running == id)
    }

    /// The running callback has returned, so the contexts that it outlived may die.
    #[inline]
    pub fn end_call(&mut self) {
        self.running = Running::Nothing;
        self.chores.call_ended(&mut self.entries);
    }
}
