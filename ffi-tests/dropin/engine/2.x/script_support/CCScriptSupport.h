#ifndef CCSCHED_STANDIN_2_CCSCRIPTSUPPORT_H
#define CCSCHED_STANDIN_2_CCSCRIPTSUPPORT_H

#include "cocos2d.h"

NS_CC_BEGIN

enum ccScriptType { kScriptTypeNone, kScriptTypeLua, kScriptTypeJavascript };

class CC_DLL CCScriptEngineProtocol {
public:
    virtual ~CCScriptEngineProtocol() {}
    virtual ccScriptType getScriptType() = 0;
    virtual void removeScriptHandler(int handler) = 0;
#if STANDIN_VERSION == 204
    virtual int executeSchedule(CCTimer *timer, float dt, CCNode *node = NULL) = 0;
#else
    virtual int executeSchedule(int handler, float dt, CCNode *node = NULL) = 0;
#endif
};

// Unlike the engine's, it does not own the script engine.
class CC_DLL CCScriptEngineManager {
public:
    static CCScriptEngineManager *sharedManager();
    CCScriptEngineProtocol *getScriptEngine() { return engine_; }
    void setScriptEngine(CCScriptEngineProtocol *engine) { engine_ = engine; }
    void removeScriptEngine() {
        delete engine_;
        engine_ = NULL;
    }

private:
    CCScriptEngineProtocol *engine_;
};

class CC_DLL CCSchedulerScriptHandlerEntry : public CCObject {
public:
    static CCSchedulerScriptHandlerEntry *create(int handler, float interval, bool paused);
    ~CCSchedulerScriptHandlerEntry();
    int getEntryId() { return id_; }
    CCTimer *getTimer() { return &timer_; }

private:
    CCTimer timer_;
    int id_;
};

NS_CC_END

#endif
