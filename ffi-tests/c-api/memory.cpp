// Running out of memory, and not needing any.
#include "operations.hpp"

namespace {

struct Outcome {
    ccsched_status status;
    bool starved;
    std::string future;
};

// Makes the call, from an update or from outside, with `budget` allocations to spend.
Outcome attempt(Profile profile, const Operation *op, bool in_tick, long budget, bool recovers) {
    Stage stage(profile, 31);
    ccsched_status status = CCSCHED_OK;
    stage.heap.recovers = recovers;
    const Action call = once([&] {
        stage.heap.budget = budget;
        if (op) status = op->call(stage, stage);
    });
    if (in_tick) {
        stage.its_update->on_call = call;
        stage.tick();
    } else {
        call();
    }
    stage.heap.budget = -1;
    return {status, stage.heap.failures > 0, stage.future()};
}

void add_crowd(Rig &rig, long *calls, int count) {
    for (int i = 0; i < count; ++i) {
        CHECK_OK(ccsched_schedule_update(rig, calls + i, count_call, i % 7 - 3));
        CHECK_OK(
            ccsched_schedule_timer(rig, calls + i, count_call, i % 50 * 0.1, CCSCHED_FOREVER, 0));
    }
}

} // namespace

TEST_PROFILES(creation_survives_each_failed_allocation) {
    long budget = 0;
    for (ccsched_status status = -1; status != CCSCHED_OK; ++budget) {
        Rig host(profile);
        CHECK_OK(ccsched_destroy(host));
        host.ends = 0;
        host.heap.budget = budget;
        const ccsched_options options = host.options();
        ccsched_t *made = nullptr;
        status = ccsched_create(&options, &made);
        CHECK_EQ(status, made ? CCSCHED_OK : CCSCHED_OUT_OF_MEMORY);
        if (made) CHECK_OK(ccsched_destroy(made));
        CHECK_EQ(host.ends.load(), 1);
    }
    CHECK(budget > 1);
}

TEST_PROFILES(each_allocation_of_each_operation_may_fail) {
    int refusals = 0;
    for (const bool in_tick : {false, true}) {
        const Note note(in_tick ? "in a tick" : "between ticks");
        const std::string untouched = attempt(profile, nullptr, in_tick, -1, false).future;
        for_each_operation([&](const Operation &op) {
            const Outcome done = attempt(profile, &op, in_tick, -1, false);
            for (long budget = 0;; ++budget) {
                const Outcome outcomes[] = {attempt(profile, &op, in_tick, budget, false),
                                            attempt(profile, &op, in_tick, budget, true)};
                for (const Outcome &outcome : outcomes) {
                    const bool refused = outcome.status == CCSCHED_OUT_OF_MEMORY;
                    CHECK(refused ? op.is(Operation::Adds) : outcome.status == done.status);
                    CHECK_EQ(outcome.future, refused ? untouched : done.future);
                    refusals += refused ? 1 : 0;
                }
                if (!outcomes[0].starved) break;
            }
        });
    }
    CHECK(refusals > 0);
}

TEST_PROFILES(each_allocation_of_a_growing_scene_may_fail) {
    Rig starved(profile), fed(profile);
    for (int i = 0; i < 2400; ++i) {
        const Kind kind = all_kinds[i % 4];
        const std::string name = "entry number " + std::to_string(i);
        const auto add = [&](Rig &rig, Node *node) {
            Probe &probe = rig.probe(name);
            if (kind != Kind::Update) return Rig::submit(rig, kind, node, probe);
            return Rig::submit(rig, Rig::update_desc(node, probe, i % 101 - 50));
        };
        CHECK_OK(add(fed, fed.node()));
        Node *node = starved.node();
        // What a refused call did allocate may be kept, so the budget rises slowly.
        for (long tries = 0;; ++tries) {
            starved.heap.budget = (tries + 1) / 2;
            const ccsched_status status = add(starved, node);
            if (status == CCSCHED_OK) break;
            CHECK_EQ(status, CCSCHED_OUT_OF_MEMORY);
            starved.check_refused(starved.probes.back());
            CHECK_EQ(node->holds, 0);
        }
    }
    CHECK(starved.logged(CCSCHED_LOG_ERROR, "memory"));
    starved.heap.budget = 0;
    CHECK_EQ(starved.state(), fed.state());
    for (int i = 0; i < 3; ++i) CHECK_EQ(starved.tick(), fed.tick());
}

TEST_PROFILES(a_big_scene_is_paused_ticked_and_taken_down_with_no_memory_at_all) {
    Stage starved(profile, 1500), fed(profile, 1500);
    starved.heap.budget = 0;
    std::string calls[2];
    for (Stage *stage : {&starved, &fed}) {
        const auto thin_out = [stage](size_t first, size_t step) {
            for (size_t i = first; i < stage->probes.size(); i += step) {
                const ccsched_status status = ccsched_cancel(*stage, stage->probes[i].handle);
                CHECK(status == CCSCHED_OK || status == CCSCHED_NOT_FOUND);
                ccsched_pause_entry(*stage, stage->probes[i - 1].handle);
            }
        };
        std::string &seen = calls[stage == &fed];
        stage->its_update->on_call = once([&] { thin_out(10, 3); });
        seen += stage->tick();
        thin_out(11, 7);
        for (const Probe &probe : stage->probes) ccsched_resume_entry(*stage, probe.handle);
        seen += stage->tick();
        CHECK_OK(ccsched_pause_from(*stage, 2, nullptr, 0, nullptr));
        seen += stage->tick();
        CHECK_OK(ccsched_clear_from(*stage, 0));
        for (int i = 0; i < 20; ++i) seen += stage->tick();
        seen += stage->state();
    }
    CHECK_EQ(calls[0], calls[1]);
}

TEST_PROFILES(a_steady_tick_allocates_nothing) {
    std::vector<long> calls(500);
    long posts = 0;
    Rig rig(profile, Rig::no_holds);
    add_crowd(rig, calls.data(), 500);
    rig.script("h").on_call = [&] {
        CHECK_OK(ccsched_post(rig, count_post, &posts));
        CHECK_OK(ccsched_pause_target(rig, &calls[1]));
        CHECK_OK(ccsched_resume_target(rig, &calls[1]));
    };
    for (int i = 0; i < 5; ++i) rig.tick(0.1);
    const long allocations = rig.heap.allocations;
    posts = 0;
    for (int i = 0; i < 300; ++i) rig.tick(0.1);
    CHECK_EQ(rig.heap.allocations.load(), allocations);
    CHECK(posts == 300 && calls[0] > 600);
}

TEST_PROFILES(what_is_reserved_needs_no_more_memory) {
    std::vector<long> calls(1000);
    Rig rig(profile, Rig::no_holds);
    CHECK_OK(ccsched_reserve(rig, 1000, 1000));
    rig.heap.budget = 0;
    for (int round = 0; round < 3; ++round) {
        for (long &target : calls) {
            CHECK_OK(ccsched_schedule_update(rig, &target, count_call, 0));
            CHECK_OK(ccsched_schedule_timer(rig, &target, count_call, 1, 0, 0));
        }
        rig.tick();
        CHECK_OK(ccsched_clear_from(rig, INT32_MIN));
        for (int i = 0; i < 1000; ++i) rig.tick();
    }
    CHECK_EQ(calls.back(), 3);
}

TEST_PROFILES(what_is_reserved_is_enough_however_the_survivors_are_scattered) {
    const size_t count = 6400;
    for (const uintptr_t kept_of_64 : {1U, 9U, 25U, 31U}) {
        for (const bool timers : {false, true}) {
            Rig rig(profile, Rig::no_holds);
            CHECK_OK(ccsched_reserve(rig, timers ? 0 : count, timers ? count : 0));
            rig.heap.budget = 0;
            size_t live = 0;
            uintptr_t next = 64;
            for (int round = 0; round < 8; ++round) {
                const uintptr_t first = next;
                for (; live < count; ++live, ++next) {
                    CHECK_OK(timers
                                 ? ccsched_schedule_timer(rig, address(next), do_nothing, 9, 0, 0)
                                 : ccsched_schedule_update(rig, address(next), do_nothing, 0));
                }
                for (uintptr_t i = first; i < next; ++i) {
                    if (i % 64 < kept_of_64) continue;
                    CHECK_OK(ccsched_clear_target(rig, address(i)));
                    --live;
                }
            }
        }
    }
}

TEST_PROFILES(replacing_each_targets_only_entry_needs_no_more_memory) {
    std::vector<long> calls(1000);
    Rig rig(profile, Rig::no_holds);
    CHECK_OK(ccsched_reserve(rig, 0, calls.size() + 1));
    const ccsched_callback selectors[] = {do_nothing, count_call};
    for (long &target : calls) CHECK_OK(ccsched_schedule_timer(rig, &target, count_call, 1, 0, 0));
    rig.heap.budget = 0;
    for (int round = 0; round < 4; ++round) {
        for (long &target : calls) {
            CHECK_OK(ccsched_schedule_timer(rig, &target, selectors[round % 2], 1, 0, 0));
            CHECK_OK(ccsched_unschedule_timer(rig, &target, selectors[1 - round % 2]));
        }
    }
    for (int i = 0; i < 8; ++i) rig.tick();
    CHECK(calls == std::vector<long>(calls.size(), 1));
}

TEST_PROFILES(no_one_tick_gives_back_much_of_a_big_scene) {
    const int count = 20000;
    std::vector<long> calls(count);
    Rig rig(profile, Rig::no_holds);
    add_crowd(rig, calls.data(), count);
    rig.tick();
    const size_t peak = rig.heap.bytes;
    for (long &target : calls) CHECK_OK(ccsched_clear_target(rig, &target));
    for (int i = 0; i < 300; ++i) {
        const size_t before = rig.heap.bytes;
        rig.tick();
        CHECK(rig.heap.bytes + peak / 5 > before);
    }
    CHECK(rig.heap.bytes < peak / 20);
}

TEST_PROFILES(memory_comes_back_after_a_big_scene) {
    const int count = 20000;
    std::vector<long> calls(count);
    Rig rig(profile, Rig::no_holds);
    rig.update(&rig, "stays");
    add_crowd(rig, calls.data(), count);
    for (long &target : calls) CHECK_OK(ccsched_post(rig, count_post, &target));
    const size_t peak = rig.heap.bytes;
    rig.tick();
    for (long &target : calls) CHECK_OK(ccsched_clear_target(rig, &target));
    for (int i = 0; i < 1000; ++i) CHECK_EQ(rig.tick(), "stays");
    CHECK(rig.heap.bytes < peak / 20);
}

TEST_PROFILES(memory_comes_back_when_scattered_survivors_of_a_big_scene_leave) {
    const uintptr_t count = 32000;
    Rig rig(profile, Rig::no_holds);
    for (uintptr_t i = 1; i <= count; ++i) {
        CHECK_OK(ccsched_schedule_timer(rig, address(i), do_nothing, 1e6, 0, 0));
    }
    const size_t peak = rig.heap.bytes;
    for (const bool survivors : {false, true}) {
        for (uintptr_t i = 1; i <= count; ++i) {
            if ((i % 64 == 0) == survivors) CHECK_OK(ccsched_clear_target(rig, address(i)));
        }
        for (int i = 0; i < 300; ++i) rig.tick();
    }
    CHECK(rig.heap.bytes < peak / 20);
}

TEST_PROFILES(a_scene_that_swells_in_each_frame_settles_after_a_bigger_one) {
    Rig rig(profile, Rig::no_holds);
    const auto frame = [&](uintptr_t count) {
        for (uintptr_t i = 1; i <= count; ++i) {
            CHECK_OK(ccsched_schedule_timer(rig, address(i), do_nothing, 1e6, 0, 0));
        }
        for (uintptr_t i = 1; i <= count; ++i) CHECK_OK(ccsched_clear_target(rig, address(i)));
        rig.tick();
    };
    frame(20000);
    const size_t peak = rig.heap.bytes;
    for (int i = 0; i < 40; ++i) frame(1000);
    const long allocations = rig.heap.allocations;
    for (int i = 0; i < 5; ++i) frame(1000);
    CHECK_EQ(rig.heap.allocations.load(), allocations);
    CHECK(rig.heap.bytes < peak / 10);
}

TEST_PROFILES(endless_churn_needs_bounded_memory) {
    for (const bool ticking : {true, false}) {
        Rig rig(profile, Rig::no_holds);
        rig.heap.cap = 256 << 10;
        for (uintptr_t i = 1; i < 10000; ++i) {
            CHECK_OK(ccsched_schedule_update(rig, address(i + 50), do_nothing, int32_t(i)));
            CHECK_OK(ccsched_schedule_timer(rig, address(i + 50), do_nothing, 1e6, 1, 0));
            CHECK_OK(ccsched_clear_target(rig, address(i)));
            if (ticking && i % 100 == 0) rig.tick();
        }
    }
}

TEST_PROFILES(a_log_hook_that_posts_its_lines_ends_when_memory_has_run_out) {
    Rig rig(profile);
    long posts = 0;
    rig.on_log = [&] { CHECK_EQ(ccsched_post(rig, count_post, &posts), CCSCHED_OUT_OF_MEMORY); };
    rig.heap.budget = 0;
    CHECK_EQ(ccsched_post(rig, count_post, &posts), CCSCHED_OUT_OF_MEMORY);
    CHECK_EQ(rig.log.size(), 8U);
    rig.on_log = nullptr;
}

TEST_PROFILES(a_refused_reserve_gives_back_what_it_took) {
    Rig rig(profile);
    const size_t before = rig.heap.bytes;
    rig.heap.cap = size_t(1) << 22;
    CHECK_EQ(ccsched_reserve(rig, 0, 1000000), CCSCHED_OUT_OF_MEMORY);
    CHECK(rig.heap.bytes < before + 1000);
}

TEST(a_refused_clock_is_stale_rather_than_the_default_one) {
    Rig rig(native);
    ccsched_clock clock = CCSCHED_DEFAULT_CLOCK;
    rig.heap.budget = 0;
    CHECK_EQ(ccsched_create_clock(rig, &clock), CCSCHED_OUT_OF_MEMORY);
    CHECK_EQ(ccsched_pause_clock(rig, clock), CCSCHED_NOT_FOUND);
}

// A host may tick between the calls, only ask for the next deadline, or do neither.
TEST(clocks_that_come_and_go_need_bounded_memory) {
    const std::function<void(Rig &)> visits[] = {[](Rig &rig) { rig.tick(); },
                                                 [](Rig &rig) { rig.deadline(); }, [](Rig &) {}};
    for (const auto &visit : visits) {
        Rig rig(native, Rig::no_holds);
        rig.heap.cap = 256 << 10;
        for (int i = 0; i < 1000; ++i) {
            const ccsched_clock clock = rig.new_clock();
            rig.add("t", on_clock(clock, every(0)));
            visit(rig);
            CHECK_OK(ccsched_destroy_clock(rig, clock));
        }
    }
}

TEST(an_interval_above_zero_is_set_with_no_memory_at_all) {
    Scene scene;
    const ccsched_handle timer = scene.add("t", every(9));
    scene.heap.budget = 0;
    CHECK_OK(ccsched_set_interval(scene, timer, 0.5));
    CHECK_EQ(scene.ticks(2, 0.25), "|t(0.5)|");
}

TEST_PROFILES(memory_comes_back_after_a_quiet_scene_of_only_updates_or_only_named_timers) {
    const uintptr_t count = 5000;
    for (const bool updates : {true, false}) {
        Rig rig(profile, Rig::no_holds);
        auto timer = named("blink", nullptr, every(1e6));
        timer.callback = do_nothing;
        for (uintptr_t i = 1; i <= count; ++i) {
            timer.target = address(i);
            CHECK_OK(updates ? ccsched_schedule_update(rig, address(i), do_nothing, 0)
                             : ccsched_schedule_timer_ex(rig, &timer, nullptr));
        }
        rig.ticks(3, 1);
        const size_t peak = rig.heap.bytes;
        for (uintptr_t i = 1; i <= count; ++i) CHECK_OK(ccsched_clear_target(rig, address(i)));
        rig.ticks(100, 1);
        CHECK(rig.heap.bytes < peak / 10);
    }
}

TEST_PROFILES(clearing_a_big_scene_gives_its_memory_back_without_a_tick) {
    std::vector<long> calls(5000);
    Rig rig(profile, Rig::no_holds);
    add_crowd(rig, calls.data(), 5000);
    const size_t peak = rig.heap.bytes;
    CHECK_OK(ccsched_clear_from(rig, INT32_MIN));
    CHECK(rig.heap.bytes < peak / 10);
}

TEST_PROFILES(contexts_and_holds_that_come_and_go_need_bounded_memory) {
    Node node;
    auto timer = every(1);
    timer.callback = do_nothing;
    timer.destroy = [](void *) {};
    for (const bool holds : {true, false}) {
        Rig rig(profile, holds ? Rig::Tweak() : Rig::no_holds);
        rig.update(rig.node(), "u").on_call = [&] {
            for (Node *target : {&node, static_cast<Node *>(nullptr)}) {
                ccsched_handle handle = {};
                timer.target = target;
                CHECK_OK(ccsched_schedule_timer_ex(rig, &timer, &handle));
                CHECK_OK(ccsched_cancel(rig, handle));
            }
        };
        rig.ticks(3, 1);
        rig.heap.budget = 0;
        rig.ticks(300, 1);
    }
}

TEST_PROFILES(what_is_reserved_covers_the_destructors_and_releases_too) {
    Rig rig(profile);
    CHECK_OK(ccsched_reserve(rig, 100, 0));
    rig.heap.budget = 0;
    for (int i = 0; i < 100; ++i) rig.add("u", on_target(rig.node(), at_priority(0)));
}

TEST_PROFILES(reserving_nothing_needs_no_memory) {
    Rig rig(profile);
    rig.heap.budget = 0;
    CHECK_OK(ccsched_reserve(rig, 0, 0));
}

TEST_PROFILES(destroying_gives_the_memory_back_though_a_reference_is_left) {
    Rig rig(profile);
    CHECK_OK(ccsched_reserve(rig, 5000, 5000));
    const size_t peak = rig.heap.bytes;
    CHECK_OK(ccsched_ref(rig));
    CHECK_OK(ccsched_destroy(rig));
    CHECK(rig.heap.bytes < peak / 10);
    CHECK_OK(ccsched_unref(rig));
}
