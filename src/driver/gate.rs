//! Lets one thread at a time into a scheduler.
//!
//! The common way in costs one compare-and-swap, and the way out a plain store. That is why waiters
//! poll: to wake them, leaving would need a second atomic exchange, and would touch the gate after
//! another thread may have entered and destroyed it.
//!
//! Most schedulers only ever see one thread, so the first to come is favoured, where the system has
//! a barrier for the whole process. It enters by a side door, with a plain store, and then checks
//! that it is still favoured. Any other thread takes the common way, ends the favour, runs the
//! barrier, and then checks that the side door is free. So at least one of the two sees the other.

use super::sync::{self, AtomicUsize, Line};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;

const NOBODY: usize = 0;
/// As the regular: no thread is ever favoured.
const NEVER: usize = usize::MAX;
/// After this many turns running, the regular is favoured again. They pay for the next barrier.
const STREAK: usize = if cfg!(loom) { 2 } else { 1024 };

#[derive(Clone, Copy)]
pub enum Door {
    Common,
    Side,
}

pub struct Gate {
    /// By `Door`: the thread that is in it.
    doors: [AtomicUsize; 2],
    /// The regular or nobody. This and the next two change only in the common door.
    favoured: AtomicUsize,
    /// The one thread that may be favoured. Once set it stays, since a thread that has lost the
    /// favour may not know yet, and still write to the side door.
    regular: AtomicUsize,
    streak: AtomicUsize,
    /// While any thread waits, newcomers join the line, so that a busy ticker starves nobody.
    waiting: AtomicUsize,
    line: Line,
}

impl Gate {
    pub fn new(may_favour: bool) -> Self {
        let regular = if may_favour && sync::prepare_barrier() { NOBODY } else { NEVER };
        Self {
            doors: Default::default(),
            favoured: AtomicUsize::new(NOBODY),
            regular: AtomicUsize::new(regular),
            streak: AtomicUsize::new(0),
            waiting: AtomicUsize::new(0),
            line: Line::default(),
        }
    }

    #[inline(always)]
    fn door(&self, door: Door) -> &AtomicUsize {
        &self.doors[door as usize]
    }

    /// Only `thread` itself ever stores its id, so a relaxed load cannot mislead it.
    #[inline]
    pub fn is_held_by(&self, thread: usize) -> bool {
        self.doors.iter().any(|door| door.load(Relaxed) == thread)
    }

    #[inline(always)]
    pub fn try_side_door(&self, thread: usize) -> bool {
        let (side, is_favoured) = (self.door(Door::Side), || self.favoured.load(Relaxed) == thread);
        // Acquire, as an earlier thread with the same id may have been the last one in.
        if !is_favoured() || side.load(Acquire) != NOBODY {
            return false;
        }
        side.store(thread, Relaxed);
        sync::light_barrier();
        let entered = is_favoured();
        if !entered {
            self.leave(Door::Side);
        }
        entered
    }

    #[inline(always)]
    fn take(&self, thread: usize) -> Option<Door> {
        let common = self.door(Door::Common);
        if common.load(Relaxed) != NOBODY {
            return None;
        }
        common.compare_exchange(NOBODY, thread, Acquire, Relaxed).ok()?;
        if self.regular.load(Relaxed) == NEVER { Some(Door::Common) } else { self.vet(thread) }
    }

    /// For a thread in the common door: grants or ends the favour, and says by which door it is in.
    fn vet(&self, thread: usize) -> Option<Door> {
        let (regular, streak) = (self.regular.load(Relaxed), self.streak.load(Relaxed) + 1);
        let has_earned_it = regular == NOBODY || regular == thread && streak >= STREAK;
        if has_earned_it && sync::barrier_is_ready() {
            self.regular.store(thread, Relaxed);
            self.favoured.store(thread, Relaxed);
            self.door(Door::Side).store(thread, Relaxed);
            self.leave(Door::Common);
            return Some(Door::Side);
        }
        self.streak.store(if regular == thread { streak.min(STREAK) } else { 0 }, Relaxed);
        if self.favoured.load(Relaxed) != NOBODY {
            self.favoured.store(NOBODY, Relaxed);
            sync::heavy_barrier();
        }
        if self.door(Door::Side).load(Acquire) != NOBODY {
            self.leave(Door::Common);
            return None;
        }
        Some(Door::Common)
    }

    /// For a thread that is not in already.
    #[inline(always)]
    pub fn try_enter(&self, thread: usize) -> Option<Door> {
        if self.try_side_door(thread) {
            return Some(Door::Side);
        }
        if self.waiting.load(Relaxed) == 0 { self.take(thread) } else { None }
    }

    pub fn wait_to_enter(&self, thread: usize, patience: Duration) -> Option<Door> {
        self.waiting.fetch_add(1, Relaxed);
        let entered = self.line.wait(patience, || self.take(thread));
        self.waiting.fetch_sub(1, Relaxed);
        entered
    }

    #[inline(always)]
    pub fn leave(&self, door: Door) {
        self.door(door).store(NOBODY, Release);
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    /// Whether the thread got in by the side door.
    fn visit(gate: &Gate, thread: usize) -> bool {
        let door = gate.try_enter(thread).unwrap();
        assert!(gate.is_held_by(thread) && !gate.try_side_door(thread));
        gate.leave(door);
        matches!(door, Door::Side)
    }

    #[test]
    fn the_first_thread_is_favoured_until_another_comes_and_again_after_a_streak() {
        let (gate, can) = (Gate::new(true), sync::prepare_barrier());
        assert_eq!([1, 1, 2, 1].map(|thread| visit(&gate, thread)), [can, can, false, false]);
        assert!((0..2 * STREAK).all(|_| !visit(&gate, 2)));
        assert!((1..STREAK).all(|_| !visit(&gate, 1)));
        assert_eq!([1, 1, 2].map(|thread| visit(&gate, thread)), [can, can, false]);
    }

    #[test]
    fn a_thread_inside_keeps_others_out_by_either_door() {
        for may_favour in [true, false] {
            let gate = Gate::new(may_favour);
            let door = gate.try_enter(1).unwrap();
            assert!(may_favour || matches!(door, Door::Common));
            assert!(gate.try_enter(2).is_none() && gate.is_held_by(1) && !gate.is_held_by(2));
            gate.leave(door);
            assert!(!visit(&gate, 2));
        }
    }
}
