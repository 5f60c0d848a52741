//! How the engines differ from one another: the table in docs/behaviour-cocos.md.

use crate::harness::program::Profile::{self, *};

/// What scheduling does to a target that has an update.
#[derive(Clone, Copy, PartialEq)]
pub enum UpdateAgain {
    /// It only takes back a cancellation.
    Revive,
    /// Outside the walk, it replaces the update unless the first of the band has the new priority.
    CompareWithHead,
    /// It replaces the update if the priority differs.
    Replace,
}

impl Profile {
    /// Whether a visit makes a call for each period that has passed, and not one at most.
    pub(super) fn catches_up(self) -> bool {
        matches!(self, Cocos3_8 | Cocos3_15 | Cocos3 | Axmol)
    }

    /// Whether scheduling a selector again restarts its timer. These engines also count a call
    /// before they make it.
    pub(super) fn restarts_timers(self) -> bool {
        matches!(self, Cocos3 | Axmol)
    }

    /// Whether an update that is unscheduled during the walk stays in its place for a while.
    pub(super) fn cancels_updates(self) -> bool {
        matches!(self, Cocos2 | Cocos3_0 | Cocos3_2 | Cocos3_8)
    }

    pub(super) fn update_again(self) -> UpdateAgain {
        match self {
            Cocos2 | Cocos3_0 => UpdateAgain::Revive,
            Cocos3_2 | Cocos3_8 => UpdateAgain::CompareWithHead,
            _ => UpdateAgain::Replace,
        }
    }

    /// Whether an update that is scheduled during the walk joins its band only in the next tick.
    pub(super) fn updates_wait(self) -> bool {
        self == Axmol
    }
}
