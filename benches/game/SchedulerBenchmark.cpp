// A benchmark of the engine's scheduler in ordinary game code, for cocos2d-x 2.0.3 to 4.0 and
// axmol. It uses nothing of ccsched's, so run it in a release build before the swap and after. It
// is one file so that it is easy to add to a game, and it needs only C++98 on 2.x.
//
// Add this file to your game, and in AppDelegate::applicationDidFinishLaunching write
//
//     bool runSchedulerBenchmark();
//     runSchedulerBenchmark();
//
// It takes under a minute and writes a table to the engine's log. Or define
// SCHEDULER_BENCHMARK_MAIN for a program of its own, which needs no window:
//
//     SchedulerBenchmark [SECONDS_PER_SAMPLE [MOST_NODES]]    times every case at several sizes
//     SchedulerBenchmark --time NODES [CASE]                  times one size
//     SchedulerBenchmark --count NODES [CASE]                 runs fixed work for callgrind
//
// Times are processor time, the median of seven samples, and include the callbacks. `calls` counts
// the callbacks in a scene's first 600 rounds, and must be the same before the swap and after. The
// whole games on axmol are an exception, because its stock order of timers depends on addresses.

#if defined(__has_include)
#if __has_include("axmol.h")
#define ON_AXMOL
#endif
#endif

#ifdef ON_AXMOL
#include "axmol.h"
#else
#include "cocos2d.h"
#endif

#include <algorithm>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <string>
#include <time.h>
#include <vector>

// The names that differ between engines. From 3.0 on there are also lambdas with keys, and posts.

#ifdef ON_AXMOL
namespace engine = ax;
typedef ax::Object GameObject;
#define HAS_LAMBDAS
#define LOG_LINE(line) AXLOGI("{}", line)
#define POST runOnAxmolThread
#elif COCOS2D_VERSION >= 0x00030000
namespace engine = cocos2d;
typedef cocos2d::Ref GameObject;
#define HAS_LAMBDAS
#define LOG_LINE(line) cocos2d::log("%s", line)
#define POST performFunctionInCocosThread
#else
namespace engine = cocos2d;
typedef cocos2d::CCObject GameObject;
#define LOG_LINE(line) cocos2d::CCLog("%s", line)
#endif

#ifdef HAS_LAMBDAS
#include <thread>
typedef engine::Scheduler GameScheduler;
#define SCHEDULE_UPDATE scheduleUpdate
#define UNSCHEDULE_UPDATE unscheduleUpdate
#define SCHEDULE_TIMER(method, target, interval, repeat, delay, paused) \
    schedule(method, target, interval, repeat, delay, paused)
#define UNSCHEDULE_TIMER unschedule
#define UNSCHEDULE_ALL unscheduleAllForTarget
#else
typedef engine::CCScheduler GameScheduler;
#define SCHEDULE_UPDATE scheduleUpdateForTarget
#define UNSCHEDULE_UPDATE unscheduleUpdateForTarget
#define UNSCHEDULE_TIMER unscheduleSelector
#if COCOS2D_VERSION >= 0x00020100
#define SCHEDULE_TIMER(method, target, interval, repeat, delay, paused) \
    scheduleSelector(method, target, interval, repeat, delay, paused)
#define UNSCHEDULE_ALL unscheduleAllForTarget
#else
#define SCHEDULE_TIMER(method, target, interval, repeat, delay, paused) \
    scheduleSelector(method, target, interval, paused, repeat, delay)
#define UNSCHEDULE_ALL unscheduleAllSelectorsForTarget
#endif
#endif

#define METHOD(name) static_cast<engine::SEL_SCHEDULE>(&name) // NOLINT: a name is no operand

namespace {

const float frame_time = 1.0F / 60;
const unsigned int forever = UINT_MAX - 1;

class Actor;

// The state of the one scene that is running.
GameScheduler *scheduler;
std::vector<Actor *> actors;
std::vector<Actor *> dead;
unsigned long calls;
unsigned int seed;

// This is not rand(), so that the game's own sequence is left alone.
unsigned int roll(size_t sides) {
    seed = seed * 1664525U + 1013904223U;
    return (seed >> 8) % static_cast<unsigned int>(sides);
}

float seconds(float least, float most) {
    return least + (most - least) * static_cast<float>(roll(1000)) / 1000;
}

// An actor is as large as a node, and calls the scheduler as a node does. It does nothing else, so
// that the times are the scheduler's.
class Actor : public GameObject {
public:
    Actor() : place_(0), paused_(true), alive_(true) {}

    virtual void update(float) { ++calls; }
    virtual void think_virtually(float) { ++calls; }
    void think(float) { ++calls; }
    void expire(float) {
        ++calls;
        die();
    }

    // Schedules what the actor starts with. It is not yet in the scene, and so is paused.
    virtual void init() {}

    void enter() {
        place_ = actors.size();
        actors.push_back(this);
        init();
        resume();
    }

    // The actor leaves the scene at once, and is freed after the frame.
    void die() {
        if (!alive_) return;
        alive_ = false;
        pause();
        scheduler->UNSCHEDULE_ALL(this);
        actors[place_] = actors.back();
        actors[place_]->place_ = place_;
        actors.pop_back();
        dead.push_back(this);
    }

    void pause() {
        paused_ = true;
        scheduler->pauseTarget(this);
    }

    void resume() {
        paused_ = false;
        scheduler->resumeTarget(this);
    }

    void start_updates(int priority = 0) { scheduler->SCHEDULE_UPDATE(this, priority, paused_); }

    void every(float interval, engine::SEL_SCHEDULE method, unsigned int repeat = forever) {
        scheduler->SCHEDULE_TIMER(method, this, interval, repeat, 0, paused_);
    }

    void after(float delay, engine::SEL_SCHEDULE method) {
        scheduler->SCHEDULE_TIMER(method, this, 0, 0, delay, paused_);
    }

#ifdef HAS_LAMBDAS
    void after(float delay, engine::SEL_SCHEDULE method, const char *key) {
        scheduler->schedule([this, method](float dt) { (this->*method)(dt); }, this, 0, 0, delay,
                            paused_, key);
    }

    bool ask(engine::SEL_SCHEDULE method) { return scheduler->isScheduled(method, this); }
#else
    void after(float delay, engine::SEL_SCHEDULE method, const char *) { after(delay, method); }

    // This is the only question that 2.x answers.
    bool ask(engine::SEL_SCHEDULE) { return scheduler->isTargetPaused(this); }
#endif

    // Something in a whole game has struck this actor.
    virtual void hit() {}

    char rest_of_a_node[700];

private:
    size_t place_;
    bool paused_;
    bool alive_;
};

template <class Kind> void spawn() { (new Kind)->enter(); }

Actor *any_actor() { return actors[roll(actors.size())]; }

void free_the_dead() {
    for (size_t i = 0; i < dead.size(); ++i) dead[i]->release();
    dead.clear();
}

void tick() {
    scheduler->update(frame_time);
    free_the_dead();
}

// The first whole game is a shooter. Ships fire bullets, which strike a random actor or fly off.

class Bullet : public Actor {
    void init() {
        start_updates();
        after(0.6F, METHOD(Actor::expire));
    }

    void update(float) {
        ++calls;
        if (roll(40) != 0) return;
        any_actor()->hit();
        die();
    }
};

class Explosion : public Actor {
    void init() { after(0.3F, METHOD(Actor::expire), "remove_after_explosion"); }
};

class Ship : public Actor {
    void init() {
        start_updates();
        every(seconds(0.3F, 0.9F), METHOD(Ship::fire));
    }

    void fire(float) {
        ++calls;
        spawn<Bullet>();
    }

    void hit() {
        if (roll(3) != 0) {
            if (!ask(METHOD(Actor::think))) after(0.2F, METHOD(Actor::think));
            return;
        }
        spawn<Explosion>();
        spawn<Ship>();
        die();
    }
};

// In the tower defence, towers change their rate of fire, and creeps are poisoned or frozen.

class Creep : public Actor {
    void init() {
        start_updates(1);
        after(seconds(1, 8), METHOD(Creep::arrive));
    }

    void arrive(float) {
        ++calls;
        spawn<Creep>();
        die();
    }

    // A second hit thaws a frozen creep.
    void hit() {
        if (scheduler->isTargetPaused(this)) {
            resume();
        } else if (roll(4) == 0) {
            pause();
        } else {
            every(0.25F, METHOD(Actor::think), 3);
        }
    }
};

class Tower : public Actor {
    void init() {
        every(0.1F, METHOD(Tower::aim));
        every(seconds(0.2F, 0.6F), METHOD(Tower::fire));
    }

    void aim(float) {
        ++calls;
        ask(METHOD(Tower::fire));
    }

    void fire(float) {
        ++calls;
        any_actor()->hit();
        every(seconds(0.2F, 0.6F), METHOD(Tower::fire));
    }
};

void spawn_tower_or_creep() { roll(3) == 0 ? spawn<Tower>() : spawn<Creep>(); }

// In the puzzle, each tile goes through a chain of one-shots, and then makes way for another.

class Tile : public Actor {
    void init() { after(seconds(0.1F, 3), METHOD(Tile::match), "match"); }

    void match(float) {
        ++calls;
        every(0, METHOD(Actor::think_virtually));
        after(0.2F, METHOD(Tile::fall), "fall");
    }

    void fall(float) {
        ++calls;
        scheduler->UNSCHEDULE_TIMER(METHOD(Actor::think_virtually), this);
        after(0.15F, METHOD(Tile::clear));
    }

    void clear(float) {
        ++calls;
#ifdef HAS_LAMBDAS
        scheduler->POST([] { ++calls; });
#endif
        spawn<Explosion>();
        spawn<Tile>();
        die();
    }
};

// In the village, people walk at one of several priorities, ask about a cooldown, and rest.

class Villager : public Actor {
    void init() { walk(); }

    void walk() {
        start_updates(static_cast<int>(roll(5)) - 2);
        after(seconds(0.5F, 3), METHOD(Villager::rest));
    }

    void update(float) {
        ++calls;
        if (roll(4) == 0 && !ask(METHOD(Actor::think)) && roll(10) == 0) {
            after(1, METHOD(Actor::think));
        }
    }

    void rest(float) {
        ++calls;
        scheduler->UNSCHEDULE_UPDATE(this);
        after(seconds(0.2F, 1), METHOD(Villager::wake), "wake");
    }

    void wake(float) {
        ++calls;
        walk();
    }
};

// The remaining cases each do one kind of work.

class Updating : public Actor {
    void init() { start_updates(); }
};

class Layered : public Actor {
    void init() { start_updates(static_cast<int>(roll(16))); }
};

template <int milliseconds> class Timed : public Actor {
    void init() { every(static_cast<float>(milliseconds) / 1000, METHOD(Actor::think)); }
};

class Thinking : public Actor {
    void init() { every(seconds(0.5F, 5), METHOD(Actor::think)); }
};

class Enemy : public Actor {
    void init() {
        start_updates();
        every(seconds(0.5F, 5), METHOD(Actor::think));
    }
};

class VirtualTimer : public Actor {
    void init() { every(0, METHOD(Actor::think_virtually)); }
};

class AskingUpdate : public Updating {
    void update(float) {
        ++calls;
        ask(METHOD(Actor::think));
    }
};

class AskingTimer : public Actor {
    void init() { every(0, METHOD(AskingTimer::step)); }

    void step(float) {
        ++calls;
        ask(METHOD(Actor::think));
    }
};

class Rearming : public Actor {
    void init() { every(0.05F, METHOD(Rearming::rearm)); }

    void rearm(float) {
        ++calls;
        every(0.05F, METHOD(Rearming::rearm));
    }
};

class Chained : public Actor {
    void init() { after(0.05F, METHOD(Chained::tic)); }

    void tic(float) {
        ++calls;
        after(0.05F, METHOD(Chained::tac));
    }

    void tac(float) {
        ++calls;
        after(0.05F, METHOD(Chained::tic));
    }
};

// By the time that it has all its nodes, the scene has replaced ten for each one.
void spawn_after_many_deaths() {
    spawn<Enemy>();
    for (int i = 0; i < 10; ++i) {
        any_actor()->die();
        spawn<Enemy>();
    }
    if (actors.size() % 10 == 0) tick();
}

void reschedule_one() {
    Actor *actor = any_actor();
    scheduler->UNSCHEDULE_ALL(actor);
    actor->init();
}

void change_one_priority() {
    Actor *actor = any_actor();
    scheduler->UNSCHEDULE_UPDATE(actor);
    actor->init();
}

// This is what onEnter, onExit and cleanup do for every node, whether it has entries or not.
void plain_node_lives() {
    for (size_t i = 0; i < actors.size(); ++i) {
        actors[i]->resume();
        actors[i]->pause();
        scheduler->UNSCHEDULE_ALL(actors[i]);
    }
}

void bullet_lives() {
    for (size_t i = 0; i < actors.size(); ++i) {
        actors[i]->start_updates();
        actors[i]->resume();
    }
    tick();
    for (size_t i = 0; i < actors.size(); ++i) {
        actors[i]->pause();
        scheduler->UNSCHEDULE_ALL(actors[i]);
    }
}

void pause_and_resume() {
    for (size_t i = 0; i < actors.size(); ++i) actors[i]->pause();
    for (size_t i = 0; i < actors.size(); ++i) actors[i]->resume();
}

void restart_cooldowns() {
    for (size_t i = 0; i < actors.size(); ++i) actors[i]->every(5, METHOD(Actor::think));
}

#ifdef HAS_LAMBDAS
class LambdaTimer : public Actor {
    void init() {
        scheduler->schedule([this](float dt) { think(dt); }, this, 0, true, "think");
    }
};

class CoolingDown : public Actor {
    void init() {
        scheduler->schedule([](float) {}, this, 5, true, "cooldown");
    }
};

void one_shot_lambdas() {
    for (Actor *actor : actors) {
        scheduler->schedule([actor](float dt) { actor->think(dt); }, actor, 0, 0, 0.01F, false,
                            "remove_after_explosion");
    }
    tick();
    tick();
}

void ask_by_key() {
    static const std::string key = "cooldown";
    for (Actor *actor : actors) calls += scheduler->isScheduled(key, actor) ? 1 : 0;
}

void post_for_each() {
    for (Actor *actor : actors) scheduler->POST([actor] { actor->think(0); });
    tick();
}
#endif

const long checked_rounds = 600;

struct Case {
    const char *name;
    void (*add_node)();
    void (*round)();
    size_t most_nodes;
    // On any engine, each node gets between this many calls in the checked rounds.
    unsigned long least_calls, most_calls;
};

const size_t any_number = 1000000;

const Case cases[] = {
    {"game-shooter", spawn<Ship>, tick, 2000, 600, 1500},
    {"game-towers", spawn_tower_or_creep, tick, 2000, 100, 700},
    {"game-puzzle", spawn<Tile>, tick, 2000, 40, 200},
    {"game-village", spawn<Villager>, tick, 2000, 300, 600},
    {"updates", spawn<Updating>, tick, any_number, 600, 600},
    {"idle-timers", spawn<Timed<INT_MAX> >, tick, any_number, 0, 0},
    {"mixed-timers", spawn<Thinking>, tick, any_number, 1, 20},
    {"tenth-second-timers", spawn<Timed<100> >, tick, 2000, 85, 100},
    // A timer's first frame only starts it.
    {"every-frame-timers", spawn<Timed<0> >, tick, any_number, 599, 599},
    {"frame-virtual", spawn<VirtualTimer>, tick, 2000, 599, 599},
    {"new-scene", spawn<Enemy>, tick, any_number, 601, 620},
    {"old-scene", spawn_after_many_deaths, tick, any_number, 601, 621},
    {"updates-that-ask", spawn<AskingUpdate>, tick, 2000, 600, 600},
    {"frame-timers-that-ask", spawn<AskingTimer>, tick, 2000, 599, 599},
    {"rearming", spawn<Rearming>, tick, 2000, 80, 200},
    {"one-shot-chain", spawn<Chained>, tick, 2000, 100, 200},
    {"plain-node-life", spawn<Actor>, plain_node_lives, 2000, 0, 0},
    {"bullet-life", spawn<Actor>, bullet_lives, 2000, 600, 600},
    {"pause-resume", spawn<Enemy>, pause_and_resume, 2000, 0, 0},
    {"restart-cooldown", spawn<Thinking>, restart_cooldowns, 2000, 0, 0},
    {"churn", spawn<Thinking>, reschedule_one, any_number, 0, 0},
    {"priority-insert", spawn<Layered>, change_one_priority, any_number, 0, 0},
#ifdef HAS_LAMBDAS
    {"frame-lambda", spawn<LambdaTimer>, tick, 2000, 599, 599},
    {"once-lambda", spawn<Actor>, one_shot_lambdas, 2000, 600, 600},
    {"is-scheduled-key", spawn<CoolingDown>, ask_by_key, 2000, 600, 600},
    {"posts", spawn<Actor>, post_for_each, 2000, 600, 600},
#endif
};
const size_t case_count = sizeof cases / sizeof *cases;

// These two have one size. Each of five enemies has an update and a timer.
const Case empty_scene = {"empty", spawn<Actor>, tick, 0, 0, 0};
const Case ten_entries = {"ten-entries", spawn<Enemy>, tick, 5, 601, 620};

// A scene has a scheduler of its own, so that the game's entries are neither timed nor disturbed.
class Scene {
public:
    Scene(const Case &kind, size_t nodes) {
        scheduler = new GameScheduler;
        seed = 1;
#ifndef HAS_LAMBDAS
        // In 2.x a finite timer ends only on the director's scheduler.
        games_own_ = engine::CCDirector::sharedDirector()->getScheduler();
        games_own_->retain();
        engine::CCDirector::sharedDirector()->setScheduler(scheduler);
#endif
        // No real game's tables are empty, and stock frees a table when its last entry goes.
        for (size_t i = 0; nodes > ten_entries.most_nodes && i < scenery_count; ++i) {
            scenery_[i].start_updates();
            scenery_[i].every(1, METHOD(Actor::think));
        }
        for (size_t i = 0; i < nodes; ++i) kind.add_node();
        calls = 0;
    }

    ~Scene() {
        while (!actors.empty()) actors.back()->die();
        free_the_dead();
        for (size_t i = 0; i < scenery_count; ++i) scheduler->UNSCHEDULE_ALL(&scenery_[i]);
#ifndef HAS_LAMBDAS
        engine::CCDirector::sharedDirector()->setScheduler(games_own_);
        games_own_->release();
#endif
        scheduler->release();
    }

private:
    enum { scenery_count = 8 };
    Actor scenery_[scenery_count];
#ifndef HAS_LAMBDAS
    GameScheduler *games_own_;
#endif
};

void run(const Case &kind, long rounds) {
    while (rounds-- > 0) kind.round();
}

double seconds_for(const Case &kind, long rounds) {
    const clock_t start = clock();
    run(kind, rounds);
    return static_cast<double>(clock() - start) / CLOCKS_PER_SEC;
}

double median_nanoseconds(const Case &kind, double sample_seconds) {
    long rounds = 1;
    while (seconds_for(kind, rounds) < sample_seconds) rounds *= 2;
    double samples[7];
    for (int i = 0; i < 7; ++i) samples[i] = seconds_for(kind, rounds);
    std::sort(samples, samples + 7);
    return samples[3] * 1e9 / static_cast<double>(rounds);
}

const char *unit(const Case &kind) {
    if (kind.round == reschedule_one || kind.round == change_one_priority) return "operation";
    return kind.round == tick ? "tick" : "round";
}

typedef void (*Print)(const char *line);

const char heading[] = "case                   nodes           ns per          calls";

// Prints one row, and returns whether the callbacks ran as often as they should.
bool measure(const Case &kind, size_t nodes, double sample_seconds, Print print) {
    const Scene scene(kind, nodes);
    run(kind, checked_rounds);
    const unsigned long made = calls;
    const bool right = made >= nodes * kind.least_calls && made <= nodes * kind.most_calls;
    const double nanoseconds = median_nanoseconds(kind, sample_seconds);

    // Old versions of Visual Studio have no snprintf. The fields are all of bounded width.
    char line[512];
    sprintf(line, "%-21s %6lu %12.1f %-9s %8lu%s", kind.name, static_cast<unsigned long>(nodes),
            nanoseconds, unit(kind), made, right ? "" : " WRONG");
    print(line);
    return right;
}

bool measure_all(double sample_seconds, size_t most_nodes, Print print) {
    print(heading);
    bool right = measure(empty_scene, empty_scene.most_nodes, sample_seconds, print);
    right = measure(ten_entries, ten_entries.most_nodes, sample_seconds, print) && right;
    for (size_t i = 0; i < case_count; ++i) {
        for (size_t nodes = 10; nodes <= std::min(most_nodes, cases[i].most_nodes); nodes *= 10) {
            right = measure(cases[i], nodes, sample_seconds, print) && right;
        }
    }
    return right;
}

void log_line(const char *line) { LOG_LINE(line); }

const double default_sample_seconds = 0.02;
const size_t default_most_nodes = 10000;

} // namespace

// Returns whether the callbacks ran as often as they should.
bool runSchedulerBenchmark() {
    return measure_all(default_sample_seconds, default_most_nodes, log_line);
}

#ifdef SCHEDULER_BENCHMARK_MAIN
namespace {

const long counted_rounds = 60;

void print_line(const char *line) { puts(line); }

// Callgrind is told to count each call of this function, so it must keep its name.
void run_counted_rounds(const Case &kind) { run(kind, counted_rounds); }

// Prints the case, its rounds and their calls. The rounds before them fill the scene.
bool count(const Case &kind, size_t nodes) {
    const Scene scene(kind, nodes);
    run(kind, kind.round == tick ? 2 * counted_rounds : 3);
    calls = 0;
    void (*volatile not_inlined)(const Case &) = run_counted_rounds;
    not_inlined(kind);
    return printf("%s %ld %lu\n", kind.name, counted_rounds, calls) > 0;
}

bool time_case(const Case &kind, size_t nodes) {
    return measure(kind, nodes, default_sample_seconds, print_line);
}

int run_one_size(bool (*run_case)(const Case &, size_t), size_t nodes, const char *only) {
    bool found = false;
    bool right = true;
    for (size_t i = 0; i <= case_count; ++i) {
        const Case &kind = i < case_count ? cases[i] : ten_entries;
        if (only && strcmp(only, kind.name) != 0) continue;
        found = true;
        right = run_case(kind, i < case_count ? nodes : kind.most_nodes) && right;
    }
    if (!found) fprintf(stderr, "This engine has no case named %s.\n", only);
    return found && right ? 0 : 1;
}

bool read_number(const char *text, double least, double most, double &number) {
    char *end = NULL;
    number = strtod(text, &end);
    return end != text && *end == '\0' && number >= least && number <= most;
}

int usage(const char *program) {
    fprintf(stderr,
            "usage: %s [SECONDS_PER_SAMPLE, to 1 [MOST_NODES, to 1000000]]\n"
            "       %s --time|--count NODES, from 10 to 1000000 [CASE]\n",
            program, program);
    return 2;
}

} // namespace

int main(int argc, char **argv) {
#if defined(HAS_LAMBDAS) && !defined(__EMSCRIPTEN__)
    // Outside a browser every real game has threads, and locks and the allocator cost more once
    // there has been one.
    std::thread([] {}).join();
#endif
    double sample_seconds = default_sample_seconds;
    double nodes = default_most_nodes;
    const bool counting = argc > 1 && strcmp(argv[1], "--count") == 0;
    if (counting || (argc > 1 && strcmp(argv[1], "--time") == 0)) {
        if (argc < 3 || argc > 4 || !read_number(argv[2], 10, any_number, nodes)) {
            return usage(argv[0]);
        }
        return run_one_size(counting ? count : time_case, static_cast<size_t>(nodes), argv[3]);
    }
    if (argc > 3 || (argc > 1 && !read_number(argv[1], 0, 1, sample_seconds)) ||
        (argc > 2 && !read_number(argv[2], 0, any_number, nodes))) {
        return usage(argv[0]);
    }
    return measure_all(sample_seconds, static_cast<size_t>(nodes), print_line) ? 0 : 1;
}
#endif
