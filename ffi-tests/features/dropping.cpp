// Saves that a later version of the game loads: entries that it drops, and those that it refuses.
#include "army.hpp"

namespace {

using Choice = std::function<bool(const ccsched_binding &)>;

// Has the hooks drop the entries that are chosen, and notes their handles.
void drop(Army &army, const Choice &is_chosen, std::vector<ccsched_handle> &dropped) {
    army.tamper = [is_chosen, &dropped](ccsched_binding &entry) {
        CHECK(!entry.drop);
        entry.drop = is_chosen(entry);
        if (entry.drop) dropped.push_back(entry.handle);
        return true;
    };
}

// The army is as its twin is once those entries have been cancelled, names and contexts included.
void check_lacks(Army &army, Army &twin, const std::vector<ccsched_handle> &dropped) {
    CHECK(!dropped.empty());
    for (const ccsched_handle &handle : dropped) CHECK_OK(ccsched_cancel(twin, handle));
    army.tamper = twin.tamper = nullptr;
    CHECK_EQ(army.orders, twin.orders);
    CHECK(army.save() == twin.save());
    CHECK_EQ(army.play(20, 20), twin.play(20, 20));
}

// Each entry alone, and then all of them.
void for_each_choice(const std::function<void(Army &, const Choice &)> &test) {
    for (size_t chosen = 0, count = 1; chosen <= count; ++chosen) {
        Army army;
        army.deploy();
        army.play(0, 20);
        const std::vector<ccsched_entry_info> entries = army.entries();
        count = entries.size();
        test(army, [&](const ccsched_binding &entry) {
            return chosen == count || same(entry.handle, entries[chosen].handle);
        });
    }
}

} // namespace

TEST(an_entry_that_a_restore_drops_is_as_if_it_had_been_cancelled) {
    for_each_choice([](Army &saved, const Choice &is_chosen) {
        Army army;
        std::vector<ccsched_handle> dropped;
        drop(army, is_chosen, dropped);
        CHECK_OK(army.restore(saved.save()));
        check_lacks(army, saved, dropped);
    });
}

TEST(an_entry_that_a_save_drops_goes_on_running_but_is_not_saved) {
    for_each_choice([](Army &saved, const Choice &is_chosen) {
        Army army;
        std::vector<ccsched_handle> dropped;
        drop(saved, is_chosen, dropped);
        const Bytes bytes = saved.save();
        CHECK_OK(army.restore(bytes));

        Bytes exact(bytes.size());
        size_t length = 0;
        dropped.clear();
        CHECK_OK(ccsched_save(saved, Army::to_ids, &saved, exact.data(), exact.size(), &length));
        CHECK(exact == bytes);
        check_lacks(army, saved, dropped);
    });
}

TEST(an_entry_that_is_dropped_needs_no_pointers_but_the_hook_must_return_true) {
    Army saved, army;
    saved.deploy();
    const Bytes bytes = saved.save();
    const ccsched_bind_fn drop_all = [](void *is_known, ccsched_binding *entry) {
        entry->drop = true;
        return is_known != nullptr;
    };
    army.add("old", every(0));
    CHECK_EQ(ccsched_restore(army, drop_all, nullptr, bytes.data(), bytes.size()),
             CCSCHED_UNKNOWN_ID);
    CHECK_EQ(army.tick(), "old");
    CHECK_OK(ccsched_restore(army, drop_all, &army, bytes.data(), bytes.size()));
    CHECK(army.entries().empty());
}

TEST(a_refusal_names_the_entry_and_its_ids) {
    Army army;
    auto timer = named(nullptr, "Guard\n", keyed(&army.units[0], "patrol", every(1)));
    timer.callback = do_nothing;
    CHECK_OK(ccsched_schedule_timer_ex(army, &timer, nullptr));
    timer = named("night watch", nullptr, keyed(&army.units[1], "patrol", timer));
    CHECK_OK(ccsched_schedule_timer_ex(army, &timer, nullptr));
    army.tamper = [](ccsched_binding &entry) { return entry.callback_id = 1, true; };
    const Bytes bytes = army.save();

    army.tamper = [](ccsched_binding &entry) { return entry.target_id = 99, false; };
    CHECK_EQ(army.restore(bytes), CCSCHED_UNKNOWN_ID);
    CHECK_EQ(army.errors().back(),
             "ccsched_restore: timer \"patrol\" of Guard\\x0A (target_id 1, callback_id 1, "
             "context_id 0): the hook does not know the entry");

    army.tamper = [](ccsched_binding &entry) { return entry.callback = nullptr, true; };
    CHECK_EQ(army.restore(bytes), CCSCHED_UNKNOWN_ID);
    CHECK(contains(army.errors().back(), "context_id 0): the hook has given it no callback"));

    army.tamper = [&](ccsched_binding &entry) { return entry.target = army.units, true; };
    CHECK_EQ(army.restore(bytes), CCSCHED_DAMAGED);
    CHECK(contains(army.errors().back(), "timer \"night watch\" (target_id 2, callback_id 1, "));

    Bytes room(bytes.size());
    size_t length = 0;
    army.tamper = [](ccsched_binding &) { return false; };
    CHECK_EQ(ccsched_save(army, Army::to_ids, &army, room.data(), room.size(), &length),
             CCSCHED_UNKNOWN_ID);
    CHECK(
        contains(army.errors().back(), "ccsched_save: timer \"patrol\" of Guard\\x0A (target 0x"));
    CHECK_EQ(army.errors().size(), 4);
}
