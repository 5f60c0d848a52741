// What ate the frame: timings and call hooks.
#include "rig.hpp"

#include <chrono>
#include <map>

static std::string call_counts(const Scene &scene) {
    std::map<std::string, uint64_t> sorted;
    for (const auto &row : scene.timings()) {
        CHECK(sorted.emplace(std::string(row.target_name) + "." + row.name, row.calls).second);
    }
    std::string text;
    for (const auto &row : sorted) text += row.first + "=" + std::to_string(row.second) + " ";
    return text;
}

static void spin(double seconds) {
    const auto start = std::chrono::steady_clock::now();
    while (std::chrono::steady_clock::now() - start < std::chrono::duration<double>(seconds)) {
    }
}

template <char Mark> static void note_hook(void *scene, const ccsched_entry_info *info) {
    static_cast<Scene *>(scene)->note(Mark + std::to_string(info->kind) + info->target_name +
                                      info->name);
}

static void set_hooks(Scene &scene) {
    CHECK_OK(ccsched_set_call_hooks(scene.s, note_hook<'<'>, note_hook<'>'>, &scene));
}

TEST(like_entries_share_a_row_which_outlives_them) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        scene.add("a", named("move", "Enemy", on_target(&scene.a, at_priority(0))));
        scene.add("b", named("move", "Enemy", on_target(&scene.b, at_priority(0))));
        scene.add("c", named("move", "Player", on_target(&scene.c, at_priority(0))));
        scene.add("t", keyed(&scene.c, "shoot", every(2, 1)));
        scene.start();
        CHECK_EQ(call_counts(scene), "");

        CHECK_OK(ccsched_set_diagnostics(scene.s, CCSCHED_DIAGNOSE_TIMINGS));
        scene.post("p");
        scene.ticks(6, 1);
        CHECK_OK(ccsched_clear_from(scene.s, INT32_MIN));
        CHECK_EQ(call_counts(scene), ".=1 Enemy.move=12 Player.move=6 Player.shoot=2 ");
        CHECK_EQ(scene.printed(ccsched_print_timings).size(), 5);
    }
}

TEST(switching_timings_off_keeps_them_and_on_forgets_them) {
    Scene scene;
    scene.add("u", named("move", nullptr, at_priority(0)));
    CHECK_OK(ccsched_set_diagnostics(scene.s, CCSCHED_DIAGNOSE_TIMINGS));
    scene.ticks(3, 1);
    CHECK_OK(ccsched_set_diagnostics(scene.s, 0));
    scene.ticks(5, 1);
    CHECK_EQ(call_counts(scene), ".move=3 ");
    CHECK_OK(ccsched_set_diagnostics(scene.s, CCSCHED_DIAGNOSE_TIMINGS));
    scene.tick(1);
    CHECK_EQ(call_counts(scene), ".move=1 ");
}

// Only lower bounds are checked, which a slow machine cannot break.
TEST(rows_hold_the_total_and_the_worst_time_greatest_total_first) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        CHECK_OK(ccsched_set_diagnostics(scene.s, CCSCHED_DIAGNOSE_TIMINGS));
        int call = 0;
        scene.add("quick", named("quick", nullptr, at_priority(0)));
        scene.add("slow", named("slow", nullptr, at_priority(1)),
                  [&] { spin(++call == 2 ? 0.021 : 0.006); });
        scene.ticks(3, 1);
        const auto rows = scene.timings();
        CHECK_EQ(rows.size(), 2);
        CHECK(rows[0].total >= rows[1].total);
        const auto &slow = rows[std::string(rows[0].name) == "slow" ? 0 : 1];
        CHECK(slow.kind == CCSCHED_KIND_UPDATE && slow.calls == 3);
        CHECK(slow.worst >= 0.02 && slow.total >= slow.worst + 0.01);
    }
}

TEST(hooks_surround_every_kind_of_call) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        scene.add("u", named("move", "Hero.", on_target(&scene.a, at_priority(0))));
        scene.add("t", keyed(&scene.a, "once", every(1, 0)));
        auto script = sized<ccsched_script_desc>();
        script.name = "lua";
        script.interval = 1;
        scene.add("s", script);
        scene.start();
        scene.post("p");
        set_hooks(scene);
        CHECK_EQ(scene.tick(1), "<1Hero.move u(1) >1Hero.move <3Hero.once t(1) >3Hero.once "
                                "<4lua s(1) >4lua <6 p >6");
        CHECK_OK(ccsched_set_call_hooks(scene.s, nullptr, note_hook<'>'>, &scene));
        CHECK_EQ(scene.tick(0), "u(0) >1Hero.move");
        CHECK_OK(ccsched_set_call_hooks(scene.s, nullptr, nullptr, nullptr));
        CHECK_EQ(scene.tick(0), "u(0)");
    }
}

TEST(hooks_surround_each_fixed_step) {
    Scene scene;
    CHECK_OK(ccsched_set_fixed_step(scene.s, CCSCHED_DEFAULT_CLOCK, 1, 8));
    scene.add("f", at_priority(0, CCSCHED_FLAG_FIXED_STEP));
    set_hooks(scene);
    CHECK_EQ(scene.tick(2), "<2 f(1) >2 <2 f(1) >2");
}

TEST(a_zone_that_began_always_ends_and_no_other_does) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        scene.add("on", at_priority(0), [&] { set_hooks(scene); });
        scene.add("off", named("off", "Gone.", on_target(&scene.a, at_priority(0))), [&] {
            CHECK_OK(ccsched_clear_target(scene.s, &scene.a));
            CHECK_OK(ccsched_set_call_hooks(scene.s, nullptr, nullptr, nullptr));
        });
        scene.add("after", at_priority(0));
        CHECK_EQ(scene.tick(1), "on(1) <1Gone.off off(1) >1Gone.off after(1)");
    }
}

TEST(the_begin_hook_cannot_prevent_the_call) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        scene.add("u", at_priority(0), [&] { CHECK_EQ(scene.contexts_destroyed(), 0); });
        const auto cancel = [](void *user, const ccsched_entry_info *info) {
            CHECK_OK(ccsched_cancel(static_cast<Scene *>(user)->s, info->handle));
        };
        CHECK_OK(ccsched_set_call_hooks(scene.s, cancel, nullptr, &scene));
        CHECK_EQ(scene.ticks(2, 1), "u(1)||");
    }
}

TEST(an_unknown_diagnostic_is_refused) {
    Scene scene;
    scene.add("u", at_priority(0));
    CHECK_EQ(ccsched_set_diagnostics(scene.s, CCSCHED_DIAGNOSE_TIMINGS | 0x100),
             CCSCHED_INVALID_ARGUMENT);
    scene.tick(1);
    CHECK(scene.timings().empty());
}

static void add_timing(const Scene &scene, const std::string &name, double seconds) {
    CHECK_OK(ccsched_add_timing(scene.s, name.c_str(), "Hero", seconds));
}

TEST(one_piece_of_code_is_one_row_whatever_its_keys) {
    Scene scene(cocos3);
    CHECK_OK(ccsched_set_diagnostics(scene.s, CCSCHED_DIAGNOSE_TIMINGS));
    for (int i = 0; i < 200; ++i) {
        const std::string key = "wait_" + std::to_string(i), name = "later() [" + key + "]";
        scene.add("t", keyed(&scene.a, key.c_str(), every(0, 0)));
        scene.add("t", named(name.c_str(), nullptr, keyed(&scene.b, key.c_str(), every(0, 0))));
        scene.tick(1);
    }
    CHECK_EQ(scene.timings().size(), 2);
    for (const auto &row : scene.timings()) CHECK(row.calls == 199 && contains(row.name, "wait_"));
    CHECK(contains(scene.printed(ccsched_print_timings).at(1), " and others"));
}

TEST(numbered_script_entries_come_to_share_a_row) {
    Scene scene;
    CHECK_OK(ccsched_set_diagnostics(scene.s, CCSCHED_DIAGNOSE_TIMINGS));
    for (int i = 0; i < 200; ++i) {
        const std::string name = "handler " + std::to_string(i);
        auto script = sized<ccsched_script_desc>();
        script.name = name.c_str();
        scene.add("s", script);
    }
    scene.ticks(2, 1);
    CHECK_EQ(scene.timings().size(), 65);
}

TEST(a_table_has_the_top_rows_and_the_slow_ones_and_sums_the_rest) {
    Scene scene;
    CHECK_OK(ccsched_set_diagnostics(scene.s, CCSCHED_DIAGNOSE_TIMINGS));
    for (int i = 0; i < 30; ++i) add_timing(scene, "walk" + std::to_string(i), 2);
    CHECK_OK(ccsched_set_slow_call_limit(scene.s, 0.5));
    add_timing(scene, "save", 1);
    const auto table = scene.printed(ccsched_print_timings);
    CHECK_EQ(table.size(), 23);
    CHECK_EQ(table.at(21),
             "    1000.000   1000.000   1000.000          1 action Hero                 save");
    CHECK_EQ(
        table.at(22),
        "   20000.000          -          -         10 -      -                    10 more rows");
    CHECK_EQ(scene.timings().at(0).kind, CCSCHED_KIND_ACTION);
}

TEST(a_slow_call_is_logged_at_once_and_its_repeats_are_summed) {
    Scene scene;
    CHECK_OK(ccsched_set_diagnostics(scene.s, CCSCHED_DIAGNOSE_TIMINGS));
    CHECK_OK(ccsched_set_slow_call_limit(scene.s, 1e-9));
    scene.ticks(4, 1);
    scene.add("u", named("load", "Level", on_target(&scene.a, at_priority(0))), [] { spin(1e-6); });
    scene.tick(1);
    CHECK_EQ(scene.warnings().at(0).find("tick 5: update \"load\" of Level took "), 0);
    scene.ticks(700, 1);
    // Each doubling of the worst time has a line too.
    CHECK(scene.warnings().size() < 40);
    CHECK(scene.logged(CCSCHED_LOG_WARNING, "update \"load\" of Level was slow "));
}

TEST(a_slow_part_takes_the_blame_from_the_whole) {
    Scene scene;
    CHECK_OK(ccsched_set_diagnostics(scene.s, CCSCHED_DIAGNOSE_TIMINGS));
    CHECK_OK(ccsched_set_slow_call_limit(scene.s, 1000));
    add_timing(scene, "function", 4000);
    add_timing(scene, "sequence", 4001);
    CHECK_EQ(scene.warnings().size(), 1);
    CHECK_EQ(scene.warnings().at(0), "tick 0: action \"function\" of Hero took 4000000.000 ms.");
    add_timing(scene, "manager", 6000);
    CHECK_EQ(scene.warnings().size(), 2);
}

TEST(a_time_that_is_negative_or_not_finite_is_refused) {
    Scene scene;
    CHECK_OK(ccsched_add_timing(scene.s, nullptr, nullptr, 1)); // They are off.
    CHECK_OK(ccsched_set_diagnostics(scene.s, CCSCHED_DIAGNOSE_TIMINGS));
    for (double seconds : {-1.0, not_a_number, infinity}) {
        CHECK_EQ(ccsched_add_timing(scene.s, "a", "b", seconds), CCSCHED_INVALID_ARGUMENT);
        CHECK_EQ(ccsched_set_slow_call_limit(scene.s, seconds), CCSCHED_INVALID_ARGUMENT);
    }
    CHECK(scene.timings().empty());
}

TEST(real_time_is_finite_and_never_goes_back) {
    double before = ccsched_real_time();
    for (int i = 0; i < 1000; i++) {
        double now = ccsched_real_time();
        CHECK(now >= before && now < infinity);
        before = now;
    }
}
