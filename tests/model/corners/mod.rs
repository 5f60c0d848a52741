//! Every short sequence of calls in a few small scenes: corners that chance seldom reaches, as
//! mutation testing has shown.

mod clocks;
mod cocos;
mod hooks;
mod queues;
mod restoring;
mod steps;

use crate::harness::program::*;
use crate::harness::{report, settings};
use ccsched::{
    CCSCHED_CURE_KEEP_REMAINDER, CCSCHED_FLAG_COUNT_TICKS, CCSCHED_FLAG_FIXED_STEP,
    CCSCHED_FLAG_START_NEXT_TICK, CCSCHED_FOREVER, CCSCHED_MAX_CLOCK_DEPTH,
};

/// The least time that a native clock counts, in seconds.
const UNIT: f64 = 1.0 / 705_600_000.0;
const TICK: Op = Op::Tick(0.25);

fn every_tick(target: Target, key: u8) -> Timer {
    Timer { target, selector: Selector::Key(key), repeat: CCSCHED_FOREVER, ..Timer::default() }
}

fn timer(target: Target, key: u8) -> Op {
    Op::Timer(every_tick(target, key))
}

fn once(target: Target, interval: f64) -> Op {
    Op::Timer(Timer { interval, repeat: 0, form: Form::Bare, ..every_tick(target, 0) })
}

fn name(target: Target, key: u8) -> Name {
    Name::Timer(target, Selector::Key(key))
}

fn on(caller: Name, nth: u32, ops: &[Op]) -> Rule {
    Rule::once(Trigger::Call(caller), nth, ops)
}

fn sequences(alphabet: &[Op], length: usize) -> Vec<Vec<Op>> {
    (0..length).fold(vec![Vec::new()], |shorter, _| {
        let longer = |start: &Vec<Op>| {
            alphabet.iter().map(|op| [start, &[*op][..]].concat()).collect::<Vec<_>>()
        };
        shorter.iter().flat_map(longer).collect()
    })
}

fn check(profile: Profile, scene: &[Op], rules: Vec<Rule>) {
    let steps = [scene, &[TICK; 4]].concat();
    let setup = Setup { profile, holds: profile.can_hold(), ..Setup::default() };
    report::check(&Program { setup, steps, rules, patience: Some(400) }, "this program");
}

/// As `check`, for a native scene that is too long for its patience.
fn check_crowd(steps: Vec<Op>) {
    report::check(&Program { steps, ..Program::default() }, "this program");
}

#[test]
fn the_cocos_cursor_survives_clearing_and_refilling_its_group() {
    let scene = [timer(1, 0), timer(1, 1), timer(1, 2), timer(2, 0)];
    let untimer = |key| Op::Untimer(1, Selector::Key(key));
    let refill = [timer(1, 3), timer(1, 4), timer(1, 5), timer(1, 6)];
    for profile in settings::engines() {
        for ops in sequences(&[Op::Clear(1), untimer(0), untimer(1), timer(1, 0)], 3) {
            for caller in 0..3 {
                check(profile, &scene, vec![on(name(1, caller), 1, &[&ops[..], &refill].concat())]);
            }
        }
    }
}

#[test]
fn a_native_every_tick_timer_keeps_its_turn_only_if_resumed_in_time() {
    let scene = [timer(1, 0), timer(2, 0), timer(3, 0), timer(4, 0), TICK];
    let pause = |paused| Op::PauseTarget(3, paused);
    for ops in
        sequences(&[pause(true), pause(false), Op::Restart(Pick::Latest(name(3, 0))), Op::Throw], 2)
    {
        for (resumer, nth) in [(1, 3), (2, 2), (2, 3), (4, 2), (4, 3)] {
            let rules = vec![on(name(1, 0), 2, &ops), on(name(resumer, 0), nth, &[pause(false)])];
            check(Profile::Native, &scene, rules);
        }
    }
}

#[test]
fn a_timer_that_has_yet_to_start_answers_for_its_whole_first_wait() {
    let pick = Pick::Latest(name(1, 0));
    let alphabet =
        [Op::Pause(pick, true), Op::Pause(pick, false), Op::SetInterval(pick, 0.5), TICK];
    for delay in [0.0, 0.75] {
        let flags = CCSCHED_FLAG_START_NEXT_TICK;
        let late = Op::Timer(Timer { interval: 0.25, delay, flags, ..every_tick(1, 0) });
        for ops in sequences(&alphabet, 3) {
            let asked = ops.into_iter().flat_map(|op| [op, Op::GetEntry(pick), Op::NextDeadline]);
            let scene: Vec<_> = [TICK, late, Op::GetEntry(pick)].into_iter().chain(asked).collect();
            check(Profile::Native, &scene, Vec::new());
        }
    }
}

fn update(target: Target, priority: i32) -> Op {
    Op::Update(Update { target, priority, ..Update::default() })
}

fn fixed_update(target: Target) -> Op {
    Op::Update(Update { target, flags: CCSCHED_FLAG_FIXED_STEP, ..Update::default() })
}

#[test]
fn clearing_goes_on_at_the_right_update_when_a_destructor_replaces_the_next_stop() {
    let scene = [update(1, 1), update(2, 2), update(3, 3), update(4, 4), Op::ClearFrom(1)];
    let alphabet = [Op::Unupdate(2), Op::Unupdate(3), update(5, -1), update(6, 9)];
    for profile in settings::engines() {
        for ops in sequences(&alphabet, 3) {
            check(profile, &scene, vec![Rule::once(Trigger::AnyDestructor, 1, &ops)]);
        }
    }
}

#[test]
fn times_beyond_the_range_of_a_float_keep_their_sign_and_have_no_remainder() {
    let largest = f64::from(f32::MAX);
    // The first of these that rounds to infinity is half a step beyond the largest float.
    let halfway = largest + 2_f64.powi(103);
    for profile in settings::engines() {
        for interval in [-1e300, 1e300, halfway, halfway.next_down(), largest] {
            let timer = Op::Timer(Timer { interval, repeat: 2, ..every_tick(1, 0) });
            let start = [Op::Cures(CCSCHED_CURE_KEEP_REMAINDER), timer, TICK];
            let ticks = [Op::Tick(0.75 * largest), Op::GetEntry(Pick::Earlier(0))].repeat(3);
            check(profile, &[&start[..], &ticks].concat(), Vec::new());
        }
    }
}

#[test]
fn the_deepest_clock_runs_and_is_saved() {
    let depth = CCSCHED_MAX_CLOCK_DEPTH as usize;
    let mut scene: Vec<_> = (0..depth).map(Op::CreateChildClock).collect();
    scene.extend([Op::Timer(Timer { clock: depth - 1, ..every_tick(1, 0) }), Op::Reload(true)]);
    check(Profile::Native, &scene, Vec::new());
}

#[test]
fn a_child_clock_follows_at_any_scale() {
    let timer = Op::Timer(Timer { interval: 1.0, clock: 1, ..every_tick(1, 0) });
    for power in [-1074, -1022, -65, -64, -63, -30, 30, 52, 53, 55, 61, 62, 1000] {
        for dt in [1.5e-9, 1e9] {
            let scale = Op::Scale(1, 1.5 * 2_f64.powf(power.into()));
            let scene = [
                Op::CreateChildClock(0),
                scale,
                timer,
                Op::Tick(dt),
                Op::GetClock(1),
                Op::NextDeadline,
            ];
            check(Profile::Native, &scene, Vec::new());
        }
    }
}

#[test]
fn an_update_that_is_made_or_cancelled_in_the_walk_meets_the_calls_on_everything() {
    let scene = [update(1, 5), update(2, 6), Op::PauseTarget(2, true)];
    let alphabet = [
        update(3, 0),
        Op::Unupdate(2),
        Op::PauseTarget(1, true),
        Op::PauseTarget(3, true),
        Op::ClearFrom(6),
        Op::PauseFrom(0, Some(9)),
    ];
    for profile in settings::engines() {
        for ops in sequences(&alphabet, 3) {
            let ops = [&ops[..], &[Op::NextDeadline, Op::Visit]].concat();
            check(profile, &scene, vec![on(Name::Update(1), 1, &ops)]);
        }
    }
}

#[test]
fn the_destructor_of_a_replaced_context_runs_outside_the_call() {
    let rules = vec![
        on(Name::Update(1), 1, &[Op::Unupdate(1), update(1, 0)]),
        Rule::once(Trigger::AnyDestructor, 1, &[Op::GetCall, Op::Unupdate(1), update(1, 0)]),
    ];
    for &profile in settings::profiles() {
        check(profile, &[update(1, 0)], rules.clone());
    }
}

#[test]
fn an_update_whose_call_has_returned_is_not_running_when_its_old_context_removes_it() {
    let rules = vec![
        on(Name::Update(1), 1, &[update(1, 0)]),
        Rule::once(Trigger::AnyDestructor, 1, &[Op::Unupdate(1), Op::GetCall]),
    ];
    check(Profile::Native, &[update(1, 0)], rules);
}

#[test]
fn a_post_may_tick_more_than_once() {
    let rules = vec![on(Name::Post(0), 1, &[TICK, TICK])];
    for &profile in settings::profiles() {
        check(profile, &[update(1, 0), Op::Post(0, None)], rules.clone());
    }
}

#[test]
fn a_callback_may_not_tick_even_in_the_tick_of_a_post() {
    let rules = vec![on(Name::Post(0), 1, &[TICK]), on(Name::Update(1), 2, &[TICK])];
    for &profile in settings::profiles() {
        check(profile, &[update(1, 0), Op::Post(0, None)], rules.clone());
    }
}

#[test]
fn the_steps_that_a_tick_leaves_undone_are_not_made_up() {
    let flags = CCSCHED_FLAG_FIXED_STEP;
    let fixed = |target, clock| Op::Timer(Timer { flags, clock, ..every_tick(target, 0) });
    let scene = [Op::CreateClock, Op::Update(Update { target: 9, flags, ..Update::default() })];
    let scene = [&scene[..], &[Op::FixedStep(0, 0.25, 8), fixed(1, 1), timer(2, 0)]].concat();
    let alphabet = [Op::Clear(1), Op::PauseClock(1, true), Op::PauseClock(1, false), Op::Throw];
    for ops in sequences(&alphabet, 3) {
        let late = Op::Timer(Timer { clock: 1, ..every_tick(4, 0) });
        let rules = vec![on(name(1, 0), 1, &ops), on(Name::Fixed(9), 2, &[fixed(3, 1)])];
        check(Profile::Native, &[&scene[..], &[late]].concat(), rules);
    }
}

#[test]
fn steady_steps_survive_a_change_of_step_while_time_is_owed() {
    let flags = CCSCHED_FLAG_FIXED_STEP;
    let fixed = Op::Update(Update { target: 1, flags, ..Update::default() });
    let scene = [fixed, Op::FixedStep(0, 0.25, 8), Op::StepTolerance(0, 0.1), Op::Tick(0.16)];
    let step = |seconds| Op::FixedStep(0, seconds, 8);
    let alphabet = [step(0.01), step(f64::NAN), Op::Tick(0.0), Op::Tick(0.004), Op::Tick(0.34)];
    for ops in sequences(&alphabet, 3) {
        check(Profile::Native, &[&scene[..], &ops, &[Op::GetClock(0)]].concat(), Vec::new());
    }
}

#[test]
fn every_tick_timers_take_turns_with_timers_that_are_due_at_the_same_time() {
    let pick = |target| Pick::Latest(name(target, 0));
    let beat = Op::Timer(Timer { interval: 0.125, ..every_tick(5, 0) });
    let short = Op::Timer(Timer { repeat: 3, ..every_tick(3, 0) });
    let scene =
        [timer(1, 0), timer(2, 0), beat, short, timer(4, 0), TICK, Op::PauseTarget(2, true)];
    let alphabet = [
        Op::PauseTarget(2, false),
        Op::PauseTarget(3, true),
        Op::PauseTarget(3, false),
        Op::Restart(pick(3)),
        Op::SetRemaining(pick(5), 0.0),
        Op::Clear(1),
    ];
    for ops in sequences(&alphabet, 2) {
        for (caller, nth) in [(1, 2), (1, 3), (3, 2), (4, 2), (4, 3), (5, 2), (5, 3)] {
            let ops =
                [&[Op::PauseTarget(4, true)], &ops[..], &[Op::PauseTarget(4, false)]].concat();
            check(Profile::Native, &scene, vec![on(name(caller, 0), nth, &ops)]);
        }
    }
}

#[test]
fn updates_get_a_dt_beyond_the_range_of_a_float_as_infinity() {
    let child = Op::Update(Update { target: 2, clock: 1, ..Update::default() });
    let halfway = f64::from(f32::MAX) + 2_f64.powi(103);
    for scale in [1.0, 1e300] {
        for dt in [halfway.next_down(), halfway, 1e300] {
            let clocks = [Op::CreateChildClock(0), Op::Scale(0, scale), Op::Scale(1, 0.0)];
            let scene = [&clocks[..], &[update(1, 0), child, Op::Tick(-dt)]].concat();
            check(Profile::Native, &scene, Vec::new());
        }
    }
}

#[test]
fn an_endless_wait_stays_endless() {
    for (interval, delay) in [(0.0, f64::INFINITY), (f64::INFINITY, 0.0)] {
        let endless = Op::Timer(Timer { interval, delay, ..every_tick(1, 0) });
        let scene = [endless, Op::Tick(6e9), Op::GetEntry(Pick::Earlier(0)), Op::NextDeadline];
        check(Profile::Native, &scene, Vec::new());
    }
}

#[test]
fn a_resumed_timer_that_has_yet_to_start_comes_before_the_others() {
    let flags = CCSCHED_FLAG_START_NEXT_TICK;
    let late = Op::Timer(Timer { interval: 0.25, flags, ..every_tick(2, 0) });
    let pause = |paused| Op::PauseTarget(2, paused);
    let scene = [timer(1, 0), late, pause(true), TICK, pause(false)];
    let rules = vec![on(name(1, 0), 2, &[pause(true)]), on(name(1, 0), 3, &[pause(false)])];
    check(Profile::Native, &scene, rules);
}

#[test]
fn a_timer_that_counts_ticks_is_never_late() {
    let counter = Op::Timer(Timer { flags: CCSCHED_FLAG_COUNT_TICKS, ..every_tick(2, 0) });
    let rules = vec![on(name(1, 0), 1, &[Op::Throw]), on(name(2, 0), 1, &[Op::GetCall])];
    check(Profile::Native, &[timer(1, 0), counter], rules);
}

#[test]
fn an_update_can_make_a_timer_due_or_put_it_off_on_any_clock() {
    let pick = Pick::Latest(name(1, 0));
    let alphabet = [
        Op::SetRemaining(pick, 0.0),
        Op::SetInterval(pick, 0.0),
        Op::SetInterval(pick, 0.125),
        Op::Restart(pick),
        Op::Pause(pick, true),
        Op::Pause(pick, false),
    ];
    for (flags, clock) in [(0, 0), (0, 1), (0, 2), (CCSCHED_FLAG_FIXED_STEP, 0)] {
        let slow = Op::Timer(Timer { interval: 9.0, flags, clock, ..every_tick(1, 0) });
        let caller = Op::Update(Update { target: 2, flags, ..Update::default() });
        let scene = [Op::CreateClock, Op::CreateChildClock(1), slow, caller];
        for ops in sequences(&alphabet, 2) {
            check(Profile::Native, &scene, vec![on(caller.name().expect("a name"), 3, &ops)]);
        }
    }
}

#[test]
fn setting_the_same_scale_again_loses_no_fraction_of_a_unit() {
    let rounds = [Op::Scale(1, 0.3), Op::Tick(UNIT)].repeat(10);
    let scene = [&[Op::CreateChildClock(0)], &rounds[..], &[Op::GetClock(1)]].concat();
    check(Profile::Native, &scene, Vec::new());
}

#[test]
fn scales_whose_product_overflows_leave_next_to_no_time_until_a_deadline() {
    let timer = Op::Timer(Timer { interval: 20.0, clock: 1, ..every_tick(1, 0) });
    let scales = [Op::CreateChildClock(0), Op::Scale(0, 1e300), Op::Scale(1, 1e300)];
    check(Profile::Native, &[&scales[..], &[timer, Op::NextDeadline]].concat(), Vec::new());
}
