// Times given as floats fall in the frame that the programmer meant.
#include "float_mode.hpp"
#include "rig.hpp"

namespace {

// The quotient as a compiler or a data file gives it, whatever the rounding mode, in a double or
// in a float.
double stored(long numerator, long denominator, bool as_float) {
    const FloatMode mode("nearest");
    const volatile double wide = double(numerator) / double(denominator);
    const volatile float narrow = static_cast<float>(wide);
    return as_float ? narrow : wide;
}

// Plays each way of storing the wait and `dt`, for waits in milliseconds and in frames. The game
// gets the wait both as a double and as the fraction `frames / parts` of frames.
void for_each_mix(
    const std::function<void(double wait, double dt, long frames, long parts)> &game) {
    for (const int fps : {24, 25, 30, 50, 60, 72, 75, 90, 120, 144, 165, 240}) {
        const long waits[][2] = {{50, 1000},  {100, 1000}, {110, 1000},
                                 {200, 1000}, {1, fps},    {7, fps}};
        for (const auto &wait : waits) {
            for (const int mix : {0, 1, 2, 3}) {
                const Note note(std::to_string(wait[0]) + "/" + std::to_string(wait[1]) + " s at " +
                                std::to_string(fps) + " fps, mix " + std::to_string(mix));
                game(stored(wait[0], wait[1], (mix & 1) != 0), stored(1, fps, (mix & 2) != 0),
                     wait[0] * fps, wait[1]);
            }
        }
    }
}

long rounded_up(long numerator, long denominator) {
    return (numerator + denominator - 1) / denominator;
}

// Ticks until the counter changes, and returns how many ticks that took.
long frames_to_next_call(const Rig &rig, const long &calls, double dt) {
    long frames = 0;
    for (const long before = calls; calls == before && frames < 100000; ++frames) {
        CHECK(ccsched_tick(rig, dt) == CCSCHED_OK);
    }
    return frames;
}

} // namespace

TEST(the_thousandth_call_is_in_its_frame_like_the_first) {
    const long last = check_scaled(1000);
    for_each_mix([&](double wait, double dt, long frames, long parts) {
        Scene scene;
        long calls = 0, frame = 0;
        CHECK_OK(ccsched_schedule_timer(scene, &calls, count_call, wait, CCSCHED_FOREVER, 0));
        while (calls < last) {
            frame += frames_to_next_call(scene, calls, dt);
            CHECK_EQ(frame, rounded_up(calls * frames, parts));
        }
    });
}

TEST(a_cooldown_lasts_the_same_frames_each_time_and_however_it_is_set) {
    for_each_mix([](double wait, double dt, long frames, long parts) {
        Scene scene;
        long calls = 0;
        for (int shot = 0; shot < 20; ++shot) {
            ccsched_handle timer = {};
            CHECK_OK(ccsched_schedule_timer(scene, &calls, count_call, shot % 4 == 0 ? wait : 9, 0,
                                            shot % 4 == 1 ? wait : 0));
            CHECK_OK(ccsched_find_timer(scene, &calls, count_call, &timer));
            if (shot % 4 == 2) CHECK_OK(ccsched_set_interval(scene, timer, wait));
            if (shot % 4 == 3) CHECK_OK(ccsched_set_remaining(scene, timer, wait));
            CHECK_EQ(frames_to_next_call(scene, calls, dt), rounded_up(frames, parts));
        }
    });
}

TEST(a_float_scale_and_a_float_cap_count_as_meant) {
    Scene scene;
    long calls = 0;
    CHECK_OK(ccsched_set_time_scale(scene, CCSCHED_DEFAULT_CLOCK, stored(7, 10, true)));
    CHECK_OK(ccsched_set_max_dt(scene, stored(2, 100, true)));
    CHECK_OK(ccsched_schedule_timer(scene, &calls, count_call, 0.07, CCSCHED_FOREVER, 0));
    while (calls < 1000) CHECK_EQ(frames_to_next_call(scene, calls, 1), 5);
}

TEST(a_float_step_comes_once_in_each_frame_of_its_length) {
    for (const bool float_step : {false, true}) {
        Scene scene;
        CHECK_OK(
            ccsched_set_fixed_step(scene, CCSCHED_DEFAULT_CLOCK, stored(1, 60, float_step), 8));
        scene.add("step", at_priority(0, CCSCHED_FLAG_FIXED_STEP));
        scene.ticks(1000, stored(1, 60, !float_step));
        CHECK_EQ(scene.probes[0].calls, 1000);
        CHECK_EQ(scene.clock().fixed_fraction, 0);
    }
}

TEST(a_time_that_is_no_round_number_is_taken_as_it_is) {
    // The second is one float above 0.1f, and the third is near 0.1f but is no float.
    for (const double wait :
         {stored(1003, 10000, true), stored(10000001, 100000000, true), 0.100000002}) {
        Scene scene;
        long calls = 0;
        CHECK_OK(ccsched_schedule_timer(scene, &calls, count_call, wait, 0, 0));
        CHECK_EQ(frames_to_next_call(scene, calls, 1.0 / 60), 7);
    }
}
