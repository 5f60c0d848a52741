//! Native clocks that are many, old, asleep, or at the end of a double's range.

use super::*;
use crate::harness::event::{Answer, Event};
use ccsched::CCSCHED_MAX_CALLS_PER_TICK;

const YEAR: f64 = 365.0 * 86_400.0;

fn on_clock(clock: usize, target: Target, interval: f64) -> Op {
    Op::Timer(Timer { clock, interval, ..every_tick(target, 0) })
}

fn deadline_after(scene: &[Op]) -> f64 {
    first_deadline(&Program { steps: [scene, &[Op::NextDeadline]].concat(), ..Program::default() })
}

/// The library's own answer, since the comparison takes all long times to be equal, and accepts an
/// early deadline in a callback.
fn first_deadline(program: &Program) -> f64 {
    let record = report::check(program, "this program").library;
    let answer = record.into_iter().find_map(|line| match line.event {
        Event::Returned(Ok(Answer::Seconds(seconds))) => Some(seconds.0),
        _ => None,
    });
    answer.expect("a deadline")
}

#[test]
fn clocks_run_oldest_first_even_if_a_callback_has_woken_the_older() {
    let pick = |target| Pick::Latest(name(target, 0));
    let timers = [on_clock(1, 1, 9.0), on_clock(1, 2, 9.0), on_clock(2, 3, 0.0), update(4, 0)];
    let ops = [Op::SetRemaining(pick(1), 5.0), Op::SetInterval(pick(2), 0.0)];
    let scene = [&[Op::CreateClock; 2], &timers[..]].concat();
    check(Profile::Native, &scene, vec![on(Name::Update(4), 2, &ops)]);
}

#[test]
fn hundreds_of_clocks_each_keep_their_own_scale() {
    let made = (1..300).flat_map(|n| [Op::CreateClock, Op::Scale(n, 1.0 + n as f64 / 7.0)]);
    check_crowd(made.chain([TICK]).chain((1..300).map(Op::GetClock)).collect());
}

#[test]
fn a_clock_may_change_its_scale_any_number_of_times() {
    let changes = (1..200).flat_map(|n| [Op::Scale(1, n.into()), TICK]);
    check_crowd([Op::CreateClock].into_iter().chain(changes).chain([Op::GetClock(1)]).collect());
}

#[test]
fn each_of_a_series_of_clocks_lives_its_whole_life() {
    let mut steps = vec![Op::Scale(0, 0.0), Op::CreateClock];
    for old in (1..12).step_by(2) {
        // The first new clock is gone again while the old one is still there.
        steps.extend([Op::Tick(150.0 * YEAR), Op::CreateClock, Op::DestroyClock(old + 1)]);
        steps.extend([Op::CreateClock, Op::GetClock(old), Op::DestroyClock(old)]);
    }
    check_crowd(steps);
}

#[test]
fn destroying_a_clock_removes_just_the_entries_that_are_left_on_it() {
    let mut steps = vec![Op::CreateClock];
    steps.extend((1..14).map(|target| on_clock(1, target, 9.0)));
    // Each visitor's record goes to a timer of the default clock, so the next gets another.
    let visit = |target| [on_clock(1, target, 9.0), Op::Clear(target), on_clock(0, target, 9.0)];
    steps.extend((14..600).flat_map(visit));
    check_crowd([steps, vec![Op::DestroyClock(1), Op::Visit]].concat());
}

#[test]
fn a_deadline_that_the_parent_cannot_live_to_see_hides_no_other() {
    let beyond = 2_f64.powi(61) * UNIT + 1.0;
    let clocks = [Op::CreateChildClock(0), Op::CreateChildClock(0), Op::Scale(1, 0.25)];
    let timers = [on_clock(1, 1, beyond), on_clock(2, 2, 20.0), on_clock(0, 3, 30.0)];
    let scene = [&clocks[..], &timers, &[Op::Tick(10.0), Op::NextDeadline]].concat();
    check(Profile::Native, &scene, Vec::new());
}

// The manual does not say where "near" begins. This test and the next hold it where it is.
#[test]
fn a_deadline_is_infinite_from_near_the_end_of_the_doubles_on() {
    let least = f64::MIN_POSITIVE;
    let deadline = |wait, scale| deadline_after(&[on_clock(0, 1, wait), Op::Scale(0, scale)]);
    assert_eq!(deadline(1.0, least), 1.0 / least);
    assert_eq!(deadline(2.0, least), f64::INFINITY);
    assert_eq!(deadline(0.125, least / 2.0), f64::INFINITY);
}

#[test]
fn a_product_of_scales_is_the_largest_double_from_near_that_on() {
    let clocks = [Op::CreateChildClock(0), on_clock(1, 1, 1024.0), Op::Scale(0, 2_f64.powi(511))];
    let deadline =
        |power| deadline_after(&[&clocks[..], &[Op::Scale(1, 2_f64.powi(power))]].concat());
    assert_eq!(deadline(510), 1024.0 / 2_f64.powi(1021));
    assert_eq!(deadline(511), 1024.0 / f64::MAX);
}

#[test]
fn a_tick_may_have_so_many_fixed_steps_and_no_more() {
    for most in [CCSCHED_MAX_CALLS_PER_TICK, CCSCHED_MAX_CALLS_PER_TICK + 1] {
        check(Profile::Native, &[Op::FixedStep(0, 0.5, most), Op::GetClock(0)], Vec::new());
    }
}

#[test]
fn a_paused_clock_keeps_the_time_that_it_has_gathered_for_steps() {
    let start = [fixed_update(1), Op::FixedStep(0, 0.5, 8), TICK, Op::PauseClock(0, true)];
    let rest = [Op::FixedStep(0, 0.125, 8), TICK, Op::PauseClock(0, false)];
    check(Profile::Native, &[&start[..], &rest].concat(), Vec::new());
}

#[test]
fn a_paused_timer_has_no_deadline_on_a_clock_that_is_resumed_in_a_tick() {
    let scene = [Op::CreateClock, once(1, 0.0), on_clock(1, 2, 0.25), Op::PauseClock(0, true)];
    let ops = [Op::PauseTarget(1, true), Op::PauseClock(0, false), Op::NextDeadline];
    let (steps, rules) = ([&scene[..], &[TICK]].concat(), vec![on(name(2, 0), 1, &ops)]);
    assert_eq!(first_deadline(&Program { steps, rules, ..Program::default() }), 0.25);
}

#[test]
fn a_clock_whose_only_due_timers_run_on_every_tick_stays_awake() {
    // Only a clock with many timers keeps those of every tick in lanes.
    let slow = (1..20).map(|target| on_clock(1, target, 9.0));
    let scene: Vec<_> = [Op::CreateClock].into_iter().chain(slow).collect();
    check(Profile::Native, &[&scene[..], &[on_clock(1, 20, 0.0)]].concat(), Vec::new());
}

#[test]
fn a_tick_that_one_clock_is_too_old_for_leaves_its_reading_as_it_was() {
    let ticks = [Op::Tick(1.0), Op::Tick(10.0), Op::GetClock(1)];
    check_crowd([&[Op::CreateClock, Op::Scale(1, 30.0 * YEAR)], &ticks[..]].concat());
}

#[test]
fn a_sleeping_child_wakes_when_its_reading_rounds_up_to_a_deadline() {
    let child = [Op::CreateChildClock(0), Op::Scale(1, 0.25), on_clock(1, 1, 10.0 * UNIT)];
    let ticks = [Op::Tick(37.0 * UNIT), Op::Tick(UNIT)];
    check_crowd([&child[..], &ticks].concat());
}

#[test]
fn a_tolerance_above_half_a_step_counts_as_half_a_step() {
    let steps = [fixed_update(1), Op::FixedStep(0, 0.25, 8), Op::StepTolerance(0, 1.0)];
    check_crowd([&steps[..], &[Op::Tick(0.15); 4]].concat());
}
