//! The fast run: calling one lane after another while no callback touches the scheduler.
//!
//! Unsafe code: the run keeps a pointer to a block across callbacks. A block moves or changes only
//! in a turn, and every turn that a callback begins raises the attention flag. The run checks that
//! after each call, before it uses the pointer again, and holds no reference during a call.

#![allow(unsafe_code)]

use super::scheduler::Shared;
use super::turn::Turn;
use super::unwind::on_unwind;
use crate::host::Call;
use crate::state::Core;
use crate::store::{LANES, Pos};

pub enum Step {
    Call(Call, f32),
    /// A call after which `again` decides whether the same one follows.
    Calls(Call, f32),
    /// The lane needs more than that.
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

/// A block with lanes to deal with.
pub struct Found<'a, B> {
    pub number: usize,
    pub lanes: u64,
    /// Those of the lanes that need slow steps.
    pub slow: u64,
    pub block: &'a mut B,
}

impl<'a, B> From<(usize, u64, &'a mut B)> for Found<'a, B> {
    #[inline(always)]
    fn from((number, lanes, block): (usize, u64, &'a mut B)) -> Self {
        Self { number, lanes, slow: 0, block }
    }
}

/// One kind of walk.
pub trait Run {
    type Block;
    /// Whether full blocks get a loop of their own: worth its size only where a step is trivial.
    const DENSE: bool = false;

    /// The first block from `from` on with lanes to deal with.
    fn seek<'a>(&mut self, core: &'a mut Core, from: Pos) -> Option<Found<'a, Self::Block>>;

    fn step(&self, block: &mut Self::Block, lane: usize) -> Step;

    fn again(&self, _block: &mut Self::Block, _lane: usize) -> bool {
        false
    }

    /// Puts the core in the state that a slow walk would have during the call of this lane.
    fn catch_up(core: &mut Core, at: Pos);
}

/// Unrolls a loop: a call costs so little that the jump back would show.
macro_rules! eight_times {
    ($($body:tt)*) => {
        { $($body)* } { $($body)* } { $($body)* } { $($body)* }
        { $($body)* } { $($body)* } { $($body)* } { $($body)* }
    };
}

/// Deals with `lanes`, or stops: at a slow lane, which it gives, or after a call that needs
/// attention. It is a function of its own so that its few values stay in registers.
///
/// # Safety
/// No turn may have begun since `seek` gave `block`.
#[inline(never)]
unsafe fn run_lanes<R: Run>(
    shared: &Shared,
    run: &R,
    mut lanes: u64,
    block: *mut R::Block,
) -> Result<(), Option<usize>> {
    let current = &shared.guarded.lanes;
    macro_rules! call {
        ($call:expr, $dt:expr) => {
            current.set(lanes);
            // SAFETY: the host gave the two together, and the entry is scheduled.
            unsafe { ($call.function)($call.object, $dt) };
            if shared.requests.needs_attention() {
                return Err(None);
            }
        };
    }
    macro_rules! lane {
        ($lane:expr) => {
            // SAFETY: no callback has begun a turn. The reference ends before the call.
            match run.step(unsafe { &mut *block }, $lane) {
                Step::Call(callback, dt) => {
                    call!(callback, dt);
                }
                Step::Calls(callback, dt) => loop {
                    call!(callback, dt);
                    // SAFETY: as above.
                    if !run.again(unsafe { &mut *block }, $lane) {
                        break;
                    }
                },
                Step::Slow => return Err(Some($lane)),
            }
        };
    }
    if R::DENSE && lanes == u64::MAX {
        for first in (0..LANES / 8).map(|eighth| eighth * 8) {
            let mut lane = first;
            eight_times! {
                lane!(lane);
                (lane, lanes) = (lane + 1, lanes << 1);
            }
            debug_assert_eq!(lane, first + 8);
        }
        return Ok(());
    }
    loop {
        eight_times! {
            if lanes == 0 {
                return Ok(());
            }
            let lane = lanes.trailing_zeros() as usize % LANES;
            lane!(lane);
            lanes &= lanes - 1;
        }
    }
}

impl Turn {
    #[inline(always)]
    pub fn run<R: Run>(&mut self, mut run: R, from: Pos) -> Halt {
        self.shared().guarded.catch_up.set(R::catch_up);
        let halt = on_unwind(self, |turn| turn.run_blocks(&mut run, from), Self::catch_up);
        match halt {
            Halt::Called => self.catch_up(),
            _ => self.shared().guarded.lanes.set(0),
        }
        halt
    }

    #[inline(always)]
    fn run_blocks<R: Run>(&mut self, run: &mut R, mut from: Pos) -> Halt {
        // SAFETY: the turn keeps the scheduler alive, and this is a shared reference.
        let shared = unsafe { self.scheduler().as_ptr().as_ref() };
        shared.requests.reset_attention();
        let observed = self.core().diagnostics.is_observing();
        while let Some(Found { number, lanes, slow, block }) = run.seek(self.core(), from) {
            let (block, slow) = (std::ptr::from_mut(block), if observed { lanes } else { slow });
            let halt_at = |lane| Halt::Slow(Pos::new(number, lane));
            let fast = lanes & !slow & slow.wrapping_sub(1);
            shared.guarded.block.set(number);
            // SAFETY: no turn has begun since `seek`.
            let call_them = || unsafe { run_lanes(shared, run, fast, block) };
            if fast != 0
                && let Err(halt) = self.host(call_them)
            {
                return halt.map_or(Halt::Called, halt_at);
            }
            if slow != 0 {
                return halt_at(slow.trailing_zeros() as usize);
            }
            from = Pos::new(number + 1, 0);
        }
        Halt::End
    }
}
