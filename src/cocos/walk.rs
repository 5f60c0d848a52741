//! A tick's walk over the groups of timers, or over the script entries.
//!
//! The vector code adds the tick's time to the *quiet* timers, which need nothing else. The walk visits
//! the others one at a time, as the engine does. No timer has this tick's time before the walk has
//! reached it, so a callback finds each as the rules say.
//!
//! `dispatch` makes the calls between the steps. Each step reads the timer at the cursor afresh,
//! since a callback may have changed or removed it. A *plain* call neither ends a delay nor is
//! its timer's last. While plain calls change nothing, the steps need only the block.

use super::firing::{Shot, Style};
use super::kernel::{Rest, Stretch};
use super::lane::{FRESH, Timer, TimerColumns, TimerRow};
use super::timers::{OwnChanges, Timers, Visit};
use super::{Context, TimerId};
use crate::hint::{rarely, seldom, usually};
use crate::host::Call;
use crate::limits::CCSCHED_MAX_CALLS_PER_TICK;
use crate::rules::{Cures, Firing};
use crate::store::{Block, BlockId, LANES, PageMut, Slot, lanes_after};
use crate::traps::Trap;

/// More calls of one timer in a tick than this are a burst.
pub const BURST: u32 = 10;

type TimerBlock = Block<TimerColumns>;

/// Why the steps that need only one block cannot go on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    /// The timer at the cursor is due, for `begin_call`.
    Due,
    /// It has been called, for `end_call`.
    Called,
    /// It is a cancelled script entry, for `Timers::remove_cancelled`.
    Cancelled,
}

pub struct TimerWalk {
    style: Style,
    /// Whether a timer may get several calls in a tick. A script entry never does.
    catches_up: bool,
    dt: f32,
    /// What the vector code last stopped at.
    found: Option<Stretch>,
    /// The latest call of the timer at the cursor, and how many it has had in this tick.
    shot: Shot,
    calls: u32,
    /// Whether `end_call` has found that it may be due for another.
    may_repeat: bool,
}

impl TimerWalk {
    /// `found` is what `Timers::pass_quiet` has stopped at.
    pub fn new(timers: &Timers, cx: &Context, found: Stretch) -> Self {
        let (firing, keeps_remainder) = (cx.rules.firing, cx.cures.contains(Cures::KEEP_REMAINDER));
        Self {
            found: Some(found),
            style: Style { firing, keeps_remainder },
            catches_up: firing == Firing::CatchUp && !timers.are_scripts,
            dt: cx.dt,
            shot: Shot::default(),
            calls: 0,
            may_repeat: false,
        }
    }

    /// Finds the next timers to visit, and returns their block and their lanes.
    #[inline(always)]
    pub fn seek<'a>(&mut self, timers: &'a mut Timers) -> Option<(PageMut<'a, TimerBlock>, u64)> {
        self.shot = Shot::default();
        if seldom(timers.visit.is_some_and(Visit::is_stopped))
            && let Some(at) = next_in_stopped_group(timers)
        {
            timers.running = Some(OwnChanges::default());
            return Some((timers.lanes.lend_walked()?, 1 << at.lane()));
        }
        timers.visit = Some(Visit::default());
        let (id, lanes) = match timers.lanes.walked_block() {
            None => self.found?,
            Some(id) => {
                let block = &mut timers.lanes[id];
                let (later, next) = (lanes_after(block.cursor_lane()), block.next());
                let rest = block.runnable() & later;
                let quiet = &mut block.columns.quiet;
                // A callback may have paused some.
                quiet.lanes &= rest | !later;
                match rest & !quiet.lanes {
                    0 => {
                        quiet.reached = LANES as u8;
                        self.pass_quiet(timers, next)?
                    }
                    lanes => (id, lanes),
                }
            }
        };
        timers.running = Some(OwnChanges::default());
        Some((timers.lanes.enter(id, lanes), lanes))
    }

    #[inline]
    fn pass_quiet(&mut self, timers: &mut Timers, next: Option<BlockId>) -> Option<Stretch> {
        let rest = Rest { owing: self.found.map(|(id, _)| id), next };
        self.found = timers.vector.pass_quiet(&mut timers.lanes, rest, self.dt);
        self.found
    }

    /// The timers that the walk has not reached do not get this tick's time.
    pub fn end(&mut self, timers: &mut Timers) {
        if self.found.is_some() {
            self.pass_quiet(timers, None);
        }
        (timers.visit, timers.running) = (None, None);
        timers.lanes.lift_cursor();
    }

    /// Moves the cursor on to a timer, and starts it or adds the time. Returns whether it is due.
    #[inline(always)] // It is part of the loop over timers.
    pub fn visit(&self, block: &mut TimerBlock, lane: usize) -> Result<bool, Stop> {
        (block.cursor, block.columns.quiet.reached) = (lane as u8, lane as u8);
        let TimerColumns { elapsed, threshold, timers, .. } = &mut block.columns;
        if seldom(elapsed[lane].to_bits() == FRESH.to_bits()) {
            (elapsed[lane], timers[lane].left) = (0.0, timers[lane].total);
            return if timers[lane].total == 0 { Err(Stop::Cancelled) } else { Ok(false) };
        }
        elapsed[lane] += self.dt;
        Ok(usually(elapsed[lane] >= threshold[lane]))
    }

    /// Begins the first call of a timer that is due, and returns its `dt`. The caller counts it.
    #[inline(always)] // It is part of the loop over timers.
    pub fn begin_first_call(&mut self, block: &TimerBlock, lane: usize, firing: Firing) -> f32 {
        let TimerColumns { elapsed, threshold, timers, .. } = &block.columns;
        let style = Style { firing, ..self.style };
        let shot = style.shot(elapsed[lane], threshold[lane], timers[lane].waiting);
        (self.shot.dt, self.calls) = (shot.dt, 1);
        // Otherwise the rest of it is as `seek` left it.
        if firing == Firing::Once || shot.ends_delay {
            self.shot = shot;
        }
        shot.dt
    }

    /// Ends a plain call that has changed nothing, unless that needs `end_call`. If the timer is due
    /// again, it begins that call.
    #[inline(always)] // It is part of the loop over timers.
    pub fn end_plain_call(
        &mut self,
        block: &mut TimerBlock,
        lane: usize,
        firing: Firing,
    ) -> Result<Option<(Call, f32)>, Stop> {
        let (TimerColumns { elapsed, timers, .. }, shot) = (&mut block.columns, self.shot);
        let after = Style { firing, ..self.style }.elapsed_after(shot, elapsed[lane]);
        if firing == Firing::Once || !shot.repeats(after) {
            elapsed[lane] = after;
            return Ok(None);
        }
        rarely();
        let may_go_on = self.catches_up && self.calls != BURST;
        let call =
            may_go_on.then(|| timers[lane].take_plain_call()).flatten().ok_or(Stop::Called)?;
        (elapsed[lane], self.calls) = (after, self.calls + 1);
        Ok(Some((call, shot.dt)))
    }

    pub fn take_may_repeat(&mut self) -> bool {
        std::mem::take(&mut self.may_repeat)
    }

    /// Whether the timer at the cursor, which may repeat, is still due now that the hooks have run.
    #[cold]
    pub fn is_due_again(&self, timers: &Timers) -> bool {
        let at = timers.lanes.cursor().expect("a walk is in progress");
        let TimerRow { elapsed, threshold, .. } = timers.lanes.row(at);
        let is_due =
            if self.shot.ends_delay { elapsed >= threshold } else { self.shot.repeats(elapsed) };
        is_due && timers.lanes.id(at).is_some() && !timers.lanes.is_marked(at)
    }

    /// Begins any call of the timer at the cursor, which is due. Returns it, and its `dt`.
    #[cold]
    pub fn begin_call(&mut self, timers: &mut Timers, is_first: bool) -> (Call, f32) {
        timers.running = Some(OwnChanges::default());
        let mut block = timers.lanes.lend_walked().expect("a walk is in progress");
        let lane = block.cursor_lane();
        let TimerColumns { elapsed, threshold, timers, .. } = &mut block.columns;
        if is_first || self.shot.ends_delay {
            self.shot = self.style.shot(elapsed[lane], threshold[lane], timers[lane].waiting);
        }
        self.calls = if is_first { 1 } else { self.calls.saturating_add(1) };
        (timers[lane].take_call(), self.shot.dt)
    }

    /// The steps that follow a call, whether it returned or threw.
    #[inline(always)]
    pub fn end_call(&mut self, timers: &mut Timers, cx: &mut Context) {
        let Some((running, walked)) = timers.running.take().zip(timers.lanes.walked_block()) else {
            return;
        };
        let block = &mut timers.lanes[walked];
        let lane = block.cursor_lane();
        let Some(id) = block.id(lane) else {
            return end_call_of_removed(timers, cx, walked.slot(lane));
        };
        if running.was_restarted || block.columns.timers[lane].left == 0 {
            return end_last_call(timers, cx, id, running);
        }
        if self.shot.ends_delay {
            self.may_repeat = self.catches_up;
            return block.columns.end_delay(lane, self.style.firing);
        }
        let elapsed = &mut block.columns.elapsed[lane];
        *elapsed = self.style.elapsed_after(self.shot, *elapsed);
        self.may_repeat = self.catches_up && self.shot.repeats(*elapsed);
        if !self.may_repeat {
            return;
        }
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
#[cold]
fn next_in_stopped_group(timers: &mut Timers) -> Option<Slot> {
    loop {
        let next = timers.next_in_group(timers.lanes.cursor()?)?;
        timers.lanes.set_cursor(next);
        timers.lanes[next].columns.disturb(next.lane());
        if !timers.lanes.is_marked(next) && !timers.visit?.is_lost {
            return Some(next);
        }
    }
}

/// Ends the call of a timer that is spent or has been restarted, or of a cancelled script entry.
#[inline(never)]
fn end_last_call(timers: &mut Timers, cx: &mut Context, id: TimerId, running: OwnChanges) {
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
#[inline(never)]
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
