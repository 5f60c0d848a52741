//! The process-wide barrier: one call that acts as a full fence on every thread of the process.
//!
//! It lets the other side of a pair of fences be no more than a compiler fence.
//!
//! Unsafe code: calls of the operating system.

#![allow(unsafe_code)]

#[cfg(all(any(target_os = "linux", target_os = "android"), not(loom)))]
mod imp {
    use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

    const QUERY: libc::c_long = 0;
    const BARRIER: libc::c_long = 1 << 3;
    const REGISTER: libc::c_long = 1 << 4;

    const UNKNOWN: u8 = 0;
    const MISSING: u8 = 1;
    const OFFERED: u8 = 2;
    const REGISTERED: u8 = 3;
    static SUPPORT: AtomicU8 = AtomicU8::new(UNKNOWN);

    fn membarrier(command: libc::c_long) -> libc::c_long {
        // SAFETY: it takes no pointers.
        unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) }
    }

    /// Before API level 29, Android may kill a process that asks.
    #[cfg(target_os = "android")]
    fn may_ask() -> bool {
        let mut level = [0; libc::PROP_VALUE_MAX as usize];
        // SAFETY: the buffer has the length that the first call needs, and ends in a NUL.
        unsafe {
            libc::__system_property_get(c"ro.build.version.sdk".as_ptr(), level.as_mut_ptr());
            libc::atoi(level.as_ptr()) >= 29
        }
    }

    #[cfg(not(target_os = "android"))]
    fn may_ask() -> bool {
        true
    }

    pub fn is_available() -> bool {
        if SUPPORT.load(Relaxed) == UNKNOWN {
            let is_offered = may_ask() && membarrier(QUERY).max(0) & BARRIER != 0;
            SUPPORT.store(if is_offered { OFFERED } else { MISSING }, Relaxed);
        }
        SUPPORT.load(Relaxed) != MISSING
    }

    /// Registering takes milliseconds, so a caller does it before it holds anyone up.
    pub fn prepare() {
        if SUPPORT.load(Relaxed) == OFFERED && membarrier(REGISTER) == 0 {
            SUPPORT.store(REGISTERED, Relaxed);
        }
    }

    pub fn issue() {
        prepare();
        if membarrier(BARRIER) != 0 {
            // The process has entered a sandbox since it asked.
            SUPPORT.store(MISSING, Relaxed);
            visit_every_processor();
        }
    }

    /// A slow barrier. Whatever thread was on a processor must make way, and that is a full fence.
    fn visit_every_processor() {
        const SIZE: usize = size_of::<libc::cpu_set_t>();
        // SAFETY: each set is `SIZE` bytes long, and all zeros is the empty one.
        let has_visited = unsafe {
            let mut own: libc::cpu_set_t = std::mem::zeroed();
            let visit = |&processor: &usize| {
                let mut only = std::mem::zeroed();
                libc::CPU_SET(processor, &mut only);
                libc::sched_setaffinity(0, SIZE, &only) == 0
            };
            libc::sched_getaffinity(0, SIZE, &mut own) == 0
                && (0..8 * SIZE).filter(visit).count() > 0
                && libc::sched_setaffinity(0, SIZE, &own) == 0
        };
        assert!(has_visited, "this sandbox needs CCSCHED_OPTION_NO_PROCESS_BARRIER");
    }
}

#[cfg(all(windows, not(loom)))]
mod imp {
    use std::ffi::{c_char, c_void};
    use std::sync::LazyLock;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn FlushProcessWriteBuffers();
        fn GetModuleHandleA(name: *const c_char) -> *mut c_void;
        fn GetProcAddress(module: *mut c_void, name: *const c_char) -> *mut c_void;
    }

    /// Under most versions of Wine the call does nothing.
    pub fn is_available() -> bool {
        // SAFETY: both names end in a NUL, and every process has that module.
        static IS_WINDOWS: LazyLock<bool> = LazyLock::new(|| unsafe {
            let system = GetModuleHandleA(c"ntdll.dll".as_ptr());
            GetProcAddress(system, c"wine_get_version".as_ptr()).is_null()
        });
        *IS_WINDOWS
    }

    pub fn prepare() {}

    pub fn issue() {
        FlushProcessWriteBuffers();
    }
}

/// Loom's barrier is a fence here, and another in place of the compiler fence.
#[cfg(any(loom, not(any(target_os = "linux", target_os = "android", windows))))]
mod imp {
    pub fn is_available() -> bool {
        cfg!(loom)
    }

    pub fn prepare() {}

    pub fn issue() {
        crate::sync::platform::fence_for_loom();
    }
}

pub use imp::{is_available, issue, prepare};
