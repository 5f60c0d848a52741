// What only 2.x has: held targets, CCTimer, and the differences between its releases.

#include "support.h"

using namespace GAME;
using cocos2d::CCTimer;

namespace {

// Leaves the scheduler as its only owner.
Actor *orphan(Scheduler &s, Actor *actor, bool timer, bool update, int priority = 0) {
    if (timer) schedule(s, walk, actor, 100);
    if (update) schedule_update(s, actor, priority, false);
    actor->release();
    return actor;
}

struct Leaver : Actor {
    explicit Leaver(Scheduler &scheduler) : Actor("leaver"), s(scheduler) {}
    void update(float) { leave(0); }
    void leave(float) {
        clear(s, this);
        note("left");
    }
    Scheduler &s;
};

struct Parent : Actor {
    Parent(Scheduler &scheduler, Actor *actor) : Actor("parent"), s(scheduler), child(actor) {}
    ~Parent() { clear(s, child); }
    Scheduler &s;
    Actor *child;
};

struct JavaScript : Scripts {
    cocos2d::ccScriptType getScriptType() { return cocos2d::kScriptTypeJavascript; }
    void node_updated(cocos2d::CCNode *node, float dt) { note(node == expected ? "js" : "?", dt); }
    Node *expected;
};

// Whether an update that is scheduled again takes the new pause flag.
bool update_again_sets_pause() {
    Actor a("a");
    Stage s;
    schedule_update(s, &a, 0, true);
    schedule_update(s, &a, 0, false);
    CHECK(contains(standin::take_log(), "ccsched warning: "));
    return frame(s) == "a.update(1)";
}

std::string step(CCTimer *timer, float dt) {
    timer->update(dt);
    return events();
}

} // namespace

TEST(the_priorities_are_the_engines) {
    CHECK_EQ(kCCPrioritySystem, INT_MIN);
    CHECK_EQ(kCCPriorityNonSystemMin, INT_MIN + 1);
}

TEST(timers_hold_a_target_once_and_its_update_once_more) {
    Actor a("a");
    Stage s;
    schedule(s, walk, &a, 1);
    schedule(s, shoot, &a, 1);
    CHECK_EQ(a.retainCount(), 2);
    schedule_update(s, &a, 0, false);
    CHECK_EQ(a.retainCount(), 3);
    s.pauseAllTargets();
    CHECK_EQ(a.retainCount(), 4);
    standin::end_frame();
    CHECK_EQ(a.retainCount(), 3);
    clear(s, &a);
    CHECK_EQ(a.retainCount(), 1);
}

TEST(a_target_that_leaves_in_its_timer_dies_before_the_next_target) {
    Actor next("next");
    Stage s;
    Leaver *leaver = new Leaver(s);
    schedule(s, selector(&Leaver::leave), leaver, 0);
    leaver->release();
    schedule(s, walk, &next, 0);
    frame(s);
    CHECK_EQ(frame(s), "left ~leaver next.walk(1)");
}

TEST(a_target_that_leaves_in_its_update_dies_after_the_scripts) {
    Scripts scripts;
    Stage s;
    s.scheduleScriptFunc(1, 0, false);
    frame(s);
    orphan(s, new Leaver(s), false, true);
    CHECK_EQ(frame(s), "left h1(1) ~leaver");
}

TEST(a_dying_target_may_unschedule_another) {
    Stage s;
    Actor *child = orphan(s, new Actor("child"), true, true);
    clear(s, orphan(s, new Parent(s, child), true, true));
    CHECK_EQ(events(), "~child ~parent");
}

TEST(a_dying_scheduler_releases_in_the_engines_order) {
    Scripts scripts;
    Scheduler *s = new Stage;
    s->scheduleScriptFunc(1, 0, false);
    orphan(*s, new Actor("above"), false, true, 1);
    orphan(*s, new Actor("zero"), false, true, 0);
    orphan(*s, new Actor("below"), false, true, -1);
    orphan(*s, new Actor("both"), true, true, 2);
    orphan(*s, new Actor("timer"), true, false);
    standin::end_frame();
    s->release();
    CHECK_EQ(events(), "~both ~timer ~below ~zero ~above ~h1");
}

TEST(a_target_that_dies_with_the_scheduler_may_unschedule_another) {
    Scheduler *s = new Stage;
    Actor *child = orphan(*s, new Actor("child"), false, true);
    orphan(*s, new Parent(*s, child), true, false);
    s->release();
    CHECK_EQ(events(), "~child ~parent");
    CHECK_EQ(standin::take_log(), "");
}

TEST(resuming_a_null_set_is_refused_aloud) {
    Stage s;
    s.resumeTargets(NULL);
    CHECK_EQ(standin::take_log(), "ccsched error: resumeTargets needs a set\n");
}

TEST(only_2_0_4_overlooks_a_paused_update) {
    Actor a("a");
    Stage s;
    schedule_update(s, &a, 0, true);
    CHECK_EQ(s.isTargetPaused(&a), STANDIN_VERSION != 204);
}

TEST(only_2_0_4_calls_javascript_before_updates_of_priority_0) {
    Actor below("below"), zero("zero"), above("above");
    Stage s;
    schedule_update(s, &below, -1, false);
    schedule_update(s, &zero, 0, false);
    schedule_update(s, &above, 1, false);
    const std::string plain = "below.update(1) zero.update(1) above.update(1)";
    const std::string hooked = "below.update(1) js(1) zero.update(1) above.update(1)";
    CHECK_EQ(frame(s), plain);
    {
        Scripts lua;
        CHECK_EQ(frame(s), plain);
    }
    JavaScript javascript;
    javascript.expected = &zero;
    CHECK_EQ(frame(s), STANDIN_VERSION == 204 ? hooked : plain);
}

TEST(an_update_scheduled_again_takes_the_pause_flag_after_2_2_3) {
    CHECK_EQ(update_again_sets_pause(), STANDIN_VERSION == 226);
#if STANDIN_VERSION == 223
    standin::set_version_name("cocos2d-x 2.2.4");
    CHECK(update_again_sets_pause());
    standin::set_version_name("2.2.3");
    CHECK(!update_again_sets_pause());
#endif
}

TEST(a_timer_runs_on_its_own) {
    Actor a("a");
    events();
    CCTimer *timer = CCTimer::timerWithTarget(&a, walk, 2);
    CHECK_EQ(a.retainCount(), 1);
    CHECK_EQ(timer->getInterval(), 2);
#if STANDIN_VERSION == 204
    CHECK(timer->m_pfnSelector == walk && timer->m_fInterval == 2);
#else
    CHECK(timer->getSelector() == walk);
#endif
    CHECK_EQ(step(timer, 9), "");
    CHECK_EQ(step(timer, 1.5F), "");
    CHECK_EQ(step(timer, 1.5F), "a.walk(3)");
    timer->setInterval(1);
    CHECK_EQ(step(timer, 1), "a.walk(1)");

    CHECK(timer->initWithTarget(&a, shoot));
    CCTimer *each_frame = CCTimer::timerWithTarget(&a, walk);
    CHECK_EQ(step(timer, 1) + step(each_frame, 1), "");
    CHECK_EQ(step(timer, 0.25F), "a.shoot(0.25)");
    CHECK_EQ(step(each_frame, 0.5F), "a.walk(0.5)");
    standin::end_frame();
}

TEST(a_spent_timer_ends_its_namesake_on_the_directors_scheduler) {
    Actor a("a");
    events();
    schedule(*cocos2d::CCDirector::sharedDirector()->getScheduler(), walk, &a, 1);
    CCTimer timer;
    timer.initWithTarget(&a, walk, 1, 1, 2);
    CHECK_EQ(step(&timer, 1), "");
    CHECK_EQ(step(&timer, 1), "");
    CHECK_EQ(step(&timer, 1.5F), "a.walk(2.5)");
    CHECK_EQ(a.retainCount(), 2);
    CHECK_EQ(step(&timer, 0.5F), "a.walk(1)");
    CHECK_EQ(a.retainCount(), 1);
}

TEST(a_script_timer_runs_on_its_own) {
    Scripts scripts;
    events();
    CCTimer *timer = CCTimer::timerWithScriptHandler(4, 1);
    CHECK_EQ(timer->getScriptHandler(), 4);
    CHECK_EQ(step(timer, 1), "");
    CHECK_EQ(step(timer, 3), "h4(3)");
    CHECK_EQ(step(timer, 1), "h4(1)");
    standin::end_frame();
}

#if STANDIN_VERSION != 204
static void plain_function() { note("posted"); }

TEST(a_plain_function_can_be_posted_without_cpp11) {
    Stage s;
    s.performFunctionInCocosThread(plain_function);
    CHECK_EQ(frame(s), "posted");
    s.performFunctionInCocosThread(plain_function);
    s.removeAllFunctionsToBePerformedInCocosThread();
    CHECK_EQ(frame(s), "");
}
#endif
