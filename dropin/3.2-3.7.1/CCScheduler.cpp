// CCScheduler.cpp for cocos2d-x 3.2 to 3.7.1 and quick-cocos2d-x 3.x, backed by ccsched (MIT
// licence). See its docs/swap.md.

#include "CCScheduler.h"
#include "base/ccMacros.h"
#if CC_ENABLE_SCRIPT_BINDING
#include "base/CCScriptSupport.h"
#endif

#define CCSCHED_DROPIN_PROFILE CCSCHED_PROFILE_COCOS3_2
#define CCSCHED_DROPIN_RELEASE 302
#include "ccsched/dropin/cocos3.inl"
