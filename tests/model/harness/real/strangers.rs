//! Saved bytes that no scheduler has written. Either they are refused and nothing changes, or they
//! give a sound scheduler that can be played, saved and restored like any other.
//!
//! Every call is sound for one reason: the scheduler is alive until it is dropped, and each other
//! pointer is either never read or points to a local.

use super::{blank, hooks, pack};
use crate::harness::program::TIMER_FUNCTIONS;
use ccsched::*;
use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_char, c_void};
use std::ptr::{self, without_provenance_mut};

/// After so many calls each callback removes its entry, since a burst may be a million calls long.
const PATIENCE: usize = 200;

/// A static, because a small function may have another address in another unit of code.
static CALL: ccsched_callback = Some(call);

thread_local! {
    static CONTEXTS: Cell<i64> = const { Cell::new(0) };
    static TICKING: Cell<*mut ccsched_t> = const { Cell::new(ptr::null_mut()) };
    static CALLS: RefCell<Vec<(usize, u32)>> = const { RefCell::new(Vec::new()) };
    static LOGGED: RefCell<String> = const { RefCell::new(String::new()) };
}

/// Gives the object and the bits of `dt` for each call that follows a restore of the bytes, or else
/// the message with which they are refused.
pub fn try_restoring(bytes: &[u8]) -> Result<Vec<(usize, u32)>, String> {
    let scheduler = Scheduler::new();
    let before = scheduler.save();
    let status = scheduler.restore(bytes);
    let outcome = if status == CCSCHED_OK {
        let twin = Scheduler::new();
        assert_eq!(twin.restore(&scheduler.save()), CCSCHED_OK);
        let calls = scheduler.play();
        assert_eq!(calls, twin.play());
        let played = scheduler.save();
        let status = twin.restore(&played);
        assert!(status == CCSCHED_OK || status == CCSCHED_DAMAGED && has_huge_count(&played));
        Ok(calls)
    } else {
        let expected = [CCSCHED_DAMAGED, CCSCHED_TOO_NEW, CCSCHED_UNKNOWN_ID, CCSCHED_LIMIT];
        assert!(expected.contains(&status), "status {status}");
        assert!(scheduler.save() == before, "a refused restore has changed the scheduler");
        Err(LOGGED.take())
    };
    drop(scheduler);
    assert_eq!(CONTEXTS.take(), 0, "each context is destroyed once");
    outcome
}

/// Whether a save has more serials or ticks than any game could use. If a forged count is near its
/// limit, play takes it past that. The offsets are those of docs/saved-state.md.
///
/// The bound on ticks lies below their limit of 2^61, because a running child's record holds only a
/// part of its count. The rest is in the records of its ancestors.
fn has_huge_count(save: &[u8]) -> bool {
    let word = |at: usize| u64::from_le_bytes(*save[at..].first_chunk().unwrap());
    let (next_serial, clocks) = (word(36), word(56) as u32 as usize);
    let ticks = (0..clocks).map(|clock| word(68 + 109 * clock + 32));
    ticks.chain([next_serial]).any(|count| count >= 1 << 55)
}

/// Gives the status of scheduling from a destructor that a restore of the bytes calls.
pub fn schedule_while_restoring(bytes: &[u8]) -> Option<ccsched_status> {
    type Attempt = (*mut ccsched_t, Cell<Option<ccsched_status>>);
    unsafe extern "C-unwind" fn schedule(attempt: *mut c_void) {
        // SAFETY: the context is the local below, which outlives the scheduler.
        unsafe {
            let (scheduler, status) = &*attempt.cast::<Attempt>();
            status.set(Some(ccsched_schedule_timer(*scheduler, attempt, CALL, 1.0, 0, 0.0)));
        }
    }
    let scheduler = Scheduler::new();
    let attempt: Attempt = (scheduler.0, Cell::new(None));
    let context = ptr::from_ref(&attempt).cast_mut().cast();
    let desc = ccsched_timer_desc { callback: CALL, context, destroy: Some(schedule), ..blank() };
    // SAFETY: see the top of the module.
    let status = unsafe { ccsched_schedule_timer_ex(scheduler.0, &desc, ptr::null_mut()) };
    assert_eq!((status, scheduler.restore(bytes)), (CCSCHED_OK, CCSCHED_OK));
    drop(scheduler);
    CONTEXTS.take();
    attempt.1.get()
}

struct Scheduler(*mut ccsched_t);

impl Scheduler {
    /// It has a timer, so that a restore has something to replace or to spare.
    fn new() -> Self {
        let (mut scheduler, target) = (ptr::null_mut(), without_provenance_mut(1));
        let options = ccsched_options { log: Some(log), ..blank() };
        // SAFETY: see the top of the module.
        unsafe {
            assert_eq!(ccsched_create(&options, &mut scheduler), CCSCHED_OK);
            assert_eq!(ccsched_schedule_timer(scheduler, target, CALL, 1.0, 3, 0.0), CCSCHED_OK);
        }
        Scheduler(scheduler)
    }

    fn save(&self) -> Vec<u8> {
        let (user, mut length) = (ptr::null_mut(), 0);
        // SAFETY: see the top of the module.
        unsafe {
            ccsched_save(self.0, Some(to_ids), user, ptr::null_mut(), 0, &mut length);
            let mut bytes = vec![0_u8; length];
            let buffer = bytes.as_mut_ptr().cast();
            assert_eq!(
                ccsched_save(self.0, Some(to_ids), user, buffer, length, &mut length),
                CCSCHED_OK
            );
            bytes
        }
    }

    fn restore(&self, bytes: &[u8]) -> ccsched_status {
        let (start, length) = (bytes.as_ptr().cast(), bytes.len());
        // SAFETY: see the top of the module.
        unsafe {
            let status = ccsched_restore(self.0, Some(from_ids), ptr::null_mut(), start, length);
            testing::check(self.0);
            status
        }
    }

    /// Ticks, changes each entry, ticks again, and gives the calls.
    fn play(&self) -> Vec<(usize, u32)> {
        let (s, mut entries) = (self.0, Vec::<ccsched_entry_info>::new());
        TICKING.set(s);
        // SAFETY: see the top of the module.
        unsafe {
            ccsched_visit_entries(s, Some(collect), ptr::from_mut(&mut entries).cast());
            entries.sort_by_key(|entry| pack(entry.handle));
            for entry in &entries {
                // A clock may rightly ask for millions of tiny steps in each tick.
                let mut clock: ccsched_clock_info = blank();
                assert_eq!(ccsched_get_clock(s, entry.clock, &mut clock), CCSCHED_OK);
                assert!(clock.time_scale.is_finite() && clock.time >= 0.0);
                if clock.max_fixed_steps > 16 {
                    ccsched_set_fixed_step(s, entry.clock, clock.fixed_step, 16);
                }
            }
            for (round, dt) in [0.0, 0.25, 0.1, 3.0, 1e5].into_iter().enumerate() {
                ccsched_next_deadline(s, &mut 0.0);
                ccsched_tick(s, dt);
                for (number, entry) in entries.iter().enumerate() {
                    match (number + 3 * round) % 11 {
                        0 => ccsched_resume_target(s, entry.target),
                        1 => ccsched_pause_entry(s, entry.handle),
                        2 | 3 => ccsched_resume_entry(s, entry.handle),
                        4 => ccsched_restart_entry(s, entry.handle),
                        5 => ccsched_set_interval(s, entry.handle, dt),
                        6 => ccsched_resume_clock(s, entry.clock),
                        7 => ccsched_schedule_timer(s, entry.target, CALL, dt, 1, 0.0),
                        _ => ccsched_get_entry(s, entry.handle, &mut blank()),
                    };
                }
                let mut clock = 0;
                if ccsched_create_clock(s, &mut clock) == CCSCHED_OK {
                    assert!(entries.iter().all(|entry| entry.clock != clock));
                }
                testing::check(s);
            }
        }
        CALLS.take()
    }
}

impl Drop for Scheduler {
    fn drop(&mut self) {
        // SAFETY: see the top of the module.
        unsafe { ccsched_destroy(self.0) };
    }
}

extern "C-unwind" fn call(object: *mut c_void, dt: f32) {
    CALLS.with_borrow_mut(|calls| calls.push((object.addr(), dt.to_bits())));
    if CALLS.with_borrow(Vec::len) > PATIENCE {
        let mut info: ccsched_call_info = blank();
        // SAFETY: see the top of the module.
        unsafe {
            ccsched_get_current_call(TICKING.get(), &mut info);
            ccsched_cancel(TICKING.get(), info.handle);
        }
    }
}

unsafe extern "C-unwind" fn log(_: *mut c_void, _level: u32, message: *const c_char) {
    // SAFETY: the library promises a string that is valid during the call.
    LOGGED.set(unsafe { CStr::from_ptr(message) }.to_string_lossy().into());
}

extern "C-unwind" fn destroy(_: *mut c_void) {
    CONTEXTS.set(CONTEXTS.get() - 1);
}

unsafe extern "C-unwind" fn collect(entries: *mut c_void, info: *const ccsched_entry_info) {
    // SAFETY: `play` passed the list, and `info` is valid during the call.
    unsafe { (*entries.cast::<Vec<ccsched_entry_info>>()).push(info.read()) };
}

/// The functions by which the generated programs tell timers apart, and after them our own.
fn selector_function(number: u8) -> ccsched_callback {
    if number < TIMER_FUNCTIONS { hooks::callback(number) } else { CALL }
}

unsafe extern "C-unwind" fn to_ids(_: *mut c_void, binding: *mut ccsched_binding) -> bool {
    // SAFETY: the binding is valid during the call.
    let binding = unsafe { &mut *binding };
    binding.target_id = binding.target.addr() as u64;
    binding.context_id = binding.context.addr() as u64;
    if binding.selector.kind == CCSCHED_SELECTOR_FUNCTION {
        let address = |function: ccsched_callback| function.map(|function| function as usize);
        let is_it = |&n: &u8| address(selector_function(n)) == address(binding.selector.function);
        binding.callback_id = (0..=TIMER_FUNCTIONS).find(is_it).expect("a known function").into();
    }
    if binding.selector.kind == CCSCHED_SELECTOR_MEMBER {
        binding.callback_id = (binding.selector.length as u64 - 1) << 8;
    }
    true
}

/// It knows every id that fits in 32 bits. A member selector is so many zeros as its id says.
unsafe extern "C-unwind" fn from_ids(_: *mut c_void, binding: *mut ccsched_binding) -> bool {
    static ZEROS: [u8; 256] = [0; 256];
    // SAFETY: the binding is valid during the call.
    let binding = unsafe { &mut *binding };
    let (Ok(target), Ok(context)) =
        (u32::try_from(binding.target_id), u32::try_from(binding.context_id))
    else {
        return false;
    };
    binding.target = without_provenance_mut(target as usize);
    binding.callback = CALL;
    if binding.selector.kind == CCSCHED_SELECTOR_FUNCTION {
        binding.selector.function = selector_function(binding.callback_id as u8);
    }
    if binding.selector.kind == CCSCHED_SELECTOR_MEMBER {
        binding.selector.bytes = ZEROS.as_ptr().cast();
        binding.selector.length = 1 + usize::from((binding.callback_id >> 8) as u8);
    }
    if context != 0 {
        binding.context = without_provenance_mut(context as usize);
        binding.destroy = Some(destroy);
        CONTEXTS.set(CONTEXTS.get() + 1);
    }
    true
}
