// What the scheduler class does in every version. The traces check the rules; these check the
// translation.

#include "support.h"

#include <limits>
#include <vector>

using namespace GAME;

CHECK_MAIN

TEST(each_argument_of_a_timer_arrives_in_its_place) {
    Actor a("a");
    Stage s;
    schedule(s, walk, &a, 1, 1, 2, true);
    CHECK_EQ(frame(s, 9), "");
    s.resumeTarget(&a);
    CHECK_EQ(frame(s), "");
    CHECK_EQ(frame(s), "");
    CHECK_EQ(frame(s), "a.walk(2)");
    CHECK_EQ(frame(s), "a.walk(1)");
    CHECK_EQ(frame(s), "");
}

TEST(the_short_form_of_a_timer_never_ends) {
    Actor a("a");
    Stage s;
    schedule(s, walk, &a, 1);
    CHECK_EQ(frame(s), "");
    for (int i = 0; i < 5; ++i) CHECK_EQ(frame(s), "a.walk(1)");
}

TEST(clearing_has_three_forms) {
    Actor a("a"), b("b"), c("c");
    Stage s;
    schedule_update(s, &a, INT_MIN, false);
    schedule_update(s, &b, 0, false);
    schedule_update(s, &c, 1, false);
    clear(s, &b);
    CHECK_EQ(frame(s), "a.update(1) c.update(1)");
    clear_from(s, INT_MIN + 1);
    CHECK_EQ(frame(s), "a.update(1)");
    clear_all(s);
    CHECK_EQ(frame(s), "");
}

TEST(pausing_all_lists_every_target_and_resuming_undoes_it) {
    std::vector<Node> nodes(300);
    Actor system("system");
    Stage s;
    schedule_update(s, &system, INT_MIN, false);
    for (size_t i = 0; i < nodes.size(); ++i) schedule_update(s, &nodes[i], 0, false);
    CHECK_EQ(pause_from(s, 0).size(), 300);
    CHECK_EQ(frame(s), "system.update(1)");
#if COCOS == 2
    cocos2d::CCSet *paused = s.pauseAllTargets();
#else
    const std::set<void *> paused = s.pauseAllTargets();
#endif
    s.update(1);
    CHECK_EQ(events(), "");
    s.resumeTargets(paused);
    CHECK_EQ(frame(s), "system.update(1)");
}

TEST(a_scheduler_can_be_the_update_target_of_another) {
    Actor a("a");
    Scheduler inner;
    Stage outer;
    schedule_update(outer, &inner, 0, false);
    schedule_update(inner, &a, 0, false);
    schedule(inner, walk, &a, 0, 0, 0, false);
    outer.setTimeScale(2);
    inner.setTimeScale(3);
    CHECK_EQ(frame(outer), "a.update(6)");
    CHECK_EQ(frame(outer), "a.update(6) a.walk(6)");
    CHECK_EQ(frame(outer), "a.update(6)");
}

namespace {

struct SlowMotion : Stage {
#if COCOS == 2
    void write_scale(float scale) { m_fTimeScale = scale; }
#else
    void write_scale(float scale) { _timeScale = scale; }
#endif
};

struct Quitter : Node {
    Scheduler *scheduler;
    void update(float) {
        scheduler->release();
        note("quit");
    }
};

} // namespace

TEST(a_subclass_may_write_the_time_scale) {
    Actor a("a");
    SlowMotion s;
    schedule_update(s, &a, 0, false);
    s.write_scale(0.5F);
    CHECK_EQ(s.getTimeScale(), 0.5F);
    CHECK_EQ(frame(s), "a.update(0.5)");
    s.write_scale(1);
    CHECK_EQ(frame(s), "a.update(1)");
}

TEST(a_time_that_is_not_finite_is_refused_aloud) {
    const float nan = std::numeric_limits<float>::quiet_NaN();
    Actor a("a");
    SlowMotion s;
    schedule_update(s, &a, 0, false);
    s.setTimeScale(2);
    frame(s);

    s.setTimeScale(nan);
    CHECK(contains(standin::take_log(), "ccsched error: "));
    CHECK_EQ(s.getTimeScale(), 2);

    s.write_scale(nan);
    CHECK_EQ(frame(s), "a.update(2)");
    CHECK(contains(standin::take_log(), "ccsched error: "));
    CHECK_EQ(s.getTimeScale(), 2);

    CHECK_EQ(frame(s, nan), "");
    CHECK(contains(standin::take_log(), "ccsched error: "));
}

TEST(scheduling_with_null_is_refused_aloud) {
    Actor a("a");
    Stage s;
    schedule(s, walk, NULL, 0);
    CHECK_EQ(standin::take_log(), "ccsched error: a timer needs a target and a selector\n");
    schedule(s, NULL, &a, 0);
    CHECK_EQ(standin::take_log(), "ccsched error: a timer needs a target and a selector\n");
    schedule_update(s, static_cast<Actor *>(NULL), 0, false);
    CHECK_EQ(standin::take_log(), "ccsched error: an update needs a target\n");
    CHECK_EQ(references(&a), 1);
    CHECK_EQ(frame(s), "");
    CHECK_EQ(frame(s), "");
}

TEST(unscheduling_nothing_is_silent) {
    Actor a("a");
    Stage s;
    unschedule(s, walk, NULL);
    unschedule(s, NULL, &a);
    unschedule(s, walk, &a);
    unschedule_update(s, NULL);
    unschedule_update(s, &a);
    clear(s, NULL);
    clear(s, &a);
    s.unscheduleScriptEntry(0);
    s.unscheduleScriptEntry(7);
    s.pauseTarget(&a);
    CHECK(!s.isTargetPaused(&a));
    CHECK_EQ(standin::take_log(), "");
}

TEST(a_mismatched_pause_flag_is_a_warning) {
    Actor a("a");
    Stage s;
    schedule(s, walk, &a, 1, forever, 0, false);
    schedule(s, shoot, &a, 1, forever, 0, true);
    CHECK(contains(standin::take_log(), "ccsched warning: "));
    CHECK(!s.isTargetPaused(&a));
}

TEST(a_callback_may_delete_its_scheduler) {
    Actor later("later");
    Quitter quitter;
    Scheduler *s = quitter.scheduler = new Stage;
    schedule_update(*s, &quitter, 0, false);
    schedule_update(*s, &later, 1, false);
    schedule(*s, walk, &later, 0);
    CHECK_EQ(frame(*s), "quit");
    CHECK_EQ(references(&quitter), 1);
    CHECK_EQ(references(&later), 1);
}

TEST(script_entries_use_the_engines_ids_and_handlers) {
    Scripts scripts;
    Stage s;
    const unsigned int first = s.scheduleScriptFunc(1, 2, false);
    CHECK(first > 5000);
    CHECK_EQ(s.scheduleScriptFunc(2, 0, false), first + 1);
    s.scheduleScriptFunc(3, 0, true);
    CHECK_EQ(frame(s), "");
    CHECK_EQ(frame(s), "h2(1)");
    CHECK_EQ(frame(s), "h2(1) h1(2)");

    s.unscheduleScriptEntry(first + 1);
    CHECK_EQ(events(), "");
    CHECK_EQ(frame(s), "~h2");
    clear_all(s);
    CHECK_EQ(events(), COCOS == 2 ? "~h3 ~h1" : "~h1 ~h3");
}

TEST(script_handlers_go_with_the_scheduler) {
    Scripts scripts;
    Scheduler *s = new Stage;
    s->scheduleScriptFunc(1, 0, false);
    s->scheduleScriptFunc(2, 0, false);
    frame(*s);
    s->release();
    CHECK_EQ(events(), COCOS == 2 ? "~h2 ~h1" : "~h1 ~h2");
}

TEST(a_script_entry_may_outlive_the_script_engine) {
    Stage s;
    {
        Scripts scripts;
        s.scheduleScriptFunc(1, 0, false);
        s.scheduleScriptFunc(2, 0, false);
        frame(s);
    }
    CHECK_EQ(frame(s), "");
    clear_all(s);
    CHECK_EQ(events(), "");
}

TEST(script_handler_0_is_never_called) {
    Scripts scripts;
    Stage s;
    s.scheduleScriptFunc(0, 0, false);
    CHECK_EQ(frame(s), "");
    CHECK_EQ(frame(s), "");
}
