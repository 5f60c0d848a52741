//! An allocator that counts, and refuses when the program says so.

use std::cell::Cell;
use std::ffi::c_void;

thread_local! {
    static BYTES_IN_USE: Cell<usize> = const { Cell::new(0) };
    /// How many requests to grant, and how many to refuse after them.
    static PLAN: Cell<(u32, u32)> = const { Cell::new((0, 0)) };
    static HAS_REFUSED: Cell<bool> = const { Cell::new(false) };
}

pub fn starve(granted: u32, refused: u32) {
    PLAN.set((granted, refused));
}

/// Grants every request that `work` makes, and then goes on with the plan.
pub fn with_plenty<T>(work: impl FnOnce() -> T) -> T {
    let plan = PLAN.take();
    let result = work();
    PLAN.set(plan);
    result
}

/// Whether a request has been refused since this was last asked.
pub fn take_refusal() -> bool {
    HAS_REFUSED.take()
}

/// Ends a program, and gives the bytes that it leaked.
pub fn reset() -> usize {
    PLAN.take();
    HAS_REFUSED.take();
    BYTES_IN_USE.take()
}

pub extern "C-unwind" fn allocate(_: *mut c_void, size: usize) -> *mut c_void {
    match PLAN.get() {
        (0, 0) => {}
        (0, refused) => {
            PLAN.set((0, refused - 1));
            HAS_REFUSED.set(true);
            return std::ptr::null_mut();
        }
        (granted, refused) => PLAN.set((granted - 1, refused)),
    }
    BYTES_IN_USE.set(BYTES_IN_USE.get().wrapping_add(size));
    // SAFETY: malloc takes any size.
    unsafe { libc::malloc(size) }
}

pub unsafe extern "C-unwind" fn deallocate(_: *mut c_void, block: *mut c_void, size: usize) {
    BYTES_IN_USE.set(BYTES_IN_USE.get().wrapping_sub(size));
    // SAFETY: the library gives back only what `allocate` gave it.
    unsafe { libc::free(block) }
}
