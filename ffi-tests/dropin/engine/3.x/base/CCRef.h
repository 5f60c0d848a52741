#ifndef CCSCHED_STANDIN_CCREF_H
#define CCSCHED_STANDIN_CCREF_H

#include "../../standin.h"

#ifndef STANDIN_VERSION
#define STANDIN_VERSION 400
#endif

#ifndef CC_ENABLE_SCRIPT_BINDING
#define CC_ENABLE_SCRIPT_BINDING 1
#endif

#define CC_DEPRECATED_ATTRIBUTE __attribute__((deprecated))

NS_CC_BEGIN

class CC_DLL Ref : public standin::Counted {
public:
    unsigned int getReferenceCount() const { return count_; }

    unsigned int _ID = standin::next_object_id(); // NOLINT: the engine's name
};

typedef void (Ref::*SEL_SCHEDULE)(float);
#define CC_SCHEDULE_SELECTOR(method) \
    static_cast<cocos2d::SEL_SCHEDULE>(&method) // NOLINT: no operand

NS_CC_END

#endif
