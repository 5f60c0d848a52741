//! Where a cocos timer's fields are kept, and making, changing and removing one.

use super::List;
use crate::error::{Error, Result};
use crate::host::{Call, Pointer};
use crate::state::{Core, ENDLESS, Entry, Flags, Kind, Missed, TimerSpec, Timing};
use crate::store::{Columns, Id, LANES, NONE, Pos};

/// The elapsed time that means "not started", however a timer comes by it.
pub const FRESH: f32 = -1.0;

/// What a fast run needs. The vector code reads only the first two columns.
#[repr(C, align(64))]
pub struct TimerColumns {
    /// NaN in gaps, and in paused lanes, whose true time is parked in their records.
    pub elapsed: [f32; LANES],
    /// The elapsed time at which the next call is due.
    pub threshold: [f32; LANES],
    pub calls: [Call; LANES],
    pub counts: [Count; LANES],
}

/// Calls left, and calls in all; either may be `ENDLESS`.
#[derive(Clone, Copy)]
pub struct Count {
    pub left: u32,
    pub total: u32,
}

impl Columns for TimerColumns {
    type Key = u64;
    type Row = (f32, f32, Call, Count);
    const VACANT: Self = Self {
        elapsed: [f32::NAN; LANES],
        threshold: [0.0; LANES],
        calls: [Call::VACANT; LANES],
        counts: [Count { left: 0, total: 0 }; LANES],
    };

    #[inline]
    fn get(&self, lane: usize) -> Self::Row {
        (self.elapsed[lane], self.threshold[lane], self.calls[lane], self.counts[lane])
    }

    #[inline]
    fn set(&mut self, lane: usize, row: Self::Row) {
        (self.elapsed[lane], self.threshold[lane], self.calls[lane], self.counts[lane]) = row;
    }

    #[inline]
    fn vacate(&mut self, lane: usize) {
        self.elapsed[lane] = f32::NAN;
    }
}

/// The fields that a fast run does not need.
#[derive(Clone, Copy)]
pub struct Record {
    key: u64,
    parked: f32,
    interval: f32,
    delay: f32,
    waiting: bool,
}

/// A timer as the rules describe it, gathered from its lane and its record.
#[derive(Clone, Copy)]
pub struct Timer {
    pub call: Call,
    pub elapsed: f32,
    pub interval: f32,
    pub delay: f32,
    pub waiting: bool,
    pub count: Count,
}

impl Timer {
    #[inline]
    fn new(call: Call, spec: &TimerSpec) -> Self {
        let (interval, delay) = (spec.interval as f32, spec.delay as f32);
        let count = Count { left: spec.calls(), total: spec.calls() };
        Self { call, elapsed: FRESH, interval, delay, waiting: delay > 0.0, count }
    }

    pub fn restart(&mut self) {
        (self.elapsed, self.waiting, self.count.left) = (FRESH, self.delay > 0.0, self.count.total);
    }

    #[inline]
    pub fn threshold(&self, cocos2: bool) -> f32 {
        if self.waiting {
            self.delay
        } else if cocos2 || self.interval > 0.0 {
            self.interval
        } else {
            // 3.x compares the elapsed time with itself.
            f32::NEG_INFINITY
        }
    }
}

impl List {
    #[inline]
    pub(super) fn of(entry: &Entry) -> Self {
        if entry.kind == Kind::Script { Self::Scripts } else { Self::Groups }
    }
}

impl Core {
    #[inline]
    pub(super) fn cocos_key(&self, id: Id) -> u64 {
        self.cocos.records[self.entries[id].detail].key
    }

    #[inline]
    pub(super) fn cocos_place(&self, id: Id) -> (List, Pos) {
        let entry = &self.entries[id];
        let list = List::of(entry);
        (list, self.cocos.lanes[list as usize].find(id, self.cocos_key(id), entry.serial))
    }

    fn load(&self, id: Id, (list, at): (List, Pos)) -> Timer {
        let Record { parked, interval, delay, waiting, .. } =
            self.cocos.records[self.entries[id].detail];
        let lanes = &self.cocos.lanes[list as usize];
        let (elapsed, _, call, count) = lanes.row(at);
        let elapsed = if lanes.block(at).is_active(at.lane()) { elapsed } else { parked };
        Timer { call, elapsed, interval, delay, waiting, count }
    }

    pub fn cocos_timer(&self, id: Id) -> Timer {
        self.load(id, self.cocos_place(id))
    }

    /// Lets `change` edit a timer, then brings its lane into line with it and with its flags.
    pub fn edit_cocos<T>(&mut self, id: Id, change: impl FnOnce(&mut Timer) -> T) -> T {
        let place = self.cocos_place(id);
        let mut timer = self.load(id, place);
        let result = change(&mut timer);
        self.store(id, place, &timer);
        result
    }

    fn store(&mut self, id: Id, (list, at): (List, Pos), timer: &Timer) {
        let entry = &self.entries[id];
        let record = &mut self.cocos.records[entry.detail];
        (record.parked, record.waiting) = (timer.elapsed, timer.waiting);
        (record.interval, record.delay) = (timer.interval, timer.delay);
        // A cancelled script entry looks fresh, so that the walk stops at it, paused or not.
        let cancelled = entry.flags.any(Flags::CANCELLED);
        let active = cancelled || self.is_active(id);
        let elapsed = if cancelled {
            FRESH
        } else if active {
            timer.elapsed
        } else {
            f32::NAN
        };
        let row = (elapsed, timer.threshold(self.is_cocos2()), timer.call, timer.count);
        let lanes = self.cocos.list(list);
        lanes.expect(at);
        lanes.set_marked(at, timer.waiting || cancelled);
        let block = lanes.block_mut(at);
        block.columns.set(at.lane(), row);
        block.set_active(at.lane(), active);
    }

    /// Applies the call to `old` and returns that, if there is one; otherwise makes room.
    #[inline]
    pub fn prepare_cocos(&mut self, spec: &TimerSpec, old: Option<Id>) -> Result<Option<Id>> {
        if spec.missed != Missed::Merge || spec.count_ticks || spec.start_next_tick {
            return Err(Error::Unsupported(&"that timer option needs the native profile"));
        }
        if let Some(old) = old {
            self.schedule_again(old, spec);
            return Ok(Some(old));
        }
        self.cocos.records.reserve(1)?;
        self.cocos
            .list(if spec.script.is_some() { List::Scripts } else { List::Groups })
            .reserve_one()?;
        Ok(None)
    }

    fn schedule_again(&mut self, id: Id, spec: &TimerSpec) {
        self.warn_of_kept_timer(id, spec);
        let cocos2 = self.is_cocos2();
        self.edit_cocos(id, |timer| {
            let new = Timer::new(timer.call, spec);
            *timer = if cocos2 { Timer { interval: new.interval, ..*timer } } else { new };
        });
        self.note_scheduled_again(id);
    }

    #[inline]
    pub fn add_cocos(&mut self, id: Id, spec: &TimerSpec) {
        let entry = self.entries[id];
        let key = match entry.kind {
            Kind::Script => u64::MAX - entry.serial,
            _ if entry.target == NONE => entry.serial,
            _ => self.join_group(id, entry.target, spec.entry.paused).unwrap_or(entry.serial),
        };
        let timer = Timer::new(spec.entry.call, spec);
        let Timer { interval, delay, waiting, call, count, .. } = timer;
        self.entries[id].detail =
            self.cocos.records.insert(Record { key, parked: FRESH, interval, delay, waiting });
        let active = !entry.flags.any(Flags::PAUSED) && !self.targets.is_paused(entry.target);
        let row =
            (if active { FRESH } else { f32::NAN }, timer.threshold(self.is_cocos2()), call, count);
        let lanes = self.cocos.list(List::of(&entry));
        let at = lanes.insert(id, key, row, active, |id| self.entries[id].serial);
        if waiting {
            lanes.set_marked(at, true);
        }
        if key != entry.serial && entry.target != NONE {
            self.warn_of_pause_flag(id, spec.entry.paused);
        }
    }

    /// Returns the key of the target's group, unless this timer makes the group.
    #[inline]
    fn join_group(&mut self, id: Id, target: Id, paused: bool) -> Option<u64> {
        let record = &mut self.targets[target];
        if !record.has_group() {
            record.set_group(true);
            record.set_paused(paused);
            self.hold(target);
            return None;
        }
        let visited = self.add_to_visit(id, target);
        visited.or_else(|| self.timer_before(id).map(|sibling| self.cocos_key(sibling)))
    }

    #[inline]
    pub fn take_cocos(&mut self, id: Id, entry: &Entry) -> Pointer {
        let (list, at) = self.cocos_place(id);
        let (_, _, call, count) = self.cocos.list(list).row(at);
        if self.cocos.visit.is_some() {
            self.remove_from_visit(id, entry);
            self.orphan_firing(id, count.left);
        }
        self.cocos.list(list).remove(at);
        self.cocos.records.remove(entry.detail);
        call.object
    }

    /// The engine only marks a script entry; its next walk removes it.
    pub fn cancel_script(&mut self, id: Id) {
        if !self.entries[id].flags.any(Flags::CANCELLED) {
            self.forget_script_id(id);
            self.entries[id].flags.set(Flags::CANCELLED, true);
            self.refresh(id);
        }
    }

    pub fn is_spent(&self, id: Id) -> bool {
        !self.is_native() && self.cocos_timer(id).count.left == 0
    }

    pub fn cocos_timing(&self, id: Id) -> Timing {
        let timer = self.cocos_timer(id);
        let elapsed = if timer.elapsed == FRESH { 0.0 } else { f64::from(timer.elapsed) };
        let remaining = f64::from(timer.threshold(self.is_cocos2())) - elapsed;
        // 2.x counts a call only when it has returned.
        let begun = self.is_cocos2() && self.is_running(id) && timer.count.left != ENDLESS;
        Timing {
            interval: timer.interval.into(),
            remaining: if remaining.is_nan() { f64::INFINITY } else { remaining.max(0.0) },
            calls_left: timer.count.left.saturating_sub(begun.into()),
            counts_ticks: false,
        }
    }

    /// The running timers' elapsed times and thresholds.
    pub fn cocos_times(&self) -> impl Iterator<Item = (Id, f32, f32)> {
        self.cocos.lanes.iter().flat_map(|lanes| lanes.blocks()).flat_map(|block| {
            let (ids, columns) = (&block.ids, &block.columns);
            (0..LANES)
                .filter(|&lane| block.is_active(lane))
                .map(|lane| (ids[lane], columns.elapsed[lane], columns.threshold[lane]))
        })
    }

    pub fn next_cocos_deadline(&self) -> f64 {
        if self.updates.first_of(Pos::START, |block| block.active | block.marked).is_some() {
            return 0.0;
        }
        let scale = f64::from(self.cocos.scale);
        self.cocos_times().fold(f64::INFINITY, |soonest, (_, elapsed, threshold)| {
            if elapsed == FRESH || elapsed >= threshold {
                0.0
            } else if scale > 0.0 {
                // Rounded up, so that narrowing it cannot leave the timer just short.
                soonest.min(f64::from((threshold - elapsed).next_up()) / scale)
            } else {
                soonest
            }
        })
    }

    /// Panics unless lanes, records and entries agree.
    pub fn check_cocos(&self) {
        for lanes in &self.cocos.lanes {
            lanes.check(|id| self.entries[id].serial);
            for at in lanes.positions() {
                let (id, block) = (lanes.id(at), lanes.block(at));
                let (timer, cancelled) =
                    (self.cocos_timer(id), self.entries[id].flags.any(Flags::CANCELLED));
                assert_eq!(lanes.key(at), self.cocos_key(id));
                assert_eq!(block.is_active(at.lane()), cancelled || self.is_active(id));
                assert_eq!(block.is_marked(at.lane()), cancelled || timer.waiting);
                assert_eq!(lanes.row(at).1.to_bits(), timer.threshold(self.is_cocos2()).to_bits());
                assert!(
                    self.timer_before(id)
                        .is_none_or(|older| self.cocos_key(older) == lanes.key(at))
                );
            }
            for block in lanes.blocks() {
                assert!(
                    (0..LANES)
                        .all(|lane| block.is_active(lane) || block.columns.elapsed[lane].is_nan())
                );
            }
        }
        assert_eq!(
            self.cocos.lanes.iter().map(|lanes| lanes.len()).sum::<usize>(),
            self.cocos.records.len()
        );
        assert!(self.walking || self.cocos.visit.is_none() && self.cocos.firing.is_none());
    }
}
