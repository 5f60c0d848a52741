// Slow motion and a pause menu. The world has a clock of its own; the menu stays on the default
// clock, so it runs at full speed while the world slows or stops.
#include "ccsched.hpp"

#include <cstdio>

using std::chrono::milliseconds;

struct Runner {
    float metres = 0;
    int breaths = 0;

    void run(float dt) { metres += 8 * dt; }
    void breathe() { ++breaths; }
};

int main() {
    Runner runner;
    int blinks = 0;

    ccsched::Scheduler scheduler;
    ccsched_clock world = 0;
    if (scheduler.create_clock(&world) != CCSCHED_OK) return 1;

    scheduler.schedule_update(&runner, &Runner::run, 0, ccsched::UpdateOptions().clock(world));
    scheduler.schedule_timer(&runner, &Runner::breathe, milliseconds(250), CCSCHED_FOREVER, {},
                             ccsched::TimerOptions().clock(world));

    const auto play_one_second = [&](const char *what) {
        for (int frame = 0; frame < 60; ++frame) scheduler.tick(ccsched::Seconds(1.0 / 60));
        std::printf("%-12s %4.1f m, %d breaths, %d blinks of the menu's cursor\n", what,
                    runner.metres, runner.breaths, blinks);
    };

    play_one_second("full speed");

    scheduler.set_time_scale(world, 0.25);
    play_one_second("slow motion");

    {
        scheduler.pause_clock(world);
        const ccsched::ScopedHandle cursor = scheduler.schedule_timer(
            nullptr, [&] { ++blinks; }, milliseconds(500));
        play_one_second("pause menu");
        scheduler.resume_clock(world);
    }

    scheduler.set_time_scale(world, 1);
    play_one_second("full speed");
}
