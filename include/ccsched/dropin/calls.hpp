// Part of the drop-in scheduler, and no interface for games. C++98, without exceptions.
// What the methods of all engine versions have in common. Nothing here knows an engine type.
//
// Games keep the CCScheduler.cpp that they once copied, and compile it with this folder as it is
// today. So whatever a released CCScheduler.cpp calls must stay, with the same parameters.
// That is why a few functions take the engine's log, and leave it to `Log`.

#ifndef CCSCHED_DROPIN_CALLS_HPP
#define CCSCHED_DROPIN_CALLS_HPP

#include "identities.hpp"
#include "library.hpp"
#include "log.hpp"
#include "member_pointer.hpp"
#include "names.hpp"
#include "outdated.hpp"
#include "pool.hpp"
#include "reports.hpp"
#include "scripts.hpp"
#include "settings.hpp"

#include <limits.h>
#include <new>
#include <stddef.h>
#include <string.h>
#include <string>
#include <vector>

namespace ccsched_dropin {

template <class Struct> Struct sized() {
    Struct result = Struct();
    result.size = sizeof result;
    return result;
}

template <class Context> void delete_context(void *context) {
    delete static_cast<Context *>(context);
}

// Returns `condition`, and logs `message` if it is false.
inline bool require(bool condition, const char *message) {
    if (!condition) Log::error(message);
    return condition;
}

inline bool allocated(const void *context) {
    return require(context != NULL, "out of memory; nothing was scheduled");
}

// Finding names takes time and reads the target, so it is done only for diagnostics and recordings.
inline bool wants_names(ccsched_t *core) {
    return CCSCHED_DROPIN_GIVES_NAMES && (Library::is_recording() || ccsched_wants_names(core));
}

// The scheduler

// NULL on failure, which every function of the library refuses. No hook gets the engine's
// scheduler object as `user`, since a callback may delete that while the library is still at work.
inline ccsched_t *create(ccsched_options options) {
    // The engine's methods cannot report that a removal was refused, so none may be.
    options.flags = (CCSCHED_DROPIN_OPTIONS) | CCSCHED_OPTION_QUEUE_REMOVALS;
    const Log::Constructing constructing(options.log);
    options.log = Log::write;
    ccsched_t *core = NULL;
    const ccsched_status status = Library::create(options, initial_cures(options.log), &core);
    if (!require(status == CCSCHED_OK, "no scheduler was made; nothing will run")) {
        Log::error(ccsched_status_message(status));
        return NULL;
    }
    ccsched_set_diagnostics(core, initial_diagnostics(options.log));
    Log::created(core);
    Reports::created(core);
    return core;
}

inline void destroy(ccsched_t *core) {
    Log::destroying(core);
    Reports::destroying(core);
    Library::destroy(core);
    Log::flush();
    free_spare_blocks();
}

// `shown` is the engine's protected member, and `applied` what the library was last given. Another
// thread may set the scale meanwhile, so this goes on until the library has the one that is shown.
inline void apply_time_scale(ccsched_t *core, float &shown, float &applied) {
    for (bool is_current = false; !is_current;) {
        const float scale = load(shown);
        if (!Library::set_time_scale(core, scale)) return store(shown, load(applied));
        store(applied, scale);
        is_current = load(shown) == scale;
    }
}

inline void set_time_scale(ccsched_t *core, float scale, float &shown, float &applied) {
    store(shown, scale);
    apply_time_scale(core, shown, applied);
}

CCSCHED_DROPIN_COLD inline void prepare_and_tick(ccsched_t *core, float dt, float &shown,
                                                 float &applied) {
    Log::ticking(core);
    // A subclass may have written to the member.
    if (load(shown) != load(applied)) apply_time_scale(core, shown, applied);
    if (ccsched_wants_names(core)) Reports::ticking(core, dt);
    Library::tick(core, dt);
}

inline void tick(ccsched_t *core, float dt, float &shown, float &applied) {
    if (load(shown) != load(applied) || !Log::is_settled() || ccsched_wants_names(core))
        return prepare_and_tick(core, dt, shown, applied);
    Library::tick(core, dt);
}

// Updates

inline uint32_t entry_flags(bool paused) { return paused ? CCSCHED_FLAG_PAUSED : 0; }

// Without a target the library would make an update that no engine call could reach again.
inline bool has_update_target(const void *target) {
    return require(target != NULL, "an update needs a target");
}

inline ccsched_update_desc update_desc(void *target, ccsched_callback callback, int priority,
                                       bool paused) {
    ccsched_update_desc desc = sized<ccsched_update_desc>();
    desc.target = target;
    desc.callback = callback;
    desc.priority = priority;
    desc.flags = entry_flags(paused);
    return desc;
}

CCSCHED_DROPIN_COLD inline void schedule_named_update(ccsched_t *core, ccsched_update_desc &desc,
                                                      const char *target_name) {
    const std::string script = ScriptName::take();
    desc.name = script.empty() ? "update" : script.c_str();
    desc.target_name = target_name;
    Library::schedule_update(core, desc);
}

// Timers

// Each field is set by itself, because compilers clear a struct of this size with a slow loop.
inline ccsched_timer_desc timer_desc(void *target, float interval, unsigned int repeat, float delay,
                                     bool paused) {
    ccsched_timer_desc desc;
    desc.size = offsetof(ccsched_timer_desc, max_burst) + sizeof desc.max_burst;
    desc.target = target;
    desc.callback = NULL;
    desc.context = NULL;
    desc.destroy = NULL;
    desc.name = NULL;
    desc.target_name = NULL;
    desc.selector.kind = CCSCHED_SELECTOR_NONE;
    desc.selector.function = NULL;
    desc.selector.bytes = NULL;
    desc.selector.length = 0;
    desc.clock = CCSCHED_DEFAULT_CLOCK;
    desc.interval = interval;
    desc.delay = delay;
    desc.repeat = repeat;
    desc.flags = entry_flags(paused);
    desc.missed = 0;
    desc.max_burst = 0;
    return desc;
}

// A virtual method is looked up at each call, since a constructor may have scheduled it.
template <class Object> struct MemberCall : Pooled<MemberCall<Object> > {
    MemberCall(Object *target, void (Object::*method)(float)) : object(target), member(method) {}

    static void run(void *context, float dt) {
        const MemberCall *call = static_cast<const MemberCall *>(context);
        (call->object->*call->member)(dt);
    }

    Object *object;
    void (Object::*member)(float);
};

template <class Object> CCSCHED_DROPIN_COLD void name_member(ccsched_timer_desc &desc) {
    desc.name = method_name(desc.selector.bytes, desc.target);
    desc.target_name = class_name_of(static_cast<Object *>(desc.target));
}

template <class Object>
void schedule_member_in_full(ccsched_t *core, void (Object::*member)(float), Object *target,
                             float interval, unsigned int repeat, float delay, bool paused) {
    if (!require(target && member, "a timer needs a target and a selector")) return;
    ccsched_timer_desc desc = timer_desc(target, interval, repeat, delay, paused);
    select_member(desc.selector, member);
    desc.callback = plain_function(member);
    if (wants_names(core)) name_member<Object>(desc);
    if (!desc.callback) {
        desc.callback = &MemberCall<Object>::run;
        desc.destroy = &delete_context<MemberCall<Object> >;
        desc.context = new MemberCall<Object>(target, member);
        if (!allocated(desc.context)) return;
    }
    Library::schedule_timer(core, desc);
} // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): the analyser misses the pool's operator delete

// Most methods need neither a context nor a name.
template <class Object>
inline void schedule_member(ccsched_t *core, ccsched_log_fn, void (Object::*const &member)(float),
                            Object *target, float interval, unsigned int repeat, float delay,
                            bool paused) {
    const ccsched_callback function = plain_function(member);
    if (!function || !target || Library::is_recording() || wants_names(core))
        return schedule_member_in_full(core, member, target, interval, repeat, delay, paused);
    Direct::schedule_plain_timer(core, target, member_selector(member), function, interval, repeat,
                                 delay, paused);
}

inline bool has_timer(ccsched_t *core, const void *target, const ccsched_selector &selector) {
    return Library::has_timer(core, const_cast<void *>(target), selector);
}

// Script entries

// The engine's entry object gives out the id, and removes the handler when it dies. Its own timer
// stands still: the library keeps the time.
template <class ScriptHost, class Entry>
unsigned int schedule_script(ccsched_t *core, Entry *entry, ccsched_callback callback,
                             float interval, bool paused) {
    if (!allocated(entry)) return 0;
    entry->retain();
    ccsched_script_desc desc = sized<ccsched_script_desc>();
    desc.callback = callback;
    desc.context = entry;
    desc.destroy = &release_script_entry<Entry, ScriptHost>;
    desc.interval = interval;
    desc.id = static_cast<uint32_t>(entry->getEntryId());
    desc.flags = entry_flags(paused);
    std::string name;
    if (wants_names(core)) {
        name = ScriptName::take_for(entry->getTimer()->getScriptHandler());
        desc.name = name.c_str();
    }
    return Library::schedule_script(core, desc);
}

// Removing

inline void unschedule_timer(ccsched_t *core, void *target, const ccsched_selector &selector) {
    if (!target) return;
    Reports::unscheduled(core, target, CCSCHED_KIND_TIMER);
    Library::unschedule_timer(core, target, selector);
}

template <class Object>
void unschedule_member(ccsched_t *core, void (Object::*member)(float), Object *target) {
    if (member) unschedule_timer(core, target, member_selector(member));
}

inline void unschedule_update(ccsched_t *core, void *target) {
    if (!target) return;
    Reports::unscheduled(core, target, CCSCHED_KIND_UPDATE);
    Library::unschedule_update(core, target);
}

inline void clear_target(ccsched_t *core, void *target) {
    if (!target) return;
    Reports::unscheduled(core, target, Reports::every_kind);
    Library::clear_target(core, target);
}

// For 2.x, whose targets are all objects.
template <class Object> void clear_target(ccsched_t *core, Object *target) {
    Identities<Object>::clearing(core, target);
    clear_target(core, static_cast<void *>(target));
}

inline void clear_from(ccsched_t *core, int priority, bool is_scene_gone = false) {
    if (priority == INT_MIN) Reports::clearing_all(core, is_scene_gone);
    Library::clear_from(core, priority);
}

// Pausing

inline bool is_target_paused(ccsched_t *core, void *target) {
    return Library::is_target_paused(core, target);
}

inline std::vector<void *> pause_from(ccsched_t *core, int priority) {
    std::vector<void *> targets;
    size_t count = 64;
    ccsched_status status = CCSCHED_BUFFER_TOO_SMALL;
    // A loop, since another thread may add targets between two tries.
    while (status == CCSCHED_BUFFER_TOO_SMALL) {
        targets.resize(count);
        status = Library::pause_from(core, priority, &targets[0], targets.size(), &count);
    }
    targets.resize(status == CCSCHED_OK ? count : 0);
    return targets;
}

// Posts

// A post whose callable lives outside the library's queue.
struct IndirectPost {
    static IndirectPost &of(void *value) { return *static_cast<IndirectPost *>(value); }
    static void move(void *to, void *from) { new (to) IndirectPost(of(from)); }
    static void run(void *value) { of(value).function(of(value).callable); }
    static void destroy(void *value) { of(value).destroy_callable(of(value).callable); }
    static const char *name(void *value) {
        const IndirectPost &post = of(value);
        return post.name_callable ? post.name_callable(post) : NULL;
    }

    ccsched_context_fn function;
    void *callable;
    ccsched_context_fn destroy_callable;
    // Either may be NULL.
    const char *(*name_callable)(const IndirectPost &post);
    const std::type_info *type;
};

inline void post(ccsched_t *core, ccsched_log_fn, IndirectPost value) {
    static const ccsched_post_type type = {sizeof type,           sizeof value,
                                           IndirectPost::move,    IndirectPost::run,
                                           IndirectPost::destroy, IndirectPost::name};
    if (!allocated(value.callable)) return;
    if (!Library::post(core, type, &value)) IndirectPost::destroy(&value);
}

} // namespace ccsched_dropin

#endif
