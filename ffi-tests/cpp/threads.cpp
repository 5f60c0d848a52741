// The wrapper across threads.
#include "support.hpp"

#include <atomic>
#include <thread>
#include <vector>

namespace {

// A scheduler whose calls give up after a millisecond, and a callback that outlasts three of them.
struct Impatient {
    std::atomic<int> refusals{0};
    std::atomic<bool> inside{false};

    Scheduler make() {
        ccsched_options options{};
        options.wait_ms = 1;
        options.user = this;
        options.log = [](void *self, uint32_t, const char *) {
            ++static_cast<Impatient *>(self)->refusals;
        };
        return Scheduler(options);
    }
    void linger() {
        inside = true;
        while (refusals < 3) std::this_thread::yield();
        inside = false;
    }
    std::thread start_ticking(const SchedulerRef &scheduler) const {
        std::thread ticker([scheduler] { CHECK_OK(scheduler.tick(Seconds(1))); });
        while (!inside) std::this_thread::yield();
        return ticker;
    }
};

} // namespace

TEST(a_scoped_handle_outwaits_its_own_callback) {
    Impatient host;
    const Scheduler scheduler = host.make();
    // In its last call, a one-shot's handle is stale already.
    ScopedHandle scoped = scheduler.after(Seconds(1), [&] {
        host.inside = true;
        std::this_thread::sleep_for(std::chrono::milliseconds(30));
        host.inside = false;
    });
    std::atomic<bool> has_ticked{false};
    std::thread ticker([&] { has_ticked = scheduler.tick(Seconds(1)) == CCSCHED_OK; });
    while (!host.inside && !has_ticked) std::this_thread::yield();
    scoped = ScopedHandle();
    CHECK(!host.inside && host.refusals == 0);
    ticker.join();
}

TEST(a_callback_may_join_a_worker_that_frees_other_scoped_handles) {
    Tally timer, post;
    const Scheduler scheduler;
    int target = 0;
    std::vector<ScopedHandle> scoped;
    scoped.emplace_back(scheduler.every(&target, Seconds(1), timer.callback()));
    scoped.emplace_back(scheduler.post(post.callback()));
    scheduler.schedule_update(&target, [&] {
        std::thread([&] {
            CHECK(scoped[0]->active());
            scoped.clear();
        }).join();
        CHECK_EQ(timer.deaths + post.deaths, 0);
    });
    CHECK_OK(scheduler.tick(Seconds(1)));
    CHECK(timer.calls + post.calls == 0 && timer.deaths == 1 && post.deaths == 1);
}

TEST(the_owner_outwaits_a_busy_scheduler) {
    Tally tally;
    Impatient host;
    std::thread ticker;
    {
        const Scheduler scheduler = host.make();
        scheduler.schedule_update(&host, &Impatient::linger);
        scheduler.schedule_timer(nullptr, tally.callback(), Seconds(9));
        ticker = host.start_ticking(scheduler);
    }
    CHECK(!host.inside && tally.deaths == 1);
    ticker.join();
}

TEST(workers_may_post_while_the_scheduler_dies) {
    const auto token = std::make_shared<int>(0);
    std::vector<std::thread> workers(3);
    {
        const Scheduler scheduler;
        const SchedulerRef ref = scheduler;
        for (auto &worker : workers) {
            worker = std::thread([ref, token] {
                ccsched_status status = CCSCHED_OK;
                while ((status = ref.post([token] { ++*token; }).status()) == CCSCHED_OK) {
                    std::this_thread::sleep_for(std::chrono::microseconds(100));
                }
                CHECK_EQ(status, CCSCHED_DESTROYED);
            });
        }
        while (*token < 100) {
            CHECK_OK(scheduler.tick(Seconds(0)));
            std::this_thread::yield();
        }
    }
    for (auto &worker : workers) worker.join();
    CHECK_EQ(token.use_count(), 1);
}
