// Contexts that stand between the library and the game's callbacks, so that each has its name in
// the recording at hand. C++98.

#ifndef CCSCHED_RECORDING_WATCHERS_HPP
#define CCSCHED_RECORDING_WATCHERS_HPP

#include "../../../ccsched.h"
#include "event.hpp"

namespace ccsched_recording {

struct Watcher {
    Watcher() : name(), script_id(0), runs_game_code(true) {}

    // The session sets it when the call that schedules takes effect.
    Name name;
    uint32_t script_id;
    // Whether its destructor may run code of the game's.
    bool runs_game_code;
};

// An update, a timer or a script entry.
class EntryWatcher : public Watcher {
public:
    // It takes the place of the callback of `desc`. The library then owns it.
    template <class Desc>
    EntryWatcher(Desc &desc, void *target)
        : callback_(desc.callback), context_(desc.context ? desc.context : target),
          destroy_(desc.destroy) {
        desc.callback = call;
        desc.context = this;
        desc.destroy = destroy;
    }

    // NULL if the event is about a callback that was not scheduled through the recorder.
    static Watcher *of(const ccsched_event &event) {
        const bool is_ours = event.function == reinterpret_cast<size_t>(&call) ||
                             event.function == reinterpret_cast<size_t>(&destroy);
        return is_ours ? static_cast<EntryWatcher *>(event.context) : NULL;
    }

private:
    static void call(void *self, float dt) {
        const EntryWatcher *watcher = static_cast<EntryWatcher *>(self);
        watcher->callback_(watcher->context_, dt);
    }

    static void destroy(void *self) {
        const EntryWatcher watcher = *static_cast<EntryWatcher *>(self);
        delete static_cast<EntryWatcher *>(self);
        if (watcher.destroy_) watcher.destroy_(watcher.context_);
    }

    ccsched_callback callback_;
    void *context_;
    ccsched_context_fn destroy_;
};

// It holds the post's value, and the library's queue holds a pointer to it.
class PostWatcher : public Watcher {
public:
    PostWatcher(const ccsched_post_type &type, void *value) : type_(type), value_(value) {}

    // Hands this watcher to the library, or deletes it and leaves the value alone.
    bool post(ccsched_t *core) {
        static const ccsched_post_type type = {sizeof type, sizeof(void *), move, run, end, label};
        if (ccsched_post_value(core, &type, this) == CCSCHED_OK) return true;
        delete this;
        return false;
    }

    static Watcher *of(const ccsched_event &event) {
        const bool is_ours = event.function == reinterpret_cast<size_t>(&run) ||
                             event.function == reinterpret_cast<size_t>(&end);
        return is_ours ? at(event.context) : NULL;
    }

private:
    static const size_t alignment = 16;

    struct Deleter {
        ~Deleter() { delete watcher; }
        PostWatcher *watcher;
    };

    static PostWatcher *at(void *slot) { return *static_cast<PostWatcher **>(slot); }

    static void move(void *slot, void *self) {
        PostWatcher *watcher = static_cast<PostWatcher *>(self);
        char *storage = watcher->storage_;
        storage += alignment - reinterpret_cast<uintptr_t>(storage) % alignment;
        watcher->type_.move(storage, watcher->value_);
        watcher->value_ = storage;
        *static_cast<PostWatcher **>(slot) = watcher;
    }
    static void run(void *slot) { at(slot)->type_.function(at(slot)->value_); }
    static void end(void *slot) {
        const Deleter deleter = {at(slot)};
        if (deleter.watcher->type_.destroy) deleter.watcher->type_.destroy(at(slot)->value_);
    }
    static const char *label(void *slot) {
        return at(slot)->type_.name ? at(slot)->type_.name(at(slot)->value_) : NULL;
    }

    const ccsched_post_type &type_;
    void *value_;
    char storage_[CCSCHED_MAX_POST_SIZE + alignment];
};

} // namespace ccsched_recording

#endif
