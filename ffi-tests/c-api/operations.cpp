#include "operations.hpp"

Stage::Stage(Profile rules, int crowd, const Tweak &tweak) : Rig(rules, tweak) {
    its_update = &update(busy, "update");
    its_timer = &timer(busy, "timer");
    a_script = &script("script");
    CHECK_OK(ccsched_schedule_timer(*this, busy, do_nothing, 10, 2, 0));
    timer(paused, "paused");
    CHECK_OK(ccsched_pause_target(*this, paused));
    if (profile == native) CHECK_OK(ccsched_create_clock(*this, &clock));
    for (int i = 0; i < crowd; ++i) {
        Node *extra = node();
        update(extra, "u" + std::to_string(i), i % 5 - 2);
        timer(extra, "t" + std::to_string(i), i % 3 * 0.25, i % 4);
    }
    tick();
    a_post = &post("post");
}

std::string Stage::future() {
    std::string text = state();
    for (int i = 0; i < 4; ++i) text += "\n" + tick();
    return text + "\n" + state();
}

namespace {

const int adds = Operation::Adds;
const int never_waits = Operation::NeverWaits;
const int native_only = Operation::NativeOnly;
const int visits = Operation::Visits;
const int posts = Operation::Posts;
const int between_ticks = Operation::BetweenTicks;

template <class Desc> ccsched_status submit_with_flags(ccsched_t *s, Desc desc, uint32_t flags) {
    desc.flags = flags;
    return Rig::submit(s, desc);
}

// For the queries whose answer on a stage is no.
ccsched_status not_found(ccsched_status status) {
    return status == CCSCHED_NOT_FOUND ? CCSCHED_OK : status;
}

void ignore_entry(void *, const ccsched_entry_info *) {}
void ignore_timing(void *, const ccsched_timing_info *) {}
void ignore_line(void *, const char *) {}
void ignore_post(void *) {}
void ignore_move(void *, void *) {}
bool any_entry(void *, ccsched_binding *) { return true; }

const ccsched_post_type empty_value = {sizeof empty_value, 1,       ignore_move,
                                       ignore_post,        nullptr, nullptr};

ccsched_status save(ccsched_t *s) {
    std::vector<char> bytes(1 << 16);
    size_t length = 0;
    return ccsched_save(s, any_entry, nullptr, bytes.data(), bytes.size(), &length);
}

// Restores a scheduler that had one timer, and gives that timer to `target`.
ccsched_status restore(ccsched_t *s, void *target) {
    char bytes[1000];
    size_t length = 0;
    Scene other;
    CHECK_OK(ccsched_schedule_timer(other, target, do_nothing, 0.5, 1, 0));
    CHECK_OK(ccsched_save(other, any_entry, nullptr, bytes, sizeof bytes, &length));
    const ccsched_bind_fn bind = [](void *user, ccsched_binding *entry) {
        entry->target = user;
        entry->callback = do_nothing;
        return true;
    };
    return ccsched_restore(s, bind, target, bytes, length);
}

// Calls `function` with room for its answer.
template <class T, class F> ccsched_status with(T answer, F function) { return function(&answer); }

// clang-format off
#define ASK(answer, call) with(answer, [&](decltype(answer) *out) { return call; })
#define OPERATION(traits, call) {#call, traits, [](ccsched_t *s, Stage &g) { return (void)g, call; }}

const Operation operations[] = {
    OPERATION(adds, ccsched_reserve(s, 100, 100)),
    OPERATION(0, ccsched_reserve(s, 0, 0)),
    OPERATION(0, ccsched_set_max_dt(s, 0.125)),
    OPERATION(0, ccsched_set_cures(s, g.profile == native ? 0 : CCSCHED_CURE_KEEP_REMAINDER | CCSCHED_CURE_REARM)),
    OPERATION(never_waits, ASK(0.0, ccsched_next_deadline(s, out))),

    OPERATION(adds, ccsched_schedule_update(s, g.unknown, do_nothing, 7)),
    // Through ccsched_schedule_update_ex().
    OPERATION(adds, Rig::submit(s, Kind::Update, g.unknown, g.probe("new"))),
    OPERATION(adds, Rig::submit(s, Kind::Update, nullptr, g.probe("new"))),
    OPERATION(adds, Rig::submit(s, Kind::Update, g.busy, g.probe("again"))),
    OPERATION(adds, Rig::submit(s, Rig::update_desc(g.busy, g.probe("moved"), -9))),
    OPERATION(adds, submit_with_flags(s, Rig::update_desc(g.busy, g.probe("new"), 9), CCSCHED_FLAG_PAUSED)),
    OPERATION(adds | native_only,
              submit_with_flags(s, Rig::update_desc(g.busy, g.probe("fixed")), CCSCHED_FLAG_FIXED_STEP)),
    OPERATION(never_waits, ccsched_find_update(s, g.busy, nullptr)),
    OPERATION(0, ccsched_unschedule_update(s, g.busy)),
    OPERATION(native_only, ccsched_unschedule_fixed_update(s, g.busy)),

    OPERATION(adds, ccsched_schedule_timer(s, g.unknown, do_nothing, 0.5, 1, 0.25)),
    OPERATION(adds, ccsched_schedule_timer(s, g.busy, do_nothing, 0.5, 1, 0.25)),
    OPERATION(adds, ASK(key(g.its_timer->name), ccsched_schedule_selector(s, g.busy, out, do_nothing, 0.5, 1, 0, false))),
    OPERATION(adds, ASK(key(g.its_timer->name), ccsched_schedule_selector(s, g.unknown, out, do_nothing, 0.5, 1, 0, true))),
    // Through ccsched_schedule_timer_ex().
    OPERATION(adds, Rig::submit(s, Kind::Timer, g.unknown, g.probe(std::string(300, 'k')))),
    OPERATION(adds, Rig::submit(s, Kind::Timer, nullptr, g.probe("new"))),
    OPERATION(adds, Rig::submit(s, Kind::Timer, g.busy, g.probe("timer"))),
    OPERATION(adds, submit_with_flags(s, Rig::timer_desc(g.busy, g.probe("new")), CCSCHED_FLAG_PAUSED)),
    OPERATION(adds | native_only,
              submit_with_flags(s, Rig::timer_desc(g.busy, g.probe("timer")), CCSCHED_FLAG_COUNT_TICKS)),
    OPERATION(adds | native_only,
              submit_with_flags(s, Rig::timer_desc(g.busy, g.probe("timer")), CCSCHED_FLAG_FIXED_STEP)),
    OPERATION(adds | native_only,
              submit_with_flags(s, Rig::timer_desc(g.busy, g.probe("new")), CCSCHED_FLAG_FROM_DEADLINE)),
    OPERATION(never_waits, ccsched_find_timer(s, g.busy, do_nothing, nullptr)),
    OPERATION(0, ccsched_unschedule_timer(s, g.busy, do_nothing)),
    OPERATION(0, ASK(key(g.its_timer->name), ccsched_unschedule_timer_ex(s, g.busy, out))),
    OPERATION(never_waits, ASK(key(g.its_timer->name), ccsched_find_timer_ex(s, g.busy, out, nullptr))),

    // Through ccsched_schedule_script().
    OPERATION(adds, Rig::submit(s, Kind::Script, nullptr, g.probe("new"))),
    OPERATION(0, ccsched_unschedule_script(s, g.a_script->script_id)),

    OPERATION(never_waits, ccsched_pause_target(s, g.busy)),
    OPERATION(never_waits, ccsched_resume_target(s, g.paused)),
    OPERATION(never_waits, ASK(false, ccsched_is_target_paused(s, g.busy, out))),
    OPERATION(0, ccsched_clear_target(s, g.busy)),
    OPERATION(0, ccsched_clear_from(s, 0)),
    OPERATION(0, ccsched_clear_from(s, INT32_MIN)),
    OPERATION(0, ccsched_pause_from(s, 0, nullptr, 0, nullptr)),

    OPERATION(0, ccsched_cancel(s, g.its_update->handle)),
    OPERATION(0, ccsched_cancel(s, g.its_timer->handle)),
    OPERATION(0, ccsched_cancel(s, g.a_script->handle)),
    OPERATION(0, not_found(ccsched_cancel(s, g.a_post->handle))),
    OPERATION(never_waits, ccsched_cancel_and_wait(s, g.its_timer->handle)),
    OPERATION(never_waits, ccsched_pause_entry(s, g.its_timer->handle)),
    OPERATION(never_waits, ccsched_resume_entry(s, g.its_update->handle)),
    OPERATION(0, ccsched_restart_entry(s, g.its_timer->handle)),
    OPERATION(0, ccsched_set_interval(s, g.its_timer->handle, 0.5)),
    OPERATION(native_only, ccsched_set_remaining(s, g.its_timer->handle, 0.5)),
    OPERATION(never_waits, ASK(sized<ccsched_entry_info>(), ccsched_get_entry(s, g.its_timer->handle, out))),
    OPERATION(never_waits, not_found(ASK(sized<ccsched_call_info>(), ccsched_get_current_call(s, out)))),

    OPERATION(adds | never_waits | posts, ccsched_post(s, ignore_post, nullptr)),
    OPERATION(adds | never_waits | posts, ccsched_post_value(s, &empty_value, &g)),
    // Through ccsched_post_ex().
    OPERATION(adds | never_waits | posts, Rig::submit(s, Kind::Post, nullptr, g.probe("new"))),
    OPERATION(adds, ASK(ccsched_handle(), ccsched_create_owner(s, g.unknown, out))),
    OPERATION(never_waits | posts, ccsched_drop_posts(s)),

    OPERATION(0, ccsched_set_time_scale(s, CCSCHED_DEFAULT_CLOCK, 2)),
    OPERATION(never_waits, ASK(sized<ccsched_clock_info>(), ccsched_get_clock(s, CCSCHED_DEFAULT_CLOCK, out))),
    OPERATION(adds | native_only, ASK(ccsched_clock(), ccsched_create_clock(s, out))),
    OPERATION(adds | native_only, ASK(ccsched_clock(), ccsched_create_child_clock(s, g.clock, out))),
    OPERATION(native_only, ccsched_destroy_clock(s, g.clock)),
    OPERATION(never_waits | native_only, ccsched_pause_clock(s, CCSCHED_DEFAULT_CLOCK)),
    OPERATION(never_waits | native_only, ccsched_resume_clock(s, g.clock)),
    OPERATION(native_only, ccsched_set_fixed_step(s, CCSCHED_DEFAULT_CLOCK, 0.125, 4)),
    OPERATION(native_only, ccsched_set_clock_max_dt(s, CCSCHED_DEFAULT_CLOCK, 0.125)),
    OPERATION(native_only, ccsched_set_step_tolerance(s, CCSCHED_DEFAULT_CLOCK, 0.002)),

    OPERATION(native_only | between_ticks, save(s)),
    OPERATION(adds | native_only | between_ticks, restore(s, g.busy)),

    OPERATION(adds, ccsched_set_diagnostics(s, CCSCHED_DIAGNOSE_TIMINGS | CCSCHED_DIAGNOSE_LEFTOVERS)),
    OPERATION(never_waits, ASK(uint32_t(), ccsched_get_diagnostics(s, out))),
    OPERATION(0, ccsched_set_slow_call_limit(s, 1000)),
    OPERATION(0, ccsched_set_call_hooks(s, ignore_entry, ignore_entry, nullptr)),
    OPERATION(visits, ccsched_visit_entries(s, ignore_entry, nullptr)),
    OPERATION(visits, ccsched_print_entries(s, ignore_line, nullptr)),
    OPERATION(visits, ccsched_print_pools(s, ignore_line, nullptr)),
    OPERATION(visits, ccsched_add_timing(s, "step", "Hero", 1)),
    OPERATION(visits, ccsched_visit_timings(s, ignore_timing, nullptr)),
    OPERATION(visits, ccsched_print_timings(s, ignore_line, nullptr)),
};
// clang-format on

} // namespace

// ccsched_ref() and ccsched_unref() outlast the scheduler, so lifetimes.cpp has them.
// ccsched_wants_names() gives no status, so features/post_values.cpp has it.
void for_each_operation(const std::function<void(const Operation &)> &test) {
    for (const Operation &operation : operations) {
        const Note note(operation.name);
        test(operation);
    }
}
