// The cost of changing a scene. The ticks that follow are timed too, so that work which the
// library puts off until then is paid for.
#include "cases.h"

#include <algorithm>

void churn(const Cell &cell, Report &report) {
    // A timer is replaced about every ten ticks, so none lives to be due.
    constexpr double SHORTEST = 60;
    const size_t per_tick = std::max<size_t>(cell.entries / 10, 100);

    struct Change {
        Target *target;
        double interval;
    };
    // A sample turns the scene over twice, or the median would hide an occasional compaction.
    std::vector<Change> changes(std::clamp<size_t>(2 * cell.entries, 2'000, 400'000));

    BareCall bare(cell.entries);
    Random random;
    Targets targets(cell.entries);
    const Scheduler scheduler(cell.profile);
    for (Target &target : targets) {
        scheduler.add_timer(target, random.quiet_interval(SHORTEST));
    }
    const auto make_changes = [&] {
        for (size_t first = 0; first < changes.size(); first += per_tick) {
            const size_t end = std::min(first + per_tick, changes.size());
            for (size_t i = first; i < end; ++i) {
                scheduler.clear(changes[i].target);
                scheduler.add_timer(*changes[i].target, changes[i].interval);
            }
            scheduler.tick();
        }
    };
    const Figures ns = medians(cell.seconds, [&] {
        for (Change &change : changes) {
            change = {&targets[random.below(cell.entries)], random.quiet_interval(SHORTEST)};
        }
        return Figures{per(time_ns(make_changes), changes.size()), bare.sample()};
    });
    take_calls(targets, 0);
    scheduler.ring_quiet_timers(SHORTEST);
    take_calls(targets, 1);
    report.add(cell.row(ns[0], ns[1]));
}

void priority_insert(const Cell &cell, Report &report) {
    // Filling one small scene is too quick for the clock.
    const size_t scenes = std::max<size_t>(1'000 / cell.entries, 1);

    BareCall bare(cell.entries);
    Random random;
    Targets targets(cell.entries);
    std::vector<int32_t> priorities(cell.entries);
    const Figures ns = medians(cell.seconds, [&] {
        std::generate(priorities.begin(), priorities.end(),
                      [&] { return random.one_of_16_priorities(); });
        std::vector<Scheduler> schedulers;
        schedulers.reserve(scenes);
        for (size_t i = 0; i < scenes; ++i) {
            schedulers.emplace_back(cell.profile);
        }
        const double total = time_ns([&] {
            for (const Scheduler &scheduler : schedulers) {
                for (size_t i = 0; i < targets.size(); ++i) {
                    scheduler.add_update(targets[i], priorities[i]);
                }
                scheduler.tick();
            }
        });
        take_calls(targets, scenes);
        return Figures{per(total, scenes * cell.entries), bare.sample()};
    });
    report.add(cell.row(ns[0], ns[1]));
}
