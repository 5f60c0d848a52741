//! Waves: one kind of call on many targets, to fill vector blocks and then leave holes in them.

use super::{Dice, Generator};
use crate::harness::program::{Name, Op, Pick, Target};

impl Generator<'_> {
    /// With `grows`, the wave schedules.
    pub(super) fn wave(&mut self, grows: bool) -> Vec<Op> {
        let kind = self.dice.below(if grows { 8 } else { 20 });
        let density = self.dice.pick(&[8, 8, 7, 4, 1]);
        // A wave takes its choices from a seed, so that it costs the fuzzer only a few bytes.
        let seeded = Dice::seeded(self.dice.below(1 << 16) as u64);
        let outer = std::mem::replace(&mut self.dice, seeded);
        let mut ops = if kind < 8 { self.arrivals(kind) } else { self.changes(kind - 8) };
        ops.retain(|_| self.dice.below(8) < density);
        if self.dice.one_in(4) {
            ops.reverse();
        }
        self.dice = outer;
        ops
    }

    fn arrivals(&mut self, kind: usize) -> Vec<Op> {
        let mut ops = Vec::new();
        // Round by round, so that a target's later timers come long after its first.
        for _ in 0..self.selectors {
            for target in 1..=self.targets as Target {
                let selector = self.selector();
                ops.push(match kind {
                    0..4 => self.timer(target, selector),
                    4 | 5 => self.update(target),
                    6 => self.schedule(),
                    _ if self.dice.one_in(4) => self.post(),
                    _ => self.script(),
                });
            }
        }
        ops
    }

    fn changes(&mut self, kind: usize) -> Vec<Op> {
        let first = self.dice.below(self.names.len().max(1)).saturating_sub(150);
        let names: Vec<_> = self.names.iter().copied().skip(first).take(300).collect();
        let change = |(position, name)| match (kind, name) {
            (0 | 1, Name::Timer(target, selector)) => Op::Untimer(target, selector),
            (0 | 1, Name::Update(target)) => Op::Unupdate(target),
            (2 | 3, Name::Timer(target, _) | Name::Update(target)) => Op::Clear(target),
            (4..7, Name::Timer(target, _) | Name::Update(target)) => {
                Op::PauseTarget(target, kind == 4)
            }
            (7 | 8, _) => Op::Pause(Pick::Latest(name), kind == 7),
            (9, Name::Timer(..)) => Op::Restart(Pick::Latest(name)),
            (10, Name::Timer(..)) => Op::SetInterval(Pick::Latest(name), self.interval()),
            (11, _) => Op::GetEntry(Pick::Latest(name)),
            _ => Op::Cancel(Pick::Earlier(position)),
        };
        names.into_iter().enumerate().map(change).collect()
    }
}
