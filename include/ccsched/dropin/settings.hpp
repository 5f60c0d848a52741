// Part of the drop-in scheduler, and no interface for games. C++98.
// The macros and the environment variables that set a drop-in up. See docs/swap.md.

#ifndef CCSCHED_DROPIN_SETTINGS_HPP
#define CCSCHED_DROPIN_SETTINGS_HPP

#include "../../ccsched.h"

#include <locale>
#include <sstream>
#include <stdlib.h>
#include <string>

// Define it as 1 for a build for experiments that records unless it is told not to.
#ifndef CCSCHED_DROPIN_RECORD
#define CCSCHED_DROPIN_RECORD 0
#endif

// Define it as 1 to compile the recorder, and to let the environment choose the cures.
#if CCSCHED_DROPIN_RECORD || !defined(CCSCHED_DROPIN_EXPERIMENTS)
#undef CCSCHED_DROPIN_EXPERIMENTS
#define CCSCHED_DROPIN_EXPERIMENTS CCSCHED_DROPIN_RECORD
#endif

// The CCSCHED_DIAGNOSE_ flags that each scheduler starts with.
#ifndef CCSCHED_DROPIN_DIAGNOSTICS
#define CCSCHED_DROPIN_DIAGNOSTICS 0
#endif

// Define it as 0 to ignore the environment.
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

#if CCSCHED_DROPIN_EXPERIMENTS && defined(__ANDROID__)
#include <sys/system_properties.h>
#endif

namespace ccsched_dropin {

// The environment variable of this name. Empty if it is not set, or may not be read.
inline std::string environment_variable(const char *name) {
    std::string value;
#if !CCSCHED_DROPIN_ENVIRONMENT || defined(__cplusplus_winrt)
    (void)name;
#else
#ifdef _MSC_VER
#pragma warning(suppress : 4996) // It is standard C, and the text is copied at once.
#endif
    if (const char *text = getenv(name)) return text;
#if CCSCHED_DROPIN_EXPERIMENTS && defined(__ANDROID__)
    // An app has no environment to set, so debug.ccsched.cures stands for CCSCHED_CURES.
    std::string property = "debug.ccsched.";
    for (const char *at = name + sizeof "CCSCHED"; *at; ++at) {
        property += *at == '_' ? '_' : static_cast<char>(*at - 'A' + 'a');
    }
    char text[PROP_VALUE_MAX];
    if (__system_property_get(property.c_str(), text) > 0) value = text;
#endif
#endif
    return value;
}

// A word that a variable may list. A table of them ends with a null word.
struct NamedFlags {
    const char *word;
    uint32_t flags;
};

// The flags that `variable` lists, or `otherwise` if it lists nothing or an unknown word.
inline uint32_t listed_flags(const char *variable, const NamedFlags *table, uint32_t otherwise,
                             ccsched_log_fn log) {
    const char *const separators = ", \t\r\n";
    const std::string list = environment_variable(variable);
    size_t start = list.find_first_not_of(separators);
    uint32_t flags = start == std::string::npos ? otherwise : 0;
    while (start != std::string::npos) {
        const size_t end = list.find_first_of(separators, start);
        const NamedFlags *named = table;
        while (named->word && list.compare(start, end - start, named->word) != 0) ++named;
        if (!named->word) {
            std::string error = std::string(variable) + " is ignored, since it may list only ";
            for (named = table; named->word; ++named) {
                error.append(named == table ? "" : named[1].word ? ", " : " and ") += named->word;
            }
            log(NULL, CCSCHED_LOG_ERROR, error.c_str());
            return otherwise;
        }
        flags |= named->flags;
        start = list.find_first_not_of(separators, end);
    }
    return flags;
}

// The flags of the macro, and those that CCSCHED_DIAGNOSE lists.
inline uint32_t initial_diagnostics(ccsched_log_fn log) {
    static const NamedFlags words[] = {
        {"traps", CCSCHED_DIAGNOSE_TRAPS},
        {"timings", CCSCHED_DIAGNOSE_TIMINGS},
        {"leftovers", CCSCHED_DIAGNOSE_LEFTOVERS},
        {"names", CCSCHED_DIAGNOSE_NAMES},
        {"all", CCSCHED_DIAGNOSE_TRAPS | CCSCHED_DIAGNOSE_TIMINGS | CCSCHED_DIAGNOSE_LEFTOVERS},
        {NULL, 0}};
    return (CCSCHED_DROPIN_DIAGNOSTICS) | listed_flags("CCSCHED_DIAGNOSE", words, 0, log);
}

// What makes a scheduler call back otherwise than the engine's own.
struct Cures {
    uint32_t flags;
    double max_dt;
};

// Those of the macros. Only in a build for experiments can the environment replace them.
inline Cures initial_cures(ccsched_log_fn log) {
    Cures cures = {CCSCHED_DROPIN_CURES, CCSCHED_DROPIN_MAX_DT};
#if CCSCHED_DROPIN_EXPERIMENTS
    static const NamedFlags words[] = {{"keep-remainder", CCSCHED_CURE_KEEP_REMAINDER},
                                       {"rearm", CCSCHED_CURE_REARM},
                                       {"none", 0},
                                       {NULL, 0}};
    cures.flags = listed_flags("CCSCHED_CURES", words, cures.flags, log);

    std::istringstream cap(environment_variable("CCSCHED_MAX_DT"));
    cap.imbue(std::locale::classic());
    float seconds = 0;
    char more = 0;
    if ((cap >> std::ws).eof()) return cures;
    if (cap >> seconds && seconds >= 0 && !(cap >> more)) {
        cures.max_dt = seconds;
    } else {
        log(NULL, CCSCHED_LOG_ERROR,
            "CCSCHED_MAX_DT is ignored, since it must be a number of seconds such as 0.25");
    }
#else
    (void)log;
#endif
    return cures;
}

} // namespace ccsched_dropin

#endif
