//! Clocks: their scales, pauses and fixed steps. The cocos profiles have only the one scale.

use super::queue::Queue;
use super::steady::Steady;
use super::time::{self, NEVER, PER_SECOND};
use crate::error::{Error, Result};
use crate::limits::{CCSCHED_MAX_CALLS_PER_TICK, CCSCHED_MAX_CLOCKS};
use crate::state::{Core, UpdateColumns};
use crate::store::{Array, Heap, Lanes};
use std::ops::{Index, IndexMut};

pub const NO_CLOCKS: Error = Error::Unsupported(&"that use of clocks needs the native profile");

/// A clock's two time lines.
pub const SECONDS: usize = 0;
pub const TICKS: usize = 1;

/// Slots of 12 ms, a little under a frame, so the ring reaches 12 s ahead.
const SECONDS_SHIFT: u32 = 23;

pub struct Clock {
    /// Its slot, below the count of clocks made before it. `None` once destroyed: it is freed
    /// when no walk can be in it.
    id: Option<u64>,
    pub scale: f64,
    pub paused: bool,
    /// Whether it runs in this tick: it was there, and has not been paused, since the tick began.
    pub active: bool,
    pub dt: f32,
    pub queues: [Queue; 2],
    pub steady: Steady,
    /// Marked lanes were added by this tick.
    pub fixed: Lanes<UpdateColumns>,
    step: u64,
    max_steps: u32,
    /// Time towards the next fixed step.
    gathered: u64,
    /// This tick's fixed steps, and their length.
    pub steps: u32,
    pub step_dt: f32,
}

/// What the host is told of a clock.
#[derive(Default)]
pub struct Reading {
    pub scale: f64,
    pub time: f64,
    pub ticks: u64,
    pub step: f64,
    pub fraction: f64,
    pub max_steps: u32,
    pub paused: bool,
}

pub struct Clocks {
    slots: Array<Option<Clock>>,
    /// The slots in use, oldest clock first.
    order: Array<u16>,
    made: u64,
    /// The clock whose steady timers a fast run is calling.
    pub walked: u16,
}

impl Clock {
    fn new(heap: Heap, id: u64) -> Self {
        Self {
            id: Some(id),
            scale: 1.0,
            paused: false,
            active: false,
            dt: 0.0,
            queues: [Queue::new(heap, SECONDS_SHIFT), Queue::new(heap, 0)],
            steady: Steady::new(heap),
            fixed: Lanes::new(heap),
            step: PER_SECOND / 60,
            max_steps: 8,
            gathered: 0,
            steps: 0,
            step_dt: 0.0,
        }
    }

    #[inline]
    pub fn now(&self) -> u64 {
        self.queues[SECONDS].now
    }

    pub fn time_to_step(&self) -> u64 {
        self.step.saturating_sub(self.gathered)
    }

    pub fn id(&self) -> u64 {
        self.id.unwrap_or_default()
    }

    #[inline]
    fn advance(&mut self, dt: f64) {
        (self.active, self.steps) = (!self.paused, 0);
        if self.paused {
            return;
        }
        let units = time::units(dt * self.scale);
        self.dt = (dt * self.scale) as f32;
        self.queues[SECONDS].now += units;
        self.queues[TICKS].now += 1;
        if !self.fixed.is_empty() {
            let gathered = self.gathered + units;
            self.steps = (gathered / self.step).min(self.max_steps.into()) as u32;
            (self.gathered, self.step_dt) = (gathered % self.step, time::seconds(self.step) as f32);
        }
    }
}

impl Clocks {
    pub const fn new(heap: Heap) -> Self {
        Self { slots: Array::new(heap), order: Array::new(heap), made: 0, walked: 0 }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.order.len()
    }

    /// The slot of the clock at this place in the order of age.
    #[inline]
    pub fn nth(&self, place: usize) -> Option<u16> {
        self.order.get(place).copied()
    }

    pub fn all(&self) -> impl Iterator<Item = &Clock> {
        self.slots.iter().flatten()
    }

    #[inline]
    pub fn all_mut(&mut self) -> impl Iterator<Item = (u16, &mut Clock)> {
        self.slots.iter_mut().zip(0..).filter_map(|(clock, slot)| Some((slot, clock.as_mut()?)))
    }

    /// Frees the clocks that have been destroyed.
    #[inline]
    pub fn sweep(&mut self) {
        for place in (1..self.order.len()).rev() {
            if self[self.order[place]].id.is_none() {
                let slot = self.order.remove(place);
                self.slots[usize::from(slot)] = None;
            }
        }
    }
}

impl Index<u16> for Clocks {
    type Output = Clock;
    #[inline(always)]
    fn index(&self, slot: u16) -> &Clock {
        self.slots[usize::from(slot)].as_ref().expect("the clock exists")
    }
}

impl IndexMut<u16> for Clocks {
    #[inline(always)]
    fn index_mut(&mut self, slot: u16) -> &mut Clock {
        self.slots[usize::from(slot)].as_mut().expect("the clock exists")
    }
}

impl Core {
    /// The slot of the clock with this id.
    #[inline(always)]
    pub fn clock_slot(&self, id: u64) -> Result<u16> {
        if id == 0 { Ok(0) } else { self.native_clock(id) }
    }

    fn native_clock(&self, id: u64) -> Result<u16> {
        if !self.is_native() {
            return Err(NO_CLOCKS);
        }
        let slot = id as u16;
        match self.native.clocks.slots.get(usize::from(slot)) {
            Some(Some(clock)) if clock.id == Some(id) => Ok(slot),
            _ => Err(Error::NotFound),
        }
    }

    pub fn create_clock(&mut self) -> Result<u64> {
        if !self.is_native() {
            return Err(NO_CLOCKS);
        }
        let Clocks { slots, order, made, .. } = &mut self.native.clocks;
        if order.len() >= CCSCHED_MAX_CLOCKS as usize || *made >> 48 != 0 {
            return Err(Error::Limit(&"CCSCHED_MAX_CLOCKS"));
        }
        order.reserve(1)?;
        if order.len() == slots.len() {
            slots.reserve(1)?;
            slots.push(None);
        }
        let slot = slots.iter().rposition(Option::is_none).expect("a slot is free");
        let id = *made << 16 | slot as u64;
        slots[slot] = Some(Clock::new(slots.heap(), id));
        order.push(slot as u16);
        *made += 1;
        Ok(id)
    }

    pub fn destroy_clock(&mut self, id: u64) -> Result<()> {
        let slot = self.native_clock(id)?;
        if slot == 0 {
            return Err(Error::Invalid(&"the default clock cannot be destroyed"));
        }
        let clock = &self.native.clocks[slot];
        let in_use = clock.queues.iter().any(|queue| queue.members > 0)
            || !clock.fixed.is_empty()
            || self.updates.blocks().any(|block| block.columns.clocks.contains(&slot));
        if in_use {
            self.remove_where(|_, entry| entry.clock == slot);
        }
        let clock = &mut self.native.clocks[slot];
        (clock.id, clock.paused, clock.active) = (None, true, false);
        if !self.walking {
            self.native.clocks.sweep();
        }
        Ok(())
    }

    pub fn set_time_scale(&mut self, id: u64, scale: f64) -> Result<()> {
        const WHY: &&str = &"a time scale must be finite";
        let slot = self.clock_slot(id)?;
        if !self.is_native() {
            self.cocos.scale = crate::cocos::finite(scale, WHY)?;
        } else if scale.is_finite() {
            self.native.clocks[slot].scale = scale;
        } else {
            return Err(Error::Invalid(WHY));
        }
        Ok(())
    }

    pub fn set_clock_paused(&mut self, id: u64, paused: bool) -> Result<()> {
        let slot = self.native_clock(id)?;
        let clock = &mut self.native.clocks[slot];
        (clock.paused, clock.active) = (paused, clock.active && !paused);
        Ok(())
    }

    pub fn set_fixed_step(&mut self, id: u64, step: f64, max_steps: u32) -> Result<()> {
        let slot = self.native_clock(id)?;
        let step = time::units(step);
        if step == 0 || step == NEVER || max_steps == 0 {
            return Err(Error::Invalid(
                &"the step must be finite and above 0, and max_steps above 0",
            ));
        }
        if max_steps > CCSCHED_MAX_CALLS_PER_TICK {
            return Err(Error::Limit(&"CCSCHED_MAX_CALLS_PER_TICK"));
        }
        let clock = &mut self.native.clocks[slot];
        (clock.step, clock.max_steps) = (step, max_steps);
        Ok(())
    }

    pub fn read_clock(&self, id: u64) -> Result<Reading> {
        let slot = self.clock_slot(id)?;
        if !self.is_native() {
            return Ok(Reading { scale: self.cocos.scale.into(), ..Reading::default() });
        }
        let clock = &self.native.clocks[slot];
        Ok(Reading {
            scale: clock.scale,
            time: time::seconds(clock.now()),
            ticks: clock.queues[TICKS].now,
            step: time::seconds(clock.step),
            fraction: (clock.gathered as f64 / clock.step as f64).min(1.0),
            max_steps: clock.max_steps,
            paused: clock.paused,
        })
    }

    #[inline(never)]
    pub fn advance_clocks(&mut self, dt: f64) -> Result<()> {
        let clocks = &mut self.native.clocks;
        if clocks
            .all()
            .any(|clock| !clock.paused && clock.now() + time::units(dt * clock.scale) >= NEVER)
        {
            return Err(Error::Limit(&"a clock would pass 200 years"));
        }
        clocks.all_mut().for_each(|(_, clock)| clock.advance(dt));
        self.native.tick_serial = self.entries.next_serial();
        Ok(())
    }
}
