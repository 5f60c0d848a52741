// Each method and option reaches the C function or field of its name.
#include "support.hpp"

using std::chrono::milliseconds;

static ccsched_entry_info entry(const Handle &handle) {
    ccsched_entry_info info{};
    CHECK_OK(handle.get_entry(&info));
    return info;
}

TEST(timer_arguments_and_options) {
    Tally tally;
    const Scheduler scheduler;
    ccsched_clock clock = 0;
    CHECK_OK(scheduler.create_clock(&clock));
    const auto options = TimerOptions().name("spawn").target_name("Level").clock(clock);
    const auto info = entry(scheduler.schedule_timer(
        &tally, tally.callback(), milliseconds(250), 2, std::chrono::minutes(1),
        TimerOptions(options).flags(CCSCHED_FLAG_PAUSED)));
    CHECK(info.target == &tally && info.clock == clock && info.target_paused);
    CHECK(info.interval == 0.25 && info.remaining == 60 && info.calls_left == 3);
    CHECK_EQ(std::string(info.target_name) + "." + info.name, "Level.spawn");
    const Handle endless = scheduler.schedule_timer(nullptr, tally.callback(), Seconds(1));
    CHECK_EQ(entry(endless).calls_left, CCSCHED_FOREVER);
}

TEST(missed_periods) {
    const Scheduler scheduler;
    std::string missed;
    const auto report = [&] {
        ccsched_call_info call{};
        CHECK_OK(scheduler.get_current_call(&call));
        missed += std::to_string(call.missed);
    };
    scheduler.schedule_timer(nullptr, report, Seconds(1), CCSCHED_FOREVER, {},
                             TimerOptions().missed(CCSCHED_MISSED_BURST).max_burst(3));
    CHECK_OK(scheduler.tick(Seconds(10)));
    CHECK_EQ(missed, "007");
}

TEST(handle_methods) {
    Tally tally;
    const Scheduler scheduler;
    const Handle timer = scheduler.schedule_timer(nullptr, tally.callback(), Seconds(4));
    run(scheduler, 1);
    CHECK_OK(timer.pause());
    run(scheduler, 9);
    CHECK_OK(timer.resume());
    CHECK_OK(timer.set_interval(milliseconds(2500)));
    run(scheduler, 1);
    CHECK_EQ(entry(timer).remaining, 0.5);
    CHECK_OK(timer.restart());
    Seconds wait{};
    CHECK_OK(scheduler.next_deadline(&wait));
    CHECK_EQ(wait.count(), 2.5);
    CHECK_EQ(scheduler.next_deadline(nullptr), CCSCHED_INVALID_ARGUMENT);
    CHECK_EQ(timer.get_entry(nullptr), CCSCHED_INVALID_ARGUMENT);

    const Handle wrapped(scheduler.get(), timer.get());
    CHECK(wrapped == timer && wrapped != Handle());
    CHECK_OK(wrapped.cancel());
    CHECK_EQ(timer.set_interval(Seconds(1)), CCSCHED_NOT_FOUND);
    CHECK(tally.calls == 0 && tally.deaths == 1);
}

TEST(ticks_and_seconds_are_never_mixed_up) {
    Tally tally;
    const Scheduler scheduler;
    const Handle frames =
        scheduler.schedule_timer(nullptr, tally.callback(), Ticks(9), 5, Ticks(3));
    const Handle seconds = scheduler.schedule_timer(nullptr, tally.callback(), Seconds(9));
    CHECK_OK(frames.set_interval(Ticks(2)));
    CHECK_EQ(frames.set_interval(Seconds(1)), CCSCHED_INVALID_ARGUMENT);
    CHECK_EQ(seconds.set_interval(Ticks(1)), CCSCHED_INVALID_ARGUMENT);
    const Handle mixed = scheduler.schedule_timer(nullptr, tally.callback(), Seconds(1), 0, {},
                                                  TimerOptions().flags(CCSCHED_FLAG_COUNT_TICKS));
    CHECK_EQ(mixed.status(), CCSCHED_INVALID_ARGUMENT);
    run(scheduler, 4);
    CHECK_EQ(tally.calls, 2);
}

TEST(updates_and_targets) {
    const Scheduler scheduler;
    std::string calls;
    CHECK_OK(scheduler.set_fixed_step(CCSCHED_DEFAULT_CLOCK, milliseconds(250), 2));
    const auto note = [&](char label) { return [&calls, label] { calls += label; }; };
    const auto tick = [&] {
        CHECK_OK(scheduler.tick(Seconds(1)));
        calls += '|';
    };
    const Handle update = scheduler.schedule_update(&calls, note('u'), 1);
    CHECK(scheduler.find_update(&calls) == update);
    scheduler.schedule_update(nullptr, note('n'));
    scheduler.schedule_update(&calls, note('f'), 0, UpdateOptions().flags(CCSCHED_FLAG_FIXED_STEP));
    scheduler.schedule_timer(&calls, note('t'), Seconds(1));
    tick();
    bool paused = false;
    CHECK_OK(scheduler.pause_target(&calls));
    CHECK_OK(scheduler.is_target_paused(&calls, &paused));
    CHECK(paused);
    tick();
    CHECK_OK(scheduler.resume_target(&calls));
    CHECK_OK(scheduler.unschedule_fixed_update(&calls));
    tick();
    CHECK_OK(scheduler.unschedule_update(&calls));
    tick();
    CHECK_OK(scheduler.clear_target(&calls));
    tick();
    CHECK_EQ(calls, "ffnut|n|nut|nt|n|");
}

TEST(clocks) {
    const Scheduler scheduler;
    ccsched_clock clock = 0;
    CHECK_OK(scheduler.create_clock(&clock));
    CHECK_OK(scheduler.set_time_scale(clock, 4));
    CHECK_OK(scheduler.set_max_dt(milliseconds(500)));
    CHECK_OK(scheduler.pause_clock(clock));
    run(scheduler, 5);
    CHECK_OK(scheduler.resume_clock(clock));
    run(scheduler, 3);
    ccsched_clock_info info{};
    CHECK_OK(scheduler.get_clock(clock, &info));
    CHECK_EQ(info.time, 6);
    CHECK_OK(scheduler.destroy_clock(clock));
    CHECK_EQ(scheduler.get_clock(clock, &info), CCSCHED_NOT_FOUND);
}

TEST(an_owned_post_never_runs_unguarded) {
    Tally tally;
    const Scheduler scheduler, other;
    const Handle owner = scheduler.create_owner(&tally);
    CHECK_OK(scheduler.post(tally.callback(), owner).status());
    run(scheduler, 0);
    CHECK_EQ(tally.calls, 1);

    for (const Handle &nothing : {Handle(), Handle(scheduler.get(), ccsched_handle{}),
                                  scheduler.find_timer(&tally, "absent")}) {
        CHECK_EQ(scheduler.post(tally.callback(), nothing).status(), CCSCHED_NOT_FOUND);
    }
    CHECK_EQ(scheduler.post(tally.callback(), other.create_owner(nullptr)).status(),
             CCSCHED_INVALID_ARGUMENT);
    CHECK_OK(scheduler.post(tally.callback()).cancel());
    scheduler.post(tally.callback(), owner);
    CHECK_OK(scheduler.clear_target(&tally));
    run(scheduler, 0);
    CHECK(tally.calls == 1 && tally.deaths == 7);
}

TEST(a_ref_uses_a_c_scheduler_without_owning_it) {
    ccsched_t *scheduler = nullptr;
    CHECK_OK(ccsched_create(nullptr, &scheduler));
    Tally tally;
    SchedulerRef(scheduler).schedule_update(nullptr, tally.callback());
    CHECK_OK(ccsched_tick(scheduler, 1));
    CHECK_OK(ccsched_destroy(scheduler));
    CHECK(tally.calls == 1 && tally.deaths == 1);
}
