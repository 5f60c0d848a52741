// What every case is made of: a scheduler, targets that count their calls, and fixed randomness.
#pragma once

#include <ccsched.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <random>
#include <vector>

constexpr double FRAME = 1.0 / 60;

struct Profile {
    const char *name;
    uint32_t id;
};

// Aligned as heap objects are, so that addresses look like a game's.
struct alignas(16) Target {
    uint64_t calls = 0;
};
using Targets = std::vector<Target>;

// Each counts a call on its Target. They differ only in address, so one target can have them all.
extern const std::array<ccsched_callback, 4> CALLBACKS;

// These throw, which ends the run: a figure for work that was not done is worse than none.
[[noreturn]] void refused(ccsched_status status);
void expect_calls(const Target &target, uint64_t least, uint64_t most);

// Expects that many calls on each target, and starts the counts again.
void take_calls(Targets &targets, uint64_t each);

inline void check(ccsched_status status) {
    if (status != CCSCHED_OK) {
        refused(status);
    }
}

class Scheduler {
public:
    explicit Scheduler(Profile profile, ccsched_options options = {});

    ccsched_t *get() const { return scheduler_.get(); }
    void tick(double dt = FRAME) const { check(ccsched_tick(get(), dt)); }
    void clear(void *target) const { check(ccsched_clear_target(get(), target)); }

    void add_update(Target &target, int32_t priority = 0) const {
        check(ccsched_schedule_update(get(), &target, CALLBACKS[0], priority));
    }

    void add_timer(Target &target, double interval, uint32_t repeat = CCSCHED_FOREVER,
                   ccsched_callback callback = CALLBACKS[0]) const {
        check(ccsched_schedule_timer(get(), &target, callback, interval, repeat, 0));
    }

    // Proves that timers which have stayed silent exist, by running each of them once. They must
    // have intervals from Random::quiet_interval(shortest), and be younger than 0.4 * shortest.
    void ring_quiet_timers(double shortest) const;

private:
    std::unique_ptr<ccsched_t, ccsched_status (*)(ccsched_t *)> scheduler_;
};

// Gives the same sequence in every run, so that runs can be compared step by step.
class Random {
public:
    uint32_t below(size_t limit) { return static_cast<uint32_t>(engine_() % limit); }
    double between(double low, double high);
    int32_t one_of_16_priorities() { return static_cast<int32_t>(below(16)) - 8; }
    double mixed_interval() { return between(0.5, 5); }
    double quiet_interval(double shortest) { return between(shortest, 1.5 * shortest); }

    // The numbers from 0 up to `count`, shuffled.
    std::vector<uint32_t> order(size_t count);

private:
    std::minstd_rand engine_;
};
