// ccsched for C++11 and later. Header only; needs neither exceptions nor RTTI. MIT licence.
//
//     ccsched::Scheduler scheduler;
//     scheduler.schedule_update(&player, &Player::move);
//     scheduler.after(seconds(3), [&] { door.open(); });
//     ccsched::ScopedHandle gun = scheduler.every(&player, milliseconds(500), &Player::shoot);
//     while (playing) scheduler.tick(time_since_last_frame());
//
// PARTS
//   Include this file alone. It brings in these, from ccsched/cpp:
//   calls.hpp     The methods of Scheduler and SchedulerRef.
//   handle.hpp    Handle and ScopedHandle.
//   options.hpp   UpdateOptions and TimerOptions.
//   time.hpp      Seconds and Ticks.
//   binding.hpp   Binding, for saving and restoring.
//   Nothing in namespace ccsched::detail is for you to name.
//
// NAMES
//   A method `x` is `ccsched_x` of ccsched.h, with the same arguments in the same order, and its
//   rules are stated there. Times are std::chrono durations, and a struct's `size` is set for you.
//   after() and every() are short forms of schedule_timer(). For what has no method, such as script
//   entries and diagnostics, pass get() to the C function.
//
// CALLBACKS
//   A callback is a member function of the target or anything callable, move-only included. It
//   takes `float dt` or nothing. It is moved or copied into memory from operator new, and destroyed
//   exactly once. A member function is also its timer's selector; other timers are anonymous
//   unless they have a key.
//
// ERRORS
//   Nothing here throws of its own accord. A method returns the status, or a Handle that holds it.
//   What the wrapper refuses by itself, such as an empty callback, does not reach the log hook.
//
// THREADS
//   Const methods may be called from any thread. Give a thread that may outlive the Scheduler a
//   SchedulerRef. Two destructors have no way to report CCSCHED_BUSY, and wait however long it
//   takes: ~Scheduler for another thread's tick, and ~ScopedHandle for its own entry's running
//   callback. So no callback may wait for a thread that destroys its scheduler or its own
//   ScopedHandle.

#ifndef CCSCHED_HPP
#define CCSCHED_HPP

#include "ccsched/cpp/calls.hpp"

namespace ccsched {

/// Owns a scheduler. It may be moved or destroyed from its own callbacks.
class Scheduler : public detail::Calls {
public:
    /// The native profile, without hooks.
    Scheduler() : Scheduler(ccsched_options{}) {}
    explicit Scheduler(ccsched_options options) {
        ccsched_t *created = nullptr;
        status_ = ccsched_create(detail::sized(&options), &created);
        ref_ = detail::Ref(created);
    }
    Scheduler(Scheduler &&) noexcept = default;
    Scheduler &operator=(Scheduler &&other) noexcept {
        Scheduler old(std::move(other));
        std::swap(ref_, old.ref_);
        std::swap(status_, old.status_);
        return *this;
    }
    ~Scheduler() {
        while (get() && ccsched_destroy(get()) == CCSCHED_BUSY) {
        }
    }

    /// The status of ccsched_create. If that failed, every call is refused.
    ccsched_status status() const noexcept { return status_; }

private:
    ccsched_status status_;
};

/// Uses a scheduler without owning it. Once that is destroyed, calls return CCSCHED_DESTROYED.
class SchedulerRef : public detail::Calls {
public:
    SchedulerRef() noexcept = default;
    SchedulerRef(const Scheduler &scheduler) noexcept : Calls(scheduler.get()) {}
    /// For a scheduler made elsewhere, such as the one inside the cocos2d-x drop-in.
    explicit SchedulerRef(ccsched_t *scheduler) noexcept : Calls(scheduler) {}
};

} // namespace ccsched

#endif // CCSCHED_HPP
