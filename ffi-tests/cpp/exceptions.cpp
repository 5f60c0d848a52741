// The host's exceptions pass through the wrapper, and leak nothing.
#include "support.hpp"

#include <stdexcept>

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

TEST(a_restore_hook_that_throws_changes_nothing_and_leaks_nothing) {
    Tally kept, bound;
    const Scheduler scheduler;
    std::vector<unsigned char> bytes;
    for (int i = 0; i < 2; ++i) scheduler.every(Seconds(1), kept.callback());
    CHECK_OK(scheduler.save([](ccsched::Binding &) { return true; }, &bytes));
    int seen = 0;
    const auto from_ids = [&](ccsched::Binding &entry) {
        CHECK(entry.bind(nullptr, bound.callback()));
        return ++seen < 2 ? true : throw std::runtime_error("no such entry");
    };
    try {
        scheduler.restore(from_ids, bytes);
        CHECK(false);
    } catch (const std::runtime_error &) {
        run(scheduler, 1);
    }
    CHECK(kept.calls == 2 && bound.calls == 0 && bound.deaths == 2);
}
