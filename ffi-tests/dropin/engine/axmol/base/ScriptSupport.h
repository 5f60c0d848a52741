#ifndef CCSCHED_STANDIN_AXMOL_SCRIPTSUPPORT_H
#define CCSCHED_STANDIN_AXMOL_SCRIPTSUPPORT_H

#include "Scheduler.h"

namespace ax {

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

struct AX_DLL ScriptEngineProtocol {
    virtual ~ScriptEngineProtocol() = default;
    virtual void removeScriptHandler(int handler) = 0;
    virtual int sendEvent(const ScriptEvent &event) = 0;
};

// Unlike the engine's, it does not own the script engine.
struct AX_DLL ScriptEngineManager {
    static ScriptEngineManager *getInstance();
    static int sendEventToLua(const ScriptEvent &event);
    ScriptEngineProtocol *getScriptEngine();
    void setScriptEngine(ScriptEngineProtocol *engine);
    void removeScriptEngine();
};

class AX_DLL SchedulerScriptHandlerEntry : public Object {
public:
    static SchedulerScriptHandlerEntry *create(int handler, float interval, bool paused);
    ~SchedulerScriptHandlerEntry() override;
    int getEntryId() const { return id_; }
    TimerScriptHandler *getTimer() { return &timer_; }

private:
    SchedulerScriptHandlerEntry(int handler, float interval);

    TimerScriptHandler timer_;
    int id_;
};

} // namespace ax

#endif
