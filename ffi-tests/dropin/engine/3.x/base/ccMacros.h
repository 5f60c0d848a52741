#ifndef CCSCHED_STANDIN_CCMACROS_H
#define CCSCHED_STANDIN_CCMACROS_H

#include "CCRef.h"

#define kRepeatForever (UINT_MAX - 1)
// It came with 3.3.
#if STANDIN_VERSION > 302
#define CC_REPEAT_FOREVER kRepeatForever
#endif

NS_CC_BEGIN

CC_DLL void log(const char *format, ...) __attribute__((format(printf, 1, 2)));

NS_CC_END

#endif
