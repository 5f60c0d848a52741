//! `../peer.h` for `timer-queue`, a hierarchical timer wheel, with a slot of one millisecond.

use std::{ffi::c_void, slice};

use timer_queue::{Timer, TimerQueue};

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
    wheel: TimerQueue<Call>,
    handles: Vec<Timer>,
    now: u64,
}

#[unsafe(no_mangle)]
extern "C" fn peer_create(capacity: usize) -> Box<Peer> {
    let wheel = TimerQueue::with_capacity(capacity);
    Box::new(Peer { wheel, handles: Vec::with_capacity(capacity), now: 0 })
}

#[unsafe(no_mangle)]
extern "C" fn peer_destroy(_peer: Box<Peer>) {}

#[unsafe(no_mangle)]
unsafe extern "C" fn peer_schedule(peer: &mut Peer, timers: *const PeerTimer, count: usize) {
    // SAFETY: the caller passes an array and its length.
    let timers = unsafe { slice::from_raw_parts(timers, count) };
    let Peer { wheel, handles, now } = peer;
    handles.clear();
    handles.extend(timers.iter().map(|timer| wheel.insert(*now + timer.milliseconds, timer.call)));
}

#[unsafe(no_mangle)]
unsafe extern "C" fn peer_cancel(peer: &mut Peer, positions: *const u32, count: usize) {
    // SAFETY: the caller passes an array and its length.
    for &position in unsafe { slice::from_raw_parts(positions, count) } {
        peer.wheel.remove(peer.handles[position as usize]);
    }
}

#[unsafe(no_mangle)]
extern "C" fn peer_poll(peer: &mut Peer, milliseconds: u64) {
    peer.now += milliseconds;
    while let Some(call) = peer.wheel.poll(peer.now) {
        (call.function)(call.target, 0.0);
    }
}
