//! Scheduling, changing and removing timers and script entries.
//!
//! The timers of one target are a *group*, and lie in neighbouring lanes. The engine counts through
//! the group that it visits with an index. Here the lanes' cursor stands for that index: the timers
//! up to the cursor have been passed, and those behind it have not.

use super::lane::{FRESH, Timer};
use super::list::{Place, TimerList};
use super::{Context, Lists, TimerId, narrow};
use crate::error::{Error, Result};
use crate::host::Target;
use crate::registry::{Description, EntryId, Flags, Timing};
use crate::rules::TimerAgain;
use crate::spec::{Missed, Scheduled, Selector, SelectorKind, TimerSpec};
use crate::store::Slot;
use crate::traps::Trap;
use std::iter::successors;

/// What callbacks have done to the visited group that its lanes alone do not show.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Visit {
    /// It has no timers, but exists until the walk leaves it.
    pub is_empty: bool,
    /// It has been paused, and the visit goes on all the same. If it is empty, this is its flag.
    pub is_paused: bool,
    /// The engine's index has gone below -1, which ends the visit.
    pub is_lost: bool,
    /// How far the engine's index is beyond the end: so many new timers will count as passed.
    pub overshoot: u32,
}

/// What a callback has done to its own timer that takes effect when it returns.
#[derive(Clone, Copy, Default)]
pub struct Running {
    pub was_restarted: bool,
    pub was_scheduled_again: bool,
}

/// The groups of timers, or the script entries.
pub struct Timers {
    pub list: TimerList,
    /// Set while the walk is in the group at the cursor.
    pub visit: Option<Visit>,
    /// Set while the timer at the cursor is being called.
    pub running: Option<Running>,
}

impl Timers {
    pub fn new(list: TimerList) -> Self {
        Self { list, visit: None, running: None }
    }

    #[inline]
    pub fn is_running(&self, at: Slot) -> bool {
        self.running.is_some() && self.list.lanes.cursor() == Some(at)
    }

    /// The cursor, if the walk is in this target's group.
    #[inline]
    fn cursor_in(&self, target: Option<Target>) -> Option<Slot> {
        let cursor = self.visit.and(target).and(self.list.lanes.cursor())?;
        (self.list.target(cursor) == target).then_some(cursor)
    }

    /// The visit, if the walk is in this target's group.
    #[inline]
    fn visit_of(&mut self, target: Option<Target>) -> Option<&mut Visit> {
        self.cursor_in(target).and(self.visit.as_mut())
    }

    /// The target of the group that the walk is in.
    pub fn visited(&self) -> Option<Target> {
        self.list.target(self.visit.and(self.list.lanes.cursor())?)
    }

    /// The next lane of the group that `at` is in.
    pub fn next_in_group(&self, at: Slot) -> Option<Slot> {
        let target = self.list.target(at);
        target.and(self.list.lanes.after(at)).filter(|&next| self.list.target(next) == target)
    }

    /// The visited group's timers that the walk has passed.
    fn passed(&self, cursor: Slot) -> impl Iterator<Item = TimerId> {
        let target = self.list.target(cursor);
        successors(Some(cursor), |&at| self.list.lanes.before(at))
            .take_while(move |&at| self.list.target(at) == target)
            .filter_map(|at| self.list.lanes.id(at))
    }

    /// The pause flag of the target's group, if it has one.
    #[inline]
    pub fn group_flag(&self, cx: &Context, target: Option<Target>, lists: Lists) -> Option<bool> {
        match lists.timers {
            Some(id) => Some(cx.registry.timers[id].flags.contains(Flags::TARGET_PAUSED)),
            None => self.cursor_in(target).and(self.visit).map(|visit| visit.is_paused),
        }
    }

    /// The target's first timer with this selector that is not spent. Only a running one can be.
    #[inline]
    pub fn find(&self, cx: &Context, lists: Lists, selector: Selector) -> Option<TimerId> {
        cx.registry.timer_in(lists, selector, |id| {
            self.running.is_none() || !self.is_spent(cx, cx.registry.timers[id].data.own)
        })
    }

    #[inline]
    fn is_spent(&self, cx: &Context, at: Slot) -> bool {
        self.list.lanes[at].columns.calls[at.lane()].left == 0 && cx.counts_calls_early()
    }

    #[inline]
    pub fn schedule(&mut self, cx: &mut Context, spec: &TimerSpec) -> Result<Scheduled> {
        if spec.entry.clock != 0 {
            return Err(super::NO_CLOCKS);
        }
        if spec.missed != Missed::Merge || !spec.options.is_empty() {
            return Err(Error::Unsupported(&"that timer option needs the native profile"));
        }
        let lists = cx.registry.find(spec.entry.target);
        let old = spec.selector.and_then(|selector| self.find(cx, lists, selector));
        let id = match old {
            Some(old) => self.schedule_again(cx, old, spec),
            None => self.add(cx, lists, spec)?,
        };
        Ok(Scheduled { handle: cx.registry.timer_handle(id), took_context: old.is_none() })
    }

    #[inline]
    fn add(&mut self, cx: &mut Context, lists: Lists, spec: &TimerSpec) -> Result<TimerId> {
        let group_flag = self.group_flag(cx, spec.entry.target, lists);
        let mut flags = Flags::asked_by(&spec.entry);
        if let Some(paused) = group_flag {
            flags.set(Flags::TARGET_PAUSED, paused);
        }
        self.list.reserve_one(&mut cx.registry)?;
        let id = cx.registry.add_timer(lists, spec, flags, Slot::NONE)?;

        let place = match group_flag {
            Some(_) => self.place_in_group(cx, spec.entry.target, lists),
            None if spec.is_script() => Place::First,
            None => Place::Last,
        };
        self.list.insert(place, id, &Timer::new(spec, flags.is_active()), &mut cx.registry);
        match group_flag {
            None => cx.registry.pending.retain(spec.entry.target),
            Some(paused) if paused != spec.entry.paused => self.warn(cx, id, Trap::PauseMismatch),
            Some(_) => {}
        }
        Ok(id)
    }

    /// Where a timer goes that joins a group. `lists` are those from before it was added.
    fn place_in_group(&mut self, cx: &Context, target: Option<Target>, lists: Lists) -> Place {
        let behind_newest = lists.timers.map(|id| Place::After(cx.registry.timers[id].data.own));
        let cursor = self.cursor_in(target).filter(|&at| self.next_in_group(at).is_none());
        let Some((cursor, visit)) = cursor.zip(self.visit.as_mut()) else {
            return behind_newest.expect("a group that is not being visited has timers");
        };
        visit.is_empty = false;
        if visit.overshoot == 0 {
            return Place::After(cursor);
        }
        visit.overshoot -= 1;
        Place::Before(cursor)
    }

    #[inline]
    fn schedule_again(&mut self, cx: &mut Context, id: TimerId, spec: &TimerSpec) -> TimerId {
        let entry = &cx.registry.timers[id];
        let at = entry.data.own;
        if entry.flags.contains(Flags::TARGET_PAUSED) != spec.entry.paused {
            self.warn(cx, id, Trap::PauseMismatch);
        }
        if cx.registry.pending.wants(Trap::KeptCallback) {
            self.warn_of_what_is_ignored(cx, id, spec);
        }
        match cx.rules.timer_again {
            TimerAgain::SetsInterval => self.set_interval(cx, id, spec.interval),
            TimerAgain::Restarts => self.list.edit(at, |timer| {
                let call = timer.calls.call;
                *timer = Timer::new(spec, timer.active);
                timer.calls.call = call;
            }),
        }
        if self.is_running(at)
            && let Some(running) = &mut self.running
        {
            running.was_scheduled_again = true;
        }
        id
    }

    #[cold]
    fn warn_of_what_is_ignored(&self, cx: &mut Context, id: TimerId, spec: &TimerSpec) {
        let Timer { calls, delay, .. } = self.list.get(cx.registry.timers[id].data.own);
        // A member pointer or a function is its own callback, whatever context carries it.
        let is_keyed = spec.selector.is_some_and(|selector| selector.kind == SelectorKind::Key);
        if calls.left == 0 {
            // It is about to be lost, which is the worse news.
        } else if calls.call.address() != spec.entry.call.address()
            || is_keyed && calls.call.object != spec.entry.call.object
        {
            self.warn(cx, id, Trap::KeptCallback);
        } else if cx.rules.timer_again == TimerAgain::SetsInterval
            && (calls.total != spec.calls() || delay.to_bits() != narrow(spec.delay).to_bits())
        {
            self.warn(cx, id, Trap::KeptRepeat);
        }
    }

    pub fn set_interval(&mut self, cx: &Context, id: TimerId, interval: f64) {
        self.list.edit(cx.registry.timers[id].data.own, |timer| timer.interval = narrow(interval));
    }

    /// The steps after a call would spoil a fresh start, so a running timer starts after them.
    pub fn restart(&mut self, cx: &Context, id: TimerId) {
        let at = cx.registry.timers[id].data.own;
        match (self.is_running(at), &mut self.running) {
            (true, Some(running)) => running.was_restarted = true,
            _ => self.list.edit(at, Timer::restart),
        }
    }

    /// Sets or clears one of a timer's two pause flags.
    #[inline]
    pub fn set_flag(&mut self, cx: &mut Context, id: TimerId, flag: Flags, paused: bool) {
        let entry = &mut cx.registry.timers[id];
        entry.flags.set(flag, paused);
        self.list.edit(entry.data.own, |timer| timer.active = entry.flags.is_active());
    }

    /// Sets the pause flag of the target's group, if it has one.
    #[inline]
    pub fn pause_group(&mut self, cx: &mut Context, target: Target, lists: Lists, paused: bool) {
        if self.group_flag(cx, Some(target), lists) != Some(!paused) {
            return;
        }
        if let Some(visit) = self.visit_of(Some(target)) {
            visit.is_paused = paused;
        }
        let mut next = lists.timers;
        while let Some(id) = next {
            self.set_flag(cx, id, Flags::TARGET_PAUSED, paused);
            next = cx.registry.timers[id].next();
        }
    }

    /// The engine only marks a script entry, and removes it when its walk next reaches it. So the
    /// lane is made to look like one that needs a visit, paused or not.
    pub fn cancel_script(&mut self, cx: &mut Context, id: TimerId) {
        cx.registry.cancel_script(id);
        self.list.edit(cx.registry.timers[id].data.own, |timer| {
            (timer.elapsed, timer.calls.left, timer.active) = (FRESH, 0, true);
        });
    }

    pub fn remove(&mut self, cx: &mut Context, id: TimerId) {
        let entry = &cx.registry.timers[id];
        let (at, target, is_last) = (entry.data.own, entry.target, entry.is_alone());
        if cx.rules.cursor_wraps
            && self.cursor_in(target).is_some_and(|cursor| self.passed(cursor).next().is_none())
            && let Some(visit) = &mut self.visit
        {
            visit.is_lost = true;
        }
        cx.registry.remove_timer(id, self.list.object(at), self.is_running(at));
        self.list.remove(at);
        if is_last {
            self.end_group(cx, target);
        }
    }

    /// Removes a group's timers, which have been detached from its target. The engine's index stays
    /// where it is.
    #[inline]
    pub fn clear_group(&mut self, cx: &mut Context, target: Target, newest: TimerId) {
        let passed = self.cursor_in(Some(target)).map(|cursor| self.passed(cursor).count());
        if let Some((passed, visit)) = passed.zip(self.visit.as_mut()) {
            visit.overshoot += passed as u32;
        }
        let mut next = Some(newest);
        while let Some(id) = next {
            let entry = &cx.registry.timers[id];
            let at = entry.data.own;
            next = entry.next();
            cx.registry.discard_timer(id, self.list.object(at), self.is_running(at));
            self.list.remove(at);
        }
        self.end_group(cx, Some(target));
    }

    /// The target's last timer has gone. The visited group lasts until the walk leaves it.
    #[inline]
    fn end_group(&mut self, cx: &mut Context, target: Option<Target>) {
        match self.visit_of(target) {
            Some(visit) => visit.is_empty = true,
            None => cx.registry.pending.release(target),
        }
    }

    pub fn describe(&self, cx: &Context, id: TimerId) -> Description {
        let timer = self.list.get(cx.registry.timers[id].data.own);
        let elapsed = if timer.elapsed == FRESH { 0.0 } else { timer.elapsed };
        let threshold = timer.threshold(cx.rules.firing);
        let remaining = match threshold.partial_cmp(&elapsed) {
            Some(std::cmp::Ordering::Greater) => f64::from(threshold) - f64::from(elapsed),
            Some(_) => 0.0,
            None => f64::INFINITY,
        };
        let (interval, calls_left) = (timer.interval.into(), timer.calls.left);
        Description {
            timing: Timing { interval, remaining, calls_left, ..Timing::default() },
            ..cx.registry.describe(EntryId::Timer(id), Some(timer.calls.call))
        }
    }

    #[cold]
    pub fn warn(&self, cx: &mut Context, id: TimerId, trap: Trap) {
        if cx.registry.pending.wants(trap) {
            cx.registry.warn(EntryId::Timer(id), trap, self.describe(cx, id));
        }
    }

    /// The timers for which time counts.
    pub fn active(&self) -> impl Iterator<Item = (TimerId, Timer)> {
        let timers = self
            .list
            .lanes
            .slots()
            .filter_map(|at| Some((self.list.lanes.id(at)?, self.list.get(at))));
        timers.filter(|(_, timer)| timer.active)
    }
}
