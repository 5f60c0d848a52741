// Any call from any callback, destructor or hook.
#include "places.hpp"

TEST_PROFILES(every_operation_works_from_every_place) {
    for_each_place(profile, [&](const Place &place) {
        for_each_operation([&](const Operation &op) {
            Stage stage(profile);
            ccsched_status status = -1;
            place.reach(stage, once([&] { status = op.call(stage, stage); }));
            CHECK_EQ(status, place.status_of(op, profile));
            stage.tick();
            const Probe &post = stage.post("afterwards");
            stage.tick();
            CHECK_EQ(post.calls, 1);
        });
    });
}

TEST_PROFILES(the_scheduler_may_be_destroyed_from_every_place) {
    for_each_place(profile, [&](const Place &place) {
        Stage stage(profile, 40);
        stage.post("last");
        place.reach(stage, once([&] {
                        CHECK_OK(ccsched_destroy(stage));
                        stage.take_calls();
                        CHECK_EQ(Rig::submit(stage, Kind::Timer, stage.busy, stage.probe("late")),
                                 CCSCHED_DESTROYED);
                    }));
        CHECK_EQ(stage.ends.load(), 1);
        CHECK_EQ(stage.take_calls(), "");
    });
}

TEST_PROFILES(a_tick_inside_a_tick_is_refused) {
    for (const Kind kind : entry_kinds) {
        const Note note(name_of(kind));
        Rig rig(profile);
        Probe &probe = rig.add(kind, rig.node(), "x");
        rig.tick();
        probe.on_call = [&] { CHECK_EQ(ccsched_tick(rig, 100), CCSCHED_NESTED); };
        for (int i = 0; i < 2; ++i) {
            CHECK_EQ(rig.tick(), "x");
            CHECK_EQ(probe.dt, 0.25F);
        }
        CHECK(rig.logged(CCSCHED_LOG_ERROR, "ccsched_tick"));
    }
}

TEST_PROFILES(a_tick_from_any_place_is_made_whole_or_refused_whole) {
    for_each_place(profile, [&](const Place &place) {
        Stage stage(profile);
        ccsched_status status = -1;
        place.reach(stage, once([&] {
                        const int before = stage.its_update->calls;
                        status = ccsched_tick(stage, 0.25);
                        CHECK_EQ(stage.its_update->calls - before, status == CCSCHED_OK ? 1 : 0);
                    }));
        CHECK(status == CCSCHED_OK || status == CCSCHED_NESTED);
    });
}

TEST_PROFILES(a_post_may_tick_and_be_destroyed_from_that_tick) {
    Rig rig(profile);
    Probe &update = rig.update(rig.node(), "u");
    rig.post("p").on_call = [&] {
        update.on_call = [&] { CHECK_OK(ccsched_destroy(rig)); };
        CHECK_OK(ccsched_tick(rig, 0.25));
        CHECK_EQ(rig.ends.load(), 0);
    };
    rig.post("never");
    CHECK_EQ(rig.tick(), "u p u");
    CHECK_EQ(rig.ends.load(), 1);
}

// The allocator must not call in at all. If it does, it never sees entries that are half made.
TEST_PROFILES(a_call_from_the_allocator_cannot_reach_the_entries) {
    for (const Kind kind : entry_kinds) {
        const Note note(name_of(kind));
        for_each_operation([&](const Operation &op) {
            if (op.is(Operation::Posts)) return;
            Stage stage(profile);
            ccsched_status status = -1;
            stage.heap.on_allocate = once([&] { status = op.call(stage, stage); });
            while (status == -1) stage.add(kind, stage.node(), "growth");
            CHECK_EQ(status, CCSCHED_NESTED);
        });
    }
}
