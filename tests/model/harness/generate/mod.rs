//! Generated programs. Each draws on only some kinds of call, since a program that uses them all
//! keeps clearing its scene and never gets anywhere.

mod dice;
mod ops;
mod scenes;
mod values;

use super::program::{Flaw, Name, Op, Profile, Program, Rule, Setup, Target, Trigger};
use super::settings;
pub use dice::Dice;
use values::Rhythm;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Size {
    /// A few targets, which meet one another often, in one act.
    Tiny,
    /// The same in several acts.
    Small,
    /// Dozens of entries, which come and go in waves.
    Party,
    /// Hundreds of them.
    Crowd,
}

struct Generator<'a> {
    dice: Dice<'a>,
    profile: Profile,
    size: Size,
    /// How many targets there are, and how many selectors of each kind.
    targets: usize,
    selectors: usize,
    /// Whether to use hostile numbers and arguments that are refused.
    hostile: bool,
    /// Whether to use what the engine does not have: clocks, flags, entries without a target.
    extras: bool,
    /// Among how many clocks a native program with extras chooses.
    clocks: usize,
    /// Whether `dt` strays from its round values, as a measured one does.
    noisy: bool,
    /// Whether to save and restore between the other steps.
    saves: bool,
    /// The factor on times. Large ones reach beyond a native clock's near future.
    stretch: f64,
    rhythm: Rhythm,
    /// The kinds of call in use, each as often as its weight.
    menu: Vec<ops::Maker>,
    /// What has been scheduled so far.
    names: Vec<Name>,
    /// The callback for which a rule is being written.
    inside: Option<Name>,
}

pub fn program(mut dice: Dice, size: Size) -> Program {
    // The native profile has as many rules as all the others together.
    let native = settings::profiles().contains(&Profile::Native) && dice.below(5) < 2;
    let profile = if native { Profile::Native } else { dice.pick(settings::profiles()) };
    let setup = Setup {
        profile,
        quirks: if profile == Profile::Cocos2 { dice.pick(&[0, 0, 0, 1, 2, 3]) } else { 0 },
        vector: dice.below(60),
        holds: profile.can_hold() && !dice.one_in(4),
        repeats_ids: false,
    };
    let (targets, selectors) = match size {
        Size::Tiny | Size::Small => (1 + dice.below(5), 1 + dice.below(3)),
        Size::Party => dice.pick(&[(8, 1), (14, 1), (24, 1), (40, 1), (4, 4), (1, 14)]),
        Size::Crowd => dice.pick(&[(70, 1), (140, 2), (300, 1), (30, 4), (6, 12), (2, 90)]),
    };
    let mut generator = Generator {
        profile,
        size,
        targets,
        selectors,
        hostile: dice.one_in(4),
        extras: !dice.one_in(if profile == Profile::Native { 4 } else { 2 }),
        clocks: dice.pick(&[1, 2, 3, 6]),
        saves: profile == Profile::Native && dice.one_in(2),
        noisy: dice.one_in(4),
        stretch: dice.pick(&[1.0, 1.0, 1.0, 1.0, 0.01, 8.0, 40.0, 4000.0]),
        rhythm: dice.pick(&[
            Rhythm::Mixed,
            Rhythm::Mixed,
            Rhythm::Mixed,
            Rhythm::EveryTick,
            Rhythm::Bunched,
            Rhythm::Scattered,
        ]),
        menu: ops::menu(&mut dice, profile),
        names: Vec::new(),
        inside: None,
        dice,
    };
    let patience = Some(match size {
        Size::Tiny => 100,
        Size::Small => 300,
        Size::Party => 1000,
        Size::Crowd => 8000,
    });
    let mut program = Program { setup, patience, ..Program::default() };
    if profile == Profile::Native && generator.dice.one_in(3) {
        // An old clock, whose queues have wrapped around.
        program.steps.push(Op::Tick(generator.dice.pick(&[7.0, 100.0, 5000.0, 3.2e8])));
    }
    if profile != Profile::Native && generator.dice.one_in(4) {
        program.steps.push(generator.cures());
    }
    for _ in 0..1 + generator.dice.below(4) {
        generator.add_act(&mut program);
        if size == Size::Tiny || generator.dice.is_used_up() {
            break;
        }
    }
    program.steps.extend([Op::NextDeadline, Op::Visit]);
    program
}

impl Generator<'_> {
    /// Fills the scene, writes some rules, and lets time pass.
    fn add_act(&mut self, program: &mut Program) {
        if self.extras && self.profile == Profile::Native {
            self.set_up_clocks(&mut program.steps);
        }
        if self.size >= Size::Party {
            program.steps.extend(self.wave(true));
        }
        for _ in 0..self.dice.below(6) {
            program.steps.push(self.schedule());
        }
        for _ in 0..self.dice.below(if self.size >= Size::Party { 12 } else { 5 }) {
            program.rules.push(self.rule());
        }
        for _ in 0..2 + self.dice.below(10) {
            if self.size >= Size::Party && self.dice.one_in(5) {
                program.steps.extend(self.wave(false));
            }
            if self.saves && self.dice.one_in(3) {
                let back = Op::Restore(self.dice.below(2), Flaw::None);
                let choices = [Op::Reload(false), Op::Reload(true), Op::Save(Flaw::None), back];
                program.steps.push(self.dice.pick(&choices));
            }
            if self.dice.one_in(2) {
                program.steps.extend(self.phrase());
            } else {
                program.steps.push(self.tick());
            }
        }
    }

    fn set_up_clocks(&mut self, steps: &mut Vec<Op>) {
        for _ in 0..self.dice.below(self.clocks.min(4)) {
            let child = Op::CreateChildClock(self.clock());
            steps.push(self.dice.pick(&[Op::CreateClock, child, child]));
            if self.dice.one_in(2) {
                steps.push(Op::Scale(self.clock(), self.scale()));
            }
        }
        if self.dice.one_in(2) {
            // A step about as long as a tick, so that few are dropped.
            let step = self.stretch * self.dice.pick(&[0.25, 0.25, 0.125, 0.1, 0.5]);
            steps.push(Op::FixedStep(self.clock(), step, 8));
            if self.noisy {
                steps.push(self.step_tolerance());
            }
        }
    }

    fn rule(&mut self) -> Rule {
        let name = self.name();
        let on = match self.dice.below(16) {
            0..8 => Trigger::Call(name),
            8 | 9 => Trigger::AnyCall,
            10 => Trigger::AnyPost,
            11 => Trigger::Destructor(name),
            12 | 13 => Trigger::AnyDestructor,
            14 => Trigger::Release,
            _ => self.dice.pick(&[Trigger::Release, Trigger::Retain, Trigger::Refusal]),
        };
        let names_one = matches!(on, Trigger::Call(_) | Trigger::Destructor(_));
        let span = if names_one || self.size < Size::Party { 4 } else { 3 * self.targets };
        let nth = 1 + self.dice.below(span) as u32;
        let each = (names_one || self.size < Size::Party) && self.dice.one_in(4);
        self.inside = names_one.then_some(name);
        let mut ops: Vec<_> = (0..1 + self.dice.below(3)).flat_map(|_| self.phrase()).collect();
        if on == Trigger::AnyPost && self.dice.one_in(2) {
            ops.insert(self.dice.below(ops.len()), self.tick());
        }
        if self.size >= Size::Party && !each && self.dice.one_in(8) {
            ops.extend(self.wave(false));
        }
        self.inside = None;
        Rule { on, nth: (!each).then_some(nth), catches: self.dice.one_in(4), ops }
    }

    /// Something that has been scheduled, or is near the running callback in the walk.
    fn name(&mut self) -> Name {
        let here = self.names.iter().position(|&name| Some(name) == self.inside);
        let index = match here {
            Some(here) if self.dice.one_in(3) => here,
            Some(here) if self.dice.one_in(2) => (here + self.dice.below(6)).saturating_sub(2),
            _ => self.dice.below(self.names.len().max(1)),
        };
        self.names.get(index).copied().unwrap_or(Name::Update(1))
    }

    fn target(&mut self) -> Target {
        if self.hostile && self.dice.one_in(30) {
            return 0;
        }
        if self.inside.is_some()
            && let Name::Update(target) | Name::Fixed(target) | Name::Timer(target, _) = self.name()
            && target != 0
            && !self.dice.one_in(4)
        {
            return target;
        }
        1 + self.dice.below(self.targets) as Target
    }
}
