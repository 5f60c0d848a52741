//! Entries that are lost when their node is cleared, though the game still counts on them.
//!
//! A node that leaves its parent is paused and then cleared, and one that enters a scene is resumed.
//! A target that is cleared or paused once more in between is forgotten: that is how a destructor,
//! or a drop-in, says that the object has gone and another may get its address.

use super::{Cocos, MOST, MOST_OF_TARGET, Records, entries_of, key_of, key_of_target, push};
use crate::host::Target;
use crate::registry::{Description, Flags};
use crate::store::{Heap, Vec};
use crate::traps::Trap;

struct Removed {
    /// How many targets were remembered before it.
    number: usize,
    /// The warning that the next tick gives for each entry that has not been scheduled again.
    verdict: Option<Trap>,
    entries: Vec<(u64, Description)>,
}

pub struct Removals {
    targets: Records<Removed>,
    count: usize,
    /// The next serial as it was in the last tick, and in the one before.
    pub serial_at_tick: u64,
    serial_before: u64,
}

impl Removals {
    pub fn new(heap: Heap) -> Self {
        Self { targets: Records::new(heap), count: 0, serial_at_tick: 0, serial_before: 0 }
    }

    pub fn note_pause(&mut self, target: Target, paused: bool) {
        let key = key_of_target(Some(target));
        match self.targets.get(key) {
            Some(removed) if !paused && removed.verdict != Some(Trap::Dropped) => {
                removed.verdict = Some(Trap::LostToCleanup);
            }
            _ => self.targets.remove(key),
        }
    }

    fn remember(&mut self, key: u64, verdict: Option<Trap>, entries: Vec<(u64, Description)>) {
        let number = self.count;
        self.count = number.wrapping_add(1);
        if self.targets.0.len() == MOST {
            self.targets.0.retain(|(_, old)| number.wrapping_sub(old.number) < MOST / 2);
        }
        self.targets.get_or(key, Removed { number, verdict, entries });
    }
}

impl Cocos {
    pub(super) fn note_clear(&mut self, target: Target) {
        let (mut entries, mut verdict) = (Vec::new_in(self.cx.watch.heap()), None);
        self.for_each_entry_of(target, &mut |cocos, id| {
            cocos.cx.watch.note_restart(&cocos.cx.registry, id, cocos.pauses(id));
            // A target that is running is cleared on purpose, and a listed one is resumed by its list.
            let excuses = Flags::TARGET_PAUSED | Flags::WARNED | Flags::LISTED;
            if (cocos.pauses(id) | *cocos.flags(id)) & excuses != Flags::TARGET_PAUSED
                || entries.len() == MOST_OF_TARGET
            {
                return;
            }
            let about = cocos.describe(id);
            if cocos.is_waiting(id) {
                // Only a node that nobody holds dies in the frame that made it.
                if about.handle.serial < cocos.cx.watch.removals.serial_before {
                    return;
                }
                verdict = Some(Trap::Dropped);
            }
            push(&mut entries, (key_of(cocos.registry(), id), about));
        });
        let (removals, key) = (&mut self.cx.watch.removals, key_of_target(Some(target)));
        removals.targets.remove(key);
        if !entries.is_empty() {
            removals.remember(key, verdict, entries);
        }
    }

    pub(super) fn judge_removals(&mut self) {
        let (registry, watch) = (&self.cx.registry, &mut self.cx.watch);
        let removals = &mut watch.removals;
        removals.serial_before = removals.serial_at_tick;
        removals.serial_at_tick = registry.next_serial();
        removals.targets.0.retain(|(_, removed)| {
            let Some(trap) = removed.verdict else { return true };
            for &(key, about) in &removed.entries {
                if !entries_of(registry, about.target).any(|id| key_of(registry, id) == key) {
                    push(&mut watch.findings, (trap, about));
                }
            }
            false
        });
    }
}
