// The short forms, the named flags, and saving C++ callbacks.
#include "support.hpp"

using ccsched::Binding;
using std::chrono::milliseconds;
using Bytes = std::vector<unsigned char>;

namespace {

struct Enemy {
    std::string log;
    void move(float /*dt*/) { log += 'm'; }
    void attack() { log += 'a'; }
    void heal() { log += 'h'; }
};

ccsched_entry_info entry(const Handle &handle) {
    ccsched_entry_info info{};
    CHECK_OK(handle.get_entry(&info));
    return info;
}

bool any_entry(Binding & /*entry*/) { return true; }

} // namespace

TEST_PROFILES(after_calls_once_and_every_goes_on) {
    Enemy enemy;
    Tally once, often;
    const Scheduler scheduler = with_profile(profile);
    scheduler.after(milliseconds(2000), once.callback());
    scheduler.every(Seconds(2), often.callback());
    scheduler.after(&enemy, Seconds(3), &Enemy::heal);
    scheduler.every(&enemy, Seconds(2), &Enemy::attack, TimerOptions().key("attack"));
    run(scheduler, 6);
    CHECK(once.calls == 1 && once.deaths == 1 && often.calls == 3);
    CHECK_EQ(enemy.log, "ahaa");
    CHECK(scheduler.find_timer(&enemy, "attack").active());
}

TEST(a_handle_knows_if_it_is_active_and_what_remains) {
    Tally tally;
    Handle timer;
    CHECK(!timer.active() && timer.remaining() == Seconds(0));
    {
        const Scheduler scheduler;
        const Handle once = scheduler.after(Seconds(3), tally.callback());
        timer = scheduler.every(Seconds(3), tally.callback());
        run(scheduler, 1);
        CHECK_OK(timer.pause());
        CHECK(timer.active() && timer.remaining() == Seconds(2));
        CHECK_OK(timer.set_remaining(timer.remaining() + milliseconds(500)));
        run(scheduler, 2);
        CHECK(timer.remaining() == milliseconds(2500));
        CHECK(!once.active() && once.remaining() == Seconds(0));
        CHECK_EQ(once.set_remaining(Seconds(1)), CCSCHED_NOT_FOUND);
    }
    CHECK(!timer.active());
}

TEST(what_remains_is_never_given_in_the_wrong_unit) {
    Tally tally;
    const Scheduler scheduler;
    const Handle frames = scheduler.every(Ticks(9), tally.callback());
    const Handle seconds = scheduler.after(Seconds(9), tally.callback());
    CHECK(frames.remaining_ticks().count == 9 && frames.remaining() == Seconds(0));
    CHECK_EQ(seconds.remaining_ticks().count, 0);
    CHECK_EQ(frames.set_remaining(Seconds(1)), CCSCHED_INVALID_ARGUMENT);
    CHECK_EQ(seconds.set_remaining(Ticks(1)), CCSCHED_INVALID_ARGUMENT);
    CHECK_OK(frames.set_remaining(Ticks(2)));
    run(scheduler, 1);
    CHECK_EQ(tally.calls, 1);
}

TEST(named_flags_add_up_and_flags_replaces_only_its_own) {
    const Scheduler scheduler;
    const auto flags_of = [&](const TimerOptions &options) {
        const auto info = entry(scheduler.every(
            Seconds(1), [] {}, options));
        return std::string(info.paused ? "p" : "") + (info.fixed_step ? "f" : "");
    };
    const uint32_t paused = CCSCHED_FLAG_PAUSED, fixed = CCSCHED_FLAG_FIXED_STEP;
    CHECK_EQ(flags_of(TimerOptions().paused().fixed_step()), "pf");
    CHECK_EQ(flags_of(TimerOptions().paused().flags(fixed)), "pf");
    CHECK_EQ(flags_of(TimerOptions().flags(fixed).paused()), "pf");
    CHECK_EQ(flags_of(TimerOptions().flags(paused).flags(fixed)), "f");
    CHECK_EQ(flags_of(TimerOptions().flags(paused | fixed).paused(false)), "f");
    CHECK_EQ(flags_of(TimerOptions().fixed_step().fixed_step(false)), "");
    const Handle step = scheduler.schedule_update(
        nullptr, [] {}, 0, UpdateOptions().fixed_step());
    CHECK_EQ(entry(step).kind, CCSCHED_KIND_FIXED_UPDATE);
}

TEST(a_timer_starts_from_the_next_tick_or_from_a_deadline) {
    const Scheduler scheduler;
    Handle chained;
    const Handle patient = scheduler.after(
        Seconds(4), [] {}, TimerOptions().start_next_tick());
    scheduler.after(milliseconds(250), [&] {
        chained = scheduler.after(
            Seconds(4), [] {}, TimerOptions().from_deadline());
    });
    CHECK_OK(scheduler.tick(Seconds(1)));
    CHECK_EQ(patient.remaining().count(), 4);
    CHECK_EQ(chained.remaining().count(), 3.25);
}

TEST(child_clocks_step_tolerance_and_cures) {
    const Scheduler scheduler;
    ccsched_clock parent = 0, child = 0;
    CHECK_OK(scheduler.create_clock(&parent));
    CHECK_OK(scheduler.create_child_clock(parent, &child));
    CHECK_OK(scheduler.set_clock_max_dt(parent, milliseconds(250)));
    CHECK_EQ(scheduler.set_clock_max_dt(child, milliseconds(250)), CCSCHED_INVALID_ARGUMENT);
    CHECK_OK(scheduler.set_step_tolerance(child, milliseconds(2)));
    ccsched_clock_info info{};
    CHECK_OK(scheduler.get_clock(child, &info));
    CHECK(info.has_parent && info.parent == parent && info.step_tolerance == 0.002);
    CHECK_EQ(scheduler.set_cures(CCSCHED_CURE_REARM), CCSCHED_UNSUPPORTED);
    CHECK_OK(with_profile(cocos2).set_cures(CCSCHED_CURE_REARM));
}

TEST(members_and_lambdas_are_saved_and_bound_again) {
    enum { Move = 1, Attack, Heal };
    Enemy old_enemy, enemy;
    Bytes bytes;
    const Scheduler old_scheduler, scheduler;
    old_scheduler.schedule_update(&old_enemy, &Enemy::move);
    const Handle attack = old_scheduler.every(&old_enemy, Seconds(2), &Enemy::attack);
    old_scheduler.every(&old_enemy, Seconds(3), &Enemy::heal);
    old_scheduler.after(
        &old_enemy, Seconds(4), [] {}, TimerOptions().key("flee"));
    run(old_scheduler, 1);
    const auto to_ids = [&](Binding &entry) {
        if (entry.kind == CCSCHED_KIND_UPDATE) entry.callback_id = Move;
        if (entry.is_timer(&old_enemy, &Enemy::attack)) entry.callback_id = Attack;
        if (entry.is_timer(&old_enemy, &Enemy::heal)) entry.callback_id = Heal;
        return entry.callback_id != 0 || entry.key() == "flee";
    };
    CHECK_OK(old_scheduler.save(to_ids, &bytes));

    const auto from_ids = [&](Binding &entry) {
        switch (entry.callback_id) {
        case Move: return entry.bind(&enemy, &Enemy::move);
        case Attack: return entry.bind(&enemy, &Enemy::attack);
        case Heal: return entry.bind(&enemy, &Enemy::heal);
        default: return entry.key() == "flee" && entry.bind(&enemy, [&] { enemy.log += 'f'; });
        }
    };
    CHECK_OK(scheduler.restore(from_ids, bytes));
    CHECK(scheduler.find_timer(&enemy, &Enemy::attack) == Handle(scheduler.get(), attack.get()));
    run(scheduler, 3);
    CHECK_EQ(enemy.log, "mmamhmaf");
}

TEST(a_hook_drops_the_entries_that_the_game_no_longer_has) {
    Tally old_game, kept, unused;
    Enemy enemy;
    Bytes bytes;
    const Scheduler scheduler;
    for (const char *key : {"harvest", "blink", "patrol", "curfew"}) {
        scheduler.every(&enemy, Seconds(1), old_game.callback(), TimerOptions().key(key));
    }
    const auto to_ids = [](Binding &entry) {
        entry.drop = entry.key() == "blink";
        return true;
    };
    CHECK_OK(scheduler.save(to_ids, &bytes));

    const auto from_ids = [&](Binding &entry) {
        if (entry.key() == "harvest") return entry.bind(&enemy, kept.callback());
        CHECK(entry.key() != "blink");
        entry.drop = true;
        return entry.key() == "patrol" || entry.bind(&enemy, unused.callback());
    };
    CHECK_OK(scheduler.restore(from_ids, bytes));
    run(scheduler, 2);
    CHECK(old_game.deaths == 4 && kept.calls == 2 && unused.calls == 0 && unused.deaths == 1);
}

TEST(a_refused_save_or_restore_loses_nothing_and_leaks_nothing) {
    Tally kept, refused;
    const Scheduler scheduler;
    const Handle timer = scheduler.every(Seconds(1), kept.callback());
    Bytes bytes(1000, 7);
    CHECK_EQ(scheduler.save([](Binding &) { return false; }, &bytes), CCSCHED_UNKNOWN_ID);
    CHECK(bytes == Bytes(1000, 7));
    CHECK_EQ(scheduler.save(any_entry, nullptr), CCSCHED_INVALID_ARGUMENT);
    CHECK_OK(scheduler.save(any_entry, &bytes));

    const auto bind_twice_and_refuse = [&](Binding &entry) {
        CHECK(entry.bind(nullptr, refused.callback()) && entry.bind(nullptr, refused.callback()));
        return entry.bind(nullptr, std::function<void()>());
    };
    CHECK_EQ(scheduler.restore(bind_twice_and_refuse, bytes), CCSCHED_UNKNOWN_ID);
    CHECK_EQ(scheduler.restore(any_entry, Bytes()), CCSCHED_DAMAGED);
    run(scheduler, 1);
    CHECK(timer.active() && kept.calls == 1 && refused.calls == 0 && refused.deaths == 2);
}
