//! Where a walk over updates goes on after a callback has changed things.

use super::{Core, Entry, Kind, Running, UpdateColumns};
use crate::native::Native;
use crate::store::{Id, Lanes, Pos};

/// The updates of a tick, or the fixed updates of one clock.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UpdateList {
    Frame,
    Fixed(u16),
}

/// The engine's "next stop", which it fixes before each call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    At(Id),
    /// The start of a later band: the first update with at least this priority.
    Band(i32),
    End,
}

impl UpdateList {
    #[inline]
    pub fn of(kind: Kind, clock: u16) -> Self {
        if kind == Kind::FixedUpdate { Self::Fixed(clock) } else { Self::Frame }
    }

    /// The clock of a list whose updates all have the same one.
    #[inline]
    pub fn clock(self) -> u16 {
        if let Self::Fixed(clock) = self { clock } else { 0 }
    }

    #[inline(always)]
    pub fn lanes<'a>(
        self,
        frame: &'a mut Lanes<UpdateColumns>,
        native: &'a mut Native,
    ) -> &'a mut Lanes<UpdateColumns> {
        match self {
            Self::Frame => frame,
            Self::Fixed(clock) => &mut native.clocks[clock].fixed,
        }
    }
}

impl Core {
    #[inline(always)]
    pub fn update_lanes(&mut self, list: UpdateList) -> &mut Lanes<UpdateColumns> {
        list.lanes(&mut self.updates, &mut self.native)
    }

    /// What follows the update at `at`. Native has no bands, but they do no harm there: all that
    /// they decide is whether an update added by the tick is reached, and those are marked.
    pub fn stop_after(&mut self, list: UpdateList, at: Pos) -> Stop {
        let lanes = self.update_lanes(list);
        let band = lanes.key(at).signum();
        match lanes.first_from(at.next()) {
            Some(next) if lanes.key(next).signum() == band => Stop::At(lanes.id(next)),
            _ if band < 1 => Stop::Band(band + 1),
            _ => Stop::End,
        }
    }

    /// The update at `at` is being called.
    pub fn begin_update(&mut self, at: Pos) {
        let list = self.walked;
        self.running = Running::Entry(self.update_lanes(list).id(at));
        self.stop = self.stop_after(list, at);
    }

    #[inline]
    pub(super) fn move_stop_past(&mut self, id: Id, list: UpdateList) {
        if self.stop == Stop::At(id) {
            let at = self.update_pos(list, id);
            self.stop = self.stop_after(list, at);
        }
    }

    fn update_pos(&mut self, list: UpdateList, id: Id) -> Pos {
        let Entry { spot, serial, .. } = self.entries[id];
        self.update_lanes(list).pos(spot, serial)
    }

    pub fn place_of(&mut self, list: UpdateList, stop: Stop) -> Option<Pos> {
        match stop {
            Stop::At(id) => Some(self.update_pos(list, id)),
            Stop::Band(priority) => self.update_lanes(list).first_with(priority),
            Stop::End => None,
        }
    }
}
