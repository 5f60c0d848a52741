// Keeps the events of all threads in the order in which the scheduler saw them. C++98.
//
// A thread holds the recorder's lock while it writes an event and while the library acts on it, so
// the two orders cannot differ. It lets go while the game's own code runs. A call that the library
// would make wait must therefore wait here, without the lock, until the library would let it in.

#ifndef CCSCHED_RECORDING_TURN_HPP
#define CCSCHED_RECORDING_TURN_HPP

#include "recorder.hpp"

namespace ccsched_recording {

// One call into a scheduler, from start to end.
class Turn {
public:
    // What the call does while another thread is inside the scheduler.
    enum Manner {
        // It is queued, and is recorded as if the running callback had made it. It waits briefly
        // while a destructor runs, because the player cannot bring about every destructor, and
        // while a callback runs whose target it removes.
        Queues,
        Waits,
        // It also lets the threads that are waiting go first.
        Ticks
    };

    Turn(ccsched_t *core, Manner manner, const void *removed = NULL)
        : recorder_(Recorder::get()), held_(recorder_.lock), session_(recorder_.find(core)),
          has_entered_(false), is_refused_(false) {
        if (!session_) return;
        session_->retain();
        if (manner == Ticks && !session_->has_this_thread_inside()) {
            for (int naps = 0; naps < 20 && session_->waiting_threads > 0; ++naps) nap();
        }
        // The limits are the library's own.
        is_refused_ = !wait(manner == Queues ? 100 : 2000, manner, removed) && manner != Queues;
        if (is_refused_) {
            recorder_.output.log(CCSCHED_LOG_ERROR,
                                 "another thread kept the scheduler busy for too "
                                 "long; the call was refused");
        }
        has_entered_ = !session_->has_another_thread_inside();
        if (has_entered_) session_->enter();
    }

    ~Turn() {
        if (!session_) return;
        if (has_entered_) session_->leave();
        session_->release();
    }

    // Both are false if this scheduler is not being recorded.
    bool is_recorded() const { return session_ && !is_refused_; }
    bool is_refused() const { return is_refused_; }

    Session &session() const { return *session_; }

    Name target(const void *address, uint32_t kind = Name::Target) const {
        return session_ ? make_name(kind, session_->target_number(address)) : Name();
    }

    Name timer(const void *address, const ccsched_selector &selector) const {
        if (!session_) return Name();
        const char *first = static_cast<const char *>(selector.bytes);
        const std::string bytes(first, first + selector.length);
        const bool is_key = selector.kind == CCSCHED_SELECTOR_KEY;
        Name name = target(address, is_key ? Name::Key : Name::Method);
        name.selector =
            is_key ? recorder_.output.lines.text_number(bytes) : session_->method_number(bytes);
        return name;
    }

    // Either name may be NULL. A lambda's name ends in " [key]", which the event has already.
    uint32_t label(const char *target_name, const char *name) const {
        std::string text = target_name ? target_name : "";
        if (name) text += (text.empty() ? "" : " ") + std::string(name);
        text = text.substr(0, text.find(" ["));
        return text.empty() ? 0 : recorder_.output.lines.text_number(text);
    }

    void write(const Event &event) const {
        if (is_recorded()) session_->write(event);
    }

    // Records what followed from the call that was just written. Returns `status`.
    ccsched_status result(ccsched_status status) const {
        if (status != CCSCHED_OK) write(make_event(Event::Refused));
        return status;
    }

private:
    Turn(const Turn &);
    Turn &operator=(const Turn &);

    void nap() {
        const Lock::Released released(recorder_.lock);
        sleep_milliseconds(1);
    }

    bool is_blocked(Manner manner, const void *removed) const {
        if (!session_->has_another_thread_inside()) return false;
        return manner != Queues || session_->is_directly_in(Event::Destroy) ||
               (removed && session_->is_calling(session_->known_target_number(removed)));
    }

    bool wait(uint32_t most_milliseconds, Manner manner, const void *removed) {
        if (!is_blocked(manner, removed)) return true;
        ++session_->waiting_threads;
        const uint32_t start = milliseconds_now();
        while (is_blocked(manner, removed) && milliseconds_now() - start < most_milliseconds) nap();
        --session_->waiting_threads;
        return !is_blocked(manner, removed);
    }

    Recorder &recorder_;
    const Lock::Held held_;
    Session *const session_;
    bool has_entered_, is_refused_;
};

// A tick, a callback or a destructor, from start to end. An exception ends it with "throw".
class Scope {
public:
    // With a NULL session it records nothing.
    Scope(Session *session, const Event &event) : session_(session), ending_(Event::Throw) {
        if (session_) session_->retain()->begin_scope(event);
    }
    ~Scope() {
        if (!session_) return;
        session_->end_scope(ending_);
        session_->release();
    }
    void end_with(uint32_t verb) { ending_ = verb; }

private:
    Session *const session_;
    uint32_t ending_;
};

// The time in which the library has called out to the game's code, which runs without the lock.
class GameCode {
public:
    GameCode(Session &session, const Event &event)
        : held_(Recorder::get().lock), scope_(is_recorded(session, event) ? &session : NULL, event),
          released_(Recorder::get().lock) {}
    void returned() { scope_.end_with(Event::Return); }

private:
    // Not if the game reached the library some other way, such as through getCCSched().
    static bool is_recorded(const Session &session, const Event &event) {
        return session.has_this_thread_inside() &&
               (event.verb != Event::Call || session.is_directly_in(Event::Tick));
    }

    const Lock::Held held_;
    Scope scope_;
    const Lock::Released released_;
};

} // namespace ccsched_recording

#endif
