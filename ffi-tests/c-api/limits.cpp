// The limits that take millions of calls to reach, under the rig's cap on memory. extremes.cpp
// and bad_input.cpp have the small ones.
#include "rig.hpp"

#include <thread>

namespace {

// For callbacks that go on until they are refused.
struct Runaway {
    ccsched_t *scheduler;
    long added;
    ccsched_status status;

    bool count(ccsched_status result) {
        if (result != CCSCHED_OK) status = result;
        added += result == CCSCHED_OK ? 1 : 0;
        return result == CCSCHED_OK;
    }

    static void add_update(void *self, float) {
        auto &runaway = *static_cast<Runaway *>(self);
        auto desc = sized<ccsched_update_desc>();
        desc.callback = add_update;
        desc.context = self;
        runaway.count(ccsched_schedule_update_ex(runaway.scheduler, &desc, nullptr));
    }

    static void add_and_cancel(void *self) {
        auto &runaway = *static_cast<Runaway *>(self);
        auto desc = sized<ccsched_update_desc>();
        desc.callback = do_nothing;
        desc.context = self;
        // A refused context is destroyed too, and that must not start the chain again.
        desc.destroy = runaway.added < CCSCHED_MAX_ADDED_PER_TICK + 1 ? add_and_cancel : nullptr;
        ccsched_handle handle = {};
        if (runaway.count(ccsched_schedule_update_ex(runaway.scheduler, &desc, &handle))) {
            CHECK_OK(ccsched_cancel(runaway.scheduler, handle));
        }
    }
};

// Each replacement of the update destroys a context, whose destructor replaces it again.
struct Replacing {
    Runaway runaway;
    long tries;

    static void replace(void *self) {
        auto &chain = *static_cast<Replacing *>(self);
        // A refused context is destroyed too, so the chain needs an end of its own.
        if (++chain.tries > CCSCHED_MAX_ADDED_PER_TICK + 10) return;
        auto desc = sized<ccsched_update_desc>();
        desc.target = self;
        desc.callback = do_nothing;
        desc.context = self;
        desc.destroy = replace;
        chain.runaway.count(ccsched_schedule_update_ex(chain.runaway.scheduler, &desc, nullptr));
    }
};

struct Rearming {
    ccsched_t *scheduler;
    long calls;

    static void call(void *self, float) {
        auto &timer = *static_cast<Rearming *>(self);
        ++timer.calls;
        CHECK_OK(ccsched_schedule_timer(timer.scheduler, self, call, 0, CCSCHED_FOREVER, 0.125));
    }
};

void check_limit(Rig &rig, ccsched_status status, const char *name) {
    CHECK_EQ(status, CCSCHED_LIMIT);
    CHECK(rig.logged(CCSCHED_LOG_ERROR, name));
}

} // namespace

TEST(entries) {
    Rig rig(native);
    ccsched_handle last = {};
    rig.update(rig.node(), "u");
    for (long i = 1; i < CCSCHED_MAX_ENTRIES; ++i) {
        CHECK(ccsched_create_owner(rig, nullptr, &last) == CCSCHED_OK);
    }
    for (const Kind kind : entry_kinds) {
        check_limit(rig, Rig::submit(rig, kind, rig.node(), rig.probe("x")), "CCSCHED_MAX_ENTRIES");
    }
    CHECK_OK(ccsched_cancel(rig, last));
    rig.timer(rig.node(), "t");
    CHECK_EQ(rig.tick(), "u t");
}

TEST(waiting_posts) {
    long ran = 0;
    Rig rig(native);
    for (long i = 0; i < CCSCHED_MAX_POSTS; ++i) {
        CHECK(ccsched_post(rig, count_post, &ran) == CCSCHED_OK);
    }
    check_limit(rig, Rig::submit(rig, Kind::Post, nullptr, rig.probe("x")), "CCSCHED_MAX_POSTS");
    CHECK_EQ(rig.tick(), "");
    CHECK_EQ(ran, CCSCHED_MAX_POSTS);
    rig.post("p");
    CHECK_EQ(rig.tick(), "p");
}

TEST(cancelled_posts_do_not_count_as_waiting) {
    Rig rig(native);
    rig.post("p");
    auto desc = sized<ccsched_post_desc>();
    desc.function = count_post;
    for (long i = 0; i <= CCSCHED_MAX_POSTS; ++i) {
        ccsched_handle handle = {};
        CHECK(ccsched_post_ex(rig, &desc, &handle) == CCSCHED_OK);
        CHECK(ccsched_cancel(rig, handle) == CCSCHED_OK);
    }
    CHECK_EQ(rig.tick(), "p");
}

TEST(updates_that_keep_adding_to_the_running_tick) {
    for (const Profile profile : {cocos2, cocos3}) {
        Rig rig(profile);
        Runaway runaway = {rig, 0, CCSCHED_OK};
        // With two, each new one lands beyond the walk's next stop.
        for (int i = 0; i < 2; ++i) Runaway::add_update(&runaway, 0);
        rig.tick();
        check_limit(rig, runaway.status, "CCSCHED_MAX_ADDED_PER_TICK");
        CHECK_EQ(runaway.added, 2 + CCSCHED_MAX_ADDED_PER_TICK);
        CHECK_OK(ccsched_clear_from(rig, INT32_MIN));
        rig.update(rig.node(), "u").on_call = once([&] { rig.timer(rig.node(), "t", 1); });
        CHECK_EQ(rig.tick(), "u");
    }
}

TEST(a_post_that_ticks_through_hours_starts_the_count_afresh_in_each_tick) {
    struct Field {
        ccsched_t *scheduler;
        long harvests;

        static void reap(void *self, float) {
            auto &field = *static_cast<Field *>(self);
            ++field.harvests;
            CHECK(ccsched_schedule_timer(field.scheduler, self, reap, 0, 0, 1) == CCSCHED_OK);
        }
    };
    Rig rig(native, Rig::no_holds);
    Field field = {rig, 0};
    Field::reap(&field, 0);
    rig.post("offline").on_call = [&] {
        for (long i = 0; i <= CCSCHED_MAX_ADDED_PER_TICK; ++i) ccsched_tick(rig, 1);
    };
    rig.tick(0);
    CHECK_EQ(field.harvests, 2 + CCSCHED_MAX_ADDED_PER_TICK);
}

TEST(another_threads_additions_are_no_part_of_a_tick) {
    Rig rig(cocos3,
            [](ccsched_options &options) { options.flags = CCSCHED_OPTION_QUEUE_REMOVALS; });
    const auto add = [&] {
        CHECK(ccsched_schedule_timer(rig, &rig, do_nothing, 1, 0, 0) == CCSCHED_OK);
        CHECK(ccsched_clear_target(rig, &rig) == CCSCHED_OK);
    };
    rig.update(rig.node(), "joiner").on_call = [&] {
        std::thread([&] {
            for (long i = 0; i <= CCSCHED_MAX_ADDED_PER_TICK; ++i) add();
        }).join();
        add();
    };
    CHECK_EQ(rig.tick(), "joiner");
}

TEST(destructors_that_keep_adding_outside_a_tick) {
    Rig rig(native);
    Runaway runaway = {rig, 0, CCSCHED_OK};
    Runaway::add_and_cancel(&runaway);
    check_limit(rig, runaway.status, "CCSCHED_MAX_ADDED_PER_TICK");
    CHECK_EQ(runaway.added, 1 + CCSCHED_MAX_ADDED_PER_TICK);
}

TEST(destructors_that_keep_replacing_a_native_update) {
    Replacing chain = {};
    Rig rig(native, Rig::no_holds);
    chain.runaway.scheduler = rig;
    for (int i = 0; i < 2; ++i) Replacing::replace(&chain);
    check_limit(rig, chain.runaway.status, "CCSCHED_MAX_ADDED_PER_TICK");
    // The call that starts the chain counts towards the limit.
    CHECK_EQ(chain.runaway.added, 1 + CCSCHED_MAX_ADDED_PER_TICK);
}

TEST(a_cocos3_period_too_small_to_change_the_elapsed_time) {
    long calls = 0;
    Rig rig(cocos3);
    CHECK_OK(ccsched_schedule_timer(rig, &calls, count_call, 1e-10, CCSCHED_FOREVER, 0));
    rig.timer(rig.node(), "next");
    rig.tick();
    CHECK_EQ(rig.tick(1), "next");
    CHECK_EQ(calls, CCSCHED_MAX_CALLS_PER_TICK);
    CHECK(rig.logged(CCSCHED_LOG_WARNING, ""));
    // Its backlog is gone.
    rig.tick(0);
    CHECK_EQ(calls, CCSCHED_MAX_CALLS_PER_TICK);
}

TEST(a_cocos3_timer_that_can_catch_up_does_so_however_many_calls_that_takes) {
    long calls = 0;
    Rig rig(cocos3);
    CHECK_OK(ccsched_schedule_timer(rig, &calls, count_call, 1.0 / 64, CCSCHED_FOREVER, 0));
    rig.tick();
    rig.tick(8 * 3600);
    CHECK_EQ(calls, 8L * 3600 * 64);
}

TEST(a_cocos3_timer_with_a_delay_that_keeps_rescheduling_itself) {
    Rig rig(cocos3);
    Rearming timer = {rig, 0};
    CHECK_OK(ccsched_schedule_timer(rig, &timer, Rearming::call, 0, CCSCHED_FOREVER, 0.125));
    rig.tick();
    rig.tick();
    CHECK_EQ(timer.calls, CCSCHED_MAX_CALLS_PER_TICK);
    CHECK(rig.logged(CCSCHED_LOG_WARNING, ""));
}

TEST(a_native_burst) {
    long calls = 0;
    Rig rig(native);
    auto desc = sized<ccsched_timer_desc>();
    desc.callback = count_call;
    desc.context = &calls;
    desc.interval = 1e-6;
    desc.repeat = CCSCHED_FOREVER;
    desc.missed = CCSCHED_MISSED_BURST;
    desc.max_burst = CCSCHED_MAX_CALLS_PER_TICK + 1;
    check_limit(rig, ccsched_schedule_timer_ex(rig, &desc, nullptr), "CCSCHED_MAX_CALLS_PER_TICK");
    desc.max_burst = CCSCHED_MAX_CALLS_PER_TICK;
    CHECK_OK(ccsched_schedule_timer_ex(rig, &desc, nullptr));
    rig.tick(3600);
    CHECK_EQ(calls, CCSCHED_MAX_CALLS_PER_TICK);
}
