// Part of the drop-in scheduler, and no interface for games. C++98.
//
// Every call of the engine reaches the library through `Library`, and every callback is handed
// over in one of its descriptors. So this is the one place from which all of them can be watched.

#ifndef CCSCHED_DROPIN_LIBRARY_HPP
#define CCSCHED_DROPIN_LIBRARY_HPP

#include "settings.hpp"

#include <limits.h>

#if CCSCHED_DROPIN_EXPERIMENTS
#include "recording/recorded.hpp"
#endif

namespace ccsched_dropin {

// Most results are dropped here. The engine's methods return void, and the library has already
// sent the reason for a refusal to the log hook.
struct Direct {
    static bool is_recording() { return false; }

    static ccsched_status create(const ccsched_options &options, const Cures &cures,
                                 ccsched_t **core) {
        const ccsched_status status = ccsched_create(&options, core);
        if (status != CCSCHED_OK) return status;
        ccsched_set_cures(*core, cures.flags);
        ccsched_set_max_dt(*core, cures.max_dt);
        return status;
    }
    // As in the engine, everything is cleared while the scheduler still works, because the
    // destructor of one target may unschedule another.
    static void destroy(ccsched_t *core) {
        ccsched_clear_from(core, INT_MIN);
        ccsched_destroy(core);
    }

    static void tick(ccsched_t *core, float dt) { ccsched_tick(core, dt); }
    static bool set_time_scale(ccsched_t *core, float scale) {
        return ccsched_set_time_scale(core, CCSCHED_DEFAULT_CLOCK, scale) == CCSCHED_OK;
    }

    static void schedule_update(ccsched_t *core, const ccsched_update_desc &desc) {
        ccsched_schedule_update_ex(core, &desc, NULL);
    }
    static ccsched_status schedule_timer(ccsched_t *core, const ccsched_timer_desc &desc) {
        return ccsched_schedule_timer_ex(core, &desc, NULL);
    }
    // It has no twin in the recorder, so it is only for a game that is not being recorded.
    static void schedule_plain_timer(ccsched_t *core, void *target,
                                     const ccsched_selector &selector, ccsched_callback callback,
                                     float interval, unsigned int repeat, float delay,
                                     bool paused) {
        ccsched_schedule_selector(core, target, &selector, callback, interval, repeat, delay,
                                  paused);
    }
    // Returns the entry's id, or 0 if it was refused.
    static uint32_t schedule_script(ccsched_t *core, const ccsched_script_desc &desc) {
        uint32_t id = 0;
        ccsched_schedule_script(core, &desc, &id, NULL);
        return id;
    }
    // Returns whether the library has taken the value.
    static bool post(ccsched_t *core, const ccsched_post_type &type, void *value) {
        return ccsched_post_value(core, &type, value) == CCSCHED_OK;
    }

    static void unschedule_update(ccsched_t *core, void *target) {
        ccsched_unschedule_update(core, target);
    }
    static void unschedule_timer(ccsched_t *core, void *target, const ccsched_selector &selector) {
        ccsched_unschedule_timer_ex(core, target, &selector);
    }
    static void unschedule_script(ccsched_t *core, uint32_t id) {
        ccsched_unschedule_script(core, id);
    }
    static void clear_target(ccsched_t *core, void *target) { ccsched_clear_target(core, target); }
    static void clear_from(ccsched_t *core, int priority) { ccsched_clear_from(core, priority); }
    static void drop_posts(ccsched_t *core) { ccsched_drop_posts(core); }

    static void pause_target(ccsched_t *core, void *target) { ccsched_pause_target(core, target); }
    static void resume_target(ccsched_t *core, void *target) {
        ccsched_resume_target(core, target);
    }
    static ccsched_status pause_from(ccsched_t *core, int priority, void **targets, size_t capacity,
                                     size_t *count) {
        return ccsched_pause_from(core, priority, targets, capacity, count);
    }

    static bool is_target_paused(ccsched_t *core, void *target) {
        bool paused = false;
        return ccsched_is_target_paused(core, target, &paused) == CCSCHED_OK && paused;
    }
    static bool has_timer(ccsched_t *core, void *target, const ccsched_selector &selector) {
        return ccsched_find_timer_ex(core, target, &selector, NULL) == CCSCHED_OK;
    }
};

#if CCSCHED_DROPIN_EXPERIMENTS
typedef ccsched_recording::Recorded<Direct> Library;
#else
typedef Direct Library;
#endif

} // namespace ccsched_dropin

#endif
