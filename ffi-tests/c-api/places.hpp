// Every kind of place from which the library calls the host.
#ifndef CCSCHED_TESTS_PLACES_HPP
#define CCSCHED_TESTS_PLACES_HPP

#include "operations.hpp"

struct Place {
    const char *name;
    // Whether it is the retain or release hook, which cocos3 lacks.
    bool needs_holds;
    // Makes the library run the action there, once. It takes nothing off the stage, and does not
    // touch the scheduler afterwards, since the action may have destroyed it.
    void (*reach)(Stage &stage, const Action &action);
};

void for_each_place(Profile profile, const std::function<void(const Place &)> &test);

#endif
