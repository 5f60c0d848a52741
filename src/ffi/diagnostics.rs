//! Looking inside: entries, timings, hooks around calls, and warnings.

use super::boundary::{self, ask, out};
use super::handles::kind_number;
use super::{CCSCHED_NAME_SIZE, ccsched_entry_info, ccsched_status, ccsched_t};
use crate::diagnostics::{self, Switches};
use crate::error::{Error, Result};
use crate::host::CallHooks;
use std::ffi::{c_char, c_void};

/// Diagnostic flag: warn through the log hook, once for each entry, when the game walks into one
/// of the engine's traps. Cocos profiles only: the native one has none.
pub const CCSCHED_DIAGNOSE_TRAPS: u32 = 1;
/// Diagnostic flag: count and time the calls. Switching it on forgets earlier timings.
pub const CCSCHED_DIAGNOSE_TIMINGS: u32 = 2;
/// Diagnostic flag: at destruction, list through the log hook what was never unscheduled.
pub const CCSCHED_DIAGNOSE_LEFTOVERS: u32 = 4;

/// The calls of one callback. Entries with the same kind, function, selector, name and target name
/// share a row, which outlives them.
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
        ask(scheduler, "ccsched_set_diagnostics", |turn| {
            let known =
                CCSCHED_DIAGNOSE_TRAPS | CCSCHED_DIAGNOSE_TIMINGS | CCSCHED_DIAGNOSE_LEFTOVERS;
            boundary::known_flags(flags, known)?;
            turn.core().set_diagnostics(Switches {
                traps: flags & CCSCHED_DIAGNOSE_TRAPS != 0,
                timings: flags & CCSCHED_DIAGNOSE_TIMINGS != 0,
                leftovers: flags & CCSCHED_DIAGNOSE_LEFTOVERS != 0,
            })
        })
    }
}

/// Gives the CCSCHED_DIAGNOSE_ flags that are on.
///
/// In a callback: allowed. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_get_diagnostics(
    scheduler: *mut ccsched_t,
    flags: *mut u32,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        let mut flags = out(flags);
        ask(scheduler, "ccsched_get_diagnostics", |turn| {
            flags.require()?;
            let Switches { traps, timings, leftovers } = turn.core().diagnostics.switches;
            let flag = |on, flag| if on { flag } else { 0 };
            flags.set(
                flag(traps, CCSCHED_DIAGNOSE_TRAPS)
                    | flag(timings, CCSCHED_DIAGNOSE_TIMINGS)
                    | flag(leftovers, CCSCHED_DIAGNOSE_LEFTOVERS),
            );
            Ok(())
        })
    }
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
        ask(scheduler, "ccsched_set_call_hooks", |turn| {
            turn.core().set_call_hooks(CallHooks { begin, end, user });
            Ok(())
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
        ask(scheduler, "ccsched_visit_entries", |turn| {
            let visit = needed(visit)?;
            diagnostics::visit_entries(turn, |entry| visit(user, &entry.into()));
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
        ask(scheduler, "ccsched_print_entries", |turn| {
            let print = needed(print)?;
            diagnostics::print_entries(turn, |line| print(user, line.as_c_str().as_ptr()));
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
        ask(scheduler, "ccsched_visit_timings", |turn| {
            let visit = needed(visit)?;
            diagnostics::visit_timings(turn, |row| {
                let info = ccsched_timing_info {
                    size: size_of::<ccsched_timing_info>(),
                    function: row.key.function,
                    calls: row.calls,
                    total: row.total.as_secs_f64(),
                    worst: row.worst.as_secs_f64(),
                    kind: kind_number(row.key.kind),
                    reserved: 0,
                    name: boundary::c_name(&row.key.name),
                    target_name: boundary::c_name(&row.key.target_name),
                };
                visit(user, &info);
            });
            Ok(())
        })
    }
}

/// Prints what ccsched_visit_timings visits, as a table.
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
        ask(scheduler, "ccsched_print_timings", |turn| {
            let print = needed(print)?;
            diagnostics::print_timings(turn, |line| print(user, line.as_c_str().as_ptr()));
            Ok(())
        })
    }
}
