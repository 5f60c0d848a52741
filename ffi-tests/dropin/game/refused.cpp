// A drop-in built with an unknown flag in CCSCHED_DROPIN_OPTIONS. See tests.mk.

#include "support.h"

using namespace GAME;

CHECK_MAIN

TEST(the_options_reach_the_library_and_a_refusal_is_logged_and_harmless) {
    Actor a("a");
    Scheduler s;
    schedule_update(s, &a, 0, false);
    schedule(s, walk, &a, 0);
    frame(s);
    CHECK(contains(standin::take_log(), "ccsched error: no scheduler was made"));
    CHECK_EQ(frame(s), "");
}
