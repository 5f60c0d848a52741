// Part of the drop-in CCScheduler.cpp, and no interface for games. C++98, without exceptions.
// The methods that all 2.x versions share. The file that includes this one has included the
// engine's headers, and defines the `version` functions. It may be the CCScheduler.cpp of an older
// release of ccsched, so this file may use only the members that the header of 1.1 declares.

#include "calls.hpp"

#include <string>

NS_CC_BEGIN

namespace {

using ccsched_dropin::Library;

typedef CCObject SchedulerTarget;
typedef ccsched_dropin::Identities<CCObject> SchedulerIdentities;

namespace version {
uint32_t quirks();
ccsched_callback update_callback(int priority);
void execute_script(CCTimer *timer, float dt);
} // namespace version

// On Android, CCLog up to 2.1.4 uses its own result as a format string, so no % may reach it. The
// escape is the one that the library uses in names.
void log_line(void *, uint32_t level, const char *message) {
    std::string text;
    for (; *message; ++message) {
        if (*message == '%') {
            text += "\\x25";
        } else {
            text += *message;
        }
    }
    CCLog("ccsched %s: %s", ccsched_dropin::level_name(level), text.c_str());
}

void retain_target(void *, void *target) { static_cast<CCObject *>(target)->retain(); }

void release_target(void *, void *target) { static_cast<CCObject *>(target)->release(); }

void call_update(void *target, float dt) { static_cast<CCObject *>(target)->update(dt); }

CCScriptEngineProtocol *script_engine() {
    return CCScriptEngineManager::sharedManager()->getScriptEngine();
}

struct ScriptHost {
    static bool exists() { return script_engine() != NULL; }
};

void call_script_timer(CCTimer *timer, float dt) {
    if (timer->getScriptHandler() != 0 && ScriptHost::exists()) version::execute_script(timer, dt);
}

void call_script_entry(void *entry, float dt) {
    call_script_timer(static_cast<CCSchedulerScriptHandlerEntry *>(entry)->getTimer(), dt);
}

ccsched_t *create_core() {
    ccsched_options options = ccsched_dropin::sized<ccsched_options>();
    options.profile = CCSCHED_PROFILE_COCOS2;
    options.quirks = version::quirks();
    options.retain = retain_target;
    options.release = release_target;
    options.log = log_line;
    return ccsched_dropin::create(options);
}

CCTimer *new_autoreleased_timer() {
    CCTimer *timer = new CCTimer();
    timer->autorelease();
    return timer;
}

} // namespace

// CCTimer, for those who tick one themselves. The scheduler has no use for it.

CCTimer *CCTimer::timerWithTarget(CCObject *target, SEL_SCHEDULE selector) {
    return timerWithTarget(target, selector, 0);
}

CCTimer *CCTimer::timerWithTarget(CCObject *target, SEL_SCHEDULE selector, float seconds) {
    CCTimer *timer = new_autoreleased_timer();
    timer->initWithTarget(target, selector, seconds, kCCRepeatForever, 0);
    return timer;
}

CCTimer *CCTimer::timerWithScriptHandler(int handler, float seconds) {
    CCTimer *timer = new_autoreleased_timer();
    timer->initWithScriptHandler(handler, seconds);
    return timer;
}

bool CCTimer::initWithTarget(CCObject *target, SEL_SCHEDULE selector) {
    return initWithTarget(target, selector, 0, kCCRepeatForever, 0);
}

bool CCTimer::initWithTarget(CCObject *target, SEL_SCHEDULE selector, float seconds,
                             unsigned int repeat, float delay) {
    m_pTarget = target;
    m_pfnSelector = selector;
    m_fInterval = seconds;
    repeatLimit() = repeat;
    m_fDelay = delay;
    m_bRunForever = repeat == (kCCRepeatForever);
    m_bUseDelay = delay > 0;
    m_fElapsed = -1;
    return true;
}

bool CCTimer::initWithScriptHandler(int handler, float seconds) {
    m_nScriptHandler = handler;
    m_fInterval = seconds;
    m_fElapsed = -1;
    return true;
}

void CCTimer::update(float dt) {
    if (m_fElapsed == -1) {
        m_fElapsed = 0;
        callCount() = 0;
        return;
    }
    // Fixed before the call, which may initialise this timer anew.
    const bool waiting = m_bUseDelay;
    const bool counted = waiting || !m_bRunForever;

    m_fElapsed += dt;
    if (m_fElapsed >= (waiting ? m_fDelay : m_fInterval)) {
        if (m_pTarget && m_pfnSelector) (m_pTarget->*m_pfnSelector)(m_fElapsed);
        call_script_timer(this, m_fElapsed);
        m_fElapsed = waiting ? m_fElapsed - m_fDelay : 0;
        if (counted) ++callCount();
        if (waiting) m_bUseDelay = false;
    }
    // As in the engine, a spent timer goes on, and ends its namesake on the director's scheduler.
    if (counted && !m_bRunForever && callCount() > repeatLimit()) {
        CCDirector::sharedDirector()->getScheduler()->unscheduleSelector(m_pfnSelector, m_pTarget);
    }
}

// CCScheduler

CCScheduler::CCScheduler() : m_fTimeScale(1), m_fAppliedTimeScale(1), m_pCore(create_core()) {}

CCScheduler::~CCScheduler() { ccsched_dropin::destroy(m_pCore); }

ccsched_t *CCScheduler::getCCSched() const { return m_pCore; }

void CCScheduler::setTimeScale(float timeScale) {
    ccsched_dropin::set_time_scale(m_pCore, timeScale, m_fTimeScale, m_fAppliedTimeScale);
}

void CCScheduler::update(float dt) {
#if CCSCHED_DROPIN_EXPERIMENTS
    if (Library::is_recording() && CCDirector::sharedDirector()->getScheduler() == this) {
        Library::note_directors(m_pCore);
    }
#endif
    ccsched_dropin::tick(m_pCore, dt, m_fTimeScale, m_fAppliedTimeScale);
}

void CCScheduler::scheduleSelector(SEL_SCHEDULE selector, CCObject *target, float interval,
                                   bool paused) {
    ccsched_dropin::schedule_member(m_pCore, log_line, selector, target, interval, kCCRepeatForever,
                                    0, paused);
}

void CCScheduler::scheduleUpdateForTarget(CCObject *target, int priority, bool paused) {
    if (!ccsched_dropin::has_update_target(target)) return;
    ccsched_update_desc desc =
        ccsched_dropin::update_desc(target, version::update_callback(priority), priority, paused);
    if (!ccsched_dropin::wants_names(m_pCore)) return Library::schedule_update(m_pCore, desc);
    ccsched_dropin::schedule_named_update(m_pCore, desc, ccsched_dropin::class_name_of(target));
}

unsigned int CCScheduler::scheduleScriptFunc(unsigned int handler, float interval, bool paused) {
    CCSchedulerScriptHandlerEntry *entry =
        CCSchedulerScriptHandlerEntry::create(static_cast<int>(handler), interval, paused);
    return ccsched_dropin::schedule_script<ScriptHost>(m_pCore, entry, call_script_entry, interval,
                                                       paused);
}

void CCScheduler::unscheduleSelector(SEL_SCHEDULE selector, CCObject *target) {
    ccsched_dropin::unschedule_member(m_pCore, selector, target);
}

void CCScheduler::unscheduleUpdateForTarget(const CCObject *target) {
    ccsched_dropin::unschedule_update(m_pCore, const_cast<CCObject *>(target));
}

void CCScheduler::unscheduleScriptEntry(unsigned int id) {
    Library::unschedule_script(m_pCore, id);
}

void CCScheduler::pauseTarget(CCObject *target) { Library::pause_target(m_pCore, target); }

void CCScheduler::resumeTarget(CCObject *target) {
    SchedulerIdentities::resuming(m_pCore, target);
    Library::resume_target(m_pCore, target);
}

bool CCScheduler::isTargetPaused(CCObject *target) {
    return ccsched_dropin::is_target_paused(m_pCore, target);
}

CCSet *CCScheduler::pauseAllTargets() { return pauseAllTargetsWithMinPriority(kCCPrioritySystem); }

CCSet *CCScheduler::pauseAllTargetsWithMinPriority(int minPriority) {
    CCSet *paused = new CCSet();
    paused->autorelease();
    const std::vector<void *> targets = ccsched_dropin::pause_from(m_pCore, minPriority);
    for (size_t i = 0; i < targets.size(); ++i) {
        paused->addObject(static_cast<CCObject *>(targets[i]));
    }
    return paused;
}

void CCScheduler::resumeTargets(CCSet *targets) {
    if (!ccsched_dropin::require(targets != NULL, "resumeTargets needs a set")) return;
    for (CCSetIterator it = targets->begin(); it != targets->end(); ++it) resumeTarget(*it);
}

NS_CC_END

#ifdef CCSCHED_DROPIN_DIAGNOSES
#define CCSCHED_DROPIN_NAMESPACE cocos2d
#define CCSCHED_DROPIN_CLASS CCScheduler
#include "diagnostics.inl"
#endif
