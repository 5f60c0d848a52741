//! The library, driven through its C functions, with its invariants checked after every call.
#![allow(unsafe_code)]

mod calls;
mod hooks;
mod memory;
mod queries;
mod sleep;

use super::event::{Args, Context, Handle, Object, Reply, Scheduler, Unwind};
use super::game::Game;
use super::program::{Op, Profile, Target};
use ccsched::*;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::{self, without_provenance_mut};

/// A scheduler to which the harness holds a reference, so that it may be used after destruction.
#[derive(Clone, Copy)]
struct Library(*mut ccsched_t);

pub fn play(game: &Game) {
    ccsched::testing::let_panics_through();
    let setup = game.program.setup;
    let mut options = hooks::options(setup.holds);
    options.profile = match setup.profile {
        Profile::Native => CCSCHED_PROFILE_NATIVE,
        Profile::Cocos2 => CCSCHED_PROFILE_COCOS2,
        Profile::Cocos3 => CCSCHED_PROFILE_COCOS3,
    };
    options.quirks = setup.quirks;
    let paths = vector_paths();
    options.vector = paths[setup.vector % paths.len()];
    hooks::serve(game, |connect| {
        let mut scheduler = ptr::null_mut();
        // SAFETY: both pointers are to locals, and the reference is taken on a live scheduler.
        unsafe {
            assert_eq!(ccsched_create(&options, &mut scheduler), CCSCHED_OK);
            assert_eq!(ccsched_ref(scheduler), CCSCHED_OK);
        }
        connect(Library(scheduler));
        game.play(&mut Library(scheduler));
        // SAFETY: this gives back the reference taken above.
        assert_eq!(unsafe { ccsched_unref(scheduler) }, CCSCHED_OK);
    });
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

impl Scheduler for Library {
    fn perform(&mut self, op: Op, args: Args) -> Result<Reply, Unwind> {
        let reply = sleep::watch(op, || shielded(|| self.call(op, args)));
        // SAFETY: the harness holds a reference.
        shielded(|| unsafe { ccsched::testing::check(self.0) })?;
        reply
    }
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

fn context_of(pointer: *mut c_void) -> Context {
    pointer.addr() / 2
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
