//! Each fault that generated programs have found, as a small program with its right answer.

use crate::harness::event::{Answer, Event, Object};
use crate::harness::game::Line;
use crate::harness::program::*;
use crate::harness::{report, settings};
use ccsched::{CCSCHED_INVALID_ARGUMENT, CCSCHED_NOT_FOUND};

const KEY: Selector = Selector::Key(0);
const TIMER: Name = Name::Timer(1, KEY);

fn one_shot(interval: f64) -> Op {
    Op::Timer(Timer { target: 1, selector: KEY, interval, ..Timer::default() })
}

fn update(target: Target, priority: i32) -> Op {
    Op::Update(Update { target, priority, form: Form::Bare, ..Update::default() })
}

fn rule(on: Trigger, ops: &[Op]) -> Rule {
    Rule::once(on, 1, ops)
}

/// What the library does, once the model has agreed.
fn record(profile: Profile, steps: &[Op], rules: &[Rule]) -> Vec<Line> {
    let setup = Setup { profile, holds: profile.can_hold(), ..Setup::default() };
    let program = Program { setup, steps: steps.into(), rules: rules.into(), patience: Some(1000) };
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

/// `true` for each retain and `false` for each release, in order.
fn retains_and_releases(record: Vec<Line>) -> Vec<bool> {
    let holds =
        record.iter().filter(|line| matches!(line.event, Event::Retain(_) | Event::Release(_)));
    holds.map(|line| matches!(line.event, Event::Retain(_))).collect()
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
    for profile in settings::engines() {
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

#[test]
fn a_revived_update_is_the_running_one_only_if_it_keeps_its_callback() {
    let rules = [rule(Trigger::AnyCall, &[Op::Unupdate(1), update(1, 0), Op::GetCall])];
    for (profile, expected) in [(Profile::Cocos2, 2), (Profile::Cocos3_0, 1)] {
        let record = record(profile, &[update(1, 0), Op::Tick(1.0)], &rules);
        let handle = record.into_iter().find_map(|line| match line.event {
            Event::Returned(Ok(Answer::Call { handle, .. })) => Some(handle),
            _ => None,
        });
        assert_eq!(handle, Some(expected));
    }
}

#[test]
fn updates_join_in_order_while_another_waits_in_axmol() {
    // The gap opens at and around the places where a list might be cut into blocks.
    for gap in [32, 33, 64, 65] {
        let mut steps: Vec<_> = (1..100).map(|target| update(target, 10 * target as i32)).collect();
        let priority = 10 * gap as i32;
        steps.extend([Op::Tick(1.0), Op::Unupdate(gap), update(201, priority + 5)]);
        steps.extend([update(202, priority + 2), Op::Tick(2.0)]);
        let record = record(Profile::Axmol, &steps, &[rule(Trigger::AnyCall, &[update(200, -1)])]);
        let order = record.into_iter().filter_map(|line| match line.event {
            Event::Call { object: Object::Target(target), dt, .. } if dt.0 == 2.0 => Some(target),
            _ => None,
        });
        let expected = [200].into_iter().chain(1..gap).chain([202, 201]).chain(gap + 1..100);
        assert_eq!(order.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
    }
}

#[test]
fn a_restore_retains_each_target_before_its_hooks_can_release_it() {
    let steps = [update(1, 0), update(2, 0), Op::Save(Flaw::None), Op::ClearFrom(0)];
    let steps = [&steps[..], &[Op::Restore(0, Flaw::None)]].concat();
    let rules = [Rule::once(Trigger::Retain, 3, &[Op::ClearFrom(0)])];
    let record = record(Profile::Native, &steps, &rules);
    assert_eq!(retains_and_releases(record), [true, true, false, false].repeat(2));
}

#[test]
fn a_restore_first_runs_the_hooks_that_an_exception_has_left() {
    let steps = [update(1, 0), Op::Save(Flaw::None), Op::Tick(1.0), Op::Restore(0, Flaw::None)];
    let rules = [
        rule(Trigger::AnyCall, &[Op::Clear(1), Op::Throw]),
        rule(Trigger::Release, &[Op::FindUpdate(1)]),
    ];
    assert_eq!(run(Profile::Native, &steps, &rules), (vec![1.0], vec![CCSCHED_NOT_FOUND]));
}

#[test]
fn a_restore_from_a_retain_hook_releases_nothing_that_has_yet_to_be_retained() {
    let (save, restore) = (Op::Save(Flaw::None), |back| Op::Restore(back, Flaw::None));
    let steps = [save, update(1, 0), update(2, 0), save, Op::ClearFrom(0), restore(0)];
    let record = record(Profile::Native, &steps, &[Rule::once(Trigger::Retain, 3, &[restore(1)])]);
    assert_eq!(retains_and_releases(record), [true, true, false, false].repeat(2));
}
