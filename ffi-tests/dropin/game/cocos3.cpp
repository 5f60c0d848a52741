// What only 3.x has: lambdas with keys, scheduleUpdate<T>, the Timer classes and the old names.

#include "support.h"

#include <memory>

using namespace GAME;

namespace {

// A callback whose capture notes its death, once the last copy is gone.
cocos2d::ccSchedulerFunc lambda(const char *name) {
    const auto capture = std::make_shared<Actor>(name);
    return [capture](float dt) { capture->walk(dt); };
}

class Plain {
    friend class cocos2d::Scheduler;
    bool update(double dt) {
        note("plain", static_cast<float>(dt));
        return true;
    }
};

struct OpenStage : Stage {
    using Stage::schedulePerFrame;
};

struct Metronome : cocos2d::Timer {
    void trigger(float dt) override { note("beat", dt); }
    void cancel() override { note("cancel"); }
};

std::string step(cocos2d::Timer &timer, float dt) {
    timer.update(dt);
    return events();
}

} // namespace

TEST(the_priorities_are_the_engines) {
    CHECK_EQ(Scheduler::PRIORITY_SYSTEM, INT_MIN);
    CHECK_EQ(Scheduler::PRIORITY_NON_SYSTEM_MIN, INT_MIN + 1);
}

TEST(no_target_is_held) {
    Actor a("a");
    Stage s;
    s.schedule(walk, &a, 1, false);
    s.scheduleUpdate(&a, 0, false);
    CHECK_EQ(a.getReferenceCount(), 1);
}

TEST(a_capture_dies_once_however_its_timer_ends) {
    int target = 0;
    Scheduler *s = new Stage;
    s->schedule(lambda("once"), &target, 0, 0, 0, false, "once");
    s->schedule(lambda("removed"), &target, 9, false, "removed");
    s->schedule(lambda("left"), &target, 9, false, "left");
    s->schedule(lambda("ignored"), &target, 9, false, "left");
    CHECK_EQ(frame(*s), "~ignored");
    CHECK_EQ(frame(*s), "once.walk(1) ~once");
    s->unschedule("removed", &target);
    CHECK_EQ(events(), "~removed");
    s->schedule(lambda("refused"), nullptr, 9, false, "refused");
    CHECK_EQ(events(), "~refused");
    CHECK(contains(standin::take_log(), "ccsched error: "));
    s->release();
    CHECK_EQ(events(), "~left");
}

TEST(clearing_a_target_destroys_its_captures_newest_first) {
    Stage s;
    s.schedule(lambda("older"), &s, 1, false, "older");
    s.schedule(lambda("newer"), &s, 1, false, "newer");
    s.unscheduleAllForTarget(&s);
    CHECK_EQ(events(), "~newer ~older");
}

TEST(a_capture_outlives_the_call_that_unschedules_it) {
    Stage s;
    auto capture = std::make_shared<Actor>("capture");
    s.schedule(
        [capture, &s](float dt) {
            s.unscheduleAll();
            capture->walk(dt);
        },
        &s, 0, false, "key");
    capture.reset();
    frame(s);
    CHECK_EQ(frame(s), "capture.walk(1) ~capture");
}

TEST(a_key_is_any_bytes) {
    const std::string keys[] = {"", std::string(1, '\0'), "a", std::string("a\0b", 3), "%n\xff"};
    Stage s;
    for (const std::string &key : keys) {
        CHECK(!s.isScheduled(key, &s));
        s.schedule([](float) {}, &s, 1, false, key);
    }
    for (const std::string &key : keys) {
        CHECK(s.isScheduled(key, &s));
        s.unschedule(key, &s);
        CHECK(!s.isScheduled(key, &s));
    }
}

TEST(an_empty_callback_is_a_timer_that_does_nothing) {
    Stage s;
    s.schedule(cocos2d::ccSchedulerFunc(), &s, 0, 0, 0, false, "key");
    frame(s);
    CHECK(s.isScheduled("key", &s));
    frame(s);
    CHECK(!s.isScheduled("key", &s));
}

TEST(any_class_with_an_update_can_be_scheduled) {
    Plain plain;
    Stage s;
    s.scheduleUpdate(&plain, 0, false);
    CHECK_EQ(frame(s), "plain(1)");
}

TEST(a_subclass_may_schedule_a_lambda_as_an_update) {
    OpenStage s;
    s.schedulePerFrame(lambda("first"), &s, 0, false);
    s.schedulePerFrame(lambda("ignored"), &s, 0, false);
    CHECK_EQ(frame(s), "~ignored first.walk(1)");
    s.schedulePerFrame(lambda("second"), &s, 1, false);
    CHECK_EQ(frame(s), "~first second.walk(1)");
    s.unscheduleUpdate(&s);
    CHECK_EQ(events(), "~second");
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
TEST(the_deprecated_names_work) {
    Actor a("a");
    Stage s;
    s.scheduleSelector(walk, &a, 1, false);
    s.scheduleSelector(shoot, &a, 5, 0, 1, false);
    s.scheduleUpdateForTarget(&a, 0, false);
    CHECK_EQ(frame(s), "a.update(1)");
    CHECK_EQ(frame(s), "a.update(1) a.walk(1) a.shoot(1)");
    CHECK(s.isScheduledForTarget(&a, walk) && !s.isScheduledForTarget(&a, shoot));
    s.unscheduleSelector(walk, &a);
    s.unscheduleUpdateForTarget(&a);
    CHECK_EQ(frame(s), "");
}
#pragma GCC diagnostic pop

TEST(a_timer_runs_on_its_own) {
    Metronome timer;
    events();
    timer.setupTimerWithInterval(1, 3, 2);
    CHECK_EQ(step(timer, 9), "");
    CHECK_EQ(step(timer, 1.5F), "");
    CHECK_EQ(step(timer, 2.5F), "beat(2) beat(1) beat(1)");
    CHECK(!timer.isExhausted());
    CHECK_EQ(step(timer, 5), "beat(1) cancel");
    CHECK(timer.isExhausted());

    timer.setupTimerWithInterval(0, forever, 0);
    CHECK_EQ(step(timer, 1), "");
    CHECK_EQ(step(timer, 0.25F), "beat(0.25)");
    timer.setAborted();
    CHECK(timer.isAborted());
    CHECK_EQ(step(timer, 1), "");
}

TEST(a_timer_that_cannot_catch_up_stops) {
    long calls = 0;
    cocos2d::TimerTargetCallback timer;
    timer.initWithCallback(
        nullptr, [&calls](float) { ++calls; }, &calls, "key", 1e-20F, forever, 0);
    timer.update(1);
    timer.update(1);
    CHECK_EQ(calls, 1000000);
    CHECK(contains(standin::take_log(), "ccsched warning: "));
    timer.update(0);
    CHECK_EQ(calls, 1000000);
}

TEST(a_spent_timer_ends_its_namesake_on_its_scheduler) {
    Actor a("a");
    Stage s;
    s.schedule(walk, &a, 1, false);
    s.schedule([](float) {}, &a, 1, false, "key");

    cocos2d::TimerTargetSelector by_selector;
    CHECK(by_selector.initWithSelector(&s, walk, &a, 1, 0, 0));
    CHECK(by_selector.getSelector() == walk);
    step(by_selector, 1);
    CHECK_EQ(step(by_selector, 1), "a.walk(1)");
    CHECK(!s.isScheduled(walk, &a) && s.isScheduled("key", &a));

    cocos2d::TimerTargetCallback by_key;
    CHECK(by_key.initWithCallback(&s, lambda("b"), &a, "key", 1, 0, 2));
    CHECK(by_key.getCallback() && by_key.getKey() == "key");
    step(by_key, 1);
    CHECK_EQ(step(by_key, 3), "b.walk(2)");
    CHECK(!s.isScheduled("key", &a));
}

TEST(a_script_timer_runs_on_its_own) {
    Scripts scripts;
    events();
    cocos2d::TimerScriptHandler timer;
    CHECK(timer.initWithScriptHandler(4, 1));
    CHECK_EQ(timer.getScriptHandler(), 4);
    CHECK_EQ(step(timer, 1), "");
    CHECK_EQ(step(timer, 2), "h4(1)");
    CHECK_EQ(step(timer, 0), "h4(1)");
}
