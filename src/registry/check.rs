//! The registry's invariants, for tests.

use super::{Flags, Registry};

impl<U, T> Registry<U, T> {
    /// Panics unless the targets, their lists, the index and the texts agree with the entries.
    pub fn check(&self) {
        let mut listed = 0;
        for (target, lists) in self.targets() {
            let updates = || self.updates_in(lists).map(|id| &self.updates[id]);
            let timers = || self.timers_in(lists).map(|id| &self.timers[id]);
            assert!(!lists.is_empty() && updates().is_sorted_by_key(|entry| entry.kind));
            assert!(timers().is_sorted_by_key(|entry| std::cmp::Reverse(entry.serial)));
            assert!(updates().all(|entry| entry.target == Some(target)));
            assert!(timers().all(|entry| entry.target == Some(target) && entry.is_live()));
            for id in self.timers_in(lists) {
                let Some(selector) = self.selector(id) else { continue };
                let oldest = self.timer_in(lists, selector);
                let next = self.timer_except(lists, selector, oldest);
                assert!(oldest == Some(id) || next.is_some());
            }
            listed += updates().count() + timers().count();
        }
        let timers = || self.timers.iter().filter(|(_, timer)| timer.is_live());
        let with_target = self.updates.iter().filter(|(_, update)| update.target.is_some()).count()
            + timers().filter(|(_, timer)| timer.target.is_some()).count();
        let indexed = timers().filter(|&(id, timer)| {
            timer.flags.contains(Flags::INDEXED) && self.selector(id).is_some()
        });
        assert_eq!((listed, indexed.count()), (with_target, self.index.len()));
        assert!(self.len() > 0 || self.texts.is_empty());
    }
}
