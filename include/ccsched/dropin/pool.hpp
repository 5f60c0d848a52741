// Part of the drop-in scheduler, and no interface for games. C++98, without exceptions.
// Recycles the small blocks that hold the contexts of timers.

#ifndef CCSCHED_DROPIN_POOL_HPP
#define CCSCHED_DROPIN_POOL_HPP

#include "flag.hpp"

#include <new>
#include <stddef.h>

#if __cplusplus >= 201103L
#define CCSCHED_DROPIN_NOEXCEPT noexcept
#else
#define CCSCHED_DROPIN_NOEXCEPT throw()
#endif

namespace ccsched_dropin {

// A list of spare blocks of `Size` bytes. Any thread may use it, and none ever waits: a thread that
// finds the list in use goes to the heap instead.
template <size_t Size> class Pool {
public:
    // NULL if there is no memory.
    static void *take() {
        void *block = take_spare();
        return block ? block : ::operator new(Size, std::nothrow);
    }

    static void give_back(void *block) {
        if (!keep_spare(block)) ::operator delete(block);
    }

    static void free_spares() {
        while (void *block = take_spare()) ::operator delete(block);
    }

private:
    enum { most_spares = 4096 };

    // A spare block begins with the address of the next one.
    struct Spares {
        Flag in_use;
        void *first;
        size_t count;
    };

    static void *take_spare() {
        if (!spares.in_use.try_set()) return NULL;
        void *block = spares.first;
        if (block) {
            spares.first = *static_cast<void **>(block);
            --spares.count;
        }
        spares.in_use.clear();
        return block;
    }

    static bool keep_spare(void *block) {
        if (!spares.in_use.try_set()) return false;
        const bool has_room = spares.count < most_spares;
        if (has_room) {
            spares.first = new (block) void *(spares.first);
            ++spares.count;
        }
        spares.in_use.clear();
        return has_room;
    }

    static Spares spares;
};

template <size_t Size> typename Pool<Size>::Spares Pool<Size>::spares;

// A std::function has from 16 to 64 bytes, depending on the platform.
enum { small_block = 32, large_block = 64 };

inline void free_spare_blocks() {
    Pool<small_block>::free_spares();
    Pool<large_block>::free_spares();
}

// Makes `new Context` and `delete` use a pool. `new` gives NULL if there is no memory.
template <class Context> struct Pooled {
    static void *operator new(size_t) CCSCHED_DROPIN_NOEXCEPT {
        (void)sizeof(char[sizeof(Context) <= large_block ? 1 : -1]); // It must fit.
        return is_small() ? Pool<small_block>::take() : Pool<large_block>::take();
    }

    static void operator delete(void *block) CCSCHED_DROPIN_NOEXCEPT {
        is_small() ? Pool<small_block>::give_back(block) : Pool<large_block>::give_back(block);
    }

private:
    static bool is_small() { return sizeof(Context) <= small_block; }
};

} // namespace ccsched_dropin

#endif
