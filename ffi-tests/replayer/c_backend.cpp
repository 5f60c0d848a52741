// Plays through the C interface.
#include "ccsched.h"
#include "scenario.hpp"

#include <cstdio>
#include <cstdlib>
#include <unordered_map>

namespace replay {
namespace {

// What a name stands for: a target (under its update's name), or a callback's context.
struct Object {
    Listener *listener;
    Name name;
    int holds;
};

Object &object_at(void *pointer) { return *static_cast<Object *>(pointer); }

void call(void *object, float dt) {
    object_at(object).listener->called(object_at(object).name, dt);
}

void call_post(void *object) { call(object, 0); }

template <Id selector> void call_selector(void *target, float dt) {
    const Object &object = object_at(target);
    object.listener->called({Name::Function, object.name.owner, selector}, dt);
}

const ccsched_callback selectors[function_selectors] = {
    call_selector<0>, call_selector<1>, call_selector<2>, call_selector<3>,
    call_selector<4>, call_selector<5>, call_selector<6>, call_selector<7>};

// A timer's selector, with the text of its key.
class Selector {
public:
    explicit Selector(Name name) : name_(name), key_("k" + std::to_string(name.selector)) {}

    ccsched_selector get() const {
        if (name_.kind == Name::Key)
            return {CCSCHED_SELECTOR_KEY, nullptr, key_.data(), key_.size()};
        return {CCSCHED_SELECTOR_FUNCTION, selectors[name_.selector], nullptr, 0};
    }

private:
    Name name_;
    std::string key_;
};

// No exception, so that it serves on a platform without them too.
[[noreturn]] void give_up(const std::string &reason) {
    std::fprintf(stderr, "replay: %s\n", reason.c_str());
    std::exit(1);
}

// Other refusals follow from the scenario and belong in its trace; this one would falsify it.
bool accepted(ccsched_status status) {
    if (status == CCSCHED_OUT_OF_MEMORY) give_up(ccsched_status_message(status));
    return status == CCSCHED_OK;
}

template <class Desc> Desc describe(ccsched_callback callback, bool paused) {
    Desc desc = {};
    desc.size = sizeof desc;
    desc.callback = callback;
    desc.flags = paused ? CCSCHED_FLAG_PAUSED : 0;
    return desc;
}

class CBackend final : public Backend {
public:
    CBackend(const Settings &settings, Listener &listener) : listener_(listener) {
        ccsched_options options = {};
        options.size = sizeof options;
        options.vector = settings.vector;
        options.profile = static_cast<std::uint32_t>(settings.profile);
        if (settings.profile == Profile::cocos2 || settings.profile == native) {
            options.retain = [](void *, void *target) { ++object_at(target).holds; };
            options.release = [](void *, void *target) { --object_at(target).holds; };
        }
        const ccsched_status status = ccsched_create(&options, &s_);
        if (status == CCSCHED_UNSUPPORTED) give_up("this processor lacks that vector path");
        if (status != CCSCHED_OK) give_up(ccsched_status_message(status));
    }

    ~CBackend() override {
        ccsched_destroy(s_);
        for (const auto &named : objects_) {
            if (named.second.holds == 0) continue;
            give_up("the holds on t" + std::to_string(named.first.owner) + " do not balance");
        }
    }

    void timer(Name name, double interval, std::uint32_t repeat, double delay,
               bool paused) override {
        const Selector selector(name);
        const bool keyed = name.kind == Name::Key;
        auto desc = describe<ccsched_timer_desc>(keyed ? call : selectors[name.selector], paused);
        desc.target = target(name.owner);
        desc.context = keyed ? object(name) : nullptr;
        desc.selector = selector.get();
        desc.interval = interval;
        desc.repeat = repeat;
        desc.delay = delay;
        accepted(ccsched_schedule_timer_ex(s_, &desc, nullptr));
    }

    void untimer(Name name) override {
        const Selector selector(name);
        const ccsched_selector raw = selector.get();
        ccsched_unschedule_timer_ex(s_, target(name.owner), &raw);
    }

    void update(Id id, std::int32_t priority, bool paused) override {
        auto desc = describe<ccsched_update_desc>(call, paused);
        desc.target = target(id);
        desc.priority = priority;
        accepted(ccsched_schedule_update_ex(s_, &desc, nullptr));
    }

    void unupdate(Id id) override { ccsched_unschedule_update(s_, target(id)); }
    void clear(Id id) override { ccsched_clear_target(s_, target(id)); }
    void clear_from(std::int32_t priority) override { ccsched_clear_from(s_, priority); }
    void pause(Id id) override { ccsched_pause_target(s_, target(id)); }
    void resume(Id id) override { ccsched_resume_target(s_, target(id)); }

    std::vector<Id> pause_from(std::int32_t priority) override {
        std::vector<void *> targets(objects_.size() + 1);
        std::size_t count = 0;
        ccsched_pause_from(s_, priority, targets.data(), targets.size(), &count);
        std::vector<Id> ids(count);
        for (std::size_t i = 0; i < count; ++i) ids[i] = object_at(targets.at(i)).name.owner;
        return ids;
    }

    std::uint32_t script(Id handler, double interval, bool paused) override {
        auto desc = describe<ccsched_script_desc>(call, paused);
        desc.context = object({Name::Script, handler, 0});
        desc.interval = interval;
        std::uint32_t entry = 0;
        accepted(ccsched_schedule_script(s_, &desc, &entry, nullptr));
        return entry;
    }

    void unscript(std::uint32_t entry) override { ccsched_unschedule_script(s_, entry); }
    void post(Id id) override {
        accepted(ccsched_post(s_, call_post, object({Name::Post, id, 0})));
    }
    void unpost() override { ccsched_drop_posts(s_); }
    void scale(double factor) override {
        ccsched_set_time_scale(s_, CCSCHED_DEFAULT_CLOCK, factor);
    }
    bool tick(double dt) override { return accepted(ccsched_tick(s_, dt)); }

    bool is_paused(Id id) override {
        bool paused = false;
        ccsched_is_target_paused(s_, target(id), &paused);
        return paused;
    }

    bool is_scheduled(Name name) override {
        const Selector selector(name);
        const ccsched_selector raw = selector.get();
        return accepted(ccsched_find_timer_ex(s_, target(name.owner), &raw, nullptr));
    }

    int holds(Id id) override { return target(id)->holds; }

private:
    Object *object(Name name) {
        Object &found = objects_[name];
        found.listener = &listener_;
        found.name = name;
        return &found;
    }

    Object *target(Id id) { return object({Name::Update, id, 0}); }

    Listener &listener_;
    ccsched_t *s_ = nullptr;
    std::unordered_map<Name, Object, NameHash> objects_;
};

} // namespace

std::unique_ptr<Backend> open_backend(const Settings &settings, Listener &listener) {
    return std::unique_ptr<Backend>(new CBackend(settings, listener));
}

} // namespace replay
