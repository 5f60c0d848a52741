// The scene of the cocos2d-x tutorials, in real time: `update` on every frame, `Custom` once a
// second and `Once` after 0.1 s. Run it with `make demo`.
#include <ccsched.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace {

void require(ccsched_status status) {
    if (status == CCSCHED_OK) return;
    std::fprintf(stderr, "demo: %s\n", ccsched_status_message(status));
    std::exit(1);
}

class Scene {
public:
    explicit Scene(ccsched_t *scheduler) : scheduler_(scheduler) {
        require(ccsched_schedule_update(scheduler, this, call<&Scene::update>, 0));
        require(
            ccsched_schedule_timer(scheduler, this, call<&Scene::custom>, 1, CCSCHED_FOREVER, 0));
        require(ccsched_schedule_timer(scheduler, this, call<&Scene::once>, 0, 0, 0.1));
    }

    // The scheduler must forget a target before the target goes.
    ~Scene() { ccsched_clear_target(scheduler_, this); }

    Scene(const Scene &) = delete;
    Scene &operator=(const Scene &) = delete;

    bool finished() const { return customs_ == 3; }

private:
    // Makes a C callback of a method. ccsched.hpp does this for you, and takes lambdas too.
    template <void (Scene::*method)(float)> static void call(void *scene, float dt) {
        (static_cast<Scene *>(scene)->*method)(dt);
    }

    void update(float dt) {
        time_ += dt;
        ++frame_;
        if (frame_ <= 3 || frame_ % 20 == 0) say("update", dt);
    }

    void custom(float dt) {
        ++customs_;
        say("Custom", dt);
    }

    void once(float dt) { say("Once", dt); }

    void say(const char *word, float dt) const {
        std::printf("%-6s  at %.2f s  frame %3d  dt %.3f\n", word, time_, frame_, dt);
        std::fflush(stdout);
    }

    ccsched_t *scheduler_;
    double time_ = 0;
    int frame_ = 0;
    int customs_ = 0;
};

void play(ccsched_t *scheduler) {
    using Clock = std::chrono::steady_clock;
    Scene scene(scheduler);
    for (Clock::time_point last = Clock::now(); !scene.finished();) {
        std::this_thread::sleep_until(last + std::chrono::microseconds(1000000 / 60));
        const Clock::time_point now = Clock::now();
        require(ccsched_tick(scheduler, std::chrono::duration<double>(now - last).count()));
        last = now;
    }
}

} // namespace

int main() {
    std::puts("Three seconds at 60 frames a second; after frame 3, every 20th is shown.");
    ccsched_t *scheduler = nullptr;
    require(ccsched_create(nullptr, &scheduler));
    play(scheduler);
    require(ccsched_destroy(scheduler));
}
