// What only the native profile offers: many clocks, and saving and restoring.
#include "cases.h"

#include <algorithm>

namespace {

bool to_ids(void *targets, ccsched_binding *binding) {
    binding->target_id = static_cast<uint64_t>(static_cast<Target *>(binding->target) -
                                               static_cast<Target *>(targets));
    return true;
}

bool from_ids(void *targets, ccsched_binding *binding) {
    binding->target = static_cast<Target *>(targets) + binding->target_id;
    binding->callback = CALLBACKS[0];
    return true;
}

} // namespace

void idle_clocks(const Cell &cell, Report &report) {
    constexpr double SHORTEST = 1e7;
    BareCall bare(1'000);
    Random random;
    Targets targets(cell.entries);
    const Scheduler scheduler(cell.profile);
    for (Target &target : targets) {
        ccsched_timer_desc timer{};
        timer.size = sizeof timer;
        timer.target = &target;
        timer.callback = CALLBACKS[0];
        check(ccsched_create_child_clock(scheduler.get(), CCSCHED_DEFAULT_CLOCK, &timer.clock));
        const double scale = random.between(0.5, 2);
        check(ccsched_set_time_scale(scheduler.get(), timer.clock, scale));
        timer.interval = random.quiet_interval(SHORTEST) * scale;
        check(ccsched_schedule_timer_ex(scheduler.get(), &timer, nullptr));
    }
    Repeater ticks([&](size_t count) {
        for (size_t i = 0; i < count; ++i) {
            scheduler.tick();
        }
    });
    const Figures ns = medians(cell.seconds, [&] {
        return Figures{ticks.sample(), bare.sample()};
    });
    take_calls(targets, 0);
    scheduler.ring_quiet_timers(SHORTEST);
    take_calls(targets, 1);
    report.add(cell.row(ns[0], ns[1]));
}

void rollback(const Cell &cell, Report &report) {
    constexpr size_t FRAMES_BACK = 7;
    BareCall bare(cell.entries);
    Random random;
    Targets targets(cell.entries / 2);
    const Scheduler scheduler(cell.profile);
    for (Target &target : targets) {
        scheduler.add_update(target, random.one_of_16_priorities());
        scheduler.add_timer(target, random.mixed_interval());
    }
    size_t length = 0;
    const ccsched_status asked =
        ccsched_save(scheduler.get(), to_ids, nullptr, nullptr, 0, &length);
    if (asked != CCSCHED_BUFFER_TOO_SMALL) {
        refused(asked);
    }
    std::vector<char> bytes(length);
    const auto save = [&] {
        check(ccsched_save(scheduler.get(), to_ids, targets.data(), bytes.data(), length, &length));
    };
    const auto restore = [&] {
        check(ccsched_restore(scheduler.get(), from_ids, targets.data(), bytes.data(), length));
    };
    const auto play = [&] {
        std::fill(targets.begin(), targets.end(), Target{});
        for (size_t frame = 0; frame < FRAMES_BACK; ++frame) {
            scheduler.tick();
        }
        return targets;
    };
    const Figures ns = medians(cell.seconds, [&] {
        const double saving = time_ns(save);
        const Targets first = play();
        const double restoring = time_ns(restore);
        const Targets again = play();
        for (size_t i = 0; i < first.size(); ++i) {
            expect_calls(again[i], std::max<uint64_t>(first[i].calls, FRAMES_BACK), first[i].calls);
        }
        return Figures{per(saving, cell.entries), per(restoring, cell.entries), bare.sample()};
    });
    report.add(cell.part("-save", ns[0], ns[2]));
    report.add(cell.part("-restore", ns[1], ns[2]));
}
