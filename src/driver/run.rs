//! The fast run: calling one lane after another while no callback touches the scheduler.
//!
//! Unsafe code: the run keeps a pointer to a block across callbacks. A block moves or changes only
//! in a turn, and every turn that a callback begins resets `lanes`; the run checks that after each
//! call, before it uses the pointer again. It holds no reference during a call.

#![allow(unsafe_code)]

use super::scheduler::Shared;
use super::turn::Turn;
use super::unwind::on_unwind;
use crate::host::Call;
use crate::state::Core;
use crate::store::{LANES, Pos};

const UNROLL: usize = 4;

pub enum Step {
    Call(Call, f32),
    /// A call after which `again` decides whether the same one follows.
    Calls(Call, f32),
    Skip,
    /// The lane needs more than a plain call.
    Slow,
}

pub enum Halt {
    /// There are no more lanes.
    End,
    /// This lane is next, and has not been dealt with.
    Slow(Pos),
    /// A call has returned and something may have changed. `catch_up` has been told which.
    Called,
}

/// One kind of walk.
pub trait Run {
    type Block;

    /// The first block from `from` on with lanes to deal with: its number, those lanes, itself.
    fn seek<'a>(
        &mut self,
        core: &'a mut Core,
        from: Pos,
    ) -> Option<(usize, u64, &'a mut Self::Block)>;

    fn step(&self, block: &mut Self::Block, lane: usize) -> Step;

    fn again(&self, _block: &mut Self::Block, _lane: usize) -> bool {
        false
    }

    /// Puts the core in the state that a slow walk would have during the call of this lane.
    fn catch_up(core: &mut Core, at: Pos);
}

/// Deals with the lowest lane of `mask`, which must not be 0.
///
/// # Safety
/// No turn may have begun since `seek` gave `block`.
#[inline(always)]
unsafe fn run_lane<R: Run>(
    shared: &Shared,
    run: &R,
    mask: u64,
    block: *mut R::Block,
) -> Result<(), Halt> {
    let (lanes, lane) = (&shared.guarded.lanes, mask.trailing_zeros() as usize % LANES);
    let call = |call: Call, dt| {
        lanes.set(mask);
        // SAFETY: the host gave the two together, and the entry is scheduled.
        unsafe { (call.function)(call.object, dt) };
        if lanes.get() == 0 || shared.requests.are_pending() { Err(Halt::Called) } else { Ok(()) }
    };
    // SAFETY: the caller's promise. The reference ends before the call.
    match run.step(unsafe { &mut *block }, lane) {
        Step::Call(callback, dt) => call(callback, dt),
        Step::Calls(callback, dt) => loop {
            call(callback, dt)?;
            // SAFETY: the callback began no turn.
            if !run.again(unsafe { &mut *block }, lane) {
                return Ok(());
            }
        },
        Step::Skip => Ok(()),
        Step::Slow => {
            lanes.set(0);
            Err(Halt::Slow(Pos::new(shared.guarded.block.get(), lane)))
        }
    }
}

impl Turn {
    #[inline(always)]
    pub fn run<R: Run>(&mut self, mut run: R, from: Pos) -> Halt {
        self.shared().guarded.catch_up.set(R::catch_up);
        let halt = on_unwind(self, |turn| turn.run_blocks(&mut run, from), Self::catch_up);
        self.catch_up();
        halt.err().unwrap_or(Halt::End)
    }

    #[inline(always)]
    fn run_blocks<R: Run>(&mut self, run: &mut R, mut from: Pos) -> Result<(), Halt> {
        // SAFETY: the turn keeps the scheduler alive, and this is a shared reference.
        let shared = unsafe { self.scheduler().as_ptr().as_ref() };
        let observed = self.core().diagnostics.is_observing();
        while let Some((number, mut mask, block)) = run.seek(self.core(), from) {
            if observed {
                return Err(Halt::Slow(Pos::new(number, mask.trailing_zeros() as usize)));
            }
            let block = std::ptr::from_mut(block);
            shared.guarded.block.set(number);
            self.host(|| {
                // Unrolled: a call costs so little that the jump back would show.
                'lanes: loop {
                    for _ in 0..UNROLL {
                        if mask == 0 {
                            break 'lanes;
                        }
                        // SAFETY: an error has been returned if any callback began a turn.
                        unsafe { run_lane(shared, run, mask, block) }?;
                        mask &= mask - 1;
                    }
                }
                shared.guarded.lanes.set(0);
                Ok(())
            })?;
            from = Pos::new(number + 1, 0);
        }
        Ok(())
    }
}
