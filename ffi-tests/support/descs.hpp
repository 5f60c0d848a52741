// Short ways to write the descriptors of the C interface.
#ifndef CCSCHED_TESTS_DESCS_HPP
#define CCSCHED_TESTS_DESCS_HPP

#include "ccsched.h"

#include <cstring>

template <class T> T sized() {
    T value = {};
    value.size = sizeof value;
    return value;
}

inline ccsched_timer_desc every(double interval, uint32_t repeat = CCSCHED_FOREVER,
                                double delay = 0, uint32_t flags = 0) {
    auto desc = sized<ccsched_timer_desc>();
    desc.interval = interval;
    desc.repeat = repeat;
    desc.delay = delay;
    desc.flags = flags;
    return desc;
}

inline ccsched_update_desc at_priority(int32_t priority, uint32_t flags = 0) {
    auto desc = sized<ccsched_update_desc>();
    desc.priority = priority;
    desc.flags = flags;
    return desc;
}

template <class Desc> Desc on_target(void *target, Desc desc) {
    desc.target = target;
    return desc;
}

template <class Desc> Desc on_clock(ccsched_clock clock, Desc desc) {
    desc.clock = clock;
    return desc;
}

template <class Desc> Desc named(const char *name, const char *target_name, Desc desc) {
    desc.name = name;
    desc.target_name = target_name;
    return desc;
}

inline ccsched_timer_desc keyed(void *target, const char *key, ccsched_timer_desc desc) {
    desc.selector = {CCSCHED_SELECTOR_KEY, nullptr, key, strlen(key)};
    return on_target(target, desc);
}

#endif
