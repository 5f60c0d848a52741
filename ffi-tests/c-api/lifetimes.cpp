// When contexts die and targets are released. That each happens exactly once, and never under a
// running callback, the Rig checks in every test of this folder.
#include "operations.hpp"

namespace {

using Removal = ccsched_status (*)(Rig &, Node *, Probe &);

ccsched_status by_name(Rig &rig, Node *node, Probe &probe) {
    const ccsched_selector selector = key(probe.name);
    CHECK_OK(ccsched_unschedule_update(rig, node));
    CHECK_OK(ccsched_unschedule_timer_ex(rig, node, &selector));
    return ccsched_unschedule_script(rig, probe.script_id);
}

const Removal removals[] = {
    by_name,
    [](Rig &rig, Node *, Probe &probe) { return ccsched_cancel(rig, probe.handle); },
    [](Rig &rig, Node *, Probe &) { return ccsched_clear_from(rig, INT32_MIN); },
    [](Rig &rig, Node *node, Probe &probe) {
        return probe.script_id != 0 ? by_name(rig, node, probe) : ccsched_clear_target(rig, node);
    },
};

} // namespace

TEST_PROFILES(removal_outside_a_tick_destroys_and_releases_before_it_returns) {
    for (const Kind kind : entry_kinds) {
        const Note note(name_of(kind));
        for (const Removal remove : removals) {
            Rig rig(profile);
            Node *node = rig.node();
            Probe &probe = rig.add(kind, node, "x");
            CHECK_EQ(node->holds, profile == cocos3 || kind == Kind::Script ? 0 : 1);
            CHECK_OK(remove(rig, node, probe));
            // As in the engine, a script handler may wait for the next tick.
            if (kind == Kind::Script && profile != native) rig.tick();
            CHECK(probe.deaths == 1 && probe.calls == 0 && node->holds == 0);
        }
    }
}

TEST_PROFILES(an_entry_that_removes_itself_dies_after_its_callback) {
    for (const Kind kind : entry_kinds) {
        const Note note(name_of(kind));
        for (const Removal remove : removals) {
            Rig rig(profile);
            Node *node = rig.node();
            Probe &probe = rig.add(kind, node, "x");
            rig.tick();
            probe.on_call = [&] { CHECK_OK(remove(rig, node, probe)); };
            CHECK_EQ(rig.tick(), "x");
            if (kind == Kind::Script && profile != native) rig.tick();
            CHECK(probe.deaths == 1 && node->holds == 0);
            CHECK_EQ(rig.tick(), "");
        }
    }
}

TEST_PROFILES(what_has_run_its_course_dies_in_that_tick) {
    Rig rig(profile);
    Node *node = rig.node();
    const Probe &timer = rig.timer(node, "t", 0.5, 0);
    const Probe &post = rig.post("p");
    CHECK_EQ(rig.tick(0), "p");
    CHECK(post.deaths == 1 && timer.deaths == 0);
    CHECK_EQ(rig.tick(0.5), "t");
    CHECK(timer.deaths == 1 && node->holds == 0);
}

TEST_PROFILES(scheduling_again_destroys_the_context_that_loses) {
    for (const Kind kind : {Kind::Update, Kind::Timer}) {
        const Note note(name_of(kind));
        Rig rig(profile);
        Node *node = rig.node();
        const Probe &first = rig.add(kind, node, "x");
        node->on_last_release = [&] { CHECK(first.deaths == 1 && rig.probes[1].deaths == 1); };
        const Probe &second = rig.add(kind, node, "x");
        const Probe &winner = profile == native ? second : first;
        CHECK(winner.deaths == 0 && first.deaths + second.deaths == 1);
        rig.tick();
        rig.tick();
        CHECK(winner.calls > 0 && first.calls + second.calls == winner.calls);
        node->on_last_release = nullptr;
    }
}

TEST_PROFILES(an_update_moved_to_another_priority_keeps_its_target_held) {
    Rig rig(profile);
    Node *node = rig.node();
    const Probe &first = rig.update(node, "first", 1);
    node->on_last_release = [] { CHECK(!"the target was let go"); };
    const Probe &second = rig.update(node, "second", 2);
    CHECK_EQ((profile == cocos2 ? second : first).deaths, 1);
    CHECK_EQ(rig.tick(), profile == cocos2 ? "first" : "second");
    node->on_last_release = nullptr;
}

TEST_PROFILES(a_callback_may_replace_itself_again_and_again) {
    for (const Kind kind : {Kind::Update, Kind::Timer}) {
        Rig rig(profile);
        Node *node = rig.node();
        Probe &first = rig.add(kind, node, "x");
        rig.tick();
        first.on_call = once([&] {
            for (int i = 0; i < 100; ++i) rig.add(kind, node, "x");
        });
        rig.tick();
        size_t deaths = 0;
        for (const Probe &probe : rig.probes) deaths += probe.deaths;
        CHECK_EQ(deaths, rig.probes.size() - 1);
    }
}

TEST_PROFILES(a_post_that_will_not_run_dies_all_the_same) {
    Rig rig(profile);
    const Probe &dropped = rig.post("dropped");
    CHECK_OK(ccsched_drop_posts(rig));
    CHECK_EQ(dropped.deaths, 1);
    CHECK_OK(ccsched_cancel(rig, rig.post("cancelled").handle));
    ccsched_post_desc orphan = Rig::post_desc(rig.probe("orphan"));
    CHECK_OK(ccsched_create_owner(rig, nullptr, &orphan.owner));
    CHECK_OK(Rig::submit(rig, orphan));
    CHECK_OK(ccsched_cancel(rig, orphan.owner));
    CHECK_EQ(rig.tick(), "");
    for (const Probe &probe : rig.probes) CHECK_EQ(probe.deaths, 1);
}

TEST(a_native_target_is_held_once_and_until_the_tick_ends) {
    Rig rig(native);
    Node *node = rig.node();
    rig.update(node, "u").on_call = [&] { CHECK_OK(ccsched_clear_target(rig, node)); };
    rig.timer(node, "t");
    CHECK_EQ(node->holds, 1);
    rig.timer(rig.node(), "later").on_call = [&] { CHECK_EQ(node->holds, 1); };
    CHECK_EQ(rig.tick(), "u later");
    CHECK_EQ(node->holds, 0);
}

TEST_PROFILES(calls_from_the_destructors_of_a_dying_scheduler_are_refused) {
    for_each_operation([&](const Operation &op) {
        Stage stage(profile);
        int tried = 0;
        stage.its_timer->on_death = stage.a_post->on_death = [&] {
            CHECK_EQ(op.call(stage, stage), CCSCHED_DESTROYED);
            CHECK_EQ(ccsched_destroy(stage), CCSCHED_DESTROYED);
            ++tried;
        };
        CHECK_OK(ccsched_destroy(stage));
        CHECK(tried == 2 && stage.log.empty());
    });
}

TEST_PROFILES(a_reference_keeps_the_pointer_safe_and_delays_nothing_else) {
    Stage stage(profile, 40);
    CHECK_OK(ccsched_ref(stage));
    CHECK_OK(ccsched_ref(stage));
    CHECK_OK(ccsched_destroy(stage));
    CHECK_EQ(stage.busy->holds, 0);
    for_each_operation(
        [&](const Operation &op) { CHECK_EQ(op.call(stage, stage), CCSCHED_DESTROYED); });
    for (const Probe &probe : stage.probes) CHECK_EQ(probe.deaths, 1);
    CHECK_EQ(ccsched_tick(stage, 1), CCSCHED_DESTROYED);
    CHECK_EQ(ccsched_destroy(stage), CCSCHED_DESTROYED);
    CHECK_OK(ccsched_unref(stage));
    CHECK(stage.ends == 0 && stage.log.empty());
    CHECK_OK(ccsched_unref(stage));
    CHECK_EQ(stage.ends.load(), 1);
}

TEST_PROFILES(a_destructor_may_give_back_the_last_reference) {
    for (const Kind kind : all_kinds) {
        Rig rig(profile);
        CHECK_OK(ccsched_ref(rig));
        rig.add(kind, rig.node(), "x").on_death = [&] { CHECK_OK(ccsched_unref(rig)); };
        rig.add(kind, rig.node(), "y");
        CHECK_OK(ccsched_destroy(rig));
        CHECK_EQ(rig.ends.load(), 1);
    }
}

TEST_PROFILES(the_destructor_of_a_refused_context_may_destroy_the_scheduler) {
    Rig rig(profile);
    Probe &refused = rig.probe("refused");
    refused.on_death = [&] { CHECK_OK(ccsched_destroy(rig)); };
    ccsched_timer_desc desc = Rig::timer_desc(rig.node(), refused);
    desc.callback = nullptr;
    CHECK_EQ(Rig::submit(rig, desc), CCSCHED_INVALID_ARGUMENT);
    CHECK_EQ(rig.ends.load(), 1);
}
