// Contexts that stand between the library and the game's callbacks, and record each call. C++98.

#ifndef CCSCHED_RECORDING_WATCHERS_HPP
#define CCSCHED_RECORDING_WATCHERS_HPP

#include "turn.hpp"

namespace ccsched_recording {

// An update, a timer, a script entry or a post. It is made with the recorder's lock held.
class Watcher {
public:
    Watcher(Session &session, const Name &name)
        : session_(session.retain()), name_(name), script_id_(0), callback_(NULL), function_(NULL),
          context_(NULL), destroy_(NULL) {}

    virtual ~Watcher() {
        const Lock::Held held(Recorder::get().lock);
        if (script_id_ != 0) session_->script_numbers.erase(script_id_);
        session_->release();
    }

    // Puts this watcher in the place of the callback of `desc`. The library then owns it.
    template <class Desc> void replace_callback(Desc &desc, void *target) {
        callback_ = desc.callback;
        context_ = desc.context ? desc.context : target;
        destroy_ = desc.destroy;
        desc.callback = call;
        desc.context = this;
        desc.destroy = destroy;
    }

    void set_script_id(uint32_t id) {
        script_id_ = id;
        session_->script_numbers[id] = name_.owner;
    }

    // The game's code may destroy the scheduler, but the watcher lasts until the call is over.
    static void call(void *self, float dt) {
        const Watcher &watcher = *static_cast<Watcher *>(self);
        Event event = make_event(Event::Call, watcher.name_);
        event.seconds = with_one_nan(dt);
        GameCode code(*watcher.session_, event);
        watcher.callback_ ? watcher.callback_(watcher.context_, dt)
                          : watcher.function_(watcher.context_);
        code.returned();
    }

    static void destroy(void *self) {
        const Deleter deleter = {static_cast<Watcher *>(self)};
        const Watcher &watcher = *deleter.watcher;
        if (!watcher.destroy_) return;
        GameCode code(*watcher.session_, make_event(Event::Destroy, watcher.name_));
        watcher.destroy_(watcher.context_);
        code.returned();
    }

private:
    friend class PostWatcher;

    struct Deleter {
        ~Deleter() { delete watcher; }
        Watcher *watcher;
    };

    Session *const session_;
    const Name name_;
    uint32_t script_id_;
    // A post has a function, and the others a callback.
    ccsched_callback callback_;
    ccsched_context_fn function_;
    void *context_;
    ccsched_context_fn destroy_;
};

// It holds the post's value, and the library's queue holds a pointer to it.
class PostWatcher : public Watcher {
public:
    PostWatcher(Session &session, const Name &name, const ccsched_post_type &type, void *value)
        : Watcher(session, name), type_(type) {
        function_ = type.function;
        destroy_ = type.destroy;
        context_ = value;
    }

    // Hands this watcher to the library, or deletes it and leaves the value alone.
    ccsched_status post(ccsched_t *core) {
        static const ccsched_post_type type = {sizeof type, sizeof(void *), move, run, end, name};
        const ccsched_status status = ccsched_post_value(core, &type, this);
        if (status != CCSCHED_OK) delete this;
        return status;
    }

private:
    static const size_t alignment = 16;

    static PostWatcher *at(void *slot) { return *static_cast<PostWatcher **>(slot); }

    static void move(void *slot, void *self) {
        PostWatcher *watcher = static_cast<PostWatcher *>(self);
        char *storage = watcher->storage_;
        storage += alignment - reinterpret_cast<uintptr_t>(storage) % alignment;
        watcher->type_.move(storage, watcher->context_);
        watcher->context_ = storage;
        *static_cast<PostWatcher **>(slot) = watcher;
    }
    static void run(void *slot) { call(static_cast<Watcher *>(at(slot)), 0); }
    static void end(void *slot) { destroy(static_cast<Watcher *>(at(slot))); }
    static const char *name(void *slot) {
        return at(slot)->type_.name ? at(slot)->type_.name(at(slot)->context_) : NULL;
    }

    const ccsched_post_type &type_;
    char storage_[CCSCHED_MAX_POST_SIZE + alignment];
};

// The `user` of a scheduler's hooks. In 2.x, releasing a target may run its destructor.
class ReleaseWatcher {
public:
    // The drop-ins' hooks ignore `user`, so it is free for this.
    static void replace_hooks(ccsched_options &options, Session &session) {
        if (!options.release) return;
        options.user = new ReleaseWatcher(session, options.release);
        options.release = release;
        options.destroy = destroy;
    }

private:
    ReleaseWatcher(Session &session, ccsched_target_fn release_hook)
        : session_(session.retain()), release_(release_hook) {}

    static void release(void *self, void *target) {
        const ReleaseWatcher &watcher = *static_cast<ReleaseWatcher *>(self);
        const Lock::Held held(Recorder::get().lock);
        const Name name = make_name(Name::Target, watcher.session_->known_target_number(target));
        GameCode code(*watcher.session_, make_event(Event::Destroy, name));
        watcher.release_(NULL, target);
        code.returned();
    }

    static void destroy(void *self) {
        const Lock::Held held(Recorder::get().lock);
        static_cast<ReleaseWatcher *>(self)->session_->release();
        delete static_cast<ReleaseWatcher *>(self);
    }

    Session *const session_;
    const ccsched_target_fn release_;
};

} // namespace ccsched_recording

#endif
