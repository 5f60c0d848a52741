// CCScheduler.cpp for cocos2d-x 3.16 to 4.0, backed by ccsched (MIT licence). See its docs/swap.md.

#include "CCScheduler.h"
#include "base/ccMacros.h"
#if CC_ENABLE_SCRIPT_BINDING
#include "base/CCScriptSupport.h"
#endif

#include "ccsched/dropin/calls.hpp"

#include <climits>
#include <utility>

NS_CC_BEGIN

namespace {

using PostedFunction = std::function<void()>;

void log_line(void *, uint32_t level, const char *message) {
    cocos2d::log("ccsched %s: %s", ccsched_dropin::level_name(level), message);
}

void call_function(void *function, float dt) {
    const ccSchedulerFunc &callback = *static_cast<ccSchedulerFunc *>(function);
    if (callback) callback(dt);
}

void call_posted(void *function) { (*static_cast<PostedFunction *>(function))(); }

// Makes a copy of `callback` the context of a timer or an update.
template <class Desc> bool keep_function(Desc &desc, const ccSchedulerFunc &callback) {
    desc.callback = call_function;
    desc.destroy = &ccsched_dropin::delete_context<ccSchedulerFunc>;
    desc.context = new (std::nothrow) ccSchedulerFunc(callback);
    return ccsched_dropin::allocated(desc.context, log_line);
}

// Without a target the library would make an update that no engine call could reach again.
bool has_update_target(const void *target) {
    return ccsched_dropin::require(target != nullptr, log_line, "an update needs a target");
}

ccsched_selector key_selector(const std::string &key) {
    ccsched_selector selector = ccsched_selector();
    selector.kind = CCSCHED_SELECTOR_KEY;
    selector.bytes = key.data();
    selector.length = key.size();
    return selector;
}

bool has_timer(ccsched_t *core, const void *target, const ccsched_selector &selector) {
    return ccsched_find_timer_ex(core, const_cast<void *>(target), &selector, nullptr) ==
           CCSCHED_OK;
}

ccsched_t *create_core() {
    auto options = ccsched_dropin::sized<ccsched_options>();
    options.profile = CCSCHED_PROFILE_COCOS3;
    options.log = log_line;
    return ccsched_dropin::create(options);
}

#if CC_ENABLE_SCRIPT_BINDING
void call_script_entry(void *entry, float dt) {
    static_cast<SchedulerScriptHandlerEntry *>(entry)->getTimer()->trigger(dt);
}
#endif

} // namespace

// The timers, for those who tick one themselves. The scheduler has no use for them.

Timer::Timer()
    : _scheduler(nullptr), _elapsed(-1), _interval(0), _delay(0), _timesExecuted(0), _repeat(0),
      _runForever(false), _useDelay(false), _aborted(false) {}

void Timer::setupTimerWithInterval(float seconds, unsigned int repeat, float delay) {
    _interval = seconds;
    _repeat = repeat;
    _delay = delay;
    _runForever = repeat == CC_REPEAT_FOREVER;
    _useDelay = delay > 0;
    _timesExecuted = 0;
    _elapsed = -1;
}

bool Timer::isExhausted() const { return _timesExecuted > _repeat && !_runForever; }

// A callback may set this timer up anew, so each step reads the members afresh.
void Timer::update(float dt) {
    if (_elapsed == -1) {
        _timesExecuted = 0;
        _elapsed = 0;
        return;
    }
    const auto fire = [this](float time) {
        ++_timesExecuted;
        trigger(time);
    };

    _elapsed += dt;
    if (_useDelay) {
        if (_elapsed < _delay) return;
        fire(_delay);
        _elapsed -= _delay;
        _useDelay = false;
        if (isExhausted()) return cancel();
    }

    const float period = _interval > 0 ? _interval : _elapsed;
    for (unsigned int calls = 0; !_aborted && _elapsed >= period; ++calls) {
        if (calls == CCSCHED_MAX_CALLS_PER_TICK) {
            log_line(nullptr, CCSCHED_LOG_WARNING,
                     "a Timer cannot catch up; its backlog is dropped");
            _elapsed = 0;
            return;
        }
        fire(period);
        _elapsed -= period;
        if (isExhausted()) return cancel();
        if (_elapsed <= 0) return;
    }
}

TimerTargetSelector::TimerTargetSelector() : _target(nullptr), _selector(nullptr) {}

bool TimerTargetSelector::initWithSelector(Scheduler *scheduler, SEL_SCHEDULE selector, Ref *target,
                                           float seconds, unsigned int repeat, float delay) {
    setupTimerWithInterval(seconds, repeat, delay);
    _scheduler = scheduler;
    _selector = selector;
    _target = target;
    return true;
}

void TimerTargetSelector::trigger(float dt) {
    if (_selector && _target) (_target->*_selector)(dt);
}

void TimerTargetSelector::cancel() {
    if (_scheduler) _scheduler->unschedule(_selector, _target);
}

TimerTargetCallback::TimerTargetCallback() : _target(nullptr) {}

bool TimerTargetCallback::initWithCallback(Scheduler *scheduler, const ccSchedulerFunc &callback,
                                           void *target, const std::string &key, float seconds,
                                           unsigned int repeat, float delay) {
    setupTimerWithInterval(seconds, repeat, delay);
    _scheduler = scheduler;
    _callback = callback;
    _target = target;
    _key = key;
    return true;
}

void TimerTargetCallback::trigger(float dt) { call_function(&_callback, dt); }

void TimerTargetCallback::cancel() {
    if (_scheduler) _scheduler->unschedule(_key, _target);
}

#if CC_ENABLE_SCRIPT_BINDING
bool TimerScriptHandler::initWithScriptHandler(int handler, float seconds) {
    _scriptHandler = handler;
    _interval = seconds;
    _elapsed = -1;
    return true;
}

void TimerScriptHandler::trigger(float dt) {
    if (_scriptHandler == 0) return;
    SchedulerScriptData call(_scriptHandler, dt);
    ScriptEvent event(kScheduleEvent, &call);
    ScriptEngineManager::getInstance()->getScriptEngine()->sendEvent(&event);
}

void TimerScriptHandler::cancel() {}
#endif

// Scheduler

const int Scheduler::PRIORITY_SYSTEM = INT_MIN;
const int Scheduler::PRIORITY_NON_SYSTEM_MIN = INT_MIN + 1;

Scheduler::Scheduler() : _timeScale(1), _appliedTimeScale(1), _core(create_core()) {}

Scheduler::~Scheduler() { ccsched_dropin::destroy(_core, log_line); }

ccsched_t *Scheduler::getCCSched() const { return _core; }

void Scheduler::setTimeScale(float timeScale) {
    ccsched_dropin::set_time_scale(_core, timeScale, _timeScale, _appliedTimeScale);
}

void Scheduler::update(float dt) { ccsched_dropin::tick(_core, dt, _timeScale, _appliedTimeScale); }

void Scheduler::schedule(const ccSchedulerFunc &callback, void *target, float interval,
                         unsigned int repeat, float delay, bool paused, const std::string &key) {
    // The target is unnamed: behind a void * there may be no object at all.
    auto desc = ccsched_dropin::timer_desc(target, interval, repeat, delay, paused);
    desc.selector = key_selector(key);
    if (keep_function(desc, callback)) ccsched_schedule_timer_ex(_core, &desc, nullptr);
}

void Scheduler::schedule(const ccSchedulerFunc &callback, void *target, float interval, bool paused,
                         const std::string &key) {
    schedule(callback, target, interval, CC_REPEAT_FOREVER, 0, paused, key);
}

void Scheduler::schedule(SEL_SCHEDULE selector, Ref *target, float interval, unsigned int repeat,
                         float delay, bool paused) {
    ccsched_dropin::schedule_member(_core, log_line, selector, target, interval, repeat, delay,
                                    paused);
}

void Scheduler::schedule(SEL_SCHEDULE selector, Ref *target, float interval, bool paused) {
    schedule(selector, target, interval, CC_REPEAT_FOREVER, 0, paused);
}

void Scheduler::scheduleDirectUpdate(void (*call)(void *, float), void *target,
                                     const std::type_info *type, int priority, bool paused) {
    if (!has_update_target(target)) return;
    auto desc = ccsched_dropin::sized<ccsched_update_desc>();
    desc.callback = call;
    ccsched_dropin::schedule_update(_core, desc, target, type, priority, paused);
}

void Scheduler::schedulePerFrame(const ccSchedulerFunc &callback, void *target, int priority,
                                 bool paused) {
    auto desc = ccsched_dropin::sized<ccsched_update_desc>();
    if (!has_update_target(target) || !keep_function(desc, callback)) return;
    ccsched_dropin::schedule_update(_core, desc, target, nullptr, priority, paused);
}

void Scheduler::unschedule(const std::string &key, void *target) {
    const ccsched_selector selector = key_selector(key);
    if (target) ccsched_unschedule_timer_ex(_core, target, &selector);
}

void Scheduler::unschedule(SEL_SCHEDULE selector, Ref *target) {
    ccsched_dropin::unschedule_member(_core, selector, target);
}

void Scheduler::unscheduleUpdate(void *target) {
    if (target) ccsched_unschedule_update(_core, target);
}

void Scheduler::unscheduleAllForTarget(void *target) {
    if (target) ccsched_clear_target(_core, target);
}

void Scheduler::unscheduleAll() { ccsched_clear_from(_core, PRIORITY_SYSTEM); }

void Scheduler::unscheduleAllWithMinPriority(int minPriority) {
    ccsched_clear_from(_core, minPriority);
}

#if CC_ENABLE_SCRIPT_BINDING
unsigned int Scheduler::scheduleScriptFunc(unsigned int handler, float interval, bool paused) {
    auto *entry = SchedulerScriptHandlerEntry::create(static_cast<int>(handler), interval, paused);
    return ccsched_dropin::schedule_script(_core, log_line, entry, call_script_entry, interval,
                                           paused);
}

void Scheduler::unscheduleScriptEntry(unsigned int id) { ccsched_unschedule_script(_core, id); }
#endif

bool Scheduler::isScheduled(const std::string &key, const void *target) const {
    return has_timer(_core, target, key_selector(key));
}

bool Scheduler::isScheduled(SEL_SCHEDULE selector, const Ref *target) const {
    return has_timer(_core, target, ccsched_dropin::member_selector(selector));
}

void Scheduler::pauseTarget(void *target) { ccsched_pause_target(_core, target); }

void Scheduler::resumeTarget(void *target) { ccsched_resume_target(_core, target); }

bool Scheduler::isTargetPaused(void *target) {
    return ccsched_dropin::is_target_paused(_core, target);
}

std::set<void *> Scheduler::pauseAllTargets() {
    return pauseAllTargetsWithMinPriority(PRIORITY_SYSTEM);
}

std::set<void *> Scheduler::pauseAllTargetsWithMinPriority(int minPriority) {
    const std::vector<void *> targets = ccsched_dropin::pause_from(_core, minPriority);
    return std::set<void *>(targets.begin(), targets.end());
}

void Scheduler::resumeTargets(const std::set<void *> &targets) {
    for (void *target : targets) resumeTarget(target);
}

void Scheduler::performFunctionInCocosThread(std::function<void()> function) {
    ccsched_dropin::post(_core, log_line, call_posted,
                         new (std::nothrow) PostedFunction(std::move(function)),
                         &ccsched_dropin::delete_context<PostedFunction>);
}

void Scheduler::removeAllFunctionsToBePerformedInCocosThread() { ccsched_drop_posts(_core); }

NS_CC_END
