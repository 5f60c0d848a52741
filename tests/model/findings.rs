//! Each fault that generated programs have found, as a small program with its right answer.

use crate::harness::event::Event;
use crate::harness::program::*;
use crate::harness::report;
use ccsched::{CCSCHED_INVALID_ARGUMENT, CCSCHED_NOT_FOUND};

const KEY: Selector = Selector::Key(0);
const TIMER: Name = Name::Timer(1, KEY);

fn one_shot(interval: f64) -> Op {
    Op::Timer(Timer { target: 1, selector: KEY, interval, ..Timer::default() })
}

/// The `dt` of each callback, and the status of each refused call, in the library.
fn run(profile: Profile, steps: &[Op], rules: &[Rule]) -> (Vec<f32>, Vec<i32>) {
    let setup = Setup { profile, ..Setup::default() };
    let program = Program { setup, steps: steps.into(), rules: rules.into(), patience: Some(100) };
    let (mut calls, mut refusals) = (Vec::new(), Vec::new());
    for line in report::check(&program, "this program").library {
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
    let ops = vec![Op::Restart(Pick::Own), one_shot(0.25)];
    let rule = Rule { on: Trigger::Call(TIMER), nth: Some(1), catches: false, ops };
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
