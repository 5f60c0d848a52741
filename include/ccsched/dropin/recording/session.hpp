// What the recorder knows of one scheduler. Every method needs the recorder's lock. C++98.

#ifndef CCSCHED_RECORDING_SESSION_HPP
#define CCSCHED_RECORDING_SESSION_HPP

#include "output.hpp"

namespace ccsched_recording {

class Session {
public:
    Session(Output &output, uint32_t number)
        : waiting_threads(0), is_directors(false), output_(output), writer_(output.lines, number),
          is_open_(true), references_(1), depth_(0), thread_(), scripts_(0), posts_(0),
          calls_in_a_row_(0) {}

    // Callbacks can outlive their scheduler, so each holds a reference.
    Session *retain() {
        ++references_;
        return this;
    }
    void release() {
        if (--references_ == 0) delete this;
    }

    // Numbers are given in the order of first use. A target is an address, as it is to the
    // scheduler, so an object that is made where another has died gets the same number.
    uint32_t target_number(const void *address) {
        if (!address) return 0;
        uint32_t &number = targets_[address];
        if (number == 0) number = static_cast<uint32_t>(targets_.size());
        return number;
    }
    // 0 for a target that has none, such as one that was scheduled through getCCSched().
    uint32_t known_target_number(const void *address) const {
        const std::map<const void *, uint32_t>::const_iterator found = targets_.find(address);
        return found == targets_.end() ? 0 : found->second;
    }
    uint32_t method_number(const std::string &bytes) {
        uint32_t &number = methods_[bytes];
        if (number == 0) number = static_cast<uint32_t>(methods_.size());
        return number;
    }
    uint32_t new_script_number() { return ++scripts_; }
    uint32_t new_post_number() { return ++posts_; }

    void write(const Event &event) {
        if (!is_open_ || !output_.is_on()) return;
        output_.begin_event();
        // Most destructors never call the scheduler, so one is written only when it does.
        if (!scopes_.empty() && !scopes_.back().is_written) {
            scopes_.back().is_written = true;
            writer_.write(scopes_.back().event);
        }
        writer_.write(event);
        // A callback may hang in a loop that calls the scheduler, and be killed during any event.
        calls_in_a_row_ = event.opens_scope() || event.closes_scope() ? 0 : calls_in_a_row_ + 1;
        if (calls_in_a_row_ == 100) output_.lines.end_line();
    }

    void begin_scope(const Event &event) {
        const Scope scope = {event, event.verb != Event::Destroy};
        if (scope.is_written) write(event);
        scopes_.push_back(scope);
    }
    void end_scope(uint32_t verb) {
        if (scopes_.back().is_written) write(make_event(verb));
        scopes_.pop_back();
    }

    // Whether the innermost scope is a tick, a callback or a destructor, as `verb` says.
    bool is_directly_in(uint32_t verb) const {
        return !scopes_.empty() && scopes_.back().event.verb == verb;
    }

    bool is_calling(uint32_t target) const {
        for (size_t i = 0; i < scopes_.size(); ++i) {
            const Event &event = scopes_[i].event;
            if (event.verb == Event::Call && event.name.has_target() &&
                event.name.owner == target) {
                return true;
            }
        }
        return false;
    }

    // One thread at a time is inside the scheduler, and its callbacks may enter again.
    void enter() {
        thread_ = this_thread();
        ++depth_;
    }
    void leave() { --depth_; }
    bool has_this_thread_inside() const { return depth_ > 0 && is_this_thread(thread_); }
    bool has_another_thread_inside() const { return depth_ > 0 && !is_this_thread(thread_); }

    void close() { is_open_ = false; }

    int waiting_threads;
    bool is_directors;
    // From the engine's id of each live script entry to its number.
    std::map<uint32_t, uint32_t> script_numbers;

private:
    struct Scope {
        Event event;
        bool is_written;
    };

    Output &output_;
    EventWriter writer_;
    bool is_open_;
    size_t references_;
    int depth_;
    ThreadId thread_;
    std::vector<Scope> scopes_;
    std::map<const void *, uint32_t> targets_;
    std::map<std::string, uint32_t> methods_;
    uint32_t scripts_, posts_, calls_in_a_row_;
};

} // namespace ccsched_recording

#endif
