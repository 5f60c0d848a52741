// Handles, which every profile offers.
#include "rig.hpp"

static void check_stale(const Scene &scene, ccsched_handle handle) {
    CHECK_EQ(ccsched_cancel(scene.s, handle), CCSCHED_NOT_FOUND);
    CHECK_EQ(ccsched_pause_entry(scene.s, handle), CCSCHED_NOT_FOUND);
    CHECK_EQ(ccsched_resume_entry(scene.s, handle), CCSCHED_NOT_FOUND);
    CHECK_EQ(ccsched_restart_entry(scene.s, handle), CCSCHED_NOT_FOUND);
    CHECK_EQ(ccsched_set_interval(scene.s, handle, 8), CCSCHED_NOT_FOUND);
    CHECK(!scene.lives(handle));
}

TEST(cancel_stops_each_kind_of_entry) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        const auto update = scene.add("u", at_priority(0));
        const auto timer = scene.add("t", every(1));
        auto script_desc = sized<ccsched_script_desc>();
        script_desc.interval = 1;
        const auto script = scene.add("s", script_desc);
        scene.start();
        CHECK_EQ(scene.tick(1), "u(1) t(1) s(1)");
        CHECK_OK(ccsched_cancel(scene.s, timer));
        CHECK_EQ(scene.tick(1), "u(1) s(1)");
        CHECK_OK(ccsched_cancel(scene.s, update));
        CHECK_EQ(scene.tick(1), "s(1)");
        CHECK_OK(ccsched_cancel(scene.s, script));
        CHECK_EQ(scene.tick(1), "");
        CHECK_EQ(scene.contexts_destroyed(), 3);
        for (auto handle : {update, timer, script}) check_stale(scene, handle);
    }
}

TEST(anonymous_timers_never_replace_one_another) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        const auto first = scene.add("x", on_target(&scene.a, every(1)));
        scene.add("y", on_target(&scene.a, every(1, 0)));
        scene.add("z", on_target(&scene.a, every(1)));
        scene.start();
        CHECK_EQ(scene.ticks(2, 1), "x(1) y(1) z(1)|x(1) z(1)|");
        CHECK_OK(ccsched_cancel(scene.s, first));
        CHECK_EQ(scene.tick(1), "z(1)");
    }
}

TEST(paused_time_does_not_count) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        const auto paused = scene.add("p", on_target(&scene.a, every(1)));
        scene.add("other", on_target(&scene.a, every(4, 0)));
        scene.start();
        CHECK_EQ(scene.tick(0.25), "");
        CHECK_OK(ccsched_pause_entry(scene.s, paused));
        CHECK_EQ(scene.tick(3.75), "other(4)");
        CHECK(scene.entry(paused).paused);
        CHECK_EQ(scene.entry(paused).remaining, 0.75);
        CHECK_OK(ccsched_resume_entry(scene.s, paused));
        CHECK_EQ(scene.ticks(3, 0.25), "||p(1)|");
    }
}

TEST(an_entry_runs_only_while_its_own_flag_and_its_targets_are_clear) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        const auto update = scene.add("u", on_target(&scene.a, at_priority(0)));
        CHECK_OK(ccsched_pause_entry(scene.s, update));
        CHECK_OK(ccsched_pause_target(scene.s, &scene.a));
        CHECK_OK(ccsched_resume_entry(scene.s, update));
        CHECK_EQ(scene.tick(1), "");
        CHECK(!scene.entry(update).paused && scene.entry(update).target_paused);
        CHECK_OK(ccsched_pause_entry(scene.s, update));
        CHECK_OK(ccsched_resume_target(scene.s, &scene.a));
        CHECK_EQ(scene.tick(1), "");
        CHECK(scene.entry(update).paused && !scene.entry(update).target_paused);
        CHECK_OK(ccsched_resume_entry(scene.s, update));
        CHECK_EQ(scene.tick(1), "u(1)");
    }
}

TEST(the_time_remaining_and_the_calls_left_count_down) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        const auto timer = scene.add("t", every(1, 2, 0.5));
        const auto endless = scene.add("e", every(64));
        CHECK_EQ(scene.entry(timer).remaining, 0.5);
        CHECK_EQ(scene.entry(timer).calls_left, 3);
        scene.start();
        CHECK_EQ(scene.tick(0.125), "");
        CHECK_EQ(scene.entry(timer).remaining, 0.375);
        CHECK_EQ(scene.tick(0.375), "t(0.5)");
        CHECK_EQ(scene.entry(timer).remaining, 1);
        CHECK_EQ(scene.entry(timer).calls_left, 2);
        CHECK_EQ(scene.ticks(3, 1), "t(1)|t(1)||");
        check_stale(scene, timer);
        CHECK_EQ(scene.entry(endless).remaining, 60.5);
        CHECK_EQ(scene.entry(endless).calls_left, CCSCHED_FOREVER);
    }
}

TEST(restart_puts_the_delay_and_all_calls_ahead_again) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        const auto timer = scene.add("t", every(1, 1, 0.5));
        scene.start();
        CHECK_EQ(scene.ticks(2, 0.5), "t(0.5)||");
        CHECK_OK(ccsched_restart_entry(scene.s, timer));
        CHECK_EQ(scene.entry(timer).remaining, 0.5);
        CHECK_EQ(scene.entry(timer).calls_left, 2);
        scene.start();
        CHECK_EQ(scene.ticks(5, 0.5), "t(0.5)||t(1)|||");
    }
}

TEST(a_new_interval_keeps_the_start_of_the_running_period) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        const auto timer = scene.add("t", every(4));
        scene.start();
        CHECK_EQ(scene.tick(1), "");
        CHECK_OK(ccsched_set_interval(scene.s, timer, 2));
        CHECK_EQ(scene.entry(timer).interval, 2);
        CHECK_EQ(scene.entry(timer).remaining, 1);
        CHECK_EQ(scene.ticks(3, 1), "t(2)||t(2)|");
    }
}

TEST(a_new_interval_leaves_a_running_delay_alone) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        const auto timer = scene.add("t", every(8, CCSCHED_FOREVER, 3));
        scene.start();
        CHECK_OK(ccsched_set_interval(scene.s, timer, 1));
        CHECK_EQ(scene.ticks(4, 1), "||t(3)|t(1)|");
    }
}

TEST(setting_the_interval_on_every_tick_does_not_put_a_timer_off) {
    Scene scene;
    const auto timer = scene.add("t", every(2));
    scene.add("u", at_priority(0), [&] { CHECK_OK(ccsched_set_interval(scene.s, timer, 2)); });
    CHECK_EQ(scene.ticks(2, 1), "u(1)|u(1) t(2)|");
}

TEST(an_update_has_no_time_to_restart_or_change) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        const auto update = scene.add("u", at_priority(0));
        CHECK_EQ(ccsched_restart_entry(scene.s, update), CCSCHED_UNSUPPORTED);
        CHECK_EQ(ccsched_set_interval(scene.s, update, 1), CCSCHED_UNSUPPORTED);
        CHECK_EQ(scene.tick(0.5), "u(0.5)");
    }
}

TEST(a_stale_handle_never_reaches_the_entries_that_reuse_its_place) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        const auto stale = scene.add("old", keyed(&scene.a, "k", every(1)));
        CHECK_OK(ccsched_cancel(scene.s, stale));
        for (int reuse = 0; reuse < 1000; ++reuse) {
            const auto fresh = scene.add("new", keyed(&scene.a, "k", every(1)));
            check_stale(scene, stale);
            check_stale(scene, ccsched_handle{});
            scene.start();
            CHECK_EQ(scene.tick(1), "new(1)");
            CHECK_OK(ccsched_cancel(scene.s, fresh));
        }
        CHECK(scene.errors().empty());
    }
}

TEST(a_reschedule_gives_a_new_handle_only_in_the_native_profile) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        const auto first = scene.add("old", keyed(&scene.a, "k", every(4)));
        const auto second = scene.add("new", keyed(&scene.a, "k", every(1)));
        const bool native = profile == CCSCHED_PROFILE_NATIVE;
        CHECK_EQ(same(first, second), !native);
        CHECK_EQ(scene.lives(first), !native);
        scene.start();
        CHECK_EQ(scene.tick(1), native ? "new(1)" : "old(1)");
    }
}

TEST(an_update_is_found_by_its_target) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        const auto update = scene.add("u", on_target(&scene.a, at_priority(0)));
        scene.add("t", on_target(&scene.b, every(1)));
        ccsched_handle found{};
        CHECK_OK(ccsched_find_update(scene.s, &scene.a, &found));
        CHECK(same(found, update));
        CHECK_EQ(ccsched_find_update(scene.s, &scene.b, &found), CCSCHED_NOT_FOUND);
        check_stale(scene, found);
    }
}

TEST(a_callback_can_cancel_itself_without_keeping_its_handle) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        scene.add("t", on_target(&scene.a, every(1)), [&] {
            CHECK(scene.current_call().target == &scene.a);
            CHECK_OK(ccsched_cancel(scene.s, scene.current_call().handle));
            CHECK_EQ(scene.contexts_destroyed(), 0);
        });
        scene.start();
        CHECK_EQ(scene.ticks(2, 1), "t(1)||");
        auto info = sized<ccsched_call_info>();
        CHECK_EQ(ccsched_get_current_call(scene.s, &info), CCSCHED_NOT_FOUND);
    }
}

TEST(a_native_one_shot_can_re_arm_itself) {
    Scene scene;
    Action arm = [&] { scene.add("t", keyed(&scene.a, "k", every(0, 0, 1)), arm); };
    arm();
    CHECK_EQ(scene.ticks(6, 0.5), "|t(1)||t(1)||t(1)|");
}
