//! `../peer.h` for `nexus-timer`, a hierarchical timer wheel with slots of one millisecond.
//!
//! Scheduling, cancelling and firing taken together, it is faster at 10,000 timers than
//! `timer-queue`, `slab-wheel` and `hierarchical_hash_wheel_timer`. `bitwheel` is about level with
//! it, but needs each slot's capacity at compile time and rounds distant deadlines.

use std::{
    ffi::c_void,
    slice,
    time::{Duration, Instant},
};

use nexus_timer::{BoundedWheel, TimerHandle};

#[repr(C)]
#[derive(Clone, Copy)]
struct Call {
    function: extern "C" fn(*mut c_void, f32),
    target: *mut c_void,
}

#[repr(C)]
struct PeerTimer {
    call: Call,
    milliseconds: u64,
}

struct Peer {
    wheel: BoundedWheel<Call>,
    handles: Vec<Option<TimerHandle<Call>>>,
    due: Vec<Call>,
    now: Instant,
}

#[unsafe(no_mangle)]
extern "C" fn peer_create(capacity: usize) -> Box<Peer> {
    let now = Instant::now();
    Box::new(Peer {
        wheel: BoundedWheel::bounded(capacity, now),
        handles: Vec::with_capacity(capacity),
        due: Vec::with_capacity(capacity),
        now,
    })
}

#[unsafe(no_mangle)]
extern "C" fn peer_destroy(_peer: Box<Peer>) {}

#[unsafe(no_mangle)]
unsafe extern "C" fn peer_schedule(
    peer: &mut Peer,
    timers: *const PeerTimer,
    count: usize,
    will_cancel: bool,
) {
    // SAFETY: the caller passes an array and its length.
    let timers = unsafe { slice::from_raw_parts(timers, count) };
    let Peer { wheel, handles, now, .. } = peer;
    let timers = timers.iter().map(|t| (*now + Duration::from_millis(t.milliseconds), t.call));
    if will_cancel {
        handles.clear();
        handles.extend(timers.map(|(deadline, call)| Some(wheel.schedule(deadline, call))));
    } else {
        timers.for_each(|(deadline, call)| wheel.schedule_forget(deadline, call));
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn peer_cancel(peer: &mut Peer, positions: *const u32, count: usize) {
    // SAFETY: the caller passes an array and its length.
    for &position in unsafe { slice::from_raw_parts(positions, count) } {
        if let Some(handle) = peer.handles[position as usize].take() {
            peer.wheel.cancel(handle);
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn peer_poll(peer: &mut Peer, milliseconds: u64) {
    peer.now += Duration::from_millis(milliseconds);
    peer.wheel.poll(peer.now, &mut peer.due);
    for call in peer.due.drain(..) {
        (call.function)(call.target, 0.0);
    }
}
