// Part of the drop-in scheduler, and no interface for games.
// An atomic flag and a lock made of it, since C++98 has neither <atomic> nor <mutex>.

#ifndef CCSCHED_DROPIN_FLAG_HPP
#define CCSCHED_DROPIN_FLAG_HPP

#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#endif

namespace ccsched_dropin {

// It has no constructor, so a static one is clear before any code runs and usable until the end.
struct Flag {
#if defined(_MSC_VER) && !defined(__clang__)
    bool is_set() const { return value != 0; }
    bool try_set() { return _InterlockedExchange(&value, 1) == 0; }
    void clear() { _InterlockedExchange(&value, 0); }
#else
    bool is_set() const { return __atomic_load_n(&value, __ATOMIC_RELAXED) != 0; }
    bool try_set() { return __atomic_exchange_n(&value, 1, __ATOMIC_ACQUIRE) == 0; }
    void clear() { __atomic_store_n(&value, 0, __ATOMIC_RELEASE); }
#endif

    volatile long value;
};

// It spins, so only diagnostics use it, and they run no code of the game's while they hold it.
class SpinLock {
public:
    explicit SpinLock(Flag &flag) : flag_(flag) {
        while (!flag_.try_set()) continue;
    }
    ~SpinLock() { flag_.clear(); }

private:
    SpinLock(const SpinLock &);
    SpinLock &operator=(const SpinLock &);

    Flag &flag_;
};

} // namespace ccsched_dropin

#endif
