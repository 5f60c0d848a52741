// The stand-in for 3.x and 4.0. STANDIN_VERSION is 300, 302, 308, 315 or 400.

#ifndef CCSCHED_STANDIN_3_COCOS2D_H
#define CCSCHED_STANDIN_3_COCOS2D_H

#include "CCScheduler.h"
#include "base/CCScriptSupport.h"
#include "base/ccMacros.h"

#define COCOS2D_VERSION \
    (STANDIN_VERSION / 100 << 16 | STANDIN_VERSION % 100 / 10 << 12 | STANDIN_VERSION % 10 << 8)

NS_CC_BEGIN

class CC_DLL Node : public Ref {
public:
    virtual void update(float) {}
};

using AutoreleasePool = standin::Pool;

class FileUtils {
public:
    static FileUtils *getInstance() {
        static FileUtils files;
        return &files;
    }
    std::string getWritablePath() const { return "writable/"; }
};

class CC_DLL Director {
public:
    static Director *getInstance();
    Scheduler *getScheduler() { return &scheduler_; }

private:
    Scheduler scheduler_;
};

NS_CC_END

#endif
