//! Removing many entries in the engine's order, with destructors running between them.
//!
//! Like the engine, each loop decides what comes next before it removes something. Unlike the
//! engine, it copes if a destructor has removed that too.

use super::List;
use crate::driver::{Gone, Turn};
use crate::state::{Core, Stop, UpdateList};
use crate::store::{NONE, Pos};

/// 2.x: removes the updates that were cancelled during the walk, the first of them at `first`.
#[cold]
pub fn remove_cancelled(turn: &mut Turn, first: Pos) -> Result<(), Gone> {
    let mut next = Some(first);
    while let Some(at) = next {
        let core = turn.core();
        // The walk is not over, so destructors can only cancel, and the stop stays.
        let stop = core.stop_after(UpdateList::Frame, at);
        core.remove(core.updates.id(at));
        turn.settle();
        turn.alive()?;
        let core = turn.core();
        next = core
            .place_of(UpdateList::Frame, stop)
            .and_then(|at| core.updates.first_of(at, |block| block.marked));
    }
    Ok(())
}

pub fn clear_from(turn: &mut Turn, priority: i32) {
    let mut next = Some(0);
    while let Some(key) = next {
        next = turn.core().clear_group(key);
        turn.settle();
    }
    clear_updates(turn, priority);
    let core = turn.core();
    // 2.x releases the newest first, and 3.x the oldest.
    let cocos2 = core.is_cocos2();
    loop {
        let scripts = core.cocos.list(List::Scripts);
        let Some(at) = (if cocos2 { scripts.first_from(Pos::START) } else { scripts.last() })
        else {
            break;
        };
        let id = scripts.id(at);

        core.remove(id);
    }
    turn.settle();
}

fn clear_updates(turn: &mut Turn, priority: i32) {
    let mut next = turn.core().updates.first_with(priority);
    while let Some(at) = next {
        let core = turn.core();
        let stop = core.stop_after(UpdateList::Frame, at);
        let stop_entry = if let Stop::At(id) = stop {
            Some((id, core.entries[id].serial, core.priority(id)))
        } else {
            None
        };

        core.unschedule(core.updates.id(at));
        turn.settle();
        let core = turn.core();
        next = match stop_entry {
            Some((id, serial, priority))
                if core.entries.get(id).is_none_or(|now| now.serial != serial) =>
            {
                core.updates.first_with(priority)
            }
            _ => core.place_of(UpdateList::Frame, stop),
        };
    }
}

impl Core {
    /// Clears the target of the first group whose key is at least `least`. Returns the least key
    /// to try next, if that was not the last group.
    fn clear_group(&mut self, least: u64) -> Option<u64> {
        // The visited group may have no lanes.
        let visited =
            self.cocos.visit.as_ref().filter(|visit| visit.target != NONE && visit.key >= least);
        let visited = visited.map(|visit| (visit.key, visit.target, NONE));
        let lanes = self.cocos.list(List::Groups);
        let last = lanes.last().map(|at| lanes.key(at)).max(visited.map(|(key, ..)| key))?;
        let first = lanes
            .first_with(least)
            .map(|at| (lanes.key(at), self.entries[lanes.id(at)].target, lanes.id(at)));
        let (key, target, timer) = first.into_iter().chain(visited).min()?;
        if target == NONE {
            self.remove(timer);
        } else {
            self.clear_record(target);
        }
        (key < last).then_some(key + 1)
    }
}
