// Guesses the next event of one scheduler. The recorder writes only the events that this gets
// wrong, and the player, guessing alike, fills in the rest. C++98.
//
// The Agenda guesses the scheduler's side. For the game's side there is a table of habits: what the
// game did the last time that it was in the same situation. Any change to a guess needs a new
// version of the format.

#ifndef CCSCHED_RECORDING_FORECAST_HPP
#define CCSCHED_RECORDING_FORECAST_HPP

#include "agenda.hpp"

namespace ccsched_recording {

struct Habit {
    // How the number in the event's name is chosen. If several fit, the first is taken.
    enum Owner { OfCallback, OfLastCall, Same, Unused, NextUp, OwnerCount };

    static const uint16_t firm = 3;

    // 0 in a free slot.
    uint64_t situation;
    Event event;
    uint16_t owner;
    // Up to `firm`: how often the habit has held lately.
    uint16_t confidence;
};

// A hash table, since C++98 has none.
class Habits {
public:
    Habits() : slots_(16), used_(0) {}

    // The habit for this situation, or the free slot where it belongs.
    Habit &find(uint64_t situation) {
        const size_t mask = slots_.size() - 1;
        size_t i = static_cast<size_t>(situation >> 32) & mask;
        while (slots_[i].situation != 0 && slots_[i].situation != situation) i = (i + 1) & mask;
        return slots_[i];
    }

    // Moves the other habits. A table that has reached its limit starts afresh.
    void add(const Habit &habit) {
        const size_t most_slots = 1 << 18;
        if (++used_ * 2 > slots_.size()) {
            const bool grows = slots_.size() < most_slots;
            std::vector<Habit> old(slots_.size() * (grows ? 2 : 1));
            old.swap(slots_);
            if (!grows) used_ = 1;
            for (size_t i = 0; grows && i < old.size(); ++i) {
                if (old[i].situation != 0) find(old[i].situation) = old[i];
            }
        }
        find(habit.situation) = habit;
    }

private:
    std::vector<Habit> slots_;
    size_t used_;
};

class Forecast {
public:
    Forecast()
        : last_shape_(0), general_(1), special_(3), general_habit_(NULL), special_habit_(NULL),
          last_target_(0) {
        highest_[0] = highest_[1] = highest_[2] = 0;
    }

    // Call it once before each `note`, even if the guess is not needed.
    Event guess() {
        general_habit_ = &habits_.find(general_);
        special_habit_ = &habits_.find(special_);
        const Habit &habit = special_habit_->confidence > 0 ? *special_habit_ : *general_habit_;
        if (habit.situation == 0) return in_tick() ? agenda_.next() : by_default();
        return habit.event.verb == Event::Done ? agenda_.next() : expand(habit);
    }

    void note(const Event &event) {
        if (!is_routine(event)) {
            // To a habit, every move of the scheduler is the same: "ask the agenda".
            learn(event.verb == Event::Call ? make_event(Event::Done) : event);
        }
        if (!event.closes_scope() || in_tick()) {
            agenda_.note(event);
        } else if (scopes_.back().verb == Event::Call) {
            agenda_.end_call(scopes_.back());
        }
        if (event.closes_scope()) scopes_.pop_back();
        if (event.opens_scope()) scopes_.push_back(event);
        enter_situation(event);
    }

    bool in_tick() const { return !scopes_.empty() && scopes_.back().verb == Event::Tick; }

    // How many ticks, callbacks and destructors are running.
    size_t depth() const { return scopes_.size(); }

    // The first number that no target, script entry or post has had, whichever `name` is.
    uint32_t unused(const Name &name) const { return highest_[family(name)] + 1; }

private:
    static size_t family(const Name &name) {
        return name.kind == Name::Script ? 1 : name.kind == Name::Post ? 2 : 0;
    }

    // Never 0.
    static uint64_t mix(uint64_t hash, uint64_t value) {
        const uint64_t odd = static_cast<uint64_t>(0x9e3779b9U) << 32 | 0x7f4a7c15U;
        return ((hash ^ hash >> 29) + value * 2) * odd | 1;
    }

    // What an event does, without its target and its numbers.
    static uint64_t shape(const Event &event) {
        return static_cast<uint64_t>(event.name.selector) << 16 | event.name.kind << 8 | event.verb;
    }

    Event by_default() const { return make_event(scopes_.empty() ? Event::Tick : Event::Return); }

    // Whether a callback begins or ends by a firm habit, so that there is nothing to learn.
    bool is_routine(const Event &event) const {
        const uint32_t habitual = general_habit_->event.verb;
        return special_habit_->situation == 0 && general_habit_->confidence == Habit::firm &&
               ((event.verb == Event::Call && habitual == Event::Done) ||
                (event.verb == Event::Return && habitual == Event::Return));
    }

    uint32_t callback_owner() const { return scopes_.empty() ? 0 : scopes_.back().name.owner; }

    uint32_t choose_owner(const Name &last, uint16_t rule) const {
        switch (rule) {
        case Habit::OfCallback: return callback_owner();
        case Habit::OfLastCall: return last_target_;
        case Habit::Unused: return unused(last);
        case Habit::NextUp: return last.owner + 1;
        default: return last.owner;
        }
    }

    Event expand(const Habit &habit) const {
        Event event = habit.event;
        if (event.name.kind != Name::Nothing)
            event.name.owner = choose_owner(event.name, habit.owner);
        return event;
    }

    // Makes `event` the habit. Returns whether the habit, with a fitting rule, had foreseen it.
    bool adopt(Habit &habit, const Event &event) const {
        if (choose_owner(habit.event.name, habit.owner) != event.name.owner) {
            for (uint16_t rule = Habit::OwnerCount; rule-- > 0;) {
                if (choose_owner(habit.event.name, rule) == event.name.owner) habit.owner = rule;
            }
        }
        const bool foreseen = expand(habit) == event;
        habit.event = event;
        return foreseen;
    }

    void add_habit(uint64_t situation, const Event &event) {
        Habit habit = {situation, event, Habit::OfCallback, 0};
        adopt(habit, event);
        habits_.add(habit);
    }

    // A general habit outlasts a few exceptions. A special one is made for an exception, and is
    // trusted only once it has come true.
    void learn(const Event &event) {
        Habit &general = *general_habit_;
        if (general.situation == 0) return add_habit(general_, event);
        const bool was_right = expand(general) == event;
        if (was_right || shape(general.event) == shape(event)) {
            if (general.confidence < Habit::firm) ++general.confidence;
            if (!was_right) adopt(general, event);
            general.event.name.owner = event.name.owner;
        } else if (general.confidence > 0) {
            --general.confidence;
        } else {
            adopt(general, event);
        }

        Habit &special = *special_habit_;
        if (special.situation != 0) {
            special.confidence = adopt(special, event) ? 1 : 0;
        } else if (!was_right) {
            add_habit(special_, event);
        }
    }

    // The general situation is the last two events' shapes and the kind of callback that is
    // running. The special one adds whose they were.
    void enter_situation(const Event &event) {
        uint32_t &highest = highest_[family(event.name)];
        if (event.name.owner > highest) highest = event.name.owner;
        const bool is_boundary = event.opens_scope() || event.closes_scope();
        if (event.name.has_target() && !is_boundary) last_target_ = event.name.owner;

        const uint64_t inside = scopes_.empty() ? 0 : shape(scopes_.back());
        general_ = mix(mix(is_boundary ? 1 : mix(1, last_shape_), inside), shape(event));
        special_ = mix(general_, static_cast<uint64_t>(callback_owner()) << 31 ^ event.name.owner);
        last_shape_ = shape(event);
    }

    Agenda agenda_;
    Habits habits_;
    // The ticks, callbacks and destructors that are running, outermost first.
    std::vector<Event> scopes_;
    uint64_t last_shape_, general_, special_;
    // What `guess` found for these two situations.
    Habit *general_habit_, *special_habit_;
    uint32_t last_target_;
    uint32_t highest_[3];
};

} // namespace ccsched_recording

#endif
