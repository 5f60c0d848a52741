//! A scheduler's state: one family of rules, and the diagnostics.
//!
//! Both families have methods of the same names, and most of what is here only passes a call on.

use super::calls::CallHooks;
use super::scheduler::Options;
use crate::cocos::{Cocos, Event, NO_CLOCKS, Vector};
use crate::diagnostics::{Diagnostics, Switches};
use crate::error::{Error, Result};
use crate::handle::{Handle, Kind};
use crate::hint::rarely;
use crate::host::Target;
use crate::native::{ClockInfo, Native};
use crate::registry::{CurrentCall, Description, EntryId, Pending, Reserved, Warnings};
use crate::rules::{Cures, Rules};
use crate::spec::{Again, EntrySpec, Scheduled, Selector, SelectorKind, TimerSpec, UpdateSpec};
use crate::store::Heap;

#[derive(Clone, Copy)]
pub enum Profile {
    Native,
    Cocos(Rules, Vector),
}

#[repr(u8)]
#[expect(clippy::large_enum_variant, reason = "a scheduler has only one, and every call reads it")]
pub enum Family {
    Cocos(Cocos),
    Native(Native),
}

/// Evaluates the same expression for either family.
macro_rules! either {
    ($family:expr, $name:ident => $body:expr) => {
        match $family {
            Family::Cocos($name) => $body,
            Family::Native($name) => $body,
        }
    };
}

/// Unschedules the entry that the expression finds in the registry, and gives its handle.
macro_rules! unschedule {
    ($state:expr, $registry:ident => $find:expr) => {
        either!(&mut $state.family, family => {
            let $registry = family.registry();
            let id = $find;
            let handle = $registry.handle(id);
            family.unschedule(id);
            Some(handle)
        })
    };
}

pub struct State {
    pub family: Family,
    pub diagnostics: Diagnostics,
    pub(super) call_hooks: CallHooks,
    /// Whether calls must be made one by one, past the hooks and the stopwatch.
    pub(super) is_observed: bool,
    /// The cap on `dt`, or infinity.
    pub max_dt: f64,
}

impl State {
    pub(super) fn new(Options { profile, heap, hooks, event, tag, .. }: &Options) -> Result<Self> {
        let pending = Pending::new(*heap, hooks.retain.is_some(), hooks.log.is_some());
        let mut family = match *profile {
            Profile::Native => Family::Native(Native::new(*heap, pending)?),
            Profile::Cocos(rules, vector) => {
                Family::Cocos(Cocos::new(rules, vector, *heap, pending))
            }
        };
        either!(&mut family, family => family.registry_mut().set_tag(*tag));
        Ok(Self { is_observed: event.is_some(), ..Self::with(family, *heap) })
    }

    /// A state that holds no memory.
    pub(super) fn torn_down(heap: Heap) -> Self {
        let cocos =
            Cocos::new(Rules::COCOS3, Vector::PLAIN, heap, Pending::new(heap, false, false));
        Self::with(Family::Cocos(cocos), heap)
    }

    fn with(family: Family, heap: Heap) -> Self {
        Self {
            family,
            diagnostics: Diagnostics::new(heap),
            call_hooks: CallHooks::default(),
            is_observed: false,
            max_dt: f64::INFINITY,
        }
    }

    /// For the code that only a cocos tick reaches.
    pub(super) fn cocos(&self) -> &Cocos {
        let Family::Cocos(cocos) = &self.family else { unreachable!("the profile is a cocos one") };
        cocos
    }

    pub(super) fn cocos_mut(&mut self) -> &mut Cocos {
        let Family::Cocos(cocos) = &mut self.family else {
            unreachable!("the profile is a cocos one")
        };
        cocos
    }

    /// For the code that only a native tick reaches.
    pub(super) fn native_mut(&mut self) -> &mut Native {
        let Family::Native(native) = &mut self.family else {
            unreachable!("the profile is native")
        };
        native
    }

    /// Refuses what the cocos profiles cannot offer.
    pub fn native(&mut self, otherwise: Error) -> Result<&mut Native> {
        if let Family::Native(native) = &mut self.family { Ok(native) } else { Err(otherwise) }
    }

    pub(super) fn pending(&self) -> &Pending {
        either!(&self.family, family => &family.registry().pending)
    }

    pub(super) fn pending_mut(&mut self) -> &mut Pending {
        either!(&mut self.family, family => &mut family.registry_mut().pending)
    }

    pub(super) fn begin_tick(&mut self, dt: f64) -> Result<()> {
        let dt = if dt > self.max_dt { self.max_dt } else { dt };
        either!(&mut self.family, family => family.begin_tick(dt))?;
        self.pending_mut().begin_tick();
        self.diagnostics.timings.stopwatch.tick += 1;
        Ok(())
    }

    pub fn set_max_dt(&mut self, seconds: f64) -> Result<()> {
        if seconds.is_nan() || seconds < 0.0 {
            return Err(Error::Invalid(&"the cap on dt must be 0 or more"));
        }
        self.max_dt = if seconds == 0.0 { f64::INFINITY } else { seconds };
        Ok(())
    }

    pub fn set_time_scale(&mut self, clock: u64, scale: f64) -> Result<()> {
        match &mut self.family {
            Family::Native(native) => native.set_time_scale(clock, scale),
            Family::Cocos(cocos) if clock == 0 => cocos.set_time_scale(scale),
            Family::Cocos(_) => Err(NO_CLOCKS),
        }
    }

    pub fn clock_info(&self, clock: u64) -> Result<ClockInfo> {
        match &self.family {
            Family::Native(native) => native.clock_info(clock),
            Family::Cocos(cocos) if clock == 0 => {
                Ok(ClockInfo { scale: cocos.scale.into(), ..ClockInfo::default() })
            }
            Family::Cocos(_) => Err(NO_CLOCKS),
        }
    }

    pub fn set_cures(&mut self, cures: Cures) -> Result<()> {
        match &mut self.family {
            Family::Cocos(cocos) => cocos.next_cures = cures,
            Family::Native(_) if cures.is_empty() => {}
            Family::Native(_) => {
                return Err(Error::Unsupported(&"the native profile needs no cures"));
            }
        }
        Ok(())
    }

    pub(super) fn next_deadline(&mut self) -> f64 {
        let seconds = either!(&mut self.family, family => family.next_deadline());
        if seconds.is_finite() { seconds.min(self.max_dt) } else { seconds }
    }

    pub fn schedule_update(&mut self, spec: &UpdateSpec) -> Result<Scheduled> {
        either!(&mut self.family, family => family.schedule_update(spec))
    }

    #[inline(always)]
    pub fn schedule_timer(&mut self, spec: &TimerSpec) -> Result<Scheduled> {
        either!(&mut self.family, family => family.schedule_timer(spec))
    }

    /// Games restart their timers often, so that has a short way.
    #[inline(always)]
    pub fn schedule_timer_again(&mut self, spec: &TimerSpec) -> Again {
        let Family::Cocos(cocos) = &mut self.family else { return Again::Unknown };
        cocos.groups.schedule_again(&cocos.cx, spec)
    }

    /// `wanted` is the id to use, or 0 for a fresh one. Returns the id too.
    pub fn schedule_script(
        &mut self,
        entry: EntrySpec,
        interval: f64,
        wanted: u32,
    ) -> Result<(Scheduled, u32)> {
        let script = either!(&self.family, family => family.registry().choose_script_id(wanted))?;
        let selector = Selector { kind: SelectorKind::Script, bytes: &script.to_le_bytes() };
        let scheduled =
            self.schedule_timer(&TimerSpec::endless(entry, Some(selector), interval))?;
        either!(&mut self.family, family => family.registry_mut().note_script_id(script, wanted == 0));
        Ok((scheduled, script))
    }

    pub fn create_owner(&mut self, target: Option<Target>) -> Result<Scheduled> {
        let handle = either!(&mut self.family, family => family.create_owner(target))?;
        Ok(Scheduled { handle, took_context: true })
    }

    pub fn find_update(&self, target: Target) -> Option<Handle> {
        either!(&self.family, family => {
            let registry = family.registry();
            let id = registry.update_in(registry.find(Some(target)), Kind::Update)?;
            registry.updates[id].is_live().then(|| registry.update_handle(id))
        })
    }

    pub fn find_timer(&self, target: Target, selector: Selector) -> Option<Handle> {
        either!(&self.family, family => family.find_timer(target, selector))
    }

    /// Unschedules the target's update of this kind, and returns the handle that it had.
    #[inline]
    pub fn unschedule_update(&mut self, target: Target, kind: Kind) -> Option<Handle> {
        self.watch(|_| Event::Interrupt(None));
        unschedule!(self, registry => {
            EntryId::Update(registry.update_in(registry.find(Some(target)), kind)?)
        })
    }

    #[inline]
    pub fn unschedule_timer(&mut self, target: Target, selector: Selector) -> Option<Handle> {
        self.watch(|state| Event::Interrupt(state.find_timer(target, selector)));
        unschedule!(self, registry => {
            EntryId::Timer(registry.timer_in(registry.find(Some(target)), selector)?)
        })
    }

    pub fn unschedule_script(&mut self, script: u32) -> Option<Handle> {
        self.watch(|_| Event::Interrupt(None));
        unschedule!(self, registry => EntryId::Timer(registry.find_script(script)?))
    }

    pub(super) fn clear_target(&mut self, target: Target) {
        self.watch(|_| Event::Clear(target));
        either!(&mut self.family, family => family.clear_target(target));
    }

    #[inline]
    pub(super) fn cancel(&mut self, handle: Handle) -> Result<()> {
        self.watch(move |_| Event::Interrupt(Some(handle)));
        either!(&mut self.family, family => family.unschedule(family.registry().resolve(handle)?));
        Ok(())
    }

    pub fn restart(&mut self, handle: Handle) -> Result<()> {
        self.watch(move |_| Event::Interrupt(Some(handle)));
        either!(&mut self.family, family => family.restart(handle))
    }

    pub fn set_interval(&mut self, handle: Handle, interval: f64) -> Result<()> {
        either!(&mut self.family, family => family.set_interval(handle, interval))
    }

    pub fn set_target_paused(&mut self, target: Target, paused: bool) {
        self.watch(|_| Event::SetPaused(target, paused));
        either!(&mut self.family, family => family.set_target_paused(target, paused));
    }

    pub fn set_entry_paused(&mut self, handle: Handle, paused: bool) -> Result<()> {
        either!(&mut self.family, family => match family.registry().resolve(handle)? {
            EntryId::Update(id) if family.registry().updates[id].kind == Kind::Owner => {
                return Err(Error::Unsupported(&"an owner cannot be paused"));
            }
            id => family.set_entry_paused(id, paused),
        });
        Ok(())
    }

    pub fn is_target_paused(&self, target: Target) -> bool {
        either!(&self.family, family => family.is_target_paused(target))
    }

    /// Gives `list` each target that `pause_from` would list, once.
    pub fn targets_from(&self, priority: i32, list: &mut dyn FnMut(Target)) {
        either!(&self.family, family => family.targets_from(priority, list));
    }

    pub fn pause_from(&mut self, priority: i32) {
        self.watch(move |_| Event::PauseFrom(priority));
        either!(&mut self.family, family => family.pause_from(priority));
    }

    pub(super) fn is_live(&self, handle: Handle) -> bool {
        either!(&self.family, family => family.registry().resolve(handle).is_ok())
    }

    /// The target of a live entry.
    pub(super) fn target_of(&self, handle: Handle) -> Option<Target> {
        either!(&self.family, family => match family.registry().resolve(handle).ok()? {
            EntryId::Update(id) => family.registry().updates[id].target,
            EntryId::Timer(id) => family.registry().timers[id].target,
        })
    }

    /// Whether the target has a live entry.
    pub(super) fn has_entries(&self, target: Target) -> bool {
        either!(&self.family, family => {
            let (registry, lists) = (family.registry(), family.registry().find(Some(target)));
            registry.updates_in(lists).any(|id| registry.updates[id].is_live())
                || registry.timers_in(lists).any(|id| registry.timers[id].is_live())
        })
    }

    pub(super) fn describe(&self, handle: Handle) -> Result<Description> {
        Ok(either!(&self.family, family => family.describe(family.registry().resolve(handle)?)))
    }

    pub(super) fn current_call(&self) -> Option<CurrentCall> {
        either!(&self.family, family => family.current_call())
    }

    pub(super) fn next_serial(&self) -> u64 {
        either!(&self.family, family => family.registry().next_serial())
    }

    pub(super) fn handle_after(&self, after: Handle) -> Option<Handle> {
        either!(&self.family, family => family.registry().handle_after(after))
    }

    /// Shows the cocos profiles' watch for traps a call that is about to take effect, if it is on.
    #[inline]
    pub(super) fn watch(&mut self, event: impl FnOnce(&Self) -> Event) {
        if self.diagnostics.switches.traps {
            rarely();
            let event = event(self);
            if let Family::Cocos(cocos) = &mut self.family {
                cocos.watch(event);
            }
        }
    }

    pub(super) fn set_switches(&mut self, switches: Switches) -> Result<()> {
        let warnings = &mut self.pending_mut().warnings;
        if *warnings != Warnings::None {
            *warnings = if switches.traps { Warnings::All } else { Warnings::Serious };
        } else if switches.traps || switches.leftovers {
            return Err(Error::Invalid(&"those diagnostics need a log hook"));
        }
        if let Family::Cocos(cocos) = &mut self.family
            && switches.traps != self.diagnostics.switches.traps
        {
            cocos.reset_watch();
        }
        self.diagnostics.set_switches(switches);
        Ok(())
    }

    pub fn reserve(&mut self, wanted: Reserved) -> Result<()> {
        let (old, result) = either!(&mut self.family, family => {
            let old = family.registry().reserved();
            let result = family.registry_mut().reserve(wanted).and_then(|()| family.reserve(wanted));
            family.registry_mut().set_reserved(if result.is_ok() { wanted } else { old });
            (old, result)
        });
        if result.is_err() || wanted.updates < old.updates || wanted.timers < old.timers {
            self.trim(usize::MAX);
        }
        result
    }

    /// The housekeeping at the end of a tick.
    pub(super) fn tidy(&mut self) {
        if either!(&self.family, family => family.registry().is_untidy()) {
            self.compact_and_trim();
        }
    }

    fn compact_and_trim(&mut self) {
        let budget = either!(&mut self.family, family => {
            let unfinished = family.compact();
            family.registry_mut().budget_for_tick(unfinished)
        });
        if budget > 0 {
            self.trim(budget);
        }
    }

    pub(super) fn trim_if_shrunk(&mut self) {
        if either!(&mut self.family, family => family.registry_mut().has_shrunk()) {
            self.trim(usize::MAX);
        }
    }

    fn trim(&mut self, mut budget: usize) {
        either!(&mut self.family, family => {
            family.trim(family.registry().reserved(), &mut budget);
            family.registry_mut().trim(budget);
        });
    }

    /// Panics if an invariant is broken.
    #[cfg(feature = "testing")]
    pub fn check(&self) {
        either!(&self.family, family => family.check());
    }
}
