// Part of the drop-in scheduler, and no interface for games. C++98, without exceptions.
// Times a step of one of the engine's actions, or the code that a CallFunc calls in such a step.

#ifndef CCSCHED_DROPIN_ACTIONS_HPP
#define CCSCHED_DROPIN_ACTIONS_HPP

#include "names.hpp"
#include "pool.hpp"
#include "reports.hpp"

namespace ccsched_dropin {

// Names are found before the call, which may free what they were read from.
template <class Scheduler> class ActionTiming : public Pooled<ActionTiming<Scheduler> > {
public:
    // Both give NULL if there is nothing to time.
    template <class Object>
    static ActionTiming *of_step(Scheduler *scheduler, Object *node, Object *action) {
        if (!scheduler || !(diagnostics(scheduler->getCCSched()) & CCSCHED_DIAGNOSE_TIMINGS)) {
            return NULL;
        }
        ActionTiming *step =
            new ActionTiming(scheduler, class_name_of(action), class_name_of(node));
        if (step && running().is_taken.try_set()) {
            running().step = step;
            running().thread.set(this_thread());
        }
        return step;
    }

    // A CallFunc's own pointer to its node may be stale if the game calls `execute` itself. So the
    // node is that of the running step. Ask `is_in_a_step` first.
    static ActionTiming *of_code(const char *name) {
        return new ActionTiming(running().step->scheduler_, name, running().step->node_name_);
    }

    static bool is_in_a_step() { return running().thread.get() == this_thread(); }

    ~ActionTiming() {
        const double seconds = ccsched_real_time() - start_;
        if (is_in_a_step() && running().step == this) {
            running().thread.set(NULL);
            running().is_taken.clear();
        }
        ccsched_add_timing(scheduler_->getCCSched(), name_, node_name_, seconds);
        scheduler_->release();
    }

private:
    ActionTiming(Scheduler *scheduler, const char *name, const char *node_name)
        : scheduler_(scheduler), name_(name), node_name_(node_name), start_(ccsched_real_time()) {
        scheduler_->retain();
    }

    struct Running {
        Flag is_taken;
        AtomicPointer thread;
        const ActionTiming *step;
    };

    static Running &running() {
        static Running state;
        return state;
    }

    Scheduler *scheduler_;
    const char *name_;
    const char *node_name_;
    double start_;
};

} // namespace ccsched_dropin

#endif
