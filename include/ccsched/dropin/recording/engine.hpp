// What the recorder asks of the game's settings and of the engine. The file that includes this one
// has included the engine's scheduler header, and in 2.x cocos2d.h. C++98.

#ifndef CCSCHED_RECORDING_ENGINE_HPP
#define CCSCHED_RECORDING_ENGINE_HPP

#include "../settings.hpp"

#ifdef __APPLE__
#include <TargetConditionals.h>
#endif

// Where to record, unless the environment variable CCSCHED_RECORD says otherwise.
#ifndef CCSCHED_DROPIN_RECORD_FILE
#define CCSCHED_DROPIN_RECORD_FILE (CCSCHED_DROPIN_RECORD ? "ccsched-recording.txt" : "off")
#endif

// Whether a relative name means the engine's writable folder, and not the current one.
#ifndef CCSCHED_DROPIN_RECORD_IN_WRITABLE_FOLDER
#if defined(__ANDROID__) || defined(__OHOS__) || (defined(TARGET_OS_IPHONE) && TARGET_OS_IPHONE)
#define CCSCHED_DROPIN_RECORD_IN_WRITABLE_FOLDER 1
#else
#define CCSCHED_DROPIN_RECORD_IN_WRITABLE_FOLDER 0
#endif
#endif

#if CCSCHED_DROPIN_RECORD_IN_WRITABLE_FOLDER
#ifndef CCSCHED_DROPIN_AXMOL
#include "cocos2d.h"
#elif CCSCHED_DROPIN_AXMOL == 2
#include "axmol.h"
#else
#include "axmol/axmol.h"
#endif
#endif

namespace ccsched_recording {

// Empty if nothing is to be recorded.
inline std::string wanted_name() {
    std::string name = ccsched_dropin::environment_variable("CCSCHED_RECORD");
    if (name.empty()) name = CCSCHED_DROPIN_RECORD_FILE;
    return name == "off" ? "" : name;
}

inline bool needs_writable_folder(const std::string &name) {
    return CCSCHED_DROPIN_RECORD_IN_WRITABLE_FOLDER && name[0] != '/';
}

// It ends in a slash. The engine cannot be asked while it is still making its Director.
inline std::string writable_folder() {
#if !CCSCHED_DROPIN_RECORD_IN_WRITABLE_FOLDER
    return "";
#elif defined(CCSCHED_DROPIN_AXMOL)
    return ax::FileUtils::getInstance()->getWritablePath();
#elif COCOS2D_VERSION >= 0x00030000
    return cocos2d::FileUtils::getInstance()->getWritablePath();
#elif COCOS2D_VERSION >= 0x00020100
    return cocos2d::CCFileUtils::sharedFileUtils()->getWritablePath();
#else
    return cocos2d::CCFileUtils::sharedFileUtils()->getWriteablePath();
#endif
}

// Whether releasing this target runs its destructor. Only 2.x holds targets.
inline bool is_last_reference(void *target) {
#if defined(COCOS2D_VERSION) && COCOS2D_VERSION < 0x00030000
    return static_cast<cocos2d::CCObject *>(target)->retainCount() == 1;
#else
    return target != NULL;
#endif
}

} // namespace ccsched_recording

#endif
