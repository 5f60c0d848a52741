/* Compiled, not run, in each C and C++ standard. The header needs no other before it. */
#include "ccsched.h"

/* A second inclusion is harmless. */
#include "ccsched.h"

ccsched_status schedule_for_ever(ccsched_t *scheduler, void *target, ccsched_callback callback) {
    return ccsched_schedule_timer(scheduler, target, callback, 1, CCSCHED_FOREVER, 0);
}
