// The library's own functions, reached through getCCSched. The files in `dropin_game` never call
// it.

#include "rows.h"
#include "support.h"

#include "ccsched.h"

using namespace GAME;

#ifndef CCSCHED_DROPIN
#error "the drop-in's header must announce itself"
#endif

struct Hero : Node {};

namespace {

struct Rearming : Object {
    explicit Rearming(Scheduler &scheduler) : s(scheduler) {}
    void arm(float) { schedule(s, selector(&Rearming::arm), this, 0, 0, 0, false); }
    Scheduler &s;
};

void note_calls(void *, const ccsched_timing_info *info) {
    note(info->target_name, static_cast<float>(info->calls));
}

void note_extra(void *, float dt) { note("extra", dt); }

} // namespace

TEST(the_accessor_gives_the_scheduler_that_the_engine_ticks) {
    Actor a("a");
    Stage s;
    CHECK_EQ(ccsched_set_max_dt(s.getCCSched(), 0.5), CCSCHED_OK);
    CHECK_EQ(ccsched_schedule_update(s.getCCSched(), &a, note_extra, 0), CCSCHED_OK);
    s.setTimeScale(4);
    CHECK_EQ(frame(s, 60), "extra(2)");
    clear(s, &a);
    CHECK_EQ(frame(s), "");
}

TEST(timings_are_gathered_by_class) {
    Hero first, second;
    TimedStage s;
    schedule_update(s, &first, 0, false);
    schedule_update(s, &second, 0, false);
    for (int i = 0; i < 3; ++i) frame(s);
    ccsched_visit_timings(s.getCCSched(), note_calls, NULL);
    CHECK_EQ(events(), "Hero(6)");
}

TEST(a_trap_is_reported_in_the_engines_log) {
    Stage s;
    Rearming object(s);
    ccsched_set_diagnostics(s.getCCSched(), CCSCHED_DIAGNOSE_TRAPS);
    object.arm(0);
    frame(s);
    frame(s);
    frame(s);
    const std::string log = standin::take_log();
    // From 3.16 the lost timer is the old one, so nothing is amiss.
    CHECK_EQ(contains(log, "ccsched warning: ") && contains(log, "Rearming"),
             STANDIN_VERSION < 316);
    clear_all(s);
}

TEST(scheduling_the_same_thing_again_is_no_trap) {
    Actor a("a");
    Stage s;
    ccsched_set_diagnostics(s.getCCSched(), CCSCHED_DIAGNOSE_TRAPS);
    schedule(s, walk, &a, 1);
    schedule(s, walk, &a, 2);
    schedule(s, selector(&Node::update), &a, 1);
    schedule(s, selector(&Node::update), &a, 2);
#if STANDIN_VERSION >= 302
    s.scheduleUpdate(&a, 0, false);
    s.scheduleUpdate(&a, 0, false);
#endif
    CHECK_EQ(standin::take_log(), "");
}

TEST(leftovers_are_logged_as_text) {
    Hero hero;
    Scheduler *s = new Scheduler;
    ccsched_set_diagnostics(s->getCCSched(), CCSCHED_DIAGNOSE_LEFTOVERS);
    schedule_update(*s, &hero, 0, false);
    ccsched_update_desc desc = ccsched_update_desc();
    desc.size = sizeof desc;
    desc.callback = note_extra;
    desc.name = "100%n%s";
    CHECK_EQ(ccsched_schedule_update_ex(s->getCCSched(), &desc, NULL), CCSCHED_OK);
    s->release();
    const std::string log = standin::take_log();
    CHECK(contains(log, "Hero"));
    CHECK(contains(log, COCOS == 2 ? "100\\x25n\\x25s" : "100%n%s"));
}

TEST(an_empty_scheduler_lists_no_leftovers) {
    Scheduler *s = new Stage;
    ccsched_set_diagnostics(s->getCCSched(), CCSCHED_DIAGNOSE_LEFTOVERS);
    s->release();
    CHECK_EQ(standin::take_log(), "");
}
