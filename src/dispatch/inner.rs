//! What the gate guards: the state, and what the calls in progress need to know of each other.

use super::running::Running;
use super::state::State;
use crate::sync::{NOBODY, ThreadId};

pub struct Inner {
    pub state: State,
    /// Whether the state has been lent out for a change since a `Lease` was last taken.
    pub has_changed: bool,
    /// Whether the host may be asleep on an answer from `next_deadline`.
    pub is_asleep: bool,
    /// The thread that has the turn, and the one that gets it next.
    pub turn: ThreadId,
    pub heir: ThreadId,
    /// The guests that are waiting for host code to return.
    pub removers: u32,
    /// Whether the favoured thread has set hooks aside. They may need that thread, so they wait for it.
    pub has_own_aside: bool,
    /// Whether more hooks were set aside while the last ones ran. They wait for the end of the call,
    /// so that a busy guest cannot keep a tick from ending.
    pub has_backlog: bool,

    // These are about the thread that has the turn.
    /// The entries that it has added since its outermost call or its last tick began.
    pub additions: u32,
    /// How many destructors and release hooks it is running inside one another.
    pub hook_depth: u32,
    /// The innermost post or visit that it is in.
    pub running: *const Running,
    /// Whether the callback that the state takes to be running has in fact returned.
    pub has_returned: bool,
}

impl Inner {
    pub fn new(state: State) -> Self {
        Self {
            state,
            has_changed: false,
            is_asleep: false,
            turn: NOBODY,
            heir: NOBODY,
            removers: 0,
            has_own_aside: false,
            has_backlog: false,
            has_returned: false,
            additions: 0,
            hook_depth: 0,
            running: std::ptr::null(),
        }
    }
}
