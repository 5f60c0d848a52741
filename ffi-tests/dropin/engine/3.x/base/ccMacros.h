#ifndef CCSCHED_STANDIN_CCMACROS_H
#define CCSCHED_STANDIN_CCMACROS_H

#include "../../standin.h"

#define CC_REPEAT_FOREVER (UINT_MAX - 1)

NS_CC_BEGIN

CC_DLL void log(const char *format, ...) __attribute__((format(printf, 1, 2)));

NS_CC_END

#endif
