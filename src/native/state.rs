//! The native profile's state, its clocks as the host sees them, and its memory.

use super::agenda::Agenda;
use super::clocks::{ClockId, Clocks};
use super::time::{self, Time};
use super::timer::{Counts, TimerId};
use super::updates::{self, Registry, UpdateLanes, UpdateList};
use crate::error::Result;
use crate::handle::Kind;
use crate::registry::{Pending, Reserved};
use crate::store::{Box, Heap, Lanes};

/// Where the entry that is being called can be found.
#[derive(Clone, Copy)]
pub enum Calling {
    Nothing,
    /// At the cursor of the updates or of the fixed updates.
    Update(Kind),
    /// At the cursor of this clock's lanes of timers.
    Lane(ClockId),
    /// With the periods that it missed, and how late it is.
    Timer {
        id: TimerId,
        missed: Time,
        late: Time,
    },
}

#[repr(C)]
pub struct Native {
    pub(super) registry: Registry,
    pub(super) clocks: Clocks<Agenda>,
    pub(super) updates: UpdateLanes<i32>,
    pub(super) fixed_updates: UpdateLanes<(u32, i32)>,
    pub(super) heap: Heap,
    /// Whether a tick is running, and has yet to come to its posts.
    pub(super) is_walking: bool,
    /// The serial of the first entry scheduled during this tick, and during this fixed step.
    pub(super) first_of_tick: u64,
    pub(super) first_of_step: u64,
    pub(super) calling: Calling,
    /// The timer that is in the midst of a burst, and its calls so far.
    pub(super) burst: Option<(TimerId, u32)>,
    /// An empty one, which the next restore fills.
    pub(super) spare: Option<Box<Native>>,
}

/// What the host is told of a clock.
#[derive(Default)]
pub struct ClockInfo {
    pub scale: f64,
    pub time: f64,
    pub ticks: u64,
    pub step: f64,
    pub fraction: f64,
    pub max_steps: u32,
    pub tolerance: f64,
    pub paused: bool,
    pub parent: Option<u64>,
}

impl Native {
    pub fn new(heap: Heap, pending: Pending) -> Result<Self> {
        Ok(Self {
            registry: Registry::new(heap, pending),
            clocks: Clocks::new(heap, Agenda::new(heap))?,
            updates: Lanes::new(heap),
            fixed_updates: Lanes::new(heap),
            heap,
            is_walking: false,
            first_of_tick: 0,
            first_of_step: 0,
            calling: Calling::Nothing,
            burst: None,
            spare: None,
        })
    }

    #[inline]
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    #[inline]
    pub fn registry_mut(&mut self) -> &mut Registry {
        &mut self.registry
    }

    pub(super) fn list(&self, kind: Kind) -> &dyn UpdateList {
        if kind == Kind::FixedUpdate { &self.fixed_updates } else { &self.updates }
    }

    pub(super) fn list_mut(&mut self, kind: Kind) -> (&mut dyn UpdateList, &mut Registry) {
        let is_fixed = kind == Kind::FixedUpdate;
        (if is_fixed { &mut self.fixed_updates } else { &mut self.updates }, &mut self.registry)
    }

    pub fn create_clock(&mut self, parent: Option<u64>) -> Result<u64> {
        let parent = parent.map(|parent| self.clocks.resolve(parent)).transpose()?;
        let id = self.clocks.create(parent, self.registry.tag(), Agenda::new(self.heap))?;
        Ok(self.clocks.public_id(id))
    }

    pub fn set_time_scale(&mut self, clock: u64, scale: f64) -> Result<()> {
        self.clocks.set_scale(self.clocks.resolve(clock)?, scale)
    }

    pub fn set_clock_paused(&mut self, clock: u64, paused: bool) -> Result<()> {
        self.clocks.set_paused(self.clocks.resolve(clock)?, paused);
        Ok(())
    }

    pub fn set_fixed_step(&mut self, clock: u64, step: f64, max_steps: u32) -> Result<()> {
        let id = self.clocks.resolve(clock)?;
        self.clocks[id].agenda.steps.set_length(step, max_steps)
    }

    pub fn set_step_tolerance(&mut self, clock: u64, seconds: f64) -> Result<()> {
        let id = self.clocks.resolve(clock)?;
        self.clocks[id].agenda.steps.set_tolerance(seconds)
    }

    pub fn clock_info(&self, clock: u64) -> Result<ClockInfo> {
        let id = self.clocks.resolve(clock)?;
        let (clock, reading) = (&self.clocks[id], self.clocks.reading(id));
        let steps = &clock.agenda.steps;
        Ok(ClockInfo {
            scale: clock.scale(),
            time: time::seconds(reading.time),
            ticks: reading.ticks.cast_unsigned(),
            step: time::seconds(steps.length),
            fraction: steps.fraction(),
            max_steps: steps.most,
            tolerance: time::span_value(steps.tolerance, false),
            paused: clock.is_paused(),
            parent: clock.parent().map(|parent| self.clocks.public_id(parent)),
        })
    }

    /// How much `dt` may pass before anything is due.
    pub fn next_deadline(&mut self) -> f64 {
        let Self { clocks, updates, registry, .. } = self;
        let mut last = None;
        while let Some(at) = updates.find_after(last, |block| block.active()) {
            if !clocks.is_stopped(updates.row(at).1) {
                return 0.0;
            }
            last = Some(at);
        }
        let least = clocks.least_dt(&mut |now, agenda| agenda.wait(now, &mut registry.timers));
        if !self.is_walking {
            self.put_clocks_to_sleep();
        }
        least
    }

    #[inline]
    pub(super) fn put_clocks_to_sleep(&mut self) {
        if self.clocks.awake().len() > 1 {
            self.clocks.sleep(|now, agenda| agenda.needs(now, &mut self.registry.timers));
        }
    }

    pub fn reserve(&mut self, reserved: Reserved) -> Result<()> {
        self.updates.reserve_total(reserved.updates)?;
        let queue = self.clocks[ClockId::DEFAULT].agenda.queue(Counts::Seconds);
        queue.reserve(reserved.timers, Counts::Seconds, &self.heap, &mut self.registry.timers)
    }

    /// Does one tick's share of closing gaps. Returns whether there may be more to do.
    pub fn compact(&mut self) -> bool {
        let Registry { updates, timers, .. } = &mut self.registry;
        let mut unfinished = self.updates.compact(updates::moved(updates))
            | self.fixed_updates.compact(updates::moved(updates));
        // Lanes of timers are walked only on clocks that stay awake.
        for position in 0..self.clocks.awake().len() {
            let id = self.clocks.awake()[position];
            if let Some(lanes) = &mut self.clocks[id].agenda.frame_timers {
                unfinished |= lanes.compact(timers);
            }
        }
        unfinished
    }

    /// Gives back memory beyond what is reserved, and counts each block off `budget`.
    pub fn trim(&mut self, reserved: Reserved, budget: &mut usize) {
        self.spare = None;
        self.updates.trim(reserved.updates, budget);
        self.fixed_updates.trim(0, budget);
        for id in self.clocks.ids() {
            if self.clocks.exists(id) {
                self.clocks[id].agenda.trim(id == ClockId::DEFAULT && reserved.timers > 0, budget);
            }
        }
        self.clocks.trim(budget);
    }
}
