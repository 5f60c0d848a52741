// Part of the drop-in scheduler, and no interface for games. C++11.
// The Scheduler class of cocos2d-x 3.0 to 4.0 and of their forks, but for the methods that post.
//
// The file that includes this one has included the engine's headers, and has defined:
//   CCSCHED_DROPIN_PROFILE     the library's rules for this engine
//   CCSCHED_DROPIN_RELEASE     the first release of cocos2d-x with such classes: 302 is 3.2
//   CCSCHED_DROPIN_NAMESPACE   the engine's namespace
//   CCSCHED_DROPIN_SCRIPTS     whether the engine has script bindings
// and in that namespace the types SchedulerTarget and SchedulerKey, and the functions log_line and
// send_script_event. cocos3.inl does most of that for cocos2d-x itself.

#include "functions.hpp"
#include "lua.hpp"

#include <climits>

namespace CCSCHED_DROPIN_NAMESPACE {

namespace {

using ccsched_dropin::Library;

// From this release on, a node's destructor clears its entries, and the Director cleans its running
// scene up before it calls unscheduleAll.
const bool tidies_up = CCSCHED_DROPIN_RELEASE >= 308;

using SchedulerIdentities = ccsched_dropin::Identities<SchedulerTarget>;

// The engine's macro for this has had three names.
const unsigned int repeat_forever = UINT_MAX - 1;

ccsched_t *create_core() {
    auto options = ccsched_dropin::sized<ccsched_options>();
    options.profile = CCSCHED_DROPIN_PROFILE;
    options.log = log_line;
    return ccsched_dropin::create(options);
}

#if CCSCHED_DROPIN_SCRIPTS
struct ScriptHost {
    static bool exists() {
        return ScriptEngineManager::getInstance()->getScriptEngine() != nullptr;
    }
};

void call_script_handler(int handler, float dt) {
    if (handler == 0 || !ScriptHost::exists()) return;
    SchedulerScriptData call(handler, dt);
    ScriptEvent event(kScheduleEvent, &call);
    send_script_event(event);
}

void call_script_entry(void *entry, float dt) {
    TimerScriptHandler *timer = static_cast<SchedulerScriptHandlerEntry *>(entry)->getTimer();
    call_script_handler(timer->getScriptHandler(), dt);
}
#endif

} // namespace

const int Scheduler::PRIORITY_SYSTEM = INT_MIN;
const int Scheduler::PRIORITY_NON_SYSTEM_MIN = INT_MIN + 1;

Scheduler::Scheduler() : _timeScale(1), _appliedTimeScale(1), _core(create_core()) {}

Scheduler::~Scheduler() {
    ccsched_dropin::Lua::destroying(_core);
    ccsched_dropin::destroy(_core);
}

ccsched_t *Scheduler::getCCSched() const { return _core; }

void Scheduler::setTimeScale(float timeScale) {
    ccsched_dropin::set_time_scale(_core, timeScale, _timeScale, _appliedTimeScale);
}

void Scheduler::update(float dt) { ccsched_dropin::tick(_core, dt, _timeScale, _appliedTimeScale); }

void Scheduler::scheduleKeyed(const ccSchedulerFunc &callback, void *target, float interval,
                              unsigned int repeat, float delay, bool paused, SchedulerKey key,
                              ClassFinder findClass) {
    auto desc = ccsched_dropin::timer_desc(target, interval, repeat, delay, paused);
    desc.selector = ccsched_dropin::key_selector(key);
    ccsched_dropin::schedule_function(_core, desc, callback, findClass);
}

void Scheduler::schedule(const ccSchedulerFunc &callback, void *target, float interval,
                         unsigned int repeat, float delay, bool paused, SchedulerKey key) {
    scheduleKeyed(callback, target, interval, repeat, delay, paused, key, nullptr);
}

void Scheduler::schedule(const ccSchedulerFunc &callback, void *target, float interval, bool paused,
                         SchedulerKey key) {
    scheduleKeyed(callback, target, interval, repeat_forever, 0, paused, key, nullptr);
}

void Scheduler::schedule(SEL_SCHEDULE selector, SchedulerTarget *target, float interval,
                         unsigned int repeat, float delay, bool paused) {
    ccsched_dropin::schedule_member(_core, log_line, selector, target, interval, repeat, delay,
                                    paused);
}

void Scheduler::schedule(SEL_SCHEDULE selector, SchedulerTarget *target, float interval,
                         bool paused) {
    ccsched_dropin::schedule_member(_core, log_line, selector, target, interval, repeat_forever, 0,
                                    paused);
}

void Scheduler::scheduleDirectUpdate(void (*call)(void *, float), void *target, int priority,
                                     bool paused, ClassFinder findClass) {
    if (!ccsched_dropin::has_update_target(target)) return;
    auto desc = ccsched_dropin::update_desc(target, call, priority, paused);
    if (!ccsched_dropin::wants_names(_core)) return Library::schedule_update(_core, desc);
    ccsched_dropin::schedule_named_update(_core, desc,
                                          ccsched_dropin::class_name(findClass, target));
}

void Scheduler::schedulePerFrame(const ccSchedulerFunc &callback, void *target, int priority,
                                 bool paused) {
    if (!ccsched_dropin::has_update_target(target)) return;
    auto desc = ccsched_dropin::update_desc(target, nullptr, priority, paused);
    if (ccsched_dropin::wants_names(_core)) desc.name = ccsched_dropin::name_of(callback);
    if (!ccsched_dropin::keep_function(desc, callback)) return;
    Library::schedule_update(_core, desc);
}

void Scheduler::unschedule(SchedulerKey key, void *target) {
    ccsched_dropin::unschedule_timer(_core, target, ccsched_dropin::key_selector(key));
}

void Scheduler::unschedule(SEL_SCHEDULE selector, SchedulerTarget *target) {
    ccsched_dropin::unschedule_member(_core, selector, target);
}

void Scheduler::unscheduleUpdate(void *target) { ccsched_dropin::unschedule_update(_core, target); }

void Scheduler::unscheduleAllForTarget(void *target) {
    if (!tidies_up) SchedulerIdentities::clearing(_core, target);
    ccsched_dropin::clear_target(_core, target);
}

void Scheduler::unscheduleAll() { unscheduleAllWithMinPriority(PRIORITY_SYSTEM); }

void Scheduler::unscheduleAllWithMinPriority(int minPriority) {
    ccsched_dropin::clear_from(_core, minPriority, tidies_up);
}

#if CCSCHED_DROPIN_SCRIPTS
unsigned int Scheduler::scheduleScriptFunc(unsigned int handler, float interval, bool paused) {
    auto *entry = SchedulerScriptHandlerEntry::create(static_cast<int>(handler), interval, paused);
    return ccsched_dropin::schedule_script<ScriptHost>(_core, entry, call_script_entry, interval,
                                                       paused);
}

void Scheduler::unscheduleScriptEntry(unsigned int id) { Library::unschedule_script(_core, id); }
#endif

#if CCSCHED_DROPIN_RELEASE >= 316
#define CCSCHED_DROPIN_CONST const
#else
#define CCSCHED_DROPIN_CONST
#endif

bool Scheduler::isScheduled(SchedulerKey key,
                            CCSCHED_DROPIN_CONST void *target) CCSCHED_DROPIN_CONST {
    return ccsched_dropin::has_timer(_core, target, ccsched_dropin::key_selector(key));
}

bool Scheduler::isScheduled(SEL_SCHEDULE selector,
                            CCSCHED_DROPIN_CONST SchedulerTarget *target) CCSCHED_DROPIN_CONST {
    return ccsched_dropin::has_timer(_core, target, ccsched_dropin::member_selector(selector));
}

void Scheduler::pauseTarget(void *target) { Library::pause_target(_core, target); }

void Scheduler::resumeTarget(void *target) {
    if (!tidies_up) SchedulerIdentities::resuming(_core, target);
    Library::resume_target(_core, target);
}

bool Scheduler::isTargetPaused(void *target) { return Library::is_target_paused(_core, target); }

std::set<void *> Scheduler::pauseAllTargets() {
    return pauseAllTargetsWithMinPriority(PRIORITY_SYSTEM);
}

std::set<void *> Scheduler::pauseAllTargetsWithMinPriority(int minPriority) {
    const std::vector<void *> targets = ccsched_dropin::pause_from(_core, minPriority);
    return std::set<void *>(targets.begin(), targets.end());
}

void Scheduler::resumeTargets(const std::set<void *> &targets) {
    for (void *target : targets) Library::resume_target(_core, target);
}

} // namespace CCSCHED_DROPIN_NAMESPACE

#include "timer_classes.inl"

#ifdef CCSCHED_DROPIN_DIAGNOSES
#define CCSCHED_DROPIN_CLASS Scheduler
#include "diagnostics.inl"
#endif
