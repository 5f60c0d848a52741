// Posted lambdas and exceptions, in 2.2 and 3.x alike.

#include "support.h"

#include <functional>
#include <memory>
#include <stdexcept>

using namespace GAME;

static std::function<void()> posted(const char *name) {
    const auto capture = std::make_shared<Actor>(name);
    return [capture] { capture->walk(0); };
}

TEST(a_posted_capture_dies_once_whether_or_not_it_ran) {
    Scheduler *s = new Stage;
    post(*s, posted("run"));
    CHECK_EQ(frame(*s), "run.walk(0) ~run");
#if DROPS_POSTS
    post(*s, posted("dropped"));
    drop_posts(*s);
    CHECK_EQ(frame(*s), "~dropped");
#endif
    post(*s, posted("left"));
    s->release();
    CHECK_EQ(events(), "~left");
}

namespace {

// It is small and cannot throw, so a std::function may keep it inside itself.
struct Restless {
    explicit Restless(Scheduler &scheduler) : s(&scheduler) {}
    Restless(const Restless &other) noexcept : s(other.s) {
        post(*s, [] {});
    }
    ~Restless() {
        post(*s, [] {});
    }
    void operator()() const { note("restless"); }
    Scheduler *s;
};

} // namespace

TEST(copying_or_destroying_a_posted_capture_may_post) {
    Stage s;
    post(s, Restless(s));
    CHECK_EQ(frame(s), "restless");
    CHECK_EQ(frame(s), "");
}

TEST(an_exception_reaches_the_game_and_the_next_tick_is_normal) {
#ifdef CHECK_LACKS_exceptions
    puts("LEFT OUT an_exception_reaches_the_game_and_the_next_tick_is_normal: it needs exceptions");
#else
    struct Thrower : Object {
        void fail(float) { throw std::runtime_error("thrown"); }
    } thrower;
    Actor later("later");
    Stage s;
    schedule(s, selector(&Thrower::fail), &thrower, 0, 0, 0, false);
    schedule(s, walk, &later, 0);
    frame(s);
    try {
        s.update(1);
    } catch (const std::runtime_error &error) {
        note(error.what());
    }
    CHECK_EQ(events(), "thrown");
    CHECK_EQ(frame(s), "later.walk(1)");
    CHECK_EQ(references(&thrower), 1);
#endif
}
