//! Clearing from a priority in the engine's order, with destructors running between the steps.
//!
//! Like the engine, each step decides what comes next before any hook runs. Unlike the engine, it
//! copes if a destructor has removed that too.

use super::{Cocos, UpdateId};
use crate::handle::Kind;
use crate::host::Target;
use crate::store::{Block, Slot};
use std::iter::successors;

/// What the next step clears.
#[derive(Clone, Copy)]
pub enum Clearing {
    /// The first group. The visited one stays in the list when it is cleared, and is then `passed`.
    Group {
        passed: Option<Target>,
    },
    WaitingUpdates,
    /// The update `stop` if it is still there, and otherwise the first with at least this priority.
    Update {
        stop: Option<(UpdateId, u64)>,
        priority: i32,
    },
    Scripts,
    Owners,
}

impl Clearing {
    pub const START: Self = Self::Group { passed: None };
}

impl Cocos {
    /// Takes one step of clearing from `least`, and returns the next.
    pub fn clear_some(&mut self, least: i32, step: Clearing) -> Option<Clearing> {
        Some(match step {
            Clearing::Group { passed } => self.clear_first_group(passed),
            Clearing::WaitingUpdates => {
                self.clear_waiting_updates();
                Clearing::Update { stop: None, priority: least }
            }
            Clearing::Update { stop, priority } => {
                self.clear_update(stop, priority).unwrap_or(Clearing::Scripts)
            }
            Clearing::Scripts => {
                self.clear_scripts();
                Clearing::Owners
            }
            Clearing::Owners => {
                self.clear_owners(least);
                return None;
            }
        })
    }

    /// The first lane of a group other than the visited one, if that has been `passed`.
    fn first_group(&self, passed: Option<Target>) -> Option<Slot> {
        let (list, visited) = (&self.groups, self.groups.visited());
        list.lanes.slots().find(|&at| match list.timer(at).target {
            target @ Some(_) if target == visited => target != passed,
            _ => list.lanes.id(at).is_some(),
        })
    }

    fn clear_first_group(&mut self, mut passed: Option<Target>) -> Clearing {
        let Some(at) = self.first_group(passed) else { return Clearing::WaitingUpdates };
        match (self.groups.timer(at).target, self.groups.lanes.id(at)) {
            (Some(target), _) => {
                passed = passed.or(self.groups.visited().filter(|&visited| visited == target));
                self.clear_target(target);
            }
            (None, Some(id)) => self.groups.remove(&mut self.cx, id),
            (None, None) => {}
        }
        self.first_group(passed).map_or(Clearing::WaitingUpdates, |_| Clearing::Group { passed })
    }

    fn clear_waiting_updates(&mut self) {
        let mut next = self.updates.lanes.find_after(None, Block::marked);
        while let Some(at) = next {
            next = self.updates.lanes.find_after(Some(at), Block::marked);
            if let Some(id) =
                self.updates.lanes.id(at).filter(|_| self.updates.is_waiting(&self.cx, at))
            {
                self.updates.remove(&mut self.cx, id);
            }
        }
    }

    fn clear_update(&mut self, stop: Option<(UpdateId, u64)>, priority: i32) -> Option<Clearing> {
        let (updates, cx) = (&mut self.updates, &mut self.cx);
        let stop = stop.and_then(|(id, serial)| {
            cx.registry.updates.get(id).filter(|stop| stop.serial() == serial)
        });
        let from = stop.map(|stop| stop.data).or_else(|| updates.lanes.first_with(priority));
        let (at, id) = updates.listed_from(cx, from)?;
        let band = updates.lanes.key(at).signum();
        let follower = updates.listed_from(cx, updates.lanes.after(at));
        let next = match follower.map(|(at, id)| (updates.lanes.key(at), id)) {
            Some((priority, id)) if priority.signum() == band => Some(Clearing::Update {
                stop: Some((id, cx.registry.updates[id].serial())),
                priority,
            }),
            _ => (band < 1).then_some(Clearing::Update { stop: None, priority: band + 1 }),
        };
        updates.unschedule(cx, id);
        next
    }

    fn clear_scripts(&mut self) {
        let newest_first = self.cx.rules.clears_newest_script_first;
        loop {
            let lanes = &self.scripts.lanes;
            let end = if newest_first { lanes.first() } else { lanes.last() };
            let step = |&at: &Slot| if newest_first { lanes.after(at) } else { lanes.before(at) };
            let Some(id) = successors(end, step).find_map(|at| lanes.id(at)) else { return };
            self.scripts.remove(&mut self.cx, id);
        }
    }

    /// Removes the owners of targets that have no live update below `least`.
    fn clear_owners(&mut self, least: i32) {
        let registry = &mut self.cx.registry;
        for id in registry.updates.ids() {
            let Some(owner) = registry.updates.get(id).filter(|entry| entry.kind == Kind::Owner)
            else {
                continue;
            };
            let update = registry.update_in(registry.find(owner.target), Kind::Update);
            let update = update.map(|id| &registry.updates[id]).filter(|update| update.is_live());
            if update.is_none_or(|update| self.updates.lanes.key(update.data) >= least) {
                registry.remove_update(id, std::ptr::null_mut(), false);
            }
        }
    }
}
