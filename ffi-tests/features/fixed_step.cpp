// Updates at a fixed rate.
#include "rig.hpp"

#include <limits>

static ccsched_update_desc fixed(int32_t priority) {
    return at_priority(priority, CCSCHED_FLAG_FIXED_STEP);
}

TEST(steps_run_by_priority_before_the_updates) {
    Scene scene;
    CHECK_OK(ccsched_set_fixed_step(scene.s, CCSCHED_DEFAULT_CLOCK, 0.5, 8));
    scene.add("draw", at_priority(-9));
    scene.add("collide", fixed(2));
    scene.add("move", fixed(1));
    CHECK_EQ(scene.tick(1), "move(0.5) collide(0.5) move(0.5) collide(0.5) draw(1)");
}

TEST(the_fraction_says_how_far_the_clock_is_past_the_last_step) {
    Scene scene;
    CHECK_OK(ccsched_set_fixed_step(scene.s, CCSCHED_DEFAULT_CLOCK, 1, 8));
    scene.add("step", fixed(0));
    std::vector<double> fractions;
    scene.add("draw", at_priority(0), [&] { fractions.push_back(scene.clock().fixed_fraction); });
    CHECK_EQ(scene.ticks(4, 0.75),
             "draw(0.75)|step(1) draw(0.75)|step(1) draw(0.75)|step(1) draw(0.75)|");
    CHECK((fractions == std::vector<double>{0.75, 0.5, 0.25, 0}));
}

TEST(whole_steps_past_the_cap_are_dropped) {
    Scene scene;
    CHECK_OK(ccsched_set_fixed_step(scene.s, CCSCHED_DEFAULT_CLOCK, 1, 2));
    scene.add("step", fixed(0));
    CHECK_EQ(scene.tick(100.25), "step(1) step(1)");
    CHECK_EQ(scene.clock().fixed_fraction, 0.25);
    CHECK_EQ(scene.ticks(3, 0.25), "||step(1)|");
}

TEST(the_default_is_sixty_steps_a_second_at_any_frame_rate) {
    for (int fps : {24, 30, 60, 120, 144}) {
        Scene scene;
        CHECK_EQ(scene.clock().max_fixed_steps, 8);
        int steps = 0;
        scene.add("step", fixed(0), [&] { ++steps; });
        scene.ticks(10 * fps, 1.0 / fps);
        CHECK_EQ(steps, 600);
        CHECK_EQ(scene.clock().fixed_fraction, 0);
    }
}

TEST(slow_motion_makes_fewer_steps_of_the_same_length) {
    Scene scene;
    const ccsched_clock world = scene.new_clock();
    CHECK_OK(ccsched_set_fixed_step(scene.s, world, 1, 8));
    CHECK_OK(ccsched_set_time_scale(scene.s, world, 0.5));
    scene.add("step", on_clock(world, fixed(0)));
    CHECK_EQ(scene.ticks(4, 1), "|step(1)||step(1)|");
}

TEST(time_is_not_gathered_before_there_is_a_fixed_update) {
    Scene scene;
    CHECK_OK(ccsched_set_fixed_step(scene.s, CCSCHED_DEFAULT_CLOCK, 1, 8));
    scene.tick(4.5);
    scene.add("step", fixed(0));
    CHECK_EQ(scene.ticks(2, 0.5), "|step(1)|");
}

TEST(a_target_has_a_fixed_update_beside_its_update) {
    Scene scene;
    CHECK_OK(ccsched_set_fixed_step(scene.s, CCSCHED_DEFAULT_CLOCK, 1, 8));
    scene.add("step", on_target(&scene.a, fixed(0)));
    scene.add("draw", on_target(&scene.a, at_priority(0)));
    CHECK_OK(ccsched_pause_target(scene.s, &scene.a));
    CHECK_EQ(scene.tick(1), "");
    CHECK_OK(ccsched_resume_target(scene.s, &scene.a));
    CHECK_EQ(scene.tick(1), "step(1) draw(1)");
    CHECK_OK(ccsched_unschedule_fixed_update(scene.s, &scene.a));
    CHECK_EQ(scene.tick(1), "draw(1)");
}

TEST(what_a_step_schedules_runs_from_the_next_step) {
    Scene scene;
    CHECK_OK(ccsched_set_fixed_step(scene.s, CCSCHED_DEFAULT_CLOCK, 1, 8));
    scene.add("old", fixed(0), [&] {
        CHECK_OK(ccsched_cancel(scene.s, scene.current_call().handle));
        scene.add("new", fixed(1));
    });
    CHECK_EQ(scene.ticks(2, 2), "old(1) new(1)|new(1) new(1)|");
}

TEST(a_bad_step_leaves_the_old_one) {
    Scene scene;
    CHECK_OK(ccsched_set_fixed_step(scene.s, CCSCHED_DEFAULT_CLOCK, 0.5, 3));
    for (double step : {0.0, -1.0, std::numeric_limits<double>::quiet_NaN()}) {
        CHECK_EQ(ccsched_set_fixed_step(scene.s, CCSCHED_DEFAULT_CLOCK, step, 8),
                 CCSCHED_INVALID_ARGUMENT);
    }
    CHECK_EQ(scene.clock().fixed_step, 0.5);
    CHECK_EQ(scene.clock().max_fixed_steps, 3);
}

TEST(the_cocos_profiles_refuse_fixed_steps) {
    check_cocos_refuses(fixed(0));
    for (uint32_t profile : cocos_profiles) {
        Scene scene(profile);
        CHECK_EQ(ccsched_set_fixed_step(scene.s, CCSCHED_DEFAULT_CLOCK, 1, 8), CCSCHED_UNSUPPORTED);
        CHECK_EQ(ccsched_unschedule_fixed_update(scene.s, &scene.a), CCSCHED_UNSUPPORTED);
    }
}
