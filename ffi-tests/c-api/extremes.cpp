// Values at the ends of their ranges.
#include "rig.hpp"

#include <cfloat>
#include <cmath>

namespace {

const double year = 365.25 * 86400;

ccsched_entry_info info_of(Rig &rig, const Probe &probe) {
    auto info = sized<ccsched_entry_info>();
    CHECK_OK(ccsched_get_entry(rig, probe.handle, &info));
    return info;
}

} // namespace

TEST_PROFILES(the_lowest_and_highest_priorities_are_ordinary) {
    Rig rig(profile);
    rig.update(rig.node(), "max", INT32_MAX);
    rig.update(rig.node(), "zero", 0);
    rig.update(rig.node(), "min", INT32_MIN);
    rig.update(rig.node(), "max-1", INT32_MAX - 1);
    rig.update(rig.node(), "min+1", INT32_MIN + 1);
    CHECK_EQ(rig.tick(), "min min+1 zero max-1 max");
    CHECK_OK(ccsched_pause_from(rig, INT32_MAX, nullptr, 0, nullptr));
    CHECK_EQ(rig.tick(), "min min+1 zero max-1");
    CHECK_OK(ccsched_clear_from(rig, INT32_MIN + 1));
    CHECK_EQ(rig.tick(), "min");
    CHECK_OK(ccsched_clear_from(rig, INT32_MIN));
    CHECK_EQ(rig.tick(), "");
}

TEST_PROFILES(the_lowest_and_highest_addresses_are_ordinary) {
    Rig rig(profile, Rig::no_holds);
    rig.update(address(1), "one");
    rig.update(address(UINTPTR_MAX), "max");
    rig.update(address(UINTPTR_MAX - 1), "max-1");
    CHECK_EQ(rig.tick(), "one max max-1");
    CHECK_OK(ccsched_unschedule_update(rig, address(UINTPTR_MAX)));
    CHECK_EQ(rig.tick(), "one max-1");
}

TEST_PROFILES(the_largest_repeat_counts_do_not_wrap_around) {
    Rig rig(profile);
    const Probe &finite = rig.timer(rig.node(), "a", 0, UINT32_MAX - 2);
    const Probe &engines = rig.timer(rig.node(), "b", 0, UINT32_MAX - 1);
    const Probe &ours = rig.timer(rig.node(), "c", 0, UINT32_MAX);
    for (int i = 0; i < 3; ++i) rig.tick();
    CHECK_EQ(rig.tick(), "a b c");
    CHECK_EQ(info_of(rig, finite).calls_left, UINT32_MAX - 1 - finite.calls);
    CHECK_EQ(info_of(rig, engines).calls_left, CCSCHED_FOREVER);
    CHECK_EQ(info_of(rig, ours).calls_left, CCSCHED_FOREVER);
}

TEST_PROFILES(a_clock_ten_years_old_keeps_time_like_a_new_one) {
    std::string calls[2];
    for (const int years : {0, 10}) {
        Rig rig(profile);
        for (int day = 0; day < years * 365; ++day) rig.tick(86400);
        const Probe &timer = rig.timer(rig.node(), "t", 0.1);
        for (int frame = 0; frame < 600; ++frame) calls[years / 10] += rig.tick(1.0 / 60) + ",";
        if (profile == native) CHECK(timer.calls == 100 && timer.dt == 0.1F);
        CHECK(timer.calls > 80);
    }
    CHECK_EQ(calls[1], calls[0]);
}

TEST(a_native_clock_runs_for_207_years_and_then_stands_still) {
    Rig rig(native);
    const Probe &timer = rig.timer(rig.node(), "t", year);
    for (const double too_long : {1000 * year, DBL_MAX}) {
        CHECK_EQ(ccsched_tick(rig, too_long), CCSCHED_LIMIT);
    }
    for (int years = 0; years < 300; ++years) rig.tick(year);
    CHECK_EQ(timer.calls, 207);
    CHECK(rig.warnings().size() == 1 && rig.logged(CCSCHED_LOG_WARNING, "stands still"));
    rig.post("p");
    CHECK_EQ(rig.tick(year), "p");
}

TEST(a_native_scale_cannot_push_the_clock_past_its_end) {
    Rig rig(native);
    rig.update(rig.node(), "u");
    CHECK_OK(ccsched_set_time_scale(rig, CCSCHED_DEFAULT_CLOCK, DBL_MAX));
    const std::string before = rig.state();
    for (const double dt : {1e-9, 2.0}) CHECK_EQ(ccsched_tick(rig, dt), CCSCHED_LIMIT);
    CHECK_EQ(rig.state(), before);
    CHECK_EQ(rig.tick(0), "u");
}

TEST_PROFILES(huge_intervals_and_delays_never_come_due) {
    Rig rig(profile);
    rig.tick(10 * year);
    for (const double huge : {1e12, double(FLT_MAX), DBL_MAX, infinity}) {
        rig.timer(rig.node(), "interval", huge);
        rig.timer(rig.node(), "delay", 1, 0, huge);
        rig.timer(rig.node(), "both", huge, 5, huge);
        CHECK_OK(ccsched_set_interval(rig, rig.timer(rig.node(), "changed", 1).handle, huge));
        Node *paused = rig.node();
        rig.timer(paused, "paused", huge);
        CHECK_OK(ccsched_pause_target(rig, paused));
        CHECK_EQ(rig.tick(year), "");
        CHECK_OK(ccsched_resume_target(rig, paused));
    }
    for (int i = 0; i < 10; ++i) CHECK_EQ(rig.tick(10 * year), "");
}

TEST_PROFILES(a_huge_interval_after_a_short_delay_is_called_once) {
    Rig rig(profile);
    const Probe &timer = rig.timer(rig.node(), "t", DBL_MAX, CCSCHED_FOREVER, 0.5);
    for (int i = 0; i < 10; ++i) rig.tick(year);
    CHECK(timer.calls == 1 && timer.deaths == 0);
}

TEST_PROFILES(negative_and_vanishing_intervals_mean_every_tick) {
    Rig rig(profile);
    for (const double time : {-0.0, -1.0, -DBL_MAX, -infinity, 4.9e-324}) {
        rig.timer(rig.node(), "t", time, CCSCHED_FOREVER, time);
    }
    rig.tick();
    for (int i = 0; i < 3; ++i) CHECK_EQ(rig.tick(), "t t t t t");
    for (const Probe &probe : rig.probes) CHECK_EQ(probe.dt, 0.25F);
}

TEST_PROFILES(updates_get_denormal_and_negative_times_as_they_are) {
    Rig rig(profile);
    const Probe &update = rig.update(rig.node(), "u");
    rig.timer(rig.node(), "t", 1);
    for (const float dt : {std::numeric_limits<float>::denorm_min(), -0.0F, -0.5F, -FLT_MAX}) {
        CHECK_EQ(rig.tick(dt), "u");
        CHECK(update.dt == dt && std::signbit(update.dt) == std::signbit(dt));
    }
}

TEST(a_native_clock_does_not_run_backwards) {
    Rig rig(native);
    rig.timer(rig.node(), "t", 1);
    CHECK_EQ(rig.tick(0.75), "");
    CHECK_EQ(rig.tick(-100), "");
    CHECK_EQ(rig.tick(0.25), "t");
}

TEST(cocos_timers_add_denormals_on_every_vector_path) {
    const float tiny = std::numeric_limits<float>::denorm_min();
    for (const uint32_t path : {CCSCHED_VECTOR_AUTO, CCSCHED_VECTOR_PLAIN}) {
        for (const Profile profile : {cocos2, cocos3}) {
            Rig rig(profile, [&](ccsched_options &options) { options.vector = path; });
            for (int i = 0; i < 40; ++i) rig.timer(rig.node(), "t", 3.0 * tiny);
            for (int i = 0; i < 7; ++i) rig.tick(tiny);
            for (const Probe &probe : rig.probes) CHECK(probe.calls == 2 && probe.dt == 3 * tiny);
        }
    }
}

TEST(a_native_timer_merges_a_century_of_its_shortest_period_into_one_call) {
    Rig rig(native);
    uint64_t missed = 0;
    rig.timer(rig.node(), "t", 1.0 / 705600000).on_call = [&] {
        auto call = sized<ccsched_call_info>();
        CHECK_OK(ccsched_get_current_call(rig, &call));
        missed = call.missed;
    };
    CHECK_EQ(rig.tick(4294967296.0), "t");
    CHECK_EQ(missed, (uint64_t(705600000) << 32) - 1);
}

TEST(there_may_be_so_many_clocks_and_no_more) {
    Rig rig(native);
    ccsched_clock last = 0, refused = 0;
    for (int i = 1; i < CCSCHED_MAX_CLOCKS; ++i) CHECK_OK(ccsched_create_clock(rig, &last));
    CHECK_EQ(ccsched_create_clock(rig, &refused), CCSCHED_LIMIT);
    CHECK(rig.logged(CCSCHED_LOG_ERROR, "CCSCHED_MAX_CLOCKS"));
    CHECK_OK(ccsched_destroy_clock(rig, last));
    ccsched_timer_desc desc = Rig::timer_desc(rig.node(), rig.probe("t"));
    CHECK_OK(ccsched_create_clock(rig, &desc.clock));
    CHECK_OK(Rig::submit(rig, desc));
    CHECK_EQ(rig.tick(), "t");
}

TEST_PROFILES(ticks_nest_through_posts_so_deep_and_no_deeper) {
    Rig rig(profile);
    const Probe &update = rig.update(rig.node(), "u");
    int refusals = 0;
    Action deeper = [&] {
        rig.post("p").on_call = refusals == 0 ? deeper : nullptr;
        const ccsched_status status = ccsched_tick(rig, 0.25);
        CHECK(status == CCSCHED_OK || status == CCSCHED_LIMIT);
        if (status == CCSCHED_LIMIT) ++refusals;
    };
    deeper();
    CHECK(update.calls == CCSCHED_MAX_TICK_DEPTH && refusals == 1);
    CHECK(rig.logged(CCSCHED_LOG_ERROR, "CCSCHED_MAX_TICK_DEPTH"));
}
