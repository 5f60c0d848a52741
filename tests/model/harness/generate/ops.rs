//! The kinds of call, and how often each is made.

use super::{Dice, Generator};
use crate::harness::program::{Flaw, Form, Op, Profile, Script, Selector, Target, Timer, Update};
use ccsched::*;

pub type Maker = fn(&mut Generator) -> Op;

const COMMON: &[(usize, Maker)] = &[
    (6, |g| g.schedule()),
    (4, |g| {
        let (target, selector) = g.timer_name();
        g.timer(target, selector)
    }),
    (4, |g| {
        let (target, selector) = g.timer_name();
        Op::Untimer(target, selector)
    }),
    (2, |g| {
        let (target, selector) = g.timer_name();
        Op::Find(target, selector)
    }),
    (3, |g| {
        let target = g.target();
        g.update(target)
    }),
    (4, |g| Op::Unupdate(g.target())),
    (1, |g| Op::FindUpdate(g.target())),
    (2, |g| Op::Unscript(g.dice.below(3) as u32)),
    (3, |g| Op::PauseTarget(g.target(), true)),
    (3, |g| Op::PauseTarget(g.target(), false)),
    (2, |g| Op::IsPaused(g.target())),
    (3, |g| Op::Clear(g.target())),
    (1, |g| Op::ClearFrom(g.priority())),
    (1, |g| Op::PauseFrom(g.priority(), g.dice.pick(&[None, Some(1), Some(2), Some(400)]))),
    (3, |g| Op::Cancel(g.pick())),
    (2, |g| Op::Pause(g.pick(), true)),
    (2, |g| Op::Pause(g.pick(), false)),
    (3, |g| Op::Restart(g.pick())),
    (3, |g| Op::SetInterval(g.pick(), if g.dice.one_in(4) { 2.0 } else { g.interval() })),
    (3, |g| Op::GetEntry(g.pick())),
    (2, |_| Op::GetCall),
    (3, |g| g.post()),
    (1, |_| Op::DropPosts),
    (1, |g| Op::Scale(g.clock(), g.scale())),
    (1, |g| Op::MaxDt(g.dt())),
    (1, |g| g.cures()),
    (2, |_| Op::NextDeadline),
    (1, |g| Op::GetClock(g.clock())),
    (1, |g| Op::Reserve(g.dice.pick(&[0, 3, 100]), g.dice.pick(&[0, 3, 100]))),
    (1, |g| Op::Diagnose(g.dice.below(16) as u32)),
    (1, |g| Op::CallHooks(!g.dice.one_in(3))),
    (1, |_| Op::Visit),
    (1, |g| g.tick()),
    (2, |g| Op::Starve(g.dice.below(6) as u32, g.dice.pick(&[1, 1, 3, 100]))),
    (2, |_| Op::Throw),
    (1, |g| if g.dice.one_in(3) { Op::Destroy } else { g.schedule() }),
];

const NATIVE_ONLY: &[(usize, Maker)] = &[
    (1, |g| Op::Unfix(g.target())),
    (1, |_| Op::CreateClock),
    (2, |g| Op::CreateChildClock(g.clock())),
    (2, |g| Op::Scale(g.clock(), g.scale())),
    (1, |g| Op::GetClock(g.clock())),
    (4, |g| Op::SetRemaining(g.pick(), if g.dice.one_in(4) { 2.0 } else { g.interval() })),
    (2, |g| g.step_tolerance()),
    (2, |g| Op::Save(g.flaw())),
    (2, |g| Op::Restore(g.dice.below(3), g.flaw())),
    (1, |g| Op::DestroyClock(g.clock())),
    (1, |g| Op::ClockMaxDt(g.clock(), g.dt())),
    (1, |g| Op::PauseClock(g.clock(), true)),
    (2, |g| Op::PauseClock(g.clock(), false)),
    (2, |g| Op::FixedStep(g.clock(), g.interval(), g.dice.pick(&[8, 1, 2, 3, 0]))),
];

pub fn menu(dice: &mut Dice, profile: Profile) -> Vec<Maker> {
    let native = profile == Profile::Native || dice.one_in(16);
    let odds = dice.pick(&[1, 2, 2, 4]);
    let mut menu = vec![COMMON[0].1];
    for &(weight, maker) in COMMON.iter().chain(NATIVE_ONLY.iter().filter(|_| native)) {
        if odds == 1 || dice.one_in(odds) {
            menu.extend(std::iter::repeat_n(maker, weight));
        }
    }
    menu
}

impl Generator<'_> {
    fn op(&mut self) -> Op {
        self.dice.pick(&self.menu)(self)
    }

    /// Mostly one call, and otherwise a few that chance would seldom put together.
    pub(super) fn phrase(&mut self) -> Vec<Op> {
        let op = self.op();
        if !self.dice.one_in(3) {
            return vec![op];
        }
        match op {
            Op::PauseTarget(target, paused) => vec![op, Op::PauseTarget(target, !paused)],
            Op::Pause(pick, paused) => vec![op, Op::Pause(pick, !paused)],
            Op::PauseClock(clock, paused) => vec![op, Op::PauseClock(clock, !paused)],
            Op::Restart(pick) | Op::SetInterval(pick, _) | Op::SetRemaining(pick, _) => {
                vec![op, Op::GetEntry(pick)]
            }
            Op::Scale(..) | Op::MaxDt(_) | Op::ClockMaxDt(..) | Op::FixedStep(..) => {
                vec![op, Op::NextDeadline]
            }
            Op::Unupdate(_) if self.dice.one_in(4) => {
                vec![op, Op::PauseFrom(self.priority(), Some(400))]
            }
            Op::Unupdate(target) => vec![op, self.update(target)],
            Op::Untimer(target, selector) => vec![op, self.timer(target, selector)],
            Op::Clear(target) => {
                let keys = (0..=self.dice.below(4) as u8).map(Selector::Key);
                [op].into_iter().chain(keys.map(|key| self.timer(target, key))).collect()
            }
            Op::Starve(..) if self.saves => vec![op, Op::Restore(0, Flaw::None)],
            Op::Starve(..) => vec![op, self.schedule(), self.schedule()],
            _ => vec![op, self.op()],
        }
    }

    pub(super) fn tick(&mut self) -> Op {
        Op::Tick(self.dt())
    }

    pub(super) fn step_tolerance(&mut self) -> Op {
        let seconds = if self.dice.one_in(3) {
            self.interval()
        } else {
            self.stretch * self.dice.pick(&[0.01, 0.02, 0.05])
        };
        Op::StepTolerance(self.clock(), seconds)
    }

    pub(super) fn cures(&mut self) -> Op {
        Op::Cures(self.flag(CCSCHED_CURE_KEEP_REMAINDER, 2) | self.flag(CCSCHED_CURE_REARM, 2))
    }

    pub(super) fn schedule(&mut self) -> Op {
        let target = if self.extras && self.dice.one_in(8) { 0 } else { self.target() };
        match self.dice.below(16) {
            0..8 => {
                let selector = if target == 0 { Selector::Anonymous } else { self.selector() };
                self.timer(target, selector)
            }
            8..12 => self.update(target),
            12 | 13 => self.script(),
            14 => self.post(),
            _ => self.named(Op::Owner(target)),
        }
    }

    fn named(&mut self, op: Op) -> Op {
        self.names.extend(op.name());
        op
    }

    pub(super) fn update(&mut self, target: Target) -> Op {
        let fixed = if self.native_option(3) { CCSCHED_FLAG_FIXED_STEP } else { 0 };
        let (flags, clock) = (self.flag(CCSCHED_FLAG_PAUSED, 10) | fixed, self.clock());
        let form = self.form(flags == 0 && clock == 0);
        let priority = self.priority();
        self.named(Op::Update(Update { target, priority, flags, clock, form }))
    }

    pub(super) fn timer(&mut self, target: Target, selector: Selector) -> Op {
        let mut timer = Timer {
            target,
            selector,
            interval: self.interval(),
            repeat: self.repeat(),
            delay: self.delay(),
            flags: self.flag(CCSCHED_FLAG_PAUSED, 10),
            clock: self.clock(),
            form: Form::Owned,
            ..Timer::default()
        };
        if self.native_option(4) {
            timer.flags |= CCSCHED_FLAG_FIXED_STEP;
        }
        if self.native_option(if self.inside.is_some() { 2 } else { 12 }) {
            timer.flags |= CCSCHED_FLAG_FROM_DEADLINE;
        }
        // The next two flags are refused beside the last two.
        let allowed = timer.flags & !CCSCHED_FLAG_PAUSED == 0
            || (self.hostile && self.profile == Profile::Native && self.dice.one_in(4));
        if allowed && self.native_option(4) {
            timer.flags |= CCSCHED_FLAG_START_NEXT_TICK;
        }
        if allowed && self.native_option(5) {
            timer.flags |= CCSCHED_FLAG_COUNT_TICKS;
            if !(self.hostile && self.dice.one_in(4)) {
                timer.interval = self.dice.below(4) as f64;
                timer.delay = self.dice.pick(&[0.0, 0.0, 1.0, 3.0]);
            }
        }
        if self.native_option(2) {
            timer.missed = self.dice.pick(&[CCSCHED_MISSED_BURST, CCSCHED_MISSED_RESTART]);
        }
        if timer.missed == CCSCHED_MISSED_BURST {
            timer.max_burst = self.dice.pick(&[0, 1, 2, 3]);
        }
        let plain = timer.flags == 0 && timer.missed == 0 && timer.clock == 0;
        timer.form = self.form(plain && matches!(selector, Selector::Function(_)));
        self.named(Op::Timer(timer))
    }

    pub(super) fn script(&mut self) -> Op {
        let script = Script {
            handler: self.dice.below(3) as u32,
            interval: self.interval(),
            id: self.dice.pick(&[0, 0, 0, 0, 1, 2, 3]),
            flags: self.flag(CCSCHED_FLAG_PAUSED, 10),
            clock: self.clock(),
        };
        self.named(Op::Script(script))
    }

    pub(super) fn post(&mut self) -> Op {
        let owner = self.dice.one_in(3).then(|| self.pick());
        let number = self.dice.below(3) as u32;
        let by_value = owner.is_none() && self.dice.one_in(3);
        self.named(if by_value { Op::PostValue(number) } else { Op::Post(number, owner) })
    }
}
