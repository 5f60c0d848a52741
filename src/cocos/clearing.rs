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

    /// Takes this step of clearing from `least`, and returns the next.
    pub fn take(self, cocos: &mut Cocos, least: i32) -> Option<Self> {
        Some(match self {
            Self::Group { passed } => clear_first_group(cocos, passed),
            Self::WaitingUpdates => {
                clear_waiting_updates(cocos);
                Self::Update { stop: None, priority: least }
            }
            Self::Update { stop, priority } => {
                clear_update(cocos, stop, priority).unwrap_or(Self::Scripts)
            }
            Self::Scripts => {
                clear_scripts(cocos);
                Self::Owners
            }
            Self::Owners => {
                clear_owners(cocos, least);
                return None;
            }
        })
    }
}

/// The first lane of a group other than the visited one, if that has been `passed`.
fn first_group(cocos: &Cocos, passed: Option<Target>) -> Option<Slot> {
    let (list, visited) = (&cocos.groups, cocos.groups.visited());
    list.lanes.slots().find(|&at| match list.timer(at).target {
        target @ Some(_) if target == visited => target != passed,
        _ => list.lanes.id(at).is_some(),
    })
}

fn clear_first_group(cocos: &mut Cocos, mut passed: Option<Target>) -> Clearing {
    let Some(at) = first_group(cocos, passed) else { return Clearing::WaitingUpdates };
    match (cocos.groups.timer(at).target, cocos.groups.lanes.id(at)) {
        (Some(target), _) => {
            passed = passed.or(cocos.groups.visited().filter(|&visited| visited == target));
            cocos.clear_target(target);
        }
        (None, Some(id)) => cocos.groups.remove(&mut cocos.cx, id),
        (None, None) => {}
    }
    first_group(cocos, passed).map_or(Clearing::WaitingUpdates, |_| Clearing::Group { passed })
}

fn clear_waiting_updates(cocos: &mut Cocos) {
    let mut next = cocos.updates.lanes.find_after(None, Block::marked);
    while let Some(at) = next {
        next = cocos.updates.lanes.find_after(Some(at), Block::marked);
        if let Some(id) =
            cocos.updates.lanes.id(at).filter(|_| cocos.updates.is_waiting(&cocos.cx, at))
        {
            cocos.updates.remove(&mut cocos.cx, id);
        }
    }
}

fn clear_update(
    cocos: &mut Cocos,
    stop: Option<(UpdateId, u64)>,
    priority: i32,
) -> Option<Clearing> {
    let (updates, cx) = (&mut cocos.updates, &mut cocos.cx);
    let stop = stop.and_then(|(id, serial)| {
        cx.registry.updates.get(id).filter(|stop| stop.serial() == serial)
    });
    let from = stop.map(|stop| stop.data).or_else(|| updates.lanes.first_with(priority));
    let (at, id) = updates.listed_from(cx, from)?;
    let band = updates.lanes.key(at).signum();
    let follower = updates.listed_from(cx, updates.lanes.after(at));
    let next = match follower.map(|(at, id)| (updates.lanes.key(at), id)) {
        Some((priority, id)) if priority.signum() == band => {
            Some(Clearing::Update { stop: Some((id, cx.registry.updates[id].serial())), priority })
        }
        _ => (band < 1).then_some(Clearing::Update { stop: None, priority: band + 1 }),
    };
    updates.clear(cx, id);
    next
}

fn clear_scripts(cocos: &mut Cocos) {
    let newest_first = cocos.cx.rules.clears_newest_script_first;
    loop {
        let lanes = &cocos.scripts.lanes;
        let end = if newest_first { lanes.first() } else { lanes.last() };
        let step = |&at: &Slot| if newest_first { lanes.after(at) } else { lanes.before(at) };
        let Some(id) = successors(end, step).find_map(|at| lanes.id(at)) else { return };
        cocos.scripts.remove(&mut cocos.cx, id);
    }
}

/// Removes the owners of targets that have no live update below `least`.
fn clear_owners(cocos: &mut Cocos, least: i32) {
    let registry = &mut cocos.cx.registry;
    for id in registry.updates.ids() {
        let Some(owner) = registry.updates.get(id).filter(|entry| entry.kind == Kind::Owner) else {
            continue;
        };
        let update = registry.update_in(registry.find(owner.target), Kind::Update);
        let update = update.map(|id| &registry.updates[id]).filter(|update| update.is_live());
        if update.is_none_or(|update| cocos.updates.lanes.key(update.data) >= least) {
            registry.remove_update(id, std::ptr::null_mut(), false);
        }
    }
}
