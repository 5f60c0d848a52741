// What may be a callback, and how timers are told apart.
#include "support.hpp"

namespace {

float total = 0;
void add_to_total(float dt) { total += dt; }

struct Walker {
    std::string *calls = nullptr;
    virtual ~Walker() = default;
    virtual void walk(float dt) { *calls += "walk" + std::to_string(static_cast<int>(dt)) + " "; }
};

struct Talker {
    std::string *words = nullptr;
    virtual ~Talker() = default;
    virtual void talk(float /*dt*/) { *words += "talk "; }
};

struct Shared {
    int greetings = 0;
    void greet() { ++greetings; }
};

struct Hero : Walker, Talker, virtual Shared {
    std::string log;
    Hero() { calls = words = &log; }
    void talk(float /*dt*/) override { log += "shout "; }
    void jump() { log += "jump "; }
    bool look(float /*dt*/) const { return !(*calls += "look ").empty(); }
};

} // namespace

TEST(lambdas_and_functions_take_dt_or_nothing) {
    const Scheduler scheduler;
    int calls = 0;
    total = 0;
    const std::function<void(float)> wrapped = add_to_total;
    scheduler.schedule_update(nullptr, [&] { ++calls; });
    scheduler.schedule_update(nullptr, [](float dt) { total += dt; });
    scheduler.schedule_update(nullptr, add_to_total);
    scheduler.schedule_timer(nullptr, add_to_total, Seconds(0));
    scheduler.schedule_timer(nullptr, &add_to_total, Seconds(0));
    scheduler.schedule_update(nullptr, wrapped);
    CHECK_OK(scheduler.tick(std::chrono::milliseconds(250)));
    CHECK_EQ(calls, 1);
    CHECK_EQ(total, 1.25F);
    CHECK(wrapped != nullptr);
}

TEST(a_mutable_lambda_keeps_its_state) {
    const Scheduler scheduler;
    int last = 0;
    int count = 0;
    scheduler.schedule_update(nullptr, [&last, count]() mutable { last = ++count; });
    run(scheduler, 2);
    CHECK_EQ(last, 3);
}

TEST(a_move_only_callback_dies_once_on_every_path) {
    for (uint32_t profile : all_profiles) {
        Tally tally;
        {
            const Scheduler scheduler = with_profile(profile);
            scheduler.schedule_timer(nullptr, tally.callback(), Seconds(1), 1);
            scheduler.schedule_timer(nullptr, tally.callback(), Seconds(9));
            scheduler.post(tally.callback());
            CHECK_OK(scheduler.schedule_update(nullptr, tally.callback()).cancel());
            CHECK_EQ(tally.deaths, 1);
            run(scheduler, 3);
            CHECK(tally.calls == 3 && tally.deaths == 3);
            scheduler.post(tally.callback());
        }
        CHECK(tally.calls == 3 && tally.deaths == 5);
    }
}

TEST(a_refused_callback_dies_once) {
    Tally tally;
    const Scheduler scheduler = with_profile(CCSCHED_PROFILE_COCOS3);
    const Handle refused = scheduler.schedule_timer(nullptr, tally.callback(), Ticks(1));
    CHECK_EQ(refused.status(), CCSCHED_UNSUPPORTED);
    CHECK_EQ(refused.cancel(), CCSCHED_NOT_FOUND);
    CHECK_EQ(SchedulerRef().post(tally.callback()).status(), CCSCHED_INVALID_ARGUMENT);
    CHECK_EQ(SchedulerRef().schedule_update(nullptr, tally.callback()).status(),
             CCSCHED_INVALID_ARGUMENT);
    run(scheduler, 2);
    CHECK(tally.calls == 0 && tally.deaths == 3);
}

TEST(an_empty_callback_is_refused) {
    const Scheduler scheduler;
    Hero hero;
    Hero *nobody = nullptr;
    void (*no_function)() = nullptr;
    void (Hero::*no_member)() = nullptr;
    for (const Handle &handle : {
             scheduler.schedule_update(&hero, no_function),
             scheduler.schedule_update(&hero, std::function<void(float)>()),
             scheduler.schedule_timer(&hero, no_member, Seconds(1)),
             scheduler.schedule_timer(nobody, &Hero::greet, Seconds(1)),
             scheduler.post(no_function),
         }) {
        CHECK_EQ(handle.status(), CCSCHED_INVALID_ARGUMENT);
    }
    run(scheduler, 2);
}

// `walk` and `Talker::talk` have the same slot in two vtables, and so the same bytes.
TEST(member_functions_of_every_shape_are_told_apart) {
    for (uint32_t profile : all_profiles) {
        const Scheduler scheduler = with_profile(profile);
        Hero hero;
        const Hero *const_hero = &hero;
        scheduler.schedule_timer(&hero, &Walker::walk, Seconds(1));
        scheduler.schedule_timer(&hero, &Talker::talk, Seconds(1));
        scheduler.schedule_timer(&hero, &Hero::jump, Seconds(1));
        scheduler.schedule_timer(const_hero, &Hero::look, Seconds(1));
        scheduler.schedule_timer(&hero, &Hero::greet, Seconds(1));
        run(scheduler, 1);
        CHECK_EQ(hero.log, "walk1 shout jump look ");
        CHECK_EQ(hero.greetings, 1);

        hero.log.clear();
        CHECK_OK(scheduler.unschedule_timer(&hero, &Talker::talk));
        CHECK_OK(scheduler.unschedule_timer(&hero, &Hero::look));
        CHECK_EQ(scheduler.find_timer(&hero, &Talker::talk).status(), CCSCHED_NOT_FOUND);
        CHECK_OK(scheduler.find_timer(&hero, &Hero::greet).cancel());
        run(scheduler, 1);
        CHECK_EQ(hero.log, "walk1 jump ");
        CHECK_EQ(hero.greetings, 1);
    }
}

TEST(scheduling_a_member_or_a_key_again_replaces_it_but_a_lambda_adds) {
    const Scheduler scheduler;
    Hero hero;
    const auto note = [&] { hero.log += "lambda "; };
    for (int twice = 0; twice < 2; ++twice) {
        scheduler.schedule_timer(&hero, &Hero::jump, Seconds(1));
        scheduler.schedule_timer(&hero, &Hero::walk, Seconds(1), 0, {}, TimerOptions().key("k"));
        scheduler.schedule_timer(&hero, note, Seconds(1));
    }
    CHECK_EQ(scheduler.find_timer(&hero, &Hero::walk).status(), CCSCHED_NOT_FOUND);
    run(scheduler, 1);
    CHECK_EQ(hero.log, "lambda jump walk1 lambda ");
}

TEST(a_key_may_have_any_bytes_or_none) {
    Tally tally;
    const Scheduler scheduler;
    const auto add = [&](const std::string &key) {
        return scheduler.schedule_timer(&tally, tally.callback(), Seconds(1), 0, {},
                                        TimerOptions().key(key));
    };
    const std::string with_nul("a\0b", 3);
    const Handle empty = add(""), plain = add("a"), binary = add(with_nul);
    CHECK(empty != plain && plain != binary);
    CHECK(scheduler.find_timer(&tally, "") == empty);
    CHECK(scheduler.find_timer(&tally, with_nul) == binary);
    CHECK_OK(scheduler.unschedule_timer(&tally, "a"));
    run(scheduler, 1);
    CHECK_EQ(tally.calls, 2);
}

// The shape of a member pointer under multiple inheritance with 64-bit MSVC.
TEST(padding_in_a_member_pointer_is_zeroed) {
    struct Padded {
        alignas(8) uint64_t function;
        int32_t adjustment;
        bool operator==(const Padded &other) const {
            return function == other.function && adjustment == other.adjustment;
        }
    };
    unsigned char bytes[2][sizeof(Padded)];
    for (int i = 0; i < 2; ++i) {
        Padded member;
        memset(&member, 0x55 + i, sizeof member);
        member.function = 0x0101010101010101;
        member.adjustment = 0x02020202;
        ccsched::detail::copy_without_padding(bytes[i], member);
        CHECK(memcmp(bytes[i], "\1\1\1\1\1\1\1\1\2\2\2\2\0\0\0\0", 16) == 0);
    }
}
