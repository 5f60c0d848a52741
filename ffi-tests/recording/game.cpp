// A game that knows nothing of recording. It plays one scene, and prints how many callbacks it got.
//
//     game SCENE [FRAMES [SEED]]
#include "../dropin/game/versions.h"

#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <stdexcept>
#include <thread>

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

namespace {

using namespace GAME;
using SEL_SCHEDULE = void (Object::*)(float);

std::atomic<unsigned long> callbacks;
std::mt19937 dice; // NOLINT: a test must repeat
const unsigned int endless = UINT_MAX - 1;

unsigned int roll(unsigned int sides) { return static_cast<unsigned int>(dice() % sides); }

// As the director measures it: whole microseconds, near a sixtieth of a second.
float frame_time() { return static_cast<float>(16167 + roll(1000)) / 1e6F; }

class Thing : public Object {
public:
    ~Thing() override {
        if (on_death) on_death();
    }
#if COCOS == 2
    void update(float) override { act(); }
#else
    void update(float) { act(); }
#endif
    void think(float) { act(); }
    virtual void blink(float) { act(); }
    static SEL_SCHEDULE method(unsigned int number) {
        return selector(number % 2 ? &Thing::think : &Thing::blink);
    }

    std::function<void()> on_call, on_death;

private:
    void act() const {
        ++callbacks;
        // A copy, because the call may delete this.
        if (on_call) std::function<void()>{on_call}();
    }
};

class Scripts : ScriptHost {
public:
    std::function<void()> on_call;

private:
    void called(int, float) override {
        ++callbacks;
        on_call();
    }
    void removeScriptHandler(int) override {}
};

void tick(Scheduler &s, float dt) {
    s.update(dt);
    standin::end_frame();
}

// Posts `action`. The post's destructor runs `last`. 2.0.4 has no posts.
void post(Scheduler &s, const std::function<void()> &action,
          const std::function<void()> &last = {}) {
#if STANDIN_VERSION != 204
    const std::shared_ptr<void> capture(nullptr, [last](void *) { last ? last() : void(); });
    const auto function = [action, capture] { ++callbacks, action(); };
#if AXMOL
    s.runOnAxmolThread(function);
#else
    s.performFunctionInCocosThread(function);
#endif
#else
    (void)s, (void)action, (void)last;
#endif
}

// Every kind of call, from every kind of place, on two schedulers, by things that come and go.
class Chaos {
public:
    explicit Chaos(unsigned long frames) {
        scripts_.on_call = [this] { maybe_act(); };
        for (Thing *&thing : things_) thing = spawn();
        schedule_update(*schedulers_[0], &clockwork_, 1, false);
        clockwork_.on_call = [this] { schedulers_[1]->update(frame_time() / 2); };
        for (unsigned long frame = 0; frame < frames; ++frame) {
            budget_ = 30;
            for (unsigned int calls = roll(6); calls > 0; --calls) act();
            if (roll(50) == 0) schedule_update(*schedulers_[0], &clockwork_, 1, false);
            tick(*schedulers_[0], roll(20) == 0 ? 0.25F : frame_time());
        }
        budget_ = 0;
        for (Thing *thing : things_) kill(thing);
        for (Scheduler *s : schedulers_) s->release();
    }

private:
    Thing *spawn() {
        auto *thing = new Thing;
        thing->on_call = thing->on_death = [this] { maybe_act(); };
        return thing;
    }

    void kill(Thing *thing) {
        for (Scheduler *s : schedulers_) clear(*s, thing);
        thing->release();
    }

    void maybe_act() {
        while (budget_ > 0 && roll(5) == 0) act();
    }

    void act() {
        --budget_;
        Scheduler &s = *schedulers_[roll(4) == 0];
        Thing *&place = things_[roll(24)];
        Thing *const thing = place;
        const float interval = static_cast<float>(roll(4) * roll(30)) / 100;
        const float delay = roll(3) == 0 ? 0.05F : 0;
        const unsigned int repeat = roll(2) == 0 ? endless : roll(3);
        const int priority = static_cast<int>(roll(5)) - 2;
        const bool paused = roll(8) == 0;
        const SEL_SCHEDULE method = Thing::method(roll(2));
        switch (roll(COCOS == 3 ? 21 : 17)) {
        case 0:
        case 1: return schedule(s, method, thing, interval, repeat, delay, paused);
        case 2:
        case 3: return schedule_update(s, thing, priority, paused);
        case 4: return unschedule(s, method, thing);
        case 5: return unschedule_update(s, thing);
        case 6: return s.pauseTarget(thing);
        case 7:
        case 8: return s.resumeTarget(thing);
        case 9: place = spawn(); return kill(thing);
        case 10: return void(s.isTargetPaused(thing));
        case 11:
            return post(
                s, [this] { maybe_act(); }, [this] { maybe_act(); });
        case 12: return scripts_ids_.push_back(s.scheduleScriptFunc(1, interval, paused));
        case 13:
        case 14: return s.unscheduleScriptEntry(take_script_id());
        case 15: return s.setTimeScale(roll(2) == 0 ? 1 : interval * 2);
        case 16: return act_on_all(s, priority);
#if COCOS == 3
        case 17: return s.unschedule(key(), thing);
        case 18: return void(s.isScheduled(key(), thing) && s.isScheduled(method, thing));
        default:
            const std::shared_ptr<void> capture(nullptr, [this](void *) { maybe_act(); });
            const auto function = [this, capture](float) { ++callbacks, maybe_act(); };
            // The capture's destructor may kill the thing, but only after this call has acted.
            s.schedule(function, thing, interval, repeat, delay, paused, key());
#endif
        }
    }

    void act_on_all(Scheduler &s, int priority) {
        if (roll(10) == 0) return clear_from(s, priority);
        if (roll(10) != 0) return;
        for (void *paused : pause_from(s, priority)) s.resumeTarget(static_cast<Object *>(paused));
    }

    unsigned int take_script_id() {
        if (scripts_ids_.empty()) return 1;
        const unsigned int id = scripts_ids_.back();
        scripts_ids_.pop_back();
        return id;
    }

    static std::string key() {
        const std::string keys[] = {"tick", "tick ", std::string("a\0b\r\n\"\\#,~\xff%s", 13)};
        return keys[roll(3)];
    }

    int budget_ = 0;
    Scripts scripts_;
    Thing clockwork_;
    Scheduler *schedulers_[2] = {new Scheduler, new Scheduler};
    Thing *things_[24] = {};
    std::vector<unsigned int> scripts_ids_;
};

// 2,000 nodes, each with an update and a timer. One in ten asks a question in each update. In each
// frame `deaths` nodes, chosen at random, are replaced with the calls that the engine's nodes make.
void busy(unsigned long frames, unsigned int deaths) {
    Scheduler s;
    const auto spawn = [&s](size_t index) {
        auto *thing = new Thing;
        if (index % 10 == 0) thing->on_call = [&s, thing] { s.isTargetPaused(thing); };
        const float interval = index % 4 == 0 ? 0.1F : static_cast<float>(50 + roll(450)) / 100;
        schedule_update(s, thing, 0, true);
        schedule(s, Thing::method(1), thing, interval, endless, 0, true);
        s.resumeTarget(thing);
        return thing;
    };
    const auto kill = [&s](Thing *thing) {
        s.pauseTarget(thing);
        clear(s, thing);
        thing->release();
    };
    std::vector<Thing *> things(2000);
    for (size_t i = 0; i < things.size(); ++i) things[i] = spawn(i);
    for (unsigned long frame = 0; frame < frames; ++frame) {
        for (unsigned int i = 0; i < deaths; ++i) {
            const size_t index = roll(2000);
            kill(things[index]);
            things[index] = spawn(index);
        }
        tick(s, frame_time());
    }
    for (Thing *thing : things) kill(thing);
}

#if COCOS == 3
// Its destructor lets other threads make their calls.
std::function<void(float)> slow_to_destroy() {
    const std::shared_ptr<void> capture(nullptr, [](void *) { std::this_thread::yield(); });
    return [capture](float) { ++callbacks; };
}
#endif

// Workers make every kind of call while the game ticks. One callback even waits for a worker.
void threads(unsigned long frames) {
    Thing things[8];
    Thing waiter;
    Scheduler s;
    const auto work = [&](unsigned int seed, const std::atomic<bool> &done) {
        for (std::minstd_rand own(seed); !done; std::this_thread::yield()) {
            Thing *thing = &things[own() % 8];
            switch (own() % (COCOS == 3 ? 13 : 9)) {
            case 0: post(s, [] {}); break;
            case 1: s.pauseTarget(thing); break;
            case 2: s.resumeTarget(thing); break;
            case 3: schedule_update(s, thing, static_cast<int>(own() % 3), false); break;
            case 4: schedule(s, Thing::method(own() % 2), thing, 0, own() % 3, 0, false); break;
            case 5: own() % 2 ? clear(s, thing) : unschedule_update(s, thing); break;
            case 6: unschedule(s, Thing::method(own() % 2), thing); break;
            case 7: s.setTimeScale(own() % 2 ? 1 : 0.5F); break;
#if COCOS == 3
            case 9: s.schedule(slow_to_destroy(), thing, 0, own() % 2, 0, false, "key"); break;
            case 10: s.isScheduled("key", thing), s.isScheduled(Thing::method(1), thing); break;
            case 11: s.unschedule("key", thing); break;
            case 12: s.resumeTargets(s.pauseAllTargetsWithMinPriority(2)); break;
#endif
            default: s.isTargetPaused(thing);
            }
        }
    };
    for (Thing &thing : things) {
        thing.on_call = [&] {
            std::this_thread::yield();
            s.isTargetPaused(&thing);
        };
    }
    waiter.on_call = [&] {
        std::thread([&] {
            post(s, [] {});
            s.pauseTarget(&things[0]);
            clear(s, &things[1]);
            schedule_update(s, &things[1], 0, false);
            s.isTargetPaused(&things[2]);
        }).join();
    };
    schedule(s, Thing::method(0), &waiter, 0.1F);
    std::atomic<bool> done{false};
    std::thread first([&] { work(1, done); });
    std::thread second([&] { work(2, done); });
    for (unsigned long frame = 0; frame < frames; ++frame) {
        s.update(frame_time());
        std::this_thread::yield();
    }
    done = true;
    first.join();
    second.join();
}

// What a stock scheduler would not survive. At the end a callback deletes the scheduler.
void abuse() {
    auto *s = new Scheduler;
    Thing first;
    Thing second;
    schedule_update(*s, &first, 0, false);
    schedule_update(*s, &second, 0, false);
    s->update(NAN);
    s->setTimeScale(INFINITY);
    first.on_call = [s] { s->update(1); };
    s->update(1);
    first.on_call = nullptr;
    post(*s, [s] { s->update(2); });
    s->update(1);
#if STANDIN_VERSION >= 300
    first.on_call = [] { throw std::runtime_error("from a callback"); };
    try {
        s->update(1);
    } catch (const std::runtime_error &) {
        first.on_call = nullptr;
    }
#endif
    s->update(1);
    first.on_call = [s] { s->release(); };
    s->update(1);
}

// The last callback kills the process, while a worker is in the middle of its calls.
void crash(unsigned long frames) {
    Thing thing;
    Scheduler s;
    schedule_update(s, &thing, 0, false);
    std::thread([&] {
        for (;;) s.isTargetPaused(&thing);
    }).detach();
    for (unsigned long frame = 0; frame < frames; ++frame) tick(s, frame_time());
    thing.on_call = [] {
        std::printf("%lu\n", callbacks.load());
        std::fflush(stdout);
        std::_Exit(0);
    };
    tick(s, frame_time());
}

#ifndef _WIN32
// The game forks halfway. Only the parent's callbacks are counted.
void forking(unsigned long frames) {
    Thing thing;
    Scheduler s;
    schedule_update(s, &thing, 0, false);
    tick(s, frame_time());
    const pid_t child = fork();
    if (child != 0) waitpid(child, nullptr, 0);
    for (unsigned long frame = 0; frame < (child == 0 ? 2 * frames : frames); ++frame) {
        tick(s, frame_time());
    }
    if (child != 0) return;
    std::fputs(standin::take_log().c_str(), stderr);
    std::exit(0);
}
#endif

} // namespace

int main(int argc, char **argv) {
    const unsigned long frames = argc > 2 ? std::strtoul(argv[2], nullptr, 10) : 100;
    dice.seed(argc > 3 ? static_cast<unsigned int>(std::strtoul(argv[3], nullptr, 10)) : 1);
    const std::map<std::string, std::function<void()>> scenes = {
        {"chaos", [=] { Chaos{frames}; }},
        {"steady", [=] { busy(frames, 0); }},
        {"busy", [=] { busy(frames, 1); }},
        {"threads", [=] { threads(frames); }},
        {"abuse", abuse},
        {"crash", [=] { crash(frames); }},
#ifndef _WIN32
        {"forking", [=] { forking(frames); }},
#endif
    };
    scenes.at(argc > 1 ? argv[1] : "")();
    std::printf("%lu\n", callbacks.load());
    std::fputs(standin::take_log().substr(0, 500).c_str(), stderr);
}
