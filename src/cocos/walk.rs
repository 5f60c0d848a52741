//! A tick in the cocos profiles, up to its posts.
//!
//! Timers are advanced a block at a time, ahead of the walk. When a callback calls back in, or a
//! timer needs the slow steps, the lanes that the walk has not reached get their old times back.

use super::List;
use super::firing::Stage;
use super::kernel::Found;
use super::lane::TimerColumns;
use super::visit::Onward;
use crate::diagnostics::call_entry;
use crate::driver::{self, Gone, Halt, Run, Step, Turn};
use crate::state::{Core, Running, UpdateList};
use crate::store::{Block, LANES, Pos};
use crate::update_run::call_updates;

/// A fast run lets a 3.x timer catch up on this many periods, if it has more calls left.
const FAST_PERIODS: u32 = 6;

/// 3.x: the period of a due timer. Its threshold is either that, positive and at most the elapsed
/// time, or minus infinity, if the period is the elapsed time. So it has the lesser bits.
#[inline(always)]
fn period(threshold: f32, elapsed: f32) -> f32 {
    f32::from_bits(threshold.to_bits().min(elapsed.to_bits()))
}

/// The run over due timers, for 2.x or 3.x, and for groups or script entries. A timer that makes
/// one plain call is left as after it before the call begins, and `catch_up` takes that back.
struct Due<const COCOS2: bool, const SCRIPTS: bool>;

impl<const COCOS2: bool, const SCRIPTS: bool> Due<COCOS2, SCRIPTS> {
    const LIST: List = if SCRIPTS { List::Scripts } else { List::Groups };

    /// Whether a timer with this much left after a period is called again in this tick.
    #[inline(always)]
    fn catches_up(rest: f32, threshold: f32) -> bool {
        !COCOS2 && !SCRIPTS && rest >= threshold.abs()
    }
}

impl<const COCOS2: bool, const SCRIPTS: bool> Run for Due<COCOS2, SCRIPTS> {
    type Block = Block<TimerColumns>;

    #[inline(always)]
    fn seek<'a>(
        &mut self,
        core: &'a mut Core,
        from: Pos,
    ) -> Option<driver::Found<'a, Self::Block>> {
        let found = core.cocos.advance(Self::LIST, from)?;
        let number = from.block() + found.block;
        let block = core.cocos.list(Self::LIST).block_mut(Pos::new(number, 0));
        // New timers start at once, ahead of the walk; `take_back` undoes that too.
        let (mut rest, mut started) = (found.fresh & !if SCRIPTS { block.marked } else { 0 }, 0);
        while rest != 0 {
            let (columns, lane) = (&mut block.columns, rest.trailing_zeros() as usize % LANES);
            if columns.left[lane] == columns.rest[lane].total {
                (columns.elapsed[lane], started) = (0.0, started | 1 << lane);
            }
            rest &= rest - 1;
        }
        let lanes = found.lanes & !started;
        Some(driver::Found { number, lanes, slow: lanes & (found.fresh | block.marked), block })
    }

    #[inline(always)]
    fn step(&self, block: &mut Self::Block, lane: usize) -> Step {
        let columns = &mut block.columns;
        let (left, elapsed, threshold) =
            (columns.left[lane], columns.elapsed[lane], columns.threshold[lane]);
        if left <= 1 {
            return Step::Slow;
        }
        // The general steps below give the same for an interval of 0, but more slowly.
        if !COCOS2 && threshold.to_bits() == f32::NEG_INFINITY.to_bits() && elapsed < f32::INFINITY
        {
            (columns.elapsed[lane], columns.left[lane]) = (0.0, left - 1);
            return Step::Call(columns.calls[lane], elapsed);
        }
        let dt = if COCOS2 { elapsed } else { period(threshold, elapsed) };
        let rest = if COCOS2 { 0.0 } else { elapsed - dt };
        if Self::catches_up(rest, threshold) {
            if left <= FAST_PERIODS + 1 || elapsed > threshold * FAST_PERIODS as f32 {
                return Step::Slow;
            }
            columns.left[lane] = left - 1;
            return Step::Calls(columns.calls[lane], dt);
        }
        (columns.elapsed[lane], columns.left[lane]) = (rest, left - 1);
        Step::Call(columns.calls[lane], dt)
    }

    #[inline(always)]
    fn again(&self, block: &mut Self::Block, lane: usize) -> bool {
        let columns = &mut block.columns;
        columns.elapsed[lane] -= columns.threshold[lane];
        let again = Self::catches_up(columns.elapsed[lane], columns.threshold[lane]);
        columns.left[lane] -= u32::from(again);
        again
    }

    fn catch_up(core: &mut Core, at: Pos) {
        let (cocos, lane) = (&mut core.cocos, at.lane());
        cocos.take_back(Self::LIST, at.block(), lane + 1);
        let advanced = cocos.before[lane] + cocos.dt;
        let columns = &mut cocos.list(Self::LIST).block_mut(at).columns;
        let threshold = columns.threshold[lane];
        if !Self::catches_up(advanced - period(threshold, advanced), threshold) {
            columns.elapsed[lane] = advanced;
        }
        // 2.x counts a call only when it has returned.
        columns.left[lane] += u32::from(COCOS2);
        let stage = if COCOS2 { Stage::Single } else { Stage::Period(period(threshold, advanced)) };
        let id = core.enter_visit(Self::LIST, at);
        core.begin_firing(id, stage, 1);
        core.running = Running::Entry(id);
    }
}

impl super::Cocos {
    /// Advances the lanes from `from` on, up to the end of the first block with lanes to visit.
    #[inline(always)]
    fn advance(&mut self, list: List, from: Pos) -> Option<Found> {
        let shelves = &mut self.lanes[list as usize].stretch(from.block());
        let passed = from.lane();
        if passed == 0 {
            return self.vector.advance(shelves, self.dt, &mut self.before);
        }
        // The lanes already passed sit this out as NaN.
        let elapsed = &mut shelves.get_mut(0)?.columns.elapsed;
        let kept = *elapsed;
        elapsed[..passed].fill(f32::NAN);
        let found = self.vector.advance(shelves, self.dt, &mut self.before);
        shelves.get_mut(0)?.columns.elapsed[..passed].copy_from_slice(&kept[..passed]);
        found
    }

    /// Gives the lanes of a block, from `first` on, the times that they had before `advance`.
    fn take_back(&mut self, list: List, block: usize, first: usize) {
        let columns = &mut self.lanes[list as usize].block_mut(Pos::new(block, 0)).columns;
        columns.elapsed[first..].copy_from_slice(&self.before[first..]);
    }
}

#[inline]
pub fn walk(turn: &mut Turn) -> Result<(), Gone> {
    call_updates(turn, UpdateList::Frame)?;
    if turn.core().diagnostics.switches.traps {
        crate::diagnostics::warn_of_stalled_timers(turn)?;
    }
    for list in [List::Groups, List::Scripts] {
        if !turn.core().cocos.list(list).is_empty() {
            walk_timers(turn, list)?;
        }
    }
    if let Some(first) = turn.core().updates.first_marked() {
        super::clear::remove_cancelled(turn, first)?;
    }
    turn.alive()
}

#[inline(always)]
fn run(turn: &mut Turn, list: List, from: Pos) -> Halt {
    match (turn.core().is_cocos2(), list) {
        (true, List::Groups) => turn.run(Due::<true, false>, from),
        (true, List::Scripts) => turn.run(Due::<true, true>, from),
        (false, List::Groups) => turn.run(Due::<false, false>, from),
        (false, List::Scripts) => turn.run(Due::<false, true>, from),
    }
}

#[inline(never)]
fn walk_timers(turn: &mut Turn, list: List) -> Result<(), Gone> {
    let mut from = Some(Pos::START);
    while let Some(start) = from {
        match run(turn, list, start) {
            Halt::End => break,
            Halt::Called => turn.core().after_call(),
            Halt::Slow(at) => {
                let core = turn.core();
                core.cocos.take_back(list, at.block(), at.lane());
                let id = core.enter_visit(list, at);
                core.visit_timer(id);
            }
        }
        from = finish_visit(turn, list)?;
    }
    Ok(())
}

/// Takes slow steps until a fast run can take over, and returns where it does.
#[inline(never)]
fn finish_visit(turn: &mut Turn, list: List) -> Result<Option<Pos>, Gone> {
    loop {
        turn.settle();
        turn.alive()?;
        if let Some((id, call, dt)) = turn.core().next_call() {
            let about = turn.core().describe_if_observed(id);
            call_entry(turn, about.as_ref(), call, dt);
            turn.core().after_call();
            continue;
        }
        if turn.core().chores.pending {
            continue;
        }
        match turn.core().onward() {
            Onward::Lanes(at) => return Ok(Some(at)),
            Onward::Parked(id) => turn.core().visit_timer(id),
            Onward::Leave => break,
        }
    }
    let later = turn.core().leave_visit();
    turn.settle();
    turn.alive()?;
    Ok(later.and_then(|(key, near)| turn.core().cocos.list(list).resume(key, near)))
}
