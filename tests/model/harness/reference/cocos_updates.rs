//! Updates in the cocos profiles: three bands, the next stop, cancellation and waiting.

use super::engines::UpdateAgain;
use super::entries::{Entry, Kind};
use super::hooks::Role;
use super::{Id, Model};
use crate::harness::event::{Args, Unwind};
use crate::harness::program::{Target, Update};
use ccsched::{CCSCHED_FLAG_PAUSED, CCSCHED_QUIRK_UPDATE_AGAIN_SETS_PAUSE};

/// An update in the list. If its entry is not live, it is cancelled.
pub struct Place {
    pub id: Id,
    pub paused: bool,
    /// It is in no band until the next tick.
    pub waiting: bool,
}

impl Model<'_> {
    pub(super) fn place_of_target(&self, target: Target) -> Option<usize> {
        self.cocos.updates.iter().position(|p| target != 0 && self.entries[p.id].target == target)
    }

    fn place_of(&self, id: Id) -> usize {
        self.cocos.updates.iter().position(|place| place.id == id).expect("a listed update")
    }

    fn band(&self, id: Id) -> i32 {
        self.entries[id].priority.signum()
    }

    fn follower_in_band(&self, id: Id) -> Option<Id> {
        let next = self.cocos.updates.get(self.place_of(id) + 1).filter(|p| !p.waiting)?.id;
        (self.band(next) == self.band(id)).then_some(next)
    }

    pub(super) fn cocos_schedule_update(&mut self, update: Update, args: Args) -> Id {
        let paused = update.target != 0 && update.flags & CCSCHED_FLAG_PAUSED != 0;
        if let Some(place) = self.place_of_target(update.target) {
            let old = self.cocos.updates[place].id;
            if self.keeps_update(old, update.priority) {
                if !self.entries[old].live {
                    self.revive(old, args);
                }
                if self.setup.quirks & CCSCHED_QUIRK_UPDATE_AGAIN_SETS_PAUSE != 0
                    || self.setup.profile.update_again() == UpdateAgain::CompareWithHead
                {
                    self.cocos.updates[place].paused = paused;
                }
                return old;
            }
            self.cocos_remove_update(old);
        }
        let entry = self.new_entry(Kind::Update, update.target, update.flags, args);
        let id = self.add(Entry { priority: update.priority, ..entry });
        if self.setup.profile.updates_wait() && self.cocos.walking {
            self.cocos.updates.push(Place { id, paused, waiting: true });
        } else {
            self.join_band(id, paused);
        }
        self.retain(update.target);
        id
    }

    /// Whether a target keeps its update when it is scheduled again at this priority.
    fn keeps_update(&self, old: Id, priority: i32) -> bool {
        match self.setup.profile.update_again() {
            UpdateAgain::Revive => true,
            UpdateAgain::CompareWithHead => {
                let head = self.first_update(|other| other.signum() == self.band(old));
                self.cocos.walking || self.entries[head.expect("a head")].priority == priority
            }
            UpdateAgain::Replace => self.entries[old].priority == priority,
        }
    }

    fn revive(&mut self, id: Id, args: Args) {
        let (old, new) = (self.entries[id].handle, self.next_serial());
        if std::mem::take(&mut self.entries[id].cleared) || !self.is_cocos2() {
            self.discard(id);
            self.entries[id].function = args.function;
            self.entries[id].context = self.take_context(args);
        } else {
            // A callback that is kept is still being called, under the new handle.
            for frame in &mut self.frames {
                match frame {
                    Role::Callback(call) if call.handle == old => call.handle = new,
                    _ => {}
                }
            }
        }
        (self.entries[id].live, self.entries[id].paused) = (true, false);
        self.entries[id].handle = new;
    }

    fn join_band(&mut self, id: Id, paused: bool) {
        let priority = self.entries[id].priority;
        let is_ahead =
            |place: &Place| !place.waiting && self.entries[place.id].priority <= priority;
        let place = self.cocos.updates.partition_point(is_ahead);
        self.cocos.updates.insert(place, Place { id, paused, waiting: false });
    }

    pub(super) fn admit_waiting_updates(&mut self) {
        let first = self.cocos.updates.partition_point(|place| !place.waiting);
        for place in self.cocos.updates.split_off(first) {
            self.join_band(place.id, place.paused);
        }
    }

    pub(super) fn cocos_clear_update(&mut self, id: Id) {
        self.entries[id].cleared = true;
        self.cocos_unschedule_update(id);
    }

    pub(super) fn cocos_unschedule_update(&mut self, id: Id) {
        if self.setup.profile.cancels_updates() && self.cocos.walking {
            self.entries[id].live = false;
        } else {
            self.cocos_remove_update(id);
        }
    }

    pub(super) fn cocos_remove_update(&mut self, id: Id) {
        if self.cocos.stop == Some(id) {
            self.cocos.stop = self.follower_in_band(id);
        }
        let place = self.cocos.updates.remove(self.place_of(id));
        if self.setup.profile.updates_wait() && self.cocos.walking && !place.waiting {
            self.cocos.departed.push(id);
        }
        self.discard(id);
        self.release(self.entries[id].target);
    }

    /// Visits the updates band by band, fixing the next stop before each.
    fn walk_updates(
        &mut self,
        visit: impl Fn(&mut Self, Id) -> Result<(), Unwind>,
    ) -> Result<(), Unwind> {
        for band in [-1, 0, 1] {
            self.cocos.stop = self.first_update(|priority| priority.signum() == band);
            while !self.destroyed
                && let Some(id) = self.cocos.stop
            {
                self.cocos.stop = self.follower_in_band(id);
                visit(self, id)?;
            }
        }
        Ok(())
    }

    pub(super) fn cocos_run_updates(&mut self, dt: f32) -> Result<(), Unwind> {
        self.walk_updates(|model, id| {
            let entry = &model.entries[id];
            if entry.live && !entry.paused && !model.cocos.updates[model.place_of(id)].paused {
                model.call_entry(model.describe_call(id), dt, |_| ())?;
            }
            Ok(())
        })
    }

    pub(super) fn remove_cancelled_updates(&mut self) -> Result<(), Unwind> {
        self.walk_updates(|model, id| {
            if !model.entries[id].live {
                model.cocos_remove_update(id);
                model.run_pending()?;
            }
            Ok(())
        })
    }

    pub(super) fn unschedule_waiting_updates(&mut self) -> Result<(), Unwind> {
        self.in_any_order(|model| {
            while let Some(place) = model.cocos.updates.iter().find(|place| place.waiting) {
                model.cocos_remove_update(place.id);
            }
        });
        self.run_pending()
    }

    pub(super) fn unschedule_updates_from(&mut self, least: i32) -> Result<(), Unwind> {
        let mut next = self.first_update(|priority| priority >= least);
        while let Some(id) = next {
            let (stop, band) = (self.follower_in_band(id), self.band(id));
            self.cocos_clear_update(id);
            self.run_pending()?;
            next = match stop {
                Some(stop) if self.cocos.updates.iter().any(|place| place.id == stop) => Some(stop),
                Some(gone) => self.first_update(|priority| priority >= self.entries[gone].priority),
                None => self.first_update(|priority| priority.signum() > band),
            };
        }
        Ok(())
    }

    fn first_update(&self, test: impl Fn(i32) -> bool) -> Option<Id> {
        let in_bands = self.cocos.updates.iter().filter(|place| !place.waiting);
        in_bands.map(|place| place.id).find(|&id| test(self.entries[id].priority))
    }
}
