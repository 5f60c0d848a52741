// Makes a recording's calls through the C interface, on any vector path.
#ifndef CCSCHED_TESTS_RECORDING_C_STAGE_HPP
#define CCSCHED_TESTS_RECORDING_C_STAGE_HPP

#include "../../tools/player/src/stage.hpp"
#include "ccsched.h"

#include <deque>

namespace ccsched_recording {

class CStage : public Stage {
public:
    // `vector` is a CCSCHED_VECTOR_ constant.
    explicit CStage(uint32_t vector) : vector_(vector) {}

    bool is_stock() const override { return false; }

    const char *open(const Outline &outline, const std::vector<std::string> &texts,
                     Audience &audience) override {
        texts_ = &texts;
        audience_ = &audience;
        ccsched_options options = {};
        options.size = sizeof options;
        options.profile = outline.profile;
        options.quirks = outline.quirks;
        options.vector = vector_;
        if (outline.profile == cocos2) {
            options.retain = [](void *, void *target) { ++object_at(target).holds; };
            options.release = [](void *, void *target) {
                if (--object_at(target).holds == 0) object_at(target).report_destroyed();
            };
        }
        const ccsched_status status = ccsched_create(&options, &s_);
        if (status == CCSCHED_UNSUPPORTED) return "this processor lacks that vector path";
        return status == CCSCHED_OK ? nullptr : ccsched_status_message(status);
    }

    const char *prepare(const Event &call) override {
        while (call.name.has_target() && targets_.size() <= call.name.owner) {
            targets_.push_back({audience_, make_name(Name::Target, uint32_t(targets_.size())), 0});
        }
        return nullptr;
    }

    bool perform(const Event &call) override {
        void *const target =
            call.name.has_target() && call.name.owner != 0 ? &targets_[call.name.owner] : nullptr;
        const ccsched_selector selector = selector_of(call.name);
        bool paused = false;
        switch (call.verb) {
        case Event::Cures: ccsched_set_cures(s_, call.count); break;
        case Event::MaxDt: ccsched_set_max_dt(s_, call.seconds); break;
        case Event::Timer: schedule_timer(call, target, selector); break;
        case Event::Untimer: ccsched_unschedule_timer_ex(s_, target, &selector); break;
        case Event::Update: schedule_update(call, target); break;
        case Event::Unupdate: ccsched_unschedule_update(s_, target); break;
        case Event::Clear: ccsched_clear_target(s_, target); break;
        case Event::ClearFrom: ccsched_clear_from(s_, call.priority()); break;
        case Event::Pause: ccsched_pause_target(s_, target); break;
        case Event::Resume: ccsched_resume_target(s_, target); break;
        case Event::Script: schedule_script(call); break;
        case Event::Unscript: ccsched_unschedule_script(s_, call.name.owner + 1); break;
        case Event::Post: post(call); break;
        case Event::Unpost: ccsched_drop_posts(s_); break;
        case Event::Scale: ccsched_set_time_scale(s_, CCSCHED_DEFAULT_CLOCK, call.seconds); break;
        case Event::Tick: ccsched_tick(s_, call.seconds); break;
        case Event::IsPaused: ccsched_is_target_paused(s_, target, &paused); return paused;
        case Event::IsScheduled:
            return ccsched_find_timer_ex(s_, target, &selector, nullptr) == CCSCHED_OK;
        default: break;
        }
        return false;
    }

    std::vector<uint32_t> pause_from(int32_t priority) override {
        std::vector<void *> paused(targets_.size() + 1);
        size_t count = 0;
        ccsched_pause_from(s_, priority, paused.data(), paused.size(), &count);
        std::vector<uint32_t> numbers(count);
        for (size_t i = 0; i < count; ++i) numbers[i] = object_at(paused[i]).name.owner;
        return numbers;
    }

    void close() override {
        ccsched_destroy(s_);
        targets_.clear();
    }

private:
    // A target, or the context of a callback.
    struct Object {
        void report_destroyed() const { audience->destroyed(name); }

        Audience *audience;
        Name name;
        int holds;
    };

    static Object &object_at(void *pointer) { return *static_cast<Object *>(pointer); }

    static void call_back(void *context, float dt) {
        object_at(context).audience->called(object_at(context).name, dt);
    }

    template <class Desc> Desc with_context(const Name &name) const {
        Desc desc = {};
        desc.size = sizeof desc;
        desc.context = new Object{audience_, name, 0};
        desc.destroy = [](void *context) {
            const Object object = object_at(context);
            delete &object_at(context);
            object.report_destroyed();
        };
        return desc;
    }

    template <class Desc> Desc entry(const Name &name, const Event &call) const {
        Desc desc = with_context<Desc>(name);
        desc.callback = call_back;
        desc.flags = call.flags ? CCSCHED_FLAG_PAUSED : 0;
        return desc;
    }

    // It points into `name`.
    ccsched_selector selector_of(const Name &name) const {
        if (name.kind != Name::Key) {
            return {CCSCHED_SELECTOR_MEMBER, nullptr, &name.selector, sizeof name.selector};
        }
        const std::string &key = (*texts_)[name.selector];
        return {CCSCHED_SELECTOR_KEY, nullptr, key.data(), key.size()};
    }

    void schedule_timer(const Event &call, void *target, const ccsched_selector &selector) {
        auto desc = entry<ccsched_timer_desc>(call.name, call);
        desc.target = target;
        desc.selector = selector;
        desc.interval = call.seconds;
        desc.repeat = call.count;
        desc.delay = call.delay;
        ccsched_schedule_timer_ex(s_, &desc, nullptr);
    }

    void schedule_update(const Event &call, void *target) {
        auto desc = entry<ccsched_update_desc>(make_name(Name::Update, call.name.owner), call);
        desc.target = target;
        desc.priority = call.priority();
        ccsched_schedule_update_ex(s_, &desc, nullptr);
    }

    void schedule_script(const Event &call) {
        auto desc = entry<ccsched_script_desc>(call.name, call);
        desc.interval = call.seconds;
        desc.id = call.name.owner + 1;
        uint32_t id = 0;
        ccsched_schedule_script(s_, &desc, &id, nullptr);
    }

    void post(const Event &call) {
        auto desc = with_context<ccsched_post_desc>(call.name);
        desc.function = [](void *context) { call_back(context, 0); };
        ccsched_post_ex(s_, &desc, nullptr);
    }

    const uint32_t vector_;
    const std::vector<std::string> *texts_ = nullptr;
    Audience *audience_ = nullptr;
    ccsched_t *s_ = nullptr;
    // By number. A deque, because the library holds their addresses.
    std::deque<Object> targets_;
};

} // namespace ccsched_recording

#endif
