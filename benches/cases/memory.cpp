// Memory, as the allocator hooks see it: spare capacity and the scheduler itself included.
#include "cases.h"

#include <cstdlib>
#include <stdexcept>

namespace {

void *allocate(void *held, size_t size) {
    void *block = std::malloc(size);
    *static_cast<size_t *>(held) += block != nullptr ? size : 0;
    return block;
}

void deallocate(void *held, void *block, size_t size) {
    *static_cast<size_t *>(held) -= size;
    std::free(block);
}

// `schedule` adds an entry that is called once in the second tick after it.
void measure(const Cell &cell, Report &report, void (*schedule)(const Scheduler &, Target &)) {
    constexpr double LONG_FRAME = 1.5;
    size_t held = 0;
    size_t full = 0;
    size_t cleared = 0;
    {
        ccsched_options options{};
        options.user = &held;
        options.allocate = allocate;
        options.deallocate = deallocate;
        Targets targets(cell.entries);
        const Scheduler scheduler(cell.profile, options);
        for (Target &target : targets) {
            schedule(scheduler, target);
        }
        scheduler.tick();
        targets.assign(cell.entries, Target{});
        scheduler.tick(LONG_FRAME);
        take_calls(targets, 1);
        full = held;

        for (Target &target : targets) {
            scheduler.clear(&target);
        }
        for (int frame = 0; frame < 600; ++frame) {
            scheduler.tick();
        }
        take_calls(targets, 0);
        cleared = held;
    }
    if (held != 0) {
        throw std::runtime_error(std::to_string(held) + " bytes outlived the scheduler");
    }

    Row row =
        cell.row(per(static_cast<double>(full), cell.entries), BareCall(cell.entries).alone());
    row.is_bytes = true;
    report.add(row);
    row.name += "-left";
    row.value = static_cast<double>(cleared);
    row.limit.reset();
    report.add(row);
}

} // namespace

void memory_update(const Cell &cell, Report &report) {
    measure(cell, report, [](const Scheduler &s, Target &target) { s.add_update(target); });
}

void memory_timer(const Cell &cell, Report &report) {
    measure(cell, report, [](const Scheduler &s, Target &target) { s.add_timer(target, 1); });
}
