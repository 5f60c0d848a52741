// How long a host may sleep, and when it is woken.
#include "float_mode.hpp"
#include "rig.hpp"

#include <cmath>
#include <limits>

static const double never = std::numeric_limits<double>::infinity();

// The cocos profiles add one step of a float, so that narrowing cannot leave a timer just short.
static double rounded(uint32_t profile, float seconds) {
    return profile == CCSCHED_PROFILE_NATIVE ? seconds : std::nextafter(seconds, 2 * seconds);
}

TEST(the_deadline_is_that_of_the_nearest_running_timer) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        CHECK_EQ(scene.deadline(), never);
        scene.add("far", on_target(&scene.a, every(4, 0)));
        const auto nearest = scene.add("near", on_target(&scene.b, every(1, 0)));
        scene.start();
        scene.tick(0.25);
        CHECK_EQ(scene.deadline(), rounded(profile, 0.75));
        CHECK_OK(ccsched_pause_entry(scene.s, nearest));
        CHECK_EQ(scene.deadline(), rounded(profile, 3.75));
        CHECK_OK(ccsched_pause_target(scene.s, &scene.a));
        CHECK_EQ(scene.deadline(), never);
        CHECK_OK(ccsched_resume_entry(scene.s, nearest));
        CHECK(contains(scene.tick(scene.deadline()), "near(1"));
        CHECK_EQ(scene.deadline(), never);
    }
}

TEST(whatever_needs_the_next_tick_makes_it_zero) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        for (int kind = 0; kind < 3; ++kind) {
            const auto handle = kind == 0   ? scene.add("u", at_priority(0))
                                : kind == 1 ? scene.add("t", every(0))
                                            : scene.post("p").handle;
            CHECK_EQ(scene.deadline(), 0);
            CHECK_OK(ccsched_cancel(scene.s, handle));
            scene.tick(0);
            CHECK_EQ(scene.deadline(), never);
        }
    }
    for (uint32_t flag : {CCSCHED_FLAG_COUNT_TICKS, CCSCHED_FLAG_START_NEXT_TICK}) {
        Scene scene;
        scene.add("t", every(5, 0, 0, flag));
        CHECK_EQ(scene.deadline(), 0);
    }
}

TEST(a_paused_update_lets_the_host_sleep) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        scene.add("u", on_target(&scene.a, at_priority(0, CCSCHED_FLAG_PAUSED)));
        CHECK_EQ(scene.deadline(), never);
    }
}

TEST(a_new_cocos_timer_needs_a_tick_to_start) {
    for (uint32_t profile : cocos_profiles) {
        Scene scene(profile);
        scene.add("t", every(2));
        CHECK_EQ(scene.deadline(), 0);
        scene.start();
        CHECK_EQ(scene.deadline(), rounded(profile, 2));
    }
}

TEST(the_deadline_allows_for_the_scale_and_the_cap) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        scene.add("t", every(2));
        scene.start();
        CHECK_OK(ccsched_set_time_scale(scene.s, CCSCHED_DEFAULT_CLOCK, 0.5));
        CHECK_EQ(scene.deadline(), rounded(profile, 4));
        CHECK_OK(ccsched_set_max_dt(scene.s, 3));
        CHECK_EQ(scene.deadline(), 3);
        CHECK_OK(ccsched_set_time_scale(scene.s, CCSCHED_DEFAULT_CLOCK, 0));
        CHECK_EQ(scene.deadline(), never);
    }
}

TEST(the_deadline_looks_at_every_running_clock_and_its_fixed_step) {
    Scene scene;
    const ccsched_clock world = scene.new_clock();
    scene.add("t", every(8));
    scene.add("step", on_clock(world, at_priority(0, CCSCHED_FLAG_FIXED_STEP)));
    CHECK_OK(ccsched_set_fixed_step(scene.s, world, 2, 8));
    CHECK_OK(ccsched_set_time_scale(scene.s, world, 2));
    scene.tick(0.25);
    CHECK_EQ(scene.deadline(), 0.75);
    CHECK_OK(ccsched_pause_clock(scene.s, world));
    CHECK_EQ(scene.deadline(), 7.75);
}

TEST(sleeping_exactly_until_the_deadline_never_wakes_too_early) {
    // Rounded downward, the sums of a cocos timer can fall short, which costs one more tick.
    const FloatMode mode("nearest");
    for (uint32_t profile : all_profiles) {
        for (double scale : {1.0, 0.3, 0.7, 3.0, 1e-3, 977.0}) {

            Scene scene(profile);
            int calls = 0;
            scene.add("t", every(0.0137), [&] { ++calls; });
            scene.start();
            CHECK_OK(ccsched_set_time_scale(scene.s, CCSCHED_DEFAULT_CLOCK, scale));
            for (int sleep = 0; sleep < 1000; ++sleep) scene.tick(scene.deadline());
            CHECK_EQ(calls, 1000);
        }
    }
}

TEST(each_post_wakes_the_host) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        scene.post("p");
        scene.post("q");
        CHECK_EQ(scene.wakes.load(), 2);
    }
}

TEST(the_first_other_change_after_asking_wakes_the_host) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        const auto timer = scene.add("t", every(8));
        CHECK_OK(ccsched_pause_entry(scene.s, timer));
        CHECK_EQ(scene.wakes.load(), 0);
        scene.deadline();
        scene.add("u", every(1));
        scene.add("v", every(2));
        CHECK_EQ(scene.wakes.load(), 1);
        scene.deadline();
        CHECK_OK(ccsched_resume_entry(scene.s, timer));
        CHECK_EQ(scene.wakes.load(), 2);
        scene.deadline();
        scene.tick(0);
        scene.add("w", every(1));
        CHECK_EQ(scene.wakes.load(), 2);
    }
}
