//! The short way into a cocos scheduler, for the small calls that games make most.
//!
//! It is open to the favoured thread while no hook is owed. The work runs no host code and causes
//! none, so it needs no guard. `None` means that nothing was done, and the call must be made in full.
//!
//! Unsafe code: the state is used only between entering and leaving the gate.

#![allow(unsafe_code)]

use super::inner::Inner;
use super::scheduler::Scheduler;
use super::state::Family;
use crate::cocos::Cocos;
use crate::hint::seldom;

#[inline(always)]
fn visit<T>(scheduler: &Scheduler, work: impl FnOnce(&mut Inner) -> Option<T>) -> Option<T> {
    let seat = scheduler.gate.try_enter()?;
    // SAFETY: this thread has entered.
    let inner = unsafe { &mut *scheduler.gate.value() };
    let is_closed = !matches!(inner.state.family, Family::Cocos(_)) || inner.state.pending().any();
    let answer = if seldom(is_closed) { None } else { work(inner) };
    seat.leave();
    answer
}

#[inline(always)]
pub fn ask<T>(scheduler: &Scheduler, question: impl FnOnce(&Cocos) -> Option<T>) -> Option<T> {
    visit(scheduler, |inner| question(inner.state.cocos()))
}

/// A change takes the long way if traps are looked for, or if the host may have to be woken.
#[inline(always)]
pub fn change<T>(scheduler: &Scheduler, work: impl FnOnce(&mut Cocos) -> Option<T>) -> Option<T> {
    visit(scheduler, |inner| {
        if seldom(inner.state.diagnostics.switches.traps || inner.is_asleep) {
            return None;
        }
        inner.has_changed = true;
        work(inner.state.cocos_mut())
    })
}
