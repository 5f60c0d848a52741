//! Destructors and releases, and the room that the library keeps for them.

use super::*;

#[test]
fn dropped_posts_that_an_exception_has_left_are_destroyed_and_not_run() {
    let scene = [Op::Post(0, None), Op::Post(1, None), Op::DropPosts];
    for &profile in settings::profiles() {
        check(profile, &scene, vec![Rule::once(Trigger::AnyDestructor, 1, &[Op::Throw])]);
    }
}

#[test]
fn a_destructor_may_add_and_clear_many_entries_while_many_others_wait() {
    let timers = |target| (0..20).map(move |key| timer(target, key));
    let scene: Vec<_> = timers(1).chain([Op::Clear(1)]).collect();
    let ops: Vec<_> = timers(2).chain([Op::Clear(2)]).collect();
    for &profile in settings::profiles() {
        check(profile, &scene, vec![Rule::once(Trigger::AnyDestructor, 1, &ops)]);
    }
}

#[test]
fn a_release_needs_no_memory_after_an_earlier_call_has_run_out_halfway() {
    for granted in 0..8 {
        let refused = [Op::Starve(granted, 1), update(1, 0), Op::Starve(0, 0)];
        let scene = [&refused[..], &[update(1, 0), Op::Starve(0, 1000)]].concat();
        check(Profile::Native, &scene, vec![on(Name::Update(1), 1, &[Op::Clear(1)])]);
    }
}
