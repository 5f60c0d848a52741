//! Short cuts for lone entries: those without a target, and those that are their target's only one.
//!
//! Most entries are lone, and need few of the general steps. Each short cut first checks that it
//! applies and has room, and otherwise changes nothing and leaves the work to those steps.

use super::entries::{Body, PLAIN, Slot, TIMED};
use super::targets::{Record, Vacancy};
use super::{Core, Entry, EntrySpec, Flags, Handle, Kind, Missed, Remains, Stop};
use super::{Running, TimerSpec, UpdateSpec};
use crate::host::Target;
use crate::store::{Id, Lane, NONE, Spot, Tag};

impl Core {
    /// If a new entry can take a short cut: its slot, and the label of its target's name or `NONE`.
    #[inline(always)]
    fn admit_lone(&self, spec: &EntrySpec, pool: usize) -> Option<(Vacancy, Id)> {
        if spec.name.is_some() || spec.clock != 0 || self.entries.check_limits().is_err() {
            return None;
        }
        let name = match spec.target.and(spec.target_name) {
            Some(name) => self.labels.find_recent((Tag::Text, name))?,
            None => NONE,
        };
        Some((self.entries.vacancy(spec.target, pool)?, name))
    }

    /// Fills the slot of a new lone entry. `group` is whether it is a cocos timer.
    #[inline(always)]
    fn settle(&mut self, entry: Entry, spec: &EntrySpec, target_name: Id, group: bool) -> Handle {
        let mut record = Record::new(spec.target, entry.next);
        if target_name != NONE {
            self.labels.share(target_name);
            record.set_name(target_name);
        }
        record.set_group(group);
        record.set_paused(group && spec.paused);
        self.fill(entry.next, Slot { record, body: Body::Live(entry) });
        if let Some(target) = spec.target {
            self.hold(target);
        }
        Handle { serial: entry.serial, index: entry.next, revision: 0 }
    }

    /// Unless `SEARCHES`, only if its lane is ready; that makes for shorter code.
    #[inline(always)]
    pub(super) fn add_lone_update<const SEARCHES: bool>(
        &mut self,
        spec: &UpdateSpec,
    ) -> Option<Handle> {
        let UpdateSpec { entry: ref spec, priority, kind } = *spec;
        if kind != Kind::Update || (self.walking || spec.paused) && self.is_native() {
            return None;
        }
        let (vacancy, target_name) = self.admit_lone(spec, PLAIN)?;
        let may_search = SEARCHES && self.updates.has_room();
        let opening = self.updates.opening(priority);
        if opening.is_none() && !may_search {
            return None;
        }
        let id = self.entries.claim(vacancy, PLAIN);
        let lane = || Lane { id, key: priority, row: (spec.call, 0), active: !spec.paused };
        let spot = match opening {
            Some(opening) => opening.fill(lane()),
            None => self.updates.insert(lane(), self.entries.next_serial(), &mut self.entries),
        };
        let entry = Entry { spot, ..self.entries.new_entry(id, spec, Kind::Update, 0, 0) };
        Some(self.settle(entry, spec, target_name, false))
    }

    #[inline(always)]
    pub fn add_lone_timer<const NATIVE: bool>(&mut self, spec: &TimerSpec) -> Option<Handle> {
        let is_plain = spec.missed == Missed::Merge && !spec.count_ticks && !spec.start_next_tick;
        if !is_plain || spec.script.is_some() || NATIVE && spec.entry.paused {
            return None;
        }
        let pool = if NATIVE { TIMED } else { PLAIN };
        let (vacancy, target_name) = self.admit_lone(&spec.entry, pool)?;
        let selector = match spec.selector {
            Some(selector) => self.labels.find_recent(selector.as_label(&mut [0; 8]))?,
            None => NONE,
        };
        let (id, spot);
        if NATIVE {
            let times = self.native.plain_times(spec)?;
            self.labels.share(selector);
            (id, spot) = (self.entries.claim(vacancy, pool), Spot::NONE);
            self.native.add(id, self.entries.next_serial(), 0, false, spec, times);
        } else {
            let (serial, cocos2) = (self.entries.next_serial(), self.is_cocos2());
            let group = self.cocos.new_group(serial)?;
            self.labels.share(selector);
            id = self.entries.claim(vacancy, pool);
            spot = group.fill(id, spec, cocos2);
        }
        let entry =
            Entry { spot, ..self.entries.new_entry(id, &spec.entry, Kind::Timer, selector, 0) };
        Some(self.settle(entry, &spec.entry, target_name, !NATIVE))
    }

    /// Whether a walk is at this entry, or would do other than remove it.
    #[inline(always)]
    fn is_in_the_way(&self, id: Id, entry: &Entry) -> bool {
        self.is_running(id)
            || self.stop == Stop::At(id)
            || self.cocos.is_visiting(entry.target)
            || entry.kind == Kind::Update && self.is_cocos2()
    }

    /// Removes the entry in this slot, if it is a lone update or timer. Returns whether it has.
    #[inline(always)]
    pub(super) fn remove_lone(&mut self, id: Id) -> bool {
        let Some(entry) = self.entries.get(id) else { return false };
        let is_lone = entry.next == id && (entry.target == id || entry.target == NONE);
        if !is_lone
            || !matches!(entry.kind, Kind::Update | Kind::Timer)
            || entry.flags.any(Flags::NAMED | Flags::INDEXED)
            || self.walking && self.is_in_the_way(id, entry)
        {
            return false;
        }
        if entry.destroy.is_some() || self.rules.holds {
            self.remove_lone_with_chores(id);
        } else {
            let slot = &mut self.entries.slots[id];
            let (Body::Live(entry), record) =
                (std::mem::take(&mut slot.body), slot.record.retire())
            else {
                unreachable!("the entry is live")
            };
            self.entries.uncount();
            if record.0.is_none() {
                self.entries.slots.unclaim(id);
            }
            let pool = if entry.kind == Kind::Timer && self.is_native() { TIMED } else { PLAIN };
            self.take_lone(id, &entry, record, Some(pool));
        }
        true
    }

    /// Removes a native timer whose last call is about to begin, and notes that call.
    #[inline(always)]
    pub fn retire_for_last_call(&mut self, id: Id) {
        let entry = &self.entries[id];
        let gone =
            Running::Gone(self.entries.handle(id), self.entries.target_pointer(entry.target));
        if entry.destroy.is_none() && !self.rules.holds && self.remove_lone(id) {
            self.running = gone;
        } else {
            self.running = Running::Entry(id);
            self.remove(id);
        }
    }

    #[inline(never)]
    fn remove_lone_with_chores(&mut self, id: Id) {
        let entry = self.entries[id];
        let record = self.entries.slots[id].record.retire();
        let release = record.0.filter(|_| self.rules.holds);
        let context = entry.context(match entry.kind {
            _ if entry.destroy.is_none() => std::ptr::null_mut(),
            Kind::Update => self.updates.row(entry.spot).0.object,
            _ if self.is_native() => self.native.object(id),
            _ => self.cocos.object(entry.spot),
        });
        self.take_lone(id, &entry, record, None);
        if entry.destroy.is_none() && release.is_none() {
            return self.entries.free(id);
        }
        self.entries.bury(id, Remains { destroy: entry.destroy, context, release, next: NONE });
        self.chores.queue(id, false, &mut self.entries);
    }

    /// Takes away all that a lone entry has outside its slot. `pool` is the slot's, if it is empty.
    #[inline(always)]
    fn take_lone(
        &mut self,
        id: Id,
        entry: &Entry,
        (target, name): (Option<Target>, Id),
        pool: Option<usize>,
    ) {
        self.capacity.untidy = true;
        match entry.kind {
            Kind::Update => self.updates.remove(entry.spot, entry.serial, &mut self.entries),
            _ if self.is_native() => self.native.remove(id, entry.clock),
            _ => self.cocos.remove_group(entry.spot, entry.serial, &mut self.entries),
        }
        if entry.kind == Kind::Timer {
            self.labels.release(entry.identity);
        }
        if target.is_some() {
            if name != NONE {
                self.labels.release(name);
            }
            self.entries.linger(target, id, pool);
        }
    }
}
