//! The steps of a walk over timers, for the timers that need more than a plain call.
//!
//! Each step works on the timer at the cursor and reads it afresh, since a callback may have changed
//! or removed it. `dispatch` makes the calls between the steps.

use super::firing::Progress;
use super::lane::{Calls, Timer};
use super::list::Due;
use super::timers::{Running, Timers, Visit};
use super::{Context, TimerId};
use crate::handle::Kind;
use crate::limits::CCSCHED_MAX_CALLS_PER_TICK;
use crate::registry::Flags;
use crate::rules::{Cures, Firing};
use crate::spec::count_call;
use crate::store::Slot;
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
    /// Moves on to the next timers to visit. The caller may call the plain ones itself, and must then
    /// go on with `arrive`, `end_call` or `seek`.
    #[inline]
    pub fn seek(&mut self, dt: f32) -> Option<Due<'_>> {
        (self.visit, self.running) = (Some(Visit::default()), Some(Running::default()));
        self.list.seek(dt)
    }

    #[inline]
    fn at_cursor(&self) -> (Slot, Option<TimerId>) {
        let at = self.list.lanes.cursor().expect("a walk is in progress");
        (at, self.list.lanes.id(at))
    }

    /// The walk has stopped at a timer that has this tick's time. Returns whether it may be due.
    #[inline]
    pub fn arrive(&mut self, cx: &mut Context) -> bool {
        self.running = None;
        let (at, id) = self.at_cursor();
        let was_fresh = self.list.was_fresh(at);
        match id.filter(|_| was_fresh) {
            Some(id) if cx.registry.timers[id].flags.contains(Flags::CANCELLED) => {
                self.remove(cx, id)
            }
            Some(_) => self.list.edit(at, Timer::start),
            None => {}
        }
        !was_fresh
    }

    /// Begins the next call of the timer at the cursor, if it is due for one.
    #[inline]
    pub fn begin_call(
        &mut self,
        cx: &mut Context,
        progress: &mut Progress,
    ) -> Option<(TimerId, Calls)> {
        let (at, id) = self.at_cursor();
        let id = id.filter(|&id| !cx.registry.timers[id].flags.contains(Flags::PAUSED))?;
        let (style, timer) = (cx.style(), self.list.get(at));
        if progress.calls == 0 || progress.shot.ends_delay {
            let threshold = timer.threshold(style.firing);
            progress.shot = (timer.elapsed >= threshold)
                .then(|| style.shot(timer.elapsed, threshold, timer.waiting))?;
        } else if !style.repeats(progress.shot, timer.elapsed) {
            return None;
        }
        if progress.calls == CCSCHED_MAX_CALLS_PER_TICK {
            self.list.edit(at, |timer| timer.elapsed = 0.0);
            self.warn(cx, id, Trap::Runaway);
            return None;
        }
        count_call(&mut self.list.lanes[at].columns.calls[at.lane()].left);
        progress.calls += 1;
        self.running = Some(Running::default());
        Some((id, timer.calls))
    }

    /// The steps that follow a call, whether it returned or threw. Returns whether another call of
    /// the same timer may be due.
    #[inline]
    pub fn end_call(&mut self, cx: &mut Context, progress: &Progress) -> bool {
        let Some(running) = self.running.take() else { return false };
        let (at, Some(id)) = self.at_cursor() else {
            self.end_call_of_removed(cx);
            return false;
        };
        let entry = &cx.registry.timers[id];
        if entry.flags.contains(Flags::CANCELLED) {
            return false;
        }
        if running.was_restarted {
            self.list.edit(at, Timer::restart);
            return false;
        }
        if self.list.lanes[at].columns.calls[at.lane()].left == 0 {
            if running.was_scheduled_again && !cx.counts_calls_early() {
                self.warn(cx, id, Trap::LostRearm);
            }
            self.remove(cx, id);
            return false;
        }
        let (style, shot, is_script) = (cx.style(), progress.shot, entry.kind == Kind::Script);
        let elapsed = self.list.edit(at, |timer| {
            timer.elapsed = style.elapsed_after(shot, timer.elapsed, timer.delay);
            timer.waiting &= !shot.ends_delay;
            timer.elapsed
        });
        if is_script || style.firing == Firing::Once {
            return false;
        }
        let repeats = !shot.ends_delay && style.repeats(shot, elapsed);
        if repeats && progress.calls == BURST {
            self.warn(cx, id, Trap::Burst);
        }
        repeats || shot.ends_delay
    }

    /// A spent timer unschedules its selector. This one has gone already, so that hits any successor.
    fn end_call_of_removed(&mut self, cx: &mut Context) {
        let (at, _) = self.at_cursor();
        let calls = self.list.lanes[at].columns.calls[at.lane()];
        let finishes = calls.left == 0 && !cx.cures.contains(Cures::REARM);
        let selector = cx
            .registry
            .outlived_timer()
            .filter(|_| finishes)
            .and_then(|id| cx.registry.selector(id));
        let successor = selector.and_then(|selector| {
            cx.registry.timer_in(cx.registry.find(calls.target), selector, |_| true)
        });
        cx.registry.end_call();
        if let Some(successor) = successor {
            self.warn(cx, successor, Trap::LostRearm);
            self.remove(cx, successor);
        }
    }

    #[inline]
    pub fn onward(&mut self, cx: &mut Context) -> Onward {
        match self.visit {
            Some(visit) if visit.is_empty || visit.is_paused || visit.is_lost => {
                self.onward_in_changed_group(cx, visit)
            }
            _ => Onward::Lanes,
        }
    }

    fn onward_in_changed_group(&mut self, cx: &mut Context, visit: Visit) -> Onward {
        while let Some(next) = self.next_in_group(self.at_cursor().0) {
            self.list.rewind();
            self.list.lanes.set_cursor(Some(next));
            let (at, id) = self.at_cursor();
            let is_paused = |id| cx.registry.timers[id].flags.contains(Flags::PAUSED);
            if !visit.is_lost && id.is_some_and(|id| !is_paused(id)) {
                return Onward::Timer(self.list.edit(at, |timer| timer.advance(cx.dt)));
            }
        }
        self.leave_group(cx);
        if !cx.registry.pending.any() {
            return Onward::Lanes;
        }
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
