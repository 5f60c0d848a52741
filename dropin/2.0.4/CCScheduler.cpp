// CCScheduler.cpp for cocos2d-x 2.0.4, backed by ccsched (MIT licence). See its docs/swap.md.
// Only what sets this version apart is here.

#include "CCScheduler.h"
#include "cocos2d.h"
#include "script_support/CCScriptSupport.h"

#include "ccsched/dropin/cocos2.inl"

NS_CC_BEGIN

namespace {

// This version's JavaScript bindings get their updates from the scheduler, at priority 0 only.
void call_javascript_and_update(void *target, float dt) {
    CCScriptEngineProtocol *engine = script_engine();
    if (engine && engine->getScriptType() == kScriptTypeJavascript) {
        // The target may be no node. The bindings only look its address up.
        engine->executeSchedule(NULL, dt, static_cast<CCNode *>(target));
    }
    call_update(target, dt);
}

uint32_t version::quirks() { return CCSCHED_QUIRK_PAUSED_IGNORES_UPDATE; }

ccsched_callback version::update_callback(int priority) {
    return priority == 0 ? call_javascript_and_update : call_update;
}

void version::execute_script(CCTimer *timer, float dt) {
    script_engine()->executeSchedule(timer, dt);
}

} // namespace

CCTimer::CCTimer()
    : m_pfnSelector(NULL), m_fInterval(0), m_pTarget(NULL), m_nScriptHandler(0), m_fElapsed(0),
      m_fDelay(0), m_nTimesExecuted(0), m_nRepeat(0), m_bRunForever(false), m_bUseDelay(false) {}

void CCScheduler::scheduleSelector(SEL_SCHEDULE selector, CCObject *target, float interval,
                                   bool paused, unsigned int repeat, float delay) {
    ccsched_dropin::schedule_member(m_pCore, log_line, selector, target, interval, repeat, delay,
                                    paused);
}

void CCScheduler::unscheduleAllSelectorsForTarget(CCObject *target) {
    ccsched_dropin::clear_target(m_pCore, target);
}

void CCScheduler::unscheduleAllSelectors() {
    ccsched_dropin::clear_from(m_pCore, kCCPrioritySystem);
}

void CCScheduler::unscheduleAllSelectorsWithMinPriority(int minPriority) {
    ccsched_dropin::clear_from(m_pCore, minPriority);
}

NS_CC_END
