// CCScheduler.cpp for cocos2d-x 3.8 to 3.14.1, backed by ccsched (MIT licence). See its
// docs/swap.md.

#include "CCScheduler.h"
#include "base/ccMacros.h"
#if CC_ENABLE_SCRIPT_BINDING
#include "base/CCScriptSupport.h"
#endif

#define CCSCHED_DROPIN_PROFILE CCSCHED_PROFILE_COCOS3_8
#define CCSCHED_DROPIN_RELEASE 308
#include "ccsched/dropin/cocos3.inl"

void cocos2d::Scheduler::removeAllFunctionsToBePerformedInCocosThread() {
    ccsched_dropin::Library::drop_posts(_core);
}
