//! The C functions that the library calls. Each hands an event to the game on this thread.

use super::{
    Current, Library, blank, context_of, memory, object_of, saving, sleep, target_of, values,
};
use crate::harness::event::{Bits, Event};
use crate::harness::game::Game;
use ccsched::*;
use std::cell::Cell;
use std::ffi::{CStr, c_char, c_void};
use std::ptr;

thread_local! {
    static GAME: Cell<*const Game<'static>> = const { Cell::new(ptr::null()) };
    pub static LIBRARY: Cell<Library> = const { Cell::new(Library(ptr::null_mut())) };
    /// The schedulers that have been created and have yet to let their hooks go.
    static SCHEDULERS: Cell<i32> = const { Cell::new(0) };
    pub static CALL_HOOKS: Cell<bool> = const { Cell::new(false) };
}

/// Sends the hooks to `game` while `work` creates a scheduler, uses it and lets it go.
pub fn serve(game: &Game, work: impl FnOnce()) {
    GAME.set(ptr::from_ref(game).cast());
    work();
    let (leaked, schedulers) = (memory::reset(), SCHEDULERS.take());
    if (leaked, schedulers) != (0, 0) {
        fault(format!("{leaked} bytes and the hooks of {schedulers} schedulers have leaked"));
    }
    sleep::reset();
    CALL_HOOKS.take();
    GAME.set(ptr::null());
}

pub fn count_scheduler() {
    SCHEDULERS.set(SCHEDULERS.get() + 1);
}

pub fn with_game<T>(work: impl FnOnce(&Game) -> T) -> T {
    // SAFETY: `serve` keeps the pointer set only while it borrows the game.
    work(unsafe { GAME.get().as_ref() }.expect("a game in progress"))
}

pub fn fault(message: String) {
    with_game(|game| game.fault(message));
}

pub fn deliver(event: Event) {
    if !saving::hides(&event)
        && let Err(unwind) = with_game(|game| game.receive(&mut Current, event))
    {
        std::panic::resume_unwind(Box::new(unwind));
    }
}

pub fn options(holds: bool) -> ccsched_options {
    ccsched_options {
        destroy: Some(goodbye),
        allocate: Some(memory::allocate),
        deallocate: Some(memory::deallocate),
        retain: holds.then_some(retain),
        release: holds.then_some(release),
        log: Some(log),
        wake: Some(sleep::wake),
        ..blank()
    }
}

pub fn callback(function: u8) -> ccsched_callback {
    extern "C-unwind" fn call<const N: u8>(object: *mut c_void, dt: f32) {
        deliver(Event::Call { function: N, object: object_of(object), dt: Bits(dt) });
    }
    macro_rules! table {
        ($($n:literal)*) => { [$(call::<$n>),*] };
    }
    // A static, because a generic function may have another address in another unit of code.
    static TABLE: [extern "C-unwind" fn(*mut c_void, f32); 11] = table!(0 1 2 3 4 5 6 7 8 9 10);
    Some(TABLE[usize::from(function)])
}

pub extern "C-unwind" fn post(context: *mut c_void) {
    deliver(Event::Post(context_of(context)));
}

pub extern "C-unwind" fn destructor(context: *mut c_void) {
    if saving::comes_from_a_refused_restore(context) {
        with_game(|game| game.count_copy(context_of(context), -1));
    } else {
        deliver(Event::Destructor(context_of(context)));
    }
}

pub unsafe extern "C-unwind" fn begin(_: *mut c_void, info: *const ccsched_entry_info) {
    // SAFETY: the library promises that `info` is valid during the call.
    deliver(Event::Begin(values::object_in(unsafe { &*info })));
}

pub unsafe extern "C-unwind" fn end(_: *mut c_void, info: *const ccsched_entry_info) {
    // SAFETY: as in `begin`.
    deliver(Event::End(values::object_in(unsafe { &*info })));
}

extern "C-unwind" fn retain(_: *mut c_void, target: *mut c_void) {
    deliver(Event::Retain(target_of(target)));
}

extern "C-unwind" fn release(_: *mut c_void, target: *mut c_void) {
    deliver(Event::Release(target_of(target)));
}

unsafe extern "C-unwind" fn log(_: *mut c_void, level: u32, message: *const c_char) {
    // SAFETY: the library promises a string that is valid during the call.
    let message = unsafe { CStr::from_ptr(message) };
    if !message.to_str().is_ok_and(|line| !line.is_empty() && !line.contains('\n')) {
        fault(format!("not one line of UTF-8: {message:?}"));
    }
    if level == CCSCHED_LOG_ERROR {
        saving::note_refusal();
        let starved = message.to_bytes().ends_with(b"out of memory") && memory::take_refusal();
        deliver(if starved { Event::NoMemory } else { Event::Refusal });
    }
}

extern "C-unwind" fn goodbye(_: *mut c_void) {
    SCHEDULERS.set(SCHEDULERS.get() - 1);
}
