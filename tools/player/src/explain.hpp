// Puts a difference into words, and knows the cases in which ccsched differs on purpose. C++98.

#ifndef CCSCHED_PLAYER_EXPLAIN_HPP
#define CCSCHED_PLAYER_EXPLAIN_HPP

#include "playback.hpp"

namespace ccsched_recording {

// It is told the events that came before the difference.
class Explainer {
public:
    Explainer(const Outline &outline, const std::vector<std::string> &texts, bool is_stock)
        : outline_(outline), texts_(texts), is_stock_(is_stock), is_cured_(false),
          has_thrown_(false), last_call_(), calls_in_a_row_(0), last_was_unscheduled_(false),
          newest_group_(0), empty_group_(0) {}

    void note(const Event &event) {
        if (event.opens_scope()) scopes_.push_back(event);
        if (event.closes_scope()) {
            if (scopes_.back().name.kind == Name::Post) callbacks_.erase(scopes_.back().name);
            scopes_.pop_back();
        }
        if (outline_.profile == cocos2) note_empty_group(event);
        switch (event.verb) {
        case Event::Cures: is_cured_ = is_cured_ || event.count != 0; break;
        case Event::MaxDt: is_cured_ = is_cured_ || event.seconds > 0; break;
        case Event::Throw: has_thrown_ = true; break;
        case Event::Tick: last_call_ = Name(); break;
        case Event::Update:
            note_scheduling(make_name(Name::Update, event.name.owner), event);
            break;
        case Event::Timer:
        case Event::Script:
        case Event::Post: note_scheduling(event.name, event); break;
        case Event::Untimer: last_was_unscheduled_ |= event.name == last_call_; break;
        case Event::Clear: last_was_unscheduled_ |= event.name.owner == last_call_.owner; break;
        case Event::ClearFrom: last_was_unscheduled_ = true; break;
        case Event::Call: note_call(event.name); break;
        default: break;
        }
    }

    // Two lines: what was recorded, and what happened instead.
    std::string describe(const Difference &difference, const Event &recorded) const {
        std::string first = "  recorded: " + describe(recorded) + '\n';
        if (difference.kind != Difference::OtherEvent &&
            difference.kind != Difference::TimersReordered) {
            return first;
        }
        const std::string actual =
            recorded.verb == Event::Listed ? "it is not listed" : describe(difference.actual);
        return first + "  here:     " + actual + '\n';
    }

    // Why ccsched differs here on purpose, or NULL.
    const char *purpose(const Difference &difference, const Event &recorded) const {
        switch (difference.kind) {
        case Difference::ClearedInScript:
            return "stock reads freed memory if a script callback unschedules everything";
        case Difference::PostedWhileDropping:
            return "stock deadlocks if the destructor of a dropped post posts";
        case Difference::RefusedCall:
            return "ccsched refuses a call that would corrupt a scheduler, such as a dt that is "
                   "not finite or a tick inside a tick; it was left out here too";
        case Difference::UnknownScript:
            return "stock 2.x crashes if a script entry is unscheduled before any exists; the "
                   "call was left out";
        case Difference::TimersReordered:
            return "stock axmol runs the timers of different targets in an order that depends on "
                   "their addresses, and ccsched in the order of scheduling";
        case Difference::CannotThrow: return NULL;
        default: return is_stock_ ? purpose(recorded, difference.actual) : NULL;
        }
    }

    // The callbacks and destructors that are running, from the innermost outwards.
    std::string running() const {
        std::string text;
        for (size_t i = scopes_.size(); i-- > 0;) {
            if (scopes_[i].verb == Event::Tick) continue;
            text += text.empty() ? "inside " : ", inside ";
            if (scopes_[i].verb == Event::Destroy) text += "the destructor of ";
            text += describe(scopes_[i].name);
        }
        return text;
    }

private:
    struct Callback {
        uint32_t label, repeats_left;
        bool is_spent;
    };
    typedef std::map<Name, Callback> Callbacks;

    void note_scheduling(const Name &name, const Event &event) {
        const Callback callback = {event.label, event.count, false};
        callbacks_[name] = callback;
    }

    void note_empty_group(const Event &event) {
        const uint32_t target = event.name.owner;
        const bool in_script = !scopes_.empty() && scopes_.back().name.kind == Name::Script;
        const bool clears = event.verb == Event::Clear;
        if (event.verb == Event::Timer) newest_group_ = target;
        if (in_script && (clears || event.verb == Event::Untimer) && target == newest_group_) {
            empty_group_ = target;
        } else if (event.verb == Event::ClearFrom || (clears && target == empty_group_)) {
            empty_group_ = 0;
        }
    }

    bool concerns_empty_group(const Event &event) const {
        const bool needs_group = event.name.kind == Name::Target || event.name.is_timer();
        return empty_group_ != 0 && needs_group && event.name.owner == empty_group_;
    }

    bool is_asked_by_own_destructor(const Event &event) const {
        if (scopes_.empty() || scopes_.back().verb != Event::Destroy) return false;
        const Name &dying = scopes_.back().name;
        return (event.verb == Event::IsPaused || event.verb == Event::IsScheduled) &&
               dying.has_target() && dying.owner == event.name.owner;
    }

    void note_call(const Name &name) {
        calls_in_a_row_ = name == last_call_ ? calls_in_a_row_ + 1 : 1;
        last_call_ = name;
        last_was_unscheduled_ = false;
        if (name.kind != Name::Method || outline_.profile != cocos2) return;
        Callback &timer = callbacks_[name];
        timer.is_spent = timer.repeats_left == 0;
        if (!timer.is_spent && timer.repeats_left < endless) --timer.repeats_left;
    }

    const char *purpose(const Event &recorded, const Event &actual) const {
        const Name &name = actual.name;
        const bool is_timer_call = actual.verb == Event::Call && name.is_timer();
        if (is_timer_call && name == last_call_) {
            const uint64_t most_calls_per_tick = 1000000;
            if (calls_in_a_row_ >= most_calls_per_tick) {
                return "ccsched stops a timer that cannot catch up after 1,000,000 calls in a tick";
            }
            if (outline_.profile == cocos3_8 && last_was_unscheduled_) {
                return "stock 3.8 to 3.14.1 goes on catching up a timer that has been unscheduled";
            }
        }
        const Callbacks::const_iterator timer = callbacks_.find(name);
        if (is_timer_call && !outline_.is_directors && timer != callbacks_.end() &&
            timer->second.is_spent) {
            return "stock 2.x never ends a finite timer on a scheduler other than the director's";
        }
        if (name.kind == Name::Key && texts_[name.selector].empty()) {
            return "stock never unschedules or finds a timer whose key is empty";
        }
        if (concerns_empty_group(recorded) || concerns_empty_group(actual)) {
            return "stock 2.x keeps a target's pause flag and place if a script callback "
                   "unschedules its last timer";
        }
        if (is_asked_by_own_destructor(actual)) {
            return "stock runs a destructor in the middle of unscheduling, and ccsched afterwards";
        }
        if (has_thrown_) return "a stock scheduler stays locked after a callback has thrown";
        const bool involves_time = recorded.verb == Event::Call || actual.verb == Event::Call ||
                                   actual.verb == Event::IsScheduled;
        return is_cured_ && involves_time ? "the game was recorded with a cure switched on" : NULL;
    }

    // Such as: t7.k2 (key "blink", "Player")
    std::string describe(const Name &name) const {
        const size_t longest = 200;
        std::string about;
        if (name.kind == Name::Key) about = "key " + in_quotes(texts_[name.selector], longest);
        const Name callback =
            name.kind == Name::Target ? make_name(Name::Update, name.owner) : name;
        const Callbacks::const_iterator found = callbacks_.find(callback);
        if (found != callbacks_.end() && found->second.label != 0) {
            about += (about.empty() ? "" : ", ") + in_quotes(texts_[found->second.label], longest);
        }
        return spell_name(name) + (about.empty() ? "" : " (" + about + ')');
    }

    std::string describe(const Event &event) const {
        const std::string is = event.flags != 0 ? " is" : " is not";
        switch (event.verb) {
        case Event::Call:
            return describe(event.name) + " is called" +
                   (event.name.kind == Name::Post ? "" : " with dt " + spell_float(event.seconds));
        case Event::IsPaused: return describe(event.name) + is + " paused";
        case Event::IsScheduled: return describe(event.name) + is + " scheduled";
        case Event::Listed: return describe(event.name) + " is listed as paused";
        case Event::PauseFrom: return spell_event(event) + " lists no such target";
        case Event::Done: return "the tick ends";
        case Event::Return: return "no callback is made";
        case Event::Throw: return "an exception ends the tick";
        default: return spell_event(event);
        }
    }

    const Outline &outline_;
    const std::vector<std::string> &texts_;
    const bool is_stock_;
    bool is_cured_, has_thrown_;
    Callbacks callbacks_;
    // The latest callback of this tick.
    Name last_call_;
    uint64_t calls_in_a_row_;
    bool last_was_unscheduled_;
    // The target that was last given a timer, and one whose group stock 2.x may have kept.
    uint32_t newest_group_, empty_group_;
    // The ticks, callbacks and destructors that are running.
    std::vector<Event> scopes_;
};

} // namespace ccsched_recording

#endif
