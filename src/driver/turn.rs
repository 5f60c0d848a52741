//! One thread's stay in a scheduler.
//!
//! Unsafe code. Who may touch `Guarded`, and when:
//! - Only the thread that holds the gate. It may have several turns on its stack, one for each
//!   call made from host code, and only the innermost is in use.
//! - A turn lends out the core through `&mut self`, and runs host code through `&mut self`, so
//!   the outer turns hold no reference to the core while an inner one exists.
//! - The allocator is the one piece of host code that runs while the core is lent out. `Inside`
//!   is `Library` then, and no turn can begin.

#![allow(unsafe_code)]

use super::gate::Door;
use super::scheduler::{Scheduler, Shared};
use super::sync::thread_id;
use super::unwind::finally;
use crate::error::{Error, Result};
use crate::host::{Call, ContextFn, Pointer};
use crate::state::Core;
use crate::store::Pos;
use std::cell::{Cell, UnsafeCell};
use std::mem::ManuallyDrop;
use std::sync::atomic::Ordering::Relaxed;

/// Whose code the gate's holder is running.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Inside {
    Library,
    Host,
    Post,
}

pub(super) struct Guarded {
    pub inside: Cell<Inside>,
    /// While a fast run is in a callback: lanes of its block, the lowest being that
    /// callback's. Outside a run, 0. The run tells the core nothing. If the callback calls
    /// back in, `catch_up` does.
    pub lanes: Cell<u64>,
    pub block: Cell<usize>,
    pub catch_up: Cell<fn(&mut Core, Pos)>,
    /// Whether the host may be asleep on an answer from `next_deadline`.
    pub asleep: Cell<bool>,
    /// How many turns on the stack are doing chores.
    pub chore_depth: Cell<u32>,
    core: UnsafeCell<Core>,
}

impl Guarded {
    pub fn new(core: Core) -> Self {
        Self {
            inside: Cell::new(Inside::Library),
            lanes: Cell::new(0),
            block: Cell::new(0),
            catch_up: Cell::new(|_, _| {}),
            asleep: Cell::new(false),
            chore_depth: Cell::new(0),
            core: UnsafeCell::new(core),
        }
    }
}

/// Host code has destroyed the scheduler, so the work in hand must stop.
pub struct Gone;

pub struct Turn {
    /// Kept alive by the scheduler's own reference, which only the outermost turn gives up.
    scheduler: ManuallyDrop<Scheduler>,
    caller: Caller,
}

/// What began a turn: the outermost came through a door, and the others from host code. It is one
/// plain byte, so that a turn can live in registers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Caller {
    CommonDoor,
    SideDoor,
    Host,
    Post,
}

impl Turn {
    /// Enters unless that would mean waiting.
    #[inline(always)]
    pub fn try_begin(scheduler: &Scheduler) -> Option<Result<Self>> {
        let thread = thread_id();
        if scheduler.gate.is_held_by(thread) {
            return Some(Self::begin_inside(scheduler));
        }
        scheduler.gate.try_enter(thread).map(|door| Self::begin_outermost(scheduler, door))
    }

    /// The common case, kept apart from the others so that it is a straight line.
    #[inline(always)]
    pub fn begin_alone(scheduler: &Scheduler) -> Option<Self> {
        if !scheduler.gate.try_side_door(thread_id()) {
            return None;
        }
        if scheduler.is_destroyed() | scheduler.requests.are_pending() {
            scheduler.gate.leave(Door::Side);
            return None;
        }
        let mut turn = Self::new(scheduler, Caller::SideDoor);
        turn.core().entries.begin_outermost_call();
        Some(turn)
    }

    /// Ends an outermost turn that has run no host code, and so cannot have been destroyed.
    #[inline(always)]
    pub(super) fn leave_unharmed(self) {
        let turn = ManuallyDrop::new(self);
        turn.shared().gate.leave(turn.door());
    }

    /// `scheduler` must be a reference of its own: the one waited for may destroy it.
    pub fn wait_to_begin(scheduler: &Scheduler) -> Result<Self> {
        if scheduler.is_destroyed() {
            return Err(Error::Destroyed);
        }
        let door = scheduler.gate.wait_to_enter(thread_id(), scheduler.patience);
        Self::begin_outermost(scheduler, door.ok_or(Error::Busy)?)
    }

    #[inline(always)]
    fn begin_outermost(scheduler: &Scheduler, door: Door) -> Result<Self> {
        if scheduler.is_destroyed() {
            scheduler.gate.leave(door);
            return Err(Error::Destroyed);
        }
        let mut turn = Self::new(
            scheduler,
            match door {
                Door::Common => Caller::CommonDoor,
                Door::Side => Caller::SideDoor,
            },
        );
        turn.core().entries.begin_outermost_call();
        turn.apply_requests();
        Ok(turn)
    }

    #[inline(always)]
    fn begin_inside(scheduler: &Scheduler) -> Result<Self> {
        let caller = match scheduler.guarded.inside.replace(Inside::Library) {
            Inside::Library => return Err(Error::FromAllocator),
            Inside::Host => Caller::Host,
            Inside::Post => Caller::Post,
        };
        let mut turn = Self::new(scheduler, caller);
        turn.alive().map_err(|Gone| Error::Destroyed)?;
        turn.catch_up();
        turn.apply_requests();
        Ok(turn)
    }

    #[inline(always)]
    fn new(scheduler: &Scheduler, caller: Caller) -> Self {
        // SAFETY: the gate is held, and the scheduler's own reference lasts until the outermost
        // turn is dropped.
        Self { scheduler: unsafe { Scheduler::borrow(scheduler.as_ptr()) }, caller }
    }

    /// Runs `rare`, which is not inlined, on a copy of this turn. If it got the turn's own address,
    /// the turn would have to be in memory on the common path too.
    #[inline(always)]
    pub(super) fn aside(&mut self, rare: fn(&mut Self)) {
        rare(&mut ManuallyDrop::new(Self::new(&self.scheduler, self.caller)));
    }

    #[inline(always)]
    fn door(&self) -> Door {
        if self.caller == Caller::SideDoor { Door::Side } else { Door::Common }
    }

    #[inline(always)]
    pub fn shared(&self) -> &Shared {
        &self.scheduler
    }

    #[inline(always)]
    pub(super) fn scheduler(&self) -> &Scheduler {
        &self.scheduler
    }

    #[inline(always)]
    pub fn core(&mut self) -> &mut Core {
        self.parts().1
    }

    #[inline(always)]
    pub(super) fn parts(&mut self) -> (&Shared, &mut Core) {
        // SAFETY: see the top of the file.
        (&self.scheduler, unsafe { &mut *self.scheduler.guarded.core.get() })
    }

    /// Tells the core which call a fast run is in, if it is in one.
    #[inline(always)]
    pub fn catch_up(&mut self) {
        let (Shared { guarded, requests, .. }, core) = self.parts();
        if guarded.lanes.get() != 0 {
            requests.raise_attention();
            let lane = guarded.lanes.replace(0).trailing_zeros() as usize;
            guarded.catch_up.get()(core, Pos::new(guarded.block.get(), lane));
        }
    }

    /// Only the host itself, or a post, may tick.
    #[inline]
    pub fn may_tick(&self) -> bool {
        self.caller != Caller::Host
    }

    #[inline]
    pub fn alive(&self) -> std::result::Result<(), Gone> {
        if self.shared().is_destroyed() { Err(Gone) } else { Ok(()) }
    }

    #[inline(always)]
    pub(super) fn host_as<T>(&mut self, inside: Inside, code: impl FnOnce() -> T) -> T {
        let mut flag = &self.scheduler.guarded.inside;
        flag.set(inside);
        finally(&mut flag, |_| code(), |flag| flag.set(Inside::Library))
    }

    /// Runs code that calls the host.
    #[inline(always)]
    pub fn host<T>(&mut self, code: impl FnOnce() -> T) -> T {
        self.host_as(Inside::Host, code)
    }

    #[inline]
    pub fn call(&mut self, call: Call, dt: f32) {
        // SAFETY: the host gave the two together, and the context is not destroyed yet.
        self.host(|| unsafe { (call.function)(call.object, dt) });
    }

    pub(super) fn call_with(&mut self, inside: Inside, function: ContextFn, context: Pointer) {
        // SAFETY: the host gave the two together, and the context is not destroyed yet.
        self.host_as(inside, || unsafe { function(context) });
    }

    /// The outermost turn does the work as it ends.
    pub fn destroy(&mut self) -> Result<()> {
        self.shared().destroyed.store(true, Relaxed);
        Ok(())
    }

    #[cold]
    #[inline(never)]
    fn end_scheduler(&mut self) {
        let finish = |turn: &mut Self| {
            turn.tear_down();
            turn.shared().gate.leave(turn.door());
            // SAFETY: this gives up the scheduler's own reference, once; the turn is over.
            unsafe { ManuallyDrop::drop(&mut turn.scheduler) };
        };
        // If a destructor throws, the others must still run: there is no later call to run them.
        finally(self, Self::wind_up, finish);
    }
}

impl Drop for Turn {
    #[inline(always)]
    fn drop(&mut self) {
        match self.caller {
            Caller::Host => self.shared().guarded.inside.set(Inside::Host),
            Caller::Post => self.shared().guarded.inside.set(Inside::Post),
            _ if self.shared().is_destroyed() => self.aside(Self::end_scheduler),
            _ => self.shared().gate.leave(self.door()),
        }
    }
}
