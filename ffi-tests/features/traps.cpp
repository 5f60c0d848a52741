// Why it did not fire: each of the engine's traps warns once, and the calls stay the same.
#include "float_mode.hpp"
#include "rig.hpp"

namespace {

// Plays a game that walks into a trap more than once, with warnings off and then on.
// `asserts` marks the calls on which a debug engine aborts: those are reported even when off.
void check_trap(uint32_t profile, const std::function<std::string(Scene &)> &game,
                const std::string &calls, const char *advice, bool asserts = false) {
    for (bool on : {false, true}) {
        Scene scene(profile);
        if (on) CHECK_OK(ccsched_set_diagnostics(scene.s, CCSCHED_DIAGNOSE_TRAPS));
        CHECK_EQ(game(scene), calls);
        CHECK_EQ(scene.errors().size(), 0);
        CHECK_EQ(scene.warnings().size(), advice && (on || asserts) ? 1 : 0);
        for (const auto &warning : scene.warnings()) {
            CHECK(contains(warning, "Boss") && contains(warning, "attack"));
            if (on && advice && !contains(warning, advice)) CHECK_EQ(warning, advice);
        }
    }
}

ccsched_timer_desc attack(Scene &scene, ccsched_timer_desc desc) {
    return named(nullptr, "Boss", keyed(&scene.a, "attack", desc));
}

ccsched_update_desc attack(Scene &scene, ccsched_update_desc desc) {
    return named("attack", "Boss", on_target(&scene.a, desc));
}

// These have no context, so that a reschedule can name the very same callback.
template <char Label> void plain(void *target, float /*dt*/) {
    static_cast<Scene *>(target)->note(std::string(1, Label));
}

void schedule(Scene &scene, ccsched_callback callback, ccsched_timer_desc desc) {
    desc = on_target(&scene, attack(scene, desc));
    desc.callback = callback;
    CHECK_OK(ccsched_schedule_timer_ex(scene.s, &desc, nullptr));
}

void schedule(Scene &scene, ccsched_callback callback, ccsched_update_desc desc) {
    desc = on_target(&scene, attack(scene, desc));
    desc.callback = callback;
    CHECK_OK(ccsched_schedule_update_ex(scene.s, &desc, nullptr));
}

// Schedules `first`, then `again` three times.
template <class Desc>
std::function<std::string(Scene &)> rescheduling(Desc first, ccsched_callback callback,
                                                 Desc again) {
    return [=](Scene &scene) {
        schedule(scene, plain<'x'>, first);
        for (int i = 0; i < 3; ++i) schedule(scene, callback, again);
        scene.start();
        return scene.ticks(3, 1);
    };
}

template <bool ClearFirst> void re_arm(void *target, float dt) {
    auto &scene = *static_cast<Scene *>(target);
    plain<'x'>(target, dt);
    if (ClearFirst) CHECK_OK(ccsched_clear_target(scene.s, target));
    schedule(scene, re_arm<ClearFirst>, every(0, 0, 1));
}

template <bool ClearFirst> std::string re_arming(Scene &scene) {
    schedule(scene, re_arm<ClearFirst>, every(0, 0, 1));
    scene.start();
    return scene.ticks(4, 1);
}

} // namespace

TEST(a_one_shot_re_armed_in_its_own_callback) {
    check_trap(CCSCHED_PROFILE_COCOS2, re_arming<false>, "x||||", "lost");
    check_trap(CCSCHED_PROFILE_COCOS3, re_arming<false>, "x|x|x|x|", nullptr);
    for (uint32_t profile : cocos_profiles) check_trap(profile, re_arming<true>, "x||||", "lost");
}

TEST(a_new_callback_that_is_ignored) {
    for (uint32_t profile : cocos_profiles) {
        check_trap(profile, rescheduling(every(1), plain<'y'>, every(1)), "x|x|x|", "callback");
        check_trap(profile, rescheduling(at_priority(0), plain<'y'>, at_priority(0)), "x|x|x|",
                   "callback", profile == CCSCHED_PROFILE_COCOS2);
    }
}

TEST(a_new_priority_that_is_ignored) {
    const auto game = rescheduling(at_priority(1), plain<'x'>, at_priority(2));
    check_trap(CCSCHED_PROFILE_COCOS2, game, "x|x|x|", "priority", true);
}

TEST(a_new_repeat_that_is_ignored) {
    const auto game = rescheduling(every(1), plain<'x'>, every(1, 0));
    check_trap(CCSCHED_PROFILE_COCOS2, game, "x|x|x|", "repeat");
    check_trap(CCSCHED_PROFILE_COCOS3, game, "x|||", nullptr);
}

TEST(a_new_pause_flag_that_is_ignored) {
    const auto paused = every(1, CCSCHED_FOREVER, 0, CCSCHED_FLAG_PAUSED);
    for (uint32_t profile : cocos_profiles) {
        check_trap(profile, rescheduling(every(1), plain<'x'>, paused), "x|x|x|", "pause", true);
        check_trap(profile, rescheduling(paused, plain<'x'>, every(1)), "|||", "pause", true);
        check_trap(profile,
                   rescheduling(at_priority(0), plain<'x'>, at_priority(0, CCSCHED_FLAG_PAUSED)),
                   "x|x|x|", "pause", profile == CCSCHED_PROFILE_COCOS2);
    }
}

TEST(an_elapsed_time_to_which_dt_no_longer_adds) {
    // Rounded upward, any dt adds something.
    const FloatMode mode("nearest");
    const auto game = [](Scene &scene) {
        const auto timer = scene.add("t", attack(scene, every(1048577)));
        scene.start();
        scene.tick(1048576);
        int calls = 0;
        for (int i = 0; i < 5000; ++i) calls += scene.tick(1.0 / 60).empty() ? 0 : 1;
        CHECK_EQ(scene.entry(timer).remaining, 1);
        return std::to_string(calls);
    };
    for (uint32_t profile : cocos_profiles) check_trap(profile, game, "0", "elapsed");
}

TEST(a_burst_of_catch_up_calls) {
    const auto game = [](Scene &scene) {
        int calls = 0;
        scene.add("t", attack(scene, every(0.125)), [&] { ++calls; });
        scene.start();
        scene.ticks(3, 5);
        return std::to_string(calls);
    };
    check_trap(CCSCHED_PROFILE_COCOS3, game, "120", "catch");
    check_trap(CCSCHED_PROFILE_COCOS2, game, "3", nullptr);
}

TEST(a_burst_is_more_than_ten_calls_of_one_timer_whatever_the_callback_does) {
    for (const bool makes_a_change : {false, true}) {
        for (const int calls : {6, 10, 11}) {
            Scene scene(cocos3);
            CHECK_OK(ccsched_set_diagnostics(scene.s, CCSCHED_DIAGNOSE_TRAPS));
            for (void *target : {&scene.a, &scene.b}) {
                scene.add("t", on_target(target, every(1)), [&] {
                    if (makes_a_change) scene.add("new", every(1000));
                });
            }
            scene.start();
            scene.tick(calls);
            CHECK_EQ(scene.warnings().size(), calls > 10 ? 2 : 0);
        }
    }
}

TEST(the_log_hook_may_end_the_burst_that_it_hears_of) {
    for (const bool clears : {false, true}) {
        Scene scene(cocos3);
        CHECK_OK(ccsched_set_diagnostics(scene.s, CCSCHED_DIAGNOSE_TRAPS));
        int calls = 0;
        const auto timer = scene.add("t", attack(scene, every(1)), [&] { ++calls; });
        scene.on_log = [&] {
            CHECK_OK(clears ? ccsched_clear_target(scene.s, &scene.a)
                            : ccsched_restart_entry(scene.s, timer));
            // The callback is not running, so its context need not wait.
            CHECK_EQ(scene.contexts_destroyed(), clears ? 1 : 0);
        };
        scene.start();
        scene.tick(20);
        CHECK_EQ(calls, 10);
    }
}

TEST(a_one_shot_that_schedules_another_timer_again_has_not_re_armed_itself) {
    const auto game = [](Scene &scene) {
        schedule(scene, plain<'x'>, every(2));
        scene.add("once", every(1, 0), [&] { schedule(scene, plain<'x'>, every(3)); });
        scene.start();
        return scene.ticks(3, 1);
    };
    check_trap(CCSCHED_PROFILE_COCOS2, game, "once(1)||x|", nullptr);
}

TEST(a_stalled_timer_is_reported_before_the_other_findings_of_its_tick) {
    const FloatMode mode("nearest");
    Scene scene(cocos3);
    CHECK_OK(ccsched_set_diagnostics(scene.s, CCSCHED_DIAGNOSE_TRAPS));
    scene.add("t", every(1048577));
    scene.start();
    scene.tick(1048576);
    scene.add("p", attack(scene, every(1, CCSCHED_FOREVER, 0, CCSCHED_FLAG_PAUSED)));
    scene.tick(0);
    CHECK_OK(ccsched_clear_target(scene.s, &scene.a));
    scene.tick(1.0 / 60);
    const auto warnings = scene.warnings();
    CHECK_EQ(warnings.size(), 2);
    CHECK(contains(warnings[0], "elapsed") && contains(warnings[1], "is freed"));
}

TEST(each_entry_has_a_warning_of_its_own) {
    for (uint32_t profile : cocos_profiles) {
        Scene scene(profile);
        CHECK_OK(ccsched_set_diagnostics(scene.s, CCSCHED_DIAGNOSE_TRAPS));
        for (size_t entries = 1; entries <= 3; ++entries) {
            rescheduling(every(1), plain<'y'>, every(1))(scene);
            CHECK_EQ(scene.warnings().size(), entries);
            CHECK_OK(ccsched_clear_target(scene.s, &scene));
        }
    }
}

// A node's life as the engine leads it: scheduled while paused, resumed on entering the scene,
// given a new interval, paused on leaving, then cleaned up.
TEST(ordinary_calls_raise_no_warning) {
    const auto game = [](Scene &scene) {
        schedule(scene, plain<'t'>, every(2, CCSCHED_FOREVER, 0, CCSCHED_FLAG_PAUSED));
        schedule(scene, plain<'u'>, at_priority(0, CCSCHED_FLAG_PAUSED));
        CHECK_OK(ccsched_resume_target(scene.s, &scene));
        schedule(scene, plain<'t'>, every(1));
        CHECK_OK(ccsched_schedule_timer(scene.s, &scene, plain<'o'>, 0, 0, 1));
        scene.start();
        std::string calls = scene.ticks(2, 1);
        CHECK_OK(ccsched_schedule_timer(scene.s, &scene, plain<'o'>, 0.01, CCSCHED_FOREVER, 0));
        scene.ticks(600, 1.0 / 60);
        CHECK_OK(ccsched_pause_target(scene.s, &scene));
        CHECK_OK(ccsched_clear_target(scene.s, &scene));
        return calls;
    };
    for (uint32_t profile : cocos_profiles) check_trap(profile, game, "u t o|u t|", nullptr);
}

TEST(other_diagnostics_do_not_switch_the_warnings_on) {
    Scene scene(cocos3);
    CHECK_OK(ccsched_set_diagnostics(scene.s, CCSCHED_DIAGNOSE_TIMINGS));
    CHECK_EQ(rescheduling(every(1), plain<'y'>, every(1))(scene), "x|x|x|");
    CHECK_EQ(scene.warnings().size(), 0);
}

TEST(warnings_need_a_log_hook) {
    auto options = sized<ccsched_options>();
    options.profile = CCSCHED_PROFILE_COCOS2;
    ccsched_t *s = nullptr;
    CHECK_OK(ccsched_create(&options, &s));
    CHECK_OK(ccsched_set_diagnostics(s, CCSCHED_DIAGNOSE_TIMINGS));
    CHECK_EQ(ccsched_set_diagnostics(s, CCSCHED_DIAGNOSE_TRAPS), CCSCHED_INVALID_ARGUMENT);
    CHECK_EQ(ccsched_set_diagnostics(s, CCSCHED_DIAGNOSE_LEFTOVERS), CCSCHED_INVALID_ARGUMENT);
    uint32_t flags = 0;
    CHECK_OK(ccsched_get_diagnostics(s, &flags));
    CHECK_EQ(flags, CCSCHED_DIAGNOSE_TIMINGS);
    CHECK_OK(ccsched_destroy(s));
}
