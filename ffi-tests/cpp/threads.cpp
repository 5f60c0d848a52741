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

TEST(a_scoped_handle_outwaits_a_busy_scheduler) {
    Impatient host;
    const Scheduler scheduler = host.make();
    ScopedHandle scoped = scheduler.schedule_update(&host, &Impatient::linger);
    const Handle copy = *scoped;
    std::thread ticker = host.start_ticking(scheduler);
    CHECK_EQ(copy.cancel(), CCSCHED_BUSY);
    scoped = ScopedHandle();
    CHECK(!host.inside);
    ticker.join();
    CHECK_EQ(copy.cancel(), CCSCHED_NOT_FOUND);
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
