// Timers that count fixed steps, and steps that stay steady under timing noise.
#include "rig.hpp"

#include <cmath>
#include <random>

namespace {

const uint32_t fixed_step = CCSCHED_FLAG_FIXED_STEP;

struct Pacing {
    int uneven_frames = 0;
    int steps = 0;
};

// Runs 60 Hz physics on a display whose frames are each measured up to 0.5 ms early or late.
Pacing pace(double refresh_rate, int frames, double tolerance) {
    Scene scene;
    Pacing pacing;
    std::minstd_rand noise(15);
    CHECK_OK(ccsched_set_step_tolerance(scene, CCSCHED_DEFAULT_CLOCK, tolerance));
    scene.add("step", at_priority(0, fixed_step), [&] { ++pacing.steps; });
    double last = 0;
    for (int frame = 1; frame <= frames; ++frame) {
        const double now = frame / refresh_rate + (double(noise() % 1001) - 500) * 1e-6;
        const int before = pacing.steps;
        scene.tick(now - last);
        last = now;
        if (pacing.steps != before + 1) ++pacing.uneven_frames;
        const ccsched_clock_info clock = scene.clock();
        CHECK(clock.fixed_fraction >= 0 && clock.fixed_fraction <= 1);
        CHECK(std::fabs(pacing.steps / 60.0 - clock.time) < 1.0 / 60 + tolerance + 1e-9);
    }
    return pacing;
}

} // namespace

TEST(a_timer_armed_in_step_n_for_a_tenth_runs_in_step_n_plus_six) {
    for (const int fps : {5, 24, 30, 60, 144}) {
        for (const double scale : {0.3, 1.0, 2.5}) {
            const Note note(std::to_string(fps) + " fps, scale " + std::to_string(scale));
            Scene scene;
            CHECK_OK(ccsched_set_fixed_step(scene, CCSCHED_DEFAULT_CLOCK, 1.0 / 60, 100));
            CHECK_OK(ccsched_set_time_scale(scene, CCSCHED_DEFAULT_CLOCK, scale));
            int step = 0, calls = 0;
            scene.add("step", at_priority(0, fixed_step), [&] {
                const int armed = ++step;
                scene.add("fuse", every(armed % 2 ? 0.1 : 0.1F, 0, 0, fixed_step), [&, armed] {
                    CHECK_EQ(step, armed + 6);
                    ++calls;
                });
            });
            while (step < 120) scene.tick(1.0 / fps);
            CHECK_EQ(calls, step - 6);
        }
    }
}

TEST(a_fixed_step_timer_runs_after_the_fixed_updates_of_its_step) {
    Scene scene;
    CHECK_OK(ccsched_set_fixed_step(scene, CCSCHED_DEFAULT_CLOCK, 1, 8));
    scene.add("plain", every(1));
    const auto timer = scene.add("fixed", every(2, CCSCHED_FOREVER, 0, fixed_step));
    scene.add("draw", at_priority(-1));
    scene.add("step", at_priority(9, fixed_step));
    CHECK_EQ(scene.tick(3.5), "step(1) step(1) fixed(2) step(1) draw(3.5) plain(3.5)");
    CHECK(scene.entry(timer).fixed_step && scene.entry(timer).remaining == 1);
}

TEST(a_fixed_step_timer_needs_no_fixed_update_and_skips_dropped_steps) {
    Scene scene;
    CHECK_OK(ccsched_set_fixed_step(scene, CCSCHED_DEFAULT_CLOCK, 1, 2));
    scene.add("t", every(3, 0, 0, fixed_step));
    CHECK_EQ(scene.tick(100), "");
    CHECK_EQ(scene.ticks(3, 0.5), "|t(3)||");
}

TEST(a_paused_fixed_step_timer_does_not_count_steps) {
    Scene scene;
    CHECK_OK(ccsched_set_fixed_step(scene, CCSCHED_DEFAULT_CLOCK, 1, 8));
    scene.add("t", on_target(&scene.a, every(3, 0, 0, fixed_step)));
    scene.tick(1);
    CHECK_OK(ccsched_pause_target(scene, &scene.a));
    CHECK_EQ(scene.tick(5), "");
    CHECK_OK(ccsched_resume_target(scene, &scene.a));
    CHECK_EQ(scene.ticks(2, 1), "|t(3)|");
}

TEST(the_cocos_profiles_refuse_fixed_step_timers) {
    check_cocos_refuses(every(1, 0, 0, fixed_step));
}

TEST(with_a_tolerance_each_frame_of_a_matching_display_has_one_step) {
    CHECK(pace(60, 3600, 0).uneven_frames > 1500);
    CHECK_EQ(pace(60, 3600, 0.002).uneven_frames, 0);
}

TEST(a_display_that_is_slightly_slow_gets_only_the_extra_steps_it_needs) {
    const Pacing pacing = pace(59.94, 3600, 0.002);
    CHECK(pacing.uneven_frames == 3 || pacing.uneven_frames == 4);
    CHECK_EQ(pacing.steps, 3600 + pacing.uneven_frames);
}

TEST(a_tolerance_gains_and_loses_no_time_at_any_refresh_rate) {
    for (const double rate : {29.97, 50.0, 59.94, 60.05, 62.0, 144.0}) {
        const int frames = int(rate * 100);
        CHECK(std::fabs(pace(rate, frames, 0.002).steps - frames / rate * 60) < 1.2);
    }
}
