// One set of names for what the engine's versions spell differently. C++98.

#ifndef CCSCHED_PLAYER_ENGINE_HPP
#define CCSCHED_PLAYER_ENGINE_HPP

#if defined(__has_include)
#if __has_include("axmol.h")
#define SCHEDULER_PLAYER_AXMOL 1
#endif
#endif

#ifdef SCHEDULER_PLAYER_AXMOL
#include "axmol.h"
#else
#include "cocos2d.h"
#endif

#if defined(SCHEDULER_PLAYER_AXMOL) || COCOS2D_VERSION >= 0x00030000
#define SCHEDULER_PLAYER_ENGINE 3
#else
#define SCHEDULER_PLAYER_ENGINE 2
#endif

#if SCHEDULER_PLAYER_ENGINE == 2 || CC_ENABLE_SCRIPT_BINDING || AX_ENABLE_SCRIPT_BINDING
#define SCHEDULER_PLAYER_SCRIPTS 1
#endif

#include "../../../include/ccsched/dropin/recording/event.hpp"

#include <set>
#include <string>

namespace ccsched_recording {

#ifdef SCHEDULER_PLAYER_AXMOL
namespace engine = ax;
typedef ax::Object GameObject;
inline void log_line(const std::string &line) { AXLOGI("{}", line); }
#elif SCHEDULER_PLAYER_ENGINE == 3
namespace engine = cocos2d;
typedef cocos2d::Ref GameObject;
inline void log_line(const std::string &line) { cocos2d::log("%s", line.c_str()); }
#else
namespace engine = cocos2d;
typedef cocos2d::CCObject GameObject;
// On Android, CCLog up to 2.1.4 uses its own result as a format string, so no % may reach it.
inline void log_line(std::string line) {
    for (size_t at = 0; (at = line.find('%', at)) != std::string::npos;)
        line.replace(at, 1, "\\x25");
    cocos2d::CCLog("%s", line.c_str());
}
#endif

#if SCHEDULER_PLAYER_ENGINE == 3

typedef engine::Scheduler GameScheduler;
typedef engine::AutoreleasePool GamePool;

inline void schedule(GameScheduler &s, engine::SEL_SCHEDULE method, GameObject *target,
                     const Event &call) {
    s.schedule(method, target, call.seconds, call.count, call.delay, call.flags != 0);
}
inline void unschedule(GameScheduler &s, engine::SEL_SCHEDULE method, GameObject *target) {
    s.unschedule(method, target);
}
template <class T> void schedule_update(GameScheduler &s, T *target, const Event &call) {
    s.scheduleUpdate(target, call.priority(), call.flags != 0);
}
inline void unschedule_update(GameScheduler &s, GameObject *target) { s.unscheduleUpdate(target); }
inline std::set<void *> pause_all(GameScheduler &s, int priority) {
    return s.pauseAllTargetsWithMinPriority(priority);
}

#else

typedef engine::CCScheduler GameScheduler;

struct GamePool {
    GamePool() { engine::CCPoolManager::sharedPoolManager()->push(); }
    ~GamePool() { engine::CCPoolManager::sharedPoolManager()->pop(); }
};

inline void schedule(GameScheduler &s, engine::SEL_SCHEDULE method, GameObject *target,
                     const Event &call) {
#if COCOS2D_VERSION >= 0x00020100
    s.scheduleSelector(method, target, call.seconds, call.count, call.delay, call.flags != 0);
#else
    s.scheduleSelector(method, target, call.seconds, call.flags != 0, call.count, call.delay);
#endif
}
inline void unschedule(GameScheduler &s, engine::SEL_SCHEDULE method, GameObject *target) {
    s.unscheduleSelector(method, target);
}
inline void schedule_update(GameScheduler &s, GameObject *target, const Event &call) {
    s.scheduleUpdateForTarget(target, call.priority(), call.flags != 0);
}
inline void unschedule_update(GameScheduler &s, GameObject *target) {
    s.unscheduleUpdateForTarget(target);
}
inline std::set<void *> pause_all(GameScheduler &s, int priority) {
    engine::CCSet *paused = s.pauseAllTargetsWithMinPriority(priority);
    return std::set<void *>(paused->begin(), paused->end());
}

#endif

#if SCHEDULER_PLAYER_ENGINE == 3 || COCOS2D_VERSION >= 0x00020100
inline void clear(GameScheduler &s, GameObject *target) { s.unscheduleAllForTarget(target); }
inline void clear_from(GameScheduler &s, int from) { s.unscheduleAllWithMinPriority(from); }
#else
inline void clear(GameScheduler &s, GameObject *target) {
    s.unscheduleAllSelectorsForTarget(target);
}
inline void clear_from(GameScheduler &s, int from) {
    s.unscheduleAllSelectorsWithMinPriority(from);
}
#endif

// No macro tells which releases and forks have posts, so the compiler is asked. A name that
// GameScheduler shares with OwnPosts is ambiguous in BothPosts, and that rules out an overload.
struct OwnPosts {
    void performFunctionInCocosThread();
    void removeAllFunctionsToBePerformedInCocosThread();
};
struct BothPosts : GameScheduler, OwnPosts {};

template <void (OwnPosts::*)()> struct Unambiguous;
template <class T> char find_post(Unambiguous<&T::performFunctionInCocosThread> *);
template <class T> long find_post(...);
template <class T>
char find_unpost(Unambiguous<&T::removeAllFunctionsToBePerformedInCocosThread> *);
template <class T> long find_unpost(...);

template <bool> struct Has {};

#ifdef SCHEDULER_PLAYER_AXMOL
const bool has_post = true;
const bool has_unpost = true;
template <class S, class F> void post(S &s, const F &f, Has<true>) { s.runOnAxmolThread(f); }
template <class S> void unpost(S &s, Has<true>) { s.removeAllPendingActions(); }
#else
const bool has_post = sizeof find_post<BothPosts>(0) > 1;
const bool has_unpost = sizeof find_unpost<BothPosts>(0) > 1;
template <class S, class F> void post(S &s, const F &f, Has<true>) {
    s.performFunctionInCocosThread(f);
}
template <class S> void unpost(S &s, Has<true>) {
    s.removeAllFunctionsToBePerformedInCocosThread();
}
template <class S, class F> void post(S &, const F &, Has<false>) {}
template <class S> void unpost(S &, Has<false>) {}
#endif

} // namespace ccsched_recording

#endif
