// Turns the events that the library reports for one scheduler into those of its recording. C++98.
//
// The player has no threads. A call from another thread is recorded where it took effect, as if
// the callback or destructor that was running had made it, and the player makes it from there.

#ifndef CCSCHED_RECORDING_SESSION_HPP
#define CCSCHED_RECORDING_SESSION_HPP

#include "numbers.hpp"

#include <algorithm>

namespace ccsched_recording {

class Session {
public:
    // Makes a session the `user` of a scheduler's hooks, for which the drop-ins have no other use.
    static void attach(ccsched_options &options) {
        Output &output = Output::get();
        const Locked locked(output.mutex());
        Session *session = new Session(output);
        options.user = session;
        options.destroy = destroy;
        options.event = on_event;
        options.log = log;
        Event open = make_event(Event::Open);
        open.count = options.profile;
        open.flags = options.quirks;
        session->write(open);
    }

private:
    // A tick, or code that the library has called out to.
    struct Scope {
        // Most destructors never call the scheduler, so one is written only when that happens.
        enum Shown { Already, IfAnyThreadCalls, IfItCalls, Never };

        Event event;
        Shown shown;
        const void *thread;
        // The call that goes on when the scope ends.
        Call *suspended;
    };

    explicit Session(Output &output)
        : output_(output), writer_(output.lines(), output.new_scheduler_number()),
          numbers_(output.lines()), is_closed_(false), is_directors_(false), calls_in_a_row_(0) {}

    static void destroy(void *self) { delete static_cast<Session *>(self); }

    // Other threads wait during a warning, so the engine gets it when the tick is over.
    static void log(void *, uint32_t level, const char *line) {
        if (level == CCSCHED_LOG_ERROR) return ccsched_dropin::Log::error(line);
        ccsched_dropin::Log::write_later(level, line);
    }

    static bool on_event(void *self, const ccsched_event *event) {
        Session &session = *static_cast<Session *>(self);
        if (session.is_closed_ || !session.output_.is_on()) return false;
        const Locked locked(session.output_.mutex());
        return session.output_.is_on() && session.note(*event);
    }

    // Returns whether other threads must keep out of the code that begins. They must if it is not
    // the game's, since the player could not make their calls from there.
    bool note(const ccsched_event &event) {
        Call *const call = Call::current();
        switch (event.kind) {
        case CCSCHED_EVENT_CALL:
            if (call) begin_call(*call);
            return false;
        case CCSCHED_EVENT_RESULT:
            if (call) end_call(*call, event.status == CCSCHED_OK);
            return false;
        case CCSCHED_EVENT_CALLBACK: begin_callback(event); return false;
        case CCSCHED_EVENT_DESTRUCTOR: return begin_destructor(event);
        case CCSCHED_EVENT_RELEASE:
            begin_destroying(numbers_.known_target(event.context));
            return !is_last_reference(event.context);
        case CCSCHED_EVENT_WARNING: begin_scope(make_event(Event::Call), Scope::Never); return true;
        case CCSCHED_EVENT_RETURN: end_scope(Event::Return); return false;
        case CCSCHED_EVENT_THROW:
            end_scope(Event::Throw);
            if (is_directly_in_tick()) end_scope(Event::Throw);
            return false;
        default: return false;
        }
    }

    static bool has_result(uint32_t verb) {
        return verb == Event::IsPaused || verb == Event::IsScheduled || verb == Event::PauseFrom;
    }

    void begin_call(const Call &call) {
        const uint32_t verb = call.event.verb;
        if (has_result(verb) || (verb == Event::Director && is_directors_)) return;
        const Event event = numbers_.numbered(call);
        if (call.watcher) {
            call.watcher->name = event.name;
            if (verb == Event::Update) call.watcher->name.kind = Name::Update;
        }
        write(event);
        if (verb == Event::Tick) push(event, Scope::Already, NULL);
        if (verb == Event::Director) is_directors_ = true;
        if (verb == Event::Close) is_closed_ = true;
    }

    void end_call(const Call &call, bool is_ok) {
        Call::set_current(NULL);
        const uint32_t verb = call.event.verb;
        if (verb == Event::PauseFrom) {
            if (is_ok) write_pause_from(call);
        } else if (has_result(verb)) {
            Event question = numbers_.numbered(call);
            question.flags = is_ok && (!call.answer || *call.answer);
            write(question);
        } else if (!is_ok && (call.watcher || verb == Event::Scale || verb == Event::Tick)) {
            write(make_event(Event::Refused));
        }
        if (verb == Event::Tick && is_directly_in_tick()) end_scope(Event::Done);
    }

    void write_pause_from(const Call &call) {
        std::vector<Name> names;
        for (size_t i = 0; i < *call.listed_count; ++i) {
            const Name name = numbers_.known_target(call.listed[i]);
            if (name.owner != 0) names.push_back(name);
        }
        std::sort(names.begin(), names.end());
        write(call.event);
        for (size_t i = 0; i < names.size(); ++i) write(make_event(Event::Listed, names[i]));
    }

    static const Watcher *watcher_of(const ccsched_event &event) {
        const Watcher *watcher = EntryWatcher::of(event);
        return watcher ? watcher : PostWatcher::of(event);
    }

    // The game can also schedule and tick through getCCSched(), which is not recorded.
    void begin_callback(const ccsched_event &callback) {
        const Watcher *watcher = is_directly_in_tick() ? watcher_of(callback) : NULL;
        Event event = make_event(Event::Call, watcher ? watcher->name : Name());
        event.seconds = with_one_nan(static_cast<float>(callback.dt));
        if (watcher) write(event);
        begin_scope(event, watcher ? Scope::Already : Scope::Never);
    }

    bool begin_destructor(const ccsched_event &destructor) {
        const Watcher *watcher = watcher_of(destructor);
        if (!watcher) {
            begin_scope(make_event(Event::Destroy), Scope::Never);
            return false;
        }
        numbers_.forget_script(watcher->script_id);
        begin_destroying(watcher->name);
        return !watcher->runs_game_code;
    }

    // Another thread's call is best recorded outside the destructor, which stock may run halfway
    // through a change. It cannot be while the scheduler has entries still to call or to clear.
    void begin_destroying(const Name &name) {
        const Call *call = Call::current();
        const bool is_halfway = (is_directly_in_tick() && name.kind != Name::Post) ||
                                (call && call->event.verb == Event::ClearFrom);
        begin_scope(make_event(Event::Destroy, name),
                    is_halfway ? Scope::IfAnyThreadCalls : Scope::IfItCalls);
    }

    void push(const Event &event, Scope::Shown shown, Call *suspended) {
        const Scope scope = {event, shown, ccsched_dropin::this_thread(), suspended};
        scopes_.push_back(scope);
    }

    void begin_scope(const Event &event, Scope::Shown shown) {
        push(event, shown, Call::current());
        Call::set_current(NULL);
    }

    void end_scope(uint32_t verb) {
        if (scopes_.back().shown == Scope::Already) write(make_event(verb));
        Call::set_current(scopes_.back().suspended);
        scopes_.pop_back();
    }

    bool is_directly_in_tick() const {
        return !scopes_.empty() && scopes_.back().event.verb == Event::Tick;
    }

    void write(const Event &event) {
        output_.begin_event();
        Scope *scope = scopes_.empty() ? NULL : &scopes_.back();
        if (scope && (scope->shown == Scope::IfAnyThreadCalls ||
                      (scope->shown == Scope::IfItCalls &&
                       scope->thread == ccsched_dropin::this_thread()))) {
            scope->shown = Scope::Already;
            writer_.write(scope->event);
        }
        writer_.write(event);
        // A callback may hang in a loop that calls the scheduler, and be killed during any event.
        calls_in_a_row_ = event.opens_scope() || event.closes_scope() ? 0 : calls_in_a_row_ + 1;
        if (calls_in_a_row_ == 100) output_.lines().end_line();
    }

    Output &output_;
    EventWriter writer_;
    Numbers numbers_;
    std::vector<Scope> scopes_;
    bool is_closed_, is_directors_;
    uint32_t calls_in_a_row_;
};

} // namespace ccsched_recording

#endif
