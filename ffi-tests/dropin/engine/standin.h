// A stand-in for the few engine types that the drop-ins touch. This file has what all versions
// share; the folders beside it put the rest at the paths that the engine uses. C++98.
//
// On Windows, define STANDIN_EXPORT to build it as a DLL, and STANDIN_IMPORT to use that.

#ifndef CCSCHED_STANDIN_H
#define CCSCHED_STANDIN_H

#include <limits.h>
#include <stdarg.h>
#include <stddef.h>
#include <string>

#if defined(_WIN32) && defined(STANDIN_EXPORT)
#define CC_DLL __declspec(dllexport)
#elif defined(_WIN32) && defined(STANDIN_IMPORT)
#define CC_DLL __declspec(dllimport)
#elif defined(_WIN32)
#define CC_DLL
#else
#define CC_DLL __attribute__((visibility("default")))
#endif

#define NS_CC_BEGIN namespace cocos2d {
#define NS_CC_END }
#define USING_NS_CC using namespace cocos2d

namespace standin {

class CC_DLL Counted {
public:
    Counted();
    virtual ~Counted();
    void retain();
    void release();
    void autorelease();

protected:
    unsigned int count_;
};

// Releases what was autoreleased, as the engine does after each frame.
CC_DLL void end_frame();

// There is one pool of autoreleased objects, however many of these are made.
struct Pool {
    ~Pool() { end_frame(); }
};

// The lines logged since the last call, each with its newline.
CC_DLL std::string take_log();
void write_log(const std::string &line);
void write_log(const char *format, va_list arguments);

// The engine numbers its script entries itself, across all schedulers.
int next_script_id();
// It numbers its objects too.
CC_DLL unsigned int next_object_id();

} // namespace standin

#endif
