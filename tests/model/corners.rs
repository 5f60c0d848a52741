//! Every short sequence of calls in a few small scenes: corners that chance seldom reaches, as
//! mutation testing has shown.

use crate::harness::program::*;
use crate::harness::{report, settings};
use ccsched::{CCSCHED_FLAG_START_NEXT_TICK, CCSCHED_FOREVER};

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
    report::check(&Program { setup, steps, rules, patience: Some(200) }, "this program");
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
