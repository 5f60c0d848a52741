// The cost of a tick, in a fresh scene and in one whose entries have often been replaced.
#include "cases.h"

#include <algorithm>
#include <cmath>

namespace {

// Even at a few nanoseconds a tick, no run gets this far.
constexpr double IDLE_SECONDS = 1e8;
constexpr uint32_t LARGE_REPEAT = 4'000'000'000;

class Scene {
public:
    Scene(Work work, const Cell &cell)
        : work_(work), entries_(cell.entries), per_target_(work == Work::idle_4 ? 4 : 1),
          rounds_up_(cell.profile.id == CCSCHED_PROFILE_COCOS2),
          targets_((entries_ + per_target_ - 1) / per_target_), order_(random_.order(entries_)),
          intervals_(work == Work::mixed ? entries_ : 0), scheduler_(cell.profile),
          // Several ticks to a sample, or the median would hide work that is done now and then.
          repeater_([this](size_t ticks) { run(ticks); }, work == Work::mixed ? 64 : 1) {
        for (size_t i = 0; i < entries_; ++i) {
            schedule(work == Work::idle_4 ? order_[i] : i);
        }
    }

    // Replaces each entry ten times in random order, a hundredth of the scene to a frame.
    void age() {
        const size_t per_frame = entries_ / 100 + 1;
        size_t replaced = 0;
        for (int pass = 0; pass < 10; ++pass) {
            for (const uint32_t entry : random_.order(entries_)) {
                scheduler_.clear(&targets_[entry]);
                schedule(entry);
                if (++replaced % per_frame == 0) {
                    scheduler_.tick();
                }
            }
        }
    }

    // Mixed timers all start together, so they need their longest interval to spread out.
    void warm_up() {
        run(work_ == Work::mixed ? 300 : 2);
        if (!is_idle()) {
            std::fill(targets_.begin(), targets_.end(), Target{});
        }
        ticks_ = 0;
    }

    // Nanoseconds for each entry and tick, or for the tick if there are no entries.
    double sample() { return per(repeater_.sample(), std::max<size_t>(entries_, 1)); }

    void verify() {
        if (is_idle()) {
            verify_idle();
        } else if (work_ == Work::mixed) {
            verify_mixed();
        } else {
            take_calls(targets_, ticks_);
        }
    }

private:
    bool is_idle() const { return work_ == Work::idle || work_ == Work::idle_4; }

    void schedule(size_t entry) {
        Target &target = targets_[entry / per_target_];
        if (is_idle()) {
            scheduler_.add_timer(target, random_.quiet_interval(IDLE_SECONDS), CCSCHED_FOREVER,
                                 CALLBACKS[entry % per_target_]);
        } else if (work_ == Work::mixed) {
            intervals_[entry] = random_.mixed_interval();
            scheduler_.add_timer(target, intervals_[entry]);
        } else if (work_ == Work::every_frame) {
            // A random half, since a branch predictor would learn any pattern.
            const bool finite = order_[entry] % 2 == 0;
            scheduler_.add_timer(target, 0, finite ? LARGE_REPEAT : CCSCHED_FOREVER);
        } else {
            scheduler_.add_update(target);
        }
    }

    void run(size_t ticks) {
        for (size_t i = 0; i < ticks; ++i) {
            scheduler_.tick();
        }
        ticks_ += ticks;
    }

    void verify_idle() {
        take_calls(targets_, 0);
        scheduler_.ring_quiet_timers(IDLE_SECONDS);
        for (size_t i = 0; i < targets_.size(); ++i) {
            const size_t timers = std::min(per_target_, entries_ - i * per_target_);
            expect_calls(targets_[i], timers, timers);
        }
    }

    void verify_mixed() const {
        constexpr double FLOAT_DRIFT = 1.0001;
        const double seconds = static_cast<double>(ticks_) * FRAME;
        for (size_t i = 0; i < entries_; ++i) {
            const double shortest = intervals_[i] / FLOAT_DRIFT;
            const double longest = intervals_[i] * FLOAT_DRIFT + (rounds_up_ ? FRAME : 0);
            expect_calls(targets_[i], static_cast<uint64_t>(seconds / longest),
                         static_cast<uint64_t>(std::ceil(seconds / shortest)));
        }
    }

    Work work_;
    size_t entries_;
    size_t per_target_;
    // Whether each period lasts a whole number of frames.
    bool rounds_up_;
    Random random_;
    Targets targets_;
    std::vector<uint32_t> order_;
    std::vector<double> intervals_;
    Scheduler scheduler_;
    uint64_t ticks_ = 0;
    Repeater repeater_;
};

} // namespace

void fresh_ticks(Work work, const Cell &cell, Report &report) {
    BareCall bare(cell.entries);
    Scene scene(work, cell);
    scene.warm_up();
    const Figures ns = medians(cell.seconds, [&] {
        return Figures{scene.sample(), bare.sample()};
    });
    scene.verify();
    report.add(cell.row(ns[0], ns[1]));
}

void old_ticks(Work work, const Cell &cell, Report &report) {
    BareCall bare(cell.entries);
    Scene fresh(work, cell);
    Scene old(work, cell);
    old.age();
    fresh.warm_up();
    old.warm_up();
    const Figures ns = medians(cell.seconds, [&] {
        return Figures{old.sample(), bare.sample(), fresh.sample()};
    });
    fresh.verify();
    old.verify();
    Row row = cell.row(ns[0], ns[1]);
    row.baseline = Baseline{"fresh_ns", "a fresh scene", ns[2]};
    report.add(row);
}
