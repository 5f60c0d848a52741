// Part of the drop-in scheduler, and no interface for games. C++98, without exceptions.
// The name and the end of a script entry.

#ifndef CCSCHED_DROPIN_SCRIPTS_HPP
#define CCSCHED_DROPIN_SCRIPTS_HPP

#include "log.hpp"

#include <sstream>
#include <string>
#include <vector>

namespace ccsched_dropin {

// Just before Lua schedules a function, it says here where that is written. See lua.hpp.
class ScriptName {
public:
    static void set(const char *name) {
        const SpinLock lock(shared().in_use);
        if (!shared().name) shared().name = new std::string();
        *shared().name = name;
        shared().thread = this_thread();
    }

    // Empty if Lua has said nothing.
    static std::string take() {
        std::string name;
        const SpinLock lock(shared().in_use);
        if (shared().thread == this_thread()) name.swap(*shared().name);
        return name;
    }

    static std::string take_for(int handler) {
        std::ostringstream name;
        name << take();
        if (name.str().empty()) name << "handler " << handler;
        return name.str();
    }

private:
    // It is never destroyed, since a scheduler may outlive every static object.
    struct Shared {
        Flag in_use;
        const void *thread;
        std::string *name;
    };

    static Shared &shared() {
        static Shared state;
        return state;
    }
};

// An entry's destructor calls the script engine without asking whether there is one, and most games
// destroy theirs before the Director. An entry that has outlived it is kept to the end.
template <class Entry, class ScriptHost> void release_script_entry(void *context) {
    Entry *entry = static_cast<Entry *>(context);
    if (ScriptHost::exists() || entry->getTimer()->getScriptHandler() == 0) return entry->release();
    static Flag in_use;
    static std::vector<Entry *> *kept;
    const SpinLock lock(in_use);
    if (!kept) kept = new std::vector<Entry *>();
    kept->push_back(entry);
}

} // namespace ccsched_dropin

#endif
