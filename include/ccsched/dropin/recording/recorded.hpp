// The calls of library.hpp's `Direct`, each recorded. See docs/recording.md. C++98.

#ifndef CCSCHED_RECORDING_RECORDED_HPP
#define CCSCHED_RECORDING_RECORDED_HPP

#include "watchers.hpp"

#include <algorithm>
#include <limits.h>

namespace ccsched_recording {

// A call is written before it is made, since the destructors that it causes come after it.
template <class Direct> class Recorded {
public:
    static bool is_recording() { return Recorder::get().output.is_on(); }

    static ccsched_status create(ccsched_options options, const ccsched_dropin::Cures &cures,
                                 ccsched_t **core) {
        Recorder &recorder = Recorder::get();
        const Lock::Held held(recorder.lock);
        Session *session = recorder.new_session(options.log);
        if (!session) return Direct::create(options, cures, core);

        ReleaseWatcher::replace_hooks(options, *session);
        const ccsched_status status = Direct::create(options, cures, core);
        if (status != CCSCHED_OK) {
            session->release();
            return status;
        }
        recorder.sessions[*core] = session;
        Event open = with_count(Event::Open, options.profile);
        open.flags = options.quirks;
        session->write(open);
        const Event cap = with_seconds(Event::MaxDt, Name(), cures.max_dt);
        if (cures.flags != 0) session->write(with_count(Event::Cures, cures.flags));
        if (cap.seconds > 0) session->write(cap);
        return status;
    }

    static void destroy(ccsched_t *core) {
        clear_from(core, INT_MIN);
        const Turn turn(core, Turn::Queues);
        if (turn.is_recorded() && Recorder::get().sessions.erase(core) != 0) {
            turn.write(make_event(Event::Close));
            turn.session().close();
            turn.session().release();
        }
        const Lock::Released released(Recorder::get().lock);
        ccsched_destroy(core);
    }

    // Stock 2.x ends a finite timer only on the director's scheduler, so the player must know it.
    static void note_directors(ccsched_t *core) {
        const Turn turn(core, Turn::Queues);
        if (!turn.is_recorded() || turn.session().is_directors) return;
        turn.session().is_directors = true;
        turn.write(make_event(Event::Director));
    }

    static void tick(ccsched_t *core, float dt) {
        const Turn turn(core, Turn::Ticks);
        if (turn.is_refused()) return;
        Recorder::get().output.before_tick();
        if (!turn.is_recorded()) return Direct::tick(core, dt);
        Scope scope(&turn.session(), with_seconds(Event::Tick, Name(), dt));
        turn.result(ccsched_tick(core, dt));
        scope.end_with(Event::Done);
    }

    static bool set_time_scale(ccsched_t *core, float scale) {
        const Turn turn(core, Turn::Waits);
        turn.write(with_seconds(Event::Scale, Name(), scale));
        if (!turn.is_refused() && Direct::set_time_scale(core, scale)) return true;
        turn.write(make_event(Event::Refused));
        return false;
    }

    static void schedule_update(ccsched_t *core, ccsched_update_desc desc) {
        const Turn turn(core, Turn::Waits);
        if (turn.is_refused()) return discard(desc);
        if (turn.is_recorded()) {
            Event event = with_count(Event::Update, static_cast<uint32_t>(desc.priority));
            event.name = turn.target(desc.target);
            write_scheduling(turn, event, desc, desc.target_name);
            watch(turn, make_name(Name::Update, event.name.owner), desc, desc.target);
        }
        turn.result(ccsched_schedule_update_ex(core, &desc, NULL));
    }

    static ccsched_status schedule_timer(ccsched_t *core, ccsched_timer_desc desc) {
        const Turn turn(core, Turn::Waits);
        if (turn.is_refused()) {
            discard(desc);
            return CCSCHED_BUSY;
        }
        if (turn.is_recorded()) {
            const Name name = turn.timer(desc.target, desc.selector);
            Event event = with_seconds(Event::Timer, name, desc.interval);
            event.delay = with_one_nan(static_cast<float>(desc.delay));
            event.count = desc.repeat;
            write_scheduling(turn, event, desc, desc.target_name);
            watch(turn, name, desc, desc.target);
        }
        return turn.result(Direct::schedule_timer(core, desc));
    }

    static uint32_t schedule_script(ccsched_t *core, ccsched_script_desc desc) {
        const Turn turn(core, Turn::Waits);
        if (turn.is_refused()) {
            discard(desc);
            return 0;
        }
        if (turn.is_recorded()) {
            const Name name = make_name(Name::Script, turn.session().new_script_number());
            write_scheduling(turn, with_seconds(Event::Script, name, desc.interval), desc, NULL);
            watch(turn, name, desc, NULL).set_script_id(desc.id);
        }
        const uint32_t id = Direct::schedule_script(core, desc);
        if (id == 0) turn.write(make_event(Event::Refused));
        return id;
    }

    static bool post(ccsched_t *core, const ccsched_post_type &type, void *value) {
        const Turn turn(core, Turn::Queues);
        if (!turn.is_recorded()) return Direct::post(core, type, value);
        Event event =
            make_event(Event::Post, make_name(Name::Post, turn.session().new_post_number()));
        if (type.name && CCSCHED_DROPIN_GIVES_NAMES)
            event.label = turn.label(NULL, type.name(value));
        turn.write(event);
        PostWatcher *watcher = new PostWatcher(turn.session(), event.name, type, value);
        return turn.result(watcher->post(core)) == CCSCHED_OK;
    }

    static void unschedule_update(ccsched_t *core, void *target) {
        const Turn turn(core, Turn::Queues, target);
        turn.write(make_event(Event::Unupdate, turn.target(target)));
        Direct::unschedule_update(core, target);
    }

    static void unschedule_timer(ccsched_t *core, void *target, const ccsched_selector &selector) {
        const Turn turn(core, Turn::Queues, target);
        turn.write(make_event(Event::Untimer, turn.timer(target, selector)));
        Direct::unschedule_timer(core, target, selector);
    }

    static void clear_target(ccsched_t *core, void *target) {
        const Turn turn(core, Turn::Queues, target);
        turn.write(make_event(Event::Clear, turn.target(target)));
        Direct::clear_target(core, target);
    }

    static void unschedule_script(ccsched_t *core, uint32_t id) {
        const Turn turn(core, Turn::Queues);
        if (turn.is_recorded()) {
            const std::map<uint32_t, uint32_t> &numbers = turn.session().script_numbers;
            const std::map<uint32_t, uint32_t>::const_iterator found = numbers.find(id);
            const Name name = make_name(Name::Script, found == numbers.end() ? 0 : found->second);
            turn.write(make_event(Event::Unscript, name));
        }
        Direct::unschedule_script(core, id);
    }

    static void clear_from(ccsched_t *core, int priority) {
        const Turn turn(core, Turn::Queues);
        turn.write(with_count(Event::ClearFrom, static_cast<uint32_t>(priority)));
        Direct::clear_from(core, priority);
    }

    static void drop_posts(ccsched_t *core) {
        const Turn turn(core, Turn::Queues);
        turn.write(make_event(Event::Unpost));
        Direct::drop_posts(core);
    }

    static void pause_target(ccsched_t *core, void *target) {
        const Turn turn(core, Turn::Queues);
        turn.write(make_event(Event::Pause, turn.target(target)));
        Direct::pause_target(core, target);
    }

    static void resume_target(ccsched_t *core, void *target) {
        const Turn turn(core, Turn::Queues);
        turn.write(make_event(Event::Resume, turn.target(target)));
        Direct::resume_target(core, target);
    }

    static ccsched_status pause_from(ccsched_t *core, int priority, void **targets, size_t capacity,
                                     size_t *count) {
        const Turn turn(core, Turn::Waits);
        if (turn.is_refused()) return CCSCHED_BUSY;
        const ccsched_status status = Direct::pause_from(core, priority, targets, capacity, count);
        if (status != CCSCHED_OK || !turn.is_recorded()) return status;
        std::vector<Name> names;
        for (size_t i = 0; i < *count; ++i) {
            const uint32_t number = turn.session().known_target_number(targets[i]);
            if (number != 0) names.push_back(make_name(Name::Target, number));
        }
        std::sort(names.begin(), names.end());
        turn.write(with_count(Event::PauseFrom, static_cast<uint32_t>(priority)));
        for (size_t i = 0; i < names.size(); ++i) turn.write(make_event(Event::Listed, names[i]));
        return status;
    }

    static bool is_target_paused(ccsched_t *core, void *target) {
        const Turn turn(core, Turn::Waits);
        if (turn.is_refused()) return false;
        const bool answer = Direct::is_target_paused(core, target);
        return write_answer(turn, make_event(Event::IsPaused, turn.target(target)), answer);
    }

    static bool has_timer(ccsched_t *core, void *target, const ccsched_selector &selector) {
        const Turn turn(core, Turn::Waits);
        if (turn.is_refused()) return false;
        const bool answer = Direct::has_timer(core, target, selector);
        return write_answer(turn, make_event(Event::IsScheduled, turn.timer(target, selector)),
                            answer);
    }

private:
    static Event with_count(uint32_t verb, uint32_t count) {
        Event event = make_event(verb);
        event.count = count;
        return event;
    }

    // The engine's times are floats, so nothing is lost.
    static Event with_seconds(uint32_t verb, const Name &name, double seconds) {
        Event event = make_event(verb, name);
        event.seconds = with_one_nan(static_cast<float>(seconds));
        return event;
    }

    template <class Desc>
    static void write_scheduling(const Turn &turn, Event event, const Desc &desc,
                                 const char *target_name) {
        event.flags = (desc.flags & CCSCHED_FLAG_PAUSED) != 0;
        event.label = turn.label(target_name, desc.name);
        turn.write(event);
    }

    template <class Desc>
    static Watcher &watch(const Turn &turn, const Name &name, Desc &desc, void *target) {
        Watcher *watcher = new Watcher(turn.session(), name);
        watcher->replace_callback(desc, target);
        return *watcher;
    }

    // As the library does when it refuses an entry.
    template <class Desc> static void discard(const Desc &desc) {
        const Lock::Released released(Recorder::get().lock);
        if (desc.destroy) desc.destroy(desc.context);
    }

    static bool write_answer(const Turn &turn, Event question, bool answer) {
        question.flags = answer;
        turn.write(question);
        return answer;
    }
};

} // namespace ccsched_recording

#endif
