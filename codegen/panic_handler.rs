//! The shared library's panic handler: see `small_panics.rs`, which compiles it.

#![no_std]

use core::ffi::{c_char, c_int};

unsafe extern "C" {
    fn dprintf(file: c_int, format: *const c_char, ...) -> c_int;
    safe fn abort() -> !;
}

#[cfg_attr(probe, panic_handler)]
#[cfg_attr(not(probe), unsafe(export_name = env!("ON_PANIC")))]
pub fn report_and_abort(panic: &core::panic::PanicInfo) -> ! {
    if let Some(place) = panic.location() {
        let (format, file) = (c"ccsched: internal error at %.*s:%u\n", place.file());
        // SAFETY: the arguments match the format, and `file` has that many bytes.
        unsafe { dprintf(2, format.as_ptr(), file.len() as c_int, file.as_ptr(), place.line()) };
    }
    abort()
}

#[cfg(not(probe))]
#[unsafe(export_name = env!("ON_OUT_OF_MEMORY"))]
pub fn out_of_memory(_size: usize, _align: usize) -> ! {
    abort()
}
