// The stand-in for 2.x. STANDIN_VERSION is 204, 223 or 226.

#ifndef CCSCHED_STANDIN_2_COCOS2D_H
#define CCSCHED_STANDIN_2_COCOS2D_H

#include "CCScheduler.h"

#include <set>

#if STANDIN_VERSION == 204
#define COCOS2D_VERSION 0x00020003
#define kCCRepeatForever UINT_MAX - 1 // NOLINT: this version has no parentheses here
#elif STANDIN_VERSION == 223
#define COCOS2D_VERSION 0x00020100
#define kCCRepeatForever (UINT_MAX - 1)
#elif STANDIN_VERSION == 226
#define COCOS2D_VERSION 0x00020206
#define kCCRepeatForever (UINT_MAX - 1)
#else
#error "define STANDIN_VERSION"
#endif

namespace standin {
// Changes what cocos2dVersion returns. It starts empty.
CC_DLL void set_version_name(const char *name);
} // namespace standin

NS_CC_BEGIN

CC_DLL const char *cocos2dVersion();
CC_DLL void CCLog(const char *format, ...) __attribute__((format(printf, 1, 2)));

class CC_DLL CCNode : public CCObject {};

typedef std::set<CCObject *>::iterator CCSetIterator;

class CC_DLL CCSet : public CCObject {
public:
    ~CCSet();
    // As in the engine, adding an object twice leaks a hold on it.
    void addObject(CCObject *object);
    CCSetIterator begin() { return objects_.begin(); }
    CCSetIterator end() { return objects_.end(); }

private:
    std::set<CCObject *> objects_;
};

struct CCAcceleration;

// There is one pool, however many are pushed.
struct CCPoolManager {
    static CCPoolManager *sharedPoolManager() {
        static CCPoolManager manager;
        return &manager;
    }
    void push() {}
    void pop() { standin::end_frame(); }
};

class CC_DLL CCDirector {
public:
    static CCDirector *sharedDirector();
    CCDirector() : scheduler_(&first_scheduler_) {}
    CCScheduler *getScheduler() { return scheduler_; }
    void setScheduler(CCScheduler *scheduler) { scheduler_ = scheduler; }

private:
    CCScheduler first_scheduler_;
    CCScheduler *scheduler_;
};

NS_CC_END

#include "script_support/CCScriptSupport.h"

#endif
