// Scheduler.cpp for axmol 2.2 and later, backed by ccsched (MIT licence). See its docs/swap.md.

#include "Scheduler.h"
#if CCSCHED_DROPIN_AXMOL == 2
#include "base/Macros.h"
#include "base/ScriptSupport.h"
#else
#include "axmol/base/Macros.h"
#include "axmol/base/ScriptSupport.h"
#endif

#include "ccsched/dropin/functions.hpp"

namespace ax {

namespace {

using SchedulerTarget = Object;
using SchedulerKey = std::string_view;

void log_line(void *, uint32_t level, const char *message) {
    AXLOGW("ccsched {}: {}", ccsched_dropin::level_name(level), message);
}

#if AX_ENABLE_SCRIPT_BINDING
void send_script_event(ScriptEvent &event) { ScriptEngineManager::sendEventToLua(event); }
#endif

} // namespace

#if CCSCHED_DROPIN_AXMOL == 2
void Scheduler::runOnAxmolThread(std::function<void()> action) {
    ccsched_dropin::post_action(_core, log_line, std::move(action));
}

void Scheduler::removeAllPendingActions() { ccsched_dropin::Library::drop_posts(_core); }
#endif

} // namespace ax

#define CCSCHED_DROPIN_PROFILE CCSCHED_PROFILE_AXMOL
#define CCSCHED_DROPIN_RELEASE 316
#define CCSCHED_DROPIN_NAMESPACE ax
#define CCSCHED_DROPIN_SCRIPTS AX_ENABLE_SCRIPT_BINDING
#include "ccsched/dropin/scheduler_class.inl"
