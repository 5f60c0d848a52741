//! A tick in the cocos profiles, up to its posts.
//!
//! Timers are advanced a block at a time, ahead of the walk. When a callback calls back in, or a
//! timer needs the slow steps, the lanes that the walk has not reached get their old times back.

use super::List;
use super::firing::Stage;
use super::timers::{FRESH, TimerColumns};
use super::visit::Onward;
use crate::diagnostics::call_entry;
use crate::driver::{Gone, Halt, Run, Step, Turn};
use crate::state::{Core, Running, UpdateList, count_call};
use crate::store::{Block, Pos, lanes_from};
use crate::update_run::call_updates;

/// A fast run lets a 3.x timer catch up on this many periods, if it has more calls left.
const FAST_PERIODS: u32 = 6;

/// The run over due timers, for 2.x or 3.x, and for groups or script entries.
struct Due<const COCOS2: bool, const SCRIPTS: bool> {
    /// The lanes of the block in hand that had not started.
    before: [f32; crate::store::LANES],
}

#[inline(always)]
fn period(columns: &TimerColumns, lane: usize) -> f32 {
    if columns.threshold[lane] > 0.0 { columns.threshold[lane] } else { columns.elapsed[lane] }
}

impl<const COCOS2: bool, const SCRIPTS: bool> Due<COCOS2, SCRIPTS> {
    const LIST: List = if SCRIPTS { List::Scripts } else { List::Groups };
}

impl<const COCOS2: bool, const SCRIPTS: bool> Run for Due<COCOS2, SCRIPTS> {
    type Block = Block<TimerColumns>;

    #[inline(always)]
    fn seek<'a>(
        &mut self,
        core: &'a mut Core,
        from: Pos,
    ) -> Option<(usize, u64, &'a mut Self::Block)> {
        let (number, mask) = core.cocos.advance(Self::LIST, from)?;
        self.before = core.cocos.before;
        Some((number, mask, core.cocos.list(Self::LIST).block_mut(Pos::new(number, 0))))
    }

    #[inline(always)]
    fn before(&mut self, block: &mut Self::Block, lane: usize) -> Step {
        let marked = block.is_marked(lane);
        let columns = &mut block.columns;
        let count = &mut columns.counts[lane];
        if self.before[lane] == FRESH && !(SCRIPTS && marked) {
            (columns.elapsed[lane], count.left) = (0.0, count.total);
            return Step::Skip;
        }
        let (left, elapsed) = (count.left, columns.elapsed[lane]);
        if marked || left <= 1 {
            return Step::Slow;
        }
        if COCOS2 {
            return Step::Call(columns.calls[lane], elapsed);
        }
        let period = period(columns, lane);
        let rest = elapsed - period;
        let catches_up = !SCRIPTS && rest > 0.0 && rest >= period;
        if catches_up && (left <= FAST_PERIODS + 1 || elapsed > period * FAST_PERIODS as f32) {
            return Step::Slow;
        }
        count_call(&mut columns.counts[lane].left);
        Step::Call(columns.calls[lane], period)
    }

    #[inline(always)]
    fn after(&mut self, block: &mut Self::Block, lane: usize, dt: f32) -> bool {
        let columns = &mut block.columns;
        let elapsed = if COCOS2 { 0.0 } else { columns.elapsed[lane] - dt };
        columns.elapsed[lane] = elapsed;
        let again = !COCOS2 && !SCRIPTS && elapsed > 0.0 && elapsed >= dt;
        if COCOS2 || again {
            count_call(&mut columns.counts[lane].left);
        }
        again
    }

    fn catch_up(core: &mut Core, at: Pos) {
        core.cocos.take_back(Self::LIST, at.block(), at.lane() + 1);
        let columns = &core.cocos.list(Self::LIST).block(at).columns;
        let stage = if COCOS2 { Stage::Single } else { Stage::Period(period(columns, at.lane())) };
        let id = core.enter_visit(Self::LIST, at);
        core.begin_firing(id, stage, 1);
        core.running = Running::Entry(id);
    }
}

impl super::Cocos {
    /// Advances the lanes from `from` on, up to the end of the first block with lanes to visit.
    #[inline]
    fn advance(&mut self, list: List, from: Pos) -> Option<(usize, u64)> {
        let shelves = self.lanes[list as usize].shelves().get_mut(from.block()..)?;
        let passed = from.lane();
        let (offset, mask) = if passed == 0 {
            self.vector.advance(shelves, self.dt, &mut self.before)?
        } else {
            // The lanes already passed sit this out as NaN.
            let elapsed = &mut shelves[0].block.columns.elapsed;
            let kept = *elapsed;
            elapsed[..passed].fill(f32::NAN);
            let found = self.vector.advance(shelves, self.dt, &mut self.before);
            shelves[0].block.columns.elapsed[..passed].copy_from_slice(&kept[..passed]);
            found?
        };
        debug_assert!(offset > 0 || mask & !lanes_from(passed) == 0);
        Some((from.block() + offset, mask))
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
        super::clear::remove_cancelled(turn, first);
    }
    turn.alive()
}

#[inline(always)]
fn run(turn: &mut Turn, list: List, from: Pos) -> Halt {
    let before = [0.0; crate::store::LANES];
    match (turn.core().is_cocos2(), list) {
        (true, List::Groups) => turn.run(Due::<true, false> { before }, from),
        (true, List::Scripts) => turn.run(Due::<true, true> { before }, from),
        (false, List::Groups) => turn.run(Due::<false, false> { before }, from),
        (false, List::Scripts) => turn.run(Due::<false, true> { before }, from),
    }
}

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
    Ok(later.and_then(|key| turn.core().cocos.list(list).first_with(key)))
}
