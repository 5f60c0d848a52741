//! Timers that are restarted before they come due, and timers that drop their remainder.

use super::{Cocos, EntryId, Registry, Watch, entries_of, key_of};
use crate::cocos::TimerId;
use crate::cocos::lane::{FRESH, Timer, TimerRow};
use crate::handle::Handle;
use crate::host::Target;
use crate::registry::Flags;
use crate::rules::{Cures, Firing};
use crate::traps::Trap;

/// A timer is starved if it is restarted in so many ticks, over so many seconds, without a call.
/// A debounce timer sees a shorter flurry.
const RESTARTS: u32 = 20;
const STARVED_SECONDS: f32 = 4.0;

/// A timer is slow if so many calls in a row each drop more than this share of their time. A tenth
/// of a second at 60 frames a second, or a twentieth on average, stays below it.
const LATE_CALLS: u8 = 30;
const LATE_SHARE: f32 = 0.15;

/// The restarts of a timer, and of those that took its place, since it was last due.
#[derive(Default)]
pub struct Streak {
    pub handle: Handle,
    target: Option<Target>,
    /// Whether it has been restarted since the last tick.
    is_restarted: bool,
    restarts: u32,
    seconds: f32,
    is_reported: bool,
}

impl Watch {
    /// An unscheduled timer counts as restarted, until the next tick finds none in its place.
    pub fn note_restart(&mut self, registry: &Registry, id: EntryId, pauses: Flags) {
        let EntryId::Timer(timer) = id else { return };
        let (entry, key) = (&registry.timers[timer], key_of(registry, id));
        if !pauses.is_active() {
            return self.streaks.remove(key);
        }
        self.extend_streak(key, registry.handle(id), entry.target);
    }

    pub(super) fn extend_streak(&mut self, key: u64, handle: Handle, target: Option<Target>) {
        let new = Streak { handle, target, ..Streak::default() };
        if let Some(streak) = self.streaks.get_or(key, new) {
            streak.is_restarted = true;
        }
    }
}

impl Cocos {
    /// The timer as this tick's visit will find it, and whether it is due then.
    pub(super) fn foresee(&self, id: TimerId) -> (TimerRow, bool) {
        let mut row = self.list(id).lanes.row(self.registry().timers[id].data.own);
        let runs = self.pauses(EntryId::Timer(id)).is_active() && row.elapsed != FRESH;
        row.elapsed += self.cx.dt;
        (row, runs && row.elapsed >= row.threshold)
    }

    pub(super) fn judge_streaks(&mut self) {
        let mut streaks = self.cx.watch.streaks.take();
        streaks.0.retain(|(key, streak)| {
            let registry = self.registry();
            let found = registry.resolve(streak.handle).ok().or_else(|| {
                entries_of(registry, streak.target).find(|&id| key_of(registry, id) == *key)
            });
            let Some(id @ EntryId::Timer(timer)) = found else { return false };
            streak.handle = registry.handle(id);
            let (timer, is_due) = self.foresee(timer);
            if is_due || !self.pauses(id).is_active() {
                return false;
            }
            streak.seconds += self.cx.dt;
            if std::mem::take(&mut streak.is_restarted) && !streak.is_reported {
                streak.restarts = streak.restarts.saturating_add(1);
                let patience = timer.threshold.max(STARVED_SECONDS);
                if streak.restarts >= RESTARTS && streak.seconds >= patience {
                    streak.is_reported = true;
                    self.report(id, Trap::NeverDue);
                }
            }
            true
        });
        self.cx.watch.streaks = streaks;
    }

    pub(super) fn judge_remainders(&mut self) {
        if self.cx.rules.firing != Firing::Once || self.cx.cures.contains(Cures::KEEP_REMAINDER) {
            return;
        }
        for id in self.registry().timers.ids() {
            let entry = self.registry().timers.get(id);
            if !entry.is_some_and(|entry| entry.is_live() && !entry.flags.contains(Flags::WARNED)) {
                continue;
            }
            let (TimerRow { elapsed, timer, .. }, true) = self.foresee(id) else { continue };
            let Timer { interval, waiting: false, .. } = timer else {
                continue;
            };
            // A timer that is due in every frame would gain nothing from the cure.
            let is_late = interval > self.cx.dt && elapsed - interval > elapsed * LATE_SHARE;
            let late_calls = &mut self.cx.registry.timers[id].restarts;
            *late_calls = if is_late { *late_calls + 1 } else { 0 };
            if *late_calls == LATE_CALLS {
                self.report(EntryId::Timer(id), Trap::DroppedRemainder);
            }
        }
    }
}
