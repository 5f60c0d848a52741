// Generated from tools/codegen/Scheduler.h.in. Do not edit it; run "make dropin-headers".
// clang-format off
// CCScheduler.h for cocos2d-x 3.16 to 4.0.
// It is backed by ccsched (MIT licence). See its docs/swap.md.
//
// Every game file includes this header, and on Windows the game does not link the library. So it
// includes nothing of ccsched's, and nothing inline here calls it.

#ifndef CCSCHED_DROPIN_CCSCHEDULER_H
#define CCSCHED_DROPIN_CCSCHEDULER_H

// Engine files count on getting <mutex> and the engine's containers from this header.
#include <climits>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <type_traits>
#include <typeinfo>

#include "base/CCRef.h"
#include "base/CCVector.h"
#include "base/uthash.h"

// Lets a game that must also build with the stock scheduler guard its use of getCCSched().
#define CCSCHED_DROPIN 1
// The same for logTimings and the other helps of docs/diagnostics.md.
#define CCSCHED_DROPIN_DIAGNOSES 1

struct ccsched_t;

NS_CC_BEGIN

class Scheduler;
#if CC_ENABLE_SCRIPT_BINDING
class SchedulerScriptHandlerEntry;
#endif

typedef std::function<void(float)> ccSchedulerFunc;

/** A timer that its owner ticks. */
class CC_DLL Timer : public Ref {
public:
    void setupTimerWithInterval(float seconds, unsigned int repeat, float delay);
    void setAborted() { _aborted = true; }
    bool isAborted() const { return _aborted; }
    bool isExhausted() const;

    /** `update` calls `trigger` for each period that has passed, and `cancel` after the last. */
    virtual void trigger(float dt) = 0;
    virtual void cancel() = 0;
    void update(float dt);

protected:
    Timer();

    Scheduler *_scheduler = nullptr;
    float _elapsed = -1;
    float _interval = 0;
    float _delay = 0;
    unsigned int _timesExecuted = 0;
    unsigned int _repeat = 0;
    bool _runForever = false;
    bool _useDelay = false;
    bool _aborted = false;
};

class CC_DLL TimerTargetSelector : public Timer {
public:
    TimerTargetSelector();
    bool initWithSelector(Scheduler *scheduler, SEL_SCHEDULE selector, Ref *target, float seconds,
                          unsigned int repeat, float delay);
    SEL_SCHEDULE getSelector() const { return _selector; }
    void trigger(float dt) override;
    void cancel() override;

protected:
    Ref *_target = nullptr;
    SEL_SCHEDULE _selector = nullptr;
};

class CC_DLL TimerTargetCallback : public Timer {
public:
    TimerTargetCallback();
    bool initWithCallback(Scheduler *scheduler, const ccSchedulerFunc &callback, void *target,
                          const std::string &key, float seconds, unsigned int repeat, float delay);
    const ccSchedulerFunc &getCallback() const { return _callback; }
    const std::string &getKey() const { return _key; }
    void trigger(float dt) override;
    void cancel() override;

protected:
    void *_target = nullptr;
    ccSchedulerFunc _callback;
    std::string _key;
};

#if CC_ENABLE_SCRIPT_BINDING
class CC_DLL TimerScriptHandler : public Timer {
public:
    bool initWithScriptHandler(int handler, float seconds);
    int getScriptHandler() const { return _scriptHandler; }
    void trigger(float dt) override;
    void cancel() override;

private:
    int _scriptHandler = 0;
};
#endif

/** Calls updates, timers, script entries and posted functions. It retains no target. */
class CC_DLL Scheduler : public Ref {
public:
    /** The priority of the engine's own updates, and the lowest that a game should use. */
    static const int PRIORITY_SYSTEM;
    static const int PRIORITY_NON_SYSTEM_MIN;

    Scheduler();
    virtual ~Scheduler();

    /** The C scheduler, for the functions of ccsched.h. This object owns it. */
    ccsched_t *getCCSched() const;

    /** Logs the table of timings, if they are on. */
    void logTimings();

    /** Lets diagnostics name Lua code. Give it the LuaStack, before the first script runs. */
    template <class LuaStack> void diagnoseLua(LuaStack *stack) {
        offerToLua(stack->getLuaState());
        stack->executeString(luaModule());
    }

    float getTimeScale() { return _timeScale; }
    void setTimeScale(float timeScale);

    /** One tick. The director calls it, or another scheduler that has this one as a target. */
    void update(float dt);

    /**
     * Calls back `repeat` + 1 times, or for ever. If the key or selector is scheduled already, its
     * timer starts afresh with the new times and the old callback.
     */
    void schedule(const ccSchedulerFunc &callback, void *target, float interval,
                  unsigned int repeat, float delay, bool paused, const std::string &key);
    void schedule(const ccSchedulerFunc &callback, void *target, float interval, bool paused,
                  const std::string &key);
    void schedule(SEL_SCHEDULE selector, Ref *target, float interval, unsigned int repeat,
                  float delay, bool paused);
    void schedule(SEL_SCHEDULE selector, Ref *target, float interval, bool paused);

    /** The same for a target whose type is known, so that diagnostics can name its class. */
    template <class T>
    void schedule(const ccSchedulerFunc &callback, T *target, float interval, unsigned int repeat,
                  float delay, bool paused, const std::string &key) {
        scheduleKeyed(callback, target, interval, repeat, delay, paused, key,
                      classFinder<T>(std::is_convertible<T *, const Ref *>()));
    }
    template <class T>
    void schedule(const ccSchedulerFunc &callback, T *target, float interval, bool paused,
                  const std::string &key) {
        schedule(callback, target, interval, UINT_MAX - 1, 0, paused, key);
    }

    /** Calls target->update on every tick, lower priority first. */
    template <class T> void scheduleUpdate(T *target, int priority, bool paused) {
        scheduleDirectUpdate(&callUpdate<T>, target, priority, paused,
                             classFinder<T>(std::true_type()));
    }

    void unschedule(const std::string &key, void *target);
    void unschedule(SEL_SCHEDULE selector, Ref *target);
    void unscheduleUpdate(void *target);
    void unscheduleAllForTarget(void *target);
    void unscheduleAll();
    /** Spares only the targets that have no timer, and an update below `minPriority`. */
    void unscheduleAllWithMinPriority(int minPriority);

#if CC_ENABLE_SCRIPT_BINDING
    /** Returns the id for unscheduleScriptEntry, or 0 if the entry was refused. */
    unsigned int scheduleScriptFunc(unsigned int handler, float interval, bool paused);
    void unscheduleScriptEntry(unsigned int id);
#endif

    bool isScheduled(const std::string &key, const void *target) const;
    bool isScheduled(SEL_SCHEDULE selector, const Ref *target) const;

    void pauseTarget(void *target);
    void resumeTarget(void *target);
    bool isTargetPaused(void *target);
    std::set<void *> pauseAllTargets();
    std::set<void *> pauseAllTargetsWithMinPriority(int minPriority);
    void resumeTargets(const std::set<void *> &targets);

    /** Any thread may call this. The function runs once, at the end of a tick. */
    void performFunctionInCocosThread(std::function<void()> function);
    /** Any thread may call this too. */
    void removeAllFunctionsToBePerformedInCocosThread();

    // The names of 2.x, which 3.x still offers.
    CC_DEPRECATED_ATTRIBUTE void scheduleSelector(SEL_SCHEDULE selector, Ref *target,
                                                  float interval, unsigned int repeat, float delay,
                                                  bool paused) {
        schedule(selector, target, interval, repeat, delay, paused);
    }
    CC_DEPRECATED_ATTRIBUTE void scheduleSelector(SEL_SCHEDULE selector, Ref *target,
                                                  float interval, bool paused) {
        schedule(selector, target, interval, paused);
    }
    template <class T>
    CC_DEPRECATED_ATTRIBUTE void scheduleUpdateForTarget(T *target, int priority, bool paused) {
        scheduleUpdate(target, priority, paused);
    }
    CC_DEPRECATED_ATTRIBUTE void unscheduleSelector(SEL_SCHEDULE selector, Ref *target) {
        unschedule(selector, target);
    }
    CC_DEPRECATED_ATTRIBUTE void unscheduleUpdateForTarget(Ref *target) {
        unscheduleUpdate(target);
    }
    CC_DEPRECATED_ATTRIBUTE bool isScheduledForTarget(Ref *target, SEL_SCHEDULE selector) {
        return isScheduled(selector, target);
    }

protected:
    /** Makes `callback` the target's update. */
    void schedulePerFrame(const ccSchedulerFunc &callback, void *target, int priority, bool paused);

    float _timeScale;

private:
    Scheduler(const Scheduler &) = delete;
    Scheduler &operator=(const Scheduler &) = delete;

    // Only diagnostics call one. The first form reads the object, and the second needs no more
    // than a declaration of its type.
    typedef const std::type_info *(*ClassFinder)(void *target);
#if (defined(__GXX_RTTI) || defined(_CPPRTTI)) && \
    (!defined(CCSCHED_DROPIN_NAMES) || CCSCHED_DROPIN_NAMES)
    template <class T> static ClassFinder classFinder(std::true_type) {
        return [](void *target) { return &typeid(*static_cast<T *>(target)); };
    }
    template <class T> static ClassFinder classFinder(std::false_type) {
        return [](void *) { return &typeid(T *); };
    }
#else
    template <class T> static ClassFinder classFinder(bool) { return nullptr; }
#endif

    // A member, so that a private `update` works for a class that befriends Scheduler.
    template <class T> static void callUpdate(void *target, float dt) {
        static_cast<T *>(target)->update(dt);
    }
    void scheduleDirectUpdate(void (*call)(void *, float), void *target, int priority, bool paused,
                              ClassFinder findClass);
    void scheduleKeyed(const ccSchedulerFunc &callback, void *target, float interval,
                       unsigned int repeat, float delay, bool paused, const std::string &key,
                       ClassFinder findClass);

    // These are templates so that only a game that has Lua compiles them.
    template <class State> static void offerToLua(State *lua) {
        luaL_newmetatable(lua, "ccsched");
        lua_pushcclosure(lua, &callFromLua<State>, 0);
        lua_setfield(lua, -2, "ask");
        lua_settop(lua, -2);
    }
    template <class State> static int callFromLua(State *lua) {
        const auto text = [lua](int place) { return luaL_optlstring(lua, place, "", nullptr); };
        lua_pushnumber(lua, answerLua(text(1), text(2), text(3), luaL_optnumber(lua, 4, 0)));
        return 1;
    }
    const char *luaModule();
    static double answerLua(const char *request, const char *text, const char *node, double number);

    float _appliedTimeScale;
    ccsched_t *_core;
};

/** Times the rest of its block. `swap.py --actions` puts these into the engine's action files. */
class CC_DLL SchedulerActionTimer {
public:
    /** For one step of an action. */
    template <class Action> explicit SchedulerActionTimer(Action *action) {
        if (!isWanted() || !action->getTarget()) return;
        beginStep(action->getTarget()->getScheduler(), action->getTarget(), action);
    }
    /** For the code that a CallFunc calls in such a step. */
    template <class Call> explicit SchedulerActionTimer(const std::function<Call> &function) {
#if defined(__GXX_RTTI) || defined(_CPPRTTI)
        if (!isWanted()) return;
        beginFunction(&function, function.target_type(), function.template target<Call *>());
#else
        (void)function;
#endif
    }
    template <class Method> SchedulerActionTimer(Ref *object, const Method &method) {
        beginMethod(object, &method);
    }
    ~SchedulerActionTimer() {
        if (_timing) end();
    }

private:
    SchedulerActionTimer(const SchedulerActionTimer &) = delete;
    SchedulerActionTimer &operator=(const SchedulerActionTimer &) = delete;

    static bool isWanted();
    void beginStep(Scheduler *scheduler, Ref *node, Ref *action);
    void beginFunction(const void *function, const std::type_info &type, const void *pointer);
    void beginMethod(Ref *object, const void *method);
    void end();

    void *_timing = nullptr;
};

NS_CC_END

#endif
