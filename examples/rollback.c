/* Rollback, as in a fighting game played over a network. The other player's input arrives seven
 * frames late, so the game guesses, saves every frame, and replays when it has guessed wrongly.
 * A checksum shows that it ends in the same state as a game that knew the input in time. */
#include "ccsched.h"

#include <stdio.h>
#include <stdlib.h>

enum { LAG = 7, FRAMES = 600 };

/* All the state of the game that is not in the scheduler. */
struct world {
    uint32_t frame;
    uint32_t checksum;
};

struct snapshot {
    struct world world;
    size_t length;
    unsigned char schedule[1024];
};

struct game {
    ccsched_t *scheduler;
    struct world world;
    struct snapshot history[LAG + 1];
};

static void require(ccsched_status status) {
    if (status == CCSCHED_OK) return;
    fprintf(stderr, "%s\n", ccsched_status_message(status));
    exit(1);
}

/* Adds what happened, when, and the callback's dt to the checksum. */
static void record(struct game *game, uint32_t event, float dt) {
    const uint32_t words[] = {event, game->world.frame, (uint32_t)(dt * 1024)};
    for (int i = 0; i < 3; ++i)
        game->world.checksum = (game->world.checksum ^ words[i]) * 16777619u;
}

static void regenerate(void *game, float dt) { record(game, 1, dt); }
static void burn(void *game, float dt) { record(game, 2, dt); }

/* A callback's id is its place in this table. The only target is the game, so it needs no id. */
static const ccsched_callback callbacks[] = {regenerate, burn};
enum { CALLBACKS = sizeof callbacks / sizeof *callbacks };

static bool to_ids(void *game, ccsched_binding *entry) {
    (void)game;
    for (entry->callback_id = 0; entry->callback_id < CALLBACKS; ++entry->callback_id) {
        if (callbacks[entry->callback_id] == entry->callback) return true;
    }
    return false;
}

static bool from_ids(void *game, ccsched_binding *entry) {
    if (entry->callback_id >= CALLBACKS) return false;
    entry->target = game;
    entry->callback = callbacks[entry->callback_id];
    return true;
}

/* Saves the state, and then plays one frame. A fireball burns three times. */
static void advance(struct game *game, bool fireball) {
    struct snapshot *saved = &game->history[game->world.frame % (LAG + 1)];
    saved->world = game->world;
    require(ccsched_save(game->scheduler, to_ids, game, saved->schedule, sizeof saved->schedule,
                         &saved->length));
    if (fireball) require(ccsched_schedule_timer(game->scheduler, game, burn, 0.05, 2, 0));
    require(ccsched_tick(game->scheduler, 1.0 / 60));
    ++game->world.frame;
}

/* Returns to the start of `frame`, and plays up to the present with the fireball that it had. */
static void roll_back(struct game *game, uint32_t frame) {
    const struct snapshot *saved = &game->history[frame % (LAG + 1)];
    const uint32_t present = game->world.frame;
    require(ccsched_restore(game->scheduler, from_ids, game, saved->schedule, saved->length));
    game->world = saved->world;
    while (game->world.frame < present) advance(game, game->world.frame == frame);
}

static bool has_fireball(uint32_t frame) { return frame % 47 == 20; }

static uint32_t play(bool input_is_late) {
    struct game game = {0};
    int rollbacks = 0;
    require(ccsched_create(NULL, &game.scheduler));
    require(ccsched_schedule_timer(game.scheduler, &game, regenerate, 0.11, CCSCHED_FOREVER, 0));
    for (uint32_t frame = 0; frame < FRAMES; ++frame) {
        if (input_is_late && frame >= LAG && has_fireball(frame - LAG)) {
            roll_back(&game, frame - LAG);
            ++rollbacks;
        }
        advance(&game, !input_is_late && has_fireball(frame));
    }
    require(ccsched_destroy(game.scheduler));
    printf("%2d rollbacks, checksum %08lx\n", rollbacks, (unsigned long)game.world.checksum);
    return game.world.checksum;
}

int main(void) {
    const uint32_t in_time = play(false);
    return play(true) == in_time ? 0 : 1;
}
