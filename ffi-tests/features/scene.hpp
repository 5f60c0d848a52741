// A scheduler, driven through the C interface, whose callbacks write down their calls.
// The tests use times that are multiples of 1/512 s, which are exact in every profile.
#pragma once

#include "ccsched.h"
#include "check.h"

#include <functional>
#include <list>
#include <string>
#include <vector>

#define CHECK_OK(call) CHECK_EQ(call, CCSCHED_OK)

const uint32_t all_profiles[] = {CCSCHED_PROFILE_NATIVE, CCSCHED_PROFILE_COCOS2,
                                 CCSCHED_PROFILE_COCOS3};
const uint32_t cocos_profiles[] = {CCSCHED_PROFILE_COCOS2, CCSCHED_PROFILE_COCOS3};

template <class Struct> Struct sized() {
    Struct value{};
    value.size = sizeof value;
    return value;
}

inline bool contains(const std::string &text, const std::string &part) {
    return text.find(part) != std::string::npos;
}

inline bool same(const ccsched_handle &a, const ccsched_handle &b) {
    return a.generation == b.generation && a.index == b.index && a.revision == b.revision;
}

inline ccsched_timer_desc every(double interval, uint32_t repeat = CCSCHED_FOREVER,
                                double delay = 0, uint32_t flags = 0) {
    auto desc = sized<ccsched_timer_desc>();
    desc.interval = interval;
    desc.repeat = repeat;
    desc.delay = delay;
    desc.flags = flags;
    return desc;
}

inline ccsched_update_desc at_priority(int32_t priority, uint32_t flags = 0) {
    auto desc = sized<ccsched_update_desc>();
    desc.priority = priority;
    desc.flags = flags;
    return desc;
}

template <class Desc> Desc on_target(void *target, Desc desc) {
    desc.target = target;
    return desc;
}

template <class Desc> Desc on_clock(ccsched_clock clock, Desc desc) {
    desc.clock = clock;
    return desc;
}

template <class Desc> Desc named(const char *name, const char *target_name, Desc desc) {
    desc.name = name;
    desc.target_name = target_name;
    return desc;
}

inline ccsched_timer_desc keyed(void *target, const char *key, ccsched_timer_desc desc) {
    desc.selector = {CCSCHED_SELECTOR_KEY, nullptr, key, strlen(key)};
    return on_target(target, desc);
}

class Scene {
public:
    using Action = std::function<void()>;

    ccsched_t *s = nullptr;
    char a = 0, b = 0, c = 0; // Their addresses serve as targets.
    std::vector<std::string> errors, warnings;
    int contexts_destroyed = 0;
    int wakes = 0;

    explicit Scene(uint32_t profile = CCSCHED_PROFILE_NATIVE) {
        auto options = sized<ccsched_options>();
        options.profile = profile;
        options.user = this;
        options.log = [](void *user, uint32_t level, const char *message) {
            auto &scene = *static_cast<Scene *>(user);
            (level == CCSCHED_LOG_ERROR ? scene.errors : scene.warnings).emplace_back(message);
        };
        options.wake = [](void *user) { ++static_cast<Scene *>(user)->wakes; };
        CHECK_OK(ccsched_create(&options, &s));
    }
    Scene(const Scene &) = delete;
    ~Scene() { destroy(); }

    void destroy() {
        if (s) CHECK_OK(ccsched_destroy(s));
        s = nullptr;
        CHECK_EQ(contexts_destroyed, actors_.size());
    }

    // Schedules something that notes "label(dt)" on each call, and then runs `action`.
    template <class Desc> ccsched_handle add(const char *label, Desc desc, Action action = {}) {
        ccsched_handle handle{};
        CHECK_OK(try_add(label, desc, std::move(action), &handle));
        return handle;
    }

    template <class Desc>
    ccsched_status try_add(const char *label, Desc desc, Action action = {},
                           ccsched_handle *handle = nullptr) {
        actors_.push_back({this, label, std::move(action)});
        desc.context = &actors_.back();
        desc.destroy = [](void *actor) {
            ++static_cast<Actor *>(actor)->scene->contexts_destroyed;
        };
        return submit(desc, handle);
    }

    ccsched_handle post(const char *label, ccsched_handle owner = {}, Action action = {}) {
        auto desc = sized<ccsched_post_desc>();
        desc.owner = owner;
        return add(label, desc, std::move(action));
    }

    void note(const std::string &text) { calls_ += calls_.empty() ? text : " " + text; }

    // Returns the calls of this tick.
    std::string tick(double dt) {
        calls_.clear();
        CHECK_OK(ccsched_tick(s, dt));
        return calls_;
    }

    // Returns the calls of each tick, with a bar after each.
    std::string ticks(int count, double dt) {
        std::string all;
        for (int i = 0; i < count; ++i) all += tick(dt) + "|";
        return all;
    }

    // Spends the visit that a new cocos timer does not count, so that all profiles agree.
    void start() { tick(0); }

    ccsched_entry_info entry(ccsched_handle handle) const {
        auto info = sized<ccsched_entry_info>();
        CHECK_OK(ccsched_get_entry(s, handle, &info));
        return info;
    }

    bool lives(ccsched_handle handle) const {
        auto info = sized<ccsched_entry_info>();
        const ccsched_status status = ccsched_get_entry(s, handle, &info);
        CHECK(status == CCSCHED_OK || status == CCSCHED_NOT_FOUND);
        return status == CCSCHED_OK;
    }

    ccsched_clock new_clock() const {
        ccsched_clock clock = 0;
        CHECK_OK(ccsched_create_clock(s, &clock));
        return clock;
    }

    ccsched_clock_info clock(ccsched_clock id = CCSCHED_DEFAULT_CLOCK) const {
        auto info = sized<ccsched_clock_info>();
        CHECK_OK(ccsched_get_clock(s, id, &info));
        return info;
    }

    ccsched_call_info current_call() const {
        auto info = sized<ccsched_call_info>();
        CHECK_OK(ccsched_get_current_call(s, &info));
        return info;
    }

    double deadline() const {
        double seconds = -1;
        CHECK_OK(ccsched_next_deadline(s, &seconds));
        return seconds;
    }

    // `table` is ccsched_print_entries or ccsched_print_timings.
    std::vector<std::string> printed(decltype(ccsched_print_entries) *table) const {
        std::vector<std::string> lines;
        CHECK_OK(table(s, collect_line, &lines));
        return lines;
    }

    std::vector<ccsched_entry_info> entries() const {
        std::vector<ccsched_entry_info> all;
        CHECK_OK(ccsched_visit_entries(s, collect_struct<ccsched_entry_info>, &all));
        return all;
    }

    std::vector<ccsched_timing_info> timings() const {
        std::vector<ccsched_timing_info> all;
        CHECK_OK(ccsched_visit_timings(s, collect_struct<ccsched_timing_info>, &all));
        return all;
    }

private:
    struct Actor {
        Scene *scene;
        std::string label;
        Action action;

        void run(const std::string &text) const {
            scene->note(text);
            if (action) action();
        }
    };

    static void collect_line(void *all, const char *line) {
        static_cast<std::vector<std::string> *>(all)->emplace_back(line);
    }
    template <class Info> static void collect_struct(void *all, const Info *info) {
        static_cast<std::vector<Info> *>(all)->push_back(*info);
    }

    static void called(void *context, float dt) {
        const auto &actor = *static_cast<Actor *>(context);
        char time[32];
        snprintf(time, sizeof time, "(%.9g)", static_cast<double>(dt));
        actor.run(actor.label + time);
    }

    ccsched_status submit(ccsched_timer_desc desc, ccsched_handle *handle) const {
        desc.callback = called;
        return ccsched_schedule_timer_ex(s, &desc, handle);
    }
    ccsched_status submit(ccsched_update_desc desc, ccsched_handle *handle) const {
        desc.callback = called;
        return ccsched_schedule_update_ex(s, &desc, handle);
    }
    ccsched_status submit(ccsched_script_desc desc, ccsched_handle *handle) const {
        desc.callback = called;
        return ccsched_schedule_script(s, &desc, nullptr, handle);
    }
    ccsched_status submit(ccsched_post_desc desc, ccsched_handle *handle) const {
        desc.function = [](void *context) {
            const auto &actor = *static_cast<Actor *>(context);
            actor.run(actor.label);
        };
        return ccsched_post_ex(s, &desc, handle);
    }

    std::list<Actor> actors_;
    std::string calls_;
};

// The cocos profiles refuse this entry aloud, and are left without it.
template <class Desc> void check_cocos_refuses(Desc desc) {
    for (uint32_t profile : cocos_profiles) {
        Scene scene(profile);
        CHECK_EQ(scene.try_add("refused", on_target(&scene.a, desc)), CCSCHED_UNSUPPORTED);
        CHECK_EQ(scene.errors.size(), 1);
        CHECK_EQ(scene.contexts_destroyed, 1);
        CHECK_EQ(scene.ticks(3, 1), "|||");
    }
}
