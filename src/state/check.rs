//! The invariants, for tests.

use super::entries::{Body, PLAIN, TIMED};
use super::{Core, Flags, Kind};
use crate::store::{Id, NONE};

impl Core {
    /// Panics if an invariant is broken.
    #[inline]
    pub fn check(&mut self) {
        self.updates.check(&self.entries);
        self.check_cocos();
        self.check_native();
        self.check_slots();
        let in_rings: usize = (0..self.entries.end()).map(|target| self.check_target(target)).sum();
        let (mut with_target, mut updates, mut scripts, mut indexed) = (0, 0, 0, 0);
        for id in 0..self.entries.end() {
            let Some(&entry) = self.entries.get(id) else { continue };
            let cancelled = entry.flags.any(Flags::CANCELLED);
            with_target += usize::from(entry.target != NONE);
            updates += usize::from(entry.kind == Kind::Update);
            scripts += usize::from(entry.kind == Kind::Script && !cancelled);
            if entry.selector() != NONE {
                let is_indexed = self.entries.target(entry.target).is_indexed();
                assert_eq!(entry.flags.any(Flags::INDEXED), is_indexed);
                indexed += usize::from(is_indexed);
                assert!(self.labels.get(entry.selector()).is_some());
                assert_eq!(
                    self.timer_with(entry.target, entry.selector(), |found| found == id),
                    Some(id)
                );
            }
            if entry.is_update() {
                let (active, may_wait) = (self.is_active(id), self.is_native() && self.walking);
                let (lanes, at) = self.update_lane(id);
                assert_eq!(
                    (lanes.block(at).is_active(at.lane()), lanes.row(at).1),
                    (active, entry.clock)
                );
                assert!(lanes.block(at).is_marked(at.lane()) == cancelled || may_wait);
            }
        }
        assert_eq!((with_target, updates), (in_rings, self.updates.len()));
        assert_eq!((scripts, indexed), (self.scripts.len(), self.selectors.len()));
        assert!(
            self.entries.len() > 0
                || self.walking
                || self.labels.len() + self.entries.targets.len() == 0
        );
    }

    /// Each slot is claimed just while it holds something, and only native timers are in their pool.
    #[inline]
    fn check_slots(&self) {
        let (entries, mut claimed, mut bodies) = (&self.entries, [0; 2], 0);
        for (id, slot) in entries.slots.iter() {
            let (pool, has_body) = (entries.slots.pool_of(id), !matches!(slot.body, Body::Vacant));
            claimed[pool] +=
                usize::from(has_body || slot.record.is_in_use() || entries.targets.lingers_in(id));
            bodies += usize::from(has_body);
            let timed = entries.get(id).map(|entry| entry.is_timer() && self.is_native());
            assert!(timed.is_none_or(|timed| timed == (pool == TIMED)));
        }
        assert_eq!(
            (claimed, bodies),
            ([PLAIN, TIMED].map(|pool| entries.slots.used(pool)), entries.len())
        );
    }

    /// Returns the length of the target's ring.
    #[inline]
    fn check_target(&self, target: Id) -> usize {
        let Some(record) = self.entries.get_target(target) else { return 0 };
        assert_eq!(self.entries.find_target(record.pointer()), Some(target));
        let ring = || std::iter::successors(self.first_entry(target), |&id| self.sibling_after(id));
        assert!(ring().all(|id| self.entries[id].target == target
            && self.entries[self.entries[id].next].prev == id));
        assert!(ring().map(|id| &self.entries[id]).is_sorted_by_key(|entry| {
            (!entry.is_update(), if entry.is_timer() { entry.serial } else { 0 })
        }));
        let has_timers = self.newest_timer(target).is_some();
        assert!(
            self.is_native()
                || record.has_group() == has_timers
                || self.walking && record.has_group()
        );
        assert!(record.first != NONE || record.has_group());
        ring().count()
    }
}
