//! Creating, ticking and destroying a scheduler.

use super::boundary::{self, Owned, call, guarded, out, read_sized, with_scheduler};
use super::events::{ccsched_event_fn, event_hook};
use super::{ccsched_context_fn, ccsched_status, ccsched_t};
use crate::cocos::Vector;
use crate::dispatch::Manner::{Ask, Change, Destroy, Tick};
use crate::dispatch::{Options, Profile, Shared, tick};
use crate::error::{Error, Result};
use crate::handle::Tag;
use crate::host::Hooks;
use crate::registry::Reserved;
use crate::rules::{Cures, Rules};
use crate::store::Heap;
use std::ffi::{c_char, c_void};
use std::{mem::offset_of, ptr, time::Duration};

/// Profile: our own rules. No drift, no lost first tick, and a timer may re-arm itself.
pub const CCSCHED_PROFILE_NATIVE: u32 = 0;
/// Profile: the calls of cocos2d-x 2.0.3 to 2.2.6, bit for bit.
pub const CCSCHED_PROFILE_COCOS2: u32 = 2;
/// Profile: the calls of cocos2d-x 3.16 to 4.0, bit for bit.
pub const CCSCHED_PROFILE_COCOS3: u32 = 3;
/// Profile: the calls of cocos2d-x 3.0 to 3.1.1, bit for bit.
pub const CCSCHED_PROFILE_COCOS3_0: u32 = 300;
/// Profile: the calls of cocos2d-x 3.2 to 3.7.1 and of quick-cocos2d-x 3, bit for bit.
pub const CCSCHED_PROFILE_COCOS3_2: u32 = 302;
/// Profile: the calls of cocos2d-x 3.8 to 3.14.1, bit for bit.
pub const CCSCHED_PROFILE_COCOS3_8: u32 = 308;
/// Profile: the calls of cocos2d-x 3.15 and 3.15.1, bit for bit.
pub const CCSCHED_PROFILE_COCOS3_15: u32 = 315;
/// Profile: the calls of axmol 2.2 and later, with the targets' timers in the order of scheduling.
pub const CCSCHED_PROFILE_AXMOL: u32 = 1000;

/// Quirk of cocos2d-x 2.0.4: ccsched_is_target_paused does not look at updates.
pub const CCSCHED_QUIRK_PAUSED_IGNORES_UPDATE: u32 = 1;
/// Quirk of cocos2d-x after 2.2.3: scheduling an update again sets its pause flag.
pub const CCSCHED_QUIRK_UPDATE_AGAIN_SETS_PAUSE: u32 = 2;

/// Cure: when a timer fires late, the time past its interval counts towards its next call, so that
/// it keeps its pace at any frame rate. The engines before 3.8 drop that time.
pub const CCSCHED_CURE_KEEP_REMAINDER: u32 = 1;
/// Cure: a one-shot that schedules its own selector or key again is not lost.
pub const CCSCHED_CURE_REARM: u32 = 2;

/// Vector path: the fastest that the processor has. All paths give the same bits.
pub const CCSCHED_VECTOR_AUTO: u32 = 0;
/// Vector path: a plain loop.
pub const CCSCHED_VECTOR_PLAIN: u32 = 1;
/// Vector path: SSE2.
pub const CCSCHED_VECTOR_SSE2: u32 = 2;
/// Vector path: AVX2.
pub const CCSCHED_VECTOR_AVX2: u32 = 3;
/// Vector path: NEON, on 64-bit ARM.
pub const CCSCHED_VECTOR_NEON: u32 = 4;
/// Vector path: AVX-512.
pub const CCSCHED_VECTOR_AVX512: u32 = 5;

/// Option: never use the system's process-wide barrier (membarrier on Linux), as a sandbox may
/// require. Each call and each callback then costs a memory fence.
pub const CCSCHED_OPTION_NO_PROCESS_BARRIER: u32 = 1;
/// Option, for the cocos profiles, which every drop-in sets: a call that changes something takes
/// effect at once, even while another thread ticks. See THREADS at the top.
pub const CCSCHED_OPTION_QUEUE_REMOVALS: u32 = 2;
/// Option, for peers that compare checksums of their state: schedulers that are given the same
/// calls give the same handles and clock ids, and save the same bytes, whether or not they were
/// rolled back on the way. So a handle or id that was made since a save is given out again after
/// its restore: roll back every one that you keep. Posts are not saved, so theirs are not repeated.
pub const CCSCHED_OPTION_REPEATABLE_IDS: u32 = 4;

/// Log level: a call was refused.
pub const CCSCHED_LOG_ERROR: u32 = 1;
/// Log level: the rules were followed, but probably not as the game meant.
pub const CCSCHED_LOG_WARNING: u32 = 2;

/// Returns `size` bytes aligned as malloc's are, or NULL. Any thread may be in it at any time.
pub type ccsched_allocate_fn =
    Option<unsafe extern "C-unwind" fn(user: *mut c_void, size: usize) -> *mut c_void>;

/// Frees a block from the allocate function; `size` is the size asked for. It must not throw.
pub type ccsched_deallocate_fn =
    Option<unsafe extern "C-unwind" fn(user: *mut c_void, block: *mut c_void, size: usize)>;

/// Retains or releases a target.
pub type ccsched_target_fn =
    Option<unsafe extern "C-unwind" fn(user: *mut c_void, target: *mut c_void)>;

/// Gets one line of UTF-8 without a newline, valid during the call. It is no format string.
pub type ccsched_log_fn =
    Option<unsafe extern "C-unwind" fn(user: *mut c_void, level: u32, message: *const c_char)>;

/// How to create a scheduler.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ccsched_options {
    pub size: usize,
    /// A CCSCHED_PROFILE_ constant.
    pub profile: u32,
    /// CCSCHED_QUIRK_ flags, for CCSCHED_PROFILE_COCOS2.
    pub quirks: u32,
    /// A CCSCHED_VECTOR_ constant.
    pub vector: u32,
    /// How long a call waits its turn, or a removal for a callback, in milliseconds; 0 means 2000.
    pub wait_ms: u32,
    /// The first argument of the hooks below. It must stay valid until `destroy` is called.
    pub user: *mut c_void,
    /// Called last of all, when the scheduler is destroyed and every reference has been given
    /// back, or when creation is refused. It cannot use the scheduler.
    pub destroy: ccsched_context_fn,
    /// Give both or neither; the default is malloc and free.
    pub allocate: ccsched_allocate_fn,
    pub deallocate: ccsched_deallocate_fn,
    /// Give both or neither, to have targets held. Native: one hold while a target has entries,
    /// released no sooner than the end of a running tick. Cocos2: one hold for its timers and one
    /// for its update. The other cocos profiles hold nothing, and refuse these.
    pub retain: ccsched_target_fn,
    pub release: ccsched_target_fn,
    /// Gets refusals and warnings.
    pub log: ccsched_log_fn,
    /// Tells a sleeping host to ask ccsched_next_deadline again. It is called after each post,
    /// and after the first other change between ccsched_next_deadline and the next tick. It may
    /// be called when nothing has come due. It runs on the thread that made the change, so hold no
    /// lock that it takes while you call the library.
    pub wake: ccsched_context_fn,
    /// CCSCHED_OPTION_ flags.
    pub flags: u32,
    /// Must be 0.
    pub reserved: u32,
    /// For recording: gets every call and callback in its order. With this hook each call takes a
    /// mutex, even one that posts.
    pub event: ccsched_event_fn,
}

impl ccsched_options {
    fn profile(&self) -> Result<Profile> {
        let quirks = CCSCHED_QUIRK_PAUSED_IGNORES_UPDATE | CCSCHED_QUIRK_UPDATE_AGAIN_SETS_PAUSE;
        let rules = match self.profile {
            CCSCHED_PROFILE_NATIVE => None,
            CCSCHED_PROFILE_COCOS2 => Some(Rules {
                paused_ignores_update: self.quirks & CCSCHED_QUIRK_PAUSED_IGNORES_UPDATE != 0,
                update_again_sets_pause: self.quirks & CCSCHED_QUIRK_UPDATE_AGAIN_SETS_PAUSE != 0,
                ..Rules::COCOS2
            }),
            CCSCHED_PROFILE_COCOS3_0 => Some(Rules::COCOS3_0),
            CCSCHED_PROFILE_COCOS3_2 => Some(Rules::COCOS3_2),
            CCSCHED_PROFILE_COCOS3_8 => Some(Rules::COCOS3_8),
            CCSCHED_PROFILE_COCOS3_15 => Some(Rules::COCOS3_15),
            CCSCHED_PROFILE_COCOS3 => Some(Rules::COCOS3),
            CCSCHED_PROFILE_AXMOL => Some(Rules::AXMOL),
            _ => return Err(Error::Invalid(&"unknown profile")),
        };
        boundary::known_flags(self.quirks, quirks)?;
        if self.quirks != 0 && self.profile != CCSCHED_PROFILE_COCOS2 {
            return Err(Error::Unsupported(&"quirks belong to the cocos2 profile"));
        }
        if self.retain.is_some() != self.release.is_some() {
            return Err(Error::Invalid(&"give both retain and release, or neither"));
        }
        if self.retain.is_some() && rules.is_some_and(|rules| !rules.may_hold_targets) {
            return Err(Error::Unsupported(&"that profile holds no targets"));
        }
        let vector = self.vector()?;
        Ok(rules.map_or(Profile::Native, |rules| Profile::Cocos(rules, vector)))
    }

    /// # Safety
    /// The hooks must be as the header asks.
    unsafe fn read(&self) -> Result<Options> {
        let flags = CCSCHED_OPTION_NO_PROCESS_BARRIER
            | CCSCHED_OPTION_QUEUE_REMOVALS
            | CCSCHED_OPTION_REPEATABLE_IDS;
        boundary::known_flags(self.flags, flags)?;
        boundary::known_flags(self.reserved, 0)?;
        let profile = self.profile()?;
        let guests_may_change = self.flags & CCSCHED_OPTION_QUEUE_REMOVALS != 0;
        let may_use_barrier = self.flags & CCSCHED_OPTION_NO_PROCESS_BARRIER == 0;
        let repeats_ids = self.flags & CCSCHED_OPTION_REPEATABLE_IDS != 0;
        if guests_may_change && matches!(profile, Profile::Native) {
            return Err(Error::Unsupported(&"queued removals belong to the cocos profiles"));
        }
        let heap = match (self.allocate, self.deallocate) {
            (None, None) => Heap::SYSTEM,
            // SAFETY: the header asks of these two what `Heap::new` does.
            (Some(take), Some(give)) => unsafe { Heap::new(take, give, self.user) },
            _ => return Err(Error::Invalid(&"give both allocate and deallocate, or neither")),
        };
        let patience =
            Duration::from_millis(if self.wait_ms == 0 { 2000 } else { self.wait_ms.into() });
        Ok(Options {
            profile,
            heap,
            hooks: self.hooks(),
            event: event_hook(self.event),
            patience,
            guests_may_change,
            may_use_barrier,
            tag: if repeats_ids { Tag::NONE } else { Tag::fresh() },
        })
    }

    fn vector(&self) -> Result<Vector> {
        match self.vector {
            CCSCHED_VECTOR_AUTO => Some(Vector::best()),
            CCSCHED_VECTOR_PLAIN => Some(Vector::PLAIN),
            CCSCHED_VECTOR_SSE2 => Vector::sse2(),
            CCSCHED_VECTOR_AVX2 => Vector::avx2(),
            CCSCHED_VECTOR_AVX512 => Vector::avx512(),
            CCSCHED_VECTOR_NEON => Vector::neon(),
            _ => return Err(Error::Invalid(&"unknown vector path")),
        }
        .ok_or(Error::Unsupported(&"this processor lacks that vector path"))
    }

    fn hooks(&self) -> Hooks {
        Hooks {
            user: self.user,
            destroy: self.destroy,
            retain: self.retain,
            release: self.release,
            log: self.log,
            wake: self.wake,
        }
    }
}

/// Creates a scheduler. `options` may be NULL, for the native profile and no hooks.
///
/// In a callback: allowed. Any thread; never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_create(
    options: *const ccsched_options,
    scheduler: *mut *mut ccsched_t,
) -> ccsched_status {
    // SAFETY: the module's contract.
    guarded(|| unsafe {
        let (options, size) = if options.is_null() {
            (ccsched_options::default(), Ok(()))
        } else {
            read_sized(options, offset_of!(ccsched_options, profile))
        };
        let mut scheduler = out(scheduler);
        scheduler.set(ptr::null_mut());
        let user = Owned::new(options.user, options.destroy);
        let made =
            size.and_then(|()| scheduler.require()).and_then(|()| Shared::create(options.read()?));
        let made = made.map(|made| {
            user.hand_over();
            scheduler.set(boundary::to_c(made));
        });
        boundary::status(made.inspect_err(|&error| options.hooks().refuse("ccsched_create", error)))
    })
}

/// Destroys the scheduler: destroys every context, posts included, and releases every target.
/// Calls made meanwhile, or later under ccsched_ref, return CCSCHED_DESTROYED.
///
/// In a callback: no further callback runs, and the work is done as the outermost call returns.
/// Any thread; waits its turn, and after CCSCHED_BUSY the scheduler is still there.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_destroy(scheduler: *mut ccsched_t) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_destroy", Destroy, |guard| {
            guard.destroy();
            Ok(())
        })
    }
}

/// Keeps the pointer safe to use until a matching ccsched_unref, even after ccsched_destroy. Take
/// one for each worker that may post after the scheduler is gone. It does not delay destruction.
///
/// In a callback: allowed. Any thread; never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_ref(scheduler: *mut ccsched_t) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe { with_scheduler(scheduler, |scheduler| scheduler.add_host_reference("ccsched_ref")) }
}

/// Gives back a reference from ccsched_ref.
///
/// In a callback: allowed. Any thread; never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_unref(scheduler: *mut ccsched_t) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe { with_scheduler(scheduler, |scheduler| scheduler.drop_host_reference("ccsched_unref")) }
}

/// Allocates now for this many updates and timers in all, each on a target of its own, and keeps
/// that memory when they leave. A later call replaces the numbers; 0 and 0 lets the memory go. It
/// covers the default clock. Names, long keys, fixed updates, script entries in the cocos profiles,
/// and native timers that count ticks or run on every tick may still allocate.
///
/// In a callback: allowed. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_reserve(
    scheduler: *mut ccsched_t,
    updates: usize,
    timers: usize,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_reserve", Change, |guard| {
            guard.state_mut().reserve(Reserved { updates, timers })
        })
    }
}

/// Advances by `dt` seconds and runs fixed steps, updates, timers, script entries and posts. `dt`
/// must be finite; the cocos profiles narrow it to float. A native clock runs for 200 years.
///
/// In a callback: CCSCHED_NESTED, except in a post. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_tick(scheduler: *mut ccsched_t, dt: f64) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe { call(scheduler, "ccsched_tick", Tick, |guard| tick::tick(guard, dt)) }
}

/// Caps the `dt` of each tick, before any time scale, so that a stall or a breakpoint does not
/// arrive as one huge frame. 0, the default, means no cap.
///
/// In a callback: applies from the next tick. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_set_max_dt(
    scheduler: *mut ccsched_t,
    seconds: f64,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_set_max_dt", Change, |guard| guard.state_mut().set_max_dt(seconds))
    }
}

/// How much `dt` may pass after the last tick before anything is due, time scales allowed for. It
/// is 0 while a post or anything that needs every tick is waiting, and infinity if nothing will
/// come due. Otherwise it is at most the cap on `dt`, so that sleeping loses no time.
///
/// In a callback: allowed, though the running tick may yet change the answer. Any thread; never
/// waits. If another thread is ticking, the wake hook is called when it has finished.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_next_deadline(
    scheduler: *mut ccsched_t,
    seconds: *mut f64,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        let mut seconds = out(seconds);
        call(scheduler, "ccsched_next_deadline", Ask, |guard| {
            seconds.require()?;
            seconds.set(tick::next_deadline(guard));
            Ok(())
        })
    }
}

/// Switches on the CCSCHED_CURE_ flags given, and switches off the others. Each rids a cocos
/// profile of one of the engine's traps, and so changes the game's calls. The native profile has
/// none of those traps, and refuses the flags.
///
/// In a callback: applies from the next tick. Any thread; waits its turn.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn ccsched_set_cures(
    scheduler: *mut ccsched_t,
    flags: u32,
) -> ccsched_status {
    // SAFETY: the module's contract.
    unsafe {
        call(scheduler, "ccsched_set_cures", Change, |guard| {
            boundary::known_flags(flags, CCSCHED_CURE_KEEP_REMAINDER | CCSCHED_CURE_REARM)?;
            guard.state_mut().set_cures(Cures::from_bits_truncate(flags))
        })
    }
}
