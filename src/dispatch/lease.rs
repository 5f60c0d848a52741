//! Keeping a block of lanes in hand across callbacks, for as long as nothing is changed.
//!
//! Unsafe code: a lease holds a pointer into the state. That can only go bad if the state is lent
//! out for a change, on any thread, which sets a flag. A call gives the lease back only if the flag
//! is still clear, and no reference exists during the call. Questions keep a lease good.

#![allow(unsafe_code)]

use super::guard::{Guard, Inner};
use super::state::State;
use crate::error::rarely;
use crate::host::Call;
use crate::store::{Block, Columns, LANES, PageMut, lanes_from};
use crate::sync::Seat;
use crate::unwind::on_unwind;

pub struct Lease<'g, 'a, B> {
    guard: &'g mut Guard<'a>,
    /// Copies of what the guard has, which stay in registers across a call.
    seat: Option<&'a Seat>,
    inner: *const Inner,
    block: *mut B,
}

impl<'g, 'a, B> Lease<'g, 'a, B> {
    #[inline(always)]
    pub fn take<T>(
        guard: &'g mut Guard<'a>,
        find: impl FnOnce(&mut State) -> Option<(PageMut<'_, B>, T)>,
    ) -> Option<(Self, T)> {
        let (block, beside) = find(guard.state_mut())?;
        let block = block.into_pointer().as_ptr();
        guard.inner().has_changed = false;
        let (seat, inner) = (guard.seat(), guard.shared().gate.value());
        Some((Self { guard, seat, inner, block }, beside))
    }

    #[inline]
    pub fn block(&mut self) -> &mut B {
        // SAFETY: see the top of the file.
        unsafe { &mut *self.block }
    }

    /// Makes a call. Returns `None` if the state may have changed; the caller must then end the call
    /// and `settle`.
    ///
    /// # Safety
    /// It must be the call of the lane at the cursor.
    #[inline(always)]
    pub unsafe fn call(self, call: Call, dt: f32) -> Option<Self> {
        // SAFETY: the caller's promise, so the entry is scheduled and has its context.
        let run = move || unsafe { (call.function)(call.object, dt) };
        let Self { guard, seat, inner, block } = self;
        let Some(seat) = seat else {
            call_without_seat(guard, run);
            return None;
        };
        seat.leave();
        on_unwind(guard, |_| run(), Guard::enter_again_slowly);
        if !seat.try_enter() {
            guard.enter_again_slowly();
            return None;
        }
        // SAFETY: the guard is inside the gate again.
        if unsafe { (*inner).has_changed } {
            rarely();
            return None;
        }
        Some(Self { guard, seat: Some(seat), inner, block })
    }
}

#[cold]
fn call_without_seat(guard: &mut Guard, run: impl FnOnce()) {
    guard.outside(run);
}

/// Unrolls a loop: a call costs so little that the jump back would show.
macro_rules! eight_times {
    ($($body:tt)*) => {
        { $($body)* } { $($body)* } { $($body)* } { $($body)* }
        { $($body)* } { $($body)* } { $($body)* } { $($body)* }
    };
}

impl<C: Columns> Lease<'_, '_, Block<C>> {
    /// Makes the call that `read` finds in each of `lanes`, with the cursor at that lane. Returns
    /// `None` as `call` does.
    ///
    /// # Safety
    /// `read` must give the call of the lane that it is asked for.
    #[inline(always)] // A lease that is passed to a function stays in memory.
    pub unsafe fn call_each(
        mut self,
        mut lanes: u64,
        read: impl Fn(&mut C, usize) -> (Call, f32),
    ) -> Option<Self> {
        let call_lane = |mut lease: Self, lane: usize| {
            let block = lease.block();
            block.cursor = lane as u8;
            let (call, dt) = read(&mut block.columns, lane);
            // SAFETY: the caller's promise.
            unsafe { lease.call(call, dt) }
        };
        // Runs of eight lanes need no search for the next.
        let mut first = lanes.trailing_zeros() as usize;
        let has_run = |first: usize| first <= LANES - 8 && (lanes >> first) as u8 == u8::MAX;
        if self.seat.is_some() && has_run(first) {
            while has_run(first) {
                eight_times! {
                    self = call_lane(self, first)?;
                    first += 1;
                }
            }
            lanes &= lanes_from(first);
        }
        while lanes != 0 {
            self = call_lane(self, lanes.trailing_zeros() as usize % LANES)?;
            lanes &= lanes - 1;
        }
        Some(self)
    }
}
