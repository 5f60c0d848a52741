//! Warnings for games that walk into one of the engine's traps. They change no behaviour.

use super::Line;
use crate::driver::{Gone, Turn};
use crate::host::Call;
use crate::state::{Core, Flags, Selector, TimerSpec, UpdateSpec};
use crate::store::Id;

/// More calls of one timer in a tick than this are a burst.
pub const BURST: u32 = 10;

/// Below this many seconds, a `dt` that does not add up is to blame itself.
const LARGE: f32 = 1024.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trap {
    LostRearm,
    KeptCallback,
    KeptPriority,
    KeptRepeat,
    KeptPause,
    Stalled,
    Burst,
    // The engine aborts or hangs on these, so they are reported whether or not the host asks.
    PauseMismatch,
    UpdateAgain,
    Runaway,
}

impl Trap {
    fn is_always_reported(self) -> bool {
        matches!(self, Self::PauseMismatch | Self::UpdateAgain | Self::Runaway)
    }

    fn text(self) -> &'static str {
        match self {
            Self::LostRearm => {
                "it was re-armed in its own last call, and is lost when that call returns. Re-arm it \
                 under another selector or key, or let it repeat and unschedule it when done"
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
                "it is catching up with a burst of calls in one tick. Use an interval of 0 for every \
                 frame, or cap dt with ccsched_set_max_dt"
            }
            Self::UpdateAgain => {
                "it is already scheduled, so the call is ignored. Unschedule it first"
            }
            Self::Runaway => {
                "it was stopped after 1000000 calls in one tick, and its backlog dropped. Use a longer \
                 interval, or 0 for every frame, and do not schedule it from its own callback"
            }
        }
    }
}

fn differs(old: Call, new: Call, by_context: bool) -> bool {
    old.address() != new.address() || by_context && old.object != new.object
}

impl Core {
    /// Queues a warning, unless the entry has had one. A runaway is reported even so, once.
    #[cold]
    pub fn warn(&mut self, id: Id, trap: Trap) {
        let wanted =
            self.diagnostics.logs && (trap.is_always_reported() || self.diagnostics.switches.traps);
        let flag = if trap == Trap::Runaway { Flags::RAN_AWAY } else { Flags::WARNED };
        if wanted && !self.entries[id].flags.any(flag) {
            self.entries[id].flags.set(flag, true);
            let about = self.describe(id);
            self.diagnostics.warning = Some(Line::of(format_args!("{about}: {}.", trap.text())));
            self.chores.pending = true;
        }
    }

    /// The target of the timer `id` has a group already, and the call's flag was `paused`.
    pub fn warn_of_pause_flag(&mut self, id: Id, paused: bool) {
        if self.entries.is_target_paused(self.entries[id].target) != paused {
            self.warn(id, Trap::PauseMismatch);
        }
    }

    pub fn warn_of_kept_timer(&mut self, id: Id, spec: &TimerSpec) {
        self.warn_of_pause_flag(id, spec.entry.paused);
        if !self.diagnostics.switches.traps {
            return;
        }
        let timer = self.cocos_timer(id);
        // In its last call it is about to be lost, which is the worse news.
        if self.is_running(id) && timer.left == 1 && self.is_cocos2() {
            return;
        }
        // A member pointer or a function is its own callback, whatever context carries it.
        if differs(timer.call, spec.entry.call, matches!(spec.selector, Some(Selector::Key(_)))) {
            self.warn(id, Trap::KeptCallback);
        } else if self.is_cocos2()
            && (timer.total != spec.calls()
                || timer.delay.to_bits() != (spec.delay as f32).to_bits())
        {
            self.warn(id, Trap::KeptRepeat);
        }
    }

    pub fn warn_of_kept_update(&mut self, id: Id, spec: &UpdateSpec) {
        let entry = self.entries[id];
        let (lanes, at) = self.update_lane(id);
        let (call, _) = lanes.row(at);
        if self.priority(id) != spec.priority {
            self.warn(id, Trap::KeptPriority);
        } else if differs(call, spec.entry.call, true) {
            self.warn(id, Trap::KeptCallback);
        } else if entry.flags.any(Flags::HALTED) != spec.entry.paused
            && !self.rules.update_again_sets_pause
        {
            self.warn(id, Trap::KeptPause);
        }
        if self.is_cocos2() && !entry.flags.any(Flags::CANCELLED) {
            self.warn(id, Trap::UpdateAgain);
        }
    }

    /// A timer that has not been warned of, and to which a tenth of this tick's `dt` is lost.
    fn stalled_timer(&self) -> Option<Id> {
        let dt = self.cocos.dt;
        let stalled = self.cocos_times().find(|&(id, elapsed, threshold)| {
            elapsed >= LARGE
                && threshold.is_finite()
                && (elapsed + dt - elapsed - dt).abs() > dt.abs() / 10.0
                && !self.entries[id].flags.any(Flags::WARNED)
        });
        stalled.map(|(id, ..)| id)
    }
}

/// Warns of one at most, so that a tick scans the timers once.
#[cold]
pub fn warn_of_stalled_timers(turn: &mut Turn) -> Result<(), Gone> {
    if let Some(id) = turn.core().stalled_timer() {
        turn.core().warn(id, Trap::Stalled);
        turn.settle();
    }
    turn.alive()
}
