#include "places.hpp"

namespace {

void tick(Stage &stage) { CHECK_OK(ccsched_tick(stage, 0.25)); }

// Hooks may outlast the call that sets them, so they get a Node, which the stage keeps.
void *keep(Stage &stage, const Action &action) {
    Node *node = stage.node();
    node->on_retain = action;
    return node;
}

template <class Argument> void run_kept(void *kept, Argument) {
    run(static_cast<Node *>(kept)->on_retain);
}

template <Probe *Stage::*probe> void in_callback(Stage &stage, const Action &action) {
    (stage.*probe)->on_call = action;
    tick(stage);
}

void in_fixed_update_or_else_update(Stage &stage, const Action &action) {
    Probe &probe = stage.probe("place");
    probe.on_call = action;
    ccsched_update_desc desc = Rig::update_desc(nullptr, probe, -1);
    desc.flags = stage.profile == native ? CCSCHED_FLAG_FIXED_STEP : 0;
    CHECK_OK(Rig::submit(stage, desc));
    tick(stage);
}

template <Kind kind> void in_destructor(Stage &stage, const Action &action) {
    Probe &probe = stage.add(kind, stage.node(), "place");
    probe.on_death = action;
    CHECK_OK(ccsched_cancel(stage, probe.handle));
    if (probe.deaths == 0) tick(stage);
}

void in_destructor_during_a_tick(Stage &stage, const Action &action) {
    Probe &probe = stage.timer(stage.node(), "place", 0, 0);
    probe.on_death = action;
    while (probe.deaths == 0) tick(stage);
}

void in_destructor_of_a_dropped_post(Stage &stage, const Action &action) {
    stage.a_post->on_death = action;
    stage.post("behind");
    CHECK_OK(ccsched_drop_posts(stage));
}

void in_retain(Stage &stage, const Action &action) {
    Node *node = stage.node();
    node->on_retain = action;
    stage.timer(node, "place");
}

void in_release(Stage &stage, const Action &action) {
    Node *node = stage.node();
    stage.update(node, "place");
    stage.timer(node, "place");
    node->on_last_release = action;
    CHECK_OK(ccsched_clear_target(stage, node));
}

void in_release_during_a_tick(Stage &stage, const Action &action) {
    Node *node = stage.node();
    stage.update(node, "place").on_call = [&stage, node] { ccsched_clear_target(stage, node); };
    node->on_last_release = action;
    tick(stage);
}

void in_log(Stage &stage, const Action &action) {
    stage.on_log = action;
    ccsched_timer_desc desc = Rig::timer_desc(stage.busy, stage.probe("place"));
    desc.callback = nullptr;
    CHECK_EQ(Rig::submit(stage, desc), CCSCHED_INVALID_ARGUMENT);
}

void in_wake_for_a_post(Stage &stage, const Action &action) {
    stage.on_wake = action;
    stage.post("place");
}

void in_wake_for_a_timer(Stage &stage, const Action &action) {
    double seconds = 0;
    CHECK_OK(ccsched_next_deadline(stage, &seconds));
    stage.on_wake = action;
    stage.timer(stage.node(), "place");
}

template <bool begin> void in_call_hook(Stage &stage, const Action &action) {
    const ccsched_entry_fn hook = run_kept;
    CHECK_OK(ccsched_set_call_hooks(stage, begin ? hook : nullptr, begin ? nullptr : hook,
                                    keep(stage, action)));
    tick(stage);
}

void in_visitor(Stage &stage, const Action &action) {
    CHECK_OK(ccsched_visit_entries(stage, run_kept, keep(stage, action)));
}

void in_printer(Stage &stage, const Action &action) {
    CHECK_OK(ccsched_print_entries(stage, run_kept, keep(stage, action)));
}

void in_timing_visitor(Stage &stage, const Action &action) {
    CHECK_OK(ccsched_set_diagnostics(stage, CCSCHED_DIAGNOSE_TIMINGS));
    tick(stage);
    CHECK_OK(ccsched_visit_timings(stage, run_kept, keep(stage, action)));
}

const Place places[] = {
    {"in an update", false, true, in_callback<&Stage::its_update>},
    {"in a timer", false, true, in_callback<&Stage::its_timer>},
    {"in a script", false, true, in_callback<&Stage::a_script>},
    {"in a post", false, true, in_callback<&Stage::a_post>},
    {"in a fixed update", false, true, in_fixed_update_or_else_update},
    {"in an update's destructor", false, false, in_destructor<Kind::Update>},
    {"in a timer's destructor", false, false, in_destructor<Kind::Timer>},
    {"in a script's destructor", false, false, in_destructor<Kind::Script>},
    {"in a post's destructor", false, false, in_destructor<Kind::Post>},
    {"in a destructor during a tick", false, true, in_destructor_during_a_tick},
    {"in the destructor of a dropped post", false, false, in_destructor_of_a_dropped_post},
    {"in the retain hook", true, false, in_retain},
    {"in the release hook", true, false, in_release},
    {"in the release hook during a tick", true, false, in_release_during_a_tick},
    {"in the log hook", false, false, in_log},
    {"in the wake hook, for a post", false, false, in_wake_for_a_post},
    {"in the wake hook, for a timer", false, false, in_wake_for_a_timer},
    {"in the begin hook", false, true, in_call_hook<true>},
    {"in the end hook", false, true, in_call_hook<false>},
    {"in a visitor", false, false, in_visitor},
    {"in a printer", false, false, in_printer},
    {"in a visitor of timings", false, false, in_timing_visitor},
};

} // namespace

void for_each_place(Profile profile, const std::function<void(const Place &)> &test) {
    for (const Place &place : places) {
        const Note note(place.name);
        if (!place.needs_holds || profile != cocos3) test(place);
    }
}
