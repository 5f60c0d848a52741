// Worker threads, in 2.2 and 3.x alike. A refused call would be logged, which Stage checks.

#include "support.h"

#ifdef CHECK_LACKS_threads
TEST(workers_may_use_the_scheduler) {
    puts("LEFT OUT workers_may_use_the_scheduler: it needs threads");
}
#else

#include <algorithm>
#include <atomic>
#include <chrono>
#include <functional>
#include <thread>
#include <vector>

using namespace GAME;

namespace {

// Its update runs a job, once.
struct Foreman : Node {
    void update(float) {
        if (job) job();
        job = nullptr;
    }
    void join_worker(const std::function<void()> &work) {
        job = [work] {
            std::thread(work).join();
            note("joined");
        };
    }
    std::function<void()> job;
};

} // namespace

TEST(a_workers_lines_wait_for_the_next_tick_and_none_is_lost_in_silence) {
    Stage s;
    std::thread([&s] {
        for (int i = 0; i < 1005; ++i) schedule(s, walk, nullptr, 0);
    }).join();
    CHECK_EQ(standin::take_log(), "");
    frame(s);
    const std::string log = standin::take_log();
    CHECK_EQ(log.find("ccsched error: a timer needs a target"), 0);
    CHECK_EQ(std::count(log.begin(), log.end(), '\n'), 1001);
    CHECK(
        contains(log, "error: 5 more lines came between two ticks and were left out, of which 5"));
}

TEST(workers_may_post_while_the_game_ticks) {
    const long each = check_scaled(2000);
    const std::thread::id game = std::this_thread::get_id();
    long arrived[3] = {};
    Stage s;
    std::vector<std::thread> workers;
    for (long &count : arrived) {
        workers.emplace_back([&s, &count, each, game] {
            for (long i = 0; i < each; ++i) {
                post(s, [&count, i, game] {
                    CHECK(std::this_thread::get_id() == game);
                    CHECK_EQ(count++, i);
                });
            }
        });
    }
    for (int i = 0; i < 1000; ++i) s.update(1);
    for (std::thread &worker : workers) worker.join();
    s.update(1);
    for (const long count : arrived) CHECK_EQ(count, each);
}

// The engine's HTTP client does this.
TEST(a_worker_may_resume_a_target_while_a_callback_waits_for_it) {
    Actor client("client");
    Stage s;
    schedule_update(s, &client, 0, true);
    post(s, [&] { std::thread([&] { s.resumeTarget(&client); }).join(); });
    CHECK_EQ(frame(s), "");
    CHECK_EQ(frame(s), "client.update(1)");
}

TEST(a_callback_may_join_a_worker_that_frees_a_node) {
    Foreman foreman;
    Stage s;
    Actor *doomed = new Actor("doomed");
    schedule_update(s, &foreman, 0, false);
    schedule_update(s, doomed, 1, false);
    schedule(s, walk, doomed, 0);
    frame(s);
    foreman.join_worker([&] {
        clear(s, doomed);
        doomed->release();
        // A node's destructor makes this call even if it never scheduled anything.
        Node idle;
        clear(s, &idle);
    });
    // In 2.x the scheduler holds the node, and lets go of it on the thread that ticks.
    CHECK_EQ(frame(s), COCOS == 2 ? "joined ~doomed" : "~doomed joined");
    CHECK_EQ(frame(s), "");
}

TEST(a_callback_may_join_a_loader_that_schedules_and_asks) {
    Foreman foreman;
    Actor loaded("loaded");
    Stage s;
    schedule_update(s, &foreman, 0, false);
    foreman.join_worker([&] {
        schedule_update(s, &loaded, 1, true);
        schedule(s, walk, &loaded, 0, forever, 0, true);
        CHECK(s.isTargetPaused(&loaded));
        s.setTimeScale(2);
    });
    CHECK_EQ(frame(s), "joined");
    s.resumeTarget(&loaded);
    frame(s);
    CHECK_EQ(frame(s), "loaded.update(2) loaded.walk(2)");
}

TEST(no_kind_of_removal_from_a_joined_worker_is_lost) {
    Scripts scripts;
    Foreman foreman;
    Actor a("a"), b("b");
    Stage s;
    schedule_update(s, &foreman, 0, false);
    schedule_update(s, &a, 1, false);
    schedule_update(s, &b, 2, false);
    schedule(s, walk, &a, 0);
    schedule(s, shoot, &a, 0);
    const unsigned int script = s.scheduleScriptFunc(1, 0, false);
    frame(s);
    foreman.join_worker([&] {
        unschedule_update(s, &a);
        unschedule(s, walk, &a);
        s.unscheduleScriptEntry(script);
    });
    CHECK_EQ(frame(s), "joined b.update(1) a.shoot(1) ~h1");
    foreman.join_worker([&] { clear_from(s, 1); });
    CHECK_EQ(frame(s), "joined");
    CHECK_EQ(frame(s), "");
}

TEST(a_worker_that_clears_the_running_target_waits_for_its_call_to_end) {
    Foreman foreman;
    Stage s;
    std::atomic<bool> clearing(false), call_ended(false);
    std::thread worker;
    foreman.job = [&] {
        worker = std::thread([&] {
            clearing = true;
            clear(s, &foreman);
            CHECK(call_ended);
        });
        while (!clearing) std::this_thread::yield();
        // This only gives a clear that does not wait the time to show itself.
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        call_ended = true;
    };
    schedule_update(s, &foreman, 0, false);
    frame(s);
    worker.join();
    foreman.job = [] { note("still scheduled"); };
    CHECK_EQ(frame(s), "");
}

// All schedulers share the pool that holds the contexts of virtual methods.
TEST(threads_may_schedule_on_schedulers_of_their_own) {
    struct Counter : Node {
        void update(float) override { ++calls; }
        long calls = 0;
    };
    const long rounds = check_scaled(2000);
    const auto play = [rounds] {
        Counter counter;
        Scheduler s;
        for (long round = 0; round < rounds; ++round) {
            schedule(s, selector(&Counter::update), &counter, 0, 0, 0, false);
            s.update(1);
            s.update(1);
        }
        CHECK_EQ(counter.calls, rounds);
    };
    std::thread other(play);
    play();
    other.join();
}

#endif
