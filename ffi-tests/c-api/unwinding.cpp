// A C++ exception from any callback, destructor or hook reaches the caller, and does no harm.
#include "places.hpp"

namespace {

struct Thrown {};

void throw_it() { throw Thrown(); }

bool throws(const Action &action) {
    try {
        action();
    } catch (const Thrown &) {
        return true;
    }
    return false;
}

bool tick_throws(Rig &rig) {
    return throws([&] { ccsched_tick(rig, 0.25); });
}

} // namespace

TEST_PROFILES(an_exception_from_every_place_reaches_the_caller) {
    for_each_place(profile, [&](const Place &place) {
        Stage stage(profile);
        CHECK(throws([&] { place.reach(stage, once(throw_it)); }));
        stage.tick();
        const std::vector<Probe *> usual = {stage.its_update, stage.its_timer, stage.a_script,
                                            &stage.post("afterwards")};
        for (Probe *probe : usual) probe->calls = 0;
        stage.tick();
        for (const Probe *probe : usual) CHECK_EQ(probe->calls, 1);
        CHECK(stage.its_timer->dt == 0.25F && stage.a_script->dt == 0.25F);
    });
}

TEST_PROFILES(every_place_may_throw_after_any_operation) {
    for_each_place(profile, [&](const Place &place) {
        for_each_operation([&](const Operation &op) {
            Stage stage(profile);
            const Action act = [&] {
                CHECK_EQ(op.call(stage, stage), place.status_of(op, profile));
                throw_it();
            };
            CHECK(throws([&] { place.reach(stage, once(act)); }));
            const Probe &post = stage.post("afterwards");
            stage.tick();
            CHECK_EQ(post.calls, 1);
        });
    });
}

TEST_PROFILES(every_place_may_destroy_the_scheduler_and_then_throw) {
    for_each_place(profile, [&](const Place &place) {
        Stage stage(profile, 5);
        const Action act = [&] {
            CHECK_OK(ccsched_destroy(stage));
            throw_it();
        };
        CHECK(throws([&] { place.reach(stage, once(act)); }));
        CHECK_EQ(stage.ends.load(), 1);
    });
}

TEST_PROFILES(the_rest_of_the_tick_is_skipped_and_the_next_is_normal) {
    const std::string all = "u1 u2 t1 t2 h p1 p2";
    for (size_t thrower = 0; thrower < 7; ++thrower) {
        Rig rig(profile);
        for (const char *name : {"u1", "u2"}) rig.update(rig.node(), name);
        for (const char *name : {"t1", "t2"}) rig.timer(rig.node(), name);
        rig.script("h");
        rig.tick();
        for (const char *name : {"p1", "p2"}) rig.post(name);
        Probe &probe = rig.probes[thrower];
        const Note note(probe.name);
        probe.on_call = once(throw_it);
        CHECK(tick_throws(rig));
        CHECK_EQ(rig.take_calls(), all.substr(0, all.find(probe.name) + probe.name.size()));
        for (Probe &each : rig.probes) each.calls = 0;
        rig.tick();
        // A post that was skipped is not lost, and one that threw is not run again.
        for (size_t i = 0; i < 7; ++i) CHECK_EQ(rig.probes[i].calls, i < 5 || i > thrower ? 1 : 0);
    }
}

TEST_PROFILES(a_call_that_throws_counts_as_made) {
    for (const double delay : {0.0, 0.25}) {
        Rig rig(profile);
        Node *node = rig.node();
        Probe &timer = rig.timer(node, "t", 0.25, 2, delay);
        timer.on_call = throw_it;
        int thrown = 0;
        for (int i = 0; i < 8; ++i) thrown += tick_throws(rig) ? 1 : 0;
        CHECK(thrown == 3 && timer.calls == 3 && timer.deaths == 1 && node->holds == 0);
    }
}

TEST(the_timers_that_were_skipped_keep_their_own_time) {
    for (const Profile profile : {cocos2, cocos3}) {
        Rig rig(profile);
        for (int i = 0; i < 70; ++i) rig.timer(rig.node(), "t", i == 35 ? 0.25 : 0.5);
        rig.tick();
        rig.probes[35].on_call = once(throw_it);
        CHECK(tick_throws(rig));
        rig.tick();
        for (int i = 0; i < 70; ++i) CHECK_EQ(rig.probes[i].calls, i < 35 ? 1 : i == 35 ? 2 : 0);
    }
}

TEST_PROFILES(a_post_may_catch_what_its_own_tick_throws) {
    Rig rig(profile);
    Probe &update = rig.update(rig.node(), "u");
    rig.post("p1").on_call = [&] {
        update.on_call = once(throw_it);
        CHECK(tick_throws(rig));
    };
    rig.post("p2");
    CHECK_EQ(rig.tick(), "u p1 u p2");
    CHECK_EQ(rig.tick(), "u");
}

TEST_PROFILES(a_callback_may_catch_what_a_destructor_throws) {
    Rig rig(profile);
    Probe &first = rig.update(rig.node(), "first");
    Probe &victim = rig.timer(rig.node(), "victim");
    rig.update(rig.node(), "last");
    victim.on_death = throw_it;
    first.on_call = once([&] { CHECK(throws([&] { ccsched_cancel(rig, victim.handle); })); });
    CHECK_EQ(rig.tick(), "first last");
}

TEST_PROFILES(the_releases_behind_one_that_throws_are_made_by_later_calls) {
    Rig rig(profile);
    for (int i = 0; i < 5; ++i) {
        Node *node = rig.node();
        rig.timer(node, "t").on_death = throw_it;
        node->on_last_release = throw_it;
    }
    int thrown = 0;
    while (throws([&] { ccsched_clear_from(rig, INT32_MIN); })) ++thrown;
    CHECK_EQ(thrown, profile == cocos3 ? 5 : 10);
    CHECK_EQ(rig.tick(), "");
}

TEST_PROFILES(destruction_finishes_though_a_destructor_or_a_hook_throws) {
    for (int thrower = 0; thrower < 6; ++thrower) {
        if (thrower == 4 && profile == cocos3) continue;
        Stage stage(profile, 5);
        Action *const hooks[] = {&stage.its_update->on_death,  &stage.its_timer->on_death,
                                 &stage.a_script->on_death,    &stage.a_post->on_death,
                                 &stage.busy->on_last_release, &stage.on_end};
        *hooks[thrower] = throw_it;
        stage.post("behind");
        CHECK(throws([&] { ccsched_destroy(stage); }));
        CHECK_EQ(stage.ends.load(), 1);
    }
}

TEST_PROFILES(the_destructor_of_a_refused_or_spare_context_may_throw) {
    Rig rig(profile);
    Node *node = rig.node();
    Probe &refused = rig.probe("refused");
    refused.on_death = throw_it;
    CHECK(throws([&] { Rig::submit(nullptr, Kind::Update, node, refused); }));
    Probe &first = rig.update(node, "u"), &second = rig.probe("u");
    (profile == native ? first : second).on_death = throw_it;
    CHECK(throws([&] { Rig::submit(rig, Kind::Update, node, second); }));
    CHECK_EQ(rig.tick(), "u");
}

TEST_PROFILES(an_allocator_that_throws_changes_nothing) {
    int thrown = 0;
    for_each_operation([&](const Operation &op) {
        for (int spared = 0; op.is(Operation::Adds); ++spared) {
            Stage stage(profile, 31);
            int left = spared;
            stage.heap.on_allocate = [&] {
                if (left-- == 0) throw_it();
            };
            const bool threw = throws([&] { op.call(stage, stage); });
            stage.heap.on_allocate = nullptr;
            if (!threw) break;
            ++thrown;
            CHECK_EQ(stage.future(), Stage(profile, 31).future());
        }
    });
    CHECK(thrown > 0);
}

TEST(after_a_throw_a_target_is_still_held_while_its_timers_context_dies) {
    Rig rig(cocos2);
    Node *node = rig.node();
    Probe &timer = rig.timer(node, "timer");
    timer.on_call = [&] {
        CHECK_OK(ccsched_clear_target(rig, node));
        throw 1;
    };
    timer.on_death = [&] {
        rig.update(rig.node(), "other");
        CHECK_EQ(node->holds, 1);
    };
    rig.tick();
    try {
        rig.tick();
    } catch (int) {
        rig.tick();
    }
    CHECK_EQ(timer.deaths, 1);
    CHECK_EQ(node->holds, 0);
}
