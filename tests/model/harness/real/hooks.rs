//! The C functions that the library calls. Each hands an event to the game on this thread.

use super::{Library, blank, context_of, memory, object_of, sleep, target_of};
use crate::harness::event::{Bits, Event};
use crate::harness::game::Game;
use ccsched::*;
use std::cell::Cell;
use std::ffi::{CStr, c_char, c_void};
use std::ptr;

thread_local! {
    static GAME: Cell<*const Game<'static>> = const { Cell::new(ptr::null()) };
    static LIBRARY: Cell<Library> = const { Cell::new(Library(ptr::null_mut())) };

    static GOODBYES: Cell<u32> = const { Cell::new(0) };
}

/// Sends the hooks to `game` while `work` creates a scheduler, uses it and lets it go.
pub fn serve(game: &Game, work: impl FnOnce(fn(Library))) {
    GAME.set(ptr::from_ref(game).cast());
    work(|library| LIBRARY.set(library));
    let (leaked, goodbyes) = (memory::reset(), GOODBYES.take());
    if (leaked, goodbyes) != (0, 1) {
        fault(format!("{leaked} bytes leaked, and the hooks were let go {goodbyes} times"));
    }
    sleep::reset();
    GAME.set(ptr::null());
}

fn with_game<T>(work: impl FnOnce(&Game) -> T) -> T {
    // SAFETY: `serve` keeps the pointer set only while it borrows the game.
    work(unsafe { GAME.get().as_ref() }.expect("a game in progress"))
}

pub fn fault(message: String) {
    with_game(|game| game.fault(message));
}

fn deliver(event: Event) {
    if let Err(unwind) = with_game(|game| game.receive(&mut LIBRARY.get(), event)) {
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
    deliver(Event::Destructor(context_of(context)));
}

pub unsafe extern "C-unwind" fn begin(_: *mut c_void, info: *const ccsched_entry_info) {
    // SAFETY: the library promises that `info` is valid during the call.
    deliver(Event::Begin(object_of(unsafe { (*info).object })));
}

pub unsafe extern "C-unwind" fn end(_: *mut c_void, info: *const ccsched_entry_info) {
    // SAFETY: as in `begin`.
    deliver(Event::End(object_of(unsafe { (*info).object })));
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
        let starved = message.to_bytes().ends_with(b"out of memory") && memory::take_refusal();
        deliver(if starved { Event::NoMemory } else { Event::Refusal });
    }
}

extern "C-unwind" fn goodbye(_: *mut c_void) {
    GOODBYES.set(GOODBYES.get() + 1);
}
