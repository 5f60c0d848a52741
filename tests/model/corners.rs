//! Every short sequence of calls in a few small scenes: corners that chance seldom reaches, as
//! mutation testing has shown.

use crate::harness::program::*;
use crate::harness::{report, settings};
use ccsched::{
    CCSCHED_CURE_KEEP_REMAINDER, CCSCHED_FLAG_START_NEXT_TICK, CCSCHED_FOREVER,
    CCSCHED_MAX_CLOCK_DEPTH,
};

const TICK: Op = Op::Tick(0.25);

fn every_tick(target: Target, key: u8) -> Timer {
    Timer { target, selector: Selector::Key(key), repeat: CCSCHED_FOREVER, ..Timer::default() }
}

fn timer(target: Target, key: u8) -> Op {
    Op::Timer(every_tick(target, key))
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

#[test]
fn clearing_goes_on_at_the_right_update_when_a_destructor_replaces_the_next_stop() {
    let scene = [update(1, 1), update(2, 2), update(3, 3), update(4, 4), Op::ClearFrom(1)];
    let alphabet = [Op::Unupdate(2), Op::Unupdate(3), update(5, -1), update(6, 9)];
    for profile in settings::engines() {
        for ops in sequences(&alphabet, 2) {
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
