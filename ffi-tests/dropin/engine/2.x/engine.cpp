#include "cocos2d.h"
#include "script_support/CCScriptSupport.h"

static const char *version_name = "";

void standin::set_version_name(const char *name) { version_name = name; }

NS_CC_BEGIN

const char *cocos2dVersion() { return version_name; }

void CCLog(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    standin::write_log(format, arguments);
    va_end(arguments);
}

CCSet::~CCSet() {
    for (CCSetIterator it = begin(); it != end(); ++it) (*it)->release();
}

void CCSet::addObject(CCObject *object) {
    object->retain();
    objects_.insert(object);
}

CCDirector *CCDirector::sharedDirector() {
    static CCDirector director;
    return &director;
}

CCScriptEngineManager *CCScriptEngineManager::sharedManager() {
    static CCScriptEngineManager manager;
    return &manager;
}

CCSchedulerScriptHandlerEntry *CCSchedulerScriptHandlerEntry::create(int handler, float interval,
                                                                     bool) {
    CCSchedulerScriptHandlerEntry *entry = new CCSchedulerScriptHandlerEntry();
    entry->id_ = standin::next_script_id();
    entry->timer_.initWithScriptHandler(handler, interval);
    entry->autorelease();
    return entry;
}

CCSchedulerScriptHandlerEntry::~CCSchedulerScriptHandlerEntry() {
    CCScriptEngineProtocol *engine = CCScriptEngineManager::sharedManager()->getScriptEngine();
    engine->removeScriptHandler(timer_.getScriptHandler());
}

NS_CC_END
