/* The simple case in plain C: an update, a timer, and a second of play at 4 frames a second. */
#include <ccsched.h>
#include <stdio.h>

struct player {
    float x;
};

static void move(void *target, float dt) { ((struct player *)target)->x += 8 * dt; }

static void shoot(void *target, float dt) {
    printf("shoot at x = %g, after %g s\n", ((struct player *)target)->x, dt);
}

int main(void) {
    struct player player = {0};
    ccsched_t *scheduler;
    if (ccsched_create(NULL, &scheduler) != CCSCHED_OK) return 1;
    ccsched_schedule_update(scheduler, &player, move, 0);
    ccsched_schedule_timer(scheduler, &player, shoot, 0.5, CCSCHED_FOREVER, 0);
    for (int frame = 0; frame < 4; ++frame) ccsched_tick(scheduler, 0.25);
    ccsched_destroy(scheduler);
    return 0;
}
