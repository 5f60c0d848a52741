// The cap on dt, and timers that start counting at the next tick.
#include "rig.hpp"

#include <limits>

TEST(every_profile_caps_dt) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        scene.add("u", at_priority(0));
        scene.add("t", every(0.5));
        scene.start();
        CHECK_OK(ccsched_set_max_dt(scene.s, 0.25));
        CHECK_EQ(scene.ticks(2, 60), "u(0.25)|u(0.25) t(0.5)|");
        CHECK_EQ(scene.tick(0.125), "u(0.125)");
        CHECK_OK(ccsched_set_max_dt(scene.s, 0));
        CHECK_EQ(scene.tick(0.375), "u(0.375) t(0.5)");
    }
}

TEST(the_cap_comes_before_the_time_scale) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        scene.add("u", at_priority(0));
        CHECK_OK(ccsched_set_max_dt(scene.s, 0.25));
        CHECK_OK(ccsched_set_time_scale(scene.s, CCSCHED_DEFAULT_CLOCK, 4));
        CHECK_EQ(scene.tick(60), "u(1)");
    }
}

TEST(a_bad_cap_leaves_the_old_one) {
    Scene scene;
    scene.add("u", at_priority(0));
    CHECK_OK(ccsched_set_max_dt(scene.s, 0.25));
    for (double cap : {-1.0, std::numeric_limits<double>::quiet_NaN()}) {
        CHECK_EQ(ccsched_set_max_dt(scene.s, cap), CCSCHED_INVALID_ARGUMENT);
    }
    CHECK_EQ(scene.tick(60), "u(0.25)");
}

TEST(loading_time_does_not_eat_a_timer_that_starts_next_tick) {
    Scene scene;
    scene.add("eaten", every(0, 0, 2));
    const auto spared = scene.add("spared", every(0, 0, 2, CCSCHED_FLAG_START_NEXT_TICK));
    CHECK_EQ(scene.tick(30), "eaten(30)");
    CHECK_EQ(scene.entry(spared).remaining, 2);
    CHECK_EQ(scene.ticks(3, 1), "|spared(2)||");
}

TEST(a_level_may_be_loaded_in_a_callback) {
    Scene scene;
    scene.post("load", {}, [&] { scene.add("t", every(0, 0, 2, CCSCHED_FLAG_START_NEXT_TICK)); });
    CHECK_EQ(scene.tick(0.5), "load");
    CHECK_EQ(scene.tick(30), "");
    CHECK_EQ(scene.ticks(2, 1), "|t(2)|");
}

TEST(a_paused_timer_starts_with_the_first_tick_after_its_resume) {
    Scene scene;
    scene.add("t", on_target(&scene.a,
                             every(0, 0, 2, CCSCHED_FLAG_START_NEXT_TICK | CCSCHED_FLAG_PAUSED)));
    CHECK_EQ(scene.tick(1), "");
    CHECK_OK(ccsched_resume_target(scene.s, &scene.a));
    CHECK_EQ(scene.tick(30), "");
    CHECK_EQ(scene.ticks(2, 1), "|t(2)|");
}

TEST(the_cocos_profiles_refuse_to_start_next_tick) {
    check_cocos_refuses(every(1, 0, 0, CCSCHED_FLAG_START_NEXT_TICK));
}

TEST(a_capped_world_skips_a_stall_while_stamina_refills) {
    Scene scene;
    const ccsched_clock world = scene.new_clock(), hero = scene.new_child(world);
    CHECK_OK(ccsched_set_clock_max_dt(scene, world, 0.25));
    CHECK_OK(ccsched_set_time_scale(scene, world, 2));
    CHECK_EQ(ccsched_set_clock_max_dt(scene, hero, 1), CCSCHED_INVALID_ARGUMENT);
    scene.add("heart", every(300));
    scene.add("trap", on_clock(hero, every(100)));
    CHECK_EQ(scene.deadline(), 0.25);
    scene.add("move", on_clock(hero, at_priority(0)));
    CHECK_EQ(scene.tick(600), "move(0.5) heart(600)");
    CHECK_OK(ccsched_set_clock_max_dt(scene, world, 0));
    CHECK_EQ(scene.tick(1), "move(2)");
}
