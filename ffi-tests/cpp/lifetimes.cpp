// Schedulers and scoped handles may die or move in any order, and at any moment.
#include "support.hpp"

#include <vector>

static_assert(!std::is_copy_constructible<Scheduler>::value, "a scheduler has one owner");
static_assert(!std::is_copy_assignable<ScopedHandle>::value, "a scoped handle has one owner");
static_assert(std::is_nothrow_move_constructible<ScopedHandle>::value, "for std::vector");

TEST(a_scoped_handle_cancels_when_it_dies_or_is_assigned) {
    for (uint32_t profile : all_profiles) {
        Tally tally;
        const Scheduler scheduler = with_profile(profile);
        {
            ScopedHandle scoped = scheduler.schedule_timer(nullptr, tally.callback(), Seconds(1));
            scoped = scheduler.schedule_timer(nullptr, tally.callback(), Seconds(2));
            CHECK_EQ(tally.deaths, 1);
            run(scheduler, 4);
        }
        run(scheduler, 4);
        CHECK(tally.calls == 2 && tally.deaths == 2);
    }
}

TEST(moving_and_releasing_cancel_nothing) {
    Tally tally;
    const Scheduler scheduler;
    {
        std::vector<ScopedHandle> all;
        while (all.size() < 9)
            all.emplace_back(scheduler.schedule_update(nullptr, tally.callback()));
        std::swap(all[0], all[1]);
        std::swap(all[2], all[2]);
        ScopedHandle &itself = all[3];
        all[3] = std::move(itself);
        CHECK_OK(all[4].release().status());
        CHECK_EQ(all[4]->status(), CCSCHED_NOT_FOUND);
        run(scheduler, 0);
        CHECK(tally.calls == 9 && tally.deaths == 0);
    }
    CHECK_EQ(tally.deaths, 8);
}

TEST(a_reschedule_assigned_to_its_scoped_handle_survives) {
    for (uint32_t profile : all_profiles) {
        Tally tally;
        const Scheduler scheduler = with_profile(profile);
        ScopedHandle timer, update;
        for (int twice = 0; twice < 2; ++twice) {
            timer = scheduler.schedule_timer(&tally, tally.callback(), Seconds(1), 0, {},
                                             TimerOptions().key("k"));
            update = scheduler.schedule_update(&tally, tally.callback());
        }
        CHECK_EQ(tally.deaths, 2);
        run(scheduler, 1);
        CHECK_EQ(tally.calls, 3);
    }
}

TEST(equal_handles_of_two_schedulers_are_not_the_same) {
    Tally tally;
    const Scheduler first, second;
    ScopedHandle scoped = first.schedule_update(nullptr, tally.callback());
    scoped = second.schedule_update(nullptr, tally.callback());
    CHECK_EQ(tally.deaths, 1);
}

TEST(handles_and_refs_outlive_the_scheduler) {
    bool freed = false;
    Tally tally;
    {
        ScopedHandle scoped;
        SchedulerRef ref;
        {
            ccsched_options options{};
            options.user = &freed;
            options.destroy = [](void *flag) { *static_cast<bool *>(flag) = true; };
            const Scheduler scheduler(options);
            scoped = scheduler.schedule_update(nullptr, tally.callback());
            ref = scheduler;
        }
        CHECK(tally.deaths == 1 && !freed);
        const Handle copy = *scoped;
        CHECK_EQ(copy.restart(), CCSCHED_DESTROYED);
        CHECK_EQ(ref.post(tally.callback()).status(), CCSCHED_DESTROYED);
        CHECK_EQ(tally.deaths, 2);
    }
    CHECK(freed);
}

TEST(a_callback_may_destroy_its_own_scoped_handle) {
    for (uint32_t profile : all_profiles) {
        const Scheduler scheduler = with_profile(profile);
        std::unique_ptr<ScopedHandle> scoped(new ScopedHandle);
        const std::string capture(100, 'x');
        std::string seen;
        *scoped = scheduler.schedule_update(nullptr, [&scoped, &seen, capture] {
            scoped.reset();
            seen += capture;
        });
        run(scheduler, 2);
        CHECK_EQ(seen, capture);
    }
}

TEST(a_callback_may_be_the_last_owner_of_its_scoped_handle) {
    const Scheduler scheduler;
    auto owner = std::make_shared<ScopedHandle>();
    const std::weak_ptr<ScopedHandle> watch = owner;
    ScopedHandle &scoped = *owner;
    scoped = scheduler.schedule_update(nullptr, [owner] {});
    owner.reset();
    CHECK(!watch.expired());
    scoped = ScopedHandle();
    CHECK(watch.expired());
}

TEST(a_callback_may_destroy_the_scheduler) {
    for (uint32_t profile : all_profiles) {
        Tally tally;
        std::unique_ptr<Scheduler> scheduler(new Scheduler(with_profile(profile)));
        scheduler->schedule_update(nullptr, [&] { scheduler.reset(); });
        scheduler->schedule_update(nullptr, tally.callback());
        CHECK_OK(scheduler->tick(Seconds(1)));
        CHECK(!scheduler && tally.calls == 0 && tally.deaths == 1);
    }
}

TEST(a_callback_may_move_or_replace_the_scheduler) {
    Tally moved, replaced;
    Scheduler first, second;
    second.schedule_update(nullptr, replaced.callback());
    first.post([&] { second = std::move(first); });
    first.post(moved.callback());
    CHECK_OK(first.tick(Seconds(1)));
    CHECK(moved.calls == 1 && replaced.deaths == 1);
    CHECK_EQ(first.tick(Seconds(1)), CCSCHED_INVALID_ARGUMENT);

    second.post([&] { second = Scheduler(); });
    second.post(moved.callback());
    CHECK_OK(second.tick(Seconds(1)));
    CHECK(moved.calls == 1 && moved.deaths == 2);
    CHECK_OK(second.tick(Seconds(1)));
}

TEST(a_replaced_callback_may_take_the_scheduler_with_it) {
    Tally tally;
    auto owner = std::make_shared<Scheduler>();
    const Scheduler &scheduler = *owner;
    scheduler.schedule_update(&tally, [owner] {});
    owner.reset();
    const ScopedHandle scoped = scheduler.schedule_update(&tally, tally.callback());
    CHECK_EQ(tally.deaths, 1);
    CHECK_EQ(scoped->cancel(), CCSCHED_DESTROYED);
}

TEST(destroying_through_the_c_interface_does_no_harm) {
    const Scheduler scheduler;
    CHECK_OK(ccsched_destroy(scheduler.get()));
    CHECK_EQ(scheduler.tick(Seconds(1)), CCSCHED_DESTROYED);
}

TEST(a_scheduler_that_was_refused_refuses_everything) {
    Tally tally;
    const Scheduler scheduler = with_profile(99);
    CHECK_EQ(scheduler.status(), CCSCHED_INVALID_ARGUMENT);
    CHECK(scheduler.get() == nullptr);
    const ScopedHandle scoped = scheduler.schedule_timer(nullptr, tally.callback(), Seconds(1));
    CHECK_EQ(scoped->status(), CCSCHED_INVALID_ARGUMENT);
    CHECK_EQ(tally.deaths, 1);
}
