/* Physics at a fixed 50 Hz under any frame rate. The ball ends in the same place each time, and
 * drawing between its last two positions keeps the motion smooth. */
#include "ccsched.h"

#include <stdio.h>

struct ball {
    ccsched_t *scheduler;
    double height, last_height, speed, drawn_height;
    int steps;
};

static void step(void *object, float dt) {
    struct ball *ball = object;
    ball->last_height = ball->height;
    ball->speed -= 9.81 * dt;
    ball->height += ball->speed * dt;
    if (ball->height < 0) {
        ball->height = -ball->height;
        ball->speed *= -0.8;
    }
    ++ball->steps;
}

static void draw(void *object, float dt) {
    struct ball *ball = object;
    ccsched_clock_info clock = {.size = sizeof clock};
    (void)dt;
    ccsched_get_clock(ball->scheduler, CCSCHED_DEFAULT_CLOCK, &clock);
    ball->drawn_height =
        ball->last_height + (ball->height - ball->last_height) * clock.fixed_fraction;
}

static ccsched_status drop(int fps) {
    struct ball ball = {.height = 10, .last_height = 10};
    const ccsched_update_desc physics = {.size = sizeof physics,
                                         .target = &ball,
                                         .callback = step,
                                         .flags = CCSCHED_FLAG_FIXED_STEP};
    const ccsched_status status = ccsched_create(NULL, &ball.scheduler);
    if (status != CCSCHED_OK) return status;

    ccsched_set_fixed_step(ball.scheduler, CCSCHED_DEFAULT_CLOCK, 1.0 / 50, 8);
    ccsched_schedule_update_ex(ball.scheduler, &physics, NULL);
    ccsched_schedule_update(ball.scheduler, &ball, draw, 0);

    /* 2.25 s, which is half-way between two steps. */
    for (int frame = 0; frame < fps * 9 / 4; ++frame) ccsched_tick(ball.scheduler, 1.0 / fps);
    printf("%3d fps: %d steps, ball at %.3f m, drawn at %.3f m\n", fps, ball.steps, ball.height,
           ball.drawn_height);
    return ccsched_destroy(ball.scheduler);
}

int main(void) {
    return drop(24) != CCSCHED_OK || drop(60) != CCSCHED_OK || drop(144) != CCSCHED_OK;
}
