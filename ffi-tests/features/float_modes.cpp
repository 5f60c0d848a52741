// Any value as any time, in any floating-point mode: no exception is raised, and every tick ends.
#include "float_mode.hpp"
#include "rig.hpp"

#include <cfloat>

namespace {

// Each with its name, since printing a value could itself raise an exception.
struct Value {
    const char *name;
    double value;
    bool is_nan() const { return strcmp(name, "not_a_number") == 0; }
};

// clang-format off
#define VALUE(value) {#value, value}
#define USE(call) {#call, [](Game &g, double v) { return call; }}
// clang-format on

const Value extremes[] = {VALUE(0.0),      VALUE(-0.0),      VALUE(4.9e-324),    VALUE(1e-300),
                          VALUE(1e-40),    VALUE(-1e-40),    VALUE(1e-9),        VALUE(0.1F),
                          VALUE(-3.0),     VALUE(6e9),       VALUE(1e19),        VALUE(FLT_MAX),
                          VALUE(-FLT_MAX), VALUE(1e39),      VALUE(DBL_MAX),     VALUE(-DBL_MAX),
                          VALUE(infinity), VALUE(-infinity), VALUE(not_a_number)};

const uint32_t engine_profiles[] = {CCSCHED_PROFILE_COCOS2,    CCSCHED_PROFILE_COCOS3_0,
                                    CCSCHED_PROFILE_COCOS3_2,  CCSCHED_PROFILE_COCOS3_8,
                                    CCSCHED_PROFILE_COCOS3_15, CCSCHED_PROFILE_COCOS3,
                                    CCSCHED_PROFILE_AXMOL};

void in_each_mode(const Action &test) {
    for (const char *name :
         {"nearest", "flush", "flush-results", "upward", "downward", "toward-zero"}) {
        const Note note(name);
        const FloatMode mode(name);
        if (mode.is_set) test();
    }
}

void on_each_vector_path(const std::function<void(uint32_t path)> &test) {
    for (uint32_t path = CCSCHED_VECTOR_PLAIN; path <= CCSCHED_VECTOR_AVX512; ++path) {
        auto options = sized<ccsched_options>();
        options.vector = path;
        ccsched_t *probe = nullptr;
        // check-vector-paths names those that this processor lacks.
        if (ccsched_create(&options, &probe) == CCSCHED_UNSUPPORTED) continue;
        CHECK_OK(ccsched_destroy(probe));
        const Note note("vector path " + std::to_string(path));
        test(path);
    }
}

// A scene whose callbacks do no arithmetic on floats, so that any exception is the library's.
struct Game : Rig {
    explicit Game(uint32_t rules, uint32_t path = CCSCHED_VECTOR_AUTO)
        : Rig(rules, [=](ccsched_options &options) { no_holds(options), options.vector = path; }) {
        CHECK_OK(ccsched_set_diagnostics(s, CCSCHED_DIAGNOSE_TRAPS));
        CHECK_OK(add_timer(every(0.5), &timer));
        CHECK_OK(ccsched_schedule_update(s, this, do_nothing, 0));
    }

    ccsched_status add_timer(ccsched_timer_desc desc, ccsched_handle *handle = nullptr) {
        desc.clock = child;
        desc.callback = count_call;
        desc.context = &calls;
        return ccsched_schedule_timer_ex(s, &desc, handle);
    }

    ccsched_status add_script(double interval) {
        auto desc = sized<ccsched_script_desc>();
        desc.callback = do_nothing;
        desc.interval = interval;
        return ccsched_schedule_script(s, &desc, nullptr, nullptr);
    }

    // Makes every call that works out a time.
    void ask_and_tick(double dt) {
        for (int i = 0; i < 3; ++i) {
            ccsched_tick(s, dt);
            deadline();
            clock(child);
            entries();
            if (i == 0) ccsched_pause_entry(s, timer);
            if (i == 1) ccsched_resume_entry(s, timer);
        }
    }

    long calls = 0;
    ccsched_handle timer = {};
    // Where timers go; in the native tests, a child of the default clock.
    ccsched_clock child = CCSCHED_DEFAULT_CLOCK;
};

ccsched_timer_desc bursting(ccsched_timer_desc desc) {
    desc.missed = CCSCHED_MISSED_BURST;
    return desc;
}

// Every argument of the interface that is a time or a scale.
const struct Use {
    const char *name;
    ccsched_status (*call)(Game &g, double v);
} uses[] = {
    USE(g.add_timer(every(v, 3))),
    USE(g.add_timer(every(1, 3, v))),
    USE(g.add_timer(every(v, 3, v, CCSCHED_FLAG_COUNT_TICKS))),
    USE(g.add_timer(every(v, 3, v, CCSCHED_FLAG_FIXED_STEP))),
    USE(g.add_timer(bursting(every(v)))),
    USE(g.add_script(v)),
    USE(ccsched_set_interval(g, g.timer, v)),
    USE(ccsched_set_remaining(g, g.timer, v)),
    USE(ccsched_set_max_dt(g, v)),
    USE(ccsched_set_time_scale(g, CCSCHED_DEFAULT_CLOCK, v)),
    USE(ccsched_set_time_scale(g, g.child, v)),
    USE((ccsched_set_time_scale(g, CCSCHED_DEFAULT_CLOCK, v),
         ccsched_set_time_scale(g, g.child, v))),
    USE(ccsched_set_fixed_step(g, g.child, v, 4)),
    USE(ccsched_set_step_tolerance(g, g.child, v)),
};

bool bind_anything(void *game, ccsched_binding *entry) {
    entry->target = game;
    entry->callback = do_nothing;
    return true;
}

void play_native(const Use &use, double value, bool has_updates) {
    Game game(native);
    CHECK_OK(ccsched_cancel(game, game.timer));
    CHECK_OK(ccsched_create_child_clock(game, CCSCHED_DEFAULT_CLOCK, &game.child));
    CHECK_OK(game.add_timer(every(0.5), &game.timer));
    // Without updates, the next deadline has to be worked out.
    CHECK_OK(ccsched_unschedule_update(game, &game));
    for (const uint32_t flags : {0, CCSCHED_FLAG_FIXED_STEP}) {
        if (has_updates) game.add("u", on_clock(game.child, at_priority(0, flags)));
    }
    use.call(game, value);
    game.ask_and_tick(0.25);
    for (const Value &dt : extremes) {
        ccsched_tick(game, dt.value);
        game.deadline();
        const Note note(std::string("dt ") + dt.name);
        CHECK_EQ(take_float_exceptions(), "");
    }
    char bytes[2000];
    size_t length = 0;
    CHECK_OK(ccsched_save(game, bind_anything, &game, bytes, sizeof bytes, &length));
    CHECK_OK(ccsched_restore(game, bind_anything, &game, bytes, length));
    game.ask_and_tick(0.25);
    CHECK_EQ(take_float_exceptions(), "");
}

// The calls of one timer in `ticks` ticks after its first.
long calls_of(uint32_t profile, double interval, uint32_t repeat, double dt, int ticks) {
    Scene scene(profile);
    long calls = 0;
    const ccsched_callback count = [](void *counter, float) {
        CHECK(++*static_cast<long *>(counter) <= 4L * CCSCHED_MAX_CALLS_PER_TICK);
    };
    CHECK_OK(ccsched_schedule_timer(scene, &calls, count, interval, repeat, 0));
    for (int i = 0; i <= ticks; ++i) ccsched_tick(scene, dt);
    return calls;
}

} // namespace

TEST(the_native_profile_raises_no_exception_whatever_it_is_given) {
    in_each_mode([] {
        for (const Use &use : uses) {
            for (const Value &value : extremes) {
                const Note note(use.name + std::string(" with ") + value.name);
                take_float_exceptions();
                for (const bool has_updates : {false, true})
                    play_native(use, value.value, has_updates);
            }
        }
    });
}

// The engine only adds an ordinary dt to a timer, and compares; that raises nothing but for a NaN.
TEST(a_crowd_of_cocos_timers_raises_no_exception_on_any_vector_path) {
    const auto play = [](uint32_t profile, uint32_t path) {
        const Note note("profile " + std::to_string(profile));
        take_float_exceptions();
        Game game(profile, path);
        game.ask_and_tick(0.25);
        for (const Value &value : extremes) {
            if (value.is_nan()) continue;
            ccsched_handle handle = {};
            CHECK_OK(game.add_timer(every(value.value, 10)));
            CHECK_OK(game.add_timer(every(0.5, 10, value.value)));
            CHECK_OK(game.add_timer(every(value.value, 10, 0, CCSCHED_FLAG_PAUSED)));
            CHECK_OK(game.add_timer(every(1, 10), &handle));
            CHECK_OK(ccsched_set_interval(game, handle, value.value));
            game.ask_and_tick(0.25);
            const Note last(value.name);
            CHECK_EQ(take_float_exceptions(), "");
        }
        CHECK_OK(ccsched_set_cures(game, CCSCHED_CURE_KEEP_REMAINDER));
        game.ask_and_tick(0.25);
        CHECK_EQ(take_float_exceptions(), "");
        CHECK(game.calls > 100);
    };
    in_each_mode([&] {
        on_each_vector_path([&](uint32_t path) {
            for (const uint32_t profile : engine_profiles) play(profile, path);
        });
    });
}

TEST(a_cocos_profile_raises_no_exception_in_taking_or_refusing_a_value) {
    int refusals = 0;
    for (const Value &value : extremes) {
        for (const Use &use : uses) {
            const Note note(use.name + std::string(" with ") + value.name);
            Game game(cocos3);
            take_float_exceptions();
            const bool is_refused = use.call(game, value.value) != CCSCHED_OK;
            refusals += is_refused ? 1 : 0;
            if (is_refused || !value.is_nan()) CHECK_EQ(take_float_exceptions(), "");
        }
        const Note note(std::string("a tick of ") + value.name);
        Game game(cocos3);
        ccsched_tick(game, value.value);
        CHECK_EQ(take_float_exceptions(), "");
    }
    CHECK(refusals > 0);
}

TEST(no_timer_passes_its_repeat_count) {
    in_each_mode([] {
        for (const uint32_t profile : engine_profiles) {
            for (const Value &interval : extremes) {
                const Note note(std::to_string(profile) + ", interval " + interval.name);
                for (const double dt : {0.0, 1e-40, 0.25, 2e38})
                    CHECK(calls_of(profile, interval.value, 10, dt, 3) <= 11);
            }
        }
    });
}

TEST(no_endless_timer_passes_the_limit_on_calls_in_one_tick) {
    const double intervals_and_dts[][2] = {{1e-40, 0}, {1e-40, 1e-38}, {1e-30, 1}, {FLT_MAX, 2e38}};
    in_each_mode([&] {
        for (const auto &pair : intervals_and_dts) {
            CHECK(calls_of(cocos3, pair[0], CCSCHED_FOREVER, pair[1], 2) <=
                  2L * CCSCHED_MAX_CALLS_PER_TICK);
        }
    });
}
