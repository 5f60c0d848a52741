// Part of the drop-in scheduler, and no interface for games. C++11.
// Keeps, calls and names the std::function of a timer, an update or a post.

#ifndef CCSCHED_DROPIN_FUNCTIONS_HPP
#define CCSCHED_DROPIN_FUNCTIONS_HPP

#include "calls.hpp"

#include <functional>
#include <type_traits>
#include <utility>

namespace ccsched_dropin {

// Where a std::function keeps the result of std::bind, or else null. Its `target` method would need
// the exact type, but both libraries' ABIs fix the layout.
inline const void *bound_callable(const void *function, const std::type_info &type) {
#if !CCSCHED_DROPIN_GIVES_NAMES || !CCSCHED_DROPIN_KNOWS_ABI
    (void)function, (void)type;
    return nullptr;
#else
    if (callable_kind(type) == other_callable) return nullptr;
#if CCSCHED_DROPIN_KNOWS_MODULES && defined(__GLIBCXX__)
    // The first word is the start of a small callable, or points to a large one on the heap.
    const void *first_word = pointer_at(function);
    return may_be_in_a_module(first_word) ? function : first_word;
#elif defined(_LIBCPP_ABI_VERSION) && _LIBCPP_ABI_VERSION == 1
    // After a buffer of three words comes a pointer to a virtual table pointer and the callable.
    const size_t buffer = sizeof(std::aligned_storage<3 * sizeof(void *)>::type);
    return pointer_at(static_cast<const char *>(function) + buffer) + sizeof(void *);
#else
    (void)function;
    return nullptr;
#endif
#endif
}

// `pointer` is where the std::function keeps a function pointer, if that is what it holds.
inline const char *name_of(const void *function, const std::type_info &type, const void *pointer) {
#if CCSCHED_DROPIN_GIVES_NAMES
    // The type is void if the function is empty, or was compiled without RTTI.
    if (type == typeid(void)) return nullptr;
#endif
    return callable_name(type, pointer ? pointer : bound_callable(function, type));
}

template <class Signature> const char *name_of(const std::function<Signature> &function) {
#if CCSCHED_DROPIN_GIVES_NAMES
    return name_of(&function, function.target_type(), function.template target<Signature *>());
#else
    (void)function;
    return nullptr;
#endif
}

// Timers and updates

typedef std::function<void(float)> TimeFunction;

struct FunctionCall : Pooled<FunctionCall> {
    explicit FunctionCall(const TimeFunction &callback) : function(callback) {}

    static void run(void *context, float dt) {
        const TimeFunction &callback = static_cast<FunctionCall *>(context)->function;
        if (callback) callback(dt);
    }

    TimeFunction function;
};

// Makes a copy of `callback` the context of a timer or an update.
template <class Desc> inline bool keep_function(Desc &desc, const TimeFunction &callback) {
    desc.callback = FunctionCall::run;
    desc.destroy = &delete_context<FunctionCall>;
    desc.context = new FunctionCall(callback);
    return allocated(desc.context);
}

// The result points into `key`.
template <class Key> ccsched_selector key_selector(const Key &key) {
    return {CCSCHED_SELECTOR_KEY, nullptr, key.data(), key.size()};
}

// Gives the class of a target. It is null for a void *, behind which there may be no object.
typedef const std::type_info *(*ClassFinder)(void *target);

inline const char *class_name(ClassFinder find_class, void *target) {
    return find_class && target ? class_name(find_class(target)) : nullptr;
}

// The code comes before the key, because the library cuts a long name short.
CCSCHED_DROPIN_COLD inline void schedule_named_function(ccsched_t *core, ccsched_timer_desc &desc,
                                                        const TimeFunction &callback,
                                                        ClassFinder find_class) {
    std::string name;
    if (const char *code = name_of(callback)) {
        name.append(code).append(" [");
        const char *key = static_cast<const char *>(desc.selector.bytes);
        for (size_t i = 0; i < desc.selector.length && i < CCSCHED_NAME_SIZE; ++i) {
            // A name ends at its first zero byte, but a key need not.
            name += key[i] ? std::string(1, key[i]) : "<NUL>";
        }
        desc.name = name.append("]").c_str();
    }
    desc.target_name = class_name(find_class, desc.target);
    if (keep_function(desc, callback)) Library::schedule_timer(core, desc);
}

// `desc` comes with its key.
inline void schedule_function(ccsched_t *core, ccsched_timer_desc &desc,
                              const TimeFunction &callback, ClassFinder find_class) {
    if (wants_names(core)) return schedule_named_function(core, desc, callback, find_class);
    if (keep_function(desc, callback)) Library::schedule_timer(core, desc);
}

// Posts

typedef std::function<void()> Action;

// The library moves a post's value under its queue's lock, where none of the game's code may run.
// Only libstdc++ moves every std::function without calling a constructor of its captures. With it
// the function itself goes into the queue, and otherwise into a pooled block.
#ifdef __GLIBCXX__

struct DirectPost {
    static Action &of(void *value) { return *static_cast<Action *>(value); }
    static void move(void *to, void *from) { new (to) Action(std::move(of(from))); }
    static void run(void *value) { of(value)(); }
    static void destroy(void *value) { of(value).~Action(); }
    static const char *name(void *value) { return name_of(of(value)); }
};

inline void post_action(ccsched_t *core, ccsched_log_fn, Action &&action) {
    static const ccsched_post_type type = {sizeof type,     sizeof action,       DirectPost::move,
                                           DirectPost::run, DirectPost::destroy, DirectPost::name};
    Library::post(core, type, &action);
}

#else

struct PooledPost : Pooled<PooledPost> {
    explicit PooledPost(Action &&posted) : action(std::move(posted)) {}

    static void run(void *self) { static_cast<PooledPost *>(self)->action(); }
    static const char *name(const IndirectPost &post) {
        return name_of(static_cast<PooledPost *>(post.callable)->action);
    }

    Action action;
};

inline void post_action(ccsched_t *core, ccsched_log_fn log, Action &&action) {
    post(core, log,
         {PooledPost::run, new PooledPost(std::move(action)), &delete_context<PooledPost>,
          PooledPost::name, nullptr});
}

#endif

} // namespace ccsched_dropin

#endif
