// What handles and clock ids name, across schedulers, saves and rollbacks.
#include "army.hpp"

#include <algorithm>

namespace {

void repeatable(ccsched_options &options) { options.flags |= CCSCHED_OPTION_REPEATABLE_IDS; }

// One of each thing that has an id.
struct Menu {
    explicit Menu(Army &army) : clock(army.new_clock()) {
        auto update = on_clock(clock, at_priority(0));
        auto timer = on_clock(clock, every(1));
        update.callback = timer.callback = do_nothing;
        CHECK_OK(ccsched_schedule_update_ex(army, &update, &handles[0]));
        CHECK_OK(ccsched_schedule_timer_ex(army, &timer, &handles[1]));
        CHECK_OK(ccsched_create_owner(army, nullptr, &handles[2]));
    }

    void check_lives(Army &army) const {
        for (const ccsched_handle &handle : handles) CHECK(army.lives(handle));
        CHECK_EQ(army.entry(handles[1]).clock, clock);
    }

    void check_is_stale(Army &army) const {
        for (const ccsched_handle &handle : handles) {
            CHECK_EQ(ccsched_cancel(army, handle), CCSCHED_NOT_FOUND);
        }
        CHECK_EQ(ccsched_destroy_clock(army, clock), CCSCHED_NOT_FOUND);
        army.post("reply", handles[2]);
        CHECK(!contains(army.tick(0), "reply"));
    }

    bool has_the_ids_of(const Menu &other) const {
        return clock == other.clock && std::equal(handles, handles + 3, other.handles, same);
    }

    ccsched_clock clock;
    ccsched_handle handles[3] = {};
};

// It saves and restores the entries of menus, whose callbacks do nothing.
struct Launch : Army {
    explicit Launch(const Tweak &tweak = nullptr) : Army(tweak) {
        tamper = [](ccsched_binding &entry) {
            entry.callback_id = 0; // The army has no id for this callback.
            entry.callback = do_nothing;
            return true;
        };
    }
};

} // namespace

TEST_PROFILES(the_handles_of_one_scheduler_are_stale_in_another) {
    for (const Kind kind : all_kinds) {
        Rig first(profile), second(profile);
        const ccsched_handle handle = first.add(kind, first.node(), "x").handle;
        const ccsched_handle own = second.add(kind, second.node(), "y").handle;
        CHECK(!second.lives(handle));
        CHECK_EQ(ccsched_cancel(second, handle), CCSCHED_NOT_FOUND);
        CHECK(second.lives(own));
    }
}

TEST(ids_from_before_a_load_name_nothing_in_the_loaded_game) {
    Launch yesterday, today;
    const Menu saved(yesterday), title(today);
    CHECK_OK(today.restore(yesterday.save()));
    title.check_is_stale(today);
    saved.check_lives(today);
}

TEST(two_games_that_went_on_from_one_save_share_only_its_ids) {
    Launch first, second, third;
    const Menu shared(first);
    CHECK_OK(second.restore(first.save()));
    const Menu of_first(first), of_second(second);
    CHECK_OK(third.restore(second.save()));
    const Menu of_third(third);
    CHECK_OK(first.restore(third.save()));
    for (const Menu &menu : {shared, of_second, of_third}) menu.check_lives(first);
    of_first.check_is_stale(first);
}

TEST(a_restored_update_that_is_replaced_gets_a_handle_of_its_new_scheduler) {
    Launch first, second;
    CHECK_OK(ccsched_schedule_update(first, &first.units[0], do_nothing, 0));
    CHECK_OK(second.restore(first.save()));
    const ccsched_handle of_first = first.update(&first.units[0], "a").handle;
    const ccsched_handle of_second = second.update(&second.units[0], "b").handle;
    CHECK(second.lives(of_second) && !second.lives(of_first));
}

TEST(with_repeatable_ids_a_rollback_leaves_no_trace) {
    Launch steady(repeatable), rolled_back(repeatable);
    steady.tamper = rolled_back.tamper = nullptr;
    steady.deploy();
    rolled_back.deploy();
    for (int frame = 0; frame < 60; ++frame) {
        const Bytes bytes = rolled_back.save();
        CHECK(bytes == steady.save());
        for (int i = 0; i < frame * 20; ++i) rolled_back.new_clock();
        rolled_back.play(frame + 3, frame % 7);
        CHECK_OK(rolled_back.restore(bytes));
        CHECK_EQ(rolled_back.new_clock(), steady.new_clock());
        CHECK_EQ(rolled_back.play(frame, 1), steady.play(frame, 1));
        CHECK_EQ(rolled_back.roster(), steady.roster());
    }
}

TEST(repeatable_ids_do_not_depend_on_the_memory_that_a_scheduler_has_had) {
    Launch busy(repeatable), fresh(repeatable);
    CHECK_OK(ccsched_reserve(busy, 100, 100));
    std::vector<Menu> wave;
    wave.reserve(2000);
    while (wave.size() < 2000) wave.emplace_back(busy);
    for (size_t i = 0; i < wave.size(); ++i) {
        if (i % 500 == 499) continue;
        CHECK_OK(ccsched_destroy_clock(busy, wave[i].clock));
        CHECK_OK(ccsched_cancel(busy, wave[i].handles[2]));
    }
    CHECK_OK(fresh.restore(busy.save()));
    for (int frame = 0; frame < 200; ++frame) {
        CHECK(Menu(busy).has_the_ids_of(Menu(fresh)));
        CHECK_EQ(busy.tick(), fresh.tick());
    }
    CHECK(busy.save() == fresh.save());
}
