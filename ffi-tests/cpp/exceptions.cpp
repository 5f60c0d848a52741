// The host's exceptions pass through the wrapper, and leak nothing.
#include "support.hpp"

template <class F> static int thrown_by(F function) {
    try {
        function();
    } catch (int code) {
        return code;
    }
    return 0;
}

TEST(an_exception_reaches_the_caller_of_tick) {
    for (uint32_t profile : all_profiles) {
        Tally tally;
        const Scheduler scheduler = with_profile(profile);
        const auto token = std::make_shared<int>(7);
        scheduler.schedule_update(nullptr, tally.callback());
        scheduler.post([token] { throw int(*token); });
        CHECK_EQ(thrown_by([&] { scheduler.tick(Seconds(1)); }), 7);
        CHECK_OK(scheduler.tick(Seconds(1)));
        CHECK_EQ(tally.calls, 2);
        CHECK_EQ(token.use_count(), 1);
    }
}

TEST(a_callback_whose_copy_throws_replaces_nothing) {
    struct Uncopyable {
        Uncopyable() = default;
        Uncopyable(const Uncopyable & /*other*/) { throw 3; }
        void operator()() const {}
    };
    Tally tally;
    const Scheduler scheduler;
    scheduler.schedule_update(&tally, tally.callback());
    CHECK_EQ(thrown_by([&] { scheduler.schedule_update(&tally, Uncopyable()); }), 3);
    run(scheduler, 0);
    CHECK_EQ(tally.calls, 1);
}
