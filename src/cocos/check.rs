//! The cocos invariants, for tests.

use super::Cocos;
use crate::handle::Kind;
use crate::registry::Flags;

impl Cocos {
    /// Panics unless lanes and entries agree.
    pub fn check(&self) {
        let registry = self.registry();
        registry.check();
        let lanes = &self.updates.lanes;
        lanes.check(|id| registry.updates[id].data);
        for (id, update) in registry.updates.iter().filter(|(_, entry)| entry.kind == Kind::Update)
        {
            let (at, is_cancelled) = (update.data, update.flags.contains(Flags::CANCELLED));
            assert!(lanes.id(at) == Some(id) && lanes.row(at).1 == update.target);
            assert_eq!(lanes[at].is_active(at.lane()), update.flags.is_active());
            assert_eq!(lanes.is_marked(at), is_cancelled || self.updates.is_waiting(&self.cx, at));
        }
        self.groups.lanes.check(|id| registry.timers[id].data.own);
        self.scripts.lanes.check(|id| registry.timers[id].data.own);
        for (id, timer) in registry.timers.iter().filter(|(_, timer)| timer.is_live()) {
            let (list, at) = (self.list(id), timer.data.own);
            assert!(list.lanes.id(at) == Some(id) && list.timer(at).target == timer.target);
            let flag = list.group_flag(&self.cx, timer.target, registry.find(timer.target));
            assert_eq!(list.pauses(at).contains(Flags::TARGET_PAUSED), flag == Some(true));
            // A group's lanes are neighbours, oldest first.
            let mut earlier =
                std::iter::successors(list.lanes.before(at), |&at| list.lanes.before(at));
            assert!(
                timer.next().is_none() || earlier.find_map(|at| list.lanes.id(at)) == timer.next()
            );
        }
    }
}
