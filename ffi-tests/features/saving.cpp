// Saved games and rollback.
#include "army.hpp"

namespace {

// Where the version begins in saved bytes; see docs/saved-state.md.
const size_t version_at = 8;

// An army in the middle of a battle.
struct Battle : Army {
    Battle() {
        deploy();
        play(0, 20);
    }
};

// Makes calls that must all be refused, and checks that the battle goes on as if they were not
// made.
void check_nothing_changes(const std::function<void(Battle &, const Bytes &)> &refusals) {
    Battle battle, twin;
    const Bytes bytes = battle.save();
    CHECK_OK(twin.restore(bytes));
    CHECK_EQ(battle.play(20, 5), twin.play(20, 5));
    refusals(battle, bytes);
    battle.tamper = nullptr;
    CHECK_EQ(battle.roster(), twin.roster());
    CHECK_EQ(battle.play(25, 40), twin.play(25, 40));
}

// Saves an army with so many owners, and nothing else.
Bytes save_of_owners(int count) {
    Army army;
    ccsched_handle owner = {};
    for (int i = 0; i < count; ++i) CHECK_OK(ccsched_create_owner(army, nullptr, &owner));
    return army.save();
}

} // namespace

TEST(another_scheduler_goes_on_as_if_nothing_had_happened) {
    for (const int frame : {0, 1, 17, 18, 100}) {
        const Note note("saved in frame " + std::to_string(frame));
        Army first, second;
        first.deploy();
        first.play(0, frame);
        CHECK_OK(second.restore(first.save()));
        CHECK_EQ(second.roster(), first.roster());
        CHECK(second.save() == first.save());
        CHECK_EQ(second.play(frame, 200), first.play(frame, 200));
    }
}

TEST(what_was_paused_resumes_where_it_was) {
    Battle first;
    Army second;
    CHECK_OK(second.restore(first.save()));
    for (const ccsched_entry_info &entry : first.entries()) {
        for (Army *army : std::initializer_list<Army *>{&first, &second}) {
            CHECK_OK(ccsched_resume_target(*army, &army->units[5]));
            CHECK_OK(ccsched_resume_clock(*army, entry.clock));
            if (entry.paused) CHECK_OK(ccsched_resume_entry(*army, entry.handle));
        }
    }
    CHECK_EQ(second.play(20, 100), first.play(20, 100));
}

TEST(restored_timers_are_found_by_their_selectors) {
    Army army;
    CHECK_OK(army.restore(Battle().save()));
    const ccsched_selector member = {CCSCHED_SELECTOR_MEMBER, nullptr, "member pointer", 15},
                           keyed = {CCSCHED_SELECTOR_KEY, nullptr, "key", 3};
    CHECK_OK(ccsched_find_timer_ex(army, &army.units[1], &member, nullptr));
    CHECK_OK(ccsched_find_timer_ex(army, &army.units[3], &keyed, nullptr));
    CHECK_EQ(ccsched_find_timer_ex(army, &army.units[2], &keyed, nullptr), CCSCHED_NOT_FOUND);
}

TEST(old_handles_come_back_and_those_made_since_never_do) {
    Battle battle;
    const std::string roster = battle.roster();
    const Bytes bytes = battle.save();
    CHECK_OK(ccsched_clear_from(battle, INT32_MIN));
    const ccsched_handle since = battle.add("since", every(1));
    const ccsched_clock clock = battle.new_clock();
    CHECK_OK(battle.restore(bytes));
    CHECK_EQ(battle.roster(), roster);
    CHECK_EQ(battle.contexts_destroyed(), 1);
    CHECK_OK(ccsched_clear_from(battle, INT32_MIN));
    for (int i = 0; i < 100; ++i) {
        battle.add("later", on_clock(battle.new_clock(), every(1)));
        CHECK(!battle.lives(since));
        CHECK_EQ(ccsched_pause_clock(battle, clock), CCSCHED_NOT_FOUND);
    }
}

TEST(posts_stay_queued_unless_their_owner_was_made_since) {
    Army army;
    ccsched_handle before = {}, since = {};
    CHECK_OK(ccsched_create_owner(army, nullptr, &before));
    army.post("unowned");
    const Bytes bytes = army.save();
    CHECK_OK(ccsched_create_owner(army, nullptr, &since));
    army.post("kept", before);
    army.post("dropped", since);
    CHECK_OK(army.restore(bytes));
    CHECK_EQ(army.tick(), "unowned kept");
    CHECK_OK(army.restore(bytes));
    CHECK_EQ(army.tick(), "");
}

TEST(rolling_back_seven_frames_in_every_frame_needs_no_memory_once_warm) {
    Army army, unbroken;
    army.deploy();
    unbroken.deploy();
    std::vector<std::string> calls(81);
    std::vector<Bytes> saves(calls.size());
    for (size_t frame = 0; frame < calls.size(); ++frame)
        calls[frame] = unbroken.play(int(frame), 1);
    saves[0] = army.save();
    for (const bool is_warm : {false, true}) {
        if (is_warm) army.heap.budget = 0;
        for (size_t first = 0; first + 8 <= calls.size(); ++first) {
            CHECK_OK(army.restore(saves[first]));
            for (size_t frame = first; frame < first + 8; ++frame) {
                saves[frame] = army.save();
                CHECK_EQ(army.play(int(frame), 1), calls[frame]);
            }
        }
    }
    CHECK_EQ(army.heap.failures.load(), 0);
}

TEST(a_buffer_that_is_too_small_is_not_overrun) {
    Battle battle;
    const size_t needed = battle.save().size();
    for (size_t capacity = 0; capacity < needed; capacity += 7) {
        Bytes bytes(needed, 0xAB);
        size_t length = 0;
        CHECK_EQ(ccsched_save(battle, Army::to_ids, &battle, bytes.data(), capacity, &length),
                 CCSCHED_BUFFER_TOO_SMALL);
        CHECK_EQ(length, needed);
        for (size_t i = capacity; i < needed; ++i) CHECK(bytes[i] == 0xAB);
    }
}

TEST(bytes_that_are_cut_off_or_lengthened_are_damaged) {
    check_nothing_changes([](Battle &battle, Bytes bytes) {
        bytes.push_back(0);
        CHECK_EQ(battle.restore(bytes), CCSCHED_DAMAGED);
        for (bytes.pop_back(); !bytes.empty();) {
            bytes.pop_back();
            CHECK_EQ(battle.restore(bytes), CCSCHED_DAMAGED);
        }
        CHECK(battle.logged(CCSCHED_LOG_ERROR, "ccsched_restore"));
    });
}

TEST(a_change_to_any_byte_is_noticed_before_the_hook_is_asked) {
    check_nothing_changes([](Battle &battle, Bytes bytes) {
        battle.tamper = [](ccsched_binding &) -> bool { check_fail(__FILE__, __LINE__, "asked"); };
        for (size_t i = 0; i < bytes.size(); ++i) {
            bytes[i] ^= 1U << i % 8;
            const ccsched_status status = battle.restore(bytes);
            CHECK(status == CCSCHED_DAMAGED ||
                  (status == CCSCHED_TOO_NEW && i >= version_at && i < version_at + 4));
            bytes[i] ^= 1U << i % 8;
        }
    });
}

TEST(bytes_of_a_later_version_are_too_new) {
    check_nothing_changes([](Battle &battle, Bytes bytes) {
        ++bytes[version_at];
        CHECK_EQ(battle.restore(bytes), CCSCHED_TOO_NEW);
    });
}

TEST(any_one_entry_may_be_unknown_to_the_host) {
    check_nothing_changes([](Battle &battle, const Bytes &bytes) {
        Bytes room(2 * bytes.size());
        size_t length = 0, asked = 0;
        for (size_t unknown = 0; unknown < battle.entries().size(); ++unknown) {
            battle.tamper = [&](ccsched_binding &) { return asked++ != unknown; };
            asked = 0;
            const int orders = battle.orders;
            CHECK_EQ(battle.restore(bytes), CCSCHED_UNKNOWN_ID);
            CHECK_EQ(battle.orders, orders);
            asked = 0;
            CHECK_EQ(ccsched_save(battle, Army::to_ids, &battle, room.data(), room.size(), &length),
                     CCSCHED_UNKNOWN_ID);
        }
    });
}

TEST(a_binding_that_is_incomplete_or_clashes_is_refused) {
    check_nothing_changes([](Battle &battle, const Bytes &bytes) {
        const std::function<void(ccsched_binding &)> mistakes[] = {
            [](ccsched_binding &entry) { entry.callback = nullptr; },
            [](ccsched_binding &entry) { entry.target = nullptr; },
            [](ccsched_binding &entry) { entry.selector.bytes = nullptr; }};
        for (const auto &mistake : mistakes) {
            battle.tamper = [&](ccsched_binding &entry) { return mistake(entry), true; };
            CHECK_EQ(battle.restore(bytes), CCSCHED_UNKNOWN_ID);
        }
        // One target cannot have twelve updates.
        battle.tamper = [&](ccsched_binding &entry) { return entry.target = battle.units, true; };
        CHECK_EQ(battle.restore(bytes), CCSCHED_DAMAGED);
    });
}

TEST(each_allocation_of_a_restore_may_fail) {
    Battle saved;
    const Bytes bytes = saved.save();
    const std::string future = saved.play(20, 20);
    long budget = 0;
    for (ccsched_status status = -1; status != CCSCHED_OK; ++budget) {
        Army army;
        army.add("old", every(0));
        const std::string roster = army.roster();
        army.heap.budget = budget;
        status = army.restore(bytes);
        army.heap.budget = -1;
        if (status != CCSCHED_OK) {
            CHECK_EQ(status, CCSCHED_OUT_OF_MEMORY);
            CHECK_EQ(army.roster(), roster);
            CHECK_EQ(army.tick(), "old");
            CHECK_OK(army.restore(bytes));
        }
        CHECK_EQ(army.play(20, 20), future);
    }
    CHECK(budget > 1);
}

TEST(saving_and_restoring_are_refused_during_a_tick) {
    for (const Kind kind : all_kinds) {
        Army army;
        const Bytes bytes = army.save();
        army.add(kind, army.node(), "x").on_call = [&] {
            size_t length = 0;
            CHECK_EQ(ccsched_save(army, Army::to_ids, &army, nullptr, 0, &length), CCSCHED_NESTED);
            CHECK_EQ(army.restore(bytes), CCSCHED_NESTED);
        };
        CHECK_EQ(army.tick(), "x");
    }
}

TEST(all_but_owners_have_a_callback_and_need_it_again) {
    check_nothing_changes([](Battle &battle, const Bytes &bytes) {
        for (const uint32_t kind : {CCSCHED_KIND_UPDATE, CCSCHED_KIND_SCRIPT}) {
            battle.tamper = [&](ccsched_binding &entry) {
                CHECK_EQ(entry.callback == nullptr, entry.kind == CCSCHED_KIND_OWNER);
                if (entry.kind == kind) entry.callback = nullptr;
                return true;
            };
            CHECK_EQ(battle.restore(bytes), CCSCHED_UNKNOWN_ID);
        }
        battle.tamper = [](ccsched_binding &entry) {
            return (entry.callback == nullptr) == (entry.kind == CCSCHED_KIND_OWNER);
        };
        CHECK(battle.save().size() == bytes.size());
    });
}

TEST(a_context_that_the_hook_gives_to_an_owner_is_destroyed_by_the_restore) {
    static std::vector<void *> destroyed;
    for (void *context : {address(8), address(0)}) {
        Army army;
        ccsched_handle owner = {};
        CHECK_OK(ccsched_create_owner(army, &army.units[0], &owner));
        const Bytes bytes = army.save();
        army.tamper = [&](ccsched_binding &entry) {
            entry.context = context;
            entry.destroy = [](void *given) { destroyed.push_back(given); };
            return true;
        };
        destroyed.clear();
        CHECK_OK(army.restore(bytes));
        CHECK(destroyed == std::vector<void *>{context});
        CHECK(army.lives(owner));
    }
}

TEST(a_third_restore_needs_no_memory_even_for_names_and_long_keys) {
    const Bytes bytes = Battle().save();
    Army army;
    for (int restores = 0; restores < 4; ++restores) {
        if (restores == 2) army.heap.budget = 0;
        CHECK_OK(army.restore(bytes));
    }
}

TEST(what_is_reserved_is_still_there_after_a_restore) {
    std::vector<Node> targets(1000);
    Army army;
    CHECK_OK(ccsched_reserve(army, targets.size(), targets.size()));
    CHECK_OK(army.restore(army.save()));
    army.heap.budget = 0;
    for (int round = 0; round < 2; ++round) {
        for (Node &target : targets) {
            CHECK_OK(ccsched_schedule_update(army, &target, do_nothing, 0));
            CHECK_OK(ccsched_schedule_timer(army, &target, do_nothing, 1, 0, 0));
        }
        CHECK_OK(ccsched_clear_from(army, INT32_MIN));
    }
}

TEST(the_memory_of_clocks_that_later_restores_do_not_need_comes_back) {
    Army army;
    const Bytes bytes = army.save();
    for (int i = 0; i < 1000; ++i) army.new_clock();
    const size_t peak = army.heap.bytes;
    CHECK_OK(army.restore(bytes));
    CHECK_OK(army.restore(bytes));
    CHECK(army.heap.bytes < peak / 2);
}

TEST(a_big_scene_that_a_restore_has_replaced_keeps_its_memory_only_while_it_comes_back) {
    const Bytes big = save_of_owners(5000), small = save_of_owners(1);
    Army army;
    for (int round = 0; round < 4; ++round) {
        if (round == 2) army.heap.budget = 0;
        CHECK_OK(army.restore(big));
        army.ticks(3, 1);
        CHECK_OK(army.restore(small));
        army.tick();
    }
    army.heap.budget = -1;
    const size_t peak = army.heap.bytes;
    army.ticks(100, 1);
    CHECK(army.heap.bytes < peak / 4);
}

TEST(each_allocation_may_fail_when_a_target_with_many_timers_is_restored) {
    Army saved;
    for (const char *key : {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j"}) {
        auto timer = keyed(&saved.units[0], key, every(1));
        timer.callback = do_nothing;
        CHECK_OK(ccsched_schedule_timer_ex(saved, &timer, nullptr));
    }
    saved.tamper = [](ccsched_binding &entry) { return entry.callback_id = 1, true; };
    const Bytes bytes = saved.save();
    long budget = 0;
    for (ccsched_status status = -1; status != CCSCHED_OK; ++budget) {
        Army army;
        army.heap.budget = budget;
        status = army.restore(bytes);
        CHECK_EQ(status, army.heap.failures > 0 ? CCSCHED_OUT_OF_MEMORY : CCSCHED_OK);
        CHECK_EQ(army.entries().size(), status == CCSCHED_OK ? 10 : 0);
    }
}
