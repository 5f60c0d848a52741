// Every kind of place from which the library calls the host.
#ifndef CCSCHED_TESTS_PLACES_HPP
#define CCSCHED_TESTS_PLACES_HPP

#include "operations.hpp"

struct Place {
    const char *name;
    // Whether it is the retain or release hook, which cocos3 lacks.
    bool needs_holds;
    bool in_tick;
    // Makes the library run the action there, once. It takes nothing off the stage, and does not
    // touch the scheduler afterwards, since the action may have destroyed it.
    void (*reach)(Stage &stage, const Action &action);

    // What the operation returns there.
    ccsched_status status_of(const Operation &op, Profile profile) const {
        const bool is_nested = op.is(Operation::BetweenTicks) && profile == native && in_tick;
        return is_nested ? CCSCHED_NESTED : op.usual_status(profile);
    }
};

void for_each_place(Profile profile, const std::function<void(const Place &)> &test);

#endif
