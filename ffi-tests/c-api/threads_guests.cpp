// CCSCHED_OPTION_QUEUE_REMOVALS: calls that take effect while another thread ticks.
#include "operations.hpp"

#include <chrono>
#include <thread>

namespace {

// With so short a wait, a call that waited its turn behind a joining callback would be refused.
void queueing(ccsched_options &options) {
    options.flags = CCSCHED_OPTION_QUEUE_REMOVALS;
    options.wait_ms = 1;
}

void patient(ccsched_options &options) {
    queueing(options);
    options.wait_ms = 600000;
}

// Runs `removal` on another thread from the host code that calls `run`, which goes on for a while
// once the removal has taken `handle` away.
class Remover {
public:
    Remover(Rig &rig, const ccsched_handle &handle, Action removal)
        : rig_(rig), handle_(handle), removal_(std::move(removal)) {}

    void run() {
        thread_ = std::thread([this] {
            removal_();
            CHECK(is_over_);
        });
        while (rig_.lives(handle_)) std::this_thread::yield();
        // This only gives a removal that does not wait the time to show itself.
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
        is_over_ = true;
    }
    void join() { thread_.join(); }

private:
    Rig &rig_;
    const ccsched_handle &handle_;
    Action removal_;
    std::thread thread_;
    // Plain, so that ThreadSanitizer sees whether the removal orders its use.
    bool is_over_ = false;
};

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

TEST(every_call_but_a_visit_acts_at_once_as_if_the_running_callback_had_made_it) {
    for (const Profile profile : cocos_profiles) {
        for_each_operation([&](const Operation &op) {
            if (op.is(Operation::Visits) || op.is(Operation::BetweenTicks)) return;
            Stage stage(profile, 0, queueing), twin(profile);
            stage.its_update->on_call = once([&] {
                on_another_thread(
                    [&] { CHECK_EQ(op.call(stage, stage), op.usual_status(profile)); });
            });
            twin.its_update->on_call = once([&] { op.call(twin, twin); });
            CHECK_EQ(stage.tick(), twin.tick());
            CHECK_EQ(stage.future(), twin.future());
        });
    }
}

TEST(a_target_is_retained_on_the_thread_that_schedules_it_and_that_hook_may_call_in) {
    Rig rig(cocos2, queueing);
    Node *node = rig.node();
    rig.update(rig.node(), "joiner").on_call = once([&] {
        on_another_thread([&] {
            const std::thread::id worker = std::this_thread::get_id();
            node->on_retain = once([&] {
                CHECK(std::this_thread::get_id() == worker);
                rig.timer(node, "timer");
            });
            rig.update(node, "update", 1);
            CHECK_EQ(node->holds, 2);
        });
    });
    CHECK_EQ(rig.ticks(2, 1), "joiner update|joiner update timer|");
}

TEST(a_tick_and_a_destroy_are_never_refused_for_time) {
    Rig rig(cocos3, queueing);
    std::thread other;
    rig.update(rig.node(), "slow").on_call = once([&] {
        other = std::thread([&] {
            CHECK_OK(ccsched_tick(rig, 1));
            CHECK_OK(ccsched_destroy(rig));
        });
        std::this_thread::sleep_for(std::chrono::milliseconds(30));
    });
    CHECK_OK(ccsched_tick(rig, 1));
    other.join();
    CHECK_EQ(rig.take_calls(), "slow slow");
}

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

TEST(those_destructors_do_not_run_inside_a_call_that_the_callback_then_makes) {
    Rig rig(cocos3, queueing);
    Node *node = rig.node();
    rig.update(rig.node(), "joiner").on_call = [&] {
        on_another_thread([&] { CHECK_OK(ccsched_clear_target(rig, node)); });
        Probe &own = rig.timer(rig.node(), "own");
        own.on_death = [&] { rig.note("own-death"); };
        CHECK_OK(ccsched_cancel(rig, own.handle));
        rig.note("end");
    };
    rig.update(node, "victim").on_death = [&] { rig.note("death"); };
    CHECK_EQ(rig.tick(), "joiner own-death end death");
}

TEST(a_guest_that_keeps_leaving_destructors_cannot_keep_a_tick_from_ending) {
    Rig rig(cocos3, queueing);
    int deaths = 0;
    bool goes_on = true;
    Action leave_another = [&] {
        on_another_thread([&] {
            Probe &probe = rig.timer(rig.node(), "brief");
            probe.on_death = [&] {
                ++deaths;
                if (goes_on) leave_another();
            };
            CHECK_OK(ccsched_cancel(rig, probe.handle));
        });
    };
    rig.update(rig.node(), "first").on_call = once(leave_another);
    for (int i = 0; i < 5; ++i) rig.update(rig.node(), "u");
    rig.tick();
    CHECK_EQ(deaths, 2);
    goes_on = false;
    rig.tick();
    CHECK_EQ(deaths, 3);
}

TEST(the_ticking_threads_destructors_are_not_left_to_a_worker) {
    Rig rig(cocos3, queueing);
    Probe &own = rig.timer(rig.node(), "own"), &workers = rig.timer(rig.node(), "workers");
    const std::thread::id game = std::this_thread::get_id();
    own.on_death = [&] { CHECK(std::this_thread::get_id() == game); };
    std::atomic<int> step{0};
    workers.on_death = [&] {
        for (step = 1; step == 1;) std::this_thread::yield();
    };
    std::thread worker([&] { CHECK_OK(ccsched_cancel(rig, workers.handle)); });
    while (step == 0) std::this_thread::yield();
    CHECK_OK(ccsched_cancel(rig, own.handle));
    step = 2;
    worker.join();
    rig.tick();
    CHECK_EQ(own.deaths, 1);
}

TEST(call_hooks_are_not_replaced_under_a_call_that_has_yet_to_use_them) {
    Rig rig(cocos3, queueing);
    CHECK_OK(ccsched_set_call_hooks(
        rig, nullptr, [](void *, const ccsched_entry_info *) {}, &rig));
    rig.update(rig.node(), "joiner").on_call = [&] {
        on_another_thread([&] {
            CHECK_EQ(ccsched_set_call_hooks(rig, nullptr, nullptr, nullptr), CCSCHED_BUSY);
        });
    };
    CHECK_EQ(rig.tick(), "joiner");
}

TEST(clearing_all_waits_for_a_callback_that_schedules_its_target_again) {
    Rig rig(cocos3, patient);
    Node *node = rig.node();
    Probe &victim = rig.update(node, "victim");
    std::atomic<bool> is_over{false};
    std::thread worker;
    victim.on_call = [&] {
        worker = std::thread([&] {
            CHECK_OK(ccsched_clear_from(rig, INT32_MIN));
            CHECK(is_over);
        });
        while (rig.lives(victim.handle)) std::this_thread::yield();
        rig.timer(node, "again");
        // The worker looks again at least every 50 ms.
        std::this_thread::sleep_for(std::chrono::milliseconds(120));
        is_over = true;
    };
    rig.tick();
    worker.join();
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

TEST(removals_keep_their_order_with_the_calls_that_follow) {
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

TEST(a_callback_that_joins_the_remover_of_its_own_target_is_let_go_with_an_error) {
    Rig rig(cocos3, queueing);
    Node *node = rig.node();
    rig.update(node, "joiner").on_call = [&] {
        on_another_thread([&] { CHECK_OK(ccsched_clear_target(rig, node)); });
    };
    CHECK_EQ(rig.ticks(2, 1), "joiner||");
    CHECK(rig.logged(CCSCHED_LOG_ERROR, "still running"));
}

TEST(removing_another_entry_of_the_running_target_does_not_wait) {
    Rig rig(cocos3, patient);
    Node *node = rig.node();
    const Probe &timer = rig.timer(node, "timer");
    rig.update(node, "joiner").on_call = [&] {
        on_another_thread([&] { CHECK_OK(ccsched_cancel(rig, timer.handle)); });
    };
    CHECK_EQ(rig.tick(), "joiner");
}

TEST(each_kind_of_removal_waits_for_the_running_callback_of_its_entry) {
    for (const Profile profile : cocos_profiles) {
        for (const Kind kind : entry_kinds) {
            for (int way = 0; way < 4; ++way) {
                Rig rig(profile, patient);
                Node *node = rig.node();
                Probe &victim = rig.add(kind, node, "victim");
                const ccsched_selector selector = key(victim.name);
                Remover remover(rig, victim.handle, [&] {
                    CHECK_OK(
                        way == 0               ? ccsched_cancel(rig, victim.handle)
                        : way == 1             ? ccsched_clear_from(rig, INT32_MIN)
                        : kind == Kind::Script ? ccsched_unschedule_script(rig, victim.script_id)
                        : way == 2             ? ccsched_clear_target(rig, node)
                        : kind == Kind::Update ? ccsched_unschedule_update(rig, node)
                                               : ccsched_unschedule_timer_ex(rig, node, &selector));
                });
                victim.on_call = [&] { remover.run(); };
                rig.ticks(2, 1);
                remover.join();
                CHECK(victim.calls == 1 && rig.log.empty());
            }
        }
    }
}

TEST(clearing_a_target_waits_for_its_running_post_even_below_a_nested_tick) {
    Rig rig(cocos3, patient);
    Node *node = rig.node();
    ccsched_handle owner = {};
    CHECK_OK(ccsched_create_owner(rig, node, &owner));
    Remover remover(rig, owner, [&] { CHECK_OK(ccsched_clear_target(rig, node)); });
    rig.post("reply", owner, [&] {
        rig.post("inner").on_call = [&] { remover.run(); };
        CHECK_OK(ccsched_tick(rig, 1));
    });
    CHECK_EQ(rig.tick(), "reply inner");
    remover.join();
}

TEST(clearing_a_target_waits_for_a_visit_to_it) {
    Rig rig(cocos3, patient);
    Node *node = rig.node();
    Remover remover(rig, rig.update(node, "u").handle, [&] { ccsched_clear_target(rig, node); });
    const auto visit = [](void *self, const ccsched_entry_info *) {
        static_cast<Remover *>(self)->run();
    };
    CHECK_OK(ccsched_visit_entries(rig, visit, &remover));
    remover.join();
}

TEST(a_target_stays_cleared_though_the_callback_that_was_waited_for_schedules_it_again) {
    Rig rig(cocos3, patient);
    Node *node = rig.node();
    Probe &victim = rig.update(node, "victim");
    Remover remover(rig, victim.handle, [&] { CHECK_OK(ccsched_clear_target(rig, node)); });
    victim.on_call = [&] {
        remover.run();
        rig.timer(node, "again");
    };
    rig.tick();
    remover.join();
    CHECK(rig.entries().empty());
}

TEST(callbacks_and_destructors_never_overlap_however_many_threads_call) {
    struct Counts {
        // Plain, so that ThreadSanitizer sees any overlap.
        long calls, deaths;
    } counts = {};
    const long each = check_scaled(3000);
    Rig rig(cocos3, patient);
    std::atomic<int> busy{3};
    const auto work = [&] {
        char target = 0;
        auto desc = sized<ccsched_update_desc>();
        desc.target = &target;
        desc.context = &counts;
        desc.callback = [](void *all, float) { ++static_cast<Counts *>(all)->calls; };
        desc.destroy = [](void *all) {
            ++static_cast<Counts *>(all)->calls;
            ++static_cast<Counts *>(all)->deaths;
        };
        for (long i = 0; i < each; ++i) {
            CHECK_OK(ccsched_schedule_update_ex(rig, &desc, nullptr));
            CHECK_OK(ccsched_clear_target(rig, &target));
        }
        --busy;
    };
    std::thread workers[] = {std::thread(work), std::thread(work), std::thread(work)};
    while (busy > 0) CHECK_OK(ccsched_tick(rig, 1));
    for (std::thread &worker : workers) worker.join();
    CHECK_OK(ccsched_tick(rig, 1)); // For those that came while the last call was ending.
    CHECK_EQ(counts.deaths, 3 * each);
}
