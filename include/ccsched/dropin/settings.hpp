// Part of the drop-in scheduler, and no interface for games. C++98.
// The macros and the environment variable that set a drop-in up. See docs/diagnostics.md.

#ifndef CCSCHED_DROPIN_SETTINGS_HPP
#define CCSCHED_DROPIN_SETTINGS_HPP

#include "../../ccsched.h"

#include <stdlib.h>
#include <string>

// The CCSCHED_DIAGNOSE_ flags that each scheduler starts with.
#ifndef CCSCHED_DROPIN_DIAGNOSTICS
#define CCSCHED_DROPIN_DIAGNOSTICS 0
#endif

// Define it as 0 to ignore the environment variable CCSCHED_DIAGNOSE.
#ifndef CCSCHED_DROPIN_ENVIRONMENT
#define CCSCHED_DROPIN_ENVIRONMENT 1
#endif

// Define it as 0 to leave out the code that names classes and functions.
#ifndef CCSCHED_DROPIN_NAMES
#define CCSCHED_DROPIN_NAMES 1
#endif

// The CCSCHED_OPTION_ flags that each scheduler is made with.
#ifndef CCSCHED_DROPIN_OPTIONS
#define CCSCHED_DROPIN_OPTIONS 0
#endif

// The CCSCHED_CURE_ flags that each scheduler starts with.
#ifndef CCSCHED_DROPIN_CURES
#define CCSCHED_DROPIN_CURES 0
#endif

// The cap on each tick's dt, in seconds; 0 means none.
#ifndef CCSCHED_DROPIN_MAX_DT
#define CCSCHED_DROPIN_MAX_DT 0
#endif

// Names need run-time type information. Without them, no typeid is compiled.
#if CCSCHED_DROPIN_NAMES && (defined(__GXX_RTTI) || defined(_CPPRTTI))
#define CCSCHED_DROPIN_GIVES_NAMES 1
#else
#define CCSCHED_DROPIN_GIVES_NAMES 0
#endif

namespace ccsched_dropin {

// Empty if the variable is not set, or may not be read.
inline std::string environment_variable(const char *name) {
    std::string value;
#if !CCSCHED_DROPIN_ENVIRONMENT || defined(__cplusplus_winrt)
    (void)name;
#else
#ifdef _MSC_VER
#pragma warning(suppress : 4996) // It is standard C, and the text is copied at once.
#endif
    if (const char *text = getenv(name)) value = text;
#endif
    return value;
}

// Returns 0 for a word that names no flag.
inline uint32_t diagnostic_flags(const std::string &word) {
    if (word == "traps") return CCSCHED_DIAGNOSE_TRAPS;
    if (word == "timings") return CCSCHED_DIAGNOSE_TIMINGS;
    if (word == "leftovers") return CCSCHED_DIAGNOSE_LEFTOVERS;
    if (word == "names") return CCSCHED_DIAGNOSE_NAMES;
    if (word != "all") return 0;
    return CCSCHED_DIAGNOSE_TRAPS | CCSCHED_DIAGNOSE_TIMINGS | CCSCHED_DIAGNOSE_LEFTOVERS;
}

// The flags of the macro, and those that CCSCHED_DIAGNOSE lists.
inline uint32_t initial_diagnostics(ccsched_log_fn log) {
    const char *const separators = ", \t\r\n";
    const std::string list = environment_variable("CCSCHED_DIAGNOSE");
    uint32_t flags = CCSCHED_DROPIN_DIAGNOSTICS;
    size_t start = list.find_first_not_of(separators);
    while (start != std::string::npos) {
        const size_t end = list.find_first_of(separators, start);
        const uint32_t named = diagnostic_flags(list.substr(start, end - start));
        if (!named) {
            log(NULL, CCSCHED_LOG_ERROR,
                "CCSCHED_DIAGNOSE is ignored, since it may list only traps, timings, leftovers, "
                "names and all");
            return CCSCHED_DROPIN_DIAGNOSTICS;
        }
        flags |= named;
        start = list.find_first_not_of(separators, end);
    }
    return flags;
}

} // namespace ccsched_dropin

#endif
