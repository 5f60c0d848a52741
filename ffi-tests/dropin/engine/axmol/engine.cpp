#include "axmol.h"
#include "base/ScriptSupport.h"

#include <utility>

void standin::log_braces(std::string format, const std::vector<std::string_view> &arguments) {
    size_t at = 0;
    for (const std::string_view argument : arguments) {
        at = format.find("{}", at);
        format.replace(at, 2, argument);
        at += argument.size();
    }
    write_log(format);
}

namespace ax {

static ScriptEngineProtocol *script_engine;

Director *Director::getInstance() {
    static Director director;
    return &director;
}

Scheduler *Director::getScheduler() {
    static Scheduler scheduler;
    return &scheduler;
}

ScriptEngineManager *ScriptEngineManager::getInstance() {
    static ScriptEngineManager manager;
    return &manager;
}

int ScriptEngineManager::sendEventToLua(const ScriptEvent &event) {
    return script_engine->sendEvent(event);
}

void ScriptEngineManager::setScriptEngine(ScriptEngineProtocol *engine) { script_engine = engine; }

ScriptEngineProtocol *ScriptEngineManager::getScriptEngine() { return script_engine; }

void ScriptEngineManager::removeScriptEngine() { delete std::exchange(script_engine, nullptr); }

SchedulerScriptHandlerEntry::SchedulerScriptHandlerEntry(int handler, float interval)
    : id_(standin::next_script_id()) {
    timer_.initWithScriptHandler(handler, interval);
    autorelease();
}

SchedulerScriptHandlerEntry *SchedulerScriptHandlerEntry::create(int handler, float interval,
                                                                 bool) {
    return new SchedulerScriptHandlerEntry(handler, interval);
}

SchedulerScriptHandlerEntry::~SchedulerScriptHandlerEntry() {
    script_engine->removeScriptHandler(timer_.getScriptHandler());
}

} // namespace ax
