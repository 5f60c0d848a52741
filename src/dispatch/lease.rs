//! Keeping a block of lanes in hand across callbacks, for as long as none of them changes anything.
//!
//! Unsafe code: a lease holds a pointer into the state. That can only go bad if the state is lent
//! out for a change, which sets a flag. A call gives the lease back only if the flag is still clear,
//! and no reference exists during the call. A callback that only asks questions keeps it good.

#![allow(unsafe_code)]

use super::guard::Guard;
use super::scheduler::Shared;
use super::state::State;
use crate::host::{Call, Target};
use crate::store::{Block, Columns, LANES, lanes_in};

pub struct Lease<'a, B> {
    shared: &'a Shared,
    block: *mut B,
}

impl Guard<'_> {
    /// Takes a lease on the block that `find` gives, and passes on what it gives beside that.
    #[inline]
    pub(super) fn lease<B, T>(
        &mut self,
        find: impl FnOnce(&mut State) -> Option<(&mut B, T)>,
    ) -> Option<(Lease<'_, B>, T)> {
        let (shared, state) = self.split();
        let (block, beside) = find(state)?;
        shared.locked.has_changed.set(false);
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
    #[inline]
    pub fn call(self, call: Call, target: Option<Target>, dt: f32) -> Option<Self> {
        // SAFETY: the lease borrows a guard, and the entry is scheduled.
        unsafe { self.shared.locked.call(call, target, dt) };
        let is_disturbed = self.shared.locked.has_changed.get() | self.shared.requests.is_raised();
        (!is_disturbed).then_some(self)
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
        lanes: u64,
        read: impl Fn(&mut C, usize) -> (Call, Option<Target>, f32),
    ) -> Option<()> {
        let call_lane = |mut lease: Self, lane: usize| {
            let block = lease.block();
            block.cursor = lane as u8;
            let (call, target, dt) = read(&mut block.columns, lane);
            lease.call(call, target, dt)
        };
        if lanes != u64::MAX {
            return lanes_in(lanes).try_fold(self, call_lane).map(drop);
        }
        for first in (0..LANES / 8).map(|eighth| eighth * 8) {
            let mut lane = first;
            eight_times! {
                self = call_lane(self, lane)?;
                lane += 1;
            }
            debug_assert_eq!(lane, first + 8);
        }
        Some(())
    }
}
