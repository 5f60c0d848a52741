//! The cocos profiles: updates, groups of timers and script entries, each in the engine's order.
//!
//! All arithmetic is single precision, with one rounding to a step, as the engine's is.

#[cfg(feature = "testing")]
mod check;
mod clearing;
mod firing;
mod kernel;
mod lane;
mod timers;
mod updates;
mod walk;
mod watch;

pub use clearing::Clearing;
pub use kernel::{Stretch, Vector};
pub use timers::Timers;
pub use updates::UpdateColumns;
pub use walk::{Stop, TimerWalk};
pub use watch::Event;

use crate::error::{Error, Result, ensure};
use crate::float::{fits_float, narrow};
use crate::handle::{Handle, Kind};
use crate::host::{Call, Target};
use crate::registry::{self, CurrentCall, Description, EntryId, Flags, Pending, Reserved};
use crate::rules::{Cures, Rules, TimerAgain};
use crate::spec::{EntrySpec, Scheduled, Selector, TimerSpec, UpdateSpec};
use crate::store::{Block, Heap, Slot};
use crate::traps::Trap;
use lane::{FRESH, TimerRow};
use updates::Updates;
use watch::Watch;

// All that an entry keeps here is the slot of its lane.
type Registry = registry::Registry<Slot, Slot>;
type Lists = registry::Lists<Slot, Slot>;
type UpdateId = registry::UpdateId<Slot>;
type TimerId = registry::TimerId<Slot>;

pub const NO_CLOCKS: Error = Error::Unsupported(&"that use of clocks needs the native profile");
pub const NO_FIXED_STEPS: Error = Error::Unsupported(&"fixed steps need the native profile");

/// Below this many seconds, a `dt` that does not add up is to blame itself.
const LARGE: f32 = 1024.0;

/// What the updates and the timers both work with.
#[repr(C)]
pub struct Context {
    pub registry: Registry,
    pub rules: Rules,
    cures: Cures,
    /// This tick's `dt`, scaled.
    pub dt: f32,
    watch: Watch,
}

impl Context {
    /// Whether a timer is spent as soon as its last call begins.
    fn counts_calls_early(&self) -> bool {
        self.rules.timer_again == TimerAgain::Restarts || self.cures.contains(Cures::REARM)
    }
}

#[repr(C)]
pub struct Cocos {
    pub cx: Context,
    pub updates: Updates,
    pub groups: Timers,
    /// Newest first.
    pub scripts: Timers,
    pub scale: f32,
    /// The cures that apply from the next tick on.
    pub next_cures: Cures,
}

fn finite(value: f32, why: &'static &'static str) -> Result<f32> {
    ensure(value.is_finite(), Error::Invalid(why)).map(|()| value)
}

impl Cocos {
    pub fn new(rules: Rules, vector: Vector, heap: Heap, pending: Pending) -> Self {
        let timers = |are_scripts| Timers::new(heap, vector, are_scripts);
        let registry = Registry::new(heap, pending);
        Self {
            cx: Context {
                registry,
                rules,
                cures: Cures::empty(),
                dt: 0.0,
                watch: Watch::new(heap, 0),
            },
            updates: Updates::new(heap),
            groups: timers(false),
            scripts: timers(true),
            scale: 1.0,
            next_cures: Cures::empty(),
        }
    }

    pub fn registry(&self) -> &Registry {
        &self.cx.registry
    }

    pub fn registry_mut(&mut self) -> &mut Registry {
        &mut self.cx.registry
    }

    /// The list that a timer is in.
    fn list(&self, id: TimerId) -> &Timers {
        if self.registry().timers[id].kind == Kind::Script { &self.scripts } else { &self.groups }
    }

    /// As `list`, with what changing it needs.
    fn list_of(&mut self, id: TimerId) -> (&mut Timers, &mut Context) {
        let is_script = self.cx.registry.timers[id].kind == Kind::Script;
        (if is_script { &mut self.scripts } else { &mut self.groups }, &mut self.cx)
    }

    pub fn set_time_scale(&mut self, scale: f64) -> Result<()> {
        self.scale = finite(narrow(scale), &"a time scale must be finite")?;
        Ok(())
    }

    pub fn begin_tick(&mut self, dt: f64) -> Result<()> {
        const WHY: &&str = &"dt, and dt times the scale, must be finite as floats";
        ensure(fits_float(dt), Error::Invalid(WHY))?;
        self.cx.dt = finite(dt as f32 * self.scale, WHY)?;
        self.cx.cures = self.next_cures;
        self.updates.lock(&self.cx);
        Ok(())
    }

    pub fn schedule_update(&mut self, spec: &UpdateSpec) -> Result<Scheduled> {
        self.updates.schedule(&mut self.cx, spec)
    }

    #[inline]
    pub fn schedule_timer(&mut self, spec: &TimerSpec) -> Result<Scheduled> {
        let timers = if spec.is_script() { &mut self.scripts } else { &mut self.groups };
        timers.schedule(&mut self.cx, spec)
    }

    pub fn create_owner(&mut self, target: Option<Target>) -> Result<Handle> {
        let (spec, registry) =
            (EntrySpec::plain(target, Call::VACANT.function), &mut self.cx.registry);
        let id = registry.add_update(
            registry.find(target),
            &spec,
            Kind::Owner,
            Flags::empty(),
            Slot::NONE,
        )?;
        Ok(registry.update_handle(id))
    }

    pub fn find_timer(&self, target: Target, selector: Selector) -> Option<Handle> {
        let id = self.groups.find(&self.cx, self.registry().find(Some(target)), selector)?;
        Some(self.registry().timer_handle(id))
    }

    /// Unschedules an entry as the engine does, which may be to cancel it for now.
    pub fn unschedule(&mut self, id: EntryId<Slot, Slot>) {
        let cx = &mut self.cx;
        match id {
            EntryId::Update(id) if cx.registry.updates[id].kind == Kind::Owner => {
                cx.registry.remove_update(id, std::ptr::null_mut(), false);
            }
            EntryId::Update(id) => self.updates.unschedule(cx, id),
            EntryId::Timer(id) if cx.registry.timers[id].kind == Kind::Script => {
                self.scripts.cancel_script(cx, id);
            }
            EntryId::Timer(id) => self.groups.remove(cx, id),
        }
    }

    pub fn clear_target(&mut self, target: Target) {
        // An update that is only cancelled stays in its target's list.
        let is_detached = !self.updates.cancels(&self.cx);
        let lists = self.cx.registry.detach(target, is_detached);
        if let Some(newest) = lists.timers {
            self.groups.clear_group(&mut self.cx, target, newest);
        }
        let mut next = lists.updates;
        while let Some(id) = next {
            let entry = &self.cx.registry.updates[id];
            next = entry.next();
            match entry.kind {
                Kind::Owner if is_detached => {
                    self.cx.registry.discard_update(id, std::ptr::null_mut(), false);
                }
                Kind::Owner => self.unschedule(EntryId::Update(id)),
                _ if is_detached => self.updates.discard(&mut self.cx, id),
                _ => self.updates.clear(&mut self.cx, id),
            }
        }
    }

    pub fn restart(&mut self, handle: Handle) -> Result<()> {
        let id = self.registry().resolve_timer(handle)?;
        let (timers, cx) = self.list_of(id);
        timers.restart(cx, id);
        Ok(())
    }

    pub fn set_interval(&mut self, handle: Handle, interval: f64) -> Result<()> {
        let id = self.registry().resolve_timer(handle)?;
        let (timers, cx) = self.list_of(id);
        timers.set_interval(cx, id, interval);
        Ok(())
    }

    #[inline(always)]
    pub fn set_target_paused(&mut self, target: Target, paused: bool) {
        let lists = self.registry().find(Some(target));
        if let Some(id) = self.registry().update_in(lists, Kind::Update) {
            self.updates.set_flag(&mut self.cx, id, Flags::TARGET_PAUSED, paused);
        }
        self.groups.pause_group(&self.cx, target, lists, paused);
    }

    pub fn set_entry_paused(&mut self, id: EntryId<Slot, Slot>, paused: bool) {
        match id {
            EntryId::Update(id) => self.updates.set_flag(&mut self.cx, id, Flags::PAUSED, paused),
            EntryId::Timer(id) => {
                let (timers, cx) = self.list_of(id);
                timers.lanes.set_marked(cx.registry.timers[id].data.own, paused);
            }
        }
    }

    #[inline]
    pub fn is_target_paused(&self, target: Target) -> bool {
        let (registry, lists) = (self.registry(), self.registry().find(Some(target)));
        let update = registry
            .update_in(lists, Kind::Update)
            .filter(|_| !self.cx.rules.paused_ignores_update);
        let update_flag =
            update.is_some_and(|id| registry.updates[id].flags.contains(Flags::TARGET_PAUSED));
        self.groups.group_flag(&self.cx, Some(target), lists).unwrap_or(update_flag)
    }

    /// Which of `PAUSED` and `TARGET_PAUSED` apply to an entry.
    pub fn pauses(&self, id: EntryId<Slot, Slot>) -> Flags {
        match id {
            EntryId::Update(id) => {
                self.registry().updates[id].flags & (Flags::PAUSED | Flags::TARGET_PAUSED)
            }
            EntryId::Timer(id) => self.list(id).pauses(self.registry().timers[id].data.own),
        }
    }

    /// Gives `list` each target that pausing from `least` would list, once.
    pub fn targets_from(&self, least: i32, list: &mut dyn FnMut(Target)) {
        let has_group = |target| {
            self.groups
                .group_flag(&self.cx, Some(target), self.registry().find(Some(target)))
                .is_some()
        };
        let with_timers = self.registry().targets().filter(|(_, lists)| lists.timers.is_some());
        let emptied = self.groups.visit.filter(|visit| visit.is_empty).and(self.groups.visited());
        with_timers.map(|(target, _)| target).chain(emptied).for_each(&mut *list);

        let lanes = &self.updates.lanes;
        // A placeholder is listed if it is marked, and an update unless it waits.
        let is_listed = |&at: &Slot| match lanes.id(at) {
            Some(_) => !self.updates.is_waiting(&self.cx, at),
            None => lanes.is_marked(at),
        };
        let updates = lanes.slots().filter(is_listed).filter(|&at| lanes.key(at) >= least);
        updates
            .filter_map(|at| lanes.row(at).1)
            .filter(|&target| !has_group(target))
            .for_each(list);
    }

    pub fn pause_from(&mut self, least: i32) {
        self.groups.pause_all();
        let mut from = self.updates.lanes.first_with(least);
        while let Some((at, id)) = self.updates.listed_from(&self.cx, from) {
            let has_target = self.updates.lanes.row(at).1.is_some();
            self.updates.set_flag(&mut self.cx, id, Flags::TARGET_PAUSED, has_target);
            from = self.updates.lanes.after(at);
        }
    }

    pub fn describe(&self, id: EntryId<Slot, Slot>) -> Description {
        match id {
            EntryId::Update(update) if self.registry().updates[update].kind == Kind::Owner => {
                let target = self.registry().updates[update].target;
                let flag = self.groups.group_flag(&self.cx, target, self.registry().find(target));
                Description {
                    target_paused: flag == Some(true),
                    ..self.registry().describe(id, None)
                }
            }
            EntryId::Update(id) => self.updates.describe(&self.cx, id),
            EntryId::Timer(id) => self.list(id).describe(&self.cx, id),
        }
    }

    /// The entry that is being called, unless it has been removed.
    fn running(&self) -> Option<EntryId<Slot, Slot>> {
        let timer = self.groups.running().or(self.scripts.running());
        self.updates.running().map(EntryId::Update).or(timer.map(EntryId::Timer))
    }

    pub fn describe_running(&self) -> Description {
        self.describe(self.running().expect("a call has just begun"))
    }

    pub fn current_call(&self) -> Option<CurrentCall> {
        self.registry().current_call(self.running())
    }

    fn counting_timers(&self) -> impl Iterator<Item = (TimerId, TimerRow)> {
        self.groups.counting().chain(self.scripts.counting())
    }

    pub fn next_deadline(&self) -> f64 {
        let needs_tick = |block: &Block<_>| block.active() | block.marked();
        let lanes = &self.updates.lanes;
        let waits_paused =
            |at| self.updates.is_waiting(&self.cx, at) && !lanes[at].is_active(at.lane());
        let mut updates = std::iter::successors(lanes.find_after(None, needs_tick), |&at| {
            lanes.find_after(Some(at), needs_tick)
        });
        if updates.any(|at: Slot| lanes.id(at).is_some() && !waits_paused(at)) {
            return 0.0;
        }
        let mut soonest = f64::INFINITY;
        for (_, TimerRow { elapsed, threshold, .. }) in self.counting_timers() {
            if elapsed == FRESH || elapsed >= threshold {
                return 0.0;
            }
            if self.scale > 0.0 {
                // Rounded up, so that narrowing it cannot leave the timer just short.
                let wait = narrow(f64::from(threshold) - f64::from(elapsed)).next_up();
                soonest = soonest.min(f64::from(wait) / f64::from(self.scale));
            }
        }
        soonest
    }

    /// Warns of one timer, at most, to which a tenth of this tick's `dt` is lost in rounding.
    pub fn warn_of_stalled_timer(&mut self) {
        let dt = self.cx.dt;
        let stalled = self.counting_timers().find(|&(id, timer)| {
            timer.elapsed >= LARGE
                && timer.elapsed.is_finite()
                && timer.threshold.is_finite()
                && (timer.elapsed + dt - timer.elapsed - dt).abs() > dt.abs() / 10.0
                && !self.registry().timers[id].flags.contains(Flags::WARNED)
        });
        if let Some((id, _)) = stalled {
            let (timers, cx) = self.list_of(id);
            timers.warn(cx, id, Trap::Stalled);
        }
    }

    pub fn reserve(&mut self, reserved: Reserved) -> Result<()> {
        self.updates.lanes.reserve_total(reserved.updates)?;
        self.groups.lanes.reserve_total(reserved.timers)
    }

    /// Does one tick's share of closing gaps. Returns whether there may be more to do.
    pub fn compact(&mut self) -> bool {
        let registry = &mut self.cx.registry;
        self.updates.compact(registry)
            | self.groups.compact(registry)
            | self.scripts.compact(registry)
    }

    /// Gives back memory beyond what is reserved, and counts each block off `budget`.
    pub fn trim(&mut self, reserved: Reserved, budget: &mut usize) {
        self.updates.lanes.trim(reserved.updates, budget);
        self.groups.lanes.trim(reserved.timers, budget);
        self.scripts.lanes.trim(0, budget);
    }
}
