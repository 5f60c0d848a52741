// CCSCHED_OPTION_QUEUE_REMOVALS: a removal from another thread is never refused and never lost.
#include "rig.hpp"

#include <chrono>
#include <thread>

namespace {

// With so short a wait, a call that waited its turn behind a joining callback would be refused.
void queueing(ccsched_options &options) {
    options.flags = CCSCHED_OPTION_QUEUE_REMOVALS;
    options.wait_ms = 1;
}

void on_another_thread(const Action &action) { std::thread(action).join(); }

struct Victims {
    explicit Victims(Rig &rig)
        : nodes{rig.node(), rig.node(), rig.node(), rig.node()}, script(rig.script("script")) {
        rig.update(nodes[0], "update", 1);
        rig.timer(nodes[1], long_key);
        rig.update(nodes[2], "cleared", 1);
        rig.timer(nodes[2], "cleared");
        rig.update(nodes[3], "high", 9);
    }

    void remove(ccsched_t *s) const {
        const ccsched_selector selector = key(long_key);
        CHECK_OK(ccsched_unschedule_update(s, nodes[0]));
        CHECK_OK(ccsched_unschedule_timer_ex(s, nodes[1], &selector));
        CHECK_OK(ccsched_clear_target(s, nodes[2]));
        CHECK_OK(ccsched_unschedule_script(s, script.script_id));
    }

    const std::string long_key = std::string(100, 'k');
    Node *nodes[4];
    Probe &script;
};

} // namespace

TEST(a_callback_may_join_a_worker_that_removes_other_targets) {
    for (const Profile profile : cocos_profiles) {
        Rig rig(profile, queueing);
        Probe &joiner = rig.update(rig.node(), "joiner");
        const Victims victims(rig);
        rig.start();
        joiner.on_call = once([&] { on_another_thread([&] { victims.remove(rig); }); });
        CHECK_EQ(rig.tick(), "joiner high");
        CHECK_EQ(rig.contexts_destroyed(), 5);
        joiner.on_call = [&] { on_another_thread([&] { CHECK_OK(ccsched_clear_from(rig, 5)); }); };
        CHECK_EQ(rig.tick(), "joiner");
        CHECK(rig.log.empty());
    }
}

TEST(a_callback_may_join_a_remover_whose_destructors_then_run_before_the_next_callback) {
    Rig rig(cocos3, queueing);
    Node *node = rig.node();
    rig.update(rig.node(), "joiner").on_call = [&] {
        on_another_thread([&] { CHECK_OK(ccsched_clear_target(rig, node)); });
    };
    rig.update(rig.node(), "next");
    rig.update(node, "victim").on_death = [&] { rig.note("death"); };
    CHECK_EQ(rig.tick(), "joiner death next");
}

TEST(a_post_or_a_destructor_may_join_such_a_worker_too) {
    for (const bool in_destructor : {false, true}) {
        Rig rig(cocos3, queueing);
        const Victims victims(rig);
        Probe &post = rig.post("post");
        (in_destructor ? post.on_death : post.on_call) = [&] {
            on_another_thread([&] { victims.remove(rig); });
        };
        rig.start();
        CHECK_EQ(rig.tick(), "high");
        CHECK(rig.log.empty());
    }
}

TEST(queued_removals_keep_their_order_with_the_calls_that_follow) {
    Rig rig(cocos3, queueing);
    Node *node = rig.node();
    rig.update(rig.node(), "joiner").on_call = once([&] {
        on_another_thread([&] {
            for (uintptr_t i = 1; i <= 500; ++i) CHECK_OK(ccsched_clear_target(rig, address(i)));
            CHECK_OK(ccsched_clear_target(rig, node));
        });
        rig.update(node, "new", 1);
    });
    rig.update(node, "old", 1);
    CHECK_EQ(rig.tick(), "joiner new");
}

TEST(a_callback_that_joins_the_remover_of_its_own_target_is_let_go_with_a_warning) {
    Rig rig(cocos3, queueing);
    Node *node = rig.node();
    rig.update(node, "joiner").on_call = [&] {
        on_another_thread([&] { CHECK_OK(ccsched_clear_target(rig, node)); });
    };
    CHECK_EQ(rig.ticks(2, 1), "joiner||");
    CHECK(rig.logged(CCSCHED_LOG_WARNING, "still running"));
}

TEST(a_queued_removal_waits_for_the_running_callback_of_its_target) {
    for (const Kind kind : {Kind::Update, Kind::Timer}) {
        Rig rig(cocos3, queueing);
        Node *node = rig.node();
        Probe &victim = rig.add(kind, node, "victim");
        rig.start();
        std::atomic<bool> has_begun{false}, is_over{false};
        bool was_over = false;
        std::thread worker;
        victim.on_call = [&] {
            worker = std::thread([&] {
                has_begun = true;
                CHECK_OK(ccsched_clear_target(rig, node));
                was_over = is_over;
            });
            // Asking applies the request, and so shows when the worker has made it.
            while (!has_begun || rig.lives(victim.handle)) std::this_thread::yield();
            std::this_thread::sleep_for(std::chrono::milliseconds(2));
            is_over = true;
        };
        CHECK_EQ(rig.tick(), "victim");
        worker.join();
        // On a busy machine the wait may run out, and then it must say so.
        CHECK(was_over || rig.logged(CCSCHED_LOG_WARNING, "still running"));
    }
}

TEST(without_memory_for_its_request_a_removal_waits_for_as_long_as_it_takes) {
    Rig rig(cocos3, queueing);
    Node *node = rig.node();
    const std::string name = "timer";
    rig.timer(node, name);
    std::thread worker;
    rig.update(rig.node(), "update").on_call = once([&] {
        rig.heap.budget = 0;
        worker = std::thread([&] {
            const ccsched_selector selector = key(name);
            CHECK_OK(ccsched_unschedule_timer_ex(rig, node, &selector));
        });
        while (rig.heap.failures < 3) std::this_thread::yield();
    });
    rig.tick();
    worker.join();
    CHECK_EQ(rig.tick(), "update");
    CHECK(rig.errors().empty());
}
