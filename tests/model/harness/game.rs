//! The game: runs a program against either scheduler, and records what it sees.

use super::event::{Answer, Args, Context, Event, Handle, Object, Scheduler, Unwind};
use super::program::{
    FIXED_FUNCTION, Name, Op, Pick, Program, Rule, Selector, Target, Trigger, UPDATE_FUNCTION,
};
use std::cell::RefCell;

/// Rules feed on one another, so they stop firing at this depth of calls.
const MAX_DEPTH: usize = 6;

/// One line of the record.
#[derive(Clone, Debug)]
pub struct Line {
    pub depth: usize,
    pub event: Event,
    /// The call that returned or threw.
    pub op: Option<Op>,
    /// Whose callback or destructor it is.
    pub name: Option<Name>,
}

pub struct Game<'a> {
    pub program: &'a Program,
    /// The other scheduler's record, to follow where the rules leave an order open.
    guide: &'a [Line],
    state: RefCell<State>,
}

#[derive(Default)]
struct State {
    record: Vec<Line>,
    faults: Vec<String>,
    depth: usize,
    unwinding: bool,
    gave_up: bool,
    /// For each rule, how often its trigger has occurred.
    occurrences: Vec<u32>,
    /// Each context's name, and how many destructor calls it is owed.
    contexts: Vec<(Name, u32)>,
    running: Vec<Context>,
    holds: Vec<Target>,
    handles: Vec<(Handle, Option<Name>)>,
    clocks: Vec<u64>,
    script_ids: Vec<(u32, u32)>,
    saves: Vec<usize>,
}

impl<'a> Game<'a> {
    pub fn new(program: &'a Program, guide: &'a [Line]) -> Self {
        let state = State {
            occurrences: vec![0; program.rules.len()],
            record: Vec::with_capacity(guide.len().max(64)),
            handles: vec![(0, None)],
            clocks: vec![0],
            ..State::default()
        };
        Game { program, guide, state: RefCell::new(state) }
    }

    pub fn play(&self, scheduler: &mut dyn Scheduler) {
        for &op in self.program.steps.iter().chain([&Op::Destroy]) {
            if self.perform(scheduler, op, None).is_err() {
                self.state.borrow_mut().unwinding = false;
            }
        }
    }

    /// The record, and the promises that were broken whatever the rules of order may be.
    pub fn finish(self) -> (Vec<Line>, Vec<String>) {
        let mut state = self.state.into_inner();
        if let Some(context) = state.contexts.iter().position(|&(_, owed)| owed > 0) {
            state.faults.push(format!("context {context} was never destroyed"));
        }
        if let Some(target) = state.holds.first() {
            state.faults.push(format!("target {target} was never released"));
        }
        (state.record, state.faults)
    }

    pub fn fault(&self, message: String) {
        self.state.borrow_mut().faults.push(message);
    }

    /// The length of the record so far.
    pub fn lines(&self) -> usize {
        self.state.borrow().record.len()
    }

    /// Counts a copy of a context that a restore makes (1), or that a refused one destroys (-1).
    pub fn count_copy(&self, context: Context, change: i32) {
        let owed = &mut self.state.borrow_mut().contexts[context].1;
        *owed = owed.wrapping_add_signed(change);
    }

    pub fn has_posts(&self) -> bool {
        self.state.borrow().has_posts()
    }

    /// What the other scheduler did at this point.
    pub fn hint(&self) -> Option<&Event> {
        self.guide.get(self.lines()).map(|line| &line.event)
    }

    /// The scheduler calls the game.
    pub fn receive(&self, scheduler: &mut dyn Scheduler, event: Event) -> Result<(), Unwind> {
        let name = self.state.borrow_mut().note(&event);
        let triggers = match event {
            Event::Call { .. } => [name.map(Trigger::Call), Some(Trigger::AnyCall)],
            Event::Post(_) => [name.map(Trigger::Call), Some(Trigger::AnyPost)],
            Event::Destructor(_) => [name.map(Trigger::Destructor), Some(Trigger::AnyDestructor)],
            Event::Retain(_) => [None, Some(Trigger::Retain)],
            Event::Release(_) => [None, Some(Trigger::Release)],
            Event::Refusal | Event::NoMemory => [None, Some(Trigger::Refusal)],
            _ => return Ok(()),
        };
        let outer = self.state.borrow().running.len();
        if let Event::Call { object: Object::Context(context), .. } | Event::Post(context) = event {
            self.state.borrow_mut().running.push(context);
        }
        let result = self.react(scheduler, triggers, name);
        self.state.borrow_mut().running.truncate(outer);
        result
    }

    fn react(
        &self,
        scheduler: &mut dyn Scheduler,
        triggers: [Option<Trigger>; 2],
        own: Option<Name>,
    ) -> Result<(), Unwind> {
        for rule in self.rules_for(triggers) {
            for &op in &rule.ops {
                match self.perform(scheduler, op, own) {
                    Err(Unwind) if rule.catches => self.state.borrow_mut().unwinding = false,
                    result => result?,
                }
            }
        }
        let mut state = self.state.borrow_mut();
        if !state.gave_up && self.program.patience.is_some_and(|most| state.record.len() > most) {
            state.gave_up = true;
            drop(state);
            self.perform(scheduler, Op::Destroy, None)?;
        }
        Ok(())
    }

    fn rules_for(&self, triggers: [Option<Trigger>; 2]) -> Vec<&'a Rule> {
        let state = &mut *self.state.borrow_mut();
        // A second exception while one is on its way out would end a C++ game too.
        let passive = state.unwinding || state.gave_up || state.depth > MAX_DEPTH;
        let mut due = Vec::new();
        for (rule, occurrences) in self.program.rules.iter().zip(&mut state.occurrences) {
            if !passive && triggers.contains(&Some(rule.on)) {
                *occurrences += 1;
                if rule.nth.is_none_or(|nth| nth == *occurrences) {
                    due.push(rule);
                }
            }
        }
        due
    }

    fn perform(
        &self,
        scheduler: &mut dyn Scheduler,
        op: Op,
        own: Option<Name>,
    ) -> Result<(), Unwind> {
        let args = self.state.borrow_mut().arguments(op, own);
        self.state.borrow_mut().depth += 1;
        let outcome = match op {
            Op::Throw => Err(Unwind),
            Op::CountHolds(target) => {
                let holds = &self.state.borrow().holds;
                Ok(Ok(Answer::Count(holds.iter().filter(|&&held| held == target).count())))
            }
            Op::Restore(..) if args.save.is_none() => Ok(Ok(Answer::Done)),
            _ => scheduler.perform(op, args),
        };
        let state = &mut *self.state.borrow_mut();
        state.depth -= 1;
        let (event, result) = match outcome {
            Ok(reply) => (Event::Returned(reply.map(|answer| state.learn(op, answer))), Ok(())),
            Err(Unwind) => (Event::Threw, Err(Unwind)),
        };
        state.unwinding |= result.is_err();
        state.record.push(Line { depth: state.depth, event, op: Some(op), name: None });
        result
    }
}

impl State {
    fn arguments(&mut self, op: Op, own: Option<Name>) -> Args {
        let mut args =
            Args { clock: self.clocks[op.clock() % self.clocks.len()], ..Args::default() };
        if let Some(name) = op.name() {
            args.function = name.function();
            if op.has_context() {
                args.context = Some(self.contexts.len());
                self.contexts.push((name, 1));
            }
        }
        let latest = |name| self.handles.iter().rfind(|known| known.1 == name).map_or(0, |h| h.0);
        args.handle = match op.pick() {
            Some(Pick::Latest(name)) => latest(Some(name)),
            Some(Pick::Own) => latest(own),
            Some(Pick::Earlier(n)) => {
                self.handles[self.handles.len() - 1 - n % self.handles.len()].0
            }
            None => 0,
        };
        if let Op::Unscript(handler) = op {
            let known = self.script_ids.iter().rfind(|known| known.0 == handler);
            args.script_id = known.map_or(u32::MAX, |known| known.1);
        }
        if let Op::Restore(n, _) = op {
            args.save = self.saves.iter().rev().cycle().nth(n).copied();
        }
        args
    }

    fn has_posts(&self) -> bool {
        self.contexts.iter().any(|&(name, owed)| matches!(name, Name::Post(_)) && owed > 0)
    }

    /// Keeps the handles and ids in an answer, and renumbers those that the rules leave open.
    fn learn(&mut self, op: Op, answer: Answer) -> Answer {
        match (op, answer) {
            (Op::Find(target, selector), Answer::Handle(handle)) => {
                Answer::Handle(self.number(handle, Some(Name::Timer(target, selector))))
            }
            (Op::FindUpdate(target), Answer::Handle(handle)) => {
                Answer::Handle(self.number(handle, Some(Name::Update(target))))
            }
            (_, Answer::Handle(handle)) => Answer::Handle(self.number(handle, op.name())),
            (Op::Script(script), Answer::Script(id, handle)) => {
                self.script_ids.push((script.handler, id));
                Answer::Script(id, self.number(handle, op.name()))
            }
            (_, Answer::Call { target, handle, missed, late }) => {
                Answer::Call { target, handle: self.number(handle, None), missed, late }
            }
            (_, Answer::Clock(clock)) => {
                self.clocks.push(clock);
                Answer::Clock(self.clock_number(clock))
            }
            (_, Answer::Entry(mut info)) => {
                info.clock = self.clock_number(info.clock);
                Answer::Entry(info)
            }
            (_, Answer::ClockInfo(mut info)) => {
                info.parent = info.parent.map(|parent| self.clock_number(parent));
                Answer::ClockInfo(info)
            }
            (_, Answer::Saved(save)) => {
                self.saves.push(save);
                Answer::Done
            }
            (_, answer) => answer,
        }
    }

    fn number(&mut self, handle: Handle, name: Option<Name>) -> Handle {
        let known = self.handles.iter().position(|known| known.0 == handle);
        known.unwrap_or_else(|| {
            self.handles.push((handle, name));
            self.handles.len() - 1
        }) as Handle
    }

    fn clock_number(&self, clock: u64) -> u64 {
        self.clocks.iter().position(|&known| known == clock).map_or(u64::MAX, |n| n as u64)
    }

    /// Records an event, checks it against the lifetimes, and says whose it is.
    fn note(&mut self, event: &Event) -> Option<Name> {
        let name = match *event {
            Event::Call { object: Object::Target(target), function, .. } => Some(match function {
                UPDATE_FUNCTION => Name::Update(target),
                FIXED_FUNCTION => Name::Fixed(target),
                _ => Name::Timer(target, Selector::Function(function)),
            }),
            Event::Call { object: Object::Context(context), .. }
            | Event::Post(context)
            | Event::Destructor(context) => {
                let (name, owed) = self.contexts[context];
                let dies = matches!(event, Event::Destructor(_));
                if owed == 0 || (dies && self.running.contains(&context)) {
                    self.faults.push(format!("{event:?} of a context that is dead or in use"));
                }
                self.contexts[context].1 = owed.saturating_sub(dies.into());
                Some(name)
            }
            Event::Retain(target) => {
                self.holds.push(target);
                None
            }
            Event::Release(target) => {
                match self.holds.iter().position(|&held| held == target) {
                    Some(hold) => drop(self.holds.swap_remove(hold)),
                    None => self.faults.push(format!("{event:?} without a hold")),
                }
                None
            }
            _ => None,
        };
        self.record.push(Line { depth: self.depth, event: event.clone(), op: None, name });
        name
    }
}
