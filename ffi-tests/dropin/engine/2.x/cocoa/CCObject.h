#ifndef CCSCHED_STANDIN_CCOBJECT_H
#define CCSCHED_STANDIN_CCOBJECT_H

#include "../../standin.h"

NS_CC_BEGIN

class CC_DLL CCObject : public standin::Counted {
public:
    CCObject() : m_uID(standin::next_object_id()) {}
    unsigned int retainCount() const { return count_; }
    virtual void update(float) {}

    unsigned int m_uID;
};

typedef void (CCObject::*SEL_SCHEDULE)(float);
#define schedule_selector(method) static_cast<cocos2d::SEL_SCHEDULE>(&method) // NOLINT: no operand

NS_CC_END

#endif
