// Five frames of a game with a hitch. The trace goes to stdout, and the timings to stderr:
//
//     chrome_trace > trace.json
#include "chrome_trace.hpp"

using std::chrono::microseconds;
using std::chrono::milliseconds;
using std::chrono::steady_clock;

static void spin_until(steady_clock::time_point end) {
    while (steady_clock::now() < end) {
    }
}

// A callback that stands in for real work.
struct Work {
    microseconds length;
    void operator()() const { spin_until(steady_clock::now() + length); }
};

int main() {
    const auto update = [](const char *target, const char *name) {
        return ccsched::UpdateOptions().target_name(target).name(name);
    };
    const auto timer = [](const char *target, const char *key) {
        return ccsched::TimerOptions().target_name(target).key(key);
    };
    int physics = 0, enemies = 0, level = 0;

    ccsched::Scheduler scheduler;
    scheduler.schedule_update(&physics, Work{milliseconds(7)}, -1, update("World", "step"));
    scheduler.schedule_update(&enemies, Work{milliseconds(5)}, 0, update("AI", "move"));
    scheduler.schedule_timer(&enemies, Work{milliseconds(4)}, milliseconds(50), CCSCHED_FOREVER, {},
                             timer("AI", "plan"));
    scheduler.schedule_timer(&level, Work{milliseconds(22)}, milliseconds(30), 0, {},
                             timer("Level", "autosave"));
    ccsched_set_diagnostics(scheduler.get(), CCSCHED_DIAGNOSE_TIMINGS);
    {
        ChromeTrace trace(scheduler, stdout);
        const microseconds frame(16667);
        for (int i = 0; i < 5; ++i) {
            const auto start = steady_clock::now();
            if (trace.tick(frame) != CCSCHED_OK) return 1;
            spin_until(start + frame);
        }
    }

    const auto print = [](void *, const char *line) { std::fprintf(stderr, "%s\n", line); };
    ccsched_print_timings(scheduler.get(), print, nullptr);
    return std::fflush(stdout) != 0 || std::ferror(stdout);
}
