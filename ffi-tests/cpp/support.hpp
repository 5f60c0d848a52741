#pragma once

#include "ccsched.hpp"
#include "check.h"

#include <memory>
#include <string>

#define CHECK_OK(call) CHECK_EQ(call, CCSCHED_OK)

using ccsched::Handle;
using ccsched::Scheduler;
using ccsched::SchedulerRef;
using ccsched::ScopedHandle;
using ccsched::Seconds;
using ccsched::Ticks;
using ccsched::TimerOptions;
using ccsched::UpdateOptions;

const uint32_t all_profiles[] = {CCSCHED_PROFILE_NATIVE, CCSCHED_PROFILE_COCOS2,
                                 CCSCHED_PROFILE_COCOS3};

inline Scheduler with_profile(uint32_t profile) {
    ccsched_options options{};
    options.profile = profile;
    return Scheduler(options);
}

// Ticks by one second, after the empty tick that starts a new cocos timer.
inline void run(const Scheduler &scheduler, int seconds) {
    CHECK_OK(scheduler.tick(Seconds(0)));
    while (seconds-- > 0) CHECK_OK(scheduler.tick(Seconds(1)));
}

// Counts the calls and deaths of the move-only callbacks that it hands out.
struct Tally {
    int calls = 0;
    int deaths = 0;

    struct Bury {
        void operator()(Tally *tally) const { ++tally->deaths; }
    };
    struct Callback {
        std::unique_ptr<Tally, Bury> tally;
        void operator()() const { ++tally->calls; }
    };
    Callback callback() { return {std::unique_ptr<Tally, Bury>(this)}; }
};
