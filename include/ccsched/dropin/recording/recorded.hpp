// The calls of library.hpp's `Direct`, each described to the recorder. See docs/recording.md.
// C++98.

#ifndef CCSCHED_RECORDING_RECORDED_HPP
#define CCSCHED_RECORDING_RECORDED_HPP

#include "session.hpp"

#include <limits.h>

namespace ccsched_recording {

template <class Direct> class Recorded {
public:
    static bool is_recording() { return Output::get().is_on(); }

    static ccsched_status create(ccsched_options options, const ccsched_dropin::Cures &cures,
                                 ccsched_t **core) {
        if (is_recording()) Session::attach(options);
        const ccsched_status status = ccsched_create(&options, core);
        if (status == CCSCHED_OK && cures.flags != 0) {
            Call call(Event::Cures);
            call.event.count = cures.flags;
            ccsched_set_cures(*core, cures.flags);
        }
        if (status == CCSCHED_OK && cures.max_dt != 0) {
            Call call(Event::MaxDt);
            call.set_seconds(cures.max_dt);
            ccsched_set_max_dt(*core, cures.max_dt);
        }
        return status;
    }

    static void destroy(ccsched_t *core) {
        clear_from(core, INT_MIN);
        const Call call(Event::Close);
        ccsched_destroy(core);
    }

    // Stock 2.x ends a finite timer only on the director's scheduler, so the player must know it.
    // Any question serves to give that a place among the events.
    static void note_directors(ccsched_t *core) {
        const Call call(Event::Director);
        uint32_t flags = 0;
        ccsched_get_diagnostics(core, &flags);
    }

    static void tick(ccsched_t *core, float dt) {
        Output::get().before_tick();
        Call call(Event::Tick);
        call.set_seconds(dt);
        Direct::tick(core, dt);
        if (!ccsched_dropin::Log::is_settled()) ccsched_dropin::Log::flush();
    }

    static bool set_time_scale(ccsched_t *core, float scale) {
        Call call(Event::Scale);
        call.set_seconds(scale);
        return Direct::set_time_scale(core, scale);
    }

    static void schedule_update(ccsched_t *core, ccsched_update_desc desc) {
        Call call(Event::Update, Name::Target, desc.target);
        call.set_priority(desc.priority);
        call.target_name = desc.target_name;
        watch(call, desc, desc.target, desc.destroy != NULL);
        Direct::schedule_update(core, desc);
    }

    static ccsched_status schedule_timer(ccsched_t *core, ccsched_timer_desc desc) {
        Call call(Event::Timer, Name::Target, desc.target);
        call.select(desc.selector);
        call.set_seconds(desc.interval);
        call.event.delay = with_one_nan(static_cast<float>(desc.delay));
        call.event.count = desc.repeat;
        call.target_name = desc.target_name;
        watch(call, desc, desc.target, call.event.name.kind == Name::Key);
        return Direct::schedule_timer(core, desc);
    }

    static uint32_t schedule_script(ccsched_t *core, ccsched_script_desc desc) {
        Call call(Event::Script, Name::Script);
        call.set_seconds(desc.interval);
        call.script_id = desc.id;
        watch(call, desc, NULL, true);
        return Direct::schedule_script(core, desc);
    }

    static bool post(ccsched_t *core, const ccsched_post_type &type, void *value) {
        if (!is_recording()) return Direct::post(core, type, value);
        const char *name = type.name && CCSCHED_DROPIN_GIVES_NAMES ? type.name(value) : NULL;
        PostWatcher *watcher = new PostWatcher(type, value);
        Call call(Event::Post, Name::Post);
        call.callback_name = name;
        call.watcher = watcher;
        return watcher->post(core);
    }

    static void unschedule_update(ccsched_t *core, void *target) {
        const Call call(Event::Unupdate, Name::Target, target);
        Direct::unschedule_update(core, target);
    }

    static void unschedule_timer(ccsched_t *core, void *target, const ccsched_selector &selector) {
        Call call(Event::Untimer, Name::Target, target);
        call.select(selector);
        Direct::unschedule_timer(core, target, selector);
    }

    static void clear_target(ccsched_t *core, void *target) {
        const Call call(Event::Clear, Name::Target, target);
        Direct::clear_target(core, target);
    }

    static void unschedule_script(ccsched_t *core, uint32_t id) {
        Call call(Event::Unscript, Name::Script);
        call.script_id = id;
        Direct::unschedule_script(core, id);
    }

    static void clear_from(ccsched_t *core, int priority) {
        Call call(Event::ClearFrom);
        call.set_priority(priority);
        Direct::clear_from(core, priority);
    }

    static void drop_posts(ccsched_t *core) {
        const Call call(Event::Unpost);
        Direct::drop_posts(core);
    }

    static void pause_target(ccsched_t *core, void *target) {
        const Call call(Event::Pause, Name::Target, target);
        Direct::pause_target(core, target);
    }

    static void resume_target(ccsched_t *core, void *target) {
        const Call call(Event::Resume, Name::Target, target);
        Direct::resume_target(core, target);
    }

    static ccsched_status pause_from(ccsched_t *core, int priority, void **targets, size_t capacity,
                                     size_t *count) {
        Call call(Event::PauseFrom);
        call.set_priority(priority);
        call.listed = targets;
        call.listed_count = count;
        return Direct::pause_from(core, priority, targets, capacity, count);
    }

    static bool is_target_paused(ccsched_t *core, void *target) {
        bool paused = false;
        Call call(Event::IsPaused, Name::Target, target);
        call.answer = &paused;
        return ccsched_is_target_paused(core, target, &paused) == CCSCHED_OK && paused;
    }

    // The status is the answer.
    static bool has_timer(ccsched_t *core, void *target, const ccsched_selector &selector) {
        Call call(Event::IsScheduled, Name::Target, target);
        call.select(selector);
        return Direct::has_timer(core, target, selector);
    }

private:
    template <class Desc>
    static void watch(Call &call, Desc &desc, void *target, bool has_destructor) {
        if (!call.is_recorded()) return;
        call.event.flags = (desc.flags & CCSCHED_FLAG_PAUSED) != 0;
        call.callback_name = desc.name;
        call.watcher = new EntryWatcher(desc, target);
        call.watcher->script_id = call.script_id;
        call.watcher->runs_game_code = has_destructor;
    }
};

} // namespace ccsched_recording

#endif
