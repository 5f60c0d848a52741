// Part of the drop-in scheduler, and no interface for games. C++98.
// Tells a node that returns to a scene from a new node that has got a dead one's address.
//
// The library warns of timers that are lost when a target is cleared and then resumed. It knows
// targets only by their addresses, and engines before 3.8 may tell it nothing when a node dies. An
// address that is resumed may be a freed one, so it cannot be read. But the engine numbers its
// objects, and if it has made none since the target was cleared, the node is the same.

#ifndef CCSCHED_DROPIN_IDENTITIES_HPP
#define CCSCHED_DROPIN_IDENTITIES_HPP

#include "reports.hpp"

#include <set>

namespace ccsched_dropin {

// `Object` is the engine's base class.
template <class Object> class Identities {
public:
    static void clearing(ccsched_t *core, void *target) {
        if (Reports::are_wanted()) note(core, target, true);
    }

    static void resuming(ccsched_t *core, void *target) {
        if (Reports::are_wanted()) note(core, target, false);
    }

private:
    // It is never destroyed, since a scheduler may outlive every static object.
    struct Shared {
        Flag in_use;
        unsigned int last_number;
        // The targets that have been cleared since the game last made an object.
        std::set<void *> *cleared;
    };

    CCSCHED_DROPIN_COLD static void note(ccsched_t *core, void *target, bool is_clearing) {
        if (!target || !(diagnostics(core) & CCSCHED_DIAGNOSE_TRAPS)) return;
        if (!Log::is_ticking_thread()) return;
        static Shared shared;
        const unsigned int number = number_of(Probe(), 0);
        bool may_be_new = false;
        {
            const SpinLock lock(shared.in_use);
            if (!shared.cleared) shared.cleared = new std::set<void *>();
            if (number != shared.last_number + 1) shared.cleared->clear();
            shared.last_number = number;
            if (is_clearing) shared.cleared->insert(target);
            may_be_new = !is_clearing && shared.cleared->erase(target) == 0;
        }
        // A pause makes the library forget what it cleared here, and resuming undoes the pause.
        if (may_be_new) ccsched_pause_target(core, target);
    }

    // An object that is made only to take the next number.
    struct Probe : Object {};

    // The first of these whose member exists is chosen. Without script bindings, 3.x has none.
    template <size_t> struct Exists { typedef unsigned int Number; };
    template <class T> static typename Exists<sizeof &T::m_uID>::Number number_of(const T &t, int) {
        return t.m_uID;
    }
    template <class T> static typename Exists<sizeof &T::_ID>::Number number_of(const T &t, long) {
        return t._ID;
    }
    template <class T> static unsigned int number_of(const T &, ...) { return 0; }
};

} // namespace ccsched_dropin

#endif
