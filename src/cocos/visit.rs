//! The visit to one group, while callbacks add and remove its timers.
//!
//! The engine counts through the group with an index. Here that cursor is the first timer not yet
//! passed, which comes to the same thing without counting.

use super::List;
use crate::state::Core;
use crate::store::{Id, NONE, Pos};

pub struct Visit {
    list: List,
    pub key: u64,
    /// Where it began. The lanes may have moved since.
    at: Pos,
    /// `NONE` for a script entry or a timer without a target: each is a group of its own.
    pub target: Id,
    cursor: Cursor,
}

#[derive(Clone, Copy)]
pub struct Cursor {
    next: Option<Id>,
    /// How far the engine's index is beyond the end: so many new timers will count as passed.
    overshoot: usize,
    /// 2.x: the unsigned index has gone below -1, which ends the visit.
    lost: bool,
}

/// Where the walk goes after a timer.
pub enum Onward {
    /// The rest of the group is as any other lanes.
    Lanes(Pos),
    /// The group was paused during its visit, which goes on; but its lanes are parked.
    Parked(Id),
    Leave,
}

impl super::Cocos {
    #[inline(always)]
    pub fn is_visiting(&self, target: Id) -> bool {
        self.visit.as_ref().is_some_and(|visit| visit.target == target)
    }

    /// A target's record has moved.
    pub fn follow_target(&mut self, from: Id, to: Id) {
        if let Some(visit) = self.visit.as_mut().filter(|visit| visit.target == from) {
            visit.target = to;
        }
    }
}

impl Core {
    /// Begins a visit at the timer in this lane, which counts as passed, and returns that timer.
    pub(super) fn enter_visit(&mut self, list: List, at: Pos) -> Id {
        let lanes = self.cocos.list(list);

        let (id, key) = (lanes.id(at), lanes.key(at));
        let cursor = Cursor { next: self.sibling_after(id), overshoot: 0, lost: false };
        self.cocos.visit = Some(Visit { list, key, at, target: self.entries[id].target, cursor });
        id
    }

    fn visit_of(&mut self, target: Id) -> Option<&mut Visit> {
        self.cocos.visit.as_mut().filter(|visit| visit.target == target && target != NONE)
    }

    pub(super) fn onward(&mut self) -> Onward {
        let Some(Visit { target, cursor: Cursor { next: Some(id), lost: false, .. }, .. }) =
            self.cocos.visit
        else {
            return Onward::Leave;
        };
        let (list, spot) = self.cocos_place(id);
        let at = self.cocos.list(list).pos(spot, self.entries[id].serial);
        if self.entries.is_target_paused(target) {
            return Onward::Parked(self.enter_visit(list, at));
        }
        self.cocos.visit = None;
        Onward::Lanes(at)
    }

    /// Ends the visit, and the group if it is empty. Returns the least key of a later group, if
    /// there is one now, and where to look for it: the engine looks before it releases the target.
    pub(super) fn leave_visit(&mut self) -> Option<(u64, Pos)> {
        let Visit { list, key, at, target, .. } = self.cocos.visit.take()?;
        if target != NONE && self.end_group_if_empty(target) {
            let pointer = self.entries.target(target).pointer();
            if self.first_entry(target).is_none() {
                self.drop_target(target);
            }
            if self.rules.holds {
                self.chores.release(pointer);
            }
        }
        let lanes = self.cocos.list(list);
        lanes.last().filter(|&last| lanes.key(last) > key).map(|_| (key + 1, at))
    }

    /// Returns whether the group has ended. The visited one lasts, even empty.
    #[inline]
    pub fn end_group_if_empty(&mut self, target: Id) -> bool {
        let ends = self.newest_timer(target).is_none() && self.visit_of(target).is_none();
        if ends {
            self.entries.target_mut(target).set_group(false);
            self.entries.target_mut(target).set_paused(false);
        }
        ends
    }

    /// Returns the group's key if it is the visited one.
    pub(super) fn add_to_visit(&mut self, id: Id, target: Id) -> Option<u64> {
        let Visit { cursor, key, .. } = self.visit_of(target)?;
        if cursor.overshoot > 0 {
            cursor.overshoot -= 1;
        } else {
            cursor.next.get_or_insert(id);
        }
        Some(*key)
    }

    pub(super) fn remove_from_visit(&mut self, id: Id, target: Id) {
        let Some(next) = self.visit_of(target).and_then(|visit| visit.cursor.next) else {
            return;
        };
        let lost = self.is_cocos2() && self.timer_before(next).is_none();
        let next = if next == id { self.sibling_after(id) } else { Some(next) };
        if let Some(visit) = &mut self.cocos.visit {
            visit.cursor = Cursor { next, lost: visit.cursor.lost || lost, ..visit.cursor };
        }
    }

    /// Clearing a target leaves the engine's index as it is. Returns the cursor that means that.
    #[inline]
    pub fn cursor_before_clearing(&mut self, target: Id) -> Option<Cursor> {
        let cursor = self.visit_of(target)?.cursor;
        let last_passed =
            cursor.next.map_or_else(|| self.newest_timer(target), |next| self.timer_before(next));
        let passed = std::iter::successors(last_passed, |&id| self.timer_before(id)).count();
        Some(Cursor { next: None, overshoot: cursor.overshoot + passed, ..cursor })
    }

    #[inline]
    pub fn restore_cursor(&mut self, cursor: Option<Cursor>) {
        if let (Some(visit), Some(cursor)) = (&mut self.cocos.visit, cursor) {
            visit.cursor = cursor;
        }
    }
}
