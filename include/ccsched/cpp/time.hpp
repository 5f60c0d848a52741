// Part of ccsched.hpp: the units in which times are given.
#ifndef CCSCHED_CPP_TIME_HPP
#define CCSCHED_CPP_TIME_HPP

#include <chrono>
#include <cstdint>

namespace ccsched {

/// Every std::chrono duration converts to this.
using Seconds = std::chrono::duration<double>;

/// In place of a duration, makes a timer that counts ticks. Native profile only.
struct Ticks {
    constexpr explicit Ticks(std::uint32_t ticks) noexcept : count(ticks) {}
    std::uint32_t count;
};

namespace detail {

// A duration or a number of ticks, for the methods that take either.
struct Time {
    template <class Rep, class Period>
    Time(std::chrono::duration<Rep, Period> time) : count(Seconds(time).count()), in_ticks(false) {}
    Time(Ticks ticks) noexcept : count(ticks.count), in_ticks(true) {}
    double count;
    bool in_ticks;
};

} // namespace detail

} // namespace ccsched

#endif
