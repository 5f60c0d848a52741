//! A host that has asked for the next deadline must be woken by whatever may bring it forward.
//! Extra wakes are allowed, so this is a check of its own and not part of the record.

use super::hooks::fault;
use crate::harness::event::{Reply, Unwind};
use crate::harness::program::Op;
use std::cell::Cell;
use std::ffi::c_void;

thread_local! {
    static WAKES: Cell<u64> = const { Cell::new(0) };
    static TICKS: Cell<u32> = const { Cell::new(0) };
    static ASLEEP: Cell<bool> = const { Cell::new(false) };
}

pub extern "C-unwind" fn wake(_: *mut c_void) {
    WAKES.set(WAKES.get() + 1);
    ASLEEP.set(false);
}

pub fn watch(op: Op, call: impl FnOnce() -> Result<Reply, Unwind>) -> Result<Reply, Unwind> {
    let brings_forward = matches!(
        op,
        Op::Update(_)
            | Op::Timer(_)
            | Op::Script(_)
            | Op::Restart(_)
            | Op::SetInterval(..)
            | Op::SetRemaining(..)
            | Op::Restore(..)
            | Op::Scale(..)
            | Op::ClockMaxDt(..)
            | Op::FixedStep(..)
            | Op::PauseTarget(_, false)
            | Op::Pause(_, false)
            | Op::PauseClock(_, false)
    );
    let (was_asleep, wakes, ticks) = (ASLEEP.get(), WAKES.get(), TICKS.get());
    match op {
        // A host that is ticking is awake.
        Op::NextDeadline => ASLEEP.set(ticks == 0),
        Op::Tick(_) | Op::Destroy | Op::Reload(_) => ASLEEP.set(false),
        _ => {}
    }
    TICKS.set(ticks + u32::from(matches!(op, Op::Tick(_))));
    let reply = call();
    TICKS.set(ticks);
    let owed = matches!(op, Op::Post(..) | Op::PostValue(_))
        || (brings_forward && was_asleep && ASLEEP.get());
    if owed && matches!(reply, Ok(Ok(_))) && WAKES.get() == wakes {
        fault(format!("{op:?} did not wake the host"));
    }
    reply
}

pub fn reset() {
    ASLEEP.set(false);
}
