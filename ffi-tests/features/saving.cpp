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
    CHECK_EQ(battle.play(20, 5), twin.play(20, 5));
    refusals(battle, bytes);
    battle.tamper = nullptr;
    CHECK_EQ(battle.roster(), twin.roster());
    CHECK_EQ(battle.play(25, 40), twin.play(25, 40));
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
            CHECK_EQ(battle.restore(bytes), CCSCHED_UNKNOWN_ID);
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
