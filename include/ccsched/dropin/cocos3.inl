// Part of the drop-in scheduler, and no interface for games. C++11.
// What cocos2d-x 3.0 to 4.0 have in common, and their forks name differently. The file that
// includes this one has included the engine's headers, and has defined CCSCHED_DROPIN_PROFILE and
// CCSCHED_DROPIN_RELEASE, which scheduler_class.inl explains.

#include "functions.hpp"

#define CCSCHED_DROPIN_NAMESPACE cocos2d
#define CCSCHED_DROPIN_SCRIPTS CC_ENABLE_SCRIPT_BINDING

namespace cocos2d {

namespace {

typedef Ref SchedulerTarget;
typedef const std::string &SchedulerKey;

void log_line(void *, uint32_t level, const char *message) {
    cocos2d::log("ccsched %s: %s", ccsched_dropin::level_name(level), message);
}

#if CCSCHED_DROPIN_SCRIPTS
void send_script_event(ScriptEvent &event) {
    ScriptEngineManager::getInstance()->getScriptEngine()->sendEvent(&event);
}
#endif

} // namespace

#if CCSCHED_DROPIN_RELEASE >= 316
void Scheduler::performFunctionInCocosThread(std::function<void()> function) {
    ccsched_dropin::post_action(_core, log_line, std::move(function));
}
#else
void Scheduler::performFunctionInCocosThread(const std::function<void()> &function) {
    ccsched_dropin::post_action(_core, log_line, ccsched_dropin::Action(function));
}
#endif

#if CCSCHED_DROPIN_RELEASE >= 315
void Scheduler::removeAllFunctionsToBePerformedInCocosThread() {
    ccsched_dropin::Library::drop_posts(_core);
}
#endif

} // namespace cocos2d

#include "scheduler_class.inl"
