//! What is scheduled on one clock: its timers, in their queues and lanes, and its fixed steps.

use super::clocks::{ClockId, Needs, Reading};
use super::frame_timers::FrameTimers;
use super::members::{EntryId, Members};
use super::queue::{Position, Queue};
use super::steps::{Batch, Steps};
use super::time::{NEVER, Time};
use super::timer::{Counts, Left, Now, Place, Timer, TimerId, Timers, Unaligned, timer_mut};
use crate::error::Result;
use crate::spec::ENDLESS;
use crate::store::{self, Box, Columns, Heap, Slot};

/// A clock other than the default one has lanes only beyond so many timers, as a block takes 2 KB.
const FEW: u32 = 16;

pub struct Agenda {
    /// By `Counts`.
    pub queues: [Queue; 3],
    pub frame_timers: Option<Box<FrameTimers>>,
    pub steps: Steps,
    /// What this tick has left of its steps.
    pub batch: Batch,
    /// Its fixed updates and fixed-step timers. It gathers time for steps only while it has any.
    stepped: u32,
    /// Its fixed updates that are not paused.
    pub active_fixed_updates: u32,
    /// The time up to which it has gathered.
    gathered_until: Time,
    pub members: Members,
}

impl Agenda {
    pub fn new(heap: Heap) -> Self {
        Self {
            queues: [const { Queue::new() }; 3],
            frame_timers: None,
            steps: Steps::DEFAULT,
            batch: Batch::default(),
            stepped: 0,
            active_fixed_updates: 0,
            gathered_until: 0,
            members: Members::new(heap),
        }
    }

    /// Forgets all that is scheduled, and keeps the memory.
    pub fn clear(&mut self) {
        self.queues.iter_mut().for_each(Queue::clear);
        if let Some(frame_timers) = &mut self.frame_timers {
            frame_timers.lanes.clear();
            frame_timers.in_step = 0;
        }
        (self.stepped, self.active_fixed_updates) = (0, 0);
        self.members.clear();
    }

    /// Sets an empty agenda to the reading and the steps of a restored clock.
    pub fn restore(&mut self, reading: Reading, steps: Steps) {
        self.steps = steps;
        for counts in Counts::ALL {
            let now = self.now(counts, reading).count;
            self.queue(counts).start_at(now);
        }
        if let Some(frame_timers) = &mut self.frame_timers {
            frame_timers.last = reading.time;
        }
    }

    #[inline]
    pub fn queue(&mut self, counts: Counts) -> &mut Queue {
        &mut self.queues[counts as usize]
    }

    #[inline]
    pub fn now(&self, counts: Counts, reading: Reading) -> Now {
        match counts {
            Counts::Seconds => Now { count: reading.time, time: reading.time },
            Counts::Ticks => Now { count: reading.ticks, time: reading.time },
            Counts::Steps => Now { count: self.steps.simulated, time: self.steps.simulated },
        }
    }

    /// Counts a new fixed update or fixed-step timer.
    pub fn add_stepped(&mut self, reading: Reading) {
        self.gathered_until = reading.time;
        self.stepped += 1;
    }

    pub fn remove_stepped(&mut self) {
        self.stepped -= 1;
    }

    pub fn has_steps(&self) -> bool {
        self.stepped > 0
    }

    /// Works out the steps of a tick in which the clock runs.
    pub fn gather(&mut self, reading: Reading) {
        let advance = reading.time - std::mem::replace(&mut self.gathered_until, reading.time);
        self.batch = self.steps.gather(advance);
    }

    /// Makes room for a new timer. Returns whether it is to have a lane.
    #[inline(always)]
    pub fn make_room(
        &mut self,
        timer: &Timer,
        reading: Reading,
        timers: &mut Timers,
    ) -> Result<bool> {
        self.members.reserve_one(timer.clock)?;
        let queue = &mut self.queues[timer.counts as usize];
        queue.reserve(queue.len as usize + 1, timer.counts, self.members.heap(), timers)?;
        let wants_lane = self.wants_lane(timer, timer.interval);
        if wants_lane {
            self.reserve_lane(reading, timers)?;
        }
        Ok(wants_lane)
    }

    /// Whether a timer with this interval should get a lane.
    #[inline]
    pub fn wants_lane(&self, timer: &Timer, interval: Time) -> bool {
        (interval, timer.counts) == (0, Counts::Seconds)
            && timer.calls > 2
            && timer.lane().is_none()
            && (timer.clock == ClockId::DEFAULT || self.queues[Counts::Seconds as usize].len >= FEW)
    }

    pub fn reserve_lane(&mut self, reading: Reading, timers: &mut Timers) -> Result<()> {
        let heap = *self.members.heap();
        let lanes = match &mut self.frame_timers {
            Some(lanes) => lanes,
            none => none.insert(store::boxed(FrameTimers::new(heap, reading.time), heap)?),
        };
        lanes.reserve_one(timers)
    }

    /// The lanes, which must have been reserved.
    #[inline]
    pub fn lanes(&mut self) -> &mut FrameTimers {
        self.frame_timers.as_mut().expect("the clock has lanes")
    }

    #[inline]
    pub fn calls_left(&self, timer: &Timer) -> u32 {
        match (timer.left, &self.frame_timers) {
            (Left::Here(left), _) => left.0,
            (Left::InLane(at), lanes) => {
                lanes.as_ref().map_or(0, |timers| timers.lanes.row(at.0).1)
            }
        }
    }

    /// Counts a call of the timer, and returns whether it has any more.
    #[inline]
    pub fn count_call(&mut self, timer: &mut Timer) -> bool {
        if timer.calls == ENDLESS {
            return true;
        }
        let left = self.calls_left(timer) - 1;
        self.set_calls_left(timer, left);
        left > 0
    }

    #[inline]
    pub fn set_calls_left(&mut self, timer: &mut Timer, left: u32) {
        match timer.lane() {
            Some(at) => self.lanes().lanes[at].columns.set(at.lane(), (timer.call, left)),
            None => timer.left = Left::Here(Unaligned(left)),
        }
    }

    /// Counts a new timer, of which this is a copy, and puts it in its place.
    #[inline(always)]
    pub fn add(
        &mut self,
        id: TimerId,
        timer: &Timer,
        is_active: bool,
        reading: Reading,
        timers: &mut Timers,
    ) {
        self.members.add(timer.clock, EntryId::Timer(id));
        if timer.counts == Counts::Steps {
            self.add_stepped(reading);
        }
        let queue = self.queue(timer.counts);
        queue.len += 1;
        if is_active {
            queue.insert_by(id, timer.deadline, timers);
        } else {
            self.put_in(id, reading, timers);
        }
    }

    /// Forgets a timer, which has been taken from this position.
    #[inline(always)]
    pub fn remove(
        &mut self,
        id: TimerId,
        counts: Counts,
        lane: Option<Slot>,
        position: Position,
        timers: &mut Timers,
    ) {
        if let Some(at) = lane {
            self.lanes().remove(at);
        }
        if counts == Counts::Steps {
            self.remove_stepped();
        }
        let queue = self.queue(counts);
        queue.len -= 1;
        queue.unlink(id, position, timers);
    }

    /// Takes a timer from wherever it is. Its times are then those of its clock.
    pub fn take_out(&mut self, id: TimerId, reading: Reading, timers: &mut Timers) {
        let timer = timer_mut(timers, id);
        match timer.place {
            Place::Paused => timer.resume(self.now(timer.counts, reading)),
            Place::InLane => self.lanes().leave(id, reading.time, timers),
            _ => self.queue(timer.counts).remove(id, timers),
        }
    }

    /// Queues a timer that is out, or pauses it if its flags say so.
    pub fn put_in(&mut self, id: TimerId, reading: Reading, timers: &mut Timers) {
        let entry = &mut timers[id];
        let counts = entry.data.own.counts;
        if entry.flags.is_active() {
            self.queue(counts).insert(id, timers);
        } else {
            entry.data.own.pause(self.now(counts, reading));
        }
    }

    /// Brings a timer's place into line with its pause flags, which have just changed.
    pub fn follow_flags(&mut self, id: TimerId, reading: Reading, timers: &mut Timers) {
        let place = timer_mut(timers, id).place;
        if matches!(place, Place::Due | Place::Held) {
            return;
        }
        self.take_out(id, reading, timers);
        match place {
            Place::InLane if self.lanes().is_ahead(id, timers) => {
                self.queue(Counts::Seconds).push(id, Place::Suspended, timers);
            }
            Place::Suspended if self.lanes().is_ahead(id, timers) => self.lanes().enter(id, timers),
            _ => self.put_in(id, reading, timers),
        }
    }

    /// Fixes the timers that are due in this tick, and returns whether there are any. Those with
    /// serials from `first_new` on were scheduled during the tick.
    #[inline]
    pub fn begin_round(&mut self, reading: Reading, first_new: u64, timers: &mut Timers) -> bool {
        let [seconds, ticks, _] = &mut self.queues;
        seconds.collect(reading.time, timers);
        ticks.collect(reading.ticks, timers);
        if let Some(lanes) = &mut self.frame_timers {
            lanes.begin_round(seconds, first_new, timers);
        }
        self.frame_timers.is_some() || seconds.first_due().or(ticks.first_due()).is_some()
    }

    /// Passes over the first due timer, which is not to be called. It starts now if it `may_start`.
    #[inline(never)]
    pub fn pass_over(
        &mut self,
        id: TimerId,
        may_start: bool,
        reading: Reading,
        timers: &mut Timers,
    ) {
        self.take_out(id, reading, timers);
        if may_start {
            let timer = timer_mut(timers, id);
            timer.start(self.now(timer.counts, reading));
        }
        self.put_in(id, reading, timers);
    }

    /// Puts back the timers of one queue that a round has held, suspended or not reached.
    #[inline]
    pub fn put_back(&mut self, counts: Counts, reading: Reading, timers: &mut Timers) {
        while let Some(id) = self.queue(counts).left_over() {
            self.take_out(id, reading, timers);
            self.put_in(id, reading, timers);
        }
    }

    /// Ends the round of the lanes, if one is running.
    #[inline]
    pub fn end_lanes(&mut self, reading: Reading, timers: &mut Timers) {
        if let Some(lanes) = self.frame_timers.as_mut().filter(|lanes| lanes.turn.is_some()) {
            let queue = &mut self.queues[Counts::Seconds as usize];
            lanes.end_round(reading.time, timers, queue);
        }
    }

    /// Closes a tick's walk, whether it is complete or was cut short.
    #[inline]
    pub fn end_tick(&mut self, reading: Reading, timers: &mut Timers) {
        self.batch.count = 0;
        let has_left_overs = self.queues.iter().any(|queue| queue.left_over().is_some());
        if has_left_overs || self.frame_timers.as_ref().is_some_and(|lanes| lanes.turn.is_some()) {
            self.put_all_back(reading, timers);
        }
    }

    #[inline(never)]
    fn put_all_back(&mut self, reading: Reading, timers: &mut Timers) {
        self.end_lanes(reading, timers);
        Counts::ALL.into_iter().for_each(|counts| self.put_back(counts, reading, timers));
    }

    fn has_timers_in_step(&self) -> bool {
        self.frame_timers.as_ref().is_some_and(|lanes| lanes.in_step > 0)
    }

    /// The earliest deadline in a queue that a clock can reach.
    fn earliest(&mut self, counts: Counts, timers: &mut Timers) -> Option<Time> {
        Some(self.queue(counts).earliest(timers)).filter(|&deadline| deadline < NEVER)
    }

    pub fn needs(&mut self, reading: Reading, timers: &mut Timers) -> Needs {
        if self.has_steps() || self.has_timers_in_step() {
            return Needs::EveryTick;
        }
        let [time, ticks] = [Counts::Seconds, Counts::Ticks]
            .map(|counts| self.earliest(counts, timers).unwrap_or(Time::MAX));
        if time <= reading.time || ticks <= reading.ticks + 1 {
            Needs::EveryTick
        } else {
            Needs::Until(Reading { time, ticks })
        }
    }

    /// How much of the clock's time may pass before anything is due.
    pub fn wait(&mut self, reading: Reading, timers: &mut Timers) -> Option<Time> {
        if self.has_timers_in_step() || self.earliest(Counts::Ticks, timers).is_some() {
            return Some(0);
        }
        let steps_matter = self.active_fixed_updates > 0
            || self.queue(Counts::Steps).earliest(timers) != Time::MAX;
        let timer = self.earliest(Counts::Seconds, timers).map(|deadline| deadline - reading.time);
        timer.into_iter().chain(steps_matter.then(|| self.steps.time_to_next())).min()
    }

    pub fn trim(&mut self, keeps_wheel: bool, budget: &mut usize) {
        self.queues.iter_mut().skip(keeps_wheel.into()).for_each(Queue::trim);
        if let Some(frame_timers) = &mut self.frame_timers {
            frame_timers.lanes.trim(0, budget);
        }
        self.members.trim();
    }
}
