//! The cocos profiles: the order of a tick, script entries, and calls on whole targets.

use super::cocos_timers::Group;
use super::cocos_updates::Place;
use super::entries::Kind;
use super::hooks::Pending;
use super::{Id, Model};
use crate::harness::event::{Handle, Unwind};
use crate::harness::program::Target;
use ccsched::CCSCHED_QUIRK_PAUSED_IGNORES_UPDATE;

#[derive(Default)]
pub struct Cocos {
    pub scale: f32,
    /// The cures that the game has asked for, and those in force since the last tick began.
    pub next_cures: u32,
    pub cures: u32,
    /// In the order of the walk. Those that wait for a band come last, oldest first.
    pub updates: Vec<Place>,
    /// The updates that have left their bands during the walk, which axmol still lists.
    pub departed: Vec<Id>,
    pub groups: Vec<Group>,
    /// Oldest first, with those that are unscheduled but not yet destroyed.
    pub scripts: Vec<Id>,
    /// Whether the updates or the timers are running; in cocos2, the script entries too.
    pub walking: bool,
    pub visited: Option<Handle>,
    pub cursor: i64,
    /// The release for a group that the walk has left empty. It follows all other hooks.
    pub parting_release: Vec<Pending>,
    /// The next stop of the walk over updates.
    pub stop: Option<Id>,
}

impl Cocos {
    pub fn new() -> Self {
        Cocos { scale: 1.0, ..Cocos::default() }
    }
}

impl Model<'_> {
    pub(super) fn cocos_tick(&mut self, dt: f32) -> Result<(), Unwind> {
        let dt = dt * self.cocos.scale;
        self.cocos.cures = self.cocos.next_cures;
        self.admit_waiting_updates();
        self.cocos.walking = true;
        let result = self.cocos_walk(dt);
        self.cocos.walking = false;
        self.cocos.departed.clear();
        result?;
        if self.is_cocos2() { Ok(()) } else { self.cocos_run_scripts(dt) }
    }

    fn cocos_walk(&mut self, dt: f32) -> Result<(), Unwind> {
        self.cocos_run_updates(dt)?;
        self.cocos_run_timers(dt)?;
        if self.is_cocos2() {
            self.cocos_run_scripts(dt)?;
        }
        self.remove_cancelled_updates()
    }

    fn cocos_run_scripts(&mut self, dt: f32) -> Result<(), Unwind> {
        for id in self.cocos.scripts.clone().into_iter().rev() {
            if self.destroyed || !self.cocos.scripts.contains(&id) {
                break;
            }
            if self.entries[id].live {
                self.visit_timer(id, dt)?;
            } else {
                self.cocos.scripts.retain(|&script| script != id);
                self.discard(id);
                self.run_pending()?;
            }
        }
        Ok(())
    }

    pub(super) fn cocos_pause_target(&mut self, target: Target, paused: bool) {
        if let Some(group) = self.group_of_target(target) {
            self.cocos.groups[group].paused = paused;
        }
        if let Some(place) = self.place_of_target(target) {
            self.cocos.updates[place].paused = paused;
        }
    }

    pub(super) fn group_paused(&self, target: Target) -> Option<bool> {
        self.group_of_target(target).map(|group| self.cocos.groups[group].paused)
    }

    pub(super) fn update_paused(&self, target: Target) -> Option<bool> {
        self.place_of_target(target).map(|place| self.cocos.updates[place].paused)
    }

    pub(super) fn cocos_is_paused(&self, target: Target) -> bool {
        let sees_update = self.setup.quirks & CCSCHED_QUIRK_PAUSED_IGNORES_UPDATE == 0;
        self.group_paused(target).unwrap_or(sees_update && self.update_paused(target) == Some(true))
    }

    pub(super) fn cocos_clear_target(&mut self, target: Target) {
        if let Some(group) = self.group_of_target(target) {
            self.empty_group(group);
        }
        if let Some(place) = self.place_of_target(target) {
            self.cocos_clear_update(self.cocos.updates[place].id);
        }
        for owner in self.live(|entry| entry.target == target) {
            self.discard(owner);
        }
    }

    pub(super) fn cocos_clear_from(&mut self, priority: i32) -> Result<(), Unwind> {
        let mut next = self.cocos.groups.first().map(|group| group.serial);
        if next.is_none() {
            self.run_pending()?;
        }
        while let Some(serial) = next {
            let group = self.group(serial);
            match self.cocos.groups[group].target {
                0 => self.empty_group(group),
                target => self.cocos_clear_target(target),
            }
            next = self.group_after(serial)?;
        }
        self.unschedule_waiting_updates()?;
        self.unschedule_updates_from(priority)?;
        self.clear_scripts();
        self.run_pending()?;
        for owner in self.live(|e| e.kind == Kind::Owner && !self.is_spared(e.target, priority)) {
            self.discard(owner);
        }
        Ok(())
    }

    fn clear_scripts(&mut self) {
        let mut scripts = std::mem::take(&mut self.cocos.scripts);
        if self.is_cocos2() {
            scripts.reverse();
        }
        for id in scripts {
            self.discard(id);
        }
    }

    /// The targets that pausing from this priority lists.
    pub(super) fn cocos_targets_from(&self, priority: i32) -> Vec<Target> {
        let in_bands = self.cocos.updates.iter().filter(|place| !place.waiting).map(|p| &p.id);
        let updates = in_bands.chain(&self.cocos.departed).map(|&id| &self.entries[id]);
        let of_updates = updates.filter(|entry| entry.priority >= priority).map(|e| e.target);
        self.cocos.groups.iter().map(|group| group.target).chain(of_updates).collect()
    }

    pub(super) fn cocos_pause_from(&mut self, priority: i32) {
        for group in &mut self.cocos.groups {
            group.paused = group.target != 0;
        }
        for place in &mut self.cocos.updates {
            let entry = &self.entries[place.id];
            place.paused |= !place.waiting && entry.target != 0 && entry.priority >= priority;
        }
    }

    pub(super) fn cocos_tear_down(&mut self) {
        self.pending.append(&mut self.cocos.parting_release);
        while !self.cocos.groups.is_empty() {
            self.empty_group(0);
        }
        while let Some(place) = self.cocos.updates.first() {
            self.cocos_remove_update(place.id);
        }
        self.clear_scripts();
    }
}
