/* Loads, uses and unloads the library named by its argument, as a plug-in host would. */

#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for usleep */

#include "check.h"

#include <ccsched.h>

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

static void *library;

static void find(const char *name, void *function) {
    void *address = dlsym(library, name);
    CHECK(address != NULL);
    memcpy(function, &address, sizeof address);
}

static void count(void *calls) { ++*(int *)calls; }

static ccsched_t *scheduler;
static pthread_t waiter;

static void *wait_for_the_tick(void *target) {
    ccsched_status (*clear)(ccsched_t *, void *) = NULL;
    find("ccsched_clear_target", &clear);
    CHECK(clear(scheduler, target) == CCSCHED_OK);
    return NULL;
}

/* A post that holds up the tick while another thread falls asleep on the lock. */
static void count_slowly(void *calls) {
    CHECK(pthread_create(&waiter, NULL, wait_for_the_tick, calls) == 0);
    usleep(50000);
    count(calls);
}

static void play(ccsched_context_fn posted) {
    ccsched_status (*create)(const ccsched_options *, ccsched_t **) = NULL;
    ccsched_status (*post)(ccsched_t *, ccsched_context_fn, void *) = NULL;
    ccsched_status (*tick)(ccsched_t *, double) = NULL;
    ccsched_status (*destroy)(ccsched_t *) = NULL;
    int calls = 0;
    find("ccsched_create", &create);
    find("ccsched_post", &post);
    find("ccsched_tick", &tick);
    find("ccsched_destroy", &destroy);
    CHECK(create(NULL, &scheduler) == CCSCHED_OK);
    CHECK(post(scheduler, posted, &calls) == CCSCHED_OK);
    CHECK(tick(scheduler, 1) == CCSCHED_OK);
    if (posted == count_slowly) CHECK(pthread_join(waiter, NULL) == 0);
    CHECK(destroy(scheduler) == CCSCHED_OK);
    CHECK(calls == 1);
}

static void load_play_unload(const char *path, ccsched_context_fn posted) {
    library = dlopen(path, RTLD_NOW);
    CHECK(library != NULL);
    play(posted);
    CHECK(dlclose(library) == 0);
    CHECK(dlopen(path, RTLD_NOW | RTLD_NOLOAD) == NULL);
}

/* The thread ends after the library has gone, so it must leave no destructor behind. */
static void *on_a_thread(void *path) {
    load_play_unload(path, count);
    return NULL;
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    for (int round = 0; round < 20; ++round) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, on_a_thread, argv[1]) == 0);
        CHECK(pthread_join(thread, NULL) == 0);
    }
    load_play_unload(argv[1], count);
    load_play_unload(argv[1], count_slowly);
    return 0;
}
