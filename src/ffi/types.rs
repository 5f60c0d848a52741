//! Types and flags that several topics share.

use std::ffi::c_void;

/// A scheduler.
pub struct ccsched_t {
    _opaque: (),
}

/// An update, timer or script callback. `object` is the entry's context, or its target if the
/// context is NULL. `dt` is in seconds.
pub type ccsched_callback = Option<unsafe extern "C-unwind" fn(object: *mut c_void, dt: f32)>;

/// A post, a destructor or the wake hook.
pub type ccsched_context_fn = Option<unsafe extern "C-unwind" fn(context: *mut c_void)>;

/// Names one entry or post of one scheduler. Copy it freely and compare it with memcmp; its
/// fields mean nothing apart. All zero is the null handle, which is always stale. A refused call
/// gives back another stale one. In another scheduler a handle is stale, unless that has restored
/// its entry from a save, or both have CCSCHED_OPTION_REPEATABLE_IDS.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ccsched_handle {
    pub generation: u64,
    pub index: u32,
    pub revision: u32,
}

/// Names a clock. Once the clock is destroyed its id is stale, and harmless.
pub type ccsched_clock = u64;

/// The clock that every scheduler has.
pub const CCSCHED_DEFAULT_CLOCK: ccsched_clock = 0;

/// As `repeat`: never stop. UINT32_MAX - 1 means the same, as it does in cocos2d-x.
pub const CCSCHED_FOREVER: u32 = 0xFFFF_FFFF;

/// Entry flag: pause the target. An entry without a target is paused itself, as if by its handle.
/// In the cocos profiles only the call that makes the update, or the target's first timer, counts.
pub const CCSCHED_FLAG_PAUSED: u32 = 1;
/// Entry flag: run in the clock's fixed steps. An update with this flag is a fixed update. It runs
/// once in each step, before the other updates, with the step as `dt`, and a target may have one
/// beside its update. A timer with this flag counts the time of the steps, and runs after the fixed
/// updates of its step; it cannot also have CCSCHED_FLAG_COUNT_TICKS or
/// CCSCHED_FLAG_START_NEXT_TICK. Native profile only.
pub const CCSCHED_FLAG_FIXED_STEP: u32 = 2;
/// Entry flag, for timers: `interval` and `delay` are whole numbers of ticks, and an interval of
/// 0 means 1. Ticks in which the clock is paused do not count. Native profile only.
pub const CCSCHED_FLAG_COUNT_TICKS: u32 = 4;
/// Entry flag, for timers: start counting at the next tick in which the timer is not paused, so
/// that this tick's `dt` is not charged to it. Native profile only: cocos timers never count their
/// first visit anyway.
pub const CCSCHED_FLAG_START_NEXT_TICK: u32 = 8;
/// Entry flag, for timers: count from the moment when the running callback was due, so that a chain
/// of waits does not drift. That callback must be a timer's on the same clock, and both timers or
/// neither must have CCSCHED_FLAG_FIXED_STEP; otherwise the new timer counts from the present. It
/// does not go with CCSCHED_FLAG_COUNT_TICKS or CCSCHED_FLAG_START_NEXT_TICK. Native profile only.
pub const CCSCHED_FLAG_FROM_DEADLINE: u32 = 16;
