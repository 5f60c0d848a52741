// Plays frames on a stage, and compares what its scheduler does with what was recorded. C++98.
// Nearly all of this is timed with the scheduler, so it leaves the wording to others.

#ifndef CCSCHED_PLAYER_PLAYBACK_HPP
#define CCSCHED_PLAYER_PLAYBACK_HPP

#include "frame.hpp"
#include "stage.hpp"

#if defined(__cpp_exceptions) || defined(__EXCEPTIONS) || defined(_CPPUNWIND)
#define SCHEDULER_PLAYER_CAN_THROW 1
#endif

namespace ccsched_recording {

struct Difference {
    enum Kind {
        // The scheduler did `actual` instead.
        OtherEvent,
        // The call would crash or hang a stock scheduler, so it was not made.
        ClearedInScript,
        PostedWhileDropping,
        // The recorded callback threw, and this build has no exceptions.
        CannotThrow,
        // After the kinds from here on, playing goes on.
        RefusedCall,
        UnknownScript,
        TimersReordered
    };

    bool ends_playing() const { return kind < RefusedCall; }

    Kind kind;
    // The position of the recorded event in its frame.
    size_t at;
    Event actual;
};

class Playback : public Audience {
public:
    Playback(Stage &stage, const Outline &outline)
        : stage_(stage), profile_(outline.profile), is_stock_(stage.is_stock()), frame_(NULL),
          next_(NULL), stopped_(true), closed_(false), in_script_(false), dropping_posts_(false),
          had_script_(false), has_gone_on_(false), moved_destructors_(0) {}

    void play(Frame &frame) {
        frame_ = &frame;
        next_ = &frame.events[0];
        differences_.clear();
        first_calls_.clear();
        stopped_ = closed_;
        run_calls();
        stopped_ = true;
    }

    // Those of the last frame: one that ends playing, and the first after which it went on.
    const std::vector<Difference> &differences() const { return differences_; }
    // The line of the last event that was played.
    size_t line() const {
        const size_t next = frame_ ? position(next_) : 0;
        return frame_ && !stopped_ ? frame_->lines[next > 0 ? next - 1 : 0] : 0;
    }
    // How many destructors ran at another moment than in the recording.
    uint64_t moved_destructors() const { return moved_destructors_; }

    void called(const Name &name, float dt) {
        // Most callbacks are as recorded, and call nothing.
        if (!stopped_ && is_call(*next_, name, dt) && next_[1].verb == Event::Return) {
            next_ += 2;
        } else {
            called_otherwise(name, with_one_nan(dt));
        }
    }

    void destroyed(const Name &name) {
        if (!stopped_ && next_->verb == Event::Destroy && next_->name == name) run_scope();
    }

private:
    struct Thrown {};

    // The verb that replaces a callback's when it has been played ahead of its turn.
    static const uint32_t played = end_of_frame + 1;

    static bool is_call(const Event &event, const Name &name, float dt) {
        return event.verb == Event::Call && event.name == name &&
               bits_of(event.seconds) == bits_of(dt);
    }

    size_t position(const Event *event) const {
        return static_cast<size_t>(event - &frame_->events[0]);
    }

    void differ(Difference::Kind kind, const Event *recorded, const Event &actual = Event()) {
        const Difference difference = {kind, position(recorded), actual};
        if (stopped_ || (has_gone_on_ && !difference.ends_playing())) return;
        (difference.ends_playing() ? stopped_ : has_gone_on_) = true;
        // Nothing differs from a recording that has been cut off.
        if (recorded->verb != end_of_frame) differences_.push_back(difference);
    }

    void called_otherwise(const Name &name, float dt) {
        run_calls();
        if (!stopped_ && is_call(*next_, name, dt)) return run_scope();
        if (!stopped_ && play_out_of_turn(name, dt)) return;
        Event actual = make_event(Event::Call, name);
        actual.seconds = dt;
        differ(Difference::OtherEvent, next_, actual);
        // A stock timer that cannot catch up is called for ever, unless it is unscheduled.
        if (name.is_timer()) stage_.perform(make_event(Event::Untimer, name));
    }

    // Plays the callback or destructor that comes next, up to its end.
    void run_scope() {
        const Event &scope = *next_++;
        const bool was_in_script = in_script_;
        in_script_ = in_script_ || scope.name.kind == Name::Script;
        run_calls();
        in_script_ = was_in_script;
        if (stopped_ || next_++->verb != Event::Throw || scope.verb != Event::Call) return;
#ifdef SCHEDULER_PLAYER_CAN_THROW
        throw Thrown();
#else
        differ(Difference::CannotThrow, &scope);
#endif
    }

    // Makes the game's calls, up to the next thing that only the scheduler can bring about.
    void run_calls() {
        while (!stopped_ && next_->verb != Event::Call && !next_->closes_scope()) {
            if (next_->verb == end_of_frame || next_->verb == Event::Close) {
                closed_ = next_->verb == Event::Close;
                stopped_ = true;
            } else if (next_->verb == played) {
                next_ += next_->count;
            } else if (next_->verb == Event::Destroy) {
                ++moved_destructors_;
                run_scope();
            } else {
                run_call(*next_++);
            }
        }
    }

    void run_call(const Event &call) {
        if (next_->verb == Event::Refused) {
            if (is_stock_) differ(Difference::RefusedCall, &call);
            next_ = call.verb == Event::Tick ? &frame_->events[frame_->after_scope(position(&call))]
                                             : next_ + 1;
            return;
        }
        if (is_stock_ && !is_safe_on_stock(call)) return;
        if (call.verb == Event::Tick) return run_tick(call);
        if (call.verb == Event::PauseFrom) return run_pause_from(call);

        const bool was_dropping = dropping_posts_;
        dropping_posts_ = was_dropping || call.verb == Event::Unpost;
        const bool answer = stage_.perform(call);
        dropping_posts_ = was_dropping;
        const bool is_question = call.verb == Event::IsPaused || call.verb == Event::IsScheduled;
        if (is_question && answer != (call.flags != 0)) {
            Event actual = call;
            actual.flags = answer;
            differ(Difference::OtherEvent, &call, actual);
        }
    }

    bool is_safe_on_stock(const Event &call) {
        if (call.verb == Event::Script) had_script_ = true;
        if (call.verb == Event::Unscript && profile_ == cocos2 && !had_script_) {
            differ(Difference::UnknownScript, &call);
        } else if (call.verb == Event::ClearFrom && in_script_) {
            differ(Difference::ClearedInScript, &call);
        } else if ((call.verb == Event::Post || call.verb == Event::Unpost) && dropping_posts_) {
            differ(Difference::PostedWhileDropping, &call);
        } else {
            return true;
        }
        return false;
    }

    void run_tick(const Event &tick) {
        uint32_t ending = Event::Done;
#ifdef SCHEDULER_PLAYER_CAN_THROW
        try {
            stage_.perform(tick);
        } catch (const Thrown &) {
            ending = Event::Throw;
        }
#else
        stage_.perform(tick);
#endif
        run_calls();
        if (stopped_) return;
        if (next_->verb != ending) return differ(Difference::OtherEvent, next_, make_event(ending));
        ++next_;
    }

    void run_pause_from(const Event &call) {
        std::vector<uint32_t> targets = stage_.pause_from(call.priority());
        std::sort(targets.begin(), targets.end());
        size_t i = 0;
        for (; next_->verb == Event::Listed; ++next_, ++i) {
            if (i == targets.size() || targets[i] > next_->name.owner) {
                return differ(Difference::OtherEvent, next_, call);
            }
            if (targets[i] < next_->name.owner) break;
        }
        if (i == targets.size()) return;
        const Event *recorded = next_->verb == end_of_frame ? next_ : &call;
        differ(Difference::OtherEvent, recorded,
               make_event(Event::Listed, make_name(Name::Target, targets[i])));
    }

    // Stock axmol visits targets in the order of a hash table. So that the rest can still be
    // compared, a timer may come early if it is the next of its own target.
    bool play_out_of_turn(const Name &name, float dt) {
        if (!is_stock_ || profile_ != axmol || !name.is_timer()) return false;
        if (next_->verb != Event::Call || !next_->name.is_timer()) return false;
        if (first_calls_.empty()) index_timer_calls();
        if (name.owner >= first_calls_.size() || !first_calls_[name.owner]) return false;
        Event *call = first_calls_[name.owner] < next_ ? next_ : first_calls_[name.owner];
        while (call->verb == played) call += call->count;
        if (!is_call(*call, name, dt)) return false;

        differ(Difference::TimersReordered, next_, *call);
        Event *const turn = next_;
        next_ = call;
        run_scope();
        call->verb = played;
        call->count = static_cast<uint32_t>(next_ - call);
        next_ = turn;
        return true;
    }

    void index_timer_calls() {
        for (size_t at = position(next_); frame_->events[at].opens_scope();) {
            Event &call = frame_->events[at];
            if (call.verb == Event::Call && call.name.is_timer()) {
                if (call.name.owner >= first_calls_.size())
                    first_calls_.resize(call.name.owner + 1);
                if (!first_calls_[call.name.owner]) first_calls_[call.name.owner] = &call;
            }
            at = frame_->after_scope(at);
        }
    }

    Stage &stage_;
    const uint32_t profile_;
    const bool is_stock_;
    Frame *frame_;
    Event *next_;
    // Nothing is compared between frames, after a difference, or once the events have run out.
    bool stopped_;
    bool closed_, in_script_, dropping_posts_, had_script_, has_gone_on_;
    uint64_t moved_destructors_;
    std::vector<Difference> differences_;
    // By target: its first timer call in this frame. It is filled only if one comes out of turn.
    std::vector<Event *> first_calls_;
};

} // namespace ccsched_recording

#endif
