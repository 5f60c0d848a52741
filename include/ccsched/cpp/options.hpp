// Part of ccsched.hpp: the optional settings of an update or a timer.
#ifndef CCSCHED_CPP_OPTIONS_HPP
#define CCSCHED_CPP_OPTIONS_HPP

#include "../../ccsched.h"

#include <cstdint>
#include <string>
#include <utility>

namespace ccsched {
namespace detail {

class Calls;

// The setters that updates and timers share.
template <class Self> class Options {
public:
    /// Names for diagnostics, of the entry and of its target.
    Self &name(std::string value) { return set(name_, std::move(value)); }
    Self &target_name(std::string value) { return set(target_name_, std::move(value)); }
    Self &clock(ccsched_clock value) { return set(clock_, value); }
    /// CCSCHED_FLAG_PAUSED: pauses the target, or the entry itself if it has no target.
    Self &paused(bool on = true) { return set_flag(CCSCHED_FLAG_PAUSED, on); }
    /// CCSCHED_FLAG_FIXED_STEP: the entry runs in the fixed steps of its clock.
    Self &fixed_step(bool on = true) { return set_flag(CCSCHED_FLAG_FIXED_STEP, on); }
    /// Sets CCSCHED_FLAG_ bits by number. It replaces those of an earlier flags(), so write
    /// `flags(A | B)`, or use the named setters, which add up and which flags() leaves alone.
    Self &flags(std::uint32_t value) { return set(flags_, value); }

private:
    friend Self;
    friend class Calls;
    template <class T> Self &set(T &field, T value) {
        field = std::move(value);
        return static_cast<Self &>(*this);
    }
    Self &set_flag(std::uint32_t flag, bool on) {
        flags_ &= ~flag;
        return set(named_flags_, on ? named_flags_ | flag : named_flags_ & ~flag);
    }
    std::uint32_t all_flags() const noexcept { return flags_ | named_flags_; }

    std::string name_;
    std::string target_name_;
    ccsched_clock clock_ = CCSCHED_DEFAULT_CLOCK;
    std::uint32_t flags_ = 0;
    std::uint32_t named_flags_ = 0;
};

} // namespace detail

/// The rest of ccsched_update_desc, as in `UpdateOptions().clock(world).fixed_step()`.
class UpdateOptions : public detail::Options<UpdateOptions> {};

/// The rest of ccsched_timer_desc: the setters of UpdateOptions, and these.
class TimerOptions : public detail::Options<TimerOptions> {
public:
    /// Makes this string the selector, even for a member function.
    TimerOptions &key(std::string value) {
        keyed_ = true;
        return set(key_, std::move(value));
    }
    /// A CCSCHED_MISSED_ constant: what the timer does when a long frame skips periods.
    TimerOptions &missed(std::uint32_t value) { return set(missed_, value); }
    TimerOptions &max_burst(std::uint32_t value) { return set(max_burst_, value); }
    /// CCSCHED_FLAG_START_NEXT_TICK: the next tick's `dt` is not charged to the timer.
    TimerOptions &start_next_tick(bool on = true) {
        return set_flag(CCSCHED_FLAG_START_NEXT_TICK, on);
    }
    /// CCSCHED_FLAG_FROM_DEADLINE: counts from when the running timer's call was due.
    TimerOptions &from_deadline(bool on = true) { return set_flag(CCSCHED_FLAG_FROM_DEADLINE, on); }

private:
    friend class detail::Calls;
    std::string key_;
    bool keyed_ = false;
    std::uint32_t missed_ = CCSCHED_MISSED_MERGE;
    std::uint32_t max_burst_ = 0;
};

} // namespace ccsched

#endif
