// CCScheduler.cpp for cocos2d-x 3.15 and 3.15.1, backed by ccsched (MIT licence). See its
// docs/swap.md.

#include "CCScheduler.h"
#include "base/ccMacros.h"
#if CC_ENABLE_SCRIPT_BINDING
#include "base/CCScriptSupport.h"
#endif

#define CCSCHED_DROPIN_PROFILE CCSCHED_PROFILE_COCOS3_15
#define CCSCHED_DROPIN_RELEASE 315
#include "ccsched/dropin/cocos3.inl"
