// One valid call of each function that takes a scheduler, but for tick and destroy, so that a
// rule can be tested on them all. check-exports notices one that is missing.
#ifndef CCSCHED_TESTS_OPERATIONS_HPP
#define CCSCHED_TESTS_OPERATIONS_HPP

#include "rig.hpp"

#include <thread>

// A rig with one of everything, one tick old, for the operations to act on.
struct Stage : Rig {
    // `crowd` more targets each have an update and a timer.
    explicit Stage(Profile profile, int crowd = 0, const Tweak &tweak = nullptr);

    // The state, then the calls of a few ticks, then the state again.
    std::string future();

    // It has the update, the timer, and a timer whose selector is do_nothing.
    Node *busy = node();
    Node *paused = node();
    Node *unknown = node();
    Probe *its_update;
    Probe *its_timer;
    Probe *a_script;
    Probe *a_post;
    ccsched_clock clock = 1;
};

struct Operation {
    enum Trait {
        Adds = 1,
        NeverWaits = 2,
        NativeOnly = 4,
        BetweenTicks = 8,
        // It runs the caller's code, so it always waits its turn.
        Visits = 16,
        // It uses only the queue of posts.
        Posts = 32
    };

    const char *name;
    int traits;
    ccsched_status (*call)(ccsched_t *s, Stage &stage);

    bool is(Trait trait) const { return (traits & trait) != 0; }
    ccsched_status usual_status(Profile profile) const {
        return is(NativeOnly) && profile != native ? CCSCHED_UNSUPPORTED : CCSCHED_OK;
    }
};

#ifndef CHECK_LACKS_threads
inline void on_another_thread(const Action &action) { std::thread(action).join(); }
#endif

void for_each_operation(const std::function<void(const Operation &)> &test);

#endif
