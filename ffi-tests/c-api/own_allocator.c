/* Given an allocator, the library takes nothing from malloc. This program watches glibc's. */
#include "ccsched.h"
#include "check.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): glibc's names for what is replaced below. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
/* NOLINTEND(bugprone-reserved-identifier) */

static volatile long system_blocks;
static long own_blocks;

void *malloc(size_t size) { return ++system_blocks, __libc_malloc(size); }

void *calloc(size_t count, size_t size) { return ++system_blocks, __libc_calloc(count, size); }

int posix_memalign(void **block, size_t alignment, size_t size) {
    ++system_blocks;
    *block = __libc_memalign(alignment, size);
    return *block == NULL;
}

static void *allocate(void *user, size_t size) {
    (void)user;
    ++own_blocks;
    return __libc_malloc(size);
}

static void deallocate(void *user, void *block, size_t size) {
    (void)user, (void)size;
    free(block);
}

static void call(void *target, float dt) { (void)target, (void)dt; }
static void posted(void *context) { (void)context; }
static void print(void *user, const char *line) { (void)user, (void)line; }
static void log_line(void *user, uint32_t level, const char *line) {
    (void)level, print(user, line);
}

static void play(uint32_t profile, bool own) {
    static char targets[500];
    const ccsched_options options = {.size = sizeof options,
                                     .profile = profile,
                                     .allocate = own ? allocate : NULL,
                                     .deallocate = own ? deallocate : NULL,
                                     .log = log_line};
    const uint32_t diagnostics = CCSCHED_DIAGNOSE_TIMINGS | CCSCHED_DIAGNOSE_LEFTOVERS;
    ccsched_t *s = NULL;
    CHECK(ccsched_create(&options, &s) == CCSCHED_OK);
    CHECK(ccsched_set_diagnostics(s, diagnostics) == CCSCHED_OK);
    for (int i = 0; i < (int)sizeof targets; ++i) {
        const ccsched_script_desc script = {
            .size = sizeof script, .callback = call, .name = "name"};
        CHECK(ccsched_schedule_update(s, targets + i, call, i * 7 % 50) == CCSCHED_OK);
        CHECK(ccsched_schedule_timer(s, targets + i, call, i * 7 % 50 * 0.01, 3, 0) == CCSCHED_OK);
        CHECK(ccsched_schedule_script(s, &script, NULL, NULL) == CCSCHED_OK);
        CHECK(ccsched_post(s, posted, NULL) == CCSCHED_OK);
    }
    for (int i = 0; i < 3; ++i) CHECK(ccsched_tick(s, 0.5) == CCSCHED_OK);
    CHECK(ccsched_post(s, NULL, NULL) == CCSCHED_INVALID_ARGUMENT);
    CHECK(ccsched_print_entries(s, print, NULL) == CCSCHED_OK);
    CHECK(ccsched_print_timings(s, print, NULL) == CCSCHED_OK);
    CHECK(ccsched_pause_from(s, 10, NULL, 0, NULL) == CCSCHED_OK);
    CHECK(ccsched_clear_from(s, 20) == CCSCHED_OK);
    CHECK(ccsched_destroy(s) == CCSCHED_OK);
}

int main(void) {
    const long before = system_blocks;
    play(CCSCHED_PROFILE_NATIVE, true);
    play(CCSCHED_PROFILE_COCOS2, true);
    play(CCSCHED_PROFILE_COCOS3, true);
    CHECK(system_blocks == before && own_blocks > 0);
    /* The watch does see the library. */
    play(CCSCHED_PROFILE_NATIVE, false);
    CHECK(system_blocks > before);
    return 0;
}
