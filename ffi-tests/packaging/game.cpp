// The game that every way of linking must run. It prints "60 frames, 4 shots, 1 exception".

#include <ccsched.h>

#include <cstdio>
#include <stdexcept>

namespace {

struct Player {
    int frames = 0;
    int shots = 0;
};

void move(void *player, float /*dt*/) { ++static_cast<Player *>(player)->frames; }
void shoot(void *player, float /*dt*/) { ++static_cast<Player *>(player)->shots; }
void fail(void * /*context*/) { throw std::runtime_error("from a post"); }

} // namespace

int main() {
    Player player;
    ccsched_t *scheduler = nullptr;
    if (ccsched_create(nullptr, &scheduler) != CCSCHED_OK) {
        return 1;
    }
    ccsched_schedule_update(scheduler, &player, move, 0);
    ccsched_schedule_timer(scheduler, &player, shoot, 0.25, CCSCHED_FOREVER, 0);
    // Only the right unwinder lets this through.
    ccsched_post(scheduler, fail, nullptr);
    int exceptions = 0;
    for (int frame = 0; frame < 60; ++frame) {
        try {
            ccsched_tick(scheduler, 0.0175);
        } catch (const std::runtime_error &) {
            ++exceptions;
        }
    }
    ccsched_destroy(scheduler);
    std::printf("%d frames, %d shots, %d exception\n", player.frames, player.shots, exceptions);
    return 0;
}
