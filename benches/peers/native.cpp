// ccsched's native profile, with anonymous timers and handles.
#include "peer.h"

#include <ccsched.h>

#include <stdexcept>
#include <vector>

struct Peer {
    ccsched_t *scheduler = nullptr;
    std::vector<ccsched_handle> handles;
};

namespace {

void require(ccsched_status status) {
    if (status != CCSCHED_OK) {
        throw std::runtime_error(ccsched_status_message(status));
    }
}

double seconds(uint64_t milliseconds) { return static_cast<double>(milliseconds) * 1e-3; }

} // namespace

Peer *peer_create(size_t capacity) {
    ccsched_t *scheduler = nullptr;
    require(ccsched_create(nullptr, &scheduler));
    require(ccsched_reserve(scheduler, 0, capacity));
    return new Peer{scheduler, std::vector<ccsched_handle>(capacity)};
}

void peer_destroy(Peer *peer) {
    ccsched_destroy(peer->scheduler);
    delete peer;
}

void peer_schedule(Peer *peer, const PeerTimer *timers, size_t count, bool will_cancel) {
    ccsched_timer_desc desc{};
    desc.size = sizeof desc;
    for (size_t i = 0; i < count; ++i) {
        desc.callback = timers[i].function;
        desc.context = timers[i].target;
        desc.interval = seconds(timers[i].milliseconds);
        ccsched_handle *handle = will_cancel ? &peer->handles[i] : nullptr;
        require(ccsched_schedule_timer_ex(peer->scheduler, &desc, handle));
    }
}

void peer_cancel(Peer *peer, const uint32_t *positions, size_t count) {
    for (size_t i = 0; i < count; ++i) {
        require(ccsched_cancel(peer->scheduler, peer->handles[positions[i]]));
    }
}

void peer_poll(Peer *peer, uint64_t milliseconds) {
    require(ccsched_tick(peer->scheduler, seconds(milliseconds)));
}
