// A game with a second Rust static library in it. Both must still be able to unwind.

#include <ccsched.h>

#include <cstdio>

extern "C" int other_catches_a_panic();

int main() {
    ccsched_t *scheduler = nullptr;
    if (ccsched_create(nullptr, &scheduler) != CCSCHED_OK) {
        return 1;
    }
    ccsched_post(
        scheduler, [](void * /*context*/) { throw other_catches_a_panic(); }, nullptr);
    try {
        ccsched_tick(scheduler, 1);
    } catch (int panics) {
        std::printf("%d panic\n", panics);
    }
    return ccsched_destroy(scheduler);
}
