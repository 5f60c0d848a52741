// Part of the drop-in scheduler, and no interface for games. C++98.
// Tells a node that returns to a scene from a new node that has got a dead one's address.
//
// The library warns of timers that are lost when a target is cleared and then resumed. It knows
// targets only by their addresses, and older engines tell it nothing when a node dies. But the
// engine numbers its objects, so while diagnostics are on, each target's number is noted here.

#ifndef CCSCHED_DROPIN_IDENTITIES_HPP
#define CCSCHED_DROPIN_IDENTITIES_HPP

#include "flag.hpp"

#include <stdint.h>
#include <stdlib.h>

// The number is read from objects that may be too small to have one. An aligned word so near the
// start of an object does no harm.
#ifdef __GNUC__
#define CCSCHED_DROPIN_UNCHECKED __attribute__((no_sanitize_address, noinline))
#else
#define CCSCHED_DROPIN_UNCHECKED
#endif

namespace ccsched_dropin {

class Identities {
public:
    // `Object` is the engine's base class. Without script bindings, 3.x has no numbers.
    template <class Object> static void use_numbers_of() {
        const SpinLock lock(shared().in_use);
        shared().read = reader<Object>(0);
    }

    // `target` is being scheduled, and points to an object.
    static void note(const void *target) {
        const SpinLock lock(shared().in_use);
        if (!shared().read) return;
        shared().is_on.try_set();
        if (!shared().slots) shared().slots = static_cast<Slot *>(calloc(capacity, sizeof(Slot)));
        Slot *slot = find(target);
        if (!slot) return;
        const unsigned int number = shared().read(target);
        if (!slot->target) ++shared().count;
        slot->is_new = slot->is_new || (slot->is_noted && slot->number != number);
        slot->target = target;
        slot->number = number;
        slot->is_noted = true;
    }

    static bool is_on() { return shared().is_on.is_set(); }

    // Whether `target`, which is being resumed, may be another object than was last resumed there.
    static bool may_be_new(const void *target) {
        const SpinLock lock(shared().in_use);
        Slot *slot = find(target);
        if (!slot || !slot->is_noted) return !slot;
        slot->is_noted = slot->number == shared().read(target);
        const bool is_new = slot->is_new || !slot->is_noted;
        slot->is_new = false;
        return is_new;
    }

private:
    typedef unsigned int (*Reader)(const void *object);

    enum { capacity = 1 << 16, most = capacity / 4 * 3 };

    struct Slot {
        const void *target;
        unsigned int number;
        bool is_noted;
        bool is_new;
    };

    // It is never destroyed, since a scheduler may outlive every static object.
    struct Shared {
        Flag in_use;
        Flag is_on;
        Reader read;
        Slot *slots;
        size_t count;
    };

    static Shared &shared() {
        static Shared state;
        return state;
    }

    // The target's slot, or else a free one. NULL if there is no room.
    static Slot *find(const void *target) {
        if (!shared().slots) return NULL;
        const uint32_t hash = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(target) / 8);
        for (uint32_t place = hash * 0x9E3779B9U >> 16;; ++place) {
            Slot &slot = shared().slots[place % capacity];
            if (!slot.target) return shared().count < most ? &slot : NULL;
            if (slot.target == target) return &slot;
        }
    }

    template <class Object, unsigned int Object::*Number>
    CCSCHED_DROPIN_UNCHECKED static unsigned int read(const void *object) {
        return static_cast<const Object *>(object)->*Number;
    }

    // The first of these whose member exists is chosen.
    template <size_t> struct Exists { typedef Reader Type; };
    template <class Object> static typename Exists<sizeof &Object::m_uID>::Type reader(int) {
        return &read<Object, &Object::m_uID>;
    }
    template <class Object> static typename Exists<sizeof &Object::_ID>::Type reader(long) {
        return &read<Object, &Object::_ID>;
    }
    template <class Object> static Reader reader(...) { return NULL; }
};

} // namespace ccsched_dropin

#endif
