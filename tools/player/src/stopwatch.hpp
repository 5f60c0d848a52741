// A clock fine enough for one frame, also where there is no C++11.

#ifndef CCSCHED_PLAYER_STOPWATCH_HPP
#define CCSCHED_PLAYER_STOPWATCH_HPP

#if defined(_WIN32)
#include <windows.h>
#elif defined(__APPLE__)
#include <mach/mach_time.h>
#else
#include <time.h>
#endif

namespace ccsched_recording {

// Since some fixed moment.
inline double microseconds_now() {
#if defined(_WIN32)
    LARGE_INTEGER count, rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return static_cast<double>(count.QuadPart) * 1e6 / static_cast<double>(rate.QuadPart);
#elif defined(__APPLE__)
    mach_timebase_info_data_t unit;
    mach_timebase_info(&unit);
    return static_cast<double>(mach_absolute_time()) * unit.numer / unit.denom / 1e3;
#else
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return static_cast<double>(now.tv_sec) * 1e6 + static_cast<double>(now.tv_nsec) / 1e3;
#endif
}

} // namespace ccsched_recording

#endif
