#include "measure.h"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <stdexcept>
#include <utility>

namespace {

// Long enough to dwarf a reading of the clock, short enough that most samples are not interrupted.
constexpr double SHORTEST_SAMPLE_NS = 200e3;

// Slow rounds are repeated less, which bounds the run, and reports a cliff instead of awaiting it.
size_t fewest_rounds(double spent_ns) {
    if (spent_ns < 0.5e9) return 5;
    return spent_ns < 2e9 ? 3 : 1;
}

} // namespace

double thread_cpu_ns() {
    timespec now{};
    if (clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now) != 0) {
        throw std::runtime_error("cannot read the processor time");
    }
    return static_cast<double>(now.tv_sec) * 1e9 + static_cast<double>(now.tv_nsec);
}

double percentile(Figures figures, double percent) {
    const double rank = std::ceil(percent / 100 * static_cast<double>(figures.size()));
    const auto nth = figures.begin() + static_cast<std::ptrdiff_t>(rank) - 1;
    std::nth_element(figures.begin(), nth, figures.end());
    return *nth;
}

Figures medians(double seconds, const std::function<Figures()> &round) {
    std::vector<Figures> rounds;
    double spent = 0;
    while (spent < seconds * 1e9 || rounds.size() < fewest_rounds(spent)) {
        spent += time_ns([&] { rounds.push_back(round()); });
    }
    Figures result(rounds[0].size());
    Figures column(rounds.size());
    for (size_t i = 0; i < result.size(); ++i) {
        for (size_t r = 0; r < rounds.size(); ++r) {
            column[r] = rounds[r][i];
        }
        result[i] = percentile(column, 50);
    }
    return result;
}

Repeater::Repeater(std::function<void(size_t)> work, size_t least)
    : work_(std::move(work)), times_(least) {}

double Repeater::sample() {
    for (;;) {
        const double ns = time_ns([&] { work_(times_); });
        if (ns >= SHORTEST_SAMPLE_NS) {
            return per(ns, times_);
        }
        times_ *= 2;
    }
}

BareCall::BareCall(size_t entries)
    : targets_(std::max<size_t>(entries, 1)), repeater_([this](size_t passes) {
          for (size_t i = 0; i < passes; ++i) {
              bare_loop(pairs_.data(), pairs_.size(), static_cast<float>(FRAME));
          }
          passes_ += passes;
      }) {
    pairs_.reserve(targets_.size());
    for (Target &target : targets_) {
        pairs_.push_back({CALLBACKS[0], &target});
    }
}

double BareCall::sample() {
    const double ns = per(repeater_.sample(), pairs_.size());
    // Only the ends: reading them all would warm the cache for this side alone.
    expect_calls(targets_.front(), passes_, passes_);
    expect_calls(targets_.back(), passes_, passes_);
    return ns;
}

double BareCall::alone() {
    return medians(0.005, [this] { return Figures{sample()}; })[0];
}
