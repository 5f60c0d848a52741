// Calls from other threads against a running tick.
#include "operations.hpp"

#include <chrono>
#include <thread>

namespace {

void short_wait(ccsched_options &options) { options.wait_ms = 1; }

// Ticks on a thread of its own for as long as it lives.
class Ticker {
public:
    explicit Ticker(ccsched_t *scheduler)
        : thread_([this, scheduler] {
              for (; !stop_.load(std::memory_order_relaxed); std::this_thread::yield()) {
                  CHECK_OK(ccsched_tick(scheduler, 0.25));
              }
          }) {}

    ~Ticker() {
        stop_.store(true, std::memory_order_relaxed);
        thread_.join();
    }

private:
    std::atomic<bool> stop_{false};
    std::thread thread_;
};

struct Watched {
    std::atomic<bool> entered{false};
    // Plain, so that ThreadSanitizer sees whether unscheduling orders their use.
    bool inside = false;
    bool dead = false;

    static void call(void *self, float) {
        Watched &watched = *static_cast<Watched *>(self);
        CHECK(!watched.dead);
        watched.inside = true;
        watched.entered.store(true, std::memory_order_relaxed);
        std::this_thread::yield();
        watched.inside = false;
    }
};

void meddle(ccsched_t *s, std::vector<Node> &nodes, uint32_t seed, long steps) {
    for (uint32_t random = seed; steps > 0; --steps) {
        random = random * 1664525U + 1013904223U;
        Node *node = &nodes[(random >> 8) % nodes.size()];
        const auto priority = int32_t(random >> 16 & 3) - 1;
        switch (random >> 28) {
        case 0: CHECK_OK(ccsched_clear_target(s, node)); break;
        case 1: CHECK_OK(ccsched_unschedule_update(s, node)); break;
        case 2: CHECK_OK(ccsched_unschedule_timer(s, node, do_nothing)); break;
        case 3:
        case 4: CHECK_OK(ccsched_pause_target(s, node)); break;
        case 5:
        case 6:
        case 7: CHECK_OK(ccsched_resume_target(s, node)); break;
        case 8:
            CHECK_OK(steps % 16 != 0 ? ccsched_pause_from(s, 2, nullptr, 0, nullptr)
                                     : ccsched_clear_from(s, priority));
            break;
        case 9:
        case 10:
        case 11: CHECK_OK(ccsched_schedule_update(s, node, do_nothing, priority)); break;
        default: CHECK_OK(ccsched_schedule_timer(s, node, do_nothing, 0.5, random >> 20 & 7, 0));
        }
    }
}

} // namespace

TEST_PROFILES(a_callback_that_waits_for_another_threads_call_cannot_hang) {
    for_each_operation([&](const Operation &op) {
        Stage stage(profile, 0, short_wait), twin(profile);
        const bool waits = !op.is(Operation::NeverWaits);
        stage.its_update->on_call = once([&] {
            on_another_thread([&] {
                CHECK_EQ(op.call(stage, stage), waits ? CCSCHED_BUSY : op.usual_status(profile));
            });
        });
        // What never waits is never lost, and acts as if the callback had made the call.
        if (!waits) twin.its_update->on_call = once([&] { op.call(twin, twin); });
        CHECK_EQ(stage.tick(), twin.tick());
        CHECK(!waits || stage.logged(CCSCHED_LOG_ERROR, "ccsched_"));
        CHECK_EQ(stage.future(), twin.future());
    });
}

TEST_PROFILES(a_tick_or_a_destroy_is_refused_too_but_only_after_the_stated_time) {
    Rig rig(profile, [](ccsched_options &options) { options.wait_ms = 30; });
    rig.update(rig.node(), "u").on_call = once([&] {
        on_another_thread([&] {
            const auto start = std::chrono::steady_clock::now();
            CHECK_EQ(ccsched_tick(rig, 1), CCSCHED_BUSY);
            CHECK_EQ(ccsched_destroy(rig), CCSCHED_BUSY);
            CHECK(std::chrono::steady_clock::now() - start >= std::chrono::milliseconds(50));
        });
    });
    CHECK_EQ(rig.tick(), "u");
    CHECK_EQ(rig.tick(), "u");
}

TEST(a_rare_caller_and_a_busy_one_are_never_inside_together) {
    for (const uint32_t flags : {0U, uint32_t{CCSCHED_OPTION_NO_PROCESS_BARRIER}}) {
        Rig rig(cocos3, [=](ccsched_options &options) { options.flags = flags; });
        long calls = 0, own_ticks = 0;
        CHECK_OK(ccsched_schedule_update(rig, &calls, count_call, 0));
        const long rare_ticks = check_scaled(1000);
        std::atomic<long> allowed{0}, done{0};
        std::thread rare([&] {
            for (; done < rare_ticks; ++done) {
                while (done == allowed) std::this_thread::yield();
                CHECK_OK(ccsched_tick(rig, 1));
            }
        });
        while (done < rare_ticks) {
            for (int i = 0; i < 1100; ++i, ++own_ticks) CHECK_OK(ccsched_tick(rig, 1));
            ++allowed;
            for (int i = 0; i < 100; ++i, ++own_ticks) CHECK_OK(ccsched_tick(rig, 1));
            while (done < allowed) std::this_thread::yield();
        }
        rare.join();
        CHECK_EQ(calls, own_ticks + rare_ticks);
    }
}

TEST_PROFILES(a_pause_from_another_thread_applies_before_the_next_callback) {
    Rig rig(profile, short_wait);
    Node *next = rig.node();
    Probe &first = rig.update(rig.node(), "first");
    rig.update(next, "next");
    first.on_call = [&] { on_another_thread([&] { CHECK_OK(ccsched_pause_target(rig, next)); }); };
    CHECK_EQ(rig.tick(), "first");
    first.on_call = [&] { on_another_thread([&] { CHECK_OK(ccsched_resume_target(rig, next)); }); };
    CHECK_EQ(rig.tick(), "first next");
}

TEST_PROFILES(thousands_of_pauses_and_resumes_take_effect_in_order_and_need_no_memory) {
    Rig rig(profile, short_wait);
    std::vector<Node *> nodes(1000);
    rig.update(rig.node(), "first").on_call = once([&] {
        rig.heap.budget = 0;
        on_another_thread([&] {
            for (Node *node : nodes) CHECK_OK(ccsched_pause_target(rig, node));
            for (Node *node : nodes) CHECK_OK(ccsched_resume_target(rig, node));
            for (size_t i = 1; i < nodes.size(); ++i) CHECK_OK(ccsched_pause_target(rig, nodes[i]));
        });
    });
    for (Node *&node : nodes) rig.update(node = rig.node(), "crowd");
    CHECK_EQ(rig.tick(), "first crowd");
}

TEST_PROFILES(another_thread_is_not_in_the_running_call) {
    Rig rig(profile, short_wait);
    rig.update(rig.node(), "u").on_call = [&] {
        on_another_thread([&] {
            auto info = sized<ccsched_call_info>();
            CHECK_EQ(ccsched_get_current_call(rig, &info), CCSCHED_NOT_FOUND);
        });
        CHECK(rig.current_call().target);
    };
    rig.post("p").on_call = [&] {
        on_another_thread([&] { CHECK_EQ(ccsched_tick(rig, 1), CCSCHED_BUSY); });
    };
    CHECK_EQ(rig.tick(), "u p");
}

TEST_PROFILES(a_deadline_that_is_asked_for_during_a_tick_is_followed_by_a_wake) {
    Rig rig(profile);
    rig.update(rig.node(), "u").on_call = once([&] { on_another_thread([&] { rig.deadline(); }); });
    rig.post("p").on_call = [&] {
        rig.wakes = 0;
        CHECK_OK(ccsched_tick(rig, 1));
    };
    rig.tick();
    CHECK_EQ(rig.wakes.load(), 1);
}

TEST(a_thread_that_ticks_without_a_break_lets_a_waiter_in) {
    Rig rig(native, [](ccsched_options &options) { options.wait_ms = 600000; });
    rig.update(rig.node(), "slow").on_call = [] {
        std::this_thread::sleep_for(std::chrono::microseconds(300));
    };
    std::atomic<bool> is_done{false};
    std::thread worker([&] {
        for (int i = 0; i < 20; ++i) CHECK_OK(ccsched_clear_target(rig, &is_done));
        is_done = true;
    });
    while (!is_done) rig.tick();
    worker.join();
}

TEST_PROFILES(once_unscheduled_a_callback_is_not_running_and_never_will) {
    const long rounds = check_scaled(300);
    std::deque<Watched> objects(rounds);
    Rig rig(profile, Rig::no_holds);
    const Ticker ticker(rig);
    for (long i = 0; i < rounds; ++i) {
        Watched &object = objects[i];
        CHECK_OK(i % 2 == 0
                     ? ccsched_schedule_update(rig, &object, Watched::call, 0)
                     : ccsched_schedule_timer(rig, &object, Watched::call, 0, CCSCHED_FOREVER, 0));
        while (!object.entered.load(std::memory_order_relaxed)) std::this_thread::yield();
        CHECK_OK(i % 3 == 0   ? ccsched_clear_target(rig, &object)
                 : i % 2 == 0 ? ccsched_unschedule_update(rig, &object)
                              : ccsched_unschedule_timer(rig, &object, Watched::call));
        CHECK(!object.inside);
        object.dead = true;
    }
}

TEST_PROFILES(threads_that_schedule_clear_pause_and_tick_corrupt_nothing) {
    const long steps = check_scaled(5000);
    std::vector<Node> nodes(100);
    Rig rig(profile);
    {
        const Ticker one(rig), another(rig);
        std::thread threads[4];
        uint32_t seed = 0;
        for (std::thread &thread : threads) {
            thread =
                std::thread(meddle, static_cast<ccsched_t *>(rig), std::ref(nodes), ++seed, steps);
        }
        for (std::thread &thread : threads) thread.join();
    }
    CHECK_OK(ccsched_clear_from(rig, INT32_MIN));
    for (const Node &node : nodes) CHECK_EQ(node.holds, 0);
    rig.update(rig.node(), "u");
    CHECK_EQ(rig.tick(), "u");
    CHECK(!rig.logged(CCSCHED_LOG_ERROR, ""));
}

TEST_PROFILES(the_ticking_thread_may_be_replaced) {
    Stage stage(profile), twin(profile);
    // Each waits for the next, so that no two have one id and they outnumber the library's seats.
    std::function<void(int)> take_over = [&](int threads) {
        CHECK_EQ(stage.tick(), twin.tick());
        if (threads > 0) on_another_thread([&] { take_over(threads - 1); });
        CHECK_EQ(stage.tick(), twin.tick());
    };
    take_over(39);
    CHECK_EQ(stage.its_update->calls, 81);
    on_another_thread([&] { CHECK_OK(ccsched_destroy(stage)); });
}

TEST_PROFILES(a_destroy_from_another_thread_waits_for_the_tick) {
    Rig rig(profile);
    std::thread destroyer;
    rig.update(rig.node(), "first").on_call = [&] {
        destroyer = std::thread([&] { CHECK_OK(ccsched_destroy(rig)); });
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    };
    rig.update(rig.node(), "second");
    CHECK_EQ(rig.tick(), "first second");
    destroyer.join();
    CHECK_EQ(rig.ends.load(), 1);
}
