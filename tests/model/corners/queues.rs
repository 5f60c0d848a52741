//! Native timers in the lanes, and at the edges of the timing wheel.

use super::*;

/// A span of the wheel, and how far the wheel reaches, in seconds.
const SPAN: f64 = (1 << 21) as f64 * UNIT;
const REACH: f64 = 2048.0 * SPAN;

/// Makes the default clock keep its timers in a wheel.
const WHEEL: Op = Op::Reserve(0, 200);

#[test]
fn a_timer_in_any_slot_of_the_wheel_is_found_and_called_in_time() {
    for age in [0.0, 0.7 * SPAN, 1.2 * REACH] {
        for wait in [0.1, 1.0, 2.5, 1000.0, 2046.5, 2047.5, 2048.0, 2049.5].map(|n| n * SPAN) {
            for first_tick in [0.0, SPAN, wait - 0.001, wait + 0.001, wait + REACH] {
                let timers = [WHEEL, Op::Tick(age), once(1, wait), once(2, wait + 3.0 * SPAN)];
                let ticks = [Op::Tick(first_tick), Op::NextDeadline, Op::Tick(wait)];
                check_crowd([&timers[..], &ticks].concat());
            }
        }
    }
}

#[test]
fn the_wheel_is_searched_up_to_the_earliest_deadline_outside_it() {
    for earlier in [0.1 * SPAN, SPAN] {
        let (first, second) = (once(1, 10.5 * SPAN), once(2, 10.5 * SPAN - earlier));
        check_crowd(vec![WHEEL, first, Op::NextDeadline, second, Op::NextDeadline]);
    }
}

#[test]
fn a_wheel_that_grows_keeps_its_timers() {
    let timers = (1..20).map(|n| once(n, f64::from(n) * 0.1 * REACH));
    let start = [WHEEL, Op::Tick(0.6 * REACH)].into_iter().chain(timers);
    check_crowd(
        start.chain([Op::Reserve(0, 2000), Op::Tick(0.5 * REACH), Op::Tick(REACH)]).collect(),
    );
}

#[test]
fn hundreds_of_timers_in_one_slot_keep_their_order_when_a_tick_ends_among_them() {
    let timers = (1..800).map(|n| once(n, (10.1 + f64::from(n * 37 % 800) / 1000.0) * SPAN));
    check_crowd(timers.chain([Op::Tick(10.5 * SPAN), TICK]).collect());
}

#[test]
fn a_timer_whose_lane_moves_before_its_last_call_still_ends() {
    let slow = Op::Timer(Timer { interval: 9.0, ..every_tick(1, 0) });
    let short = Op::Timer(Timer { repeat: 3, ..every_tick(2, 0) });
    let quicken = Op::SetInterval(Pick::Latest(name(1, 0)), 0.0);
    for nth in 1..=4 {
        let scene = [slow, short, timer(3, 0), TICK, TICK];
        check(Profile::Native, &scene, vec![on(name(3, 0), nth, &[quicken])]);
    }
}

#[test]
fn a_timer_in_a_lane_has_missed_its_turn_if_a_later_timer_outside_the_lanes_resumes_it() {
    let short = Op::Timer(Timer { repeat: 1, ..every_tick(3, 0) });
    let rules = vec![
        on(name(1, 0), 2, &[Op::PauseTarget(2, true)]),
        on(name(3, 0), 1, &[Op::PauseTarget(2, false)]),
    ];
    check(Profile::Native, &[timer(1, 0), timer(2, 0), TICK, short], rules);
}

#[test]
fn resuming_a_timer_that_is_not_paused_costs_it_no_turn() {
    let resume = Op::Pause(Pick::Latest(name(2, 0)), false);
    check(Profile::Native, &[timer(1, 0), timer(2, 0)], vec![on(name(1, 0), 2, &[resume])]);
}

#[test]
fn a_wheel_without_timers_keeps_up_with_its_clock() {
    check_crowd(vec![WHEEL, TICK, once(1, 0.0), Op::NextDeadline, TICK]);
}

#[test]
fn timers_that_are_due_in_the_present_span_have_their_deadlines_in_any_order() {
    let timers = [(1, 0.2), (2, 0.8), (3, 0.5), (4, 0.6)].map(|(n, wait)| once(n, wait * SPAN));
    let alphabet = [Op::NextDeadline, Op::Tick(0.3 * SPAN), Op::Clear(1)];
    for ops in sequences(&alphabet, 3) {
        check_crowd([&[WHEEL], &timers[..], &ops, &[TICK]].concat());
    }
}

#[test]
fn a_tick_of_centuries_turns_the_wheel_only_once() {
    check_crowd(vec![WHEEL, once(1, 1.0), once(2, 100.0), once(3, 1e4), Op::Tick(6e9)]);
}

#[test]
fn a_burst_that_is_cut_short_takes_no_calls_from_the_next() {
    let (missed, interval) = (ccsched::CCSCHED_MISSED_BURST, 0.01);
    let burst =
        |target| Op::Timer(Timer { interval, missed, max_burst: 3, ..every_tick(target, 0) });
    check(Profile::Native, &[burst(1), burst(2)], vec![on(name(1, 0), 2, &[Op::Clear(1)])]);
}
