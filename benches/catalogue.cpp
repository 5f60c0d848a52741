#include "catalogue.h"

namespace {

auto ticks(void (*run)(Work, const Cell &, Report &), Work work) {
    return [=](const Cell &cell, Report &report) { run(work, cell, report); };
}

constexpr Limit at(size_t entries, double limit) { return {entries, limit, limit}; }

} // namespace

std::vector<Case> catalogue() {
    const std::vector<size_t> all = {10, 100, 1'000, 10'000, 100'000, 1'000'000};
    const std::vector<size_t> middle = {1'000, 10'000, 100'000};
    constexpr Limit OLD = at(10'000, 1.25);
    // Linear is 1 and quadratic is 10. Larger scenes outgrow the cache, so they have no limit.
    constexpr Limit LINEAR = at(10'000, 3);
    return {
        {"updates", "An update on each target; per entry and tick",
         ticks(fresh_ticks, Work::updates), all, at(10'000, 1.1)},
        {"idle-timers", "Timers that are not due; per entry and tick",
         ticks(fresh_ticks, Work::idle), all, Limit{10'000, 0.08, 0.005}},
        {"idle-timers-4",
         "Timers that are not due, four to a target, scheduled in random order; per entry and tick",
         ticks(fresh_ticks, Work::idle_4), all, at(10'000, 0.1)},
        {"mixed-timers", "Intervals of 0.5 to 5 s at 60 fps; per entry and tick",
         ticks(fresh_ticks, Work::mixed), all, at(10'000, 0.25)},
        {"every-frame-timers", "Interval 0, half with a large finite repeat; per entry and tick",
         ticks(fresh_ticks, Work::every_frame), all, at(10'000, 2)},
        {"churn", "Clear a random target and schedule its timer again; per pair, ticks included",
         churn, all, at(10'000, 60)},
        {"priority-insert",
         "Fill a new scheduler with updates at 16 priorities; per update, one tick included",
         priority_insert, all, at(10'000, 25)},
        {"empty-tick", "No entries; per tick", ticks(fresh_ticks, Work::updates), {0}},

        {"old-updates",
         "Updates, each replaced ten times in random order; per entry and tick",
         ticks(old_ticks, Work::updates),
         {10'000},
         OLD},
        {"old-idle-timers",
         "Idle timers, each replaced ten times; per entry and tick",
         ticks(old_ticks, Work::idle),
         {10'000},
         OLD},
        {"old-every-frame-timers",
         "Every-frame timers, each replaced ten times; per entry and tick",
         ticks(old_ticks, Work::every_frame),
         {10'000},
         OLD},

        {"worst-churn",
         "Updates and mixed timers, 1% replaced in each of 2,000 frames; per whole tick or call",
         worst_churn,
         {10'000}},
        {"worst-growth",
         "The slowest call while a scene grows, without and with ccsched_reserve",
         worst_growth,
         {100'000}},
        {"worst-leaving",
         "All but 1,000 entries leave in one frame, or all by ccsched_clear_from; per whole tick, "
         "call or frame",
         worst_leaving,
         {100'000}},

        {"memory-update",
         "Bytes per target with an update, then all bytes left 10 s after clearing", memory_update,
         all, at(100'000, 160)},
        {"memory-timer", "Bytes per target with a timer, then all bytes left 10 s after clearing",
         memory_timer, middle, at(100'000, 220)},

        {"one-target", "Keyed every-frame timers, all on one target, in random order; per entry",
         one_target, middle, LINEAR},
        {"distinct-priorities",
         "Updates, each at a priority of its own, in random order; per entry", distinct_priorities,
         middle, LINEAR},
        {"far-addresses", "Keyed every-frame timers on targets at multiples of 4 GiB; per entry",
         far_addresses, middle, LINEAR},

        {"idle-clocks", "Child clocks at many scales, each with a timer that is not due; per tick",
         idle_clocks, middle, std::nullopt, true},
        {"rollback", "Save, play seven frames and restore; half updates, half timers; per entry",
         rollback, middle, std::nullopt, true},

        {"peers",
         "One-shot timers in other libraries, and native beside the best of them; per timer", peers,
         middle, at(0, 1), true},
    };
}
