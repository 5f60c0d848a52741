// The little that the recorder needs of threads, which C++98 lacks.

#ifndef CCSCHED_RECORDING_SYSTEM_HPP
#define CCSCHED_RECORDING_SYSTEM_HPP

#include <stdint.h>

#ifdef _WIN32
#include <windows.h>
#else
#include <pthread.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>
#endif

namespace ccsched_recording {

#ifdef _WIN32

typedef DWORD ThreadId;
inline ThreadId this_thread() { return GetCurrentThreadId(); }
inline bool is_this_thread(ThreadId id) { return id == this_thread(); }
inline void after_fork_in_child(void (*)()) {}
inline uint32_t milliseconds_now() { return GetTickCount(); }
inline void sleep_milliseconds(int count) { Sleep(static_cast<DWORD>(count)); }

class RecursiveMutex {
public:
    RecursiveMutex() { InitializeCriticalSection(&section_); }
    void lock() { EnterCriticalSection(&section_); }
    void unlock() { LeaveCriticalSection(&section_); }

private:
    CRITICAL_SECTION section_;
};

#else

typedef pthread_t ThreadId;
inline ThreadId this_thread() { return pthread_self(); }
inline bool is_this_thread(ThreadId id) { return pthread_equal(id, this_thread()) != 0; }
inline void after_fork_in_child(void (*function)()) { pthread_atfork(NULL, NULL, function); }

// Only differences count, and they may wrap around.
inline uint32_t milliseconds_now() {
    timeval now;
    gettimeofday(&now, NULL);
    return static_cast<uint32_t>(now.tv_sec) * 1000 + static_cast<uint32_t>(now.tv_usec / 1000);
}

// Less than a second.
inline void sleep_milliseconds(int count) {
    const timespec time = {0, count * 1000000L};
    nanosleep(&time, NULL);
}

class RecursiveMutex {
public:
    RecursiveMutex() {
        pthread_mutexattr_t attributes;
        pthread_mutexattr_init(&attributes);
        pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
        pthread_mutex_init(&mutex_, &attributes);
        pthread_mutexattr_destroy(&attributes);
    }
    void lock() { pthread_mutex_lock(&mutex_); }
    void unlock() { pthread_mutex_unlock(&mutex_); }

private:
    pthread_mutex_t mutex_;
};

#endif

// A lock that its holder can let go of altogether for a while, however often it has taken it.
class Lock {
public:
    Lock() : depth_(0) {}

    class Held {
    public:
        explicit Held(Lock &lock) : lock_(lock) { lock_.take(); }
        ~Held() { lock_.give_up(); }

    private:
        Lock &lock_;
    };

    class Released {
    public:
        explicit Released(Lock &lock) : lock_(lock), depth_(lock.depth_) {
            for (int i = 0; i < depth_; ++i) lock_.give_up();
        }
        ~Released() {
            for (int i = 0; i < depth_; ++i) lock_.take();
        }

    private:
        Lock &lock_;
        const int depth_;
    };

private:
    void take() {
        mutex_.lock();
        ++depth_;
    }
    void give_up() {
        --depth_;
        mutex_.unlock();
    }

    RecursiveMutex mutex_;
    int depth_;
};

} // namespace ccsched_recording

#endif
