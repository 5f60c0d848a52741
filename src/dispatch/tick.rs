//! A tick's outline, and when the next one is needed.

use super::guard::{Destroyed, Guard};
use super::state::Family;
use super::{cocos, native, posts};
use crate::error::{Error, Result, ensure};
use crate::limits::CCSCHED_MAX_TICK_DEPTH;
use crate::unwind::finally;

#[inline]
pub fn tick(guard: &mut Guard, dt: f64) -> Result<()> {
    let (shared, is_outermost) = (guard.shared(), guard.is_outermost());
    ensure(is_outermost || shared.is_in_post(), Error::NestedTick)?;
    ensure(dt.is_finite(), Error::Invalid(&"dt must be finite"))?;
    // What an exception left undone comes first.
    guard.settle().map_err(|Destroyed| Error::Destroyed)?;
    let depth = guard.state().pending().ticks();
    ensure(depth < CCSCHED_MAX_TICK_DEPTH, Error::Limit(&"CCSCHED_MAX_TICK_DEPTH"))?;
    guard.state_mut().begin_tick(dt)?;
    guard.begin_tick();
    // Whoever has asked for the deadline during an outer tick must still be woken.
    guard.inner().is_asleep &= !is_outermost;
    let work = |guard: &mut Guard| guard.with_turn(|guard| shared.run_as(false, || run(guard)));
    // A tick that destroys its scheduler has succeeded.
    let _ = finally(guard, work, |guard| guard.state_mut().pending_mut().end_tick());
    Ok(())
}

#[inline]
fn run(guard: &mut Guard) -> std::result::Result<(), Destroyed> {
    match guard.state().family {
        Family::Cocos(_) => cocos::walk(guard)?,
        Family::Native(_) => native::walk(guard)?,
    }
    posts::run(guard)?;
    guard.state_mut().tidy();
    Ok(())
}

pub fn next_deadline(guard: &mut Guard) -> f64 {
    guard.inner().is_asleep = true;
    if guard.shared().posts.any_waiting() { 0.0 } else { guard.state_mut().next_deadline() }
}
