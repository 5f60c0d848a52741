// The warnings about a node's life, through the engine's own methods. C++98.

#include "ccsched.h"
#include "support.h"

#include <new>

namespace GAME {
namespace {

class Watched : public Stage {
public:
    Watched() { ccsched_set_diagnostics(getCCSched(), CCSCHED_DIAGNOSE_TRAPS); }

    void make(Actor *node) { GAME::schedule(*this, walk, node, 1, forever, 0, true); }
    void show(Actor *node) {
        make(node);
        resumeTarget(node);
        play(2);
    }
    void remove_from_parent(Node *node) {
        pauseTarget(node);
        clear(*this, node);
    }
    void play(int frames, float dt = 1) {
        for (int i = 0; i < frames; ++i) frame(*this, dt);
    }
};

void check_one_warning(const char *advice) {
    const std::string log = standin::take_log();
    const bool is_one = log.find('\n') + 1 == log.size();
    if (!is_one || !contains(log, "ccsched warning: timer") || !contains(log, advice)) {
        CHECK_EQ(log, advice);
    }
}

} // namespace

TEST(a_node_that_is_never_added_is_reported) {
    Actor a("a");
    Watched s;
    s.make(&a);
    s.play(30);
    check_one_warning("never been resumed");
}

TEST(a_timer_lost_to_remove_from_parent_is_reported) {
    Actor a("a");
    Watched s;
    s.show(&a);
    s.remove_from_parent(&a);
    s.resumeTarget(&a);
    s.play(2);
    check_one_warning("removeFromParent");
}

TEST(a_new_node_at_a_dead_ones_address_has_lost_nothing) {
    for (int has_timer = 0; has_timer < 2; ++has_timer) {
        Actor a("a");
        Watched s;
        s.show(&a);
        s.remove_from_parent(&a);
        if (STANDIN_VERSION >= 308) clear(s, &a); // As the node's destructor does.
        a.~Actor();
        new (&a) Actor("b");
        if (has_timer) schedule(s, shoot, &a, 0, forever, 0, true);
        s.resumeTarget(&a);
        s.play(1);
        CHECK_EQ(frame(s), has_timer ? "b.shoot(1)" : "");
    }
}

TEST(resuming_an_address_never_reads_through_it) {
    // A block so large goes back to the system when it is freed.
    struct Map : Node {
        char tiles[1 << 26];
    };
    Watched s;
    Map *map = new Map;
    schedule_update(s, map, 0, false);
    s.play(1);
    s.remove_from_parent(map);
    Node *volatile freed = map;
    map->release();
    s.resumeTarget(freed); // NOLINT(clang-analyzer-cplusplus.NewDelete): that is the test
    CHECK(!s.isTargetPaused(freed));
}

TEST(a_timer_that_is_always_restarted_is_reported) {
    Actor a("a");
    Watched s;
    for (int i = 0; i < 100; ++i) {
        unschedule(s, walk, &a);
        schedule(s, walk, &a, 1);
        s.play(1, 0.25F);
    }
    check_one_warning("never comes due");
}

TEST(a_list_that_wakes_a_paused_node_is_reported) {
    Actor a("a"), b("b");
    Watched s;
    s.show(&a);
    s.show(&b);
    s.pauseTarget(&a);
    s.resumeTargets(s.pauseAllTargets());
    s.play(2);
    check_one_warning("resuming that list");
}

TEST(a_dropped_remainder_is_reported_up_to_3_7) {
    Actor a("a");
    Watched s;
    schedule(s, walk, &a, 0.1F);
    s.play(240, 1.0F / 24);
    if (STANDIN_VERSION < 308) check_one_warning("CCSCHED_CURE_KEEP_REMAINDER");
}

} // namespace GAME
