// What is scheduled: the walk, its table, and the list of leftovers.
#include "rig.hpp"

#include <map>

static void fill(Scene &scene) {
    scene.add("u", named("move", "Player", on_target(&scene.a, at_priority(-3))));
    scene.add("t", keyed(&scene.a, "shoot", every(2, 4)));
    scene.add("p",
              named("spawn", "Level", keyed(&scene.b, "key", every(8, 0, 0, CCSCHED_FLAG_PAUSED))));
    auto script = sized<ccsched_script_desc>();
    script.name = "lua";
    script.interval = 4;
    script.id = 77;
    scene.add("s", script);
    scene.start();
    scene.tick(0.5);
}

static std::string only_line_with(const std::vector<std::string> &lines, const char *part) {
    std::vector<std::string> found;
    for (const auto &line : lines) {
        if (contains(line, part)) found.push_back(line);
    }
    CHECK_EQ(found.size(), 1);
    return found[0];
}

TEST(the_walk_describes_every_entry_once) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        CHECK(scene.entries().empty());
        fill(scene);
        std::map<std::string, ccsched_entry_info> seen;
        for (const auto &info : scene.entries()) {
            CHECK_EQ(info.size, sizeof info);
            CHECK_EQ(std::string(scene.entry(info.handle).name), info.name);
            CHECK(seen.emplace(info.name, info).second);
        }
        CHECK_EQ(seen.size(), 4);

        const auto &move = seen["move"];
        CHECK(move.kind == CCSCHED_KIND_UPDATE && move.target == &scene.a && move.priority == -3);
        CHECK_EQ(std::string(move.target_name), "Player");

        const auto &shoot = seen["shoot"];
        CHECK(shoot.kind == CCSCHED_KIND_TIMER && shoot.target == &scene.a);
        CHECK(shoot.interval == 2 && shoot.remaining == 1.5 && shoot.calls_left == 5);
        CHECK(!shoot.paused && !shoot.target_paused && !shoot.clock_paused && !shoot.counts_ticks);
        CHECK_EQ(std::string(shoot.target_name), "Player");

        const auto &spawn = seen["spawn"];
        CHECK(spawn.target == &scene.b && spawn.target_paused && spawn.remaining == 8);

        const auto &lua = seen["lua"];
        CHECK(lua.kind == CCSCHED_KIND_SCRIPT && !lua.target && lua.script_id == 77);
        CHECK(lua.remaining == 3.5 && lua.calls_left == CCSCHED_FOREVER);
    }
}

TEST(the_walk_shows_owners_and_then_waiting_posts) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        const auto post = scene.post("p").handle;
        ccsched_handle owner{};
        CHECK_OK(ccsched_create_owner(scene.s, &scene.a, &owner));
        const auto entries = scene.entries();
        CHECK_EQ(entries.size(), 2);
        CHECK(entries[0].kind == CCSCHED_KIND_OWNER && same(entries[0].handle, owner));
        CHECK(entries[1].kind == CCSCHED_KIND_POST && same(entries[1].handle, post));
        CHECK_EQ(scene.tick(0), "p");
        CHECK_EQ(scene.entries().size(), 1);
    }
}

TEST(the_walk_passes_over_what_its_visitor_removes_or_adds) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        fill(scene);
        const auto replace_all = [](void *user, const ccsched_entry_info *) {
            auto &visited = *static_cast<Scene *>(user);
            CHECK_EQ(++visited.c, 1);
            CHECK_OK(ccsched_clear_from(visited.s, INT32_MIN));
            for (int i = 0; i < 9; ++i) visited.add("new", every(1));
        };
        CHECK_OK(ccsched_visit_entries(scene.s, replace_all, &scene));
        CHECK_EQ(scene.entries().size(), 9);
    }
}

TEST(a_callback_may_walk_and_sees_no_update_that_it_has_unscheduled) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        scene.add("first", on_target(&scene.a, at_priority(1)), [&] {
            CHECK_OK(ccsched_unschedule_update(scene.s, &scene.b));
            CHECK_EQ(scene.entries().size(), 1);
        });
        scene.add("second", on_target(&scene.b, at_priority(2)));
        CHECK_EQ(scene.tick(1), "first(1)");
    }
}

TEST(the_table_has_a_heading_and_a_line_for_each_entry) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        fill(scene);
        const auto lines = scene.printed(ccsched_print_entries);
        CHECK_EQ(lines.size(), 5);
        const std::string move = only_line_with(lines, "move");
        CHECK(contains(move, "update") && contains(move, "Player") && contains(move, " -3"));
        const std::string shoot = only_line_with(lines, "shoot");
        CHECK(contains(shoot, "timer") && contains(shoot, "Player") && contains(shoot, " 1.5"));
        CHECK(contains(only_line_with(lines, "spawn"), "Level"));
        CHECK(contains(only_line_with(lines, "lua"), "script"));
    }
}

TEST(destruction_lists_what_was_never_unscheduled) {
    for (uint32_t profile : all_profiles) {
        Scene scene(profile);
        CHECK_OK(ccsched_set_diagnostics(scene.s, CCSCHED_DIAGNOSE_LEFTOVERS));
        fill(scene);
        CHECK_OK(ccsched_clear_target(scene.s, &scene.b));
        CHECK(scene.warnings().empty());
        scene.destroy();
        CHECK_EQ(scene.warnings().size(), 3);
        CHECK(contains(only_line_with(scene.warnings(), "move"), "Player"));
        CHECK(contains(only_line_with(scene.warnings(), "shoot"), "Player"));
        CHECK(contains(only_line_with(scene.warnings(), "lua"), "script"));
    }
}

TEST(destruction_is_silent_unless_asked_and_when_nothing_is_left) {
    for (uint32_t profile : all_profiles) {
        for (bool asked : {false, true}) {
            Scene scene(profile);
            fill(scene);
            if (asked) {
                CHECK_OK(ccsched_set_diagnostics(scene.s, CCSCHED_DIAGNOSE_LEFTOVERS));
                CHECK_OK(ccsched_clear_from(scene.s, INT32_MIN));
            }
            scene.destroy();
            CHECK(scene.warnings().empty() && scene.errors().empty());
        }
    }
}
