//! What is scheduled on one clock: its timers, in their queues and lanes, and its fixed steps.

use super::clocks::{ClockId, Reading};
use super::frame_timers::{FrameTimers, moved};
use super::members::{EntryId, Members};
use super::pairing_heap::Nodes;
use super::queue::Queue;
use super::steps::Steps;
use super::time::{NEVER, Time};
use super::timer::{Counts, Location, Now, Timer, TimerEntry, TimerId, Timers, timer_mut};
use super::updates::UpdateId;
use crate::error::Result;
use crate::registry::Flags;
use crate::store::{self, BlockId, Box, Heap, Slot};

/// A clock other than the default one has lanes only beyond so many timers, as a block takes 2 KB.
const FEW: u32 = 16;

pub struct Agenda {
    /// The clock's reading. `Clocks` brings it up to date before it lends the agenda out.
    pub reading: Reading,
    pub steps: Steps,
    /// By `Counts`.
    pub queues: [Queue; 3],
    pub frame_timers: Option<Box<FrameTimers>>,
    /// The first of its fixed updates, and how many of them are not paused.
    pub first_fixed_update: Option<UpdateId>,
    pub active_fixed_updates: u32,
    pub members: Members,
}

impl Agenda {
    pub fn new(heap: Heap) -> Self {
        Self {
            reading: Reading::default(),
            steps: Steps::DEFAULT,
            queues: [Queue::EMPTY; 3],
            frame_timers: None,
            first_fixed_update: None,
            active_fixed_updates: 0,
            members: Members::new(heap),
        }
    }

    /// Forgets all that is scheduled, and keeps the memory.
    pub fn clear(&mut self) {
        self.queues.iter_mut().for_each(Queue::clear);
        if let Some(frame_timers) = &mut self.frame_timers {
            frame_timers.lanes.clear();
            frame_timers.active = 0;
        }
        (self.first_fixed_update, self.active_fixed_updates) = (None, 0);
        self.members.clear();
    }

    /// Gives an empty agenda the steps of a restored clock.
    pub fn restore(&mut self, steps: Steps) {
        self.steps = Steps { gathered_until: self.reading.time, ..steps };
        if let Some(frame_timers) = &mut self.frame_timers {
            frame_timers.last = self.reading.time;
        }
    }

    pub fn queue(&mut self, counts: Counts) -> &mut Queue {
        &mut self.queues[counts as usize]
    }

    pub fn now(&self, counts: Counts) -> Now {
        counts.now(self.reading, &self.steps)
    }

    /// Whether it has a fixed update or a fixed-step timer, and so gathers time for steps.
    pub fn has_steps(&self) -> bool {
        self.first_fixed_update.is_some() || self.queues[Counts::Steps as usize].len > 0
    }

    /// The lanes, which must have been reserved.
    pub fn lanes(&mut self) -> &mut FrameTimers {
        self.frame_timers.as_mut().expect("the clock has lanes")
    }

    /// Makes room for a new timer, and for its lane if it is to have one.
    #[inline(always)]
    pub fn make_room(&mut self, timer: &Timer, timers: &mut Timers) -> Result<()> {
        self.members.reserve_one(timer.clock)?;
        let queue = &mut self.queues[timer.counts as usize];
        queue.reserve(queue.len as usize + 1, timer.counts, self.members.heap(), timers)?;
        if self.wants_lane(timer, timer.interval) { self.reserve_lane(timers) } else { Ok(()) }
    }

    /// Whether a timer should get a lane if it has this interval.
    pub fn wants_lane(&self, timer: &Timer, interval: Time) -> bool {
        (interval, timer.counts, timer.lane) == (0, Counts::Seconds, Slot::NONE)
            && timer.calls > 2
            && (timer.clock == ClockId::DEFAULT || self.queues[Counts::Seconds as usize].len >= FEW)
    }

    pub fn reserve_lane(&mut self, timers: &mut Timers) -> Result<()> {
        let (heap, now) = (*self.members.heap(), self.reading.time);
        let lanes = match &mut self.frame_timers {
            Some(lanes) => lanes,
            none => none.insert(store::boxed(FrameTimers::new(heap, now), heap)?),
        };
        lanes.lanes.reserve_one(moved(timers))
    }

    /// Adds a new timer, of which this is a copy. There must be room.
    #[inline(always)]
    pub fn add(&mut self, id: TimerId, timer: &Timer, flags: Flags, timers: &mut Timers) {
        if self.wants_lane(timer, timer.interval) {
            self.lanes().add(id, timers);
        }
        self.members.add(timer.clock, EntryId::Timer(id));
        let (now, queue) = (self.now(timer.counts), self.queue(timer.counts));
        queue.len += 1;
        if flags.is_active() {
            queue.insert(id, timer.deadline, now.count, timers);
        } else {
            timer_mut(timers, id).pause(now);
        }
    }

    /// Forgets a timer, of which this is a copy.
    #[inline(always)]
    pub fn remove(&mut self, id: TimerId, timer: &Timer, timers: &mut Timers) {
        let Timer { clock, counts, lane, .. } = *timer;
        self.queue(counts).remove(id, timer, timers);
        self.queue(counts).len -= 1;
        self.members.remove(clock, EntryId::Timer(id));
        if lane != Slot::NONE {
            self.lanes().remove(lane);
        }
    }

    /// A copy of a timer, with what the lanes keep for it filled in.
    pub fn whole(&self, entry: &TimerEntry) -> Timer {
        match (&self.frame_timers, entry.data.own.location) {
            (Some(lanes), Location::Lane) => lanes.whole(entry, self.reading.time),
            _ => entry.data.own,
        }
    }

    /// Takes a timer from wherever it is, until `put_in`. Its times are then those of its clock.
    pub fn take_out(&mut self, id: TimerId, timers: &mut Timers) {
        let timer = timer_mut(timers, id);
        let now = self.now(timer.counts);
        match timer.location {
            Location::Paused => timer.resume(now),
            Location::Lane => self.lanes().leave(&mut timers[id], now.time),
            _ => self.queue(timer.counts).remove(id, &{ *timer }, timers),
        }
    }

    /// Queues a timer that is out, or pauses it if its flags say so.
    #[inline(always)]
    pub fn put_in(&mut self, id: TimerId, timers: &mut Timers) {
        let entry = &mut timers[id];
        let Timer { counts, deadline, .. } = entry.data.own;
        let now = self.now(counts);
        if entry.flags.is_active() {
            self.queue(counts).insert(id, deadline, now.count, timers);
        } else {
            entry.data.own.pause(now);
        }
    }

    /// Brings a timer's location into line with its pause flags, which have just changed. One that
    /// has a turn in this round keeps it, as it may be resumed in time.
    pub fn follow_flags(&mut self, id: TimerId, timers: &mut Timers) {
        let location = timer_mut(timers, id).location;
        if location != Location::Due {
            self.take_out(id, timers);
            if location == Location::Lane && self.lanes().has_turn(timers[id].serial()) {
                timer_mut(timers, id).burst = 0;
                self.queue(Counts::Seconds).insert_due(id, timers);
            } else {
                self.put_in(id, timers);
            }
        }
    }

    /// Gives the due timers of one queue their turns in this round.
    pub fn pick(&mut self, counts: Counts, round: u64, timers: &mut Timers) {
        let (now, queue) = (self.now(counts).count, &mut self.queues[counts as usize]);
        match &mut self.frame_timers {
            _ if queue.len == 0 => {}
            Some(lanes) if counts == Counts::Seconds => lanes.pick(queue, now, round, timers),
            _ => queue.pick(now, timers, |_| false),
        }
    }

    /// The timer outside the lanes whose turn is next. Those that count ticks come last.
    pub fn first_due(&self) -> Option<TimerId> {
        self.queues.iter().find_map(|queue| queue.due.first())
    }

    /// The next lanes to call, if they come before the first due timer.
    pub fn lanes_to_call(&mut self, timers: &Timers) -> Option<(BlockId, u64)> {
        let lanes = self.frame_timers.as_mut()?;
        lanes.before(self.queues[Counts::Seconds as usize].due.first().map(|id| timers.key(id)))
    }

    /// Passes over a due timer that is not to be called. It starts now if it `may_start`.
    pub fn pass_over(&mut self, id: TimerId, may_start: bool, timers: &mut Timers) {
        self.take_out(id, timers);
        if may_start {
            let timer = timer_mut(timers, id);
            timer.start(self.now(timer.counts));
        }
        self.put_in(id, timers);
    }

    /// Puts back the timers that a round has not called.
    pub fn end_round(&mut self, timers: &mut Timers) {
        while let Some(id) = self.first_due() {
            self.pass_over(id, false, timers);
        }
        if let Some(lanes) = &mut self.frame_timers {
            lanes.end_round(&mut self.queues[Counts::Seconds as usize], self.reading.time, timers);
        }
    }

    /// Whether something that goes by this count is due whatever the deadlines. A fixed update counts
    /// even while it is paused.
    fn is_always_due(&self, counts: Counts) -> bool {
        match counts {
            Counts::Seconds => self.frame_timers.as_ref().is_some_and(|lanes| lanes.active > 0),
            Counts::Ticks => false,
            Counts::Steps => self.first_fixed_update.is_some(),
        }
    }

    /// When the next call that goes by this count is due, or `Time::MAX`.
    pub fn next_due(&mut self, counts: Counts, timers: &mut Timers) -> Time {
        if self.is_always_due(counts) { 0 } else { self.queue(counts).earliest(timers) }
    }

    /// As `next_due`, but it may be a little early.
    #[inline(always)]
    pub fn next_alarm(&mut self, counts: Counts, timers: &Timers) -> Time {
        if self.is_always_due(counts) { 0 } else { self.queue(counts).lower_bound(timers) }
    }

    /// How much of the clock's time may pass before the host should tick.
    pub fn wait(&mut self, timers: &mut Timers) -> Option<Time> {
        let has_step = self.active_fixed_updates > 0
            || self.queue(Counts::Steps).earliest(timers) != Time::MAX;
        let deadline = self.next_due(Counts::Seconds, timers);
        let waits = [
            (self.next_due(Counts::Ticks, timers) < NEVER).then_some(0),
            (deadline < NEVER).then(|| deadline - self.reading.time),
            has_step.then(|| self.steps.time_to_next()),
        ];
        waits.into_iter().flatten().min()
    }

    pub fn trim(&mut self, keeps_wheel: bool, budget: &mut usize) {
        self.queues.iter_mut().skip(keeps_wheel.into()).for_each(Queue::trim);
        if let Some(frame_timers) = &mut self.frame_timers {
            frame_timers.lanes.trim(0, budget);
        }
        self.members.trim();
    }
}
