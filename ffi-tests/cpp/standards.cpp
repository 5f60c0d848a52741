// Built for each C++ standard under strict warnings, with the callables that each one adds.
#include "ccsched.hpp"

#include <memory>

namespace {

struct Counter {
    int calls = 0;
    void count(float /*dt*/) noexcept { ++calls; }
    void count_lvalue() & { ++calls; }
};

} // namespace

int main() {
    const ccsched::Scheduler scheduler;
    Counter counter;
    const ccsched::ScopedHandle update = scheduler.schedule_update(&counter, &Counter::count);
    scheduler.schedule_timer(&counter, &Counter::count_lvalue, std::chrono::milliseconds(500));
    scheduler.schedule_timer(&counter, &Counter::count, ccsched::Ticks(1));
    scheduler.post([&] { ++counter.calls; }, scheduler.find_timer(&counter, &Counter::count));
    int expected = 4;

#if __cplusplus >= 201402L
    using namespace std::chrono_literals;
    const auto generic = [&](auto dt) { counter.count(dt); };
    scheduler.schedule_timer(nullptr, generic, 0.5s, 0, 10ms);
    scheduler.post([&, one = std::make_unique<int>(1)] { counter.calls += *one; });
    expected += 2;
#endif
#if __cplusplus >= 201703L
    struct alignas(256) Aligned {
        Counter *counter;
        void operator()() const {
            if (reinterpret_cast<std::uintptr_t>(this) % 256 == 0) ++counter->calls;
        }
    };
    scheduler.schedule_update(nullptr, Aligned{&counter});
    expected += 1;
#endif

    return scheduler.tick(ccsched::Seconds(1)) == CCSCHED_OK && counter.calls == expected ? 0 : 1;
}
