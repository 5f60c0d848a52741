/* Follows the frame pointers from a callback, as a profiler does. Compile it with its own. */

#include <ccsched.h>

#include <stdint.h>
#include <stdio.h>

static void walk(void *frame_of_main, float dt) {
    /* A frame starts with its caller's frame pointer, and the stack grows downwards. */
    void **frame = (void **)__builtin_frame_address(0);
    int frames = 0;
    (void)dt;
    while ((uintptr_t)*frame > (uintptr_t)frame && (uintptr_t)*frame < (uintptr_t)frame_of_main) {
        frame = (void **)*frame;
        ++frames;
    }
    puts(*frame == frame_of_main && frames > 0 ? "reached main" : "lost the way");
}

int main(void) {
    ccsched_t *scheduler = NULL;
    if (ccsched_create(NULL, &scheduler) != CCSCHED_OK) {
        return 1;
    }
    ccsched_schedule_update(scheduler, __builtin_frame_address(0), walk, 0);
    ccsched_tick(scheduler, 0.25);
    ccsched_destroy(scheduler);
    return 0;
}
