// The traps that show only over a node's life, and the ordinary lives that must raise no warning.
#include "rig.hpp"

#include <algorithm>

namespace {

const uint32_t engines[] = {CCSCHED_PROFILE_COCOS2,    CCSCHED_PROFILE_COCOS3_0,
                            CCSCHED_PROFILE_COCOS3_2,  CCSCHED_PROFILE_COCOS3_8,
                            CCSCHED_PROFILE_COCOS3_15, CCSCHED_PROFILE_COCOS3,
                            CCSCHED_PROFILE_AXMOL};

// Makes the calls that the engine's nodes make, and writes down the callbacks.
struct Game : Scene {
    using Scene::Scene;

    static void call(void *game, float /*dt*/) { static_cast<Game *>(game)->calls += 'x'; }

    template <class Desc> Desc of_boss(Desc desc) {
        desc.callback = call;
        desc.context = this;
        return named("attack", "Boss", desc);
    }
    ccsched_handle schedule(void *node, const ccsched_timer_desc &times) {
        const auto desc = of_boss(keyed(node, "attack", times));
        ccsched_handle handle = {};
        CHECK_OK(ccsched_schedule_timer_ex(s, &desc, &handle));
        return handle;
    }
    void unschedule(void *node) const {
        const auto selector = keyed(node, "attack", every(0)).selector;
        CHECK_OK(ccsched_unschedule_timer_ex(s, node, &selector));
    }
    void make(void *node) { schedule(node, every(1, CCSCHED_FOREVER, 0, CCSCHED_FLAG_PAUSED)); }
    void make_with_update(void *node) {
        const auto desc = of_boss(on_target(node, at_priority(0, CCSCHED_FLAG_PAUSED)));
        CHECK_OK(ccsched_schedule_update_ex(s, &desc, nullptr));
    }
    void resume(void *node) const { CHECK_OK(ccsched_resume_target(s, node)); }
    void pause(void *node) const { CHECK_OK(ccsched_pause_target(s, node)); }
    void clear(void *node) const { CHECK_OK(ccsched_clear_target(s, node)); }
    void remove_from_parent(void *node) const {
        pause(node);
        clear(node);
    }
    void show(void *node) {
        make(node);
        resume(node);
        play(1);
    }
    std::vector<void *> pause_all() const {
        std::vector<void *> list(8);
        size_t count = 0;
        CHECK_OK(ccsched_pause_from(s, INT32_MIN, list.data(), list.size(), &count));
        list.resize(count);
        return list;
    }
    void play(int seconds, int rate = 16, const Action &each_frame = nullptr) {
        for (int frame = 0; frame < seconds * rate; ++frame) {
            run(each_frame);
            tick(1.0 / rate);
            calls += '|';
        }
    }

    std::string calls;
};

using Story = std::function<void(Game &)>;

// The story gives one warning with `advice`, or none, and the same calls with warnings off.
void check_in(uint32_t profile, const char *advice, const Story &story) {
    const Note note("profile " + std::to_string(profile));
    Game plain(profile), watched(profile);
    CHECK_OK(ccsched_set_diagnostics(watched, CCSCHED_DIAGNOSE_TRAPS));
    for (Game *game : {&plain, &watched}) {
        story(*game);
        game->destroy();
    }
    CHECK_EQ(watched.calls, plain.calls);
    CHECK_EQ(plain.log.size(), 0);
    CHECK_EQ(watched.log.size(), advice ? 1 : 0);
    for (const auto &warning : watched.warnings()) {
        CHECK(contains(warning, "\"attack\" of Boss 0x"));
        if (!advice || !contains(warning, advice)) CHECK_EQ(warning, advice ? advice : "");
    }
}

void check_warns(const char *advice, const Story &story) {
    for (uint32_t profile : engines) check_in(profile, advice, story);
}

void check_quiet(const Story &story) { check_warns(nullptr, story); }

} // namespace

TEST(a_node_that_is_never_added) {
    for (auto make : {&Game::make, &Game::make_with_update}) {
        check_warns("never been resumed", [=](Game &game) {
            game.show(&game.b);
            (game.*make)(&game.a);
            game.play(9);
            CHECK_EQ(game.log.size(), 0);
            game.play(30);
            game.clear(&game.a);
        });
        check_warns("never been resumed", [=](Game &game) {
            (game.*make)(&game.a);
            game.play(1); // The game ends before the patience does.
        });
        check_warns("is freed", [=](Game &game) {
            (game.*make)(&game.a);
            game.tick();
            game.clear(&game.a);
            game.play(1);
        });
    }
}

TEST(setting_the_same_diagnostics_again_forgets_nothing) {
    check_warns("never been resumed", [](Game &game) {
        game.make(&game.a);
        uint32_t flags = 0;
        CHECK_OK(ccsched_get_diagnostics(game, &flags));
        CHECK_OK(ccsched_set_diagnostics(game, flags));
        game.play(11);
    });
}

TEST(nodes_that_wait_for_a_reason) {
    check_quiet([](Game &game) { // Preloaded, and spared when others are cleared.
        game.make_with_update(&game.a);
        game.play(1);
        CHECK_OK(ccsched_clear_from(game, 1));
        game.resume(&game.a);
        game.play(1);
    });
    check_quiet([](Game &game) { // Preloaded.
        game.make(&game.a);
        game.make(&game.b);
        game.play(9);
        game.resume(&game.a);
        game.clear(&game.b);
        game.play(30);
    });
    check_quiet([](Game &game) { // Preloaded, and paused to say so.
        game.make(&game.a);
        game.pause(&game.a);
        game.play(30);
    });
    check_quiet([](Game &game) { // A pool, which runs low.
        for (uintptr_t node = 1; node <= 8; ++node) game.make(address(node));
        for (uintptr_t node = 1; node < 8; ++node) {
            game.play(3);
            game.resume(address(node));
        }
    });
    check_quiet([](Game &game) { // Under a pushed scene.
        game.show(&game.a);
        game.pause(&game.a);
        game.make_with_update(&game.a);
        game.play(30);
    });
}

TEST(an_entry_lost_to_remove_from_parent) {
    for (auto make : {&Game::make, &Game::make_with_update}) {
        check_warns("removeFromParentAndCleanup(false)", [=](Game &game) {
            (game.*make)(&game.a);
            game.resume(&game.a);
            for (int round = 0; round < 3; ++round) {
                game.play(1);
                game.remove_from_parent(&game.a);
                game.play(1);
                game.resume(&game.a);
            }
        });
    }
}

TEST(removals_that_lose_nothing) {
    const Story endings[] = {
        [](Game &game) { game.make(&game.a), game.resume(&game.a); },
        [](Game &game) { game.resume(&game.a), game.schedule(&game.a, every(1)); },
        // The node dies, and another gets its address.
        [](Game &game) { game.clear(&game.a), game.resume(&game.a); },
        [](Game &game) { game.pause(&game.a), game.resume(&game.a); },
        [](Game &) {},
    };
    for (const Story &ending : endings) {
        check_quiet([&](Game &game) {
            game.show(&game.a);
            game.remove_from_parent(&game.a);
            ending(game);
            game.play(1);
        });
    }
    check_quiet([](Game &game) { // The game clears a running node on purpose.
        game.show(&game.a);
        game.clear(&game.a);
        game.resume(&game.a);
        game.play(1);
    });
}

TEST(a_timer_that_is_always_restarted) {
    check_warns("never comes due", [](Game &game) {
        const auto timer = game.schedule(&game.a, every(1));
        game.play(20, 16, [&] { CHECK_OK(ccsched_restart_entry(game, timer)); });
    });
    check_warns("never comes due", [](Game &game) {
        auto timer = game.schedule(&game.a, every(1));
        game.play(20, 16, [&] {
            CHECK_OK(ccsched_cancel(game, timer));
            timer = game.schedule(&game.a, every(1));
        });
    });
    for (double interval : {0, 1}) {
        check_warns("never comes due", [=](Game &game) {
            game.play(20, 16,
                      [&] { game.unschedule(&game.a), game.schedule(&game.a, every(interval)); });
        });
    }
    check_warns("never comes due", [](Game &game) {
        game.play(20, 16, [&] { game.clear(&game.a), game.schedule(&game.a, every(1)); });
    });
    const Story again = [](Game &game) {
        game.play(20, 16, [&] { game.schedule(&game.a, every(1)); });
    };
    check_in(CCSCHED_PROFILE_COCOS3, "never comes due", again);
    check_in(CCSCHED_PROFILE_COCOS2, nullptr, again);
}

TEST(a_debounce_timer_that_fires_now_and_then) {
    check_quiet([](Game &game) {
        for (int flurry = 0; flurry < 8; ++flurry) {
            game.play(3, 16,
                      [&] { game.unschedule(&game.a), game.schedule(&game.a, every(0.5, 0)); });
            game.play(1);
        }
        CHECK_EQ(std::count(game.calls.begin(), game.calls.end(), 'x'), 8);
    });
}

TEST(a_list_that_wakes_a_paused_target) {
    for (bool is_alone : {false, true}) {
        check_warns("resuming that list", [=](Game &game) {
            game.show(&game.a);
            if (!is_alone) game.show(&game.b);
            for (int round = 0; round < 3; ++round) {
                game.pause(&game.a);
                const auto list = game.pause_all();
                game.play(1);
                for (void *target : list) game.resume(target);
                game.play(1);
            }
        });
    }
}

TEST(lists_that_wake_nothing_by_mistake) {
    const Story endings[] = {
        [](Game &game) { game.resume(&game.b); },
        [](Game &game) { game.resume(&game.a), game.play(1), game.resume(&game.b); },
        [](Game &game) { game.resume(&game.a), game.resume(&game.b), game.pause(&game.a); },
        [](Game &game) { game.pause_all(), game.resume(&game.b); },
        [](Game &game) { game.remove_from_parent(&game.b), game.resume(&game.b); },
    };
    for (const Story &ending : endings) {
        check_quiet([&](Game &game) {
            game.show(&game.a);
            game.show(&game.b);
            game.pause(&game.a);
            game.pause_all();
            ending(game);
            game.play(1);
        });
    }
}

TEST(a_timer_that_drops_its_remainder) {
    const auto at = [](double interval, int rate, uint32_t cures = 0) {
        return [=](Game &game) {
            CHECK_OK(ccsched_set_cures(game, cures));
            game.schedule(&game.a, every(interval));
            game.play(20, rate);
        };
    };
    for (uint32_t profile : engines) {
        const bool drops = profile == cocos2 || profile == CCSCHED_PROFILE_COCOS3_0 ||
                           profile == CCSCHED_PROFILE_COCOS3_2;
        check_in(profile, drops ? "CCSCHED_CURE_KEEP_REMAINDER" : nullptr, at(0.1, 24));
    }
    check_quiet(at(0.1, 24, CCSCHED_CURE_KEEP_REMAINDER));
    for (double interval : {0.0, 0.01, 0.1, 0.101, 1.0}) check_quiet(at(interval, 60));
}

TEST(a_pause_that_is_forgotten) {
    check_warns("forgets its pause", [](Game &game) {
        game.pause(&game.a);
        game.play(1);
        game.schedule(&game.a, every(1));
        game.play(2);
    });
    const Story endings[] = {
        [](Game &game) { game.show(&game.a); },
        [](Game &game) { game.resume(&game.a), game.schedule(&game.a, every(1)); },
        [](Game &game) { game.clear(&game.a), game.schedule(&game.a, every(1)); },
    };
    for (const Story &ending : endings) {
        check_quiet([&](Game &game) {
            game.pause(&game.a);
            ending(game);
            game.play(1);
        });
    }
}

TEST(a_pool_is_listed_with_its_unused_entries_even_after_they_have_gone) {
    Game game(cocos3);
    CHECK_OK(ccsched_set_diagnostics(game, CCSCHED_DIAGNOSE_TRAPS));
    for (uintptr_t node = 1; node <= 5; ++node) game.make(address(node));
    game.play(2);
    game.resume(address(1));
    for (uintptr_t node = 1; node <= 5; ++node) game.clear(address(node));
    game.play(2);
    const auto pools = game.printed(ccsched_print_pools);
    CHECK(game.log.empty() && pools.size() == 1);
    CHECK(contains(pools.at(0), "never resumed: 4 like timer \"attack\" of Boss."));
}

TEST(the_traps_of_script_entries) {
    const auto warnings_of = [](uint32_t profile, const Story &story) {
        Game game(profile);
        CHECK_OK(ccsched_set_diagnostics(game, CCSCHED_DIAGNOSE_TRAPS));
        story(game);
        std::string text;
        for (const auto &warning : game.warnings()) text += warning.substr(warning.find(": "), 22);
        return text;
    };
    int number = 0;
    const auto script = [&](Game &game, double interval) {
        const std::string name = "handler " + std::to_string(++number);
        auto desc = sized<ccsched_script_desc>();
        desc.name = name.c_str();
        desc.interval = interval;
        return game.add("s", desc);
    };
    const auto renewing_for = [&](int seconds) {
        return [&, seconds](Game &game) {
            auto entry = script(game, 0.5);
            for (int flurry = 0; flurry < 4; ++flurry) {
                game.play(seconds, 16, [&] {
                    CHECK_OK(ccsched_cancel(game, entry));
                    entry = script(game, 0.5);
                });
                game.play(seconds < 4 ? 1 : 0);
            }
        };
    };
    const auto pausing_for = [&](int seconds) {
        return [&, seconds](Game &game) {
            game.show(&game.a);
            script(game, 1);
            game.pause_all();
            game.play(seconds);
            game.resume(&game.a);
            game.play(1);
        };
    };
    const Story stalling = [&](Game &game) {
        script(game, 0.125);
        game.play(1);
        game.tick(5);
    };
    for (uint32_t profile : engines) {
        CHECK_EQ(warnings_of(profile, renewing_for(5)), ": it is restarted or s");
        CHECK_EQ(warnings_of(profile, renewing_for(3)), "");
        CHECK_EQ(warnings_of(profile, pausing_for(1)), ": it runs on while all");
        CHECK_EQ(warnings_of(profile, pausing_for(0)), "");
    }
    CHECK_EQ(warnings_of(cocos3, stalling), ": it is catching up wi");
    CHECK_EQ(warnings_of(cocos2, stalling), "");
}

TEST(the_other_cures_are_named_too) {
    check_in(cocos3, "ccsched_set_max_dt or CCSCHED_DROPIN_MAX_DT", [](Game &game) {
        game.show(&game.a);
        game.tick(20);
    });
    check_in(cocos2, "-DCCSCHED_DROPIN_CURES=CCSCHED_CURE_REARM", [](Game &game) {
        const auto once = every(0, 0, 1);
        game.add("t", named("attack", "Boss", keyed(&game.a, "attack", once)),
                 [&] { game.schedule(&game.a, once); });
        game.play(3);
    });
}

TEST(the_watch_needs_bounded_memory_and_can_do_without) {
    for (long budget : {0, 1, 2, 3, 4, 5}) {
        Game game(cocos3);
        CHECK_OK(ccsched_set_diagnostics(game, CCSCHED_DIAGNOSE_TRAPS));
        game.show(&game.a);
        game.make(&game.b);
        game.heap.budget = budget;
        game.remove_from_parent(&game.a);
        game.resume(&game.a);
        game.play(12);
        CHECK_EQ(game.errors().size(), 0);
        CHECK_EQ(game.entries().size(), 1);
    }
    Game game(cocos3);
    CHECK_OK(ccsched_set_diagnostics(game, CCSCHED_DIAGNOSE_TRAPS));
    for (uintptr_t node = 1; node <= 10000; ++node) {
        game.schedule(address(node), every(1));
        game.remove_from_parent(address(node));
    }
    CHECK(game.heap.bytes < 4000000);
    game.resume(address(10000));
    game.play(1);
    CHECK_EQ(game.warnings().size(), 1);
    CHECK_OK(ccsched_set_diagnostics(game, 0));
    CHECK(game.heap.bytes < 100000);
}

TEST(a_log_hook_may_destroy_the_scheduler) {
    Game game(cocos3);
    CHECK_OK(ccsched_set_diagnostics(game, CCSCHED_DIAGNOSE_TRAPS));
    game.make(&game.a);
    game.clear(&game.a);
    game.schedule(&game.b, every(0));
    game.on_log = once([&] { game.destroy(); });
    CHECK_OK(ccsched_tick(game, 1));
    CHECK_EQ(game.warnings().size(), 1);
    CHECK_EQ(game.ends.load(), 1);
}
