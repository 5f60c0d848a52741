//! Calling the updates, in every profile.

use crate::diagnostics::call_entry;
use crate::driver::{self, Gone, Halt, Run, Step, Turn};
use crate::state::{Core, Stop, UpdateColumns, UpdateList};
use crate::store::{Block, LANES, Pos};

type Found<'a> = Option<driver::Found<'a, Block<UpdateColumns>>>;

/// Every update gets the same `dt`.
struct OneClock(UpdateList, f32);

impl Run for OneClock {
    type Block = Block<UpdateColumns>;
    const DENSE: bool = true;

    #[inline(always)]
    fn seek<'a>(&mut self, core: &'a mut Core, from: Pos) -> Found<'a> {
        core.update_lanes(self.0).seek(from, |block| block.runnable()).map(Into::into)
    }

    #[inline(always)]
    fn step(&self, block: &mut Self::Block, lane: usize) -> Step {
        Step::Call(block.columns.calls[lane], self.1)
    }

    fn catch_up(core: &mut Core, at: Pos) {
        core.begin_update(at);
    }
}

/// Each update gets its own clock's `dt`, worked out a block at a time.
struct ManyClocks([f32; LANES]);

impl Run for ManyClocks {
    type Block = Block<UpdateColumns>;

    #[inline]
    fn seek<'a>(&mut self, core: &'a mut Core, from: Pos) -> Found<'a> {
        let clocks = &core.native.clocks;
        core.updates
            .seek(from, |block| {
                let (mut mask, mut rest) = (block.runnable(), block.runnable());
                while rest != 0 {
                    let lane = rest.trailing_zeros() as usize % LANES;
                    let clock = &clocks[block.columns.clocks[lane]];
                    self.0[lane] = clock.dt;
                    mask ^= u64::from(!clock.active) << lane;
                    rest &= rest - 1;
                }
                mask
            })
            .map(Into::into)
    }

    #[inline(always)]
    fn step(&self, block: &mut Self::Block, lane: usize) -> Step {
        Step::Call(block.columns.calls[lane], self.0[lane])
    }

    fn catch_up(core: &mut Core, at: Pos) {
        core.begin_update(at);
    }
}

/// The `dt` of an update in `list` on this clock, unless the clock is not running.
#[inline]
fn dt_of(core: &Core, list: UpdateList, clock: u16) -> Option<f32> {
    if !core.is_native() {
        return Some(core.cocos.dt);
    }
    let clock = &core.native.clocks[clock];
    clock.active.then_some(if list == UpdateList::Frame { clock.dt } else { clock.step_dt })
}

#[inline(always)]
pub fn call_updates(turn: &mut Turn, list: UpdateList) -> Result<(), Gone> {
    if turn.core().update_lanes(list).is_empty() { Ok(()) } else { walk(turn, list) }
}

#[inline(never)]
fn walk(turn: &mut Turn, list: UpdateList) -> Result<(), Gone> {
    turn.core().walked = list;
    let mut from = Some(Pos::START);
    while let Some(start) = from {
        let core = turn.core();
        let halt = match list {
            UpdateList::Frame if core.native.clocks.len() > 1 => {
                turn.run(ManyClocks([0.0; LANES]), start)
            }
            _ => match dt_of(core, list, list.clock()) {
                Some(dt) => turn.run(OneClock(list, dt), start),
                None => break,
            },
        };
        match halt {
            Halt::End => break,
            Halt::Called => {}
            Halt::Slow(at) => {
                let core = turn.core();
                core.begin_update(at);
                let lanes = core.update_lanes(list);
                let (id, (call, clock)) = (lanes.id(at), lanes.row(at));
                let dt =
                    dt_of(core, list, clock).expect("the run stops only at what it would call");
                let about = core.describe_if_observed(id);
                call_entry(turn, about.as_ref(), call, dt);
            }
        }
        turn.core().end_call();
        turn.settle();
        turn.alive()?;
        let core = turn.core();
        let stop = std::mem::replace(&mut core.stop, Stop::End);
        from = core.place_of(list, stop);
    }
    Ok(())
}
