// What only 3.x has: lambdas with keys, scheduleUpdate<T> and the old names.

#include "support.h"

#include <memory>
#include <vector>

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

} // namespace

TEST(the_priorities_are_the_engines) {
    CHECK_EQ(Scheduler::PRIORITY_SYSTEM, INT_MIN);
    CHECK_EQ(Scheduler::PRIORITY_NON_SYSTEM_MIN, INT_MIN + 1);
}

// Games and binding libraries take the addresses of methods, which needs the exact types.
TEST(the_methods_have_the_types_of_their_release) {
#if AXMOL
    using Key = std::string_view;
#else
    using Key = const std::string &;
#endif
#if STANDIN_VERSION >= 316
    using Ask = bool (Scheduler::*)(Key, const void *) const;
    using Post = void (Scheduler::*)(std::function<void()>);
#else
    using Ask = bool (Scheduler::*)(Key, void *);
    using Post = void (Scheduler::*)(const std::function<void()> &);
#endif
    using Schedule =
        void (Scheduler::*)(const cocos2d::ccSchedulerFunc &, void *, float, bool, Key);
#if AXMOL
    const Post post = &Scheduler::runOnAxmolThread;
#else
    const Post post = &Scheduler::performFunctionInCocosThread;
#endif
    const Schedule schedule = &Scheduler::schedule;
    const Ask is_scheduled = &Scheduler::isScheduled;

    Stage s;
    (s.*schedule)([](float) {}, &s, 1, false, "key");
    CHECK((s.*is_scheduled)("key", &s));
    (s.*post)([] { note("posted"); });
    CHECK_EQ(frame(s), "posted");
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

TEST(a_lambdas_target_is_the_pointer_as_given_whatever_its_type) {
    struct Undefined;
    struct Secretive : private Object {
    } secretive;
    struct Second : Plain, Node {
    } second;
    Stage s;
    const auto check = [&s](const void *target) {
        CHECK(s.isScheduled("key", const_cast<void *>(target)));
        s.unscheduleAll();
    };
    s.schedule([](float) {}, reinterpret_cast<Undefined *>(&s), 1, false, "key");
    check(&s);
    s.schedule([](float) {}, &secretive, 1, false, "key");
    check(&secretive);
    s.schedule([](float) {}, &second, 1, 2, 3, false, "key");
    check(&second);
}

TEST(a_selectors_target_is_not_read) {
    struct Counter {
        long calls;
        void count(float) { ++calls; }
    } counter = {1};
    const auto count = &Counter::count;
    cocos2d::SEL_SCHEDULE cast = nullptr;
    memcpy(&cast, &count, sizeof cast);
    Stage s;
    s.schedule(cast, reinterpret_cast<Object *>(&counter), 0, false);
    frame(s);
    frame(s);
    CHECK_EQ(counter.calls, 2);
}

TEST(more_timers_than_the_pool_keeps_can_come_and_go) {
    long sum = 0;
    std::vector<char> targets(5000);
    Stage s;
    for (long round = 1; round <= 2; ++round) {
        long number = 0;
        for (char &target : targets) {
            ++number;
            s.schedule([&sum, number](float) { sum += number; }, &target, 0, 0, 0, false, "once");
        }
        frame(s);
        frame(s);
        CHECK_EQ(sum, round * 5000 * 5001 / 2);
    }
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
    // Before 3.2, not even another priority replaces an update.
    const bool replaced = STANDIN_VERSION >= 302;
    CHECK_EQ(frame(s), replaced ? "~first second.walk(1)" : "~second first.walk(1)");
    s.unscheduleUpdate(&s);
    CHECK_EQ(events(), replaced ? "~second" : "~first");
    // There a debug build of the engine asserts.
    CHECK_EQ(contains(standin::take_log(), "already scheduled"), !replaced);
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#if AXMOL
TEST(the_deprecated_names_of_axmol_work) {
    Stage s;
    s.performFunctionInCocosThread([] { note("dropped"); });
    s.removeAllFunctionsToBePerformedInCocosThread();
    s.performFunctionInCocosThread([] { note("run"); });
    CHECK_EQ(frame(s), "run");
}
#else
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
#endif
#pragma GCC diagnostic pop
