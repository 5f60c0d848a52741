// The surprises that the native rules keep: each warns once if asked, and the calls stay the same.
#include "rig.hpp"

namespace {

using Game = std::function<void(Scene &)>;

// `advice` is part of the one warning, or null if there must be none.
void check_warning(const Game &game, const char *advice) {
    std::string futures[2];
    for (const bool on : {false, true}) {
        Scene scene;
        if (on) CHECK_OK(ccsched_set_diagnostics(scene, CCSCHED_DIAGNOSE_TRAPS));
        game(scene);
        futures[on] = scene.ticks(3, 1);
        CHECK_EQ(scene.warnings().size(), on && advice ? 1 : 0);
        if (on && advice) CHECK(scene.logged(CCSCHED_LOG_WARNING, advice));
    }
    CHECK_EQ(futures[1], futures[0]);
}

ccsched_handle add_attack(Scene &scene) {
    return scene.add("attack", keyed(&scene.a, "attack", every(1)));
}

// Calls `action` with the attack's handle after every `period` frames, for a minute.
Game now_and_then(int period, const std::function<void(Scene &, ccsched_handle)> &action) {
    return [=](Scene &scene) {
        const auto attack = add_attack(scene);
        for (int frame = 0; frame < 3600; frame += period) {
            scene.ticks(period, 1.0 / 60);
            action(scene, attack);
        }
    };
}

void restart(Scene &scene, ccsched_handle timer) { CHECK_OK(ccsched_restart_entry(scene, timer)); }
void schedule_again(Scene &scene, ccsched_handle /*timer*/) { add_attack(scene); }

} // namespace

TEST(a_pause_that_is_forgotten_since_the_target_has_no_entries) {
    const Game game = [](Scene &scene) {
        CHECK_OK(ccsched_pause_target(scene, &scene.a));
        add_attack(scene);
    };
    check_warning(game, "forgotten");
}

TEST(a_resumed_handle_whose_target_is_still_paused) {
    const Game game = [](Scene &scene) {
        const auto attack = add_attack(scene);
        CHECK_OK(ccsched_pause_target(scene, &scene.a));
        for (int i = 0; i < 3; ++i) CHECK_OK(ccsched_resume_entry(scene, attack));
    };
    check_warning(game, "still paused");
}

TEST(a_timer_that_is_restarted_so_often_that_it_never_fires) {
    check_warning(now_and_then(1, restart), "never comes due");
    check_warning(now_and_then(1, schedule_again), "never comes due");
}

TEST(ordinary_native_calls_raise_no_warning) {
    check_warning(now_and_then(90, restart), nullptr);
    check_warning(now_and_then(90, schedule_again), nullptr);
    const auto pause_and_resume = [](Scene &scene, ccsched_handle timer) {
        CHECK_OK(ccsched_pause_entry(scene, timer));
        CHECK_OK(ccsched_pause_target(scene, &scene.a));
        CHECK_OK(ccsched_resume_target(scene, &scene.a));
        CHECK_OK(ccsched_resume_entry(scene, timer));
        CHECK_OK(ccsched_resume_target(scene, &scene.b));
    };
    check_warning(now_and_then(10, pause_and_resume), nullptr);
}

TEST(pausing_a_handle_whose_target_is_paused_raises_no_warning) {
    const Game game = [](Scene &scene) {
        const auto attack = add_attack(scene);
        CHECK_OK(ccsched_pause_target(scene, &scene.a));
        CHECK_OK(ccsched_pause_entry(scene, attack));
    };
    check_warning(game, nullptr);
}

TEST(it_takes_restarts_in_fifty_ticks_without_a_call_to_raise_the_warning) {
    const auto restarting = [](int times, int ticks_between, bool paused) -> Game {
        return [=](Scene &scene) {
            const auto attack = add_attack(scene);
            scene.tick(0.25);
            if (paused) CHECK_OK(ccsched_pause_entry(scene, attack));
            for (int i = 0; i < times; ++i) {
                scene.ticks(ticks_between, 0.25);
                restart(scene, attack);
            }
        };
    };
    check_warning(restarting(49, 1, false), nullptr);
    check_warning(restarting(50, 1, false), "never comes due");
    check_warning(restarting(60, 0, false), nullptr);
    check_warning(restarting(60, 1, true), nullptr);
    // The timer is called in the fourth of each five ticks.
    check_warning(restarting(60, 5, false), nullptr);
}
