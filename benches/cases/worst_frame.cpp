// Hitches. Each case plays the same steps several times and takes each step's median before it
// looks for the worst: the library's hitches recur at the same step, and the system's do not.
#include "cases.h"

#include <numeric>

namespace {

// Half of the targets have an update at one of 16 priorities, and half a timer of 0.5 to 5 s.
class BusyScene {
public:
    BusyScene(Profile profile, size_t entries) : targets_(entries), scheduler_(profile) {}

    const Scheduler &scheduler() const { return scheduler_; }

    void fill() {
        for (size_t entry = 0; entry < targets_.size(); ++entry) {
            schedule(entry);
        }
    }

    // These three return the nanoseconds that the library took.
    double schedule(size_t entry) {
        Target &target = targets_[entry];
        if (is_update(entry)) {
            const int32_t priority = random_.one_of_16_priorities();
            return wall_ns([&] { scheduler_.add_update(target, priority); });
        }
        const double interval = random_.mixed_interval();
        return wall_ns([&] { scheduler_.add_timer(target, interval); });
    }

    double clear(size_t entry) {
        return wall_ns([&] { scheduler_.clear(&targets_[entry]); });
    }

    double tick() {
        ++ticks_;
        return wall_ns([&] { scheduler_.tick(); });
    }

    // Forgets the calls so far.
    void settle() {
        tick();
        targets_.assign(targets_.size(), Target{});
        ticks_ = 0;
    }

    // Expects the first `present` entries to have been scheduled in every tick, and no others.
    void verify(size_t present) {
        constexpr double LONG_FRAME = 6;
        tick();
        scheduler_.tick(LONG_FRAME);
        const auto most_timer_calls =
            static_cast<uint64_t>((static_cast<double>(ticks_) * FRAME + LONG_FRAME) / 0.5) + 1;
        for (size_t entry = 0; entry < targets_.size(); ++entry) {
            if (entry >= present) {
                expect_calls(targets_[entry], 0, 0);
            } else if (is_update(entry)) {
                expect_calls(targets_[entry], ticks_ + 1, ticks_ + 1);
            } else {
                expect_calls(targets_[entry], 1, most_timer_calls);
            }
        }
    }

private:
    static bool is_update(size_t entry) { return entry % 2 == 0; }

    Random random_;
    Targets targets_;
    Scheduler scheduler_;
    uint64_t ticks_ = 0;
};

struct Steps {
    Figures ticks;
    Figures calls;
};

Steps typical_steps(const std::function<Steps()> &play) {
    std::ptrdiff_t ticks = 0;
    const Figures all = medians(0, [&] {
        Steps steps = play();
        ticks = static_cast<std::ptrdiff_t>(steps.ticks.size());
        steps.ticks.insert(steps.ticks.end(), steps.calls.begin(), steps.calls.end());
        return steps.ticks;
    });
    return {Figures(all.begin(), all.begin() + ticks), Figures(all.begin() + ticks, all.end())};
}

void report_steps(const Cell &cell, const Steps &steps, double bare, Report &report) {
    report.add(cell.part("-tick-median", percentile(steps.ticks, 50), bare));
    report.add(cell.part("-tick-p99.9", percentile(steps.ticks, 99.9), bare));
    report.add(cell.part("-tick-max", percentile(steps.ticks, 100), bare));
    report.add(cell.part("-call-max", percentile(steps.calls, 100), bare));
}

constexpr size_t FRAMES = 2'000;

} // namespace

void worst_churn(const Cell &cell, Report &report) {
    const size_t per_frame = (cell.entries + 99) / 100;
    const Steps typical = typical_steps([&] {
        BusyScene scene(cell.profile, cell.entries);
        scene.fill();
        scene.settle();
        Random random;
        Steps steps;
        for (size_t frame = 0; frame < FRAMES; ++frame) {
            for (size_t i = 0; i < per_frame; ++i) {
                const size_t entry = random.below(cell.entries);
                steps.calls.push_back(scene.clear(entry));
                steps.calls.push_back(scene.schedule(entry));
            }
            steps.ticks.push_back(scene.tick());
        }
        scene.verify(cell.entries);
        return steps;
    });
    report_steps(cell, typical, BareCall(cell.entries).alone(), report);
}

void worst_growth(const Cell &cell, Report &report) {
    const double bare = BareCall(cell.entries).alone();
    for (const bool reserved : {false, true}) {
        const Figures calls = medians(0, [&] {
            BusyScene scene(cell.profile, cell.entries);
            if (reserved) {
                const size_t half = (cell.entries + 1) / 2;
                check(ccsched_reserve(scene.scheduler().get(), half, half));
            }
            Figures each(cell.entries);
            for (size_t entry = 0; entry < cell.entries; ++entry) {
                each[entry] = scene.schedule(entry);
            }
            scene.verify(cell.entries);
            return each;
        });
        report.add(
            cell.part(reserved ? "-reserved-call-max" : "-call-max", percentile(calls, 100), bare));
    }
}

void worst_leaving(const Cell &cell, Report &report) {
    constexpr size_t STAYING = 1'000;
    const std::vector<uint32_t> order = Random().order(cell.entries);
    const Steps typical = typical_steps([&] {
        BusyScene scene(cell.profile, STAYING + cell.entries);
        scene.fill();
        scene.settle();
        Steps steps;
        for (const uint32_t entry : order) {
            steps.calls.push_back(scene.clear(STAYING + entry));
        }
        for (size_t frame = 0; frame < FRAMES; ++frame) {
            steps.ticks.push_back(scene.tick());
        }
        scene.verify(STAYING);
        return steps;
    });
    const Figures clear_all = medians(0, [&] {
        BusyScene scene(cell.profile, cell.entries);
        scene.fill();
        scene.settle();
        const double call =
            time_ns([&] { check(ccsched_clear_from(scene.scheduler().get(), INT32_MIN)); });
        const double tick = scene.tick();
        scene.verify(0);
        return Figures{call + tick};
    });
    const double bare = BareCall(cell.entries).alone();
    report_steps(cell, typical, bare, report);
    const double all_calls = std::accumulate(typical.calls.begin(), typical.calls.end(), 0.0);
    report.add(cell.part("-frame", all_calls + typical.ticks[0], bare));
    report.add(cell.part("-clear-all-frame", clear_all[0], bare));
}
