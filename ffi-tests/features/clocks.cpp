// Clocks beside the default one.
#include "rig.hpp"

#include <limits>

TEST(the_world_slows_while_the_menu_runs_on) {
    Scene scene;
    const ccsched_clock world = scene.new_clock();
    CHECK_OK(ccsched_set_time_scale(scene.s, world, 0.25));
    scene.add("world", on_clock(world, every(1)));
    scene.add("menu", every(2));
    CHECK_EQ(scene.ticks(4, 1), "|menu(2)||menu(2) world(1)|");
    CHECK_EQ(scene.clock(world).time, 1);
    CHECK_EQ(scene.clock(world).time_scale, 0.25);
    CHECK_EQ(scene.clock().time, 4);
}

TEST(the_default_clocks_scale_does_not_reach_the_others) {
    Scene scene;
    scene.add("other", on_clock(scene.new_clock(), at_priority(0)));
    scene.add("default", at_priority(0));
    CHECK_OK(ccsched_set_time_scale(scene.s, CCSCHED_DEFAULT_CLOCK, 2));
    CHECK_EQ(scene.tick(1), "other(1) default(2)");
}

TEST(every_kind_of_entry_stops_with_its_clock) {
    Scene scene;
    const ccsched_clock world = scene.new_clock();
    auto script = sized<ccsched_script_desc>();
    script.interval = 1;
    scene.add("script", on_clock(world, script));
    const auto timer = scene.add("timer", on_clock(world, every(1)));
    scene.add("frames", on_clock(world, every(2, CCSCHED_FOREVER, 0, CCSCHED_FLAG_COUNT_TICKS)));
    scene.add("update", on_clock(world, at_priority(0)));
    scene.add("fixed", on_clock(world, at_priority(0, CCSCHED_FLAG_FIXED_STEP)));
    scene.add("menu", at_priority(1));
    CHECK_OK(ccsched_set_fixed_step(scene.s, world, 1, 8));
    CHECK_EQ(scene.tick(0.5), "update(0.5) menu(0.5)");

    CHECK_OK(ccsched_pause_clock(scene.s, world));
    CHECK_EQ(scene.ticks(2, 8), "menu(8)|menu(8)|");
    CHECK(scene.clock(world).paused && scene.entry(timer).clock_paused);
    CHECK_EQ(scene.clock(world).ticks, 1);

    CHECK_OK(ccsched_resume_clock(scene.s, world));
    CHECK_EQ(scene.tick(0.5), "fixed(1) update(0.5) menu(0.5) script(1) timer(1) frames(1)");
}

TEST(at_scale_zero_updates_still_run) {
    Scene scene;
    scene.add("u", at_priority(0));
    scene.add("t", every(1));
    CHECK_OK(ccsched_set_time_scale(scene.s, CCSCHED_DEFAULT_CLOCK, 0));
    CHECK_EQ(scene.tick(8), "u(0)");
}

TEST(a_negative_scale_reaches_updates_but_the_clock_never_runs_backwards) {
    Scene scene;
    scene.add("u", at_priority(0));
    scene.tick(2);
    CHECK_OK(ccsched_set_time_scale(scene.s, CCSCHED_DEFAULT_CLOCK, -1));
    CHECK_EQ(scene.tick(1), "u(-1)");
    CHECK_EQ(scene.clock().time, 2);
}

TEST(updates_of_all_clocks_share_one_order_and_so_do_timers) {
    Scene scene;
    const ccsched_clock older = scene.new_clock();
    const ccsched_clock newer = scene.new_clock();
    scene.add("t3", on_clock(newer, every(0.25)));
    scene.add("t2", on_clock(older, every(0.5)));
    scene.add("t1", every(1));
    scene.add("u3", on_clock(older, at_priority(3)));
    scene.add("u2", at_priority(2));
    scene.add("u1", on_clock(newer, at_priority(1)));
    CHECK_EQ(scene.tick(1), "u1(1) u2(1) u3(1) t3(1) t2(1) t1(1)");
}

TEST(in_a_callback_a_pause_applies_at_once_and_a_scale_from_the_next_tick) {
    Scene scene;
    const ccsched_clock paused = scene.new_clock();
    const ccsched_clock slowed = scene.new_clock();
    scene.add("menu", at_priority(0), [&] {
        CHECK_OK(ccsched_pause_clock(scene.s, paused));
        CHECK_OK(ccsched_set_time_scale(scene.s, slowed, 0.5));
    });
    scene.add("paused", on_clock(paused, at_priority(1)));
    scene.add("slowed", on_clock(slowed, at_priority(1)));
    CHECK_EQ(scene.ticks(2, 1), "menu(1) slowed(1)|menu(1) slowed(0.5)|");
}

TEST(a_destroyed_clock_takes_its_entries_and_its_id_stays_stale) {
    Scene scene;
    const ccsched_clock level = scene.new_clock();
    scene.add("u", on_clock(level, on_target(&scene.a, at_priority(0))));
    scene.add("t", on_clock(level, on_target(&scene.a, every(1))));
    scene.add("stays", on_target(&scene.a, every(1)));
    CHECK_OK(ccsched_destroy_clock(scene.s, level));
    CHECK_EQ(scene.contexts_destroyed(), 2);

    scene.add("next", on_clock(scene.new_clock(), every(1)));
    CHECK_EQ(ccsched_pause_clock(scene.s, level), CCSCHED_NOT_FOUND);
    CHECK_EQ(ccsched_set_time_scale(scene.s, level, 0), CCSCHED_NOT_FOUND);
    CHECK_EQ(ccsched_destroy_clock(scene.s, level), CCSCHED_NOT_FOUND);
    CHECK_EQ(scene.try_add("late", on_clock(level, every(1))), CCSCHED_NOT_FOUND);
    CHECK_EQ(ccsched_destroy_clock(scene.s, CCSCHED_DEFAULT_CLOCK), CCSCHED_INVALID_ARGUMENT);
    CHECK_EQ(scene.tick(1), "stays(1) next(1)");
}

TEST(every_profile_scales_its_default_clock) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        scene.add("u", at_priority(0));
        CHECK_OK(ccsched_set_time_scale(scene.s, CCSCHED_DEFAULT_CLOCK, 0.5));
        CHECK_EQ(ccsched_set_time_scale(scene.s, CCSCHED_DEFAULT_CLOCK,
                                        std::numeric_limits<double>::infinity()),
                 CCSCHED_INVALID_ARGUMENT);
        CHECK_EQ(scene.clock().time_scale, 0.5);
        CHECK_EQ(scene.tick(1), "u(0.5)");
    }
}

TEST(the_cocos_profiles_have_one_clock_and_cannot_pause_it) {
    for (uint32_t profile : cocos_profiles) {
        Scene scene(profile);
        scene.add("u", at_priority(0));
        ccsched_clock clock = 0;
        CHECK_EQ(ccsched_create_clock(scene.s, &clock), CCSCHED_UNSUPPORTED);
        CHECK_EQ(ccsched_pause_clock(scene.s, CCSCHED_DEFAULT_CLOCK), CCSCHED_UNSUPPORTED);
        CHECK_EQ(ccsched_resume_clock(scene.s, CCSCHED_DEFAULT_CLOCK), CCSCHED_UNSUPPORTED);
        CHECK_EQ(scene.errors().size(), 3);
        CHECK(scene.try_add("t", on_clock(1, every(0))) != CCSCHED_OK);
        CHECK(scene.try_add("v", on_clock(1, at_priority(0))) != CCSCHED_OK);
        auto info = sized<ccsched_clock_info>();
        CHECK_EQ(ccsched_get_clock(scene.s, 1, &info), CCSCHED_UNSUPPORTED);
        CHECK_EQ(ccsched_set_time_scale(scene.s, 1, 2), CCSCHED_UNSUPPORTED);
        CHECK_EQ(scene.ticks(2, 1), "u(1)|u(1)|");
    }
}
