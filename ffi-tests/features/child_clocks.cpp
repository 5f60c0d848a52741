// A clock for each character, and a scheduler for each room.
#include "rig.hpp"

namespace {

void add_timer(const Rig &rig, ccsched_clock clock, double interval, long *calls) {
    auto desc = on_clock(clock, every(interval));
    desc.callback = count_call;
    desc.context = calls;
    CHECK_OK(ccsched_schedule_timer_ex(rig, &desc, nullptr));
}

} // namespace

TEST(a_child_runs_at_its_own_scale_times_its_ancestors) {
    Scene scene;
    const ccsched_clock world = scene.new_clock(), hero = scene.new_child(world),
                        sword = scene.new_child(hero);
    CHECK_OK(ccsched_set_time_scale(scene, world, 0.5));
    CHECK_OK(ccsched_set_time_scale(scene, hero, 4));
    scene.add("world", on_clock(world, at_priority(0)));
    scene.add("sword", on_clock(sword, at_priority(0)));
    scene.add("swing", on_clock(sword, every(3)));
    CHECK_EQ(scene.deadline(), 0);
    CHECK_EQ(scene.ticks(2, 1), "world(0.5) sword(2)|world(0.5) sword(2) swing(4)|");
    const ccsched_clock_info info = scene.clock(sword);
    CHECK(info.time == 4 && info.time_scale == 1 && info.has_parent && info.parent == hero);
    CHECK(!scene.clock(world).has_parent);
}

TEST(a_stunned_character_stays_stunned_through_a_pause_menu) {
    Scene scene;
    scene.notes_dt = false;
    const ccsched_clock world = scene.new_clock(), ogre = scene.new_child(world),
                        hero = scene.new_child(world);
    scene.add("ogre", on_clock(ogre, every(1)));
    const auto attack = scene.add("hero", on_clock(hero, every(1)));
    CHECK_OK(ccsched_pause_clock(scene, ogre));
    scene.add("recover", on_clock(world, every(2, 0)), [&] { ccsched_resume_clock(scene, ogre); });
    CHECK_EQ(scene.tick(1), "hero");
    CHECK_OK(ccsched_pause_clock(scene, world));
    CHECK(scene.entry(attack).clock_paused && !scene.clock(hero).paused);
    CHECK_EQ(scene.deadline(), infinity);
    CHECK_EQ(scene.ticks(3, 1), "|||");
    CHECK_OK(ccsched_resume_clock(scene, world));
    CHECK_EQ(scene.ticks(2, 1), "recover hero|ogre hero|");
}

TEST(a_sleeping_host_wakes_in_time_for_a_child) {
    Scene scene;
    const ccsched_clock child = scene.new_child(CCSCHED_DEFAULT_CLOCK);
    scene.add("t", on_clock(child, every(8)));
    scene.tick(4);
    CHECK_OK(ccsched_set_time_scale(scene, CCSCHED_DEFAULT_CLOCK, 2));
    CHECK_OK(ccsched_set_time_scale(scene, child, 4));
    CHECK_EQ(scene.tick(0.25), "");
    CHECK(scene.deadline() > 0.2499 && scene.deadline() < 0.2501);
    CHECK_EQ(scene.tick(scene.deadline()), "t(8)");
}

TEST(destroying_a_clock_destroys_its_descendants_and_their_entries) {
    Scene scene;
    const ccsched_clock level = scene.new_clock(), hero = scene.new_child(level),
                        sword = scene.new_child(hero), ogre = scene.new_child(level);
    scene.add("swing", on_clock(sword, every(1)));
    scene.add("ogre", on_clock(ogre, every(1)));
    CHECK_OK(ccsched_destroy_clock(scene, hero));
    CHECK_EQ(scene.contexts_destroyed(), 1);
    CHECK_EQ(scene.tick(1), "ogre(1)");
    CHECK_EQ(ccsched_pause_clock(scene, sword), CCSCHED_NOT_FOUND);
    CHECK(scene.logged(CCSCHED_LOG_ERROR, "ccsched_pause_clock"));
}

TEST(clocks_nest_so_deep_and_no_deeper) {
    Scene scene;
    ccsched_clock clock = CCSCHED_DEFAULT_CLOCK, refused = 0;
    for (int depth = 1; depth < CCSCHED_MAX_CLOCK_DEPTH; ++depth) clock = scene.new_child(clock);
    CHECK_EQ(ccsched_create_child_clock(scene, clock, &refused), CCSCHED_LIMIT);
    CHECK(scene.logged(CCSCHED_LOG_ERROR, "CCSCHED_MAX_CLOCK_DEPTH"));
    CHECK_EQ(ccsched_pause_clock(scene, refused), CCSCHED_NOT_FOUND);
    scene.add("t", on_clock(clock, every(1)));
    CHECK_EQ(scene.tick(1), "t(1)");
}

TEST(a_hundred_thousand_characters_each_keep_their_own_time) {
    Scene scene;
    std::vector<long> calls(size_t(check_scaled(100000)));
    const ccsched_clock world = scene.new_clock();
    for (size_t i = 0; i < calls.size(); ++i) {
        const ccsched_clock clock = scene.new_child(world);
        CHECK_OK(ccsched_set_time_scale(scene, clock, double(i % 4)));
        add_timer(scene, clock, 5, &calls[i]);
    }
    CHECK_OK(ccsched_set_time_scale(scene, world, 0.5));
    scene.ticks(600, 1.0 / 60);
    for (size_t i = 0; i < calls.size(); ++i) CHECK_EQ(calls[i], i % 4);
    CHECK_OK(ccsched_destroy_clock(scene, world));
    CHECK(scene.entries().empty());
}

TEST(a_room_takes_under_16_kb_and_a_clock_with_a_timer_about_1_kb) {
    for (const bool children : {false, true}) {
        Scene scene;
        long calls = 0;
        add_timer(scene, CCSCHED_DEFAULT_CLOCK, 1, &calls);
        CHECK_OK(ccsched_schedule_update(scene, &calls, count_call, 0));
        scene.ticks(120, 1.0 / 60);
        const size_t room = scene.heap.bytes, clocks = 1000;
        CHECK(room < 16000);
        for (size_t i = 0; i < clocks; ++i) {
            add_timer(scene, children ? scene.new_child(CCSCHED_DEFAULT_CLOCK) : scene.new_clock(),
                      1, &calls);
        }
        scene.ticks(120, 1.0 / 60);
        CHECK(scene.heap.bytes - room < clocks * 1250);
    }
}
