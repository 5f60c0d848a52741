//! One clock's record, and the table of all of them.

use crate::native::links::{Links, Nodes, PairingHeap};
use crate::native::time::{Ratio, Time};
use crate::store::{Box, Id, Slab};
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

/// A clock's place in the table. The host's id for it has a serial number as well.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClockId(pub(super) NonZeroU32);

impl ClockId {
    /// No slab gives out this number.
    pub const DEFAULT: Self = Self(NonZeroU32::MIN);

    pub fn number(self) -> u32 {
        self.0.get()
    }

    pub(super) fn slot<T>(self) -> Id<T> {
        Id::new(self.0.get()).expect("the number is not 0")
    }

    pub(super) fn of<T>(slot: Id<T>) -> Self {
        Self(NonZeroU32::new(slot.number()).expect("the number is not 0"))
    }
}

#[derive(Clone, Copy, Default)]
pub struct Reading {
    pub time: Time,
    /// The ticks in which the clock was not paused.
    pub ticks: Time,
}

/// What a sleeping clock is woken for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    /// The time of a deadline has come.
    Deadline,
    /// A certain tick has come.
    Tick,
    /// The clock has reached the end of its life, so the tick must be refused.
    End,
}

impl Reason {
    pub const ALL: [Self; 3] = [Self::Deadline, Self::Tick, Self::End];

    /// The part of a reading that alarms for this reason go by.
    pub fn part_of(self, reading: Reading) -> Time {
        if self == Self::Tick { reading.ticks } else { reading.time }
    }
}

#[derive(Clone, Copy)]
pub struct Alarm {
    /// By the clock's own reading.
    pub when: Time,
    /// The same moment by its source's reading. It means something only while `is_queued`.
    pub key: Time,
    /// Whether it is in its source's heap.
    pub is_queued: bool,
    links: Links<ClockId>,
}

impl Alarm {
    pub const OFF: Self = Self { when: Time::MAX, key: 0, is_queued: false, links: Links::NONE };
}

/// For each reason, the alarms of the clocks that follow one source.
pub type Alarms = [PairingHeap<ClockId>; 3];

/// A time line that is advanced in every tick, and shared by the running clocks that have this
/// scale and no parent, the default one aside.
pub struct Line {
    pub scale: f64,
    pub now: Reading,
    /// The time before the latest tick, for taking that tick back.
    pub time_before: Time,
    pub alarms: Alarms,
    pub clocks: u32,
    /// Its place in the list of lines.
    pub position: u32,
}

/// What a clock takes its time from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// Each tick advances the default clock itself.
    Tick,
    Line(Id<Line>),
    Parent(ClockId),
}

/// A clock's relatives.
#[derive(Clone, Copy, Default)]
pub struct Family {
    pub parent: Option<ClockId>,
    pub first_child: Option<ClockId>,
    pub prev_sibling: Option<ClockId>,
    pub next_sibling: Option<ClockId>,
}

pub struct Clock<A> {
    /// Clocks with lower serials are older.
    pub(super) serial: u64,
    /// What the host knows it by. A restored clock keeps the one that it was saved with.
    pub(super) public_id: u64,
    pub(super) family: Family,
    /// As the host gave it.
    pub(super) scale: f64,
    /// How fast it runs beside its source. A line has the scale in it already.
    pub(super) ratio: Ratio,
    /// `None` while it is paused.
    pub(super) source: Option<Source>,
    /// Its own reading and its source's, when its scale or its pause flag last changed.
    pub(super) origin: Reading,
    pub(super) source_origin: Reading,
    /// Its reading and its `dt` in the tick `read_in`. For the default clock that is `u64::MAX`.
    pub(super) now: Reading,
    pub(super) dt: f64,
    pub(super) read_in: u64,
    /// The first tick that it runs in, since it was made or last resumed.
    pub(super) runs_from: u64,
    pub(super) own_alarms: [Alarm; 3],
    pub(super) child_alarms: Alarms,
    pub(super) is_awake: bool,
    /// A destroyed clock that is awake keeps its record until no tick can be in it.
    pub(super) is_destroyed: bool,
    /// What is scheduled on it.
    pub agenda: A,
}

impl<A> Clock<A> {
    /// A paused clock at time 0. The one with serial 0 is the default clock.
    pub(super) fn new(serial: u64, agenda: A) -> Self {
        Self {
            serial,
            public_id: 0,
            family: Family::default(),
            scale: 1.0,
            ratio: Ratio::ONE,
            source: None,
            origin: Reading::default(),
            source_origin: Reading::default(),
            now: Reading::default(),
            dt: 0.0,
            read_in: if serial == 0 { u64::MAX } else { 0 },
            runs_from: u64::MAX,
            own_alarms: [Alarm::OFF; 3],
            child_alarms: [PairingHeap::EMPTY; 3],
            is_awake: serial == 0,
            is_destroyed: false,
            agenda,
        }
    }

    /// Makes a new clock of it, but for its agenda.
    pub(super) fn reset(&mut self, serial: u64) {
        (self.serial, self.family, self.source) = (serial, Family::default(), None);
        self.read_in = if serial == 0 { u64::MAX } else { 0 };
        self.runs_from = u64::MAX;
        (self.own_alarms, self.child_alarms) = ([Alarm::OFF; 3], [PairingHeap::EMPTY; 3]);
        (self.is_awake, self.is_destroyed) = (serial == 0, false);
    }

    pub fn scale(&self) -> f64 {
        self.scale
    }

    pub fn parent(&self) -> Option<ClockId> {
        self.family.parent
    }

    /// Its own flag, whatever its ancestors do.
    pub fn is_paused(&self) -> bool {
        self.source.is_none()
    }

    /// Its reading, given its source's.
    #[inline]
    pub(super) fn reading_at(&self, source: Reading) -> Reading {
        Reading {
            time: self.origin.time + self.ratio.apply(source.time - self.source_origin.time),
            ticks: self.origin.ticks + source.ticks - self.source_origin.ticks,
        }
    }

    /// The inverse of `reading_at`: the source's first reading at which its own is `when` or more.
    pub(super) fn source_reading_for(&self, reason: Reason, when: Time) -> Option<Time> {
        let ratio = if reason == Reason::Tick { Ratio::ONE } else { self.ratio };
        match when - reason.part_of(self.origin) {
            ..=0 => Some(0),
            wait => reason.part_of(self.source_origin).checked_add(ratio.least_for(wait)?),
        }
    }
}

pub struct ClockTable<A> {
    pub default: Clock<A>,
    /// They are boxed because a page of whole clocks would be too much for a small scheduler.
    pub others: Slab<Box<Clock<A>>>,
}

impl<A> Index<ClockId> for ClockTable<A> {
    type Output = Clock<A>;
    #[inline]
    fn index(&self, id: ClockId) -> &Clock<A> {
        if id == ClockId::DEFAULT { &self.default } else { &self.others[id.slot()] }
    }
}

impl<A> IndexMut<ClockId> for ClockTable<A> {
    #[inline]
    fn index_mut(&mut self, id: ClockId) -> &mut Clock<A> {
        if id == ClockId::DEFAULT { &mut self.default } else { &mut self.others[id.slot()] }
    }
}

/// The clocks, as members of the heaps of alarms for one reason.
pub struct AlarmNodes<'a, A>(pub &'a mut ClockTable<A>, pub Reason);

impl<A> Nodes<ClockId> for AlarmNodes<'_, A> {
    type Key = Time;

    fn key(&self, id: ClockId) -> Self::Key {
        self.0[id].own_alarms[self.1 as usize].key
    }

    fn links(&mut self, id: ClockId) -> &mut Links<ClockId> {
        &mut self.0[id].own_alarms[self.1 as usize].links
    }
}
