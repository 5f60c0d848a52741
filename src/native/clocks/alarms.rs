//! Alarms, by which a tick finds the clocks that it must visit, and in which order.
//!
//! For each reason a clock has one alarm, in a heap of its source. The alarm is never later than
//! what the clock or any of its descendants waits for. So pausing or rescaling a clock moves only its
//! own alarms, however many descendants it has. An alarm may be early, since cancelling a timer
//! leaves it alone; the clock is then visited for nothing, once.
//!
//! The default clock is alone on its time line, so it is in no heap: each tick asks it.

use super::clock::{ClockId, ClockTable, Source, TickTimes};
use super::time_lines::TimeLines;
use crate::native::pairing_heap::{Links, Nodes, PairingHeap};
use crate::native::time::{Moment, NEVER, Time};

/// As the time of an alarm: there is none.
pub const OFF: Time = Time::MAX;
/// As the key of an alarm: it is set, but no source gets so far.
pub const FAR: Time = OFF - 1;

/// What a clock is visited for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    /// A fixed step falls that may not be empty.
    Step,
    /// A timer's deadline has come.
    Deadline,
    /// The tick has come that a timer counts up to.
    Tick,
    /// The clock has advanced so far in one tick that its cap on steps may have acted. An alarm at 0
    /// asks for that visit whatever the advance, and even if the clock is paused.
    Review,
    /// The clock has reached its last reading.
    End,
}

impl Reason {
    pub const ALL: [Self; 5] = [Self::Step, Self::Deadline, Self::Tick, Self::Review, Self::End];

    /// What the alarms for this reason go by.
    pub fn measure(self, times: TickTimes) -> Time {
        match self {
            Self::Tick => times.now.ticks,
            Self::Review => times.now.time - times.start,
            _ => times.now.time,
        }
    }
}

/// For each reason, the alarms of the clocks that follow one source.
pub type AlarmHeaps = [PairingHeap<ClockId>; Reason::ALL.len()];
pub const NO_ALARMS: AlarmHeaps = [PairingHeap::EMPTY; Reason::ALL.len()];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Membership {
    None,
    /// It is in the heap of its source, and its key is a reading of that.
    Source,
    /// It is in a heap of the running tick, and its key is a moment.
    Tick,
    /// It has rung, and will go back when the visit is over.
    Ringing,
}

#[derive(Clone, Copy)]
struct Node {
    key: Time,
    links: Links<ClockId>,
    membership: Membership,
}

/// The index of the node by which a clock waits for its turn in a round. The others go by reason.
const TURN: usize = Reason::ALL.len();

/// A clock's own alarms.
pub struct Alarms {
    /// By its own reading, and without regard to its descendants.
    when: [Time; Reason::ALL.len()],
    nodes: [Node; TURN + 1],
}

impl Alarms {
    pub const OFF: Self = Self {
        when: [OFF; Reason::ALL.len()],
        nodes: [Node { key: 0, links: Links::NONE, membership: Membership::None }; TURN + 1],
    };

    pub fn when(&self, reason: Reason) -> Time {
        self.when[reason as usize]
    }

    /// Whether the clock is waiting for its turn in the running round.
    pub fn has_turn(&self) -> bool {
        self.nodes[TURN].membership == Membership::Tick
    }
}

/// The clocks, as members of the heaps that go through one of their nodes.
struct NodesAt<'a>(&'a mut ClockTable, usize);

impl Nodes<ClockId> for NodesAt<'_> {
    /// Of two clocks with one key, the older is first.
    type Key = (Time, u64);

    fn key(&self, id: ClockId) -> Self::Key {
        let clock = &self.0[id];
        (clock.alarms.nodes[self.1].key, clock.serial)
    }

    fn links(&mut self, id: ClockId) -> &mut Links<ClockId> {
        &mut self.0[id].alarms.nodes[self.1].links
    }
}

/// The clocks and the time lines, with the alarms that join them.
pub struct Forest {
    pub table: ClockTable,
    pub lines: TimeLines,
    /// While a tick's steps run: the step alarms that ring in it, from the time lines' heaps.
    pub moments: Option<PairingHeap<ClockId>>,
    /// The clocks that wait for their turn in the running round.
    turns: PairingHeap<ClockId>,
}

impl Forest {
    pub fn new(table: ClockTable, lines: TimeLines) -> Self {
        Self { table, lines, moments: None, turns: PairingHeap::EMPTY }
    }

    fn node(&mut self, id: ClockId, index: usize) -> &mut Node {
        &mut self.table[id].alarms.nodes[index]
    }

    /// A source's heap, or with `None` the tick's.
    fn heap(&mut self, of: Option<Source>, reason: Reason) -> &mut PairingHeap<ClockId> {
        match of {
            Some(Source::TimeLine(line)) => &mut self.lines[line].alarms[reason as usize],
            Some(Source::Parent(parent)) => &mut self.table[parent].child_alarms[reason as usize],
            None => self.moments.as_mut().expect("the steps are running"),
        }
    }

    /// The clock whose alarm is first in a heap, and the alarm's key.
    pub fn first(&mut self, of: Option<Source>, reason: Reason) -> Option<(ClockId, Time)> {
        let id = self.heap(of, reason).first()?;
        Some((id, self.node(id, reason as usize).key))
    }

    /// Has the clock visited no later than at this reading of its own.
    #[inline]
    pub fn set(&mut self, id: ClockId, reason: Reason, when: Time) {
        let own = &mut self.table[id].alarms.when[reason as usize];
        if when < *own {
            *own = when;
            if id != ClockId::DEFAULT {
                self.hand_in(id, reason);
            }
        }
    }

    /// As `set`, and it may also make the alarm later.
    pub fn reset(&mut self, id: ClockId, reason: Reason, when: Time) {
        self.table[id].alarms.when[reason as usize] = when;
        self.withdraw(id, reason);
        self.hand_in(id, reason);
    }

    /// The first of its own readings that the clock or a descendant waits for, or `OFF`.
    #[inline]
    pub fn earliest(&self, id: ClockId, reason: Reason) -> Time {
        let (clock, index) = (&self.table[id], reason as usize);
        let own = clock.alarms.when(reason);
        match clock.child_alarms[index].first() {
            _ if clock.is_paused && (reason, own) != (Reason::Review, 0) => OFF,
            Some(child) => own.min(self.table[child].alarms.nodes[index].key),
            None => own,
        }
    }

    /// The key that a clock's alarm should have in its source's heap, if it should be there.
    #[inline(always)]
    pub fn key(&self, id: ClockId, reason: Reason) -> Option<Time> {
        let (clock, course) = (&self.table[id], &self.table[id].course);
        Some(match (reason, self.earliest(id, reason)) {
            (_, OFF) => return None,
            (Reason::Tick | Reason::Review, NEVER..) => FAR,
            (Reason::Tick, when) => when - course.origin.ticks + course.source_origin.ticks,
            // Rounding can make a child's advance one unit more than its share of its parent's.
            (Reason::Review, ..=1) => 0,
            (Reason::Review, when) => course.ratio.least_for(when - 1).unwrap_or(FAR),
            (_, when) => clock.source_time_for(when),
        })
    }

    /// Brings the clock's alarm forward if it must be, and so those of its ancestors.
    pub fn hand_in(&mut self, id: ClockId, reason: Reason) {
        let old = *self.node(id, reason as usize);
        if id == ClockId::DEFAULT || old.membership == Membership::Ringing {
            return;
        }
        let Some(mut key) = self.key(id, reason) else { return };
        let source = self.table[id].course.source;
        let (mut of, mut membership) = (Some(source), Membership::Source);
        if let Source::TimeLine(line) = source
            && reason == Reason::Step
            && self.moments.is_some()
            && key <= self.lines[line].end
        {
            (key, of, membership) = (self.lines[line].moment_of(key), None, Membership::Tick);
        }
        let is_early_enough = match old.membership {
            same if same == membership => old.key <= key,
            other => other == Membership::Tick,
        };
        if is_early_enough {
            return;
        }
        self.withdraw(id, reason);
        let node = self.node(id, reason as usize);
        (node.key, node.membership) = (key, membership);
        // The heap may be part of one of the clocks that are its nodes, so a copy is changed.
        let mut heap = *self.heap(of, reason);
        heap.push(id, &mut NodesAt(&mut self.table, reason as usize));
        *self.heap(of, reason) = heap;
        if let Source::Parent(parent) = source
            && heap.first() == Some(id)
        {
            self.hand_in(parent, reason);
        }
    }

    /// Takes the clock's alarm out of the heap that it is in, if any.
    pub fn withdraw(&mut self, id: ClockId, reason: Reason) {
        let of = match self.node(id, reason as usize).membership {
            Membership::Source => Some(self.table[id].course.source),
            Membership::Tick => None,
            Membership::None | Membership::Ringing => return,
        };
        self.node(id, reason as usize).membership = Membership::None;
        let mut heap = *self.heap(of, reason);
        heap.remove(id, &mut NodesAt(&mut self.table, reason as usize));
        *self.heap(of, reason) = heap;
    }

    /// Takes the alarms up to `reached` out of a heap, and returns the first. Each is to be `put_back`.
    pub fn ring(&mut self, of: Option<Source>, reason: Reason, reached: Time) -> Option<ClockId> {
        let mut rung = None;
        while let Some((id, _)) = self.first(of, reason).filter(|&(_, key)| key <= reached) {
            self.withdraw(id, reason);
            let node = self.node(id, reason as usize);
            (node.membership, node.links.next) = (Membership::Ringing, rung.replace(id));
        }
        rung
    }

    pub fn switch_off(&mut self, id: ClockId, reason: Reason) {
        self.table[id].alarms.when[reason as usize] = OFF;
    }

    /// Ends the visit for an alarm that has rung, and returns the next in its list.
    pub fn put_back(&mut self, id: ClockId, reason: Reason) -> Option<ClockId> {
        let next = self.node(id, reason as usize).links.next;
        self.node(id, reason as usize).membership = Membership::None;
        self.hand_in(id, reason);
        next
    }

    /// Puts the steps of all trees of clocks into one order. Returns whether there may be any.
    pub fn open_moments(&mut self) -> bool {
        let is_off = |reason| self.earliest(ClockId::DEFAULT, reason) == OFF;
        if self.lines.list.is_empty() && is_off(Reason::Step) && is_off(Reason::Review) {
            return false;
        }
        self.moments = Some(PairingHeap::EMPTY);
        for index in 0..self.lines.list.len() {
            let line = Some(self.lines.list[index]);
            let (of, end) = (Some(Source::TimeLine(line)), self.lines[line].end);
            while let Some((id, _)) = self.first(of, Reason::Step).filter(|&(_, key)| key <= end) {
                self.withdraw(id, Reason::Step);
                self.hand_in(id, Reason::Step);
            }
        }
        true
    }

    /// Gives the clock a turn in the running round, unless it has one.
    pub fn give_turn(&mut self, id: ClockId, moment: Moment) {
        let node = self.node(id, TURN);
        if node.membership == Membership::None {
            (node.key, node.membership) = (moment, Membership::Tick);
            self.turns.push(id, &mut NodesAt(&mut self.table, TURN));
        }
    }

    pub fn drop_turn(&mut self, id: ClockId) {
        if self.table[id].alarms.has_turn() {
            self.node(id, TURN).membership = Membership::None;
            self.turns.remove(id, &mut NodesAt(&mut self.table, TURN));
        }
    }

    /// The clock whose turn is next, and the moment that it has the turn for.
    pub fn first_turn(&self) -> Option<(ClockId, Moment)> {
        self.turns.first().map(|id| (id, self.table[id].alarms.nodes[TURN].key))
    }

    /// Whether a clock is sure to be visited by this reading, if it ever gets there.
    #[cfg(feature = "testing")]
    pub fn is_visited_by(&self, id: ClockId, reason: Reason, when: Time) -> bool {
        let mut ancestor = Some(id);
        while let Some((id, key)) = ancestor.and_then(|id| Some((id, self.key(id, reason)?))) {
            let node = self.table[id].alarms.nodes[reason as usize];
            if id != ClockId::DEFAULT && (node.membership != Membership::Source || node.key > key) {
                return false;
            }
            ancestor = self.table[id].parent();
        }
        self.table[id].alarms.when(reason) <= when
    }
}
