// Bad input gets a status and a line in the log, and changes nothing.
#include "operations.hpp"

#include <cstddef>

namespace {

void check_refused(Stage &stage, ccsched_status expected, const char *text,
                   const std::function<ccsched_status()> &call) {
    const Note note(text);
    const std::string before = stage.state();
    const size_t probes = stage.probes.size();
    stage.log.clear();
    CHECK_EQ(call(), expected);
    CHECK_EQ(stage.log.size(), 1);
    CHECK(stage.logged(CCSCHED_LOG_ERROR, "ccsched_"));
    CHECK_EQ(stage.state(), before);
    for (size_t i = probes; i < stage.probes.size(); ++i) stage.check_refused(stage.probes[i]);
}

#define REFUSED(status, call) check_refused(s, status, #call, [&] { return call; })
#define INVALID(call) REFUSED(CCSCHED_INVALID_ARGUMENT, call)

// Submits a good descriptor, `d`, after `change`.
#define CHANGED(status, desc, change)       \
    check_refused(s, status, #change, [&] { \
        auto d = desc;                      \
        change;                             \
        return Rig::submit(s, d);           \
    })
#define UPDATE(status, change) CHANGED(status, Rig::update_desc(s.busy, s.probe("bad"), 3), change)
#define TIMER(status, change) CHANGED(status, Rig::timer_desc(s.busy, s.probe("timer")), change)
#define SCRIPT(status, change) CHANGED(status, Rig::script_desc(s.probe("bad")), change)
#define POST(status, change) CHANGED(status, Rig::post_desc(s.probe("bad")), change)

// Posts a value of a good `type` after `change`. Since that is refused, no hook of the type runs.
#define VALUE(status, change)                                               \
    check_refused(s, status, #change, [&] {                                 \
        auto room = grown(sized<ccsched_post_type>());                      \
        ccsched_post_type &type = room.known;                               \
        type = {sizeof type,  1,      [](void *, void *) { abort(); }, never_called, \
                never_called, nullptr};                                     \
        change;                                                             \
        return ccsched_post_value(s, &type, &s);                            \
    })

void never_called(void *) { abort(); }

const ccsched_status invalid = CCSCHED_INVALID_ARGUMENT;

// A struct as a later header might declare it.
template <class T> struct Longer {
    explicit Longer(T today) : known(today) { known.size = sizeof *this; }
    T known;
    uint64_t added = 0;
};

template <class T> T *longer(Longer<T> &&value) { return &value.known; }
template <class T> Longer<T> grown(T value) { return Longer<T>(value); }

void check_not_created(ccsched_status expected, const Rig::Tweak &change) {
    struct Host {
        int ends = 0;
        int lines = 0;
    } host;
    Longer<ccsched_options> room({});
    ccsched_options &options = room.known;
    options.size = sizeof options;
    options.user = &host;
    options.destroy = [](void *user) { ++static_cast<Host *>(user)->ends; };
    options.log = [](void *user, uint32_t, const char *) {
        CHECK_EQ(static_cast<Host *>(user)->ends, 0);
        ++static_cast<Host *>(user)->lines;
    };
    change(options);
    auto *made = static_cast<ccsched_t *>(address(1));
    CHECK_EQ(ccsched_create(&options, &made), expected);
    CHECK(!made && host.ends == 1 && host.lines == 1);
}

#define NOT_CREATED(status, change) \
    (Note(#change), check_not_created(status, [&](ccsched_options &o) { change; }))

} // namespace

TEST_PROFILES(every_function_refuses_a_null_scheduler) {
    Stage stage(profile);
    for_each_operation([&](const Operation &op) { CHECK_EQ(op.call(nullptr, stage), invalid); });
    CHECK_EQ(ccsched_tick(nullptr, 1), invalid);
    CHECK_EQ(ccsched_ref(nullptr), invalid);
    CHECK_EQ(ccsched_unref(nullptr), invalid);
    CHECK_EQ(ccsched_destroy(nullptr), invalid);
}

TEST(bad_options_make_no_scheduler) {
    const ccsched_target_fn hook = [](void *, void *) {};
    CHECK_EQ(ccsched_create(nullptr, nullptr), invalid);
    NOT_CREATED(CCSCHED_BAD_SIZE, o.size += 8);
    NOT_CREATED(invalid, o.profile = 1);
    NOT_CREATED(invalid, o.profile = UINT32_MAX);
    NOT_CREATED(invalid, o.vector = 99);
    NOT_CREATED(invalid, o.flags = 1U << 31);
    NOT_CREATED(CCSCHED_UNSUPPORTED, o.flags = CCSCHED_OPTION_QUEUE_REMOVALS);
    NOT_CREATED(invalid, o.reserved = 1);
    NOT_CREATED(invalid, (o.profile = cocos2, o.quirks = 1U << 31));
    NOT_CREATED(invalid, o.retain = hook);
    NOT_CREATED(invalid, o.release = hook);
    NOT_CREATED(
        invalid, o.allocate = [](void *, size_t) -> void * { return nullptr; });
    NOT_CREATED(
        invalid, o.deallocate = [](void *, void *, size_t) {});
    NOT_CREATED(CCSCHED_UNSUPPORTED, o.quirks = CCSCHED_QUIRK_PAUSED_IGNORES_UPDATE);
    NOT_CREATED(CCSCHED_UNSUPPORTED, (o.profile = cocos3, o.retain = o.release = hook));
#ifdef __aarch64__
    NOT_CREATED(CCSCHED_UNSUPPORTED, o.vector = CCSCHED_VECTOR_AVX2);
#else
    NOT_CREATED(CCSCHED_UNSUPPORTED, o.vector = CCSCHED_VECTOR_NEON);
#endif
    const ccsched_options no_size = {};
    ccsched_t *made = nullptr;
    CHECK_EQ(ccsched_create(&no_size, &made), CCSCHED_BAD_SIZE);
}

TEST_PROFILES(null_pointers_are_refused) {
    Stage s(profile);
    const ccsched_selector selector = key(s.its_timer->name), none = {};
    bool paused = false;
    size_t length = 0;
    const ccsched_bind_fn any_entry = [](void *, ccsched_binding *) { return true; };
    INVALID(ccsched_next_deadline(s, nullptr));
    INVALID(ccsched_schedule_update(s, nullptr, do_nothing, 0));
    INVALID(ccsched_schedule_update(s, s.busy, nullptr, 1));
    INVALID(ccsched_schedule_update_ex(s, nullptr, nullptr));
    INVALID(ccsched_find_update(s, nullptr, nullptr));
    INVALID(ccsched_unschedule_update(s, nullptr));
    INVALID(ccsched_unschedule_fixed_update(s, nullptr));
    INVALID(ccsched_schedule_timer(s, nullptr, do_nothing, 1, 1, 1));
    INVALID(ccsched_schedule_timer(s, s.busy, nullptr, 1, 1, 1));
    INVALID(ccsched_schedule_timer_ex(s, nullptr, nullptr));
    INVALID(ccsched_unschedule_timer(s, nullptr, do_nothing));
    INVALID(ccsched_unschedule_timer(s, s.busy, nullptr));
    INVALID(ccsched_unschedule_timer_ex(s, nullptr, &selector));
    INVALID(ccsched_unschedule_timer_ex(s, s.busy, nullptr));
    INVALID(ccsched_unschedule_timer_ex(s, s.busy, &none));
    INVALID(ccsched_find_timer_ex(s, nullptr, &selector, nullptr));
    INVALID(ccsched_find_timer_ex(s, s.busy, nullptr, nullptr));
    INVALID(ccsched_schedule_script(s, nullptr, nullptr, nullptr));
    INVALID(ccsched_pause_target(s, nullptr));
    INVALID(ccsched_resume_target(s, nullptr));
    INVALID(ccsched_is_target_paused(s, nullptr, &paused));
    INVALID(ccsched_is_target_paused(s, s.busy, nullptr));
    INVALID(ccsched_clear_target(s, nullptr));
    INVALID(ccsched_pause_from(s, 0, nullptr, 1, nullptr));
    INVALID(ccsched_get_entry(s, s.its_timer->handle, nullptr));
    INVALID(ccsched_get_current_call(s, nullptr));
    INVALID(ccsched_post(s, nullptr, nullptr));
    INVALID(ccsched_post_ex(s, nullptr, nullptr));
    INVALID(ccsched_create_owner(s, s.busy, nullptr));
    INVALID(ccsched_get_clock(s, CCSCHED_DEFAULT_CLOCK, nullptr));
    INVALID(ccsched_create_clock(s, nullptr));
    INVALID(ccsched_create_child_clock(s, CCSCHED_DEFAULT_CLOCK, nullptr));
    INVALID(ccsched_save(s, nullptr, nullptr, nullptr, 0, &length));
    INVALID(ccsched_save(s, any_entry, nullptr, nullptr, 1, &length));
    INVALID(ccsched_save(s, any_entry, nullptr, nullptr, 0, nullptr));
    INVALID(ccsched_restore(s, nullptr, nullptr, "", 1));
    INVALID(ccsched_restore(s, any_entry, nullptr, nullptr, 1));
    INVALID(ccsched_post_value(s, nullptr, &s));
    VALUE(invalid, type.move = nullptr);
    VALUE(invalid, type.function = nullptr);
    INVALID(ccsched_get_diagnostics(s, nullptr));
    INVALID(ccsched_visit_entries(s, nullptr, nullptr));
    INVALID(ccsched_print_entries(s, nullptr, nullptr));
    INVALID(ccsched_visit_timings(s, nullptr, nullptr));
    INVALID(ccsched_print_timings(s, nullptr, nullptr));
    INVALID(ccsched_print_pools(s, nullptr, nullptr));
    UPDATE(invalid, d.callback = nullptr);
    TIMER(invalid, d.callback = nullptr);
    TIMER(invalid, d.target = nullptr);
    TIMER(invalid, d.selector.bytes = nullptr);
    TIMER(invalid, d.selector.kind = CCSCHED_SELECTOR_FUNCTION);
    SCRIPT(invalid, d.callback = nullptr);
    POST(invalid, d.function = nullptr);
    CHECK_EQ(s.future(), Stage(profile).future());
}

TEST_PROFILES(unknown_constants_are_refused) {
    Stage s(profile);
    UPDATE(invalid, d.flags = 1U << 31);
    UPDATE(invalid, d.flags = CCSCHED_FLAG_COUNT_TICKS);
    TIMER(invalid, d.flags = 1U << 31);
    UPDATE(invalid, d.flags = CCSCHED_FLAG_FROM_DEADLINE);
    for (const uint32_t flag : {CCSCHED_FLAG_FIXED_STEP, CCSCHED_FLAG_FROM_DEADLINE}) {
        const ccsched_status status = profile == native ? invalid : CCSCHED_UNSUPPORTED;
        TIMER(status, d.flags = flag | CCSCHED_FLAG_COUNT_TICKS);
        TIMER(status, d.flags = flag | CCSCHED_FLAG_START_NEXT_TICK);
        SCRIPT(invalid, d.flags = flag);
    }
    TIMER(invalid, d.selector.kind = 4);
    TIMER(invalid, d.missed = 3);
    TIMER(invalid, d.max_burst = 2);
    SCRIPT(invalid, d.flags = CCSCHED_FLAG_COUNT_TICKS);
    INVALID(ccsched_set_diagnostics(s, 1U << 31));
    INVALID(ccsched_set_cures(s, 1U << 31));
    CHECK_EQ(s.future(), Stage(profile).future());
}

TEST_PROFILES(a_size_from_the_future_or_none_is_refused) {
    Stage s(profile);
    const ccsched_status bad = CCSCHED_BAD_SIZE;
    REFUSED(bad, Rig::submit(s, *longer(grown(Rig::update_desc(s.unknown, s.probe("bad"))))));
    REFUSED(bad, Rig::submit(s, *longer(grown(Rig::timer_desc(s.unknown, s.probe("bad"))))));
    REFUSED(bad, Rig::submit(s, *longer(grown(Rig::script_desc(s.probe("bad"))))));
    REFUSED(bad, Rig::submit(s, *longer(grown(Rig::post_desc(s.probe("bad"))))));
    REFUSED(bad, ccsched_get_entry(s, s.its_timer->handle, longer(grown(ccsched_entry_info()))));
    REFUSED(bad, ccsched_get_current_call(s, longer(grown(ccsched_call_info()))));
    REFUSED(bad, ccsched_get_clock(s, CCSCHED_DEFAULT_CLOCK, longer(grown(ccsched_clock_info()))));
    UPDATE(bad, d.size = SIZE_MAX);
    VALUE(bad, type.size = 0);
    VALUE(bad, type.size = sizeof room);

    ccsched_entry_info info = {};
    REFUSED(bad, ccsched_get_entry(s, s.its_timer->handle, &info));
    // The one case in which the context stays with the caller.
    Probe kept;
    ccsched_timer_desc desc = Rig::timer_desc(s.unknown, kept);
    desc.size = 0;
    REFUSED(bad, Rig::submit(s, desc));
    CHECK_EQ(kept.deaths, 0);
}

TEST_PROFILES(a_time_that_is_not_finite_is_refused) {
    Stage s(profile);
    for (const double bad : {not_a_number, infinity, -infinity}) {
        INVALID(ccsched_tick(s, bad));
        INVALID(ccsched_set_time_scale(s, CCSCHED_DEFAULT_CLOCK, bad));
    }
    INVALID(ccsched_set_max_dt(s, not_a_number));
    INVALID(ccsched_set_max_dt(s, -1));
    if (profile == native) {
        TIMER(invalid, d.interval = not_a_number);
        TIMER(invalid, d.delay = not_a_number);
        TIMER(invalid, (d.flags = CCSCHED_FLAG_COUNT_TICKS, d.interval = 1.5));
        SCRIPT(invalid, d.interval = not_a_number);
        INVALID(ccsched_set_interval(s, s.its_timer->handle, not_a_number));
        INVALID(ccsched_set_remaining(s, s.its_timer->handle, not_a_number));
        INVALID(ccsched_set_step_tolerance(s, CCSCHED_DEFAULT_CLOCK, not_a_number));
        INVALID(ccsched_set_step_tolerance(s, CCSCHED_DEFAULT_CLOCK, -0.001));
        INVALID(ccsched_set_clock_max_dt(s, CCSCHED_DEFAULT_CLOCK, not_a_number));
        INVALID(ccsched_set_clock_max_dt(s, CCSCHED_DEFAULT_CLOCK, -0.001));
        for (const double bad : {not_a_number, 0.0, -1.0, 1e-300}) {
            INVALID(ccsched_set_fixed_step(s, CCSCHED_DEFAULT_CLOCK, bad, 8));
        }
        INVALID(ccsched_set_fixed_step(s, CCSCHED_DEFAULT_CLOCK, 0.5, 0));
    } else {
        // Finite as a double, but not as the float that the engine would use.
        INVALID(ccsched_tick(s, 1e39));
        INVALID(ccsched_set_time_scale(s, CCSCHED_DEFAULT_CLOCK, 1e39));
        CHECK_OK(ccsched_set_time_scale(s, CCSCHED_DEFAULT_CLOCK, 1e30));
        INVALID(ccsched_tick(s, 1e30));
        CHECK_OK(ccsched_set_time_scale(s, CCSCHED_DEFAULT_CLOCK, 1));
    }
    CHECK_EQ(s.future(), Stage(profile).future());
}

TEST_PROFILES(what_a_profile_or_an_entry_lacks_is_unsupported) {
    Stage s(profile);
    const ccsched_status unsupported = CCSCHED_UNSUPPORTED;
    REFUSED(unsupported, ccsched_restart_entry(s, s.its_update->handle));
    REFUSED(unsupported, ccsched_set_interval(s, s.its_update->handle, 1));
    REFUSED(unsupported, ccsched_set_remaining(s, s.its_update->handle, 1));
    if (profile == native) {
        REFUSED(unsupported, ccsched_set_cures(s, CCSCHED_CURE_REARM));
        return;
    }
    for_each_operation([&](const Operation &op) {
        if (op.is(Operation::NativeOnly)) REFUSED(unsupported, op.call(s, s));
    });
    TIMER(unsupported, d.flags = CCSCHED_FLAG_START_NEXT_TICK);
    TIMER(unsupported, d.missed = CCSCHED_MISSED_BURST);
    TIMER(unsupported, d.missed = CCSCHED_MISSED_RESTART);
}

TEST(a_clock_that_is_gone_or_never_was_is_not_found) {
    Stage s(native);
    INVALID(ccsched_destroy_clock(s, CCSCHED_DEFAULT_CLOCK));
    CHECK_OK(ccsched_destroy_clock(s, s.clock));
    ccsched_clock successor = 0;
    CHECK_OK(ccsched_create_clock(s, &successor));
    auto info = sized<ccsched_clock_info>();
    for (const ccsched_clock clock : {s.clock, ccsched_clock(12345), ccsched_clock(UINT64_MAX)}) {
        UPDATE(CCSCHED_NOT_FOUND, d.clock = clock);
        TIMER(CCSCHED_NOT_FOUND, d.clock = clock);
        SCRIPT(CCSCHED_NOT_FOUND, d.clock = clock);
        REFUSED(CCSCHED_NOT_FOUND, ccsched_set_time_scale(s, clock, 2));
        REFUSED(CCSCHED_NOT_FOUND, ccsched_get_clock(s, clock, &info));
        REFUSED(CCSCHED_NOT_FOUND, ccsched_pause_clock(s, clock));
        REFUSED(CCSCHED_NOT_FOUND, ccsched_resume_clock(s, clock));
        REFUSED(CCSCHED_NOT_FOUND, ccsched_set_fixed_step(s, clock, 1, 1));
        REFUSED(CCSCHED_NOT_FOUND, ccsched_set_clock_max_dt(s, clock, 1));
        REFUSED(CCSCHED_NOT_FOUND, ccsched_set_step_tolerance(s, clock, 1));
        REFUSED(CCSCHED_NOT_FOUND, ccsched_create_child_clock(s, clock, &successor));
        REFUSED(CCSCHED_NOT_FOUND, ccsched_destroy_clock(s, clock));
    }
}

TEST_PROFILES(a_key_or_a_name_past_its_limit_is_refused) {
    Stage s(profile);
    const std::string longest(CCSCHED_MAX_KEY_LENGTH, 'k'), too_long = longest + 'k';
    TIMER(CCSCHED_LIMIT, d.selector = key(too_long));
    TIMER(CCSCHED_LIMIT, d.selector.length = SIZE_MAX);
    TIMER(CCSCHED_LIMIT, d.name = too_long.c_str());
    UPDATE(CCSCHED_LIMIT, d.target_name = too_long.c_str());
    SCRIPT(CCSCHED_LIMIT, d.name = too_long.c_str());
    VALUE(CCSCHED_LIMIT, type.value_size = CCSCHED_MAX_POST_SIZE + 1);
    REFUSED(CCSCHED_LIMIT, ccsched_reserve(s, SIZE_MAX, SIZE_MAX));
    REFUSED(CCSCHED_LIMIT, ccsched_reserve(s, CCSCHED_MAX_ENTRIES, 1));
    s.timer(s.unknown, longest);
    const ccsched_selector selector = key(longest);
    CHECK_OK(ccsched_find_timer_ex(s, s.unknown, &selector, nullptr));
}

TEST_PROFILES(a_reference_that_was_never_taken_cannot_be_given_back) {
    Stage s(profile);
    INVALID(ccsched_unref(s));
    CHECK_EQ(s.future(), Stage(profile).future());
}
