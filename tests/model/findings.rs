//! Each fault that generated programs have found, as a small program with its right answer.

use crate::harness::event::Event;
use crate::harness::game::Line;
use crate::harness::program::*;
use crate::harness::report;
use ccsched::{CCSCHED_INVALID_ARGUMENT, CCSCHED_NOT_FOUND};

const KEY: Selector = Selector::Key(0);
const TIMER: Name = Name::Timer(1, KEY);

fn one_shot(interval: f64) -> Op {
    Op::Timer(Timer { target: 1, selector: KEY, interval, ..Timer::default() })
}

fn rule(on: Trigger, ops: &[Op]) -> Rule {
    Rule::once(on, 1, ops)
}

/// What the library does, once the model has agreed.
fn record(profile: Profile, steps: &[Op], rules: &[Rule]) -> Vec<Line> {
    let setup = Setup { profile, ..Setup::default() };
    let program = Program { setup, steps: steps.into(), rules: rules.into(), patience: Some(100) };
    report::check(&program, "this program").library
}

/// Runs a tick with post 0 in it, and lists the contexts that the library has destroyed when a call
/// that `is_it` picks first returns.
fn destroyed_by_return(rules: &[Rule], is_it: fn(Op) -> bool) -> Vec<Name> {
    record(Profile::Cocos2, &[Op::Post(0, None), Op::Tick(1.0)], rules)
        .into_iter()
        .take_while(|line| !line.op.is_some_and(is_it))
        .filter_map(|line| line.name.filter(|_| matches!(line.event, Event::Destructor(_))))
        .collect()
}

/// The `dt` of each callback, and the status of each refused call, in the library.
fn run(profile: Profile, steps: &[Op], rules: &[Rule]) -> (Vec<f32>, Vec<i32>) {
    let (mut calls, mut refusals) = (Vec::new(), Vec::new());
    for line in record(profile, steps, rules) {
        match line.event {
            Event::Call { dt, .. } => calls.push(dt.0),
            Event::Returned(Err(status)) => refusals.push(status),
            _ => {}
        }
    }
    (calls, refusals)
}

#[test]
fn a_spent_timer_removes_itself_and_not_its_restarted_predecessor() {
    let rule = rule(Trigger::Call(TIMER), &[Op::Restart(Pick::Own), one_shot(0.25)]);
    let mut steps = vec![one_shot(1.0)];
    steps.extend([Op::Tick(0.25); 16]);
    steps.push(Op::Find(1, KEY));
    assert_eq!(
        run(Profile::Cocos3, &steps, &[rule]),
        (vec![1.0, 0.25, 1.0], vec![CCSCHED_NOT_FOUND])
    );
}

#[test]
fn a_dt_that_the_time_scale_makes_infinite_is_refused() {
    let overflow = [Op::Scale(0, 1e30), Op::Tick(1e30), Op::Tick(-1e30), Op::Scale(0, 1.0)];
    let steps = [&[one_shot(1.0), Op::Tick(0.0)], &overflow[..], &[Op::Tick(1.0)]].concat();
    for profile in [Profile::Cocos2, Profile::Cocos3] {
        assert_eq!(run(profile, &steps, &[]), (vec![1.0], vec![CCSCHED_INVALID_ARGUMENT; 2]));
    }
}

#[test]
fn destruction_ends_the_removal_of_cancelled_updates() {
    let update = |target| Op::Update(Update { target, ..Update::default() });
    let rules = [
        rule(Trigger::Call(Name::Post(0)), &[update(1), update(2), Op::Tick(1.0)]),
        rule(Trigger::Call(Name::Update(1)), &[Op::Clear(1), Op::Clear(2)]),
        rule(Trigger::Destructor(Name::Update(1)), &[Op::Destroy]),
    ];
    assert_eq!(destroyed_by_return(&rules, |op| matches!(op, Op::Tick(_))), [Name::Update(1)]);
}

#[test]
fn dropping_posts_finishes_though_one_of_them_leads_to_destruction() {
    let post = |number| Op::Post(number, None);
    let rules = [
        rule(Trigger::Call(Name::Post(0)), &[post(1), post(2), Op::DropPosts]),
        rule(Trigger::Destructor(Name::Post(1)), &[post(3), Op::Tick(1.0)]),
        rule(Trigger::Call(Name::Post(3)), &[Op::Destroy]),
    ];
    let destroyed = destroyed_by_return(&rules, |op| matches!(op, Op::DropPosts));
    assert_eq!(destroyed, [1, 3, 2].map(Name::Post));
}
