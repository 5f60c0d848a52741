//! Scheduling, changing and removing timers and script entries.
//!
//! The timers of one target are a *group*, and lie in neighbouring lanes. The engine counts through
//! the group that it visits with an index. Here the lanes' cursor stands for that index: the timers
//! up to the cursor have been passed, and those behind it have not.

use super::lane::{FRESH, Timer};
use super::list::{Place, TimerList};
use super::{Context, Lists, Record, TimerId, narrow};
use crate::error::{Error, Result, ensure};
use crate::handle::Handle;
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
    /// A script entry is called at most once in a tick.
    pub are_scripts: bool,
    /// Set while the walk is in the group at the cursor.
    pub visit: Option<Visit>,
    /// Set while the timer at the cursor is being called.
    pub running: Option<Running>,
}

impl Timers {
    pub fn new(list: TimerList, are_scripts: bool) -> Self {
        Self { list, are_scripts, visit: None, running: None }
    }

    #[inline]
    pub fn is_running(&self, at: Slot) -> bool {
        self.running.is_some() && self.list.lanes[at].has_cursor_at(at.lane())
    }

    /// The cursor, if the walk is in this target's group.
    #[inline(always)]
    fn cursor_in(&self, target: Option<Target>) -> Option<Slot> {
        let id = self.visit.and(self.list.lanes.walked_block())?;
        let block = &self.list.lanes[id];
        let lane = block.cursor_lane();
        (block.columns.calls[lane].target == target && target.is_some()).then(|| id.slot(lane))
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
    #[inline]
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
    #[inline(always)]
    pub fn group_flag(&self, cx: &Context, target: Option<Target>, lists: Lists) -> Option<bool> {
        match lists.timers {
            Some(id) => Some(cx.registry.timers[id].flags.contains(Flags::TARGET_PAUSED)),
            None => self.cursor_in(target).and(self.visit).map(|visit| visit.is_paused),
        }
    }

    /// The target's first timer with this selector that is not spent. Only a running one can be.
    #[inline(always)]
    pub fn find<'a>(
        &self,
        cx: &'a Context,
        lists: Lists,
        selector: Selector,
    ) -> Option<(TimerId, &'a Record)> {
        let (id, record) = cx.registry.record_in(lists, selector)?;
        if self.running.is_none() || !self.is_spent(cx, record.data.own) {
            return Some((id, record));
        }
        let newest = lists.timers.filter(|_| !record.is_alone())?;
        cx.registry.timer_except(newest, selector.kind, selector.bytes, Some(id))
    }

    #[inline]
    fn is_spent(&self, cx: &Context, at: Slot) -> bool {
        self.list.lanes[at].columns.calls[at.lane()].left == 0 && cx.counts_calls_early()
    }

    #[inline(always)]
    pub fn schedule(&mut self, cx: &mut Context, spec: &TimerSpec) -> Result<Scheduled> {
        ensure(spec.entry.clock == 0, super::NO_CLOCKS)?;
        let is_plain = spec.missed == Missed::Merge && spec.options.is_empty();
        ensure(is_plain, Error::Unsupported(&"that timer option needs the native profile"))?;
        let lists = cx.registry.find(spec.entry.target);
        if let Some(selector) = spec.selector
            && let Some((id, record)) = self.find(cx, lists, selector)
        {
            let handle = record.handle(id);
            self.schedule_again(cx, id, record.data.own, record.flags, spec);
            return Ok(Scheduled { handle, took_context: false });
        }
        self.add(cx, lists, spec)
    }

    #[inline(always)]
    fn add(&mut self, cx: &mut Context, lists: Lists, spec: &TimerSpec) -> Result<Scheduled> {
        self.list.reserve_one(&mut cx.registry)?;
        let admitted = cx.registry.admit_timer(lists, spec)?;
        let newest = lists.timers.map(|id| cx.registry.timers[id].data.own);
        let group_flag = self.group_flag(cx, spec.entry.target, lists);
        let mut flags = Flags::asked_by(&spec.entry);
        if let Some(paused) = group_flag {
            flags.set(Flags::TARGET_PAUSED, paused);
        }
        let place = match group_flag {
            Some(_) => self.place_in_group(spec.entry.target, newest),
            None if spec.is_script() => Place::First,
            None => Place::Last,
        };
        let at = self.list.open(place, &mut cx.registry);
        let id = cx.registry.add_timer(admitted, lists, spec, flags, at);
        self.list.fill(at, id, &Timer::new(spec, flags.is_active()));
        match group_flag {
            None => cx.registry.pending.retain(spec.entry.target),
            Some(paused) if paused != spec.entry.paused => self.warn(cx, id, Trap::PauseMismatch),
            Some(_) => {}
        }
        let handle = cx.registry.last_handle(Handle::TIMERS, id.number());
        Ok(Scheduled { handle, took_context: true })
    }

    /// Where a timer goes that joins a group, given the lane of the group's newest timer.
    #[inline(always)]
    fn place_in_group(&mut self, target: Option<Target>, newest: Option<Slot>) -> Place {
        let is_last = |&at: &Slot| newest == Some(at) || self.next_in_group(at).is_none();
        let Some((cursor, visit)) = self.cursor_in(target).filter(is_last).zip(self.visit.as_mut())
        else {
            return Place::After(newest.expect("a group that is not being visited has timers"));
        };
        visit.is_empty = false;
        if visit.overshoot == 0 {
            return Place::After(cursor);
        }
        visit.overshoot -= 1;
        Place::Before(cursor)
    }

    /// `at` and `flags` are from the timer's record.
    #[inline(always)]
    fn schedule_again(
        &mut self,
        cx: &mut Context,
        id: TimerId,
        at: Slot,
        flags: Flags,
        spec: &TimerSpec,
    ) {
        if self.is_running(at)
            && let Some(running) = &mut self.running
        {
            running.was_scheduled_again = true;
        }
        let mismatches = flags.contains(Flags::TARGET_PAUSED) != spec.entry.paused;
        if mismatches || cx.registry.pending.wants(Trap::KeptCallback) {
            self.warn_of_what_is_ignored(cx, id, spec, mismatches);
        }
        match cx.rules.timer_again {
            TimerAgain::SetsInterval => self.list.set_interval(at, narrow(spec.interval)),
            TimerAgain::Restarts => self.list.renew(at, spec),
        }
    }

    #[cold]
    fn warn_of_what_is_ignored(
        &self,
        cx: &mut Context,
        id: TimerId,
        spec: &TimerSpec,
        mismatches: bool,
    ) {
        if mismatches {
            self.warn(cx, id, Trap::PauseMismatch);
        }
        let Timer { calls, delay, total, .. } = self.list.get(cx.registry.timers[id].data.own);
        if cx.rules.timer_again == TimerAgain::Restarts && cx.registry.pending.wants(Trap::NeverDue)
        {
            cx.watch.note_restart(&cx.registry, EntryId::Timer(id));
        }
        // A member pointer or a function is its own callback, whatever context carries it.
        let is_keyed = spec.selector.is_some_and(|selector| selector.kind == SelectorKind::Key);
        if calls.left == 0 {
            // It is about to be lost, which is the worse news.
        } else if calls.call.address() != spec.entry.call.address()
            || is_keyed && calls.call.object != spec.entry.call.object
        {
            self.warn(cx, id, Trap::KeptCallback);
        } else if cx.rules.timer_again == TimerAgain::SetsInterval
            && (total != spec.calls() || delay.to_bits() != narrow(spec.delay).to_bits())
        {
            self.warn(cx, id, Trap::KeptRepeat);
        }
    }

    pub fn set_interval(&mut self, cx: &Context, id: TimerId, interval: f64) {
        self.list.set_interval(cx.registry.timers[id].data.own, narrow(interval));
    }

    /// The steps after a call would spoil a fresh start, so a running timer starts after them.
    pub fn restart(&mut self, cx: &Context, id: TimerId) {
        let at = cx.registry.timers[id].data.own;
        match (self.is_running(at), &mut self.running) {
            (true, Some(running)) => running.was_restarted = true,
            _ => self.list.edit(at, Timer::restart),
        }
    }

    /// Sets or clears one of a timer's two pause flags. Returns the next timer of its target.
    #[inline(always)]
    pub fn set_flag(
        &mut self,
        cx: &mut Context,
        id: TimerId,
        flag: Flags,
        paused: bool,
    ) -> Option<TimerId> {
        let entry = &mut cx.registry.timers[id];
        entry.flags.set(flag, paused);
        self.list.set_active(entry.data.own, entry.flags.is_active());
        entry.next()
    }

    /// Sets the pause flag of the target's group, if it has one.
    #[inline(always)]
    pub fn pause_group(&mut self, cx: &mut Context, target: Target, lists: Lists, paused: bool) {
        if let Some(visit) = self.visit_of(Some(target)) {
            visit.is_paused = paused;
        }
        let mut next = lists.timers;
        while let Some(id) = next {
            next = self.set_flag(cx, id, Flags::TARGET_PAUSED, paused);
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
        // The timer at the cursor has been passed, so the index is above -1 while that is there.
        if cx.rules.cursor_wraps && self.list.lanes.has_placeholder() {
            self.step_index_back(target);
        }
        let (object, is_at_cursor) = self.list.remove(at);
        cx.registry.remove_timer(id, object, is_at_cursor && self.running.is_some());
        if is_last {
            self.end_group(cx, target);
        }
    }

    /// In some engines each removal from the visited group takes one off the index, passed or not.
    #[inline(never)]
    fn step_index_back(&mut self, target: Option<Target>) {
        if self.cursor_in(target).is_some_and(|cursor| self.passed(cursor).next().is_none())
            && let Some(visit) = &mut self.visit
        {
            visit.is_lost = true;
        }
    }

    /// Removes a group's timers, which have been detached from its target. The engine's index stays
    /// where it is.
    #[inline(always)]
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
            let (object, is_at_cursor) = self.list.remove(at);
            cx.registry.discard_timer(id, object, is_at_cursor && self.running.is_some());
        }
        self.end_group(cx, Some(target));
    }

    /// The target's last timer has gone. The visited group lasts until the walk leaves it.
    #[inline(always)]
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
        let (interval, calls_left) = (timer.interval.into(), timer.calls_left());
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
