// CCScheduler.cpp for cocos2d-x 3.16 to 4.0, backed by ccsched (MIT licence). See its docs/swap.md.

#include "CCScheduler.h"
#include "base/ccMacros.h"
#if CC_ENABLE_SCRIPT_BINDING
#include "base/CCScriptSupport.h"
#endif

#define CCSCHED_DROPIN_PROFILE CCSCHED_PROFILE_COCOS3
#define CCSCHED_DROPIN_RELEASE 316
#include "ccsched/dropin/cocos3.inl"
