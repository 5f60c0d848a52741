//! A native timer's record, in two parts. Queues and cancelling need only the heads, which lie
//! together so that they stay in the cache. A body is one cache line.

use super::clocks::{Clock, SECONDS, TICKS};
use crate::error::Result;
use crate::host::Call;
use crate::store::{Boxed, Heap, Id, NONE, Owners, PAGE, Pages, Spot};
use std::ops::{Deref, DerefMut, Index, IndexMut};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// Paused, or between two places.
    Out,
    Fine,
    Coarse,
    Heap,
    Overdue,
    Loose,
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

#[derive(Clone, Copy)]
pub struct Head {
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
}

#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Body {
    /// The clock's reading at its last call, or when it was scheduled.
    pub last: u64,
    pub interval: u64,
    pub delay: u64,
    pub serial: u64,
    pub call: Call,
    pub left: u32,
    pub total: u32,
    pub burst: u32,
    /// Its lane among the steady timers, if it has one.
    pub lane: Spot,
}

// The memory budget of a target with a timer has no room for more.
const _: () = assert!(size_of::<Head>() + size_of::<Body>() <= 88);

impl Head {
    pub const BLANK: Self = Self {
        deadline: 0,
        prev: NONE,
        next: NONE,
        place: Place::Out,
        paused: false,
        in_ticks: false,
        delayed: false,
        starting: true,
        has_lane: false,
        clock: 0,
    };

    #[inline]
    pub fn line(&self) -> usize {
        if self.in_ticks { TICKS } else { SECONDS }
    }
}

impl Body {
    pub const BLANK: Self = Self {
        last: 0,
        interval: 0,
        delay: 0,
        serial: 0,
        call: Call::VACANT,
        left: 0,
        total: 0,
        burst: MERGE,
        lane: Spot::NONE,
    };

    #[inline]
    pub fn first_wait(&self) -> u64 {
        if self.delay > 0 { self.delay } else { self.interval }
    }
}

/// Both parts of a timer. It stands for the head.
pub struct Timer<'a> {
    pub head: &'a mut Head,
    pub body: &'a mut Body,
}

impl Timer<'_> {
    /// Starts counting from the present.
    #[inline(always)]
    pub fn start(&mut self, clock: &Clock) {
        let (now, reading) =
            if self.paused { (0, 0) } else { (clock.queues[self.line()].now, clock.now()) };
        (self.deadline, self.body.last) = (now + self.body.first_wait(), reading);
        (self.delayed, self.starting) = (self.body.delay > 0, false);
    }

    pub fn set_paused(&mut self, paused: bool, clock: &Clock) {
        let shift = if paused { u64::wrapping_sub } else { u64::wrapping_add };
        self.deadline = shift(self.deadline, clock.queues[self.line()].now);
        (self.body.last, self.paused) = (shift(self.body.last, clock.now()), paused);
        if self.starting && !paused {
            self.deadline = 0;
        }
    }
}

impl Deref for Timer<'_> {
    type Target = Head;
    #[inline(always)]
    fn deref(&self) -> &Head {
        self.head
    }
}

impl DerefMut for Timer<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Head {
        self.head
    }
}

struct Page {
    heads: [Head; PAGE],
    bodies: [Body; PAGE],
}

/// All the timers. Each has its entry's id, and indexing gives its head.
pub struct Timers(Pages<Page>);

#[inline(always)]
fn split(id: Id) -> (usize, usize) {
    (id as usize / PAGE, id as usize % PAGE)
}

impl Timers {
    pub const fn new(heap: Heap) -> Self {
        Self(Pages::new(heap))
    }

    /// Adds the timers that go with a new page of entries.
    pub fn add_page(&mut self, number: usize) -> Result<()> {
        self.0.reserve(number)?;
        let blank = || Page { heads: [Head::BLANK; PAGE], bodies: [Body::BLANK; PAGE] };
        self.0.put(number, Boxed::new(self.0.heap(), blank)?);
        Ok(())
    }

    pub fn free_page(&mut self, number: usize) {
        self.0.free(number);
    }

    pub fn trim(&mut self) {
        self.0.trim();
    }

    /// `None` for `NONE`.
    #[inline(always)]
    pub fn parts(&self, id: Id) -> Option<(&Head, &Body)> {
        let (number, place) = split(id);
        self.0.get(number).map(|page| (&page.heads[place], &page.bodies[place]))
    }

    /// `None` for `NONE`.
    #[inline(always)]
    pub fn try_timer(&mut self, id: Id) -> Option<Timer<'_>> {
        let (number, place) = split(id);
        let page = self.0.get_mut(number)?;
        Some(Timer { head: &mut page.heads[place], body: &mut page.bodies[place] })
    }

    #[inline(always)]
    pub fn timer(&mut self, id: Id) -> Timer<'_> {
        self.try_timer(id).expect("the timer exists")
    }

    #[inline(always)]
    pub fn body(&self, id: Id) -> &Body {
        self.parts(id).expect("the timer exists").1
    }

    /// Due timers run in this order.
    #[inline(always)]
    pub fn order(&self, id: Id) -> u128 {
        u128::from(self[id].deadline) << 64 | u128::from(self.body(id).serial)
    }
}

impl Index<Id> for Timers {
    type Output = Head;
    #[inline(always)]
    fn index(&self, id: Id) -> &Head {
        self.parts(id).expect("the timer exists").0
    }
}

impl IndexMut<Id> for Timers {
    #[inline(always)]
    fn index_mut(&mut self, id: Id) -> &mut Head {
        self.timer(id).head
    }
}

impl Owners for Timers {
    fn serial(&self, id: Id) -> u64 {
        self.body(id).serial
    }

    fn spot(&self, id: Id) -> Spot {
        self.body(id).lane
    }

    fn set_spot(&mut self, id: Id, spot: Spot) {
        self.timer(id).body.lane = spot;
    }
}
