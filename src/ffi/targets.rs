//! Pausing and clearing whole targets.

use super::boundary::{self, call, out, short_or_long};
use super::{CCSCHED_OK, ccsched_status, ccsched_t};
use crate::dispatch::Manner::{Ask, Change, Resume};
use crate::dispatch::{Scheduler, removal, short};
use crate::error::Error;
use crate::host::Target;
use std::ffi::c_void;

/// Pauses the target's entries; paused time does not count. Forgotten if the target has none.
///
/// In a callback: applies at once, except that the cocos profiles finish visiting the timers of
/// the running timer's target. Any thread; never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_pause_target(
    scheduler: *mut ccsched_t,
    target: *mut c_void,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe { set_paused::<true>(scheduler, target) }
}

/// Resumes the target's entries.
///
/// In a callback: applies at once, except that a native timer waits for the next tick if it was
/// paused when the timers began. Any thread; never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_resume_target(
    scheduler: *mut ccsched_t,
    target: *mut c_void,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe { set_paused::<false>(scheduler, target) }
}

#[inline(always)]
unsafe fn set_paused<const PAUSED: bool>(
    scheduler: *mut ccsched_t,
    target: *mut c_void,
) -> ccsched_status {
    let short = |scheduler: &Scheduler| {
        let target = Target::new(target)?;
        short::change(scheduler, |cocos| {
            cocos.set_target_paused(target, PAUSED);
            Some(CCSCHED_OK)
        })
    };
    // SAFETY: the module's contract.
    unsafe {
        short_or_long(scheduler, short, move || {
            let (name, manner) = if PAUSED {
                ("ccsched_pause_target", Ask)
            } else {
                ("ccsched_resume_target", Resume)
            };
            call(scheduler, name, manner, |guard| {
                guard.state_mut().set_target_paused(boundary::target(target)?, PAUSED);
                Ok(())
            })
        })
    }
}

/// Asks whether the target is paused. The cocos profiles answer for its timers if it has any, or
/// else for its update. A target without entries is not paused.
///
/// In a callback: allowed. Any thread; never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_is_target_paused(
    scheduler: *mut ccsched_t,
    target: *mut c_void,
    paused: *mut bool,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        let short = |scheduler: &Scheduler| {
            let target = Target::new(target).filter(|_| !paused.is_null())?;
            out(paused).set(short::ask(scheduler, |cocos| Some(cocos.is_target_paused(target)))?);
            Some(CCSCHED_OK)
        };
        short_or_long(scheduler, short, move || {
            call(scheduler, "ccsched_is_target_paused", Ask, |guard| {
                out(paused).require()?;
                out(paused).set(guard.state().is_target_paused(boundary::target(target)?));
                Ok(())
            })
        })
    }
}

/// Unschedules every entry of the target, and so cancels the posts that they own.
///
/// In a callback: none of them is called again. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_clear_target(
    scheduler: *mut ccsched_t,
    target: *mut c_void,
) -> ccsched_status {
    // The engine clears every node, and most have nothing scheduled.
    let short = |scheduler: &Scheduler| {
        let target = Target::new(target)?;
        short::change(scheduler, |cocos| {
            cocos.registry().find(Some(target)).is_empty().then_some(CCSCHED_OK)
        })
    };
    // SAFETY: the module's contract.
    unsafe {
        short_or_long(scheduler, short, move || {
            call(scheduler, "ccsched_clear_target", Change, |guard| {
                removal::clear_target(guard, boundary::target(target)?)
            })
        })
    }
}

/// Clears everything but the targets with an update (or fixed update) below `priority`; INT32_MIN
/// clears all. Entries without a target go too. The cocos profiles clear any target that has
/// timers, whatever its update, and spare an update without a target if it is below `priority`.
/// Posts stay, unless their owner goes.
///
/// In a callback: nothing cleared is called again. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_clear_from(
    scheduler: *mut ccsched_t,
    priority: i32,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_clear_from", Change, |guard| removal::clear_from(guard, priority))
    }
}

/// Pauses every target but those with an update (or fixed update) below `priority`, and lists in
/// `targets`, in no stated order, those that were not paused before. The cocos profiles pause all
/// targets' timers and the updates at or above `priority`, and list paused targets too.
///
/// `count`, which may be NULL, gets the length of the list. If that exceeds `capacity` the result
/// is CCSCHED_BUFFER_TOO_SMALL and nothing is paused. Pass NULL and 0 if you need no list.
///
/// In a callback: as ccsched_pause_target. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_pause_from(
    scheduler: *mut ccsched_t,
    priority: i32,
    targets: *mut *mut c_void,
    capacity: usize,
    count: *mut usize,
) -> ccsched_status {
    // SAFETY: the module's contract; `targets` is written only below `capacity`.
    unsafe {
        let mut count = out(count);
        call(scheduler, "ccsched_pause_from", Change, |guard| {
            let state = guard.state_mut();
            if targets.is_null() && capacity != 0 {
                return Err(Error::Invalid(&"targets is null but capacity is not 0"));
            }
            let mut needed = 0;
            state.targets_from(priority, &mut |_| needed += 1);
            count.set(needed);
            if !targets.is_null() && needed > capacity {
                return Err(Error::BufferTooSmall);
            }
            let mut places = (0..capacity).map(|place| out(targets.add(place)));
            state.targets_from(priority, &mut |target| {
                if let Some(mut place) = places.next() {
                    place.set(target.as_ptr());
                }
            });
            state.pause_from(priority);
            Ok(())
        })
    }
}
