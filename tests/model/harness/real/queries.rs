//! The calls that answer through a pointer.

use super::calls::{selector, with_handle};
use super::{Library, blank, object_of, ok, pack, target_of, target_pointer, unpack, values};
use crate::harness::event::{Answer, Args, ClockInfo, EntryInfo, Object, Reply, Seconds};
use crate::harness::program::{Op, Target};
use ccsched::*;
use std::ffi::c_void;
use std::ptr;

type Listing = Vec<(u32, Target, Object)>;

impl Library {
    pub fn ask(self, op: Op, args: Args) -> Reply {
        let s = self.0;
        // SAFETY: the harness holds a reference, and each answer goes to a local.
        unsafe {
            match op {
                Op::Owner(target) => {
                    with_handle(|handle| ccsched_create_owner(s, target_pointer(target), handle))
                }
                Op::Find(target, which) => with_handle(|handle| {
                    ccsched_find_timer_ex(s, target_pointer(target), &selector(which), handle)
                }),
                Op::FindUpdate(target) => {
                    with_handle(|handle| ccsched_find_update(s, target_pointer(target), handle))
                }
                Op::IsPaused(target) => {
                    let mut paused = false;
                    ok(ccsched_is_target_paused(s, target_pointer(target), &mut paused))?;
                    Ok(Answer::Flag(paused))
                }
                Op::PauseFrom(priority, room) => self.pause_from(priority, room),
                Op::GetEntry(_) => {
                    let mut info = blank();
                    ok(ccsched_get_entry(s, unpack(args.handle), &mut info))?;
                    assert_eq!(pack(info.handle), args.handle);
                    Ok(Answer::Entry(Box::new(entry_info(&info))))
                }
                Op::GetCall => {
                    let mut info = blank();
                    ok(ccsched_get_current_call(s, &mut info))?;
                    let (target, handle) = (target_of(info.target), pack(info.handle));
                    Ok(Answer::Call {
                        target,
                        handle,
                        missed: info.missed,
                        late: Seconds(info.late),
                    })
                }
                Op::NextDeadline => {
                    let mut seconds = f64::NAN;
                    ok(ccsched_next_deadline(s, &mut seconds))?;
                    Ok(Answer::Seconds(Seconds(seconds)))
                }
                Op::GetClock(_) => {
                    let mut info = blank();
                    ok(ccsched_get_clock(s, args.clock, &mut info))?;
                    Ok(Answer::ClockInfo(Box::new(clock_info(&info))))
                }
                Op::CreateClock => {
                    let mut clock = 0;
                    ok(ccsched_create_clock(s, &mut clock))?;
                    Ok(Answer::Clock(clock))
                }
                Op::CreateChildClock(_) => {
                    let mut clock = 0;
                    ok(ccsched_create_child_clock(s, args.clock, &mut clock))?;
                    Ok(Answer::Clock(clock))
                }
                Op::Visit => {
                    let mut all = Listing::new();
                    ok(ccsched_visit_entries(s, Some(collect), ptr::from_mut(&mut all).cast()))?;
                    all.sort();
                    Ok(Answer::Entries(all))
                }
                _ => unreachable!("{op:?} is not the scheduler's to do"),
            }
        }
    }

    fn pause_from(self, priority: i32, room: Option<usize>) -> Reply {
        let mut list = vec![ptr::null_mut(); room.unwrap_or(0)];
        let buffer = if room.is_some() { list.as_mut_ptr() } else { ptr::null_mut() };
        let mut count = 0;
        // SAFETY: the harness holds a reference, and the buffer has the stated length.
        match unsafe { ccsched_pause_from(self.0, priority, buffer, list.len(), &mut count) } {
            CCSCHED_BUFFER_TOO_SMALL => Ok(Answer::TooMany(count)),
            CCSCHED_OK if room.is_none() => Ok(Answer::Count(count)),
            CCSCHED_OK => {
                let mut targets: Vec<_> = list[..count].iter().copied().map(target_of).collect();
                targets.sort_unstable();
                Ok(Answer::Targets(targets))
            }
            status => Err(status),
        }
    }
}

unsafe extern "C-unwind" fn collect(all: *mut c_void, info: *const ccsched_entry_info) {
    // SAFETY: `all` is the listing that `ask` passed, and `info` is valid during the call.
    let (all, info) = unsafe { (&mut *all.cast::<Listing>(), &*info) };
    all.push((info.kind, target_of(info.target), values::object_in(info)));
}

fn entry_info(info: &ccsched_entry_info) -> EntryInfo {
    EntryInfo {
        kind: info.kind,
        target: target_of(info.target),
        object: object_of(info.object),
        clock: info.clock,
        interval: Seconds(info.interval),
        remaining: Seconds(info.remaining),
        priority: info.priority,
        calls_left: info.calls_left,
        script_id: info.script_id,
        paused: info.paused,
        target_paused: info.target_paused,
        clock_paused: info.clock_paused,
        counts_ticks: info.counts_ticks,
        fixed_step: info.fixed_step,
    }
}

fn clock_info(info: &ccsched_clock_info) -> ClockInfo {
    ClockInfo {
        time_scale: Seconds(info.time_scale),
        time: Seconds(info.time),
        ticks: info.ticks,
        fixed_step: Seconds(info.fixed_step),
        fixed_fraction: Seconds(info.fixed_fraction),
        max_fixed_steps: info.max_fixed_steps,
        step_tolerance: Seconds(info.step_tolerance),
        parent: info.has_parent.then_some(info.parent),
        paused: info.paused,
    }
}
