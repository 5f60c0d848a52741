//! Keeping a block of lanes in hand across callbacks, for as long as none of them changes anything.
//!
//! Unsafe code: a lease holds a pointer into the state. That can only go bad if the state is lent
//! out for a change, which sets a flag. A call gives the lease back only if the flag is still clear,
//! and no reference exists during the call. A callback that only asks questions keeps it good.

#![allow(unsafe_code)]

use super::guard::Guard;
use super::scheduler::Shared;
use super::state::State;
use crate::error::rarely;
use crate::host::{Call, Target};
use crate::store::{Block, Columns, LANES, lanes_from};

pub struct Lease<'a, B> {
    shared: &'a Shared,
    block: *mut B,
}

impl Guard<'_> {
    /// Takes a lease on the block that `find` gives, and passes on what it gives beside that.
    #[inline(always)]
    pub(super) fn lease<B, T>(
        &mut self,
        find: impl FnOnce(&mut State) -> Option<(&mut B, T)>,
    ) -> Option<(Lease<'_, B>, T)> {
        let (shared, state) = self.split();
        let (block, beside) = find(state)?;
        shared.locked.changes.set(0);
        Some((Lease { shared, block }, beside))
    }
}

impl<B> Lease<'_, B> {
    #[inline]
    pub fn block(&mut self) -> &mut B {
        // SAFETY: see the top of the file.
        unsafe { &mut *self.block }
    }

    /// Makes a call that the block holds. Returns `None` if that has changed something or another
    /// thread has left a request; the caller must then end the call and `settle`.
    #[inline(always)]
    pub fn call(self, call: Call, target: Option<Target>, dt: f32) -> Option<Self> {
        // SAFETY: the lease borrows a guard, and the entry is scheduled.
        unsafe { self.shared.locked.call(call, target, dt) };
        // As numbers, the two flags take one test.
        let is_unchanged = self.shared.locked.changes.get() | self.shared.requests.flag() == 0;
        if is_unchanged {
            Some(self)
        } else {
            rarely();
            None
        }
    }
}

/// Unrolls a loop: a call costs so little that the jump back would show.
macro_rules! eight_times {
    ($($body:tt)*) => {
        { $($body)* } { $($body)* } { $($body)* } { $($body)* }
        { $($body)* } { $($body)* } { $($body)* } { $($body)* }
    };
}

impl<C: Columns> Lease<'_, Block<C>> {
    /// Makes the call that `read` finds in each of `lanes`, with the cursor at that lane. Returns
    /// `None` as `call` does. It is a function of its own so that its values stay in registers.
    #[inline(never)]
    pub fn call_each(
        mut self,
        mut lanes: u64,
        read: impl Fn(&mut C, usize) -> (Call, Option<Target>, f32),
    ) -> Option<Self> {
        let call_lane = |mut lease: Self, lane: usize| {
            let block = lease.block();
            block.cursor = lane as u8;
            let (call, target, dt) = read(&mut block.columns, lane);
            lease.call(call, target, dt)
        };
        // Runs of eight lanes need no search for the next.
        let mut first = lanes.trailing_zeros() as usize;
        let has_run = |first: usize| first <= LANES - 8 && (lanes >> first) as u8 == u8::MAX;
        if has_run(first) {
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
