//! The surprises that the rules hold for a game, and what to tell it. A warning changes no call.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trap {
    LostRearm,
    KeptCallback,
    KeptPriority,
    KeptRepeat,
    KeptPause,
    Stalled,
    Burst,
    PauseMismatch,
    UpdateAgain,
    Runaway,
    NeverDue,
    PauseForgotten,
    TargetStillPaused,
    NeverResumed,
    Dropped,
    LostToCleanup,
    WokenByList,
    DroppedRemainder,
    RunsAfterPause,
    RunsUnderPauseAll,
}

impl Trap {
    /// The engine aborts or hangs on these, so they are reported whether or not the host asks.
    pub fn is_serious(self) -> bool {
        matches!(self, Self::PauseMismatch | Self::UpdateAgain | Self::Runaway)
    }

    pub fn text(self) -> &'static str {
        match self {
            Self::LostRearm => {
                "it was re-armed in its own last call, and is lost when that call returns. Re-arm it \
                 under another selector or key, or compile CCScheduler.cpp with \
                 -DCCSCHED_DROPIN_CURES=CCSCHED_CURE_REARM (from C, call ccsched_set_cures)"
            }
            Self::KeptCallback => {
                "it was scheduled again, and the new callback is ignored. Unschedule it first"
            }
            Self::KeptPriority => {
                "it was scheduled again, and the new priority is ignored. Unschedule it first, outside \
                 the tick or a tick earlier"
            }
            Self::KeptRepeat => {
                "it was scheduled again, and the new repeat and delay are ignored. Unschedule it first"
            }
            Self::KeptPause | Self::PauseMismatch => {
                "its pause flag is ignored, as the target already has another. Pause or resume the \
                 target instead"
            }
            Self::Stalled => {
                "its elapsed time is so large that dt no longer adds up in a float, so it will be \
                 early, late or never. Use a shorter interval and count the calls"
            }
            Self::Burst => {
                "it is catching up with a burst of calls. Use an interval of 0 for every frame, or \
                 cap dt with ccsched_set_max_dt or CCSCHED_DROPIN_MAX_DT (compile CCScheduler.cpp \
                 with -DCCSCHED_DROPIN_MAX_DT=0.25)"
            }
            Self::UpdateAgain => {
                "it is already scheduled, so the call is ignored. Unschedule it first"
            }
            Self::NeverDue => {
                "it is restarted or scheduled again so often that it never comes due. Schedule it \
                 once, and change it with ccsched_set_interval if you must"
            }
            Self::PauseForgotten => {
                "it was paused while it had no entries, so the pause is forgotten. Schedule first, or \
                 schedule with CCSCHED_FLAG_PAUSED, or give it an owner with ccsched_create_owner"
            }
            Self::TargetStillPaused => {
                "it was resumed through its handle, but its target is still paused. Resume the target \
                 as well, with ccsched_resume_target"
            }
            Self::NeverResumed => {
                "it was scheduled paused and has never been resumed, as when its node is never added \
                 to a running scene. Add the node with addChild, or resume it. If it is only made \
                 ahead of time, pause it to say so"
            }
            Self::Dropped => {
                "it was scheduled paused and cleared at once, as when its node is never added to a \
                 scene and so is freed. Add the node with addChild, or retain it until then"
            }
            Self::LostToCleanup => {
                "it was lost when its target was cleared, as by removeFromParent, and the target has \
                 been resumed without it, as by addChild. Use removeFromParentAndCleanup(false), or \
                 schedule it in onEnter"
            }
            Self::WokenByList => {
                "its target was already paused when all targets were paused, and resuming that list \
                 has woken it too. Leave it out of the list, or pause it again afterwards"
            }
            Self::DroppedRemainder => {
                "it runs slow, because each call drops the remainder by which it was late. Compile \
                 CCScheduler.cpp with -DCCSCHED_DROPIN_CURES=CCSCHED_CURE_KEEP_REMAINDER (from C, \
                 call ccsched_set_cures)"
            }
            Self::RunsAfterPause => {
                "it runs although its target was paused, because a target with no entries forgets \
                 its pause. Schedule first and pause afterwards"
            }
            Self::RunsUnderPauseAll => {
                "it runs on while all targets are paused, because a script entry has no target. \
                 Unschedule it for the pause, or schedule it on a node"
            }
            Self::Runaway => {
                "it was stopped after 1000000 calls in one tick, and its backlog dropped. Use a longer \
                 interval, or 0 for every frame, and do not schedule it from its own callback"
            }
        }
    }
}
