#include "base/CCScriptSupport.h"
#include "cocos2d.h"

NS_CC_BEGIN

void log(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    standin::write_log(format, arguments);
    va_end(arguments);
}

Director *Director::getInstance() {
    static Director director;
    return &director;
}

#if CC_ENABLE_SCRIPT_BINDING
ScriptEngineManager *ScriptEngineManager::getInstance() {
    static ScriptEngineManager manager;
    return &manager;
}

SchedulerScriptHandlerEntry *SchedulerScriptHandlerEntry::create(int handler, float interval,
                                                                 bool) {
    auto *entry = new SchedulerScriptHandlerEntry();
    entry->id_ = standin::next_script_id();
    entry->timer_.initWithScriptHandler(handler, interval);
    entry->autorelease();
    return entry;
}

SchedulerScriptHandlerEntry::~SchedulerScriptHandlerEntry() {
    ScriptEngineProtocol *engine = ScriptEngineManager::getInstance()->getScriptEngine();
    engine->removeScriptHandler(timer_.getScriptHandler());
}
#endif

NS_CC_END
