//! Timers in the cocos profiles: groups, the cursor, and the arithmetic of one visit.

use super::entries::{Entry, Kind};
use super::{Id, Model};
use crate::harness::event::{Args, Event, Handle, Unwind};
use crate::harness::program::{Target, Timer};
use ccsched::{
    CCSCHED_CURE_KEEP_REMAINDER, CCSCHED_CURE_REARM, CCSCHED_FLAG_PAUSED,
    CCSCHED_MAX_CALLS_PER_TICK,
};

#[derive(Clone, Default)]
pub struct CocosTimer {
    pub elapsed: f32,
    pub interval: f32,
    pub delay: f32,
    pub waiting: bool,
    /// Its handle restarted it during its own call.
    restarted: bool,
}

pub struct Group {
    pub serial: Handle,
    pub target: Target,
    pub paused: bool,
    pub timers: Vec<Id>,
}

impl Entry {
    pub fn cocos_set_up(&mut self, interval: f64, repeat: u32, delay: f64) {
        (self.cocos.interval, self.cocos.delay) = (interval as f32, delay as f32);
        self.repeat = repeat;
        self.cocos_start();
    }

    fn cocos_start(&mut self) {
        self.cocos.elapsed = -1.0;
        self.cocos.waiting = self.cocos.delay > 0.0;
        self.count = 0;
    }
}

impl Model<'_> {
    pub(super) fn group_of_target(&self, target: Target) -> Option<usize> {
        self.cocos.groups.iter().position(|group| target != 0 && group.target == target)
    }

    pub(super) fn group(&self, serial: Handle) -> usize {
        self.cocos.groups.iter().position(|group| group.serial == serial).expect("a listed group")
    }

    /// Runs the hooks that are owed, and then finds the group that follows. A walk that was at the
    /// last group before the hooks ran is over, whatever they add.
    pub(super) fn group_after(&mut self, serial: Handle) -> Result<Option<Handle>, Unwind> {
        let follower = |model: &Self| {
            let later = model.cocos.groups.iter().filter(|group| group.serial > serial);
            later
                .filter(|group| group.target != 0 || !group.timers.is_empty())
                .map(|group| group.serial)
                .next()
        };
        let was_last = follower(self).is_none();
        self.run_pending()?;
        Ok(follower(self).filter(|_| !was_last))
    }

    pub(super) fn cocos_schedule_timer(&mut self, timer: Timer, args: Args) -> Id {
        if let Some(old) = self.by_selector(timer.target, timer.selector, true) {
            if self.setup.profile.restarts_timers() {
                self.entries[old].cocos_set_up(timer.interval, timer.repeat, timer.delay);
            } else {
                self.entries[old].cocos.interval = timer.interval as f32;
            }
            return old;
        }
        let mut entry = self.new_entry(Kind::Timer, timer.target, timer.flags, args);
        entry.selector = timer.selector;
        entry.cocos_set_up(timer.interval, timer.repeat, timer.delay);
        let id = self.add(entry);
        if let Some(group) = self.group_of_target(timer.target) {
            self.cocos.groups[group].timers.push(id);
        } else {
            let (serial, target) = (self.next_serial(), timer.target);
            let paused = target != 0 && timer.flags & CCSCHED_FLAG_PAUSED != 0;
            self.cocos.groups.push(Group { serial, target, paused, timers: vec![id] });
            self.retain(target);
        }
        id
    }

    pub(super) fn cocos_remove_timer(&mut self, id: Id) {
        let cocos2 = self.is_cocos2();
        let group = self.cocos.groups.iter_mut().find(|g| g.timers.contains(&id)).expect("a group");
        let position = group.timers.iter().position(|&timer| timer == id).expect("a position");
        group.timers.remove(position);
        let (serial, cursor) = (group.serial, self.cocos.cursor);
        if self.cocos.visited == Some(serial)
            && (cursor >= position as i64 || (cocos2 && cursor < 0))
        {
            self.cocos.cursor -= 1;
        }
        self.discard(id);
        self.remove_group_if_idle(serial);
    }

    pub(super) fn empty_group(&mut self, group: usize) {
        while let Some(id) = self.cocos.groups[group].timers.pop() {
            self.discard(id);
        }
        self.remove_group_if_idle(self.cocos.groups[group].serial);
    }

    fn remove_group_if_idle(&mut self, serial: Handle) {
        let index = self.group(serial);
        if self.cocos.groups[index].timers.is_empty() && self.cocos.visited != Some(serial) {
            let group = self.cocos.groups.remove(index);
            self.release(group.target);
        }
    }

    pub(super) fn cocos_restart(&mut self, id: Id) {
        if self.current_call().is_some_and(|call| call.id == id) {
            self.entries[id].cocos.restarted = true;
        } else {
            self.entries[id].cocos_start();
        }
    }

    pub(super) fn cocos_run_timers(&mut self, dt: f32) -> Result<(), Unwind> {
        let mut next = self.cocos.groups.first().map(|group| group.serial);
        while !self.destroyed
            && let Some(serial) = next
        {
            self.cocos.visited = Some(serial);
            let result = self.visit_group(serial, dt);
            self.cocos.visited = None;

            let earlier = self.pending.len();
            self.remove_group_if_idle(serial);
            self.cocos.parting_release.extend(self.pending.drain(earlier..));
            result?;
            next = self.group_after(serial)?;
        }
        Ok(())
    }

    fn visit_group(&mut self, serial: Handle, dt: f32) -> Result<(), Unwind> {
        if self.cocos.groups[self.group(serial)].paused {
            return Ok(());
        }
        self.cocos.cursor = 0;
        while !self.destroyed
            && let Ok(cursor) = usize::try_from(self.cocos.cursor)
            && let Some(&id) = self.cocos.groups[self.group(serial)].timers.get(cursor)
        {
            self.visit_timer(id, dt)?;
            self.cocos.cursor += 1;
        }
        Ok(())
    }

    pub(super) fn visit_timer(&mut self, id: Id, dt: f32) -> Result<(), Unwind> {
        let entry = &mut self.entries[id];
        if entry.paused {
            return Ok(());
        }
        if entry.cocos.elapsed == -1.0 {
            (entry.cocos.elapsed, entry.count) = (0.0, 0);
            return Ok(());
        }
        entry.cocos.elapsed += dt;
        if self.setup.profile.catches_up() { self.catch_up(id) } else { self.call_once(id) }
    }

    fn call_once(&mut self, id: Id) -> Result<(), Unwind> {
        let CocosTimer { elapsed, interval, delay, waiting, .. } = self.entries[id].cocos;
        if elapsed >= if waiting { delay } else { interval } {
            let keeps = self.has_cure(CCSCHED_CURE_KEEP_REMAINDER) && !waiting;
            let rest = if keeps && interval > 0.0 && elapsed.is_finite() {
                elapsed % interval
            } else {
                0.0
            };
            self.call_timer(id, elapsed - rest, |entry| {
                entry.cocos.elapsed = if waiting { entry.cocos.elapsed - delay } else { rest };
                entry.cocos.waiting = false;
            })?;
        }
        Ok(())
    }

    fn catch_up(&mut self, id: Id) -> Result<(), Unwind> {
        let mut calls = 0;
        let CocosTimer { elapsed, delay, waiting, .. } = self.entries[id].cocos;
        if waiting {
            if elapsed < delay {
                return Ok(());
            }
            calls += 1;
            let goes_on = self.call_timer(id, delay, |entry| {
                entry.cocos.elapsed -= entry.cocos.delay;
                entry.cocos.waiting = false;
            })?;
            if !goes_on {
                return Ok(());
            }
        }
        let CocosTimer { elapsed, interval, .. } = self.entries[id].cocos;
        let period = if interval > 0.0 { interval } else { elapsed };
        while self.entries[id].cocos.elapsed >= period {
            let left = self.entries[id].cocos.elapsed;
            if calls >= CCSCHED_MAX_CALLS_PER_TICK && left - period >= left {
                self.entries[id].cocos.elapsed = 0.0;
                self.queue(Event::Refusal);
                return self.run_pending();
            }
            calls += 1;
            let goes_on = self.call_timer(id, period, |entry| entry.cocos.elapsed -= period)?;
            if !goes_on || self.entries[id].cocos.elapsed <= 0.0 {
                break;
            }
        }
        Ok(())
    }

    fn has_cure(&self, cure: u32) -> bool {
        self.cocos.cures & cure != 0
    }

    /// Whether a call is counted only when it has returned.
    pub(super) fn counts_calls_late(&self) -> bool {
        !(self.is_native()
            || self.setup.profile.restarts_timers()
            || self.has_cure(CCSCHED_CURE_REARM))
    }

    /// Makes one call, finishes the timer if it is then spent, and says whether the visit may go on.
    fn call_timer(
        &mut self,
        id: Id,
        dt: f32,
        after: impl FnOnce(&mut Entry),
    ) -> Result<bool, Unwind> {
        let late = self.counts_calls_late();
        self.entries[id].count += u64::from(!late);
        self.call_entry(self.describe_call(id), dt, |model| {
            let entry = &mut model.entries[id];
            if std::mem::take(&mut entry.cocos.restarted) && entry.live {
                entry.cocos_start();
                return false;
            }
            after(entry);
            entry.count += u64::from(late);
            if entry.is_spent() {
                model.finish(id);
                return false;
            }
            entry.kind == Kind::Timer && entry.live && !entry.paused && !model.destroyed
        })
    }

    fn finish(&mut self, id: Id) {
        let Entry { target, selector, live, .. } = self.entries[id];
        if live {
            self.cocos_remove_timer(id);
        } else if !self.has_cure(CCSCHED_CURE_REARM)
            && let Some(successor) = self.by_selector(target, selector, false)
        {
            self.cocos_remove_timer(successor);
        }
    }
}
