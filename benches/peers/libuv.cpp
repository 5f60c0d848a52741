// libuv's timers. The handles are initialised once and reused, so nothing timed allocates.
#include "peer.h"

#include <uv.h>

#include <stdexcept>
#include <vector>

namespace {

struct Slot {
    uv_timer_t handle;
    const PeerTimer *timer;
};

void on_timer(uv_timer_t *handle) {
    const PeerTimer *timer = reinterpret_cast<Slot *>(handle)->timer;
    timer->function(timer->target, 0);
}

} // namespace

struct Peer {
    uv_loop_t loop;
    std::vector<Slot> slots;
};

Peer *peer_create(size_t capacity) {
    auto *peer = new Peer{{}, std::vector<Slot>(capacity)};
    if (const int error = uv_loop_init(&peer->loop); error != 0) {
        delete peer;
        throw std::runtime_error(uv_strerror(error));
    }
    for (Slot &slot : peer->slots) {
        uv_timer_init(&peer->loop, &slot.handle);
    }
    return peer;
}

void peer_destroy(Peer *peer) {
    for (Slot &slot : peer->slots) {
        uv_close(reinterpret_cast<uv_handle_t *>(&slot.handle), nullptr);
    }
    uv_run(&peer->loop, UV_RUN_DEFAULT);
    uv_loop_close(&peer->loop);
    delete peer;
}

void peer_schedule(Peer *peer, const PeerTimer *timers, size_t count, bool /*will_cancel*/) {
    uv_update_time(&peer->loop);
    for (size_t i = 0; i < count; ++i) {
        Slot &slot = peer->slots[i];
        slot.timer = &timers[i];
        uv_timer_start(&slot.handle, on_timer, timers[i].milliseconds, 0);
    }
}

void peer_cancel(Peer *peer, const uint32_t *positions, size_t count) {
    for (size_t i = 0; i < count; ++i) {
        uv_timer_stop(&peer->slots[positions[i]].handle);
    }
}

void peer_poll(Peer *peer, uint64_t /*milliseconds*/) { uv_run(&peer->loop, UV_RUN_NOWAIT); }
