//! Arguments: mostly few and round, so that they tie, and now and then hostile.

use super::{Generator, Size};
use crate::harness::program::{Flaw, Form, Name, Pick, Profile, Selector, TIMER_FUNCTIONS, Target};
use ccsched::CCSCHED_FOREVER;

const ODD_TIMES: [f64; 12] =
    [-1.0, -0.25, -0.0, 1e-40, 1e-10, 1e-9, 3.2e8, 1e30, 1e300, f64::INFINITY, -1e30, f64::NAN];

/// How a program's intervals are spread.
#[derive(Clone, Copy, PartialEq)]
pub enum Rhythm {
    Mixed,
    EveryTick,
    /// Almost but not quite the same.
    Bunched,
    /// From moments to days; so are the ticks.
    Scattered,
}

impl Generator<'_> {
    /// Game data is often `float`.
    fn narrowed(&mut self, number: f64) -> f64 {
        if self.dice.one_in(3) { f64::from(number as f32) } else { number }
    }

    fn time(&mut self, usual: &[f64]) -> f64 {
        let time = self.exact_time(usual);
        self.narrowed(time)
    }

    fn exact_time(&mut self, usual: &[f64]) -> f64 {
        if self.hostile && self.dice.one_in(8) {
            self.dice.pick(&ODD_TIMES)
        } else if self.rhythm == Rhythm::Scattered {
            self.stretch
                * self.dice.pick(&[0.001, 0.03, 0.1, 1.0, 30.0, 300.0])
                * self.dice.below(256) as f64
        } else if self.dice.one_in(if self.size >= Size::Party { 2 } else { 8 }) {
            let rate = self.dice.pick(&[97.0, 97.0, 75.0, 144.0, 165.0]);
            self.stretch * self.dice.below(256) as f64 / rate
        } else {
            self.stretch * self.dice.pick(usual)
        }
    }

    pub(super) fn dt(&mut self) -> f64 {
        let dt = self.time(&[0.25, 0.25, 0.25, 0.5, 0.5, 1.0, 1.0 / 60.0, 0.1, 0.0, 2.0]);
        if self.noisy {
            dt + self.stretch * self.dice.pick(&[0.0, 0.01, -0.01, 0.02, -0.02, 0.05])
        } else {
            dt
        }
    }

    pub(super) fn interval(&mut self) -> f64 {
        match self.rhythm {
            Rhythm::EveryTick if !self.dice.one_in(5) => 0.0,
            Rhythm::Bunched if !self.dice.one_in(16) => {
                self.stretch * 0.5 + 1e-6 * self.dice.below(256) as f64
            }
            _ => self.time(&[0.0, 0.0, 0.25, 0.25, 0.5, 0.5, 1.0, 0.1, 0.3, 3.0]),
        }
    }

    pub(super) fn delay(&mut self) -> f64 {
        if self.dice.one_in(if self.rhythm == Rhythm::EveryTick { 8 } else { 3 }) {
            self.interval()
        } else {
            0.0
        }
    }

    pub(super) fn scale(&mut self) -> f64 {
        if self.hostile && self.dice.one_in(4) {
            return self.dice.pick(&ODD_TIMES);
        }
        let scale = self.dice.pick(&[1.0, 1.0, 2.0, 0.5, 0.3, 1.0 / 7.0, 0.0, -1.0, -0.3]);
        self.narrowed(scale)
    }

    pub(super) fn repeat(&mut self) -> u32 {
        const FOREVER: u32 = CCSCHED_FOREVER;
        self.dice.pick(&[FOREVER, FOREVER, FOREVER, FOREVER - 1, FOREVER - 2, 0, 0, 1, 2, 5])
    }

    pub(super) fn priority(&mut self) -> i32 {
        if self.size >= Size::Party && self.dice.one_in(8) {
            return self.dice.below(80) as i32 - 40;
        }
        self.dice.pick(&[0, 0, 0, 0, 1, 1, -1, -1, 2, -2, i32::MIN, i32::MAX])
    }

    pub(super) fn clock(&mut self) -> usize {
        if self.extras && self.profile == Profile::Native {
            self.dice.below(self.clocks)
        } else {
            0
        }
    }

    pub(super) fn flag(&mut self, flag: u32, odds: usize) -> u32 {
        if self.dice.one_in(odds) { flag } else { 0 }
    }

    /// Whether to use an option that only the native profile has; the others must refuse it.
    pub(super) fn native_option(&mut self, odds: usize) -> bool {
        match self.profile {
            Profile::Native => self.extras && self.dice.one_in(odds),
            _ => self.hostile && self.dice.one_in(40),
        }
    }

    pub(super) fn form(&mut self, could_be_short: bool) -> Form {
        match self.dice.pick(&[Form::Owned, Form::Owned, Form::Bare, Form::Short]) {
            Form::Short if !could_be_short => Form::Owned,
            form => form,
        }
    }

    pub(super) fn flaw(&mut self) -> Flaw {
        match self.dice.below(10) {
            5 | 6 => Flaw::Dropped(1 + self.dice.below(self.targets) as Target),
            7 => Flaw::Unknown(1 + self.dice.below(self.targets) as Target),
            8 => Flaw::Short(self.dice.below(1 << 16)),
            9 => Flaw::Flipped(self.dice.below(1 << 16)),
            _ => Flaw::None,
        }
    }

    pub(super) fn selector(&mut self) -> Selector {
        let n = self.dice.below(self.selectors) as u8;
        match self.dice.below(8) {
            0..4 if n < TIMER_FUNCTIONS => Selector::Function(n),
            4 => Selector::Member(n),
            5 if self.extras => Selector::Anonymous,
            _ => Selector::Key(n),
        }
    }

    /// Mostly a timer that has been scheduled.
    pub(super) fn timer_name(&mut self) -> (Target, Selector) {
        match self.name() {
            Name::Timer(target, selector) if self.hostile || selector != Selector::Anonymous => {
                (target, selector)
            }
            _ => (self.target(), self.selector()),
        }
    }

    pub(super) fn pick(&mut self) -> Pick {
        match self.dice.below(6) {
            0 => Pick::Earlier(self.dice.below(self.names.len() + 1)),
            1 | 2 if self.inside.is_some() => Pick::Own,
            _ => Pick::Latest(self.name()),
        }
    }
}
