// A host that sleeps without a deadline is woken by what another thread does.
#include "rig.hpp"

#include <cmath>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace {

struct Sleeper {
    ccsched_t *s = nullptr;
    std::mutex mutex;
    std::condition_variable changed;
    bool woken = false;

    explicit Sleeper(uint32_t profile) {
        auto options = sized<ccsched_options>();
        options.profile = profile;
        options.user = this;
        options.wake = [](void *user) {
            auto &self = *static_cast<Sleeper *>(user);
            const std::lock_guard<std::mutex> lock(self.mutex);
            self.woken = true;
            self.changed.notify_one();
        };
        CHECK_OK(ccsched_create(&options, &s));
    }
    ~Sleeper() { CHECK_OK(ccsched_destroy(s)); }

    // Skips ahead to any deadline, and sleeps only when there is none.
    void step() {
        double wait = 0;
        CHECK_OK(ccsched_next_deadline(s, &wait));
        if (!std::isinf(wait)) {
            CHECK_OK(ccsched_tick(s, wait));
            return;
        }
        std::unique_lock<std::mutex> lock(mutex);
        // The limit only turns a lost wake into a failure instead of a hang.
        CHECK(changed.wait_for(lock, std::chrono::minutes(2), [&] { return woken; }));
        woken = false;
    }
};

} // namespace

TEST(no_wake_is_lost) {
    const long rounds = check_scaled(300);
    for (uint32_t profile : all_profiles) {
        Sleeper host(profile);
        long calls = 0;
        for (int round = 0; round < rounds; ++round) {
            const int way = round % 3;
            const auto schedule = [&] {
                CHECK_OK(ccsched_schedule_timer(host.s, &calls, count_call, 0, 0, 1));
            };
            if (way == 2) {
                schedule();
                CHECK_OK(ccsched_pause_target(host.s, &calls));
            }
            std::thread worker([&] {
                if (way == 0) CHECK_OK(ccsched_post(host.s, count_post, &calls));
                if (way == 1) schedule();
                if (way == 2) CHECK_OK(ccsched_resume_target(host.s, &calls));
            });
            while (calls == round) host.step();
            worker.join();
            CHECK_EQ(calls, round + 1);
        }
    }
}
