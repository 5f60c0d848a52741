//! The order of the calls in the cocos profiles, when callbacks change what is being walked.

use super::*;

#[test]
fn a_release_hook_may_clear_everything_while_the_walk_is_on_the_group_that_has_gone() {
    let rules = vec![
        on(name(1, 0), 1, &[Op::Clear(1)]),
        Rule::once(Trigger::Release, 1, &[Op::ClearFrom(i32::MIN)]),
    ];
    for profile in settings::engines() {
        check(profile, &[timer(1, 0), timer(2, 0)], rules.clone());
    }
}

#[test]
fn a_scale_of_zero_has_no_deadline_whatever_its_sign() {
    let slow = Op::Timer(Timer { interval: 9.0, ..every_tick(1, 0) });
    for profile in settings::engines() {
        for scale in [0.0, -0.0] {
            check(profile, &[slow, TICK, Op::Scale(0, scale), Op::NextDeadline], Vec::new());
        }
    }
}

#[test]
fn a_revived_update_stays_before_the_equals_that_were_added_meanwhile() {
    let rules = vec![on(Name::Update(1), 1, &[Op::Unupdate(2), update(3, 0), update(2, 0)])];
    for profile in settings::engines() {
        check(profile, &[update(1, -1), update(2, 0)], rules.clone());
    }
}

#[test]
fn updates_that_come_and_go_before_the_next_stop_wait_for_the_next_tick() {
    let scene = [update(1, 1), update(2, 3), update(3, 9)];
    let alphabet = [update(4, 4), update(5, 2), Op::Unupdate(2), Op::Unupdate(4), Op::Unupdate(6)];
    for profile in settings::engines() {
        for ops in sequences(&alphabet, 3) {
            let ops = [&[update(6, 5)], &ops[..]].concat();
            check(profile, &scene, vec![on(Name::Update(2), 1, &ops)]);
        }
    }
}

#[test]
fn a_timer_that_is_restarted_in_its_delayed_call_is_not_called_again_in_that_tick() {
    let delayed = Op::Timer(Timer { delay: 0.25, ..every_tick(1, 0) });
    for profile in settings::engines() {
        for ops in sequences(&[timer(1, 0), Op::Restart(Pick::Own)], 2) {
            check(profile, &[delayed], vec![on(name(1, 0), 1, &ops)]);
        }
    }
}

#[test]
fn a_timer_that_is_paused_by_its_handle_gains_no_time_when_its_group_is_paused_in_the_visit() {
    let pick = Pick::Latest(name(1, 1));
    let slow = Op::Timer(Timer { interval: 9.0, ..every_tick(1, 1) });
    let scene = [timer(1, 0), slow, TICK, Op::Pause(pick, true), TICK, Op::GetEntry(pick)];
    for profile in settings::engines() {
        check(profile, &scene, vec![on(name(1, 0), 1, &[Op::PauseTarget(1, true)])]);
    }
}

#[test]
fn timers_keep_their_time_when_a_new_one_packs_thin_blocks_in_the_midst_of_the_walk() {
    let crowd = (2..=129).map(|target| Op::Timer(Timer { interval: 0.5, ..every_tick(target, 0) }));
    let steps: Vec<_> = [timer(1, 0)].into_iter().chain(crowd).chain([TICK; 5]).collect();
    let thinning = (2..129).filter(|target| target % 8 != 0).map(Op::Clear);
    let ops: Vec<_> = thinning.chain([timer(200, 0)]).collect();
    for profile in settings::engines() {
        let (setup, rules) = (Setup { profile, ..Setup::default() }, vec![on(name(1, 0), 1, &ops)]);
        let program = Program { setup, steps: steps.clone(), rules, patience: None };
        report::check(&program, "this program");
    }
}

#[test]
fn a_group_that_has_become_empty_is_still_paused_and_cleared_while_the_walk_is_in_it() {
    let empty = Op::Untimer(1, Selector::Key(0));
    for profile in settings::engines() {
        let ops = [empty, Op::PauseTarget(1, true), Op::IsPaused(1), timer(1, 1)];
        check(profile, &[timer(1, 0)], vec![on(name(1, 0), 1, &ops)]);
        let ops = [empty, Op::ClearFrom(0)];
        check(profile, &[timer(1, 0), update(1, -5)], vec![on(name(1, 0), 1, &ops)]);
    }
}

#[test]
fn a_paused_timer_that_the_walk_has_yet_to_reach_answers_with_its_own_time() {
    let slow = Op::Timer(Timer { interval: 9.0, ..every_tick(2, 0) });
    let scene = [timer(1, 0), slow, TICK, TICK, Op::PauseTarget(2, true)];
    let ask = Op::GetEntry(Pick::Latest(name(2, 0)));
    for profile in settings::engines() {
        check(profile, &scene, vec![on(name(1, 0), 2, &[ask])]);
    }
}

#[test]
fn a_timer_whose_elapsed_time_comes_to_minus_one_only_starts_again_in_the_next_tick() {
    let short = Op::Timer(Timer { repeat: 3, ..every_tick(1, 0) });
    for profile in settings::engines() {
        check(profile, &[short, TICK, TICK, Op::Tick(-1.0)], Vec::new());
    }
}

#[test]
fn an_update_that_is_added_between_ticks_comes_before_its_equals_that_wait() {
    let rules = vec![on(Name::Update(1), 1, &[update(2, 0)])];
    for profile in settings::engines() {
        check(profile, &[update(1, 0), TICK, update(3, 0)], rules.clone());
    }
}

/// As `check`, for scenes that are too long for its patience.
fn check_engines(steps: &[Op], rules: &[Rule]) {
    for profile in settings::engines() {
        let setup = Setup { profile, holds: profile.can_hold(), ..Setup::default() };
        let (steps, rules) = ([steps, &[TICK; 2]].concat(), rules.to_vec());
        report::check(&Program { setup, steps, rules, patience: None }, "this program");
    }
}

#[test]
fn a_group_that_spans_several_blocks_is_paused_whole_and_its_neighbours_are_not() {
    let anonymous =
        |target| Op::Timer(Timer { selector: Selector::Anonymous, ..every_tick(target, 0) });
    for (before, size) in [(0, 64), (1, 63), (3, 200), (64, 65), (70, 2)] {
        let others = (0..before).map(|_| anonymous(1));
        let group = (0..size).map(|_| anonymous(2));
        let rest = [timer(3, 0), TICK, Op::PauseTarget(2, true), TICK, Op::PauseTarget(2, false)];
        check_engines(&others.chain(group).chain(rest).collect::<Vec<_>>(), &[]);
    }
}

#[test]
fn an_update_joins_its_band_before_several_blocks_of_waiting_ones() {
    let crowd: Vec<_> = (3..200).map(|target| update(target, 0)).collect();
    let steps = [update(1, 0), update(2, 1), TICK, update(200, 0), update(201, 0)];
    check_engines(&steps, &[on(Name::Update(1), 1, &crowd)]);
}
