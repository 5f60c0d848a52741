//! A timing wheel of two rings. Adding a timer and cancelling it are a few stores.
//!
//! Time is cut into spans, and a fine slot holds the timers of one span, in no order. A coarse slot
//! covers half the fine ring, so its timers can move there a few at a time while the slot before
//! it passes. With spans of 12 ms the fine ring reaches 6 seconds ahead, and the coarse one 13
//! minutes.

use crate::native::links::{Links, Nodes};
use crate::native::time::Time;
use crate::native::timer::{Place, TimerId, Timers, timer_mut};
use std::ops::Range;

/// The first timers of a slot's lists. Following a list mostly waits for memory, so a slot has
/// several, which are followed side by side.
pub type Heads = [Option<TimerId>; 8];
pub const NO_HEADS: Heads = [None; 8];

const FINE: Time = 512;
const COARSE: Time = 256;
/// A coarse slot covers 2^COARSER spans.
const COARSER: u32 = FINE.ilog2() - 1;

pub struct Wheel {
    /// A span is 2^shift long.
    shift: u32,
    /// The first span that time has not reached. The rings start here.
    next: Time,
    fine: [Heads; FINE as usize],
    coarse: [Heads; COARSE as usize],
}

impl Wheel {
    pub fn new(shift: u32, now: Time) -> Self {
        let (fine, coarse) = ([NO_HEADS; FINE as usize], [NO_HEADS; COARSE as usize]);
        Self { shift, next: (now >> shift) + 1, fine, coarse }
    }

    pub fn reset(&mut self, now: Time) {
        *self = Self::new(self.shift, now);
    }

    /// The part of a queue with this wheel that a deadline in the future belongs in.
    #[inline]
    pub fn place_for(&self, deadline: Time) -> Place {
        let span = deadline >> self.shift;
        match span - self.next {
            0..FINE => Place::Fine,
            ..0 => Place::Near,
            _ if (span >> COARSER) - (self.next >> COARSER) < COARSE => Place::Coarse,
            _ => Place::Heap,
        }
    }

    /// The slot with this number, in the fine ring or the coarse one.
    #[inline]
    pub fn slot(&mut self, ring: Place, number: Time) -> &mut Heads {
        match ring {
            Place::Fine => &mut self.fine[number as usize % FINE as usize],
            _ => &mut self.coarse[number as usize % COARSE as usize],
        }
    }

    /// A slot of this ring is 2^shift long.
    #[inline]
    fn shift(&self, ring: Place) -> u32 {
        if ring == Place::Fine { self.shift } else { self.shift + COARSER }
    }

    /// The head of the list that a timer belongs in.
    #[inline]
    fn head(&mut self, id: TimerId, ring: Place, deadline: Time) -> &mut Option<TimerId> {
        &mut self.slot(ring, deadline >> self.shift(ring))[id.number() as usize % NO_HEADS.len()]
    }

    #[inline(always)]
    pub fn insert(&mut self, id: TimerId, ring: Place, deadline: Time, timers: &mut Timers) {
        let next = self.head(id, ring, deadline).replace(id);
        let timer = timer_mut(timers, id);
        (timer.links.prev, timer.links.next, timer.place) = (None, next, ring);
        if let Some(next) = next {
            timers.links(next).prev = Some(id);
        }
    }

    /// Takes out the timer that has this deadline and these links.
    #[inline(always)]
    pub fn unlink(
        &mut self,
        id: TimerId,
        ring: Place,
        deadline: Time,
        links: Links<TimerId>,
        timers: &mut Timers,
    ) {
        match links.prev {
            Some(prev) => timers.links(prev).next = links.next,
            None => *self.head(id, ring, deadline) = links.next,
        }
        if let Some(next) = links.next {
            timers.links(next).prev = links.prev;
        }
    }

    /// Takes a timer out of a slot, if it has any.
    pub fn pop(&mut self, ring: Place, number: Time, timers: &mut Timers) -> Option<TimerId> {
        let id = self.slot(ring, number).iter().find_map(|&head| head)?;
        self.unlink(id, ring, number << self.shift(ring), *timers.links(id), timers);
        Some(id)
    }

    /// Turns the wheel. Returns the fine and the coarse slots that time has reached, which the
    /// caller must empty in that order.
    #[inline]
    pub fn turn(&mut self, now: Time) -> (Range<Time>, Range<Time>) {
        let from = std::mem::replace(&mut self.next, (now >> self.shift) + 1);
        let (first, last) = (from >> COARSER, self.next >> COARSER);
        (from..self.next.min(from + FINE), first + 1..(last + 1).min(first + COARSE))
    }

    /// The coarse slot whose timers fit into the fine ring by now.
    pub fn next_coarse(&self) -> Time {
        (self.next >> COARSER) + 1
    }

    /// The first timer of each list that has any.
    #[cfg(feature = "testing")]
    pub fn heads(&self) -> impl Iterator<Item = TimerId> {
        self.fine.iter().chain(&self.coarse).flatten().flatten().copied()
    }

    /// The ring's first slot that has a timer, if that slot begins before `limit`.
    pub fn first_slot(&mut self, ring: Place, limit: Time) -> Option<Time> {
        let slots = match ring {
            Place::Fine => self.next..self.next + FINE,
            _ => self.next_coarse()..self.next_coarse() + COARSE - 1,
        };
        let end = slots.end.min(((limit - 1) >> self.shift(ring)) + 1);
        (slots.start..end).find(|&number| *self.slot(ring, number) != NO_HEADS)
    }
}
