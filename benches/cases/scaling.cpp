// Scenes that make a careless design quadratic, each timed beside one a tenth of its size.
#include "cases.h"

#include <algorithm>
#include <cstring>

namespace {

// How to add and remove the entry with a number; it is called on every tick.
struct Shape {
    std::function<void(const Scheduler &, uint32_t number, Target &counter)> add;
    std::function<void(const Scheduler &, uint32_t number, Target &counter)> remove;
};

// Nanoseconds for each entry: to schedule it, to run it once, and to remove it.
Figures life_of_scene(const Shape &shape, Profile profile, size_t entries, Random &random) {
    constexpr size_t TICKS = 4;
    Targets counters(entries);
    const Scheduler scheduler(profile);
    const auto change_all = [&](const auto &change) {
        const std::vector<uint32_t> order = random.order(entries);
        return time_ns([&] {
            for (const uint32_t number : order) {
                change(scheduler, number, counters[number]);
            }
            scheduler.tick();
        });
    };

    const double adding = change_all(shape.add);
    counters.assign(entries, Target{});
    const double ticking = time_ns([&] {
        for (size_t i = 0; i < TICKS; ++i) {
            scheduler.tick();
        }
    });
    const double removing = change_all(shape.remove);
    take_calls(counters, TICKS);
    return {per(adding, entries), per(ticking, TICKS * entries), per(removing, entries)};
}

void measure(const Shape &shape, const Cell &cell, Report &report) {
    BareCall bare(cell.entries);
    Random random;
    const Figures ns = medians(cell.seconds, [&] {
        Figures all = life_of_scene(shape, cell.profile, cell.entries, random);
        const Figures tenth = life_of_scene(shape, cell.profile, (cell.entries + 9) / 10, random);
        all.insert(all.end(), tenth.begin(), tenth.end());
        all.push_back(bare.sample());
        return all;
    });
    const std::array<const char *, 3> parts = {"-schedule", "-tick", "-remove"};
    for (size_t i = 0; i < parts.size(); ++i) {
        Row row = cell.part(parts[i], ns[i], ns.back());
        row.baseline = Baseline{"tenth_ns", "a tenth the size", ns[parts.size() + i]};
        report.add(row);
    }
}

ccsched_selector key(const uint32_t &number) {
    return {CCSCHED_SELECTOR_KEY, nullptr, &number, sizeof number};
}

void add_keyed_timer(const Scheduler &scheduler, void *target, uint32_t number, Target &counter) {
    ccsched_timer_desc desc{};
    desc.size = sizeof desc;
    desc.target = target;
    desc.callback = CALLBACKS[0];
    desc.context = &counter;
    desc.selector = key(number);
    desc.repeat = CCSCHED_FOREVER;
    check(ccsched_schedule_timer_ex(scheduler.get(), &desc, nullptr));
}

// The library never reads through a target, so nothing need be there.
void *far_address(uint32_t number) {
    const uint64_t address = (uint64_t{number} + 1) << 32U;
    void *pointer = nullptr;
    std::memcpy(static_cast<void *>(&pointer), &address, sizeof pointer);
    return pointer;
}

} // namespace

void one_target(const Cell &cell, Report &report) {
    Target only;
    measure({[&](const Scheduler &scheduler, uint32_t number, Target &counter) {
                 add_keyed_timer(scheduler, &only, number, counter);
             },
             [&](const Scheduler &scheduler, uint32_t number, Target & /*counter*/) {
                 const ccsched_selector selector = key(number);
                 check(ccsched_unschedule_timer_ex(scheduler.get(), &only, &selector));
             }},
            cell, report);
}

void distinct_priorities(const Cell &cell, Report &report) {
    measure({[](const Scheduler &scheduler, uint32_t number, Target &counter) {
                 scheduler.add_update(counter, static_cast<int32_t>(number));
             },
             [](const Scheduler &scheduler, uint32_t /*number*/, Target &counter) {
                 scheduler.clear(&counter);
             }},
            cell, report);
}

void far_addresses(const Cell &cell, Report &report) {
    if (sizeof(void *) < sizeof(uint64_t)) {
        report.note(cell.name + " is left out: it needs 64-bit addresses");
        return;
    }
    measure({[](const Scheduler &scheduler, uint32_t number, Target &counter) {
                 add_keyed_timer(scheduler, far_address(number), 0, counter);
             },
             [](const Scheduler &scheduler, uint32_t number, Target & /*counter*/) {
                 scheduler.clear(far_address(number));
             }},
            cell, report);
}
