// One set of names for what the engine's versions spell differently, so that a test is written
// once. C++98. Each version has a namespace of its own, since the replayer links several.

#ifndef CCSCHED_DROPIN_TESTS_VERSIONS_H
#define CCSCHED_DROPIN_TESTS_VERSIONS_H

#include <set>

#ifndef GAME
#define GAME game
#endif

#define AXMOL (STANDIN_VERSION == 1000)

#if STANDIN_VERSION >= 300

#define COCOS 3

#if AXMOL
#include "axmol.h"
#include "base/ScriptSupport.h"
#else
#include "base/CCScriptSupport.h"
#include "cocos2d.h"
#endif

namespace GAME {

#if AXMOL
namespace cocos2d = ax;
typedef ax::Object Object;
#else
typedef cocos2d::Ref Object;
#endif
typedef cocos2d::Node Node;
typedef cocos2d::Scheduler Scheduler;

inline unsigned int references(Object *object) { return object->getReferenceCount(); }
inline void schedule(Scheduler &s, cocos2d::SEL_SCHEDULE selector, Object *target, float interval,
                     unsigned int repeat, float delay, bool paused) {
    s.schedule(selector, target, interval, repeat, delay, paused);
}
inline void schedule(Scheduler &s, cocos2d::SEL_SCHEDULE selector, Object *target, float interval) {
    s.schedule(selector, target, interval, false);
}
inline void unschedule(Scheduler &s, cocos2d::SEL_SCHEDULE selector, Object *target) {
    s.unschedule(selector, target);
}
template <class T> void schedule_update(Scheduler &s, T *target, int priority, bool paused) {
    s.scheduleUpdate(target, priority, paused);
}
inline void unschedule_update(Scheduler &s, Object *target) { s.unscheduleUpdate(target); }
inline std::set<void *> pause_from(Scheduler &s, int priority) {
    return s.pauseAllTargetsWithMinPriority(priority);
}

#if AXMOL || CC_ENABLE_SCRIPT_BINDING
// The script engine for as long as it lives.
class ScriptHost : public cocos2d::ScriptEngineProtocol {
public:
    ScriptHost() { cocos2d::ScriptEngineManager::getInstance()->setScriptEngine(this); }
    ~ScriptHost() override { cocos2d::ScriptEngineManager::getInstance()->setScriptEngine(NULL); }
    virtual void called(int handler, float dt) = 0;

#if AXMOL
    int sendEvent(const ax::ScriptEvent &event) override { return receive(event); }
#else
    int sendEvent(cocos2d::ScriptEvent *event) override { return receive(*event); }
#endif

private:
    int receive(const cocos2d::ScriptEvent &event) {
        const auto *data = static_cast<cocos2d::SchedulerScriptData *>(event.data);
        if (event.type == cocos2d::kScheduleEvent) called(data->handler, data->elapse);
        return 0;
    }
};
#endif

#else

#include "cocos2d.h"
#include "script_support/CCScriptSupport.h"

#define COCOS 2

namespace GAME {

typedef cocos2d::CCObject Object;
typedef cocos2d::CCNode Node;
typedef cocos2d::CCScheduler Scheduler;

inline unsigned int references(Object *object) { return object->retainCount(); }
inline void schedule(Scheduler &s, cocos2d::SEL_SCHEDULE selector, Object *target, float interval,
                     unsigned int repeat, float delay, bool paused) {
#if STANDIN_VERSION == 204
    s.scheduleSelector(selector, target, interval, paused, repeat, delay);
#else
    s.scheduleSelector(selector, target, interval, repeat, delay, paused);
#endif
}
inline void schedule(Scheduler &s, cocos2d::SEL_SCHEDULE selector, Object *target, float interval) {
    s.scheduleSelector(selector, target, interval, false);
}
inline void unschedule(Scheduler &s, cocos2d::SEL_SCHEDULE selector, Object *target) {
    s.unscheduleSelector(selector, target);
}
inline void schedule_update(Scheduler &s, Object *target, int priority, bool paused) {
    s.scheduleUpdateForTarget(target, priority, paused);
}
inline void unschedule_update(Scheduler &s, Object *target) { s.unscheduleUpdateForTarget(target); }
// The engine's set holds the targets until the frame ends.
inline std::set<void *> pause_from(Scheduler &s, int priority) {
    cocos2d::CCSet *paused = s.pauseAllTargetsWithMinPriority(priority);
    return std::set<void *>(paused->begin(), paused->end());
}

// The script engine for as long as it lives.
class ScriptHost : public cocos2d::CCScriptEngineProtocol {
public:
    ScriptHost() { cocos2d::CCScriptEngineManager::sharedManager()->setScriptEngine(this); }
    ~ScriptHost() { cocos2d::CCScriptEngineManager::sharedManager()->setScriptEngine(NULL); }
    virtual void called(int handler, float dt) = 0;
    virtual void node_updated(cocos2d::CCNode *, float) {}

    cocos2d::ccScriptType getScriptType() { return cocos2d::kScriptTypeLua; }
#if STANDIN_VERSION == 204
    int executeSchedule(cocos2d::CCTimer *timer, float dt, cocos2d::CCNode *node) {
        const int handler = timer ? timer->getScriptHandler() : 0;
#else
    int executeSchedule(int handler, float dt, cocos2d::CCNode *node) {
#endif
        node ? node_updated(node, dt) : called(handler, dt);
        return 0;
    }
};

#endif

// Whether pending posts can be dropped.
#define DROPS_POSTS (COCOS == 2 ? STANDIN_VERSION > 204 : STANDIN_VERSION >= 315)

#if AXMOL
template <class Function> void post(Scheduler &s, const Function &f) { s.runOnAxmolThread(f); }
inline void drop_posts(Scheduler &s) { s.removeAllPendingActions(); }
#elif STANDIN_VERSION > 204
template <class Function> void post(Scheduler &s, const Function &function) {
    s.performFunctionInCocosThread(function);
}
#if DROPS_POSTS
inline void drop_posts(Scheduler &s) { s.removeAllFunctionsToBePerformedInCocosThread(); }
#endif
#endif

#if STANDIN_VERSION == 204
inline void clear(Scheduler &s, Object *target) { s.unscheduleAllSelectorsForTarget(target); }
inline void clear_all(Scheduler &s) { s.unscheduleAllSelectors(); }
inline void clear_from(Scheduler &s, int from) { s.unscheduleAllSelectorsWithMinPriority(from); }
#else
inline void clear(Scheduler &s, Object *target) { s.unscheduleAllForTarget(target); }
inline void clear_all(Scheduler &s) { s.unscheduleAll(); }
inline void clear_from(Scheduler &s, int from) { s.unscheduleAllWithMinPriority(from); }
#endif

template <class T> cocos2d::SEL_SCHEDULE selector(void (T::*method)(float)) {
    return static_cast<cocos2d::SEL_SCHEDULE>(method);
}

} // namespace GAME

#endif
