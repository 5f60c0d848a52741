// Built for each C++ standard under strict warnings, with the callables that each one adds.
#include "ccsched.hpp"

#include <atomic>
#include <memory>

namespace {

struct Counter {
    int calls = 0;
    void count(float /*dt*/) noexcept { ++calls; }
    void count_lvalue() & { ++calls; }
    void count_double(double /*dt*/) { ++calls; }
};

// Unusual arguments that must compile without a word. The constants have no definition.
struct Unusual {
    static const std::uint32_t constant = 3;
    static constexpr const char *tag = "tag";
    enum { enumerator = 3 };
    unsigned bit_field : 4;
    std::atomic<std::uint32_t> atomic{3};
    std::function<void(float)> data_member = [](float) {};
    Counter array[2];
    operator const void *() const { return this; }

    void schedule(const ccsched::Scheduler &scheduler) {
        const ccsched::Seconds second(1);
        const auto nothing = [] {};
        bit_field = 3;
        scheduler.schedule_timer(tag, nothing, second, constant);
        scheduler.schedule_timer(nullptr, nothing, second, enumerator);
        scheduler.schedule_timer(nullptr, nothing, second, bit_field);
        scheduler.schedule_timer(nullptr, nothing, second, atomic);
        scheduler.schedule_timer(nullptr, nothing, second, {}, {});
        scheduler.schedule_timer(this, &Unusual::data_member, second, {3});
        scheduler.schedule_update<Counter *>(array, &Counter::count);
        scheduler.schedule_timer(array, &Counter::count, second);
        scheduler.after(array, second, &Counter::count);
        scheduler.after(*this, second, [](double /*dt*/) {});
        scheduler.after(array, second, &Counter::count_double);
    }
};

} // namespace

int main() {
    Unusual unusual;
    unusual.schedule(ccsched::Scheduler());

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
