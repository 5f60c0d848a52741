//! Scheduling, changing and removing timers and script entries.
//!
//! The timers of one target are a *group*, and lie in neighbouring lanes. The engine counts through
//! the group that it visits with an index. Here the lanes' cursor stands for that index: the timers
//! up to the cursor have been passed, and those after it have not.

use super::kernel::{Rest, Stretch, Vector};
use super::lane::{FRESH, Timer, TimerColumns, TimerRow};
use super::{Context, Lists, Registry, TimerId};
use crate::error::{Error, Result, ensure};
use crate::float::narrow;
use crate::handle::Handle;
use crate::hint::seldom;
use crate::host::{Pointer, Target};
use crate::registry::{Description, EntryId, Flags, Timing};
use crate::rules::TimerAgain;
use crate::spec::{Again, EntrySpec, Missed, Scheduled, Selector, SelectorKind, TimerSpec};
use crate::store::{Columns, Heap, Lane, Lanes, Slot, lanes_after, lanes_in};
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

impl Visit {
    /// Whether the lanes' masks no longer say which of the group's timers are yet to be visited.
    pub fn is_stopped(self) -> bool {
        (self.is_paused || self.is_lost) && !self.is_empty
    }
}

/// What a callback has done to its own timer that takes effect when it returns.
#[derive(Clone, Copy, Default)]
pub struct OwnChanges {
    pub was_restarted: bool,
    /// For a warning. It is sure to be noted only in the timer's last call.
    pub was_scheduled_again: bool,
}

/// The groups of timers, or the script entries.
pub struct Timers {
    pub lanes: Lanes<TimerColumns>,
    pub vector: Vector,
    /// A script entry is called at most once in a tick.
    pub are_scripts: bool,
    /// Set while the walk is in the group at the cursor.
    pub visit: Option<Visit>,
    /// Set while the timer at the cursor is being called.
    pub running: Option<OwnChanges>,
}

/// Tells a timer that its lane has moved.
fn moved(registry: &mut Registry) -> impl FnMut(TimerId, Slot) {
    |id, slot| registry.timers[id].data.own = slot
}

impl Timers {
    pub fn new(heap: Heap, vector: Vector, are_scripts: bool) -> Self {
        Self { lanes: Lanes::new(heap), vector, are_scripts, visit: None, running: None }
    }

    pub fn timer(&self, at: Slot) -> &Timer {
        &self.lanes[at].columns.timers[at.lane()]
    }

    /// Which of `PAUSED` and `TARGET_PAUSED` apply to a timer.
    pub fn pauses(&self, at: Slot) -> Flags {
        let mut flags = Flags::empty();
        flags.set(Flags::PAUSED, self.lanes.is_marked(at));
        flags.set(Flags::TARGET_PAUSED, self.is_group_paused(at));
        flags
    }

    /// The timers for which time counts.
    pub fn counting(&self) -> impl Iterator<Item = (TimerId, TimerRow)> {
        self.lanes.blocks().flat_map(|(_, block)| {
            let timer = |lane| Some((block.id(lane)?, block.columns.get(lane)));
            lanes_in(block.runnable()).filter_map(timer)
        })
    }

    /// The timer that is being called, unless it has been removed.
    pub fn running(&self) -> Option<TimerId> {
        self.running.and(self.lanes.id_at_cursor())
    }

    /// The cursor, if the walk is in this target's group.
    fn cursor_in(&self, target: Option<Target>) -> Option<Slot> {
        let id = self.visit.and(self.lanes.walked_block())?;
        let (block, lane) = (&self.lanes[id], self.lanes[id].cursor_lane());
        (block.columns.timers[lane].target == target && target.is_some()).then(|| id.slot(lane))
    }

    /// The visit, if the walk is in this target's group.
    fn visit_of(&mut self, target: Option<Target>) -> Option<&mut Visit> {
        self.cursor_in(target).and(self.visit.as_mut())
    }

    /// The target of the group that the walk is in.
    pub fn visited(&self) -> Option<Target> {
        self.timer(self.visit.and(self.lanes.cursor())?).target
    }

    /// The next lane of the group that `at` is in.
    pub fn next_in_group(&self, at: Slot) -> Option<Slot> {
        let target = self.timer(at).target;
        target.and(self.lanes.after(at)).filter(|&next| self.timer(next).target == target)
    }

    /// The visited group's timers that the walk has passed.
    fn passed(&self, cursor: Slot) -> impl Iterator<Item = TimerId> {
        let target = self.timer(cursor).target;
        successors(Some(cursor), |&at| self.lanes.before(at))
            .take_while(move |&at| self.timer(at).target == target)
            .filter_map(|at| self.lanes.id(at))
    }

    fn is_group_paused(&self, at: Slot) -> bool {
        !self.lanes[at].is_active(at.lane())
    }

    /// The pause flag of the target's group, if it has one.
    #[inline]
    pub fn group_flag(&self, cx: &Context, target: Option<Target>, lists: Lists) -> Option<bool> {
        match lists.timers {
            Some(id) => Some(self.is_group_paused(cx.registry.timers[id].data.own)),
            None => self.cursor_in(target).and(self.visit).map(|visit| visit.is_paused),
        }
    }

    /// The target's first timer with this selector that is not spent. Only a running one can be.
    #[inline(always)]
    pub fn find(&self, cx: &Context, lists: Lists, selector: Selector) -> Option<TimerId> {
        let id = cx.registry.timer_in(lists, selector)?;
        if self.is_spent(cx, cx.registry.timers[id].data.own) {
            return cx.registry.timer_except(lists, selector, Some(id));
        }
        Some(id)
    }

    /// The short way to ask whether `find` finds one. It gives no answer in an unusual case.
    #[inline(always)]
    pub fn has(&self, cx: &Context, target: Target, selector: Selector) -> Option<bool> {
        match cx.registry.search(cx.registry.find(Some(target)), selector)? {
            Some((_, timer)) => (!seldom(self.is_spent(cx, timer.data.own))).then_some(true),
            None => Some(false),
        }
    }

    #[inline(always)]
    fn is_spent(&self, cx: &Context, at: Slot) -> bool {
        self.running.is_some() && self.timer(at).left == 0 && cx.counts_calls_early()
    }

    #[inline(never)]
    pub fn schedule(&mut self, cx: &mut Context, spec: &TimerSpec) -> Result<Scheduled> {
        ensure(spec.entry.clock == 0, super::NO_CLOCKS)?;
        let is_plain = spec.missed == Missed::Merge && spec.options.is_empty();
        ensure(is_plain, Error::Unsupported(&"that timer option needs the native profile"))?;
        let lists = cx.registry.find(spec.entry.target);
        let selector = spec.selector.filter(|_| !spec.is_new);
        match selector.and_then(|selector| self.find(cx, lists, selector)) {
            Some(id) => Ok(self.keep(cx, id, spec)),
            None => self.add(cx, lists, spec),
        }
    }

    /// The short way for a timer that is scheduled again, if that needs no warning.
    #[inline(always)]
    pub fn schedule_again(&mut self, cx: &Context, spec: &TimerSpec) -> Again {
        let lists = cx.registry.find(spec.entry.target);
        let at = match spec.selector.and_then(|selector| cx.registry.search(lists, selector)) {
            Some(Some((_, timer))) => timer.data.own,
            Some(None) => return Again::IsNew,
            None => return Again::Unknown,
        };
        let (block, lane) = (&mut self.lanes[at], at.lane());
        if seldom(block.columns.timers[lane].left == 0)
            || seldom(block.is_active(lane) == spec.entry.paused)
            || seldom(cx.registry.pending.wants(Trap::KeptCallback))
        {
            return Again::Unknown;
        }
        block.columns.schedule_again(lane, spec, cx.rules);
        Again::Done
    }

    fn add(&mut self, cx: &mut Context, lists: Lists, spec: &TimerSpec) -> Result<Scheduled> {
        self.lanes.reserve_one(moved(&mut cx.registry))?;
        let id = cx.registry.add_timer(lists, spec, Flags::empty(), Slot::NONE)?;
        let EntrySpec { target, paused, .. } = spec.entry;
        let newest = lists.timers.map(|id| cx.registry.timers[id].data.own);
        let (before, group_flag) = match (self.cursor_in(target), newest) {
            (Some(cursor), _) => self.join_visited_group(cursor, newest),
            (None, Some(newest)) => (Some(newest), Some(self.is_group_paused(newest))),
            (None, None) => (self.lanes.last().filter(|_| !self.are_scripts), None),
        };
        let lane = Lane {
            id: Some(id),
            key: (),
            row: Timer::new(spec).unstarted(cx.rules.firing),
            active: !group_flag.unwrap_or(paused && target.is_some()),
            marked: paused && target.is_none(),
        };
        let at = self.lanes.insert_after(before, lane, moved(&mut cx.registry));
        cx.registry.timers[id].data.own = at;
        match group_flag {
            None => cx.registry.pending.retain(target),
            Some(flag) if flag != paused => self.warn(cx, id, Trap::PauseMismatch),
            Some(_) => {}
        }
        let handle = cx.registry.last_handle(Handle::TIMERS, id.number());
        Ok(Scheduled { handle, took_context: true })
    }

    /// The lane that a new timer of the visited group follows, and the group's pause flag.
    #[inline(always)]
    fn join_visited_group(
        &mut self,
        cursor: Slot,
        newest: Option<Slot>,
    ) -> (Option<Slot>, Option<bool>) {
        let is_at_end = newest == Some(cursor) || self.next_in_group(cursor).is_none();
        let visit = self.visit.as_mut().expect("the walk is in the group");
        visit.is_empty = false;
        let before = match visit.overshoot {
            _ if !is_at_end => newest,
            0 => Some(cursor),
            _ => {
                visit.overshoot -= 1;
                self.lanes.before(cursor)
            }
        };
        (before, Some(visit.is_paused))
    }

    /// The engine keeps the old timer, and gives it some of the new times.
    #[inline(never)]
    fn keep(&mut self, cx: &mut Context, id: TimerId, spec: &TimerSpec) -> Scheduled {
        let at = cx.registry.timers[id].data.own;
        if self.is_group_paused(at) != spec.entry.paused {
            self.warn(cx, id, Trap::PauseMismatch);
        }
        if cx.registry.pending.wants(Trap::KeptCallback) {
            self.warn_of_what_is_ignored(cx, id, spec);
        }
        if let Some(running) = self.running.as_mut().filter(|_| self.lanes.is_cursor(at)) {
            running.was_scheduled_again = true;
        }
        self.lanes[at].columns.schedule_again(at.lane(), spec, cx.rules);
        Scheduled { handle: cx.registry.timer_handle(id), took_context: false }
    }

    fn warn_of_what_is_ignored(&self, cx: &mut Context, id: TimerId, spec: &TimerSpec) {
        let at = cx.registry.timers[id].data.own;
        let Timer { call, left, delay, total, .. } = *self.timer(at);
        if cx.rules.timer_again == TimerAgain::Restarts && cx.registry.pending.wants(Trap::NeverDue)
        {
            cx.watch.note_restart(&cx.registry, EntryId::Timer(id), self.pauses(at));
        }
        // A member pointer or a function is its own callback, whatever context carries it.
        let is_keyed = spec.selector.is_some_and(|selector| selector.kind == SelectorKind::Key);
        if left == 0 {
            // It is about to be lost, which is the worse news.
        } else if call.address() != spec.entry.call.address()
            || is_keyed && call.object != spec.entry.call.object
        {
            self.warn(cx, id, Trap::KeptCallback);
        } else if cx.rules.timer_again == TimerAgain::SetsInterval
            && (total != spec.calls() || delay.to_bits() != narrow(spec.delay).to_bits())
        {
            self.warn(cx, id, Trap::KeptRepeat);
        }
    }

    pub fn set_interval(&mut self, cx: &Context, id: TimerId, interval: f64) {
        let at = cx.registry.timers[id].data.own;
        self.lanes[at].columns.set_interval(at.lane(), narrow(interval), cx.rules.firing);
    }

    /// The steps after a call would spoil a fresh start, so a running timer starts after them.
    pub fn restart(&mut self, cx: &Context, id: TimerId) {
        let at = cx.registry.timers[id].data.own;
        match &mut self.running {
            Some(running) if self.lanes.is_cursor(at) => running.was_restarted = true,
            _ => self.lanes[at].columns.restart(at.lane(), cx.rules.firing),
        }
    }

    /// Sets the pause flag of the target's group, if it has one.
    #[inline(always)]
    pub fn pause_group(&mut self, cx: &Context, target: Target, lists: Lists, paused: bool) {
        if let Some(visit) = self.visit_of(Some(target)) {
            visit.is_paused = paused;
        }
        let Some(newest) = lists.timers.map(|id| &cx.registry.timers[id]) else { return };
        let at = newest.data.own;
        if newest.is_alone() {
            self.lanes[at].set_active(at.lane(), !paused);
        } else if self.is_group_paused(at) != paused {
            self.pause_up_to(at, paused);
        }
    }

    /// Sets the pause flag of a group's lanes, a block at a time, given the last of them.
    #[inline(never)]
    fn pause_up_to(&mut self, last: Slot, paused: bool) {
        let target = self.timer(last).target;
        let mut next = Some(last);
        while let Some(last) = next {
            let block = &mut self.lanes[last];
            let is_outside = |lane: usize| block.columns.timers[lane].target != target;
            let (first, mut lanes) = (block.first(), block.live() & !lanes_after(last.lane()));
            let begins_here = is_outside(first);
            if begins_here {
                let mut earlier = lanes;
                while !is_outside(earlier.ilog2() as usize) {
                    earlier ^= 1 << earlier.ilog2();
                }
                lanes ^= earlier;
            }
            block.set_all_active(lanes, !paused);
            let before = self.lanes.before(last.block().slot(first));
            next = before.filter(|&at| !begins_here && self.timer(at).target == target);
        }
    }

    /// Pauses every group that has a target.
    pub fn pause_all(&mut self) {
        let mut next = self.lanes.first();
        while let Some(at) = next {
            if self.timer(at).target.is_some() {
                self.lanes[at].set_active(at.lane(), false);
            }
            next = self.lanes.after(at);
        }
        if let Some(visit) = self.visit_of(self.visited()) {
            visit.is_paused = true;
        }
    }

    /// The engine only marks a script entry, and removes it when its walk next reaches it, paused or
    /// not. So its lane is made that of a timer which has yet to start, and has no calls to make.
    pub fn cancel_script(&mut self, cx: &mut Context, id: TimerId) {
        cx.registry.cancel_script(id);
        let at = cx.registry.timers[id].data.own;
        let timer = Timer { total: 0, ..*self.timer(at) };
        self.lanes[at].columns.set(at.lane(), timer.unstarted(cx.rules.firing));
        self.lanes.set_marked(at, false);
    }

    /// The walk has reached a cancelled script entry.
    pub fn remove_cancelled(&mut self, cx: &mut Context) {
        self.running = None;
        self.remove(cx, self.lanes.id_at_cursor().expect("the entry has a lane"));
    }

    pub fn remove(&mut self, cx: &mut Context, id: TimerId) {
        let entry = &cx.registry.timers[id];
        let (at, target, is_last) = (entry.data.own, entry.target, entry.is_alone());
        // The timer at the cursor has been passed, so the index is above -1 while that is there.
        if cx.rules.cursor_wraps && self.lanes.id_at_cursor().is_none() {
            self.step_index_back(target);
        }
        let (object, is_running) = self.remove_lane(at);
        cx.registry.remove_timer(id, object, is_running);
        if is_last {
            self.end_group(cx, target);
        }
    }

    /// Returns what the lane's callback gets, and whether that is being called.
    #[inline(always)]
    fn remove_lane(&mut self, at: Slot) -> (Pointer, bool) {
        let is_running = self.running.is_some() && self.lanes.is_cursor(at);
        let object = self.timer(at).call.object;
        self.lanes.remove(at);
        (object, is_running)
    }

    /// In some engines each removal from the visited group takes one off the index, passed or not.
    #[cold]
    fn step_index_back(&mut self, target: Option<Target>) {
        if self.cursor_in(target).is_some_and(|cursor| self.passed(cursor).next().is_none())
            && let Some(visit) = &mut self.visit
        {
            visit.is_lost = true;
        }
    }

    /// Removes a group's timers, which have been detached from its target. The engine's index stays
    /// where it is.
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
            let (object, is_running) = self.remove_lane(at);
            cx.registry.discard_timer(id, object, is_running);
        }
        self.end_group(cx, Some(target));
    }

    /// The target's last timer has gone. The visited group lasts until the walk leaves it.
    fn end_group(&mut self, cx: &mut Context, target: Option<Target>) {
        match self.visit_of(target) {
            Some(visit) => visit.is_empty = true,
            None => cx.registry.pending.release(target),
        }
    }

    /// Ends the visit of a group that has become empty, if its target must be released. Returns
    /// whether there was such a group.
    #[inline(always)]
    pub fn leave_empty_group(&mut self, cx: &mut Context) -> bool {
        let is_empty =
            cx.registry.pending.holds() && self.visit.is_some_and(|visit| visit.is_empty);
        if is_empty {
            cx.registry.pending.release(self.visited());
            self.visit = None;
        }
        is_empty
    }

    /// Begins a tick. Returns the first timers that need a visit, if any need more than time added.
    pub fn pass_quiet(&mut self, cx: &Context) -> Option<Stretch> {
        let all = Rest { owing: None, next: Some(self.lanes.first_block()?) };
        self.vector.pass_quiet(&mut self.lanes, all, cx.dt)
    }

    pub fn compact(&mut self, registry: &mut Registry) -> bool {
        self.lanes.compact(moved(registry))
    }

    pub fn describe(&self, cx: &Context, id: TimerId) -> Description {
        let at = cx.registry.timers[id].data.own;
        let TimerRow { elapsed, threshold, timer } = self.lanes.row(at);
        let elapsed = if elapsed == FRESH { 0.0 } else { elapsed };
        let remaining = match threshold.partial_cmp(&elapsed) {
            Some(std::cmp::Ordering::Greater) => f64::from(threshold) - f64::from(elapsed),
            Some(_) => 0.0,
            None => f64::INFINITY,
        };
        let (interval, calls_left) = (timer.interval.into(), timer.left);
        Description {
            timing: Timing { interval, remaining, calls_left, ..Timing::default() },
            paused: self.lanes.is_marked(at),
            target_paused: self.is_group_paused(at),
            ..cx.registry.describe(EntryId::Timer(id), Some(timer.call))
        }
    }

    #[cold]
    pub fn warn(&self, cx: &mut Context, id: TimerId, trap: Trap) {
        if cx.registry.pending.wants(trap) {
            cx.registry.warn(EntryId::Timer(id), trap, self.describe(cx, id));
        }
    }
}
