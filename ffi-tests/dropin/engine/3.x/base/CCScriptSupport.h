#ifndef CCSCHED_STANDIN_3_CCSCRIPTSUPPORT_H
#define CCSCHED_STANDIN_3_CCSCRIPTSUPPORT_H

#include "CCScheduler.h"

#if CC_ENABLE_SCRIPT_BINDING

NS_CC_BEGIN

enum ScriptEventType { kNodeEvent, kScheduleEvent };

struct SchedulerScriptData {
    SchedulerScriptData(int id, float dt) : handler(id), elapse(dt) {}
    int handler;
    float elapse;
};

struct ScriptEvent {
    ScriptEvent(ScriptEventType kind, void *details) : type(kind), data(details) {}
    ScriptEventType type;
    void *data;
};

class CC_DLL ScriptEngineProtocol {
public:
    virtual ~ScriptEngineProtocol() = default;
    virtual void removeScriptHandler(int handler) = 0;
    virtual int sendEvent(ScriptEvent *event) = 0;
};

// Unlike the engine's, it does not own the script engine.
class CC_DLL ScriptEngineManager {
public:
    static ScriptEngineManager *getInstance();
    ScriptEngineProtocol *getScriptEngine() { return engine_; }
    void setScriptEngine(ScriptEngineProtocol *engine) { engine_ = engine; }
    void removeScriptEngine() {
        delete engine_;
        engine_ = nullptr;
    }

private:
    ScriptEngineProtocol *engine_ = nullptr;
};

class CC_DLL SchedulerScriptHandlerEntry : public Ref {
public:
    static SchedulerScriptHandlerEntry *create(int handler, float interval, bool paused);
    ~SchedulerScriptHandlerEntry() override;
    int getEntryId() { return id_; }
    TimerScriptHandler *getTimer() { return &timer_; }

private:
    TimerScriptHandler timer_;
    int id_ = 0;
};

NS_CC_END

#endif
#endif
