// Posts that can be cancelled, in every profile.
#include "rig.hpp"

static ccsched_handle new_owner(const Scene &scene, void *target) {
    ccsched_handle owner{};
    CHECK_OK(ccsched_create_owner(scene.s, target, &owner));
    return owner;
}

TEST(a_post_can_be_cancelled_alone) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        const auto first = scene.post("first").handle;
        const auto second = scene.post("second").handle;
        scene.post("third");
        CHECK_EQ(scene.entry(second).kind, CCSCHED_KIND_POST);
        CHECK_OK(ccsched_cancel(scene.s, second));
        CHECK_EQ(scene.tick(0), "first third");
        CHECK_EQ(scene.contexts_destroyed(), 3);
        CHECK_EQ(ccsched_cancel(scene.s, first), CCSCHED_NOT_FOUND);
        CHECK_EQ(ccsched_cancel(scene.s, second), CCSCHED_NOT_FOUND);
    }
}

TEST(a_post_goes_with_its_owners_target) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        scene.post("a", new_owner(scene, &scene.a));
        scene.post("b", new_owner(scene, &scene.b));
        CHECK_OK(ccsched_clear_target(scene.s, &scene.a));
        CHECK_EQ(scene.tick(0), "b");
        CHECK_EQ(scene.contexts_destroyed(), 2);
    }
}

TEST(a_late_reply_never_reaches_a_new_object_at_a_dead_ones_address) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        const auto dead = new_owner(scene, &scene.a);
        CHECK_OK(ccsched_clear_target(scene.s, &scene.a));
        const auto successor = new_owner(scene, &scene.a);
        scene.post("late", dead);
        scene.post("wanted", successor);
        CHECK_EQ(scene.tick(0), "wanted");
        CHECK_EQ(scene.contexts_destroyed(), 2);
    }
}

TEST(a_post_can_cancel_those_behind_it_in_the_same_tick) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        const auto owner = new_owner(scene, nullptr);
        ccsched_handle alone{};
        scene.post("close", owner, [&] {
            CHECK_OK(ccsched_cancel(scene.s, owner));
            CHECK_OK(ccsched_cancel(scene.s, alone));
        });
        scene.post("owned", owner);
        alone = scene.post("alone").handle;
        scene.post("free");
        CHECK_EQ(scene.tick(0), "close free");
    }
}

TEST(a_refused_owner_lets_no_post_through) {
    Scene scene;
    ccsched_handle refused{};
    CHECK_EQ(ccsched_create_owner(nullptr, &scene.a, &refused), CCSCHED_INVALID_ARGUMENT);
    scene.post("unguarded", refused);
    CHECK_EQ(scene.tick(0), "");
}

TEST(any_entry_can_own_posts) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        const auto timeout = scene.add("timeout", every(0, 0, 1));
        scene.start();
        scene.post("in-time", timeout);
        CHECK_EQ(scene.tick(0.5), "in-time");
        scene.post("too-late", timeout);
        CHECK_EQ(scene.tick(0.5), "timeout(1)");
    }
}

TEST(clearing_everything_spares_only_posts_without_an_owner) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        scene.post("with-target", new_owner(scene, &scene.a));
        scene.post("without-target", new_owner(scene, nullptr));
        scene.post("free");
        CHECK_OK(ccsched_clear_from(scene.s, INT32_MIN));
        CHECK_EQ(scene.tick(0), "free");
    }
}
