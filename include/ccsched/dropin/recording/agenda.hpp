// Guesses which callback a tick makes next, from the events so far. C++98.
//
// This is a rough sketch of a scheduler, and nothing is judged by it. A wrong guess only makes the
// recorder spell the event out. What matters is that the recorder and the player guess alike on
// every machine, so any change to a guess needs a new version of the format.

#ifndef CCSCHED_RECORDING_AGENDA_HPP
#define CCSCHED_RECORDING_AGENDA_HPP

#include "event.hpp"

#include <deque>
#include <map>
#include <math.h>
#include <vector>

namespace ccsched_recording {

class Agenda {
public:
    Agenda()
        : profile_(cocos3), keeps_remainder_(false), scale_(1), max_dt_(0), dt_(0), tick_(0),
          serial_(0), place_(idle()), cursor_(entries_.end()), cursor_is_stale_(false) {}

    // The next Call of the running tick, or Done.
    Event next() {
        while (cursor() != entries_.end() && !is_due(cursor_->second)) ++cursor_;
        if (cursor_ == entries_.end()) return make_event(Event::Done);
        Event call = make_event(Event::Call, cursor_->second.name);
        call.seconds = dt_for(cursor_->second);
        return call;
    }

    // Takes note of any event but the end of a callback.
    void note(const Event &event) {
        switch (event.verb) {
        case Event::Open: profile_ = event.count; break;
        case Event::Cures: keeps_remainder_ = (event.count & 1) != 0; break;
        case Event::MaxDt: max_dt_ = tame(event.seconds); break;
        case Event::Scale: scale_ = tame(event.seconds); break;
        case Event::Timer: add_timer(event); break;
        case Event::Update: add_update(event); break;
        case Event::Script: set_times(add(Scripts, -++serial_, event.name)->second, event); break;
        case Event::Post: add(Posts, ++serial_, event.name); break;
        case Event::Untimer:
        case Event::Unscript: remove(find(event.name)); break;
        case Event::Unupdate: remove_update(target(event.name)); break;
        case Event::Clear: clear(target(event.name)); break;
        case Event::ClearFrom: clear_from(event.priority()); break;
        case Event::Unpost: drop_posts(); break;
        case Event::Pause:
        case Event::Listed: target(event.name).set_paused(true); break;
        case Event::Resume: target(event.name).set_paused(false); break;
        case Event::Tick: begin_tick(event.seconds); break;
        case Event::Call: begin_call(event); break;
        case Event::Done: walk_to(idle()); break;
        case Event::Throw: move_to(idle()); break;
        default: break;
        }
    }

    // Takes note that the callback which began with `call` is over.
    void end_call(const Event &call) {
        if (call.name.kind == Name::Update || call.name.kind == Name::Post) return;
        const Position at = entries_.find(place_);
        if (at == entries_.end() || !(at->second.name == call.name)) return;
        Entry &timer = at->second;
        const bool delayed = timer.delay > 0;
        if (catches_up() || (keeps_remainder_ && !delayed)) {
            timer.elapsed = rounded(timer.elapsed - tame(call.seconds));
        } else {
            timer.elapsed = delayed ? rounded(timer.elapsed - timer.delay) : 0;
        }
        timer.delay = 0;
        if (call.name.kind == Name::Script) return;
        if (timer.is_spent()) return remove(at);
        timer.due =
            catches_up() && (timer.interval > 0 ? timer.elapsed >= timer.interval : delayed);
    }

private:
    Agenda(const Agenda &);
    Agenda &operator=(const Agenda &);

    enum Phase { BeforeAll, Updates, Timers, Scripts, Posts, Idle };

    // Entries run in the order of their places.
    struct Place {
        bool operator<(const Place &other) const {
            if (phase != other.phase) return phase < other.phase;
            return rank != other.rank ? rank < other.rank : serial < other.serial;
        }

        Phase phase;
        // An update's priority, or the serial number of a timer's group.
        int64_t rank;
        int64_t serial;
    };

    struct Target;

    struct Entry {
        bool is_spent() const { return repeat < endless && calls > repeat; }

        Name name;
        // NULL for a script entry or a post.
        Target *target;
        // The last tick that came to this entry, and whether that tick still owes it a call.
        int64_t visited;
        bool due;
        // A script entry that is paused, or an update that is cancelled.
        bool stopped;
        float elapsed, interval, delay;
        uint32_t repeat, calls;
    };

    typedef std::map<Place, Entry> Entries;
    typedef Entries::iterator Position;

    struct Target {
        Target() : has_update(false), update_paused(false), timers_paused(false), group(0) {}
        void set_paused(bool paused) { update_paused = timers_paused = paused; }

        bool has_update, update_paused, timers_paused;
        Position update;
        int64_t group;
        std::vector<Position> timers;
    };

    static Place make_place(Phase phase, int64_t rank = 0, int64_t serial = 0) {
        const Place place = {phase, rank, serial};
        return place;
    }
    static Place idle() { return make_place(Idle); }

    // Processors and compiler options disagree about tiny, huge and NaN values, and about when to
    // round. These two functions keep the arithmetic to what they all agree on.
    static float tame(float value) {
        const uint32_t exponent = (bits_of(value) >> 23) & 0xff;
        return exponent < 127 - 40 ? 0 : exponent > 127 + 40 ? 1e12F : value;
    }
    static float rounded(float value) {
        const volatile float stored = value;
        return (bits_of(stored) & ~sign_bit) == 0 ? 0 : stored;
    }

    bool catches_up() const {
        return profile_ != cocos2 && profile_ != cocos3_0 && profile_ != cocos3_2;
    }
    bool restarts_timers() const { return profile_ == cocos3 || profile_ == axmol; }
    bool cancels_updates() const { return !restarts_timers() && profile_ != cocos3_15; }
    bool is_walking() const { return place_.phase <= Timers; }

    Target &target(const Name &name) {
        if (name.owner >= targets_.size()) targets_.resize(name.owner + 1);
        return targets_[name.owner];
    }

    Position find(const Name &name) {
        if (!name.has_target()) {
            const std::map<Name, Position>::iterator found = untargeted_.find(name);
            return found == untargeted_.end() ? entries_.end() : found->second;
        }
        const Target &owner = target(name);
        if (name.kind == Name::Update) return owner.has_update ? owner.update : entries_.end();
        for (size_t i = 0; i < owner.timers.size(); ++i) {
            if (owner.timers[i]->second.name == name) return owner.timers[i];
        }
        return entries_.end();
    }

    Position add(Phase phase, int64_t rank, const Name &name) {
        if (!name.has_target()) remove(find(name));
        Entry entry = Entry();
        entry.name = name;
        entry.target = name.has_target() ? &target(name) : NULL;
        const bool waits =
            phase == Posts ? !(place_ < make_place(Posts)) : phase == Updates && profile_ == axmol;
        if (waits) entry.visited = tick_;
        const Place place = make_place(phase, rank, ++serial_);
        const Position at = entries_.insert(std::make_pair(place, entry)).first;
        if (!entry.target) untargeted_[name] = at;
        cursor_is_stale_ = true;
        return at;
    }

    void remove(Position at) {
        if (at == entries_.end()) return;
        Target *owner = at->second.target;
        if (!owner) {
            untargeted_.erase(at->second.name);
        } else if (at->first.phase == Updates) {
            owner->has_update = false;
        } else {
            std::vector<Position>::iterator timer = owner->timers.end();
            while (*--timer != at) continue;
            owner->timers.erase(timer);
        }
        entries_.erase(at);
        cursor_is_stale_ = true;
    }

    static void set_times(Entry &timer, const Event &event) {
        timer.elapsed = -1;
        timer.interval = tame(event.seconds);
        timer.delay = tame(event.delay);
        timer.repeat = event.count;
        timer.calls = 0;
        timer.stopped = !timer.target && event.flags != 0;
    }

    void add_timer(const Event &event) {
        const Position old = find(event.name);
        if (old != entries_.end() && !restarts_timers()) {
            old->second.interval = tame(event.seconds);
            return;
        }
        if (old != entries_.end() && !old->second.is_spent()) return set_times(old->second, event);
        remove(old);
        Target &owner = target(event.name);
        const bool is_visited = place_.phase == Timers && place_.rank == owner.group;
        if (owner.timers.empty() && !is_visited) {
            owner.group = ++serial_;
            owner.timers_paused = event.flags != 0;
        }
        owner.timers.push_back(add(Timers, owner.group, event.name));
        set_times(owner.timers.back()->second, event);
    }

    void add_update(const Event &event) {
        Target &owner = target(event.name);
        if (owner.has_update) {
            const bool keeps_place = profile_ == cocos2 || profile_ == cocos3_0 ||
                                     (cancels_updates() && is_walking()) ||
                                     owner.update->first.rank == event.priority();
            if (keeps_place) {
                owner.update->second.stopped = false;
                if (profile_ == cocos3_2 || profile_ == cocos3_8) {
                    owner.update_paused = event.flags != 0;
                }
                return;
            }
            remove(owner.update);
        }
        owner.update = add(Updates, event.priority(), make_name(Name::Update, event.name.owner));
        owner.has_update = true;
        owner.update_paused = event.flags != 0;
    }

    void remove_update(Target &owner) {
        if (!owner.has_update) return;
        if (!cancels_updates() || !is_walking()) return remove(owner.update);
        owner.update->second.stopped = true;
        cancelled_.push_back(&owner);
    }

    void clear(Target &owner) {
        while (!owner.timers.empty()) remove(owner.timers.back());
        remove_update(owner);
    }

    void clear_from(int32_t priority) {
        for (size_t i = 0; i < targets_.size(); ++i) {
            Target &owner = targets_[i];
            const bool high = owner.has_update && owner.update->first.rank >= priority;
            if (high || !owner.timers.empty()) clear(owner);
        }
        Position at = entries_.upper_bound(make_place(Timers, serial_ + 1));
        while (at != entries_.end() && at->first.phase == Scripts) remove(at++);
    }

    void drop_posts() {
        const bool some_are_taken = place_.phase == Posts;
        for (Position at = entries_.lower_bound(make_place(Posts)); at != entries_.end();) {
            const Position post = at++;
            const bool is_new = post->second.visited == tick_ && !post->second.due;
            if (is_new || !some_are_taken) remove(post);
        }
    }

    void begin_tick(float dt) {
        dt = tame(dt);
        dt_ = tame(rounded((max_dt_ > 0 && dt > max_dt_ ? max_dt_ : dt) * scale_));
        ++tick_;
        move_to(make_place(BeforeAll));
    }

    void begin_call(const Event &call) {
        const bool as_guessed = cursor() != entries_.end() && cursor_->second.name == call.name;
        const Position at = as_guessed ? cursor_ : find(call.name);
        if (at == entries_.end()) return;
        walk_to(at->first);
        Entry &entry = at->second;
        if (at->first.phase == Posts) return remove(at);
        // A timer that comes earlier than guessed is put right, so that it is not wrong for ever.
        if (!is_due(entry)) entry.elapsed = tame(call.seconds);
        entry.due = false;
        ++entry.calls;
    }

    // The first entry at or after `place_` that the walk has not passed.
    Position cursor() {
        if (cursor_is_stale_) cursor_ = entries_.lower_bound(place_);
        cursor_is_stale_ = false;
        return cursor_;
    }

    void move_to(const Place &place) {
        place_ = place;
        cursor_is_stale_ = true;
    }

    void walk_to(const Place &place) {
        for (; cursor() != entries_.end() && cursor_->first < place; ++cursor_) {
            // Likewise a timer that comes later than guessed.
            Entry &entry = cursor_->second;
            if (is_due(entry)) entry.elapsed = rounded(entry.elapsed - dt_);
            entry.due = false;
        }
        if (cursor_ != entries_.end() && place < cursor_->first) cursor_is_stale_ = true;
        place_ = place;
        for (; !is_walking() && !cancelled_.empty(); cancelled_.pop_back()) {
            const Target &owner = *cancelled_.back();
            if (owner.has_update && owner.update->second.stopped) remove(owner.update);
        }
    }

    // The first question in a tick also gives the entry that tick's time.
    bool is_due(Entry &entry) const {
        if (entry.visited == tick_) return entry.due;
        entry.visited = tick_;
        entry.due = false;
        if (entry.name.kind == Name::Update) {
            entry.due = !entry.stopped && !entry.target->update_paused;
        } else if (entry.name.kind == Name::Post) {
            entry.due = true;
        } else if (entry.target ? entry.target->timers_paused : entry.stopped) {
            return false;
        } else if (entry.elapsed == -1) {
            entry.elapsed = 0;
            entry.calls = 0;
        } else {
            entry.elapsed = rounded(entry.elapsed + dt_);
            entry.due = entry.elapsed >= (entry.delay > 0 ? entry.delay : entry.interval);
        }
        return entry.due;
    }

    float dt_for(const Entry &entry) const {
        if (entry.name.kind == Name::Post) return 0;
        if (entry.name.kind == Name::Update) return dt_;
        if (entry.delay > 0) return catches_up() ? entry.delay : entry.elapsed;
        if (entry.interval <= 0) return entry.elapsed;
        if (catches_up()) return entry.interval;
        if (!keeps_remainder_) return entry.elapsed;
        return rounded(entry.elapsed - fmodf(entry.elapsed, entry.interval));
    }

    uint32_t profile_;
    bool keeps_remainder_;
    float scale_, max_dt_, dt_;
    int64_t tick_, serial_;
    Entries entries_;
    // By number. A deque, because entries point to their targets.
    std::deque<Target> targets_;
    std::map<Name, Position> untargeted_;
    std::vector<Target *> cancelled_;
    // The place of the tick's latest callback.
    Place place_;
    Position cursor_;
    bool cursor_is_stale_;
};

} // namespace ccsched_recording

#endif
