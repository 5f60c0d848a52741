// Part of ccsched.hpp: the methods of Scheduler and SchedulerRef.
#ifndef CCSCHED_CPP_CALLS_HPP
#define CCSCHED_CPP_CALLS_HPP

#include "binding.hpp"
#include "checks.hpp"
#include "handle.hpp"
#include "options.hpp"

#include <new>
#include <vector>

namespace ccsched {
namespace detail {

// Host code that runs during a C call may destroy or move this object, so no method touches it
// after that call has begun.
class Calls {
public:
    /// The C scheduler; NULL if creation failed or this object was moved from.
    ccsched_t *get() const noexcept { return ref_.get(); }

    ccsched_status tick(Seconds dt) const { return ccsched_tick(get(), dt.count()); }
    ccsched_status set_max_dt(Seconds cap) const { return ccsched_set_max_dt(get(), cap.count()); }
    /// CCSCHED_CURE_ flags, for the cocos profiles.
    ccsched_status set_cures(std::uint32_t flags) const { return ccsched_set_cures(get(), flags); }
    /// The wait may be infinite, which std::chrono's waits cannot take: put a limit on it.
    ccsched_status next_deadline(Seconds *wait) const {
        double seconds = 0;
        const ccsched_status status = ccsched_next_deadline(get(), wait ? &seconds : nullptr);
        if (wait && status == CCSCHED_OK) *wait = Seconds(seconds);
        return status;
    }

    /// Calls `callback` once, after a duration or a number of Ticks: `after(seconds(2), explode)`.
    template <class F>
    Handle after(Time delay, F &&callback, const TimerOptions &options = TimerOptions()) const {
        return after(nullptr, delay, std::forward<F>(callback), options);
    }
    /// The same on a target, with which the timer is paused and cleared.
    template <class Target, class F>
    Handle after(Target &&target, Time delay, F &&callback,
                 const TimerOptions &options = TimerOptions()) const {
        return plain_timer(target, std::forward<F>(callback), delay, 0, options);
    }
    /// Calls `callback` at the end of each interval, until the timer is cancelled.
    template <class F>
    Handle every(Time interval, F &&callback, const TimerOptions &options = TimerOptions()) const {
        return every(nullptr, interval, std::forward<F>(callback), options);
    }
    template <class Target, class F>
    Handle every(Target &&target, Time interval, F &&callback,
                 const TimerOptions &options = TimerOptions()) const {
        return plain_timer(target, std::forward<F>(callback), interval, CCSCHED_FOREVER, options);
    }

    /// `target` is any pointer, or nullptr for an entry that only its handle reaches.
    template <class Target, class F, IfUsual<Target, F> = 0>
    Handle schedule_update(Target target, F &&callback, std::int32_t priority = 0,
                           const UpdateOptions &options = UpdateOptions()) const {
        return update(target, std::forward<F>(callback), priority, options);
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

    /// `repeat` is the number of calls after the first, or CCSCHED_FOREVER. The first call comes
    /// after `delay`, or after one interval if that is 0.
    template <class Target, class F, IfUsual<Target, F> = 0>
    Handle schedule_timer(Target target, F &&callback, Seconds interval,
                          Repeat repeat = CCSCHED_FOREVER, Seconds delay = Seconds(0),
                          const TimerOptions &options = TimerOptions()) const {
        return timer(target, std::forward<F>(callback), interval, repeat, delay.count(), options);
    }
    template <class Target, class F, IfUsual<Target, F> = 0>
    Handle schedule_timer(Target target, F &&callback, Ticks interval,
                          Repeat repeat = CCSCHED_FOREVER, Ticks delay = Ticks(0),
                          const TimerOptions &options = TimerOptions()) const {
        return timer(target, std::forward<F>(callback), interval, repeat, delay.count, options);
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
    ccsched_status create_child_clock(ccsched_clock parent, ccsched_clock *clock) const {
        return ccsched_create_child_clock(get(), parent, clock);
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
    ccsched_status set_clock_max_dt(ccsched_clock clock, Seconds most) const {
        return ccsched_set_clock_max_dt(get(), clock, most.count());
    }
    ccsched_status set_step_tolerance(ccsched_clock clock, Seconds tolerance) const {
        return ccsched_set_step_tolerance(get(), clock, tolerance.count());
    }
    ccsched_status get_clock(ccsched_clock clock, ccsched_clock_info *info) const {
        return ccsched_get_clock(get(), clock, detail::sized(info));
    }

    /// Replaces `bytes` with the saved state, or leaves it alone if the call is refused. `to_ids`
    /// takes a `Binding &` and returns whether it knows the entry. It may see an entry twice.
    template <class Hook>
    ccsched_status save(Hook &&to_ids, std::vector<unsigned char> *bytes) const {
        if (!bytes) return CCSCHED_INVALID_ARGUMENT;
        Binder<Hook> binder(to_ids);
        std::vector<unsigned char> saved;
        std::size_t length = bytes->size();
        ccsched_status status = CCSCHED_BUFFER_TOO_SMALL;
        while (status == CCSCHED_BUFFER_TOO_SMALL) {
            saved.resize(length);
            status =
                ccsched_save(get(), &Binder<Hook>::call, &binder, saved.data(), length, &length);
        }
        if (status != CCSCHED_OK) return status;
        saved.resize(length);
        bytes->swap(saved);
        return status;
    }
    /// `from_ids` takes a `Binding &`, calls its bind(), and returns whether it knows the entry.
    /// Each bind() allocates, so for rollback in every frame call ccsched_restore with C callbacks.
    template <class Hook>
    ccsched_status restore(Hook &&from_ids, const std::vector<unsigned char> &bytes) const {
        Binder<Hook> binder(from_ids);
        return binder.explain(
            ccsched_restore(get(), &Binder<Hook>::call, &binder, bytes.data(), bytes.size()));
    }

    // These are the scheduling methods above, with a warning, for a callback that takes an integer.
    template <class Target, class F, IfInteger<Target, F> = 0>
    CCSCHED_DETAIL_WARN(CCSCHED_DETAIL_INTEGER_DT)
    Handle schedule_update(Target target, F &&callback, std::int32_t priority = 0,
                           const UpdateOptions &options = UpdateOptions()) const {
        return update(target, std::forward<F>(callback), priority, options);
    }
    template <class Target, class F, IfInteger<Target, F> = 0>
    CCSCHED_DETAIL_WARN(CCSCHED_DETAIL_INTEGER_DT)
    Handle schedule_timer(Target target, F &&callback, Seconds interval,
                          Repeat repeat = CCSCHED_FOREVER, Seconds delay = Seconds(0),
                          const TimerOptions &options = TimerOptions()) const {
        return timer(target, std::forward<F>(callback), interval, repeat, delay.count(), options);
    }
    template <class Target, class F, IfInteger<Target, F> = 0>
    CCSCHED_DETAIL_WARN(CCSCHED_DETAIL_INTEGER_DT)
    Handle
        schedule_timer(Target target, F &&callback, Ticks interval, Repeat repeat = CCSCHED_FOREVER,
                       Ticks delay = Ticks(0), const TimerOptions &options = TimerOptions()) const {
        return timer(target, std::forward<F>(callback), interval, repeat, delay.count, options);
    }

    // These are the same methods for a target that is no pointer. They only fail their check.
    template <class Target, class F, IfNoPointer<Target> = 0>
    Handle schedule_update(const Target & /*target*/, F && /*callback*/, Ignored = {},
                           Ignored = {}) const {
        return add(typename CheckEntry<Target, F>::Fits());
    }
    template <class Target, class F, IfNoPointer<Target> = 0>
    Handle schedule_timer(const Target & /*target*/, F && /*callback*/, Ignored, Ignored = {},
                          Ignored = {}, Ignored = {}) const {
        return add(typename CheckEntry<Target, F>::Fits());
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
    Handle submit(ccsched_status (*call)(ccsched_t *, const Desc *, ccsched_handle *), Desc &desc,
                  F &&function) const {
        if (detail::is_null(function)) return with_status(CCSCHED_INVALID_ARGUMENT);
        Handle result = with_status(CCSCHED_OUT_OF_MEMORY);
        desc.context = new (std::nothrow) Boxed(std::forward<F>(function), 0);
        desc.destroy = &Boxed::destroy;
        if (desc.context) result.status_ = call(result.ref_.get(), sized(&desc), &result.handle_);
        return result;
    }

    template <class Desc, class Self, class F>
    Handle schedule(ccsched_status (*call)(ccsched_t *, const Desc *, ccsched_handle *), Desc &desc,
                    const Options<Self> &options, const void *target, F &&callback) const {
        using Boxed = Box<typename std::decay<F>::type>;
        desc.target = address(target);
        desc.callback = &Boxed::callback;
        desc.name = options.name_.empty() ? nullptr : options.name_.c_str();
        desc.target_name = options.target_name_.empty() ? nullptr : options.target_name_.c_str();
        desc.clock = options.clock_;
        desc.flags |= options.all_flags();
        return submit<Boxed>(call, desc, std::forward<F>(callback));
    }

    // Stands in for the rest of a call once a check has failed, so that no further errors follow.
    template <class... Unfit> static Handle add(std::false_type, Unfit &&...) { return Handle(); }

    template <class Target, class F>
    Handle update(Target &target, F &&callback, std::int32_t priority,
                  const UpdateOptions &options) const {
        return add(typename CheckEntry<Target, F>::Fits(), target, std::forward<F>(callback),
                   priority, options);
    }

    template <class Target, class F>
    Handle timer(Target &target, F &&callback, Time interval, Repeat repeat, double delay,
                 const TimerOptions &options) const {
        return add(typename CheckEntry<Target, F>::Fits(), target, std::forward<F>(callback),
                   interval, repeat.count, delay, options);
    }

    template <class Target, class F>
    Handle plain_timer(Target &target, F &&callback, Time interval, std::uint32_t repeat,
                       const TimerOptions &options) const {
        static_assert(!TakesInteger<F>::value, CCSCHED_DETAIL_INTEGER_DT);
        return timer(target, std::forward<F>(callback), interval, repeat, 0, options);
    }

    template <class F> Handle send(F &&function, ccsched_handle owner) const {
        return add(typename CheckPost<F>::Fits(), std::forward<F>(function), owner);
    }

    template <class Target, class F>
    Handle add(std::true_type, Target &target, F &&callback, std::int32_t priority,
               const UpdateOptions &options) const {
        ccsched_update_desc desc{};
        desc.priority = priority;
        return schedule(ccsched_schedule_update_ex, desc, options, target,
                        detail::callable(target, std::forward<F>(callback)));
    }

    template <class Target, class F>
    Handle add(std::true_type, Target &target, F &&callback, Time interval, std::uint32_t repeat,
               double delay, const TimerOptions &options) const {
        // Ticks alone says that a timer counts ticks, so that seconds are never read as ticks.
        const std::uint32_t unit = interval.in_ticks ? CCSCHED_FLAG_COUNT_TICKS : 0;
        if (options.all_flags() & CCSCHED_FLAG_COUNT_TICKS & ~unit) {
            return with_status(CCSCHED_INVALID_ARGUMENT);
        }
        const Selector selector =
            options.keyed_ ? Selector(target, options.key_) : Selector(target, callback);
        ccsched_timer_desc desc{};
        desc.selector = selector.get();
        desc.interval = interval.count;
        desc.delay = delay;
        desc.repeat = repeat;
        desc.flags = unit;
        desc.missed = options.missed_;
        desc.max_burst = options.max_burst_;
        return schedule(ccsched_schedule_timer_ex, desc, options, target,
                        detail::callable(target, std::forward<F>(callback)));
    }

    template <class F> Handle add(std::true_type, F &&function, ccsched_handle owner) const {
        using Boxed = Box<typename std::decay<F>::type>;
        ccsched_post_desc desc{};
        desc.function = &Boxed::post;
        desc.owner = owner;
        return submit<Boxed>(ccsched_post_ex, desc, std::forward<F>(function));
    }
};

} // namespace detail

} // namespace ccsched

#endif
