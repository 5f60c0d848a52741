// The stand-in for axmol 2. C++17.

#ifndef CCSCHED_STANDIN_AXMOL_H
#define CCSCHED_STANDIN_AXMOL_H

#include "Scheduler.h"
#include "base/Macros.h"
#include "base/ScriptSupport.h"

#define AX_VERSION 0x00020701

namespace ax {

struct AX_DLL Node : Object {
    virtual void update(float) {}
};

using AutoreleasePool = standin::Pool;

struct AX_DLL Director {
    static Director *getInstance();
    Scheduler *getScheduler();
};

} // namespace ax

#endif
