// Part of the drop-in CCScheduler.cpp, and no interface for games. C++98, without exceptions.
// The calls into the library that all engine versions make. Nothing here knows an engine type.
//
// Results are mostly ignored: the engine's methods return void, and the library has already sent
// the reason for a refusal to the log hook.

#ifndef CCSCHED_DROPIN_CALLS_HPP
#define CCSCHED_DROPIN_CALLS_HPP

#include "../../ccsched.h"
#include "class_name.hpp"

#include <limits.h>
#include <new>
#include <stddef.h>
#include <string.h>
#include <string>
#include <vector>

// The CCSCHED_DIAGNOSE_ flags that each scheduler starts with.
#ifndef CCSCHED_DROPIN_DIAGNOSTICS
#define CCSCHED_DROPIN_DIAGNOSTICS 0
#endif

// The CCSCHED_OPTION_ flags that each scheduler is made with.
#ifndef CCSCHED_DROPIN_OPTIONS
#define CCSCHED_DROPIN_OPTIONS 0
#endif

namespace ccsched_dropin {

template <class Struct> Struct sized() {
    Struct result = Struct();
    result.size = sizeof result;
    return result;
}

template <class Context> void delete_context(void *context) {
    delete static_cast<Context *>(context);
}

inline const char *level_name(uint32_t level) {
    return level == CCSCHED_LOG_ERROR ? "error" : "warning";
}

// Returns `condition`, and logs `message` if it is false.
inline bool require(bool condition, ccsched_log_fn log, const char *message) {
    if (!condition) log(NULL, CCSCHED_LOG_ERROR, message);
    return condition;
}

inline bool allocated(const void *context, ccsched_log_fn log) {
    return require(context != NULL, log, "out of memory; nothing was scheduled");
}

// NULL on failure, which every function of the library refuses. No hook gets the engine's
// scheduler object as `user`, since a callback may delete that while the library is still at work.
inline ccsched_t *create(ccsched_options options) {
    options.flags = CCSCHED_DROPIN_OPTIONS;
    ccsched_t *core = NULL;
    const ccsched_status status = ccsched_create(&options, &core);
    if (!require(status == CCSCHED_OK, options.log, "no scheduler was made; nothing will run")) {
        options.log(NULL, CCSCHED_LOG_ERROR, ccsched_status_message(status));
        return NULL;
    }
    ccsched_set_diagnostics(core, CCSCHED_DROPIN_DIAGNOSTICS);
    return core;
}

struct Leftovers {
    static void notice(void *self, const ccsched_entry_info *) {
        static_cast<Leftovers *>(self)->any = true;
    }
    static void print(void *self, const char *line) {
        const std::string text = std::string("never unscheduled: ") + line;
        static_cast<Leftovers *>(self)->log(NULL, CCSCHED_LOG_WARNING, text.c_str());
    }

    ccsched_log_fn log;
    bool any;
};

// As in the engine, everything is cleared while the scheduler still works: the destructor of one
// target may unschedule another. The library would then find no leftovers, so they are listed
// first.
inline void destroy(ccsched_t *core, ccsched_log_fn log) {
    uint32_t flags = 0;
    if (ccsched_get_diagnostics(core, &flags) == CCSCHED_OK &&
        (flags & CCSCHED_DIAGNOSE_LEFTOVERS)) {
        Leftovers leftovers = {log, false};
        ccsched_visit_entries(core, Leftovers::notice, &leftovers);
        if (leftovers.any) ccsched_print_entries(core, Leftovers::print, &leftovers);
        ccsched_set_diagnostics(core, flags & ~static_cast<uint32_t>(CCSCHED_DIAGNOSE_LEFTOVERS));
    }
    ccsched_clear_from(core, INT_MIN);
    ccsched_destroy(core);
}

// `shown` is the engine's protected member, and `applied` what the library was last given.
inline void set_time_scale(ccsched_t *core, float scale, float &shown, float &applied) {
    if (ccsched_set_time_scale(core, CCSCHED_DEFAULT_CLOCK, scale) == CCSCHED_OK) applied = scale;
    shown = applied;
}

inline void tick(ccsched_t *core, float dt, float &shown, float &applied) {
    // Only a subclass that writes to the member can make them differ.
    if (shown != applied) set_time_scale(core, shown, shown, applied);
    ccsched_tick(core, dt);
}

inline uint32_t entry_flags(bool paused) { return paused ? CCSCHED_FLAG_PAUSED : 0; }

// `desc` comes with its callback, and its context if it has one.
inline void schedule_update(ccsched_t *core, ccsched_update_desc desc, void *target,
                            const std::type_info *type, int priority, bool paused) {
    const ClassName name(type);
    desc.target = target;
    desc.target_name = name.text();
    desc.priority = priority;
    desc.flags = entry_flags(paused);
    ccsched_schedule_update_ex(core, &desc, NULL);
}

inline ccsched_timer_desc timer_desc(void *target, float interval, unsigned int repeat, float delay,
                                     bool paused) {
    ccsched_timer_desc desc = sized<ccsched_timer_desc>();
    desc.target = target;
    desc.interval = interval;
    desc.repeat = repeat;
    desc.delay = delay;
    desc.flags = entry_flags(paused);
    return desc;
}

// Two member pointers that are not null are == just when these bytes are the same. The result
// points into `member`.
template <class Member> ccsched_selector member_selector(const Member &member) {
    ccsched_selector selector = ccsched_selector();
    selector.kind = CCSCHED_SELECTOR_MEMBER;
    selector.bytes = &member;
    selector.length = sizeof member;
#if defined(_MSC_VER) && defined(_WIN64)
    // Under /vmg it is a pointer and an odd number of ints, and so ends in padding.
    if (sizeof member > sizeof(void *)) selector.length -= sizeof(int);
#endif
    return selector;
}

// The code of a method that is not virtual and takes the object's own address, or else NULL. In
// these ABIs that is a plain function of `this`, so its timer needs no context and no trampoline.
template <class Member> ccsched_callback plain_function(const Member &member) {
#if defined(__GNUC__) && !defined(_WIN32) && !defined(__PTRAUTH__) && !defined(__arm64e__) && \
    (defined(__x86_64__) || defined(__i386__) || defined(__aarch64__) || defined(__arm__))
    struct {
        ccsched_callback function;
        ptrdiff_t adjustment;
    } parts;
    if (sizeof member != sizeof parts) return NULL;
    memcpy(&parts, &member, sizeof parts);
#if defined(__x86_64__) || defined(__i386__)
    // This marks a virtual method. ARM marks it in the adjustment.
    if (reinterpret_cast<uintptr_t>(parts.function) % 2 != 0) return NULL;
#endif
    return parts.adjustment == 0 ? parts.function : NULL;
#else
    (void)member;
    return NULL;
#endif
}

// A virtual method is looked up at each call, since a constructor may have scheduled it.
template <class Object> struct MemberCall {
    MemberCall(Object *target, void (Object::*method)(float)) : object(target), member(method) {}

    static void run(void *context, float dt) {
        const MemberCall *call = static_cast<const MemberCall *>(context);
        (call->object->*call->member)(dt);
    }

    Object *object;
    void (Object::*member)(float);
};

template <class Object>
void schedule_member(ccsched_t *core, ccsched_log_fn log, void (Object::*member)(float),
                     Object *target, float interval, unsigned int repeat, float delay,
                     bool paused) {
    if (!require(target && member, log, "a timer needs a target and a selector")) return;
    const ClassName name(class_of(target));
    ccsched_timer_desc desc = timer_desc(target, interval, repeat, delay, paused);
    desc.target_name = name.text();
    desc.selector = member_selector(member);
    desc.callback = plain_function(member);
    if (!desc.callback) {
        desc.callback = &MemberCall<Object>::run;
        desc.destroy = &delete_context<MemberCall<Object> >;
        desc.context = new (std::nothrow) MemberCall<Object>(target, member);
        if (!allocated(desc.context, log)) return;
    }
    ccsched_schedule_timer_ex(core, &desc, NULL);
}

template <class Object>
void unschedule_member(ccsched_t *core, void (Object::*member)(float), Object *target) {
    if (!target || !member) return;
    const ccsched_selector selector = member_selector(member);
    ccsched_unschedule_timer_ex(core, target, &selector);
}

template <class Entry> void release_entry(void *entry) { static_cast<Entry *>(entry)->release(); }

// The engine's entry object gives out the id, and removes the handler when it dies. Its own timer
// stands still: the library keeps the time.
template <class Entry>
unsigned int schedule_script(ccsched_t *core, ccsched_log_fn log, Entry *entry,
                             ccsched_callback callback, float interval, bool paused) {
    if (!allocated(entry, log)) return 0;
    entry->retain();
    ccsched_script_desc desc = sized<ccsched_script_desc>();
    desc.callback = callback;
    desc.context = entry;
    desc.destroy = &release_entry<Entry>;
    desc.interval = interval;
    desc.id = static_cast<uint32_t>(entry->getEntryId());
    desc.flags = entry_flags(paused);
    uint32_t id = 0;
    ccsched_schedule_script(core, &desc, &id, NULL);
    return id;
}

inline bool is_target_paused(ccsched_t *core, void *target) {
    bool paused = false;
    return ccsched_is_target_paused(core, target, &paused) == CCSCHED_OK && paused;
}

inline std::vector<void *> pause_from(ccsched_t *core, int priority) {
    std::vector<void *> targets;
    size_t count = 64;
    ccsched_status status = CCSCHED_BUFFER_TOO_SMALL;
    // A loop, since another thread may add targets between two tries.
    while (status == CCSCHED_BUFFER_TOO_SMALL) {
        targets.resize(count);
        status = ccsched_pause_from(core, priority, &targets[0], targets.size(), &count);
    }
    targets.resize(status == CCSCHED_OK ? count : 0);
    return targets;
}

inline void post(ccsched_t *core, ccsched_log_fn log, ccsched_context_fn function, void *context,
                 ccsched_context_fn destroy) {
    if (!allocated(context, log)) return;
    ccsched_post_desc desc = sized<ccsched_post_desc>();
    desc.function = function;
    desc.context = context;
    desc.destroy = destroy;
    ccsched_post_ex(core, &desc, NULL);
}

} // namespace ccsched_dropin

#endif
