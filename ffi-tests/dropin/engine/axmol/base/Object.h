#ifndef CCSCHED_STANDIN_AXMOL_OBJECT_H
#define CCSCHED_STANDIN_AXMOL_OBJECT_H

#include "../../standin.h"

#define AX_DLL CC_DLL
#define AX_ENABLE_SCRIPT_BINDING 1

namespace ax {

class AX_DLL Object : public standin::Counted {
public:
    unsigned int getReferenceCount() const { return count_; }

    unsigned int _ID = standin::next_object_id(); // NOLINT: the engine's name
};

using SEL_SCHEDULE = void (Object::*)(float);
#define AX_SCHEDULE_SELECTOR(method) static_cast<ax::SEL_SCHEDULE>(&method) // NOLINT: no operand

} // namespace ax

#endif
