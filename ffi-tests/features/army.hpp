// A small game with every kind of entry and clock, whose scheduler can be saved and restored.
#pragma once

#include "rig.hpp"

using Bytes = std::vector<unsigned char>;

// Its callbacks keep no state of their own, so the scheduler alone decides what happens next. Units
// are the targets, and a unit's id is its index plus one.
class Army : public Rig {
public:
    enum { unit_count = 12 };

    explicit Army(const Tweak &tweak = nullptr);
    // The contexts' destructor needs the members.
    ~Army() { destroy(); }

    // Schedules one of everything. The result has several clocks, and things paused in every way.
    void deploy();
    // Ticks with an uneven dt from the given frame on, and returns every call with its dt bits.
    std::string play(int first_frame, int frames);
    // Every entry with its handle, and every clock that has one.
    std::string roster();

    Bytes save();
    ccsched_status restore(const Bytes &bytes);
    static bool to_ids(void *army, ccsched_binding *entry);
    static bool from_ids(void *army, ccsched_binding *entry);

    struct Unit : Node {
        Army *army;
    } units[unit_count];
    // Contexts that the library has been given and has not yet destroyed.
    int orders = 0;
    // It may spoil a binding that has been filled in, or refuse it.
    std::function<bool(ccsched_binding &)> tamper;
};
