// The library's own functions, reached through getCCSched. Of the game's files only this one calls
// the library.

#include "support.h"

#include "ccsched.h"

using namespace GAME;

#ifndef CCSCHED_DROPIN
#error "the drop-in's header must announce itself"
#endif

Node *new_node_without_rtti();

struct Hero : Node {};

namespace shop {
namespace keeper {
struct Till : Node {};
} // namespace keeper
template <class T> struct Shelf : Node {};
} // namespace shop

namespace many {
struct A : Node {};
struct B : Node {};
struct C : Node {};
struct D : Node {};
struct E : Node {};
struct F : Node {};
struct G : Node {};
struct H : Node {};
struct I : Node {};
} // namespace many

namespace {

struct Hidden : Node {};

struct Rearming : Object {
    explicit Rearming(Scheduler &scheduler) : s(scheduler) {}
    void arm(float) { schedule(s, selector(&Rearming::arm), this, 0, 0, 0, false); }
    Scheduler &s;
};

void note_target_name(void *, const ccsched_entry_info *info) {
    note(*info->target_name ? info->target_name : "unnamed");
}

void note_calls(void *, const ccsched_timing_info *info) {
    note(info->target_name, static_cast<float>(info->calls));
}

std::string target_names(Scheduler &s) {
    CHECK_EQ(ccsched_visit_entries(s.getCCSched(), note_target_name, NULL), CCSCHED_OK);
    return events();
}

// The name that a target gets, which must be the same from an update and from a timer.
std::string name_of(Node *node) {
    Stage s;
    schedule_update(s, node, 0, false);
    std::string name = target_names(s);
    clear_all(s);
    schedule(s, selector(&Node::update), node, 1);
    CHECK_EQ(target_names(s), name);
    clear_all(s);
    node->release();
    return name;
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

TEST(targets_are_named_by_their_class) {
    CHECK_EQ(name_of(new Hero), "Hero");
    CHECK_EQ(name_of(new shop::keeper::Till), "shop::keeper::Till");
    CHECK_EQ(name_of(new Hidden), "(anonymous namespace)::Hidden");
    CHECK_EQ(name_of(new shop::Shelf<int>), "shop::Shelf<int>");
}

TEST(names_stay_right_among_more_classes_than_are_remembered) {
#define CHECK_NAME(type) CHECK_EQ(name_of(new many::type), "many::" #type)
    for (int round = 0; round < 2; ++round) {
        CHECK_NAME(A), CHECK_NAME(B), CHECK_NAME(C), CHECK_NAME(D), CHECK_NAME(E);
        CHECK_NAME(F), CHECK_NAME(G), CHECK_NAME(H), CHECK_NAME(I);
        CHECK_EQ(name_of(new shop::Shelf<char>), "shop::Shelf<char>");
    }
}

#define TWICE(word) PASTE(word, word)
#define PASTE(a, b) a##b
#define LONG_NAME TWICE(TWICE(TWICE(TWICE(Abcdefghij))))
struct LONG_NAME : Node {};

TEST(a_long_class_name_is_cut_short) {
    const std::string name = name_of(new LONG_NAME);
    CHECK_EQ(name.substr(0, 12), "AbcdefghijAb");
    CHECK_EQ(name.substr(name.size() - 3), "...");
}

TEST(a_class_compiled_without_rtti_stays_unnamed) {
    CHECK_EQ(name_of(new_node_without_rtti()), "unnamed");
}

#if COCOS == 3
TEST(a_lambdas_target_is_never_read) {
    Hero hero;
    Stage s;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): games do use numbers as targets
    s.schedule([](float) {}, reinterpret_cast<void *>(1), 1, false, "key");
    CHECK_EQ(target_names(s), "unnamed");
    s.unscheduleAll();

    s.scheduleUpdate(&hero, 0, false);
    s.schedule([](float) {}, &hero, 1, false, "key");
    CHECK_EQ(target_names(s), "Hero Hero");
}
#endif

TEST(timings_are_gathered_by_class) {
    Hero first, second;
    Stage s;
    ccsched_set_diagnostics(s.getCCSched(), CCSCHED_DIAGNOSE_TIMINGS);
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
    // In 3.x the lost timer is the old one, so nothing is amiss.
    CHECK_EQ(contains(log, "ccsched warning: ") && contains(log, "Rearming"), COCOS == 2);
    clear_all(s);
}

TEST(scheduling_the_same_thing_again_is_no_trap) {
    Actor a("a");
    Stage s;
    ccsched_set_diagnostics(s.getCCSched(), CCSCHED_DIAGNOSE_TRAPS);
    schedule(s, walk, &a, 1);
    schedule(s, walk, &a, 2);
#if COCOS == 3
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
