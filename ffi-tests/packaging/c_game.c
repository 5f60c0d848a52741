/* A game without the C++ runtime, which would hide a system library missing from our flags. */

#include <ccsched.h>

#include <stdio.h>

static void count(void *calls, float dt) {
    (void)dt;
    ++*(int *)calls;
}

int main(void) {
    int calls = 0;
    ccsched_t *scheduler = NULL;
    if (ccsched_create(NULL, &scheduler) != CCSCHED_OK) {
        return 1;
    }
    ccsched_schedule_timer(scheduler, &calls, count, 0.5, CCSCHED_FOREVER, 0);
    for (int frame = 0; frame < 8; ++frame) {
        ccsched_tick(scheduler, 0.25);
    }
    ccsched_destroy(scheduler);
    printf("%d calls\n", calls);
    return 0;
}
