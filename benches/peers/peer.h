// What each contender implements, in a module of its own, so that a missing one can be left out.
// The calls take whole batches: the loops are then compiled together with the library under test,
// which is inlined wherever it would be for its own users.
#pragma once

#include <cstddef>
#include <cstdint>

struct PeerTimer {
    void (*function)(void *target, float dt);
    void *target;
    uint64_t milliseconds;
};

// Each module has its own.
struct Peer;

#pragma GCC visibility push(default)
extern "C" {

// Allocates ahead whatever the library lets its users allocate ahead.
Peer *peer_create(size_t capacity);
void peer_destroy(Peer *peer);

// Starts one-shot timers. `timers` outlives them.
void peer_schedule(Peer *peer, const PeerTimer *timers, size_t count, bool will_cancel);

// Cancels the timers at these positions of the last batch.
void peer_cancel(Peer *peer, const uint32_t *positions, size_t count);

// Runs what is due, without waiting. At least `milliseconds` of real time have passed since the
// last batch: a library without a clock of its own advances by that much.
void peer_poll(Peer *peer, uint64_t milliseconds);
}
#pragma GCC visibility pop
