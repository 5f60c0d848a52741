//! A native timer's record.

use super::clocks::{Clock, SECONDS, TICKS};
use crate::host::Call;
use crate::store::{Id, NONE, Slot};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// Paused, or between two places.
    Out,
    Fine,
    Coarse,
    Heap,
    Overdue,
    /// Fixed as due in this tick. It stays there if paused, as it may be resumed before its turn.
    Due,
    /// In step: its lane has its count, and the lanes' reading stands for its times.
    Steady,
    /// Paused while steady with its turn ahead. `prev` and `next` hold the tick's number.
    Benched,
}

/// As `burst`: these two policies, and otherwise the cap on a burst.
pub const MERGE: u32 = 0;
pub const RESTART: u32 = u32::MAX;

/// The fields lie in the order of how often they are read.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Timer {
    /// On its own time line. While it is paused, this and `last` are relative to the present.
    pub deadline: u64,
    pub prev: Id,
    pub next: Id,
    pub place: Place,
    pub paused: bool,
    pub in_ticks: bool,
    /// Whether the deadline is that of its delay.
    pub delayed: bool,
    /// Whether it has yet to start counting. Until it does, it is queued as long overdue.
    pub starting: bool,
    pub has_lane: bool,
    pub clock: u16,
    /// The clock's reading at its last call, or when it was scheduled.
    pub last: u64,
    pub interval: u64,
    pub call: Call,
    pub entry: Id,
    pub left: u32,
    pub burst: u32,
    pub total: u32,
    pub serial: u64,
    pub delay: u64,
}

// The memory budget of a target with a timer has no room for more.
const _: () = assert!(size_of::<Timer>() <= 88);

impl Slot for Timer {
    #[inline(always)]
    fn vacant(next: Id) -> Self {
        Self {
            deadline: 0,
            serial: 0,
            prev: NONE,
            next,
            place: Place::Out,
            paused: false,
            in_ticks: false,
            delayed: false,
            starting: true,
            has_lane: false,
            clock: 0,
            last: 0,
            interval: 0,
            call: Call::VACANT,
            entry: NONE,
            left: 0,
            burst: MERGE,
            total: 0,
            delay: 0,
        }
    }

    fn next_vacant(&self) -> Id {
        self.next
    }

    fn is_vacant(&self) -> bool {
        self.entry == NONE
    }

    fn vacate(&mut self, next: Id) {
        (self.entry, self.next) = (NONE, next);
    }
}

impl Timer {
    /// Due timers run in this order.
    #[inline]
    pub fn order(&self) -> u128 {
        u128::from(self.deadline) << 64 | u128::from(self.serial)
    }

    #[inline]
    pub fn line(&self) -> usize {
        if self.in_ticks { TICKS } else { SECONDS }
    }

    #[inline]
    pub fn first_wait(&self) -> u64 {
        if self.delay > 0 { self.delay } else { self.interval }
    }

    /// Starts counting from the present.
    #[inline(always)]
    pub fn start(&mut self, clock: &Clock) {
        let (now, reading) =
            if self.paused { (0, 0) } else { (clock.queues[self.line()].now, clock.now()) };
        (self.deadline, self.last) = (now + self.first_wait(), reading);
        (self.delayed, self.starting) = (self.delay > 0, false);
    }

    pub fn set_paused(&mut self, paused: bool, clock: &Clock) {
        let shift = if paused { u64::wrapping_sub } else { u64::wrapping_add };
        self.deadline = shift(self.deadline, clock.queues[self.line()].now);
        (self.last, self.paused) = (shift(self.last, clock.now()), paused);
        if self.starting && !paused {
            self.deadline = 0;
        }
    }
}
