//! A tick's walk over the groups of timers, or over the script entries.
//!
//! The vector code passes over the timers that only need time added. Where it stops, the walk visits
//! a few lanes one at a time, as the engine does. So no timer has this tick's time before the walk
//! has reached it, and a callback finds each as the rules say.
//!
//! `dispatch` makes the calls between the steps. Each step reads the timer at the cursor afresh,
//! since a callback may have changed or removed it.

use super::firing::{Shot, Style};
use super::kernel::WIDTH;
use super::lane::{FRESH, Timer, TimerColumns};
use super::timers::{Running, Timers, Visit};
use super::{Context, TimerId};
use crate::limits::CCSCHED_MAX_CALLS_PER_TICK;
use crate::rules::{Cures, Firing};
use crate::spec::count_call;
use crate::store::{Block, LANES, Slot, lanes_after};
use crate::traps::Trap;

/// More calls of one timer in a tick than this are a burst.
pub const BURST: u32 = 10;

type TimerBlock = Block<TimerColumns>;

/// Why the steps that need only one block cannot go on.
pub enum Stop {
    /// The lanes that `seek` found have been visited.
    Passed,
    /// The cursor is at a cancelled script entry, for `remove_cancelled`.
    Cancelled,
}

pub struct TimerWalk {
    style: Style,
    /// Whether a timer may get several calls in a tick. A script entry never does.
    catches_up: bool,
    dt: f32,
    /// The lanes of the cursor's block that are to be visited next.
    lanes: u64,
    /// The latest call of the timer at the cursor, and how many it has had in this tick.
    shot: Shot,
    calls: u32,
    /// Whether that timer may be due for another.
    may_repeat: bool,
}

impl TimerWalk {
    pub fn new(timers: &Timers, cx: &Context) -> Self {
        let (firing, keeps_remainder) = (cx.rules.firing, cx.cures.contains(Cures::KEEP_REMAINDER));
        Self {
            style: Style { firing, keeps_remainder },
            catches_up: firing == Firing::CatchUp && !timers.are_scripts,
            dt: cx.dt,
            lanes: 0,
            shot: Shot::default(),
            calls: 0,
            may_repeat: false,
        }
    }

    /// Finds the next timers to visit, and returns their block.
    pub fn seek<'a>(&mut self, timers: &'a mut Timers) -> Option<&'a mut TimerBlock> {
        timers.running = None;
        let at = self.find(timers)?;
        timers.running = Some(Running::default());
        Some(&mut timers.lanes[at])
    }

    /// Leaves the cursor at the lane that it returns.
    fn find(&mut self, timers: &mut Timers) -> Option<Slot> {
        if self.may_repeat {
            self.lanes = 0;
            return timers.lanes.cursor();
        }
        if let Some(at) = next_in_stopped_group(timers) {
            self.lanes = 1 << at.lane();
            return Some(at);
        }
        timers.visit = Some(Visit::default());
        let (id, rest, near) = match timers.lanes.cursor() {
            Some(at) => {
                let rest = timers.lanes[at].runnable() & lanes_after(at.lane());
                (at.block(), rest, rest & !lanes_after(at.lane() | (WIDTH - 1)))
            }
            None => (timers.lanes.first_block()?, u64::MAX, 0),
        };
        let (id, lanes) = match near {
            0 => timers.vector.pass_quiet(&mut timers.lanes, (id, rest), self.dt)?,
            _ => (id, near),
        };
        self.lanes = lanes;
        let first = id.slot(lanes.trailing_zeros() as usize);
        timers.lanes.set_cursor(first);
        Some(first)
    }

    /// Visits the lanes that `seek` found until one is due, and begins its call. Returns the timer,
    /// and the `dt` for it.
    pub fn begin_call(&mut self, block: &mut TimerBlock) -> Result<(Timer, f32), Stop> {
        let lane = if std::mem::take(&mut self.may_repeat) && self.repeat(block) {
            block.cursor_lane()
        } else {
            self.visit_until_due(block)?
        };
        let timer = &mut block.columns.timers[lane];
        count_call(&mut timer.left);
        Ok((*timer, self.shot.dt))
    }

    fn visit_until_due(&mut self, block: &mut TimerBlock) -> Result<usize, Stop> {
        while self.lanes != 0 {
            let lane = self.lanes.trailing_zeros() as usize % LANES;
            self.lanes &= self.lanes - 1;
            block.cursor = lane as u8;
            let TimerColumns { elapsed, threshold, timers } = &mut block.columns;
            if elapsed[lane] == FRESH {
                (elapsed[lane], timers[lane].left) = (0.0, timers[lane].total);
                if timers[lane].total == 0 {
                    return Err(Stop::Cancelled);
                }
                continue;
            }
            elapsed[lane] += self.dt;
            if elapsed[lane] >= threshold[lane] {
                self.shot = self.style.shot(elapsed[lane], threshold[lane], timers[lane].waiting);
                self.calls = 1;
                return Ok(lane);
            }
        }
        Err(Stop::Passed)
    }

    /// Gives the timer at the cursor another call, if it is still due for one.
    fn repeat(&mut self, block: &TimerBlock) -> bool {
        let lane = block.cursor_lane();
        if block.id(lane).is_none() || block.is_marked(lane) {
            return false;
        }
        let (elapsed, threshold) = (block.columns.elapsed[lane], block.columns.threshold[lane]);
        self.calls = self.calls.saturating_add(1);
        if !self.shot.ends_delay {
            return self.shot.repeats(elapsed);
        }
        self.shot = self.style.shot(elapsed, threshold, block.columns.timers[lane].waiting);
        elapsed >= threshold
    }

    /// Ends a call that has changed nothing, unless that needs `end_call`. Returns whether it has.
    pub fn end_plain_call(&mut self, block: &mut TimerBlock) -> bool {
        let lane = block.cursor_lane();
        let is_plain = block.columns.timers[lane].left != 0 && self.calls < BURST;
        if is_plain {
            self.take_time(&mut block.columns, lane);
        }
        is_plain
    }

    fn take_time(&mut self, columns: &mut TimerColumns, lane: usize) {
        let (elapsed, shot) = (&mut columns.elapsed[lane], self.shot);
        *elapsed = self.style.elapsed_after(shot, *elapsed, columns.timers[lane].delay);
        self.may_repeat = self.catches_up && (shot.ends_delay || shot.repeats(*elapsed));
        if shot.ends_delay {
            columns.end_delay(lane, self.style.firing);
        }
    }

    /// The steps that follow a call, whether it returned or threw.
    pub fn end_call(&mut self, timers: &mut Timers, cx: &mut Context) {
        let Some((running, at)) = timers.running.take().zip(timers.lanes.cursor()) else { return };
        let (block, lane) = (&mut timers.lanes[at], at.lane());
        let Some(id) = block.id(lane) else { return end_call_of_removed(timers, cx, at) };
        if running.was_restarted || block.columns.timers[lane].left == 0 {
            return end_last_call(timers, cx, id, running);
        }
        self.take_time(&mut block.columns, lane);
        if !self.may_repeat || self.shot.ends_delay {
            return;
        }
        let elapsed = &mut block.columns.elapsed[lane];
        if self.calls >= CCSCHED_MAX_CALLS_PER_TICK && self.shot.is_futile(*elapsed) {
            (*elapsed, self.may_repeat) = (0.0, false);
            timers.warn(cx, id, Trap::Runaway);
        } else if self.calls == BURST {
            timers.warn(cx, id, Trap::Burst);
        }
    }
}

/// Moves the cursor on in a group that has been paused during its visit, which goes on all the same.
/// If the visit has been lost, it passes over the rest of the group.
fn next_in_stopped_group(timers: &mut Timers) -> Option<Slot> {
    let visit =
        timers.visit.filter(|visit| (visit.is_paused || visit.is_lost) && !visit.is_empty)?;
    loop {
        let next = timers.next_in_group(timers.lanes.cursor()?)?;
        timers.lanes.set_cursor(next);
        if !timers.lanes.is_marked(next) && !visit.is_lost {
            return Some(next);
        }
    }
}

/// Ends the call of a timer that is spent or has been restarted, or of a cancelled script entry.
fn end_last_call(timers: &mut Timers, cx: &mut Context, id: TimerId, running: Running) {
    if timers.are_scripts && !cx.registry.timers[id].is_live() {
        return;
    }
    if running.was_restarted {
        return timers.restart(cx, id);
    }
    if running.was_scheduled_again && !cx.counts_calls_early() {
        timers.warn(cx, id, Trap::LostRearm);
    }
    timers.remove(cx, id);
}

/// A spent timer unschedules its selector. This one has gone already, so that hits any successor.
fn end_call_of_removed(timers: &mut Timers, cx: &mut Context, at: Slot) {
    let (Timer { left, target, .. }, registry) = (*timers.timer(at), &mut cx.registry);
    let finishes = left == 0 && !cx.cures.contains(Cures::REARM);
    let selector =
        registry.outlived_timer().filter(|_| finishes).and_then(|id| registry.selector(id));
    let successor =
        selector.and_then(|selector| registry.timer_in(registry.find(target), selector));
    registry.end_call();
    if let Some(successor) = successor {
        timers.warn(cx, successor, Trap::LostRearm);
        timers.remove(cx, successor);
    }
}
