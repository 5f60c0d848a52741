//! One timer's calls on one visit, step by step. This is where 2.x and 3.x part most.
//!
//! Each step reads the timer afresh, since a callback may have changed or removed it.

use super::lane::FRESH;
use crate::diagnostics::{BURST, Trap};
use crate::host::Call;
use crate::limits::CCSCHED_MAX_CALLS_PER_TICK;
use crate::state::{Core, Flags, Kind, Running, count_call};
use crate::store::{Id, NONE};

#[derive(Clone, Copy)]
pub enum Stage {
    /// The time has been added, or the call for the delay is over.
    Start,
    /// 2.x: in its one call. 3.x: in the call for the delay.
    Single,
    /// 3.x: in the loop that catches up, with the period fixed before it.
    Period(f32),
}

#[derive(Clone, Copy)]
pub struct Firing {
    /// `None` once the timer has been removed; then `left` and a share of `selector` remain.
    id: Option<Id>,
    left: u32,
    selector: Id,
    stage: Stage,
    calls: u32,
    scheduled_again: bool,
    restart: bool,
}

impl Core {
    /// Adds this tick's time to a timer that the walk has reached.
    pub(super) fn visit_timer(&mut self, id: Id) {
        let flags = self.entries[id].flags;
        if flags.any(Flags::CANCELLED) {
            return self.remove(id);
        }
        if flags.any(Flags::PAUSED) {
            return;
        }
        let dt = self.cocos.dt;
        let started = self.edit_cocos(id, |timer| {
            let started = timer.elapsed != FRESH;
            if started {
                timer.elapsed += dt;
            } else {
                (timer.elapsed, timer.left) = (0.0, timer.total);
            }
            started
        });
        if started {
            self.begin_firing(id, Stage::Start, 0);
        }
    }

    pub(super) fn begin_firing(&mut self, id: Id, stage: Stage, calls: u32) {
        let selector = self.entries[id].selector();
        let (scheduled_again, restart) = (false, false);
        self.cocos.firing = Some(Firing {
            id: Some(id),
            left: 0,
            selector,
            stage,
            calls,
            scheduled_again,
            restart,
        });
    }

    /// Begins the firing timer's next call, if it has one.
    pub(super) fn next_call(&mut self) -> Option<(Id, Call, f32)> {
        let firing = self.cocos.firing?;
        let id = firing.id.filter(|&id| !self.entries[id].flags.any(Flags::PAUSED));
        let next = id.and_then(|id| {
            self.due_call(id, &firing).map(|(call, dt, stage)| (id, call, dt, stage))
        });
        let Some((id, call, dt, stage)) = next else {
            self.end_firing();
            return None;
        };
        self.cocos.firing = Some(Firing { stage, calls: firing.calls + 1, ..firing });
        self.running = Running::Entry(id);
        Some((id, call, dt))
    }

    fn due_call(&mut self, id: Id, firing: &Firing) -> Option<(Call, f32, Stage)> {
        let timer = self.cocos_timer(id);
        if self.is_cocos2() {
            return (timer.elapsed >= timer.threshold(true)).then_some((
                timer.call,
                timer.elapsed,
                Stage::Single,
            ));
        }
        let (dt, stage) = match firing.stage {
            Stage::Period(period) => (period, Stage::Period(period)),
            _ if timer.waiting => (timer.delay, Stage::Single),
            _ if timer.interval > 0.0 => (timer.interval, Stage::Period(timer.interval)),
            _ => (timer.elapsed, Stage::Period(timer.elapsed)),
        };
        let due = timer.elapsed >= dt;
        if due && firing.calls == CCSCHED_MAX_CALLS_PER_TICK {
            self.edit_cocos(id, |timer| timer.elapsed = 0.0);
            self.warn(id, Trap::Runaway);
            return None;
        }
        due.then(|| {
            self.edit_cocos(id, |timer| count_call(&mut timer.left));
            (timer.call, dt, stage)
        })
    }

    /// The steps that follow a call, whether it returned or threw.
    pub(super) fn after_call(&mut self) {
        let Some(mut firing) = self.cocos.firing else { return };
        let cocos2 = self.is_cocos2();
        let (left, elapsed) = match firing.id {
            Some(id) => self.edit_cocos(id, |timer| {
                match firing.stage {
                    _ if firing.restart => timer.restart(),
                    Stage::Period(period) => timer.elapsed -= period,
                    _ => {
                        timer.elapsed = if cocos2 && !timer.waiting {
                            0.0
                        } else {
                            timer.elapsed - timer.delay
                        };
                        timer.waiting = false;
                        if cocos2 {
                            count_call(&mut timer.left);
                        }
                    }
                }
                (timer.left, timer.elapsed)
            }),
            None => {
                if cocos2 {
                    count_call(&mut firing.left);
                }
                (firing.left, 0.0)
            }
        };
        self.end_call();
        if left == 0 {
            self.finish(&firing);
        }
        let is_timer = firing.id.filter(|&id| left != 0 && self.entries[id].kind == Kind::Timer);
        match (is_timer.filter(|_| !cocos2 && !firing.restart), firing.stage) {
            (Some(_), Stage::Single) => {
                self.cocos.firing = Some(Firing { stage: Stage::Start, ..firing })
            }
            (Some(id), Stage::Period(period)) if elapsed > 0.0 => {
                if firing.calls == BURST && elapsed >= period {
                    self.warn(id, Trap::Burst);
                }
            }
            _ => self.end_firing(),
        }
    }

    /// A spent timer unschedules its selector. That means itself, as the oldest with it, unless it
    /// has been removed already: then it hits any successor.
    fn finish(&mut self, firing: &Firing) {
        let target = self.cocos.visit.as_ref().map_or(NONE, |visit| visit.target);
        let victim = if firing.selector == NONE || firing.id.is_some() {
            firing.id
        } else {
            self.timer_with(target, firing.selector, |_| true)
        };
        if let Some(victim) = victim {
            if firing.id != Some(victim) || firing.scheduled_again && self.is_cocos2() {
                self.warn(victim, Trap::LostRearm);
            }
            self.remove(victim);
        }
    }

    fn end_firing(&mut self) {
        if let Some(Firing { id: None, selector, .. }) = self.cocos.firing.take() {
            self.labels.release(selector);
        }
    }

    fn firing_of(&mut self, id: Id) -> Option<&mut Firing> {
        self.cocos.firing.as_mut().filter(|firing| firing.id == Some(id))
    }

    /// The timer `id`, with `left` calls left, is being removed.
    pub(super) fn orphan_firing(&mut self, id: Id, left: u32) {
        if let Some(firing) = self.firing_of(id) {
            (firing.id, firing.left) = (None, left);
            let selector = firing.selector;
            self.labels.share(selector);
        }
    }

    pub(super) fn note_scheduled_again(&mut self, id: Id) {
        if let Some(firing) = self.firing_of(id) {
            firing.scheduled_again = true;
        }
    }

    /// The steps after a call would spoil a fresh start, so the running timer starts after them.
    pub fn restart_cocos(&mut self, id: Id) {
        let running = self.is_running(id);
        match self.firing_of(id) {
            Some(firing) if running => firing.restart = true,
            _ => self.edit_cocos(id, |timer| timer.restart()),
        }
    }

    pub fn abandon_visit(&mut self) {
        if !matches!(self.running, Running::Nothing) {
            self.after_call();
        }
        self.end_firing();
        self.leave_visit();
    }
}
