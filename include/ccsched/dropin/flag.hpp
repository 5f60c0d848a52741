// Part of the drop-in scheduler, and no interface for games.
// An atomic flag and a lock made of it, since C++98 has neither <atomic> nor <mutex>.

#ifndef CCSCHED_DROPIN_FLAG_HPP
#define CCSCHED_DROPIN_FLAG_HPP

#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#endif

// Keeps code that seldom runs out of the way of the rest.
#ifdef __GNUC__
#define CCSCHED_DROPIN_COLD __attribute__((cold, noinline))
#else
#define CCSCHED_DROPIN_COLD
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

// These let threads share a word. They order nothing else.
#if defined(_MSC_VER) && !defined(__clang__)
template <class T> T load(const volatile T &shared) { return shared; }
template <class T> void store(volatile T &shared, T value) { shared = value; }
#else
template <class T> T load(const T &shared) {
    T value;
    __atomic_load(&shared, &value, __ATOMIC_RELAXED);
    return value;
}
template <class T> void store(T &shared, T value) {
    __atomic_store(&shared, &value, __ATOMIC_RELAXED);
}
#endif

struct AtomicPointer {
    const void *get() const { return load(value); }
    void set(const void *pointer) { store(value, pointer); }

    const void *value;
};

// It spins, so it is for short and rare work, and no code of the game's runs under it.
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
