// A script engine that runs no scripts, and only reports the calls of script entries. C++98.

#ifndef CCSCHED_PLAYER_SCRIPT_HOST_HPP
#define CCSCHED_PLAYER_SCRIPT_HOST_HPP

#include "engine.hpp"
#include "stage.hpp"

#ifdef SCHEDULER_PLAYER_SCRIPTS

// ScriptHost has the pure virtual methods of every release, so in any one some override nothing.
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Woverloaded-virtual"
#endif

#if SCHEDULER_PLAYER_ENGINE == 2
namespace cocos2d {
class CCCallFunc;
class CCLayer;
class CCMenuItem;
class CCNotificationCenter;
class CCTouch;
} // namespace cocos2d
#endif

namespace ccsched_recording {

// Only for the releases whose script engine has no type of this name.
enum ConfigType {};

#if SCHEDULER_PLAYER_ENGINE == 3
typedef engine::ScriptEngineProtocol GameScriptEngine;
inline engine::ScriptEngineManager &scripts() {
    return *engine::ScriptEngineManager::getInstance();
}
#else
typedef engine::CCScriptEngineProtocol GameScriptEngine;
inline engine::CCScriptEngineManager &scripts() {
    return *engine::CCScriptEngineManager::sharedManager();
}
#endif

// The handler of hN is N + 1, because to the engine 0 is no handler.
class ScriptHost : public GameScriptEngine {
public:
    explicit ScriptHost(Audience &audience) : audience_(audience) {}

    void removeScriptHandler(int handler) { audience_.destroyed(name_of(handler)); }
    int executeString(const char *) { return 0; }
    int executeScriptFile(const char *) { return 0; }
    int executeGlobalFunction(const char *) { return 0; }
    bool handleAssert(const char *) { return false; }
    bool handleAssert(const char *, const char *, const char *, int) { return false; }
    bool parseConfig(ConfigType, const std::string &) { return false; }

#if SCHEDULER_PLAYER_ENGINE == 3
    int sendEvent(engine::ScriptEvent *event) { return sendEvent(*event); }
    int sendEvent(const engine::ScriptEvent &event) {
        if (event.type != engine::kScheduleEvent) return 0;
        const auto *call = static_cast<const engine::SchedulerScriptData *>(event.data);
        return report(call->handler, call->elapse);
    }
    void removeScriptObjectByObject(GameObject *) {}
#ifdef SCHEDULER_PLAYER_AXMOL
    bool parseConfig(ConfigType, std::string_view) { return false; }
#endif
#else
    int executeSchedule(int handler, float dt, engine::CCNode *) { return report(handler, dt); }
    int executeSchedule(engine::CCTimer *timer, float dt, engine::CCNode *) {
        return timer ? report(timer->getScriptHandler(), dt) : 0;
    }
    engine::ccScriptType getScriptType() { return engine::kScriptTypeNone; }
    void removeScriptObjectByCCObject(GameObject *) {}
    int executeNodeEvent(engine::CCNode *, int) { return 0; }
    int executeMenuItemEvent(engine::CCMenuItem *) { return 0; }
    int executeNotificationEvent(engine::CCNotificationCenter *, const char *) { return 0; }
    int executeCallFuncActionEvent(engine::CCCallFunc *, GameObject *) { return 0; }
    int executeLayerTouchesEvent(engine::CCLayer *, int, engine::CCSet *) { return 0; }
    int executeLayerTouchEvent(engine::CCLayer *, int, engine::CCTouch *) { return 0; }
    int executeLayerKeypadEvent(engine::CCLayer *, int) { return 0; }
    int executeAccelerometerEvent(engine::CCLayer *, engine::CCAcceleration *) { return 0; }
    int executeEvent(int, const char *, GameObject *, const char *) { return 0; }
    bool executeAssert(bool, const char *) { return false; }
#endif

private:
    static Name name_of(int handler) {
        return make_name(Name::Script, static_cast<uint32_t>(handler) - 1);
    }

    int report(int handler, float dt) {
        audience_.called(name_of(handler), dt);
        return 0;
    }

    Audience &audience_;
};

} // namespace ccsched_recording

#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

#endif
#endif
