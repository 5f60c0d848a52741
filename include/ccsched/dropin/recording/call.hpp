// A call that a thread is making. The library says only when a call takes effect, and on which
// thread, so what it is about waits here. C++98.

#ifndef CCSCHED_RECORDING_CALL_HPP
#define CCSCHED_RECORDING_CALL_HPP

#include "output.hpp"
#include "watchers.hpp"

namespace ccsched_recording {

class Call {
public:
    explicit Call(uint32_t verb, uint32_t kind = Name::Nothing, const void *address = NULL)
        : event(make_event(verb, make_name(kind, 0))), target(address), selector(NULL),
          script_id(0), target_name(NULL), callback_name(NULL), watcher(NULL), answer(NULL),
          listed(NULL), listed_count(NULL), is_recorded_(Output::get().is_on()),
          outer_(is_recorded_ ? current() : NULL) {
        if (is_recorded_) set_current(this);
    }
    ~Call() {
        if (is_recorded_) set_current(outer_);
    }

    // This thread's call that the library has yet to finish with, or NULL.
    static Call *current() { return static_cast<Call *>(slot().get()); }
    static void set_current(Call *call) { slot().set(call); }

    bool is_recorded() const { return is_recorded_; }

    void select(const ccsched_selector &timer) {
        event.name.kind = timer.kind == CCSCHED_SELECTOR_KEY ? Name::Key : Name::Method;
        selector = &timer;
    }
    // The engine's times are floats, so nothing is lost.
    void set_seconds(double seconds) { event.seconds = with_one_nan(static_cast<float>(seconds)); }
    void set_priority(int priority) { event.count = static_cast<uint32_t>(priority); }

    // It lacks its numbers, which are given out in the order of the recording.
    Event event;
    // What those numbers stand for, as far as the call has them.
    const void *target;
    const ccsched_selector *selector;
    uint32_t script_id;
    const char *target_name, *callback_name;
    // What the call schedules.
    Watcher *watcher;
    // Where the library puts its results.
    const bool *answer;
    void *const *listed;
    const size_t *listed_count;

private:
    Call(const Call &);
    Call &operator=(const Call &);

    static const ThreadPointer &slot() {
        static const ThreadPointer pointer;
        return pointer;
    }

    const bool is_recorded_;
    Call *const outer_;
};

} // namespace ccsched_recording

#endif
