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
    if turn.core().update_lanes(list).is_empty() {
        return Ok(());
    }
    turn.core().walked = list;
    match run(turn, list, Pos::START) {
        Halt::End => Ok(()),
        halt => go_on(turn, list, halt),
    }
}

#[inline(always)]
fn run(turn: &mut Turn, list: UpdateList, from: Pos) -> Halt {
    #[inline(never)]
    fn on_many_clocks(turn: &mut Turn, from: Pos) -> Halt {
        turn.run(ManyClocks([0.0; LANES]), from)
    }
    if list == UpdateList::Frame && turn.core().native.clocks.len() > 1 {
        return on_many_clocks(turn, from);
    }
    match dt_of(turn.core(), list, list.clock()) {
        Some(dt) => turn.run(OneClock(list, dt), from),
        None => Halt::End,
    }
}

/// Finishes a walk whose first run has stopped short. It is apart so that a small scene's tick does
/// not pay for its set-up.
#[inline(never)]
fn go_on(turn: &mut Turn, list: UpdateList, mut halt: Halt) -> Result<(), Gone> {
    loop {
        match halt {
            Halt::End => return Ok(()),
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
        let Some(from) = core.place_of(list, stop) else { return Ok(()) };
        halt = run(turn, list, from);
    }
}
