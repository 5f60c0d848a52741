// Steps and timers run in the order of their moments, across clocks and however long a tick is.
#include "rig.hpp"

namespace {

const uint32_t fixed_step = CCSCHED_FLAG_FIXED_STEP;
const int frame_rates[] = {15, 30, 60, 144};

ccsched_update_desc stepping(ccsched_clock clock) {
    return on_clock(clock, at_priority(0, fixed_step));
}

ccsched_timer_desc bursting(ccsched_timer_desc desc, uint32_t max_burst = 0) {
    desc.missed = CCSCHED_MISSED_BURST;
    desc.max_burst = max_burst;
    return desc;
}

// A scene whose default clock has steps of one second, and whose calls do not show their dt.
struct World : Scene {
    World() {
        notes_dt = false;
        CHECK_OK(ccsched_set_fixed_step(s, CCSCHED_DEFAULT_CLOCK, 1, 8));
    }

    // Has a fixed-step timer on the default clock do something in the step with this number.
    void in_step(int number, const Action &action) {
        add("!", every(number, 0, 0, fixed_step), action);
    }
};

} // namespace

TEST(the_steps_of_all_clocks_take_turns_by_moment_and_then_by_age) {
    World world;
    const ccsched_clock other = world.new_clock(), fast = world.new_child(CCSCHED_DEFAULT_CLOCK);
    CHECK_OK(ccsched_set_fixed_step(world, other, 0.375, 8));
    CHECK_OK(ccsched_set_time_scale(world, other, 0.5));
    CHECK_OK(ccsched_set_time_scale(world, fast, 2));
    world.add("fast", stepping(fast));
    world.add("other", stepping(other));
    world.add("default", stepping(CCSCHED_DEFAULT_CLOCK));
    CHECK_EQ(world.tick(2), "fast other default fast other fast default fast");
}

TEST(a_child_takes_the_length_of_its_parents_step) {
    World world;
    CHECK_EQ(world.clock(world.new_child(CCSCHED_DEFAULT_CLOCK)).fixed_step, 1);
    CHECK(world.clock(world.new_clock()).fixed_step < 1);
}

TEST(a_bullet_fired_in_step_one_has_moved_eleven_times_by_step_twelve) {
    for (const int fps : frame_rates) {
        for (const bool own_clock : {false, true}) {
            Scene scene;
            int steps = 0, moves = 0;
            scene.add("gun", stepping(CCSCHED_DEFAULT_CLOCK), [&] {
                if (++steps > 1) return;
                const ccsched_clock clock = own_clock ? scene.new_child(0) : 0;
                scene.add("bullet", stepping(clock), [&] { ++moves; });
            });
            while (steps < 12) scene.tick(1.0 / fps);
            CHECK_EQ(moves, 11);
        }
    }
}

TEST(a_step_reads_every_clock_at_its_own_moment) {
    World world;
    const ccsched_clock other = world.new_clock();
    std::vector<double> times;
    world.add("step", stepping(0), [&] { times.push_back(world.clock(other).time); });
    world.tick(2.5);
    CHECK((times == std::vector<double>{1, 2}));
    CHECK_EQ(world.clock(other).time, 2.5);
}

TEST(a_clock_that_a_step_pauses_loses_just_the_time_until_another_resumes_it) {
    World world;
    const ccsched_clock foe = world.new_child(CCSCHED_DEFAULT_CLOCK);
    world.add("foe", stepping(foe));
    world.in_step(2, [&] { CHECK_OK(ccsched_pause_clock(world, foe)); });
    world.in_step(5, [&] { CHECK_OK(ccsched_resume_clock(world, foe)); });
    world.add("draw", on_clock(foe, at_priority(0)));
    // The foe's second step fell at the moment of the pause, and is made up for at once.
    CHECK_EQ(world.tick(6), "foe ! ! foe foe draw");
    CHECK(world.clock(foe).time == 3 && world.probes.back().dt == 3);
}

TEST(slow_motion_that_a_step_begins_holds_for_the_rest_of_the_tick) {
    World world;
    world.add("step", stepping(CCSCHED_DEFAULT_CLOCK));
    world.in_step(2, [&] { CHECK_OK(ccsched_set_time_scale(world, 0, 0.25)); });
    world.add("draw", at_priority(0));
    CHECK_EQ(world.tick(7), "step step ! step draw");
    CHECK(world.clock().time == 3.25 && world.probes.back().dt == 3.25F);
}

TEST(a_clock_that_has_slept_drops_the_steps_of_a_stall_as_any_other_does) {
    World world;
    const ccsched_clock foe = world.new_child(CCSCHED_DEFAULT_CLOCK);
    const auto fuse = world.add("fuse", on_clock(foe, every(50, 0, 0, fixed_step)));
    world.ticks(10, 1);
    world.tick(20);
    world.ticks(2, 1);
    CHECK_EQ(world.entry(fuse).remaining, 50 - 10 - 8 - 2);
}

TEST(the_last_burn_comes_before_the_end_of_its_effect_on_another_clock) {
    for (const int fps : frame_rates) {
        Scene scene;
        int burns = 0;
        const ccsched_clock world = scene.new_clock(), victim = scene.new_child(world);
        const auto burn = scene.add("burn", on_clock(victim, every(0.98)), [&] { ++burns; });
        scene.add("end", on_clock(world, every(2.95, 0)), [&] { ccsched_cancel(scene, burn); });
        scene.ticks(5 * fps, 1.0 / fps);
        CHECK_EQ(burns, 3);
    }
}

TEST(the_calls_of_a_burst_take_their_places_among_the_other_timers) {
    World world;
    const ccsched_clock slow = world.new_clock();
    CHECK_OK(ccsched_set_time_scale(world, slow, 0.5));
    world.add("burst", bursting(every(1)));
    world.add("near", every(1.5, 0));
    world.add("far", on_clock(slow, every(1.25, 0)));
    CHECK_EQ(world.tick(3), "burst near burst far burst");
}

TEST(a_chain_that_asks_for_bursts_catches_up_within_the_tick) {
    World world;
    const auto link = bursting(every(1, 0, 0, CCSCHED_FLAG_FROM_DEADLINE), 3);
    const Action next = [&] { world.add("link", link, next); };
    next();
    world.add("other", every(1.5, 0));
    CHECK_EQ(world.tick(5.5), "link other link link");
    CHECK_EQ(world.ticks(2, 0.25), "link link|link|");
}

TEST(a_cooldown_that_every_update_drains_still_ends) {
    Scene scene;
    int frame = 0, ready = 0;
    const auto cooldown = scene.add("ready", every(3, 0), [&] { ready = frame; });
    scene.add("shrine", at_priority(0), [&] {
        if (!scene.lives(cooldown)) return;
        const double left = scene.entry(cooldown).remaining - 1.0 / 60;
        CHECK_OK(ccsched_set_remaining(scene, cooldown, left));
    });
    for (frame = 1; frame <= 100; ++frame) scene.tick(1.0 / 60);
    CHECK_EQ(ready, 91);
}

TEST(a_clock_that_gets_old_stops_nothing_else) {
    World world;
    const ccsched_clock calendar = world.new_clock();
    CHECK_OK(ccsched_set_time_scale(world, calendar, 100 * 365 * 86400.0));
    world.add("century", on_clock(calendar, every(100 * 365 * 86400.0)));
    world.add("menu", at_priority(0));
    CHECK_EQ(world.ticks(4, 1), "menu century|menu century|menu|menu|");
    world.post("reply");
    CHECK_EQ(world.tick(1), "menu reply");
    CHECK_EQ(world.warnings().size(), 1);
}
