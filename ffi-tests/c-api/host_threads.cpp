// What the host's own threads see of the library, on Linux.
#include "rig.hpp"

#include <chrono>
#include <csignal>
#include <cstddef>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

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

// Runs `test` in a process of its own, and `meanwhile` in this one.
void in_a_child(const Action &test, const std::function<void(pid_t)> &meanwhile = nullptr) {
    const pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        test();
        _exit(0);
    }
    if (meanwhile) meanwhile(child);
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child);
    CHECK_EQ(status, 0);
}

void forbid_membarrier(uint32_t penalty) {
    sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                           BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_membarrier, 0, 1),
                           BPF_STMT(BPF_RET | BPF_K, penalty),
                           BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    const sock_fprog program = {4, rules};
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
}

void pause_from_a_joined_worker(Rig &rig) {
    Node *next = rig.node();
    rig.update(rig.node(), "joiner").on_call = [&] {
        std::thread([&] { CHECK_OK(ccsched_pause_target(rig, next)); }).join();
    };
    rig.update(next, "next");
    CHECK_EQ(rig.ticks(2, 1), "joiner|joiner|");
}

} // namespace

TEST(a_sandbox_that_is_entered_later_and_refuses_the_barrier_does_no_harm) {
    in_a_child([] {
        Rig rig(native);
        forbid_membarrier(SECCOMP_RET_ERRNO | EPERM);
        pause_from_a_joined_worker(rig);
    });
}

TEST(with_the_option_the_barrier_is_never_asked_for) {
    in_a_child([] {
        forbid_membarrier(SECCOMP_RET_KILL_PROCESS);
        Rig rig(native, [](ccsched_options &options) {
            options.flags = CCSCHED_OPTION_NO_PROCESS_BARRIER;
        });
        pause_from_a_joined_worker(rig);
    });
}

TEST(time_in_which_the_process_is_stopped_does_not_count_against_a_removal) {
    const auto test = [] {
        Rig rig(cocos3, [](ccsched_options &options) {
            options.flags = CCSCHED_OPTION_QUEUE_REMOVALS;
            options.wait_ms = 1000;
        });
        Node *node = rig.node();
        Probe &victim = rig.update(node, "victim");
        std::thread worker;
        victim.on_call = [&] {
            worker = std::thread([&] { CHECK_OK(ccsched_clear_target(rig, node)); });
            while (rig.lives(victim.handle)) std::this_thread::yield();
            CHECK(raise(SIGSTOP) == 0);
            pause_briefly();
        };
        rig.tick();
        worker.join();
        CHECK(rig.log.empty());
    };
    in_a_child(test, [](pid_t child) {
        CHECK(waitpid(child, nullptr, WUNTRACED) == child);
        std::this_thread::sleep_for(std::chrono::milliseconds(1100));
        CHECK(kill(child, SIGCONT) == 0);
    });
}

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
