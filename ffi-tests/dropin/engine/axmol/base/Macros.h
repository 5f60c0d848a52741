#ifndef CCSCHED_STANDIN_AXMOL_MACROS_H
#define CCSCHED_STANDIN_AXMOL_MACROS_H

#include "Object.h"

#include <string_view>
#include <vector>

#define AX_REPEAT_FOREVER (UINT_MAX - 1)

// The engine's macros take a format of the fmt library. These know only {}, and only for text.
#define AXLOGI(format, ...) standin::log_braces(format, {__VA_ARGS__})
#define AXLOGW AXLOGI

namespace standin {
CC_DLL void log_braces(std::string format, const std::vector<std::string_view> &arguments);
} // namespace standin

#endif
