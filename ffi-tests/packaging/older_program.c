/* A program as if built with an older header, whose options ended after `quirks`. It declares all
   that it uses itself, so nothing here follows a change to ccsched.h. */

#include "check.h"

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct ccsched_t ccsched_t;
typedef struct old_options {
    size_t size;
    uint32_t profile;
    uint32_t quirks;
} old_options;

int32_t ccsched_create(const old_options *options, ccsched_t **scheduler);
int32_t ccsched_schedule_timer(ccsched_t *scheduler, void *target, void (*callback)(void *, float),
                               double interval, uint32_t repeat, double delay);
int32_t ccsched_tick(ccsched_t *scheduler, double dt);
int32_t ccsched_destroy(ccsched_t *scheduler);

static void count(void *calls, float dt) {
    (void)dt;
    ++*(int *)calls;
}

static int calls_in_four_ticks(uint32_t profile) {
    /* Read as today's fields, the bytes that follow would be refused, or called. */
    old_options options[16];
    ccsched_t *scheduler = NULL;
    int calls = 0;
    memset(options, 0xA5, sizeof options);
    options[0].size = sizeof options[0];
    options[0].profile = profile;
    options[0].quirks = 0;
    CHECK(ccsched_create(options, &scheduler) == 0);
    CHECK(ccsched_schedule_timer(scheduler, &calls, count, 0, UINT32_MAX, 0) == 0);
    for (int frame = 0; frame < 4; ++frame) {
        CHECK(ccsched_tick(scheduler, 0.25) == 0);
    }
    CHECK(ccsched_destroy(scheduler) == 0);
    return calls;
}

int main(void) {
    CHECK(calls_in_four_ticks(0) == 4);
    /* Profile 2 spends the first tick on arming the timer, so the short struct was read. */
    CHECK(calls_in_four_ticks(2) == 3);
    return 0;
}
