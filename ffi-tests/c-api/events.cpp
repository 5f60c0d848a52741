// The event hook.
#include "ccsched.h"
#include "check.h"

#include <atomic>
#include <chrono>
#include <functional>
#include <stdexcept>
#include <thread>

namespace {

// A scheduler that writes down its events. Nothing but the library keeps threads apart in `text`.
struct Observed {
    explicit Observed(uint32_t profile = CCSCHED_PROFILE_COCOS3) {
        ccsched_options options = {};
        options.size = sizeof options;
        options.profile = profile;
        options.flags = profile == CCSCHED_PROFILE_NATIVE ? 0 : CCSCHED_OPTION_QUEUE_REMOVALS;
        options.wait_ms = 600000;
        options.user = this;
        options.event = note;
        CHECK_EQ(ccsched_create(&options, &s), CCSCHED_OK);
    }
    ~Observed() { ccsched_destroy(s); }

    static Observed &of(void *self) { return *static_cast<Observed *>(self); }

    static bool note(void *self, const ccsched_event *event) {
        const char *const words[] = {"",        "call",    "ok",     "callback", "destructor",
                                     "release", "warning", "return", "throw"};
        Observed &observed = of(self);
        observed.text += std::string(event->status == CCSCHED_OK ? words[event->kind] : "no") + ' ';
        if (event->kind == CCSCHED_EVENT_CALLBACK) observed.last_callback = *event;
        if (event->kind == CCSCHED_EVENT_CALL) ++observed.calls;
        return observed.keeps_out;
    }

    static void call(void *self, float) { of(self).on_call(); }

    void schedule() {
        ccsched_update_desc desc = {};
        desc.size = sizeof desc;
        desc.target = desc.context = this;
        desc.callback = call;
        desc.destroy = [](void *self) { of(self).on_destroy(); };
        CHECK_EQ(ccsched_schedule_update_ex(s, &desc, nullptr), CCSCHED_OK);
    }

    std::string take() {
        std::string taken;
        taken.swap(text);
        return taken;
    }

    ccsched_t *s = nullptr;
    std::string text;
    ccsched_event last_callback = {};
    std::atomic<int> calls{0};
    bool keeps_out = false;
    std::function<void()> on_call = [] {}, on_destroy = [] {};
};

TEST(calls_callbacks_and_destructors_come_in_order) {
    for (const uint32_t profile : {CCSCHED_PROFILE_COCOS3, CCSCHED_PROFILE_NATIVE}) {
        Observed o(profile);
        o.schedule();
        o.on_call = [&] { ccsched_tick(o.s, 1); };
        ccsched_tick(o.s, 0.5);
        CHECK_EQ(o.take(), "call ok call callback call no return ok ");
        CHECK(o.last_callback.function == reinterpret_cast<size_t>(&Observed::call));
        CHECK(o.last_callback.context == &o && o.last_callback.dt == 0.5);
        ccsched_clear_target(o.s, &o);
        CHECK_EQ(o.take(), "call ok destructor return ");
    }
}

TEST(posts_have_their_place) {
    Observed o;
    const auto post = [&] {
        ccsched_post(
            o.s, [](void *) {}, nullptr);
    };
    post();
    ccsched_drop_posts(o.s);
    post();
    ccsched_tick(o.s, 1);
    CHECK_EQ(o.take(), "call ok call ok call ok call callback return destructor return ok ");
}

TEST(an_exception_is_told) {
    Observed o;
    o.schedule();
    o.on_call = [] { throw std::runtime_error("from a callback"); };
    try {
        ccsched_tick(o.s, 1);
    } catch (const std::runtime_error &) {
        o.text += "caught";
    }
    CHECK_EQ(o.take(), "call ok call callback throw caught");
}

TEST(another_threads_call_comes_inside_the_callback) {
    Observed o;
    o.schedule();
    o.on_call = [&] { std::thread([&] { ccsched_pause_target(o.s, &o); }).join(); };
    ccsched_tick(o.s, 1);
    CHECK_EQ(o.take(), "call ok call callback call ok return ok ");
}

TEST(a_second_clearing_is_told) {
    Observed o;
    o.schedule();
    std::thread remover;
    o.on_call = [&] {
        remover = std::thread([&] { ccsched_clear_target(o.s, &o); });
        while (o.calls < 3) std::this_thread::yield();
        ccsched_schedule_timer(o.s, &o, Observed::call, 1, 0, 0);
    };
    ccsched_tick(o.s, 1);
    remover.join();
    CHECK_EQ(o.calls.load(), 5);
}

TEST(the_hook_can_keep_other_threads_out_of_a_destructor) {
    Observed o;
    o.schedule();
    o.keeps_out = true;
    std::thread other;
    o.on_destroy = [&] {
        other = std::thread([&] { ccsched_pause_target(o.s, &o); });
        // This only gives a thread that is let in the time to show itself.
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
        CHECK_EQ(ccsched_set_time_scale(o.s, CCSCHED_DEFAULT_CLOCK, 2), CCSCHED_OK);
        CHECK_EQ(o.calls.load(), 3);
    };
    ccsched_clear_target(o.s, &o);
    other.join();
    CHECK_EQ(o.take(), "call ok call ok destructor call ok return call ok ");
}

} // namespace

CHECK_MAIN
