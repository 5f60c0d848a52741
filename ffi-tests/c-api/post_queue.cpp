// The queue of posts: its memory, and the destructors that it runs.
#include "rig.hpp"

#include <algorithm>

namespace {

void post_many(Rig &rig, long *ran, int count) {
    for (int i = 0; i < count; ++i) CHECK_OK(ccsched_post(rig, count_post, ran));
}

// Notes how deeply destructors run inside one another.
struct Nesting {
    int depth = 0;
    int deepest = 0;

    void run(const Action &inside) {
        deepest = std::max(deepest, ++depth);
        inside();
        --depth;
    }
};

const size_t chain_length = 20000;

} // namespace

TEST(the_memory_of_a_burst_of_posts_comes_back_while_each_frame_has_a_post) {
    long ran = 0;
    Rig rig(native);
    post_many(rig, &ran, 50000);
    const size_t peak = rig.heap.bytes;
    for (int i = 0; i < 600; ++i) {
        post_many(rig, &ran, 1);
        rig.tick();
    }
    CHECK(rig.heap.bytes < peak / 50);
    CHECK_EQ(ran, 50600);
}

TEST(a_producer_that_posts_in_every_other_frame_allocates_only_at_first) {
    long ran = 0, allocations = 0;
    Rig rig(native);
    for (int frame = 0; frame < 600; ++frame) {
        if (frame == 100) allocations = rig.heap.allocations;
        post_many(rig, &ran, frame % 2 * 500);
        rig.tick();
    }
    CHECK_EQ(rig.heap.allocations.load(), allocations);
}

TEST(cancelled_posts_behind_a_waiting_one_give_their_memory_back) {
    long ran = 0;
    Rig rig(native);
    rig.heap.cap = 1 << 20;
    post_many(rig, &ran, 1);
    auto desc = sized<ccsched_post_desc>();
    desc.function = count_post;
    desc.context = &ran;
    for (int i = 0; i < 50000; ++i) {
        ccsched_handle handle = {};
        CHECK_OK(ccsched_post_ex(rig, &desc, &handle));
        CHECK_OK(ccsched_cancel(rig, handle));
    }
    rig.tick();
    CHECK_EQ(ran, 1);
}

TEST_PROFILES(destructors_that_cancel_the_next_post_or_entry_do_not_nest_without_limit) {
    for (const size_t posts_of_3 : {3U, 2U, 1U}) {
        Nesting nesting;
        Rig rig(profile);
        for (size_t i = 0; i < chain_length; ++i) {
            Probe &link =
                rig.add(i % 3 < posts_of_3 ? Kind::Post : Kind::Timer, rig.node(), "link");
            if (i + 1 == chain_length) break;
            link.on_death = [&, i] {
                nesting.run([&] { CHECK_OK(ccsched_cancel(rig, rig.probes[i + 1].handle)); });
            };
        }
        CHECK_OK(ccsched_cancel(rig, rig.probes[0].handle));
        CHECK_EQ(rig.contexts_destroyed(), chain_length);
        CHECK_EQ(nesting.deepest, 64);
        CHECK_EQ(rig.tick(), "");
    }
}

TEST(a_post_that_is_cancelled_64_destructors_deep_waits_even_if_posts_are_dropped) {
    Rig rig(native);
    for (size_t i = 0; i < 63; ++i) {
        rig.timer(rig.node(), "link", 9).on_death = [&, i] {
            CHECK_OK(ccsched_cancel(rig, rig.probes[i + 1].handle));
        };
    }
    Probe &innermost = rig.timer(rig.node(), "innermost", 9);
    // The tick has taken both posts by then, so dropping does not concern the second.
    rig.post("first", {}, [&] { CHECK_OK(ccsched_cancel(rig, rig.probes[0].handle)); });
    Probe &post = rig.post("second");
    innermost.on_death = [&] {
        CHECK_OK(ccsched_cancel(rig, post.handle));
        CHECK_OK(ccsched_drop_posts(rig));
        CHECK_EQ(post.deaths, 0);
    };
    CHECK_EQ(rig.tick(), "first");
    CHECK_EQ(post.deaths, 1);
}

TEST(destructors_that_post_and_drop_posts_do_not_nest_without_limit) {
    Nesting nesting;
    Rig rig(native);
    Action post_and_drop;
    post_and_drop = [&] {
        if (rig.probes.size() == chain_length) return;
        rig.post("link").on_death = [&] { nesting.run(post_and_drop); };
        CHECK_OK(ccsched_drop_posts(rig));
    };
    post_and_drop();
    CHECK_EQ(rig.contexts_destroyed(), chain_length);
    CHECK_EQ(nesting.deepest, 64);
}

TEST(posts_that_are_dropped_too_deep_still_wait_while_other_destructors_run) {
    Nesting nesting;
    Rig rig(native);
    Node *node = rig.node();
    int links = 0;
    Action post_and_drop;
    post_and_drop = [&] {
        if (++links == 100) return;
        rig.post("link").on_death = [&] { nesting.run(post_and_drop); };
        CHECK_OK(ccsched_drop_posts(rig));
        rig.update(node, "u");
        CHECK_OK(ccsched_clear_target(rig, node));
    };
    post_and_drop();
    CHECK_EQ(links, 100);
    CHECK_EQ(nesting.deepest, 64);
}
