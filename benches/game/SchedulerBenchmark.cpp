// A benchmark of the engine's scheduler in ordinary game code, for cocos2d-x 2.0.4 to 4.0. C++98.
// It uses nothing of ccsched's, so run it in a release build before the swap and after.
//
// Add this file to your game, and in AppDelegate::applicationDidFinishLaunching write
//
//     bool runSchedulerBenchmark();
//     runSchedulerBenchmark();
//
// It takes some 15 seconds and writes a table to the engine's log. Or define
// SCHEDULER_BENCHMARK_MAIN for a program of its own, which needs no window:
//
//     SchedulerBenchmark [SECONDS_PER_SAMPLE [MOST_NODES]]
//
// Times are processor time, the median of seven samples, and include the callbacks. `calls` counts
// the callbacks in a scene's first 600 frames, and must be the same before the swap and after.

#include "cocos2d.h"

#include <algorithm>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <vector>

namespace {

#if COCOS2D_VERSION >= 0x00030000
typedef cocos2d::Node GameNode;
typedef cocos2d::Scheduler GameScheduler;
#define LOG_LINE cocos2d::log
#define SCHEDULE_UPDATE scheduleUpdate
#define UNSCHEDULE_UPDATE unscheduleUpdate
#define SCHEDULE_TIMER schedule
#else
typedef cocos2d::CCNode GameNode;
typedef cocos2d::CCScheduler GameScheduler;
#define LOG_LINE cocos2d::CCLog
#define SCHEDULE_UPDATE scheduleUpdateForTarget
#define UNSCHEDULE_UPDATE unscheduleUpdateForTarget
#define SCHEDULE_TIMER scheduleSelector
#endif

#if COCOS2D_VERSION >= 0x00020100
#define UNSCHEDULE_ALL unscheduleAllForTarget
#else
#define UNSCHEDULE_ALL unscheduleAllSelectorsForTarget
#endif

const float frame_time = 1.0F / 60;
const long counted_frames = 600;

class Enemy : public GameNode {
public:
    Enemy() : calls(0) {}
    void update(float) { ++calls; }
    void think(float) { ++calls; }
    unsigned long calls;
};

enum Timers { no_timers, idle_timers, mixed_timers, every_frame_timers };
enum Work { tick, reschedule, change_priority };

struct Case {
    const char *name;
    bool updates;
    Timers timers;
    // Whether each node has first been replaced ten times, in random order.
    bool old;
    Work work;
};

const Case cases[] = {
    {"updates", true, no_timers, false, tick},
    {"idle-timers", false, idle_timers, false, tick},
    {"mixed-timers", false, mixed_timers, false, tick},
    {"every-frame-timers", false, every_frame_timers, false, tick},
    {"new-scene", true, mixed_timers, false, tick},
    {"old-scene", true, mixed_timers, true, tick},
    {"churn", false, mixed_timers, false, reschedule},
    {"priority-insert", true, no_timers, false, change_priority},
};

// It has a scheduler of its own, so that the game's entries are neither timed nor disturbed.
class Scene {
public:
    Scene(const Case &kind, size_t nodes) : kind_(kind), scheduler_(new GameScheduler), seed_(1) {
        for (size_t i = 0; i < nodes; ++i) enemies_.push_back(spawn());
        for (size_t i = 0; kind.old && i < 10 * nodes; ++i) {
            Enemy *&enemy = enemies_[random(nodes)];
            remove(enemy);
            enemy = spawn();
            if (i % 100 == 0) scheduler_->update(frame_time);
        }
        for (size_t i = 0; i < nodes; ++i) enemies_[i]->calls = 0;
    }

    ~Scene() {
        for (size_t i = 0; i < enemies_.size(); ++i) remove(enemies_[i]);
        scheduler_->release();
    }

    void run(Work work, long times) {
        if (work == tick) {
            while (times-- > 0) scheduler_->update(frame_time);
            return;
        }
        while (times-- > 0) {
            Enemy *enemy = enemies_[random(enemies_.size())];
            if (work == reschedule) {
                scheduler_->UNSCHEDULE_ALL(enemy);
            } else {
                scheduler_->UNSCHEDULE_UPDATE(enemy);
            }
            schedule(enemy);
        }
    }

    unsigned long calls() const {
        unsigned long total = 0;
        for (size_t i = 0; i < enemies_.size(); ++i) total += enemies_[i]->calls;
        return total;
    }

private:
    // Not rand(), so that the game's own sequence is left alone.
    size_t random(size_t bound) {
        seed_ = seed_ * 1664525U + 1013904223U;
        return (seed_ >> 8) % bound;
    }

    void schedule(Enemy *enemy) {
        if (kind_.updates) {
            const int priority = kind_.work == change_priority ? static_cast<int>(random(16)) : 0;
            scheduler_->SCHEDULE_UPDATE(enemy, priority, false);
        }
        if (kind_.timers == no_timers) return;
        float interval = kind_.timers == idle_timers ? 1e9F : 0;
        if (kind_.timers == mixed_timers) interval = static_cast<float>(500 + random(4500)) / 1000;
        scheduler_->SCHEDULE_TIMER(static_cast<cocos2d::SEL_SCHEDULE>(&Enemy::think), enemy,
                                   interval, false);
    }

    Enemy *spawn() {
        Enemy *enemy = new Enemy;
        schedule(enemy);
        return enemy;
    }

    void remove(Enemy *enemy) {
        scheduler_->UNSCHEDULE_ALL(enemy);
        enemy->release();
    }

    const Case &kind_;
    GameScheduler *scheduler_;
    std::vector<Enemy *> enemies_;
    unsigned int seed_;
};

double seconds_for(Scene &scene, Work work, long times) {
    const clock_t start = clock();
    scene.run(work, times);
    return static_cast<double>(clock() - start) / CLOCKS_PER_SEC;
}

double median_nanoseconds(Scene &scene, Work work, double sample_seconds) {
    long times = 1;
    while (seconds_for(scene, work, times) < sample_seconds) times *= 2;
    double samples[7];
    for (int i = 0; i < 7; ++i) samples[i] = seconds_for(scene, work, times);
    std::sort(samples, samples + 7);
    return samples[3] * 1e9 / static_cast<double>(times);
}

// Over the counted frames. A timer's first frame only starts it.
bool plausible(const Case &kind, unsigned long nodes, unsigned long calls) {
    unsigned long least = kind.updates ? counted_frames : 0;
    if (kind.timers == every_frame_timers) least += counted_frames - 1;
    if (kind.timers != mixed_timers) return calls == nodes * least;
    return calls >= nodes * (least + 1) && calls <= nodes * (least + 20);
}

typedef void (*Print)(const char *line);

bool measure(const Case &kind, size_t nodes, double sample_seconds, Print print) {
    Scene scene(kind, nodes);
    scene.run(tick, counted_frames);
    const unsigned long calls = scene.calls();
    const bool right = plausible(kind, static_cast<unsigned long>(nodes), calls);
    const double nanoseconds = median_nanoseconds(scene, kind.work, sample_seconds);

    // Old versions of Visual Studio have no snprintf. The fields are all of bounded width.
    char line[512];
    sprintf(line, "%-18s %6lu %12.1f %-9s %8lu%s", nodes ? kind.name : "empty",
            static_cast<unsigned long>(nodes), nanoseconds,
            kind.work == tick ? "tick" : "operation", calls, right ? "" : " WRONG");
    print(line);
    return right;
}

bool measure_all(double sample_seconds, size_t most_nodes, Print print) {
    print("case                nodes           ns per          calls");
    bool right = measure(cases[0], 0, sample_seconds, print);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; ++i) {
        for (size_t nodes = 10; nodes <= most_nodes; nodes *= 10) {
            right = measure(cases[i], nodes, sample_seconds, print) && right;
        }
    }
    return right;
}

void log_line(const char *line) { LOG_LINE("%s", line); }

const double default_sample_seconds = 0.02;
const size_t default_most_nodes = 10000;

} // namespace

// Whether the callbacks ran as often as they should.
bool runSchedulerBenchmark() {
    return measure_all(default_sample_seconds, default_most_nodes, log_line);
}

#ifdef SCHEDULER_BENCHMARK_MAIN
static void print_line(const char *line) { puts(line); }

static bool read_number(const char *text, double most, double &number) {
    char *end = NULL;
    number = strtod(text, &end);
    return end != text && *end == '\0' && number >= 0 && number <= most;
}

int main(int argc, char **argv) {
    double seconds = default_sample_seconds;
    double nodes = default_most_nodes;
    if (argc > 3 || (argc > 1 && !read_number(argv[1], 1, seconds)) ||
        (argc > 2 && !read_number(argv[2], 1e6, nodes))) {
        fprintf(stderr, "usage: %s [SECONDS_PER_SAMPLE, to 1 [MOST_NODES, to 1000000]]\n", argv[0]);
        return 2;
    }
    return measure_all(seconds, static_cast<size_t>(nodes), print_line) ? 0 : 1;
}
#endif
