// Timing: samples, medians and the bare call.
#pragma once

#include "bare_loop.h"
#include "scene.h"

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

using Figures = std::vector<double>;

double thread_cpu_ns();

template <class Work> double wall_ns(Work &&work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start)
        .count();
}

// As wall_ns, less any time in which another process had the core. Reading the processor time is
// a system call, so this does not suit single calls into the library.
template <class Work> double time_ns(Work &&work) {
    const double start = thread_cpu_ns();
    const double wall = wall_ns(work);
    return std::min(wall, thread_cpu_ns() - start);
}

inline double per(double total, size_t count) { return total / static_cast<double>(count); }

double percentile(Figures figures, double percent);

// Repeats `round` for about `seconds`, and gives the median of each figure that it returns. What
// is to be compared belongs in one round, so that both sides meet the same state of the machine.
Figures medians(double seconds, const std::function<Figures()> &round);

// Times work that may be too quick for the clock, by doing it many times over.
class Repeater {
public:
    // `work(n)` does it n times; n is never below `least`.
    explicit Repeater(std::function<void(size_t)> work, size_t least = 1);

    // Nanoseconds for doing it once.
    double sample();

private:
    std::function<void(size_t)> work_;
    size_t times_;
};

class BareCall {
public:
    explicit BareCall(size_t entries);

    // Nanoseconds for one step of the loop.
    double sample();

    // The median of a few samples, for figures that cannot be timed alternately.
    double alone();

private:
    Targets targets_;
    std::vector<BarePair> pairs_;
    uint64_t passes_ = 0;
    Repeater repeater_;
};
