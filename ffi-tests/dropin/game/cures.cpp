// The macros for the cures, on an engine that has all three traps. See tests.mk.

#include "support.h"

using namespace GAME;

CHECK_MAIN

TEST(a_timer_keeps_its_remainder) {
    int calls = 0;
    Stage s;
    s.schedule([&calls](float) { ++calls; }, &calls, 0.1F, false, "tenth");
    for (int i = 0; i <= 24 * 100; ++i) s.update(1.0F / 24);
    CHECK(calls >= 999 && calls <= 1001);
}

TEST(a_one_shot_that_rearms_itself_survives) {
    struct Blinker : Object {
        void blink(float) {
            if (++blinks < 3) s.schedule(selector(&Blinker::blink), this, 0, 0, 0.25F, false);
        }
        Stage s;
        int blinks = 0;
    } blinker;
    blinker.blink(0);
    for (int i = 0; i < 10; ++i) blinker.s.update(0.25F);
    CHECK_EQ(blinker.blinks, 3);
}

TEST(a_long_frame_is_capped) {
    Actor a("a");
    Stage s;
    s.scheduleUpdate(&a, 0, false);
    CHECK_EQ(frame(s, 60), "a.update(0.25)");
}
