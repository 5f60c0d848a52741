// The C++ wrapper's names, for its tests.
#pragma once

#include "ccsched.hpp"
#include "rig.hpp"

using ccsched::Handle;
using ccsched::Scheduler;
using ccsched::SchedulerRef;
using ccsched::ScopedHandle;
using ccsched::Seconds;
using ccsched::Ticks;
using ccsched::TimerOptions;
using ccsched::UpdateOptions;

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
