// The crashes of the engine's tracker. Objects here are really freed, for the sanitizers' sake.
#include "rig.hpp"

#include <new>

namespace {

// A game object that unschedules itself as it dies.
struct Sprite {
    Sprite(ccsched_t *owner, long &counter) : scheduler(owner), calls(counter) {}
    ~Sprite() { CHECK_OK(ccsched_clear_target(scheduler, this)); }

    static void step(void *self, float) {
        auto &sprite = *static_cast<Sprite *>(self);
        ++sprite.calls;
        run(sprite.on_step);
    }

    void schedule(Kind kind) {
        CHECK_OK(kind == Kind::Update
                     ? ccsched_schedule_update(scheduler, this, step, 0)
                     : ccsched_schedule_timer(scheduler, this, step, 0, CCSCHED_FOREVER, 0));
    }

    ccsched_t *scheduler;
    long &calls;
    Action on_step;
};

const Kind target_kinds[] = {Kind::Update, Kind::Timer};

} // namespace

TEST_PROFILES(an_object_may_free_itself_or_any_other_in_its_callback) {
    // Enough to cross the blocks in which timers are advanced.
    const int count = 70;
    for (const Kind kind : target_kinds) {
        for (const int killer : {0, 31, 32, count - 1}) {
            for (const int victim : {0, 1, 30, 31, 32, 33, 63, 64, count - 1}) {
                Rig rig(profile, Rig::no_holds);
                std::vector<long> calls(count);
                std::vector<Sprite *> sprites(count);
                for (int i = 0; i < count; ++i)
                    (sprites[i] = new Sprite(rig, calls[i]))->schedule(kind);
                rig.tick();
                calls.assign(count, 0);
                sprites[killer]->on_step = once([&] {
                    delete sprites[victim];
                    sprites[victim] = nullptr;
                });
                rig.tick();
                rig.tick();
                for (int i = 0; i < count; ++i) {
                    CHECK_EQ(calls[i], i != victim ? 2 : victim <= killer ? 1 : 0);
                    delete sprites[i];
                }
            }
        }
    }
}

TEST_PROFILES(a_held_object_may_drop_its_last_hold_in_its_own_callback) {
    if (profile == cocos3) return;
    for (const Kind kind : target_kinds) {
        Rig rig(profile);
        Node *node = new Node;
        bool freed = false;
        node->on_last_release = [&] {
            CHECK_OK(ccsched_clear_target(rig, node));
            delete node;
            freed = true;
        };
        Probe &probe = rig.add(kind, node, "doomed");
        rig.add(kind, rig.node(), "next");
        rig.tick();
        probe.on_call = [&] {
            CHECK_OK(ccsched_clear_target(rig, node));
            CHECK(!freed);
        };
        CHECK_EQ(rig.tick(), "doomed next");
        CHECK(freed);
        CHECK_EQ(rig.tick(), "next");
    }
}

TEST_PROFILES(a_new_object_at_a_dead_ones_address_inherits_nothing) {
    for (const Kind kind : target_kinds) {
        Rig rig(profile, Rig::no_holds);
        long old_calls = 0, new_calls = 0;
        Sprite sprite(rig, old_calls);
        sprite.schedule(kind);
        CHECK_OK(ccsched_pause_target(rig, &sprite));
        ccsched_post_desc reply = Rig::post_desc(rig.probe("reply"));
        CHECK_OK(ccsched_create_owner(rig, &sprite, &reply.owner));
        CHECK_OK(Rig::submit(rig, reply));

        sprite.~Sprite();
        (new (&sprite) Sprite(rig, new_calls))->schedule(kind);
        CHECK_EQ(rig.tick(), "");
        new_calls = 0;
        CHECK_EQ(rig.tick(), "");
        CHECK(old_calls == 0 && new_calls == 1);
    }
}

TEST_PROFILES(an_address_may_be_reused_inside_the_dead_objects_callback) {
    for (const Kind kind : target_kinds) {
        Rig rig(profile, Rig::no_holds);
        long old_calls = 0, new_calls = 0;
        Sprite sprite(rig, old_calls);
        sprite.schedule(kind);
        rig.tick();
        old_calls = 0;
        sprite.on_step = [&] {
            sprite.~Sprite();
            (new (&sprite) Sprite(rig, new_calls))->schedule(kind);
        };
        rig.tick();
        rig.tick();
        new_calls = 0;
        rig.tick();
        CHECK(old_calls == 1 && new_calls == 1);
    }
}

TEST_PROFILES(a_new_object_at_a_cleared_address_has_its_own_update_even_within_the_tick) {
    for (const bool clears_all : {false, true}) {
        Rig rig(profile, Rig::no_holds);
        Node *const node = rig.node();
        rig.add(Kind::Update, node, "old").on_call = [&] {
            CHECK_OK(clears_all ? ccsched_clear_from(rig, 0) : ccsched_clear_target(rig, node));
            rig.add(Kind::Update, node, "new");
        };
        rig.tick();
        CHECK_EQ(rig.tick(), "new");
    }
}

TEST_PROFILES(a_destructor_may_clear_and_schedule_while_everything_is_cleared) {
    for (const Kind kind : entry_kinds) {
        const Note note(name_of(kind));
        Rig rig(profile);
        std::vector<Node *> nodes(40);
        for (Node *&node : nodes) node = rig.node();
        for (size_t i = 0; i < nodes.size(); ++i) {
            rig.add(kind, nodes[i], "old").on_death = [&, i] {
                CHECK_OK(ccsched_clear_target(rig, nodes[(i + 1) % nodes.size()]));
                CHECK_OK(ccsched_clear_target(rig, nodes[i]));
                rig.post("new");
            };
        }
        CHECK_OK(ccsched_clear_from(rig, INT32_MIN));
        CHECK_EQ(rig.tick().find("old"), std::string::npos);
        CHECK_EQ(rig.probes.size(), 2 * nodes.size());
        for (const Probe &probe : rig.probes) CHECK_EQ(probe.deaths, 1);
    }
}

TEST_PROFILES(a_long_chain_of_destructors_each_unscheduling_the_next_ends) {
    Rig rig(profile);
    const size_t length = 50000;
    for (size_t i = 0; i < length; ++i) {
        rig.timer(rig.node(), "link").on_death = [&rig, i] {
            if (i + 1 < length) CHECK_OK(ccsched_cancel(rig, rig.probes[i + 1].handle));
        };
    }
    CHECK_OK(ccsched_cancel(rig, rig.probes[0].handle));
    CHECK_EQ(rig.probes.back().deaths, 1);
}

TEST_PROFILES(a_callback_may_grow_the_arrays_that_are_being_walked) {
    for (const Kind kind : entry_kinds) {
        const Note note(name_of(kind));
        Rig rig(profile);
        for (int i = 0; i < 3; ++i) rig.add(kind, rig.node(), "old");
        rig.tick();
        long calls = 0;
        rig.probes[1].on_call = once([&] {
            for (int i = 0; i < 3000; ++i)
                rig.add(kind, rig.node(), "new").on_call = [&] { ++calls; };
        });
        CHECK_EQ(rig.tick().substr(0, 11), "old old old");
        rig.tick();
        calls = 0;
        rig.tick();
        CHECK_EQ(calls, 3000);
    }
}
