//! A tick's outline, and the other operations that run host code between their steps.

use crate::driver::{Gone, Turn, finally};
use crate::error::{Error, Result};
use crate::limits::CCSCHED_MAX_TICK_DEPTH;
use crate::state::{Core, Kind, Stop};
use crate::{cocos, native};

#[inline]
pub fn tick(turn: &mut Turn, dt: f64) -> Result<()> {
    if !turn.may_tick() {
        return Err(Error::NestedTick);
    }
    if !dt.is_finite() {
        return Err(Error::Invalid(&"dt must be finite"));
    }
    // What an exception left undone comes first.
    if turn.core().chores.pending {
        turn.settle();
        turn.alive().map_err(|Gone| Error::Destroyed)?;
    }
    let core = turn.core();
    if core.ticks == CCSCHED_MAX_TICK_DEPTH {
        return Err(Error::Limit(&"CCSCHED_MAX_TICK_DEPTH"));
    }
    let dt = if dt > core.max_dt { core.max_dt } else { dt };
    if core.is_native() { core.advance_clocks(dt) } else { core.cocos.set_dt(dt) }?;
    core.ticks += 1;
    core.walking = true;
    turn.note_tick();
    // A tick that destroys its scheduler has succeeded.
    let _ = finally(turn, run, end);
    Ok(())
}

#[inline]
fn run(turn: &mut Turn) -> std::result::Result<(), Gone> {
    if turn.core().is_native() { native::walk(turn) } else { cocos::walk(turn) }?;
    turn.core().walking = false;
    turn.run_posts()?;
    turn.core().tidy();
    Ok(())
}

#[inline]
fn end(turn: &mut Turn) {
    let core = turn.core();
    if core.walking {
        abandon(core);
    }
    core.ticks -= 1;
    if core.ticks == 0 {
        core.chores.tick_ended(&mut core.entries);
    }
}

/// Ends a walk that an exception or the scheduler's destruction has cut short.
#[cold]
fn abandon(core: &mut Core) {
    if core.is_native() {
        core.end_native_walk();
    } else {
        core.abandon_visit();
    }
    core.end_call();
    (core.stop, core.walking) = (Stop::End, false);
}

pub fn clear_from(turn: &mut Turn, priority: i32) {
    if !turn.core().is_native() {
        cocos::clear_from(turn, priority);
    }
    let core = turn.core();
    let native = core.is_native();
    core.remove_where(|core, entry| {
        (native || entry.kind == Kind::Owner) && !core.is_spared(entry.target, priority)
    });
    turn.settle();
    if turn.alive().is_ok() {
        turn.core().trim_if_shrunk();
    }
}

pub fn next_deadline(core: &mut Core) -> f64 {
    let seconds =
        if core.is_native() { core.next_native_deadline() } else { core.next_cocos_deadline() };
    if seconds.is_finite() { seconds.min(core.max_dt) } else { seconds }
}

impl Core {
    pub fn set_max_dt(&mut self, seconds: f64) -> Result<()> {
        if seconds.is_nan() || seconds < 0.0 {
            return Err(Error::Invalid(&"the cap on dt must be 0 or more"));
        }
        self.max_dt = if seconds == 0.0 { f64::INFINITY } else { seconds };
        Ok(())
    }
}
