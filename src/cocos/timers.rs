//! Making, changing and removing a cocos timer, and what can be asked about one.

use super::lane::{FRESH, Timer, TimerColumns};
use super::{Cocos, List};
use crate::error::{Error, Result};
use crate::host::Pointer;
use crate::state::{Core, ENDLESS, Entries, Entry, Flags, Kind, Missed, TimerSpec, Timing};
use crate::store::{Id, LANES, Lane, Opening, Pos, Spot};

/// The lane for a timer that is a group of its own behind all others, and the group's key.
pub struct NewGroup<'a>(Opening<'a, TimerColumns>, u64);

impl NewGroup<'_> {
    #[inline(always)]
    pub fn fill(self, id: Id, spec: &TimerSpec, cocos2: bool) -> Spot {
        let (Self(mut opening, key), active) = (self, !spec.entry.paused);
        let timer = Timer::new(spec.entry.call, spec);
        if timer.waiting {
            opening.mark();
        }
        opening.fill(Lane { id, key, row: timer.row(active, cocos2), active })
    }
}

impl Cocos {
    /// `None` if no lane is ready.
    #[inline(always)]
    pub fn new_group(&mut self, serial: u64) -> Option<NewGroup<'_>> {
        Some(NewGroup(self.list(List::Groups).opening(serial)?, serial))
    }

    /// What the callback of a group's timer gets.
    #[inline]
    pub fn object(&self, spot: Spot) -> Pointer {
        self.lanes[List::Groups as usize].row(spot).2.object
    }

    #[inline(always)]
    pub fn remove_group(&mut self, spot: Spot, serial: u64, entries: &mut Entries) {
        self.list(List::Groups).remove(spot, serial, entries);
    }
}

impl Core {
    /// Applies the call to `old` and returns that, if there is one; otherwise makes room.
    #[inline(always)]
    pub fn prepare_cocos(&mut self, spec: &TimerSpec, old: Option<Id>) -> Result<Option<Id>> {
        if spec.missed != Missed::Merge || spec.count_ticks || spec.start_next_tick {
            return Err(Error::Unsupported(&"that timer option needs the native profile"));
        }
        if let Some(old) = old {
            self.schedule_again(old, spec);
            return Ok(Some(old));
        }

        self.cocos
            .list(if spec.script.is_some() { List::Scripts } else { List::Groups })
            .reserve_one(&mut self.entries)?;
        Ok(None)
    }

    #[inline(never)]
    fn schedule_again(&mut self, id: Id, spec: &TimerSpec) {
        self.warn_of_kept_timer(id, spec);
        let cocos2 = self.is_cocos2();
        self.edit_cocos(id, |timer| {
            let new = Timer::new(timer.call, spec);
            *timer = if cocos2 { Timer { interval: new.interval, ..*timer } } else { new };
        });
        self.note_scheduled_again(id);
    }

    #[inline(always)]
    pub fn add_cocos(&mut self, id: Id, entry: &Entry, spec: &TimerSpec) {
        let (mut key, mut paused) = (entry.serial, spec.entry.paused);
        if entry.kind == Kind::Script {
            key = u64::MAX - entry.serial;
        } else if let Some(pointer) = spec.entry.target {
            let record = self.entries.target_mut(entry.target);
            if record.has_group() {
                paused = record.is_paused();
                key = self.join_group(id);
            } else {
                record.set_group(true);
                record.set_paused(paused);
                self.hold(pointer);
            }
        }
        let timer = Timer::new(spec.entry.call, spec);
        let lane = Lane { id, key, row: timer.row(!paused, self.is_cocos2()), active: !paused };
        let lanes = self.cocos.list(List::of(entry));
        let at = lanes.insert(lane, entry.serial, &mut self.entries);
        self.entries[id].spot = at;
        if timer.waiting {
            lanes.set_marked(at, true);
        }
        if paused != spec.entry.paused {
            self.warn_of_pause_flag(id, spec.entry.paused);
        }
    }

    /// Returns the key of the group that the new timer's target has.
    fn join_group(&mut self, id: Id) -> u64 {
        let entry = self.entries[id];
        self.add_to_visit(id, entry.target).unwrap_or_else(|| {
            let (list, at) = self.cocos_place(entry.prev);
            self.cocos.list(list).key(at)
        })
    }

    #[inline(always)]
    pub fn take_cocos(&mut self, id: Id, entry: &Entry) -> Pointer {
        let (list, at) = (List::of(entry), entry.spot);
        if self.cocos.visit.is_some() {
            self.remove_from_visit(id, entry.target);
            self.orphan_firing(id, self.load((list, at)).left);
        }
        let lanes = self.cocos.list(list);
        // Only a destructor needs it, and it may not be in the cache.
        let object = entry.destroy.map_or(std::ptr::null_mut(), |_| lanes.row(at).2.object);
        lanes.remove(at, entry.serial, &mut self.entries);
        object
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
        !self.is_native() && self.cocos_timer(id).left == 0
    }

    pub fn cocos_timing(&self, id: Id) -> Timing {
        let timer = self.cocos_timer(id);
        let elapsed = if timer.elapsed == FRESH { 0.0 } else { f64::from(timer.elapsed) };
        let remaining = f64::from(timer.threshold(self.is_cocos2())) - elapsed;
        // 2.x counts a call only when it has returned.
        let begun = self.is_cocos2() && self.is_running(id) && timer.left != ENDLESS;
        Timing {
            interval: timer.interval.into(),
            remaining: if remaining.is_nan() { f64::INFINITY } else { remaining.max(0.0) },
            calls_left: timer.left.saturating_sub(begun.into()),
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
}
