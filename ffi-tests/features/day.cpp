// A 0.1 s timer does not drift in a simulated day, whatever the frame rate.
#include "rig.hpp"

TEST(a_day_makes_864000_calls) {
    const long seconds = check_scaled(86400);
    for (int fps : {24, 30, 60, 120, 144}) {
        Scene scene;
        long calls = 0;
        CHECK_OK(ccsched_schedule_timer(scene.s, &calls, count_call, 0.1, CCSCHED_FOREVER, 0));
        for (long frame = 1; frame < seconds * fps; ++frame) {
            CHECK(ccsched_tick(scene.s, 1.0 / fps) == CCSCHED_OK);
        }
        // The last call falls on the last tick, not a frame sooner or later.
        CHECK_EQ(calls, seconds * 10 - 1);
        scene.tick(1.0 / fps);
        CHECK_EQ(calls, seconds * 10);
        CHECK_EQ(scene.clock().time, seconds);
    }
}
