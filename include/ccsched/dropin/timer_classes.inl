// Part of the drop-in scheduler, and no interface for games. C++11. See scheduler_class.inl.
// The Timer classes, for games that tick one themselves. The scheduler has no use for them.

// Before 3.8, `trigger` takes no argument and passes on the elapsed time.
#if CCSCHED_DROPIN_RELEASE >= 308
#define CCSCHED_DROPIN_TRIGGER trigger(float dt)
#define CCSCHED_DROPIN_TRIGGER_DT dt
#else
#define CCSCHED_DROPIN_TRIGGER trigger()
#define CCSCHED_DROPIN_TRIGGER_DT _elapsed
#endif

namespace CCSCHED_DROPIN_NAMESPACE {

Timer::Timer() = default;

void Timer::setupTimerWithInterval(float seconds, unsigned int repeat, float delay) {
    _interval = seconds;
    _repeat = repeat;
    _delay = delay;
    _runForever = repeat == repeat_forever;
    _useDelay = delay > 0;
    _elapsed = -1;
#if CCSCHED_DROPIN_RELEASE >= 316
    _timesExecuted = 0;
#endif
}

bool Timer::isExhausted() const { return _timesExecuted > _repeat && !_runForever; }

// A callback may set this timer up anew, so each step reads the members afresh.
void Timer::update(float dt) {
    if (_elapsed == -1) {
        _timesExecuted = 0;
        _elapsed = 0;
        return;
    }
    _elapsed += dt;

#if CCSCHED_DROPIN_RELEASE < 308
    // At most one call, after which the rest of the interval is dropped.
    const bool waiting = _useDelay;
    const bool counted = waiting || !_runForever;
    if (_elapsed >= (waiting ? _delay : _interval)) {
        trigger();
        _elapsed = waiting ? _elapsed - _delay : 0;
        if (counted) ++_timesExecuted;
        if (waiting) _useDelay = false;
    }
    if (counted && isExhausted()) cancel();
#else
    // From 3.16 a call is counted before it is made.
    const auto fire = [this](float time) {
        const unsigned int early = CCSCHED_DROPIN_RELEASE >= 316 ? 1 : 0;
        _timesExecuted += early;
        trigger(time);
        _timesExecuted += 1 - early;
    };

    if (_useDelay) {
        if (_elapsed < _delay) return;
        fire(_delay);
        _elapsed -= _delay;
        _useDelay = false;
        if (isExhausted()) return cancel();
    }

    const float period = _interval > 0 ? _interval : _elapsed;
    for (unsigned int calls = 0; _elapsed >= period; ++calls) {
#if CCSCHED_DROPIN_RELEASE >= 315
        if (_aborted) return;
#endif
        // The second test is for rounding downwards, which takes a little off whatever the period.
        if (calls >= CCSCHED_MAX_CALLS_PER_TICK &&
            (_elapsed - period >= _elapsed || period < _elapsed / float(1 << 25))) {
            ccsched_dropin::Log::write(nullptr, CCSCHED_LOG_WARNING,
                                       "a Timer cannot catch up; its backlog is dropped");
            _elapsed = 0;
            return;
        }
        fire(period);
        _elapsed -= period;
        if (isExhausted()) return cancel();
        if (_elapsed <= 0) return;
    }
#endif
}

TimerTargetSelector::TimerTargetSelector() = default;

bool TimerTargetSelector::initWithSelector(Scheduler *scheduler, SEL_SCHEDULE selector,
                                           SchedulerTarget *target, float seconds,
                                           unsigned int repeat, float delay) {
    setupTimerWithInterval(seconds, repeat, delay);
    _scheduler = scheduler;
    _selector = selector;
    _target = target;
    return true;
}

void TimerTargetSelector::CCSCHED_DROPIN_TRIGGER {
    if (_selector && _target) (_target->*_selector)(CCSCHED_DROPIN_TRIGGER_DT);
}

void TimerTargetSelector::cancel() {
    if (_scheduler) _scheduler->unschedule(_selector, _target);
}

TimerTargetCallback::TimerTargetCallback() = default;

bool TimerTargetCallback::initWithCallback(Scheduler *scheduler, const ccSchedulerFunc &callback,
                                           void *target, SchedulerKey key, float seconds,
                                           unsigned int repeat, float delay) {
    setupTimerWithInterval(seconds, repeat, delay);
    _scheduler = scheduler;
    _callback = callback;
    _target = target;
    _key = key;
    return true;
}

void TimerTargetCallback::CCSCHED_DROPIN_TRIGGER {
    if (_callback) _callback(CCSCHED_DROPIN_TRIGGER_DT);
}

void TimerTargetCallback::cancel() {
    if (_scheduler) _scheduler->unschedule(_key, _target);
}

#if CCSCHED_DROPIN_SCRIPTS
bool TimerScriptHandler::initWithScriptHandler(int handler, float seconds) {
    _scriptHandler = handler;
    _interval = seconds;
    _elapsed = -1;
    return true;
}

void TimerScriptHandler::CCSCHED_DROPIN_TRIGGER {
    call_script_handler(_scriptHandler, CCSCHED_DROPIN_TRIGGER_DT);
}

void TimerScriptHandler::cancel() {}
#endif

} // namespace CCSCHED_DROPIN_NAMESPACE
