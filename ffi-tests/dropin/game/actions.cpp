// The timers that swap.py puts into the engine's action files, in made-up actions. C++98.

#include "rows.h"

#include <unistd.h>

using namespace GAME;

struct Tower : Node {
    explicit Tower(Scheduler &s) : scheduler(&s) {}
    Scheduler *getScheduler() const { return scheduler; }
    void explode();
    Scheduler *scheduler;
};

void Tower::explode() { usleep(9000); }

struct Call : Object {
    explicit Call(Tower &tower) : node(&tower) {}
    Tower *getTarget() const { return node; }
    void execute() const {
        void (Object::*const method)() = static_cast<void (Object::*)()>(&Tower::explode);
        const cocos2d::SchedulerActionTimer timer(node, method);
        (node->*method)();
    }
    Tower *node;
};

struct Manager : Node {
    explicit Manager(Call &call) : action(&call) {}
    void update(float) {
        const cocos2d::SchedulerActionTimer timer(action);
        action->execute();
    }
    Call *action;
};

namespace {

struct Cast {
    Cast() : tower(s), call(tower), manager(call) { schedule_update(s, &manager, 0, false); }
    ~Cast() { clear_all(s); }
    TimedStage s;
    Tower tower;
    Call call;
    Manager manager;
};

} // namespace

TEST(an_action_and_its_function_have_rows_under_the_nodes_class) {
    Cast cast;
    CHECK_EQ(cast.s.table(), "Manager: update | Tower: Call | Tower: Tower::explode()");
}

TEST(a_call_outside_any_action_is_not_timed) {
    Cast cast;
    clear_all(cast.s);
    frame(cast.s);
    cast.call.execute();
    CHECK_EQ(cast.s.table(), "");
}

TEST(by_default_the_function_of_a_slow_action_is_logged_at_once) {
    Stage s;
    Tower tower(s);
    Call call(tower);
    Manager manager(call);
    ccsched_set_diagnostics(s.getCCSched(), CCSCHED_DIAGNOSE_TIMINGS);
    schedule_update(s, &manager, 0, false);
    frame(s);
    CHECK_EQ(standin::take_log().find(
                 "ccsched warning: tick 2: action \"Tower::explode()\" of Tower took "),
             0);
    clear_all(s);
}

#if COCOS == 3
void cheer(Node *) {}

TEST(a_std_function_is_named_as_a_timers_is) {
    Cast cast;
    clear_all(cast.s);
    frame(cast.s);
    {
        const cocos2d::SchedulerActionTimer step(&cast.call);
        const std::function<void(Node *)> plain = cheer;
        const std::function<void()> bound = std::bind(&Tower::explode, &cast.tower);
        const cocos2d::SchedulerActionTimer first(plain), second(bound);
    }
    CHECK_EQ(cast.s.table(),
             "Tower: Call | Tower: Tower::explode() | Tower: cheer(cocos2d::Node*)");
}
#endif
