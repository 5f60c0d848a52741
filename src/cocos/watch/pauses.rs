//! Entries that stay paused because their node is in no scene, and those that run by mistake.

use super::{Cocos, EntryId, MOST, MOST_OF_TARGET, Records, entries_of, key_of_target};
use crate::handle::Kind;
use crate::host::Target;
use crate::registry::{Description, Flags};
use crate::store::{Heap, hash_bytes};
use crate::traps::Trap;

/// A node may be made so many seconds before it enters a scene.
const PATIENCE: usize = 10;
/// So many entries of one piece of code that wait together belong to a pool.
const POOL: u32 = 4;

pub struct Pauses {
    /// The part of a second that has passed since the last of `serials`.
    seconds: f32,
    /// The next serial as it was at the end of each recent second, oldest first.
    serials: [u64; PATIENCE + 1],
    /// Whether the last list has a target that was running.
    list_paused_any: bool,
    /// Whether a target has been resumed since the last tick that a list found running, and one
    /// that a list found paused.
    resumed_running: bool,
    resumed_paused: bool,
    /// The next serial as it was when a list was made since the last tick, unless it was resumed.
    pub all_paused_below: u64,
    /// The targets that were paused while they had no entries.
    pub forgotten: Records<Target>,
    /// One entry of each pool, and how many of its entries have never been resumed.
    pools: Records<(Description, u32)>,
}

impl Pauses {
    pub fn new(heap: Heap) -> Self {
        Self {
            seconds: 0.0,
            serials: [0; PATIENCE + 1],
            list_paused_any: false,
            resumed_running: false,
            resumed_paused: false,
            all_paused_below: 0,
            forgotten: Records::new(heap),
            pools: Records::new(heap),
        }
    }
}

fn key_of_code(about: &Description) -> u64 {
    let names = [about.name.as_str(), about.target_name.as_str()];
    names.iter().fold(about.code as u64, |hash, name| hash_bytes(hash, name.as_bytes()))
}

impl Cocos {
    pub(super) fn note_pause(&mut self, target: Target, paused: bool) {
        let (key, forgotten) = (key_of_target(Some(target)), &mut self.cx.watch.pauses.forgotten);
        forgotten.remove(key);
        if paused && entries_of(&self.cx.registry, Some(target)).next().is_none() {
            // Each plain node of a scene that leaves comes here, so the old make way for the new.
            if forgotten.0.len() == MOST {
                forgotten.0.clear();
            }
            forgotten.get_or(key, target);
        }
        self.for_each_entry_of(target, &mut |cocos, id| {
            let old = *cocos.flags(id);
            *cocos.flags(id) |= Flags::TENDED;
            if paused {
                return;
            }
            *cocos.flags(id) -= Flags::LISTED | Flags::POOLED;
            if old.contains(Flags::POOLED) {
                let key = key_of_code(&cocos.describe(id));
                if let Some((_, unused)) = cocos.cx.watch.pauses.pools.get(key) {
                    *unused = unused.saturating_sub(1);
                }
            }
            if !old.contains(Flags::LISTED) {
                // The game has resumed it by itself as well.
                *cocos.flags(id) -= Flags::LISTED_PAUSED;
            } else if old.contains(Flags::LISTED_PAUSED) {
                cocos.cx.watch.pauses.resumed_paused = true;
            } else {
                cocos.cx.watch.pauses.resumed_running = true;
                cocos.cx.watch.pauses.all_paused_below = 0;
            }
        });
    }

    pub(super) fn note_list(&mut self, least: i32) {
        let mut paused_any = false;
        self.for_each_entry(&mut |cocos, id| {
            let (registry, lanes) = (cocos.registry(), &cocos.updates.lanes);
            let is_listed = match id {
                EntryId::Timer(id) => registry.timers[id].target.is_some(),
                EntryId::Update(id) => {
                    let update = &registry.updates[id];
                    update.kind == Kind::Update
                        && update.target.is_some()
                        && lanes.key(update.data) >= least
                }
            };
            let (pauses, flags) = (cocos.pauses(id), cocos.flags(id));
            if is_listed && !flags.contains(Flags::LISTED) {
                let is_paused = pauses.contains(Flags::TARGET_PAUSED);
                flags.set(Flags::LISTED_PAUSED, is_paused);
                *flags |= Flags::LISTED | if is_paused { Flags::empty() } else { Flags::TENDED };
            }
            paused_any |= is_listed && !flags.contains(Flags::LISTED_PAUSED);
        });
        self.cx.watch.pauses.list_paused_any = paused_any;
        self.cx.watch.pauses.all_paused_below = self.registry().next_serial();
    }

    fn judge_forgotten(&mut self) {
        let mut forgotten = self.cx.watch.pauses.forgotten.take();
        forgotten.0.retain(|&mut (_, target)| {
            let Some(id) = entries_of(self.registry(), Some(target)).next() else { return true };
            if !self.pauses(id).contains(Flags::TARGET_PAUSED) {
                self.report(id, Trap::RunsAfterPause);
            }
            false
        });
        self.cx.watch.pauses.forgotten = forgotten;
    }

    /// One entry of a pool, and how many of that pool have never been resumed.
    pub fn pool(&mut self, place: usize) -> Option<(Description, u32)> {
        if place == 0 {
            self.judge_waiting(0);
        }
        self.cx.watch.pauses.pools.0.iter().map(|pool| pool.1).filter(|pool| pool.1 > 0).nth(place)
    }

    pub(super) fn judge_pauses(&mut self) {
        if self.registry().next_serial() != self.cx.watch.removals.serial_at_tick {
            self.judge_forgotten();
        }
        let (next_serial, pauses) = (self.registry().next_serial(), &mut self.cx.watch.pauses);
        // A list is resumed target by target, so only its other targets can show that it was.
        let was_list = std::mem::take(&mut pauses.resumed_running) || !pauses.list_paused_any;
        if std::mem::take(&mut pauses.resumed_paused) {
            self.for_each_entry(&mut |cocos, id| {
                let (pauses, flags) = (cocos.pauses(id), cocos.flags(id));
                if *flags & (Flags::LISTED | Flags::LISTED_PAUSED) == Flags::LISTED_PAUSED {
                    *flags -= Flags::LISTED_PAUSED;
                    if was_list && pauses.is_active() {
                        cocos.report(id, Trap::WokenByList);
                    }
                }
            });
        }
        let pauses = &mut self.cx.watch.pauses;
        // A long frame, such as one that loads a level, counts as one second at most.
        pauses.seconds += self.cx.dt.clamp(0.0, 1.0);
        if pauses.seconds >= 1.0 {
            pauses.seconds -= 1.0;
            pauses.serials.copy_within(1.., 0);
            pauses.serials[PATIENCE] = next_serial;
            let old = pauses.serials[0];
            self.judge_waiting(old);
        }
    }

    /// Whether it was scheduled paused, and nothing shows that its target has ever been in a scene.
    pub(super) fn is_waiting(&self, id: EntryId) -> bool {
        let registry = self.registry();
        let waits = |id| {
            let (serial, flags) = match id {
                EntryId::Update(id) => (registry.updates[id].serial(), registry.updates[id].flags),
                EntryId::Timer(id) => (registry.timers[id].serial(), registry.timers[id].flags),
            };
            serial >= self.cx.watch.first_serial
                && self.pauses(id).contains(Flags::TARGET_PAUSED)
                && !flags.contains(Flags::TENDED)
        };
        let target = match id {
            EntryId::Update(id) => registry.updates[id].target,
            EntryId::Timer(id) => registry.timers[id].target,
        };
        waits(id) && entries_of(registry, target).take(MOST_OF_TARGET).all(waits)
    }

    /// Excuses the waiting entries that are in a pool, and reports the others if their serial is
    /// below `old`.
    pub(super) fn judge_waiting(&mut self, old: u64) {
        let mut counts = Records::new(self.cx.watch.heap());
        self.for_each_entry(&mut |cocos, id| {
            if cocos.is_waiting(id)
                && let Some(count) = counts.get_or(key_of_code(&cocos.describe(id)), 0)
            {
                *count += 1;
            }
        });
        self.for_each_entry(&mut |cocos, id| {
            let Some(about) = cocos.is_waiting(id).then(|| cocos.describe(id)) else { return };
            match counts.get(key_of_code(&about)) {
                Some(POOL..) => {
                    *cocos.flags(id) |= Flags::TENDED | Flags::POOLED;
                    let pools = &mut cocos.cx.watch.pauses.pools;
                    if let Some((_, unused)) = pools.get_or(key_of_code(&about), (about, 0)) {
                        *unused += 1;
                    }
                }
                Some(_) if about.handle.serial < old => cocos.report(id, Trap::NeverResumed),
                _ => {}
            }
        });
    }
}
