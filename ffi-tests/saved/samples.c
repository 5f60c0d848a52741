/*
 * Saved states that have been released must restore for ever, and make the same calls.
 *
 * The scene below has a little of everything that a save holds. Each sample is its state after 40
 * frames, as one version of the format stored it. So a restored sample must go on exactly as the
 * scene does when it is built afresh. Change neither a sample nor its version of the scene.
 *
 * `samples --write FILE >IDS` writes the sample of a new version, and the handles and clock ids
 * that a game would have kept with it. Version 1 was written by release 1.1.0.
 */
#include "ccsched.h"
#include "check.h"

#include <inttypes.h>

enum { NEWEST = 2, TARGETS = 6, HANDLES = 16, CLOCKS = 4, ROOM = 8192 };

typedef struct Ids {
    ccsched_handle handles[HANDLES];
    ccsched_clock clocks[CLOCKS];
} Ids;

static const unsigned char version_1[] = {
#include "version-1.inc"
};
static const Ids version_1_ids = {
#include "version-1.ids"
};

static const unsigned char version_2[] = {
#include "version-2.inc"
};
static const Ids version_2_ids = {
#include "version-2.ids"
};

typedef struct Game {
    ccsched_t *scheduler;
    char targets[TARGETS];
    /* A hash of every call since it was last zeroed. */
    uint64_t hash;
    long calls;
} Game;

static Game game;
static ccsched_handle handles[HANDLES];
static int handle_count;
static ccsched_clock clocks[CLOCKS];

static const char long_key[] = "a key that is too long to lie in the timer's own record";
static const char member[16] = "member pointer";

static void mix(const void *bytes, size_t length) {
    for (size_t i = 0; i < length; ++i) {
        game.hash = (game.hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
    }
}

static uint64_t id_of(const void *target) {
    return target ? (uint64_t)((const char *)target - game.targets) + 1 : 0;
}

static void *target_of(uint64_t id) {
    CHECK(id <= TARGETS);
    return id ? &game.targets[id - 1] : NULL;
}

static void called(void *object, float dt) {
    ccsched_call_info call = {.size = sizeof call};
    const uint64_t id = id_of(object);
    CHECK(ccsched_get_current_call(game.scheduler, &call) == CCSCHED_OK);
    mix(&id, sizeof id);
    mix(&dt, sizeof dt);
    mix(&call.missed, sizeof call.missed);
    mix(&call.late, sizeof call.late);
    ++game.calls;
}

static bool to_ids(void *user, ccsched_binding *binding) {
    (void)user;
    binding->target_id = id_of(binding->target);
    binding->context_id = id_of(binding->context);
    binding->callback_id = 0x0123456789abcdef;
    return true;
}

static bool from_ids(void *user, ccsched_binding *binding) {
    (void)user;
    binding->target = target_of(binding->target_id);
    binding->context = target_of(binding->context_id);
    binding->callback = called;
    if (binding->selector.kind == CCSCHED_SELECTOR_MEMBER) {
        binding->selector.bytes = member;
        binding->selector.length = sizeof member;
    }
    return binding->callback_id == 0x0123456789abcdef;
}

static void start(void) {
    memset(&game, 0, sizeof game);
    handle_count = 0;
    CHECK(ccsched_create(NULL, &game.scheduler) == CCSCHED_OK);
}

static void play(int frames) {
    for (int frame = 0; frame < frames; ++frame) {
        CHECK(ccsched_tick(game.scheduler, frame % 25 == 24 ? 1.0 : 0.0171) == CCSCHED_OK);
    }
}

static ccsched_handle timer(ccsched_timer_desc desc) {
    desc.size = sizeof desc;
    desc.callback = called;
    CHECK(ccsched_schedule_timer_ex(game.scheduler, &desc, &handles[handle_count]) == CCSCHED_OK);
    return handles[handle_count++];
}

static void update(ccsched_update_desc desc) {
    desc.size = sizeof desc;
    desc.callback = called;
    CHECK(ccsched_schedule_update_ex(game.scheduler, &desc, &handles[handle_count++]) ==
          CCSCHED_OK);
}

static void make_clocks(ccsched_t *s) {
    CHECK(ccsched_set_max_dt(s, 0.4) == CCSCHED_OK);
    CHECK(ccsched_create_clock(s, &clocks[1]) == CCSCHED_OK);
    CHECK(ccsched_create_child_clock(s, clocks[1], &clocks[2]) == CCSCHED_OK);
    CHECK(ccsched_create_child_clock(s, clocks[2], &clocks[3]) == CCSCHED_OK);
    CHECK(ccsched_set_time_scale(s, clocks[1], 1.37) == CCSCHED_OK);
    CHECK(ccsched_set_fixed_step(s, clocks[2], 0.02, 5) == CCSCHED_OK);
    CHECK(ccsched_set_step_tolerance(s, clocks[2], 0.004) == CCSCHED_OK);
}

static void build_scene(int version) {
    typedef ccsched_timer_desc Timer;
    typedef ccsched_update_desc Update;
    const uint32_t forever = CCSCHED_FOREVER;
    const ccsched_selector by_function = {CCSCHED_SELECTOR_FUNCTION, called, NULL, 0};
    const ccsched_selector by_member = {CCSCHED_SELECTOR_MEMBER, NULL, member, sizeof member};
    const ccsched_selector by_key = {CCSCHED_SELECTOR_KEY, NULL, "reload", 6};
    const ccsched_selector by_long_key = {CCSCHED_SELECTOR_KEY, NULL, long_key,
                                          sizeof long_key - 1};
    ccsched_script_desc script = {
        .size = sizeof script, .callback = called, .interval = 0.3, .id = 77};
    char *const t = game.targets;

    start();
    ccsched_t *const s = game.scheduler;
    make_clocks(s);
    if (version >= 2) CHECK(ccsched_set_clock_max_dt(s, clocks[1], 0.3) == CCSCHED_OK);
    update((Update){.target = t, .priority = 3, .name = "move", .target_name = "hero"});
    update((Update){.target = t + 1, .priority = -1, .context = t + 5, .clock = clocks[3]});
    update((Update){.target = t + 1, .flags = CCSCHED_FLAG_FIXED_STEP, .clock = clocks[2]});
    timer((Timer){.target = t, .selector = by_function, .interval = 0.25, .repeat = forever});
    timer((Timer){.target = t, .selector = by_member, .repeat = 100, .name = "each frame"});
    timer((Timer){.target = t, .selector = by_key, .interval = 0.1, .delay = 2.5, .repeat = 3});
    timer((Timer){.target = t + 2,
                  .selector = by_long_key,
                  .interval = 0.05,
                  .repeat = forever,
                  .missed = CCSCHED_MISSED_BURST,
                  .max_burst = 3,
                  .clock = clocks[1]});
    timer((Timer){.context = t + 3,
                  .interval = 0.07,
                  .repeat = forever,
                  .missed = CCSCHED_MISSED_RESTART,
                  .clock = clocks[3]});
    timer((Timer){.interval = 7, .repeat = forever, .flags = CCSCHED_FLAG_COUNT_TICKS});
    timer((Timer){
        .interval = 0.11, .repeat = 40, .flags = CCSCHED_FLAG_FIXED_STEP, .clock = clocks[2]});
    timer((Timer){.target = t + 4, .interval = 0.9, .repeat = forever});
    timer((Timer){.delay = 1e300});
    const ccsched_handle paused = timer((Timer){.interval = 0.6, .repeat = forever});
    CHECK(ccsched_schedule_script(s, &script, NULL, &handles[handle_count++]) == CCSCHED_OK);
    CHECK(ccsched_create_owner(s, t + 4, &handles[handle_count++]) == CCSCHED_OK);

    play(30);
    CHECK(ccsched_set_time_scale(s, clocks[2], 1.0 / 3) == CCSCHED_OK);
    CHECK(ccsched_pause_clock(s, clocks[3]) == CCSCHED_OK);
    CHECK(ccsched_pause_target(s, t + 4) == CCSCHED_OK);
    CHECK(ccsched_pause_entry(s, paused) == CCSCHED_OK);
    play(10);
    timer((Timer){.interval = 0.2, .repeat = 2, .flags = CCSCHED_FLAG_START_NEXT_TICK});
    CHECK(handle_count == HANDLES);
}

/* Plays on, resumes what is paused, and plays again. The hash covers what each entry reports. */
static Game future(void) {
    game.hash = 0;
    for (int i = 0; i < HANDLES; ++i) {
        ccsched_entry_info info = {.size = sizeof info};
        CHECK(ccsched_get_entry(game.scheduler, handles[i], &info) == CCSCHED_OK);
        mix(&info.remaining, sizeof info.remaining);
        mix(&info.script_id, sizeof info.script_id);
        mix(info.name, strlen(info.name));
        mix(info.target_name, strlen(info.target_name));
        for (int clock = 0; clock < CLOCKS; ++clock) {
            if (info.clock == clocks[clock]) mix(&clock, sizeof clock);
        }
    }
    game.calls = 0;
    play(30);
    CHECK(ccsched_resume_clock(game.scheduler, clocks[3]) == CCSCHED_OK);
    CHECK(ccsched_resume_target(game.scheduler, game.targets + 4) == CCSCHED_OK);
    for (int i = 0; i < HANDLES; ++i) ccsched_resume_entry(game.scheduler, handles[i]);
    play(200);
    CHECK(ccsched_destroy(game.scheduler) == CCSCHED_OK);
    return game;
}

static void write_sample(const char *path) {
    static char bytes[ROOM];
    size_t length = 0;
    build_scene(NEWEST);
    CHECK(ccsched_save(game.scheduler, to_ids, NULL, bytes, ROOM, &length) == CCSCHED_OK);
    CHECK(ccsched_destroy(game.scheduler) == CCSCHED_OK);
    FILE *file = fopen(path, "wb");
    CHECK(file && fwrite(bytes, 1, length, file) == length && fclose(file) == 0);
    printf("{\n");
    for (int i = 0; i < HANDLES; ++i) {
        printf("    {%" PRIu64 ", %" PRIu32 ", %" PRIu32 "U},\n", handles[i].generation,
               handles[i].index, handles[i].revision);
    }
    printf("}, {\n");
    for (int i = 0; i < CLOCKS; ++i) printf("    %" PRIu64 "U,\n", clocks[i]);
    printf("}\n");
}

static void check_sample(int version, const unsigned char *bytes, size_t length, const Ids *ids) {
    build_scene(version);
    const Game unbroken = future();

    /* The same scene was running before the load, so its ids are the likeliest to be confused. */
    build_scene(version);
    CHECK(ccsched_restore(game.scheduler, from_ids, NULL, bytes, length) == CCSCHED_OK);
    for (int i = 0; i < HANDLES; ++i) {
        CHECK(ccsched_cancel(game.scheduler, handles[i]) == CCSCHED_NOT_FOUND);
    }
    for (int i = 1; i < CLOCKS; ++i) {
        CHECK(ccsched_destroy_clock(game.scheduler, clocks[i]) == CCSCHED_NOT_FOUND);
    }

    memcpy(handles, ids->handles, sizeof handles);
    memcpy(clocks, ids->clocks, sizeof clocks);
    const Game restored = future();
    CHECK(unbroken.calls > 500);
    CHECK(restored.calls == unbroken.calls && restored.hash == unbroken.hash);
}

int main(int argc, char **argv) {
    if (argc == 3 && strcmp(argv[1], "--write") == 0) {
        write_sample(argv[2]);
        return 0;
    }
    check_sample(1, version_1, sizeof version_1, &version_1_ids);
    check_sample(2, version_2, sizeof version_2, &version_2_ids);
    return 0;
}
