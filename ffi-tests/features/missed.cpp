// What a timer does about the periods that a long frame skipped.
#include "rig.hpp"

static ccsched_timer_desc missing(uint32_t missed, uint32_t max_burst, ccsched_timer_desc desc) {
    desc.missed = missed;
    desc.max_burst = max_burst;
    return desc;
}

static ccsched_handle add_reporter(Scene &scene, const ccsched_timer_desc &desc) {
    return scene.add("t", desc,
                     [&] { scene.note("-" + std::to_string(scene.current_call().missed)); });
}

TEST(merge_makes_one_call_and_stays_on_the_beat) {
    Scene scene;
    const auto timer = add_reporter(scene, every(1, 9));
    CHECK_EQ(scene.tick(3.5), "t(3.5) -2");
    CHECK_EQ(scene.entry(timer).calls_left, 9);
    CHECK_EQ(scene.ticks(3, 0.5), "t(0.5) -0||t(1) -0|");
}

TEST(a_five_second_stall_calls_a_fast_timer_once) {
    Scene scene;
    add_reporter(scene, every(0.01));
    CHECK_EQ(scene.tick(5), "t(5) -499");
}

TEST(restart_counts_the_next_interval_from_now) {
    Scene scene;
    add_reporter(scene, missing(CCSCHED_MISSED_RESTART, 0, every(1)));
    CHECK_EQ(scene.tick(3.5), "t(3.5) -2");
    CHECK_EQ(scene.ticks(2, 0.5), "|t(1) -0|");
}

TEST(burst_makes_a_call_for_each_period) {
    Scene scene;
    add_reporter(scene, missing(CCSCHED_MISSED_BURST, 0, every(1)));
    CHECK_EQ(scene.tick(3.5), "t(1) -0 t(1) -0 t(1) -0");
    CHECK_EQ(scene.tick(0.5), "t(1) -0");
}

TEST(periods_past_the_cap_merge_into_the_last_call) {
    Scene scene;
    add_reporter(scene, missing(CCSCHED_MISSED_BURST, 3, every(1)));
    CHECK_EQ(scene.tick(10), "t(1) -0 t(1) -0 t(8) -7");
    CHECK_EQ(scene.ticks(2, 0.5), "|t(1) -0|");
}

TEST(the_cap_is_eight_unless_given) {
    Scene scene;
    scene.add("t", missing(CCSCHED_MISSED_BURST, 0, every(1)));
    CHECK_EQ(scene.tick(10), "t(1) t(1) t(1) t(1) t(1) t(1) t(1) t(3)");
}

TEST(a_burst_ends_with_the_timers_last_call) {
    Scene scene;
    scene.add("t", missing(CCSCHED_MISSED_BURST, 0, every(1, 1)));
    CHECK_EQ(scene.ticks(2, 5), "t(1) t(1)||");
}

TEST(a_burst_ends_when_the_timer_is_cancelled) {
    Scene scene;
    scene.add("t", missing(CCSCHED_MISSED_BURST, 0, every(1)),
              [&] { CHECK_OK(ccsched_cancel(scene.s, scene.current_call().handle)); });
    CHECK_EQ(scene.ticks(2, 5), "t(1)||");
}

TEST(an_unknown_policy_is_refused) {
    Scene scene;
    CHECK_EQ(scene.try_add("t", missing(3, 0, every(1))), CCSCHED_INVALID_ARGUMENT);
    CHECK_EQ(scene.tick(1), "");
}

TEST(the_cocos_profiles_keep_the_engines_way_with_missed_periods) {
    check_cocos_refuses(missing(CCSCHED_MISSED_BURST, 0, every(1)));
    check_cocos_refuses(missing(CCSCHED_MISSED_RESTART, 0, every(1)));
    for (uint32_t profile : cocos_profiles) {
        Scene scene(profile);
        add_reporter(scene, every(1));
        scene.start();
        CHECK_EQ(scene.tick(2.5),
                 profile == CCSCHED_PROFILE_COCOS2 ? "t(2.5) -0" : "t(1) -0 t(1) -0");
    }
}
