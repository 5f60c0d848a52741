// ccsched for C++11 and later. Header only; needs neither exceptions nor RTTI. MIT licence.
//
//     ccsched::Scheduler scheduler;
//     scheduler.schedule_update(&player, &Player::move);
//     ccsched::ScopedHandle gun =
//         scheduler.schedule_timer(&player, [&] { player.shoot(); }, milliseconds(500));
//     while (playing) scheduler.tick(time_since_last_frame());
//
// NAMES
//   A method `x` is `ccsched_x` of ccsched.h, with the same arguments in the same order, and its
//   rules are stated there. Times are std::chrono durations, and a struct's `size` is set for you.
//   For what has no method, such as script entries and diagnostics, pass get() to the C function.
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
//   SchedulerRef. A destructor cannot report CCSCHED_BUSY, and giving up would leave a callback
//   with a dead object, so ~Scheduler and ~ScopedHandle wait for as long as it takes. A callback
//   must therefore never wait for a thread that is running one of them.

#ifndef CCSCHED_HPP
#define CCSCHED_HPP

#include "ccsched.h"

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <new>
#include <string>
#include <type_traits>
#include <utility>

namespace ccsched {

/// Every std::chrono duration converts to this.
using Seconds = std::chrono::duration<double>;

/// In place of a duration, makes a timer that counts ticks. Native profile only.
struct Ticks {
    constexpr explicit Ticks(std::uint32_t ticks) noexcept : count(ticks) {}
    std::uint32_t count;
};

/// Not part of the interface.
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

// The library never reads through a target, so a const one is as good as any.
inline void *address(const void *target) noexcept { return const_cast<void *>(target); }

template <class Info> Info *sized(Info *info) noexcept {
    if (info) info->size = sizeof *info;
    return info;
}

template <class Object, class Member> struct Bound {
    Object *object;
    Member member;
    template <class... Dt>
    auto operator()(Dt... dt) const
        -> decltype((std::declval<Object &>().*std::declval<Member>())(dt...)) {
        return (object->*member)(dt...);
    }
};

template <class F> using IsMember = std::is_member_function_pointer<typename std::decay<F>::type>;

template <class F, class = typename std::enable_if<!IsMember<F>::value>::type>
F &&callable(const void * /*target*/, F &&function) noexcept {
    return std::forward<F>(function);
}

template <class Object, class Signature, class Class>
Bound<Object, Signature Class::*> callable(Object *target, Signature Class::*member) noexcept {
    return {target, member};
}

template <class F> bool is_null(const F & /*function*/) noexcept { return false; }
template <class F> bool is_null(F *function) noexcept { return !function; }
template <class F> bool is_null(const std::function<F> &function) noexcept { return !function; }
template <class Object, class Member> bool is_null(const Bound<Object, Member> &bound) noexcept {
    return !bound.object || !bound.member;
}

template <class F> auto call(F &function, float dt, int) -> decltype(void(function(dt))) {
    static_cast<void>(function(dt));
}
template <class F> void call(F &function, float /*dt*/, long) { static_cast<void>(function()); }

// A callable as a context. The C call takes it over even when it refuses, so we never delete one.
template <class F> struct Box {
#ifndef __cpp_aligned_new
    static_assert(alignof(F) <= alignof(std::max_align_t), "an over-aligned callback needs C++17");
#endif
    F function;

    template <class From> Box(From &&from, int) : function(std::forward<From>(from)) {}
    static void callback(void *box, float dt) { detail::call(of(box), dt, 0); }
    static void post(void *box) { static_cast<void>(of(box)()); }
    static void destroy(void *box) { delete static_cast<Box *>(box); }
    static F &of(void *box) { return static_cast<Box *>(box)->function; }
};

// Copies a member pointer so that equal ones have equal bytes. MSVC's have padding, in places that
// their type does not reveal: a word is padding if == cannot tell when it is zeroed.
template <class Member> void copy_without_padding(unsigned char *bytes, Member member) noexcept {
    const std::size_t word = sizeof(int);
    std::memcpy(bytes, &member, sizeof member);
    for (std::size_t at = 0; at + word <= sizeof member; at += word) {
        Member probe = member;
        std::memset(reinterpret_cast<unsigned char *>(&probe) + at, 0, word);
        if (probe == member) std::memset(bytes + at, 0, word);
    }
}

// The selector for a member function or a key; for anything else, none.
class Selector {
public:
    template <class F> Selector(const void * /*target*/, const F & /*function*/) noexcept {}

    Selector(const void * /*target*/, const std::string &key) noexcept
        : kind_(CCSCHED_SELECTOR_KEY), key_(key.data()), length_(key.size()) {}

    // Virtual functions of two bases can have the same bytes, so the base's offset is added.
    template <class Object, class Signature, class Class>
    Selector(Object *target, Signature Class::*member) noexcept
        : kind_(CCSCHED_SELECTOR_MEMBER), length_(sizeof member + sizeof(std::uintptr_t)) {
        static_assert(sizeof member + sizeof(std::uintptr_t) <= sizeof member_, "unknown ABI");
        const Class *base = target;
        const std::uintptr_t offset =
            reinterpret_cast<std::uintptr_t>(base) - reinterpret_cast<std::uintptr_t>(target);
        detail::copy_without_padding(member_, member);
        std::memcpy(member_ + sizeof member, &offset, sizeof offset);
    }

    ccsched_selector get() const noexcept {
        const void *bytes = kind_ == CCSCHED_SELECTOR_MEMBER ? member_ : key_;
        return {kind_, nullptr, bytes, length_};
    }

private:
    std::uint32_t kind_ = CCSCHED_SELECTOR_NONE;
    const void *key_ = nullptr;
    std::size_t length_ = 0;
    unsigned char member_[32] = {};
};

// The setters that updates and timers share. Each sets the field of that name in the C struct.
template <class Self> class Options {
public:
    Self &name(std::string value) { return set(name_, std::move(value)); }
    Self &target_name(std::string value) { return set(target_name_, std::move(value)); }
    Self &clock(ccsched_clock value) { return set(clock_, value); }
    Self &flags(std::uint32_t value) { return set(flags_, value); }

private:
    friend Self;
    friend class Calls;
    template <class T> Self &set(T &field, T value) {
        field = std::move(value);
        return static_cast<Self &>(*this);
    }
    std::string name_;
    std::string target_name_;
    ccsched_clock clock_ = CCSCHED_DEFAULT_CLOCK;
    std::uint32_t flags_ = 0;
};

} // namespace detail

/// The rest of ccsched_update_desc: `UpdateOptions().clock(world).flags(CCSCHED_FLAG_FIXED_STEP)`.
/// Its setters are name, target_name, clock and flags.
class UpdateOptions : public detail::Options<UpdateOptions> {};

/// The rest of ccsched_timer_desc: the setters of UpdateOptions, and these.
class TimerOptions : public detail::Options<TimerOptions> {
public:
    /// Makes this string the selector, even for a member function.
    TimerOptions &key(std::string value) {
        keyed_ = true;
        return set(key_, std::move(value));
    }
    TimerOptions &missed(std::uint32_t value) { return set(missed_, value); }
    TimerOptions &max_burst(std::uint32_t value) { return set(max_burst_, value); }

private:
    friend class detail::Calls;
    std::string key_;
    bool keyed_ = false;
    std::uint32_t missed_ = CCSCHED_MISSED_MERGE;
    std::uint32_t max_burst_ = 0;
};

/// Names an entry or a post, and does not own it. Harmless once that or the scheduler is gone.
class Handle {
public:
    /// Names nothing. Its status is CCSCHED_NOT_FOUND, and every call on it is refused.
    Handle() noexcept = default;
    /// Wraps a handle from the C interface.
    Handle(ccsched_t *scheduler, ccsched_handle handle) noexcept
        : ref_(scheduler), handle_(handle), status_(CCSCHED_OK) {}

    /// The status of the call that gave this handle. To learn if the entry lives, use get_entry.
    ccsched_status status() const noexcept { return status_; }
    ccsched_handle get() const noexcept { return handle_; }

    ccsched_status cancel() const { return ccsched_cancel(ref_.get(), handle_); }
    ccsched_status pause() const { return ccsched_pause_entry(ref_.get(), handle_); }
    ccsched_status resume() const { return ccsched_resume_entry(ref_.get(), handle_); }
    ccsched_status restart() const { return ccsched_restart_entry(ref_.get(), handle_); }
    /// The wrong unit for the timer is CCSCHED_INVALID_ARGUMENT.
    ccsched_status set_interval(Seconds interval) const { return retime(interval.count(), false); }
    ccsched_status set_interval(Ticks interval) const { return retime(interval.count, true); }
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
    ccsched_status retime(double interval, bool in_ticks) const {
        ccsched_entry_info info{};
        const ccsched_status found = get_entry(&info);
        if (found != CCSCHED_OK) return found;
        if (info.counts_ticks != in_ticks) return CCSCHED_INVALID_ARGUMENT;
        return ccsched_set_interval(ref_.get(), handle_, interval);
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
        while (handle_.status() == CCSCHED_OK && handle_.cancel() == CCSCHED_BUSY) {
        }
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

namespace detail {

// The methods of Scheduler and SchedulerRef. Host code that runs during a C call may destroy or
// move this object, so no method touches it after that call has begun.
class Calls {
public:
    /// The C scheduler; NULL if creation failed or this object was moved from.
    ccsched_t *get() const noexcept { return ref_.get(); }

    ccsched_status tick(Seconds dt) const { return ccsched_tick(get(), dt.count()); }
    ccsched_status set_max_dt(Seconds cap) const { return ccsched_set_max_dt(get(), cap.count()); }
    /// The wait may be infinite, which std::chrono's waits cannot take: put a limit on it.
    ccsched_status next_deadline(Seconds *wait) const {
        double seconds = 0;
        const ccsched_status status = ccsched_next_deadline(get(), wait ? &seconds : nullptr);
        if (wait && status == CCSCHED_OK) *wait = Seconds(seconds);
        return status;
    }

    /// `target` is any pointer, or nullptr for an entry that only its handle reaches.
    template <class Target, class F>
    Handle schedule_update(Target target, F &&callback, std::int32_t priority = 0,
                           const UpdateOptions &options = UpdateOptions()) const {
        ccsched_update_desc desc{};
        desc.priority = priority;
        return schedule(ccsched_schedule_update_ex, desc, options, target,
                        detail::callable(target, std::forward<F>(callback)));
    }
    ccsched_status unschedule_update(const void *target) const {
        return ccsched_unschedule_update(get(), address(target));
    }
    Handle find_update(const void *target) const {
        Handle result = with_status(CCSCHED_OK);
        result.status_ = ccsched_find_update(get(), address(target), &result.handle_);
        return result;
    }
    ccsched_status unschedule_fixed_update(const void *target) const {
        return ccsched_unschedule_fixed_update(get(), address(target));
    }

    template <class Target, class F>
    Handle schedule_timer(Target target, F &&callback, Seconds interval,
                          std::uint32_t repeat = CCSCHED_FOREVER, Seconds delay = Seconds(0),
                          const TimerOptions &options = TimerOptions()) const {
        return timer(target, std::forward<F>(callback), interval.count(), repeat, delay.count(),
                     options, 0);
    }
    template <class Target, class F>
    Handle schedule_timer(Target target, F &&callback, Ticks interval,
                          std::uint32_t repeat = CCSCHED_FOREVER, Ticks delay = Ticks(0),
                          const TimerOptions &options = TimerOptions()) const {
        return timer(target, std::forward<F>(callback), interval.count, repeat, delay.count,
                     options, CCSCHED_FLAG_COUNT_TICKS);
    }
    /// `selector` is a member function or a key.
    template <class Object, class S>
    ccsched_status unschedule_timer(Object *target, const S &selector) const {
        const Selecting<S> &value = selector;
        const Selector bytes(target, value);
        const ccsched_selector c = bytes.get();
        return ccsched_unschedule_timer_ex(get(), address(target), &c);
    }
    template <class Object, class S> Handle find_timer(Object *target, const S &selector) const {
        const Selecting<S> &value = selector;
        const Selector bytes(target, value);
        const ccsched_selector c = bytes.get();
        Handle result = with_status(CCSCHED_OK);
        result.status_ = ccsched_find_timer_ex(get(), address(target), &c, &result.handle_);
        return result;
    }
    ccsched_status get_current_call(ccsched_call_info *info) const {
        return ccsched_get_current_call(get(), detail::sized(info));
    }

    ccsched_status pause_target(const void *target) const {
        return ccsched_pause_target(get(), address(target));
    }
    ccsched_status resume_target(const void *target) const {
        return ccsched_resume_target(get(), address(target));
    }
    ccsched_status is_target_paused(const void *target, bool *paused) const {
        return ccsched_is_target_paused(get(), address(target), paused);
    }
    ccsched_status clear_target(const void *target) const {
        return ccsched_clear_target(get(), address(target));
    }

    /// `function` takes no argument.
    template <class F> Handle post(F &&function) const {
        return send(std::forward<F>(function), ccsched_handle{});
    }
    /// An owner that names nothing is CCSCHED_NOT_FOUND, and another scheduler's is
    /// CCSCHED_INVALID_ARGUMENT: either would leave the function unguarded.
    template <class F> Handle post(F &&function, const Handle &owner) const {
        if (!owner.ref_.get() || owner.status_ != CCSCHED_OK || owner == with_status(CCSCHED_OK)) {
            return with_status(CCSCHED_NOT_FOUND);
        }
        if (owner.ref_.get() != get()) return with_status(CCSCHED_INVALID_ARGUMENT);
        return send(std::forward<F>(function), owner.handle_);
    }
    Handle create_owner(const void *target) const {
        Handle result = with_status(CCSCHED_OK);
        result.status_ = ccsched_create_owner(get(), address(target), &result.handle_);
        return result;
    }

    ccsched_status create_clock(ccsched_clock *clock) const {
        return ccsched_create_clock(get(), clock);
    }
    ccsched_status destroy_clock(ccsched_clock clock) const {
        return ccsched_destroy_clock(get(), clock);
    }
    ccsched_status pause_clock(ccsched_clock clock) const {
        return ccsched_pause_clock(get(), clock);
    }
    ccsched_status resume_clock(ccsched_clock clock) const {
        return ccsched_resume_clock(get(), clock);
    }
    ccsched_status set_time_scale(ccsched_clock clock, double scale) const {
        return ccsched_set_time_scale(get(), clock, scale);
    }
    ccsched_status set_fixed_step(ccsched_clock clock, Seconds step,
                                  std::uint32_t max_steps) const {
        return ccsched_set_fixed_step(get(), clock, step.count(), max_steps);
    }
    ccsched_status get_clock(ccsched_clock clock, ccsched_clock_info *info) const {
        return ccsched_get_clock(get(), clock, detail::sized(info));
    }

protected:
    explicit Calls(ccsched_t *scheduler = nullptr) noexcept : ref_(scheduler) {}
    Ref ref_;

private:
    template <class S>
    using Selecting = typename std::conditional<IsMember<S>::value, S, std::string>::type;

    // Its reference is taken before the C call, during which the scheduler may be destroyed.
    Handle with_status(ccsched_status status) const noexcept {
        Handle result(get(), ccsched_handle{});
        result.status_ = status;
        return result;
    }

    template <class Boxed, class Desc, class F>
    Handle submit(ccsched_status (*add)(ccsched_t *, const Desc *, ccsched_handle *), Desc &desc,
                  F &&function) const {
        if (detail::is_null(function)) return with_status(CCSCHED_INVALID_ARGUMENT);
        Handle result = with_status(CCSCHED_OUT_OF_MEMORY);
        desc.context = new (std::nothrow) Boxed(std::forward<F>(function), 0);
        desc.destroy = &Boxed::destroy;
        if (desc.context) result.status_ = add(result.ref_.get(), sized(&desc), &result.handle_);
        return result;
    }

    template <class Desc, class Self, class F>
    Handle schedule(ccsched_status (*add)(ccsched_t *, const Desc *, ccsched_handle *), Desc &desc,
                    const Options<Self> &options, const void *target, F &&callback) const {
        using Boxed = Box<typename std::decay<F>::type>;
        desc.target = address(target);
        desc.callback = &Boxed::callback;
        desc.name = options.name_.empty() ? nullptr : options.name_.c_str();
        desc.target_name = options.target_name_.empty() ? nullptr : options.target_name_.c_str();
        desc.clock = options.clock_;
        desc.flags |= options.flags_;
        return submit<Boxed>(add, desc, std::forward<F>(callback));
    }

    template <class Target, class F>
    Handle timer(Target target, F &&callback, double interval, std::uint32_t repeat, double delay,
                 const TimerOptions &options, std::uint32_t unit) const {
        // Ticks alone says that a timer counts ticks, so that seconds are never read as ticks.
        if (options.flags_ & CCSCHED_FLAG_COUNT_TICKS & ~unit) {
            return with_status(CCSCHED_INVALID_ARGUMENT);
        }
        const Selector selector =
            options.keyed_ ? Selector(target, options.key_) : Selector(target, callback);
        ccsched_timer_desc desc{};
        desc.selector = selector.get();
        desc.interval = interval;
        desc.delay = delay;
        desc.repeat = repeat;
        desc.flags = unit;
        desc.missed = options.missed_;
        desc.max_burst = options.max_burst_;
        return schedule(ccsched_schedule_timer_ex, desc, options, target,
                        detail::callable(target, std::forward<F>(callback)));
    }

    template <class F> Handle send(F &&function, ccsched_handle owner) const {
        using Boxed = Box<typename std::decay<F>::type>;
        ccsched_post_desc desc{};
        desc.function = &Boxed::post;
        desc.owner = owner;
        return submit<Boxed>(ccsched_post_ex, desc, std::forward<F>(function));
    }
};

} // namespace detail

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
