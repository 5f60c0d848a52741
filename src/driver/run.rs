//! The fast run: calling one lane after another while no callback touches the scheduler.
//!
//! Unsafe code: the run keeps a pointer to a block across callbacks. A block moves or changes only
//! in a turn, and every turn that a callback begins resets `lane`; the run checks that after each
//! call, before it uses the pointer again. It holds no reference during a call.

#![allow(unsafe_code)]

use super::turn::{NO_LANE, Turn};
use super::unwind::on_unwind;
use crate::host::Call;
use crate::state::Core;
use crate::store::{LANES, Pos};

pub enum Step {
    Call(Call, f32),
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

    fn before(&mut self, block: &mut Self::Block, lane: usize) -> Step;

    /// Follows an undisturbed call, and may ask for another, with this `dt`.
    #[inline(always)]
    fn after(&mut self, _block: &mut Self::Block, _lane: usize, _dt: f32) -> bool {
        false
    }

    /// Puts the core in the state that a slow walk would have during the call of this lane.
    fn catch_up(core: &mut Core, at: Pos);
}

impl Turn {
    #[inline(always)]
    pub fn run<R: Run>(&mut self, mut run: R, mut from: Pos) -> Halt {
        self.shared().guarded.catch_up.set(R::catch_up);
        let observed = self.core().diagnostics.is_observing();
        while let Some((number, mask, block)) = run.seek(self.core(), from) {
            if observed {
                return Halt::Slow(Pos::new(number, mask.trailing_zeros() as usize));
            }
            let block = std::ptr::from_mut(block);
            let halt = on_unwind(
                self,
                |turn| turn.run_block(&mut run, number, mask, block),
                Self::catch_up,
            );
            if let Some(halt) = halt {
                self.catch_up();
                return halt;
            }
            from = Pos::new(number + 1, 0);
        }
        Halt::End
    }

    #[inline(always)]
    fn run_block<R: Run>(
        &mut self,
        run: &mut R,
        number: usize,
        mut mask: u64,
        block: *mut R::Block,
    ) -> Option<Halt> {
        let shared = std::ptr::from_ref(self.shared());
        self.host(|| {
            // SAFETY: the turn keeps the scheduler alive, and this is a shared reference.
            let shared = unsafe { &*shared };
            let current = &shared.guarded.lane;
            while mask != 0 {
                let lane = mask.trailing_zeros() as usize % LANES;
                let at = Pos::new(number, lane);
                mask &= mask - 1;
                // SAFETY: no turn has begun since `seek`; the reference ends before the call.
                let (call, dt) = match run.before(unsafe { &mut *block }, lane) {
                    Step::Call(call, dt) => (call, dt),
                    Step::Skip => continue,
                    Step::Slow => {
                        current.set(NO_LANE);
                        return Some(Halt::Slow(at));
                    }
                };
                current.set(at.0);
                loop {
                    // SAFETY: the host gave the two together, and the entry is scheduled.
                    unsafe { (call.function)(call.object, dt) };
                    if current.get() == NO_LANE || shared.requests.are_pending() {
                        return Some(Halt::Called);
                    }
                    // SAFETY: the callback began no turn.
                    if !run.after(unsafe { &mut *block }, lane, dt) {
                        break;
                    }
                }
            }
            current.set(NO_LANE);
            None
        })
    }
}
