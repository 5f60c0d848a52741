/* Loads, uses and unloads the library named by its argument, as a plug-in host would. */

#include "check.h"

#include <ccsched.h>

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static void *library;

static void find(const char *name, void *function) {
    void *address = dlsym(library, name);
    CHECK(address != NULL);
    memcpy(function, &address, sizeof address);
}

static void count(void *calls) { ++*(int *)calls; }

static void play(void) {
    ccsched_status (*create)(const ccsched_options *, ccsched_t **) = NULL;
    ccsched_status (*post)(ccsched_t *, ccsched_context_fn, void *) = NULL;
    ccsched_status (*tick)(ccsched_t *, double) = NULL;
    ccsched_status (*destroy)(ccsched_t *) = NULL;
    ccsched_t *scheduler = NULL;
    int calls = 0;
    find("ccsched_create", &create);
    find("ccsched_post", &post);
    find("ccsched_tick", &tick);
    find("ccsched_destroy", &destroy);
    CHECK(create(NULL, &scheduler) == CCSCHED_OK);
    CHECK(post(scheduler, count, &calls) == CCSCHED_OK);
    CHECK(tick(scheduler, 1) == CCSCHED_OK);
    CHECK(destroy(scheduler) == CCSCHED_OK);
    CHECK(calls == 1);
}

/* The thread ends after the library has gone, so it must leave no destructor behind. */
static void *load_play_unload(void *path) {
    library = dlopen(path, RTLD_NOW);
    CHECK(library != NULL);
    play();
    CHECK(dlclose(library) == 0);
    CHECK(dlopen(path, RTLD_NOW | RTLD_NOLOAD) == NULL);
    return NULL;
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    for (int round = 0; round < 20; ++round) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, load_play_unload, argv[1]) == 0);
        CHECK(pthread_join(thread, NULL) == 0);
    }
    load_play_unload(argv[1]);
    return 0;
}
