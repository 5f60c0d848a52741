// The floor that everything is compared with. It is a shared library of its own, as ccsched is,
// because a call from one library into another costs more than a call within one.
#pragma once

#include <cstddef>

struct BarePair {
    void (*function)(void *target, float dt);
    void *target;
};

extern "C" void bare_loop(const BarePair *pairs, size_t count, float dt);
