//! The steps of a walk over timers, for the timers that need more than a plain call.
//!
//! Each step works on the timer at the cursor and reads it afresh, since a callback may have changed
//! or removed it. `dispatch` makes the calls between the steps.

use super::firing::{Progress, Shot, Style};
use super::lane::{Calls, Timer, TimerColumns};
use super::list::Due;
use super::timers::{Running, Timers, Visit};
use super::{Context, TimerId};
use crate::limits::CCSCHED_MAX_CALLS_PER_TICK;
use crate::registry::Flags;
use crate::rules::{Cures, Firing};
use crate::store::{Block, Slot};
use crate::traps::Trap;

/// More calls of one timer in a tick than this are a burst.
pub const BURST: u32 = 10;

/// Where the walk goes when it is done with a timer.
pub enum Onward {
    /// On through the lanes.
    Lanes,
    /// To the next timer of a group that has been paused during its visit. Its lane is idle, so it
    /// has been advanced by itself. The flag says whether it may be due.
    Timer(bool),
    /// The group has ended, and its release is pending. The engine looks for the next group before
    /// it releases, so the flag says whether the walk goes on.
    Released(bool),
}

impl Timers {
    /// Moves on to the next timers to visit. The caller may make their first calls itself, and must
    /// then go on with `arrive`, `end_call` or `seek`.
    #[inline(always)]
    pub fn seek(&mut self) -> Option<(&mut Block<TimerColumns>, Due)> {
        (self.visit, self.running) = (Some(Visit::default()), Some(Running::default()));
        self.list.seek()
    }

    #[inline(always)]
    fn at_cursor(&self) -> (Slot, Option<TimerId>) {
        let at = self.list.lanes.cursor().expect("a walk is in progress");
        (at, self.list.lanes.id(at))
    }

    /// The caller of `seek` leaves the timer to the steps here. Returns whether it may be due.
    #[inline(never)]
    pub fn arrive(&mut self, cx: &mut Context, due: Due) -> bool {
        self.running = None;
        match self.at_cursor() {
            _ if due != Due::Start => return true,
            (_, Some(id)) if cx.registry.timers[id].flags.contains(Flags::CANCELLED) => {
                self.remove(cx, id)
            }
            (at, _) => self.list.edit(at, Timer::start),
        }
        false
    }

    /// Begins the next call of the timer at the cursor, if it is due for one.
    #[inline(never)]
    pub fn begin_call(
        &mut self,
        cx: &mut Context,
        progress: &mut Progress,
    ) -> Option<(TimerId, Calls)> {
        let (block, lane) = self.list.lanes.at_cursor()?;
        let (id, style, timer) = (block.id(lane)?, cx.style(), Timer::read(block, lane));
        if !timer.active && cx.registry.timers[id].flags.contains(Flags::PAUSED) {
            return None;
        }
        if progress.calls == 0 || progress.shot.ends_delay {
            let threshold = timer.threshold(style.firing);
            progress.shot = (timer.elapsed >= threshold)
                .then(|| style.shot(timer.elapsed, threshold, timer.waiting))?;
        } else if !style.repeats(progress.shot, timer.elapsed) {
            return None;
        }
        if progress.calls == CCSCHED_MAX_CALLS_PER_TICK {
            self.drop_backlog(cx, id);
            return None;
        }
        block.columns.calls[lane].left -= 1;
        progress.calls += 1;
        self.running = Some(Running::default());
        Some((id, timer.calls))
    }

    #[cold]
    fn drop_backlog(&mut self, cx: &mut Context, id: TimerId) {
        self.list.edit(self.at_cursor().0, |timer| timer.elapsed = 0.0);
        self.warn(cx, id, Trap::Runaway);
    }

    /// The steps that follow a call, whether it returned or threw. Returns whether another call of
    /// the same timer may be due.
    #[inline(always)]
    pub fn end_call(&mut self, cx: &mut Context, progress: &Progress) -> bool {
        let Some(running) = self.running.take() else { return false };
        let Some((block, lane)) = self.list.lanes.at_cursor() else { return false };
        let Some(id) = block.id(lane) else {
            self.end_call_of_removed(cx);
            return false;
        };
        if running.was_restarted || block.columns.calls[lane].left == 0 {
            self.end_last_call(cx, id, running);
            return false;
        }
        let (style, shot) = (cx.style(), progress.shot);
        let elapsed = if block.is_active(lane) && !shot.ends_delay {
            // This is what `edit` would come to.
            block.columns.elapsed[lane] =
                style.elapsed_after(shot, block.columns.elapsed[lane], 0.0);
            block.columns.elapsed[lane]
        } else {
            self.take_time(style, shot)
        };
        if style.firing == Firing::Once || self.are_scripts {
            return false;
        }
        let repeats = !shot.ends_delay && style.repeats(shot, elapsed);
        if repeats && progress.calls == BURST {
            self.warn(cx, id, Trap::Burst);
        }
        repeats || shot.ends_delay
    }

    /// Takes a call's time off the timer at the cursor, and returns what is left.
    #[inline(never)]
    fn take_time(&mut self, style: Style, shot: Shot) -> f32 {
        self.list.edit(self.at_cursor().0, |timer| {
            timer.elapsed = style.elapsed_after(shot, timer.elapsed, timer.delay);
            timer.waiting &= !shot.ends_delay;
            timer.elapsed
        })
    }

    /// Ends the call of a timer that is spent or has been restarted, or of a cancelled script entry.
    #[inline]
    fn end_last_call(&mut self, cx: &mut Context, id: TimerId, running: Running) {
        if self.are_scripts && cx.registry.timers[id].flags.contains(Flags::CANCELLED) {
            return;
        }
        if running.was_restarted {
            return self.restart(cx, id);
        }
        if running.was_scheduled_again && !cx.counts_calls_early() {
            self.warn(cx, id, Trap::LostRearm);
        }
        self.remove(cx, id);
    }

    /// A spent timer unschedules its selector. This one has gone already, so that hits any successor.
    #[inline(never)]
    fn end_call_of_removed(&mut self, cx: &mut Context) {
        let (at, _) = self.at_cursor();
        let calls = self.list.lanes[at].columns.calls[at.lane()];
        let finishes = calls.left == 0 && !cx.cures.contains(Cures::REARM);
        let selector = cx
            .registry
            .outlived_timer()
            .filter(|_| finishes)
            .and_then(|id| cx.registry.selector(id));
        let successor = selector
            .and_then(|selector| cx.registry.timer_in(cx.registry.find(calls.target), selector));
        cx.registry.end_call();
        if let Some(successor) = successor {
            self.warn(cx, successor, Trap::LostRearm);
            self.remove(cx, successor);
        }
    }

    /// Whether `onward` would say `Onward::Lanes`, and change nothing.
    #[inline(always)]
    pub fn goes_straight_on(&self, cx: &Context) -> bool {
        self.visit.is_none_or(|visit| {
            if visit.is_empty {
                !cx.registry.pending.holds()
            } else {
                !visit.is_paused && !visit.is_lost
            }
        })
    }

    pub fn onward(&mut self, cx: &mut Context) -> Onward {
        let Some(visit) = self.visit.filter(|_| !self.goes_straight_on(cx)) else {
            return Onward::Lanes;
        };
        while !visit.is_empty
            && let Some(next) = self.next_in_group(self.at_cursor().0)
        {
            self.list.rewind();
            self.list.lanes.set_cursor(next);
            let (at, id) = self.at_cursor();
            let dt = self.list.dt;
            let is_paused = |id| cx.registry.timers[id].flags.contains(Flags::PAUSED);
            if !visit.is_lost && id.is_some_and(|id| !is_paused(id)) {
                return Onward::Timer(self.list.edit(at, |timer| timer.advance(dt)));
            }
        }
        if !visit.is_empty {
            return Onward::Lanes;
        }
        self.leave_group(cx);
        Onward::Released(self.list.lanes.after(self.at_cursor().0).is_some())
    }

    fn leave_group(&mut self, cx: &mut Context) {
        let target = self.visited();
        if self.visit.take().is_some_and(|visit| visit.is_empty) {
            cx.registry.pending.release(target);
        }
    }

    /// Ends a walk that has come to the end of the list.
    #[inline]
    pub fn end_walk(&mut self) {
        (self.visit, self.running) = (None, None);
        self.list.end_walk();
    }

    /// Ends a walk that an exception or the scheduler's destruction has cut short.
    #[cold]
    pub fn abandon_walk(&mut self, cx: &mut Context, progress: &Progress) {
        if self.list.lanes.cursor().is_some() {
            self.end_call(cx, progress);
            self.leave_group(cx);
        }
        self.end_walk();
    }
}
