//! The traps of script entries, which have neither a target nor a key.

use super::{Cocos, EntryId, push};
use crate::cocos::TimerId;
use crate::cocos::walk::BURST;
use crate::handle::Handle;
use crate::registry::{Description, Flags};
use crate::rules::Firing;
use crate::store::{Vec, hash_bytes};
use crate::traps::Trap;

/// What a script entry has in common with any that the game schedules in its place. A name such as
/// "handler 7" has a new number each time, so only its first word counts.
fn key_of_script(about: &Description) -> u64 {
    let word = about.name.as_str().split(' ').next().unwrap_or_default();
    hash_bytes(about.code as u64 ^ about.timing.interval.to_bits(), word.as_bytes())
}

impl Cocos {
    /// One that has been unscheduled stays in the list until this tick's walk comes to it.
    pub(super) fn judge_scripts(&mut self) {
        let paused_below = std::mem::take(&mut self.cx.watch.pauses.all_paused_below);
        let mut scripts = Vec::new_in(self.cx.watch.heap());
        let lanes = &self.scripts.lanes;
        lanes.slots().filter_map(|at| lanes.id(at)).for_each(|id| push(&mut scripts, id));
        for &script in &scripts {
            let (id, entry) = (EntryId::Timer(script), &self.registry().timers[script]);
            let (serial, is_cancelled) = (entry.serial(), entry.flags.contains(Flags::CANCELLED));
            if is_cancelled {
                let key = key_of_script(&self.describe(id));
                self.cx.watch.extend_streak(key, Handle::default(), None);
                continue;
            }
            if serial < paused_below && self.pauses(id).is_active() {
                self.report(id, Trap::RunsUnderPauseAll);
            }
            // It gets one call in a tick, so its burst lasts over the next ticks.
            let (row, is_due) = self.foresee(script);
            let bursts = row.threshold > 0.0 && self.cx.dt / (BURST + 1) as f32 >= row.threshold;
            if is_due && bursts && self.cx.rules.firing == Firing::CatchUp {
                self.report(id, Trap::Burst);
            }
        }
        if !self.cx.watch.streaks.0.is_empty() {
            scripts.iter().for_each(|&script| self.continue_streak(script));
        }
    }

    /// Takes a script entry for the successor of those like it that were unscheduled.
    fn continue_streak(&mut self, script: TimerId) {
        if !self.registry().timers[script].is_live() {
            return;
        }
        let about = self.describe(EntryId::Timer(script));
        if self.foresee(script).1 {
            self.cx.watch.streaks.remove(key_of_script(&about));
        } else if let Some(streak) = self.cx.watch.streaks.get(key_of_script(&about)) {
            streak.handle = about.handle;
        }
    }
}
