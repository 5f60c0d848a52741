// The cures for the engines' traps, in each release's profile.
#include "rig.hpp"

namespace {

const uint32_t dropping_profiles[] = {CCSCHED_PROFILE_COCOS2, CCSCHED_PROFILE_COCOS3_0,
                                      CCSCHED_PROFILE_COCOS3_2};
const uint32_t keeping_profiles[] = {CCSCHED_PROFILE_COCOS3_8, CCSCHED_PROFILE_COCOS3_15,
                                     CCSCHED_PROFILE_COCOS3, CCSCHED_PROFILE_AXMOL};

// The calls of a 0.1 s timer in 100 s at 24 fps.
long calls_in_100_seconds(uint32_t profile, uint32_t cures) {
    Scene scene(profile);
    long calls = 0;
    CHECK_OK(ccsched_set_cures(scene, cures));
    CHECK_OK(ccsched_schedule_timer(scene, &calls, count_call, 0.1, CCSCHED_FOREVER, 0));
    scene.ticks(2400, 1.0 / 24);
    return calls;
}

struct Chain {
    ccsched_t *scheduler;
    bool unschedules_first;
    int calls;
};

void arm(Chain *chain);

void re_arm(void *target, float /*dt*/) {
    auto *chain = static_cast<Chain *>(target);
    if (chain->unschedules_first) CHECK_OK(ccsched_clear_target(chain->scheduler, chain));
    if (++chain->calls < 5) arm(chain);
}

void arm(Chain *chain) {
    CHECK_OK(ccsched_schedule_timer(chain->scheduler, chain, re_arm, 0, 0, 1));
}

// The calls of a one-shot that re-arms itself four times.
int calls_of_a_chain(uint32_t profile, uint32_t cures, bool unschedules_first) {
    Scene scene(profile);
    Chain chain = {scene, unschedules_first, 0};
    CHECK_OK(ccsched_set_cures(scene, CCSCHED_CURE_REARM | CCSCHED_CURE_KEEP_REMAINDER));
    CHECK_OK(ccsched_set_cures(scene, cures));
    arm(&chain);
    scene.ticks(20, 1);
    CHECK(scene.entries().empty());
    return chain.calls;
}

} // namespace

TEST(a_timer_keeps_its_remainder_on_the_engines_that_drop_it) {
    for (const uint32_t profile : dropping_profiles) {
        const Note note(std::to_string(profile));
        CHECK_EQ(calls_in_100_seconds(profile, 0), 799);
        CHECK_EQ(calls_in_100_seconds(profile, CCSCHED_CURE_REARM), 799);
        const long cured = calls_in_100_seconds(profile, CCSCHED_CURE_KEEP_REMAINDER);
        CHECK(cured >= 999 && cured <= 1001);
    }
    for (const uint32_t profile : keeping_profiles) {
        const Note note(std::to_string(profile));
        CHECK_EQ(calls_in_100_seconds(profile, 0), 999);
        CHECK_EQ(calls_in_100_seconds(profile, CCSCHED_CURE_KEEP_REMAINDER), 999);
    }
}

TEST(a_kept_remainder_is_less_than_one_interval) {
    Scene scene(cocos2);
    CHECK_OK(ccsched_set_cures(scene, CCSCHED_CURE_KEEP_REMAINDER));
    scene.timer(&scene.a, "t", 1);
    scene.start();
    CHECK_EQ(scene.tick(5.5), "t(5)");
    CHECK_EQ(scene.ticks(2, 0.25), "|t(1)|");
}

TEST(a_one_shot_that_re_arms_itself_survives) {
    const auto check = [](uint32_t profile) {
        const Note note(std::to_string(profile));
        CHECK_EQ(calls_of_a_chain(profile, 0, true), 1);
        CHECK_EQ(calls_of_a_chain(profile, CCSCHED_CURE_KEEP_REMAINDER, true), 1);
        CHECK_EQ(calls_of_a_chain(profile, CCSCHED_CURE_REARM, true), 5);
        CHECK_EQ(calls_of_a_chain(profile, CCSCHED_CURE_REARM, false), 5);
    };
    for (const uint32_t profile : dropping_profiles) check(profile);
    for (const uint32_t profile : keeping_profiles) check(profile);
}

TEST(a_cure_switched_on_in_a_tick_begins_with_the_next) {
    Scene scene(cocos2);
    scene.timer(&scene.a, "t", 1);
    scene.start();
    scene.update(&scene.b, "u").on_call = [&] {
        CHECK_OK(ccsched_set_cures(scene, CCSCHED_CURE_KEEP_REMAINDER));
    };
    CHECK_EQ(scene.ticks(2, 1.5), "u(1.5) t(1.5)|u(1.5) t(1)|");
}
