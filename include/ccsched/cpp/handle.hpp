// Part of ccsched.hpp: Handle, which names an entry, and ScopedHandle, which owns one.
#ifndef CCSCHED_CPP_HANDLE_HPP
#define CCSCHED_CPP_HANDLE_HPP

#include "../../ccsched.h"
#include "time.hpp"

#include <cstdint>
#include <utility>

namespace ccsched {
namespace detail {

class Calls;

// One count of ccsched_ref.
class Ref {
public:
    explicit Ref(ccsched_t *scheduler = nullptr) noexcept
        : scheduler_(scheduler && ccsched_ref(scheduler) == CCSCHED_OK ? scheduler : nullptr) {}
    Ref(const Ref &other) noexcept : Ref(other.scheduler_) {}
    Ref(Ref &&other) noexcept : scheduler_(other.scheduler_) { other.scheduler_ = nullptr; }
    Ref &operator=(Ref other) noexcept {
        std::swap(scheduler_, other.scheduler_);
        return *this;
    }
    ~Ref() {
        if (scheduler_) ccsched_unref(scheduler_);
    }
    ccsched_t *get() const noexcept { return scheduler_; }

private:
    ccsched_t *scheduler_;
};

template <class Info> Info *sized(Info *info) noexcept {
    if (info) info->size = sizeof *info;
    return info;
}

} // namespace detail

/// Names an entry or a post, and does not own it. Harmless once that or the scheduler is gone.
class Handle {
public:
    /// Names nothing. Its status is CCSCHED_NOT_FOUND, and every call on it is refused.
    Handle() noexcept = default;
    /// Wraps a handle from the C interface.
    Handle(ccsched_t *scheduler, ccsched_handle handle) noexcept
        : ref_(scheduler), handle_(handle), status_(CCSCHED_OK) {}

    /// The status of the call that gave this handle. To learn if the entry lives, ask active().
    ccsched_status status() const noexcept { return status_; }
    ccsched_handle get() const noexcept { return handle_; }

    /// Whether the entry is still scheduled, paused or not. A native timer is not, once its last
    /// call has begun.
    bool active() const {
        ccsched_entry_info info{};
        return get_entry(&info) == CCSCHED_OK;
    }
    /// The time on the timer's clock until its next call. It is 0 if that call is overdue, and for
    /// anything but an active timer that counts seconds.
    Seconds remaining() const { return Seconds(remaining_in(false)); }
    /// The same for a timer that counts ticks.
    Ticks remaining_ticks() const {
        const double ticks = remaining_in(true);
        return Ticks(ticks < UINT32_MAX ? static_cast<std::uint32_t>(ticks) : UINT32_MAX);
    }

    ccsched_status cancel() const { return ccsched_cancel(ref_.get(), handle_); }
    ccsched_status cancel_and_wait() const { return ccsched_cancel_and_wait(ref_.get(), handle_); }
    ccsched_status pause() const { return ccsched_pause_entry(ref_.get(), handle_); }
    ccsched_status resume() const { return ccsched_resume_entry(ref_.get(), handle_); }
    ccsched_status restart() const { return ccsched_restart_entry(ref_.get(), handle_); }
    /// For these four, the wrong unit for the timer is CCSCHED_INVALID_ARGUMENT.
    ccsched_status set_interval(Seconds time) const { return retime(ccsched_set_interval, time); }
    ccsched_status set_interval(Ticks time) const { return retime(ccsched_set_interval, time); }
    ccsched_status set_remaining(Seconds time) const { return retime(ccsched_set_remaining, time); }
    ccsched_status set_remaining(Ticks time) const { return retime(ccsched_set_remaining, time); }
    ccsched_status get_entry(ccsched_entry_info *info) const {
        return ccsched_get_entry(ref_.get(), handle_, detail::sized(info));
    }

    friend bool operator==(const Handle &a, const Handle &b) noexcept {
        return a.ref_.get() == b.ref_.get() && a.handle_.generation == b.handle_.generation &&
               a.handle_.index == b.handle_.index && a.handle_.revision == b.handle_.revision;
    }
    friend bool operator!=(const Handle &a, const Handle &b) noexcept { return !(a == b); }

private:
    friend class detail::Calls;
    double remaining_in(bool ticks) const {
        ccsched_entry_info info{};
        return get_entry(&info) == CCSCHED_OK && info.counts_ticks == ticks ? info.remaining : 0;
    }
    ccsched_status retime(decltype(ccsched_set_interval) *set, detail::Time time) const {
        ccsched_entry_info info{};
        const ccsched_status found = get_entry(&info);
        if (found != CCSCHED_OK) return found;
        if (info.counts_ticks != time.in_ticks) return CCSCHED_INVALID_ARGUMENT;
        return set(ref_.get(), handle_, time.count);
    }
    detail::Ref ref_;
    ccsched_handle handle_{};
    ccsched_status status_ = CCSCHED_NOT_FOUND;
};

/// Owns a Handle, and cancels it on destruction or assignment. The scheduler may die first.
/// Make it the last member of a class, so that it dies before what its callback uses.
class ScopedHandle {
public:
    ScopedHandle() noexcept = default;
    ScopedHandle(Handle handle) noexcept : handle_(std::move(handle)) {}
    ScopedHandle(ScopedHandle &&other) noexcept : handle_(other.release()) {}
    ScopedHandle &operator=(ScopedHandle &&other) noexcept {
        Handle next = other.release();
        // Cancelled last of all, since the old callback's destructor may destroy this object.
        ScopedHandle old(release());
        // The cocos profiles answer a reschedule with the handle that we hold already.
        if (*old == next) old.release();
        handle_ = std::move(next);
        return *this;
    }
    ~ScopedHandle() {
        if (handle_.status() == CCSCHED_OK) handle_.cancel_and_wait();
    }

    const Handle &operator*() const noexcept { return handle_; }
    const Handle *operator->() const noexcept { return &handle_; }

    /// Gives up the handle without cancelling it.
    Handle release() noexcept {
        Handle released;
        std::swap(released, handle_);
        return released;
    }

private:
    Handle handle_;
};

} // namespace ccsched

#endif
