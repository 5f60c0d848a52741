//! Saving and restoring. A save is a plain copy, so a restored model goes on as the original did.

use super::Model;
use super::dispatch::require;
use super::entries::Entry;
use super::native_clocks::Clock;
use crate::harness::event::{Answer, Reply};
use crate::harness::program::{Flaw, Target};
use ccsched::{
    CCSCHED_DAMAGED, CCSCHED_DESTROYED, CCSCHED_NESTED, CCSCHED_UNKNOWN_ID, ccsched_status,
};

#[derive(Clone)]
pub struct Snapshot {
    entries: Vec<Entry>,
    clocks: Vec<Clock>,
    targets: Vec<(Target, bool)>,
    last_script_id: u32,
    max_dt: f64,
}

impl Snapshot {
    /// Does what the game's hook asks for.
    fn bind(&mut self, flaw: Flaw) -> Result<(), ccsched_status> {
        self.entries.retain(|entry| flaw != Flaw::Dropped(entry.target));
        self.targets.retain(|known| flaw != Flaw::Dropped(known.0));
        require(self.targets.iter().all(|known| flaw != Flaw::Unknown(known.0)), CCSCHED_UNKNOWN_ID)
    }
}

impl Model<'_> {
    pub(super) fn save(&mut self, flaw: Flaw) -> Reply {
        self.native_only()?;
        require(self.ticks == 0, CCSCHED_NESTED)?;
        if matches!(flaw, Flaw::Short(_)) {
            return Ok(Answer::TooMany(0));
        }
        let mut snapshot = Snapshot {
            entries: self.entries.iter().filter(|entry| entry.live).cloned().collect(),
            clocks: self.native.clocks.clone(),
            targets: self.native.targets.clone(),
            last_script_id: self.last_script_id,
            max_dt: self.max_dt,
        };
        snapshot.bind(flaw)?;
        self.saves.push(snapshot);
        Ok(Answer::Saved(self.saves.len() - 1))
    }

    pub(super) fn restore(&mut self, save: usize, flaw: Flaw) -> Result<(), ccsched_status> {
        require(!self.destroyed, CCSCHED_DESTROYED)?;
        require(self.ticks == 0, CCSCHED_NESTED)?;
        require(!matches!(flaw, Flaw::Short(_) | Flaw::Flipped(_)), CCSCHED_DAMAGED)?;
        let mut snapshot = self.saves[save].clone();
        snapshot.bind(flaw)?;

        self.native_remove_all(self.live(|_| true));
        self.in_any_order(|model| snapshot.targets.iter().for_each(|known| model.retain(known.0)));
        for context in snapshot.entries.iter().filter_map(|entry| entry.context) {
            self.game.count_copy(context, 1);
        }
        // The clocks that were made since stay in the list, destroyed, so their ids never return.
        snapshot.clocks.resize(self.native.clocks.len(), Clock::default());
        (self.entries, self.native.clocks) = (snapshot.entries, snapshot.clocks);
        (self.native.targets, self.max_dt) = (snapshot.targets, snapshot.max_dt);
        self.last_script_id = snapshot.last_script_id;
        Ok(())
    }
}
