// What the host's own threads see of the library, on Linux.
#include "rig.hpp"

#include <chrono>
#include <pthread.h>
#include <sys/resource.h>
#include <thread>

namespace {

long sleeps_of_this_thread() {
    rusage usage = {};
    CHECK(getrusage(RUSAGE_THREAD, &usage) == 0);
    return usage.ru_nvcsw;
}

void pause_briefly() { std::this_thread::sleep_for(std::chrono::milliseconds(50)); }

void long_wait(ccsched_options &options) { options.wait_ms = 600000; }

struct Waiter {
    ccsched_t *scheduler;
    std::atomic<bool> has_begun;
    ccsched_status status;

    static void *run(void *self) {
        Waiter &waiter = *static_cast<Waiter *>(self);
        waiter.has_begun = true;
        waiter.status = ccsched_clear_target(waiter.scheduler, self);
        pthread_testcancel();
        return nullptr;
    }
};

struct NestedTicks {
    ccsched_t *scheduler;
    const char *outermost;
    size_t stack;

    static void post(void *self) {
        NestedTicks &ticks = *static_cast<NestedTicks *>(self);
        const char *here = static_cast<const char *>(__builtin_frame_address(0));
        ticks.stack = static_cast<size_t>(ticks.outermost - here);
        CHECK_OK(ccsched_post(ticks.scheduler, post, self));
        if (ccsched_tick(ticks.scheduler, 0) != CCSCHED_OK) ccsched_drop_posts(ticks.scheduler);
    }
};

} // namespace

TEST(a_thread_that_waits_its_turn_sleeps_until_it_is_woken) {
    Rig rig(native, long_wait);
    std::thread worker;
    std::atomic<bool> has_begun{false};
    long sleeps = -1;
    rig.update(rig.node(), "slow").on_call = [&] {
        worker = std::thread([&] {
            const long before = sleeps_of_this_thread();
            has_begun = true;
            CHECK_OK(ccsched_clear_target(rig, &worker));
            sleeps = sleeps_of_this_thread() - before;
        });
        while (!has_begun) std::this_thread::yield();
        pause_briefly();
    };
    rig.tick();
    worker.join();
    CHECK(sleeps >= 0 && sleeps < 20);
}

TEST(a_waiter_that_is_cancelled_finishes_its_call_first) {
    Rig rig(native, long_wait);
    Waiter waiter = {rig, {false}, -1};
    pthread_t thread = {};
    rig.update(rig.node(), "slow").on_call = once([&] {
        CHECK(pthread_create(&thread, nullptr, Waiter::run, &waiter) == 0);
        while (!waiter.has_begun) std::this_thread::yield();
        pause_briefly();
        CHECK(pthread_cancel(thread) == 0);
        pause_briefly();
    });
    rig.tick();
    CHECK(pthread_join(thread, nullptr) == 0);
    CHECK_OK(waiter.status);
    CHECK_EQ(rig.tick(), "slow");
}

TEST_PROFILES(the_deepest_nest_of_ticks_needs_no_more_stack_than_is_stated) {
    Rig rig(profile);
    NestedTicks ticks = {rig, static_cast<const char *>(__builtin_frame_address(0)), 0};
    CHECK_OK(ccsched_post(rig, NestedTicks::post, &ticks));
    rig.tick();
    CHECK(rig.logged(CCSCHED_LOG_ERROR, "CCSCHED_MAX_TICK_DEPTH"));
    CHECK(ticks.stack < 64 * size_t{1024});
}
