// The Timer classes of 3.x, which a game may tick by itself.

#include "support.h"

using namespace GAME;

namespace {

struct Metronome : cocos2d::Timer {
#if STANDIN_VERSION >= 308
    void trigger(float dt) override { note("beat", dt); }
#else
    void trigger() override { note("beat", _elapsed); }
#endif
    void cancel() override { note("cancel"); }
};

std::string step(cocos2d::Timer &timer, float dt) {
    timer.update(dt);
    return events();
}

} // namespace

#if STANDIN_VERSION >= 308
TEST(a_timer_runs_on_its_own_and_catches_up) {
    Metronome timer;
    events();
    timer.setupTimerWithInterval(1, 3, 2);
    CHECK_EQ(step(timer, 9), "");
    CHECK_EQ(step(timer, 1.5F), "");
    CHECK_EQ(step(timer, 2.5F), "beat(2) beat(1) beat(1)");
    CHECK_EQ(step(timer, 5), "beat(1) cancel");

    timer.setupTimerWithInterval(0, forever, 0);
    CHECK_EQ(step(timer, 1), "");
    CHECK_EQ(step(timer, 0.25F), "beat(0.25)");
}

TEST(a_timer_that_cannot_catch_up_stops) {
    const Stage stage;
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
#else
TEST(a_timer_runs_on_its_own_and_drops_the_remainder) {
    Metronome timer;
    events();
    timer.setupTimerWithInterval(1, 2, 2);
    CHECK_EQ(step(timer, 9), "");
    CHECK_EQ(step(timer, 1.5F), "");
    CHECK_EQ(step(timer, 2.5F), "beat(4)");
    CHECK_EQ(step(timer, 0.5F), "beat(2.5)");
    CHECK_EQ(step(timer, 0.5F), "");
    CHECK_EQ(step(timer, 5), "beat(5.5) cancel");
}
#endif

#if STANDIN_VERSION >= 315
TEST(an_aborted_timer_is_silent) {
    Metronome timer;
    timer.setupTimerWithInterval(0, forever, 0);
    step(timer, 1);
    timer.setAborted();
    CHECK(timer.isAborted());
    CHECK_EQ(step(timer, 1), "");
}
#endif

#if STANDIN_VERSION >= 316
TEST(a_timer_is_exhausted_in_its_last_call) {
    std::string answers;
    cocos2d::TimerTargetCallback timer;
    const auto ask = [&](float) { answers += timer.isExhausted() ? 'y' : 'n'; };
    timer.initWithCallback(nullptr, ask, &timer, "key", 1, 1, 0);
    timer.update(1);
    timer.update(5);
    CHECK_EQ(answers, "ny");
}
#else
TEST(a_timers_interval_can_be_changed) {
    Metronome timer;
    timer.setupTimerWithInterval(1, forever, 0);
    step(timer, 1);
    timer.setInterval(2);
    CHECK_EQ(timer.getInterval(), 2);
    CHECK_EQ(step(timer, 1), "");
    CHECK_EQ(step(timer, 1), "beat(2)");
}
#endif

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
    CHECK(by_key.initWithCallback(
        &s, [&a](float dt) { a.shoot(dt); }, &a, "key", 1, 0, 2));
    CHECK(by_key.getCallback() && by_key.getKey() == "key");
    step(by_key, 1);
    CHECK_EQ(step(by_key, 2), "a.shoot(2)");
    CHECK(!s.isScheduled("key", &a));
}

TEST(a_script_timer_runs_on_its_own) {
    Scripts scripts;
    events();
    cocos2d::TimerScriptHandler timer;
    CHECK(timer.initWithScriptHandler(4, 1));
    CHECK_EQ(timer.getScriptHandler(), 4);
    CHECK_EQ(step(timer, 1), "");
    CHECK_EQ(step(timer, 1), "h4(1)");
}
