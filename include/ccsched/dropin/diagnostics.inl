// Part of the drop-in scheduler, and no interface for games. C++98, without exceptions.
// The methods for diagnostics that the headers of 1.1 do not declare.
//
// The file that includes this one has defined CCSCHED_DROPIN_NAMESPACE, the type SchedulerTarget in
// that namespace, and CCSCHED_DROPIN_CLASS as the scheduler's class.

#include "actions.hpp"

namespace CCSCHED_DROPIN_NAMESPACE {

namespace {
typedef ccsched_dropin::ActionTiming<CCSCHED_DROPIN_CLASS> SchedulerActionTiming;
}

void CCSCHED_DROPIN_CLASS::logTimings() { ccsched_dropin::Reports::ask_for_timings(getCCSched()); }

bool SchedulerActionTimer::isWanted() { return ccsched_dropin::Reports::are_wanted(); }

void SchedulerActionTimer::beginStep(CCSCHED_DROPIN_CLASS *scheduler, SchedulerTarget *node,
                                     SchedulerTarget *action) {
    _timing = SchedulerActionTiming::of_step(scheduler, node, action);
}

void SchedulerActionTimer::beginMethod(SchedulerTarget *object, const void *method) {
    if (!isWanted() || !object || !SchedulerActionTiming::is_in_a_step()) return;
    _timing = SchedulerActionTiming::of_code(ccsched_dropin::method_name(method, object));
}

void SchedulerActionTimer::end() { delete static_cast<SchedulerActionTiming *>(_timing); }

// 2.x has neither std::function nor these Lua bindings.
#ifdef CCSCHED_DROPIN_RELEASE
void SchedulerActionTimer::beginFunction(const void *function, const std::type_info &type,
                                         const void *pointer) {
    if (!SchedulerActionTiming::is_in_a_step()) return;
    _timing = SchedulerActionTiming::of_code(ccsched_dropin::name_of(function, type, pointer));
}

const char *Scheduler::luaModule() { return ccsched_dropin::Lua::module_for(_core); }

double Scheduler::answerLua(const char *request, const char *text, const char *node,
                            double number) {
    return ccsched_dropin::Lua::answer(request, text, node, number);
}
#endif

} // namespace CCSCHED_DROPIN_NAMESPACE
