// Where the cocos profiles differ from the engine on purpose. bad_input.cpp has the NaN dt,
// reentry.cpp the nested tick, limits.cpp the endless timer; threads and exceptions have files.
#include "rig.hpp"

TEST_PROFILES(all_of_a_targets_address_counts) {
    Rig rig(profile, Rig::no_holds);
    const uintptr_t top = UINTPTR_MAX - UINTPTR_MAX / 2;
    rig.update(address(0x1000), "low");
    rig.update(address(top | 0x1000), "high");
    rig.timer(address(0x1000), "t");
    rig.timer(address(top | 0x1000), "t");
    rig.tick();
    CHECK_EQ(rig.tick(), "low high t t");
    CHECK_OK(ccsched_clear_target(rig, address(0x1000)));
    CHECK_EQ(rig.tick(), "high t");
}

TEST_PROFILES(a_finite_timer_on_a_second_scheduler_ends) {
    Node node;
    Rig first(profile), second(profile);
    first.timer(&node, "t");
    const Probe &finite = second.timer(&node, "t", 0, 2);
    for (int i = 0; i < 10; ++i) second.tick();
    CHECK(finite.calls == 3 && finite.deaths == 1);
    first.tick();
    CHECK_EQ(first.tick(), "t");
}

TEST(a_script_that_empties_the_last_group_frees_its_target_at_once) {
    Rig rig(cocos2);
    Node *node = rig.node();
    const Probe &timer = rig.timer(node, "t");
    rig.script("h").on_call = [&] {
        const ccsched_selector selector = key(timer.name);
        CHECK_OK(ccsched_unschedule_timer_ex(rig, node, &selector));
        CHECK_EQ(node->holds, 0);
    };
    rig.tick();
    CHECK_EQ(rig.tick(), "t h");
}

TEST(pausing_from_a_priority_leaks_no_hold) {
    Rig rig(cocos2);
    Node *node = rig.node();
    rig.update(node, "u");
    rig.timer(node, "t");
    void *list[2] = {};
    size_t count = 0;
    CHECK_OK(ccsched_pause_from(rig, INT32_MIN, list, 2, &count));
    CHECK(count == 1 && list[0] == node && node->holds == 2);
    CHECK_OK(ccsched_clear_target(rig, node));
    CHECK_EQ(node->holds, 0);
}

TEST_PROFILES(an_unknown_script_id_is_ignored) {
    Rig rig(profile);
    for (const uint32_t id : {0U, 1U, UINT32_MAX}) CHECK_OK(ccsched_unschedule_script(rig, id));
    CHECK_OK(ccsched_unschedule_script(rig, rig.script("h").script_id + 1));
    rig.tick();
    CHECK_EQ(rig.tick(), "h");
}

TEST_PROFILES(clearing_inside_a_script_runs_no_further_script) {
    Rig rig(profile);
    for (const char *name : {"a", "b", "c"}) rig.script(name);
    rig.tick();
    rig.probes[1].on_call = [&] { CHECK_OK(ccsched_clear_from(rig, INT32_MIN)); };
    CHECK_EQ(rig.tick(), profile == native ? "a b" : "c b");
    CHECK_EQ(rig.tick(), "");
    for (const Probe &probe : rig.probes) CHECK_EQ(probe.deaths, 1);
}

TEST(a_targets_destructor_may_unschedule_those_next_in_the_walk) {
    Rig rig(cocos2);
    Node *a = rig.node(), *b = rig.node(), *c = rig.node();
    rig.timer(a, "a", 0, 0);
    rig.timer(b, "b");
    rig.timer(c, "c");
    rig.timer(rig.node(), "d");
    a->on_last_release = [&] { CHECK_OK(ccsched_clear_target(rig, b)); };
    b->on_last_release = [&] { CHECK_OK(ccsched_clear_target(rig, c)); };
    rig.tick();
    CHECK_EQ(rig.tick(), "a d");
    CHECK_EQ(rig.tick(), "d");
}

TEST_PROFILES(the_destructor_of_a_dropped_post_may_post) {
    Rig rig(profile);
    rig.post("dropped").on_death = [&] { rig.post("new"); };
    rig.post("dropped too");
    CHECK_OK(ccsched_drop_posts(rig));
    CHECK_EQ(rig.tick(), "new");
}

TEST(a_group_is_unlinked_before_its_target_is_released) {
    Rig rig(cocos2);
    Node *node = rig.node();
    rig.timer(node, "old");
    CHECK_OK(ccsched_pause_target(rig, node));
    node->on_last_release = once([&] {
        bool paused = true;
        CHECK_OK(ccsched_is_target_paused(rig, node, &paused));
        CHECK(!paused);
        rig.timer(node, "new");
    });
    CHECK_OK(ccsched_clear_target(rig, node));
    CHECK_EQ(node->holds, 1);
    rig.tick();
    CHECK_EQ(rig.tick(), "new");
}

TEST(what_aborts_a_debug_engine_is_reported_and_acts_as_in_release) {
    for (const Profile profile : {cocos2, cocos3}) {
        Rig rig(profile);
        Node *node = rig.node();
        CHECK_OK(ccsched_set_diagnostics(rig, CCSCHED_DIAGNOSE_TRAPS));
        rig.timer(node, "running");
        ccsched_timer_desc mismatched = Rig::timer_desc(node, rig.probe("mismatched"));
        mismatched.flags = CCSCHED_FLAG_PAUSED;
        CHECK_OK(Rig::submit(rig, mismatched));
        CHECK(rig.logged(CCSCHED_LOG_WARNING, "pause"));
        rig.log.clear();
        rig.update(node, "first");
        rig.update(node, "repeated");
        CHECK(rig.logged(CCSCHED_LOG_WARNING, "update"));
        rig.tick();
        CHECK_EQ(rig.tick(), "first running mismatched");
    }
}
