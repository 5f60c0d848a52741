/* The interface as a C program uses it. */
#include "ccsched.h"
#include "check.h"

struct player {
    float x;
    int shots;
};

static void move(void *player, float dt) { ((struct player *)player)->x += dt; }

static void shoot(void *player, float dt) {
    CHECK(dt == 0.5F);
    ++((struct player *)player)->shots;
}

static void the_simple_case_needs_no_struct(void) {
    struct player player = {0, 0};
    ccsched_t *s = NULL;
    CHECK(ccsched_create(NULL, &s) == CCSCHED_OK);
    CHECK(ccsched_schedule_update(s, &player, move, 0) == CCSCHED_OK);
    CHECK(ccsched_schedule_timer(s, &player, shoot, 0.5, CCSCHED_FOREVER, 0) == CCSCHED_OK);
    for (int i = 0; i < 8; ++i) CHECK(ccsched_tick(s, 0.25) == CCSCHED_OK);
    CHECK(player.x == 2 && player.shots == 4);

    CHECK(ccsched_unschedule_timer(s, &player, shoot) == CCSCHED_OK);
    CHECK(ccsched_tick(s, 1) == CCSCHED_OK);
    CHECK(ccsched_unschedule_update(s, &player) == CCSCHED_OK);
    CHECK(ccsched_tick(s, 1) == CCSCHED_OK);
    CHECK(player.x == 3 && player.shots == 4);
    CHECK(ccsched_destroy(s) == CCSCHED_OK);
}

static void zero_is_the_default_of_each_field(void) {
    struct player player = {0, 0};
    const ccsched_options options = {.size = sizeof options};
    const ccsched_timer_desc once = {.size = sizeof once, .callback = shoot, .context = &player};
    ccsched_t *s = NULL;
    CHECK(ccsched_create(&options, &s) == CCSCHED_OK);
    CHECK(ccsched_schedule_timer_ex(s, &once, NULL) == CCSCHED_OK);
    for (int i = 0; i < 3; ++i) CHECK(ccsched_tick(s, 0.5) == CCSCHED_OK);
    CHECK(player.shots == 1);
    CHECK(ccsched_destroy(s) == CCSCHED_OK);
}

static void without_a_log_hook_a_refusal_is_only_a_status(void) {
    ccsched_t *s = NULL;
    CHECK(ccsched_create(NULL, &s) == CCSCHED_OK);
    CHECK(ccsched_schedule_update(s, s, NULL, 0) == CCSCHED_INVALID_ARGUMENT);
    CHECK(ccsched_destroy(s) == CCSCHED_OK);
}

static void the_version_is_the_headers(void) {
    CHECK(ccsched_version() ==
          CCSCHED_VERSION_MAJOR * 10000 + CCSCHED_VERSION_MINOR * 100 + CCSCHED_VERSION_PATCH);
}

static void each_status_has_a_message_of_its_own(void) {
    const char *unknown = ccsched_status_message(-1);
    CHECK(unknown && *unknown);
    CHECK(strcmp(ccsched_status_message(INT32_MAX), unknown) == 0);
    CHECK(strcmp(ccsched_status_message(INT32_MIN), unknown) == 0);
    for (ccsched_status a = CCSCHED_OK; a <= CCSCHED_BUFFER_TOO_SMALL; ++a) {
        for (ccsched_status b = -1; b < a; ++b) {
            CHECK(strcmp(ccsched_status_message(a), ccsched_status_message(b)) != 0);
        }
    }
}

int main(void) {
    RUN_TEST(the_simple_case_needs_no_struct);
    RUN_TEST(zero_is_the_default_of_each_field);
    RUN_TEST(without_a_log_hook_a_refusal_is_only_a_status);
    RUN_TEST(the_version_is_the_headers);
    RUN_TEST(each_status_has_a_message_of_its_own);
    return 0;
}
