//! Looking inside: entries, timings, hooks around calls, and warnings.

use super::boundary::{self, call, out};
use super::handles::kind_number;
use super::{ccsched_entry_info, ccsched_status, ccsched_t};
use crate::diagnostics::{Code, Switches, real_time};
use crate::dispatch::Manner::{Ask, Configure, Visit};
use crate::dispatch::{CallHooks, EntryHook, inspect};
use crate::error::{Error, Result};
use crate::limits::CCSCHED_NAME_SIZE;
use crate::registry::Description;
use crate::text::Name;
use std::ffi::{c_char, c_void};
use std::time::Duration;

/// Diagnostic flag: warn through the log hook, once for each entry, when the game walks into one
/// of the traps that the rules hold.
pub const CCSCHED_DIAGNOSE_TRAPS: u32 = 1;
/// Diagnostic flag: count and time the calls. Switching it on forgets earlier timings.
pub const CCSCHED_DIAGNOSE_TIMINGS: u32 = 2;
/// Diagnostic flag: at destruction, list through the log hook what was never unscheduled.
pub const CCSCHED_DIAGNOSE_LEFTOVERS: u32 = 4;
/// Diagnostic flag: make ccsched_wants_names true, and nothing else. The drop-ins then name their
/// entries, for ccsched_print_entries and the like.
pub const CCSCHED_DIAGNOSE_NAMES: u32 = 8;

/// Kind of timing: an action, as given to ccsched_add_timing. No entry has this kind.
pub const CCSCHED_KIND_ACTION: u32 = 7;

/// The calls of one piece of code. Entries with the same kind, function, selector, name and target
/// name share a row, which outlives them. So do timers whose keys differ only in numbers, or whose
/// names differ only after " [". The row has the name of its worst call.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ccsched_timing_info {
    pub size: usize,
    /// The function's address, or the first word of a member pointer.
    pub function: libc::uintptr_t,
    pub calls: u64,
    /// Seconds of real time: in all, and in the longest call.
    pub total: f64,
    pub worst: f64,
    /// A CCSCHED_KIND_ constant.
    pub kind: u32,
    pub reserved: u32,
    /// As in ccsched_entry_info.
    pub name: [c_char; CCSCHED_NAME_SIZE],
    pub target_name: [c_char; CCSCHED_NAME_SIZE],
}

/// Gets an entry; `info` is valid during the call.
pub type ccsched_entry_fn =
    Option<unsafe extern "C-unwind" fn(user: *mut c_void, info: *const ccsched_entry_info)>;

/// Gets a row of timings; `info` is valid during the call.
pub type ccsched_timing_fn =
    Option<unsafe extern "C-unwind" fn(user: *mut c_void, info: *const ccsched_timing_info)>;

/// Gets one line of UTF-8 without a newline, valid during the call. It is no format string.
pub type ccsched_line_fn =
    Option<unsafe extern "C-unwind" fn(user: *mut c_void, line: *const c_char)>;

fn needed<F>(function: Option<F>) -> Result<F> {
    function.ok_or(Error::Invalid(&"the function is null"))
}

fn duration(seconds: f64) -> Result<Duration> {
    Duration::try_from_secs_f64(seconds)
        .or(Err(Error::Invalid(&"the time must be 0 or more, and finite")))
}

fn entry_hook(hook: ccsched_entry_fn, user: *mut c_void) -> Option<EntryHook> {
    type Typed = unsafe extern "C-unwind" fn(*mut c_void, *const ccsched_entry_info);
    type Untyped = unsafe extern "C-unwind" fn();
    unsafe fn call(hook: EntryHook, about: &Description) {
        // SAFETY: the function gets back the type that it had, and the host gave `user` with it.
        unsafe { std::mem::transmute::<Untyped, Typed>(hook.function)(hook.user, &about.into()) };
    }
    // SAFETY: only `call` calls it.
    let function = unsafe { std::mem::transmute::<Typed, Untyped>(hook?) };
    Some(EntryHook { function, user, call })
}

/// Switches on the CCSCHED_DIAGNOSE_ flags given, and switches off the others.
///
/// In a callback: applies from the next callback. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_set_diagnostics(
    scheduler: *mut ccsched_t,
    flags: u32,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_set_diagnostics", Configure, |guard| {
            let known = CCSCHED_DIAGNOSE_TRAPS
                | CCSCHED_DIAGNOSE_TIMINGS
                | CCSCHED_DIAGNOSE_LEFTOVERS
                | CCSCHED_DIAGNOSE_NAMES;
            boundary::known_flags(flags, known)?;
            inspect::set_diagnostics(
                guard,
                Switches {
                    traps: flags & CCSCHED_DIAGNOSE_TRAPS != 0,
                    timings: flags & CCSCHED_DIAGNOSE_TIMINGS != 0,
                    leftovers: flags & CCSCHED_DIAGNOSE_LEFTOVERS != 0,
                    names: flags & CCSCHED_DIAGNOSE_NAMES != 0,
                },
            )
        })
    }
}

/// Gives the CCSCHED_DIAGNOSE_ flags that are on.
///
/// In a callback: allowed. Any thread; never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_get_diagnostics(
    scheduler: *mut ccsched_t,
    flags: *mut u32,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        let mut flags = out(flags);
        call(scheduler, "ccsched_get_diagnostics", Ask, |guard| {
            flags.require()?;
            let Switches { traps, timings, leftovers, names } = guard.state().diagnostics.switches;
            let flag = |on, flag| if on { flag } else { 0 };
            flags.set(
                flag(traps, CCSCHED_DIAGNOSE_TRAPS)
                    | flag(timings, CCSCHED_DIAGNOSE_TIMINGS)
                    | flag(leftovers, CCSCHED_DIAGNOSE_LEFTOVERS)
                    | flag(names, CCSCHED_DIAGNOSE_NAMES),
            );
            Ok(())
        })
    }
}

/// Whether any diagnostic flag or call hook is on. It costs next to nothing, so ask it before you
/// work out a name for an entry. It is false for NULL.
///
/// In a callback: allowed. Any thread; never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_wants_names(scheduler: *mut ccsched_t) -> bool {
    // SAFETY: the module's contract.
    unsafe { boundary::from_c(scheduler).is_some_and(|scheduler| scheduler.wants_names()) }
}

/// Has `begin` called before every callback and post, and `end` after it with the same `info`,
/// even if it throws. They suit a profiler's zones. Either may be NULL. The call counts as begun
/// when `begin` runs, so `begin` cannot prevent it.
///
/// In a callback: applies from the next callback. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_set_call_hooks(
    scheduler: *mut ccsched_t,
    begin: ccsched_entry_fn,
    end: ccsched_entry_fn,
    user: *mut c_void,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_set_call_hooks", Configure, |guard| {
            inspect::set_call_hooks(
                guard,
                CallHooks { begin: entry_hook(begin, user), end: entry_hook(end, user) },
            )
        })
    }
}

/// Calls `visit` for each entry, in no stated order, then for each waiting post. What `visit`
/// removes is not visited afterwards, and what it adds is not visited.
///
/// In a callback: allowed. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_visit_entries(
    scheduler: *mut ccsched_t,
    visit: ccsched_entry_fn,
    user: *mut c_void,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_visit_entries", Visit, |guard| {
            let visit = needed(visit)?;
            inspect::visit_entries(guard, |entry| visit(user, &entry.into()));
            Ok(())
        })
    }
}

/// Prints what ccsched_visit_entries visits, as a table.
///
/// In a callback: allowed. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_print_entries(
    scheduler: *mut ccsched_t,
    print: ccsched_line_fn,
    user: *mut c_void,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_print_entries", Visit, |guard| {
            let print = needed(print)?;
            inspect::print_entries(guard, |line| print(user, line.as_c_str().as_ptr()));
            Ok(())
        })
    }
}

/// Calls `visit` for each row gathered under CCSCHED_DIAGNOSE_TIMINGS, greatest total first.
///
/// In a callback: allowed. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_visit_timings(
    scheduler: *mut ccsched_t,
    visit: ccsched_timing_fn,
    user: *mut c_void,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_visit_timings", Visit, |guard| {
            let visit = needed(visit)?;
            inspect::visit_timings(guard, |row| {
                let info = ccsched_timing_info {
                    size: size_of::<ccsched_timing_info>(),
                    function: row.sample.function,
                    calls: row.calls,
                    total: row.total.as_secs_f64(),
                    worst: row.worst.as_secs_f64(),
                    kind: row.sample.kind.map_or(CCSCHED_KIND_ACTION, kind_number),
                    reserved: 0,
                    name: boundary::c_name(&row.sample.name),
                    target_name: boundary::c_name(&row.sample.target_name),
                };
                visit(user, &info);
            });
            Ok(())
        })
    }
}

/// Prints what ccsched_visit_timings visits, as a table: the 20 greatest rows, those that had slow
/// calls, and the sum of the rest.
///
/// In a callback: allowed. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_print_timings(
    scheduler: *mut ccsched_t,
    print: ccsched_line_fn,
    user: *mut c_void,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_print_timings", Visit, |guard| {
            let print = needed(print)?;
            inspect::print_timings(guard, |line| print(user, line.as_c_str().as_ptr()));
            Ok(())
        })
    }
}

/// While CCSCHED_DIAGNOSE_TIMINGS is on, warns through the log hook of each callback or action that
/// takes longer than `seconds`. Repeats are summed. 0, the default, means no such warnings.
///
/// In a callback: allowed. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_set_slow_call_limit(
    scheduler: *mut ccsched_t,
    seconds: f64,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_set_slow_call_limit", Configure, |guard| {
            let limit = Some(duration(seconds)?).filter(|limit| !limit.is_zero());
            guard.state_mut().diagnostics.timings.stopwatch.limit = limit;
            Ok(())
        })
    }
}

/// Seconds of real time from a fixed moment, for ccsched_add_timing. It never goes back.
///
/// In a callback: allowed. Any thread; never waits.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn ccsched_real_time() -> f64 {
    real_time()
}

/// Adds an action that has just taken `seconds` to the timings, if they are on. An action is a part
/// of a callback's work that you have timed yourself, such as one tween of many. If it was slow,
/// the warning names it and not the callback. Either name may be NULL.
///
/// In a callback: allowed. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_add_timing(
    scheduler: *mut ccsched_t,
    name: *const c_char,
    target_name: *const c_char,
    seconds: f64,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        let text = |text| Ok(boundary::name(text)?.map(Name::escaped).unwrap_or_default());
        call(scheduler, "ccsched_add_timing", Visit, |guard| {
            let (name, target_name, took) = (text(name)?, text(target_name)?, duration(seconds)?);
            if guard.state().diagnostics.switches.timings {
                let code = Code { kind: None, function: 0, name, target_name, is_key: false };
                inspect::add_timing(guard, &code, took);
            }
            Ok(())
        })
    }
}

/// Under CCSCHED_DIAGNOSE_TRAPS in a cocos profile, like entries that wait paused together pass for
/// a pool, and raise no warning. This prints a line for each pool with entries that were never
/// resumed, even if they have gone by now.
///
/// In a callback: allowed. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_print_pools(
    scheduler: *mut ccsched_t,
    print: ccsched_line_fn,
    user: *mut c_void,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_print_pools", Visit, |guard| {
            let print = needed(print)?;
            inspect::print_pools(guard, |line| print(user, line.as_c_str().as_ptr()));
            Ok(())
        })
    }
}
