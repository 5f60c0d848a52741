// Asio's steady timers, tuned as its manual advises: no locking, a concrete executor type, reused
// timers, memory of their own for the handlers, and one reading of the clock for a batch.
#include "peer.h"

#include <asio/io_context.hpp>
#include <asio/steady_timer.hpp>

#include <array>
#include <chrono>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;
using Timer =
    asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, asio::io_context::executor_type>;

struct alignas(std::max_align_t) Memory {
    std::array<unsigned char, 128> bytes;
};

// A timer has one wait at a time, so its one block is always free when it is asked for.
template <class T> struct Allocator {
    using value_type = T;
    Memory *memory;

    explicit Allocator(Memory *block) : memory(block) {}
    template <class U> Allocator(const Allocator<U> &other) : memory(other.memory) {}

    T *allocate(size_t /*count*/) const {
        static_assert(sizeof(T) <= sizeof(Memory));
        return reinterpret_cast<T *>(memory);
    }
    void deallocate(T * /*block*/, size_t /*count*/) const {}
    bool operator==(const Allocator &other) const { return memory == other.memory; }
    bool operator!=(const Allocator &other) const { return memory != other.memory; }
};

struct Handler {
    const PeerTimer *timer;
    Memory *memory;

    using allocator_type = Allocator<Handler>;
    allocator_type get_allocator() const noexcept { return allocator_type(memory); }

    void operator()(const asio::error_code &cancelled) const {
        if (!cancelled) {
            timer->function(timer->target, 0);
        }
    }
};

} // namespace

struct Peer {
    // First, because the context destroys unfinished handlers, which live in it.
    std::vector<Memory> memory;
    asio::io_context context{ASIO_CONCURRENCY_HINT_UNSAFE};
    std::vector<Timer> timers;
};

Peer *peer_create(size_t capacity) {
    auto *peer = new Peer;
    peer->memory.resize(capacity);
    peer->timers.reserve(capacity);
    for (size_t i = 0; i < capacity; ++i) {
        peer->timers.emplace_back(peer->context.get_executor());
    }
    return peer;
}

void peer_destroy(Peer *peer) { delete peer; }

void peer_schedule(Peer *peer, const PeerTimer *timers, size_t count, bool /*will_cancel*/) {
    const Clock::time_point now = Clock::now();
    for (size_t i = 0; i < count; ++i) {
        peer->timers[i].expires_at(now + std::chrono::milliseconds(timers[i].milliseconds));
        peer->timers[i].async_wait(Handler{&timers[i], &peer->memory[i]});
    }
}

void peer_cancel(Peer *peer, const uint32_t *positions, size_t count) {
    for (size_t i = 0; i < count; ++i) {
        peer->timers[positions[i]].cancel();
    }
}

void peer_poll(Peer *peer, uint64_t /*milliseconds*/) {
    peer->context.restart();
    peer->context.poll();
}
