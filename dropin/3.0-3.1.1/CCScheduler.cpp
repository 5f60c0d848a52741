// CCScheduler.cpp for cocos2d-x 3.0 to 3.1.1, backed by ccsched (MIT licence). See its
// docs/swap.md.

#include "CCScheduler.h"
#include "ccMacros.h"
#if CC_ENABLE_SCRIPT_BINDING
#include "CCScriptSupport.h"
#endif

#define CCSCHED_DROPIN_PROFILE CCSCHED_PROFILE_COCOS3_0
#define CCSCHED_DROPIN_RELEASE 300
#include "ccsched/dropin/cocos3.inl"
