//! The native profile's state, its clocks as the host sees them, and its memory.

use super::clocks::{ClockId, Clocks, Visits};
use super::time;
use super::timer::{Counts, Timer};
use super::timetable::Timetable;
use super::updates::Updates;
use super::walk::WalkState;
use crate::error::Result;
use crate::registry::{self, Pending, Reserved};
use crate::store::{Box, Heap, Slot};

pub type Registry = registry::Registry<Slot, Timer>;
pub type Lists = registry::Lists<Slot, Timer>;

#[repr(C)]
pub struct Native {
    pub(super) registry: Registry,
    pub(super) clocks: Clocks,
    pub(super) updates: Updates,
    pub(super) walk: WalkState,
    pub(super) heap: Heap,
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
            clocks: Clocks::new(heap),
            updates: Updates::new(heap),
            walk: WalkState::default(),
            heap,
            spare: None,
        })
    }
    pub fn registry(&self) -> &Registry {
        &self.registry
    }
    pub fn registry_mut(&mut self) -> &mut Registry {
        &mut self.registry
    }

    pub(super) fn timetable(&mut self) -> Timetable<'_> {
        Timetable { registry: &mut self.registry, clocks: &mut self.clocks, walk: &self.walk }
    }

    pub(super) fn visits(&mut self) -> Visits<'_> {
        Visits { clocks: &mut self.clocks, timers: &mut self.registry.timers }
    }

    pub fn begin_tick(&mut self, dt: f64) -> Result<()> {
        self.clocks.begin_tick(dt)?;
        self.walk.round += 1;
        self.walk.round_of_tick = self.walk.round;
        Ok(())
    }

    pub fn create_clock(&mut self, parent: Option<u64>) -> Result<u64> {
        let parent = parent.map(|parent| self.clocks.resolve(parent)).transpose()?;
        let id = self.clocks.create(parent, self.registry.tag())?;
        Ok(self.clocks[id].public_id)
    }

    pub fn set_time_scale(&mut self, clock: u64, scale: f64) -> Result<()> {
        self.clocks.set_scale(self.clocks.resolve(clock)?, scale)
    }

    pub fn set_clock_max_dt(&mut self, clock: u64, seconds: f64) -> Result<()> {
        self.clocks.set_max_dt(self.clocks.resolve(clock)?, seconds)
    }

    pub fn set_clock_paused(&mut self, clock: u64, paused: bool) -> Result<()> {
        self.clocks.set_paused(self.clocks.resolve(clock)?, paused);
        Ok(())
    }

    pub fn set_fixed_step(&mut self, clock: u64, step: f64, max_steps: u32) -> Result<()> {
        let id = self.clocks.resolve(clock)?;
        self.clocks.agenda(id).steps.set_length(step, max_steps)?;
        self.clocks.reconsider_steps(id);
        Ok(())
    }

    pub fn set_step_tolerance(&mut self, clock: u64, seconds: f64) -> Result<()> {
        let id = self.clocks.resolve(clock)?;
        self.clocks.agenda(id).steps.set_tolerance(seconds)?;
        self.clocks.reconsider_steps(id);
        Ok(())
    }

    pub fn clock_info(&self, clock: u64) -> Result<ClockInfo> {
        let id = self.clocks.resolve(clock)?;
        let (clock, (reading, steps)) = (&self.clocks[id], self.clocks.peek(id));
        Ok(ClockInfo {
            scale: clock.scale,
            time: time::seconds(reading.time),
            ticks: reading.ticks.cast_unsigned(),
            step: time::seconds(steps.length),
            fraction: steps.fraction(),
            max_steps: steps.most,
            tolerance: time::span_value(steps.tolerance, false),
            paused: clock.is_paused,
            parent: clock.parent().map(|parent| self.clocks[parent].public_id),
        })
    }

    /// How much `dt` may pass before anything is due.
    pub fn next_deadline(&mut self) -> f64 {
        if self.updates.any_to_call(&self.clocks) { 0.0 } else { self.visits().least_dt() }
    }

    pub fn reserve(&mut self, reserved: Reserved) -> Result<()> {
        self.updates.plain.reserve_total(reserved.updates)?;
        let queue = self.clocks.agenda(ClockId::DEFAULT).queue(Counts::Seconds);
        queue.reserve(reserved.timers, Counts::Seconds, &self.heap, &mut self.registry.timers)
    }

    /// Does one tick's share of closing gaps. Returns whether there may be more to do.
    pub fn compact(&mut self) -> bool {
        self.updates.compact(&mut self.registry.updates)
    }

    /// Gives back memory beyond what is reserved, and counts each block off `budget`.
    pub fn trim(&mut self, reserved: Reserved, budget: &mut usize) {
        self.spare = None;
        self.updates.plain.trim(reserved.updates, budget);
        self.updates.fixed.trim(0, budget);
        self.clocks.trim(reserved.timers > 0, budget);
    }

    #[cfg(feature = "testing")]
    pub fn check(&self) {
        super::check::check(self);
    }
}
