//! Restoring states that are large, or that an exception has left behind.

use super::*;

#[test]
fn a_scheduler_whose_restored_pages_are_full_takes_more_timers_and_clocks() {
    let round = |target| [Op::CreateClock, timer(target, 0)];
    let steps = (1..=64).flat_map(round).chain([Op::Reload(true)]).chain((65..99).flat_map(round));
    check_crowd(steps.chain([TICK]).collect());
}

#[test]
fn each_of_a_targets_many_timers_is_found_after_a_restore() {
    for count in [8, 9, 40] {
        let finds = (0..count).map(|key| Op::Find(1, Selector::Key(key)));
        let timers = (0..count).map(|key| timer(1, key));
        check_crowd(timers.chain([Op::Reload(true)]).chain(finds).collect());
    }
}

#[test]
fn a_wheel_that_is_restored_into_has_forgotten_its_timers() {
    let timers = (1..150).map(|n| Op::Timer(Timer { interval: n.into(), ..every_tick(n, 0) }));
    let rounds = [Op::Tick(3.0), Op::Restore(0, Flaw::None)].repeat(3);
    check_crowd(
        timers.chain([Op::Save(Flaw::None)]).chain(rounds).chain([Op::Tick(9.0)]).collect(),
    );
}

#[test]
fn a_state_is_saved_after_a_fixed_update_has_removed_itself_and_thrown() {
    let rules = vec![on(Name::Fixed(1), 1, &[Op::Unfix(1), Op::Throw])];
    check(Profile::Native, &[fixed_update(1), TICK, Op::Reload(false)], rules);
}

#[test]
fn a_restore_is_refused_if_a_destructor_that_was_left_over_destroys_the_scheduler() {
    let scene =
        [Op::Save(Flaw::None), timer(1, 0), timer(1, 1), Op::Clear(1), Op::Restore(0, Flaw::None)];
    let destructor = |nth, op| Rule::once(Trigger::AnyDestructor, nth, &[op]);
    check(Profile::Native, &scene, vec![destructor(1, Op::Throw), destructor(2, Op::Destroy)]);
}

#[test]
fn steady_steps_that_run_ahead_to_the_end_of_time_can_be_saved() {
    let steps = [fixed_update(1), Op::FixedStep(0, 3.4e9, 8), Op::StepTolerance(0, 1e9)];
    let ticks = [Op::Tick(3e9), Op::Tick(3e9), Op::Reload(false)];
    check(Profile::Native, &[steps, ticks].concat(), Vec::new());
}

#[test]
fn a_scheduler_that_is_restored_into_its_old_pages_takes_more_updates() {
    let (first, more) = ((1..=64).map(|n| update(n, 0)), (65..99).map(|n| update(n, 0)));
    check_crowd(first.chain([Op::Reload(false); 2]).chain(more).chain([TICK]).collect());
}

#[test]
fn the_destructor_of_a_replaced_update_may_restore_and_then_schedule() {
    let rules =
        vec![Rule::once(Trigger::AnyDestructor, 1, &[Op::Restore(0, Flaw::None), timer(2, 0)])];
    check(Profile::Native, &[Op::Save(Flaw::None), update(1, 0), update(1, 0)], rules);
}
