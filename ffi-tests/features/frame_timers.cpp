// Timers that count ticks.
#include "rig.hpp"

static ccsched_timer_desc frames(double interval, uint32_t repeat = CCSCHED_FOREVER,
                                 double delay = 0) {
    return every(interval, repeat, delay, CCSCHED_FLAG_COUNT_TICKS);
}

TEST(after_n_ticks_however_long_they_are) {
    Scene scene;
    const auto timer = scene.add("t", frames(0, 0, 3));
    CHECK_EQ(scene.tick(100), "");
    CHECK(scene.entry(timer).counts_ticks);
    CHECK_EQ(scene.entry(timer).remaining, 2);
    CHECK_EQ(scene.ticks(3, 0), "|t(100)||");
}

TEST(every_n_ticks_with_the_time_since_the_last_call) {
    Scene scene;
    scene.add("t", frames(2, 2, 1));
    CHECK_EQ(scene.ticks(7, 0.25), "t(0.25)||t(0.5)||t(0.5)|||");
}

TEST(an_interval_of_zero_ticks_means_one) {
    Scene scene;
    scene.add("t", frames(0));
    CHECK_EQ(scene.ticks(2, 1), "t(1)|t(1)|");
}

TEST(the_tick_that_schedules_a_frame_timer_does_not_count) {
    Scene scene;
    scene.add("first", frames(1, 0), [&] { scene.add("second", frames(2, 0)); });
    CHECK_EQ(scene.ticks(4, 1), "first(1)||second(2)||");
}

TEST(paused_ticks_do_not_count) {
    Scene scene;
    const auto timer = scene.add("t", frames(3));
    CHECK_EQ(scene.tick(1), "");
    CHECK_OK(ccsched_pause_entry(scene.s, timer));
    CHECK_EQ(scene.ticks(4, 1), "||||");
    CHECK_OK(ccsched_resume_entry(scene.s, timer));
    CHECK_EQ(scene.ticks(2, 1), "|t(3)|");
}

TEST(a_frame_timers_handle_speaks_in_ticks) {
    Scene scene;
    const auto timer = scene.add("t", frames(10));
    CHECK_EQ(scene.tick(0.5), "");
    CHECK_OK(ccsched_set_interval(scene.s, timer, 2));
    CHECK_EQ(scene.entry(timer).interval, 2);
    CHECK_EQ(scene.ticks(2, 0.5), "t(1)||");
    CHECK_OK(ccsched_restart_entry(scene.s, timer));
    CHECK_EQ(scene.ticks(2, 0.5), "|t(1)|");
}

TEST(a_part_of_a_tick_is_refused) {
    Scene scene;
    CHECK_EQ(scene.try_add("interval", frames(1.5)), CCSCHED_INVALID_ARGUMENT);
    CHECK_EQ(scene.try_add("delay", frames(1, 0, 0.5)), CCSCHED_INVALID_ARGUMENT);
    const auto timer = scene.add("t", frames(2));
    CHECK_EQ(ccsched_set_interval(scene.s, timer, 0.5), CCSCHED_INVALID_ARGUMENT);
    CHECK_EQ(scene.ticks(2, 1), "|t(2)|");
}

TEST(the_cocos_profiles_refuse_frame_timers) { check_cocos_refuses(frames(2)); }
