//! The library, driven through its C functions, with its invariants checked between calls.
#![allow(unsafe_code)]

mod calls;
mod hooks;
mod memory;
mod queries;
mod saving;
mod sleep;
pub mod strangers;
mod values;

use super::event::{Args, Context, Handle, Object, Reply, Scheduler, Unwind};
use super::game::Game;
use super::program::{Op, Profile, Setup, Target};
use ccsched::*;
use std::cell::Cell;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::{self, without_provenance_mut};

/// A scheduler to which the harness holds a reference, so that it may be used after destruction.
#[derive(Clone, Copy)]
struct Library(*mut ccsched_t);

/// Plays against whichever scheduler is current, since a reload may bring a new one.
pub struct Current;

/// Gives what the program has saved.
pub fn play(game: &Game) -> Vec<Vec<u8>> {
    ccsched::testing::let_panics_through();
    NEXT_CHECK.set(0);
    hooks::serve(game, || {
        hooks::LIBRARY.set(Library::create(game.program.setup));
        game.play(&mut Current);
        hooks::LIBRARY.get().let_go();
    });
    saving::finish()
}

impl Library {
    fn create(setup: Setup) -> Self {
        let mut options = hooks::options(setup.holds);
        options.profile = match setup.profile {
            Profile::Native => CCSCHED_PROFILE_NATIVE,
            Profile::Cocos2 => CCSCHED_PROFILE_COCOS2,
            Profile::Cocos3_0 => CCSCHED_PROFILE_COCOS3_0,
            Profile::Cocos3_2 => CCSCHED_PROFILE_COCOS3_2,
            Profile::Cocos3_8 => CCSCHED_PROFILE_COCOS3_8,
            Profile::Cocos3_15 => CCSCHED_PROFILE_COCOS3_15,
            Profile::Cocos3 => CCSCHED_PROFILE_COCOS3,
            Profile::Axmol => CCSCHED_PROFILE_AXMOL,
        };
        options.quirks = setup.quirks;
        options.flags = if setup.repeats_ids { CCSCHED_OPTION_REPEATABLE_IDS } else { 0 };
        let paths = vector_paths();
        options.vector = paths[setup.vector % paths.len()];
        let mut scheduler = ptr::null_mut();
        // SAFETY: both pointers are to locals, and the reference is taken on a live scheduler.
        unsafe {
            assert_eq!(ccsched_create(&options, &mut scheduler), CCSCHED_OK);
            assert_eq!(ccsched_ref(scheduler), CCSCHED_OK);
        }
        hooks::count_scheduler();
        Library(scheduler)
    }

    fn let_go(self) {
        // SAFETY: this gives back the reference that `create` took.
        assert_eq!(unsafe { ccsched_unref(self.0) }, CCSCHED_OK);
    }
}

fn vector_paths() -> Vec<u32> {
    let mut paths = vec![CCSCHED_VECTOR_AUTO, CCSCHED_VECTOR_PLAIN];
    #[cfg(target_arch = "x86_64")]
    paths.push(CCSCHED_VECTOR_SSE2);
    #[cfg(target_arch = "x86_64")]
    paths.extend(is_x86_feature_detected!("avx2").then_some(CCSCHED_VECTOR_AVX2));
    #[cfg(target_arch = "x86_64")]
    paths.extend(is_x86_feature_detected!("avx512f").then_some(CCSCHED_VECTOR_AVX512));
    #[cfg(target_arch = "aarch64")]
    paths.push(CCSCHED_VECTOR_NEON);
    paths
}

impl Scheduler for Current {
    fn perform(&mut self, op: Op, args: Args) -> Result<Reply, Unwind> {
        if matches!(op, Op::Destroy) {
            check_invariants()?;
        }
        let reply = sleep::watch(op, || shielded(|| hooks::LIBRARY.get().call(op, args)));
        if hooks::with_game(|game| game.lines()) >= NEXT_CHECK.get() {
            check_invariants()?;
        }
        reply
    }
}

thread_local! {
    /// The length of the record at which the invariants are next checked.
    static NEXT_CHECK: Cell<usize> = const { Cell::new(0) };
}

/// A check takes a pass over everything, so the checks thin out as a program goes on.
fn check_invariants() -> Result<(), Unwind> {
    let lines = hooks::with_game(|game| game.lines());
    NEXT_CHECK.set(lines + lines / 8);
    // SAFETY: the harness holds a reference.
    shielded(|| unsafe { ccsched::testing::check(hooks::LIBRARY.get().0) })
}

/// Stops the game's exception, and turns any other panic into a fault that can be shrunk.
fn shielded<T>(work: impl FnOnce() -> T) -> Result<T, Unwind> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        if !panic.is::<Unwind>() {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied());
            hooks::fault(format!("panic: {}", text.unwrap_or("without a message")));
        }
        Unwind
    })
}

/// A struct of the header with every field at its default, `size` apart.
fn blank<T>() -> T {
    // SAFETY: it is used only for structs of the header, for which zero is a valid value, and
    // whose first field is their size.
    unsafe {
        let mut value: T = std::mem::zeroed();
        ptr::from_mut(&mut value).cast::<usize>().write(size_of::<T>());
        value
    }
}

/// Targets differ only in the upper half of the address, and contexts are odd.
const TARGET_SHIFT: u32 = usize::BITS / 2;

fn target_pointer(target: Target) -> *mut c_void {
    without_provenance_mut((target as usize) << TARGET_SHIFT)
}

fn target_of(pointer: *mut c_void) -> Target {
    (pointer.addr() >> TARGET_SHIFT) as Target
}

fn context_pointer(context: Option<Context>) -> *mut c_void {
    without_provenance_mut(context.map_or(0, |context| context * 2 + 1))
}

/// The bits of a context's address from this one up tell which restore made it, if any did.
const RESTORE_SHIFT: u32 = 20;

fn context_of(pointer: *mut c_void) -> Context {
    pointer.addr() % (1 << RESTORE_SHIFT) / 2
}

fn object_of(pointer: *mut c_void) -> Object {
    if pointer.addr() % 2 == 1 {
        Object::Context(context_of(pointer))
    } else {
        Object::Target(target_of(pointer))
    }
}

fn pack(handle: ccsched_handle) -> Handle {
    Handle::from(handle.generation) << 64
        | Handle::from(handle.index) << 32
        | Handle::from(handle.revision)
}

fn unpack(handle: Handle) -> ccsched_handle {
    let (generation, index) = ((handle >> 64) as u64, (handle >> 32) as u32);
    ccsched_handle { generation, index, revision: handle as u32 }
}

fn ok(status: ccsched_status) -> Result<(), ccsched_status> {
    if status == CCSCHED_OK { Ok(()) } else { Err(status) }
}
