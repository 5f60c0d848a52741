// The little that the recorder needs of threads, which C++98 lacks.

#ifndef CCSCHED_RECORDING_SYSTEM_HPP
#define CCSCHED_RECORDING_SYSTEM_HPP

#ifdef _WIN32
#include <windows.h>
#else
#include <pthread.h>
#endif

namespace ccsched_recording {

#ifdef _WIN32

inline void after_fork_in_child(void (*)()) {}

class Mutex {
public:
    Mutex() { InitializeCriticalSection(&section_); }
    void lock() { EnterCriticalSection(&section_); }
    void unlock() { LeaveCriticalSection(&section_); }

private:
    CRITICAL_SECTION section_;
};

class ThreadPointer {
public:
    ThreadPointer() : key_(TlsAlloc()) {}
    void *get() const { return TlsGetValue(key_); }
    void set(void *value) const { TlsSetValue(key_, value); }

private:
    DWORD key_;
};

#else

inline void after_fork_in_child(void (*function)()) { pthread_atfork(NULL, NULL, function); }

class Mutex {
public:
    Mutex() : mutex_() { pthread_mutex_init(&mutex_, NULL); }
    void lock() { pthread_mutex_lock(&mutex_); }
    void unlock() { pthread_mutex_unlock(&mutex_); }

private:
    pthread_mutex_t mutex_;
};

class ThreadPointer {
public:
    ThreadPointer() : key_() { pthread_key_create(&key_, NULL); }
    void *get() const { return pthread_getspecific(key_); }
    void set(void *value) const { pthread_setspecific(key_, value); }

private:
    pthread_key_t key_;
};

#endif

class Locked {
public:
    explicit Locked(Mutex &mutex) : mutex_(mutex) { mutex_.lock(); }
    ~Locked() { mutex_.unlock(); }

private:
    Mutex &mutex_;
};

} // namespace ccsched_recording

#endif
