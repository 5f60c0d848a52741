// The drop-in's macros, and an engine with as little as possible switched on. See tests.mk.

#include "support.h"

using namespace GAME;

CHECK_MAIN

TEST(diagnostics_start_switched_on_and_targets_unnamed) {
    Actor a("a");
    Scheduler *s = new Scheduler;
    schedule_update(*s, &a, 0, false);
    schedule(*s, walk, &a, 0);
    frame(*s);
    CHECK_EQ(frame(*s), "a.update(1) a.walk(1)");
    s->release();
    const std::string log = standin::take_log();
    CHECK(contains(log, "ccsched warning: "));
    CHECK(!contains(log, "Actor"));
}

TEST(the_environment_can_be_ignored) {
    static char setting[] = "CCSCHED_DIAGNOSE=nonsense";
    CHECK_EQ(putenv(setting), 0);
    Scheduler s;
    CHECK_EQ(standin::take_log(), "");
}

#if COCOS == 2
TEST(the_pause_rule_can_be_chosen) {
    Actor a("a");
    Scheduler s;
    schedule_update(s, &a, 0, true);
    schedule_update(s, &a, 0, false);
    CHECK(!s.isTargetPaused(&a));
}
#endif
