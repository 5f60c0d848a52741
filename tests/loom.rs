//! The interleavings of a few threads' calls, under loom. `make check-loom` runs these; they need
//! a library built on loom's primitives, so a plain `cargo test` does not compile them.

#![cfg(loom)]
#![allow(unsafe_code, unsafe_op_in_unsafe_fn, clippy::undocumented_unsafe_blocks)]

use ccsched::*;
use loom::cell::UnsafeCell;
use loom::sync::atomic::{AtomicBool, AtomicUsize, Ordering::*};
use loom::thread::{self, JoinHandle};
use std::ffi::c_void;
use std::ptr::null_mut;

fn spawn(work: impl FnOnce() + 'static) -> JoinHandle<()> {
    struct Anywhere(Box<dyn FnOnce()>);
    unsafe impl Send for Anywhere {}
    let work = Anywhere(Box::new(work));
    thread::Builder::new().stack_size(1 << 17).spawn(move || { work }.0()).unwrap()
}

/// The profile and the option flags of a scheduler.
type Setup = (u32, u32);

const QUEUEING: Setup = (CCSCHED_PROFILE_COCOS3, CCSCHED_OPTION_QUEUE_REMOVALS);

fn model(test: unsafe fn(*mut ccsched_t)) {
    model_with((CCSCHED_PROFILE_NATIVE, 0), test);
}

/// Runs `test` with a new scheduler, on a thread with room for the library's frames. That is done
/// for each of the gate's two pairs of fences.
fn model_with((profile, flags): Setup, test: unsafe fn(*mut ccsched_t)) {
    for flags in [flags, flags | CCSCHED_OPTION_NO_PROCESS_BARRIER] {
        let mut builder = loom::model::Builder::new();
        builder.preemption_bound.get_or_insert(2);
        builder.check(move || {
            let run = move || unsafe {
                let (mut s, size) = (null_mut(), size_of::<ccsched_options>());
                let options = ccsched_options { size, profile, flags, ..Default::default() };
                assert_eq!(ccsched_create(&options, &mut s), CCSCHED_OK);
                test(s);
            };
            spawn(run).join().unwrap();
        });
    }
}

fn pointer<T>(value: &T) -> *mut c_void {
    std::ptr::from_ref(value).cast_mut().cast()
}

/// Loom reports a race on the cell unless the library orders every use of it.
unsafe extern "C-unwind" fn bump(cell: *mut c_void, _: f32) {
    (*cell.cast::<UnsafeCell<u32>>()).with_mut(|count| *count += 1);
}

#[derive(Default)]
struct Fate {
    ran: AtomicUsize,
    died: AtomicUsize,
}

impl Fate {
    unsafe fn post(fate: *mut c_void, s: *mut ccsched_t) -> ccsched_status {
        unsafe extern "C-unwind" fn run(fate: *mut c_void) {
            let fate = &*fate.cast::<Fate>();
            assert_eq!((fate.ran.fetch_add(1, Relaxed), fate.died.load(Relaxed)), (0, 0));
        }
        unsafe extern "C-unwind" fn die(fate: *mut c_void) {
            (*fate.cast::<Fate>()).died.fetch_add(1, Relaxed);
        }
        let (size, owner) = (size_of::<ccsched_post_desc>(), ccsched_handle::default());
        let desc = ccsched_post_desc {
            size,
            function: Some(run),
            context: fate,
            destroy: Some(die),
            owner,
        };
        ccsched_post_ex(s, &desc, null_mut())
    }
}

#[test]
fn after_an_unschedule_the_target_is_the_callers_own() {
    model(|s| unsafe {
        let cell = UnsafeCell::new(0_u32);
        let target = pointer(&cell);
        ccsched_schedule_update(s, target, Some(bump), 0);
        let worker = spawn(move || {
            assert_eq!(ccsched_clear_target(s, target), CCSCHED_OK);
            (*target.cast::<UnsafeCell<u32>>()).with_mut(|count| *count = 100);
        });
        assert_eq!([ccsched_tick(s, 1.0), ccsched_tick(s, 1.0)], [CCSCHED_OK; 2]);
        worker.join().unwrap();
        assert_eq!(cell.with(|count| *count), 100);
        ccsched_destroy(s);
    });
}

#[test]
fn two_threads_tick_one_at_a_time() {
    model(|s| unsafe {
        let cell = UnsafeCell::new(0_u32);
        ccsched_schedule_update(s, pointer(&cell), Some(bump), 0);
        let other = spawn(move || assert_eq!(ccsched_tick(s, 1.0), CCSCHED_OK));
        assert_eq!(ccsched_tick(s, 1.0), CCSCHED_OK);
        other.join().unwrap();
        assert_eq!(cell.with(|count| *count), 2);
        ccsched_destroy(s);
    });
}

/// The first thread may be about to mark its seat while the favour goes to the second.
#[test]
fn a_thread_that_has_lost_the_favour_lets_no_third_one_in() {
    model_with(QUEUEING, |s| unsafe {
        let ask =
            move || assert_eq!(ccsched_find_update(s, s.cast(), null_mut()), CCSCHED_NOT_FOUND);
        let second = spawn(move || {
            assert_eq!(ccsched_tick(s, 1.0), CCSCHED_OK);
            let third = spawn(ask);
            ask();
            third.join().unwrap();
        });
        ask();
        second.join().unwrap();
        ccsched_destroy(s);
    });
}

/// Whichever thread runs the destructor, it runs once, and apart from the callback.
#[test]
fn a_destructor_that_a_guest_owes_is_not_lost() {
    unsafe extern "C-unwind" fn die(cell: *mut c_void) {
        bump(cell, 0.0);
    }
    model_with(QUEUEING, |s| unsafe {
        let cell = UnsafeCell::new(0_u32);
        let (context, size) = (pointer(&cell), size_of::<ccsched_timer_desc>());
        ccsched_schedule_update(s, context, Some(bump), 0);
        let (callback, destroy, mut handle) = (Some(bump as _), Some(die as _), Default::default());
        let desc = ccsched_timer_desc { size, callback, context, destroy, ..Default::default() };
        ccsched_schedule_timer_ex(s, &desc, &mut handle);
        let worker = spawn(move || assert_eq!(ccsched_cancel_and_wait(s, handle), CCSCHED_OK));
        ccsched_tick(s, 1.0);
        worker.join().unwrap();
        assert_eq!(cell.with(|count| *count), 2);
        ccsched_destroy(s);
    });
}

/// The guarantee of `CCSCHED_OPTION_QUEUE_REMOVALS`: once the removal has returned, no callback of
/// the target is running or will begin, whichever way the walk calls it.
#[test]
fn after_a_guests_removal_the_target_is_the_callers_own() {
    unsafe fn race(s: *mut ccsched_t, schedule: impl Fn(*mut c_void)) {
        let cells = [UnsafeCell::new(0_u32), UnsafeCell::new(0_u32)];
        cells.iter().map(pointer).for_each(schedule);
        ccsched_tick(s, 1.0);
        let target = pointer(&cells[1]);
        let worker = spawn(move || {
            assert_eq!(ccsched_clear_target(s, target), CCSCHED_OK);
            (*target.cast::<UnsafeCell<u32>>()).with_mut(|count| *count = 100);
        });
        assert_eq!(ccsched_tick(s, 1.0), CCSCHED_OK);
        worker.join().unwrap();
        ccsched_tick(s, 1.0);
        assert_eq!(cells[1].with(|count| *count), 100);
        ccsched_destroy(s);
    }
    model_with(QUEUEING, |s| unsafe {
        race(s, |target| _ = ccsched_schedule_update(s, target, Some(bump), 0));
    });
    model_with(QUEUEING, |s| unsafe {
        race(s, |target| {
            _ = ccsched_schedule_timer(s, target, Some(bump), 0.5, CCSCHED_FOREVER, 0.0)
        });
    });
    model_with(QUEUEING, |s| unsafe {
        race(s, |target| _ = ccsched_schedule_timer(s, target, Some(bump), 0.0, 0, 0.5));
    });
}

/// Loom gives up on a model in which the removal waits for the callback that waits for it.
#[test]
fn a_callback_can_join_a_worker_that_removes_another_target() {
    struct Scene {
        s: *mut ccsched_t,
        victim: UnsafeCell<u32>,
    }
    unsafe extern "C-unwind" fn join_worker(scene: *mut c_void, _: f32) {
        let scene = *scene.cast::<&Scene>();
        let (s, victim) = (scene.s, pointer(&scene.victim));
        spawn(move || assert_eq!(ccsched_clear_target(s, victim), CCSCHED_OK)).join().unwrap();
    }
    model_with(QUEUEING, |s| unsafe {
        let scene = &Scene { s, victim: UnsafeCell::new(0) };
        ccsched_schedule_update(s, pointer(&scene), Some(join_worker), 0);
        ccsched_schedule_update(s, pointer(&scene.victim), Some(bump), 0);
        assert_eq!(ccsched_tick(s, 1.0), CCSCHED_OK);
        assert_eq!(scene.victim.with(|count| *count), 0);
        ccsched_destroy(s);
    });
}

/// The callback enters and leaves when it calls back in, and is still running then.
#[test]
fn a_guests_removal_waits_for_a_callback_that_calls_back_in() {
    type Scene = (*mut ccsched_t, UnsafeCell<u32>);
    unsafe extern "C-unwind" fn ask_then_bump(scene: *mut c_void, dt: f32) {
        ccsched_find_update((*scene.cast::<Scene>()).0, scene, null_mut());
        bump(pointer(&(*scene.cast::<Scene>()).1), dt);
    }
    model_with(QUEUEING, |s| unsafe {
        let scene: Scene = (s, UnsafeCell::new(0));
        let target = pointer(&scene);
        ccsched_schedule_update(s, target, Some(ask_then_bump), 0);
        let worker = spawn(move || {
            assert_eq!(ccsched_unschedule_update(s, target), CCSCHED_OK);
            (*target.cast::<Scene>()).1.with_mut(|count| *count = 100);
        });
        ccsched_tick(s, 1.0);
        worker.join().unwrap();
        assert_eq!(scene.1.with(|count| *count), 100);
        ccsched_destroy(s);
    });
}

#[test]
fn a_pause_applies_before_the_next_callback_and_is_never_lost() {
    struct Scene {
        s: *mut ccsched_t,
        paused: AtomicBool,
        seen: AtomicBool,
    }
    /// Changes something, so that the walk takes up its block again.
    unsafe extern "C-unwind" fn first(scene: *mut c_void, _: f32) {
        ccsched_unschedule_script((**scene.cast::<&Scene>()).s, 1);
    }
    unsafe extern "C-unwind" fn second(scene: *mut c_void, _: f32) {
        let scene = *scene.cast::<&Scene>();
        scene.seen.store(scene.paused.load(Acquire), Relaxed);
    }
    unsafe extern "C-unwind" fn third(scene: *mut c_void, _: f32) {
        assert!(!(**scene.cast::<&Scene>()).seen.load(Relaxed));
    }
    model(|s| unsafe {
        let scene = Scene { s, paused: AtomicBool::new(false), seen: AtomicBool::new(false) };
        let targets = [&scene; 3];
        for (target, callback) in targets.iter().zip([first, second, third]) {
            ccsched_schedule_update(s, pointer(target), Some(callback), 0);
        }
        let last = pointer(&targets[2]);
        let worker = spawn(move || {
            assert_eq!(ccsched_pause_target(s, last), CCSCHED_OK);
            (**last.cast::<&Scene>()).paused.store(true, Release);
        });
        ccsched_tick(s, 1.0);
        worker.join().unwrap();
        let mut paused = false;
        assert_eq!((ccsched_is_target_paused(s, last, &mut paused), paused), (CCSCHED_OK, true));
        ccsched_destroy(s);
    });
}

#[test]
fn posts_that_race_with_a_tick_run_once() {
    model(|s| unsafe {
        let fates = [Fate::default(), Fate::default()];
        let contexts = fates.each_ref().map(pointer);
        let worker =
            spawn(move || assert_eq!(contexts.map(|fate| Fate::post(fate, s)), [CCSCHED_OK; 2]));
        ccsched_tick(s, 1.0);
        assert!(fates[0].ran.load(Relaxed) >= fates[1].ran.load(Relaxed));
        worker.join().unwrap();
        ccsched_tick(s, 1.0);
        assert!(
            fates.iter().all(|fate| (fate.ran.load(Relaxed), fate.died.load(Relaxed)) == (1, 1))
        );
        ccsched_destroy(s);
    });
}

#[test]
fn a_post_that_races_with_dropping_and_destruction_dies_once() {
    model(|s| unsafe {
        let fate = Fate::default();
        let context = pointer(&fate);
        ccsched_ref(s);
        let worker = spawn(move || {
            assert!([CCSCHED_OK, CCSCHED_DESTROYED].contains(&Fate::post(context, s)));
            ccsched_drop_posts(s);
            assert_eq!(ccsched_unref(s), CCSCHED_OK);
        });
        assert_eq!([ccsched_tick(s, 1.0), ccsched_destroy(s)], [CCSCHED_OK; 2]);
        worker.join().unwrap();
        assert_eq!(fate.died.load(Relaxed), 1);
    });
}

#[test]
fn a_call_that_waits_for_destruction_is_refused() {
    model(|s| unsafe {
        ccsched_ref(s);
        let worker = spawn(move || {
            assert!([CCSCHED_OK, CCSCHED_DESTROYED].contains(&ccsched_tick(s, 1.0)));
            assert_eq!(ccsched_unref(s), CCSCHED_OK);
        });
        assert_eq!(ccsched_destroy(s), CCSCHED_OK);
        worker.join().unwrap();
    });
}
