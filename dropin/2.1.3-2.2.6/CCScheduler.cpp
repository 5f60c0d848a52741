// CCScheduler.cpp for cocos2d-x 2.1.3 to 2.2.6, backed by ccsched (MIT licence). See its
// docs/swap.md. Only what sets these versions apart is here.

#include "CCScheduler.h"
#include "cocos2d.h"
#include "script_support/CCScriptSupport.h"

#include "ccsched/dropin/cocos2.inl"
#if __cplusplus >= 201103L
#include "ccsched/dropin/functions.hpp"
#endif

// Whether scheduling an update again sets its pause flag, as it does after 2.2.3. Define it as 0 or
// 1 to decide for yourself. COCOS2D_VERSION stood still from 2.1.0 to 2.2.3 and had moved by 2.2.5,
// so 2.2.4 is known by its name.
#ifndef CCSCHED_DROPIN_UPDATE_AGAIN_SETS_PAUSE
#define CCSCHED_DROPIN_UPDATE_AGAIN_SETS_PAUSE \
    (COCOS2D_VERSION >= 0x00020204 || strstr(cocos2dVersion(), "2.2.4"))
#endif

NS_CC_BEGIN

namespace {

uint32_t version::quirks() {
    return (CCSCHED_DROPIN_UPDATE_AGAIN_SETS_PAUSE) ? CCSCHED_QUIRK_UPDATE_AGAIN_SETS_PAUSE : 0;
}

ccsched_callback version::update_callback(int) { return call_update; }

void version::execute_script(CCTimer *timer, float dt) {
    script_engine()->executeSchedule(timer->getScriptHandler(), dt);
}

const char *name_post(const ccsched_dropin::IndirectPost &post) {
    if (!post.type) return NULL;
#if __cplusplus >= 201103L && CCSCHED_DROPIN_GIVES_NAMES
    if (*post.type == typeid(ccsched_dropin::Action)) {
        return ccsched_dropin::name_of(*static_cast<ccsched_dropin::Action *>(post.callable));
    }
#endif
    return ccsched_dropin::callable_name(*post.type, post.callable);
}

} // namespace

CCTimer::CCTimer()
    : m_pfnSelector(NULL), m_fInterval(0), m_pTarget(NULL), m_nScriptHandler(0), m_fElapsed(-1),
      m_fDelay(0), m_uTimesExecuted(0), m_uRepeat(0), m_bRunForever(false), m_bUseDelay(false) {}

void CCScheduler::scheduleSelector(SEL_SCHEDULE selector, CCObject *target, float interval,
                                   unsigned int repeat, float delay, bool paused) {
    ccsched_dropin::schedule_member(m_pCore, log_line, selector, target, interval, repeat, delay,
                                    paused);
}

void CCScheduler::unscheduleAllForTarget(CCObject *target) {
    ccsched_dropin::clear_target(m_pCore, target);
}

void CCScheduler::unscheduleAll() { ccsched_dropin::clear_from(m_pCore, kCCPrioritySystem); }

void CCScheduler::unscheduleAllWithMinPriority(int minPriority) {
    ccsched_dropin::clear_from(m_pCore, minPriority);
}

void CCScheduler::post(void (*run)(void *), void *kept, void (*destroy)(void *),
                       const std::type_info *type) {
    const ccsched_dropin::IndirectPost value = {run, kept, destroy, name_post, type};
    ccsched_dropin::post(m_pCore, log_line, value);
}

void CCScheduler::removeAllFunctionsToBePerformedInCocosThread() { Library::drop_posts(m_pCore); }

NS_CC_END
