//! Keeping a block of lanes in hand across callbacks, for as long as nothing is changed.
//!
//! Unsafe code: a lease holds a pointer into the state. That can only go bad if the state is lent
//! out for a change, on any thread, which sets a flag. A call gives the lease back only if the flag
//! is still clear, and no reference exists during the call. Questions keep a lease good.

#![allow(unsafe_code)]

use super::guard::Guard;
use super::inner::Inner;
use super::state::State;
use crate::hint::{rarely, seldom};
use crate::host::Call;
use crate::store::{Block, Columns, PageMut, lanes_in};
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
        if seldom(unsafe { (*inner).has_changed }) {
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
#[rustfmt::skip]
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
    #[inline(always)]
    pub unsafe fn call_each(
        self,
        lanes: u64,
        read: impl Fn(&mut C, usize) -> (Call, f32),
    ) -> Option<Self> {
        let Self { guard, seat, inner, block } = self;
        // SAFETY: the caller's promise.
        let is_kept = unsafe { call_lanes(guard, seat, inner, block, lanes, read) }.is_some();
        is_kept.then_some(Self { guard, seat, inner, block })
    }
}

/// The loop of `call_each`. It is a function of its own, and gets the lease in pieces, so that its
/// values stay in registers.
#[inline(never)]
unsafe fn call_lanes<'a, C: Columns>(
    guard: &mut Guard<'a>,
    seat: Option<&'a Seat>,
    inner: *const Inner,
    block: *mut Block<C>,
    lanes: u64,
    read: impl Fn(&mut C, usize) -> (Call, f32),
) -> Option<()> {
    let mut lease = Lease { guard, seat, inner, block };
    let mut lanes = lanes_in(lanes);
    loop {
        eight_times! {
            let Some(lane) = lanes.next() else {
                rarely();
                break;
            };
            lease.block().cursor = lane as u8;
            let (call, dt) = read(&mut lease.block().columns, lane);
            // SAFETY: the promise made to `call_each`.
            lease = unsafe { lease.call(call, dt) }?;
        }
    }
    Some(())
}
