//! The ways in which the cocos engines differ, each as one named rule.
//!
//! `docs/behaviour-cocos.md` states the rules. To add an engine, add a row at the end of this file.

/// What a visit does with a timer that is due.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Firing {
    /// One call with all the time gathered, which is then dropped.
    Once,
    /// A call for each period that has passed.
    CatchUp,
}

/// What scheduling a selector does if the target has a timer with it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TimerAgain {
    /// Only the interval changes. These engines count a call when it has returned.
    SetsInterval,
    /// The timer starts afresh. These engines count a call as it begins.
    Restarts,
}

/// What unscheduling an update does during a tick.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UpdateRemoval {
    AtOnce,
    /// At once, but pausing from a priority lists it until the timers have run.
    StaysListed,
    /// It is only cancelled, and goes when the timers have run.
    AfterTimers,
    /// It is only cancelled, and goes when the script entries have run.
    AfterScripts,
}

/// What scheduling an update does if the target has one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UpdateAgain {
    /// It only takes back a cancellation.
    Revives,
    /// Outside the walk, it replaces the update unless the first update of its band has the new
    /// priority. Otherwise it takes back a cancellation.
    ComparesHeadOfBand,
    /// It replaces the update if the priority differs.
    ComparesPriority,
}

#[derive(Clone, Copy)]
pub struct Rules {
    pub firing: Firing,
    pub timer_again: TimerAgain,
    pub update_removal: UpdateRemoval,
    pub update_again: UpdateAgain,
    /// An update that is kept when it is scheduled again takes the call's pause flag.
    pub update_again_sets_pause: bool,
    /// A debug build of the engine aborts when an update is scheduled twice.
    pub update_again_aborts: bool,
    /// An update whose cancellation is taken back gets the new callback, even if it was not cleared.
    pub revival_takes_callback: bool,
    /// An update scheduled during the walk joins its band only when the next tick begins.
    pub new_updates_wait: bool,
    /// The cursor in a group of timers is unsigned, so going below -1 ends the visit.
    pub cursor_wraps: bool,
    /// Asking whether a target is paused looks only at its timers.
    pub paused_ignores_update: bool,
    /// Clearing from a priority removes the newest script entry first, not the oldest.
    pub clears_newest_script_first: bool,
    /// A target's timers, and its update, may each hold it through the host's hooks.
    pub may_hold_targets: bool,
}

bitflags::bitflags! {
    /// The engines' traps that the host has asked to be rid of. They have the values of the C flags.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Cures: u32 {
        const KEEP_REMAINDER = 1;
        const REARM = 2;
    }
}

impl Rules {
    pub const COCOS2: Self = Self {
        firing: Firing::Once,
        timer_again: TimerAgain::SetsInterval,
        update_removal: UpdateRemoval::AfterScripts,
        update_again: UpdateAgain::Revives,
        update_again_sets_pause: false,
        update_again_aborts: true,
        revival_takes_callback: false,
        new_updates_wait: false,
        cursor_wraps: true,
        paused_ignores_update: false,
        clears_newest_script_first: true,
        may_hold_targets: true,
    };

    pub const COCOS3_0: Self = Self {
        update_removal: UpdateRemoval::AfterTimers,
        revival_takes_callback: true,
        cursor_wraps: false,
        clears_newest_script_first: false,
        may_hold_targets: false,
        ..Self::COCOS2
    };

    pub const COCOS3_2: Self = Self {
        update_again: UpdateAgain::ComparesHeadOfBand,
        update_again_sets_pause: true,
        update_again_aborts: false,
        ..Self::COCOS3_0
    };

    pub const COCOS3_8: Self = Self { firing: Firing::CatchUp, ..Self::COCOS3_2 };

    pub const COCOS3_15: Self = Self {
        update_removal: UpdateRemoval::AtOnce,
        update_again: UpdateAgain::ComparesPriority,
        update_again_sets_pause: false,
        ..Self::COCOS3_8
    };

    /// 3.16 to 4.0.
    pub const COCOS3: Self = Self { timer_again: TimerAgain::Restarts, ..Self::COCOS3_15 };

    pub const AXMOL: Self =
        Self { update_removal: UpdateRemoval::StaysListed, new_updates_wait: true, ..Self::COCOS3 };
}
