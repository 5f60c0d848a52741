#include "scene.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <string>

namespace {

// Aligned so that its cost does not change with the code that the linker puts before it.
template <int> [[gnu::aligned(64)]] void count_call(void *target, float /*dt*/) {
    ++static_cast<Target *>(target)->calls;
}

} // namespace

const std::array<ccsched_callback, 4> CALLBACKS = {count_call<0>, count_call<1>, count_call<2>,
                                                   count_call<3>};

void refused(ccsched_status status) {
    throw std::runtime_error(std::string("a call was refused: ") + ccsched_status_message(status));
}

void expect_calls(const Target &target, uint64_t least, uint64_t most) {
    if (target.calls < least || target.calls > most) {
        const std::string range = least == most ? "" : " to " + std::to_string(most);
        throw std::runtime_error("a target was called " + std::to_string(target.calls) +
                                 " times instead of " + std::to_string(least) + range);
    }
}

void take_calls(Targets &targets, uint64_t each) {
    for (Target &target : targets) {
        expect_calls(target, each, each);
        target.calls = 0;
    }
}

Scheduler::Scheduler(Profile profile, ccsched_options options)
    : scheduler_(nullptr, ccsched_destroy) {
    options.size = sizeof options;
    options.profile = profile.id;
    ccsched_t *made = nullptr;
    check(ccsched_create(&options, &made));
    scheduler_.reset(made);
}

void Scheduler::ring_quiet_timers(double shortest) const {
    tick(); // A cocos timer does not count its first tick.
    tick(1.6 * shortest);
}

double Random::between(double low, double high) {
    return std::uniform_real_distribution<double>(low, high)(engine_);
}

std::vector<uint32_t> Random::order(size_t count) {
    std::vector<uint32_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    std::shuffle(numbers.begin(), numbers.end(), engine_);
    return numbers;
}
