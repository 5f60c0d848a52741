//! The cocos invariants, for tests.

use crate::state::{Core, Flags};
use crate::store::LANES;

impl Core {
    /// Panics unless lanes and entries agree.
    pub fn check_cocos(&self) {
        for lanes in &self.cocos.lanes {
            lanes.check(&self.entries);
            for at in lanes.positions() {
                let (id, block) = (lanes.id(at), lanes.block(at));
                let (timer, cancelled) =
                    (self.cocos_timer(id), self.entries[id].flags.any(Flags::CANCELLED));
                assert!(lanes.pos(self.cocos_place(id).1, self.entries[id].serial) == at);
                assert_eq!(block.is_active(at.lane()), cancelled || self.is_active(id));
                assert_eq!(block.is_marked(at.lane()), cancelled || timer.waiting);
                assert_eq!(lanes.row(at).1.to_bits(), timer.threshold(self.is_cocos2()).to_bits());
                assert!(
                    self.timer_before(id)
                        .is_none_or(|older| lanes.key(self.cocos_place(older).1) == lanes.key(at))
                );
            }
            for block in lanes.blocks() {
                assert!(
                    (0..LANES)
                        .all(|lane| block.is_active(lane) || block.columns.elapsed[lane].is_nan())
                );
            }
        }
        let timers = (0..self.entries.end())
            .filter_map(|id| self.entries.get(id))
            .filter(|entry| entry.is_timer());
        assert!(
            self.is_native()
                || timers.count() == self.cocos.lanes.iter().map(|lanes| lanes.len()).sum()
        );
        assert!(self.walking || self.cocos.visit.is_none() && self.cocos.firing.is_none());
    }
}
