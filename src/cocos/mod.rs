//! The timers of the cocos profiles: lanes in the engine's walk order, advanced by vector code.
//!
//! All arithmetic is single precision, one rounding to a step, as the engine's is.

mod check;
mod clear;
mod firing;
mod kernel;
mod lane;
mod timers;
mod visit;
mod walk;

pub use clear::clear_from;
pub use kernel::Vector;
pub use walk::walk;

use crate::error::{Error, Result};
use crate::state::Entries;
use crate::store::{Heap, LANES, Lanes};
use lane::TimerColumns;

/// The two walks over timers in a tick.
#[derive(Clone, Copy, PartialEq, Eq)]
enum List {
    /// Keyed by the serial of the timer that made the group.
    Groups,
    /// Keyed so that the newest comes first.
    Scripts,
}

pub struct Cocos {
    pub vector: Vector,
    pub scale: f32,
    /// This tick's `dt`, scaled.
    pub dt: f32,
    /// By `List`. Marked lanes are waiting out their delay, or are cancelled script entries.
    lanes: [Lanes<TimerColumns>; 2],

    /// The elapsed times of the block in hand, as they were before the whole block was advanced.
    before: [f32; LANES],
    visit: Option<visit::Visit>,
    firing: Option<firing::Firing>,
}

/// Narrows a `dt` or a scale.
pub fn finite(value: f64, why: &'static &'static str) -> Result<f32> {
    Some(value as f32).filter(|value| value.is_finite()).ok_or(Error::Invalid(why))
}

impl Cocos {
    pub fn new(heap: Heap, vector: Vector) -> Self {
        Self {
            vector,
            scale: 1.0,
            dt: 0.0,
            lanes: [Lanes::new(heap), Lanes::new(heap)],

            before: [0.0; LANES],
            visit: None,
            firing: None,
        }
    }

    #[inline]
    fn list(&mut self, list: List) -> &mut Lanes<TimerColumns> {
        &mut self.lanes[list as usize]
    }

    #[inline]
    pub fn set_dt(&mut self, dt: f64) -> Result<()> {
        const WHY: &&str = &"dt, and dt times the scale, must be finite as floats";
        self.dt = finite((dt as f32 * self.scale).into(), WHY)?;
        Ok(())
    }

    pub fn reserve(&mut self, timers: usize) -> Result<()> {
        self.list(List::Groups).reserve_total(timers)
    }

    pub fn trim(&mut self, timers: usize, budget: &mut usize) {
        self.list(List::Groups).trim(timers, budget);
        self.list(List::Scripts).trim(0, budget);
    }

    #[inline]
    pub fn compact(&mut self, entries: &mut Entries) -> bool {
        self.lanes.iter_mut().fold(false, |unfinished, lanes| lanes.compact(entries) | unfinished)
    }
}
